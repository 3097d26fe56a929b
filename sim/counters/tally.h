/*
 * What one worker has counted of one dispatch, for each instruction's address. That worker owns it
 * until the dispatch ends.
 */
#ifndef SIM_COUNTERS_TALLY_H
#define SIM_COUNTERS_TALLY_H

#include "counters/measure.h"
#include "isa/memory/access.h"

#define MEASURE_SLOT_BITS 7
#define STRETCH_SLOTS 128

/* Code fills long runs of slots, so a search jumps far. Being odd, it reaches every slot. */
#define PROBE_STEP 0x9e3779b1

/* The measure of a pattern, which the next waves usually repeat. */
struct known_measure {
	uint64_t serial; /* of the pattern; 0 if there is none */
	uint64_t key;	 /* all else that the measure depends on */
	struct measure measure;
};

struct site_accesses {
	struct traffic traffic[SPACES];
	struct sample *samples[SAMPLES];
	/* Its latest accesses were all alike, and are not in the traffic yet. */
	struct known_measure latest;
	uint64_t repeats;
	enum space space;
	enum isa_access kind;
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

/* Passages that its two ends have not been told of yet. */
struct known_stretch {
	uint64_t first, last;
	struct passage passage; /* without waves, the slot is free */
};

struct tally {
	struct site *sites; /* a hash table */
	size_t capacity;    /* a power of two */
	size_t count;
	const struct memory_system *system;
	bool keeps_samples;
	struct known_stretch stretches[STRETCH_SLOTS];
	struct known_measure measures[1 << MEASURE_SLOT_BITS];
};

struct tally *tally_create(const struct target *target, bool keeps_samples);

/* With the samples that nobody has taken out. NULL does nothing. */
void tally_destroy(struct tally *tally);

void tally_stretch(struct tally *tally, struct core *core, const struct code_stretch *stretch);
void tally_access(struct tally *tally, const struct core *core, const struct memory_access *access);

static inline struct known_stretch *slot_of_stretch(struct tally *tally,
						    const struct code_stretch *stretch)
{
	return &tally->stretches[(stretch->first + 2 * stretch->last) / 4 % STRETCH_SLOTS];
}

/* The short way for a stretch that has been seen lately. False if it needs tally_stretch. */
ALWAYS_INLINE bool tally_repeated_stretch(struct tally *tally, const struct code_stretch *stretch)
{
	struct known_stretch *known = slot_of_stretch(tally, stretch);

	if (UNLIKELY(known->first != stretch->first || known->last != stretch->last))
		return false;
	known->passage.waves++;
	known->passage.lanes += __builtin_popcountll(stretch->exec);
	return true;
}

/* The site, or the free slot where it belongs. */
static inline struct site *probe_sites(const struct tally *tally, uint64_t address)
{
	for (uint64_t slot = address / 4;; slot += PROBE_STEP) {
		struct site *site = &tally->sites[slot & (tally->capacity - 1)];

		if (site->address == address || !site->is_used)
			return site;
	}
}

ALWAYS_INLINE uint64_t key_of(const struct tally *tally, const struct memory_access *access)
{
	return (access->base & (period_of(tally->system, access->space) - 1)) |
	       access->space << 16 | access->kind << 18 | access->places->element << 20 |
	       (uint64_t)access->places->stride << 32;
}

/* The short way for an access that is like its site's last. False if it needs tally_access. */
ALWAYS_INLINE bool tally_repeated_access(struct tally *tally, const struct memory_access *access)
{
	struct site_accesses *accesses = probe_sites(tally, access->in->address)->accesses;

	if (UNLIKELY(!accesses || !access->pattern ||
		     accesses->latest.serial != access->pattern->serial ||
		     accesses->latest.key != key_of(tally, access)))
		return false;
	accesses->repeats++;
	return true;
}

/* Ends the counting: the first `count` sites are then those in use, in the order of addresses. */
void tally_close(struct tally *tally);

/* Call for each site of a closed tally in turn, with a running sum that starts at zero. */
struct counts counts_of_site(const struct site *site, struct passage *running);

#endif
