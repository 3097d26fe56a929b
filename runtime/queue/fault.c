/* Words memory faults and resets, and offers them to the program. */
#include "runtime/queue/fault.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/debug/hooks.h"
#include "runtime/inspect/report.h"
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
	REQUIRE(callback != NULL);

	struct handler *handler = malloc(sizeof(*handler));

	if (!handler)
		return fail_for_memory("register a system event handler");
	*handler = (struct handler){ handlers, callback, data };
	while (!atomic_compare_exchange_weak(&handlers, &handler->next, handler))
		continue;
	return HSA_STATUS_SUCCESS;
}

void fault_handlers_forget(void)
{
	for (struct handler *handler; (handler = handlers); free(handler))
		handlers = handler->next;
}

void fault_abort(void)
{
	log_warning("nothing in the program handles this, so it is aborted");
	abort();
}

/* The driver does not forget at hsa_shut_down, as the agents do. */
static _Atomic kfd_device_set lost_for_good;

hsa_status_t fault_check(const struct agent *gpu)
{
	bool is_lost = lost_for_good & gpu->device->bit;

	if (gpu->loss_status)
		return fail(gpu->loss_status, "%s", gpu->loss);
	if (is_lost)
		return fail(
			HSA_STATUS_ERROR_FATAL,
			"this process has lost %s to a memory fault or a reset, before its last "
			"hsa_shut_down. Start a new process",
			gpu->label);
	return HSA_STATUS_SUCCESS;
}

static bool offer_to_program(int64_t unused, void *argument)
{
	struct agent *gpu = argument;
	/*
	 * A launcher's waits report the loss. A queue of the program's own would just never finish.
	 */
	bool is_handled = gpu->is_loss_reported;
	const hsa_amd_event_t event = gpu->loss_event;

	(void)unused;
	/* A handler that was written for another runtime may abort without asking for the story. */
	if (!is_handled)
		log_warning("%s", gpu->loss);
	set_last_error("%s", gpu->loss);
	for (const struct handler *handler = handlers; handler; handler = handler->next) {
		is_handled |= handler->callback(&event, handler->data) == HSA_STATUS_SUCCESS;
		if (worker_of_this_thread() != CALLBACK_WORKER)
			return false; /* it has shut the runtime down, so nothing is left to wait */
	}
	if (!is_handled)
		fault_abort();
	return false;
}

/* The service thread checks the queues next, and fails those of this GPU. */
static void lose(struct agent *gpu, hsa_status_t status, const hsa_amd_event_t *event)
{
	struct job job = { .run = offer_to_program, .argument = gpu };

	log_step("%s", gpu->loss);
	gpu->loss_event = *event;
	gpu->is_loss_reported = gpu->launchers && !gpu->client_queues;
	gpu->loss_status = status;
	lost_for_good |= gpu->device->bit;
	if (worker_add(CALLBACK_WORKER, &job) != HSA_STATUS_SUCCESS && !gpu->is_loss_reported) {
		log_warning("%s", gpu->loss);
		fault_abort();
	}
}

/* Returns NULL for one that is hidden. */
static struct agent *find_gpu(uint32_t gpu_id)
{
	for (size_t i = 0; gpu_at(i); i++)
		if (gpu_at(i)->node->gpu_id == gpu_id)
			return gpu_at(i);
	return NULL;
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

/*
 * Every buffer of ours is writable and executable, so only a missing page can fault. The driver's
 * flags say less than their names: a store to a missing page sets ReadOnly.
 */
static void explain(struct agent *gpu, const struct kfd_memory_fault *fault)
{
	snprintf(gpu->loss, sizeof(gpu->loss), "%s had a memory fault in the page at 0x%" PRIx64,
		 gpu->label, fault->va);
	if (fault->ErrorType == KFD_NO_ECC_ERROR)
		report_page(gpu->loss, fault->va & -kfd_page_size());
	else
		report_add(gpu->loss, ". The hardware found corrupt data there; see `sudo dmesg`");
	report_suspects(gpu->loss, gpu);
	report_add(gpu->loss, ". This process cannot use the GPU again");
}

void fault_report_memory(const struct kfd_memory_fault *fault)
{
	struct agent *gpu = find_gpu(fault->gpu_id);
	hsa_amd_event_t event = {
		.event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT,
		.memory_fault = { agent_handle(gpu), fault->va, reasons_of(fault) },
	};

	if (!gpu || gpu->loss_status)
		return;
	explain(gpu, fault);
	lose(gpu, (hsa_status_t)HSA_STATUS_ERROR_MEMORY_FAULT, &event);
}

/* The program hears of a reset once: as the loss of the GPU that can least do without a handler. */
static int need_of_handler(const struct agent *gpu)
{
	return gpu->client_queues ? 2 : gpu->launchers > 0;
}

/* Whichever GPU it is, the driver stops the queues of all (Linux, kgd2kfd_pre_reset). */
void fault_report_reset(const struct kfd_reset *reset)
{
	static char story[MESSAGE_SIZE];
	struct agent *victim = find_gpu(reset->gpu_id), *chosen = NULL;
	bool is_ecc = reset->reset_cause == KFD_RESET_BY_ECC;

	if (wait_check() != HSA_STATUS_SUCCESS)
		return;
	snprintf(story, sizeof(story),
		 "the driver has reset %s after %s; see `sudo dmesg`. This process cannot use any "
		 "GPU again",
		 victim ? victim->label : "a hidden GPU", is_ecc ? "a memory error" : "a hang");
	for (size_t i = 0; gpu_at(i); i++) {
		struct agent *gpu = gpu_at(i);

		if (gpu->loss_status)
			continue;
		memcpy(gpu->loss, story, sizeof(story));
		gpu->loss_status = HSA_STATUS_ERROR_FATAL;
		if (!chosen || need_of_handler(gpu) > need_of_handler(chosen))
			chosen = gpu;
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
		lose(chosen, HSA_STATUS_ERROR_FATAL, &event);
	wait_give_up(story);
	debug_hear_of_reset();
}
