/*
 * How the library takes the place of C library functions. A hook has a name of its own, and is
 * exported under each name that programs reach the function by. Hooks run on any thread, and before
 * any constructor.
 */
#ifndef SIM_LIBC_HOOKS_H
#define SIM_LIBC_HOOKS_H

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#define EXPORT_AS(name, hook)                                \
	extern __typeof__(hook) export_##name __asm__(#name) \
		__attribute__((alias(#hook), visibility("default")))

/* The function that the program would have called without the simulator. */
#define NEXT(name)                                                                 \
	({                                                                         \
		static void *_Atomic cache;                                        \
		void *next = atomic_load_explicit(&cache, memory_order_relaxed);   \
		if (!next) {                                                       \
			next = dlsym(RTLD_NEXT, #name);                            \
			atomic_store_explicit(&cache, next, memory_order_relaxed); \
		}                                                                  \
		(__typeof__(name) *)next;                                          \
	})

/* Turns the driver's negated error into the C library's -1 and errno. */
static inline int with_errno(int result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

/* descriptors.c: whether reading this open file must give EPERM. */
bool read_is_denied(int fd);

/* pages.c: rounds a size up to whole pages. False, with EINVAL, if the address starts no page. */
bool pages_take(const void *address, size_t *size);
/* The real mmap, but at an address that starts a page. */
void *pages_map(void *address, size_t size, int protection, int flags, int fd, off_t offset);

#endif
