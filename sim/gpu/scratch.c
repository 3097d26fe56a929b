/*
 * The scratch protocol. When a dispatch needs more scratch than its queue offers, the command
 * processor stops and says so on the queue's inactive signal. The runtime fills in the queue's
 * scratch fields and clears the signal. Codes and fields are those of ROCr's amd_aql_queue.cpp.
 *
 * The firmware works from a copy of those fields, as that file says, and so a runtime cannot take
 * scratch away by changing them. The copy ends with a request, with the return of single-use
 * scratch, and when the queue is connected anew.
 *
 * With asynchronous reclaim, the firmware notes the last packet that used scratch. The runtime
 * suspends the queue, makes that index the limit, resumes, and waits for the read index to pass it.
 */
#include "gpu/aql.h"
#include "gpu/vm.h"

#include <string.h>

enum {
	NEED_WAVE64 = 0x001,
	FINISHED_ONCE = 0x200,
	NEED_WAVE32 = 0x400
};

#define TMPRING_WAVES_BITS 12
#define BASE_HIGH_BITS 0xffff
#define MOST_REQUESTS 8 /* for one packet */

static uint32_t wave_bytes_of(const struct queue *queue, uint32_t tmpring)
{
	const struct family *family = queue->device->target->family;

	return (tmpring >> TMPRING_WAVES_BITS) % (1U << family->scratch_size_bits) *
	       family->scratch_granule;
}

static void tell(struct queue *queue, uint64_t code)
{
	uint64_t signal = inactive_signal(queue);

	if (!signal)
		rule_broken(RULE_SCRATCH,
			    AT_PACKET "it needs scratch, and the queue has no "
				      "queue_inactive_signal",
			    PACKET_OF(queue));
	queue->aql->scratch = code == FINISHED_ONCE ? SCRATCH_RETURNED : SCRATCH_ASKED;
	queue->aql->scratch_since = 0;
	queue->aql->kept_scratch.wave_bytes = 0;
	signal_store(queue, signal, code);
}

static void ask(struct queue *queue, uint64_t needed, uint32_t offered, bool wave32)
{
	struct aql *aql = queue->aql;

	if (!varies(VARY_STALE_INDEX))
		aql_publish_index(queue, true);
	if (++aql->scratch_requests > MOST_REQUESTS)
		uphold_rule(aql->read_index < aql->next ? RULE_SCRATCH_INDEX : RULE_SCRATCH,
			    AT_PACKET "a wave needs %" PRIu64
				      " bytes, and after %d requests at read "
				      "index %" PRIu64 " it is offered %u",
			    PACKET_OF(queue), needed, MOST_REQUESTS, aql->read_index, offered);
	LOG(AT_PACKET "it waits for %" PRIu64 " bytes of scratch a wave", PACKET_OF(queue), needed);
	tell(queue, wave32 ? NEED_WAVE32 : NEED_WAVE64);
}

/* As after a preemption during the handshake, or from a second command processor. */
static bool repeats_request(struct queue *queue)
{
	struct aql *aql = queue->aql;

	if (!varies(VARY_REPEAT_SCRATCH) || !aql->scratch_requests || aql->scratch_repeated)
		return false;
	aql->scratch_repeated = true;
	explain(RULE_SCRATCH_REPEAT, AT_PACKET "it has enough scratch, and asks again",
		PACKET_OF(queue));
	return true;
}

static void check_descriptor(const struct queue *queue, const struct isa_scratch *scratch)
{
	const struct family *family = queue->device->target->family;
	const uint32_t *words = scratch->descriptor;

	if (words[0] != (uint32_t)scratch->base ||
	    words[1] != ((scratch->base >> 32 & BASE_HIGH_BITS) | family->scratch_swizzle) ||
	    words[3] != family->scratch_format)
		uphold_rule(
			RULE_SCRATCH,
			"queue %u has the scratch descriptor %08x %08x %08x %08x, where %s wants "
			"the base " HEX ", the swizzle bit %08x and the last word %08x",
			queue->id, words[0], words[1], words[2], words[3],
			queue->device->target->name, scratch->base, family->scratch_swizzle,
			family->scratch_format);
}

static uint64_t end_of(const struct isa_scratch *scratch)
{
	return scratch->base + (uint64_t)scratch->wave_count * scratch->wave_bytes;
}

