/* gfx12's dot products of floats: each is one step of its matrix sums, with one group of zeros. */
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

static u64 compute_dot(LANE_ROWS, u32 mode, struct dot_form form, enum host host)
{
	const uint8_t step = 64 / factor_formats[form.a].bits;
	const struct matrix_shape shape = { .depth = step, .a = form.a, .b = form.b, .step = step };
	const struct sum_rules rules = { .shape = &shape, .saturates = mode & MODE_FP16_OVERFLOW };
	struct terms terms;
	_Alignas(64) lane_row sums;

	load_factors(terms.a, a_rows[0], form.a, &rules, form.arithmetic->prepare[host]);
	load_factors(terms.b, b_rows[0], form.b, &rules, form.arithmetic->prepare[host]);
	memcpy(sums, c_rows[0], sizeof(sums));
	widen_sums(sums, form.sum_type);
	form.arithmetic->add[host](&sums, &terms, &rules);
	narrow_sums(sums, form.sum_type);
	memcpy(result_rows[0], sums, sizeof(sums));
	return 0;
}

#define DOT_FOR_HOST(function, host, ...)                                            \
	static u64 function(LANE_ROWS, struct lane_inputs inputs)                    \
	{                                                                            \
		return compute_dot(result_rows, a_rows, b_rows, c_rows, inputs.mode, \
				   (struct dot_form){ __VA_ARGS__ }, host);          \
	}

#define DOT(name, addend_type, factor_type, ...)                                                \
	DOT_FOR_HOST(name##_portable, HOST_PORTABLE, __VA_ARGS__)                               \
	DOT_FOR_HOST(name##_avx2, HOST_AVX2, __VA_ARGS__)                                       \
	LANE_OPERATION(name, addend_type, factor_type, factor_type, addend_type, NEVER_FLUSHES, \
		       name##_avx2)

DOT(gfx12_dot2_f32_f16, f32, f16x2, &grouped_f32_sums, TYPE_f32, FACTOR_f16, FACTOR_f16)
DOT(gfx12_dot2_f32_bf16, f32, bf16x2, &grouped_f32_sums, TYPE_f32, FACTOR_bf16, FACTOR_bf16)
DOT(gfx12_dot2_f16_f16, f16, f16x2, &grouped_f16_sums, TYPE_f16, FACTOR_f16, FACTOR_f16)
DOT(gfx12_dot2_bf16_bf16, u16, bf16x2, &grouped_bf16_sums, TYPE_bf16x2, FACTOR_bf16, FACTOR_bf16)
DOT(dot4_f32_fp8_fp8, f32, u32, &grouped_f32_sums, TYPE_f32, FACTOR_e4m3, FACTOR_e4m3)
DOT(dot4_f32_fp8_bf8, f32, u32, &grouped_f32_sums, TYPE_f32, FACTOR_e4m3, FACTOR_e5m2)
DOT(dot4_f32_bf8_fp8, f32, u32, &grouped_f32_sums, TYPE_f32, FACTOR_e5m2, FACTOR_e4m3)
DOT(dot4_f32_bf8_bf8, f32, u32, &grouped_f32_sums, TYPE_f32, FACTOR_e5m2, FACTOR_e5m2)
