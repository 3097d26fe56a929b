/* Two OpenACC loops in order on an asynchronous queue. */
#include "check.h"

#define COUNT 1000

int main(void)
{
	static int input[COUNT], output[COUNT];

	for (int i = 0; i < COUNT; i++)
		input[i] = i + 1;

#pragma acc data copyin(input) copyout(output)
	{
		/* This reaches the host's array only if the loop has fallen back to the host. */
#pragma acc parallel loop num_gangs(4) async(1)
		for (int i = 0; i < COUNT; i++)
			input[i] *= 3;
#pragma acc parallel loop num_gangs(4) async(1)
		for (int i = 0; i < COUNT; i++)
			output[i] = input[COUNT - 1 - i];
#pragma acc wait(1)
	}

	for (int i = 0; i < COUNT; i++) {
		int expected = 3 * (COUNT - i);

		CHECK_EQUAL(input[i], i + 1);
		CHECK_EQUAL(output[i], expected);
	}
	printf("the device's results are right\n");
	return 0;
}
