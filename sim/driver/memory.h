/* Buffers, their pages and their mappings. Locking is as driver/process.h says. */
#ifndef SIM_DRIVER_MEMORY_H
#define SIM_DRIVER_MEMORY_H

#include "driver/objects.h"

/* What a handle of KFD names. */
struct buffer {
	struct device *device; /* on which it was allocated or imported */
	uint64_t handle;
	struct object *object;
	uint32_t flags;
	uint64_t address;
	uint64_t mapped_on; /* a bit for each GPU */
	bool is_event_page;
};

/* memory.c */
struct buffer *buffer_of(uint64_t handle);
int alloc_memory(struct alloc_args *args);
int free_memory(struct free_args *args);
int map_memory(struct map_args *args);
int unmap_memory(struct map_args *args);
int export_dmabuf(struct export_args *args);
int get_dmabuf_info(struct dmabuf_info_args *args);
int import_dmabuf(struct import_args *args);

/* backing.c: pages of the backing file. A register that holds UNWRITTEN has had no store. */
#define BACKING_NAME "sim-memory"
#define UNWRITTEN UINT64_MAX
bool backing_allocate(struct memory *memory, uint64_t size);
bool backing_borrow(struct memory *memory, int lease); /* gives a view to another process's pages */
void backing_discard(const struct memory *memory);     /* the pages read as zeros afterwards */
void backing_release(struct memory *memory);
void backing_read(const struct memory *memory, uint8_t *zeroed_copy);
struct memory *device_doorbells(struct device *device);
struct memory *device_registers(struct device *device);
uint64_t register_take(const struct memory *registers, unsigned index);
void fill_with_junk(void *start, size_t size);
int out_of_sight(int fd); /* moves a descriptor of the simulator off the standard streams */

/* host.c: the program's address space. The first six need no lock. */
bool host_is_mapped(uint64_t address, uint64_t size);
bool host_allows(uint64_t address, uint64_t size, bool write);
int host_pin_error(uint64_t address, uint64_t size); /* the errno for user memory there, or 0 */
int copy_from_user(void *to, uint64_t from, size_t size);
int copy_to_user(uint64_t to, const void *from, size_t size);
void check_reservation(const struct device *device, uint64_t address, uint64_t size);
bool host_maps_a_device(uint64_t address, uint64_t size);
void host_track(struct memory *memory);
void host_untrack(struct memory *memory);

/* evictions.c: tells the log what would stop the queues. The first needs the table lock too. */
void evictions_log_fork(void);
void evictions_log_numa(uint64_t address, uint64_t size);

/* svm.c: ranges of the program's memory that GPUs reach at the same address. */
struct svm_range {
	uint32_t flags, preferred, prefetched, granularity;
	uint64_t accessible, in_place; /* a bit for each GPU */
	uint64_t mapped; /* likewise; XNACK maps later, and before Linux 7.3 nothing unmaps */
	int protection;	 /* of the program's mapping */
};

int svm_ioctl(struct svm_args *args);
uint64_t svm_bytes(void); /* of all ranges; without XNACK they count as resident */
bool svm_overlaps(uint64_t address, uint64_t size);
bool svm_is_always_mapped(const struct device *device, uint64_t address, uint64_t size);

/* These need the table lock, and no other. */
void svm_create(uint64_t start, uint64_t end, uint32_t preferred);
void svm_forget(uint64_t start, uint64_t end);
void svm_protect(uint64_t start, uint64_t end, int protection);

#endif
