/* Reading small text files of sysfs. No state, so any thread may call anything. */
#ifndef HSALITE_KFD_SYSFS_H
#define HSALITE_KFD_SYSFS_H

#include <stdint.h>

struct sysfs_text {
	char text[4096]; /* terminated; the topology's longest file has a quarter of this */
};

/* Reads the file whose path the format makes. Returns 0 or a negative errno, with no message. */
__attribute__((format(printf, 2, 3))) int sysfs_read(struct sysfs_text *file, const char *format,
						     ...);

/* The value of the line "key decimal", or 0 if there is none. */
uint64_t sysfs_property(const struct sysfs_text *file, const char *key);

#endif
