/* malloc, free and abort for kernels. */
#ifndef HSALITE_STDLIB_H
#define HSALITE_STDLIB_H

#include <hsalite_device.h>

#ifdef __HSALITE_MALLOC_ON_HOST

/* A device library from before gfx11 times its allocator with an instruction that gfx11 lacks,
 * and LLVM drops such code without a word. So every block comes straight from the host. */
__HSALITE_EXTERN uint64_t __ockl_devmem_request(uint64_t address, uint64_t size);

__HSALITE_INLINE void *malloc(size_t size)
{
	return size ? (void *)__ockl_devmem_request(0, size) : NULL;
}

__HSALITE_INLINE void free(void *block)
{
	if (block)
		__ockl_devmem_request((uint64_t)block, 0);
}

#else

__HSALITE_EXTERN __attribute__((address_space(1))) void *__ockl_dm_alloc(uint64_t size);
__HSALITE_EXTERN void __ockl_dm_dealloc(uint64_t address);

__HSALITE_INLINE void *malloc(size_t size)
{
	return (void *)(uint64_t)__ockl_dm_alloc(size);
}

__HSALITE_INLINE void free(void *block)
{
	__ockl_dm_dealloc((uint64_t)block);
}

#endif

__HSALITE_INLINE __attribute__((noreturn)) void abort(void)
{
	__builtin_trap();
}

#endif
