/*
 * Starts AMD's runtime, and writes the page with the trap handler that it registers to standard
 * output. The ioctl() here comes before the simulator's in the search for the symbol.
 */
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>

#define PAGE 4096

/* The argument starts with the handler's address. Linux, uapi/linux/kfd_ioctl.h. */
#define SET_TRAP_HANDLER _IOW('K', 0x13, uint64_t[3])

static const void *handler;

int ioctl(int fd, unsigned long request, ...)
{
	int (*next)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
	va_list arguments;

	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	if (request == SET_TRAP_HANDLER)
		handler = *(void **)argument;
	return next(fd, request, argument);
}

int main(void)
{
	if (hsa_init() != HSA_STATUS_SUCCESS || !handler) {
		fprintf(stderr, "print-peer: AMD's runtime has registered no trap handler\n");
		return 1;
	}
	fwrite(handler, 1, PAGE, stdout);
	return hsa_shut_down() != HSA_STATUS_SUCCESS;
}
