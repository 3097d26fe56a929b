/* Reads sysfs files, and the "key value" lines of the topology's. */
#include "kfd/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int sysfs_read(struct sysfs_text *file, const char *format, ...)
{
	char path[256];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	file->text[0] = '\0';

	int fd = (int)TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_CLOEXEC));

	if (fd < 0)
		return -errno;

	/* sysfs hands out a whole file in one read. */
	ssize_t length = TEMP_FAILURE_RETRY(read(fd, file->text, sizeof(file->text) - 1));
	int error = length < 0 ? -errno : 0;

	close(fd);
	file->text[length < 0 ? 0 : length] = '\0';
	return error;
}

uint64_t sysfs_property(const struct sysfs_text *file, const char *key)
{
	size_t length = strlen(key);

	for (const char *at = strstr(file->text, key); at; at = strstr(at + length, key))
		if ((at == file->text || at[-1] == '\n') && at[length] == ' ')
			return strtoull(at + length, NULL, 10);
	return 0;
}
