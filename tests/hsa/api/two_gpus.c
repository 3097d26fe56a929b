/* Two GPUs in one process: their own code and variables, shared signals, peer access and copies. */
#include "hsa/api/common.h"

#define WORDS 1000
#define BYTES (WORDS * sizeof(uint32_t))

/* The second GPU of the running test, whose state is the first. */
static struct gpu *second;

static int open_both(void **state)
{
	second = gpu_open(1);
	return gpu_set_up(state);
}

static int close_both(void **state)
{
	gpu_close(second);
	return gpu_tear_down(state);
}

static void *share(struct gpu *first, void *buffer)
{
	const hsa_agent_t both[] = { first->agent, second->agent };

	assert_success(hsa_amd_agents_allow_access(COUNT_OF(both), both, NULL, buffer));
	return buffer;
}

static bool are_peers(const struct gpu *first)
{
	bool peers =
		pool_access(second->agent, first->vram) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;

	/* A GPU reaches another's VRAM through the BAR. */
	assert_int_equal(peers, !in_profile("small-bar"));
	return peers;
}

static uint32_t *vram_copy_of(struct gpu *gpu, const uint32_t *words)
{
	uint32_t *vram = gpu_allocate(gpu, gpu->vram, BYTES);

	assert_success(hsa_memory_copy(vram, words, BYTES));
	return vram;
}

static uint32_t *host_copy_of(struct gpu *gpu, const uint32_t *vram)
{
	uint32_t *words = gpu_host_buffer(gpu, BYTES);

	assert_success(hsa_memory_copy(words, vram, BYTES));
	return words;
}

static void one_executable_has_code_and_variables_on_each_gpu(void **state)
{
	struct gpu *gpus[] = { *state, second };
	hsa_executable_t executable = gpu_executable(second);
	uint32_t expected[COUNT_OF(gpus)], counter;

	for (size_t i = 0; i < COUNT_OF(gpus); i++)
		assert_success(gpu_load_into(gpus[i], executable, "api-compute"));
	assert_success(hsa_executable_freeze(executable, NULL));
	for (size_t i = 0; i < COUNT_OF(gpus); i++) {
		const uint32_t *in = noise_words(gpus[i], 1);

		run_map(gpus[i], find_kernel(gpus[i], executable, "count"), in, 1);
		expected[i] = COUNTER_START + *in;
	}
	for (size_t i = 0; i < COUNT_OF(gpus); i++) {
		assert_success(hsa_memory_copy(
			&counter, find_variable(gpus[i], executable, "counter"), sizeof(counter)));
		assert_int_equal(counter, expected[i]);
	}
}

/* Each GPU waits for a signal that the other completes, and takes the next step in host memory. */
static void the_gpus_take_turns_through_signals(void **state)
{
	struct gpu *gpus[] = { *state, second };
	struct kernel steps[] = { load_step(gpus[0]), load_step(gpus[1]) };
	uint32_t *word = share(gpus[0], noise_words(gpus[0], 1));
	uint32_t expected = *word;
	hsa_signal_t start = gpu_signal(gpus[0], 1), previous = start;

	for (int turn = 0; turn < 6; turn++) {
		struct gpu *gpu = gpus[turn % 2];
		hsa_barrier_and_packet_t barrier = barrier_packet(previous, NO_SIGNAL);
		hsa_kernel_dispatch_packet_t packet =
			map_packet(gpu, steps[turn % 2], word, word, 1);

		packet.completion_signal = previous = gpu_signal(gpus[0], 1);
		submit(gpu->queue, &barrier);
		submit(gpu->queue, &packet);
		expected = next_step(expected);
	}
	hsa_signal_store_screlease(start, 0);
	wait_for(previous, 0);
	assert_int_equal(*word, expected);
}

