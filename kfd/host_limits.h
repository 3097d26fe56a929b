/*
 * One errno stands for several of Linux's limits. These find the one that was met, and say what to
 * do about it. Any thread may call them, and they allocate nothing and keep errno. They are inline
 * because the debugger's module has no copy of this folder.
 */
#ifndef HSALITE_KFD_HOST_LIMITS_H
#define HSALITE_KFD_HOST_LIMITS_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define UNKNOWN_SIZE SIZE_MAX

/* The columns of /proc/self/statm, from Linux, Documentation/filesystems/proc.rst. */
enum statm_column {
	STATM_SIZE = 0,
	STATM_DATA = 5,
};

/* The bytes that a limit on memory leaves the process, or SIZE_MAX if there is no limit. */
static inline size_t room_below_limit(int resource, enum statm_column column)
{
	char text[160] = "", *rest = text;
	struct rlimit limit;
	size_t used = 0;

	if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
		return SIZE_MAX;

	int error = errno;
	int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && pread(fd, text, sizeof(text) - 1, 0) > 0)
		for (int i = 0; i <= (int)column; i++)
			used = strtoull(rest, &rest, 10) * (size_t)getpagesize();
	if (fd >= 0)
		close(fd);
	errno = error;
	return limit.rlim_cur > used ? limit.rlim_cur - used : 0;
}

/* After `size` bytes could not be had. Gives `otherwise` if the process's limits have the room. */
static inline const char *remedy_for_memory(size_t size, const char *otherwise)
{
	size_t addresses = room_below_limit(RLIMIT_AS, STATM_SIZE);
	size_t data = room_below_limit(RLIMIT_DATA, STATM_DATA);

	if (addresses < size && addresses <= data)
		return "Raise `ulimit -v`, which limits the process's address space";
	return data < size ? "Raise `ulimit -d`, which limits the process's data" : otherwise;
}

/* After pthread_create has failed, which it does in the same way for want of a stack. */
static inline const char *remedy_for_threads(void)
{
	const char *remedy = "Raise the cgroup's pids.max (docker run --pids-limit), or the sysctl "
			     "kernel.threads-max";
	pthread_attr_t defaults;
	struct rlimit limit;
	size_t stack = 0;

	/* Root is not held to this one. */
	if (getuid() != 0 && getrlimit(RLIMIT_NPROC, &limit) == 0 &&
	    limit.rlim_cur != RLIM_INFINITY)
		remedy = "Raise `ulimit -u`, or the cgroup's pids.max (docker run --pids-limit)";
	if (pthread_attr_init(&defaults) == 0) {
		pthread_attr_getstacksize(&defaults, &stack);
		pthread_attr_destroy(&defaults);
	}
	return remedy_for_memory(stack + (size_t)getpagesize(), remedy);
}

/* After a descriptor could not be had. Gives `otherwise` if the error is about no limit. */
static inline const char *remedy_for_files(int error, const char *otherwise)
{
	if (error == EMFILE)
		return "Close some files, or raise `ulimit -n`";
	if (error == ENFILE)
		return "End some programs, or raise the sysctl fs.file-max";
	return error == ENOMEM ? remedy_for_memory(UNKNOWN_SIZE, "Free some memory") : otherwise;
}

#endif
