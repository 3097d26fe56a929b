/* The extensions that HIP's larger features use. ROCr is the control for those that 6.3.3 has. */
#include "hsa/api/extended/groups.h"

int main(int argc, char **argv)
{
	int (*const groups[])(void) = {
		batch_tests,
		cooperative_tests,
		deallocation_tests,
		described_queue_tests,
	};

	return run_groups(argc, argv, groups, COUNT_OF(groups));
}
