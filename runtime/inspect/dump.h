/*
 * Writing a GPU core file. The GPU may be lost, and the service thread must not wait for it, so all
 * memory is read as a debugger would. The list of queues is locked throughout.
 */
#ifndef HSALITE_RUNTIME_INSPECT_DUMP_H
#define HSALITE_RUNTIME_INSPECT_DUMP_H

#include <limits.h>
#include <stdio.h>

#include "runtime/queue/queue.h"

/* The arguments are those of `gpu_failed`. Adds the file's name to the failure. */
void dump_after_failure(struct failure *failure, const struct agent *gpu, struct queue *queue);

/* Whole pages. */
struct dump_range {
	uint64_t address, size;
	uint64_t source;    /* where the CPU has those bytes */
	bool is_allocation; /* so that waves and code can be shown without it */
};

/* Bytes that grow through `stream`. The other two members hold once that is flushed. */
struct dump_list {
	FILE *stream;
	char *bytes;
	size_t size;
};

struct dump {
	const struct failure *failure;
	const struct agent *gpu;
	const struct queue *failed; /* whose lock is held; NULL after a memory fault */
	char path[PATH_MAX];
	uint64_t max_size;
	bool lacks_allocations; /* as asked for, or in order to fit */

	struct dump_list ranges, amd_note, own_notes;
};

/* dump_contents.c: stops the queues, gathers the three lists, and has them written. */
hsa_status_t dump_write(struct dump *dump);

/* dump_layout.c */
hsa_status_t dump_lay_out(struct dump *dump);

/* new_file.c: a file for its owner alone, which gets its name only once it is whole. */

struct new_file {
	int fd;
	char temporary[PATH_MAX + 8]; /* "" where the file system can do without a name */
};

/* Fails as the next would, without making anything. */
hsa_status_t new_file_check(const char *path);
hsa_status_t new_file_open(struct new_file *file, const char *path);
hsa_status_t new_file_write(const struct new_file *file, uint64_t offset, const void *bytes,
			    size_t size);
hsa_status_t new_file_publish(const struct new_file *file, const char *path);
void new_file_close(const struct new_file *file);

#endif
