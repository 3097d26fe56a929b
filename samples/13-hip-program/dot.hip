/* A whole HIP program: the dot product of two vectors. */
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check(call, #call)

static void check(hipError_t error, const char *call)
{
	if (error != hipSuccess) {
		fprintf(stderr, "%s failed\n", call);
		exit(1);
	}
}

/* The lanes of a wave add their products up among themselves, so that it needs one atomic. */
template <typename T> __global__ void dot(const T *a, const T *b, T *result, int count)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	T sum = i < count ? a[i] * b[i] : 0;

	for (int distance = warpSize / 2; distance > 0; distance /= 2)
		sum += __shfl_down(sum, distance);
	if (threadIdx.x % warpSize == 0)
		atomicAdd(result, sum);
}

static int *copy_to_gpu(const std::vector<int> &numbers)
{
	size_t size = numbers.size() * sizeof(int);
	int *on_gpu;

	CHECK(hipMalloc(&on_gpu, size));
	CHECK(hipMemcpy(on_gpu, numbers.data(), size, hipMemcpyHostToDevice));
	return on_gpu;
}

int main(int argc, char **argv)
{
	const int count = 1000, block = argc > 1 ? atoi(argv[1]) : 256;
	std::vector<int> a(count), b(count);
	int expected = 0, result;

	if (block < 64 || block % 64) {
		fprintf(stderr, "a block must be a multiple of 64, so that every wave is full\n");
		return 2;
	}
	for (int i = 0; i < count; i++) {
		a[i] = i;
		b[i] = i % 3;
		expected += a[i] * b[i];
	}

	int *gpu_a = copy_to_gpu(a), *gpu_b = copy_to_gpu(b), *gpu_result = copy_to_gpu({ 0 });

	dot<<<(count + block - 1) / block, block>>>(gpu_a, gpu_b, gpu_result, count);
	CHECK(hipGetLastError());
	CHECK(hipMemcpy(&result, gpu_result, sizeof(result), hipMemcpyDeviceToHost));
	printf("the GPU says %d, and the CPU %d\n", result, expected);

	CHECK(hipFree(gpu_a));
	CHECK(hipFree(gpu_b));
	CHECK(hipFree(gpu_result));
	return result != expected;
}
