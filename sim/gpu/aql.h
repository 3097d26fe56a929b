/*
 * The AQL packet processor. Its firmware is closed, so this follows the HSA specification and what
 * AMD's runtime does to satisfy it. Only the scheduler's thread runs it, under the driver lock.
 * A function that returns false has stalled or stopped the queue, or reported a fault.
 */
#ifndef SIM_GPU_AQL_H
#define SIM_GPU_AQL_H

#include "gpu/packets.h"
#include "gpu/scheduler.h"

#define MOST_IN_FLIGHT 8

/* A dispatch between its packet and its completion signal. */
struct flight {
	enum {
		FLIGHT_NONE,
		FLIGHT_HELD,
		FLIGHT_RUNNING
	} state;
	atomic_bool finished; /* set by a shader core */
	struct packet packet;
	struct isa_launch launch;
	uint64_t held_until, start_ticks;
	bool reads_its_slot; /* so the read index must not pass it */
	bool returns_scratch;
	bool lost_scratch; /* it was unmapped */
};

struct aql {
	uint64_t descriptor; /* the address of amd_queue_t */
	bool checked, single_producer;
	bool stopped; /* by a bad packet */

	uint64_t announced; /* packets below this may be fetched */
	uint64_t next;	    /* the packet to process */
	uint64_t read_index, index_due;

	/* Of the packet at next. */
	bool begun;
	uint64_t start_ticks;
	unsigned dependencies_met;

	enum {
		SCRATCH_SETTLED,
		SCRATCH_ASKED,
		SCRATCH_RETURNED
	} scratch;
	uint64_t scratch_since;
	unsigned scratch_requests;
	bool scratch_repeated;

	/* The firmware's copy of the scratch fields. It has none while wave_bytes is 0. */
	struct isa_scratch kept_scratch;
	bool kept_scratch_lost;

	/* As of the last connect. The index counts only with async_reclaim. */
	bool async_reclaim;
	uint64_t scratch_max_use_index;

	unsigned in_flight;
	struct flight flights[MOST_IN_FLIGHT];
};

/* The start of a message about the packet at next, and its arguments. */
#define AT_PACKET "queue %u, packet %" PRIu64 ": "
#define PACKET_OF(queue) (queue)->id, (queue)->aql->next

/* aql.c */
struct aql *aql_create(const struct queue *queue);
enum turn aql_turn(struct queue *queue);
uint32_t aql_field(const struct queue *queue, unsigned offset);
bool aql_keeps_slot(const struct aql *aql, const struct flight *flight);
void aql_publish_index(struct queue *queue, bool promptly);
void aql_complete(struct queue *queue, const struct packet *packet, uint64_t index,
		  uint64_t start_ticks);
bool aql_reject(struct queue *queue, enum exception exception, const char *reason);

/* dispatch.c */
bool dispatch_start(struct queue *queue, const struct packet *packet, uint64_t address);
bool dispatch_advance(struct queue *queue);

/* scratch.c */
void scratch_connect(struct queue *queue);
bool scratch_provide(struct queue *queue, const struct packet *packet,
		     const struct kernel_descriptor *kernel, struct flight *flight);
void scratch_return(struct queue *queue);
bool scratch_is_settled(struct queue *queue);

/* The driver tells of these, on any thread: UPDATE_QUEUE, and addresses that a GPU loses. */
void scratch_reconnect(struct queue *queue);
void scratch_unmapped(const struct device *device, uint64_t start, uint64_t end);

/* pm4.c */
bool pm4_run(struct queue *queue, const struct packet *packet);

/* signals.c */
bool signal_read(const struct queue *queue, uint64_t address, int64_t *value);
void signal_complete(const struct queue *queue, uint64_t address, uint64_t index,
		     uint64_t start_ticks);
uint64_t inactive_signal(const struct queue *queue);
void signal_store(const struct queue *queue, uint64_t address, uint64_t value);

#endif
