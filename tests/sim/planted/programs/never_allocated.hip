// A function allocates into its own copy of the pointer.
// Finds: wild-pointer where x == 0
// May also find: leak
#include "arrays.h"

__global__ void fill(int *out)
{
	out[threadIdx.x] = 7; // HERE
}

#ifndef FIXED
static void allocate(int *array)
#else
static void allocate(int *&array)
#endif
{
	hipMalloc(&array, 64 * sizeof(int));
}

int main()
{
	int *out = nullptr;

	allocate(out);
	fill<<<1, 64>>>(out);
	return finish(at(out, 63) == 7, out);
}
