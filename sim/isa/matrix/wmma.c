/*
 * gfx11's WMMA: D = A B + C on matrices of 16 by 16, whatever EXEC says. Lane i holds row i of A
 * and column i of B, and each further run of 16 lanes holds them again. C and D lie row after row
 * across the lanes and then the registers, one element in each.
 */
#include "isa/execute/dot.h"
#include "isa/matrix/totals.h"
#include "isa/operations.h"

#define ORDER 16
#define RUNS (MAX_LANES / ORDER)
#define BANDS (ORDER / RUNS) /* a band is as many rows of D as fill a wave64 */

struct form {
	struct matrix_shape shape;
	const struct arithmetic *arithmetic;
	enum type sum_type;
	enum dot_formats dot; /* for floats */
};

/* The second half of each row repeats the first in wave32, so that both sizes work alike. */
struct product {
	struct terms terms;
	factor_rows a[ORDER];
	lane_row registers[2][ORDER / 2]; /* of A and B, with their modifiers applied */
	lane_row sums[BANDS];		  /* 16-bit ones in the low half */
	struct sum_rules rules;
};

/* The two bits of `flipped` are NEG and NEG_HI: the sign of even and odd floats, or "is signed". */
ALWAYS_INLINE void load_factors(struct product *product, struct wave *wave,
				const struct instruction *in, const struct form *form,
				unsigned source)
{
	const struct operand *operand = &in->alu->sources[source];
	const struct factor_format *format = &factor_formats[form->shape.a];
	const bool is_integer = form->sum_type == TYPE_i32;
	const u32 signs =
		is_integer ? 0 : (operand->flipped & 1) << 15 | operand->flipped >> 1 << 31;

	for (unsigned i = 0, k = 0; k < ORDER; i++) {
		const u32 *words = vector_register(wave, operand->reg + i);
		const u32 *upper = words + wave->lanes - BATCH;
		lane_row *copy = &product->registers[source][i];

		for (unsigned lane = 0; lane < BATCH; lane++) {
			copy[0][lane] = words[lane] ^ signs;
			copy[0][BATCH + lane] = upper[lane] ^ signs;
		}
		for (unsigned item = 0; item * format->bits < 32; item++, k++) {
			lane_row *factor = source ? product->terms.b[k] : product->a[k];

			unpack_item(factor, copy, item, format->bits);
			if (!is_integer || (operand->flipped & 1))
				form->arithmetic->prepare(factor, format, &product->rules);
		}
	}
}

/* The 32 elements from this one on, in a tuple of registers. */
ALWAYS_INLINE u32 *elements_at(struct wave *wave, unsigned reg, unsigned element)
{
	return wave->lanes == 32 ? vector_register(wave, reg + element / 32)
				 : vector_register(wave, reg + element / 64) + element % 64;
}

ALWAYS_INLINE bool has_short_sums(const struct form *form)
{
	return form->sum_type != TYPE_f32 && form->sum_type != TYPE_i32;
}

/* Here NEG_HI takes the absolute value. */
ALWAYS_INLINE void load_addends(struct product *product, struct wave *wave, const struct alu *alu,
				const struct form *form)
{
	const struct operand *source = &alu->sources[2];
	const bool is_short = has_short_sums(form);
	const u32 sign = form->sum_type == TYPE_i32 ? 0 : is_short ? F16_SIGN : F32_SIGN;
	const u32 kept = (is_short ? 0xffff : UINT32_MAX) & ~(source->flipped & 2 ? sign : 0);
	const u32 flipped = source->flipped & 1 ? sign : 0;
	const unsigned shift =
		is_short && source->kind == VECTOR && alu->result_part == WORD_1 ? 16 : 0;
	u32 constants[BATCH];

	fill_run(constants, (u32)read_scalar(wave, source), BATCH);
	for (unsigned first = 0; first < ORDER * ORDER; first += BATCH) {
		const u32 *words =
			source->kind == VECTOR ? elements_at(wave, source->reg, first) : constants;
		u32 *sums = &product->sums[first / MAX_LANES][first % MAX_LANES];

		for (unsigned i = 0; i < BATCH; i++)
			sums[i] = (words[i] >> shift & kept) ^ flipped;
	}
}

