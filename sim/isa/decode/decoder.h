/* The state of one decoding, and what the decoders of the formats share. One thread owns it. */
#ifndef SIM_ISA_DECODE_DECODER_H
#define SIM_ISA_DECODE_DECODER_H

#include "isa/decode/decode.h"

/* Operand codes, from "Scalar ALU Operands" and "Vector ALU Operands" in AMD's guides. */
enum {
	CODE_NO_BASE = 127,
	CODE_ZERO = 128,
	CODE_LAST_POSITIVE = 192,
	CODE_LAST_NEGATIVE = 208,
	CODE_DPP8 = 233,
	CODE_DPP8_FETCH_INACTIVE = 234,
	CODE_FIRST_APERTURE = 235,
	CODE_LAST_APERTURE = 238,
	CODE_FIRST_FLOAT = 240,
	CODE_LAST_FLOAT = 248,
	CODE_SDWA = 249,
	CODE_DPP16 = 250,
	CODE_VCCZ = 251,
	CODE_EXECZ = 252,
	CODE_SCC = 253,
	CODE_LITERAL = 255,
	CODE_VGPR = 256
};

struct decoder {
	const struct target *target;
	const struct family *family;
	struct instruction *in;
	enum format format; /* of the encoding; a VOP2 opcode may come as VOP3 */
	uint64_t bits;	    /* the first two words */
	unsigned lanes;
	unsigned fixed_words; /* those before a literal */
	bool illegal;
	bool has_odd_tuple;
};

/* NULL if the target has no such opcode. */
const struct opcode *find_opcode(const struct target *target, enum format format, unsigned number);

/* These record the registers that they name, for the checks that run before an instruction. */
uint16_t use_registers(struct decoder *decoder, unsigned first, unsigned count, bool written);
uint16_t scalar_registers(struct decoder *decoder, unsigned code, unsigned count, bool written);
struct operand source_operand(struct decoder *decoder, unsigned code, enum type type);

/* The vector registers that were named last are used but for this half. */
void spare_half(struct decoder *decoder, enum spared_half spared);

/* Which source ACCUMULATES and LITERAL_LAST speak of. */
static inline unsigned last_source(const struct operation *operation)
{
	return operation->sources[2] != TYPE_none ? 2 : 1;
}

static inline bool is_null(const struct decoder *decoder, unsigned code)
{
	return code && code == decoder->family->null_operand;
}

static inline bool has_flag(const struct decoder *decoder, uint32_t flag)
{
	return decoder->in->opcode->flags & flag;
}

void reverse_sources(struct alu *alu);

void decode_vector(struct decoder *decoder);
void decode_mfma(struct decoder *decoder);
void decode_gfx12_wmma(struct decoder *decoder);
void decode_conversion(struct decoder *decoder);
void decode_memory(struct decoder *decoder);

#endif
