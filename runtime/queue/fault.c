/* Records memory faults and resets, and offers them to the program. */
#include "runtime/queue/fault.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kfd/debug.h"
#include "runtime/agent/trap_handler.h"
#include "runtime/base/api.h"
#include "runtime/base/clock.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/queue/queue.h"
#include "runtime/signal/service_thread.h"
#include "runtime/signal/worker.h"

/* How long the program's handlers may take over a reset before its waits end all the same. */
#define VERDICT_PATIENCE_NS (3000 * NS_PER_MS)
/*
 * How long a fault that has happened may take to fail its queue. It is more than the driver needs.
 */
#define FAULT_PATIENCE_NS (30000 * NS_PER_MS)

/* Entries are only ever put in front, so a reader needs no lock. */
static struct handler {
	struct handler *next;
	hsa_amd_system_event_callback_t callback;
	void *data;
} *_Atomic handlers;

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback,
						   void *data)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(callback);

	struct handler *handler = malloc(sizeof(*handler));

	if (!handler)
		return fail_for_memory("register a system event handler");
	*handler = (struct handler){ handlers, callback, data };
	while (!atomic_compare_exchange_weak(&handlers, &handler->next, handler))
		continue;
	return HSA_STATUS_SUCCESS;
}

static struct loss {
	atomic_bool is_lost; /* its store releases the next three */
	struct failure failure;
	hsa_amd_event_t event;
	bool is_reported_by_waits; /* those of launch.h, which was the GPU's only user */
	atomic_int launchers;
} losses[KFD_MAX_DEVICES];

/* Losses for which the process may yet be aborted. */
static atomic_int open_verdicts;

/* The service thread's. */
static struct {
	bool has_happened, has_ended_waits;
	struct failure failure;
	uint64_t deadline; /* for the verdict */
	struct watch watch;
} last_reset;

/* The id of a memory event that is never renewed, or 0. The service thread sleeps on another. */
static _Atomic uint32_t polled_event;

/* The driver does not forget at hsa_shut_down, as we do. */
static _Atomic kfd_device_set lost_for_good;

void fault_abort(void)
{
	log_message(HSALITE_LEVEL_ERROR, "nothing in the program handles this, so it is aborted");
	ANNOUNCE(aborting);
	abort();
}

const struct failure *fault_of(const struct agent *gpu)
{
	return losses[gpu->index].is_lost ? &losses[gpu->index].failure : NULL;
}

hsa_status_t fault_check(const struct agent *gpu)
{
	bool was_lost = lost_for_good & gpu->device->bit;

	if (fault_of(gpu))
		return fail_with(fault_of(gpu));
	if (was_lost)
		return fail(
			HSA_STATUS_ERROR_FATAL,
			"this process has lost %s to a memory fault or a reset, before its last "
			"hsa_shut_down\nStart a new process",
			gpu->label);
	return HSA_STATUS_SUCCESS;
}

void fault_count_launchers(const struct agent *gpu, int change)
{
	losses[gpu->index].launchers += change;
}

/* The event has to be there before the fault. Only launch.h polls it. */
static hsa_status_t create_polled_event(struct queue *queue)
{
	struct kfd_event event;
	uint32_t none = 0;

	if (queue->kind != QUEUE_LAUNCHER || polled_event)
		return HSA_STATUS_SUCCESS;
	if (kfd_event_create(&event, KFD_EVENT_MEMORY))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot listen for faults of %s: %s",
			    queue->gpu->label, kfd_error());
	if (!atomic_compare_exchange_strong(&polled_event, &none, event.id))
		kfd_event_destroy(&event);
	return HSA_STATUS_SUCCESS;
}

SUBSCRIBE(.queue_started = create_polled_event)

static bool has_faulted(const struct queue *queue)
{
	struct kfd_wait_entry entry = { .event_id = polled_event };

	/* Without CWSR a wave ends after its fault, and may do so before the driver knows. */
	if (trap_handler_exceptions(queue->gpu, queue->hardware.doorbell_id) &
	    KFD_WAVE_MEMORY_VIOLATION)
		return true;
	return kfd_event_wait(&entry, 1, 0) == 0 &&
	       entry.memory_exception_data.gpu_id == queue->gpu->node->gpu_id;
}

