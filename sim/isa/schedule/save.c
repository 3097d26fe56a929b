/*
 * Context save and restore. No worker touches a paused queue, so the caller's thread has its waves
 * to itself. The core keeps which waves there are, in which order; the records hold all the rest.
 */
#include "isa/check/waitcnt.h"
#include "isa/decode/decode.h"
#include "isa/schedule/record.h"
#include "isa/schedule/scheduler.h"

#include <stdio.h>
#include <string.h>

#define HANDLER_PATIENCE 1000000 /* instructions */
#define BARRIER_LENGTH 4
#define STACK_HEADER_WORDS 2 /* readers skip them */
#define STATE_WORD (1U << 31)

/* A place in one XCC's save. The control stack is read upward, the records downward. */
struct walk {
	enum {
		MEASURE,
		SAVE,
		RESTORE
	} purpose;
	uint8_t *stack;
	uint8_t *data_end;
	uint32_t stack_bytes;
	uint32_t data_bytes;
	uint32_t state; /* the latest state word */
	uint32_t privilege;
	bool stack_changed;
};

static void refuse(const struct isa_queue *queue, const char *message)
{
	queue->gpu->config.callbacks->broken_rule(queue->config.context, message);
}

/* The request to save enters the first level, which serves every other cause first. */
static void finish_traps(struct core *core)
{
	struct wave *wave = core->wave;
	const uint64_t end = core->executed + HANDLER_PATIENCE;

	if (!is_halted(wave) && !is_in_handler(wave) &&
	    (wave->late.raised || has_reason_to_trap(core->target, wave)))
		enter_trap(core, 0);
	while (is_in_handler(wave) && !wave->ended && !is_halted(wave) &&
	       core->stop != STOP_BROKEN_RULE) {
		if (core->executed < end)
			core_run(core, end - core->executed);
		else
			break_rule(
				core, NULL,
				"a context save has waited %d instructions for the trap handler. Hardware would hang. Make the handler return",
				HANDLER_PATIENCE);
	}
}

/* Decodes the first word at the PC. A halted wave fetches nothing, so a bad PC is no fault yet. */
static bool peek_at_code(const struct core *core, struct instruction *in)
{
	const uint64_t pc = core->wave->pc;
	uint32_t line[ISA_CODE_LINE / 4];

	if (!core->callbacks->fetch(core->context, pc - pc % ISA_CODE_LINE, (uint8_t *)line))
		return false;
	*in = (struct instruction){ .address = pc, .words = { line[pc % ISA_CODE_LINE / 4] } };
	decode(core->target, core->wave->lanes, in);
	return true;
}

static void check_halt(struct core *core)
{
	const struct wave *wave = core->wave;
	struct instruction in;

	if (core->target->halts_anywhere || !is_halted(wave) || (wave->status & STATUS_FATAL_HALT))
		return;
	/* No wave comes back from a page fault's eviction, so losing this one harms nobody. */
	if (wave->trap_status & TRAPSTS_XNACK_ERROR)
		return;
	if (peek_at_code(core, &in) && begins_the_end(core->target, &in))
		break_named_rule(
			core, &in, ISA_RULE_HALT_AT_END,
			"the wave is halted there, where a context save cannot keep it. Park it at another instruction while it is halted");
}

/* Leaves the wave with no state but what a record holds. */
static void settle(struct core *core, struct wave *wave)
{
	core->wave = wave;
	core->stop = STOP_NONE;
	/*
	 * It leaves its barrier, and will arrive there again. Only such a wave is caught in the
	 * middle of a step: any other has made it, or counts as never having been restored.
	 */
	if (wave->status & STATUS_IN_BARRIER) {
		wave->status &= ~STATUS_IN_BARRIER;
		wave->pc -= BARRIER_LENGTH;
		wave->late = (struct late_trap){ .raised = is_stepping(wave) &&
							   !core->target->save_ignores_step };
	}
	finish_traps(core);
	wait_for_all_loads(wave);
	wave->trap_status |= wave->late.causes;
	wave->late = (struct late_trap){ 0 };
	wave->after_m0_write = 0;
	wave->ended |= (wave->status & STATUS_NO_VGPRS) != 0;
	if (!wave->ended)
		check_halt(core);
}

