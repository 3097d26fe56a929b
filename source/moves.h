/* The few instructions by which a function saves and restores registers. Nothing here has state. */
#ifndef HSALITE_SOURCE_MOVES_H
#define HSALITE_SOURCE_MOVES_H

#include <stdbool.h>
#include <stdint.h>

/* Registers have the numbers of source operands, and the AGPRs follow. */
enum {
	RETURN_ADDRESS = 30, /* and the next (LLVM, AMDGPUUsage.rst, "Non-Kernel Functions") */
	STACK_POINTER = 32,
	FRAME_POINTER = 33,
	BASE_POINTER = 34,
	SGPR_COUNT = 106,
	EXEC_LOW = 126,
	FIRST_VGPR = 256,
	FIRST_AGPR = 512,
	REGISTER_COUNT = 768,
};

#define MAX_INSTRUCTION_WORDS 3 /* of those that matter here */

struct move {
	enum {
		MOVE_NONE,
		MOVE_COPY,	  /* to = from */
		MOVE_ADD,	  /* to = from + number */
		MOVE_WRITE_LANE,  /* to[number] = from */
		MOVE_READ_LANE,	  /* to = from[number] */
		MOVE_STORE,	  /* scratch[to + number] = from */
		MOVE_LOAD,	  /* to = scratch[from + number] */
		MOVE_ALL_LANES,	  /* EXEC gets every lane */
		MOVE_OTHER_LANES, /* or those that were inactive; both keep the old one in `to` */
		MOVE_OWN_LANES,
		MOVE_BRANCH, /* it may fall through */
		MOVE_JUMP,
		MOVE_CALL,
	} kind;
	uint32_t to, from;
	int32_t number;
};

struct move_opcodes;

/* For a processor's name, such as "gfx90a". NULL if its instructions are not known. */
const struct move_opcodes *move_opcodes_of(const char *processor);

struct move move_decode(const struct move_opcodes *opcodes,
			const uint32_t words[MAX_INSTRUCTION_WORDS]);

#endif
