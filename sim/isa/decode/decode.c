/* Recognises an instruction's format and opcode, and decodes the scalar ALU's formats. */
#include "isa/core.h"
#include "isa/decode/decoder.h"
#include "isa/operations.h"

#define VOP3_OF_VOP2 256 /* the VOP3 opcode of VOP2's opcode 0; VOPC's start at 0 */

/* On gfx950 two words that name the scales may lead an MFMA. Its row's number is then 128 more. */
#define SCALED_MFMA_WORDS 4
#define SCALED_MFMA_NUMBERS 128

/* From "Microcode Formats" in AMD's Vega and RDNA guides. The first row that matches counts. */
static const struct encoding {
	uint16_t instruction_sets;
	uint8_t format;
	uint32_t mask;
	uint32_t match;
	struct field opcode;
	uint8_t words;
	struct field opcode_top; /* a further bit, where it lies apart from the others */
} encodings[] = {
	{ GFX9 | GFX103 | SINCE_11, VOP1, 0xfe000000, 0x7e000000, { 9, 8 }, .words = 1 },
	{ GFX9 | GFX103 | SINCE_11, VOPC, 0xfe000000, 0x7c000000, { 17, 8 }, .words = 1 },
	{ GFX9 | GFX103 | SINCE_11, VOP2, 0x80000000, 0x00000000, { 25, 6 }, .words = 1 },
	{ GFX9 | GFX103 | SINCE_11, SOP1, 0xff800000, 0xbe800000, { 8, 8 }, .words = 1 },
	{ GFX9 | GFX103 | SINCE_11, SOPC, 0xff800000, 0xbf000000, { 16, 7 }, .words = 1 },
	{ GFX9 | GFX103 | SINCE_11, SOPP, 0xff800000, 0xbf800000, { 16, 7 }, .words = 1 },
	{ GFX9 | GFX103 | SINCE_11, SOPK, 0xf0000000, 0xb0000000, { 23, 5 }, .words = 1 },
	{ GFX9 | GFX103 | SINCE_11, SOP2, 0xc0000000, 0x80000000, { 23, 7 }, .words = 1 },
	{ GFX9 | GFX11, MTBUF, 0xfc000000, 0xe8000000, { 15, 4 }, .words = 2 },
	{ GFX9, SMEM, 0xfc000000, 0xc0000000, { 18, 8 }, .words = 2 },
	{ GFX9, EXP, 0xfc000000, 0xc4000000, { 0, 0 }, .words = 2 },
	{ GFX950, VOP3P, 0xffff0000, 0xd3ac0000, { 16, 7 }, .words = SCALED_MFMA_WORDS },
	{ GFX9, VOP3P, 0xff800000, 0xd3800000, { 16, 7 }, .words = 2 },
	{ GFX9, VOP3, 0xfc000000, 0xd0000000, { 16, 10 }, .words = 2 },
	{ GFX9, VINTRP, 0xfc000000, 0xd4000000, { 16, 2 }, .words = 1 },
	{ GFX9, DS, 0xfc000000, 0xd8000000, { 17, 8 }, .words = 2 },
	{ GFX9 | GFX103, FLAT, 0xfc00c000, 0xdc000000, { 18, 7 }, .words = 2 },
	{ GFX9 | GFX103, SCRATCH, 0xfc00c000, 0xdc004000, { 18, 7 }, .words = 2 },
	{ GFX9 | GFX103, GLOBAL, 0xfc00c000, 0xdc008000, { 18, 7 }, .words = 2 },
	{ GFX9, MUBUF, 0xfc000000, 0xe0000000, { 18, 7 }, .words = 2 },
	{ GFX9, MIMG, 0xfc000000, 0xf0000000, { 18, 7 }, .words = 2 },
	{ GFX103, VINTRP, 0xfc000000, 0xc8000000, { 16, 2 }, .words = 1 },
	{ GFX103, MTBUF, 0xfc000000, 0xe8000000, { 16, 3 }, .words = 2, { 53, 1 } },
	{ GFX103, MIMG, 0xfc000006, 0xf0000000, { 18, 7 }, .words = 2, { 0, 1 } },
	/* It may have two words more, but no wave gets past an image instruction. */
	{ GFX103, MIMG, 0xfc000000, 0xf0000000, { 18, 7 }, .words = 3, { 0, 1 } },
	{ SINCE_11, VOPD, 0xfc000000, 0xc8000000, { 22, 4 }, .words = 2 },
	{ GFX103 | SINCE_11, VOP3P, 0xff000000, 0xcc000000, { 16, 7 }, .words = 2 },
	{ GFX11, VINTRP, 0xff000000, 0xcd000000, { 16, 7 }, .words = 2 },
	{ SINCE_11, LDSDIR, 0xff000000, 0xce000000, { 20, 2 }, .words = 1 },
	{ GFX103 | SINCE_11, VOP3, 0xfc000000, 0xd4000000, { 16, 10 }, .words = 2 },
	{ GFX103 | SINCE_11, DS, 0xfc000000, 0xd8000000, { 18, 8 }, .words = 2 },
	{ GFX11, FLAT, 0xfc030000, 0xdc000000, { 18, 7 }, .words = 2 },
	{ GFX11, SCRATCH, 0xfc030000, 0xdc010000, { 18, 7 }, .words = 2 },
	{ GFX11, GLOBAL, 0xfc030000, 0xdc020000, { 18, 7 }, .words = 2 },
	{ GFX103 | GFX11, MUBUF, 0xfc000000, 0xe0000000, { 18, 8 }, .words = 2 },
	{ GFX11, MIMG, 0xfc000001, 0xf0000000, { 18, 8 }, .words = 2 },
	{ GFX11, MIMG, 0xfc000001, 0xf0000001, { 18, 8 }, .words = 3 },
	{ GFX103 | GFX11, SMEM, 0xfc000000, 0xf4000000, { 18, 8 }, .words = 2 },
	{ GFX103 | SINCE_11, EXP, 0xfc000000, 0xf8000000, { 0, 0 }, .words = 2 },
	{ GFX12, VINTRP, 0xff000000, 0xcd000000, { 16, 5 }, .words = 2 },
	{ GFX12, SMEM, 0xfc000000, 0xf4000000, { 13, 6 }, .words = 2 },
	{ GFX12, FLAT, 0xff000000, 0xec000000, { 14, 8 }, .words = 3 },
	{ GFX12, SCRATCH, 0xff000000, 0xed000000, { 14, 8 }, .words = 3 },
	{ GFX12, GLOBAL, 0xff000000, 0xee000000, { 14, 8 }, .words = 3 },
	{ GFX12, MTBUF, 0xfc3c0000, 0xc4200000, { 14, 4 }, .words = 3 },
	{ GFX12, MUBUF, 0xfc000000, 0xc4000000, { 14, 8 }, .words = 3 },
	{ GFX12, MIMG, 0xfc000000, 0xd0000000, { 14, 8 }, .words = 3 },
	{ GFX12, MIMG, 0xfc000000, 0xe4000000, { 14, 8 }, .words = 3 },
};

