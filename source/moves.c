/* Recognises the instructions of prologues and epilogues, as llvm-mc encodes them. */
#include "source/moves.h"

#include <string.h>

/* Formats, by the top bits of the first word. */
#define SOP1 0x17d
#define SOPP 0x17f
#define SOP2_ADD_I32 0x102 /* with the opcode, which is the same everywhere */
#define VOP1_MOV_B32 0x7e000200
#define VOP1_OPCODE_MASK 0xfe01fe00
#define ACCVGPR_READ 0xd3d8
#define ACCVGPR_WRITE 0xd3d9

/* Source operands. */
#define ZERO 128
#define LAST_POSITIVE 192
#define MINUS_ONE 193
#define LAST_NEGATIVE 208
#define LITERAL 255

struct field {
	uint8_t word, shift, width;
};

/* A load and a store of one word, at an SGPR plus a constant. */
struct spill_format {
	uint32_t mask, load, store; /* of the first word */
	struct field base, offset, loaded, stored;
	struct field uses_vgpr; /* where that bit is not in the first word */
};

struct move_opcodes {
	const char *prefix;
	uint8_t mov_b32, mov_b64, setpc, swappc; /* SOP1 */
	uint8_t or_saveexec[2], xor_saveexec[2]; /* for each wave size */
	uint16_t addk, call;			 /* SOPK, with the format */
	uint8_t branch, first_conditional;	 /* SOPP; there are six of the latter */
	uint16_t read_lane, write_lane;		 /* VOP3, with the format */
	bool has_agprs;
	struct spill_format spills[2];
};

#define BUFFER(load, store) \
	{ 0xfffd3000, load, store, { 1, 24, 8 }, { 0, 0, 12 }, { 1, 8, 8 }, { 1, 8, 8 }, { 0 } }

static const struct move_opcodes all_opcodes[] = {
	{ .prefix = "gfx9",
	  .mov_b32 = 0x00,
	  .mov_b64 = 0x01,
	  .setpc = 0x1d,
	  .swappc = 0x1e,
	  .or_saveexec = { 0x21, 0x21 },
	  .xor_saveexec = { 0x22, 0x22 },
	  .addk = 0x16e,
	  .call = 0x175,
	  .branch = 0x02,
	  .first_conditional = 0x04,
	  .read_lane = 0xd289,
	  .write_lane = 0xd28a,
	  .has_agprs = true,
	  .spills = { BUFFER(0xe0500000, 0xe0700000),
		      { 0xfdfce000,
			0xdc504000,
			0xdc704000,
			{ 1, 16, 7 },
			{ 0, 0, 13 },
			{ 1, 24, 8 },
			{ 1, 8, 8 },
			{ 1, 23, 1 } } } },
	{ .prefix = "gfx10",
	  .mov_b32 = 0x03,
	  .mov_b64 = 0x04,
	  .setpc = 0x20,
	  .swappc = 0x21,
	  .or_saveexec = { 0x3d, 0x25 },
	  .xor_saveexec = { 0x3e, 0x26 },
	  .addk = 0x16f,
	  .call = 0x176,
	  .branch = 0x02,
	  .first_conditional = 0x04,
	  .read_lane = 0xd760,
	  .write_lane = 0xd761,
	  .spills = { BUFFER(0xe0300000, 0xe0700000) } },
	{ .prefix = "gfx11",
	  .mov_b32 = 0x00,
	  .mov_b64 = 0x01,
	  .setpc = 0x48,
	  .swappc = 0x49,
	  .or_saveexec = { 0x22, 0x23 },
	  .xor_saveexec = { 0x24, 0x25 },
	  .addk = 0x16f,
	  .call = 0x174,
	  .branch = 0x20,
	  .first_conditional = 0x21,
	  .read_lane = 0xd760,
	  .write_lane = 0xd761,
	  .spills = { { 0xffff0000,
			0xdc510000,
			0xdc690000,
			{ 1, 16, 7 },
			{ 0, 0, 13 },
			{ 1, 24, 8 },
			{ 1, 8, 8 },
			{ 1, 23, 1 } } } },
	{ .prefix = "gfx12",
	  .mov_b32 = 0x00,
	  .mov_b64 = 0x01,
	  .setpc = 0x48,
	  .swappc = 0x49,
	  .or_saveexec = { 0x22, 0x23 },
	  .xor_saveexec = { 0x24, 0x25 },
	  .addk = 0x16f,
	  .call = 0x174,
	  .branch = 0x20,
	  .first_conditional = 0x21,
	  .read_lane = 0xd760,
	  .write_lane = 0xd761,
	  .spills = { { 0xffffc000,
			0xed050000,
			0xed068000,
			{ 0, 0, 7 },
			{ 2, 8, 24 },
			{ 1, 0, 8 },
			{ 1, 23, 8 },
			{ 1, 17, 1 } } } },
};

const struct move_opcodes *move_opcodes_of(const char *processor)
{
	for (size_t i = 0; i < sizeof(all_opcodes) / sizeof(all_opcodes[0]); i++)
		if (!strncmp(processor, all_opcodes[i].prefix, strlen(all_opcodes[i].prefix)))
			return &all_opcodes[i];
	return NULL;
}

