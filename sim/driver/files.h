/*
 * The driver as the C library's hooks see it: open device files, and changes to the address space.
 * Any thread may call these, holding no lock. Those that can fail return a negated errno.
 */
#ifndef SIM_DRIVER_FILES_H
#define SIM_DRIVER_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* One open of /dev/kfd or of a render node. Duplicated descriptors share it. Never freed. */
struct file {
	struct file *next;
	dev_t filesystem;
	ino_t inode;
	const struct gpu *gpu;	 /* NULL for /dev/kfd */
	struct process *process; /* that opened /dev/kfd, or acquired the render node */
};

/* The errno that the machine has in store for opening this device, or 0. */
int file_open_error(dev_t device);
int file_open(dev_t device, int flags);

/* NULL if the descriptor is no simulated device. May be called under any lock. */
struct file *file_of(int fd);

int file_ioctl(const struct file *file, unsigned long request, void *argument);

struct mmap_call {
	size_t size;
	int protection, flags, fd;
	off_t offset;
	struct memory *memory;
	bool not_inherited;
	bool closes_fd; /* it is a lease that was opened for this call */
};

/* Checks an mmap of a device and aims it at the backing file. Call it inside a host change. */
int file_mmap(const struct file *file, struct mmap_call *call);

/* What holds for the CPU's mapping of any buffer of that GPU. Needs no lock. */
int check_cpu_mapping(const struct mmap_call *call, unsigned gpu_index, uint32_t gem_flags,
		      bool in_vram);

/* dmabuf_file.c. The first is false under a lock, where descriptors are the simulator's own. */
bool is_dmabuf(int fd);
int dmabuf_mmap(struct mmap_call *call); /* as file_mmap */
int dmabuf_ioctl(unsigned long request, void *argument);
off_t dmabuf_seek(int fd, off_t offset, int whence);
void dmabuf_disguise(int fd, struct stat *status); /* leaves other files' status alone */

/*
 * A change to the address space is bracketed by begin and end. If it touches memory that a GPU
 * reaches there, or maps a device, the GPUs stand still in between.
 */
enum watch {
	WATCH_NOTHING, /* the driver is not open, or the simulator itself is calling */
	WATCH_RESULT,
	WATCH_WITH_GPUS_HELD,
};

enum watch host_change_begin(void *address, size_t size, bool maps_device);
void host_mapped(void *address, const struct mmap_call *call);
void host_unmapped(void *address, size_t size);
void host_protected(void *address, size_t size, int protection);
void host_change_end(enum watch watch);

/* interrupts.c: resets that GPU of the machine, as after a hang. */
void gpu_reset(unsigned index);

/* ioctl.c and render.c */
int kfd_ioctl(const struct file *file, unsigned long request, void *argument);
int render_ioctl(const struct file *file, unsigned long request, void *argument);

#endif
