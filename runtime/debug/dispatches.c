/*
 * Follows dispatches from the doorbell to their end, without changing a packet. No interrupt tells
 * of either step, and most of HIP's packets have no signal. But in debug mode the read index stays
 * behind every packet that has waves, which ROCdbgapi relies on too, so looking at it is enough.
 */
#include <stdlib.h>

#include "runtime/base/events.h"
#include "runtime/debug/session.h"
#include "runtime/observe/packets.h"

struct dispatch {
	STAILQ_ENTRY(dispatch) by_index;
	hsalite_debug_event event;
	bool has_own_signal; /* one that stood at 1, so that 0 shows this dispatch's end */
};

static void post_dispatch(struct dispatch *dispatch, hsalite_debug_event_kind kind)
{
	dispatch->event.kind = kind;
	event_post(dispatch->event, NULL);
}

static void add_dispatch(struct debugged_queue *record, hsa_kernel_dispatch_packet_t packet)
{
	/* No other type of packet has the address of a kernel descriptor in that place. */
	uint64_t entry = kernel_entry_of(&packet);
	struct dispatch *dispatch = entry ? malloc(sizeof(*dispatch)) : NULL;
	const struct signal *completion = signal_from_handle(packet.completion_signal);

	if (entry && !dispatch)
		log_warning("a dispatch has no debug events: the host is out of memory");
	if (!dispatch)
		return;
	*dispatch = (struct dispatch){
		.event = { .gpu = agent_handle(record->queue->gpu),
			   .queue = &record->queue->abi->hsa_queue,
			   .dispatch = record->next_packet,
			   .kernel_entry = entry,
			   .packet = packet },
		.has_own_signal = completion && signal_load(completion) == 1,
	};
	STAILQ_INSERT_TAIL(&record->waiting, dispatch, by_index);
}

static void read_ring(struct debugged_queue *record)
{
	for (const union aql_packet *slot;
	     (slot = next_written_packet(record->queue, &record->next_packet));
	     record->next_packet++)
		add_dispatch(record, slot->dispatch);
}

static bool has_barrier(const struct dispatch *dispatch)
{
	return dispatch->event.packet.header & 1 << HSA_PACKET_HEADER_BARRIER;
}

/* The read index may lag, and a program that has seen the signal expects the event. */
static bool has_signalled(const struct dispatch *dispatch)
{
	const struct signal *completion =
		signal_from_handle(dispatch->event.packet.completion_signal);

	return dispatch->has_own_signal && completion && signal_load(completion) < 1;
}

static void end_oldest(struct debugged_queue *record)
{
	struct dispatch *dispatch = STAILQ_FIRST(&record->running);

	STAILQ_REMOVE_HEAD(&record->running, by_index);
	post_dispatch(dispatch, HSALITE_EVENT_DISPATCH_ENDED);
	free(dispatch);
}

/* One with the barrier bit starts only when all before it have ended. */
static void start_oldest(struct debugged_queue *record)
{
	struct dispatch *dispatch = STAILQ_FIRST(&record->waiting);

	while (has_barrier(dispatch) && !STAILQ_EMPTY(&record->running))
		end_oldest(record);
	STAILQ_REMOVE_HEAD(&record->waiting, by_index);
	STAILQ_INSERT_TAIL(&record->running, dispatch, by_index);
	record->after_started = dispatch->event.dispatch + 1;
	post_dispatch(dispatch, HSALITE_EVENT_DISPATCH_STARTED);
}

static void start_up_to(struct debugged_queue *record, uint64_t index)
{
	while (!STAILQ_EMPTY(&record->waiting) &&
	       STAILQ_FIRST(&record->waiting)->event.dispatch <= index)
		start_oldest(record);
}

static bool is_next_to_run(const struct debugged_queue *record, const struct dispatch *dispatch,
			   uint64_t read)
{
	bool follows_started = dispatch->event.dispatch == record->after_started;

	return dispatch->event.dispatch <= read || has_signalled(dispatch) ||
	       (follows_started && !has_barrier(dispatch));
}

static void report_progress(struct debugged_queue *record)
{
	uint64_t read = hsa_queue_load_read_index_scacquire(&record->queue->abi->hsa_queue);

	for (;;) {
		const struct dispatch *running = STAILQ_FIRST(&record->running),
				      *waiting = STAILQ_FIRST(&record->waiting);

		if (running && (running->event.dispatch < read || has_signalled(running)))
			end_oldest(record);
		else if (waiting && is_next_to_run(record, waiting, read))
			start_oldest(record);
		else
			return;
	}
}

/* A queue that has failed makes no progress, and neither does one that is suspended. */
static bool may_progress(const struct debugged_queue *record)
{
	return !(STAILQ_EMPTY(&record->running) && STAILQ_EMPTY(&record->waiting)) &&
	       !record->is_suspended && !queue_has_failed(record->queue);
}

bool dispatches_may_progress(void)
{
	FOR_EACH_RECORD(record)
		if (may_progress(record))
			return true;
	return false;
}

void dispatches_look(void)
{
	if (!are_doorbells_followed)
		return;
	FOR_EACH_RECORD(record)
		report_progress(record);
}

void dispatches_note_wave(const struct wave *wave)
{
	struct debugged_queue *record = record_of(wave->queue);
	hsalite_debug_wave info;

	if (!are_doorbells_followed || !wave_describe(wave, true, &info))
		return;
	read_ring(record);
	report_progress(record);
	start_up_to(record, info.dispatch);
}

void dispatches_begin(struct debugged_queue *record)
{
	STAILQ_INIT(&record->waiting);
	STAILQ_INIT(&record->running);
	record->next_packet = hsa_queue_load_write_index_scacquire(&record->queue->abi->hsa_queue);
	record->after_started = UINT64_MAX;
}

void dispatches_finish(struct debugged_queue *record)
{
	uint64_t signalled = 0;

	/* There will be no later look, so a signal anywhere has to speak for those before it. */
	for (const struct dispatch *each = STAILQ_FIRST(&record->waiting); each;
	     each = STAILQ_NEXT(each, by_index))
		if (has_signalled(each))
			signalled = each->event.dispatch;
	if (signalled)
		start_up_to(record, signalled);
	report_progress(record);
	STAILQ_CONCAT(&record->running, &record->waiting);
	for (struct dispatch *each; (each = STAILQ_FIRST(&record->running)); free(each))
		STAILQ_REMOVE_HEAD(&record->running, by_index);
}

/* The session rings the doorbells of the blitters itself, with its lock held. */
static void follow_doorbell(const hsa_queue_t *ring)
{
	const struct queue *queue =
		are_doorbells_followed && runtime_is_open() ? queue_from_handle(ring) : NULL;

	if (!queue || queue->kind == QUEUE_BLIT)
		return;
	lock_acquire(&debugger.lock);
	struct debugged_queue *record = are_doorbells_followed ? record_of(queue) : NULL;

	if (record) {
		bool was_watched = may_progress(record);

		read_ring(record);
		report_progress(record);
		if (!was_watched)
			wake_listener();
	}
	lock_release(&debugger.lock);
}

hsa_status_t hsalite_debug_follow_dispatches(hsalite_debug *session, bool follows)
{
	ENTER(session);
	if (follows == are_doorbells_followed)
		return HSA_STATUS_SUCCESS;
	are_doorbells_followed = follows;
	FOR_EACH_RECORD(record) {
		dispatches_finish(record);
		dispatches_begin(record);
	}
	return HSA_STATUS_SUCCESS;
}

SUBSCRIBE(.doorbell_ringing = follow_doorbell)
