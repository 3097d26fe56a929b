/* Queue attributes, priorities, CU masks, timestamps and the barrier-value packet. */
#include <hsa/amd_hsa_signal.h>
#include <string.h>

#include "hsa/api/amd/groups.h"

#define MASK_WORDS 16
#define MASK_BITS (32 * MASK_WORDS)

static void a_queue_knows_its_agent(void **state)
{
	struct gpu *gpu = *state;
	uint64_t doorbell = 0;
	hsa_agent_t agent;

	assert_success(hsa_amd_queue_get_info(gpu->queue, HSA_AMD_QUEUE_INFO_AGENT, &agent));
	assert_int_equal(agent.handle, gpu->agent.handle);
	assert_success(
		hsa_amd_queue_get_info(gpu->queue, HSA_AMD_QUEUE_INFO_DOORBELL_ID, &doorbell));
	assert_int_equal(doorbell, (uintptr_t)((amd_signal_t *)gpu->queue->doorbell_signal.handle)
					   ->hardware_doorbell_ptr);
	assert_error(hsa_amd_queue_get_info(gpu->queue, NO_SUCH_ATTRIBUTE, &agent),
		     INVALID_ARGUMENT);
}

static void a_queue_works_at_each_priority(void **state)
{
	struct gpu *gpu = *state;

	for (int level = HSA_AMD_QUEUE_PRIORITY_LOW; level <= HSA_AMD_QUEUE_PRIORITY_HIGH;
	     level++) {
		assert_success(hsa_amd_queue_set_priority(gpu->queue, level));
		check_queue_works(gpu);
	}
	assert_error(hsa_amd_queue_set_priority(gpu->queue, 7), INVALID_ARGUMENT);
	assert_error(hsa_amd_queue_set_priority(NULL, HSA_AMD_QUEUE_PRIORITY_LOW),
		     INVALID_ARGUMENT);
}

static uint32_t count_cus(const struct gpu *gpu)
{
	uint32_t count;

	assert_success(hsa_agent_get_info(
		gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &count));
	return count;
}

static void assert_every_cu_is_allowed(const struct gpu *gpu)
{
	uint32_t mask[MASK_WORDS], count = count_cus(gpu);

	memset(mask, 0x5a, sizeof(mask));
	assert_success(hsa_amd_queue_cu_get_mask(gpu->queue, MASK_BITS, mask));
	for (uint32_t cu = 0; cu < MASK_BITS; cu++)
		assert_int_equal(mask[cu / 32] >> cu % 32 & 1, cu < count);
}

static void a_cu_mask_reads_back_and_can_be_lifted(void **state)
{
	struct gpu *gpu = *state;
	const uint32_t few[MASK_WORDS] = { count_cus(gpu) >= 16 ? 0x330f : 0x3 };
	uint32_t mask[MASK_WORDS];

	assert_every_cu_is_allowed(gpu);
	assert_success(hsa_amd_queue_cu_set_mask(gpu->queue, 32, few));
	assert_success(hsa_amd_queue_cu_get_mask(gpu->queue, MASK_BITS, mask));
	assert_memory_equal(mask, few, sizeof(few));
	check_queue_works(gpu);
	assert_success(hsa_amd_queue_cu_set_mask(gpu->queue, 0, NULL));
	assert_every_cu_is_allowed(gpu);
}

