/* Decodes the formats that reach memory or LDS: SMEM, DS, FLAT, GLOBAL, SCRATCH and the buffers. */
#include "isa/decode/decoder.h"
#include "isa/matrix/tuples.h"
#include "isa/operations.h"

/* gfx12's SCOPE. Below it are the work-group processor and the shader engine. */
enum {
	SCOPE_DEVICE = 2,
	SCOPE_SYSTEM = 3
};

/* What the flat and the buffer formats have, wherever a family puts it. */
struct access_fields {
	unsigned data, result;
	unsigned base;		/* the code of a scalar address or descriptor */
	unsigned scalar_offset; /* from here on for buffers */
	bool has_index, has_offset;
	uint8_t buffer_format;
	bool returns; /* an atomic does */
	int32_t offset;
};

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

/* gfx12's vector memory formats have a third word, for the address and the offset. */
static bool is_long(const struct decoder *decoder)
{
	return decoder->fixed_words == 3;
}

static uint16_t vector_address(struct decoder *decoder, unsigned offset, unsigned count)
{
	const uint32_t last_word = decoder->in->words[decoder->fixed_words - 1];

	return use_registers(decoder, REG_VGPR + bits_at(last_word, 0, 8) + offset, count, false);
}

static void set_scope(struct transfer *transfer, unsigned scope)
{
	transfer->coherent |= scope >= SCOPE_DEVICE;
	transfer->is_scoped = scope != 0;
	transfer->agent_scope = scope >= SCOPE_DEVICE;
	transfer->system_scope = scope == SCOPE_SYSTEM;
}

/* SC1 and SC0 together are system scope. An atomic needs only SC1, as SC0 asks for its result. */
static void read_scope_bits(struct decoder *decoder)
{
	const bool is_buffer = decoder->format == MUBUF || decoder->format == MTBUF;
	const bool sc0 = bit_at(decoder->bits, is_buffer ? 14 : 16);
	const bool sc1 = bit_at(decoder->bits, decoder->format == MTBUF ? 53 : is_buffer ? 15 : 25);

	decoder->in->transfer.is_scoped = sc0 || sc1;
	decoder->in->transfer.agent_scope = sc1;
	decoder->in->transfer.system_scope = sc1 && (sc0 || is_atomic(decoder));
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
	const register_set use_summary = in->use_summary;

	if (first < REG_VGPR)
		in->transfer.result = scalar_registers(decoder, first, count, true);
	else
		in->transfer.result = use_registers(decoder, first, count, true);
	in->transfer.result_count = count;
	in->result_summary = register_summary(in->transfer.result, count);
	in->use_count = use_count;
	in->use_summary = use_summary;
}

/* Outside DS, an atomic's second operand follows its first. */
static void set_data_and_result(struct decoder *decoder, unsigned data, unsigned result,
				bool returns)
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
	if (returns_value(decoder, returns))
		set_result(decoder, result,
			   has_flag(decoder, TRANSPOSES) ? folded_length(count, decoder->lanes)
							 : count);
}

