/* A barrier for a whole grid, by the means that ROCm's device library uses on each family. */
#include "grid.h"

#include "device.h"

#if defined(__gfx942__) || defined(__gfx950__) || defined(__GFX11__) || defined(__GFX12__)

KERNEL void prepare(struct rotation_args args)
{
	*args.arrivals = 0;
}

static void meet_other_groups(const struct rotation_args *args, uint32_t meeting)
{
	__atomic_fetch_add(args->arrivals, 1, __ATOMIC_RELAXED);
	while (__atomic_load_n(args->arrivals, __ATOMIC_RELAXED) < meeting * args->groups)
		__builtin_amdgcn_s_sleep(1);
}

#else

KERNEL void prepare(struct rotation_args args)
{
	__builtin_amdgcn_ds_gws_init(args.groups - 1, 0);
}

static void meet_other_groups(const struct rotation_args *args, uint32_t meeting)
{
	(void)meeting;
	__builtin_amdgcn_ds_gws_barrier(args->groups - 1, 0);
}

#endif

static void grid_barrier(const struct rotation_args *args, uint32_t meeting)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
	__builtin_amdgcn_s_barrier();
	if (__builtin_amdgcn_workitem_id_x() == 0)
		meet_other_groups(args, meeting);
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
}

/* In each round, every group takes the words of the next group one step further. */
KERNEL void rotate(struct rotation_args args)
{
	uint32_t next = (global_x() + group_size(0)) % (args.groups * group_size(0));

	for (uint32_t round = 0; round < ROTATIONS; round++) {
		uint32_t word = args.words[next];

		grid_barrier(&args, 2 * round + 1);
		args.words[global_x()] = next_step(word);
		grid_barrier(&args, 2 * round + 2);
	}
}
