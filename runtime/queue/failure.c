/*
 * What the service thread does when a queue stops. News comes by two routes. The command processor
 * puts its reason into the queue's inactive signal. A driver that knows of the runtime also
 * collects exception codes in a word of ours, from the trap handler and for bad packets.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "kfd/debug.h"
#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/inspect/report.h"
#include "runtime/inspect/waves.h"
#include "runtime/queue/fault.h"
#include "runtime/signal/worker.h"

/* Bits of the inactive signal (ROCr, amd_aql_queue.cpp). */
#define NEEDS_WAVE64_SCRATCH (1U << 0)
#define BAD_DIMENSIONS (1U << 1)
#define BAD_GROUP_SEGMENT (1U << 2)
#define BAD_CODE (1U << 3)
#define BAD_FORMAT (1U << 5)
#define GROUP_TOO_LARGE (1U << 6)
#define OUT_OF_VGPRS (1U << 7)
#define BAD_VENDOR_FORMAT (1U << 8)
#define NEEDS_WAVE32_SCRATCH (1U << 10)
#define APERTURE_VIOLATION (1U << 29)
#define ILLEGAL_INSTRUCTION (1U << 30)
#define DEBUG_TRAP (1U << 31)

/* When several are raised together, the first row that matches is reported. */
static const struct cause {
	uint64_t exception, stop_reason;
	unsigned status;
	enum culprit culprit;
	const char *text;
} causes[] = {
	{ KFD_WAVE_ABORT, DEBUG_TRAP, HSA_STATUS_ERROR_EXCEPTION, CULPRIT_WAVE,
	  "a wave trapped, through __builtin_trap(), abort() or a failed assert" },
	{ KFD_WAVE_TRAP, 0, HSA_STATUS_ERROR_EXCEPTION, CULPRIT_WAVE,
	  "a wave hit a breakpoint or an s_trap, and no debugger is attached" },
	{ KFD_WAVE_MATH_ERROR, 0, HSA_STATUS_ERROR_EXCEPTION, CULPRIT_WAVE,
	  "a wave raised an arithmetic exception that its MODE register enables" },
	{ KFD_WAVE_ILLEGAL_INSTRUCTION, ILLEGAL_INSTRUCTION, HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION,
	  CULPRIT_WAVE,
	  "a wave met an illegal instruction. Check its function pointers, and that "
	  "HSA_OVERRIDE_GFX_VERSION is not set" },
	{ KFD_WAVE_APERTURE_VIOLATION, APERTURE_VIOLATION,
	  HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION, CULPRIT_WAVE,
	  "a wave used an address outside every aperture. Look for a corrupt pointer" },
	{ KFD_PACKET_DIM_INVALID, BAD_DIMENSIONS, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
	  CULPRIT_DISPATCH, "a packet has bad dimensions. Give 1 to 3, and no size of 0" },
	{ KFD_PACKET_GROUP_SEGMENT_SIZE_INVALID, BAD_GROUP_SEGMENT,
	  HSA_STATUS_ERROR_INVALID_ALLOCATION, CULPRIT_DISPATCH,
	  "a packet asks for more LDS than a work-group can have" },
	{ KFD_PACKET_CODE_INVALID, BAD_CODE, HSA_STATUS_ERROR_INVALID_CODE_OBJECT, CULPRIT_PACKET,
	  "a packet's kernel_object is not the address of a kernel descriptor" },
	{ KFD_PACKET_UNSUPPORTED | KFD_PACKET_VENDOR_UNSUPPORTED, BAD_FORMAT | BAD_VENDOR_FORMAT,
	  HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, CULPRIT_PACKET,
	  "a packet is of a type that the GPU does not know. Write the header last" },
	{ KFD_PACKET_WORK_GROUP_SIZE_INVALID, GROUP_TOO_LARGE, HSA_STATUS_ERROR_INVALID_ARGUMENT,
	  CULPRIT_DISPATCH, "a packet's work-group has more than 1024 work-items" },
	{ KFD_PACKET_REGISTER_INVALID, 0, HSA_STATUS_ERROR_INVALID_ISA, CULPRIT_DISPATCH,
	  "a work-group needs more registers than a CU has. Make it smaller" },
	{ 0, OUT_OF_VGPRS, HSA_STATUS_ERROR_OUT_OF_REGISTERS, CULPRIT_DISPATCH,
	  "a work-group needs more registers than a CU has. Make it smaller" },
	{ EXCEPTION_CORRUPT_HOSTCALL, 0, HSA_STATUS_ERROR, CULPRIT_WAVE,
	  "a kernel overwrote its hostcall buffer, or sent a printf that has no end. Look for a wild store" },
	{ UINT64_MAX, UINT64_MAX, HSA_STATUS_ERROR, CULPRIT_WAVE,
	  "the GPU gave a reason that we do not know" },
};

