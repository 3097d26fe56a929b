/*
 * What the service thread does when a queue stops. News comes by two routes. The command processor
 * puts its reason into the queue's inactive signal. A driver that knows of the runtime also
 * collects exception codes in a word of ours, from the trap handler and for bad packets.
 */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/api.h"
#include "runtime/fault.h"
#include "runtime/queue.h"
#include "runtime/worker.h"

/* Bits of the inactive signal (ROCr, amd_aql_queue.cpp). */
#define NEEDS_WAVE64_SCRATCH 0x1
#define NEEDS_WAVE32_SCRATCH 0x400

/* Exception codes (Linux, kfd_ioctl.h, enum kfd_dbg_trap_exception_code). */
#define EXCEPTION(code) (UINT64_C(1) << ((code) - 1))
#define MEMORY_VIOLATION EXCEPTION(5)

/* When several are raised together, the first row that matches is reported. */
static const struct cause {
	uint64_t exception, stop_reason;
	unsigned status;
	const char *text;
} causes[] = {
	{ EXCEPTION(1), 0x80000000, HSA_STATUS_ERROR_EXCEPTION,
	  "a wave trapped, through __builtin_trap(), abort() or a failed assert" },
	{ EXCEPTION(2), 0, HSA_STATUS_ERROR_EXCEPTION,
	  "a wave hit a breakpoint or an s_trap, and no debugger is attached" },
	{ EXCEPTION(3), 0, HSA_STATUS_ERROR_EXCEPTION,
	  "a wave raised an arithmetic exception that its MODE register enables" },
	{ EXCEPTION(4), 0x40000000, HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION,
	  "a wave met an illegal instruction. Check its function pointers, and that "
	  "HSA_OVERRIDE_GFX_VERSION is not set" },
	{ EXCEPTION(6), 0x20000000, HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION,
	  "a wave used an address outside every aperture. Look for a corrupt pointer" },
	{ EXCEPTION(16), 0x2, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
	  "a packet has bad dimensions. Give 1 to 3, and no size of 0" },
	{ EXCEPTION(17), 0x4, HSA_STATUS_ERROR_INVALID_ALLOCATION,
	  "a packet asks for more LDS than a work-group can have" },
	{ EXCEPTION(18), 0x8, HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
	  "a packet's kernel_object is not the address of a kernel descriptor" },
	{ EXCEPTION(20) | EXCEPTION(23), 0x20 | 0x100, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
	  "a packet is of a type that the GPU does not know. Write the header last" },
	{ EXCEPTION(21), 0x40, HSA_STATUS_ERROR_INVALID_ARGUMENT,
	  "a packet's work-group has more than 1024 work-items" },
	{ EXCEPTION(22), 0, HSA_STATUS_ERROR_INVALID_ISA,
	  "a work-group needs more registers than a CU has. Make it smaller" },
	{ 0, 0x80, HSA_STATUS_ERROR_OUT_OF_REGISTERS,
	  "a work-group needs more registers than a CU has. Make it smaller" },
	{ EXCEPTION_CORRUPT_HOSTCALL, 0, HSA_STATUS_ERROR,
	  "a kernel overwrote its hostcall buffer. Look for a wild store" },
	{ UINT64_MAX, UINT64_MAX, HSA_STATUS_ERROR, "the GPU gave a reason that we do not know" },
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

/* The callback may destroy the queue. */
static bool tell_client(int64_t unused, void *argument)
{
	struct queue *queue = argument;

	(void)unused;
	if (!queue->callback)
		fault_abort(queue->message);
	queue->callback(queue_check(queue), &queue->abi->hsa_queue, queue->callback_data);
	return false;
}

static void stop_with(struct queue *queue, hsa_status_t status, const char *why)
{
	struct job job = { .run = tell_client, .argument = queue };

	snprintf(queue->message, sizeof(queue->message),
		 "queue %" PRIu64 " on %s has stopped: %.1024s", queue->abi->hsa_queue.id,
		 queue->gpu->label, why);
	/* An exception halts one wave. The rest of the queue would run on. */
	pthread_mutex_lock(&queue->lock);
	if (queue->hardware.is_started)
		kfd_queue_schedule(&queue->hardware, false, queue->priority);
	signal_store(queue->failure, status);
	pthread_mutex_unlock(&queue->lock);
	if (queue->is_clients && worker_add(CALLBACK_WORKER, &job) != HSA_STATUS_SUCCESS)
		say("%s", queue->message);
}

static void grow_scratch(struct queue *queue, uint32_t lanes)
{
	hsa_status_t status = scratch_grow(queue, lanes);

	/* The command processor polls the signal, and goes on when it is 0. */
	if (status == HSA_STATUS_SUCCESS)
		signal_store(queue->stop_reason, 0);
	else
		stop_with(queue, status, hsalite_last_error());
}

void queue_serve(struct watch *watch)
{
	struct queue *queue = CONTAINER_OF(watch, struct queue, watch);
	/* A page fault also reaches the memory event, and only that has the address. */
	uint64_t exceptions = (uint64_t)signal_load(queue->exceptions) & ~MEMORY_VIOLATION;
	uint64_t reason = (uint64_t)signal_load(queue->stop_reason);
	const struct cause *cause = causes;

	if (signal_load(queue->failure))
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
		stop_with(queue, cause->status, cause->text);
	}
}
