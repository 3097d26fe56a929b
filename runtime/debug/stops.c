/* Takes the queues off their GPUs, finds out why waves have stopped, and puts the queues back. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/events.h"
#include "runtime/debug/session.h"
#include "runtime/queue/fault.h"

#define NOTE_TAG 0x1db5

static_assert(sizeof(struct note) == 2 * sizeof(uint32_t), "a note fills two registers");

struct note note_of(const struct wave *wave)
{
	struct note note;

	memcpy(&note, saved_wave_debugger_words(&wave->saved), sizeof(note));
	return note.tag == NOTE_TAG ? note : (struct note){ .tag = NOTE_TAG };
}

void set_note(const struct wave *wave, struct note note)
{
	memcpy(saved_wave_debugger_words(&wave->saved), &note, sizeof(note));
}

static void hold_queues(void)
{
	FOR_EACH_RECORD(record)
		record->is_held = true;
	debugger.resume_due = 0;
}

static bool is_debugged(uint32_t queue_id)
{
	FOR_EACH_RECORD(record)
		if (record->queue->hardware.id == queue_id)
			return true;
	return false;
}

static void note_page_fault(uint32_t gpu_id)
{
	const struct agent *gpu = gpu_of_driver_id(gpu_id);

	if (!gpu || debugger.faulted & gpu->device->bit || fault_of(gpu))
		return;
	debugger.faulted |= gpu->device->bit;
	hold_queues();
	event_post((hsalite_debug_event){ .kind = HSALITE_EVENT_MEMORY_FAULT,
					  .gpu = agent_handle(gpu) },
		   NULL);
}

bool poll_driver(void)
{
	struct kfd_debug_event event;
	bool has_events = false;
	int error;

	while (!(error = kfd_debug_take_event(&event))) {
		event.exceptions &= ~KFD_QUEUE_IS_NEW;
		/*
		 * Blit kernels have no traps, and a queue that is being made has no waves. So this
		 * is a late interrupt from the destroyed queue that had the same doorbell.
		 */
		if (!is_debugged(event.queue_id))
			event.exceptions &= ~KFD_WAVE_TRAP;
		if (event.exceptions & KFD_PAGE_FAULT)
			note_page_fault(event.gpu_id);
		else if (event.exceptions && !is_debugged(event.queue_id))
			kfd_debug_forward(&event);
		has_events |= event.exceptions != 0;
	}
	return has_events || error != -EAGAIN; /* if the driver cannot tell us, the waves can */
}

void wave_release(const struct wave *wave, bool must_pass)
{
	struct note note = note_of(wave);

	saved_wave_release(&wave->saved);
	set_note(wave, (struct note){ .id = note.id, .must_pass = must_pass, .tag = NOTE_TAG });
}

/* A context save can trap a stepping wave before it has run anything. */
static bool has_not_moved(const struct wave *wave, uint64_t from)
{
	return saved_wave_pc(&wave->saved) == from && !may_branch_to_itself(wave, code_word(from));
}

/* The reason to give the program for a wave that the handler has stopped, if there is any. */
static hsalite_stop_reason judge_stop(const struct wave *wave)
{
	const struct saved_wave *saved = &wave->saved;
	const struct step *step = step_find(note_of(wave).id);
	hsalite_stop_reason reason = wave_reason(wave);
	uint64_t trap = saved_wave_pc(saved) - TRAP_SIZE;

	if (reason == HSALITE_STOP_BREAKPOINT) {
		/* The s_trap may be the program's own, or ours but removed since. */
		if (code_word(trap) == breakpoint_instruction(wave->queue->gpu))
			return HSALITE_STOP_TRAP;
		saved_wave_set_pc(saved, trap);
		if (watchpoint_of(wave))
			return HSALITE_STOP_WATCHPOINT;
		return breakpoint_at(trap) ? reason : HSALITE_STOP_NONE;
	}
	if (reason == HSALITE_STOP_WATCHPOINT && !watchpoint_of(wave))
		reason = HSALITE_STOP_STEP;
	if (reason == HSALITE_STOP_STEP && (!step || has_not_moved(wave, step->from)))
		return HSALITE_STOP_NONE;
	return reason;
}

