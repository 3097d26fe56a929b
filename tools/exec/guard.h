/*
 * The launch guard, which `hsalite exec` preloads where a GPU has no PCIe atomics. It lets a HIP
 * program load kernels that HIP would skip, and ends it only when it is about to use one.
 *
 * It vouches only for kernels that are compiled into the program, since HIP must be handed their
 * host function to launch them. The library refuses all others at their load. Any thread may call
 * anything.
 */
#ifndef HSALITE_TOOLS_EXEC_GUARD_H
#define HSALITE_TOOLS_EXEC_GUARD_H

void guard_note_kernel(const void *host_function, const char *name);

/* Does not return if HIP would skip that kernel. */
void guard_note_use(const void *host_function);

/* The program has a way to launch that we do not see, so every kernel counts as used. */
void guard_note_use_of_all(void);

/* The program has asked for the address of HIP's own function of that name, which passes us by. */
void guard_note_lookup(const char *name);

/* The C library's, for the guard's own lookups. */
typedef void *dlsym_function(void *handle, const char *name);
dlsym_function *real_dlsym(void);

#endif
