/*
 * The driver keeps three accounts: each GPU's VRAM, all GTT, and all resident system memory. GTT
 * counts in the last two, and an APU's VRAM that is really GTT in all three.
 */
#include "driver/budget.h"

#include "driver/memory.h"

#define PAGE_TABLE_RESERVE (8ULL << 20)
#define VRAM_BLOCK (2ULL << 20) /* VRAM_AVAILABLITY_ALIGN */

static bool counts_as_vram(const struct object *object)
{
	return object->kind == ALLOC_VRAM || object->stands_for_vram;
}

/* The free VRAM that the driver reports counts each buffer in whole units of this size. */
static uint64_t reported_unit(const struct device *device)
{
	return device->gpu->vram_is_gtt ? host_page() : VRAM_BLOCK;
}

void budget_account(const struct object *object, int64_t sign)
{
	uint64_t size = object->own.size, unit = reported_unit(object->owner);

	if (object->kind != ALLOC_VRAM)
		process->system_used += sign * size;
	if (object->kind == ALLOC_GTT)
		process->gtt_used += sign * size;
	if (counts_as_vram(object)) {
		object->owner->vram_used += sign * size;
		object->owner->vram_reported += sign * ((size + unit - 1) & ~(unit - 1));
	}
}

static uint64_t left_of(uint64_t limit, uint64_t used)
{
	return limit - smaller(used, limit);
}

static uint64_t vram_left(const struct device *device, uint64_t used)
{
	const struct gpu *gpu = device->gpu;
	bool tables_lie_elsewhere = is_linux_7_3() && gpu->vram_is_gtt && gpu->own_bytes;

	return left_of(gpu->vram_bytes, used + (tables_lie_elsewhere ? 0 : PAGE_TABLE_RESERVE));
}

uint64_t system_room(void)
{
	return left_of(run_machine()->resident_limit,
		       process->system_used + (process->xnack ? 0 : svm_bytes()));
}

static uint64_t gtt_room(void)
{
	return smaller(left_of(run_machine()->gtt_limit, process->gtt_used), system_room());
}

uint64_t budget_room(const struct object *object)
{
	uint64_t vram = vram_left(object->owner, object->owner->vram_used);

	if (object->kind == ALLOC_VRAM)
		return vram;
	if (object->kind == ALLOC_USERPTR)
		return system_room();
	return object->stands_for_vram ? smaller(vram, gtt_room()) : gtt_room();
}

int budget_refuse(const struct object *object)
{
	bool is_shared = object->owner->gpu->vram_is_gtt && object->kind == ALLOC_GTT;

	return refuse(ENOMEM, is_shared ? RULE_SHARED_BUDGET : NO_RULE,
		      "only %" PRIu64 " bytes are left", budget_room(object));
}

uint64_t budget_available_vram(const struct device *device)
{
	uint64_t bytes = vram_left(device, device->vram_reported);

	if (device->gpu->vram_is_gtt)
		bytes = smaller(bytes, gtt_room());
	return bytes & ~(reported_unit(device) - 1);
}
