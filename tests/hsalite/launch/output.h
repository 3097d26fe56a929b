/* Collects what a GPU's kernels print, and knows what to expect of host calls and traps. */
#ifndef TESTS_RUNTIME_OUTPUT_H
#define TESTS_RUNTIME_OUTPUT_H

#include "hsalite/launch/fixture.h"

struct output {
	char text[2][1 << 17]; /* standard output, standard error */
	size_t length[2];
};

/* Empties the one struct output, and sends the services' printf there. */
struct output *capture(hsalite_services *services);

/*
 * For the status of a launch that makes host calls. Without PCIe atomics it checks the refusal and
 * returns false; otherwise it checks for success and returns true.
 */
bool was_launched(hsalite_gpu *gpu, hsa_status_t status);

/*
 * Waits, and checks that the kernel has trapped. Linux 6.1 passes on no exception, so there it
 * checks the documented sign of a trap, which is a timeout, and returns false.
 */
bool wait_for_trap(hsalite_gpu *gpu, const char *kernel);

/* The same for a failed assert, which fails the wait on any driver. */
void wait_for_assert(hsalite_gpu *gpu, const char *kernel);

#endif
