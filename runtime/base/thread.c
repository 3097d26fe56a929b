/* Starts threads, and sets their signal masks. */
#include "runtime/base/thread.h"

#include <signal.h>
#include <string.h>

#include "kfd/host_limits.h"
#include "runtime/base/log.h"

static sigset_t program_mask;

/* A crash must still reach the program's handler. */
static void block_signals(sigset_t *before)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT };
	sigset_t blocked;

	sigfillset(&blocked);
	for (size_t i = 0; i < sizeof(crashes) / sizeof(crashes[0]); i++)
		sigdelset(&blocked, crashes[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, before);
}

void thread_note_program_mask(void)
{
	pthread_sigmask(SIG_SETMASK, NULL, &program_mask);
}

void thread_use_program_mask(bool is_used)
{
	if (is_used)
		pthread_sigmask(SIG_SETMASK, &program_mask, NULL);
	else
		block_signals(NULL);
}

hsa_status_t thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
	sigset_t before;

	block_signals(&before);

	int error = pthread_create(thread, NULL, run, argument);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start the thread %s: %s\n%s",
			    name, strerror(error), remedy_for_threads());
	pthread_setname_np(*thread, name);
	log_step("started the thread %s", name);
	return HSA_STATUS_SUCCESS;
}
