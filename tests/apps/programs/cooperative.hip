/* A cooperative launch, whose blocks all wait for each other. */
#include <hip/hip_cooperative_groups.h>

#include "lines.h"

constexpr int ROUNDS = 3;

/* In each round, every item takes the value of one in the next block, so no block can run ahead. */
__global__ void pass_values_around(int *values)
{
	cooperative_groups::grid_group grid = cooperative_groups::this_grid();
	int value = item();

	for (int round = 0; round < ROUNDS; round++) {
		values[item()] = value;
		grid.sync();
		value = values[(item() + BLOCK) % COUNT] + 1;
		grid.sync();
	}
	values[(item() + ROUNDS * BLOCK) % COUNT] = value;
}

static void grid_wide_barrier()
{
	int *values;
	void *arguments[] = { &values };

	CHECK_EQUAL(device_attribute(hipDeviceAttributeCooperativeLaunch), 1);
	CALL(hipMalloc(&values, BYTES));
	/* The second launch finds the barrier as the first has left it. */
	for (int launch = 0; launch < 2; launch++) {
		draw_line<<<BLOCKS, BLOCK>>>(values, 0, -1);
		CALL(hipLaunchCooperativeKernel(pass_values_around, BLOCKS, BLOCK, arguments, 0,
						nullptr));
		multiply_add<<<BLOCKS, BLOCK>>>(values, 2, 0);
		check_device_line(values, 2, 2 * ROUNDS);
	}
	CALL(hipFree(values));
}

int main(int argc, char **argv)
{
	return run_case(argc, argv, { { "cooperative", grid_wide_barrier } });
}