static uint32_t bits_of(uint32_t word, unsigned shift, unsigned width)
{
	return word >> shift & ((1U << width) - 1);
}

static uint32_t field_of(const uint32_t *words, struct field field)
{
	return bits_of(words[field.word], field.shift, field.width);
}

static bool read_constant(uint32_t operand, uint32_t literal, int32_t *number)
{
	if (operand == LITERAL)
		*number = (int32_t)literal;
	else
		*number = operand <= LAST_POSITIVE ? (int32_t)operand - ZERO
						   : LAST_POSITIVE - (int32_t)operand;
	return operand == LITERAL || (operand >= ZERO && operand <= LAST_NEGATIVE);
}

static struct move decode_sop1(const struct move_opcodes *opcodes, uint32_t word)
{
	uint32_t opcode = bits_of(word, 8, 8);
	struct move move = { .to = bits_of(word, 16, 7), .from = bits_of(word, 0, 8) };
	bool is_mov = opcode == opcodes->mov_b32 || opcode == opcodes->mov_b64;
	bool is_or = opcode == opcodes->or_saveexec[0] || opcode == opcodes->or_saveexec[1];

	if (opcode == opcodes->setpc)
		move.kind = MOVE_JUMP;
	else if (opcode == opcodes->swappc)
		move.kind = MOVE_CALL;
	else if (is_or || (is_mov && move.to == EXEC_LOW))
		move.kind = move.from == MINUS_ONE ? MOVE_ALL_LANES : MOVE_OWN_LANES;
	else if (opcode == opcodes->xor_saveexec[0] || opcode == opcodes->xor_saveexec[1])
		move.kind = move.from == MINUS_ONE ? MOVE_OTHER_LANES : MOVE_OWN_LANES;
	else if (opcode == opcodes->mov_b32)
		move.kind = MOVE_COPY;
	return move;
}

static struct move decode_scalar(const struct move_opcodes *opcodes, const uint32_t *words)
{
	const uint32_t conditional_count = 6;
	uint32_t format = words[0] >> 23, to = bits_of(words[0], 16, 7);
	int32_t number;

	if (format == SOP1)
		return decode_sop1(opcodes, words[0]);
	if (format == SOPP && to == opcodes->branch)
		return (struct move){ .kind = MOVE_JUMP };
	if (format == SOPP && to - opcodes->first_conditional < conditional_count)
		return (struct move){ .kind = MOVE_BRANCH };
	if (format == opcodes->call)
		return (struct move){ .kind = MOVE_CALL, .to = to };
	if (format == opcodes->addk)
		return (struct move){ MOVE_ADD, to, to, (int16_t)words[0] };
	if (format == SOP2_ADD_I32 && read_constant(bits_of(words[0], 8, 8), words[1], &number))
		return (struct move){ MOVE_ADD, to, bits_of(words[0], 0, 8), number };
	return (struct move){ .kind = MOVE_NONE };
}

static struct move decode_spill(const struct spill_format *format, const uint32_t *words)
{
	if (!format->mask || field_of(words, format->uses_vgpr))
		return (struct move){ .kind = MOVE_NONE };

	uint32_t opcode = words[0] & format->mask, base = field_of(words, format->base);
	int32_t offset = (int32_t)field_of(words, format->offset); /* frames grow upwards */

	if (opcode == format->load)
		return (struct move){ MOVE_LOAD, FIRST_VGPR + field_of(words, format->loaded), base,
				      offset };
	if (opcode == format->store)
		return (struct move){ MOVE_STORE, base,
				      FIRST_VGPR + field_of(words, format->stored), offset };
	return (struct move){ .kind = MOVE_NONE };
}

struct move move_decode(const struct move_opcodes *opcodes,
			const uint32_t words[MAX_INSTRUCTION_WORDS])
{
	uint32_t opcode = words[0] >> 16, to = bits_of(words[0], 0, 8),
		 from = bits_of(words[1], 0, 9);
	int32_t lane = (int32_t)bits_of(words[1], 9, 9) - ZERO;
	bool is_lane = lane >= 0 && lane < 64;

	if (words[0] >> 30 == 2)
		return decode_scalar(opcodes, words);
	if ((words[0] & VOP1_OPCODE_MASK) == VOP1_MOV_B32)
		return (struct move){ MOVE_COPY, FIRST_VGPR + bits_of(words[0], 17, 8),
				      bits_of(words[0], 0, 9), 0 };
	if (opcode == opcodes->write_lane && is_lane)
		return (struct move){ MOVE_WRITE_LANE, FIRST_VGPR + to, from, lane };
	if (opcode == opcodes->read_lane && is_lane)
		return (struct move){ MOVE_READ_LANE, to, from, lane };
	if (opcodes->has_agprs && opcode == ACCVGPR_WRITE)
		return (struct move){ MOVE_COPY, FIRST_AGPR + to, from, 0 };
	if (opcodes->has_agprs && opcode == ACCVGPR_READ)
		return (struct move){ MOVE_COPY, FIRST_VGPR + to, FIRST_AGPR + from % FIRST_VGPR,
				      0 };

	struct move move = decode_spill(&opcodes->spills[0], words);

	return move.kind ? move : decode_spill(&opcodes->spills[1], words);
}
