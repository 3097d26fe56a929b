/* Kernels that need nothing from the host. */
extern "C" {

__global__ void square(unsigned *out, unsigned salt)
{
	out[threadIdx.x] = threadIdx.x * threadIdx.x + salt;
}

/* The same result by way of scratch. */
__global__ void square_on_stack(unsigned *out, unsigned salt)
{
	volatile unsigned stack[64];

	stack[salt % 64] = threadIdx.x * threadIdx.x;
	out[threadIdx.x] = stack[salt % 64] + salt;
}

__global__ void trap()
{
	__builtin_trap();
}

__global__ void never_end()
{
	for (;;)
		__builtin_amdgcn_s_sleep(127);
}
}
