/* Records memory faults and resets, and offers them to the program. */
#include "runtime/queue/fault.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/queue/queue.h"
#include "runtime/signal/service_thread.h"
#include "runtime/signal/worker.h"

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

static bool call_event_handlers(int64_t unused, void *argument)
{
	const struct loss *loss = argument;
	const hsa_amd_event_t event = loss->event;
	bool is_handled = loss->is_reported_by_waits;

	(void)unused;
	/* A handler that was written for another runtime may abort without asking for the report.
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
 * Whichever GPU it is, the driver stops the queues of all (Linux, kgd2kfd_pre_reset). The program
 * hears of it once, as the loss of the GPU on which it most needs a handler.
 */
static void record_reset(const struct kfd_reset *reset)
{
	static struct failure failure;
	const struct agent *victim = gpu_of_driver_id(reset->gpu_id), *chosen = NULL;
	bool is_ecc = reset->reset_cause == KFD_RESET_BY_ECC;

	if (wait_check() != HSA_STATUS_SUCCESS)
		return;
	failure_set(
		&failure, HSA_STATUS_ERROR_FATAL,
		"the driver has reset %s after %s; see `sudo dmesg`. This process cannot use any "
		"GPU again",
		victim ? victim->label : "a hidden GPU", is_ecc ? "a memory error" : "a hang");
	failure.facts.cause = HSALITE_CAUSE_RESET;
	failure.facts.gpu = agent_handle(victim);
	for (size_t i = 0; gpu_at(i); i++) {
		if (losses[i].is_lost)
			continue;
		losses[i].failure = failure;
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
	wait_give_up(&failure);
	ANNOUNCE(gpus_reset);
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
}
