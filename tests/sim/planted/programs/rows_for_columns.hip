// A matrix of 8 rows and 4 columns is indexed by its height.
// Finds: out-of-bounds where (x, y) == (0, 4) and size == 128 and offset == 128
#include "arrays.h"

__global__ void products(int *out, int height, int width)
{
	const int row = threadIdx.y, column = threadIdx.x;

#ifndef FIXED
	out[row * height + column] = row * column; // HERE
#else
	out[row * width + column] = row * column;
#endif
}

int main()
{
	int *out = zeros(32);

	products<<<1, dim3(4, 8)>>>(out, 8, 4);
	return finish(at(out, 31) == 21, out);
}