/* After a failure the wave is as it was, so that the next look finds its stop again. */
static hsa_status_t examine_wave(const struct wave *wave)
{
	displace_undo(wave);

	struct note note = note_of(wave);
	uint64_t pc = saved_wave_pc(&wave->saved);

	if (!note.id)
		note.id = ++debugger.last_wave;
	set_note(wave, note);
	if (note.reason || !saved_wave_is_stopped(&wave->saved))
		return HSA_STATUS_SUCCESS;
	note.reason = judge_stop(wave);
	if (!note.reason) {
		wave_release(wave, note.must_pass);
		return HSA_STATUS_SUCCESS;
	}
	dispatches_note_wave(wave);

	hsa_status_t status =
		event_post((hsalite_debug_event){ .kind = HSALITE_EVENT_WAVE_STOPPED,
						  .gpu = agent_handle(wave->queue->gpu),
						  .wave = note.id },
			   wave->queue);

	if (status != HSA_STATUS_SUCCESS) {
		saved_wave_set_pc(&wave->saved, pc);
		return status;
	}
	set_note(wave, note);
	step_forget(note.id);
	hold_queues();
	return HSA_STATUS_SUCCESS;
}

/* Waves that have no id yet come last, in the order of the grid, and so get their ids in it. */
static int compare_waves(const void *first, const void *second)
{
	uint32_t ranks[] = { note_of(first).id - 1, note_of(second).id - 1 };
	hsalite_debug_wave infos[2];

	if (ranks[0] != ranks[1])
		return ranks[0] < ranks[1] ? -1 : 1;
	wave_describe(first, true, &infos[0]);
	wave_describe(second, true, &infos[1]);
	return wave_compare_places(&infos[0], &infos[1]);
}

static int compare_id(const void *id, const void *wave)
{
	uint64_t wanted = *(const uint64_t *)id, found = note_of(wave).id;

	return (wanted > found) - (wanted < found);
}

struct wave *look_up_wave(uint64_t id)
{
	return debugger.waves.count ? bsearch(&id, debugger.waves.items, debugger.waves.count,
					      sizeof(struct wave), compare_id)
				    : NULL;
}

hsa_status_t wave_find(uint64_t id, struct wave **wave)
{
	*wave = look_up_wave(id);
	if (*wave && record_of((*wave)->queue)->is_held)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		    "there is no wave %" PRIu64
		    " on a stopped queue: it has ended, or its queue runs",
		    id);
}

/* A step over s_endpgm raises no trap, so all that shows is that the wave has gone. */
static void find_ended_steps(void)
{
	for (struct step *step = debugger.steps, *next; step; step = next) {
		next = step->next;
		if (look_up_wave(step->wave))
			continue;
		hold_queues();
		event_post((hsalite_debug_event){ .kind = HSALITE_EVENT_WAVE_ENDED,
						  .gpu = step->gpu,
						  .wave = step->wave },
			   NULL);
		step_forget(step->wave);
	}
}

/* The waves of a queue that has failed will never run again, and are left out. */
static bool can_suspend(const struct debugged_queue *record)
{
	return !record->is_suspended && !queue_has_failed(record->queue);
}

