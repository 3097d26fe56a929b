/* Decodes the formats that reach memory or LDS: SMEM, DS, FLAT, GLOBAL, SCRATCH and the buffers. */
#include "isa/decode/decoder.h"

static unsigned traits_of(const struct decoder *decoder)
{
	return decoder->in->opcode->operation->traits;
}

static bool is_atomic(const struct decoder *decoder)
{
	return (traits_of(decoder) & (LOADS | STORES)) == (LOADS | STORES);
}

static bool has_second_operand(const struct decoder *decoder)
{
	return is_atomic(decoder) && decoder->in->opcode->kind >= COMPARE_SWAP;
}

/* Whether a value comes back to a register. An atomic has to ask for that. */
static bool returns_value(const struct decoder *decoder, bool asked)
{
	return (traits_of(decoder) & LOADS) && !decoder->in->transfer.lds_operand &&
	       (asked || !is_atomic(decoder));
}

static unsigned data_registers(const struct decoder *decoder)
{
	return divide_up(decoder->in->opcode->bytes, 4);
}

static uint16_t vector_address(struct decoder *decoder, unsigned offset, unsigned count)
{
	return use_registers(decoder, REG_VGPR + bits_at(decoder->bits, 32, 8) + offset, count,
			     false);
}

/* Where data registers are counted from, by the format's ACC bit. */
static unsigned data_file(const struct decoder *decoder, unsigned acc_bit)
{
	return decoder->target->unified_registers && bit_at(decoder->bits, acc_bit) ? REG_AGPR
										    : REG_VGPR;
}

static uint16_t stored_registers(struct decoder *decoder, unsigned first, unsigned count)
{
	use_registers(decoder, first, count, false);
	spare_half(decoder, half_spared_by_transfer(decoder->in->opcode));
	return first;
}

/* Loads may follow each other into one register without a wait, so a result is no "use". */
static void set_result(struct decoder *decoder, unsigned first, unsigned count)
{
	struct instruction *in = decoder->in;
	const uint8_t use_count = in->use_count;
	const uint64_t use_summary = in->use_summary;

	if (first < REG_VGPR)
		in->transfer.result = scalar_registers(decoder, first, count, true);
	else
		in->transfer.result = use_registers(decoder, first, count, true);
	in->transfer.result_count = count;
	in->use_count = use_count;
	in->use_summary = use_summary;
}

/* Outside DS, an atomic's second operand follows its first. */
static void set_data_and_result(struct decoder *decoder, unsigned data, unsigned result)
{
	struct transfer *transfer = &decoder->in->transfer;
	const unsigned count = data_registers(decoder);
	const unsigned total = has_second_operand(decoder) ? 2 * count : count;

	if ((traits_of(decoder) & STORES) && !transfer->lds_operand) {
		transfer->data[0] = data < REG_VGPR ? scalar_registers(decoder, data, total, false)
						    : stored_registers(decoder, data, total);
		if (total > count)
			transfer->data[1] = transfer->data[0] + count;
	}
	if (returns_value(decoder, transfer->coherent))
		set_result(decoder, result, count);
}

static void decode_smem(struct decoder *decoder)
{
	struct transfer *transfer = &decoder->in->transfer;
	const uint64_t bits = decoder->bits;
	const bool has_immediate = decoder->family->null_operand || bit_at(bits, 17);
	const bool has_register_field = decoder->family->null_operand || bit_at(bits, 14);

	transfer->coherent = field_of(bits, decoder->family->smem_glc);
	set_data_and_result(decoder, bits_at(bits, 6, 7), bits_at(bits, 6, 7));
	if (decoder->in->opcode->operation->sources[0] == TYPE_none)
		return;
	transfer->base = scalar_registers(decoder, 2 * bits_at(bits, 0, 6),
					  has_flag(decoder, BUFFER_BASE) ? 4 : 2, false);
	if (has_immediate)
		transfer->offsets[0] = (int32_t)sign_extend(bits_at(bits, 32, 21), 21);
	if (has_register_field || !has_immediate)
		transfer->scalar_offset = source_operand(
			decoder, bits_at(bits, has_register_field ? 57 : 32, 7), TYPE_u32);
}

static void decode_ds(struct decoder *decoder)
{
	struct transfer *transfer = &decoder->in->transfer;
	const struct opcode *opcode = decoder->in->opcode;
	const uint64_t bits = decoder->bits;
	const unsigned file = data_file(decoder, 25);
	const unsigned count = data_registers(decoder);
	const bool is_pair = has_flag(decoder, TWO_ADDRESSES);
	const unsigned first = has_flag(decoder, REVERSED);

	if (field_of(bits, decoder->family->ds_gds))
		decoder->in->objection = "the global data share is not simulated";
	transfer->offsets[0] = (int32_t)bits_at(bits, 0, 16);
	for (unsigned i = 0; is_pair && i < 2; i++)
		transfer->offsets[i] = (int32_t)(bits_at(bits, 8 * i, 8) * opcode->bytes *
						 (has_flag(decoder, STRIDE_64) ? 64 : 1));
	if (opcode->operation->sources[0] != TYPE_none && !has_flag(decoder, LANE_ADDRESS))
		transfer->address = vector_address(decoder, 0, 1);
	if ((traits_of(decoder) & STORES) && !transfer->lds_operand) {
		transfer->data[first] =
			stored_registers(decoder, file + bits_at(bits, 40, 8), count);
		if (is_pair || has_second_operand(decoder))
			transfer->data[1 - first] =
				use_registers(decoder, file + bits_at(bits, 48, 8), count, false);
	}
	if (returns_value(decoder, has_flag(decoder, RETURNS)))
		set_result(decoder, file + bits_at(bits, 56, 8), is_pair ? 2 * count : count);
}

