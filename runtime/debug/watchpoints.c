/* Watchpoints: each takes one of the address watches of every GPU. */
#include <inttypes.h>

#include "runtime/debug/session.h"

static struct watchpoint {
	uint64_t point; /* 0 if it is free */
	size_t gpu_count;
	uint32_t ids[KFD_MAX_DEVICES]; /* by the GPU's index */
} watchpoints[KFD_WATCHES];

bool has_watchpoints(void)
{
	for (size_t i = 0; i < KFD_WATCHES; i++)
		if (watchpoints[i].point)
			return true;
	return false;
}

uint64_t watchpoint_of(const struct wave *wave)
{
	for (const struct watchpoint *watch = watchpoints; watch < watchpoints + KFD_WATCHES;
	     watch++)
		for (size_t i = 0; i < watch->gpu_count; i++)
			if (gpu_at(i) == wave->queue->gpu &&
			    saved_wave_has_hit_watch(&wave->saved, watch->ids[i]))
				return watch->point;
	return 0;
}

bool watchpoints_remove(uint64_t point)
{
	bool found = false;

	for (struct watchpoint *watch = watchpoints; watch < watchpoints + KFD_WATCHES; watch++) {
		if (point && watch->point != point)
			continue;
		for (size_t i = 0; i < watch->gpu_count; i++)
			kfd_debug_unwatch(gpu_at(i)->device, watch->ids[i]);
		*watch = (struct watchpoint){ 0 };
		found = true;
	}
	return found;
}

static hsa_status_t arm_watchpoint(struct watchpoint *watch, uint64_t address, uint64_t size,
				   enum kfd_watch_mode mode)
{
	for (const struct agent *gpu; (gpu = gpu_at(watch->gpu_count)); watch->gpu_count++) {
		uint64_t block = KFD_SMALLEST_WATCH(gpu->node->debug_properties);

		while (block <= KFD_LARGEST_WATCH && address % block + size > block)
			block *= 2;
		if (block > KFD_LARGEST_WATCH)
			return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
				    "cannot watch %" PRIu64 " bytes at %#" PRIx64
				    ": they must lie in "
				    "one aligned GiB\nWatch fewer",
				    size, address);
		if (kfd_debug_watch(gpu->device, address - address % block, block, mode,
				    &watch->ids[watch->gpu_count]))
			return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot watch on %s: %s",
				    gpu->label, kfd_error());
	}
	/* Waves that are under way get the watch's enable bit when their queue next resumes. */
	return catch_up();
}

hsa_status_t hsalite_debug_watch(hsalite_debug *session, uint64_t address, uint64_t size,
				 hsalite_watch_kind kind, uint64_t *point)
{
	static const enum kfd_watch_mode modes[] = { KFD_WATCH_WRITES, KFD_WATCH_READS,
						     KFD_WATCH_ALL };
	struct watchpoint *watch = watchpoints;

	ENTER(session);
	REQUIRE(size > 0, "size", NOT_ZERO);
	REQUIRE(size <= KFD_LARGEST_WATCH, "size", "be at most 1 GiB");
	REQUIRE(kind <= HSALITE_WATCH_ALL, "kind", "be one of the three kinds of watch");
	REQUIRE_POINTER(point);
	while (watch->point)
		if (++watch == watchpoints + KFD_WATCHES)
			return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
				    "cannot watch %#" PRIx64
				    ": the hardware's %d watchpoints are all "
				    "in use\nRemove one",
				    address, KFD_WATCHES);
	watch->point = debugger.last_point + 1;

	hsa_status_t status = arm_watchpoint(watch, address, size, modes[kind]);

	if (status == HSA_STATUS_SUCCESS)
		*point = ++debugger.last_point;
	else
		watchpoints_remove(watch->point);
	return status;
}
