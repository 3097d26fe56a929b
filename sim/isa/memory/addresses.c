/* Where each lane points, for every format of vector memory instruction. */
#include "isa/memory/access.h"
#include "isa/observer.h"
#include "isa/operations.h"
#include "isa/simd.h"

#define SCRATCH_ELEMENT 4

/* A buffer descriptor's last word, from "Buffer Resource" in AMD's guides. */
#define BUFFER_STRIDE_BITS 14
#define BUFFER_ADD_LANE 23
#define BUFFER_RANGE_CHECK ((struct field){ 28, 2 })

/* RDNA's OOB_SELECT. On gfx9 the choice follows from the access. */
enum range_check {
	CHECK_INDEX_AND_OFFSET,
	CHECK_INDEX,
	CHECK_EMPTY,
	CHECK_OFFSET,
	CHECK_NOTHING,
	REJECT_ALL
};

static const uint32_t zeros[MAX_LANES];

/* clang-format off */
#define EIGHT_OFFSETS(first) \
	(first), (first) + 4, (first) + 8, (first) + 12, (first) + 16, (first) + 20, (first) + 24, (first) + 28
static const uint32_t word_offsets[MAX_LANES] = {
	EIGHT_OFFSETS(0), EIGHT_OFFSETS(32), EIGHT_OFFSETS(64), EIGHT_OFFSETS(96),
	EIGHT_OFFSETS(128), EIGHT_OFFSETS(160), EIGHT_OFFSETS(192), EIGHT_OFFSETS(224)
};
/* clang-format on */

static const uint32_t *row_or_zeros(struct wave *wave, unsigned reg)
{
	return reg == REG_NONE ? zeros : vector_register(wave, reg);
}

static const uint32_t *vector_offsets(struct wave *wave, const struct instruction *in)
{
	return in->opcode->flags & LANE_ADDRESS ? word_offsets
						: row_or_zeros(wave, in->transfer.address);
}

static struct places *add_space(struct destinations *destinations, uint64_t lanes)
{
	struct places *places = &destinations->spaces[destinations->count++];

	*places = (struct places){ .addresses = destinations->addresses,
				   .valid_bytes = destinations->valid_bytes,
				   .lanes = lanes };
	return places;
}

static void locate_in_lds(struct wave *wave, const struct instruction *in, unsigned which,
			  struct destinations *destinations)
{
	const uint32_t *offsets = vector_offsets(wave, in);
	const uint32_t m0 =
		in->transfer.address == REG_NONE ? bits_at(wave->sgpr[REG_M0], 0, 16) : 0;
	const uint32_t base = m0 + in->transfer.offsets[which];

	FOR_LANES(wave->lanes == 64)
		destinations->addresses[lane] = (uint32_t)(base + offsets[lane]);
	add_space(destinations, active_lanes(wave))->in_lds = true;
}

/* Turns offsets in each lane's private memory into addresses. */
static void add_scratch(const struct core *core, struct destinations *destinations, uint64_t lanes)
{
	const struct wave *wave = core->wave;
	const bool is_in_sgprs =
		(core->target->instruction_set & GFX9) && !core->target->architected_scratch;
	const uint64_t base =
		scalar_pair(wave, is_in_sgprs ? REG_FLAT_SCRATCH_GFX9 : REG_FLAT_SCRATCH);
	const uint32_t stride = SCRATCH_ELEMENT * wave->lanes;
	struct places *places = add_space(destinations, lanes);

	places->element = SCRATCH_ELEMENT;
	places->stride = stride;
	FOR_EACH_LANE(lanes) {
		const uint32_t offset = (uint32_t)destinations->addresses[lane];

		destinations->addresses[lane] = base +
						(uint64_t)(offset / SCRATCH_ELEMENT) * stride +
						lane * SCRATCH_ELEMENT + offset % SCRATCH_ELEMENT;
	}
}

static void add_offsets(struct wave *wave, const struct instruction *in, uint64_t base,
			uint64_t *addresses)
{
	const uint32_t *offsets = vector_offsets(wave, in);

	base += (uint64_t)(int64_t)in->transfer.offsets[0];
	FOR_LANES(wave->lanes == 64)
		addresses[lane] = base + offsets[lane];
}