static void decode_smem(struct decoder *decoder)
{
	struct transfer *transfer = &decoder->in->transfer;
	const uint64_t bits = decoder->bits;
	const struct field offset = decoder->family->smem_offset;
	const bool has_immediate = decoder->family->null_operand || bit_at(bits, 17);
	const bool has_register_field = decoder->family->null_operand || bit_at(bits, 14);

	transfer->coherent = field_of(bits, decoder->family->smem_glc);
	set_scope(transfer, field_of(bits, decoder->family->smem_scope));
	set_data_and_result(decoder, bits_at(bits, 6, 7), bits_at(bits, 6, 7), transfer->coherent);
	if (decoder->in->opcode->operation->sources[0] == TYPE_none)
		return;
	transfer->base = scalar_registers(decoder, 2 * bits_at(bits, 0, 6),
					  has_flag(decoder, BUFFER_BASE) ? 4 : 2, false);
	/* Like every part of a scalar address, it is aligned by itself. */
	if (has_immediate)
		transfer->offsets[0] = (int32_t)sign_extend(field_of(bits, offset), offset.width) &
				       -(int32_t)smaller_of(decoder->in->opcode->bytes, 4);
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
	/* LLVM lets ds_read_b96_tr_b6 start anywhere, so that two of them fill six registers. */
	if (opcode->operation == &op_load_columns && count == 3)
		decoder->has_odd_tuple = false;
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

/* The temporal hint's low bit makes an atomic return. */
static struct access_fields read_long_access(const struct decoder *decoder)
{
	const uint64_t bits = decoder->bits;
	const bool is_buffer = decoder->format == MUBUF || decoder->format == MTBUF;

	return (struct access_fields){ .data = REG_VGPR + bits_at(bits, is_buffer ? 32 : 55, 8),
				       .result = REG_VGPR + bits_at(bits, 32, 8),
				       .base = bits_at(bits, is_buffer ? 41 : 0, 7),
				       .scalar_offset = bits_at(bits, 0, 7),
				       .has_index = bit_at(bits, 63),
				       .has_offset = bit_at(bits, 62),
				       .buffer_format = bits_at(bits, 55, 7),
				       .returns = bit_at(bits, 52),
				       .offset = (int32_t)sign_extend(decoder->in->words[2] >> 8,
								      24) };
}

static struct access_fields read_short_flat(struct decoder *decoder)
{
	const uint64_t bits = decoder->bits;
	const unsigned file = data_file(decoder, 55);
	const unsigned offset_bits = decoder->family->flat_offset_bits;
	const bool glc = field_of(bits, decoder->family->flat_glc);

	decoder->in->transfer.coherent = glc;
	return (struct access_fields){
		.data = file + bits_at(bits, 40, 8),
		.result = file + bits_at(bits, 56, 8),
		.base = bits_at(bits, 48, 7),
		.returns = glc,
		.offset = (int32_t)(decoder->format == FLAT ? bits_at(bits, 0, offset_bits - 1)
							    : sign_extend(bits, offset_bits))
	};
}

static void decode_flat(struct decoder *decoder)
{
	struct transfer *transfer = &decoder->in->transfer;
	const struct target *target = decoder->target;
	const uint64_t bits = decoder->bits;
	const struct access_fields fields =
		is_long(decoder) ? read_long_access(decoder) : read_short_flat(decoder);
	const unsigned base = fields.base;
	const bool has_base =
		decoder->format != FLAT && base != CODE_NO_BASE && !is_null(decoder, base);
	/* Where null stands for no base, gfx9's code for that stands for no register at all. */
	const bool has_only_vgpr =
		decoder->family->null_operand ? is_null(decoder, base) : !has_base;

	transfer->lds_operand |= field_of(bits, target->flat_lds) && traits_of(decoder) == LOADS;
	transfer->offsets[0] = fields.offset;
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
	set_data_and_result(decoder, fields.data, fields.result, fields.returns);
}

static struct access_fields read_short_buffer(struct decoder *decoder)
{
	const uint64_t bits = decoder->bits;
	const unsigned data = data_file(decoder, 55) + bits_at(bits, 40, 8);
	const bool glc = bit_at(bits, 14);

	decoder->in->transfer.coherent = glc;
	return (struct access_fields){ .data = data,
				       .result = data,
				       .base = 4 * bits_at(bits, 48, 5),
				       .scalar_offset = bits_at(bits, 56, 8),
				       .has_index = field_of(bits, decoder->family->buffer_idxen),
				       .has_offset = field_of(bits, decoder->family->buffer_offen),
				       .buffer_format = bits_at(bits, 19, 7),
				       .returns = glc,
				       .offset = (int32_t)bits_at(bits, 0, 12) };
}

static void decode_buffer(struct decoder *decoder)
{
	struct transfer *transfer = &decoder->in->transfer;
	const uint64_t bits = decoder->bits;
	const struct access_fields fields =
		is_long(decoder) ? read_long_access(decoder) : read_short_buffer(decoder);

	if (field_of(bits, decoder->target->buffer_tfe))
		decoder->in->objection =
			"TFE, which serves partly resident textures, is not simulated";
	if (decoder->format == MTBUF)
		transfer->buffer_format = fields.buffer_format;
	else if (traits_of(decoder) == LOADS)
		transfer->lds_operand |= field_of(bits, decoder->family->buffer_lds);
	transfer->offsets[0] = fields.offset;
	transfer->base = scalar_registers(decoder, fields.base, 4, false);
	transfer->scalar_offset = source_operand(decoder, fields.scalar_offset, TYPE_u32);
	if (fields.scalar_offset == CODE_LITERAL)
		decoder->illegal = true;
	if (fields.has_index)
		transfer->index = vector_address(decoder, 0, 1);
	if (fields.has_offset)
		transfer->address = vector_address(decoder, fields.has_index, 1);
	set_data_and_result(decoder, fields.data, fields.result, fields.returns);
}

void decode_memory(struct decoder *decoder)
{
	decoder->in->transfer = (struct transfer){ .base = REG_NONE,
						   .address = REG_NONE,
						   .index = REG_NONE,
						   .data = { REG_NONE, REG_NONE },
						   .result = REG_NONE,
						   .lds_operand = has_flag(decoder, LDS_OPERAND) };
	if (is_long(decoder))
		set_scope(&decoder->in->transfer, bits_at(decoder->bits, 50, 2));
	if (decoder->target->has_scope_bits && decoder->format != SMEM && decoder->format != DS)
		read_scope_bits(decoder);
	if (!(traits_of(decoder) & (LOADS | STORES | USES_GWS)))
		return; /* cache control has no other operands that matter here */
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
	decoder->in->transfer.is_scoped |= decoder->in->transfer.coherent;
}
