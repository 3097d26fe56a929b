/* AMD's extensions to the API, with ROCr as the control. */
#include "hsa/api/amd/groups.h"

int main(int argc, char **argv)
{
	int (*const groups[])(void) = {
		pool_tests, copy_tests, signal_tests, queue_tests, loader_tests,
	};

	return run_groups(argc, argv, groups, COUNT_OF(groups));
}
