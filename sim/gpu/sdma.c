/*
 * Runs SDMA packets: copies, fills, and the polls, fences and traps that tie them to signals. The
 * layouts are those of ROCr's core/inc/sdma_registers.h. Positions count bytes and never wrap.
 * The engines work on memory itself, so a packet's bits for memory type and scope change nothing.
 */
#include "gpu/sdma.h"

#include "driver/events.h"
#include "driver/memory.h"
#include "gpu/caches.h"
#include "gpu/code.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_PACKET 13	    /* dwords */
#define BYTES_PER_TURN (1ULL << 20) /* so that a large copy does not hold up the driver */
#define PACKETS_PER_TURN 64
#define FILL_COUNT_BITS 22
#define EVENT_ID_BITS 0xfffffff
#define ATOMIC_ADD_64 47
#define POLLS_MEMORY (1U << 31)

#define AT_BYTE "queue %u, byte %" PRIu64 ": "
#define BYTE_OF(queue) (queue)->id, (queue)->sdma->position

struct sdma {
	uint64_t position, announced;
	uint64_t progress; /* within the packet at position, in bytes or rows */
	uint64_t budget;   /* bytes left for this turn */
};

struct sdma *sdma_create(void)
{
	return must(calloc(1, sizeof(struct sdma)));
}

static uint64_t address_in(const uint32_t *dwords)
{
	return dwords[0] | (uint64_t)dwords[1] << 32;
}

static uint32_t bits(uint32_t dword, unsigned first, unsigned count)
{
	return dword >> first & ((1ULL << count) - 1);
}

/* Where the bytes at an address lie. Shortens size to what lies there in one piece. */
static uint8_t *piece(const struct queue *queue, uint64_t address, enum isa_access access,
		      uint64_t *size)
{
	struct reach reach;
	bool found;

	table_lock();
	found = vm_walk_checked(queue->device, address, access, &reach);
	table_unlock();
	if (!found) {
		report_queue_fault(queue, address, access);
		return NULL;
	}
	*size = smaller(*size, reach_left(&reach, address));
	return reach_at(&reach, address);
}

static bool move(const struct queue *queue, uint64_t to, uint64_t from, uint64_t size)
{
	queue->sdma->budget -= smaller(queue->sdma->budget, size);
	for (uint64_t done = 0, step; done < size; done += step) {
		uint8_t *source, *target;

		step = size - done;
		source = piece(queue, from + done, ISA_READ, &step);
		target = source ? piece(queue, to + done, ISA_WRITE, &step) : NULL;
		if (!target)
			return false;
		memmove(target, source, step);
	}
	return true;
}

static uint64_t count_in(const struct queue *queue, uint32_t dword, unsigned width)
{
	if (dword >> width)
		uphold_rule(RULE_SDMA,
			    AT_BYTE "the count 0x%x does not fit the %u bits that %s has",
			    BYTE_OF(queue), dword, width, queue->device->target->name);
	return dword;
}

/* The GPU in whose VRAM the address lies, or NULL. */
static const struct device *vram_owner(const struct queue *queue, uint64_t address)
{
	struct reach reach;

	if (!vm_translate(queue->device, address, ISA_READ, &reach) || reach.in_system)
		return NULL;
	return reach.mapping->object->owner;
}

/*
 * AMD's runtime also copies within the GPU on this engine, if told to. Under Linux 6.1 no runtime
 * can choose its engine.
 */
static void check_sdma0(const struct queue *queue, uint64_t to, uint64_t from)
{
	const struct device *device = queue->device, *source;

	if (!device->target->sdma0_uploads_only || queue->sdma_engine != 0 || is_linux_6_1())
		return;
	source = vram_owner(queue, from);
	if (source && (source != device || vram_owner(queue, to) != device))
		uphold_rule(RULE_SDMA0,
			    AT_BYTE "engine 0 of GPU %u copies from the VRAM of GPU %u to " HEX,
			    BYTE_OF(queue), device->index, source->index, to);
}

