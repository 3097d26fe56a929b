/* What the ladder's kernels and its host side agree on. */
#ifndef TESTS_HARDWARE_KERNELS_STEPS_H
#define TESTS_HARDWARE_KERNELS_STEPS_H

#define SCRATCH_WORDS 64

#endif
