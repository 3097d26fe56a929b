/* Fetches AQL packets, orders them, runs the barriers, and moves the read index. */
#include "gpu/aql.h"

#include "driver/events.h"
#include "driver/memory.h"
#include "gpu/caches.h"
#include "gpu/code.h"

#include <stdlib.h>
#include <string.h>

#define PACKETS_PER_TURN 16
#define INDEX_BATCH 8
#define LONGEST_INDEX_DELAY (2 * MILLISECOND)

struct aql *aql_create(const struct queue *queue)
{
	struct aql *aql = must(calloc(1, sizeof(*aql)));

	aql->descriptor = queue->read_pointer - QUEUE_READ_INDEX;
	return aql;
}

uint32_t aql_field(const struct queue *queue, unsigned offset)
{
	_Atomic uint32_t *field = queue_dword(queue, queue->aql->descriptor + offset, ISA_READ);

	return field ? *field : 0;
}

/* The kernel passes on only the two pointers. The firmware finds the rest from the read pointer. */
static void check_descriptor(struct queue *queue)
{
	const struct gpu *gpu = queue->device->gpu;
	const struct {
		unsigned offset;
		const char *name;
		uint32_t value;
	} fields[] = {
		{ QUEUE_READ_INDEX_OFFSET, "read_dispatch_id_field_base_byte_offset",
		  QUEUE_READ_INDEX },
		{ QUEUE_GROUP_APERTURE, "group_segment_aperture_base_hi", LDS_APERTURE >> 32 },
		{ QUEUE_PRIVATE_APERTURE, "private_segment_aperture_base_hi",
		  SCRATCH_APERTURE >> 32 },
		{ QUEUE_MAX_CU, "max_cu_id", gpu->compute_units - 1 },
		{ QUEUE_MAX_WAVE, "max_wave_id", gpu->waves_per_unit - 1 },
	};
	uint32_t packets;

	if (!queue->device->target->runs)
		rule_broken(NO_RULE, "queue %u is given work, but the simulator only lists GPU %u",
			    queue->id, queue->device->index);
	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++)
		if (aql_field(queue, fields[i].offset) != fields[i].value && !queue->stalled)
			uphold_rule(RULE_QUEUE_FIELDS,
				    "queue %u has 0x%x in %s, which must be 0x%x", queue->id,
				    aql_field(queue, fields[i].offset), fields[i].name,
				    fields[i].value);
	if (!(aql_field(queue, QUEUE_PROPERTIES) & QUEUE_POINTERS_64) && !queue->stalled)
		uphold_rule(RULE_QUEUE_FIELDS, "queue %u lacks IS_PTR64 in queue_properties",
			    queue->id);
	packets = aql_field(queue, QUEUE_SIZE);
	if (packets && (uint64_t)packets * PACKET_BYTES != queue->ring_bytes)
		uphold_rule(RULE_RING_SIZE,
			    "queue %u has %u packets, but the kernel set up a ring of %" PRIu64
			    " bytes",
			    queue->id, packets, queue->ring_bytes);
	queue->aql->single_producer = aql_field(queue, QUEUE_TYPE) == QUEUE_SINGLE_PRODUCER;
	queue->aql->checked = true;
	/* ROCr sets its bit in caps after CREATE_QUEUE, so the first work counts as a connect. */
	scratch_connect(queue);
}

static uint64_t slot_address(const struct queue *queue, uint64_t index)
{
	return queue->ring + index * PACKET_BYTES % queue->ring_bytes;
}

/* Pairs with the producer's release of the same word. */
static bool slot_is_valid(const struct queue *queue, struct packet *packet)
{
	_Atomic uint32_t *slot =
		queue_dword(queue, slot_address(queue, queue->aql->next), ISA_EXECUTE);

	if (!slot)
		return false;
	packet->first_word = atomic_load_explicit(slot, memory_order_acquire);
	if (packet->type == PACKET_INVALID)
		return false;
	memcpy((uint32_t *)packet + 1, (const void *)(slot + 1), PACKET_BYTES - sizeof(*slot));
	return true;
}

/*
 * With several producers, polling can miss the higher of two values, so any ring announces all that
 * is written. A single producer is taken at its word. AMD's tests also ring with the write index
 * itself, after which the processor waits at that slot until its header is valid.
 */
