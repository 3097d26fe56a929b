/* A plain C kernel and variable, with no word on their visibility. */
#include <math.h>
#include <stdio.h>

int counter;

__attribute__((amdgpu_kernel)) void prints(const float *value)
{
	printf("%d %f\n", counter, sqrtf(*value));
}
