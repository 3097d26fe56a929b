/* sharing GROUP [PATTERN]: runs a group of tests on the runtime that LD_LIBRARY_PATH leads to. */
#include <stdio.h>
#include <unistd.h>

#include "hsa/sharing/sharing.h"

/* Some of the faults that are looked for make a blocking call hang. */
#define LONGEST_RUN_SECONDS 120

static const struct group {
	const char *name;
	int (*run)(void);
} groups[] = {
	{ "virtual", test_virtual },
	{ "rights", test_rights },
	{ "dmabuf", test_dmabuf },
	{ "ipc-memory", test_ipc_memory },
	{ "ipc-signals", test_ipc_signals },
	{ "two-gpus", test_two_gpus },
	{ "svm", test_svm },
	{ "xnack", test_xnack },
	{ "absent", test_absent },
	{ "threads", test_threads },
};

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";

	alarm(LONGEST_RUN_SECONDS);
	if (strcmp(name, "--role") == 0 && argc == 3)
		return role_play(argv[2]);
	/* Nothing may hold the runtime open around these. */
	if (strcmp(name, "lifecycle") == 0)
		return test_lifecycle();
	for (size_t i = 0; i < COUNT_OF(groups); i++)
		if (strcmp(groups[i].name, name) == 0)
			return run_groups(argc - 1, argv + 1, &groups[i].run, 1);
	fprintf(stderr, "Name one of these groups:\n  lifecycle\n");
	for (size_t i = 0; i < COUNT_OF(groups); i++)
		fprintf(stderr, "  %s\n", groups[i].name);
	return EXIT_FAILURE;
}
