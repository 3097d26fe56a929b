/* Reads and writes the bytes of values, wherever their pieces are. */
#include "source/value.h"

#define APERTURE_SHIFT 32

const hsalite_debug_wave *context_wave(const struct context *context)
{
	if (!context->stack)
		refuse("that belongs to a wave, and there is none. Stop one first");
	return &context->stack->wave;
}

struct value value_from_piece(struct context *context, const struct type *type, struct piece piece)
{
	struct piece *kept = pool_take(context->pool, sizeof(*kept));

	*kept = piece;
	return (struct value){ .type = type, .pieces = kept, .piece_count = 1 };
}

struct value value_constant(struct context *context, const struct type *type, uint64_t bits)
{
	return value_from_piece(
		context, type,
		(struct piece){ .kind = PIECE_CONSTANT, .size = sizeof(bits), .number = bits });
}

static bool is_in_aperture(uint64_t address, uint64_t aperture)
{
	return aperture && address >> APERTURE_SHIFT == aperture >> APERTURE_SHIFT;
}

struct value value_in_memory(struct context *context, const struct type *type,
			     hsalite_address_space space, uint64_t address)
{
	const hsalite_debug_wave *wave = context->stack ? &context->stack->wave : NULL;

	if (space == HSALITE_SPACE_GENERIC) {
		space = wave && is_in_aperture(address, wave->lds_aperture) ? HSALITE_SPACE_LDS
			: wave && is_in_aperture(address, wave->scratch_aperture)
				? HSALITE_SPACE_SCRATCH
				: HSALITE_SPACE_GLOBAL;
		address = space == HSALITE_SPACE_GLOBAL ? address : (uint32_t)address;
	}
	context->is_per_lane |= space == HSALITE_SPACE_SCRATCH;
	return value_from_piece(
		context, type,
		(struct piece){ PIECE_MEMORY, ENDLESS, address, space, .lane = context->lane });
}

struct value value_member(struct value whole, const struct member *member)
{
	whole.type = member->type;
	whole.offset += member->offset;
	whole.bit_offset = member->bit_offset;
	whole.bit_size = member->bit_size;
	return whole;
}

struct value value_element(struct value array, uint64_t index)
{
	array.type = array.type->target;
	array.offset += index * array.type->size;
	return array;
}

/* Pieces */

/* Makes the offset one within the piece. NULL if it lies beyond them all. */
static const struct piece *piece_at(struct value value, uint64_t *offset)
{
	for (size_t i = 0; i < value.piece_count; i++) {
		if (*offset < value.pieces[i].size || value.pieces[i].size == ENDLESS)
			return &value.pieces[i];
		*offset -= value.pieces[i].size;
	}
	return NULL;
}

static uint64_t bytes_left(const struct piece *piece, uint64_t offset)
{
	return piece->size == ENDLESS ? ENDLESS : piece->size - offset;
}

bool value_piece(struct value value, struct piece *piece)
{
	const struct piece *found = piece_at(value, &value.offset);

	if (!found || bytes_left(found, value.offset) < value.type->size)
		return false;
	*piece = *found;
	piece->number += found->kind == PIECE_MEMORY ? value.offset : 0;
	return true;
}

bool value_exists(struct value value)
{
	uint64_t done = 0;

	do {
		uint64_t offset = value.offset + done;
		const struct piece *piece = piece_at(value, &offset);

		if (!piece || piece->size == ENDLESS || piece->kind != PIECE_UNKNOWN)
			return piece && piece->kind != PIECE_UNKNOWN;
		done += piece->size - offset;
	} while (done < value.type->size);
	return false;
}

/*
 * A read of a GPU's memory costs the same for a block as for a word, and the lanes of a wave mostly
 * want neighbours. A block that reaches outside of its buffer cannot be read.
 */
static bool read_through_block(hsalite_source *source, uint64_t address, void *bytes, size_t size)
{
	struct memory_block *block = &source->blocks[address / MEMORY_BLOCK_SIZE % MEMORY_BLOCKS];
	uint64_t offset = address % MEMORY_BLOCK_SIZE;

	if (offset + size > MEMORY_BLOCK_SIZE)
		return false;
	if (block->call != source->call_count || block->address != address - offset) {
		block->call = source->call_count;
		block->address = address - offset;
		block->is_readable =
			hsalite_debug_read_memory(source->session, HSALITE_SPACE_GLOBAL, 0, 0,
						  block->address, block->bytes,
						  MEMORY_BLOCK_SIZE) == HSA_STATUS_SUCCESS;
	}
	memcpy(bytes, block->bytes + offset, size);
	return block->is_readable;
}

