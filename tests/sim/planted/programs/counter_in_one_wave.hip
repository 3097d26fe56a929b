// The threads of one wave count with ++, so all of them store 1.
// Finds: race where x != ox and offset == 0
#include "arrays.h"

__global__ void count(int *counter)
{
#ifndef FIXED
	(*counter)++; // HERE, OTHER
#else
	atomicAdd(counter, 1);
#endif
}

int main()
{
	int *out = zeros(1);

	count<<<1, 32>>>(out);
	return finish(at(out, 0) == 32, out);
}
