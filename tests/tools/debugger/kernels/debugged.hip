/*
 * Kernels to debug. The tests find a line by the comment at its end, and a value by the register
 * that an asm statement has tied it to.
 */
#include <hip/hip_runtime.h>

extern "C" __global__ void scale(volatile unsigned *out)
{
	unsigned i = threadIdx.x, value = 100 + i, factor = 3, product;

	asm volatile("s_nop 0" : "+{v10}"(value), "+{s20}"(factor), "+{s[22:23]}"(out));
	asm volatile("v_mul_lo_u32 %0, %1, %2" // multiply
		     : "={v11}"(product)
		     : "{v10}"(value), "{s20}"(factor));
	out[8 + i] = 7;	  // neighbour
	out[i] = product; // store
	asm volatile("s_nop 0\n s_nop 0" : : "{s[22:23]}"(out));
}

__device__ unsigned offset = 5;

namespace shapes
{
template <int COUNT> __global__ void reverse(unsigned *out)
{
	__shared__ volatile unsigned tile[COUNT];

	tile[threadIdx.x] = 10 * threadIdx.x;
	__syncthreads();
	asm volatile("s_nop 0" : : : "memory"); // filled
	out[threadIdx.x] = tile[COUNT - 1 - threadIdx.x] + *(volatile unsigned *)&offset;
}

template __global__ void reverse<4>(unsigned *out);

template <int VALUE> __global__ void fill(unsigned *out)
{
	out[threadIdx.x] = VALUE; // instances
}

template __global__ void fill<1>(unsigned *out);
template __global__ void fill<2>(unsigned *out);
} // namespace shapes

extern "C" __global__ void spin()
{
	for (;;)
		asm volatile("s_sleep 1"); // endless
}

extern "C" __global__ void give_up()
{
	__builtin_trap(); // trap
}

extern "C" __global__ void stash(unsigned *out)
{
	volatile unsigned kept = 40 + threadIdx.x;
	auto address = (__attribute__((address_space(5))) volatile unsigned *)&kept;

	asm volatile("s_nop 0" : "+{v10}"(address));
	asm volatile("s_nop 0" : : "{v10}"(address)); // kept
	out[threadIdx.x] = kept;
}

__device__ unsigned tally;

static __device__ __forceinline__ void add_twice(unsigned amount)
{
	atomicAdd(&tally, amount); // once
	atomicAdd(&tally, amount);
}

extern "C" __global__ void count()
{
	atomicAdd(&tally, 1);			// atomic
	add_twice(10);				// inlined
	asm volatile("s_nop 0" : : : "memory"); // counted
}
