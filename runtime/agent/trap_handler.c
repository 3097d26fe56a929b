/* Copies the trap handler of a GPU's family to where waves can run it, and registers it. */
#include "runtime/agent/trap_handler.h"

#include <string.h>

#include "runtime/base/log.h"

static int install_handler(struct agent *gpu)
{
	const struct trap_handler *handler = family_of(gpu)->trap_handler;
	struct kfd_buffer *copy = &gpu->trap_handler;

	/*
	 * Ours would become the first level, and it relies on what the driver's leaves in the
	 * ttmps.
	 */
	if (!kfd_has_cwsr()) {
		if (FIRST_TIME())
			log_warning(
				"installing no trap handler, because the driver runs with "
				"cwsr_enable=0 and ours builds on the driver's. Kernels run, but "
				"one that traps may hang or run on unreported, and none can be "
				"debugged\nTake amdgpu.cwsr_enable=0 off the kernel's command line "
				"or out of /etc/modprobe.d, and reboot");
		return 0;
	}

	int error = kfd_buffer_create_on(copy, gpu->device, handler->size, KFD_SHARED_MEMORY);

	if (error)
		return error;
	memcpy(copy->address, handler->code, handler->size);
	error = kfd_set_trap_handler(gpu->device, copy->address);
	if (error)
		kfd_buffer_destroy(copy);
	else
		log_step("installed the trap handler on %s, at %p", gpu->label, copy->address);
	return error;
}

/*
 * Where the driver passes on no exceptions, a wave that traps can only be halted in silence. That
 * still beats what happens without a handler: the trap is skipped and the wave runs on.
 */
hsa_status_t trap_handler_install(struct agent *gpu)
{
	lock_acquire(&gpu->lock);
	int error = gpu->trap_handler.address ? 0 : install_handler(gpu);

	lock_release(&gpu->lock);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "cannot install the trap handler on %s: %s", gpu->label, kfd_error());
	return HSA_STATUS_SUCCESS;
}
