/* Counts the runtime's users, and keeps a start from overlapping a stop. */
#include "runtime/base/state.h"

#include <stdatomic.h>

#include "runtime/base/api.h"
#include "runtime/base/locks.h"
#include "runtime/base/log.h"

static struct lock lock = LOCK_INIT(LOCK_RUNTIME);
static const struct runtime_steps *_Atomic steps;
static atomic_int references;
static bool is_stopping; /* the last user has dropped the lock to wait for the callbacks */
static pthread_cond_t has_stopped = PTHREAD_COND_INITIALIZER;
static bool is_forked;

bool runtime_is_open(void)
{
	return atomic_load_explicit(&references, memory_order_acquire) > 0 && !is_in_sink();
}

/* Lets a shut-down that is under way finish. That waits for the callbacks, so they cannot. */
static hsa_status_t take_lock(void)
{
	lock_acquire(&lock);
	if (is_stopping && steps->is_in_callback()) {
		lock_release(&lock);
		return fail(HSA_STATUS_ERROR_NOT_INITIALIZED,
			    "the runtime is shutting down, and waits for this callback to return");
	}
	while (is_stopping)
		pthread_cond_wait(&has_stopped, &lock.mutex);
	return HSA_STATUS_SUCCESS;
}

bool runtime_close_in_child(void)
{
	is_forked = true;
	return atomic_exchange(&references, 0) > 0;
}

hsa_status_t runtime_open_with(const struct runtime_steps *given, const char *caller)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;

	if (is_forked)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, FORKED_MESSAGE);
	REFUSE_UNLESS(!is_in_sink(), refuse_closed(caller));

	TRY(take_lock());
	steps = given;
	if (references == INT32_MAX)
		status = fail(HSA_STATUS_ERROR_REFCOUNT_OVERFLOW,
			      "hsa_init was called 2^31 times more than hsa_shut_down");
	else if (references == 0)
		status = steps->start();
	if (status == HSA_STATUS_SUCCESS)
		references++;
	else if (references == 0)
		steps->stop();
	lock_release(&lock);
	return status;
}

hsa_status_t runtime_retain(const char *caller)
{
	return runtime_open_with(steps, caller);
}

hsa_status_t runtime_release(void)
{
	TRY(take_lock());
	if (references == 1) {
		/* The runtime stays open for a callback that is under way. */
		is_stopping = true;
		lock_release(&lock);
		steps->end_callbacks();
		lock_acquire(&lock);
		references = 0;
		steps->stop();
		is_stopping = false;
		pthread_cond_broadcast(&has_stopped);
	} else if (references > 1) {
		references--;
	}
	lock_release(&lock);
	return HSA_STATUS_SUCCESS;
}
