/* The API's asynchronous copies: checks their arguments, and finds out where their bytes are. */
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/copy/copy.h"
#include "runtime/queue/profiling.h"

static hsa_status_t locate_side(struct copy_side *side, const char *start,
				hsa_access_permission_t use, const struct copy *copy)
{
	size_t size, last_slice;

	if (__builtin_mul_overflow(copy->rows - 1, side->row_pitch, &size) ||
	    __builtin_mul_overflow(copy->slices - 1, side->slice_pitch, &last_slice) ||
	    __builtin_add_overflow(size, last_slice, &size) ||
	    __builtin_add_overflow(size, copy->width, &size))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot copy at %p: the pitches reach beyond every address", start);
	return memory_locate(start, size, use, &side->at);
}

hsa_status_t copy_order_check(const char *caller, const struct copy_order *order)
{
	REQUIRE_FOR(caller, order->after || order->after_count == 0, "dep_signals",
		    "not be NULL if there are any");
	REQUIRE_HANDLE_FOR(caller, order->completion, SIGNAL, "completion_signal");
	for (uint32_t i = 0; i < order->after_count; i++)
		REQUIRE_HANDLE_FOR(caller, signal_from_handle(order->after[i]), SIGNAL,
				   "dep_signals");
	return HSA_STATUS_SUCCESS;
}

hsa_status_t async_copy_create(const struct copy *copy, const struct copy_order *order,
			       struct async_copy **result)
{
	struct async_copy *async =
		malloc(sizeof(*async) + (order->after_count + (size_t)1) * sizeof(struct signal *));

