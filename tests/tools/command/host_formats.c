/* Prints what the kernel `hello` must print on four lanes. */
#include <stdio.h>

#include "kernels/formats.h"

int main(void)
{
	for (unsigned lane = 0; lane < 4; lane++)
		PRINT_FORMATS(lane);
	return 0;
}
