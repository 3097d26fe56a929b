/*
 * What the service thread does when a queue stops. It learns of that by two routes. The command
 * processor puts its reason into the queue's inactive signal. A driver that knows of the runtime
 * also collects exception codes in a word of ours, from the trap handler and for bad packets. Where
 * the driver does not, the trap handler writes the same codes to memory of its own.
 */
#include <inttypes.h>

#include "kfd/debug.h"
#include "runtime/agent/trap_handler.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/queue/fault.h"
#include "runtime/queue/queue.h"
#include "runtime/signal/service_thread.h"
#include "runtime/signal/worker.h"

/* The bits of the inactive signal that are errors (ROCr, amd_aql_queue.cpp). */
#define BAD_DIMENSIONS (1U << 1)
#define BAD_GROUP_SEGMENT (1U << 2)
#define BAD_CODE (1U << 3)
#define BAD_FORMAT (1U << 5)
#define GROUP_TOO_LARGE (1U << 6)
#define OUT_OF_VGPRS (1U << 7)
#define BAD_VENDOR_FORMAT (1U << 8)
#define APERTURE_VIOLATION (1U << 29)
#define ILLEGAL_INSTRUCTION (1U << 30)
#define DEBUG_TRAP (1U << 31)

#define TOO_MANY_REGISTERS                                                                               \
	"a work-group needs more registers than a CU has\nMake it smaller. If HSA_OVERRIDE_GFX_VERSION " \
	"is set, rebuild the code for the real GPU"

/* When several are raised together, the first row that matches is reported. */
static const struct queue_error {
	uint64_t exception, stop_reason;
	unsigned status;
	hsalite_cause cause;
	const char *text;
} queue_errors[] = {
	{ KFD_WAVE_ABORT, DEBUG_TRAP, HSA_STATUS_ERROR_EXCEPTION, HSALITE_CAUSE_WAVE,
	  "a wave trapped, through __builtin_trap(), abort() or a failed assert" },
	{ KFD_WAVE_TRAP, 0, HSA_STATUS_ERROR_EXCEPTION, HSALITE_CAUSE_WAVE,
	  "a wave hit a breakpoint or an s_trap, and no debugger is attached" },
	{ KFD_WAVE_MATH_ERROR, 0, HSA_STATUS_ERROR_EXCEPTION, HSALITE_CAUSE_WAVE,
	  "a wave raised an arithmetic exception that its MODE register enables" },
	{ KFD_WAVE_ILLEGAL_INSTRUCTION, ILLEGAL_INSTRUCTION, HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION,
	  HSALITE_CAUSE_WAVE,
	  "a wave met an illegal instruction\nCheck its function pointers, and that "
	  "HSA_OVERRIDE_GFX_VERSION is not set" },
	{ KFD_WAVE_APERTURE_VIOLATION, APERTURE_VIOLATION,
	  HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION, HSALITE_CAUSE_WAVE,
	  "a wave used an address outside every aperture\nLook for a corrupt pointer" },
	{ KFD_PACKET_DIM_INVALID, BAD_DIMENSIONS, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
	  HSALITE_CAUSE_DISPATCH, "a packet has bad dimensions\nGive 1 to 3, and no size of 0" },
	{ KFD_PACKET_GROUP_SEGMENT_SIZE_INVALID, BAD_GROUP_SEGMENT,
	  HSA_STATUS_ERROR_INVALID_ALLOCATION, HSALITE_CAUSE_DISPATCH,
	  "a packet asks for more LDS than a work-group can have" },
	{ KFD_PACKET_CODE_INVALID, BAD_CODE, HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
	  HSALITE_CAUSE_PACKET,
	  "a packet's kernel_object is not the address of a kernel descriptor" },
	{ KFD_PACKET_UNSUPPORTED | KFD_PACKET_VENDOR_UNSUPPORTED, BAD_FORMAT | BAD_VENDOR_FORMAT,
	  HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, HSALITE_CAUSE_PACKET,
	  "a packet is of a type that the GPU does not know\nWrite the header last" },
	{ KFD_PACKET_WORK_GROUP_SIZE_INVALID, GROUP_TOO_LARGE, HSA_STATUS_ERROR_INVALID_ARGUMENT,
	  HSALITE_CAUSE_DISPATCH, "a packet's work-group has more than 1024 work-items" },
	{ KFD_PACKET_REGISTER_INVALID, 0, HSA_STATUS_ERROR_INVALID_ISA, HSALITE_CAUSE_DISPATCH,
	  TOO_MANY_REGISTERS },
	{ 0, OUT_OF_VGPRS, HSA_STATUS_ERROR_OUT_OF_REGISTERS, HSALITE_CAUSE_DISPATCH,
	  TOO_MANY_REGISTERS },
	{ EXCEPTION_CORRUPT_HOSTCALL, 0, HSA_STATUS_ERROR, HSALITE_CAUSE_WAVE,
	  "a kernel overwrote its hostcall buffer, or sent a printf that has no end\nLook for a wild store" },
	{ EXCEPTION_FAILED_ASSERT, 0, HSA_STATUS_ERROR_EXCEPTION, HSALITE_CAUSE_WAVE,
	  "an assert failed\nIts message on standard error says which" },
	{ EXCEPTION_CLOSED_PIPE, 0, HSA_STATUS_ERROR, HSALITE_CAUSE_WAVE,
	  "a kernel printed into a pipe that nobody reads any more\nSend its text to a file, or to a program that reads it all" },
	{ UINT64_MAX, UINT64_MAX, HSA_STATUS_ERROR, HSALITE_CAUSE_WAVE,
	  "the GPU gave a reason that we do not know" },
};

