/* What the program asks of the waves: stop, resume, step, advance and kill. */
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/debug/session.h"
#include "runtime/signal/wait.h"

/* How soon a step looks whether its wave has ended. The time doubles, as each look is a save. */
#define FIRST_LOOK_NS 2000000
/* How long a resume waits for the program to ask for the next event. */
#define RESUME_DELAY_NS 10000000

struct step *step_find(uint64_t wave)
{
	struct step *step = debugger.steps;

	while (step && step->wave != wave)
		step = step->next;
	return step;
}

void step_forget(uint64_t wave)
{
	for (struct step **link = &debugger.steps, *step; (step = *link); link = &step->next)
		if (step->wave == wave) {
			*link = step->next;
			free(step);
			return;
		}
}

static void unhold_all(void)
{
	FOR_EACH_RECORD(record)
		record->is_held = false;
}

hsa_status_t hsalite_debug_stop(hsalite_debug *session, const hsa_queue_t *handle)
{
	ENTER(session);
	if (!handle)
		return hold_all();

	struct debugged_queue *record = record_of(queue_from_handle(handle));

	REQUIRE_HANDLE(record, QUEUE, "queue");
	record->is_held = true;
	return catch_up();
}

static uint64_t exception_of(hsalite_stop_reason reason)
{
	static const uint64_t exceptions[] = {
		[HSALITE_STOP_ABORT] = KFD_WAVE_ABORT,
		[HSALITE_STOP_MATH_ERROR] = KFD_WAVE_MATH_ERROR,
		[HSALITE_STOP_ILLEGAL_INSTRUCTION] = KFD_WAVE_ILLEGAL_INSTRUCTION,
		[HSALITE_STOP_MEMORY_FAULT] = KFD_WAVE_MEMORY_VIOLATION,
		[HSALITE_STOP_APERTURE_VIOLATION] = KFD_WAVE_APERTURE_VIOLATION,
	};

	return exceptions[reason];
}

static void release_wave_or_forward(const struct wave *wave)
{
	struct note note = note_of(wave);
	uint64_t exception = exception_of(note.reason);

	if (!exception) {
		wave_release(wave, passes_breakpoint(note.reason));
	} else if (!note.is_forwarded) {
		record_of(wave->queue)->unforwarded |= exception;
		note.is_forwarded = true;
		set_note(wave, note);
	}
}

/* The runtime then reads the waves for its report, so we must have finished changing them. */
static void forward_failures(void)
{
	FOR_EACH_RECORD(record) {
		if (record->unforwarded)
			kfd_debug_forward(&(struct kfd_debug_event){
				record->unforwarded, record->queue->gpu->node->gpu_id,
				record->queue->hardware.id });
		record->unforwarded = 0;
	}
	for (; debugger.faulted; debugger.faulted &= debugger.faulted - 1)
		kfd_debug_forward(&(struct kfd_debug_event){
			KFD_PAGE_FAULT, kfd_first_device(debugger.faulted)->node->gpu_id, 0 });
}

static void release_taken_waves(const struct wave *first, uint64_t highest_id)
{
	for (size_t i = first ? (size_t)(first - debugger.waves.items) : 0;
	     i < debugger.waves.count; i++) {
		const struct wave *wave = &debugger.waves.items[i];

		if (note_of(wave).id > highest_id)
			break;
		if (note_of(wave).is_taken)
			release_wave_or_forward(wave);
	}
}

static bool has_failures_to_forward(void)
{
	FOR_EACH_RECORD(record)
		if (record->unforwarded)
			return true;
	return debugger.faulted;
}

/*
 * A program that resumes after each event would have all waves restored, only to have them saved
 * again for the next. So while it works through the events, the queues stay off a little longer.
 * Events run out, and a resume with none taken is never put off, so the waves do get to run.
 */
static bool put_off_resume(void)
{
	if (!debugger.lowest_taken || !has_wave_events() || debugger.is_behind)
		return false;
	release_taken_waves(look_up_wave(debugger.lowest_taken), debugger.highest_taken);
	if (has_failures_to_forward())
		return false;
	debugger.resume_due = deadline_after(RESUME_DELAY_NS);
	wake_listener();
	return true;
}

hsa_status_t hsalite_debug_resume(hsalite_debug *session)
{
	ENTER(session);

	bool is_put_off = put_off_resume();

	debugger.lowest_taken = debugger.highest_taken = 0;
	unhold_all();
	if (is_put_off)
		return HSA_STATUS_SUCCESS;
	release_taken_waves(NULL, UINT64_MAX);

	hsa_status_t status = run_unheld();

	forward_failures();
	return status;
}

