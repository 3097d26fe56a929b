/* Kernels that print what hsalite-cc's HIP header computes, for run.sh to compare. */

__device__ unsigned arrivals, index_sum;

/* The work-item that arrives last reports for all of them. */
extern "C" __global__ void coordinates(unsigned work_items)
{
	atomicAdd(&index_sum, blockIdx.x * blockDim.x + threadIdx.x);
	__threadfence();
	if (atomicAdd(&arrivals, 1) == work_items - 1) {
		__threadfence();
		printf("%u blocks of %u, sum %u\n", gridDim.x, blockDim.x, atomicOr(&index_sum, 0));
	}
}

extern "C" __global__ void atomics()
{
	__shared__ int left, least, most, odd, winner;
	int lane = threadIdx.x;

	if (lane == 0) {
		left = least = 10000;
		most = -100;
		odd = winner = 0;
	}
	__syncthreads();
	atomicSub(&left, lane);
	atomicMin(&least, -lane);
	atomicMax(&most, __lane_id() + 1 - warpSize);
	atomicXor(&odd, lane + 1);
	atomicCAS(&winner, lane == 7 ? 0 : -1, lane);
	__syncthreads();
	if (lane == 0)
		printf("%d %d %d %d %d\n", left, least, most, odd, winner);
}

extern "C" __global__ void math(float x)
{
	printf("%.4f %.4f %.4f %.4f %.4f %d\n", sqrt(x), sinf(x), log((double)x), atan2f(1, x),
	       ldexpf(x, 3), max(abs(-3), (int)x));
}

extern "C" __global__ void allocates()
{
	char *volatile text = (char *)malloc(16);

	memcpy(text, "on the heap", 12);
	printf("%s\n", text);
	free(text);
}

extern "C" __global__ void asserts(int value)
{
	assert(value % 2 == 0);
}
