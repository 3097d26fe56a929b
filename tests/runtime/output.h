/* Collects what a GPU's kernels print, and knows what a launch with host calls is to expect. */
#ifndef TESTS_RUNTIME_OUTPUT_H
#define TESTS_RUNTIME_OUTPUT_H

#include "runtime/fixture.h"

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

#endif