static void check_mapped(const struct queue *queue, const struct isa_scratch *scratch)
{
	uint64_t end = end_of(scratch);
	struct reach reach;

	for (uint64_t at = scratch->base; at < end; at += reach_left(&reach, at))
		if (!vm_translate(queue->device, at, ISA_WRITE, &reach))
			rule_broken(RULE_SCRATCH,
				    "queue %u offers %u waves %u bytes each from " HEX ", but " HEX
				    " is not mapped and writable",
				    queue->id, scratch->wave_count, scratch->wave_bytes,
				    scratch->base, at);
}

static void decode(const struct queue *queue, uint32_t tmpring, struct isa_scratch *scratch)
{
	const struct gpu *gpu = queue->device->gpu;
	bool per_engine = queue->device->target->family->scratch_waves_per_engine;
	uint32_t waves = tmpring % (1U << TMPRING_WAVES_BITS);

	if (!per_engine && waves % (gpu->engines / gpu->xccs))
		uphold_rule(RULE_SCRATCH, "queue %u offers %u waves, which %u engines cannot share",
			    queue->id, waves, gpu->engines / gpu->xccs);
	scratch->wave_bytes = wave_bytes_of(queue, tmpring);
	scratch->wave_count = waves * (per_engine ? gpu->engines : gpu->xccs);
	scratch->base = aql_field(queue, QUEUE_SCRATCH_BASE) |
			(uint64_t)aql_field(queue, QUEUE_SCRATCH_BASE + 4) << 32;
	check_descriptor(queue, scratch);
	check_mapped(queue, scratch);
}

/* Memory that is back at the same address, and still offered, does no harm. */
static void use_kept_scratch(const struct queue *queue, struct isa_scratch *scratch)
{
	const struct aql *aql = queue->aql;
	bool still_offered = memcmp(scratch->descriptor, aql->kept_scratch.descriptor,
				    sizeof(scratch->descriptor)) == 0;

	*scratch = aql->kept_scratch;
	if (aql->kept_scratch_lost && !still_offered)
		uphold_rule(RULE_SCRATCH_IN_USE,
			    AT_PACKET "the firmware still knows the scratch at " HEX
				      ", which was unmapped",
			    PACKET_OF(queue), scratch->base);
	if (aql->kept_scratch_lost)
		check_mapped(queue, scratch);
}

static bool is_past_max_use(const struct aql *aql)
{
	return aql->async_reclaim && aql->next > aql->scratch_max_use_index;
}

/* Every XCC takes part in every dispatch here, so all have the same index. */
static bool note_last_use(const struct queue *queue)
{
	const struct aql *aql = queue->aql;
	uint64_t address = aql->descriptor + QUEUE_SCRATCH_LAST_USED;

	if (!aql->async_reclaim)
		return true;
	for (uint64_t xcc = 0; xcc < queue->device->gpu->xccs; xcc++) {
		_Atomic uint64_t *last_used =
			queue_qword(queue, address + xcc * LAST_USED_BYTES_PER_XCC, ISA_WRITE);

		if (!last_used)
			return false;
		*last_used = aql->next;
	}
	return true;
}

bool scratch_provide(struct queue *queue, const struct packet *packet,
		     const struct kernel_descriptor *kernel, struct flight *flight)
{
	bool wave32 = queue->device->target->family->wave_size == 32 &&
		      (kernel->properties & KERNEL_WAVE32);
	uint64_t needed = (uint64_t)packet->private_bytes * (wave32 ? 32 : 64);
	uint32_t tmpring = aql_field(queue, QUEUE_TMPRING);

	if (packet->private_bytes < kernel->private_bytes)
		uphold_rule(RULE_SCRATCH,
			    AT_PACKET "it gives %u private bytes to a kernel that uses %u",
			    PACKET_OF(queue), packet->private_bytes, kernel->private_bytes);
	for (unsigned i = 0; i < 4; i++)
		flight->launch.scratch.descriptor[i] =
			aql_field(queue, QUEUE_SCRATCH_DESCRIPTOR + 4 * i);
	if (!needed)
		return true;
	flight->returns_scratch = aql_field(queue, QUEUE_PROPERTIES) & QUEUE_SCRATCH_ONCE;
	if (flight->returns_scratch && queue->aql->in_flight)
		return false;
	if (is_past_max_use(queue->aql)) {
		if (!queue->aql->in_flight)
			ask(queue, needed, 0, wave32);
		return false;
	}
	if (needed <= queue->aql->kept_scratch.wave_bytes) {
		use_kept_scratch(queue, &flight->launch.scratch);
		return note_last_use(queue);
	}
	/* The runtime hands the old block on at once, so its waves must be gone. */
	if (needed > wave_bytes_of(queue, tmpring) && queue->aql->in_flight)
		return false;
	if (needed > wave_bytes_of(queue, tmpring) || repeats_request(queue)) {
		ask(queue, needed, wave_bytes_of(queue, tmpring), wave32);
		return false;
	}
	decode(queue, tmpring, &flight->launch.scratch);
	queue->aql->kept_scratch = flight->launch.scratch;
	queue->aql->kept_scratch_lost = false;
	return note_last_use(queue);
}

