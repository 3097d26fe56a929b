/*
 * Catches dispatches of stale code. The simulator cannot see the program's stores, so it keeps
 * copies and compares: of the lines that the instruction cache holds, and of VRAM as it was at the
 * last HDP flush.
 */
#include "gpu/code.h"

#include "driver/memory.h"
#include "gpu/vm.h"
#include "program/code.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#define LINES_CHECKED 16	    /* from a kernel's entry on, at each dispatch */
#define LARGEST_COPIED (4ULL << 20) /* larger buffers are taken to hold data */

struct code_line {
	uint64_t address;
	uint8_t bytes[ISA_CODE_LINE];
};

static int compare_lines(const void *left, const void *right)
{
	uint64_t a = ((const struct code_line *)left)->address;
	uint64_t b = ((const struct code_line *)right)->address;

	return (a > b) - (a < b);
}

static void remember(struct device *device, uint64_t address, const uint8_t *bytes)
{
	struct code_line *line = must(malloc(sizeof(*line))), **kept;

	line->address = address;
	memcpy(line->bytes, bytes, ISA_CODE_LINE);
	kept = must(tsearch(line, &device->code_lines, compare_lines));
	if (*kept != line)
		free(line);
}

bool code_fetch(struct device *device, uint64_t address, uint8_t line[ISA_CODE_LINE])
{
	struct reach reach;
	bool found;

	table_lock();
	found = vm_walk_retrying(device, address, ISA_EXECUTE, &reach);
	if (found) {
		memcpy(line, reach_at(&reach, address), ISA_CODE_LINE);
		remember(device, address, line);
	}
	table_unlock();
	return found;
}

void code_invalidate(struct device *device)
{
	if (!device->cores)
		return;
	program_code_changed();
	isa_gpu_invalidate_code(device->cores);
	table_lock();
	tdestroy(device->code_lines, free);
	device->code_lines = NULL;
	table_unlock();
}

static struct range *watch_of(const struct object *object)
{
	return ranges_find(&object->owner->hdp_watched, object->serial, object->serial + 1);
}

/* The CPU reaches an APU's carve-out directly (Linux, amdgpu_device_flush_hdp). */
void hdp_watch(struct object *object)
{
	if (object->kind == ALLOC_VRAM && !object->owner->gpu->is_apu && object->holds_code &&
	    object->memory->size <= LARGEST_COPIED && !watch_of(object))
		ranges_insert(&object->owner->hdp_watched, object->serial, object->serial + 1,
			      object);
}

void hdp_forget(struct object *object)
{
	struct range *watch = watch_of(object);

	if (watch)
		ranges_remove(&object->owner->hdp_watched, watch);
	free(object->past_hdp);
}

/* Once a GPU has written a buffer, its changes cannot be told from the CPU's. */
void hdp_flush(struct device *device)
{
	table_lock();
	for (const struct range *watch = ranges_find(&device->hdp_watched, 0, UINT64_MAX); watch;
	     watch = ranges_next(watch, 0, UINT64_MAX)) {
		struct object *object = watch->item;

		if (object->gpu_wrote)
			continue;
		if (!object->past_hdp)
			object->past_hdp = must(calloc(1, object->memory->size));
		backing_read(object->memory, object->past_hdp);
	}
	table_unlock();
}

void hdp_poll(struct device *device)
{
	if (!device->hdp_registers.host || register_take(&device->hdp_registers, 0) == UNWRITTEN)
		return;
	LOG("GPU %u flushes its HDP", device->index);
	hdp_flush(device);
}

/* This and the next need the table lock. */
static bool is_stuck_in_hdp(const struct device *device, uint64_t address)
{
	static const uint8_t zeros[ISA_CODE_LINE];
	const struct object *object;
	struct reach reach;

	if (!vm_walk(device, address, ISA_READ, &reach) || !reach.mapping)
		return false;
	object = reach.mapping->object;
	return !object->gpu_wrote && watch_of(object) &&
	       memcmp(reach_at(&reach, address),
		      object->past_hdp ? object->past_hdp + reach.mapping->offset +
						 (address - reach.span.start)
				       : zeros,
		      ISA_CODE_LINE) != 0;
}

/* The first of the cached lines from the entry on that memory no longer agrees with, or 0. */
static uint64_t first_stale_line(struct device *device, uint64_t entry)
{
	struct code_line key = { .address = entry };

	for (unsigned i = 0; i < LINES_CHECKED; i++, key.address += ISA_CODE_LINE) {
		struct code_line **cached = tfind(&key, &device->code_lines, compare_lines);
		struct reach reach;

		if (!cached || !vm_walk(device, key.address, ISA_EXECUTE, &reach))
			break;
		if (memcmp((*cached)->bytes, reach_at(&reach, key.address), ISA_CODE_LINE) != 0)
			return key.address;
	}
	return 0;
}

void code_check(const struct queue *queue, uint64_t packet, uint64_t descriptor, uint64_t entry)
{
	uint64_t stale;

	entry &= ~(ISA_CODE_LINE - 1ULL);
	table_lock();
	if (is_stuck_in_hdp(queue->device, descriptor) || is_stuck_in_hdp(queue->device, entry))
		uphold_rule(RULE_HDP,
			    "queue %u, packet %" PRIu64 ": the CPU wrote the kernel at " HEX
			    ", and neither an HDP flush nor an ACQUIRE_MEM followed",
			    queue->id, packet, descriptor);
	stale = first_stale_line(queue->device, entry);
	table_unlock();
	if (stale)
		uphold_rule(RULE_CODE_CACHE,
			    "queue %u, packet %" PRIu64 ": the code at " HEX
			    " changed since it last ran, and no ACQUIRE_MEM followed",
			    queue->id, packet, stale);
}
