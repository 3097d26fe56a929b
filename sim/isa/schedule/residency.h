/* How many work-groups of a kernel a GPU holds at once, and why no more. For any thread. */
#ifndef SIM_ISA_SCHEDULE_RESIDENCY_H
#define SIM_ISA_SCHEDULE_RESIDENCY_H

#include <stdint.h>

#define SIMDS_PER_GROUP 4 /* a compute unit of gfx9, or a work-group processor of RDNA */

struct isa_gpu;
struct kernel;

enum limit {
	LIMITED_BY_NOTHING, /* every wave slot is filled */
	LIMITED_BY_GROUP_SIZE,
	LIMITED_BY_VGPRS,
	LIMITED_BY_SGPRS,
	LIMITED_BY_LDS,
	LIMITS
};

/* Of the SIMDs that one work-group may spread over. */
struct residency {
	uint32_t simds;
	uint32_t slots;
	uint32_t waves;
	enum limit limit;
};

/* What the scheduler admits. HIP's occupancy calls answer the same, and grids rely on that. */
unsigned count_groups_per_xcc(const struct isa_gpu *gpu, const struct kernel *kernel);

/* What hardware would hold, which also has only so many barriers, and a CU mode. */
struct residency residency_of(const struct isa_gpu *gpu, const struct kernel *kernel);

#endif
