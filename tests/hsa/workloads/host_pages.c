/*
 * Linux stops all of a process's queues when it changes the page table under pages that GPUs map.
 */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hsa/workloads/workload.h"

static const size_t sizes[] = { 256, 64 * KIB, 3 * MIB };

#define POOLS 3
#define BUFFERS (POOLS * COUNT_OF(sizes))

/* Has the runtime make each of its own kinds of host memory too: rings, signals and staging. */
static void use_host_memory(struct gpu *gpu, uint8_t *buffers[BUFFERS], const uint8_t *noise)
{
	const hsa_amd_memory_pool_t pools[POOLS] = { gpu->host_fine, gpu->host_coarse,
						     gpu->kernarg };
	struct place vram = place_in_vram(gpu, PAGE), host = noise_on_host(gpu, PAGE);

	for (size_t i = 0; i < BUFFERS; i++)
		buffers[i] = memcpy(gpu_allocate(gpu, pools[i % POOLS], sizes[i / POOLS]), noise,
				    sizes[i / POOLS]);
	check_queue_works(gpu);
	wait_for(start_copy(gpu, vram, host, PAGE, NO_SIGNAL), 0);
	wait_for(start_copy(gpu, host, vram, PAGE, NO_SIGNAL), 0);
	assert_holds(vram.bytes, host.bytes, PAGE);
}

WORKLOAD(a_fork_evicts_no_queue_and_the_child_reads_host_pools)
{
	const uint8_t *noise = map_noise(3 * MIB);
	uint8_t *buffers[BUFFERS];
	pid_t child;
	int status;

	use_host_memory(gpu, buffers, noise);
	child = fork();
	if (child == 0) {
		signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on with the test */
		for (size_t i = 0; i < BUFFERS; i++)
			if (memcmp(buffers[i], noise, sizes[i / POOLS]) != 0)
				_exit(EXIT_FAILURE);
		_exit(EXIT_SUCCESS);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
	assert_int_equal(log_count(0, "fork write-protects"), 0);
	assert_int_equal(log_count(0, "evictions by fork: 0 "), 1);
	check_queue_works(gpu);
}

WORKLOAD(numa_balancing_evicts_no_queue)
{
	uint8_t *buffers[BUFFERS];

	use_host_memory(gpu, buffers, map_noise(3 * MIB));
	if (log_count(0, "cannot read the NUMA policy") > 0)
		skip_because("This kernel, or a container's filter, has no get_mempolicy.");
	assert_int_equal(log_count(0, "eviction by NUMA balancing"), 0);
}
