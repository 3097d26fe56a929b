/* What the API test programs share: their main, and ready-made uses of the kernels in small.c. */
#ifndef TESTS_API_COMMON_H
#define TESTS_API_COMMON_H

#include "api/kernels/arguments.h"
#include "support/gpu.h"

#define NO_SIGNAL ((hsa_signal_t){ 0 })

/*
 * Checks which runtime is loaded and runs the groups of tests, holding the runtime open meanwhile.
 * An argument selects tests by name, with * and ? as wildcards. Returns the exit status.
 */
int run_groups(int argc, char **argv, int (*const groups[])(void), size_t count);

/* Noise in host memory that the GPU can reach. */
uint32_t *noise_words(struct gpu *gpu, size_t count);

/* A dispatch of a kernel that takes struct map_args, over count words. */
hsa_kernel_dispatch_packet_t map_packet(struct gpu *gpu, struct kernel kernel, uint32_t *out,
					const uint32_t *in, uint32_t count);
/* Runs such a kernel, and returns its output in host memory. */
uint32_t *run_map(struct gpu *gpu, struct kernel kernel, const uint32_t *in, uint32_t count);

/* Runs add_constants of a build of small.c and checks each result. */
#define DEFAULT_ADDEND 1000
void check_add_constants(struct gpu *gpu, hsa_executable_t executable, uint32_t addend);

/* The kernel "step" of small.c, and the check that it has taken each word of in to out. */
struct kernel load_step(struct gpu *gpu);
void assert_stepped(const uint32_t *out, const uint32_t *in, size_t count);

hsa_isa_t isa_of(const struct gpu *gpu);

#endif
