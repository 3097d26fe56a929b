/* Batches of copies. */
#include <string.h>

#include "hsa/api/extended/groups.h"

#define WORDS 1000
#define SIZE (WORDS * sizeof(uint32_t))
#define ENTRIES 9

static hsa_amd_memory_copy_op_t single_copy(struct gpu *gpu, void *to, void *from)
{
	return (hsa_amd_memory_copy_op_t){ .version = HSA_AMD_MEMORY_COPY_OP_VERSION,
					   .completion_signal = gpu_signal(gpu, 1),
					   .src = from,
					   .src_agent = gpu->agent,
					   .dst_agent = gpu->agent,
					   .dst = to,
					   .size = SIZE };
}

static void *vram_with(struct gpu *gpu, const void *bytes)
{
	void *buffer = gpu_allocate(gpu, gpu->vram, SIZE);

	assert_success(hsa_memory_copy(buffer, bytes, SIZE));
	return buffer;
}

static void assert_holds(const void *buffer, const void *expected, size_t size)
{
	char seen[SIZE];

	assert_success(hsa_memory_copy(seen, buffer, size));
	assert_memory_equal(seen, expected, size);
}

/* They go up, down and within the GPU in turn, and so on different engines. */
struct lists {
	void *to[ENTRIES], *from[ENTRIES];
	const uint32_t *old_to[ENTRIES], *old_from[ENTRIES];
	hsa_agent_t agents[ENTRIES];
	size_t sizes[ENTRIES];
};

static void *place_noise(struct gpu *gpu, bool is_on_host, const uint32_t **noise)
{
	*noise = noise_words(gpu, WORDS);
	return is_on_host ? memcpy(gpu_host_buffer(gpu, SIZE), *noise, SIZE)
			  : vram_with(gpu, *noise);
}

static hsa_amd_memory_copy_op_t many_copies(struct gpu *gpu, struct lists *lists)
{
	hsa_amd_memory_copy_op_t operation = single_copy(gpu, lists->to, lists->from);

	for (size_t i = 0; i < ENTRIES; i++) {
		lists->from[i] = place_noise(gpu, i % 3 == 0, &lists->old_from[i]);
		lists->to[i] = place_noise(gpu, i % 3 == 1, &lists->old_to[i]);
		lists->agents[i] = i % 3 == 1 ? gpu->cpu : gpu->agent;
		lists->sizes[i] = SIZE - 1 - i;
	}
	operation.num_entries = ENTRIES;
	operation.dst_agent_list = lists->agents;
	operation.size_list = lists->sizes;
	return operation;
}

static void each_operation_waits_and_then_counts_once(void **state)
{
	struct gpu *gpu = *state;
	uint32_t *from = noise_words(gpu, WORDS), *to = noise_words(gpu, WORDS);
	hsa_signal_t go = gpu_signal(gpu, 1), done = gpu_signal(gpu, 5);
	struct lists lists;
	hsa_amd_memory_copy_op_t batch[] = { many_copies(gpu, &lists), single_copy(gpu, to, from) };

	batch[0].completion_signal = batch[1].completion_signal = done;
	assert_success(hsa_amd_memory_async_batch_copy(batch, COUNT_OF(batch), 1, &go));
	memset(batch, 0, sizeof(batch));
	assert_stays_at(done, 5);
	assert_holds(lists.to[0], lists.old_to[0], SIZE);
	hsa_signal_store_screlease(go, 0);
	wait_for(done, 3);
	assert_memory_equal(to, from, SIZE);
	for (size_t i = 0; i < ENTRIES; i++) {
		size_t size = lists.sizes[i];

		assert_holds(lists.to[i], lists.old_from[i], size);
		assert_holds((char *)lists.to[i] + size, (const char *)lists.old_to[i] + size,
			     SIZE - size);
	}
	assert_stays_at(done, 3);
}

static void a_broadcast_reaches_every_target(void **state)
{
	struct gpu *gpu = *state;
	struct lists lists;
	hsa_amd_memory_copy_op_t operation = many_copies(gpu, &lists);

	operation.type = HSA_AMD_MEMORY_COPY_OP_LINEAR_BROADCAST;
	operation.src = lists.from[1];
	operation.size = SIZE;
	assert_success(hsa_amd_memory_async_batch_copy(&operation, 1, 0, NULL));
	wait_for(operation.completion_signal, 0);
	for (size_t i = 0; i < ENTRIES; i++)
		assert_holds(lists.to[i], lists.old_from[1], SIZE);
}