/* Fields that are not mapped are left alone here. They fault when the queue gets work. */
void scratch_connect(struct queue *queue)
{
	struct aql *aql = queue->aql;
	uint32_t least = queue->device->target->reclaim_firmware;
	_Atomic uint32_t *caps;
	struct reach reach;

	if (!least || queue->device->gpu->firmware < least || !queue_is_active(queue) ||
	    !vm_translate(queue->device, aql->descriptor + QUEUE_CAPS, ISA_WRITE, &reach))
		return;
	caps = queue_dword(queue, aql->descriptor + QUEUE_CAPS, ISA_WRITE);
	aql->async_reclaim =
		caps && (atomic_fetch_or(caps, CAPS_CP_ASYNC_RECLAIM) & CAPS_SW_ASYNC_RECLAIM);
	if (aql->async_reclaim)
		aql->scratch_max_use_index = aql_field(queue, QUEUE_SCRATCH_MAX_USE) |
					     (uint64_t)aql_field(queue, QUEUE_SCRATCH_MAX_USE + 4)
						     << 32;
}

void scratch_return(struct queue *queue)
{
	LOG("queue %u hands back its single-use scratch", queue->id);
	tell(queue, FINISHED_ONCE);
}

bool scratch_is_settled(struct queue *queue)
{
	struct aql *aql = queue->aql;
	int64_t value = 0;

	if (aql->scratch == SCRATCH_SETTLED)
		return true;
	if (!signal_read(queue, inactive_signal(queue), &value))
		return false;
	/* No doorbell follows. Single-use scratch is settled by clearing its property. */
	if (aql->scratch == SCRATCH_ASKED
		    ? value == 0
		    : !(aql_field(queue, QUEUE_PROPERTIES) & QUEUE_SCRATCH_ONCE)) {
		aql->scratch = SCRATCH_SETTLED;
		scratch_connect(queue); /* ROCr lifts the limit with its answer. */
		return true;
	}
	/* A runtime that has put a value of its own there has heard, and may take its time. */
	if (value >= 0 && patience_is_over(&aql->scratch_since))
		uphold_rule(RULE_SCRATCH,
			    AT_PACKET "code " HEX " on queue_inactive_signal has had no "
				      "answer for %u ms",
			    PACKET_OF(queue), (uint64_t)value, run_machine()->patience_ms);
	return false;
}

/* Waves that are off the GPU come to harm only if they return. */
static void check_waves(const struct queue *queue)
{
	const struct flight *flights = queue->aql->flights;

	if (!queue_is_active(queue))
		return;
	for (const struct flight *f = flights; f < flights + MOST_IN_FLIGHT; f++)
		if (f->state != FLIGHT_NONE && f->lost_scratch && !f->finished)
			uphold_rule(RULE_SCRATCH_IN_USE,
				    AT_PACKET "its waves have not ended, and their scratch at " HEX
					      " is unmapped",
				    queue->id, f->launch.dispatch_id, f->launch.scratch.base);
}

void scratch_reconnect(struct queue *queue)
{
	queue->aql->kept_scratch.wave_bytes = 0;
	scratch_connect(queue);
	check_waves(queue);
}

static bool overlaps(const struct isa_scratch *scratch, uint64_t start, uint64_t end)
{
	return scratch->wave_bytes && scratch->base < end && start < end_of(scratch);
}

void scratch_unmapped(const struct device *device, uint64_t start, uint64_t end)
{
	FOR_EACH_QUEUE(queue) {
		struct aql *aql = queue->aql;

		if (!aql || queue->device != device)
			continue;
		aql->kept_scratch_lost |= overlaps(&aql->kept_scratch, start, end);
		for (struct flight *f = aql->flights; f < aql->flights + MOST_IN_FLIGHT; f++)
			f->lost_scratch |= overlaps(&f->launch.scratch, start, end);
		check_waves(queue);
	}
}
