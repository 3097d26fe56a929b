/* The buffer of buffered printf: made and emptied before a dispatch, and read back after it. */
#include "runtime/hostcall/buffered.h"

#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/cleanup.h"
#include "runtime/base/events.h"
#include "runtime/base/settings.h"
#include "runtime/memory/memory.h"

/*
 * A record that does not fit is dropped without a trace. So the kernel is told of more room than
 * the user asked for, and a buffer that is used beyond that size has overflowed, or was about to.
 * The spare room holds the longest record that is known, and this much for those that are not.
 */
#define SPARE_ROOM ((size_t)64 << 10)

struct printf_buffer {
	uint32_t used, capacity;
	char records[];
};

/* Counts the times that waves may have been stopped, on any GPU. */
static _Atomic uint64_t stops;

static void count_stopped_queue(struct queue *queue)
{
	(void)queue;
	stops++;
}

static void count_failure(struct failure *failure, const struct agent *gpu, struct queue *queue)
{
	(void)failure;
	(void)gpu;
	count_stopped_queue(queue);
}

SUBSCRIBE(.queue_stopping = count_stopped_queue, .gpu_failed = count_failure)

/*
 * Lanes reserve their records with an atomic. Where that cannot cross the bus, the buffer has to be
 * in VRAM: host memory that the GPU caches would do, but gfx942 caches none.
 */
static hsa_status_t make_buffer(hsalite_services *services, size_t capacity)
{
	const struct agent *gpu = services->gpu;
	const struct pool *pool = has_host_atomics(gpu) ? &gpu->nearest_cpu->pools[POOL_HOST_FINE]
							: &gpu->pools[POOL_VRAM];
	void *buffer;

	if (memory_allocate_own(pool, sizeof(struct printf_buffer) + capacity, 0, gpu->device->bit,
				&buffer) != HSA_STATUS_SUCCESS) {
		failure_add(last_failure(), "\nMake the printf buffer smaller");
		return fail_while(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
				  "there is no memory for its printf buffer: ");
	}
	memory_free(services->printf_buffer);
	services->printf_buffer = buffer;
	services->printf_capacity = services->printf_used = capacity;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t buffered_prepare(hsalite_services *services, const struct metadata *formats)
{
	size_t limit = services->printf_size;
	size_t spare = min(buffered_longest_record(formats), MAX_PRINTF_SIZE) + SPARE_ROOM;
	struct printf_buffer empty = { .capacity = (uint32_t)(limit + spare) };

	if (services->printing)
		return fail(
			HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
			"the printf buffer holds another dispatch's output\nWait for that one, and call "
			"hsalite_services_finish");
	if (services->printf_capacity < empty.capacity || services->printf_limit != limit)
		TRY(make_buffer(services, empty.capacity));
	TRY(hsa_amd_memory_fill(services->printf_buffer->records, UNWRITTEN_WORD,
				round_up(services->printf_used, 4) / 4));
	TRY(hsa_memory_copy(services->printf_buffer, &empty, sizeof(empty)));
	services->printf_limit = limit;
	services->stops_before_dispatch = stops;
	/* The executable may be gone before its text is printed. */
	services->printing = metadata_retain(formats);
	return HSA_STATUS_SUCCESS;
}

/* After a memory fault the GPU copies nothing more for us, but its VRAM can still be read. */
static hsa_status_t read_back(const struct agent *gpu, void *copy, const void *buffer, size_t size)
{
	hsa_status_t status = hsa_memory_copy(copy, buffer, size);

	if (status == HSA_STATUS_SUCCESS)
		return status;
	if (gpu->node->has_large_bar)
		memcpy(copy, buffer, size);
	return gpu->node->has_large_bar || kfd_peek(copy, buffer, size) ? HSA_STATUS_SUCCESS
									: status;
}

/* It works on a copy, which waves that are still running after a failure cannot change. */
hsa_status_t buffered_print(hsalite_services *services, const struct metadata *formats)
{
	size_t asked_for = services->printf_limit;
	struct printf_buffer header;

	TRY(read_back(services->gpu, &header, services->printf_buffer, sizeof(header)));

	size_t used = services->printf_used = min(header.used, services->printf_capacity);
	CLEANUP(free_pointer) char *records = malloc(used + 1);

	if (!records)
		return fail_for_memory("read the printf buffer");
	TRY(read_back(services->gpu, records, services->printf_buffer->records, used));
	services->may_have_been_stopped = stops != services->stops_before_dispatch;
	TRY(buffered_print_records(services, formats, records, used));
	if (used > asked_for)
		return fail(
			HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			"its printf buffer of %zu bytes overflowed, so lines may be missing\nPrint less, or "
			"set HSALITE_PRINTF_BUFFER to more bytes",
			asked_for);
	return HSA_STATUS_SUCCESS;
}
