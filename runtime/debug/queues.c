/* The session's records of the program's queues, and what a session leaves behind on them. */
#include <stdlib.h>

#include "runtime/base/events.h"
#include "runtime/debug/session.h"

/* Queues with a lower id have been through a detach. The service thread reads it. */
static _Atomic uint64_t detached_ids_end;

struct debugged_queue *record_of(const struct queue *queue)
{
	FOR_EACH_RECORD(record)
		if (record->queue == queue)
			return record;
	return NULL;
}

/* A queue that starts during an attach comes here twice. */
static hsa_status_t add_record(struct queue *queue)
{
	if (queue->kind == QUEUE_BLIT || queue->is_stopping || record_of(queue))
		return HSA_STATUS_SUCCESS;

	struct debugged_queue *record = malloc(sizeof(*record));

	if (!record)
		return fail_for_memory("debug a queue");
	*record = (struct debugged_queue){ .next = debugger.queues, .queue = queue };
	dispatches_begin(record);
	debugger.queues = record;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t records_create(void)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;

	lock_acquire(&queues_lock);
	FOR_EACH_QUEUE(queue)
		if (status == HSA_STATUS_SUCCESS)
			status = add_record(queue);
	lock_release(&queues_lock);
	return status;
}

void records_mark_detached(void)
{
	FOR_EACH_RECORD(record)
		detached_ids_end = max(detached_ids_end, record->queue->id + 1);
}

void records_destroy(void)
{
	for (struct debugged_queue *record; (record = debugger.queues); free(record)) {
		dispatches_finish(record);
		debugger.queues = record->next;
	}
	are_doorbells_followed = false;
}

static hsa_status_t follow_queue(struct queue *queue)
{
	if (queue->kind == QUEUE_BLIT)
		return HSA_STATUS_SUCCESS;
	lock_acquire(&debugger.lock);
	hsa_status_t status = debugger.is_attached ? add_record(queue) : HSA_STATUS_SUCCESS;

	lock_release(&debugger.lock);
	return status;
}

/* The driver would wait for ever to destroy a suspended queue. */
static void remove_record(struct debugged_queue *record)
{
	struct debugged_queue **link = &debugger.queues;
	struct queue *queue = record->queue;

	if (record->is_suspended) {
		/* Its waves are about to be ended, and should not get further first. */
		lock_acquire(&queue->lock);
		kfd_queue_schedule(&queue->hardware, false, queue->priority);
		lock_release(&queue->lock);
		run_queue(record);
	}
	events_drop(queue);
	dispatches_finish(record);
	while (*link != record)
		link = &(*link)->next;
	*link = record->next;
	free(record);
}

static void drop_queue(struct queue *queue)
{
	if (queue->kind == QUEUE_BLIT)
		return;
	lock_acquire(&debugger.lock);
	struct debugged_queue *record = record_of(queue);

	if (record)
		remove_record(record);
	lock_release(&debugger.lock);
}

/* With no debugger, __builtin_debugtrap() must do nothing, as it does outside debug mode. */
static void pass_debug_trap(const struct wave *wave)
{
	if (wave_reason(wave) == HSALITE_STOP_TRAP &&
	    saved_wave_trap_id(&wave->saved) == TRAP_ID_DEBUGTRAP)
		saved_wave_release(&wave->saved);
}

/*
 * A wave's interrupt may still be on its way when a session lets the wave go and detaches. It then
 * comes to the runtime, and only the waves can tell it from a new one.
 */
static void dismiss_stale_exceptions(struct queue *queue, uint64_t exceptions, bool *are_dismissed)
{
	struct wave_list waves = { 0 };
	bool may_pass = debug_mode_is_held() && exceptions == KFD_WAVE_TRAP;

	if ((queue->id >= detached_ids_end && !may_pass) || exceptions & ~KFD_WAVE_EXCEPTIONS)
		return;
	lock_acquire(&queue->lock);
	bool are_stale = queue->hardware.is_started &&
			 !kfd_queue_schedule(&queue->hardware, false, queue->priority) &&
			 !kfd_queue_describe_waves(&queue->hardware) &&
			 !waves_collect(queue, &waves);

	for (size_t i = 0; i < waves.count; i++) {
		if (may_pass)
			pass_debug_trap(&waves.items[i]);
		are_stale &= wave_reason(&waves.items[i]) == HSALITE_STOP_NONE;
	}
	if (are_stale) {
		hsa_signal_and_relaxed(signal_handle(queue->exceptions), (int64_t)~exceptions);
		kfd_queue_schedule(&queue->hardware, true, queue->priority);
		*are_dismissed = true;
	}
	lock_release(&queue->lock);
	free(waves.items);
}

SUBSCRIBE(.queue_started = follow_queue, .queue_stopping = drop_queue,
	  .exceptions_raised = dismiss_stale_exceptions)
