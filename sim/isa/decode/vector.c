/*
 * Decodes the vector ALU's formats. Each is first read into one common shape, `struct fields`,
 * from which a single function builds the operands.
 */
#include "isa/decode/decoder.h"
#include "isa/operations.h"

#define HIGH_HALF_BIT 0x80 /* of a 16-bit operand's register number, in gfx11's short formats */
#define SIGN_16 0x8000U
#define SIGN_32 0x80000000U

/* Masks have one bit for each source. */
struct fields {
	unsigned sources[3];
	uint8_t parts[3];
	unsigned destination;
	unsigned carry_in;
	unsigned carry_out;
	unsigned absolute;
	unsigned negated;
	unsigned negated_high; /* in a source that holds two halves */
	unsigned sign_extended;
	unsigned halves; /* sources of a mixed instruction that are 16 bits wide */
	uint8_t result_part;
	uint8_t unused_bits;
	uint8_t output_scale;
	uint8_t kind;
	bool clamp;
};

static bool holds_two_halves(enum type type)
{
	return type >= TYPE_u16x2 && type <= TYPE_bf16x2;
}

static bool is_inline_constant(unsigned code)
{
	return (code >= CODE_ZERO && code <= CODE_LAST_NEGATIVE) ||
	       (code >= CODE_FIRST_FLOAT && code <= CODE_LAST_FLOAT);
}

static bool is_gfx11_or_later(const struct decoder *decoder)
{
	return decoder->target->instruction_set & SINCE_11;
}

/* The type of a source by its place in the encoding. */
static enum type encoded_type(const struct opcode *opcode, unsigned source)
{
	const bool swapped = (opcode->flags & REVERSED) && source < 2;

	return opcode->operation->sources[swapped ? 1 - source : source];
}

static struct fields default_fields(const struct decoder *decoder, const struct opcode *opcode)
{
	struct fields fields = { .parts = { DWORD, DWORD, DWORD },
				 .carry_in = REG_VCC,
				 .carry_out = REG_VCC,
				 .result_part = DWORD,
				 .kind = opcode->kind };

	if (is_half(opcode->operation->result)) {
		fields.result_part = opcode->flags & HIGH_HALF ? WORD_1 : WORD_0;
		if (decoder->family->keeps_other_half || (opcode->flags & KEEPS_HIGH))
			fields.unused_bits = UNUSED_KEEP;
	}
	return fields;
}

/* Fills in the sources that the opcode implies. */
static void imply_sources(const struct opcode *opcode, struct fields *fields)
{
	const unsigned last = last_source(opcode->operation);

	if (opcode->flags & LITERAL_FACTOR) {
		fields->sources[2] = fields->sources[1];
		fields->parts[2] = fields->parts[1];
		fields->sources[1] = CODE_LITERAL;
		fields->parts[1] = DWORD;
	}
	if (opcode->flags & LITERAL_LAST)
		fields->sources[last] = CODE_LITERAL;
	if (opcode->flags & ACCUMULATES) {
		fields->sources[last] =
			(opcode->flags & ON_SCALARS ? 0 : CODE_VGPR) + fields->destination;
		fields->parts[last] =
			is_half(opcode->operation->result) ? fields->result_part : DWORD;
	}
	if ((opcode->flags & AGPR_SOURCE) && fields->sources[0] >= CODE_VGPR)
		fields->sources[0] += REG_AGPR - REG_VGPR;
}

static enum spared_half spared_by(enum part part, enum type type)
{
	if (is_wide(type) || part == WORDS_SWAPPED)
		return SPARES_NEITHER;
	if (part == DWORD)
		return is_half(type) ? SPARES_HIGH : SPARES_NEITHER;
	return part <= BYTE_1 || part == WORD_0 || part == WORD_0_TWICE ? SPARES_HIGH : SPARES_LOW;
}

