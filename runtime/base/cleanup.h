/*
 * Work that is done when a variable's scope ends, also if a C++ exception from one of the
 * program's callbacks is what ends it. Code that calls the program leaves nothing else undone.
 */
#ifndef HSALITE_RUNTIME_BASE_CLEANUP_H
#define HSALITE_RUNTIME_BASE_CLEANUP_H

#include <stdlib.h>

/*
 * The compiler runs a cleanup for an exception through these two functions of libgcc_s. A program
 * that can throw has that library, and weak references spare all others from loading it.
 */
__asm__(".weak __gcc_personality_v0\n.weak _Unwind_Resume");

/* The function is given the variable's address. */
#define CLEANUP(function) __attribute__((cleanup(function), unused))

static inline void free_pointer(const void *pointer)
{
	free(*(void *const *)pointer);
}

#endif