static const char *const refusals[] = {
	[IMAGES] = "images and ray tracing are not simulated",
	[GRAPHICS] = "it belongs to the graphics pipeline, which is not simulated",
	[INTERPOLATION] = "it belongs to the graphics pipeline, which is not simulated",
	[GLOBAL_SHARE] = "the global data share is not simulated",
	[NO_GWS] =
		"the driver gives no global wave sync to the queues of this GPU. Synchronise the grid with atomics, as ROCm's device library does here",
	[BRANCH_STACK] = "this form of control flow, which no compiler emits, is not simulated",
	[NAMED_BARRIERS] =
		"named barriers, which AMD's RDNA4 guide does not offer, are not simulated",
	[DYNAMIC_VGPRS] = "only graphics drivers start a wave that can change its number of VGPRs",
	[REGISTER_BLOCKS] =
		"moving blocks of registers is not simulated. Compile without LLVM's feature block-vgpr-csr",
	[DEBUG_AID] = "this aid to debugging the hardware is not simulated",
};

static const struct encoding *find_encoding(const struct target *target, uint32_t word)
{
	for (const struct encoding *row = encodings; row < encodings + COUNT_OF(encodings); row++)
		if ((row->instruction_sets & target->instruction_set) &&
		    (word & row->mask) == row->match)
			return row;
	return NULL;
}

/* VOP3 has opcodes of its own, and a range for each of the three short formats. */
static const struct opcode *find_vop3_opcode(const struct target *target, unsigned number)
{
	const unsigned first_vop1 = target->family->vop3_of_vop1;
	const struct opcode *opcode = find_opcode(target, VOP3, number);

	if (opcode)
		return opcode;
	if (number < VOP3_OF_VOP2)
		return find_opcode(target, VOPC, number);
	if (number < first_vop1)
		opcode = find_opcode(target, VOP2, number - VOP3_OF_VOP2);
	else
		opcode = find_opcode(target, VOP1, number - first_vop1);
	return opcode && !(opcode->flags & (LITERAL_FACTOR | LITERAL_LAST)) ? opcode : NULL;
}

/* Until all four words have been fetched, the length is what asks for more. */
static const struct opcode *find_scaled_mfma(struct decoder *decoder)
{
	struct instruction *in = decoder->in;
	const struct encoding *second = find_encoding(decoder->target, in->words[2]);

	in->length = 4 * SCALED_MFMA_WORDS;
	decoder->bits = join_words(in->words[2], in->words[3]);
	if (!second || second->format != VOP3P)
		return NULL;
	return find_opcode(decoder->target, VOP3P,
			   SCALED_MFMA_NUMBERS + field_of(decoder->bits, second->opcode));
}

