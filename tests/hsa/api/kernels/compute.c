/* Kernels whose results the host checks. None tests its bounds: the grid has to be exact. */
#include "device.h"

KERNEL void vector_add(struct vector_add_args args)
{
	uint32_t i = global_x();

	args.sum[i] = args.a[i] + args.b[i];
}

/* Adds, so that a work-item that runs twice shows. */
KERNEL void mark_position(struct grid_args args)
{
	uint32_t x = global_x();
	uint32_t y = global_y();
	uint32_t z = global_z();

	args.out[(z * args.height + y) * args.width + x] += 1 << 24 | z << 16 | y << 8 | x;
}

static LDS uint32_t partial_sums[REDUCTION_GROUP];

KERNEL void sum_each_group(struct map_args args)
{
	uint32_t item = __builtin_amdgcn_workitem_id_x();

	partial_sums[item] = args.in[global_x()];
	for (uint32_t half = REDUCTION_GROUP / 2; half > 0; half /= 2) {
		group_barrier();
		if (item < half)
			partial_sums[item] += partial_sums[item + half];
	}
	if (item == 0)
		args.out[__builtin_amdgcn_workgroup_id_x()] = partial_sums[0];
}

static uint32_t triple(uint32_t value)
{
	return value * 3;
}

static uint32_t invert(uint32_t value)
{
	return ~value;
}

static uint32_t halve(uint32_t value)
{
	return value / 2;
}

/* Exported and writable, so the compiler cannot resolve the calls and the loader must relocate. */
EXPORTED uint32_t (*operations[])(uint32_t) = { triple, invert, halve };

KERNEL void call_through_table(struct map_args args)
{
	uint32_t value = args.in[global_x()];

	args.out[global_x()] = operations[value % 3](value);
}

EXPORTED uint32_t counter = COUNTER_START;
EXPORTED uint32_t zeroed[64];

KERNEL void count(struct map_args args)
{
	uint32_t i = global_x();

	__atomic_fetch_add(&counter, args.in[i], __ATOMIC_RELAXED);
	args.out[i] = zeroed[i % 64];
}

KERNEL void small_scratch(struct map_args args)
{
	uint32_t words[SMALL_SCRATCH_WORDS];

	args.out[global_x()] = shuffle(words, SMALL_SCRATCH_WORDS, args.in[global_x()]);
}

KERNEL void large_scratch(struct map_args args)
{
	uint32_t words[LARGE_SCRATCH_WORDS];

	args.out[global_x()] = shuffle(words, LARGE_SCRATCH_WORDS, args.in[global_x()]);
}

KERNEL void arithmetic(struct arithmetic_args args)
{
	calculate(&args.out[global_x()], &args.in[global_x()]);
}

/* Every lane of a wave gets the input of its first lane, which shows where the waves begin. */
KERNEL void first_of_wave(struct map_args args)
{
	args.out[global_x()] = __builtin_amdgcn_readfirstlane((int)args.in[global_x()]);
}
