/* What the workloads share. Each runs in a process of its own, since most leave a mark on it. */
#ifndef TESTS_WORKLOADS_WORKLOAD_H
#define TESTS_WORKLOADS_WORKLOAD_H

#include <string.h>
#include <time.h>

#include "hsa/api/common.h"

#define PAGE ((size_t)4096)
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* Defines a test that is given GPU 0. It needs a line in CMakeLists.txt too. */
#define WORKLOAD(name)                                              \
	static void name(struct gpu *gpu);                          \
	__attribute__((constructor)) static void offer_##name(void) \
	{                                                           \
		workload_offer(#name, name);                        \
	}                                                           \
	static void name(struct gpu *gpu)

void workload_offer(const char *name, void (*run)(struct gpu *gpu));

/* GPU 1, which is closed after the test. */
struct gpu *second_gpu(void);
void open_to_both(const struct gpu *first, const struct gpu *second, const void *buffer);

/* Memory */

size_t free_vram(const struct gpu *gpu);
/* Allocates VRAM until not a page is left. */
void take_all_vram(struct gpu *gpu);
/* Pages of noise that the runtime does not know. */
uint8_t *map_noise(size_t size);
/* These bytes, read with hsa_memory_copy, are the expected ones. */
void assert_holds(const void *buffer, const void *expected, size_t size);

/* Runs "step" on the words at in_on_gpu, of which in is the host's view, and checks the result. */
void assert_kernel_reads(struct gpu *gpu, const void *in_on_gpu, const void *in, uint32_t count);

/* Scratch */

struct kernel load_scratch_kernel(struct gpu *gpu);
/* Runs one group of that kernel with so many bytes of scratch a lane, and checks the result. */
void run_with_scratch(struct gpu *gpu, hsa_queue_t *queue, struct kernel kernel, uint32_t bytes);

/* Copies */

struct place {
	void *bytes;
	hsa_agent_t owner;
};

struct place noise_on_host(struct gpu *gpu, size_t size);
struct place place_in_vram(struct gpu *gpu, size_t size);
/* Gives the completion signal. The dependency may be null. */
hsa_signal_t start_copy(struct gpu *gpu, struct place to, struct place from, size_t size,
			hsa_signal_t dependency);

/* Costs */

double cpu_seconds(clockid_t clock);
/*
 * cost gives the CPU time for each of so many things. At ten times the count, a cost that grows
 * with it is near ten times as high, and one that is level may still miss the caches more often.
 */
void assert_cost_is_level(struct gpu *gpu, double (*cost)(struct gpu *gpu, size_t count),
			  size_t count);

/* The simulator's log, for a workload that is declared with LOGGED */

/* The present end of the log. */
size_t log_mark(void);
/* How many lines after the mark have this text. The mark 0 is the start of the process. */
size_t log_count(size_t mark, const char *text);

#endif