static void listen(struct queue *queue)
{
	struct aql *aql = queue->aql;
	uint64_t rung = doorbell_take(queue), written;
	_Atomic uint64_t *write_index = queue_qword(queue, queue->write_pointer, ISA_READ);
	struct packet packet;

	if (!write_index)
		return;
	written = *write_index;
	if (!aql->checked && (written || rung != UNWRITTEN))
		check_descriptor(queue);
	if (rung != UNWRITTEN) {
		LOG("queue %u: doorbell %" PRIu64, queue->id, rung);
		if (rung > written)
			uphold_rule(RULE_DOORBELL,
				    "queue %u is rung with %" PRIu64
				    " at a write index of %" PRIu64,
				    queue->id, rung, written);
		if (rung >= aql->announced)
			aql->announced = rung + 1;
		if (!aql->single_producer && written > aql->announced)
			aql->announced = written;
	} else if (written > aql->announced && varies(VARY_EARLY_FETCH) && random_below(2)) {
		explain(RULE_EARLY_FETCH, "queue %u fetches up to packet %" PRIu64 " unasked",
			queue->id, written - 1);
		aql->announced = written;
	} else if (written > aql->next && aql->next == aql->announced && !aql->stopped &&
		   aql->next - aql->read_index < queue->ring_bytes / PACKET_BYTES &&
		   slot_is_valid(queue, &packet)) {
		doorbell_miss(queue, "packet", aql->next);
	}
}

/*
 * Whether the read index waits for the end of this dispatch. A debugger finds a wave's packet in
 * the ring, and a runtime that reclaims scratch frees it once the index has passed its last user.
 */
bool aql_keeps_slot(const struct aql *aql, const struct flight *flight)
{
	return flight->reads_its_slot || process->debugger.attached || varies(VARY_LATE_INDEX) ||
	       (aql->async_reclaim && flight->packet.private_bytes);
}

/* The first packet whose slot is still needed. */
static uint64_t first_kept(const struct aql *aql)
{
	uint64_t first = aql->next;

	for (const struct flight *f = aql->flights; f < aql->flights + MOST_IN_FLIGHT; f++)
		if (f->state != FLIGHT_NONE && f->launch.dispatch_id < first &&
		    (f->state == FLIGHT_HELD || aql_keeps_slot(aql, f)))
			first = f->launch.dispatch_id;
	return first;
}

static bool index_is_due(struct aql *aql, uint64_t target)
{
	if (!varies(VARY_LATE_INDEX) || target - aql->read_index >= INDEX_BATCH)
		return true;
	if (aql->scratch == SCRATCH_ASKED)
		return false;
	if (!aql->index_due)
		aql->index_due =
			now() + LONGEST_INDEX_DELAY / 4 + random_below(LONGEST_INDEX_DELAY);
	return now() >= aql->index_due;
}

void aql_publish_index(struct queue *queue, bool promptly)
{
	struct aql *aql = queue->aql;
	uint64_t target = first_kept(aql);
	_Atomic uint64_t *read_index;

	if (target <= aql->read_index || !(promptly || index_is_due(aql, target)))
		return;
	for (; aql->read_index < target; aql->read_index++) {
		void *slot = queue_dword(queue, slot_address(queue, aql->read_index), ISA_WRITE);

		if (!slot)
			return;
		atomic_store_explicit((_Atomic uint16_t *)slot, PACKET_INVALID,
				      memory_order_relaxed);
	}
	aql->index_due = 0;
	read_index = queue_qword(queue, queue->read_pointer, ISA_WRITE);
	if (read_index) /* Pairs with the acquire of a producer that waits for a slot. */
		atomic_store_explicit(read_index, target, memory_order_release);
}

void aql_complete(struct queue *queue, const struct packet *packet, uint64_t index,
		  uint64_t start_ticks)
{
	uint64_t dirty;

	if (packet->release >= SCOPE_SYSTEM)
		cache_write_back(queue->device);
	if (!packet->completion)
		return;
	dirty = run_machine()->log && packet->release < SCOPE_SYSTEM
			? cache_first_dirty(queue->device)
			: 0;
	if (dirty)
		explain(RULE_COHERENCE,
			AT_PACKET "it completes with the store to " HEX " unreleased", queue->id,
			index, dirty);
	aql_publish_index(queue, false);
	signal_complete(queue, packet->completion, index, start_ticks);
}

/* Stops the queue at a bad packet, and tells the runtime in both ways that there are. */
bool aql_reject(struct queue *queue, enum exception exception, const char *reason)
{
	/* The inactive signal has the packet exceptions in order, from bit 1 up. */
	uint64_t code = 2ULL << (exception - EXCEPTION_DIMENSIONS);
	uint64_t signal = inactive_signal(queue);
	bool told;

	queue->aql->stopped = true;
	explain(exception == EXCEPTION_VENDOR_PACKET ? RULE_EARLY_FETCH : RULE_FAULTS,
		AT_PACKET "%s, which is error " HEX, PACKET_OF(queue), reason, code);
	aql_publish_index(queue, true);
	if (signal)
		signal_store(queue, signal, code);
	told = report_exceptions(queue, EXCEPTION_BIT(exception));
	if (!signal && !told)
		uphold_rule(RULE_FAULTS, AT_PACKET "%s, and there is no signal or event to tell",
			    PACKET_OF(queue), reason);
	return false;
}

