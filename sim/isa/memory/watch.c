/* The GPU's four address watches. They see every access but those of LDS. */
#include "isa/memory/access.h"

static uint32_t hits_at(const struct isa_watch *watches, uint64_t address, enum isa_access access)
{
	uint32_t hits = 0;

	for (unsigned i = 0; i < ISA_WATCHES; i++)
		if (bit_at(watches[i].accesses, access) &&
		    !((address ^ watches[i].address) & watches[i].mask))
			hits |= i ? TRAPSTS_WATCH_1 << (i - 1) : TRAPSTS_WATCH_0;
	return hits;
}

void check_watches(struct core *core, const struct instruction *in, const struct places *places)
{
	struct wave *wave = core->wave;
	const enum isa_access access = access_of(in);
	/* A formatted access has no size of its own, and counts by its first byte. */
	const unsigned whole = in->opcode->bytes ? in->opcode->bytes : 1;
	uint32_t hits = 0;

	FOR_EACH_LANE(places->in_lds ? 0 : places->lanes) {
		const unsigned size =
			bit_at(places->clipped, lane) ? places->valid_bytes[lane] : whole;
		uint64_t address = places->addresses[lane];

		for (unsigned i = 0; i < size; i++) {
			hits |= hits_at(core->traps.watches, address++, access);
			if (places->element && address % places->element == 0)
				address += places->stride - places->element;
		}
	}
	if (hits && (wave->mode & MODE_WATCH) && can_trap(wave))
		raise_from_memory(core, hits, NEAR_DELAY);
	else
		wave->trap_status |= hits;
}
