/*
 * Scalar loads, stores and atomics. The scalar cache is not simulated: they reach memory at once.
 */
#include "isa/check/waitcnt.h"
#include "isa/memory/access.h"
#include "isa/observer.h"
#include "isa/operations.h"

#define SCRATCH_OFFSET_UNIT 64
#define MAX_SCALAR_WORDS 16

/* The wave as a single lane. */
struct scalar_place {
	uint64_t address;
	uint8_t valid_bytes;
	struct places places;
};

static void locate_scalar(struct core *core, const struct instruction *in,
			  struct scalar_place *place)
{
	const struct transfer *transfer = &in->transfer;
	const uint32_t flags = in->opcode->flags;
	/* The base and each offset lose their low bits before they are added. */
	const uint64_t aligned = -smaller_of(in->opcode->bytes, 4);
	const uint64_t added =
		(uint64_t)(uint32_t)read_scalar(core->wave, &transfer->scalar_offset) *
		(flags & SCRATCH_BASE ? SCRATCH_OFFSET_UNIT : 1);
	const uint64_t offset = (uint64_t)(int64_t)transfer->offsets[0] + (added & aligned);
	uint64_t base = scalar_pair(core->wave, transfer->base) & aligned;

	place->places = (struct places){ .addresses = &place->address,
					 .valid_bytes = &place->valid_bytes,
					 .lanes = 1,
					 .passes_cache = transfer->system_scope };
	if (flags & BUFFER_BASE) {
		const struct buffer buffer = read_buffer(core, transfer->base);
		const uint64_t size =
			(uint64_t)buffer.records * (buffer.stride ? buffer.stride : 1);
		const uint64_t left = size - smaller_of(offset, size);

		base = buffer.base & ~UINT64_C(3); /* even for a byte */
		place->places.clipped = left < in->opcode->bytes;
		place->valid_bytes = left & ~3U;
	}
	place->address = base + offset;
	if (UNLIKELY(core->observed))
		observe_access(core, in, &place->places, in->opcode->bytes, 0, access_of(in));
}

static void deliver(struct core *core, const struct instruction *in, const uint32_t *words)
{
	const struct register_use result = { .first = in->transfer.result,
					     .count = in->transfer.result_count };

	if (!result.count)
		return;
	for (unsigned i = 0; i < result.count; i++)
		write_scalar(core->wave, result.first + i, words[i], false);
	expect_scalar_result(core, in, result);
}

INSTRUCTION(scalar_load, none, u64, none, none, LOADS)
{
	struct scalar_place place;
	uint32_t words[MAX_SCALAR_WORDS];

	locate_scalar(core, in, &place);
	words[0] = 0;
	move_lane(core, &place.places, 0, words, in->opcode->bytes, ISA_READ);
	if (in->opcode->flags & SIGNED)
		words[0] = (uint32_t)sign_extend(words[0], 8 * in->opcode->bytes);
	if (UNLIKELY(core->watching))
		check_watches(core, in, &place.places);
	deliver(core, in, words);
}

INSTRUCTION(scalar_store, none, u64, none, none, STORES)
{
	struct scalar_place place;

	locate_scalar(core, in, &place);
	move_lane(core, &place.places, 0, &core->wave->sgpr[in->transfer.data[0]],
		  in->opcode->bytes, ISA_WRITE);
	if (UNLIKELY(core->watching))
		check_watches(core, in, &place.places);
}

INSTRUCTION(scalar_atomic, none, u64, none, none, LOADS | STORES)
{
	struct scalar_place place;
	uint64_t operands[2] = { 0 };
	uint64_t old = 0;

	locate_scalar(core, in, &place);
	for (unsigned i = 0; i < 2 && in->transfer.data[i] != REG_NONE; i++)
		operands[i] = scalar_pair(core->wave, in->transfer.data[i]) &
			      low_bits(8 * in->opcode->bytes);
	if (!place.places.clipped)
		old = update_atomically(core, in, place.address, false, operands);
	if (UNLIKELY(core->watching))
		check_watches(core, in, &place.places);
	deliver(core, in, (const uint32_t[MAX_SCALAR_WORDS]){ (uint32_t)old, old >> 32 });
}

INSTRUCTION(read_clock, none, none, none, none, LOADS)
{
	const uint64_t now = core->callbacks->clock(core->context);

	deliver(core, in, (const uint32_t[MAX_SCALAR_WORDS]){ (uint32_t)now, now >> 32 });
}
