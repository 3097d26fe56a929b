/*
 * The s_waitcnt rule. A load's value is in its register at once, but the wave may not touch that
 * register until a wait has covered the load. For the thread that owns the wave.
 */
#ifndef SIM_ISA_CHECK_WAITCNT_H
#define SIM_ISA_CHECK_WAITCNT_H

#include "isa/core.h"

/* Counts an access that completes in order with the others of its counter. */
static inline void count_access(struct wave *wave, enum counter counter)
{
	wave->pending.queues[counter].issued++;
}

static inline bool has_room_for_load(const struct pending_loads *pending, enum counter counter)
{
	return pending->queues[counter].end < MAX_PENDING_LOADS;
}

/* Frees the last place of a queue. */
void make_room_for_load(struct pending_loads *pending, enum counter counter);

/* The access that was just counted writes these registers. */
ALWAYS_INLINE void expect_result(struct wave *wave, const struct instruction *in,
				 struct register_use registers, enum counter counter)
{
	struct pending_loads *pending = &wave->pending;
	struct load_queue *queue = &pending->queues[counter];
	const register_set summary = in->result_summary;

	if (UNLIKELY(!has_room_for_load(pending, counter)))
		make_room_for_load(pending, counter);
	pending->loads[counter][queue->end++] =
		(struct pending_load){ .summary = summary,
				       .address = in->address,
				       .ticket = queue->issued,
				       .first = registers.first,
				       .count = registers.count,
				       .spared = registers.spared,
				       .is_flat = counter != COUNTER_KM &&
						  in->opcode->format == FLAT };
	queue->summary |= summary;
	pending->summary |= summary;
}

/* For scalar loads and the replies to messages, which are not counted. */
ALWAYS_INLINE void expect_scalar_result(struct core *core, const struct instruction *in,
					struct register_use registers)
{
	if (registers.first == REG_DISCARD)
		return;
	core->wave->pending.scalar_counter =
		core->target->family->has_split_counters ? COUNTER_KM : COUNTER_LGKM;
	expect_result(core->wave, in, registers, COUNTER_KM);
}

ALWAYS_INLINE void empty_load_queue(struct load_queue *queue)
{
	queue->summary = 0;
	queue->oldest = queue->end = 0;
}

/* Leaves those loads of a queue that are among its last so many accesses. */
void retire_loads(struct pending_loads *pending, enum counter counter, uint32_t allowed);

/* Waits until at most so many accesses are outstanding on the counter. */
ALWAYS_INLINE void wait_for_loads(struct wave *wave, enum counter counter, uint32_t allowed)
{
	struct pending_loads *pending = &wave->pending;
	struct load_queue *queues = pending->queues;

	if (!allowed) {
		empty_load_queue(&queues[counter]);
		if (counter == pending->scalar_counter)
			empty_load_queue(&queues[COUNTER_KM]);
	} else if (counter != COUNTER_KM && queues[counter].end &&
		   queues[counter].issued -
				   pending->loads[counter][queues[counter].oldest].ticket >=
			   allowed) {
		retire_loads(pending, counter, allowed);
	} else {
		return;
	}
	pending->summary = queues[0].summary | queues[1].summary | queues[2].summary;
}

static inline void wait_for_all_loads(struct wave *wave)
{
	for (enum counter counter = 0; counter < COUNTERS; counter++)
		empty_load_queue(&wave->pending.queues[counter]);
	wave->pending.summary = 0;
}

/* Breaks the rule if the instruction touches a register whose load is outstanding. */
void check_pending_loads(struct core *core, const struct instruction *in);

#endif
