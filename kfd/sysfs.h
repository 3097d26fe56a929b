/* Reading small text files of sysfs. No state, so any thread may call anything. */
#ifndef HSALITE_KFD_SYSFS_H
#define HSALITE_KFD_SYSFS_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>

struct sysfs_text {
	char text[4096]; /* terminated; the topology's longest file has a quarter of this */
};

/* Reads the file whose path the format makes. Returns 0 or a negative errno, with no message. */
__attribute__((format(printf, 2, 3))) int sysfs_read(struct sysfs_text *file, const char *format,
						     ...);

/* A file may be absent, or hidden from a container. Any other error must not pass for an answer. */
static inline bool sysfs_has_failed(int error)
{
	return error && error != -ENOENT && error != -EPERM && error != -EACCES;
}

/* The value of the line "key decimal", or 0 if there is none. */
uint64_t sysfs_property(const struct sysfs_text *file, const char *key);

#endif