static hsa_status_t suspend_queues(uint32_t *ids)
{
	uint32_t count = 0;

	FOR_EACH_RECORD(record) {
		record->is_suspending = can_suspend(record);
		if (record->is_suspending)
			ids[count++] = record->queue->hardware.id;
	}
	hsa_status_t status = HSA_STATUS_SUCCESS;

	/* The driver rewrites the save areas, which a fault's report may be reading. */
	lock_acquire(&queues_lock);
	if (count && kfd_debug_suspend(ids, count))
		status = fail(HSA_STATUS_ERROR, "cannot stop the waves: %s", kfd_error());
	lock_release(&queues_lock);
	FOR_EACH_RECORD(record) {
		struct queue *queue = record->queue;

		if (record->is_suspending && *ids++ == queue->hardware.id)
			record->is_suspended = true;
		if (record->is_suspended && !record->has_listed_waves &&
		    status == HSA_STATUS_SUCCESS) {
			/* A fault's report has the driver rewrite the save area's header. */
			lock_acquire(&queue->lock);
			status = waves_collect(queue, &debugger.waves);
			lock_release(&queue->lock);
			record->has_listed_waves = status == HSA_STATUS_SUCCESS;
		}
	}
	return status;
}

hsa_status_t suspend_all(void)
{
	struct wave_list *waves = &debugger.waves;
	size_t count = 0;

	poll_driver();
	FOR_EACH_RECORD(record)
		count += can_suspend(record);
	if (count == 0 && !debugger.steps && !debugger.is_behind)
		return HSA_STATUS_SUCCESS;

	uint32_t *ids = calloc(count + 1, sizeof(*ids));
	hsa_status_t status = ids ? suspend_queues(ids) : fail_for_memory("stop the waves");

	free(ids);
	if (waves->count)
		qsort(waves->items, waves->count, sizeof(*waves->items), compare_waves);
	for (size_t i = 0; i < waves->count; i++)
		if (examine_wave(&waves->items[i]) != HSA_STATUS_SUCCESS)
			status = HSA_STATUS_ERROR_OUT_OF_RESOURCES;
	debugger.is_behind = status != HSA_STATUS_SUCCESS;
	TRY(status);
	find_ended_steps();
	displace_tidy();
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hold_all(void)
{
	hold_queues();
	return suspend_all();
}

static hsa_status_t prepare_to_run(const struct wave *wave)
{
	const struct saved_wave *saved = &wave->saved;
	struct note note = note_of(wave);

	if (has_watchpoints())
		saved_wave_set_watching(saved, true);
	if (note.reason)
		return HSA_STATUS_SUCCESS;
	if (step_find(note.id))
		saved_wave_set_stepping(saved);
	if (note.must_pass && breakpoint_at(saved_wave_pc(saved)))
		return displace(wave);
	note.must_pass = false;
	set_note(wave, note);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t run_queue(struct debugged_queue *record)
{
	const struct queue *queue = record->queue;
	struct wave_list *waves = &debugger.waves;
	size_t kept = 0;

	for (size_t i = 0; i < waves->count; i++)
		if (waves->items[i].queue != queue)
			waves->items[kept++] = waves->items[i];
	waves->count = kept;
	record->has_listed_waves = false;
	scratch_forget();
	if (kfd_debug_resume(queue->hardware.id))
		return fail(HSA_STATUS_ERROR, "cannot resume on %s: %s", queue->gpu->label,
			    kfd_error());
	record->is_suspended = false;
	if (are_doorbells_followed)
		wake_listener();
	return HSA_STATUS_SUCCESS;
}

/* A queue that cannot run as it should stays suspended, so that nothing is lost by trying again. */
hsa_status_t run_unheld(void)
{
	const struct wave_list *waves = &debugger.waves;
	hsa_status_t status = HSA_STATUS_SUCCESS;

	debugger.resume_due = 0;
	for (size_t i = 0; i < waves->count && status == HSA_STATUS_SUCCESS; i++)
		if (!record_of(waves->items[i].queue)->is_held)
			status = prepare_to_run(&waves->items[i]);
	FOR_EACH_RECORD(record)
		if (record->is_suspended && !record->is_held && status == HSA_STATUS_SUCCESS)
			status = run_queue(record);
	debugger.is_behind |= status != HSA_STATUS_SUCCESS;
	return status;
}

hsa_status_t catch_up(void)
{
	TRY(suspend_all());
	return run_unheld();
}
