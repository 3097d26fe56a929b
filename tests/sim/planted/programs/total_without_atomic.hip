// Each block adds its part to the total with +=. The twin's atomic is a loop of compare-and-swap.
// Finds: race where x == ox == 0 and bx != obx
#include "arrays.h"

__global__ void add_parts(const int *in, double *total)
{
	if (threadIdx.x == 0)
#ifndef FIXED
		*total += in[blockIdx.x]; // HERE, OTHER
#else
		atomicAdd(total, in[blockIdx.x]);
#endif
}

int main()
{
	int *in = counting(8);
	double *total = zeros<double>(1);

	add_parts<<<8, 64>>>(in, total);
	return finish(at(total, 0) == 28, in, total);
}
