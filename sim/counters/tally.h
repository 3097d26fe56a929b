/*
 * What one worker has counted of one dispatch, for each instruction's address. That worker owns it
 * until the dispatch ends.
 */
#ifndef SIM_COUNTERS_TALLY_H
#define SIM_COUNTERS_TALLY_H

#include "counters/measure.h"

/* An access's addresses, as distances from its first lane's. */
struct pattern {
	uint64_t lanes; /* 0 if there is none */
	uint64_t key;	/* all else that its measure depends on */
	struct measure measure;
	uint64_t distances[MAX_LANES];
};

struct site_accesses {
	struct traffic traffic[SPACES];
	struct sample *samples[SAMPLES];
	struct pattern last; /* the next wave usually repeats it, and comparing is cheap */
};

struct site {
	uint64_t address;
	const struct opcode *opcode; /* NULL in a free slot */
	uint64_t executions;
	uint64_t active_lanes;
	const struct opcode *second_opcode;
	struct site_accesses *accesses; /* NULL until it makes one */
};

struct tally {
	struct site *sites; /* a hash table */
	size_t capacity;    /* a power of two */
	size_t count;
	uint64_t last_exec; /* counting its bits takes a call on a plain x86-64 */
	unsigned last_exec_lanes;
	const struct memory_system *system;
	bool keeps_samples;
};

struct tally *tally_create(const struct target *target, bool keeps_samples);

/* With the samples that nobody has taken out. NULL does nothing. */
void tally_destroy(struct tally *tally);

struct site *tally_search(struct tally *tally, const struct instruction *in);

/* A debugger may put another instruction at an address, so the opcode is part of the key. */
static inline struct site *tally_find(struct tally *tally, const struct instruction *in)
{
	struct site *site = &tally->sites[in->address / 4 & (tally->capacity - 1)];

	return LIKELY(site->address == in->address && site->opcode == in->opcode)
		       ? site
		       : tally_search(tally, in);
}

/* The instruction must have an opcode. */
static inline void tally_instruction(struct tally *tally, const struct instruction *in,
				     uint64_t exec)
{
	struct site *site = tally_find(tally, in);

	if (UNLIKELY(exec != tally->last_exec)) {
		tally->last_exec = exec;
		tally->last_exec_lanes = __builtin_popcountll(exec);
	}
	site->executions++;
	site->active_lanes += tally->last_exec_lanes;
}

void tally_access(struct tally *tally, const struct core *core, const struct memory_access *access);

/* What a site adds up to. */
struct counts counts_of_site(const struct site *site);

#endif