const char *hsalite_queue_error(const hsa_queue_t *handle)
{
	const struct queue *queue = runtime_is_open() ? queue_from_handle(handle) : NULL;

	return queue && queue->gpu && queue_has_failed(queue) ? queue->failure.message : NULL;
}

hsa_status_t hsalite_queue_failure(const hsa_queue_t *handle, hsalite_failure *failure)
{
	static struct failure none;
	const struct queue *queue = queue_from_handle(handle);

	REQUIRE_HANDLE(queue, QUEUE, "queue");
	return answer_failure(__func__, failure,
			      queue->gpu && queue_has_failed(queue) ? &queue->failure : &none);
}

hsa_status_t queue_check(const struct queue *queue)
{
	return queue_has_failed(queue) ? fail_with(&queue->failure) : HSA_STATUS_SUCCESS;
}

/* Without CWSR, the driver resets the GPU if it has to remove a queue whose waves do not end. */
static void end_stopped_waves(struct queue *queue)
{
	lock_acquire(&queue->lock);
	if (queue->hardware.is_started)
		trap_handler_end_waves(queue->gpu, queue->hardware.doorbell_id);
	lock_release(&queue->lock);
}

SUBSCRIBE(.queue_stopping = end_stopped_waves)

/*
 * Their kernel completes when they end, so this comes as late as it can: just before the process
 * may be aborted. One of the runtime's own queues keeps its waves until it is destroyed.
 */
static void drain_queue(struct queue *queue)
{
	end_stopped_waves(queue);
	if (!queue->callback)
		return;
	lock_acquire(&queue->lock);
	if (queue->hardware.is_started &&
	    !halted_waves_risk_reset(queue->gpu->device->processor, false))
		kfd_queue_schedule(&queue->hardware, false, queue->priority);
	lock_release(&queue->lock);
}

/* The callback may destroy the queue, or abort without asking for the report, as HIP's does. */
static bool call_error_callback(int64_t unused, void *argument)
{
	struct queue *queue = argument;

	(void)unused;
	log_failure(HSALITE_LEVEL_ERROR, &queue->failure);
	if (trap_handler_holds_waves(queue->gpu))
		drain_queue(queue);
	if (!queue->callback)
		fault_abort();
	queue->callback(queue_check(queue), &queue->abi->hsa_queue, queue->callback_data);
	return false;
}

/* The doorbell of a queue that has been inactivated may be another's by now. */
static uint64_t exceptions_of(const struct queue *queue)
{
	uint64_t direct = trap_handler_exceptions(queue->gpu, queue->hardware.doorbell_id);

	return (uint64_t)signal_load(queue->exceptions) | (queue->is_stopping ? 0 : direct);
}

