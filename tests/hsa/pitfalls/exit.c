/* Programs that end without tidying up first. situations.sh looks at their status and output. */
#include <stdio.h>
#include <unistd.h>

#include "hsa/pitfalls/situation.h"

static struct gpu *gpu;
static bool shuts_down_in_destructor;

static bool never_called(hsa_signal_value_t value, void *unused)
{
	(void)value, (void)unused;
	abort();
}

/* Leaves a running wave, a packet behind it, a copy that waits for it, and a handler. */
static void leave_work_running(void)
{
	gpu = gpu_open(0);

	hsa_signal_t end =
		keep_busy(gpu, gpu_load(gpu, "situations"), gpu->queue, "behaves").completion;
	hsa_barrier_and_packet_t next = barrier_packet(end, gpu_signal(gpu, 1));

	submit(gpu->queue, &next);
	assert_success(hsa_amd_memory_async_copy(gpu_allocate(gpu, gpu->vram, 64), gpu->agent,
						 gpu_host_buffer(gpu, 64), gpu->cpu, 64, 1, &end,
						 gpu_signal(gpu, 1)));
	assert_success(
		hsa_amd_signal_async_handler(end, HSA_SIGNAL_CONDITION_EQ, 0, never_called, NULL));
}

static void shut_down(void)
{
	printf("hsa_shut_down gives %#x\n", hsa_shut_down());
}

__attribute__((destructor)) static void destroy(void)
{
	if (shuts_down_in_destructor)
		shut_down();
}

/* This handler runs after any that the runtime registers. */
SITUATION(shut_down_from_an_early_atexit)
{
	assert_int_equal(atexit(shut_down), 0);
	leave_work_running();
}

SITUATION(shut_down_from_a_late_atexit)
{
	leave_work_running();
	assert_int_equal(atexit(shut_down), 0);
}

SITUATION(shut_down_from_a_destructor)
{
	leave_work_running();
	shuts_down_in_destructor = true;
}

SITUATION(exit_with_live_queues)
{
	leave_work_running();
}

static void exit_now(void *unused)
{
	(void)unused;
	exit(0);
}

/* The handler of atexit then runs on one of the runtime's own threads. */
SITUATION(exit_from_a_callback)
{
	leave_work_running();
	assert_int_equal(atexit(shut_down), 0);
	assert_success(hsa_amd_async_function(exit_now, NULL));
	sleep(PATIENCE_SECONDS);
	fail_test("the process has not ended");
}
