/* Gives kernels VRAM. A buffer is aligned to its size, which is how the allocator finds a slab. */
#include "runtime/hostcall/heap.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/copy/blit.h"
#include "runtime/memory/memory.h"

#define STATE_SIZE ((size_t)128 << 10) /* as in HIP; all zeros is an empty heap */

void heap_init(struct heap *heap, struct agent *gpu)
{
	*heap = (struct heap){ .gpu = gpu, .blocks = REGISTRY_INIT };
}

hsa_status_t heap_prepare(struct heap *heap)
{
	if (heap->state.address)
		return HSA_STATUS_SUCCESS;
	if (kfd_buffer_create_on(&heap->state, heap->gpu->device, STATE_SIZE, KFD_ALLOC_VRAM))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "there is no VRAM for its heap: %s",
			    kfd_error());

	hsa_status_t status =
		blit_fill(heap->gpu, heap->state.address, 0, STATE_SIZE / sizeof(uint32_t));

	if (status != HSA_STATUS_SUCCESS)
		kfd_buffer_destroy(&heap->state);
	return status;
}

static uint64_t heap_allocate(struct heap *heap, uint64_t size)
{
	struct range *block = size ? malloc(sizeof(*block)) : NULL;
	void *address = NULL;

	if (block &&
	    memory_allocate_own(&heap->gpu->pools[POOL_VRAM], size, 0, 0, &address) ==
		    HSA_STATUS_SUCCESS &&
	    registry_add(&heap->blocks, block, address, 1))
		return (uintptr_t)address;
	memory_free(address);
	free(block);
	return 0;
}

static void heap_release(struct heap *heap, struct range *block)
{
	void *address = (void *)block->start;

	registry_remove(&heap->blocks, block);
	memory_free(address);
	free(block);
}

hsa_status_t heap_serve(struct heap *heap, uint64_t address, uint64_t size, uint64_t *answer)
{
	struct range *block = registry_find(&heap->blocks, address);

	*answer = address ? 0 : heap_allocate(heap, size);
	if (block)
		heap_release(heap, block);
	else if (address)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
			    "it freed %#" PRIx64
			    ", which its malloc did not give it, or which is freed already",
			    address);
	return HSA_STATUS_SUCCESS;
}

void heap_free(struct heap *heap)
{
	for (struct range *block; (block = registry_any(&heap->blocks));)
		heap_release(heap, block);
	kfd_buffer_destroy(&heap->state);
}
