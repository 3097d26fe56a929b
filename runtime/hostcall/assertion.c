/* Makes a failed assert fail its kernel where no trap is reported. */
#include "runtime/hostcall/assertion.h"

#include "kfd/debug.h"
#include "runtime/base/api.h"
#include "runtime/base/clock.h"
#include "runtime/signal/wait.h"

/* The trap is a few instructions away, but its interrupt may have to wait for a busy host. */
#define GRACE_NS (2 * NS_PER_SECOND)

void assertion_init(struct assertion *assertion, const struct queue *queue)
{
	assertion->exceptions = queue->exceptions;
	assertion->failed = queue->failed;
	assertion->may_be_reported = kfd_reports_exceptions(queue->gpu->device->bit) ||
				     !queue->gpu->device->processor->runs_with_traps_off;
	signal_retain(assertion->exceptions);
	signal_retain(assertion->failed);
}

void assertion_free(struct assertion *assertion)
{
	service_unwatch(&assertion->watch);
	signal_release(assertion->exceptions);
	signal_release(assertion->failed);
}

static bool end_grace(struct assertion *assertion, enum assertion_state next)
{
	enum assertion_state expected = ASSERTION_AWAITS_TRAP;

	return atomic_compare_exchange_strong(&assertion->state, &expected, next);
}

static void check_grace(struct watch *watch)
{
	struct assertion *assertion = CONTAINER_OF(watch, struct assertion, watch);

	if (assertion->state != ASSERTION_AWAITS_TRAP || signal_load(assertion->failed))
		return;
	if (time_until(assertion->end_of_grace) == 0 &&
	    end_grace(assertion, ASSERTION_STOPPED_QUEUE))
		hsa_signal_or_screlease(signal_handle(assertion->exceptions),
					EXCEPTION_FAILED_ASSERT);
	service_retry();
}

bool assertion_note(struct assertion *assertion)
{
	/*
	 * In debug mode every trap is taken, and the debugger may hold it for as long as it likes.
	 */
	if (kfd_debug_is_enabled() || assertion->state == ASSERTION_AWAITS_TRAP)
		return false;
	if (assertion->state == ASSERTION_STOPPED_QUEUE || !assertion->may_be_reported ||
	    service_watch(&assertion->watch, check_grace) != HSA_STATUS_SUCCESS) {
		assertion->state = ASSERTION_STOPPED_QUEUE;
		return true;
	}
	assertion->end_of_grace = deadline_after(GRACE_NS);
	assertion->state = ASSERTION_AWAITS_TRAP;
	kfd_event_set(wait_service_event());
	return false;
}

hsa_status_t assertion_settle(struct assertion *assertion, bool have_all_ended)
{
	if (assertion->state == ASSERTION_NONE || !have_all_ended)
		return HSA_STATUS_SUCCESS;
	assertion->state = ASSERTION_NONE;
	return fail(HSA_STATUS_ERROR_EXCEPTION,
		    "an assert failed\nIts message on standard error says which");
}