ALWAYS_INLINE void store_sums(const struct product *product, struct wave *wave,
			      const struct alu *alu, const struct form *form)
{
	const unsigned shift = has_short_sums(form) && alu->result_part == WORD_1 ? 16 : 0;
	const u32 mask = has_short_sums(form) ? 0xffffU << shift : UINT32_MAX;

	for (unsigned first = 0; first < ORDER * ORDER; first += BATCH) {
		const u32 *sums = &product->sums[first / MAX_LANES][first % MAX_LANES];
		u32 *words = elements_at(wave, alu->result, first);

		for (unsigned i = 0; i < BATCH; i++)
			words[i] = merge_bits(words[i], sums[i] << shift, mask);
	}
}

/* Each run of lanes takes its row of A from its own copy. */
ALWAYS_INLINE unsigned lane_of_row(unsigned band, unsigned run)
{
	return ORDER * run + RUNS * band + run;
}

ALWAYS_INLINE void add_band(struct product *product, const struct form *form, unsigned band)
{
	lane_row *sums = &product->sums[band];

	for (unsigned k = 0; k < ORDER; k++)
		for (unsigned word = 0; word < form->arithmetic->factor_words; word++)
			for (size_t run = 0; run < RUNS; run++)
				fill_run(&product->terms.a[k][word][ORDER * run],
					 product->a[k][word][lane_of_row(band, run)], ORDER);
	widen_sums(sums[0], form->sum_type);
	form->arithmetic->add(sums, &product->terms, &product->rules);
	narrow_sums(sums[0], form->sum_type);
}

ALWAYS_INLINE bool has_special_factor(const struct product *product)
{
	i32 top = 0;

	for (unsigned k = 0; k < ORDER; k++)
		FOR_ALL_LANES
			top = LARGER(top, LARGER((i32)product->a[k][1][lane],
						 (i32)product->terms.b[k][1][lane]));
	return top == SPECIAL_EXPONENT;
}

static void add_lane_by_lane(struct product *product, enum dot_formats dot, u32 mode)
{
	for (unsigned i = 0; i < ORDER * ORDER; i++) {
		const unsigned band = i / MAX_LANES, lane = i % MAX_LANES;
		u32 *sum = &product->sums[band][lane];

		for (unsigned pair = 0; pair < ORDER / 2; pair++)
			*sum = gfx11_dot2(
				dot, product->registers[0][pair][lane_of_row(band, lane / ORDER)],
				product->registers[1][pair][lane], *sum, mode);
	}
}

static void multiply(struct wave *wave, const struct instruction *in, const struct form *form)
{
	const bool is_integer = form->sum_type == TYPE_i32;
	struct product product; /* too large to be cleared each time */

	product.rules = (struct sum_rules){
		.shape = &form->shape,
		.flushes = form->shape.a == FACTOR_bf16,
		.saturates = is_integer ? in->alu->clamp : wave->mode & MODE_FP16_OVERFLOW,
	};
	load_factors(&product, wave, in, form, 0);
	load_factors(&product, wave, in, form, 1);
	load_addends(&product, wave, in->alu, form);
	if (!is_integer && UNLIKELY(has_special_factor(&product)))
		add_lane_by_lane(&product, form->dot, wave->mode);
	else
		for (unsigned band = 0; band < BANDS; band++)
			add_band(&product, form, band);
	store_sums(&product, wave, in->alu, form);
}

#define WMMA(name, addend_type, factor, products, sums, ...)                                     \
	INSTRUCTION(name, u32, u32, u32, addend_type, 0)                                         \
	{                                                                                        \
		static const struct form form = { .shape = { ORDER, ORDER, 1, FACTOR_##factor,   \
							     FACTOR_##factor, products, false }, \
						  .arithmetic = &(sums),                         \
						  .sum_type = TYPE_##addend_type,                \
						  __VA_ARGS__ };                                 \
                                                                                                 \
		multiply(core->wave, in, &form);                                                 \
	}

WMMA(wmma_f32_f16, f32, f16, 2, dot2_f32_sums, .dot = DOT_F32_F16)
WMMA(wmma_f32_bf16, f32, bf16, 2, dot2_f32_sums, .dot = DOT_F32_BF16)
WMMA(wmma_f16_f16, f16, f16, 2, dot2_f16_sums, .dot = DOT_F16_F16)
WMMA(wmma_bf16_bf16, bf16x2, bf16, 2, dot2_bf16_sums, .dot = DOT_BF16_BF16)
WMMA(wmma_i32_iu8, i32, i8, 2, integer_sums, )
WMMA(wmma_i32_iu4, i32, i4, 4, integer_sums, )
