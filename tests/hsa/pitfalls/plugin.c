/* A plug-in that brings the runtime with it. reload.c opens and closes it. */
#include "hsa/pitfalls/situation.h"

static bool clear(hsa_signal_value_t value, void *signal)
{
	(void)value;
	hsa_signal_store_screlease(*(hsa_signal_t *)signal, 0);
	return false;
}

/* Beside a dispatch it has a handler and a copy, for which a runtime starts threads and queues. */
__attribute__((visibility("default"))) void run_session(void);
void run_session(void)
{
	struct gpu *gpu = gpu_open(0);
	hsa_signal_t copied = gpu_signal(gpu, 1), handled = gpu_signal(gpu, 1);

	assert_queue_works(gpu, gpu_load(gpu, "situations"), gpu->queue);
	assert_success(
		hsa_amd_signal_async_handler(copied, HSA_SIGNAL_CONDITION_EQ, 0, clear, &handled));
	assert_success(hsa_amd_memory_async_copy(gpu_allocate(gpu, gpu->vram, 64), gpu->agent,
						 gpu_host_buffer(gpu, 64), gpu->cpu, 64, 0, NULL,
						 copied));
	wait_for(handled, 0);
	gpu_close(gpu);
}
