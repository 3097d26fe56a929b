/*
 * Asynchronous copies. One that a GPU's SDMA engine can do goes there. The rest wait for their
 * dependencies on the copy worker, which then does them with the CPU or the copy kernel.
 */
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/copy/sdma.h"
#include "runtime/queue/profiling.h"
#include "runtime/signal/worker.h"

struct slow_copy {
	struct copy copy;
	struct signal *completion;
	bool is_timed;
	uint32_t after_count; /* the signals that it has yet to see at 0 */
	struct signal *after[];
};

static void drop_slow_copy(struct slow_copy *slow)
{
	while (slow->after_count)
		signal_release(slow->after[--slow->after_count]);
	signal_release(slow->completion);
	free(slow);
}

static bool advance_slow_copy(int64_t value, void *argument);

/* Has the worker come back once the last dependency that is left has reached 0. */
static hsa_status_t schedule_slow_copy(struct slow_copy *slow)
{
	struct signal *next = slow->after_count ? slow->after[slow->after_count - 1] : NULL;
	struct job job = { { next, HSA_SIGNAL_CONDITION_EQ, 0 }, advance_slow_copy, slow, free };
	hsa_status_t status = worker_add(COPY_WORKER, &job);

	if (status != HSA_STATUS_SUCCESS)
		drop_slow_copy(slow);
	return status;
}

static hsa_status_t complete_slow_copy(struct slow_copy *slow)
{
	uint64_t start = system_timestamp();

	TRY(copy_now(&slow->copy));
	if (slow->is_timed) {
		slow->completion->copy_start = start;
		slow->completion->copy_end = system_timestamp();
		slow->completion->copy_timer = agent_at(0);
	}
	signal_decrement(slow->completion);
	return HSA_STATUS_SUCCESS;
}

/* The caller has long returned, so a failure shows as HSA has it: in a negative signal. */
static bool advance_slow_copy(int64_t value, void *argument)
{
	struct slow_copy *slow = argument;
	struct signal *completion = slow->completion;
	hsa_status_t status;

	(void)value;
	signal_retain(completion);
	if (slow->after_count)
		signal_release(slow->after[--slow->after_count]);
	if (slow->after_count) {
		status = schedule_slow_copy(slow);
	} else {
		status = complete_slow_copy(slow);
		drop_slow_copy(slow);
	}
	if (status != HSA_STATUS_SUCCESS) {
		failure_prefix(last_failure(), "an asynchronous copy has failed: ");
		if (FIRST_TIME())
			log_failure(HSALITE_LEVEL_ERROR, last_failure());
		signal_store(completion, -1);
	}
	signal_release(completion);
	return false;
}

static hsa_status_t start_slow_copy(const struct copy *copy, const struct copy_order *order)
{
	struct slow_copy *slow =
		malloc(sizeof(*slow) + order->after_count * sizeof(struct signal *));

	if (!slow)
		return fail_for_memory("start a copy");
	*slow = (struct slow_copy){ *copy, order->completion, profiling_times_copies(),
				    order->after_count };
	signal_retain(slow->completion);
	for (uint32_t i = 0; i < order->after_count; i++) {
		slow->after[i] = signal_from_handle(order->after[i]);
		signal_retain(slow->after[i]);
	}
	return schedule_slow_copy(slow);
}

/*
 * The addresses decide, and not the agents that the caller names: LLVM's OpenMP names the GPU for
 * both sides of every copy. Within one GPU, a kernel is many times faster than SDMA.
 */
static struct agent *choose_engine_owner(const struct copy *copy, bool insists_on_sdma)
{
	const struct location *to = &copy->to.at, *from = &copy->from.at;

	if (from->vram_of == to->vram_of && !insists_on_sdma)
		return NULL;
	if (from->vram_of && can_reach(from->vram_of, to))
		return from->vram_of;
	if (to->vram_of && can_reach(to->vram_of, from))
		return to->vram_of;
	return NULL;
}

static hsa_status_t locate_side(struct copy_side *side, const char *start, const struct copy *copy)
{
	size_t size, last_slice;

	if (__builtin_mul_overflow(copy->rows - 1, side->row_pitch, &size) ||
	    __builtin_mul_overflow(copy->slices - 1, side->slice_pitch, &last_slice) ||
	    __builtin_add_overflow(size, last_slice, &size) ||
	    __builtin_add_overflow(size, copy->width, &size))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot copy at %p: the pitches reach beyond every address", start);
	return memory_locate(start, size, &side->at);
}

static hsa_status_t start_copy(const char *caller, struct copy *copy, void *to, const void *from,
			       const struct copy_order *order, bool insists_on_sdma)
{
	REQUIRE_FOR(caller, order->after || order->after_count == 0, "dep_signals",
		    "not be NULL if there are any");
	REQUIRE_HANDLE_FOR(caller, order->completion, SIGNAL, "completion_signal");
	for (uint32_t i = 0; i < order->after_count; i++)
		REQUIRE_HANDLE_FOR(caller, signal_from_handle(order->after[i]), SIGNAL,
				   "dep_signals");
	/* As in ROCr, a copy of nothing leaves the signal alone. */
	if (!copy->width || !copy->rows || !copy->slices)
		return HSA_STATUS_SUCCESS;
	TRY(locate_side(&copy->to, to, copy));
	TRY(locate_side(&copy->from, from, copy));

	struct agent *gpu = choose_engine_owner(copy, insists_on_sdma);
	struct sdma *engine =
		gpu ? sdma_for(gpu, copy->from.at.vram_of ? SDMA_OUT : SDMA_IN) : NULL;

	return engine ? sdma_copy(engine, copy, order) : start_slow_copy(copy, order);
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

/* The engine is a hint that we need not follow: each GPU has one queue for each direction. */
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