static bool must_stay_on_gpu(const struct queue *queue, hsalite_cause cause)
{
	/* These are the host's own findings, about a kernel that is still running. */
	uint64_t running = EXCEPTION_CORRUPT_HOSTCALL | EXCEPTION_CLOSED_PIPE;
	bool may_have_halted = exceptions_of(queue) & ~running;

	if (cause != HSALITE_CAUSE_WAVE)
		return false;
	return trap_handler_holds_waves(queue->gpu) ||
	       (may_have_halted &&
		halted_waves_risk_reset(queue->gpu->device->processor, kfd_debug_is_enabled()));
}

/* The queue's failure has its status, and the words of the reason. */
static void stop_queue(struct queue *queue, hsalite_cause cause)
{
	struct failure *failure = &queue->failure;

	failure->facts.cause = cause;
	failure->facts.gpu = agent_handle(queue->gpu);
	failure_prefix(failure, "queue %" PRIu64 " on %s has stopped: ", queue->id,
		       queue->gpu->label);
	if (cause != HSALITE_CAUSE_WAVE)
		failure_add(failure,
			    ". It is the packet at index %" PRIu64 ", or one soon after it",
			    hsa_queue_load_read_index_scacquire(&queue->abi->hsa_queue));
	/* An exception halts one wave. The rest of the queue would run on. */
	lock_acquire(&queue->lock);
	queue->stays_on_gpu = must_stay_on_gpu(queue, cause);
	if (queue->hardware.is_started && !queue->stays_on_gpu)
		kfd_queue_schedule(&queue->hardware, false, queue->priority);
	ANNOUNCE(gpu_failed, failure, queue->gpu, queue);
	log_step("%s", failure->message);
	signal_store(queue->failed, failure->facts.status);
	lock_release(&queue->lock);
	queue->owes_callback = queue->kind == QUEUE_PROGRAM;
}

static void serve_scratch(struct queue *queue, uint64_t reason)
{
	if (scratch_serve(queue, reason) != HSA_STATUS_SUCCESS) {
		queue->failure = *last_failure();
		stop_queue(queue, HSALITE_CAUSE_DISPATCH);
	}
}

static void stop_for_error(struct queue *queue, uint64_t exceptions, uint64_t reason)
{
	const struct queue_error *error = queue_errors;
	bool are_dismissed = false;

	if (exceptions)
		ANNOUNCE(exceptions_raised, queue, exceptions, &are_dismissed);
	if (are_dismissed)
		return;
	while (!(exceptions ? error->exception & exceptions : error->stop_reason & reason))
		error++;
	failure_set(&queue->failure, error->status, "%s", error->text);
	stop_queue(queue, error->cause);
}

static void check_queue(struct queue *queue)
{
	/* A page fault also reaches the memory event, and only that has the address. */
	uint64_t exceptions = exceptions_of(queue) & ~KFD_WAVE_MEMORY_VIOLATION;
	uint64_t reason = (uint64_t)signal_load(queue->stop_reason);
	const struct failure *loss = fault_of(queue->gpu);

	if (loss) {
		queue->failure = *loss;
		signal_store(queue->failed, loss->facts.status);
	} else if (!exceptions && reason & SCRATCH_REASONS) {
		serve_scratch(queue, reason);
	} else if (!exceptions && reason && kfd_reports_exceptions(queue->gpu->device->bit)) {
		signal_store(queue->stop_reason, 0); /* the same error follows by the other route */
	} else if (exceptions || reason) {
		stop_for_error(queue, exceptions, reason);
	}
}

/* The program may wait for nothing but its callback, so a lack of memory must only delay that. */
void queue_serve(struct queue *queue)
{
	struct job job = { .run = call_error_callback, .argument = queue };

	if (!queue_has_failed(queue))
		check_queue(queue);
	if (queue->owes_callback && worker_add(CALLBACK_WORKER, &job) == HSA_STATUS_SUCCESS)
		queue->owes_callback = false;
	if (queue->owes_callback)
		service_retry();
}
