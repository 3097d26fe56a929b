/* The kernel of descriptors.c. Its two pointers hold addresses that only the loader can know. */
#include <hip/hip_runtime.h>

/* Another code object could supply this symbol, so the linker leaves its name to the loader. */
__attribute__((visibility("default"))) __device__ unsigned primes[] = { 2, 3, 5, 7 };
__device__ unsigned *third_prime = &primes[2];
__device__ const char *greeting = "hello";

extern "C" __global__ void lookup(unsigned *out)
{
	out[blockIdx.x] = *third_prime + greeting[threadIdx.x];
}
