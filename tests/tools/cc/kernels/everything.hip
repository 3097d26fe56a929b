/* Uses each thing that hsalite-cc's HIP header offers, and the includes that HIP sources have. */
#include <assert.h>
#include <hip/hip_runtime.h>
#include <stdint.h>
#include <stdio.h>

__constant__ int factor = 3;
__device__ unsigned counter;

extern "C" __global__ void prints()
{
	printf("%s %u of %u\n", "lane", threadIdx.x, blockDim.x);
}

extern "C" __global__ void asserts(int value)
{
	assert(value % 2 == 0);
}

extern "C" __global__ void allocates(uint32_t **blocks)
{
	free(blocks[threadIdx.x]);
	blocks[threadIdx.x] = (uint32_t *)malloc(24);
}

extern "C" __global__ void __launch_bounds__(256) quiet(float *values, uint64_t *total)
{
	__shared__ float tile[256];
	unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
	dim3 grid = gridDim;

	tile[threadIdx.x] = sqrt(values[index]) + expf(factor) + pow(values[index], 2) + floor(1);
	__syncthreads();
	atomicAdd(values, tile[min(__lane_id(), warpSize - 1)]);
	atomicSub(&counter, grid.y);
	atomicCAS(total, 0, 1);
	atomicMax_system(total, abs(factor));
	__threadfence();
}
