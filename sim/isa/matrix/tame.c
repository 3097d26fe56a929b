/*
 * Matrix libraries spend their time in four forms of MFMA, on numbers that are *tame*: finite, and
 * within 2^30 of 1 or else zero. A float holds a product of two such numbers, so the sums of
 * fused_sums.c need no factor taken apart, and a byte holds the sum of two exponents. The layouts
 * are those of mfma.c.
 */
#include "isa/matrix/tame.h"
#include "isa/matrix/fused_step.h"
#include "isa/operations.h"

#define STEP 8 /* products */
#define QUAD 4 /* factors, whose exponents share a word */
#define MAX_ITEMS 8
#define MAX_ORDER 32
#define TAME_EXPONENT 30

/* A zero has the byte 0, so two bytes add up to this only if neither factor is one. */
#define EXPONENT_BIAS 95
#define LEAST_SUM (2 * (EXPONENT_BIAS - TAME_EXPONENT))

struct factors {
	_Alignas(64) f32 values[MAX_ITEMS][MAX_LANES];
	lane_row exponents[MAX_ITEMS / QUAD];
};

/* False if one is not tame. A denormal half counts with the exponent of the smallest normal one. */
ALWAYS_INLINE bool load_factors(struct factors *factors, lane_row *registers, unsigned items,
				bool are_halves)
{
	const i32 least = are_halves ? -14 : -127;
	u32 wild = 0;

	for (unsigned item = 0; item < items; item++) {
		u32 *exponents = factors->exponents[item / QUAD];

		FOR_ALL_LANES {
			const u32 bits = registers[item / 2][lane] >> 16 * (item % 2);
			const f32 value = are_halves ? f32_of_half(bits) : bf16_from_bits(bits);
			const i32 exponent =
				LARGER((i32)(f32_bits(value) >> 23 & 0xff) - 127, least);
			const u32 counts = -(u32)((bits & 0x7fff) != 0);
			const u32 earlier = item % QUAD ? exponents[lane] << 8 : 0;

			factors->values[item][lane] = value;
			exponents[lane] = earlier | ((u32)(exponent + EXPONENT_BIAS) & counts);
			wild |= (u32)((TAME_EXPONENT - exponent) | (TAME_EXPONENT + exponent)) &
				counts;
		}
	}
	return !(wild >> 31);
}

/* Both parts are exact. A sum that is denormal is C alone, so the scaling is exact too. */
ALWAYS_INLINE u32 rounded_in_floats(struct step_sum sum)
{
	const f32 high = (f32)(sum.whole & ~0xff) * single_power_of_two(-KEPT_BITS);
	const f32 low = (f32)((sum.whole & 0xff) << EXTRA_BITS | sum.extra) *
			single_power_of_two(-KEPT_BITS - EXTRA_BITS);

	return f32_bits((high + low) * single_power_of_two(sum.exponent));
}