static void check_peer_copy(const struct queue *queue, uint64_t to, uint64_t from)
{
	const struct device *device = queue->device, *source, *target;

	if (!device->gpu->xgmi_peers || is_on_xgmi_engine(queue))
		return;
	source = vram_owner(queue, from);
	target = vram_owner(queue, to);
	if (source && target && (source == device || target == device) &&
	    (device->gpu->xgmi_peers & (device_bit(source) | device_bit(target))))
		uphold_rule(RULE_XGMI_ENGINE,
			    AT_BYTE "engine %u, which faces the host, copies from GPU %u to GPU %u",
			    BYTE_OF(queue), queue->sdma_engine, source->index, target->index);
}

/* Each of these says whether its packet is done. If not, it gets another go on the next turn. */

static bool copy_linear(struct queue *queue, const uint32_t *packet)
{
	uint64_t size = count_in(queue, packet[1], queue->device->target->sdma_count_bits) + 1;
	uint64_t done = queue->sdma->progress, step = smaller(size - done, queue->sdma->budget);

	check_sdma0(queue, address_in(packet + 5), address_in(packet + 3));
	check_peer_copy(queue, address_in(packet + 5), address_in(packet + 3));
	if (!move(queue, address_in(packet + 5) + done, address_in(packet + 3) + done, step))
		return false;
	queue->sdma->progress += step;
	return queue->sdma->progress == size;
}

/* A side is its address, offsets, pitch and slice pitch. All but the address count elements. */
static uint64_t row_address(const struct window_format *format, const uint32_t *side, uint64_t y,
			    uint64_t z, unsigned element)
{
	uint64_t pitch = (side[3] >> format->pitch_shift) + 1ULL;
	uint64_t slice = bits(side[4], 0, format->slice_bits) + 1ULL;

	y += bits(side[2], 16, format->xy_bits);
	z += bits(side[3], 0, format->z_bits);
	return address_in(side) +
	       ((bits(side[2], 0, format->xy_bits) + y * pitch + z * slice) << element);
}

static bool copy_window(struct queue *queue, const uint32_t *packet)
{
	const struct window_format *format = queue->device->target->family->sdma_window;
	unsigned element = bits(packet[0], 29, 3);
	uint64_t width = bits(packet[11], 0, format->xy_bits) + 1ULL;
	uint64_t height = bits(packet[11], 16, format->xy_bits) + 1ULL;
	uint64_t rows = height * (bits(packet[12], 0, format->z_bits) + 1),
		 *row = &queue->sdma->progress;

	/* AMD's runtime sends windows between peers down a host-facing engine, so those pass. */
	check_sdma0(queue, address_in(packet + 6), address_in(packet + 1));
	for (; *row < rows && queue->sdma->budget; ++*row)
		if (!move(queue,
			  row_address(format, packet + 6, *row % height, *row / height, element),
			  row_address(format, packet + 1, *row % height, *row / height, element),
			  width << element))
			return false;
	return *row == rows;
}

static bool fill(struct queue *queue, const uint32_t *packet)
{
	unsigned unit = 1U << bits(packet[0], 30, 2);
	uint64_t size = (count_in(queue, packet[4], FILL_COUNT_BITS) / unit + 1) * unit;

	if (unit > sizeof(*packet) || address_in(packet + 1) % unit)
		rule_broken(RULE_SDMA, AT_BYTE "a fill in units of %u bytes starts at " HEX,
			    BYTE_OF(queue), unit, address_in(packet + 1));
	queue->sdma->budget -= smaller(queue->sdma->budget, size);
	for (uint64_t done = 0, step; done < size; done += step) {
		uint8_t *target;

		step = size - done;
		target = piece(queue, address_in(packet + 1) + done, ISA_WRITE, &step);
		if (!target)
			return false;
		for (uint64_t i = 0; i < step; i++)
			target[i] = packet[3] >> 8 * (i & (unit - 1));
	}
	return true;
}