static void memory_locked_for_all_agents_serves_both(void **state)
{
	static uint32_t words[3];
	struct gpu *gpus[] = { *state, second };
	uint32_t *device;

	assert_success(hsa_amd_memory_lock(words, sizeof(words), NULL, 0, (void **)&device));
	for (size_t i = 0; i < COUNT_OF(gpus); i++)
		gpu_run(gpus[i],
			map_packet(gpus[i], load_step(gpus[i]), &device[i + 1], &device[i], 1));
	assert_success(hsa_amd_memory_unlock(words));
	assert_stepped(&words[1], &words[0], 2);
}

static void a_blocking_copy_between_gpus_needs_no_peer_access(void **state)
{
	struct gpu *first = *state;
	const uint32_t *words = noise_words(first, WORDS);

	assert_memory_equal(host_copy_of(second, vram_copy_of(second, vram_copy_of(first, words))),
			    words, BYTES);
}

static void a_kernel_reaches_a_peers_vram_once_it_is_allowed(void **state)
{
	struct gpu *first = *state;
	const uint32_t *in = noise_words(first, WORDS);
	uint32_t *vram = vram_copy_of(first, in);

	assert_false(can_access(second->agent, vram));
	if (!are_peers(first)) {
		assert_int_not_equal(hsa_amd_agents_allow_access(1, &second->agent, NULL, vram),
				     HSA_STATUS_SUCCESS);
		return;
	}
	assert_success(hsa_amd_agents_allow_access(1, &second->agent, NULL, vram));
	assert_true(can_access(second->agent, vram));
	gpu_run(second, map_packet(second, load_step(second), vram, vram, WORDS));
	assert_stepped(host_copy_of(first, vram), in, WORDS);
}

struct stop {
	void *buffer;
	hsa_agent_t owner;
};

/* Each copy depends on the one before it. */
static void copy_along(struct gpu *first, const struct stop *route, size_t count)
{
	hsa_signal_t previous = gpu_signal(first, 0);

	for (size_t i = 1; i < count; i++) {
		hsa_signal_t done = gpu_signal(first, 1);

		assert_success(hsa_amd_memory_async_copy(route[i].buffer, route[i].owner,
							 route[i - 1].buffer, route[i - 1].owner,
							 BYTES, 1, &previous, done));
		previous = done;
	}
	wait_for(previous, 0);
}

static void asynchronous_copies_go_from_gpu_to_gpu_and_back(void **state)
{
	struct gpu *first = *state;
	const uint32_t *words = noise_words(first, WORDS);
	struct stop source = { vram_copy_of(first, words), first->agent };
	struct stop middle = { gpu_allocate(second, second->vram, BYTES), second->agent };
	struct stop target = { gpu_allocate(first, first->vram, BYTES), first->agent };

	if (are_peers(first)) {
		const struct stop direct[] = { source, middle, target };

		for (size_t i = 0; i < COUNT_OF(direct); i++)
			share(first, direct[i].buffer);
		copy_along(first, direct, COUNT_OF(direct));
	} else {
		const struct stop through_host[] = {
			source, { share(first, gpu_host_buffer(first, BYTES)), first->cpu },
			middle, { share(first, gpu_host_buffer(first, BYTES)), first->cpu },
			target,
		};

		copy_along(first, through_host, COUNT_OF(through_host));
	}
	assert_memory_equal(host_copy_of(first, target.buffer), words, BYTES);
}

#define pair_test(function) cmocka_unit_test_setup_teardown(function, open_both, close_both)

static int two_gpu_tests(void)
{
	const struct CMUnitTest tests[] = {
		pair_test(one_executable_has_code_and_variables_on_each_gpu),
		pair_test(the_gpus_take_turns_through_signals),
		pair_test(memory_locked_for_all_agents_serves_both),
		pair_test(a_blocking_copy_between_gpus_needs_no_peer_access),
		pair_test(a_kernel_reaches_a_peers_vram_once_it_is_allowed),
		pair_test(asynchronous_copies_go_from_gpu_to_gpu_and_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int argc, char **argv)
{
	int (*const groups[])(void) = { two_gpu_tests };

	return run_groups(argc, argv, groups, COUNT_OF(groups));
}
