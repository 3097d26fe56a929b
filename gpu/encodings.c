/*
 * The formats of instructions, as far as they decide a length. The numbers are those that llvm-mc
 * gives, and unit/gpu/lengths compares the two.
 */
#include "gpu/encodings.h"

#include <stdbool.h>

/* Codes of a source that bring one more word: a constant, or the controls of a modifier. */
#define SOURCE_DPP8 233
#define SOURCE_DPP8_FI 234
#define SOURCE_SDWA 249
#define SOURCE_DPP16 250
#define SOURCE_LITERAL 255

/* clang-format off */

/* Opcodes that always have a constant. */
#define VOP2_WITH_LITERAL(opcode) { 0xfe000000, (opcode) << 25, 2, NO_SOURCES }
#define SOP2_WITH_LITERAL(opcode) { 0xff800000, 0x80000000 | (opcode) << 23, 2, NO_SOURCES }
#define SETREG_IMM32(opcode) { 0xff800000, 0xb0000000 | (opcode) << 23, 2, NO_SOURCES }

#define FMAMK_AND_FMAAK \
	VOP2_WITH_LITERAL(44), VOP2_WITH_LITERAL(45), VOP2_WITH_LITERAL(55), VOP2_WITH_LITERAL(56)

#define SHORT_FORMATS \
	{ 0x80000000, 0x00000000, 1, ONE_VECTOR },	/* VOP1, VOP2 and VOPC */ \
	{ 0xff800000, 0xbe800000, 1, ONE_SCALAR },	/* SOP1 */ \
	{ 0xff800000, 0xbf000000, 1, TWO_SCALARS },	/* SOPC */ \
	{ 0xf0000000, 0xb0000000, 1, NO_SOURCES },	/* SOPP and SOPK */ \
	{ 0xc0000000, 0x80000000, 1, TWO_SCALARS }	/* SOP2 */

#define SINCE_GFX103 \
	{ 0xff000000, 0xcc000000, 2, THREE_VECTORS },	/* VOP3P */ \
	{ 0xfc000000, 0xd4000000, 2, THREE_VECTORS },	/* VOP3 */ \
	{ 0xfc000000, 0xd8000000, 2, NO_SOURCES },	/* DS */ \
	{ 0xfc000000, 0xf4000000, 2, NO_SOURCES },	/* SMEM */ \
	{ 0xfc000000, 0xf8000000, 2, NO_SOURCES }	/* EXP */

#define SINCE_GFX11 \
	FMAMK_AND_FMAAK, SETREG_IMM32(19), SOP2_WITH_LITERAL(69), SOP2_WITH_LITERAL(70), \
	{ 0xff80fe00, 0xbe804c00, 1, NO_SOURCES },	/* s_sendmsg_rtn, whose source is a message */ \
	SHORT_FORMATS, SINCE_GFX103, \
	{ 0xffc00000, 0xc8400000, 3, NO_SOURCES },	/* VOPD with fmaak or fmamk, first */ \
	{ 0xffc00000, 0xc8800000, 3, NO_SOURCES }, \
	{ 0xfc3e0000, 0xc8020000, 3, NO_SOURCES },	/* or second */ \
	{ 0xfc3e0000, 0xc8040000, 3, NO_SOURCES }, \
	{ 0xfc000000, 0xc8000000, 2, TWO_VECTORS },	/* VOPD */ \
	{ 0xff000000, 0xcd000000, 2, NO_SOURCES },	/* VINTERP */ \
	{ 0xff000000, 0xce000000, 1, NO_SOURCES }	/* LDSDIR */

#define FLAT_AND_BUFFERS \
	{ 0xfc000000, 0xdc000000, 2, NO_SOURCES },	/* FLAT, GLOBAL and SCRATCH */ \
	{ 0xf4000000, 0xe0000000, 2, NO_SOURCES }	/* MUBUF and MTBUF */

#define NO_FORMAT { 0, 0, 0, NO_SOURCES }

