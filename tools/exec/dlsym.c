/*
 * Stands in for dlsym, by which a program can get one of HIP's own launch functions. RTLD_NEXT
 * goes by the return address, so this file is built in a way that makes the last call a jump.
 */
#include <dlfcn.h>
#include <string.h>

#include "tools/exec/guard.h"

#ifdef __x86_64__
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

dlsym_function *real_dlsym(void)
{
	static dlsym_function *_Atomic known;

	if (!known)
		known = (dlsym_function *)dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
	return known;
}

void *dlsym(void *handle, const char *name)
{
	if (handle != RTLD_DEFAULT && !strncmp(name, "hip", strlen("hip")))
		guard_note_lookup(name);
	return real_dlsym()(handle, name);
}
