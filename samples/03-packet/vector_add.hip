/*
 * The kernel of vector_add.c: each work-item adds one pair of numbers.
 *
 * HIP's blockDim would be read from hidden arguments, which the launcher has to fill in. A fixed
 * block size needs none, so the host passes exactly what the signature shows.
 */
#include <hip/hip_runtime.h>

#include "vector_add.h"

extern "C" __global__ void vector_add(const float *a, const float *b, float *sum, unsigned count)
{
	unsigned i = blockIdx.x * VECTOR_ADD_BLOCK + threadIdx.x;

	if (i < count)
		sum[i] = a[i] + b[i];
}