static struct operand build_source(struct decoder *decoder, const struct opcode *opcode,
				   const struct fields *fields, unsigned i)
{
	const enum type type = bit_at(fields->halves, i) ? TYPE_f16 : encoded_type(opcode, i);
	const uint32_t sign = is_half(type) || holds_two_halves(type) ? SIGN_16 : SIGN_32;
	/* The addend of v_dot2_bf16_bf16 has an integer's type, but a float's constants. */
	const bool is_bf16 = type == TYPE_u16 && encoded_type(opcode, 0) == TYPE_bf16x2;
	struct operand source =
		source_operand(decoder, fields->sources[i], is_bf16 ? TYPE_bf16x2 : type);

	if (type == TYPE_none)
		return source;
	source.type = type;
	source.part = fields->parts[i];
	source.sign_extended = bit_at(fields->sign_extended, i);
	source.permuted = i == 0 && decoder->in->dpp.form != NO_DPP;
	if (bit_at(fields->absolute, i))
		source.cleared = holds_two_halves(type) ? SIGN_16 | SIGN_32 : sign;
	if (bit_at(fields->negated, i))
		source.flipped = sign;
	if (bit_at(fields->negated_high, i) && holds_two_halves(type))
		source.flipped |= SIGN_32;
	source.modified = source.part != DWORD || source.cleared || source.flipped ||
			  source.permuted || bit_at(fields->halves, i);
	if (source.kind == VECTOR)
		spare_half(decoder, spared_by(source.part, type));
	return source;
}

static uint32_t mode_bits_of(enum type type, bool rounds)
{
	if (!is_float(type))
		return 0;
	if (type == TYPE_f32)
		return MODE_MATH | 3U << MODE_DENORM_SINGLE |
		       (rounds ? 3U << MODE_ROUND_SINGLE : 0);
	return MODE_MATH | 3U << MODE_DENORM_DOUBLE | (rounds ? 3U << MODE_ROUND_DOUBLE : 0);
}

static void build_results(struct decoder *decoder, const struct opcode *opcode,
			  const struct fields *fields, struct alu *alu)
{
	const struct operation *operation = opcode->operation;
	const unsigned mask_registers = decoder->lanes / 32;
	const unsigned file = opcode->flags & AGPR_RESULT ? REG_AGPR : REG_VGPR;
	const bool writes_exec = opcode->flags & WRITES_EXEC;

	alu->result = REG_VGPR; /* any register will do for an operation without a result */
	alu->carry_out = REG_NONE;
	if ((opcode->flags & ON_SCALARS) && operation->result == TYPE_none)
		return; /* a comparison, which sets SCC */
	if ((operation->traits & SCALAR_RESULT) || (opcode->flags & ON_SCALARS)) {
		alu->result = scalar_registers(decoder, fields->destination, 1, true);
	} else if (operation->result != TYPE_none) {
		alu->result = use_registers(decoder, file + fields->destination,
					    registers_of(operation->result), true);
		if (fields->unused_bits == UNUSED_KEEP && fields->result_part != DWORD)
			spare_half(decoder, spared_by(fields->result_part, operation->result));
	}

	if (operation->traits & READS_CARRY)
		alu->carry_in = scalar_registers(decoder, fields->carry_in, mask_registers, false);
	if ((operation->traits & WRITES_CARRY) &&
	    (!writes_exec || decoder->family->cmpx_writes_mask))
		alu->carry_out = scalar_registers(decoder, fields->carry_out, mask_registers, true);
	decoder->in->writes_exec = writes_exec;
}

static void build_alu(struct decoder *decoder, const struct opcode *opcode, struct fields fields)
{
	const struct operation *operation = opcode->operation;
	struct alu *alu = &decoder->in->alu[decoder->in->alu_count++];

	imply_sources(opcode, &fields);
	alu->operation = operation;
	decoder->in->mode_bits |= mode_bits_of(operation->result, operation->traits & ROUNDS);
	if (decoder->family->has_gpr_index)
		decoder->in->mode_bits |= MODE_GPR_INDEX;
	for (unsigned i = 0; i < 3; i++) {
		alu->sources[i] = build_source(decoder, opcode, &fields, i);
		decoder->in->mode_bits |= mode_bits_of(alu->sources[i].type, false);
	}
	if (opcode->flags & REVERSED)
		reverse_sources(alu);
	build_results(decoder, opcode, &fields, alu);
	alu->result_part = fields.result_part;
	alu->unused_bits = fields.unused_bits;
	alu->output_scale = fields.output_scale;
	alu->kind = fields.kind;
	alu->clamp = fields.clamp;
	alu->always_scales = decoder->family->has_fixed_ieee_mode;
}

