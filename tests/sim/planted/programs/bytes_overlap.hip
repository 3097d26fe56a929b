// Each block writes one byte too many. In the twin, blocks share words but no byte.
// Finds: race where {(bx, x), (obx, ox)} == {(0, 5), (1, 0)} and offset == 5
#include "arrays.h"

__global__ void label(char *out)
{
#ifndef FIXED
	if (threadIdx.x <= 5)
#else
	if (threadIdx.x < 5)
#endif
		out[blockIdx.x * 5 + threadIdx.x] = 'a' + blockIdx.x; // HERE, OTHER
}

int main()
{
	char *out = zeros<char>(11);

	label<<<2, 32>>>(out);
	return finish(at(out, 5) == 'b', out);
}