static void add_pairs(struct wave *wave, const struct instruction *in, uint64_t *addresses)
{
	const uint32_t *low = vector_register(wave, in->transfer.address);
	const uint64_t offset = (uint64_t)(int64_t)in->transfer.offsets[0];

	FOR_LANES(wave->lanes == 64)
		addresses[lane] = join_words(low[lane], low[MAX_LANES + lane]) + offset;
}

static void locate_global(struct wave *wave, const struct instruction *in,
			  struct destinations *destinations)
{
	const struct transfer *transfer = &in->transfer;

	if (transfer->base != REG_NONE)
		add_offsets(wave, in, scalar_pair(wave, transfer->base), destinations->addresses);
	else if (transfer->address != REG_NONE)
		add_pairs(wave, in, destinations->addresses);
	else
		add_offsets(wave, in, 0, destinations->addresses);
	add_space(destinations, active_lanes(wave));
}

/* The address in the registers picks the aperture, before the instruction's offset is added. */
static void locate_flat(struct core *core, const struct instruction *in,
			struct destinations *destinations)
{
	struct wave *wave = core->wave;
	const uint32_t *high = vector_register(wave, in->transfer.address + 1);
	const uint64_t active = active_lanes(wave);
	uint64_t shared = 0;
	uint64_t private = 0;

	add_pairs(wave, in, destinations->addresses);
	FOR_EACH_LANE(active) {
		shared |= (uint64_t)(high[lane] == wave->sgpr[REG_SHARED_BASE + 1]) << lane;
		private |= (uint64_t)(high[lane] == wave->sgpr[REG_PRIVATE_BASE + 1]) << lane;
	}
	FOR_EACH_LANE(shared)
		destinations->addresses[lane] &= UINT32_MAX;
	if (shared)
		add_space(destinations, shared)->in_lds = true;
	if (private)
		add_scratch(core, destinations, private);
	if (active & ~(shared | private))
		add_space(destinations, active & ~(shared | private));
}

struct buffer read_buffer(const struct core *core, unsigned reg)
{
	const uint32_t *words = &core->wave->sgpr[reg];
	const struct family *family = core->target->family;
	const unsigned swizzle = field_of(words[1], family->buffer_swizzle);
	const struct field unified = { 12, family->has_scaled_packed_formats ? 7 : 6 };
	const struct field format = family->has_unified_formats ? unified : (struct field){ 15, 4 };

	return (struct buffer){ .base = join_words(words[0], bits_at(words[1], 0, 16)),
				.stride = bits_at(words[1], 16, BUFFER_STRIDE_BITS),
				.records = words[2],
				.last_word = words[3],
				.format = field_of(words[3], format),
				.element = swizzle ? 2U << swizzle : 0 };
}

static enum range_check range_check_of(const struct core *core, const struct buffer *buffer,
				       bool has_index)
{
	/* "Unbound Resources" in AMD's RDNA3 guide. */
	if (!buffer->format && !bit_at(buffer->last_word, BUFFER_ADD_LANE))
		return REJECT_ALL;
	if (core->target->family->has_unified_formats) {
		const enum range_check check = field_of(buffer->last_word, BUFFER_RANGE_CHECK);

		return check == CHECK_OFFSET && buffer->element && buffer->stride
			       ? CHECK_INDEX_AND_OFFSET
			       : check;
	}
	if (!has_index && bit_at(buffer->last_word, BUFFER_ADD_LANE))
		return CHECK_NOTHING;
	return has_index && buffer->stride ? CHECK_INDEX : CHECK_OFFSET;
}

/*
 * The end of what a lane may touch, as an offset. Only a raw buffer counts the scalar offset, as
 * AMD found on a gfx950 (ROCm/rocm-systems, pull request 10928). rocBLAS's kernels rely on that.
 */
static uint64_t offset_limit(const struct buffer *buffer, enum range_check check, uint32_t index,
			     uint32_t scalar_offset)
{
	if (check == REJECT_ALL)
		return 0;
	if (check == CHECK_OFFSET)
		return buffer->records - smaller_of(scalar_offset, buffer->records);
	if (check == CHECK_EMPTY ? !buffer->records
				 : check != CHECK_NOTHING && index >= buffer->records)
		return 0;
	return check == CHECK_INDEX_AND_OFFSET ? buffer->stride : UINT64_MAX;
}