void release_all(void)
{
	if (hold_all() != HSA_STATUS_SUCCESS)
		log_warning("the debugger may leave waves stopped: %s", hsalite_last_error());
	breakpoints_remove(0);
	watchpoints_remove(0);
	while (debugger.steps)
		step_forget(debugger.steps->wave);
	for (size_t i = 0; i < debugger.waves.count; i++) {
		saved_wave_set_watching(&debugger.waves.items[i].saved, false);
		release_wave_or_forward(&debugger.waves.items[i]);
	}
	poll_driver();
	events_drop(NULL);
	records_mark_detached();
	forward_failures();
	debug_mode_give_back();

	scratch_forget();
	free(debugger.waves.items);
	debugger.waves = (struct wave_list){ 0 };
	debugger.lowest_taken = debugger.highest_taken = 0;
}

static hsa_status_t check_can_move(const struct wave *wave, const char *verb)
{
	struct note note = note_of(wave);

	if (!exception_of(note.reason))
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		    "cannot %s wave %" PRIu64 ": its stop is fatal (%s)\nResume, or kill it", verb,
		    (uint64_t)note.id, hsalite_stop_reason_text(note.reason));
}

/* Lets the waves that have no stop reason run until there is news, or it is time for a look. */
static hsa_status_t run_for_a_look(uint64_t deadline, uint64_t *look)
{
	TRY(wait_check());
	unhold_all();
	TRY(run_unheld());
	if (!await_event(min(deadline, deadline_after(*look))))
		*look *= 2;
	return hold_all();
}

static hsa_status_t begin_step(const struct wave *wave, uint64_t id)
{
	TRY(check_can_move(wave, "step"));
	if (step_find(id))
		return HSA_STATUS_SUCCESS;

	struct step *step = malloc(sizeof(*step));

	if (!step)
		return fail_for_memory("step a wave");
	*step = (struct step){ debugger.steps, id, saved_wave_pc(&wave->saved),
			       agent_handle(wave->queue->gpu) };
	debugger.steps = step;
	event_take_of_wave(id, NULL);
	wave_release(wave, true);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_debug_step(hsalite_debug *session, uint64_t id, uint64_t timeout_ns,
				hsalite_debug_event *event)
{
	uint64_t deadline = deadline_after(timeout_ns), look = FIRST_LOOK_NS;
	struct wave *wave;

	ENTER(session);
	REQUIRE(event != NULL && event->size >= sizeof(event->size), "event", SIZED_STRUCT);
	TRY(wave_find(id, &wave));
	TRY(begin_step(wave, id));
	do {
		TRY(run_for_a_look(deadline, &look));
		if (event_take_of_wave(id, event))
			return HSA_STATUS_SUCCESS;
	} while (time_until(deadline) && step_find(id));
	return fail(HSALITE_STATUS_TIMEOUT,
		    "wave %" PRIu64
		    " has not finished its step. It may be at a barrier, waiting for "
		    "waves that are stopped: resume them",
		    id);
}

hsa_status_t hsalite_debug_advance(hsalite_debug *session, uint64_t id, uint64_t timeout_ns,
				   hsalite_debug_event *event)
{
	uint64_t deadline = deadline_after(timeout_ns), look = FIRST_LOOK_NS;
	struct wave *wave;

	ENTER(session);
	REQUIRE(event != NULL && event->size >= sizeof(event->size), "event", SIZED_STRUCT);
	TRY(wave_find(id, &wave));
	TRY(check_can_move(wave, "advance"));

	const struct agent *gpu = wave->queue->gpu;
	hsalite_debug_event news = { .gpu = agent_handle(gpu) };

	if (note_of(wave).reason) {
		event_take_of_wave(id, NULL);
		wave_release(wave, passes_breakpoint(note_of(wave).reason));
	}
	for (bool has_time = timeout_ns; has_time; has_time = time_until(deadline)) {
		TRY(run_for_a_look(deadline, &look));
		if (event_take_of_wave(id, event))
			return HSA_STATUS_SUCCESS;
		if (debugger.faulted & gpu->device->bit) {
			news.kind = HSALITE_EVENT_MEMORY_FAULT;
			return ANSWER_SIZED(event, news);
		}
		if (!look_up_wave(id)) {
			news.kind = HSALITE_EVENT_WAVE_ENDED;
			news.wave = id;
			return ANSWER_SIZED(event, news);
		}
	}
	return fail(HSALITE_STATUS_TIMEOUT, "wave %" PRIu64 " has neither stopped nor ended", id);
}

hsa_status_t hsalite_debug_kill(hsalite_debug *session, uint64_t id)
{
	struct wave *wave;
	uint64_t end;

	ENTER(session);
	TRY(wave_find(id, &wave));
	TRY(displace_find_end(wave, &end));
	event_take_of_wave(id, NULL);
	step_forget(id);
	wave_release(wave, false);
	saved_wave_set_pc(&wave->saved, end);
	saved_wave_clear_exceptions(&wave->saved);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_debug_remove(hsalite_debug *session, uint64_t point)
{
	ENTER(session);
	if (point && (breakpoints_remove(point) || watchpoints_remove(point)))
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		    "cannot remove point %" PRIu64
		    ": there is none of that number. A breakpoint by "
		    "address goes when its code is unloaded",
		    point);
}