void fault_catch_up(const struct queue *queue)
{
	const struct condition failed = { queue->failed, HSA_SIGNAL_CONDITION_NE, 0 };
	int64_t value;

	if (has_faulted(queue))
		wait_for_any(&failed, 1, FAULT_PATIENCE_NS, HSA_WAIT_STATE_BLOCKED, &value);
}

static bool call_event_handlers(int64_t unused, void *argument)
{
	const struct loss *loss = argument;
	const hsa_amd_event_t event = loss->event;
	bool is_handled = loss->is_reported_by_waits;

	(void)unused;
	/*
	 * A handler that was written for another runtime may abort without asking for the report.
	 */
	if (!is_handled)
		log_failure(HSALITE_LEVEL_ERROR, &loss->failure);
	fail_with(&loss->failure);
	for (const struct handler *handler = handlers; handler; handler = handler->next) {
		is_handled |= handler->callback(&event, handler->data) == HSA_STATUS_SUCCESS;
		if (worker_of_this_thread() != CALLBACK_WORKER)
			return false; /* it has shut the runtime down, so nothing is left to wait */
	}
	if (!is_handled)
		fault_abort();
	open_verdicts -= !loss->is_reported_by_waits;
	return false;
}

/* Who has work on a GPU, from the user that least needs a handler to the one that needs it most. */
enum gpu_user {
	NO_USER,
	ONLY_LAUNCHERS, /* whose waits report the loss */
	PROGRAM_QUEUES, /* whose work would just never finish */
};

static enum gpu_user user_of(const struct agent *gpu)
{
	enum gpu_user user = losses[gpu->index].launchers ? ONLY_LAUNCHERS : NO_USER;

	lock_acquire(&queues_lock);
	FOR_EACH_QUEUE(queue)
		if (queue->gpu == gpu && queue->kind == QUEUE_PROGRAM)
			user = PROGRAM_QUEUES;
	lock_release(&queues_lock);
	return user;
}

/* Its failure is filled in. The service thread checks the queues next, and fails this GPU's. */
static void report_loss(const struct agent *gpu, const hsa_amd_event_t *event)
{
	struct loss *loss = &losses[gpu->index];
	struct job job = { .run = call_event_handlers, .argument = loss };

	log_step("%s", loss->failure.message);
	loss->event = *event;
	loss->is_reported_by_waits = user_of(gpu) == ONLY_LAUNCHERS;
	loss->is_lost = true;
	lost_for_good |= gpu->device->bit;
	open_verdicts += !loss->is_reported_by_waits;
	if (worker_add(CALLBACK_WORKER, &job) != HSA_STATUS_SUCCESS &&
	    !loss->is_reported_by_waits) {
		log_failure(HSALITE_LEVEL_ERROR, &loss->failure);
		fault_abort();
	}
}

static uint32_t reasons_of(const struct kfd_memory_fault *fault)
{
	return (fault->NotPresent ? HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT : 0) |
	       (fault->ReadOnly ? HSA_AMD_MEMORY_FAULT_READ_ONLY : 0) |
	       (fault->NoExecute ? HSA_AMD_MEMORY_FAULT_NX : 0) |
	       (fault->imprecise ? HSA_AMD_MEMORY_FAULT_IMPRECISE : 0) |
	       (fault->ErrorType == KFD_SRAM_ECC ? HSA_AMD_MEMORY_FAULT_SRAMECC : 0) |
	       (fault->ErrorType == KFD_POISON_CONSUMED ? HSA_AMD_MEMORY_FAULT_DRAMECC : 0) |
	       (fault->ErrorType == KFD_GPU_HANG ? HSA_AMD_MEMORY_FAULT_HANG : 0);
}

static void describe_memory_fault(struct failure *failure, const struct agent *gpu,
				  const struct kfd_memory_fault *fault)
{
	bool is_corrupt = fault->ErrorType != KFD_NO_ECC_ERROR;

	failure_set(failure, (hsa_status_t)HSA_STATUS_ERROR_MEMORY_FAULT,
		    "%s had a memory fault in the page at 0x%" PRIx64 "%s", gpu->label, fault->va,
		    is_corrupt ? ". The hardware found corrupt data there; see `sudo dmesg`" : "");
	failure->facts.cause =
		is_corrupt ? HSALITE_CAUSE_CORRUPT_MEMORY : HSALITE_CAUSE_MEMORY_FAULT;
	failure->facts.gpu = agent_handle(gpu);
	failure->facts.page = fault->va & -kfd_page_size();
	lock_acquire(&queues_lock);
	ANNOUNCE(gpu_failed, failure, gpu, NULL);
	lock_release(&queues_lock);
	failure_add(failure, ". This process cannot use the GPU again");
}

