/* Kernels that leave the choice of instructions to the compiler. */
#include "work.h"

#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define SHARED static __attribute__((address_space(3), loader_uninitialized))

static void synchronise(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

static uint32_t item_number(void)
{
	return __builtin_amdgcn_workgroup_id_x() * GROUP_SIZE + __builtin_amdgcn_workitem_id_x();
}

KERNEL work(uint64_t *results)
{
	results[item_number()] = all_work(item_number(), __builtin_amdgcn_workgroup_id_x());
}

/* Each item reads what others of its group wrote to LDS, and all add to one total. */
KERNEL share(uint64_t *results, uint64_t *total)
{
	SHARED uint8_t bytes[GROUP_SIZE + 8];
	SHARED uint32_t sum;
	const uint32_t place = __builtin_amdgcn_workitem_id_x();

	bytes[place] = (uint8_t)mix(item_number(), 1);
	if (place < 8)
		bytes[GROUP_SIZE + place] = 0;
	if (place == 0)
		sum = 0;
	synchronise();
	__atomic_fetch_add(&sum, place, __ATOMIC_RELAXED);
	synchronise();
	results[item_number()] = walk((const uint8_t *)&bytes[GROUP_SIZE - 1 - place], 8) + sum;
	__atomic_fetch_add(total, (uint64_t)item_number() << 20, __ATOMIC_RELAXED);
}

/* For groups of 5 by 4 by 3 in a grid that is at most 16 by 16 wide. */
KERNEL count_visits(uint32_t *visits)
{
	const uint32_t x = __builtin_amdgcn_workgroup_id_x() * 5 + __builtin_amdgcn_workitem_id_x();
	const uint32_t y = __builtin_amdgcn_workgroup_id_y() * 4 + __builtin_amdgcn_workitem_id_y();
	const uint32_t z = __builtin_amdgcn_workgroup_id_z() * 3 + __builtin_amdgcn_workitem_id_z();

	__atomic_fetch_add(&visits[(z * 16 + y) * 16 + x], 1, __ATOMIC_RELAXED);
}
