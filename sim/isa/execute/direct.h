/*
 * The short cut through the vector ALU. With the usual MODE, a common operation runs in one call,
 * straight from registers into registers. All else goes to execute_on_lanes, which must give the
 * same. For the thread that owns the core.
 */
#ifndef SIM_ISA_EXECUTE_DIRECT_H
#define SIM_ISA_EXECUTE_DIRECT_H

#include "isa/core.h"
#include "isa/simd.h"

/*
 * Gives a decoded instruction the short cut, if it can take it. One of two operations then uses the
 * spare place for its second half.
 */
void plan_direct_calls(struct instruction *in, struct instruction *spare);

/* The way round for run_directly. It computes the given lanes, from sources that are ready. */
void finish_with_nans(struct core *core, const struct instruction *in, uint64_t lanes);

/* What a lane function makes of 32 lanes. */
struct batch {
	_Alignas(64) uint32_t words[2][BATCH];
	uint32_t flags[BATCH]; /* the carries, or the NaNs of an operation that PASSES_NANS */
};

typedef void batch_function(struct batch *batch, lane_row *a_rows, lane_row *b_rows,
			    lane_row *c_rows, struct lane_inputs inputs, size_t upper);

/* These are 0 wherever the short cut gives a half. */
#define MODE_OF_HALF_RESULTS (3U << MODE_ROUND_DOUBLE | MODE_FP16_OVERFLOW)

/* A place counts in units that the host can scale an index by. */
#define PLACE_UNIT 8

ALWAYS_INLINE lane_row *row_at(struct wave *wave, unsigned place)
{
	return (lane_row *)((char *)wave + (size_t)PLACE_UNIT * place);
}

/* The first look is a cheap one, which does not ask where they are. */
ALWAYS_INLINE bool has_nans(const struct batch *batch, enum type type, uint32_t lanes)
{
	return (type != TYPE_f32 || UNLIKELY(has_nan(batch->words[0]))) &&
	       UNLIKELY(mask_of_flags(batch->flags) & lanes);
}

ALWAYS_INLINE void store_batch(lane_row *rows, struct batch *batch, const struct alu *alu,
			       enum type type, size_t upper, uint32_t active)
{
	if (is_half(type) && alu->unused_bits == UNUSED_KEEP) {
		const unsigned shift = alu->result_part == WORD_1 ? 16 : 0;

		FOR_BATCH
			batch->words[0][place] =
				merge_bits(rows[0][BATCH * upper + place],
					   batch->words[0][place] << shift, 0xffffU << shift);
	}
	for (unsigned row = 0; row < registers_of(type); row++)
		blend_batch(rows[row] + BATCH * upper, batch->words[row], active);
}

/* Each operation has its own copy, in which the last three arguments are constants. */
ALWAYS_INLINE void run_directly(struct core *core, const struct instruction *in,
				batch_function *compute, enum type type, unsigned traits)
{
	struct wave *wave = core->wave;
	const struct direct_call *call = &in->call;
	const bool is_wave64 = in->is_wave64;
	const uint32_t known = type == TYPE_f16 ? MODE_OF_HALF_RESULTS : 0;
	struct lane_inputs inputs = { .mode = wave->mode & ~known, .kind = call->kind };
	lane_row *const a = row_at(wave, call->sources[0]), *const b =
								    row_at(wave, call->sources[1]);
	lane_row *const c = row_at(wave, call->sources[2]), *const result =
								    row_at(wave, call->result);
	uint64_t carries = 0;

	if (call->scalar != REG_NONE) {
		const uint32_t value = wave->sgpr[call->scalar] | call->constant;

		FOR_LANES(is_wave64)
			wave->staged[0][0][lane] = value;
	}
#pragma GCC unroll 2
	for (size_t upper = 0; upper < 2; upper++) {
		const uint32_t active = wave->sgpr[REG_EXEC + upper];
		struct batch batch;

		if (upper && !(is_wave64 && active))
			break;
		inputs.carries = (uint64_t)wave->sgpr[call->carry_in + upper] << BATCH * upper;
		compute(&batch, a, b, c, inputs, upper);
		if ((traits & PASSES_NANS) && has_nans(&batch, type, active)) {
			finish_with_nans(core, in,
					 active_lanes(wave) & UINT64_MAX << BATCH * upper);
			return;
		}
		store_batch(result, &batch, in->alu, type, upper, active);
		if (traits & WRITES_CARRY)
			carries |= (uint64_t)(mask_of_flags(batch.flags) & active) << BATCH * upper;
	}
	if ((traits & WRITES_CARRY) && is_wave64)
		set_scalar_pair(wave, call->carry_out, carries);
	else if (traits & WRITES_CARRY)
		wave->sgpr[call->carry_out] = (uint32_t)carries;
}

#endif
