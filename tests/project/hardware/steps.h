/*
 * The steps of a first run on a GPU, each of which asks a little more of it than the last. None
 * faults, traps or debugs. A step has a process to itself, and ends it when it fails.
 */
#ifndef TESTS_HARDWARE_STEPS_H
#define TESTS_HARDWARE_STEPS_H

#include <hsalite/launch.h>

/* Two builds of kernels/steps.hip, which differ in the kind of printf. */
struct kernel_files {
	const char *buffered;
	const char *hostcall;
};

struct step {
	const char *name;
	const char *description;
	void (*take)(hsalite_gpu *gpu, const struct kernel_files *files);
};

extern const struct step steps[];
extern const size_t step_count;

/* Opens the first GPU, takes the step and closes the GPU. */
void take_step(const struct step *step, const struct kernel_files *files);

#endif