/* Takes the word that follows the instruction, as DPP and SDWA do. */
static uint32_t take_suffix(struct decoder *decoder)
{
	const uint32_t word = decoder->in->words[decoder->fixed_words++];

	decoder->in->length = 4 * decoder->fixed_words;
	return word;
}

static void read_dpp(struct decoder *decoder, struct fields *fields)
{
	const unsigned code = fields->sources[0];
	const bool is_short = decoder->fixed_words == 1;
	const bool is_dpp8 = code == CODE_DPP8 || code == CODE_DPP8_FETCH_INACTIVE;
	struct dpp *dpp = &decoder->in->dpp;

	if ((!is_short && !decoder->family->has_vop3_dpp) ||
	    (is_dpp8 && !decoder->family->has_row_share))
		return;
	if ((code != CODE_DPP16 && !is_dpp8) || encoded_type(decoder->in->opcode, 0) == TYPE_none)
		return;
	const uint32_t word = take_suffix(decoder);

	fields->sources[0] = CODE_VGPR + bits_at(word, 0, 8);
	if (is_dpp8) {
		*dpp = (struct dpp){ DPP8, word >> 8, 0xf, 0xf, true, code != CODE_DPP8 };
		return;
	}
	*dpp = (struct dpp){ .form = DPP16,
			     .control = bits_at(word, 8, 9),
			     .fetch_inactive = decoder->family->has_row_share && bit_at(word, 18),
			     .zero_if_invalid = bit_at(word, 19),
			     .bank_mask = bits_at(word, 24, 4),
			     .row_mask = bits_at(word, 28, 4) };
	if (is_short) {
		fields->negated = bits_at(word, 20, 1) | bits_at(word, 22, 1) << 1;
		fields->absolute = bits_at(word, 21, 1) | bits_at(word, 23, 1) << 1;
		fields->negated_high = fields->negated;
	}
}

/* "Instruction Limitations" in AMD's Vega and RDNA2 guides. */
static bool takes_sdwa(const struct opcode *opcode)
{
	if ((opcode->flags & (LITERAL_FACTOR | LITERAL_LAST)) || !opcode->operation->lanes)
		return false;
	return !(opcode->flags & ACCUMULATES) || (opcode->flags & PACKED) ||
	       !is_float(opcode->operation->sources[0]);
}

/* UNUSED_KEEP is the last way to treat the other bits, and DWORD the last part. */
static bool has_reserved_selects(const struct fields *fields)
{
	return fields->parts[0] > DWORD || fields->parts[1] > DWORD ||
	       fields->result_part > DWORD || fields->unused_bits > UNUSED_KEEP;
}

static void check_sdwa(struct decoder *decoder, const struct fields *fields)
{
	if (!takes_sdwa(decoder->in->opcode))
		decoder->in->objection =
			"it has no SDWA form, so its result is undefined. Select the bits with an instruction of their own";
	else if (has_reserved_selects(fields))
		decoder->in->objection =
			"its SDWA word has a reserved value, so its result is undefined. Use 0 to 6 for a select, and 0 to 2 for dst_unused";
}