/* The value comes in the address's field. With unified registers it is read as a pair. */
static void decode_gws(struct decoder *decoder)
{
	struct transfer *transfer = &decoder->in->transfer;

	if (!field_of(decoder->bits, decoder->family->ds_gds))
		decoder->illegal = true;
	transfer->offsets[0] = (int32_t)bits_at(decoder->bits, 0, 8);
	if (decoder->in->opcode->operation->sources[0] == TYPE_none)
		return;
	transfer->data[0] = use_registers(
		decoder, data_file(decoder, 25) + bits_at(decoder->bits, 32, 8), 1, false);
	if (decoder->target->unified_registers && transfer->data[0] % 2)
		decoder->has_odd_tuple = true;
}

static void decode_flat(struct decoder *decoder)
{
	struct transfer *transfer = &decoder->in->transfer;
	const struct target *target = decoder->target;
	const uint64_t bits = decoder->bits;
	const unsigned file = data_file(decoder, 55);
	const unsigned base = bits_at(bits, 48, 7);
	const bool has_base =
		decoder->format != FLAT && base != CODE_NO_BASE && !is_null(decoder, base);
	/* Where null stands for no base, gfx9's code for that stands for no register at all. */
	const bool has_only_vgpr =
		decoder->family->null_operand ? is_null(decoder, base) : !has_base;
	const unsigned offset_bits = decoder->family->flat_offset_bits;

	transfer->coherent = field_of(bits, decoder->family->flat_glc);
	transfer->lds_operand |= field_of(bits, target->flat_lds) && traits_of(decoder) == LOADS;
	transfer->offsets[0] = (int32_t)(decoder->format == FLAT ? bits_at(bits, 0, offset_bits - 1)
								 : sign_extend(bits, offset_bits));
	if (decoder->format == SCRATCH) {
		if (has_base)
			transfer->scalar_offset = source_operand(decoder, base, TYPE_u32);
		if (target->scratch_sve.width ? field_of(bits, target->scratch_sve) : has_only_vgpr)
			transfer->address = vector_address(decoder, 0, 1);
	} else {
		if (has_base)
			transfer->base = scalar_registers(decoder, base, 2, false);
		if (!has_flag(decoder, LANE_ADDRESS))
			transfer->address = vector_address(decoder, 0, has_base ? 1 : 2);
	}
	set_data_and_result(decoder, file + bits_at(bits, 40, 8), file + bits_at(bits, 56, 8));
}

static void decode_buffer(struct decoder *decoder)
{
	struct transfer *transfer = &decoder->in->transfer;
	const uint64_t bits = decoder->bits;
	const unsigned data = data_file(decoder, 55) + bits_at(bits, 40, 8);
	const unsigned has_index = field_of(bits, decoder->family->buffer_idxen);

	if (field_of(bits, decoder->target->buffer_tfe))
		decoder->in->objection =
			"TFE, which serves partly resident textures, is not simulated";
	if (decoder->format == MTBUF)
		transfer->buffer_format = bits_at(bits, 19, 7);
	else if (traits_of(decoder) == LOADS)
		transfer->lds_operand |= field_of(bits, decoder->family->buffer_lds);
	transfer->coherent = bit_at(bits, 14);
	transfer->offsets[0] = (int32_t)bits_at(bits, 0, 12);
	transfer->base = scalar_registers(decoder, 4 * bits_at(bits, 48, 5), 4, false);
	transfer->scalar_offset = source_operand(decoder, bits_at(bits, 56, 8), TYPE_u32);
	if (decoder->in->length > 8)
		decoder->illegal = true; /* the offset cannot be a literal */
	if (has_index)
		transfer->index = vector_address(decoder, 0, 1);
	if (field_of(bits, decoder->family->buffer_offen))
		transfer->address = vector_address(decoder, has_index, 1);
	set_data_and_result(decoder, data, data);
}

void decode_memory(struct decoder *decoder)
{
	decoder->in->transfer = (struct transfer){ .base = REG_NONE,
						   .address = REG_NONE,
						   .index = REG_NONE,
						   .data = { REG_NONE, REG_NONE },
						   .result = REG_NONE,
						   .lds_operand = has_flag(decoder, LDS_OPERAND) };
	if (!(traits_of(decoder) & (LOADS | STORES | USES_GWS)))
		return; /* cache control has no operands that matter here */
	if (traits_of(decoder) & USES_GWS)
		decode_gws(decoder);
	else if (decoder->format == SMEM)
		decode_smem(decoder);
	else if (decoder->format == DS)
		decode_ds(decoder);
	else if (decoder->format == MUBUF || decoder->format == MTBUF)
		decode_buffer(decoder);
	else
		decode_flat(decoder);
}