/* One step for one row of D. Its two quads of K begin at these items, in these runs of lanes. */
ALWAYS_INLINE void add_to_row(u32 *sums, const struct factors *a, const struct factors *b,
			      size_t row, const size_t items[2], const size_t runs[2], size_t order)
{
	union {
		_Alignas(64) u32 words[MAX_ORDER];
		uint8_t bytes[QUAD * MAX_ORDER];
	} exponents[2];

	for (size_t quad = 0; quad < 2; quad++) {
		const u32 *of_a = &a->exponents[items[quad] / QUAD][runs[quad]];
		const u32 *of_b = &b->exponents[items[quad] / QUAD][runs[quad]];

		for (size_t column = 0; column < order; column++)
			/* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): it fills two lanes. */
			exponents[quad].words[column] = of_a[row] + of_b[column];
	}
	for (size_t i = 0; i < QUAD * order; i++)
		exponents[0].bytes[i] = LARGER(exponents[0].bytes[i], exponents[1].bytes[i]);
	for (unsigned shift = 16; shift >= 8; shift /= 2) {
		for (size_t column = 0; column < order; column++)
			exponents[1].words[column] = exponents[0].words[column] >> shift;
		for (size_t i = 0; i < QUAD * order; i++)
			exponents[0].bytes[i] =
				LARGER(exponents[0].bytes[i], exponents[1].bytes[i]);
	}
	INDEPENDENT_LANES
	for (size_t column = 0; column < SMALLER(order, LANES_IN_LOOP); column++) {
		const i32 largest = (i32)(exponents[0].words[column] & 0xff);
		const i32 exponent = LARGER(largest, LEAST_SUM) - 2 * EXPONENT_BIAS;
		const f32 scale = single_power_of_two(KEPT_BITS - exponent);
		i32 units = 0;

#pragma GCC unroll 8
		for (size_t k = 0; k < STEP; k++) {
			const size_t item = items[k / QUAD] + k % QUAD, run = runs[k / QUAD];

			units += (i32)(a->values[item][run + row] * b->values[item][run + column] *
				       scale);
		}
		const struct step_sum sum =
			add_dot(sums[column], units,
				largest < LEAST_SUM ? 2 * ZERO_EXPONENT : exponent, INT32_MAX);

		sums[column] = unless_c_is_special(sums[column], rounded_in_floats(sum));
	}
}

ALWAYS_INLINE void add_products(lane_row *sums, const struct factors *a, const struct factors *b,
				size_t depth, size_t order)
{
	const size_t run_count = MAX_LANES / order, in_lane = depth / run_count;

	for (size_t k = 0; k < depth; k += STEP) {
		const size_t items[] = { k % in_lane, (k + QUAD) % in_lane };
		const size_t runs[] = { k / in_lane * order, (k + QUAD) / in_lane * order };

		for (size_t row = 0; row < order; row++)
			add_to_row(&sums[row / 4 / run_count * 4 + row % 4]
					[row / 4 % run_count * order],
				   a, b, row, items, runs, order);
	}
}

static bool load_both(struct factors factors[2], struct wave *wave,
		      const struct matrix_operands *operands)
{
	const unsigned items = items_of_a(&operands->shape);
	bool are_tame = true;

	for (unsigned i = 0; i < 2; i++) {
		lane_row *registers = vector_rows(wave, i ? operands->b : operands->a);

		are_tame &= operands->shape.a == FACTOR_f16
				    ? load_factors(&factors[i], registers, items, true)
				    : load_factors(&factors[i], registers, items, false);
	}
	return are_tame;
}

/* Apart from its step, so that the next step does not run on top of these large locals. */
__attribute__((noinline)) static bool multiply_if_tame(struct wave *wave,
						       const struct matrix_operands *operands)
{
	lane_row *sums = vector_rows(wave, operands->d);
	struct factors factors[2];

	if (!load_both(factors, wave, operands))
		return false;
	if (operands->shape.order == 32)
		add_products(sums, &factors[0], &factors[1], operands->shape.depth, 32);
	else
		add_products(sums, &factors[0], &factors[1], operands->shape.depth, 16);
	return true;
}

static STEP_FUNCTION(multiply_directly)
{
	return multiply_if_tame(wave, &step->in->matrix) ? next_step(core, wave, step)
							 : run_generally(core, wave, step);
}

void plan_tame_product(struct plan *plan)
{
	const struct instruction *in = plan->in;
	const struct matrix_operands *operands = &in->matrix;
	const struct matrix_shape *shape = &operands->shape;

	if (in->execute != op_mfma_fused.execute || factor_formats[shape->a].bits != 16 ||
	    shape->blocks != 1 || shape->is_sparse || shape->step != STEP)
		return;
	if (operands->c.kind != VECTOR || operands->c.reg != operands->d || operands->negated ||
	    operands->lane_group_pattern || operands->broadcast_mask)
		return;
	plan->mode_bits |= MODE_FP16_OVERFLOW;
	add_step(plan, multiply_directly);
}
