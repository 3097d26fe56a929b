/* The name and the caches of the host's processors. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kfd/driver.h"
#include "kfd/product.h"
#include "kfd/sysfs.h"

#define MAX_CACHES_PER_CPU 8
#define CACHE "/sys/devices/system/cpu/cpu%ld/cache/index%d/"

/* These queries read many files, any of which may be absent. They note the last real failure. */
static _Thread_local int failure;

static bool was_read(int error)
{
	if (sysfs_has_failed(error))
		failure = error;
	return !error;
}

static int take_failure(const char *what)
{
	int error = -failure;

	failure = 0;
	return error ? kfd_fail(error, "cannot read the CPU's %s: %s", what, strerror(error)) : 0;
}

int kfd_read_cpu_product(struct kfd_product *product)
{
	struct sysfs_text file;
	const char *line = was_read(sysfs_read(&file, "/proc/cpuinfo"))
				   ? strstr(file.text, "model name")
				   : NULL;

	if (line)
		sscanf(line, "model name : %63[^\n]", product->name);
	return take_failure("name");
}

static long cache_number(long cpu, int index, const char *name)
{
	struct sysfs_text file;

	if (!was_read(sysfs_read(&file, CACHE "%s", cpu, index, name)))
		return -1;
	return strtol(file.text, NULL, 10);
}

/* A kernel without NUMA has no node folders, and only node 0. */
static bool is_in_node(long cpu, uint32_t node)
{
	struct sysfs_text file;

	if (!was_read(sysfs_read(&file, "/sys/devices/system/node/node0/cpulist")))
		return node == 0;
	return was_read(sysfs_read(&file, "/sys/devices/system/node/node%u/cpu%ld/topology/core_id",
				   node, cpu));
}

/* A cache that several CPUs share is listed once, for the first of them. */
static size_t read_caches_of(long cpu, struct kfd_cache *caches)
{
	struct sysfs_text type;
	size_t count = 0;

	for (int i = 0; i < MAX_CACHES_PER_CPU && was_read(sysfs_read(&type, CACHE "type", cpu, i));
	     i++)
		if (type.text[0] == 'D' && cache_number(cpu, i, "shared_cpu_list") == cpu)
			caches[count++] = (struct kfd_cache){
				.level = (uint32_t)cache_number(cpu, i, "level"),
				.size_kib = (uint32_t)cache_number(cpu, i, "size") * 1024,
				.line_size = (uint32_t)cache_number(cpu, i, "coherency_line_size"),
			};
	return count;
}

/*
 * Like ROCr, this lists the caches that hold only data, in practice each core's L1, and gives their
 * size in bytes where KiB belong: every rocminfo listing shows an L1 of 32768 KB.
 */
int kfd_read_cpu_caches(const struct kfd_node *node, struct kfd_cache **caches, size_t *count)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);

	*count = 0;
	*caches = calloc((size_t)cpus * MAX_CACHES_PER_CPU, sizeof(**caches));
	if (!*caches)
		return kfd_fail(ENOMEM, "out of memory");
	for (long cpu = 0; cpu < cpus; cpu++)
		if (is_in_node(cpu, node->number))
			*count += read_caches_of(cpu, *caches + *count);
	return take_failure("caches");
}
