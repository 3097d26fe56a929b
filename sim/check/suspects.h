/*
 * Registers that a load has filled from bytes which it should not have read. Compilers widen loads,
 * copy padding, and load both sides of a choice, so such a load is a finding only once its value is
 * used. For the thread that owns the wave.
 */
#ifndef SIM_CHECK_SUSPECTS_H
#define SIM_CHECK_SUSPECTS_H

#include "check/misses.h"

#define SUSPECT_LOADS 32

struct suspect_load {
	uint64_t instruction, users_address;
	enum space space;
	unsigned which, size;
	bool is_unwritten;
	unsigned registers; /* that hold something of it */
	uint64_t wholly;    /* lanes in which it is wrong even to copy the value */
	uint64_t addresses[MAX_LANES];
};

/* Of one wave. All zero is none. */
struct suspects {
	unsigned count;	      /* of the registers with a lane */
	register_set summary; /* register_summary() of at least those */
	struct suspect {
		uint64_t lanes;
		uint8_t load;
		uint8_t word; /* of that load */
	} registers[REG_END];
	struct suspect_load loads[SUSPECT_LOADS];
};

/* Whether the access's words go whole into registers, which is what suspect_words needs. */
bool can_wait_for_use(const struct memory_access *access);

/* Bit N of `words` stands for the Nth register that the lane loads. */
void suspect_words(struct suspects *suspects, const struct core *core,
		   const struct memory_access *access, unsigned lane, uint64_t address,
		   unsigned words, bool is_unwritten);

/* Call before each instruction while there are any. */
void follow_suspects(struct suspects *suspects, const struct core *core,
		     const struct instruction *in);

#endif