	if (!async)
		return fail_for_memory("start a copy");
	*async = (struct async_copy){ *copy, .is_timed = profiling_times_copies(),
				      .completion = order->completion,
				      .after_count = order->after_count };
	signal_retain(async->completion);
	for (uint32_t i = 0; i < order->after_count; i++) {
		async->after[i] = signal_from_handle(order->after[i]);
		signal_retain(async->after[i]);
	}
	*result = async;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t start_copy(const char *caller, struct copy *copy, void *to, const void *from,
			       const struct copy_order *order, bool insists_on_sdma)
{
	struct async_copy *async;

	TRY(copy_order_check(caller, order));
	/* As in ROCr, a copy of nothing leaves the signal alone. */
	if (!copy->width || !copy->rows || !copy->slices)
		return HSA_STATUS_SUCCESS;
	TRY(locate_side(&copy->to, to, HSA_ACCESS_PERMISSION_WO, copy));
	TRY(locate_side(&copy->from, from, HSA_ACCESS_PERMISSION_RO, copy));
	TRY(async_copy_create(copy, order, &async));
	async->insists_on_sdma = insists_on_sdma;
	return async_copy_start(async);
}

static hsa_status_t start_linear_copy(const char *caller, void *dst, hsa_agent_t dst_agent,
				      const void *src, hsa_agent_t src_agent, size_t size,
				      const struct copy_order *order, bool insists_on_sdma)
{
	struct copy copy = { .width = size, .rows = 1, .slices = 1 };

	REQUIRE_HANDLE_FOR(caller, agent_from_handle(dst_agent), AGENT, "dst_agent");
	REQUIRE_HANDLE_FOR(caller, agent_from_handle(src_agent), AGENT, "src_agent");
	REQUIRE_FOR(caller, dst, "dst", NOT_NULL);
	REQUIRE_FOR(caller, src, "src", NOT_NULL);
	return start_copy(caller, &copy, dst, src, order, insists_on_sdma);
}

/* The engine is a hint that we need not follow, since no copy waits for another that it does not
 * name. */
hsa_status_t
hsa_amd_memory_async_copy_on_engine(void *dst, hsa_agent_t dst_agent, const void *src,
				    hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
				    const hsa_signal_t *dep_signals, hsa_signal_t completion_signal,
				    hsa_amd_sdma_engine_id_t engine_id, bool force_copy_on_sdma)
{
	struct copy_order order = { dep_signals, num_dep_signals,
				    signal_from_handle(completion_signal) };

	REQUIRE_INIT();
	REQUIRE(is_power_of_two(engine_id), "engine_id", "be the bit of one engine");
	return start_linear_copy(__func__, dst, dst_agent, src, src_agent, size, &order,
				 force_copy_on_sdma);
}

hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src,
				       hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
				       const hsa_signal_t *dep_signals,
				       hsa_signal_t completion_signal)
{
	struct copy_order order = { dep_signals, num_dep_signals,
				    signal_from_handle(completion_signal) };

	return start_linear_copy(__func__, dst, dst_agent, src, src_agent, size, &order, false);
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t dst_agent, hsa_agent_t src_agent,
					       uint32_t *engine_ids_mask)
{
	const struct agent *source = gpu_from_handle(src_agent);
	const struct agent *gpu = source ? source : gpu_from_handle(dst_agent);

	REQUIRE_HANDLE(agent_from_handle(dst_agent), AGENT, "dst_agent");
	REQUIRE_HANDLE(agent_from_handle(src_agent), AGENT, "src_agent");
	REQUIRE_HANDLE(gpu && dst_agent.handle != src_agent.handle, AGENT, "dst_agent");
	REQUIRE_POINTER(engine_ids_mask);
	*engine_ids_mask =
		HSA_AMD_SDMA_ENGINE_0 | (gpu->node->sdma_engines > 1 ? HSA_AMD_SDMA_ENGINE_1 : 0);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_get_preferred_copy_engine(hsa_agent_t dst_agent, hsa_agent_t src_agent,
						      uint32_t *recommended_ids_mask)
{
	REQUIRE_HANDLE(agent_from_handle(dst_agent), AGENT, "dst_agent");
	REQUIRE_HANDLE(agent_from_handle(src_agent), AGENT, "src_agent");
	REQUIRE_POINTER(recommended_ids_mask);
	return ANSWER(recommended_ids_mask, uint32_t, 0);
}

/* A box must stay within its rows and its slices, which the API wants aligned as SDMA does. */
static bool box_fits(const hsa_pitched_ptr_t *array, const hsa_dim3_t *offset,
		     const hsa_dim3_t *range)
{
	if (((uintptr_t)array->base | array->pitch | array->slice) % 4)
		return false;
	if (!array->base || !array->pitch || (uint64_t)offset->x + range->x > array->pitch)
		return false;
	return array->slice ? (uint64_t)offset->y + range->y <= array->slice / array->pitch
			    : range->z <= 1;
}

#define BOX_RULE \
	"hold the whole range at its offset, with a base, a pitch and a slice that are multiples of 4"

static char *corner_of(const hsa_pitched_ptr_t *array, const hsa_dim3_t *offset)
{
	return (char *)array->base + offset->x + offset->y * array->pitch +
	       offset->z * array->slice;
}

hsa_status_t
hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *dst, const hsa_dim3_t *dst_offset,
			       const hsa_pitched_ptr_t *src, const hsa_dim3_t *src_offset,
			       const hsa_dim3_t *range, hsa_agent_t copy_agent,
			       hsa_amd_copy_direction_t dir, uint32_t num_dep_signals,
			       const hsa_signal_t *dep_signals, hsa_signal_t completion_signal)
{
	struct copy_order order = { dep_signals, num_dep_signals,
				    signal_from_handle(completion_signal) };

	REQUIRE_HANDLE(gpu_from_handle(copy_agent), AGENT, "copy_agent");
	REQUIRE_POINTER(dst);
	REQUIRE_POINTER(dst_offset);
	REQUIRE_POINTER(src);
	REQUIRE_POINTER(src_offset);
	REQUIRE_POINTER(range);
	REQUIRE(dir != hsaHostToHost, "dir", "have a GPU on at least one side");
	REQUIRE(box_fits(dst, dst_offset, range), "dst", BOX_RULE);
	REQUIRE(box_fits(src, src_offset, range), "src", BOX_RULE);

	struct copy copy = {
		.to = { .row_pitch = dst->pitch, .slice_pitch = dst->slice },
		.from = { .row_pitch = src->pitch, .slice_pitch = src->slice },
		.width = range->x,
		.rows = range->y,
		.slices = range->z,
	};

	return start_copy(__func__, &copy, corner_of(dst, dst_offset), corner_of(src, src_offset),
			  &order, true);
}