static void cu_masks_are_checked(void **state)
{
	struct gpu *gpu = *state;
	uint32_t mask = 1;

	assert_error(hsa_amd_queue_cu_set_mask(gpu->queue, 31, &mask), INVALID_ARGUMENT);
	assert_error(hsa_amd_queue_cu_set_mask(gpu->queue, 32, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_queue_cu_get_mask(gpu->queue, 0, &mask), INVALID_ARGUMENT);
	assert_error(hsa_amd_queue_cu_get_mask(gpu->queue, 32, NULL), INVALID_ARGUMENT);
	/* From gfx10 on, compute units come in pairs. */
	assert_status(hsa_amd_queue_cu_set_mask(gpu->queue, 32, &mask),
		      strncmp(gpu->name, "gfx9", 4) == 0 ? HSA_STATUS_SUCCESS
							 : HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

static hsa_amd_profiling_dispatch_time_t dispatch_time(const struct gpu *gpu, hsa_signal_t signal)
{
	hsa_amd_profiling_dispatch_time_t time;

	wait_for(signal, 0);
	assert_success(hsa_amd_profiling_get_dispatch_time(gpu->agent, signal, &time));
	return time;
}

/* The packets wait at a gate, so the time of their submission would not pass. */
static void timestamps_of_kernels_and_barriers_are_in_the_system_clock(void **state)
{
	struct gpu *gpu = *state;
	uint32_t *words = noise_words(gpu, 64);
	hsa_barrier_and_packet_t gate = barrier_packet(gpu_signal(gpu, 1), NO_SIGNAL);
	hsa_kernel_dispatch_packet_t packet = map_packet(gpu, load_step(gpu), words, words, 64);
	hsa_barrier_and_packet_t marker = barrier_packet(NO_SIGNAL, gpu_signal(gpu, 1));
	uint64_t converted;

	packet.completion_signal = gpu_signal(gpu, 1);
	assert_success(hsa_amd_profiling_set_profiler_enabled(gpu->queue, 1));
	submit(gpu->queue, &gate);
	submit(gpu->queue, &packet);
	submit(gpu->queue, &marker);
	assert_stays_at(packet.completion_signal, 1);
	uint64_t opened = system_ticks();

	hsa_signal_store_screlease(gate.dep_signal[0], 0);
	hsa_amd_profiling_dispatch_time_t kernel = dispatch_time(gpu, packet.completion_signal);
	hsa_amd_profiling_dispatch_time_t barrier = dispatch_time(gpu, marker.completion_signal);

	assert_happened_since(opened, kernel.start, kernel.end);
	assert_happened_since(kernel.end, barrier.start, barrier.end);
	assert_success(hsa_amd_profiling_convert_tick_to_system_domain(
		gpu->agent, ((const amd_signal_t *)packet.completion_signal.handle)->end_ts,
		&converted));
	assert_happened_since(opened, converted, converted);
}

static void profiling_calls_check_their_arguments(void **state)
{
	struct gpu *gpu = *state;
	hsa_signal_t signal = gpu_signal(gpu, 0);
	hsa_amd_profiling_dispatch_time_t time;

	assert_error(hsa_amd_profiling_set_profiler_enabled(NULL, 1), INVALID_QUEUE);
	assert_error(hsa_amd_profiling_get_dispatch_time(gpu->cpu, signal, &time), INVALID_AGENT);
	assert_error(hsa_amd_profiling_get_dispatch_time(gpu->agent, signal, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_profiling_convert_tick_to_system_domain(gpu->cpu, 1, &time.end),
		     INVALID_AGENT);
	assert_error(hsa_amd_profiling_convert_tick_to_system_domain(gpu->agent, 1, NULL),
		     INVALID_ARGUMENT);
}

static void a_barrier_value_packet_waits_for_masked_bits(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_barrier_value_packet_t packet = {
		.header = { .header = packet_header(HSA_PACKET_TYPE_VENDOR_SPECIFIC),
			    .AmdFormat = HSA_AMD_PACKET_TYPE_BARRIER_VALUE },
		.signal = gpu_signal(gpu, 0x1f),
		.mask = 0xf0,
		.cond = HSA_SIGNAL_CONDITION_EQ,
		.value = 0x20,
		.completion_signal = gpu_signal(gpu, 1),
	};

	if (!strstr("gfx90a gfx942 gfx950", gpu->name))
		skip_because(
			"only the firmware of Instinct GPUs since gfx90a is known to take this packet");
	submit(gpu->queue, &packet);
	assert_stays_at(packet.completion_signal, 1);
	hsa_signal_store_screlease(packet.signal, 0x72f);
	wait_for(packet.completion_signal, 0);
}

int queue_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(a_queue_knows_its_agent),
		gpu_test(a_queue_works_at_each_priority),
		gpu_test(a_cu_mask_reads_back_and_can_be_lifted),
		gpu_test(cu_masks_are_checked),
		gpu_test(timestamps_of_kernels_and_barriers_are_in_the_system_clock),
		gpu_test(profiling_calls_check_their_arguments),
		gpu_test(a_barrier_value_packet_waits_for_masked_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
