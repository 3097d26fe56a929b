/* What an APU's memory is, and how much of it a program gets. */
#include "client/client.h"

#include <inttypes.h>
#include <stdio.h>

static int try_allocate(size_t size, uint32_t flags)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args args = { .size = size,
							   .gpu_id = GPU0->id,
							   .flags = flags };

	return try_call(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &args);
}

static uint64_t available_vram(void)
{
	struct kfd_ioctl_get_available_memory_args args = { .gpu_id = GPU0->id };

	CALL(AVAILABLE_MEMORY, &args);
	return args.available;
}

/* Takes all that there is, and returns how many MiB that was. */
static uint64_t exhaust(uint32_t kind)
{
	uint64_t taken = 0;

	for (uint64_t step = 1 << 20; step; step /= 2)
		if (try_allocate(step * MIB, kind) == 0)
			taken += step;
	return taken;
}

SCENARIO(take_vram_and_then_gtt)
{
	uint64_t available = available_vram() / MIB, vram = exhaust(VRAM);

	printf("%" PRIu64 " available, %" PRIu64 " of VRAM, %" PRIu64 " of GTT\n", available, vram,
	       exhaust(GTT));
}

/* The mistake is to think that what the host's pool gives leaves the GPU's pool whole. */
SCENARIO(pools_added_up)
{
	uint64_t bank = node_property(GPU0->node, "mem_banks/0/properties", "size_in_bytes");

	allocate_at(GPU0, NULL, bank / 2, GTT);
	allocate_at(GPU0, NULL, wrong ? bank / 4 * 3 : available_vram(), VRAM);
}

SCENARIO(freed_vram_returns_to_the_budget)
{
	uint64_t before = available_vram();
	struct buffer page = allocate_at(GPU0, NULL, PAGE, VRAM);

	expect(before - available_vram(), PAGE, "what one page costs");
	free_buffer(page);
	expect(available_vram(), before, "what is available afterwards");
}
