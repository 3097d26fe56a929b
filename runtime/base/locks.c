/* Checks the order of the locks, on every path that runs and not only where threads meet. */
#include "runtime/base/locks.h"

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static_assert(LOCK_RANK_COUNT <= 64, "a rank is a bit of one word");

static _Thread_local uint64_t held_ranks;

void lock_order_enter(enum lock_rank rank)
{
	if (held_ranks >> rank) {
		/* The message sink has a lock too, so this goes straight out. */
		fprintf(stderr,
			"hsalite: a thread takes a lock of rank %d while it holds one of rank %d, "
			"against the order in runtime/base/locks.h. Report this as a bug\n",
			rank, 63 - __builtin_clzll(held_ranks));
		abort();
	}
	held_ranks |= UINT64_C(1) << rank;
}

void lock_order_leave(enum lock_rank rank)
{
	held_ranks &= ~(UINT64_C(1) << rank);
}
