/*
 * `hsalite doctor --report`: the findings, the log and a copy of the driver's topology, laid out
 * as `hsalite-sim --machine` reads it. What would identify the hardware is left out.
 */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kfd/sysfs.h"
#include "kfd/topology.h"
#include "tools/doctor/doctor.h"
#include "tools/files.h"

#define NODES "/sys/devices/virtual/kfd/kfd/topology/nodes"

_Noreturn static void cannot_write(const char *path)
{
	quit(EXIT_FAILED, "cannot write %s: %s. Give --report another folder", escape(path).text,
	     strerror(errno));
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

int start_saved_report(const char *folder)
{
	DIR *listing = mkdir(folder, 0777) == 0 || errno == EEXIST ? opendir(folder) : NULL;

	if (!listing)
		cannot_write(folder);
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (is_visible(entry))
			quit(EXIT_FAILED, "%s is not empty. Give --report a new folder",
			     escape(folder).text);
	closedir(listing);

	char *log = new_text("%s/log.txt", folder);
	int fd = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

	if (fd < 0)
		cannot_write(log);
	free(log);
	return fd;
}

static FILE *create(const char *path)
{
	FILE *file = fopen(path, "we");

	if (!file)
		cannot_write(path);
	return file;
}

static void finish(FILE *file, const char *path)
{
	if (ferror(file) || fclose(file) != 0)
		cannot_write(path);
}

/* A hive's id is unique too, but which GPUs share one matters. Its first node stands in for it. */
static size_t number_of_hive(uint64_t id)
{
	for (size_t i = 0; id && i < kfd_node_count(); i++)
		if (kfd_node_at(i)->hive_id == id)
			return i + 1;
	return id != 0;
}

static void copy_without_serials(const char *from, const char *to)
{
	struct sysfs_text original;

	if (sysfs_read(&original, "%s", from) != 0) /* a device cgroup hides it */
		return;

	size_t hive = number_of_hive(sysfs_property(&original, "hive_id"));
	FILE *copy = create(to);

	for (char *line = strtok(original.text, "\n"); line; line = strtok(NULL, "\n"))
		if (!strncmp(line, "hive_id ", strlen("hive_id ")))
			fprintf(copy, "hive_id %zu\n", hive);
		else if (!strncmp(line, "unique_id ", strlen("unique_id ")))
			fputs("unique_id 0\n", copy);
		else
			fprintf(copy, "%s\n", line);
	finish(copy, to);
}

static void copy_tree(const char *from, const char *to)
{
	struct dirent **entries;
	int count = scandir(from, &entries, is_visible, NULL);

	if (count < 0) {
		copy_without_serials(from, to);
		return;
	}
	if (mkdir(to, 0777) != 0)
		cannot_write(to);
	for (int i = 0; i < count; i++) {
		char *inner_from = new_text("%s/%s", from, entries[i]->d_name);
		char *inner_to = new_text("%s/%s", to, entries[i]->d_name);

		copy_tree(inner_from, inner_to);
		free(inner_to);
		free(inner_from);
		free(entries[i]);
	}
	free(entries);
}

/* A UUID is a GPU's serial number. ROCR_VISIBLE_DEVICES may hold one, and messages quote that. */
static void blank_uuids(const char *folder, const char *name)
{
	const size_t prefix = strlen("GPU-");
	char *path = new_text("%s/%s", folder, name);
	struct bytes text = read_whole_file(path, stream_limit);

	for (size_t i = prefix; i < text.size; i++)
		if (!strncasecmp((const char *)&text.data[i - prefix], "GPU-", prefix))
			for (size_t digit = i; digit < text.size && isxdigit(text.data[digit]);
			     digit++)
				text.data[digit] = '#';
	write_whole_file(path, text.data, text.size);
	free(text.data);
	free(path);
}

void finish_saved_report(const char *folder)
{
	char *findings = new_text("%s/doctor.txt", folder), *nodes = new_text("%s/nodes", folder);
	FILE *file = create(findings);

	findings_print(file);
	finish(file, findings);
	blank_uuids(folder, "doctor.txt");
	blank_uuids(folder, "log.txt");
	copy_tree(NODES, nodes);
	free(nodes);
	free(findings);
}
