/*
 * Uses whatever machine it finds through the standard API, and prints what situations.sh compares:
 * with the expected text, or with what it prints on AMD's runtime.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hsa/pitfalls/situation.h"

#define LARGE_PAGE 65536

struct agents {
	hsa_agent_t all[16];
	unsigned count, gpus;
};

static hsa_status_t collect(hsa_agent_t agent, void *data)
{
	struct agents *agents = data;
	hsa_device_type_t type;

	assert_true(agents->count < COUNT_OF(agents->all));
	assert_success(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	agents->all[agents->count++] = agent;
	agents->gpus += type == HSA_DEVICE_TYPE_GPU;
	return HSA_STATUS_SUCCESS;
}

static uint32_t hops(hsa_agent_t from, hsa_amd_memory_pool_t to)
{
	uint32_t count;

	assert_success(hsa_amd_agent_memory_pool_get_info(
		from, to, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, &count));
	return count;
}

/* Prints each GPU's target, its PCI bus, and how many agents have a link to its memory. */
SITUATION(run_on_every_gpu)
{
	struct agents agents = { 0 };

	assert_success(hsa_init());
	assert_success(hsa_iterate_agents(collect, &agents));
	printf("GPUs:");
	for (unsigned i = 0; i < agents.gpus; i++) {
		struct gpu *gpu = gpu_open(i);
		uint32_t location, links = 0;

		assert_success(hsa_agent_get_info(
			gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_BDFID, &location));
		for (unsigned from = 0; from < agents.count; from++)
			links += hops(agents.all[from], gpu->vram);
		assert_queue_works(gpu, gpu_load(gpu, "situations"), gpu->queue);
		printf(" %s@%02x/%u", gpu->name, location >> 8, links);
		gpu_close(gpu);
	}
	puts(".");
	assert_success(hsa_shut_down());
}

/* The argument is a code object with the kernel `store`. */
SITUATION(load_and_run)
{
	struct gpu *gpu = gpu_open(0);
	hsa_executable_t code = gpu_executable(gpu);
	hsa_status_t status = hsa_executable_load_agent_code_object(
		code, gpu->agent, gpu_reader(gpu, situation_argument), NULL, NULL);

	printf("status %#x\n", status);
	if (status == HSA_STATUS_SUCCESS) {
		assert_success(hsa_executable_freeze(code, NULL));
		assert_queue_works(gpu, code, gpu->queue);
	}
	gpu_close(gpu);
}

SITUATION(add_atomically_in_host_memory)
{
	struct gpu *gpu = gpu_open(0);
	uint32_t *word = gpu_host_buffer(gpu, sizeof(*word));
	hsa_amd_memory_pool_link_info_t link;

	assert_int_equal(hops(gpu->agent, gpu->host_fine), 1);
	assert_success(hsa_amd_agent_memory_pool_get_info(
		gpu->agent, gpu->host_fine, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, &link));
	printf("atomics of 32 bits: %d, of 64 bits: %d\n", link.atomic_support_32bit,
	       link.atomic_support_64bit);
	fflush(stdout);
	gpu_run(gpu, dispatch_of(gpu, gpu_load(gpu, "situations"), "add_atomically", word, 7));
	assert_int_equal(*word, 7);
	gpu_close(gpu);
}

static void assert_pool_has_large_pages(struct gpu *gpu, hsa_amd_memory_pool_t pool)
{
	size_t granule, alignment;

	assert_success(hsa_amd_memory_pool_get_info(
		pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE, &granule));
	assert_success(hsa_amd_memory_pool_get_info(
		pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT, &alignment));
	assert_int_equal(granule, LARGE_PAGE);
	assert_int_equal(alignment, LARGE_PAGE);
	for (int i = 0; i < 3; i++)
		assert_int_equal((uintptr_t)gpu_allocate(gpu, pool, 1) % LARGE_PAGE, 0);
}

/* The locked range begins and ends in the middle of a page, at multiples of 4096. */
static void assert_locked_memory_is_copied(struct gpu *gpu)
{
	const size_t offset = 3 * 4096, size = LARGE_PAGE;
	char *pages =
		mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *vram = gpu_allocate(gpu, gpu->vram, size), *back = gpu_host_buffer(gpu, size);
	hsa_signal_t copied = gpu_signal(gpu, 1);
	void *locked;

	assert_ptr_not_equal(pages, MAP_FAILED);
	fill_with_noise(pages, 2 * size, 1);
	assert_success(hsa_amd_memory_lock(pages + offset, size, NULL, 0, &locked));
	assert_success(hsa_amd_memory_async_copy(vram, gpu->agent, locked, gpu->cpu, size, 0, NULL,
						 copied));
	wait_for(copied, 0);
	assert_success(hsa_memory_copy(back, vram, size));
	assert_memory_equal(back, pages + offset, size);
	assert_success(hsa_amd_memory_unlock(pages + offset));
	munmap(pages, 2 * size);
}

SITUATION(use_large_pages)
{
	struct gpu *gpu = gpu_open(0);
	hsa_executable_t code = gpu_load(gpu, "situations");
	hsa_barrier_and_packet_t nothing = barrier_packet((hsa_signal_t){ 0 }, (hsa_signal_t){ 0 });
	uint32_t least_packets;
	hsa_amd_hdp_flush_t flush;

	assert_int_equal(getpagesize(), LARGE_PAGE);
	assert_pool_has_large_pages(gpu, gpu->vram);
	assert_pool_has_large_pages(gpu, gpu->host_fine);
	assert_pool_has_large_pages(gpu, gpu->kernarg);
	assert_locked_memory_is_copied(gpu);

	/* The driver has no such registers to give. */
	assert_success(hsa_agent_get_info(gpu->agent,
					  (hsa_agent_info_t)HSA_AMD_AGENT_INFO_HDP_FLUSH, &flush));
	assert_null(flush.HDP_MEM_FLUSH_CNTL);

	assert_success(
		hsa_agent_get_info(gpu->agent, HSA_AGENT_INFO_QUEUE_MIN_SIZE, &least_packets));
	assert_int_equal(gpu->queue->size, least_packets);
	for (uint32_t i = 0; i < gpu->queue->size; i++)
		submit(gpu->queue, &nothing);
	assert_queue_works(gpu, code, gpu->queue);
	gpu_close(gpu);
}