static void access_memory(struct context *context, const struct piece *piece, uint64_t address,
			  uint8_t *bytes, size_t size, bool is_write)
{
	hsalite_debug *session = context->source->session;
	bool is_global = piece->space == HSALITE_SPACE_GLOBAL;
	uint64_t wave = is_global ? 0 : context_wave(context)->id;

	if (is_write) {
		context->source->call_count++; /* the blocks are stale from here on */
		require(hsalite_debug_write_memory(session, piece->space, wave, piece->lane,
						   address, bytes, size));
	} else if (!is_global || !read_through_block(context->source, address, bytes, size)) {
		require(hsalite_debug_read_memory(session, piece->space, wave, piece->lane, address,
						  bytes, size));
	}
}

static void access_piece(struct context *context, const struct piece *piece, uint64_t offset,
			 uint8_t *bytes, size_t size, bool is_write)
{
	hsalite_debug *session = context->source->session;
	uint32_t number = (uint32_t)piece->number;
	uint64_t bits = piece->number;

	if (piece->kind == PIECE_MEMORY) {
		access_memory(context, piece, piece->number + offset, bytes, size, is_write);
		return;
	}
	if (piece->kind == PIECE_REGISTER)
		require(hsalite_debug_read_register(session, context_wave(context)->id,
						    piece->register_kind, number, piece->lane,
						    &bits));
	if (!is_write) {
		memcpy(bytes, (uint8_t *)&bits + offset, size);
		return;
	}
	memcpy((uint8_t *)&bits + offset, bytes, size);
	require(hsalite_debug_write_register(session, context_wave(context)->id,
					     piece->register_kind, number, piece->lane, bits));
}

/* Whether each of the bytes is in a piece that can be read, or written. */
static bool can_access(struct value value, size_t size, bool is_write)
{
	for (size_t i = 0; i < size; i++) {
		uint64_t offset = value.offset + i;
		const struct piece *piece = piece_at(value, &offset);

		if (!piece || piece->kind == PIECE_UNKNOWN ||
		    (is_write && piece->kind == PIECE_CONSTANT))
			return false;
	}
	return true;
}

static void access_bytes(struct context *context, struct value value, uint8_t *bytes, size_t size,
			 bool is_write)
{
	for (size_t done = 0, part; done < size; done += part) {
		uint64_t offset = value.offset + done;
		const struct piece *piece = piece_at(value, &offset);

		part = bytes_left(piece, offset) < size - done ? bytes_left(piece, offset)
							       : size - done;
		access_piece(context, piece, offset, bytes + done, part, is_write);
	}
}

/* Scalars */

static unsigned width_of(struct value value)
{
	return value.bit_size ? value.bit_size : 8 * (unsigned)value.type->size;
}

static size_t bytes_touched(struct context *context, struct value value)
{
	if (!type_is_scalar(value.type))
		refuse("a value of type %s is not a number or a pointer of up to 64 bits. Name a "
		       "member or an element of it",
		       type_name(context->pool, value.type));
	return (value.bit_offset + width_of(value) + 7) / 8;
}

bool value_try_bits(struct context *context, struct value value, uint64_t *bits)
{
	size_t size = bytes_touched(context, value);
	unsigned unused = 64 - width_of(value);
	unsigned __int128 field = 0;

	*bits = 0;
	if (context->is_dry)
		return true;
	if (!can_access(value, size, false))
		return false;
	access_bytes(context, value, (uint8_t *)&field, size, false);
	*bits = (uint64_t)(field >> value.bit_offset) << unused;
	*bits = type_is_signed(value.type) ? (uint64_t)((int64_t)*bits >> unused) : *bits >> unused;
	return true;
}

uint64_t value_bits(struct context *context, struct value value)
{
	uint64_t bits;

	if (!value_try_bits(context, value, &bits))
		refuse_as(
			HSALITE_STATUS_OPTIMISED_OUT,
			"a value is optimised out here. Compile the kernel with -O0 -g to keep it");
	return bits;
}

void value_store(struct context *context, struct value target, uint64_t bits)
{
	size_t size = bytes_touched(context, target);
	unsigned __int128 field = 0, mask = UINT64_MAX >> (64 - width_of(target));

	value_bits(context, target); /* so that a pair is not left half written */
	if (!can_access(target, size, true))
		refuse("only a variable, a register or memory can be set, and not one that the "
		       "compiler has replaced by its value");
	if (target.bit_size)
		access_bytes(context, target, (uint8_t *)&field, size, false);
	field = (field & ~(mask << target.bit_offset)) | (bits & mask) << target.bit_offset;
	access_bytes(context, target, (uint8_t *)&field, size, true);
}