/* Where the format has room for one source only, a second one is the destination. */
static void decode_scalar(struct decoder *decoder)
{
	struct instruction *in = decoder->in;
	struct alu *alu = &in->alu[0];
	const struct operation *operation = in->opcode->operation;
	const unsigned destination = bits_at(decoder->bits, 16, 7);
	const bool has_two_sources = decoder->format == SOP2 || decoder->format == SOPC;
	unsigned second = has_two_sources ? bits_at(decoder->bits, 8, 8) : destination;

	in->immediate = (int16_t)bits_at(decoder->bits, 0, 16);
	alu->kind = in->opcode->kind;
	if (decoder->format == SOPK) {
		const bool is_signed =
			operation->sources[0] == TYPE_i32 || has_flag(decoder, SIGNED);

		alu->sources[0].kind = CONSTANT;
		alu->sources[0].constant =
			is_signed ? (uint32_t)in->immediate : (uint16_t)in->immediate;
	} else {
		alu->sources[0] = source_operand(decoder, bits_at(decoder->bits, 0, 8),
						 operation->sources[0]);
	}
	if (has_flag(decoder, LITERAL_LAST))
		second = CODE_LITERAL;
	alu->sources[1] = source_operand(decoder, second, operation->sources[1]);
	if (has_flag(decoder, REVERSED))
		reverse_sources(alu);
	if (operation->result != TYPE_none)
		alu->result = scalar_registers(decoder, destination,
					       registers_of(operation->result), true);
	in->result_summary = register_summary(alu->result, registers_of(operation->result));
}

static void decode_wait(const struct family *family, struct instruction *in)
{
	in->allowed[COUNTER_VM] = field_of(in->words[0], family->vm_count_low) +
				  16 * field_of(in->words[0], family->vm_count_high);
	in->allowed[COUNTER_LGKM] = field_of(in->words[0], family->lgkm_count);
}

/* The operands matter only because a literal or a suffix among them adds to the length. */
static void refuse(struct decoder *decoder)
{
	const enum format format = decoder->format;

	if (format == SOP2 || format == SOP1 || format == SOPC)
		decode_scalar(decoder);
	else if (format == VOP1 || (format == VOP3 && decoder->in->opcode->kind != INTERPOLATION))
		decode_vector(decoder);
	decoder->illegal = false;
	decoder->in->objection = refusals[decoder->in->opcode->kind];
}

static void execute_with_odd_tuple(struct core *core, const struct instruction *in)
{
	break_named_rule(core, in, ISA_RULE_EVEN_TUPLES,
			 "this target needs a tuple of vector registers to start at an even one");
	if (!core->stop)
		in->if_waived(core, in);
}

void decode(const struct target *target, unsigned lanes, struct instruction *in)
{
	const struct encoding *encoding = find_encoding(target, in->words[0]);

	in->is_wave64 = lanes == 64;
	in->length = 4;
	in->execute = op_illegal.execute;
	if (!encoding)
		return;
	const uint64_t bits = join_words(in->words[0], in->words[1]);
	const unsigned top = field_of(bits, encoding->opcode_top) << encoding->opcode.width;
	const unsigned number = top | field_of(bits, encoding->opcode);
	struct decoder decoder = { .target = target,
				   .family = target->family,
				   .in = in,
				   .format = encoding->format,
				   .bits = bits,
				   .lanes = lanes,
				   .fixed_words = encoding->words };

	if (encoding->words == SCALED_MFMA_WORDS)
		in->opcode = find_scaled_mfma(&decoder);
	else if (decoder.format == VOP3)
		in->opcode = find_vop3_opcode(target, number);
	else
		in->opcode = find_opcode(target, decoder.format, number);
	if (!in->opcode)
		return;
	in->length = 4 * encoding->words;
	in->execute = in->opcode->operation->execute;
	if (in->opcode->operation == &op_refused)
		refuse(&decoder);
	else if (in->opcode->operation == &op_wait)
		decode_wait(target->family, in);
	else if (decoder.format <= SOPP && !has_flag(&decoder, ON_SCALARS))
		decode_scalar(&decoder);
	else if (in->opcode->shape.order && (target->instruction_set & GFX12))
		decode_gfx12_wmma(&decoder);
	else if (in->opcode->shape.order)
		decode_mfma(&decoder);
	else if (in->opcode->conversion.count)
		decode_conversion(&decoder);
	else if (has_flag(&decoder, ON_SCALARS) ||
		 (decoder.format >= VOP2 && decoder.format <= VOPD))
		decode_vector(&decoder);
	else
		decode_memory(&decoder);

	if (decoder.illegal) {
		in->opcode = NULL;
		in->objection = NULL;
	}
	if (decoder.illegal || in->objection) {
		in->execute = decoder.illegal ? op_illegal.execute : op_refused.execute;
		in->use_summary = 0;
		in->vgprs_needed = 0;
	} else if (decoder.has_odd_tuple) {
		in->if_waived = in->execute;
		in->execute = execute_with_odd_tuple;
	}
}
