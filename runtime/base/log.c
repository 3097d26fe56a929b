/* Stamps the lines of the log with the time and the thread. */
#include "runtime/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/error.h"
#include "runtime/system/system.h"

static uint64_t origin; /* the process's first hsa_init */

void log_line(const char *format, ...)
{
	char text[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	log_warning("[%9.3f ms, thread %d] %s", (double)(system_timestamp() - origin) / NS_PER_MS,
		    gettid(), text);
}

/* A call is logged before it is made, so that the last line names one that hangs. */
static void log_ioctl(const char *name, int error)
{
	if (error)
		log_line("the driver refused %s (%s)", name, strerror(error));
	else if (settings.log_level >= LOG_IOCTLS)
		log_line("ioctl %s", name);
}

void log_start(void)
{
	if (settings.log_level && !origin)
		origin = system_timestamp();
	kfd_observe_ioctls(settings.log_level ? log_ioctl : NULL);
	log_step("hsalite %s starts in process %d", HSALITE_VERSION, getpid());
}
