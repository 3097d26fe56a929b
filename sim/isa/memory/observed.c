/* Most accesses repeat a known pattern, which a look at one row of offsets shows. */
#include "isa/memory/observed.h"
#include "isa/memory/window.h"
#include "isa/observer.h"
#include "isa/schedule/objects.h"

/* Each lane points to `origin` plus its offset, and the instruction's own. */
struct offset_row {
	const uint32_t *offsets;
	uint64_t origin;
};

/* Outside LDS. False if the lanes' addresses have no such form, or may lie in an aperture. */
ALWAYS_INLINE bool find_origin(struct wave *wave, const struct instruction *in, uint64_t active,
			       struct offset_row *row)
{
	const enum format format = in->opcode->format;

	if (format == MUBUF)
		return false;
	if (in->transfer.base != REG_NONE) {
		row->origin = scalar_pair(wave, in->transfer.base);
		return format == GLOBAL;
	}
	const uint32_t *highs = row->offsets + MAX_LANES;
	const uint32_t high = highs[__builtin_ctzll(active)];

	row->origin = join_words(0, high);
	return are_within(highs, active, high, high) &&
	       (format == GLOBAL || (high != wave->sgpr[REG_SHARED_BASE + 1] &&
				     high != wave->sgpr[REG_PRIVATE_BASE + 1]));
}

ALWAYS_INLINE void spread_addresses(uint64_t *addresses, const struct pattern *pattern,
				    uint64_t base)
{
	FOR_LANES(pattern->lanes >> BATCH)
		addresses[lane] = base + pattern->distances[lane];
}

/* Does what locate_all does, for a pattern that is known. False if it has done nothing. */
ALWAYS_INLINE bool locate_by_pattern(struct core *core, const struct instruction *in,
				     struct destinations destinations[2], bool in_lds,
				     unsigned count)
{
	const struct pattern_table *table = pattern_tables[core->worker];
	const uint64_t active = active_lanes(core->wave);
	const struct opcode *opcode = in->opcode;
	struct offset_row row = { vector_register(core->wave, in->transfer.address), 0 };

	if (!table || !active || (!in_lds && !find_origin(core->wave, in, active, &row)))
		return false;
	const struct pattern *pattern = recall_pattern(table, row.offsets, active, opcode->bytes);
	const uint64_t first = row.origin + row.offsets[__builtin_ctzll(active)];

	/* In LDS, the sum of the two offsets wraps around at 32 bits. */
	if (!pattern || (in_lds && first + pattern->lowest + pattern->extent > INT32_MAX))
		return false;
	struct memory_access access = { .in = in,
					.kind = access_of(in),
					.space = in_lds ? SPACE_LDS : SPACE_GLOBAL,
					.size = opcode->bytes };

	for (unsigned which = 0; which < count; which++) {
		struct destinations *own = &destinations[which];

		own->count = 1;
		own->spaces[0] = (struct places){ .addresses = own->addresses,
						  .valid_bytes = own->valid_bytes,
						  .lanes = active,
						  .in_lds = in_lds };
		access.which = which;
		access.lanes = active;
		access.addresses = own->addresses;
		access.places = own->spaces;
		access.pattern = pattern;
		access.base = first + (uint64_t)(int64_t)in->transfer.offsets[which];
		spread_addresses(own->addresses, pattern, access.base);
		tell_access(core, group_of(core)->observations, &access);
	}
	return true;
}

/* The last two arguments are constants. */
ALWAYS_INLINE void access_in_shape(struct core *core, const struct instruction *in,
				   whole_function *wholly, bool is_ds, unsigned count)
{
	struct destinations destinations[2];

	if (UNLIKELY(!locate_by_pattern(core, in, destinations, is_ds, count)))
		locate_all(core, in, destinations);

	bool is_whole = !core->stop;

	for (unsigned which = 0; which < count; which++)
		is_whole &= destinations[which].count == 1 && !destinations[which].spaces->clipped;
	if (LIKELY(is_whole && wholly(core, in)))
		return;
	(access_of(in) == ISA_READ ? load_located : store_located)(core, in, destinations);
}

void access_observed(struct core *core, const struct instruction *in, whole_function *wholly)
{
	if (in->opcode->format != DS)
		access_in_shape(core, in, wholly, false, 1);
	else if (in->opcode->flags & TWO_ADDRESSES)
		access_in_shape(core, in, wholly, true, 2);
	else
		access_in_shape(core, in, wholly, true, 1);
}