static void a_swap_exchanges_both_sides(void **state)
{
	struct gpu *gpu = *state;
	const uint32_t *left = noise_words(gpu, WORDS), *right = noise_words(gpu, WORDS);
	struct lists lists;
	hsa_amd_memory_copy_op_t batch[] = {
		many_copies(gpu, &lists),
		single_copy(gpu, vram_with(gpu, left), vram_with(gpu, right)),
	};

	batch[0].type = batch[1].type = HSA_AMD_MEMORY_COPY_OP_LINEAR_SWAP;
	batch[1].dst_size = SIZE;
	assert_success(hsa_amd_memory_async_batch_copy(batch, COUNT_OF(batch), 0, NULL));
	wait_for(batch[0].completion_signal, 0);
	wait_for(batch[1].completion_signal, 0);
	assert_holds(batch[1].dst, right, SIZE);
	assert_holds(batch[1].src, left, SIZE);
	for (size_t i = 0; i < ENTRIES; i++) {
		assert_holds(lists.to[i], lists.old_from[i], lists.sizes[i]);
		assert_holds(lists.from[i], lists.old_to[i], lists.sizes[i]);
	}
}

static void one_bad_operation_keeps_all_from_starting(void **state)
{
	static const hsa_status_t statuses[] = {
		HSA_STATUS_ERROR_INVALID_ARGUMENT, HSA_STATUS_ERROR_INVALID_ARGUMENT,
		HSA_STATUS_ERROR_INVALID_ARGUMENT, HSA_STATUS_ERROR_INVALID_ARGUMENT,
		HSA_STATUS_ERROR_INVALID_ARGUMENT, HSA_STATUS_ERROR_INVALID_ARGUMENT,
		HSA_STATUS_ERROR_INVALID_ARGUMENT, HSA_STATUS_ERROR_INVALID_SIGNAL,
		HSA_STATUS_ERROR_INVALID_AGENT,	   (hsa_status_t)HSA_STATUS_ERROR_NOT_SUPPORTED,
	};
	struct gpu *gpu = *state;
	const uint32_t *old = noise_words(gpu, WORDS);
	hsa_amd_memory_copy_op_t good =
		single_copy(gpu, vram_with(gpu, old), noise_words(gpu, WORDS));
	hsa_amd_memory_copy_op_t bad[COUNT_OF(statuses)];

	for (size_t i = 0; i < COUNT_OF(bad); i++)
		bad[i] = good;
	bad[0].version = 2;
	bad[1].dst = NULL;
	bad[2].size = 1000 * SIZE;
	bad[3].type = HSA_AMD_MEMORY_COPY_OP_LINEAR_BROADCAST;
	bad[4].type = HSA_AMD_MEMORY_COPY_OP_LINEAR_SWAP;
	bad[5].type = 6;
	bad[6].num_entries = 1;
	bad[6].size_list = NULL;
	bad[7].completion_signal = NO_SIGNAL;
	bad[8].dst_agent = NO_AGENT;
	bad[9].type = HSA_AMD_MEMORY_COPY_OP_LINEAR_INDIRECT_SRC;
	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		const hsa_amd_memory_copy_op_t batch[] = { good, bad[i] };

		assert_status(hsa_amd_memory_async_batch_copy(batch, 2, 0, NULL), statuses[i]);
	}
	assert_error(hsa_amd_memory_async_batch_copy(&good, 0, 0, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_async_batch_copy(&good, 1, 1, NULL), INVALID_ARGUMENT);
	assert_stays_at(good.completion_signal, 1);
	assert_holds(good.dst, old, SIZE);
}

int batch_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_operation_waits_and_then_counts_once),
		cmocka_unit_test(a_broadcast_reaches_every_target),
		cmocka_unit_test(a_swap_exchanges_both_sides),
		cmocka_unit_test(one_bad_operation_keeps_all_from_starting),
	};

	/* ROCr 6.3.3 lacks the call. */
	return on_rocr() ? 0 : cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
