/*
 * The scratch of stopped waves. It lies in VRAM, so every read is a copy by the GPU, whose cost
 * hardly depends on its size. A debugger asks for a few bytes of one lane after another, so blocks
 * that have all lanes are kept until a queue runs again.
 */
#include <stdlib.h>

#include "runtime/copy/blit.h"
#include "runtime/debug/session.h"

#define BLOCK_SIZE (16 << 10)
#define MAX_BLOCKS 4096

struct block {
	struct range on_gpu;
	uint8_t bytes[];
};

static struct registry blocks = REGISTRY_INIT;
static size_t block_count;

void scratch_forget(void)
{
	for (struct block *block; (block = registry_any(&blocks)); free(block))
		registry_remove(&blocks, &block->on_gpu);
	block_count = 0;
}

/* The offset is within the wave's scratch, and a multiple of the size of a block. */
static hsa_status_t find_block(const struct wave *wave, uint64_t offset, struct block **result)
{
	char *start = wave_scratch(wave) + offset;
	size_t size = min(BLOCK_SIZE, wave->queue->scratch.wave_size - offset);

	*result = registry_find(&blocks, (uintptr_t)start);
	if (*result)
		return HSA_STATUS_SUCCESS;
	if (block_count == MAX_BLOCKS)
		scratch_forget();

	struct block *block = malloc(sizeof(*block) + size);
	hsa_status_t status = block ? blit_read(wave->queue->gpu, block->bytes, start, size)
				    : fail_for_memory("reach scratch");

	if (status == HSA_STATUS_SUCCESS && !registry_add(&blocks, &block->on_gpu, start, size))
		status = fail_for_memory("reach scratch");
	if (status != HSA_STATUS_SUCCESS) {
		free(block);
		return status;
	}
	block_count++;
	*result = block;
	return HSA_STATUS_SUCCESS;
}

/* Takes to the GPU the rows that hold a lane's bytes from `first` up to `end`. */
static hsa_status_t write_rows(const struct wave *wave, const struct block *block, uint64_t first,
			       uint64_t end)
{
	size_t from = first / 4 * 4 * wave->saved.lanes, to = round_up(end, 4) * wave->saved.lanes;
	hsa_status_t status = blit_write(wave->queue->gpu, (char *)block->on_gpu.start + from,
					 block->bytes + from, to - from);

	if (status != HSA_STATUS_SUCCESS)
		scratch_forget();
	return status;
}

hsa_status_t scratch_access(const struct access *access, const struct wave *wave, uint32_t lane)
{
	uint32_t lanes = wave->saved.lanes, per_lane = BLOCK_SIZE / lanes;
	uint8_t *bytes = access->bytes;

	for (uint64_t address = access->address, end = address + access->size; address < end;) {
		uint64_t first = address % per_lane, count = min(end - address, per_lane - first);
		struct block *block;

		TRY(find_block(wave, address / per_lane * BLOCK_SIZE, &block));
		for (uint64_t i = 0; i < count; i++) {
			uint8_t *kept = &block->bytes[scratch_offset(lanes, lane, first + i)];

			if (access->is_write)
				*kept = bytes[i];
			else
				bytes[i] = *kept;
		}
		if (access->is_write)
			TRY(write_rows(wave, block, first, first + count));
		address += count;
		bytes += count;
	}
	return HSA_STATUS_SUCCESS;
}
