/*
 * These run only for rare values and modes, so they go lane by lane, with every format as a double.
 */
#include "isa/execute/results.h"
#include "isa/simd.h"

#include <float.h>
#include <math.h>

#define F64_QUIET (UINT64_C(1) << 51)
#define F32_MANTISSA_BITS 23
#define F32_TO_F64_MANTISSA 29
#define HALVE 3 /* OMOD's div:2; 1 and 2 are mul:2 and mul:4 */

/* Unlike the host's conversions, these two leave a signalling NaN as it is. */
static f64 read_float(lane_row *rows, enum type type, unsigned lane)
{
	if (type == TYPE_f16)
		return f16_from_bits(rows[0][lane]);
	if (type == TYPE_f64)
		return f64_from_bits(join_words(rows[0][lane], rows[1][lane]));
	if (type != TYPE_f32)
		return 0;
	const u32 bits = rows[0][lane];

	if (!isnan(f32_from_bits(bits)))
		return f32_from_bits(bits);
	return f64_from_bits((u64)(bits & F32_SIGN) << 32 | f64_bits(INFINITY) |
			     (u64)bits_at(bits, 0, F32_MANTISSA_BITS) << F32_TO_F64_MANTISSA);
}

static void write_float(lane_row *rows, enum type type, unsigned lane, f64 value, u32 mode)
{
	const u64 bits = f64_bits(value);

	if (type == TYPE_f16) {
		rows[0][lane] = f16_bits(value, mode);
	} else if (type == TYPE_f64) {
		rows[0][lane] = (u32)bits;
		rows[1][lane] = (u32)(bits >> 32);
	} else if (isnan(value)) {
		rows[0][lane] = ((u32)(bits >> 32) & F32_SIGN) | F32_EXPONENT |
				bits_at(bits, F32_TO_F64_MANTISSA, F32_MANTISSA_BITS);
	} else {
		rows[0][lane] = f32_bits((f32)value);
	}
}

struct operands {
	f64 a, b, c;
};

static struct operands read_operands(const struct operation *operation, lane_row *const sources[3],
				     unsigned lane)
{
	return (struct operands){ read_float(sources[0], operation->sources[0], lane),
				  read_float(sources[1], operation->sources[1], lane),
				  read_float(sources[2], operation->sources[2], lane) };
}

static f64 smallest_normal(enum type type)
{
	return type == TYPE_f16 ? F16_MIN : type == TYPE_f32 ? FLT_MIN : DBL_MIN;
}

/* Zero times infinity is found before the addend is looked at. */
static f64 first_nan(struct operands operands, unsigned traits)
{
	if ((traits & ZERO_ANNULS) && (operands.a == 0 || operands.b == 0))
		return operands.c;
	if (isnan(operands.a) || isnan(operands.b))
		return isnan(operands.a) ? operands.a : operands.b;
	return isnan(operands.c) && !isnan(operands.a * operands.b) ? operands.c : DEFAULT_NAN;
}

/* The same for whole rows of floats, since a division of zero is full of NaNs. */
static void choose_single_nans(u32 *results, lane_row *a, lane_row *b, lane_row *c,
			       const struct operation *operation, u32 quiet)
{
	static const lane_row zeros;
	const u32 *firsts = *a;
	const u32 *seconds = operation->sources[1] == TYPE_f32 ? *b : zeros;
	const u32 *thirds = operation->sources[2] == TYPE_f32 ? *c : zeros;
	const u32 invalid = f32_bits((f32)DEFAULT_NAN);

	FOR_LANES(true) {
		const f32 first = f32_from_bits(firsts[lane]),
			  second = f32_from_bits(seconds[lane]);
		u32 nan = isnan(f32_from_bits(thirds[lane])) ? thirds[lane] : invalid;

		nan = isnan(first * second) ? invalid : nan;
		nan = isnan(second) ? seconds[lane] : nan;
		nan = isnan(first) ? firsts[lane] : nan;
		results[lane] = isnan(f32_from_bits(results[lane])) ? nan | quiet : results[lane];
	}
}

