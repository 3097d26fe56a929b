/* Fills the temporary directory that holds the simulated /sys and /dev. */
#include "machine/tree.h"

#include "machine/root.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[PATH_MAX];
static int root_fd = -1;
static int first_error;

static void check(bool succeeded)
{
	if (!succeeded && !first_error)
		first_error = errno;
}

int tree_error(void)
{
	return first_error;
}

const char *tree_create(void)
{
	/* Memory is quicker than a disk, and the tree is made anew for every run. */
	const char *const places[] = { getenv("TMPDIR"), "/dev/shm", "/tmp" };

	for (size_t i = 0; i < sizeof(places) / sizeof(*places); i++) {
		if (!places[i] || !places[i][0])
			continue;
		root_fd = root_create(places[i], root);
		if (root_fd >= 0)
			return root;
	}
	check(false);
	return NULL;
}

void tree_remove(void)
{
	root_remove(root);
}

static void make_parents(char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash)
		return;
	*slash = '\0';
	if (mkdirat(root_fd, path, 0755) != 0 && errno == ENOENT) {
		make_parents(path);
		check(mkdirat(root_fd, path, 0755) == 0);
	}
	*slash = '/';
}

/* The path relative to the root, with its parents made. The next call overwrites it. */
__attribute__((format(printf, 1, 0))) static char *prepare(const char *format, va_list arguments)
{
	static char path[PATH_MAX];

	vsnprintf(path, sizeof(path), format, arguments);
	make_parents(path + 1);
	return path + 1;
}

void tree_directory(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	check(mkdirat(root_fd, prepare(format, arguments), 0755) == 0 || errno == EEXIST);
	va_end(arguments);
}

static void write_file(const char *path, const void *data, size_t size, mode_t mode)
{
	int fd = openat(root_fd, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	if (fd < 0) {
		check(errno == EEXIST); /* the partitions of one card share its PCI files */
		return;
	}
	if (data)
		check(write(fd, data, size) == (ssize_t)size);
	else
		check(ftruncate(fd, (off_t)size) == 0 && fchmod(fd, mode) == 0);
	close(fd);
}

void tree_file(const void *data, size_t size, mode_t mode, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_file(prepare(format, arguments), data, size, mode);
	va_end(arguments);
}

void tree_text(const char *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_file(prepare(format, arguments), text, strlen(text), 0444);
	va_end(arguments);
}

void tree_link(const char *target, const char *format, ...)
{
	char relative[PATH_MAX] = "", *end = relative;
	va_list arguments;
	const char *path;

	va_start(arguments, format);
	path = prepare(format, arguments);
	va_end(arguments);
	/* As in sysfs, a link is relative; that also keeps it inside the tree. */
	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
		end = stpcpy(end, "../");
	snprintf(end, relative + sizeof(relative) - end, "%s", target + 1);
	check(symlinkat(relative, root_fd, path) == 0 || errno == EEXIST);
}

void tree_number(uint64_t number, const char *folder, const char *name)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRIu64 "\n", number);
	tree_text(text, "%s/%s", folder, name);
}
