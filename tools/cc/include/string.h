/* memcpy, memset and strlen for kernels. */
#ifndef HSALITE_STRING_H
#define HSALITE_STRING_H

#include <hsalite_device.h>

__HSALITE_INLINE void *memcpy(void *to, const void *from, size_t size)
{
	return __builtin_memcpy(to, from, size);
}

__HSALITE_INLINE void *memset(void *to, int byte, size_t size)
{
	return __builtin_memset(to, byte, size);
}

__HSALITE_INLINE size_t strlen(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}

#endif