static void settle_group(struct core *core, struct group *group)
{
	struct dispatch *dispatch = group->dispatch;

	core->group = &group->state;
	core->dispatch_id = dispatch->launch.dispatch_id;
	for (unsigned i = 0; i < group->wave_count && !dispatch->stopped; i++) {
		if (group->waves[i]->ended)
			continue;
		settle(core, group->waves[i]);
		group->state.barrier_members -= group->waves[i]->ended;
		if (core->stop == STOP_BROKEN_RULE)
			dispatch->stopped = true;
	}
}

static uint32_t state_word(const struct target *target, const struct kernel *kernel)
{
	const struct stack_format *format = target->stack_format;
	const unsigned granule = target->vgpr_granule * (64 / kernel->lanes);
	const unsigned vgprs =
		kernel->plain_vgprs + (target->unified_registers ? kernel->agprs : 0);

	return STATE_WORD | in_field(divide_up(vgprs, granule) - 1, format->vgprs) |
	       in_field(kernel->plain_vgprs / 4 - 1, format->accum_offset) |
	       in_field(kernel->sgpr_slots / 16, format->sgprs) |
	       in_field(kernel->lds_bytes / target->lds_granule, format->lds) |
	       in_field(kernel->lanes == 32, format->wave32);
}

/* Each shader engine has an equal share of its XCC's scratch, and numbers its slots from 0. */
static uint32_t place_of(const struct group *group, const struct wave *wave)
{
	const struct dispatch *dispatch = group->dispatch;
	const struct isa_gpu *gpu = dispatch->queue->gpu;
	const struct stack_format *format = gpu->target->stack_format;
	const unsigned engines = divide_up(gpu->config.shader_engines, gpu->config.xcc_count);
	const unsigned share =
		divide_up(dispatch->launch.scratch.wave_count, gpu->config.shader_engines);

	if (!dispatch->kernel.uses_scratch)
		return in_field(group->state.unit % engines, format->engine);
	return in_field(1, format->has_scratch) | in_field(wave->slot / share, format->engine) |
	       in_field(wave->slot % share, format->scratch_slot);
}

static void visit_word(struct walk *walk, uint32_t word)
{
	if (walk->purpose == SAVE)
		memcpy(walk->stack + walk->stack_bytes, &word, sizeof(word));
	else if (walk->purpose == RESTORE)
		walk->stack_changed |=
			memcmp(walk->stack + walk->stack_bytes, &word, sizeof(word)) != 0;
	walk->stack_bytes += sizeof(word);
}

static void visit_state(struct walk *walk, const struct target *target, const struct kernel *kernel)
{
	const uint32_t state = state_word(target, kernel);

	while (walk->stack_bytes < 4 * STACK_HEADER_WORDS)
		visit_word(walk, 0);
	for (unsigned i = 0; state != walk->state && i < target->stack_format->state_words; i++)
		visit_word(walk, i ? 0 : state);
	walk->state = state;
}

static void visit_group(struct walk *walk, struct group *group)
{
	const struct target *target = group->dispatch->queue->gpu->target;
	const struct kernel *kernel = &group->dispatch->kernel;
	uint64_t alive = 0;

	for (unsigned i = 0; i < group->wave_count; i++)
		alive |= (uint64_t)!group->waves[i]->ended << i;
	for (unsigned i = 0; alive >> i; i++) {
		struct wave *wave = group->waves[i];
		const bool is_first = !(alive & low_bits(i));
		const uint32_t lds_bytes = is_first ? kernel->lds_bytes : 0;

		if (wave->ended)
			continue;
		visit_state(walk, target, kernel);
		visit_word(walk, place_of(group, wave) |
					 in_field(is_first, target->stack_format->first) |
					 in_field(alive >> i == 1, target->stack_format->last));
		walk->data_bytes += record_size(target, kernel) + lds_bytes;
		if (walk->purpose == SAVE) {
			write_record(group, wave, lds_bytes, walk->data_end - walk->data_bytes);
		} else if (walk->purpose == RESTORE) {
			read_record(group, wave, lds_bytes, walk->data_end - walk->data_bytes);
			wave->status = merge_bits(wave->status, walk->privilege,
						  STATUS_PRIV | STATUS_TRAP_EN);
		}
	}
}

