/*
 * The host's flags cannot tell lanes apart, and know nothing of halves. So an operation is computed
 * rounding down and rounding up, and IEEE 754's exceptions are read from the two results.
 */
#include "isa/execute/math_exceptions.h"
#include "isa/execute/lanes.h"
#include "isa/operations.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

struct number {
	f64 value;
	bool signals;
	bool is_tiny; /* zero or denormal */
};

/* The exact result lies between them. */
struct bounds {
	_Alignas(64) lane_row down[2];
	lane_row up[2];
};

/* An integer counts as an ordinary number. */
static struct number number_at(lane_row *rows, enum type type, unsigned lane)
{
	const u32 word = rows[0][lane];
	f64 value;

	switch (type) {
	case TYPE_f16:
		value = LOAD_f16(rows);
		return (struct number){ value, isnan(value) && !bit_at(word, 9),
					!(word & F16_EXPONENT) };
	case TYPE_f32:
		value = LOAD_f32(rows);
		return (struct number){ value, isnan(value) && !bit_at(word, 22),
					!(word & F32_EXPONENT) };
	case TYPE_f64:
		value = LOAD_f64(rows);
		return (struct number){ value, isnan(value) && !bit_at(LOAD_PAIR(rows), 51),
					fabs(value) < DBL_MIN };
	default:
		return (struct number){ .value = 1 };
	}
}

static void compute_rounded(const struct operation *operation, lane_row *const sources[3],
			    struct lane_inputs inputs, enum rounding rounding, lane_row *result)
{
	inputs.mode = merge_bits(inputs.mode,
				 rounding << MODE_ROUND_SINGLE | rounding << MODE_ROUND_DOUBLE,
				 MODE_ROUNDING);
	fesetround(rounding == ROUND_UP ? FE_UPWARD : FE_DOWNWARD);
	operation->lanes(result, sources[0], sources[1], sources[2], inputs);
	fesetround(FE_TONEAREST);
}

/* Of a result whose sources are all finite. */
static uint32_t rounding_exceptions(struct number down, struct number up)
{
	if (down.value == up.value)
		return isinf(up.value) ? TRAPSTS_FLOAT_DIVISION : 0;
	return TRAPSTS_INEXACT | (isinf(down.value) || isinf(up.value) ? TRAPSTS_OVERFLOW : 0) |
	       (down.is_tiny || up.is_tiny ? TRAPSTS_UNDERFLOW : 0);
}

/* The end of a division answers for its numerator and denominator, not for the quotient so far. */
static unsigned first_source_of(const struct operation *operation)
{
	return operation == &op_div_fixup_f16 || operation == &op_div_fixup_f32 ||
	       operation == &op_div_fixup_f64;
}

static uint32_t exceptions_of_lane(const struct operation *operation, lane_row *const sources[3],
				   struct bounds *bounds, unsigned lane)
{
	const struct number down = number_at(bounds->down, operation->result, lane);
	const struct number up = number_at(bounds->up, operation->result, lane);
	bool any_nan = false;
	bool all_finite = true;
	uint32_t raised = 0;

	for (unsigned i = first_source_of(operation); i < 3; i++) {
		const struct number source = number_at(sources[i], operation->sources[i], lane);

		raised |= source.signals ? TRAPSTS_INVALID : 0;
		raised |= source.is_tiny && source.value != 0 ? TRAPSTS_INPUT_DENORMAL : 0;
		any_nan |= isnan(source.value);
		all_finite &= isfinite(source.value);
	}
	if (isnan(up.value))
		return raised | (any_nan ? 0 : TRAPSTS_INVALID);
	return raised | (all_finite ? rounding_exceptions(down, up) : 0);
}

static uint32_t float_exceptions(const struct operation *operation, lane_row *const sources[3],
				 struct lane_inputs inputs, uint64_t active)
{
	struct bounds bounds = { 0 };
	uint32_t raised = 0;

	/* The start of a division marks special cases with a NaN, and leaves them to its end. */
	if ((operation->traits & RAW_SOURCES) || operation == &op_div_scale_f32 ||
	    operation == &op_div_scale_f64)
		return 0;
	compute_rounded(operation, sources, inputs, ROUND_DOWN, bounds.down);
	compute_rounded(operation, sources, inputs, ROUND_UP, bounds.up);
	FOR_EACH_LANE(active)
		raised |= exceptions_of_lane(operation, sources, &bounds, lane);
	return raised;
}

static uint32_t integer_exceptions(lane_row *divisors, uint64_t active)
{
	FOR_EACH_LANE(active)
		if (LOAD_f32(divisors) == 0)
			return TRAPSTS_INTEGER_DIVISION;
	return 0;
}

void check_math(struct core *core, const struct instruction *in, const struct alu *alu,
		lane_row *const sources[3], struct lane_inputs inputs, uint64_t active)
{
	struct wave *wave = core->wave;
	const uint32_t raised = in->opcode->flags & INTEGER_DIVISION
					? integer_exceptions(sources[0], active)
					: float_exceptions(alu->operation, sources, inputs, active);

	if ((raised << MODE_EXCEPTION_SHIFT & wave->mode) && can_trap(wave)) {
		wave->pc = in->address + in->length; /* the loop may have skipped hints */
		raise_late(core, raised, NEAR_DELAY);
	} else {
		wave->trap_status |= raised;
	}
}
