/* Kernels that show in a buffer what they were given, and kernels that fail. None prints. */
#include <stdint.h>

extern "C" __global__ void integers(int64_t *out, int8_t a, uint8_t b, int16_t c, uint16_t d,
				    int32_t e, uint32_t f, int64_t g, uint64_t h)
{
	const int64_t all[] = { a, b, c, d, e, f, g, (int64_t)h };

	for (int i = 0; i < 8; i++)
		out[i] = all[i];
}

extern "C" __global__ void floats(double *out, _Float16 a, float b, double c)
{
	out[0] = a;
	out[1] = b;
	out[2] = c;
}

struct triple {
	int32_t values[3];
};

extern "C" __global__ void others(int32_t *out, triple given, const int32_t *pointer)
{
	for (int i = 0; i < 3; i++)
		out[i] = given.values[i];
	out[3] = pointer == nullptr;
}

extern "C" __global__ void shift(const char *steps, char *text)
{
	text[threadIdx.x] += steps[threadIdx.x] - '0';
}

extern "C" __global__ void reverse(char *text)
{
	extern __shared__ char copy[];

	copy[threadIdx.x] = text[threadIdx.x];
	__syncthreads();
	text[threadIdx.x] = copy[blockDim.x - 1 - threadIdx.x];
}

extern "C" __global__ void traps(char *out)
{
	*(volatile char *)out = 'x';
	__builtin_trap();
}

extern "C" __global__ void spins(volatile int *flag)
{
	while (!*flag)
		__builtin_amdgcn_s_sleep(10);
}
