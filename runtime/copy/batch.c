/*
 * Batches of copies. An operation may hold many copies and decrements its signal once, so all but
 * its last count down a signal of ours, for which the last one waits.
 */
#include "runtime/base/api.h"
#include "runtime/copy/copy.h"
#include "runtime/signal/worker.h"

static_assert(sizeof(hsa_amd_memory_copy_op_t) == 128, "ROCr's ABI");

static const char caller[] = "hsa_amd_memory_async_batch_copy";

static uint32_t count_copies(const hsa_amd_memory_copy_op_t *operation)
{
	return operation->num_entries ? operation->num_entries : operation->size != 0;
}

static hsa_status_t read_copy(const hsa_amd_memory_copy_op_t *operation, uint32_t index,
			      struct copy *copy)
{
	bool has_targets = operation->num_entries;
	bool has_sources =
		has_targets && operation->type != HSA_AMD_MEMORY_COPY_OP_LINEAR_BROADCAST;
	const void *to = has_targets ? operation->dst_list[index] : operation->dst;
	const void *from = has_sources ? operation->src_list[index] : operation->src;
	hsa_agent_t target = has_targets ? operation->dst_agent_list[index] : operation->dst_agent;

	*copy = (struct copy){ .width = has_sources ? operation->size_list[index] : operation->size,
			       .rows = 1,
			       .slices = 1 };
	REQUIRE_HANDLE_FOR(caller, agent_from_handle(target), AGENT, "copy_ops");
	REQUIRE_FOR(caller, to && from && copy->width, "copy_ops",
		    "have two addresses and a size above 0 for each copy");

	bool is_swap = operation->type == HSA_AMD_MEMORY_COPY_OP_LINEAR_SWAP;

	TRY(memory_locate(to, copy->width,
			  is_swap ? HSA_ACCESS_PERMISSION_RW : HSA_ACCESS_PERMISSION_WO,
			  &copy->to.at));
	return memory_locate(from, copy->width,
			     is_swap ? HSA_ACCESS_PERMISSION_RW : HSA_ACCESS_PERMISSION_RO,
			     &copy->from.at);
}

static hsa_status_t check_operation(const hsa_amd_memory_copy_op_t *operation)
{
	bool is_single = !operation->num_entries;
	bool is_swap = operation->type == HSA_AMD_MEMORY_COPY_OP_LINEAR_SWAP;
	uint64_t unknown = operation->type > HSA_AMD_MEMORY_COPY_OP_LINEAR_SWAP;
	struct copy copy;

	REQUIRE_FOR(caller, operation->version == HSA_AMD_MEMORY_COPY_OP_VERSION, "copy_ops",
		    "each have version 1");
	REQUIRE_FOR(caller, operation->type <= HSA_AMD_MEMORY_COPY_OP_LINEAR_INDIRECT_SRCDST,
		    "copy_ops", "each have one of the six types of copy");
	for (size_t i = 0; i < ARRAY_SIZE(operation->reserved); i++)
		unknown |= operation->reserved[i];
	if (unknown)
		return fail(
			HSA_STATUS_ERROR_NOT_SUPPORTED,
			"cannot start a batch of copies: one is indirect, or has a word to wait for or to "
			"write, which no supported GPU's copy engine can do\nUse signals, and plain addresses");
	REQUIRE_HANDLE_FOR(caller, agent_from_handle(operation->src_agent), AGENT, "copy_ops");
	REQUIRE_FOR(caller, operation->dst_size == (is_swap && is_single ? operation->src_size : 0),
		    "copy_ops", "have two equal sizes for a single swap, and only one otherwise");
	REQUIRE_FOR(caller,
		    is_single ? operation->type != HSA_AMD_MEMORY_COPY_OP_LINEAR_BROADCAST
			      : operation->src && operation->dst && operation->dst_agent_list &&
					operation->size_list,
		    "copy_ops",
		    "have all their lists where they have entries, as a broadcast must");
	for (uint32_t i = 0; i < count_copies(operation); i++)
		TRY(read_copy(operation, i, &copy));
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t start_entry(const hsa_amd_memory_copy_op_t *operation, uint32_t index,
				const struct copy_order *order, struct signal *also_after)
{
	struct async_copy *async;
	struct copy copy;

	TRY(read_copy(operation, index, &copy));
	TRY(async_copy_create(&copy, order, &async));
	async->is_swap = operation->type == HSA_AMD_MEMORY_COPY_OP_LINEAR_SWAP;
	if (also_after) {
		signal_retain(also_after);
		async->after[async->after_count++] = also_after;
	}
	return async_copy_start(async);
}

static void release_signal(void *signal)
{
	signal_release(signal);
}

static bool pass_on_failure(int64_t count, void *completion)
{
	if (count < 0)
		signal_store(completion, -1);
	signal_release(completion);
	return false;
}

/* A copy that fails late makes the count negative, and then the last one never starts. */
static hsa_status_t watch_for_failure(struct signal *count, struct signal *completion)
{
	struct job job = {
		{ count, HSA_SIGNAL_CONDITION_LT, 1 }, pass_on_failure, completion, release_signal
	};

	signal_retain(completion);

	hsa_status_t status = worker_add(COPY_WORKER, &job);

	if (status != HSA_STATUS_SUCCESS)
		signal_release(completion);
	return status;
}

static hsa_status_t start_operation(const hsa_amd_memory_copy_op_t *operation,
				    const struct copy_order *order)
{
	uint32_t last = count_copies(operation) - 1;
	struct copy_order others = { order->after, order->after_count, NULL };
	hsa_status_t status = HSA_STATUS_SUCCESS;

	if (last)
		TRY(signal_create(last, SIGNAL_FOR_SLEEPERS, &others.completion));
	for (uint32_t i = 0; i < last && status == HSA_STATUS_SUCCESS; i++)
		status = start_entry(operation, i, &others, NULL);
	if (last && status == HSA_STATUS_SUCCESS)
		status = watch_for_failure(others.completion, order->completion);
	if (status == HSA_STATUS_SUCCESS)
		status = start_entry(operation, last, order, others.completion);
	signal_release(others.completion);
	return status;
}

hsa_status_t hsa_amd_memory_async_batch_copy(const hsa_amd_memory_copy_op_t *copy_ops,
					     uint32_t num_copy_ops, uint32_t num_dep_signals,
					     const hsa_signal_t *dep_signals)
{
	struct copy_order order = { dep_signals, num_dep_signals, NULL };

	REQUIRE_INIT();
	REQUIRE_POINTER(copy_ops);
	REQUIRE(num_copy_ops > 0, "num_copy_ops", NOT_ZERO);
	for (uint32_t i = 0; i < num_copy_ops; i++) {
		order.completion = signal_from_handle(copy_ops[i].completion_signal);
		TRY(check_operation(&copy_ops[i]));
		TRY(copy_order_check(__func__, &order));
	}
	for (uint32_t i = 0; i < num_copy_ops; i++) {
		order.completion = signal_from_handle(copy_ops[i].completion_signal);
		if (count_copies(&copy_ops[i]))
			TRY(start_operation(&copy_ops[i], &order));
	}
	return HSA_STATUS_SUCCESS;
}
