/* Waves take turns on one worker, so a barrier is only a flag and LDS needs no lock. */
#include "isa/schedule/group.h"
#include "isa/schedule/scheduler.h"

#include <stdlib.h>

#define MAX_SPARE_WAVES 256
#define CHAOS_TURN 64 /* instructions, at most */
#define CHAOS_DOORBELL_DELAY 8
#define DOORBELL_JUNK 0xffffffff7ffffc00 /* the bits of the reply that mean nothing */

/* Waves are large, so they are kept for the next dispatch. */
static struct wave *spare_waves[MAX_SPARE_WAVES];
static unsigned spare_count;

/*
 * calloc leaves the many pages that a wave never uses untouched, but does not align; its block is
 * noted just below the wave. mmap would lead into the driver's hooks, with the scheduler locked.
 */
static struct wave *take_wave(void)
{
	if (spare_count)
		return spare_waves[--spare_count];
	const size_t alignment = _Alignof(struct wave);
	char *block = calloc(1, alignment + sizeof(struct wave));

	if (!block)
		return NULL;
	void **wave = (void **)(block + alignment - (uintptr_t)block % alignment);

	wave[-1] = block;
	return (struct wave *)wave;
}

static void give_back_wave(struct wave *wave)
{
	if (spare_count < MAX_SPARE_WAVES)
		spare_waves[spare_count++] = wave;
	else
		free(((void **)wave)[-1]);
}

void forget_spare_waves(void)
{
	spare_count = 0;
}

/* Slots are handed out lowest first, so the first test leaves enough below the usable count. */
static bool fits(const struct dispatch *dispatch, unsigned xcc)
{
	const struct occupancy *taken = &dispatch->queue->occupancy[xcc];

	return dispatch->xcc_groups[xcc] < dispatch->groups_per_xcc &&
	       taken->waves + dispatch->kernel.group_waves <= dispatch->usable_slots &&
	       (!taken->waves || taken->save_bytes + dispatch->group_save_bytes <=
					 dispatch->queue->gpu->xcc_save_bytes);
}

/* The XCCs take turns. MAX_XCCS if none has room. */
static unsigned choose_xcc(const struct dispatch *dispatch)
{
	const unsigned count = dispatch->queue->gpu->config.xcc_count;
	const uint64_t first = dispatch->next_group;

	for (unsigned i = 0; i < count; i++)
		if (fits(dispatch, (first + i) % count))
			return (first + i) % count;
	return MAX_XCCS;
}

bool has_room_for_group(const struct dispatch *dispatch)
{
	const struct isa_gpu *gpu = dispatch->queue->gpu;

	return gpu->resident_waves + dispatch->kernel.group_waves <= gpu->wave_slots &&
	       choose_xcc(dispatch) < MAX_XCCS;
}

static bool *slots_of(const struct group *group)
{
	struct isa_queue *queue = group->dispatch->queue;

	return &queue->slot_taken[(size_t)group->state.xcc * queue->gpu->xcc_slots];
}

static void count_resident(const struct group *group, int change)
{
	struct isa_queue *queue = group->dispatch->queue;

	queue->occupancy[group->state.xcc].waves += change;
	queue->resident_waves += change;
	if (!queue->paused)
		queue->gpu->resident_waves += change;
}

struct group *admit_group(struct dispatch *dispatch)
{
	const uint32_t lds_bytes = dispatch->kernel.lds_bytes;
	struct isa_queue *queue = dispatch->queue;
	struct group *group = calloc(1, sizeof(*group) + lds_bytes);
	unsigned slot = 0;

	if (!group)
		return NULL;
	group->dispatch = dispatch;
	group->state.lds = (struct isa_span){ .size = lds_bytes, .host = group + 1 };
	group->state.xcc = choose_xcc(dispatch);
	dispatch->xcc_groups[group->state.xcc]++;
	queue->occupancy[group->state.xcc].save_bytes += dispatch->group_save_bytes;
	TAILQ_INSERT_TAIL(&queue->groups, group, queue_link);
	TAILQ_INSERT_TAIL(&dispatch->resident, group, resident_link);
	scheduler.resident_groups++;
	for (unsigned i = 0; i < dispatch->kernel.group_waves; i++) {
		group->waves[i] = take_wave();
		if (!group->waves[i]) {
			release_group(group);
			return NULL;
		}
		while (slots_of(group)[slot])
			slot++;
		slots_of(group)[slot] = true;
		group->waves[i]->slot = slot;
		count_resident(group, 1);
	}
	return group;
}

void release_group(struct group *group)
{
	struct dispatch *dispatch = group->dispatch;

	for (unsigned i = MAX_GROUP_WAVES; i--;) {
		if (!group->waves[i])
			continue;
		slots_of(group)[group->waves[i]->slot] = false;
		count_resident(group, -1);
		give_back_wave(group->waves[i]);
	}
	dispatch->xcc_groups[group->state.xcc]--;
	dispatch->queue->occupancy[group->state.xcc].save_bytes -= dispatch->group_save_bytes;
	TAILQ_REMOVE(&dispatch->queue->groups, group, queue_link);
	TAILQ_REMOVE(&dispatch->resident, group, resident_link);
	scheduler.resident_groups--;
	observe_group_release(group);
	free(group);
}

