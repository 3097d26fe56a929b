/* Each level keeps at least 32 bytes on the stack. */
__device__ __attribute__((noinline)) unsigned triangle(unsigned n, bool traps)
{
	volatile unsigned kept[8];

	kept[n % 8] = n;
	if (!n && traps)
		__builtin_trap();
	return n ? triangle(n - 1, traps) + kept[n % 8] : 0;
}

extern "C" __global__ void recurse(unsigned *out, unsigned depth, bool traps)
{
	out[threadIdx.x] = triangle(depth + threadIdx.x / 64, traps);
}
