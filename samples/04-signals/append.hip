/* The kernel of signals.c. The digits of the number record the order in which dispatches ran. */
#include <hip/hip_runtime.h>

extern "C" __global__ void append(unsigned *number, unsigned digit)
{
	*number = *number * 10 + digit;
}
