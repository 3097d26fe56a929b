/* Three ways to transpose a matrix of n by n floats, in blocks of 32 by 32 threads. */

extern "C" __global__ void naive(const float *in, float *out, unsigned n)
{
	unsigned x = blockIdx.x * 32 + threadIdx.x;
	unsigned y = blockIdx.y * 32 + threadIdx.y;
	float value = in[y * n + x];

	out[x * n + y] = value;
}

/* A block reads its square row by row, and writes it row by row. It is turned over in LDS. */
extern "C" __global__ void tiled(const float *in, float *out, unsigned n)
{
	__shared__ float tile[32][32];
	unsigned left = blockIdx.x * 32, top = blockIdx.y * 32;
	unsigned x = threadIdx.x, y = threadIdx.y;

	tile[y][x] = in[(top + y) * n + left + x];
	__syncthreads();
	out[(left + y) * n + top + x] = tile[x][y];
}

/* The same, with one more float in each row of the tile. */
extern "C" __global__ void padded(const float *in, float *out, unsigned n)
{
	__shared__ float tile[32][33];
	unsigned left = blockIdx.x * 32, top = blockIdx.y * 32;
	unsigned x = threadIdx.x, y = threadIdx.y;

	tile[y][x] = in[(top + y) * n + left + x];
	__syncthreads();
	out[(left + y) * n + top + x] = tile[x][y];
}