static void read_sdwa(struct decoder *decoder, struct fields *fields)
{
	const uint32_t word = take_suffix(decoder);

	fields->sources[0] = CODE_VGPR + bits_at(word, 0, 8);
	for (unsigned i = 0; i < 2; i++) {
		const uint32_t byte = bits_at(word, 16 + 8 * i, 8);

		fields->parts[i] = bits_at(byte, 0, 3);
		fields->sign_extended |= bits_at(byte, 3, 1) << i;
		fields->negated |= bits_at(byte, 4, 1) << i;
		fields->absolute |= bits_at(byte, 5, 1) << i;
		if (bit_at(byte, 7))
			fields->sources[i] -= CODE_VGPR;
	}
	if (decoder->format == VOPC) {
		if (bit_at(word, 15))
			fields->carry_out = bits_at(word, 8, 7);
		return;
	}
	fields->result_part = bits_at(word, 8, 3);
	fields->unused_bits = bits_at(word, 11, 2);
	fields->clamp = bit_at(word, 13);
	fields->output_scale = bits_at(word, 14, 2);
}

static void read_register_halves(const struct opcode *opcode, struct fields *fields)
{
	for (unsigned i = 0; i < 2; i++) {
		if (is_half(encoded_type(opcode, i)) &&
		    fields->sources[i] >= CODE_VGPR + HIGH_HALF_BIT) {
			fields->sources[i] -= HIGH_HALF_BIT;
			fields->parts[i] = WORD_1;
		}
	}
	if (is_half(opcode->operation->result) && fields->destination >= HIGH_HALF_BIT) {
		fields->destination -= HIGH_HALF_BIT;
		fields->result_part = WORD_1;
	}
}

/* The operand code for the high word of a 64-bit source. A constant has only its sign there. */
static unsigned high_word_of(unsigned code)
{
	const unsigned minus_one = CODE_LAST_POSITIVE + 1;

	if (code >= CODE_VGPR || code < SCALAR_OPERANDS)
		return code + 1;
	return code >= minus_one && code <= CODE_LAST_NEGATIVE ? minus_one : CODE_ZERO;
}

/* Builds both halves of a packed instruction. Bit i of a selection is set for a high half. */
static void build_packed(struct decoder *decoder, struct fields fields,
			 const unsigned selections[2])
{
	const struct opcode *opcode = decoder->in->opcode;

	for (unsigned half = 0; half < 2; half++) {
		struct fields own = fields;

		own.negated = half ? fields.negated_high : fields.negated;
		if (is_half(opcode->operation->result)) {
			own.result_part = half ? WORD_1 : WORD_0;
			own.unused_bits = UNUSED_KEEP;
		} else {
			own.destination += half;
		}
		for (unsigned i = 0; i < 3; i++) {
			if (!bit_at(selections[half], i))
				continue;
			if (is_half(opcode->operation->result))
				own.parts[i] = WORD_1;
			else
				own.sources[i] = high_word_of(own.sources[i]);
		}
		build_alu(decoder, opcode, own);
	}
}

/* VOP1, VOP2 and VOPC. */
static void decode_short(struct decoder *decoder)
{
	const struct opcode *opcode = decoder->in->opcode;
	struct fields fields = default_fields(decoder, opcode);

	fields.sources[0] = bits_at(decoder->bits, 0, 9);
	fields.sources[1] = CODE_VGPR + bits_at(decoder->bits, 9, 8);
	fields.destination = bits_at(decoder->bits, 17, 8);
	if (fields.sources[0] == CODE_SDWA && decoder->family->has_sdwa &&
	    encoded_type(opcode, 0) != TYPE_none) {
		read_sdwa(decoder, &fields);
		check_sdwa(decoder, &fields);
	} else {
		read_dpp(decoder, &fields);
	}
	if (opcode->flags & PACKED) {
		/* From gfx11 on, both halves get an inline constant, as LLVM 22 knows. */
		const bool repeats =
			is_gfx11_or_later(decoder) && is_inline_constant(fields.sources[0]);

		build_packed(decoder, fields, (const unsigned[]){ 0, repeats ? 6 : 7 });
		return;
	}
	if (decoder->family->has_register_halves)
		read_register_halves(opcode, &fields);
	build_alu(decoder, opcode, fields);
}

