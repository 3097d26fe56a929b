/*
 * Global wave sync: a GPU's 64 counters, on which waves of any group wait as at a barrier or a
 * semaphore. Any thread may use them. The lock guards all but `released`, which waiters poll.
 */
#ifndef SIM_ISA_GWS_H
#define SIM_ISA_GWS_H

#include "isa/wave.h"

#include <pthread.h>
#include <stdatomic.h>

#define GWS_RESOURCES 64

/* A wave that has to wait draws a ticket, and tickets are released in order. */
struct gws_resource {
	uint32_t grant; /* the one under which it was initialised */
	uint32_t counter;
	uint64_t tickets;
	_Atomic uint64_t released;
};

struct gws {
	pthread_mutex_t lock;
	struct gws_resource resources[GWS_RESOURCES];
};

/* Pairs with the store that releases the ticket, so the wave sees what the others wrote before. */
static inline bool is_released(struct gws *gws, const struct gws_wait *wait)
{
	return atomic_load_explicit(&gws->resources[wait->resource].released,
				    memory_order_acquire) >= wait->ticket;
}

#endif
