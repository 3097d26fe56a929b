/* The output callback of `hsalite run`. */
#include "tools/kernel_text.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/streams.h"

static _Atomic uint64_t last_moment = NO_DEADLINE;
static atomic_int errors[STDERR_FILENO + 1]; /* by descriptor */

bool kernel_text_is_lost(void)
{
	return errors[STDOUT_FILENO] || errors[STDERR_FILENO];
}

static void write_text(void *unused, int stream, const char *text, size_t length)
{
	(void)unused;
	fflush(stdout); /* the debugger's */
	for (size_t done = 0; done < length && !kernel_text_is_lost();) {
		long written = write_some(stream, text + done, length - done, last_moment);

		if (written >= 0)
			done += (size_t)written;
		else if (errno != EINTR)
			errors[stream] = errno;
	}
}

void kernel_text_start(hsalite_gpu *gpu)
{
	/* As errors, these get a message, and the run is wound up in order. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	check(hsalite_services_set_output(hsalite_gpu_services(gpu), write_text, NULL));
}

void kernel_text_set_deadline(uint64_t deadline)
{
	last_moment = deadline;
}

bool kernel_text_check(const char *kernel_name)
{
	int stream = errors[STDOUT_FILENO] ? STDOUT_FILENO : STDERR_FILENO, error = errors[stream];

	if (!error)
		return true;

	char *why = explain_write_error(error);

	tell("cannot write the text of kernel %s to standard %s: %s", escape(kernel_name).text,
	     stream == STDOUT_FILENO ? "output" : "error", why);
	free(why);
	return false;
}