const char *hsalite_queue_error(const hsa_queue_t *handle)
{
	const struct queue *queue = runtime_is_open() ? queue_from_handle(handle) : NULL;

	return queue && queue->gpu && signal_load(queue->failure) ? queue->message : NULL;
}

hsa_status_t queue_check(const struct queue *queue)
{
	int64_t status = signal_load(queue->failure);

	return status ? fail(status, "%s", queue->message) : HSA_STATUS_SUCCESS;
}

/* The callback may destroy the queue, or abort without asking for the report, as HIP's does. */
static bool tell_client(int64_t unused, void *argument)
{
	struct queue *queue = argument;

	(void)unused;
	log_warning("%s", queue->message);
	if (!queue->callback)
		fault_abort();
	queue->callback(queue_check(queue), &queue->abi->hsa_queue, queue->callback_data);
	return false;
}

static void stop_with(struct queue *queue, hsa_status_t status, enum culprit culprit,
		      const char *why)
{
	snprintf(queue->message, sizeof(queue->message),
		 "queue %" PRIu64 " on %s has stopped: %.1024s", queue->abi->hsa_queue.id,
		 queue->gpu->label, why);
	/* An exception halts one wave. The rest of the queue would run on. */
	pthread_mutex_lock(&queue->lock);
	if (queue->hardware.is_started)
		kfd_queue_schedule(&queue->hardware, false, queue->priority);
	report_culprit(queue->message, queue, culprit);
	log_step("%s", queue->message);
	signal_store(queue->failure, status);
	pthread_mutex_unlock(&queue->lock);
	queue->owes_callback = queue->is_clients;
}

static void grow_scratch(struct queue *queue, uint32_t lanes)
{
	hsa_status_t status = scratch_grow(queue, lanes);

	/* The command processor polls the signal, and goes on when it is 0. */
	if (status == HSA_STATUS_SUCCESS)
		signal_store(queue->stop_reason, 0);
	else
		stop_with(queue, status, CULPRIT_DISPATCH, hsalite_last_error());
}

/*
 * A wave's interrupt may still be on its way when a debug session lets the wave go and detaches. It
 * then comes to us, and only the waves can tell it from a new one.
 */
static bool dismiss_if_stale(struct queue *queue, uint64_t exceptions)
{
	struct wave_list waves = { 0 };

	if (!queue->was_detached || !exceptions || exceptions & ~KFD_WAVE_EXCEPTIONS)
		return false;
	pthread_mutex_lock(&queue->lock);
	bool is_stale = queue->hardware.is_started &&
			!kfd_queue_schedule(&queue->hardware, false, queue->priority) &&
			!kfd_queue_describe_waves(&queue->hardware) &&
			!waves_collect(queue, &waves);

	for (size_t i = 0; i < waves.count; i++)
		is_stale &= wave_reason(&waves.items[i]) == HSALITE_STOP_NONE;
	if (is_stale) {
		hsa_signal_and_relaxed(signal_handle(queue->exceptions), (int64_t)~exceptions);
		kfd_queue_schedule(&queue->hardware, true, queue->priority);
	}
	pthread_mutex_unlock(&queue->lock);
	free(waves.items);
	return is_stale;
}

static void check_queue(struct queue *queue)
{
	/* A page fault also reaches the memory event, and only that has the address. */
	uint64_t exceptions = (uint64_t)signal_load(queue->exceptions) & ~KFD_WAVE_MEMORY_VIOLATION;
	uint64_t reason = (uint64_t)signal_load(queue->stop_reason);
	const struct cause *cause = causes;

	if (signal_load(queue->failure) || dismiss_if_stale(queue, exceptions))
		return;
	if (queue->gpu->loss_status) {
		memcpy(queue->message, queue->gpu->loss, sizeof(queue->message));
		signal_store(queue->failure, queue->gpu->loss_status);
	} else if (!exceptions && reason & (NEEDS_WAVE64_SCRATCH | NEEDS_WAVE32_SCRATCH)) {
		grow_scratch(queue, reason & NEEDS_WAVE32_SCRATCH ? 32 : 64);
	} else if (!exceptions && reason && kfd_reports_exceptions()) {
		signal_store(queue->stop_reason, 0); /* the same news follows by the other route */
	} else if (exceptions || reason) {
		while (!(exceptions ? cause->exception & exceptions : cause->stop_reason & reason))
			cause++;
		stop_with(queue, cause->status, cause->culprit, cause->text);
	}
}

/* The program may wait for nothing but its callback, so a lack of memory must only delay that. */
void queue_serve(struct watch *watch)
{
	struct queue *queue = CONTAINER_OF(watch, struct queue, watch);
	struct job job = { .run = tell_client, .argument = queue };

	check_queue(queue);
	if (queue->owes_callback && worker_add(CALLBACK_WORKER, &job) == HSA_STATUS_SUCCESS)
		queue->owes_callback = false;
	if (queue->owes_callback)
		service_retry();
}
