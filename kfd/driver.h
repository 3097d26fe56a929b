/*
 * The connection to /dev/kfd, and how everything in kfd/ reports a failure: a function returns 0
 * or a negative errno, and leaves a message for the calling thread.
 *
 * The driver ties its state to the process and not to the descriptor, so the descriptor is never
 * closed. The caller serialises kfd_connect(); after that, any thread may call anything.
 */
#ifndef HSALITE_KFD_DRIVER_H
#define HSALITE_KFD_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kfd/abi.h"

/* Opens /dev/kfd and checks its version, unless that is done already. */
int kfd_connect(void);

int kfd_descriptor(void);

/*
 * For a descriptor that stays open. In a program that has closed its standard output, the next
 * file gets that number, and then all that is printed. So this moves one from 0, 1 or 2 to a higher
 * number. It gives -1 with errno set if that fails, or if it is given -1.
 */
int kfd_keep_descriptor(int fd);

uint32_t kfd_minor_version(void);

/* Issues the ioctl KFD_name, again and again while a POSIX signal interrupts it. */
#define kfd_call(name, args) kfd_ioctl(kfd_descriptor(), KFD_##name, #name, args)
int kfd_ioctl(int fd, unsigned long request, const char *name, void *args);

/*
 * Has a function, or NULL, told of each ioctl before it, and with the errno if it fails.
 * Serialised.
 */
void kfd_observe_ioctls(void (*observer)(const char *name, int error));

/* Leaves a message, which may quote kfd_error(), and gives -error. */
#define kfd_fail(error, ...) (kfd_set_error(__VA_ARGS__), -(error))
__attribute__((format(printf, 1, 2), cold)) void kfd_set_error(const char *format, ...);

/* kfd_fail() for a device file that would not open: says why, and what to do. */
int kfd_fail_to_open(const char *path, int error);

/* The message of this thread's last failure: a clause, and after a line break any remedy. */
const char *kfd_error(void);

/* That message, with this remedy unless it has one of its own. */
const char *kfd_error_or_else(const char *remedy);

size_t kfd_page_size(void);

/* The alignment need not be a power of two. */
static inline uint64_t round_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) / alignment * alignment;
}

#endif
