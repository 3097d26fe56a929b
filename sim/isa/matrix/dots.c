/*
 * Dot products of floats that are one step of their GPU's matrix sums. On gfx12 one of the step's
 * two groups is zeros.
 */
#include "isa/execute/dot.h"
#include "isa/matrix/totals.h"
#include "isa/operations.h"

struct dot_form {
	const struct arithmetic *arithmetic;
	enum type sum_type;
	enum factor_type a, b;
};

static void load_factors(factor_rows *factors, const u32 *words, enum factor_type type,
			 const struct sum_rules *rules, prepare_function *prepare)
{
	_Alignas(64) lane_row registers[2] = { 0 };

	memcpy(registers[0], words, sizeof(lane_row));
	for (unsigned k = 0; k < rules->shape->step; k++) {
		unpack_item(factors[k], registers, k, factor_formats[type].bits);
		prepare(factors[k], &factor_formats[type], rules);
	}
}

static u64 compute_dot(LANE_ROWS, u32 mode, struct dot_form form)
{
	const uint8_t step = 64 / factor_formats[form.a].bits;
	const struct matrix_shape shape = { .depth = step, .a = form.a, .b = form.b, .step = step };
	const struct sum_rules rules = { .shape = &shape, .saturates = mode & MODE_FP16_OVERFLOW };
	struct terms terms;
	_Alignas(64) lane_row sums;

	load_factors(terms.a, a_rows[0], form.a, &rules, form.arithmetic->prepare);
	load_factors(terms.b, b_rows[0], form.b, &rules, form.arithmetic->prepare);
	memcpy(sums, c_rows[0], sizeof(sums));
	widen_sums(sums, form.sum_type);
	form.arithmetic->add(&sums, &terms, &rules);
	narrow_sums(sums, form.sum_type);
	memcpy(result_rows[0], sums, sizeof(sums));
	return 0;
}

ALWAYS_INLINE u32 has_special_half(u32 pair)
{
	return ((pair & F16_EXPONENT) == F16_EXPONENT) |
	       ((pair >> 16 & F16_EXPONENT) == F16_EXPONENT);
}

/* gfx11's sums take only finite factors. */
static u64 gfx11_dot2_f32_f16_lanes(LANE_ROWS, struct lane_inputs inputs)
{
	static const struct matrix_shape shape = { .depth = 2, .step = 2 };
	const struct sum_rules rules = { .shape = &shape };
	struct terms terms;
	_Alignas(64) lane_row sums;
	u32 specials = 0;

	load_factors(terms.a, *a_rows, FACTOR_f16, &rules, dot2_f32_sums.prepare);
	load_factors(terms.b, *b_rows, FACTOR_f16, &rules, dot2_f32_sums.prepare);
	memcpy(sums, *c_rows, sizeof(sums));
	FOR_LANES(inputs.is_wave64)
		specials |= has_special_half(a_rows[0][lane]) | has_special_half(b_rows[0][lane]);
	if (LIKELY(!specials))
		dot2_f32_sums.add(&sums, &terms, &rules);
	else
		FOR_LANES(inputs.is_wave64)
			sums[lane] = gfx11_dot2(DOT_F32_F16, a_rows[0][lane], b_rows[0][lane],
						sums[lane], inputs.mode);
	memcpy(*result_rows, sums, sizeof(sums));
	return 0;
}

LANE_OPERATION(gfx11_dot2_f32_f16, f32, f16x2, f16x2, f32, 0, NULL)

#define DOT(name, addend_type, factor_type, ...)                                                \
	static u64 name##_lanes(LANE_ROWS, struct lane_inputs inputs)                           \
	{                                                                                       \
		return compute_dot(result_rows, a_rows, b_rows, c_rows, inputs.mode,            \
				   (struct dot_form){ __VA_ARGS__ });                           \
	}                                                                                       \
	LANE_OPERATION(name, addend_type, factor_type, factor_type, addend_type, NEVER_FLUSHES, \
		       NULL)

DOT(gfx12_dot2_f32_f16, f32, f16x2, &grouped_f32_sums, TYPE_f32, FACTOR_f16, FACTOR_f16)
DOT(gfx12_dot2_f32_bf16, f32, bf16x2, &grouped_f32_sums, TYPE_f32, FACTOR_bf16, FACTOR_bf16)
DOT(gfx12_dot2_f16_f16, f16, f16x2, &grouped_f16_sums, TYPE_f16, FACTOR_f16, FACTOR_f16)
DOT(gfx12_dot2_bf16_bf16, u16, bf16x2, &grouped_bf16_sums, TYPE_bf16x2, FACTOR_bf16, FACTOR_bf16)
DOT(dot4_f32_fp8_fp8, f32, u32, &grouped_f32_sums, TYPE_f32, FACTOR_e4m3, FACTOR_e4m3)
DOT(dot4_f32_fp8_bf8, f32, u32, &grouped_f32_sums, TYPE_f32, FACTOR_e4m3, FACTOR_e5m2)
DOT(dot4_f32_bf8_fp8, f32, u32, &grouped_f32_sums, TYPE_f32, FACTOR_e5m2, FACTOR_e4m3)
DOT(dot4_f32_bf8_bf8, f32, u32, &grouped_f32_sums, TYPE_f32, FACTOR_e5m2, FACTOR_e5m2)
