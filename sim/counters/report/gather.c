/* Gathers the profiles, and hands them to the two reports with the costliest kernel first. */
#include "counters/report/gather.h"
#include "counters/profile_file.h"
#include "counters/report/page.h"
#include "counters/report/table.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct gathering {
	struct profile *profiles;
	size_t count;
	char **contents; /* of the files, where the profiles have their texts */
	size_t file_count;
};

static int is_profile_file(const struct dirent *entry)
{
	return strncmp(entry->d_name, PROFILE_FILE_PREFIX, strlen(PROFILE_FILE_PREFIX)) == 0;
}

/* A file is empty if its process ended just as it had made it. */
static bool gather_file(struct gathering *all, const char *root, const char *name)
{
	char path[PATH_MAX + NAME_MAX + 1];
	struct stat status;
	bool is_whole = false;

	snprintf(path, sizeof(path), "%s/%s", root, name);

	FILE *file = fopen(path, "re");

	if (!file)
		return false;
	if (fstat(fileno(file), &status) == 0) {
		const size_t size = status.st_size;
		char *bytes = all->contents[all->file_count++] = malloc(size + 1);

		errno = bytes ? EBADMSG : ENOMEM;
		is_whole = bytes && fread(bytes, 1, size, file) == size &&
			   (!size || profile_read(bytes, size, &all->profiles[all->count]));
		all->count += is_whole && size;
	}
	fclose(file);
	return is_whole;
}

static bool gather_files(struct gathering *all, const char *root)
{
	struct dirent **entries;
	const int count = scandir(root, &entries, is_profile_file, NULL);

	if (count < 0)
		return false;
	all->profiles = calloc(count + 1, sizeof(*all->profiles));
	all->contents = calloc(count + 1, sizeof(*all->contents));

	bool is_whole = all->profiles && all->contents;

	for (int i = 0; i < count; i++) {
		is_whole = is_whole && gather_file(all, root, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return is_whole;
}

static int by_kernel(const void *a, const void *b)
{
	return profile_compare(a, b);
}

static int by_cost(const void *first, const void *second)
{
	const struct profile *a = first, *b = second;

	if (cost_of(&a->total) != cost_of(&b->total))
		return cost_of(&a->total) > cost_of(&b->total) ? -1 : 1;
	return profile_compare(a, b);
}

static bool join_processes(struct gathering *all)
{
	struct profile *profiles = all->profiles;
	bool is_whole = true;
	size_t kept = 0;

	qsort(profiles, all->count, sizeof(*profiles), by_kernel);
	for (size_t i = 0; i < all->count; i++) {
		if (kept && profile_compare(&profiles[kept - 1], &profiles[i]) == 0) {
			is_whole &= profile_absorb(&profiles[kept - 1], &profiles[i]);
			profile_clear(&profiles[i]);
		} else {
			profiles[kept++] = profiles[i];
		}
	}
	all->count = kept;
	qsort(profiles, kept, sizeof(*profiles), by_cost);
	return is_whole;
}

static bool write_page(const struct gathering *all, const char *path)
{
	FILE *page = fopen(path, "we");

	if (page) {
		print_page(page, all->profiles, all->count);

		const bool is_written = !ferror(page);

		if (fclose(page) == 0 && is_written)
			return true;
	}
	fprintf(stderr, "hsalite-sim: cannot write the report to %s: %s. Name another file.\n",
		path, strerror(errno));
	return false;
}

bool report_counters(const char *root, const char *page_path)
{
	struct gathering all = { 0 };
	bool succeeded = gather_files(&all, root) && join_processes(&all);

	if (succeeded) {
		print_tables(stderr, all.profiles, all.count);
		succeeded = !page_path[0] || write_page(&all, page_path);
	} else {
		fprintf(stderr,
			"hsalite-sim: cannot read the counters in %s: %s. Let the program end its other processes first, and leave that folder alone.\n",
			root, strerror(errno));
	}
	for (size_t i = 0; i < all.count; i++)
		profile_clear(&all.profiles[i]);
	for (size_t i = 0; i < all.file_count; i++)
		free(all.contents[i]);
	free(all.profiles);
	free(all.contents);
	return succeeded;
}
