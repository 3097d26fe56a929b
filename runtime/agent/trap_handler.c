/* Copies a trap handler of a GPU's family to where waves can run it, and registers it. */
#include "runtime/agent/trap_handler.h"

#include <string.h>

#include "runtime/base/log.h"
#include "trap/reports.h"

/* The less the driver does for a wave that traps, the more the handler has to. */
static const struct trap_handler *choose_handler(const struct agent *gpu,
						 const struct trap_handlers *handlers)
{
	if (!kfd_has_cwsr())
		return &handlers->first_level;
	return kfd_reports_exceptions(gpu->device->bit) ? &handlers->usual : &handlers->direct;
}

static int install_handler(struct agent *gpu, const struct kfd_event *event)
{
	const struct trap_handlers *handlers = family_of(gpu)->trap_handlers;
	const struct trap_handler *handler = choose_handler(gpu, handlers);
	bool has_reports = handler != &handlers->usual;
	size_t size = has_reports ? REPORTS_DISTANCE + sizeof(struct trap_reports) : handler->size;
	struct kfd_buffer *copy = &gpu->trap_handler;
	int error = kfd_buffer_create_on(copy, gpu->device, size, KFD_SHARED_MEMORY);

	if (error)
		return error;
	memcpy(copy->address, handler->code, handler->size);
	error = kfd_set_trap_handler(gpu->device, copy->address);
	if (error) {
		kfd_buffer_destroy(copy);
		return error;
	}
	if (has_reports) {
		gpu->trap_reports = (void *)((char *)copy->address + REPORTS_DISTANCE);
		gpu->trap_reports->mailbox = (uintptr_t)event->mailbox;
		gpu->trap_reports->event_id = event->id;
	}
	gpu->has_first_level_handler = handler == &handlers->first_level;
	log_step("installed the trap handler on %s, at %p", gpu->label, copy->address);
	return 0;
}

hsa_status_t trap_handler_install(struct agent *gpu, const struct kfd_event *event)
{
	lock_acquire(&gpu->lock);
	int error = gpu->trap_handler.address ? 0 : install_handler(gpu, event);

	lock_release(&gpu->lock);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "cannot install the trap handler on %s: %s", gpu->label, kfd_error());
	return HSA_STATUS_SUCCESS;
}

void trap_handler_forget(const struct agent *gpu, uint32_t doorbell_id)
{
	if (!gpu->trap_reports)
		return;
	gpu->trap_reports->slots[doorbell_id].report = 0;
	gpu->trap_reports->slots[doorbell_id].may_end = false;
}

uint64_t trap_handler_exceptions(const struct agent *gpu, uint32_t doorbell_id)
{
	if (!gpu->trap_reports)
		return 0;
	return gpu->trap_reports->slots[doorbell_id].report >> REPORT_DOORBELL_WIDTH;
}

bool trap_handler_holds_waves(const struct agent *gpu)
{
	return gpu->has_first_level_handler;
}

void trap_handler_end_waves(const struct agent *gpu, uint32_t doorbell_id)
{
	if (trap_handler_holds_waves(gpu))
		gpu->trap_reports->slots[doorbell_id].may_end = true;
}
