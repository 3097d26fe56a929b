/* What the HIP programs share: arrays that hold a straight line, and the choice of a case. */
#ifndef HSALITE_TESTS_APPS_LINES_H
#define HSALITE_TESTS_APPS_LINES_H

#include <hip/hip_runtime.h>
#include <string.h>

#include <vector>

#include "tests/hsa/clients/programs/check.h"

constexpr int COUNT = 1024, BLOCK = 128, BLOCKS = COUNT / BLOCK;
constexpr size_t BYTES = COUNT * sizeof(int);

static __device__ int item()
{
	return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void draw_line(int *values, int slope, int start)
{
	values[item()] = slope * item() + start;
}

__global__ void multiply_add(int *values, int factor, int term)
{
	values[item()] = values[item()] * factor + term;
}

static inline void check_line(const int *values, int slope, int start)
{
	for (int i = 0; i < COUNT; i++)
		CHECK_EQUAL(values[i], slope * i + start);
}

static inline void check_device_line(const int *values, int slope, int start)
{
	std::vector<int> copy(COUNT, -1);

	CALL(hipMemcpy(copy.data(), values, BYTES, hipMemcpyDeviceToHost));
	check_line(copy.data(), slope, start);
}

static inline int device_attribute(hipDeviceAttribute_t attribute)
{
	int value = -1;

	CALL(hipDeviceGetAttribute(&value, attribute, 0));
	return value;
}

struct test_case {
	const char *name;
	void (*function)();
};

/* Each case has a process of its own, so that one that fails hides no other. */
static inline int run_case(int argc, char **argv, const std::vector<test_case> &cases)
{
	for (const test_case &each : cases) {
		if (argc != 2 || strcmp(argv[1], each.name))
			continue;
		each.function();
		CALL(hipGetLastError());
		CALL(hipDeviceSynchronize());
		printf("%s works\n", each.name);
		return 0;
	}
	fprintf(stderr, "%s: the one argument must be the name of a case\n", argv[0]);
	return 2;
}

#endif