bool is_raw_buffer(const struct core *core, const struct instruction *in, struct raw_buffer *raw)
{
	const struct buffer buffer = read_buffer(core, in->transfer.base);
	const uint32_t scalar_offset =
		(uint32_t)read_scalar(core->wave, &in->transfer.scalar_offset);
	const uint64_t limit =
		offset_limit(&buffer, range_check_of(core, &buffer, false), 0, scalar_offset);

	*raw = (struct raw_buffer){ buffer.base + scalar_offset,
				    smaller_of(limit, UINT64_C(1) << 32) };
	return !buffer.element && !bit_at(buffer.last_word, BUFFER_ADD_LANE);
}

/*
 * On gfx9, a descriptor that adds the lane's number has more bits of stride in place of its data
 * format, unless the instruction needs that ("Buffer Addressing" in AMD's Vega and CDNA guides).
 */
static struct buffer buffer_with_whole_stride(const struct core *core, const struct instruction *in)
{
	const struct operation *operation = in->opcode->operation;
	struct buffer buffer = read_buffer(core, in->transfer.base);

	if (bit_at(buffer.last_word, BUFFER_ADD_LANE) &&
	    !core->target->family->has_unified_formats && operation != &op_load_format &&
	    operation != &op_store_format)
		buffer.stride |= buffer.format << BUFFER_STRIDE_BITS;
	return buffer;
}

static void locate_in_buffer(struct core *core, const struct instruction *in, unsigned size,
			     struct destinations *destinations)
{
	struct wave *wave = core->wave;
	const struct transfer *transfer = &in->transfer;
	const struct buffer buffer = buffer_with_whole_stride(core, in);
	const enum range_check check = range_check_of(core, &buffer, transfer->index != REG_NONE);
	const uint32_t scalar_offset = (uint32_t)read_scalar(wave, &transfer->scalar_offset);
	const uint32_t *offsets = row_or_zeros(wave, transfer->address);
	const uint32_t *indices = row_or_zeros(wave, transfer->index);
	const bool adds_lane = bit_at(buffer.last_word, BUFFER_ADD_LANE);
	/*
	 * Unswizzled is the same as swizzled one index at a time. Both figures are powers of two.
	 */
	const uint32_t interleaved =
		buffer.element ? 8U << field_of(buffer.last_word, BUFFER_INDEX_STRIDE) : 1;
	const uint32_t element = buffer.element ? buffer.element : 1;
	struct places *places = add_space(destinations, active_lanes(wave));

	places->element = buffer.element;
	places->stride = element * interleaved;
	FOR_EACH_LANE(places->lanes) {
		const uint32_t index = indices[lane] + (adds_lane ? lane : 0);
		const uint32_t offset = offsets[lane] + transfer->offsets[0];
		const uint64_t limit = offset_limit(&buffer, check, index, scalar_offset);

		destinations->addresses[lane] = buffer.base + scalar_offset +
						(uint64_t)(index & -interleaved) * buffer.stride +
						(uint64_t)(offset & -element) * interleaved +
						(index & (interleaved - 1)) * element +
						(offset & (element - 1));
		if (UNLIKELY((uint64_t)offset + size > limit)) {
			places->clipped |= UINT64_C(1) << lane;
			destinations->valid_bytes[lane] =
				limit > offset ? (limit - offset) & ~3U : 0;
		}
	}
}

void locate(struct core *core, const struct instruction *in, unsigned which, unsigned size,
	    struct destinations *destinations)
{
	struct wave *wave = core->wave;

	destinations->count = 0;
	switch (in->opcode->format) {
	case DS:
		locate_in_lds(wave, in, which, destinations);
		break;
	case GLOBAL:
		locate_global(wave, in, destinations);
		break;
	case FLAT:
		locate_flat(core, in, destinations);
		break;
	case SCRATCH:
		add_offsets(wave, in, read_scalar(wave, &in->transfer.scalar_offset),
			    destinations->addresses);
		add_scratch(core, destinations, active_lanes(wave));
		break;
	default:
		locate_in_buffer(core, in, size, destinations);
	}
	for (unsigned i = 0; in->transfer.system_scope && i < destinations->count; i++)
		destinations->spaces[i].passes_cache = !destinations->spaces[i].in_lds;
	for (unsigned i = 0; UNLIKELY(core->observed) && i < destinations->count; i++)
		observe_access(core, in, &destinations->spaces[i], size, which, access_of(in));
}
