/* Reads the driver's topology: a folder for each node, with files of "key number" lines. */
#ifndef LESSON_SYSFS_H
#define LESSON_SYSFS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NODES "/sys/devices/virtual/kfd/kfd/topology/nodes"

struct folder {
	char path[160];
};

/* Nodes, and each node's memory banks and links, are numbered from 0 without gaps. */
static inline bool find_folder(const char *parent, const char *kind, unsigned number,
			       struct folder *found)
{
	snprintf(found->path, sizeof(found->path), "%.100s%s/%u", parent, kind, number);
	return access(found->path, F_OK) == 0;
}

/* The number that follows the key, or 0: older kernels lack some keys. */
static inline uint64_t read_number(const struct folder *folder, const char *name, const char *key)
{
	char path[200], line[200];
	uint64_t number = 0;

	snprintf(path, sizeof(path), "%s/%s", folder->path, name);

	FILE *file = fopen(path, "r");
	size_t length = strlen(key);

	if (!file)
		return 0;
	while (fgets(line, sizeof(line), file))
		if (strncmp(line, key, length) == 0 && (length == 0 || line[length] == ' '))
			number = strtoull(line + length, NULL, 10);
	fclose(file);
	return number;
}

static inline uint64_t property(const struct folder *folder, const char *key)
{
	return read_number(folder, "properties", key);
}

/* What the ioctls call the GPU. It is 0 for a CPU, and for a GPU that this process may not use. */
static inline uint32_t gpu_id_of(const struct folder *node)
{
	return (uint32_t)read_number(node, "gpu_id", "");
}

#endif
