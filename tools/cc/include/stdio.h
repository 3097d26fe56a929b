/* printf for kernels. The compiler itself turns each call into calls of the device library. */
#ifndef HSALITE_STDIO_H
#define HSALITE_STDIO_H

#include <hsalite_device.h>

__HSALITE_EXTERN int(printf)(const char *format, ...) __attribute__((format(__printf__, 1, 2)));

/* Under -ffreestanding or -fno-builtin, a call would reach a library function that does nothing. */
#if defined(__HIP__) && !__has_builtin(printf)
#define printf __builtin_printf
#endif

#endif
