// A buffer is replaced by a larger one, and a copy of its address is not.
// Finds: use-after-free where x == 0 and size == 128
#include "arrays.h"

struct list {
	int *items;
	int length;
};

__global__ void number(list all)
{
	if (threadIdx.x < all.length)
		all.items[threadIdx.x] = threadIdx.x; // HERE
}

int main()
{
	list all = { zeros(32), 32 };
	int *larger = zeros(64);

	hipFree(all.items); // FREED
	all.length = 64;
#ifdef FIXED
	all.items = larger;
#endif
	number<<<1, 64>>>(all);
	return finish(at(larger, 63) == 63, larger);
}
