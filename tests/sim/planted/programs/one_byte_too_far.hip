// A string's buffer has no room for its final zero.
// Finds: out-of-bounds where x == 26 and size == 26 and offset == 26
#include "arrays.h"

__global__ void alphabet(char *text)
{
	text[threadIdx.x] = threadIdx.x < 26 ? 'a' + threadIdx.x : 0; // HERE
}

int main()
{
	char *text;

#ifndef FIXED
	hipMalloc(&text, 26);
#else
	hipMalloc(&text, 27);
#endif
	alphabet<<<1, 27>>>(text);
	return finish(at(text, 25) == 'z', text);
}
