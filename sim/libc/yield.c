/*
 * A runtime waits actively by yielding in a loop. Beside a real GPU that costs the waves nothing,
 * but here Linux would give the loop its share of their cores. So while they need them all, a
 * thread that yields sleeps until a signal changes, or for about one time slice.
 */
#include "libc/yield.h"

#include "isa/dispatch.h"
#include "libc/hooks.h"
#include "report/run.h"

#include <sched.h>

#define LONGEST_YIELD (1 * MILLISECOND)

static atomic_uint signal_changes, sleepers;

void yield_end(void)
{
	signal_changes++;
	if (sleepers)
		wake_sleepers(&signal_changes);
}

static int hook_sched_yield(void)
{
	const unsigned changes = signal_changes;
	const int error = errno;

	/* Allocators yield with their lock held, so this may not look the C library's own up. */
	if (!isa_has_every_core()) {
		give_way();
		return 0;
	}
	sleepers++;
	sleep_on(&signal_changes, changes, LONGEST_YIELD);
	sleepers--;
	errno = error;
	return 0;
}

EXPORT_AS(sched_yield, hook_sched_yield);
