/* The kernel that together.hip launches through launch.h. */
extern "C" __global__ void twice(int *values)
{
	values[threadIdx.x] *= 2;
}
