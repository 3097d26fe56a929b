/* The rest of the HSA 1.2 core API, as the specification has it, with ROCr as the control. */
#include "hsa/api/core/groups.h"

int main(int argc, char **argv)
{
	int (*const groups[])(void) = {
		system_tests, signal_tests,	queue_tests,
		region_tests, executable_tests, code_object_tests,
	};

	return run_groups(argc, argv, groups, COUNT_OF(groups));
}
