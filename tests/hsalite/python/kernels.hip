/* The kernels of test_launch.py, test_debug.py and test_start.py. */
#include <hip/hip_runtime.h>

struct line {
	double slope;
	signed char start;
};

__device__ int counters[4] = { 1, 2, 3, 4 };

static __device__ unsigned item()
{
	return blockIdx.x * blockDim.x + threadIdx.x;
}

extern "C" __global__ void add(float *out, const float *in, float term)
{
	out[item()] = (in ? in[item()] : 0) + term;
}

extern "C" __global__ void draw(double *out, line line)
{
	out[item()] = line.slope * item() + line.start;
}

extern "C" __global__ void where(int *out)
{
	unsigned y = blockIdx.y * 2 + threadIdx.y;

	out[y * 3 + threadIdx.x] = 10 * y + threadIdx.x;
}

extern "C" __global__ void count()
{
	counters[threadIdx.x] *= 10;
}

extern "C" __global__ void spin(int *out)
{
	while (__atomic_load_n(&counters[3], __ATOMIC_RELAXED))
		__builtin_amdgcn_s_sleep(10);
	*out = 1;
}

extern "C" __global__ void store_and_linger(int *out)
{
	*out = 7;
	__threadfence_system();
	for (int i = 0; i < 100; i++)
		__builtin_amdgcn_s_sleep(1);
}

extern "C" __global__ void give_up()
{
	if (blockIdx.x == 2)
		__builtin_trap();
}

extern "C" __global__ void greet(int number)
{
	printf("number %d\n", number);
}
