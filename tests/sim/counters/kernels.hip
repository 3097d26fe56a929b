/* Kernels whose cost can be worked out by hand. A test finds a line by the tag at its end. */

extern "C" __global__ void gather(const float *in, float *out, unsigned stride, unsigned first)
{
	const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
	const float value = in[first + i * stride]; /* @gather-load */

	out[i] = value; /* @gather-store */
}

extern "C" __global__ void banks(float *out, unsigned stride)
{
	__shared__ float words[64 * 33];

	words[threadIdx.x * stride] = threadIdx.x; /* @banks-store */
	__syncthreads();
	out[threadIdx.x] = words[(threadIdx.x ^ 1) * stride]; /* @banks-load */
}

extern "C" __global__ void histogram(unsigned *out, unsigned bins)
{
	__shared__ unsigned counts[64];

	counts[threadIdx.x] = 0;
	__syncthreads();
	atomicAdd(&counts[threadIdx.x % bins], 1); /* @histogram */
	__syncthreads();
	out[threadIdx.x] = counts[threadIdx.x];
}

/* Both transposes take blocks of 32 by 32 threads. */
extern "C" __global__ void naive(const float *in, float *out, unsigned n)
{
	const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
	const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
	const float value = in[y * n + x]; /* @naive-load */

	out[x * n + y] = value; /* @naive-store */
}

template <unsigned pitch> __global__ void tiled(const float *in, float *out, unsigned n)
{
	__shared__ float tile[32][pitch];
	const unsigned left = blockIdx.x * 32, top = blockIdx.y * 32;

	tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * n + left + threadIdx.x]; /* @in */
	__syncthreads();

	const float value = tile[threadIdx.x][threadIdx.y]; /* @column */

	out[(left + threadIdx.y) * n + top + threadIdx.x] = value; /* @out */
}

template __global__ void tiled<32>(const float *, float *, unsigned);
template __global__ void tiled<33>(const float *, float *, unsigned);

extern "C" __global__ void branch(unsigned run)
{
	if ((threadIdx.x & 3 * run) == 0)
		asm volatile(".rept 100\n v_nop\n .endr"); /* @then */
	else
		asm volatile(".rept 60\n v_nop\n .endr"); /* @else */
}

extern "C" __global__ void saxpy(const float *x, float *y, float a)
{
	y[threadIdx.x] += a * x[threadIdx.x];
}

extern "C" __global__ void spill(unsigned *out, unsigned index)
{
	volatile unsigned table[32];

	table[index] = threadIdx.x; /* @spill */
	out[threadIdx.x] = table[index];
}

extern "C" __global__ __launch_bounds__(256) void registers()
{
	asm volatile("" ::: "v199");
}

extern "C" __global__ void nothing()
{
}