static void record_memory_fault(const struct kfd_memory_fault *fault)
{
	const struct agent *gpu = gpu_of_driver_id(fault->gpu_id);
	hsa_amd_event_t event = {
		.event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT,
		.memory_fault = { agent_handle(gpu), fault->va, reasons_of(fault) },
	};

	if (!gpu || fault_of(gpu))
		return;
	describe_memory_fault(&losses[gpu->index].failure, gpu, fault);
	report_loss(gpu, &event);
}

/*
 * A signal wait cannot fail, so a program that is let out of one takes its work for done. That must
 * not happen while it may yet be aborted. But the callback thread may itself be in such a wait, and
 * then no verdict comes: after a while, it is enough that the program has a handler.
 */
static void end_waits_after_verdict(struct watch *watch)
{
	(void)watch;
	if (last_reset.has_ended_waits)
		return;
	if (open_verdicts && time_until(last_reset.deadline) > 0) {
		service_retry();
		return;
	}
	if (open_verdicts && !handlers) {
		log_failure(HSALITE_LEVEL_ERROR, &last_reset.failure);
		fault_abort();
	}
	last_reset.has_ended_waits = true;
	wait_give_up(&last_reset.failure);
	ANNOUNCE(gpus_reset);
}

/*
 * Whichever GPU it is, the driver stops the queues of all (Linux, kgd2kfd_pre_reset). The program
 * hears of it once, as the loss of the GPU on which it most needs a handler.
 */
static void record_reset(const struct kfd_reset *reset)
{
	struct failure *failure = &last_reset.failure;
	const struct agent *victim = gpu_of_driver_id(reset->gpu_id), *chosen = NULL;
	bool is_ecc = reset->reset_cause == KFD_RESET_BY_ECC;

	if (last_reset.has_happened)
		return;
	last_reset.has_happened = true;
	failure_set(
		failure, HSA_STATUS_ERROR_FATAL,
		"the driver has reset %s after %s; see `sudo dmesg`. This process cannot use any "
		"GPU again",
		victim ? victim->label : "a hidden GPU", is_ecc ? "a memory error" : "a hang");
	failure->facts.cause = HSALITE_CAUSE_RESET;
	failure->facts.gpu = agent_handle(victim);
	for (size_t i = 0; gpu_at(i); i++) {
		if (losses[i].is_lost)
			continue;
		losses[i].failure = *failure;
		losses[i].is_lost = true;
		if (!chosen || user_of(gpu_at(i)) > user_of(chosen))
			chosen = gpu_at(i);
	}
	lost_for_good = kfd_all_devices();

	hsa_amd_event_t event = {
		.event_type = HSA_AMD_GPU_HW_EXCEPTION_EVENT,
		.hw_exception = { agent_handle(victim ? victim : chosen),
				  HSA_AMD_HW_EXCEPTION_RESET_TYPE_OTHER,
				  is_ecc ? HSA_AMD_HW_EXCEPTION_CAUSE_ECC
					 : HSA_AMD_HW_EXCEPTION_CAUSE_GPU_HANG },
	};

	if (chosen)
		report_loss(chosen, &event);
	last_reset.deadline = deadline_after(VERDICT_PATIENCE_NS);
	service_watch(&last_reset.watch, end_waits_after_verdict); /* its thread is this one */
}

void faults_start(void)
{
	static const struct fault_listener listener = { record_memory_fault, record_reset };

	service_set_fault_listener(&listener);
}

void faults_stop(void)
{
	for (struct handler *handler; (handler = handlers); free(handler))
		handlers = handler->next;
	for (size_t i = 0; gpu_at(i); i++)
		losses[i].is_lost = false;
	service_unwatch(&last_reset.watch);
	last_reset.has_happened = last_reset.has_ended_waits = false;
	open_verdicts = 0;
	kfd_event_destroy(&(struct kfd_event){ .id = atomic_exchange(&polled_event, 0) });
}