/* The scalar ALU's floats, in SOP1, SOP2 and SOPC. They are the vector ALU's operations. */
static void decode_scalar_float(struct decoder *decoder)
{
	const struct opcode *opcode = decoder->in->opcode;
	struct fields fields = default_fields(decoder, opcode);

	fields.sources[0] = bits_at(decoder->bits, 0, 8);
	fields.sources[1] = bits_at(decoder->bits, 8, 8);
	fields.destination = bits_at(decoder->bits, 16, 7);
	if (opcode->flags & HIGH_HALF)
		fields.parts[0] = WORD_1;
	build_alu(decoder, opcode, fields);
}

/* What VOP3 and VOP3P have in common. */
static struct fields read_long(struct decoder *decoder)
{
	struct fields fields = default_fields(decoder, decoder->in->opcode);

	for (unsigned i = 0; i < 3; i++)
		fields.sources[i] = bits_at(decoder->bits, 32 + 9 * i, 9);
	fields.destination = bits_at(decoder->bits, 0, 8);
	fields.clamp = bit_at(decoder->bits, 15);
	fields.negated = bits_at(decoder->bits, 61, 3);
	read_dpp(decoder, &fields);
	return fields;
}

static void read_operand_selects(const struct opcode *opcode, unsigned selects,
				 struct fields *fields)
{
	if (opcode->flags & RAW_SELECTS) {
		fields->kind |= selects;
		return;
	}
	if (opcode->flags & SELECTS_BYTE)
		fields->parts[0] = BYTE_0 + 2 * bit_at(selects, 0) + bit_at(selects, 1);
	for (unsigned i = 0; i < 3; i++)
		if (bit_at(selects, i) && is_half(encoded_type(opcode, i)))
			fields->parts[i] = WORD_1;
	if (bit_at(selects, 3) && is_half(opcode->operation->result)) {
		fields->result_part = WORD_1;
		fields->unused_bits = UNUSED_KEEP;
	}
}

static void decode_vop3(struct decoder *decoder)
{
	const struct opcode *opcode = decoder->in->opcode;
	const struct operation *operation = opcode->operation;
	struct fields fields = read_long(decoder);

	fields.output_scale = bits_at(decoder->bits, 59, 2);
	fields.negated_high = fields.negated;
	if (operation->sources[2] == TYPE_none)
		fields.carry_in = fields.sources[2];
	if ((operation->traits & WRITES_CARRY) && operation->result != TYPE_none) {
		fields.carry_out = bits_at(decoder->bits, 8, 7); /* in place of ABS and OP_SEL */
	} else {
		fields.carry_out = fields.destination;
		fields.absolute = bits_at(decoder->bits, 8, 3);
		read_operand_selects(opcode, bits_at(decoder->bits, 11, 4), &fields);
	}
	if (opcode->flags & TRUTH_TABLE) {
		fields.kind = fields.output_scale << 6 | fields.absolute << 3 | fields.negated;
		fields.output_scale = fields.absolute = fields.negated = 0;
	}
	build_alu(decoder, opcode, fields);
}

/*
 * It does in every pair of halves. From gfx11 on, it also does in the factors of an integer dot
 * product, unless they are inline constants ("Inline Constants with Packed Math" in AMD's RDNA3
 * guide).
 */
static bool op_sel_picks_halves(const struct decoder *decoder, const struct fields *fields,
				unsigned i)
{
	const struct operation *operation = decoder->in->opcode->operation;

	if (holds_two_halves(operation->sources[i]))
		return true;
	return is_gfx11_or_later(decoder) && i < 2 && !is_float(operation->result) &&
	       !is_inline_constant(fields->sources[i]);
}