static bool fence(struct queue *queue, const uint32_t *packet)
{
	_Atomic uint32_t *word = queue_dword(queue, address_in(packet + 1), ISA_WRITE);

	if (word)
		*word = packet[3];
	return word;
}

static bool trap(struct queue *queue, const uint32_t *packet)
{
	(void)queue;
	interrupt_post(
		(struct interrupt){ .kind = INTERRUPT_SIGNAL, .value = packet[1] & EVENT_ID_BITS });
	return true;
}

static bool poll_word(struct queue *queue, const uint32_t *packet)
{
	/* For each function, whether it holds for a value below, at and above the reference. */
	static const uint8_t holds[8] = { 07, 01, 03, 02, 05, 06, 04 };
	_Atomic uint32_t *word;
	uint32_t value;

	/* The only register that a user queue names is the one that flushes the HDP. */
	if (!(packet[0] & POLLS_MEMORY)) {
		hdp_flush(queue->device);
		return true;
	}
	word = queue_dword(queue, address_in(packet + 1), ISA_READ);
	if (!word)
		return false;
	value = *word & packet[4];
	if (holds[bits(packet[0], 28, 3)] >> ((value >= packet[3]) + (value > packet[3])) & 1)
		return true;
	if (!varies(VARY_EARLY_POLL) || !queue->device->target->sdma_polls_end_early)
		return false;
	/* Every time, so that a test cannot pass by luck. */
	explain(RULE_EARLY_POLL, AT_BYTE "the poll of " HEX " ends while it reads 0x%x",
		BYTE_OF(queue), address_in(packet + 1), value);
	return true;
}

static bool atomic_add(struct queue *queue, const uint32_t *packet)
{
	uint64_t address = address_in(packet + 1) & ~7ULL;
	struct reach reach;

	if (bits(packet[0], 25, 7) != ATOMIC_ADD_64)
		rule_broken(NO_RULE, AT_BYTE "SDMA atomic %u is not modelled", BYTE_OF(queue),
			    bits(packet[0], 25, 7));
	if (!queue_reach(queue, address, ISA_ATOMIC, &reach))
		return false;
	if (reach.in_system && !queue->device->gpu->pcie_atomics)
		uphold_rule(RULE_ATOMICS, AT_BYTE "an atomic packet aims at " HEX, BYTE_OF(queue),
			    address);
	atomic_fetch_add((_Atomic uint64_t *)reach_at(&reach, address), address_in(packet + 3));
	return true;
}

static bool timestamp(struct queue *queue, const uint32_t *packet)
{
	_Atomic uint64_t *word = queue_qword(queue, address_in(packet + 1), ISA_WRITE);

	if (word)
		*word = device_ticks(queue->device);
	return word;
}

static bool control_caches(struct queue *queue, const uint32_t *packet)
{
	(void)packet;
	if (!queue->device->target->family->sdma_cache_control)
		uphold_rule(RULE_SDMA, AT_BYTE "%s has no cache-control packet", BYTE_OF(queue),
			    queue->device->target->name);
	cache_write_back(queue->device);
	cache_refresh(queue->device);
	return true;
}

static const struct operation {
	uint16_t code; /* the opcode, and the sub-opcode above it */
	unsigned dwords;
	const char *name;
	bool (*run)(struct queue *queue, const uint32_t *packet);
} operations[] = {
	{ 0x0000, 1, "NOP", NULL },
	{ 0x0001, 7, "copy", copy_linear },
	{ 0x0401, 13, "window copy", copy_window },
	{ 0x0005, 4, "fence", fence },
	{ 0x0006, 2, "trap", trap },
	{ 0x0008, 6, "poll", poll_word },
	{ 0x000a, 8, "atomic", atomic_add },
	{ 0x000b, 5, "fill", fill },
	{ 0x020d, 3, "timestamp", timestamp },
	{ 0x0111, 5, "cache control", control_caches },
};

