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

/* How often waves have run something, and the sum of their active lanes. */
struct passage {
	uint64_t waves;
	uint64_t lanes;
};

/* Only the ends of a stretch are counted. A running sum then gives every instruction its own. */
struct site {
	uint64_t address;
	uint64_t known_until;		 /* the instructions up to this address have sites too */
	struct passage entered;		 /* by stretches that begin here */
	struct passage left;		 /* by those that end here */
	const struct opcode *opcodes[2]; /* the second is VOPD's, and an illegal one has none */
	struct site_accesses *accesses;	 /* NULL until it makes one */
	bool is_used;
};

struct tally {
	struct site *sites; /* a hash table */
	size_t capacity;    /* a power of two */
	size_t count;
	const struct memory_system *system;
	bool keeps_samples;
};

struct tally *tally_create(const struct target *target, bool keeps_samples);

/* With the samples that nobody has taken out. NULL does nothing. */
void tally_destroy(struct tally *tally);

void tally_stretch(struct tally *tally, struct core *core, const struct code_stretch *stretch);
void tally_access(struct tally *tally, const struct core *core, const struct memory_access *access);

/* Ends the counting: the first `count` sites are then those in use, in the order of addresses. */
void tally_close(struct tally *tally);

/* Call for each site of a closed tally in turn, with a running sum that starts at zero. */
struct counts counts_of_site(const struct site *site, struct passage *running);

#endif
