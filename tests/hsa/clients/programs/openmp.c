/* OpenMP's `target teams`, with mapped arrays and a reduction. */
#include "check.h"

#define COUNT 1000

int main(void)
{
	static int a[COUNT], b[COUNT], products[COUNT];
	long sum = 0, expected_sum = 0;

	for (int i = 0; i < COUNT; i++) {
		a[i] = i + 1;
		b[i] = 7 - i;
	}

#pragma omp target teams distribute parallel for num_teams(4) reduction(+ : sum) map(to : a, b) \
	map(from : products) map(tofrom : sum)
	for (int i = 0; i < COUNT; i++) {
		products[i] = a[i] * b[i];
		sum += products[i];
		a[i] = 0; /* reaches the host's array only if the loop has fallen back to the host
			   */
	}

	for (int i = 0; i < COUNT; i++) {
		int expected = (i + 1) * (7 - i);

		CHECK_EQUAL(a[i], i + 1);
		CHECK_EQUAL(products[i], expected);
		expected_sum += expected;
	}
	CHECK_EQUAL(sum, expected_sum);
	printf("the device's results are right\n");
	return 0;
}
