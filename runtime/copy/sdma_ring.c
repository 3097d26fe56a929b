/* The rules of an SDMA ring: no packet straddles its end, and it is never quite full. */
#include "runtime/copy/sdma_ring.h"

#include <sched.h>

#include "runtime/base/api.h"
#include "runtime/queue/fault.h"

int sdma_ring_start(struct sdma_ring *ring, struct agent *gpu, struct sdma_engine engine,
		    size_t size)
{
	int error = kfd_queue_allocate(&ring->hardware, gpu->device, engine.type, size, 0);

	if (error)
		return error;
	ring->gpu = gpu;
	ring->control = ring->hardware.control.address;

	struct kfd_queue_setup setup = {
		.read_pointer = &ring->control->read_pointer,
		.write_pointer = &ring->control->write_pointer,
		.priority = KFD_PRIORITY_HIGHEST,
		.sdma_engine = engine.id,
	};

	return kfd_queue_start(&ring->hardware, &setup);
}

/* A word of zeros is a packet that does nothing. */
static void pad(struct sdma_ring *ring, size_t size)
{
	for (uint64_t end = ring->written + size; ring->written < end; ring->written += 4)
		((uint32_t *)ring->hardware.ring
			 .address)[ring->written % ring->hardware.ring.size / 4] = 0;
}

void sdma_ring_submit(struct sdma_ring *ring)
{
	uint64_t size = ring->written - ring->control->write_pointer;
	uint32_t least = ring->gpu->device->processor->sdma_min_submission;

	if (size == 0)
		return;
	if (size < least)
		pad(ring, least - size);
	/* Pairs with the engine's read of the pointer, which it makes without a doorbell too. */
	__atomic_store_n(&ring->control->write_pointer, ring->written, __ATOMIC_RELEASE);
	kfd_ring_doorbell(ring->hardware.doorbell, ring->written);
}

/* There is always room left for the padding of the next submission. */
static bool has_room(const struct sdma_ring *ring, size_t size)
{
	uint64_t read = __atomic_load_n(&ring->control->read_pointer, __ATOMIC_ACQUIRE);

	return ring->written + size + 2 * ring->gpu->device->processor->sdma_min_submission - read <
	       ring->hardware.ring.size;
}

void sdma_ring_write(struct sdma_ring *ring, const uint32_t *words, size_t size)
{
	size_t before_end;

	for (;;) {
		before_end = ring->hardware.ring.size - ring->written % ring->hardware.ring.size;
		if (has_room(ring, size > before_end ? before_end + size : size))
			break;
		if (fault_of(ring->gpu))
			return;
		sdma_ring_submit(ring);
		sched_yield();
	}
	if (size > before_end)
		pad(ring, before_end);
	memcpy((char *)ring->hardware.ring.address + ring->written % ring->hardware.ring.size,
	       words, size);
	ring->written += size;
}
