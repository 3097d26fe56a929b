/*
 * Readers: the bytes of a code object, with where they came from. A reader holds its own copy,
 * which the objects loaded from it share, so the program may destroy it and free its memory at
 * once. The contents never change, and any thread may call anything.
 */
#ifndef HSALITE_RUNTIME_CODE_READER_H
#define HSALITE_RUNTIME_CODE_READER_H

#include <stdatomic.h>

#include "kfd/memory.h"
#include "runtime/base/failure.h"
#include "runtime/base/registry.h"

/* Zeros for a file or an image, in large pages if it is that large. Free takes NULL too. */
void *bulk_allocate(size_t size);
void bulk_free(void *bytes, size_t size);

struct reader {
	struct range handle;
	atomic_uint references;
	void *bytes;
	size_t size;
	const void *origin;  /* the program's memory, or our copy of its file */
	char *uri;	     /* where a debugger finds the bytes */
	struct escaped name; /* for messages */
};

/* These leave the caller with one reference, and give the reader no handle. */
hsa_status_t reader_from_memory(const void *bytes, size_t size, struct reader **reader);
/* A size of 0 means up to the end. Without a name, the message gives the file's path. */
hsa_status_t reader_from_file(int fd, const char *name, uint64_t offset, size_t size,
			      struct reader **reader);

/* Gives the GPU's address of the bytes, or NULL if they must be staged. Destroy the alias after. */
const void *reader_lock(const struct reader *reader, const struct kfd_device *device,
			struct kfd_buffer *alias);

/* Takes NULL too. */
void reader_release(struct reader *reader);

/* Returns NULL unless it is a live reader. */
struct reader *reader_from_handle(hsa_code_object_reader_t handle);

void readers_destroy_all(void);

#endif
