/* One plain kernel and one that prints. Like most programs, it does not check its launches. */
#include <hip/hip_runtime.h>

#include "check.h"

constexpr int COUNT = 288, BLOCK = 96;

extern "C" __global__ void add_vectors(int *sum, const int *a, const int *b)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;

	sum[i] = a[i] + b[i];
}

extern "C" __global__ void greet()
{
	printf("hello from lane %d\n", (int)threadIdx.x);
}

int main()
{
	int host[3][COUNT], *device;

	for (int i = 0; i < COUNT; i++) {
		host[0][i] = -1;
		host[1][i] = i * i;
		host[2][i] = 7 - 3 * i;
	}
	CALL(hipMalloc(&device, sizeof(host)));
	CALL(hipMemcpy(device, host, sizeof(host), hipMemcpyHostToDevice));
	add_vectors<<<COUNT / BLOCK, BLOCK>>>(device, device + COUNT, device + 2 * COUNT);
	greet<<<1, 2>>>();
	CALL(hipDeviceSynchronize());
	CALL(hipMemcpy(host[0], device, sizeof(host[0]), hipMemcpyDeviceToHost));
	CALL(hipFree(device));

	int right = 0;

	for (int i = 0; i < COUNT; i++)
		right += host[0][i] == host[1][i] + host[2][i];
	printf("%d of %d sums are right\n", right, COUNT);
}