const struct encoding gfx9_encodings[] = {
	VOP2_WITH_LITERAL(23), VOP2_WITH_LITERAL(24), VOP2_WITH_LITERAL(36), VOP2_WITH_LITERAL(37),
	SETREG_IMM32(20), SHORT_FORMATS, FLAT_AND_BUFFERS,
	{ 0xf8000000, 0xc0000000, 2, NO_SOURCES },	/* SMEM and EXP */
	{ 0xffff0000, 0xd3ac0000, 4, NO_SOURCES },	/* gfx950's MFMA with scales */
	{ 0xfc000000, 0xd0000000, 2, NO_SOURCES },	/* VOP3 and VOP3P */
	{ 0xfc000000, 0xd4000000, 1, NO_SOURCES },	/* VINTRP */
	{ 0xfc000000, 0xd8000000, 2, NO_SOURCES },	/* DS */
	{ 0xfc000000, 0xf0000000, 2, NO_SOURCES },	/* MIMG */
	NO_FORMAT,
};

const struct encoding gfx103_encodings[] = {
	FMAMK_AND_FMAAK, SETREG_IMM32(21), SHORT_FORMATS, SINCE_GFX103, FLAT_AND_BUFFERS,
	{ 0xfc000000, 0xc8000000, 1, NO_SOURCES },	/* VINTRP */
	{ 0xfc000006, 0xf0000000, 2, NO_SOURCES },	/* MIMG, with up to three words of addresses */
	{ 0xfc000006, 0xf0000002, 3, NO_SOURCES },
	{ 0xfc000006, 0xf0000004, 4, NO_SOURCES },
	{ 0xfc000006, 0xf0000006, 5, NO_SOURCES },
	NO_FORMAT,
};

const struct encoding gfx11_encodings[] = {
	SINCE_GFX11, FLAT_AND_BUFFERS,
	{ 0xfc000001, 0xf0000000, 2, NO_SOURCES },	/* MIMG, with up to one word of addresses */
	{ 0xfc000001, 0xf0000001, 3, NO_SOURCES },
	NO_FORMAT,
};

const struct encoding gfx12_encodings[] = {
	SINCE_GFX11,
	{ 0xfc000000, 0xc4000000, 3, NO_SOURCES },	/* VBUFFER */
	{ 0xfc000000, 0xd0000000, 3, NO_SOURCES },	/* VIMAGE */
	{ 0xfc000000, 0xe4000000, 3, NO_SOURCES },	/* VSAMPLE */
	{ 0xfc000000, 0xec000000, 3, NO_SOURCES },	/* VFLAT, VGLOBAL and VSCRATCH */
	NO_FORMAT,
};

/* clang-format on */

static bool is_literal(uint32_t word, unsigned shift, unsigned width)
{
	return (word >> shift & ((1U << width) - 1)) == SOURCE_LITERAL;
}

/* A family that lacks one of the modifiers has no other use for its code. */
static bool first_source_adds_word(uint32_t word)
{
	uint32_t code = word & 0x1ff;

	return code == SOURCE_LITERAL || code == SOURCE_DPP8 || code == SOURCE_DPP8_FI ||
	       code == SOURCE_SDWA || code == SOURCE_DPP16;
}

static bool sources_add_word(enum encoding_sources sources, const uint32_t words[2])
{
	switch (sources) {
	case ONE_SCALAR:
		return is_literal(words[0], 0, 8);
	case TWO_SCALARS:
		return is_literal(words[0], 0, 8) || is_literal(words[0], 8, 8);
	case ONE_VECTOR:
		return first_source_adds_word(words[0]);
	case THREE_VECTORS:
		return first_source_adds_word(words[1]) || is_literal(words[1], 9, 9) ||
		       is_literal(words[1], 18, 9);
	case TWO_VECTORS:
		return is_literal(words[0], 0, 9) || is_literal(words[1], 0, 9);
	default:
		return false;
	}
}

uint32_t instruction_length(const struct encoding *encodings, const uint32_t words[2])
{
	while ((words[0] & encodings->mask) != encodings->match)
		encodings++;
	return 4 * (encodings->words + sources_add_word(encodings->sources, words));
}
