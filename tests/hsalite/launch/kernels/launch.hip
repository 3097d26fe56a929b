/* Kernels without host calls, for the tests of launch.h. */
#include <stdint.h>

struct mixed {
	char letter;
	double real;
	short small;
};

extern "C" {

__device__ unsigned counter = 7;

__global__ void nothing()
{
}

__global__ void sum_of_arguments(char a, double *out, short b, mixed c, float d, uint64_t e)
{
	*out = a + b + c.letter + c.real + c.small + d + (double)e;
}

/* Each work-item writes where the hidden arguments say that it is. */
__global__ void locate(unsigned *out, unsigned width, unsigned height)
{
	unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
	unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
	unsigned z = blockIdx.z * blockDim.z + threadIdx.z;

	out[(z * height + y) * width + x] = gridDim.x << 24 | gridDim.y << 16 | gridDim.z << 8 | x;
}

/* The order of launches shows in the result. */
__global__ void mix_in(unsigned *state, unsigned value)
{
	*state = *state * 31 + value;
}

__global__ void count()
{
	atomicAdd(&counter, 1);
}

__global__ void reverse_in_lds(unsigned *values)
{
	extern __shared__ unsigned staged[];

	staged[threadIdx.x] = values[threadIdx.x];
	__syncthreads();
	values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

__device__ __attribute__((noinline)) unsigned triangle(unsigned n)
{
	volatile unsigned kept[8];

	kept[n % 8] = n;
	return n ? triangle(n - 1) + kept[n % 8] : 0;
}

__global__ void recurse(unsigned *out, unsigned depth)
{
	out[threadIdx.x] = triangle(depth + threadIdx.x);
}

__global__ void call_indirectly(unsigned *value)
{
	unsigned (*volatile function)(unsigned) = triangle;

	*value = function(*value);
}

__global__ void __launch_bounds__(64) small_blocks_only()
{
}

__global__ void wait_for_flag(volatile unsigned *flag)
{
	while (!__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM))
		__builtin_amdgcn_s_sleep(8);
}

__global__ void give_up()
{
	__builtin_trap();
}

__global__ void store_to(unsigned *address)
{
	*address = 1;
}
}
