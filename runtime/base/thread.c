/* Starts a thread that takes none of the program's POSIX signals. */
#include "runtime/base/thread.h"

#include <signal.h>
#include <string.h>

#include "runtime/base/log.h"

hsa_status_t thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT };
	sigset_t blocked, before;

	/* The mask is inherited. A crash in a callback must still reach the program's handler. */
	sigfillset(&blocked);
	for (size_t i = 0; i < sizeof(crashes) / sizeof(crashes[0]); i++)
		sigdelset(&blocked, crashes[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);

	int error = pthread_create(thread, NULL, run, argument);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "cannot start the thread %s: %s\nCheck `ulimit -u`", name,
			    strerror(error));
	pthread_setname_np(*thread, name);
	log_step("started the thread %s", name);
	return HSA_STATUS_SUCCESS;
}