static const struct operation *operation_of(const struct queue *queue, uint32_t header)
{
	for (size_t i = 0; i < sizeof(operations) / sizeof(*operations); i++)
		if (operations[i].code == (uint16_t)header)
			return &operations[i];
	rule_broken(RULE_SDMA, AT_BYTE "0x%08x starts no packet that the simulator knows",
		    BYTE_OF(queue), header);
}

static bool run_next(struct queue *queue)
{
	struct sdma *sdma = queue->sdma;
	uint64_t offset = sdma->position % queue->ring_bytes, size;
	const struct operation *operation;
	uint32_t packet[LONGEST_PACKET] = { 0 };

	if (sdma->position == sdma->announced || !sdma->budget ||
	    !queue_read(queue, queue->ring + offset, ISA_READ, packet, sizeof(*packet)))
		return false;
	operation = operation_of(queue, packet[0]);
	size = (operation->dwords + (operation->run ? 0 : bits(packet[0], 16, 14))) *
	       sizeof(*packet);
	if (offset + size > queue->ring_bytes || sdma->position + size > sdma->announced)
		rule_broken(RULE_SDMA, AT_BYTE "a %s packet of %" PRIu64 " bytes runs past the %s",
			    BYTE_OF(queue), operation->name, size,
			    offset + size > queue->ring_bytes ? "end of the ring" : "doorbell");
	if (operation->run) {
		if (!queue_read(queue, queue->ring + offset, ISA_READ, packet, size) ||
		    !operation->run(queue, packet))
			return false;
		LOG(AT_BYTE "SDMA %s %08x %08x %08x %08x %08x %08x", BYTE_OF(queue),
		    operation->name, packet[1], packet[2], packet[3], packet[4], packet[5],
		    packet[6]);
	}
	sdma->position += size;
	sdma->progress = 0;
	return true;
}

static void listen(struct queue *queue)
{
	struct sdma *sdma = queue->sdma;
	uint64_t rung = doorbell_take(queue), written;
	_Atomic uint64_t *write_pointer = queue_qword(queue, queue->write_pointer, ISA_READ);

	if (!write_pointer)
		return;
	written = *write_pointer;
	if (rung == UNWRITTEN) {
		if (written > sdma->announced)
			doorbell_miss(queue, "byte", sdma->announced);
		return;
	}
	LOG("queue %u: doorbell %" PRIu64, queue->id, rung);
	if (rung > written || rung < sdma->announced || rung % sizeof(uint32_t) ||
	    rung - sdma->position > queue->ring_bytes)
		rule_broken(RULE_SDMA,
			    AT_BYTE "the doorbell is rung with %" PRIu64 " after %" PRIu64
				    ", and the write pointer is %" PRIu64,
			    BYTE_OF(queue), rung, sdma->announced, written);
	if (rung > sdma->announced && rung % queue->ring_bytes &&
	    rung - sdma->announced < queue->device->target->sdma_least_submission)
		uphold_rule(RULE_SDMA,
			    AT_BYTE "a submission has %" PRIu64 " bytes, and %s needs %u",
			    BYTE_OF(queue), rung - sdma->announced, queue->device->target->name,
			    queue->device->target->sdma_least_submission);
	sdma->announced = rung;
}

enum turn sdma_turn(struct queue *queue)
{
	struct sdma *sdma = queue->sdma;
	unsigned count = 0;

	listen(queue);
	sdma->budget = BYTES_PER_TURN;
	for (; count < PACKETS_PER_TURN && run_next(queue); count++) {
		_Atomic uint64_t *read_pointer = queue_qword(queue, queue->read_pointer, ISA_WRITE);

		if (!read_pointer)
			break;
		atomic_store_explicit(read_pointer, sdma->position, memory_order_release);
	}
	return count || sdma->budget < BYTES_PER_TURN ? TURN_WORKED : TURN_IDLE;
}
