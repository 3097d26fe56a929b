// A product of matrices loads the next tile while other threads still use this one.
// Finds: lds-race where x == ox and y != oy
#include "arrays.h"

__global__ void square(const int *in, int *out, int n)
{
	__shared__ int tile[16][16];
	const int x = threadIdx.x, y = threadIdx.y;
	const int row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
	int sum = 0;

	for (int first = 0; first < n; first += 16) {
		tile[y][x] = in[(first + y) * n + column]; // OTHER
		__syncthreads();
		for (int k = 0; k < 16; k++)
			sum += in[row * n + first + k] * tile[k][x]; // HERE
#ifdef FIXED
		__syncthreads();
#endif
	}
	out[row * n + column] = sum;
}

int main()
{
	int *in = counting(1024);
	int *out = zeros(1024);

	square<<<dim3(2, 2), dim3(16, 16)>>>(in, out, 32);
	return finish(at(out, 0) == 32 * (31 * 32 * 63 / 6), in, out);
}