static struct walk walk_xcc(const struct isa_queue *queue, unsigned xcc,
			    const struct isa_save_area *area, struct walk walk)
{
	struct group *group;

	walk.stack = (uint8_t *)area->stack_end - area->stack_used;
	walk.data_end = (uint8_t *)area->data + area->data_used;
	TAILQ_FOREACH(group, &queue->groups, queue_link)
		if (group->state.xcc == xcc)
			visit_group(&walk, group);
	return walk;
}

static void save_xcc(const struct isa_queue *queue, unsigned xcc, struct isa_save_area *area)
{
	area->stack_used = 0;
	area->data_used = 0;

	const struct walk size = walk_xcc(queue, xcc, area, (struct walk){ .purpose = MEASURE });
	char message[256];

	if (size.stack_bytes > area->stack_room || size.data_bytes > area->data_room) {
		snprintf(
			message, sizeof(message),
			"cannot save the waves of XCC %u: they need %u bytes of control stack and %u of records, and the area has %u and %u. Give the queue a save area of the size that the topology calls for.",
			xcc, size.stack_bytes, size.data_bytes, area->stack_room, area->data_room);
		refuse(queue, message);
		return;
	}
	area->stack_used = size.stack_bytes;
	area->data_used = size.data_bytes;
	walk_xcc(queue, xcc, area, (struct walk){ .purpose = SAVE });
}

/* Has the lock, but lets go of it while handlers run. */
static void settle_queue(struct isa_queue *queue)
{
	struct shared_code *code = acquire_code(queue->gpu);
	struct core core = { 0 };
	struct group *group;

	if (code)
		connect_core(&core, queue, code);
	pthread_mutex_unlock(&scheduler.lock);
	if (!code)
		refuse(queue, "the host has no memory left to save a queue's waves.");
	else
		TAILQ_FOREACH(group, &queue->groups, queue_link)
			settle_group(&core, group);
	pthread_mutex_lock(&scheduler.lock);
	release_code(code);
}

void isa_queue_save(struct isa_queue *queue, struct isa_save_area *areas)
{
	pause_and_lock(queue);

	const bool was_saved = queue->saved;

	queue->saved = true;
	if (!was_saved && !TAILQ_EMPTY(&queue->groups))
		settle_queue(queue);
	pthread_mutex_unlock(&scheduler.lock);
	for (unsigned xcc = 0; !was_saved && xcc < queue->gpu->config.xcc_count; xcc++)
		save_xcc(queue, xcc, &areas[xcc]);
}

/* Any halted wave may have been released, so every group gets another look. */
static void wake_groups(struct isa_queue *queue)
{
	struct group *group;

	TAILQ_FOREACH(group, &queue->groups, queue_link) {
		if (group->stuck)
			TAILQ_INSERT_TAIL(&group->dispatch->ready, group, ready_link);
		group->stuck = false;
	}
}

void isa_queue_restore(struct isa_queue *queue, const struct isa_save_area *areas)
{
	pthread_mutex_lock(&scheduler.lock);

	const struct walk start = { .purpose = RESTORE,
				    .privilege = privilege_at_start(&queue->gpu->traps) };
	const bool was_saved = queue->saved;

	queue->saved = false;
	if (was_saved)
		wake_groups(queue);
	pthread_mutex_unlock(&scheduler.lock);
	for (unsigned xcc = 0; was_saved && xcc < queue->gpu->config.xcc_count; xcc++)
		if (areas[xcc].stack_used && walk_xcc(queue, xcc, &areas[xcc], start).stack_changed)
			refuse(queue,
			       "cannot restore the waves: the control stack has changed since they were saved. Edit only the waves' records.");
}