u64 compute_with_nans(lane_row *result, lane_row *a, lane_row *b, lane_row *c,
		      struct lane_inputs inputs, const struct operation *operation,
		      lane_function *function, unsigned first_lane)
{
	const enum type type = operation->result;
	const u64 quiet = inputs.mode & MODE_IEEE ? F64_QUIET : 0;
	const unsigned end = inputs.is_wave64 ? MAX_LANES : MAX_LANES / 2;
	const bool is_single = type == TYPE_f32 && operation->sources[0] == TYPE_f32 &&
			       !(operation->traits & ZERO_ANNULS);
	_Alignas(64) lane_row rows[2] = { 0 };

	inputs.takes_any_nan = true;
	function(rows, a, b, c, inputs);
	if (is_single)
		choose_single_nans(*rows, a, b, c, operation, (u32)(quiet >> F32_TO_F64_MANTISSA));
	for (unsigned lane = first_lane; !is_single && lane < end; lane++) {
		if (!isnan(read_float(rows, type, lane)))
			continue;
		const f64 nan =
			first_nan(read_operands(operation, (lane_row *const[]){ a, b, c }, lane),
				  operation->traits);

		write_float(rows, type, lane, f64_from_bits(f64_bits(nan) | quiet), inputs.mode);
	}
	for (unsigned row = 0; row < registers_of(type); row++)
		memcpy(&result[row][first_lane], &rows[row][first_lane],
		       (end - first_lane) * sizeof(u32));
	return 0;
}

/* Twice the result is well among the normal numbers, so it is rounded with all its bits. */
static f64 doubled_result(const struct operation *operation, lane_row *const sources[3],
			  unsigned lane, u32 mode)
{
	const struct operands given = read_operands(operation, sources, lane);
	const enum type second = operation->sources[1];
	const bool a_is_smaller = fabs(given.a) < fabs(given.b);
	const f64 a = a_is_smaller ? 2 * given.a : given.a;
	const f64 b = a_is_smaller ? given.b : 2 * given.b;
	f64 value;

	if (second == TYPE_none)
		value = 2 * given.a;
	else if (!is_float(second))
		value = ldexp(given.a,
			      (i16)sources[1][0][lane] + 1); /* a larger one would not lead here */
	else if (operation->result == TYPE_f32)
		value = fmaf((f32)a, (f32)b, (f32)(2 * given.c));
	else
		value = fma(a, b, 2 * given.c);
	if (operation->result == TYPE_f16)
		return f16_from_bits(f16_bits(value, mode));
	return operation->result == TYPE_f32 ? (f32)value : value;
}

void flush_tiny_results(const struct operation *operation, lane_row *const sources[3], u32 mode,
			u64 lanes, lane_row *result)
{
	const enum type type = operation->result;
	const f64 smallest = smallest_normal(type);

	FOR_EACH_LANE(lanes) {
		const f64 value = read_float(result, type, lane);

		if (fabs(value) == smallest &&
		    fabs(doubled_result(operation, sources, lane, mode)) < 2 * smallest)
			write_float(result, type, lane, copysign(0, value), mode);
	}
}

/* The approximations in single precision ignore the denormal mode here. */
static bool output_scale_applies(const struct operation *operation, u32 mode)
{
	return !(mode & MODE_IEEE) &&
	       (flushes(mode, operation->result, KEEP_RESULT_DENORMALS) ||
		(operation->result == TYPE_f32 && (operation->traits & APPROXIMATES)));
}

/* A zero or a denormal loses its sign, but a number that the scaling makes too small keeps it. */
static f64 scaled(f64 value, unsigned output_scale, f64 smallest)
{
	if (fabs(value) < smallest)
		return 0;
	if (output_scale != HALVE)
		return value * (1 << output_scale);
	return fabs(value) < 2 * smallest ? copysign(0, value) : value / 2;
}

void apply_output_modifiers(const struct alu *alu, u32 mode, u64 lanes, lane_row *result)
{
	const enum type type = alu->operation->result;
	const bool scales = alu->output_scale &&
			    (alu->always_scales || output_scale_applies(alu->operation, mode));

	FOR_EACH_LANE(lanes) {
		f64 value = read_float(result, type, lane);

		if (isnan(value) && !(alu->clamp && (mode & MODE_DX10_CLAMP)))
			continue;
		if (scales)
			value = scaled(value, alu->output_scale, smallest_normal(type));
		if (alu->clamp)
			value = value > 0 ? SMALLER(value, 1) : 0;
		write_float(result, type, lane, value, mode);
	}
}
