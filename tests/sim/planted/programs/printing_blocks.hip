// The waves of many blocks take turns with printf's packets, which go by way of the host.
// Finds: nothing
#include "arrays.h"

__global__ void greet(int *out)
{
	for (int round = 0; round < 3; round++)
		printf("%s", "");
	atomicAdd(out, 1);
}

int main()
{
	int *out = zeros(1);

	greet<<<6, 128>>>(out);
	return finish(at(out, 0) == 6 * 128, out);
}
