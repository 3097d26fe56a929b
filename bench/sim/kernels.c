/* The benchmarks' kernels. All take two inputs and an output, and run in groups of GROUP_SIZE. */
#include "work.h"

#define KERNEL(name) \
	__attribute__((amdgpu_kernel)) void name(const float *a, const float *b, float *out)
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define PLACE __builtin_amdgcn_workitem_id_x()
#define ITEM (GROUP * GROUP_SIZE + PLACE)

static void barrier(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__attribute__((amdgpu_kernel)) void empty(void)
{
}

KERNEL(compute)
{
	(void)a, (void)b;
	out[ITEM] = arithmetic(ITEM);
}

KERNEL(stream)
{
	add_vectors(a, b, out, ITEM);
}

KERNEL(multiply)
{
	SHARED struct tiles tiles;
	float sum = 0;

	for (uint32_t first = 0; first < ORDER; first += TILE) {
		load_tiles((struct tiles *)&tiles, a, b, GROUP, PLACE, first);
		barrier();
		sum = multiply_tiles((struct tiles *)&tiles, PLACE, sum);
		barrier();
	}
	out[row_of(GROUP, PLACE) * ORDER + column_of(GROUP, PLACE)] = sum;
}

KERNEL(reduce)
{
	SHARED float values[GROUP_SIZE];

	values[PLACE] = a[ITEM] * b[ITEM];
	barrier();
	for (uint32_t half = GROUP_SIZE / 2; half; half /= 2) {
		fold((float *)values, PLACE, half);
		barrier();
	}
	if (PLACE == 0)
		out[GROUP] = values[0];
}
