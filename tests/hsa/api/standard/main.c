/*
 * The main job of a runtime, in the standard API alone: load, dispatch, wait, copy, report errors.
 * The same binary runs on ROCr and on hsalite, and checks each result against the host CPU.
 */
#include "hsa/api/standard/groups.h"

int main(int argc, char **argv)
{
	int (*const groups[])(void) = {
		compute_tests,
		loading_tests,
		signal_tests,
		queue_tests,
	};

	return run_groups(argc, argv, groups, COUNT_OF(groups));
}
