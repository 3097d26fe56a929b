/*
 * The short cut through the vector ALU. With the usual MODE, a common operation runs in one step,
 * straight from registers into registers. All else goes to execute_on_lanes, which must give the
 * same. For the thread that owns the core.
 */
#ifndef SIM_ISA_EXECUTE_DIRECT_H
#define SIM_ISA_EXECUTE_DIRECT_H

#include "isa/simd.h"
#include "isa/step.h"

/* Adds the steps of the short cut, if the instruction can take it. */
void plan_direct_calls(struct plan *plan);

/* The way round for run_directly. It computes the lanes from `first` on, and runs the next step. */
const struct step *finish_with_nans(struct core *core, struct wave *wave, const struct step *step,
				    unsigned first);

/* What a lane function makes of 32 lanes. */
struct batch {
	_Alignas(64) uint32_t words[2][BATCH];
	uint32_t flags[BATCH]; /* the carries, or the NaNs of an operation that PASSES_NANS */
	uint32_t carries;      /* the same as one bit for each lane */
};

typedef void batch_function(struct batch *batch, lane_row *a_rows, lane_row *b_rows,
			    lane_row *c_rows, struct lane_inputs inputs, size_t upper);

/* These are 0 wherever the short cut gives a half. */
#define MODE_OF_HALF_RESULTS (3U << MODE_ROUND_DOUBLE | MODE_FP16_OVERFLOW)

/* A place counts in units that the host can scale an index by. */
#define PLACE_UNIT 8

ALWAYS_INLINE lane_row *row_at(struct wave *wave, unsigned place)
{
	lane_row *row = (lane_row *)((char *)wave + (size_t)PLACE_UNIT * place);

	__asm__("" : "+r"(row)); /* or gcc works the address out anew for each part of the row */
	return row;
}

/* The first look is a cheap one, which does not ask where they are. */
ALWAYS_INLINE bool has_nans(const struct batch *batch, enum type type, uint32_t lanes)
{
	return (type != TYPE_f32 || UNLIKELY(has_nan(batch->words[0]))) &&
	       UNLIKELY(mask_of_flags(batch->flags) & lanes);
}

ALWAYS_INLINE void store_batch(lane_row *rows, struct batch *batch, enum spared_half kept,
			       enum type type, size_t upper, uint32_t active)
{
	if (is_half(type) && kept != SPARES_NEITHER) {
		const unsigned shift = kept == SPARES_LOW ? 16 : 0;

		FOR_BATCH
			batch->words[0][place] =
				merge_bits(rows[0][BATCH * upper + place],
					   batch->words[0][place] << shift, 0xffffU << shift);
	}
	for (unsigned row = 0; row < registers_of(type); row++)
		blend_batch(rows[row] + BATCH * upper, batch->words[row], active);
}

/*
 * What inactive lanes hold is often a small integer. As a float that is a denormal, which many
 * hosts take fifty times as long to multiply. So these lanes get zeros, in the staging rows.
 */
ALWAYS_INLINE lane_row *without_inactive(struct wave *wave, unsigned source, lane_row *rows,
					 size_t upper, uint32_t active)
{
	lane_row *staged = wave->staged[source];
	_Alignas(64) uint32_t flags[BATCH];

	flags_of_mask(flags, active);
	FOR_BATCH
		staged[0][BATCH * upper + place] = rows[0][BATCH * upper + place] & flags[place];
	return staged;
}

enum treatment_of_exec {
	BLENDS_RESULTS,
	CLEARS_SOURCES_TOO,
	HAS_WHOLE_BATCHES /* in each, all lanes are active or none is */
};

ALWAYS_INLINE const struct step *run_batches(struct core *core, struct wave *wave,
					     const struct step *step, batch_function *compute,
					     enum type type, unsigned traits,
					     enum treatment_of_exec treatment)
{
	const struct direct_call *call = &step->call;
	const uint32_t known = type == TYPE_f16 ? MODE_OF_HALF_RESULTS : 0;
	const uint32_t actives[2] = { wave->sgpr[REG_EXEC], wave->sgpr[call->upper_exec] };
	struct lane_inputs inputs = { .mode = wave->mode & ~known, .kind = call->kind };
	lane_row *const result = row_at(wave, call->result);
	lane_row *rows[3] = { row_at(wave, call->sources[0]), row_at(wave, call->sources[1]),
			      row_at(wave, call->sources[2]) };
	uint64_t carries = 0;

	if (call->spread.reg != REG_NONE) {
		const uint32_t value = wave->sgpr[call->spread.reg] | call->spread.constant;

		FOR_LANES(actives[1])
			wave->spread[lane] = value;
	}
#pragma GCC unroll 2
	for (size_t upper = 0; upper < 2; upper++) {
		const uint32_t active =
			treatment == HAS_WHOLE_BATCHES ? UINT32_MAX : actives[upper];
		lane_row *a = rows[0], *b = rows[1], *c = rows[2];
		struct batch batch;

		if (upper && !actives[1])
			break;
		if (treatment == CLEARS_SOURCES_TOO) {
			a = without_inactive(wave, 0, a, upper, active);
			b = without_inactive(wave, 1, b, upper, active);
			c = without_inactive(wave, 2, c, upper, active);
		}
		inputs.carries = (uint64_t)wave->sgpr[call->carry_in + upper] << BATCH * upper;
		compute(&batch, a, b, c, inputs, upper);
		if ((traits & PASSES_NANS) && has_nans(&batch, type, active))
			return finish_with_nans(core, wave, step, BATCH * upper);
		store_batch(result, &batch, call->kept_half, type, upper, active);
		if (traits & WRITES_CARRY)
			carries |= (uint64_t)(batch.carries & active) << BATCH * upper;
	}
	if ((traits & WRITES_CARRY) && call->upper_exec != REG_ZERO)
		set_scalar_pair(wave, call->carry_out, carries);
	else if (traits & WRITES_CARRY)
		wave->sgpr[call->carry_out] = (uint32_t)carries;
	return next_step(core, wave, step);
}

/* Each operation has its own copy, in which the last four arguments are constants. */
ALWAYS_INLINE const struct step *run_directly(struct core *core, struct wave *wave,
					      const struct step *step, batch_function *compute,
					      enum type type, enum type first, unsigned traits)
{
	if (type != TYPE_f32 || first != TYPE_f32 || !(traits & UNDERFLOWS))
		return run_batches(core, wave, step, compute, type, traits, BLENDS_RESULTS);
	const uint32_t upper = wave->sgpr[step->call.upper_exec];

	if (LIKELY(wave->sgpr[REG_EXEC] == UINT32_MAX && upper + 1 <= 1))
		return run_batches(core, wave, step, compute, type, traits, HAS_WHOLE_BATCHES);
	return run_batches(core, wave, step, compute, type, traits, CLEARS_SOURCES_TOO);
}

#endif
