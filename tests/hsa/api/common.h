/* What the API test programs share: their main, and ready-made uses of the kernels in small.c. */
#ifndef TESTS_API_COMMON_H
#define TESTS_API_COMMON_H

#include <pthread.h>

#include "hsa/api/kernels/arguments.h"
#include "support/gpu.h"

#define NO_SIGNAL ((hsa_signal_t){ 0 })
#define NO_AGENT ((hsa_agent_t){ 0 })
#define NO_SUCH_ATTRIBUTE 0x7777

/* Asserts that a call fails with HSA_STATUS_ERROR_ and this ending. */
#define assert_error(call, error) assert_status(call, HSA_STATUS_ERROR_##error)

/* The same where the control departs from the specification, with the ending that it gives. */
#define assert_specified_error(call, specified, of_rocr) \
	assert_status(call, on_rocr() ? HSA_STATUS_ERROR_##of_rocr : HSA_STATUS_ERROR_##specified)

/* Opens a test of something that the specification asks for and the control does not do. */
void skip_on_rocr(const char *reason);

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

/* Runs one step on the GPU's queue, to show that it works. */
void check_queue_works(struct gpu *gpu);

hsa_isa_t isa_of(const struct gpu *gpu);
hsa_amd_memory_pool_access_t pool_access(hsa_agent_t agent, hsa_amd_memory_pool_t pool);
hsa_amd_memory_pool_link_info_t link_to_host(const struct gpu *gpu);
/* hsa_amd_pointer_info lists the agent for this buffer. */
bool can_access(hsa_agent_t agent, const void *buffer);

uint64_t system_ticks(void);
/* before, start, end and the present are in this order, within the error of matching two clocks. */
void assert_happened_since(uint64_t before, uint64_t start, uint64_t end);

/* An update that another thread makes to a signal, late enough for a waiter to be asleep. */
#define LATER_SECONDS 0.05

struct later {
	void (*update)(hsa_signal_t signal, hsa_signal_value_t value);
	hsa_signal_t signal;
	hsa_signal_value_t value;
	pthread_t thread;
};

void start_later(struct later *later);
void finish_later(struct later *later);

#endif
