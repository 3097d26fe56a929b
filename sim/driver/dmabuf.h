/*
 * Objects that other processes can know. Such an object has a record in its exporter's backing
 * file, and a dmabuf is a lease on that record. Locking is as driver/process.h says.
 */
#ifndef SIM_DRIVER_DMABUF_H
#define SIM_DRIVER_DMABUF_H

#include "driver/objects.h"

/* What GEM_METADATA keeps with a buffer, in that ioctl's layout. */
struct metadata {
	uint64_t flags, tiling;
	uint32_t size;
	uint32_t words[64];
};

struct record {
	uint64_t magic;
	uint64_t offset, size; /* of the pages, in the same file */
	uint32_t gpu_index, kind, gem_flags;
	struct metadata metadata;

	/* The first export decides for all later ones. */
	enum {
		RECORD_UNEXPORTED,
		RECORD_READ_ONLY,
		RECORD_WRITABLE
	} access;
};

/* False if the descriptor is no dmabuf. Needs no lock, and leaves errno alone. */
bool dmabuf_read(int fd, struct record *record);

/* The same for an ioctl, which fails instead. */
int dmabuf_describe(int fd, struct record *record);

/* Gives a descriptor. Takes O_CLOEXEC and O_RDWR. */
int dmabuf_export(struct object *object, int flags);

/* The caller becomes a holder of the object. */
int dmabuf_import(int fd, struct object **object);

/* The object, if this process has it already. */
struct object *dmabuf_object(int fd);

void metadata_read(const struct object *object, struct metadata *metadata);
int metadata_write(struct object *object, const struct metadata *metadata);

/* Whether another process allocated the object. */
bool share_is_foreign(const struct object *object);

/* For objects that have a share. A mapping through the lease keeps the object alive. */
int share_lease(const struct object *object);
bool share_is_in_use(const struct object *object);
void share_destroy(struct object *object);

#endif