static void decode_vop3p(struct decoder *decoder)
{
	static const uint8_t word_orders[2][2] = { { WORD_0_TWICE, DWORD },
						   { WORDS_SWAPPED, WORD_1_TWICE } };
	const struct opcode *opcode = decoder->in->opcode;
	const unsigned low = bits_at(decoder->bits, 11, 3);
	const unsigned high = bits_at(decoder->bits, 59, 2) | bits_at(decoder->bits, 14, 1) << 2;
	struct fields fields = read_long(decoder);

	fields.negated_high = bits_at(decoder->bits, 8, 3);
	if (opcode->operation == &op_move_pair) {
		/* Each result takes one source, and a word of it by OP_SEL alone. */
		build_packed(decoder, fields, (const unsigned[]){ low, low });
		reverse_sources(&decoder->in->alu[1]);
		return;
	}
	if (opcode->flags & PACKED) {
		build_packed(decoder, fields, (const unsigned[]){ low, high });
		return;
	}
	for (unsigned i = 0; i < 3; i++) {
		if (op_sel_picks_halves(decoder, &fields, i))
			fields.parts[i] = word_orders[bit_at(low, i)][bit_at(high, i)];
		else if ((opcode->flags & MIXED) && bit_at(low & high, i))
			fields.parts[i] = WORD_1;
	}
	if (opcode->flags & MIXED) {
		fields.halves = high;
		fields.absolute = fields.negated_high;
	} else if (opcode->operation->sources[2] == TYPE_f32) {
		fields.absolute = fields.negated_high & 1U << 2; /* a dot product's addend */
	}
	if (opcode->flags & SIGN_BITS) {
		fields.kind = fields.negated;
		fields.negated = 0;
	}
	build_alu(decoder, opcode, fields);
}

/* The operands are runs of registers, whose length depends on the element and on the wave. */
static void decode_matrix(struct decoder *decoder)
{
	const struct opcode *opcode = decoder->in->opcode;
	const struct fields fields = read_long(decoder);
	const unsigned sums = 256 / decoder->lanes;
	struct alu *alu = &decoder->in->alu[0];

	for (unsigned i = 0; i < 3; i++) {
		alu->sources[i] =
			source_operand(decoder, fields.sources[i], opcode->operation->sources[i]);
		if (alu->sources[i].kind == VECTOR)
			use_registers(decoder, fields.sources[i], i < 2 ? opcode->bytes / 4 : sums,
				      false);
		else if (i < 2)
			decoder->illegal = true;
		alu->sources[i].flipped =
			bits_at(fields.negated, i, 1) | bits_at(decoder->bits, 8 + i, 1) << 1;
	}
	alu->result = use_registers(decoder, REG_VGPR + fields.destination, sums, true);
	alu->result_part = bit_at(decoder->bits, 13) ? WORD_1 : WORD_0;
	alu->clamp = fields.clamp;
}

static void decode_dual(struct decoder *decoder)
{
	struct instruction *in = decoder->in;
	const unsigned first_result = bits_at(decoder->bits, 56, 8);
	/* The two results lie in registers of different parity. */
	const unsigned second_result = bits_at(decoder->bits, 49, 7) << 1 | (~first_result & 1);

	in->second_opcode = find_opcode(decoder->target, VOPD, bits_at(decoder->bits, 17, 5));
	if (!in->second_opcode || decoder->lanes != 32) {
		decoder->illegal = true;
		return;
	}
	for (unsigned i = 0; i < 2; i++) {
		const struct opcode *opcode = i ? in->second_opcode : in->opcode;
		struct fields fields = default_fields(decoder, opcode);

		fields.sources[0] = bits_at(in->words[i], 0, 9);
		fields.sources[1] = CODE_VGPR + bits_at(in->words[i], 9, 8);
		fields.destination = i ? second_result : first_result;
		build_alu(decoder, opcode, fields);
	}
}

void decode_vector(struct decoder *decoder)
{
	struct instruction *in = decoder->in;

	if (decoder->format <= SOPP)
		decode_scalar_float(decoder);
	else if (decoder->format == VOPD)
		decode_dual(decoder);
	else if (decoder->format == VOP3P && in->opcode->bytes)
		decode_matrix(decoder);
	else if (decoder->format == VOP3P)
		decode_vop3p(decoder);
	else if (decoder->format == VOP3)
		decode_vop3(decoder);
	else
		decode_short(decoder);
	if (has_flag(decoder, ON_SCALARS))
		in->execute = execute_on_scalars;
	else if (!in->execute)
		in->execute = execute_on_lanes;
}