static bool can_run(const struct wave *wave)
{
	return !wave->ended && !(wave->status & STATUS_IN_BARRIER) && !is_halted(wave);
}

bool is_held_by_gws_barrier(const struct group *group)
{
	bool any_held = false;

	for (unsigned i = 0; i < group->wave_count; i++) {
		const struct wave *wave = group->waves[i];

		if (wave->ended || (wave->status & STATUS_IN_BARRIER))
			continue;
		if (is_halted(wave) || !wave->gws_wait.ticket || !wave->gws_wait.at_barrier)
			return false;
		any_held = true;
	}
	return any_held;
}

/* Once all members have signalled. Returns the waves that were waiting; the others find a flag. */
static uint32_t complete_split_barrier(struct core *core, struct group *group)
{
	uint32_t released = 0;

	if (!group->state.barrier_signals ||
	    group->state.barrier_signals < group->state.barrier_members)
		return 0;
	group->state.barrier_signals = 0;
	for (unsigned i = 0; i < group->wave_count; i++) {
		uint32_t *status = &group->waves[i]->status;

		if (*status & STATUS_IN_BARRIER)
			released |= 1U << i;
		else
			*status |= STATUS_BARRIER_COMPLETE;
		*status &= ~STATUS_IN_BARRIER;
	}
	if (core->observed)
		observe_barrier(core);
	return released;
}

static enum progress report_missing_signals(struct core *core, struct group *group,
					    struct wave *waiting)
{
	core->wave = waiting;
	break_rule(
		core, NULL,
		"all %u waves of the group are in s_barrier_wait, but only %u have signalled. Hardware would hang. Put s_barrier_signal -1 before each wait",
		group->state.barrier_members, group->state.barrier_signals);
	group->dispatch->stopped = true;
	return GROUP_STUCK;
}

/* Call when no wave can run. A barrier does not wait for waves that have ended. */
static enum progress pass_barrier(struct core *core, struct group *group)
{
	struct wave *waiting = NULL;

	for (unsigned i = 0; i < group->wave_count; i++) {
		struct wave *wave = group->waves[i];

		if (!wave->ended && is_halted(wave))
			return GROUP_STUCK;
		if (!wave->ended)
			waiting = wave;
	}
	if (!waiting)
		return GROUP_FINISHED;
	if (core->target->family->has_split_barrier)
		return report_missing_signals(core, group, waiting);
	for (unsigned i = 0; i < group->wave_count; i++)
		group->waves[i]->status &= ~STATUS_IN_BARRIER;
	if (core->observed)
		observe_barrier(core);
	return GROUP_BUSY;
}

static enum stop give_turn(struct core *core, struct group *group, struct wave *wave,
			   uint32_t budget)
{
	if (UNLIKELY(wave->gws_wait.ticket)) {
		if (!is_released(core->gws, &wave->gws_wait))
			return STOP_SLEEPING;
		wave->gws_wait.ticket = 0;
		group->passed_gws = true;
	}
	core->wave = wave;
	core->traced = core_options.trace && group->number == core_options.trace_group &&
		       wave->index == core_options.trace_wave;
	if (core_options.chaos) {
		budget = 1 + next_random(&group->random) % smaller_of(budget, CHAOS_TURN);
		group->next_wave = next_random(&group->random) % group->wave_count;
		core->doorbell_delay = next_random(&group->random) % CHAOS_DOORBELL_DELAY;
		core->doorbell_reply =
			(core->doorbell_reply & ~DOORBELL_JUNK) | (group->random & DOORBELL_JUNK);
	}
	return core_run(core, budget);
}

enum progress run_group(struct core *core, struct group *group, uint32_t budget)
{
	const uint64_t start = core->executed;
	const uint32_t everyone = low_bits(group->wave_count);
	uint32_t idle = 0; /* waves that cannot run, or have gone to sleep during this call */
	bool any_sleeping = false;

	while (is_worth_spending(budget, core->executed - start)) {
		if (idle == everyone) {
			const enum progress progress =
				any_sleeping ? GROUP_SLEEPING : pass_barrier(core, group);

			if (progress != GROUP_BUSY)
				return progress;
			idle = 0;
		}
		const unsigned index = group->next_wave;
		struct wave *wave = group->waves[index];
		enum stop stop = STOP_NONE;

		group->next_wave = index + 1 == group->wave_count ? 0 : index + 1;
		if (!bit_at(idle, index) && can_run(wave))
			stop = give_turn(core, group, wave, start + budget - core->executed);
		if (stop == STOP_BROKEN_RULE) {
			group->dispatch->stopped = true;
			return GROUP_STUCK;
		}
		any_sleeping |= stop == STOP_SLEEPING;
		if (stop == STOP_SLEEPING || !can_run(wave))
			idle |= 1U << index;
		group->state.barrier_members -= stop == STOP_ENDED;
		idle &= ~complete_split_barrier(core, group);
	}
	return GROUP_BUSY;
}
