/*
 * Preloaded into a client to tell which libraries it used: when a process exits or aborts, its
 * mappings are copied to the file NAME.maps in the current folder.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static char path[NAME_MAX + 1];

/* This also runs in a signal handler. */
__attribute__((destructor)) static void copy_mappings(void)
{
	int from = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	int to = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	char buffer[4096];
	ssize_t size;

	if (from >= 0 && to >= 0)
		while ((size = read(from, buffer, sizeof(buffer))) > 0)
			if (write(to, buffer, (size_t)size) != size)
				break;
	if (from >= 0)
		close(from);
	if (to >= 0)
		close(to);
}

/* abort() goes on to end the process when its handler returns. */
static void on_abort(int signal_number)
{
	(void)signal_number;
	copy_mappings();
}

__attribute__((constructor)) static void start(void)
{
	snprintf(path, sizeof(path), "%s.maps", program_invocation_short_name);
	signal(SIGABRT, on_abort);
}
