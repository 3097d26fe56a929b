/*
 * A group lies within the SIMDs of one unit, whose waves share its slots, registers and LDS. The
 * rules are those of LLVM's AMDGPUBaseInfo.cpp.
 */
#include "isa/schedule/residency.h"
#include "isa/schedule/objects.h"

#include <limits.h>

#define BARRIERS_PER_COMPUTE_UNIT 16 /* LLVM, getMaxWorkGroupsPerCU */

/* The groups that so many compute units would hold, if only one of these things were scarce. */
static void count_groups(const struct isa_gpu *gpu, const struct kernel *kernel, unsigned units,
			 unsigned groups[LIMITS])
{
	const struct target *target = gpu->target;
	const struct family *family = target->family;
	const unsigned simds = SIMDS_PER_GROUP * units / family->sharing_units;
	const unsigned blocks =
		divide_up(kernel->vgpr_count * kernel->lanes / 64, target->vgpr_block);

	for (enum limit limit = 0; limit < LIMITS; limit++)
		groups[limit] = UINT_MAX;
	groups[LIMITED_BY_GROUP_SIZE] = gpu->config.waves_per_unit * units / kernel->group_waves;
	groups[LIMITED_BY_VGPRS] =
		simds * (target->simd_vgprs / target->vgpr_block / blocks) / kernel->group_waves;
	if (family->simd_sgprs)
		groups[LIMITED_BY_SGPRS] =
			simds * (family->simd_sgprs / kernel->sgpr_slots) / kernel->group_waves;
	if (kernel->lds_bytes)
		groups[LIMITED_BY_LDS] = units * target->lds_bytes / kernel->lds_bytes;
}

static enum limit tightest(const unsigned groups[LIMITS])
{
	enum limit found = 0;

	for (enum limit limit = 0; limit < LIMITS; limit++)
		if (groups[limit] < groups[found])
			found = limit;
	return found;
}

/* The launch has been accepted, so one group fits. */
static unsigned groups_that_fit(const unsigned groups[LIMITS])
{
	const unsigned fewest = groups[tightest(groups)];

	return fewest ? fewest : 1;
}

unsigned count_groups_per_xcc(const struct isa_gpu *gpu, const struct kernel *kernel)
{
	const unsigned sharing = gpu->target->family->sharing_units;
	unsigned groups[LIMITS];

	count_groups(gpu, kernel, sharing, groups);
	return groups_that_fit(groups) *
	       divide_up(gpu->config.compute_units, (uint64_t)gpu->config.xcc_count * sharing);
}

struct residency residency_of(const struct isa_gpu *gpu, const struct kernel *kernel)
{
	const unsigned sharing = gpu->target->family->sharing_units;
	const unsigned units = kernel->in_wgp_mode ? sharing : 1;
	struct residency residency = { .simds = SIMDS_PER_GROUP * units / sharing,
				       .slots = gpu->config.waves_per_unit * units };
	unsigned groups[LIMITS];

	count_groups(gpu, kernel, units, groups);
	/* A group of one wave takes no barrier. */
	if (kernel->group_waves > 1)
		groups[LIMITED_BY_GROUP_SIZE] = smaller_of(groups[LIMITED_BY_GROUP_SIZE],
							   BARRIERS_PER_COMPUTE_UNIT * units);
	residency.waves = groups_that_fit(groups) * kernel->group_waves;
	if (residency.waves < residency.slots)
		residency.limit = tightest(groups);
	return residency;
}