static bool barrier_is_open(struct queue *queue, const struct packet *packet)
{
	unsigned wanted = 0, *met = &queue->aql->dependencies_met;

	for (unsigned i = 0; i < 5; i++) {
		uint64_t signal = packet->barrier_packet.dependencies[i];
		int64_t value;

		if (!signal)
			continue;
		wanted |= 1U << i;
		if (!(*met & 1U << i) && signal_read(queue, signal, &value) && value == 0)
			*met |= 1U << i;
	}
	return *met == wanted || (packet->type == PACKET_OR && *met);
}

static bool value_barrier_is_open(struct queue *queue, const struct packet *packet)
{
	int64_t value, wanted = packet->barrier_value.value;

	if (!packet->barrier_value.signal)
		return true;
	if (!signal_read(queue, packet->barrier_value.signal, &value))
		return false;
	value &= packet->barrier_value.mask;
	switch (packet->barrier_value.condition) {
	case CONDITION_EQUAL:
		return value == wanted;
	case CONDITION_UNEQUAL:
		return value != wanted;
	case CONDITION_LESS:
		return value < wanted;
	case CONDITION_NOT_LESS:
		return value >= wanted;
	default:
		return aql_reject(queue, EXCEPTION_VENDOR_PACKET, "its condition is unknown");
	}
}

/* Runs a packet that the command processor handles by itself, and says whether it is done. */
static bool run_in_place(struct queue *queue, const struct packet *packet)
{
	if (packet->type == PACKET_AND || packet->type == PACKET_OR)
		return barrier_is_open(queue, packet);
	if (packet->type != PACKET_VENDOR)
		return aql_reject(queue, EXCEPTION_PACKET, "a GPU does not run its type");
	if (packet->format == VENDOR_PM4)
		return pm4_run(queue, packet);
	if (packet->format == VENDOR_BARRIER_VALUE && queue->device->target->barrier_value)
		return value_barrier_is_open(queue, packet);
	return aql_reject(queue, EXCEPTION_VENDOR_PACKET,
			  packet->first_word ? "its vendor format is unknown"
					     : "its header is zero and not INVALID");
}

static void begin(struct queue *queue, const struct packet *packet)
{
	static const char *const types[] = { "vendor",	    "invalid",	      "dispatch",
					     "barrier-AND", "agent dispatch", "barrier-OR" };
	static const char *const scopes[] = { "none", "agent", "system", "reserved" };

	queue->aql->begun = true;
	queue->aql->start_ticks = device_ticks(queue->device);
	queue->aql->dependencies_met = 0;
	queue->aql->scratch_requests = 0;
	queue->aql->scratch_repeated = false;
	LOG(AT_PACKET "%s%s, acquire %s, release %s, signal " HEX, PACKET_OF(queue),
	    packet->type <= PACKET_OR ? types[packet->type] : "unknown",
	    packet->barrier ? ", barrier bit" : "", scopes[packet->acquire],
	    scopes[packet->release], packet->completion);
}

static bool process_next(struct queue *queue)
{
	struct aql *aql = queue->aql;
	struct packet packet;

	/* A slot that the read index has not passed still holds the packet of the lap before. */
	if (aql->stopped || queue->stalled || !queue_is_active(queue) ||
	    !scratch_is_settled(queue) || aql->next >= aql->announced ||
	    aql->next - aql->read_index >= queue->ring_bytes / PACKET_BYTES ||
	    !slot_is_valid(queue, &packet) || (packet.barrier && aql->in_flight))
		return false;
	hdp_poll(queue->device);
	if (!aql->begun)
		begin(queue, &packet);
	if (packet.type == PACKET_DISPATCH
		    ? !dispatch_start(queue, &packet, slot_address(queue, aql->next))
		    : !run_in_place(queue, &packet))
		return false;
	aql->begun = false;
	aql->next++;
	if (packet.type != PACKET_DISPATCH) {
		if (packet.acquire)
			cache_refresh(queue->device);
		aql_complete(queue, &packet, aql->next - 1, aql->start_ticks);
	}
	return true;
}

enum turn aql_turn(struct queue *queue)
{
	bool worked = dispatch_advance(queue);

	listen(queue);
	for (unsigned i = 0; i < PACKETS_PER_TURN && process_next(queue); i++)
		worked = true;
	aql_publish_index(queue, false);
	if (worked)
		return TURN_WORKED;
	return queue->aql->in_flight ? TURN_WAVES_RUN : TURN_IDLE;
}
