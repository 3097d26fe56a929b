/*
 * gfx12's WMMA and SWMMAC: D = A B + C with a D of 16 by 16, whatever EXEC says. Lanes i and 16 + i
 * each hold a half of row i of A, and of column i of B, C and D. A sparse A has two of every four
 * elements, and an index for each that picks its partner in B.
 */
#include "isa/matrix/totals.h"
#include "isa/matrix/tuples.h"
#include "isa/operations.h"

#define ORDER 16
#define RUNS (MAX_LANES / ORDER)
#define BANDS (ORDER / RUNS) /* a band is as many rows of D as fill a wave64 */
#define MAX_TUPLE 8

struct product {
	struct terms terms;
	factor_rows a[MAX_PRODUCTS / 2]; /* by their place in a lane, for 32 lanes */
	factor_rows b[MAX_PRODUCTS];
	lane_row sums[BANDS]; /* 16-bit ones in the low half */
	u32 indexes[BATCH];
	struct sum_rules rules;
	const struct arithmetic *arithmetic;
};

/* Only the sign of a product counts, so A's elements take B's negation as well as their own. */
ALWAYS_INLINE u32 flipped_signs(const struct instruction *in)
{
	const struct matrix_operands *operands = &in->matrix;

	if (factor_formats[in->opcode->shape.a].bits != 16)
		return 0;
	return (u32)__builtin_parity(operands->negated & 3) << 15 |
	       (u32)__builtin_parity(operands->negated_high & 3) << 31;
}

/* For integers the negation bit says that they are signed. */
ALWAYS_INLINE void load_factors(struct product *product, struct wave *wave,
				const struct instruction *in, bool is_b)
{
	const struct matrix_shape *shape = &in->opcode->shape;
	const struct factor_format *format = &factor_formats[is_b ? shape->b : shape->a];
	const unsigned elements = is_b ? shape->depth : product_count(shape);
	const unsigned length = tuple_length(elements, format->bits);
	const u32 signs = is_b ? 0 : flipped_signs(in);
	_Alignas(64) lane_row registers[MAX_TUPLE] = { 0 };

	for (unsigned i = 0; i < length; i++) {
		const u32 *words = tuple_words(wave, is_b ? in->matrix.b : in->matrix.a, length, i);

		for (unsigned lane = 0; lane < BATCH; lane++)
			registers[i][lane] = words[lane] ^ signs;
	}
	for (unsigned item = 0; item < elements / 2; item++) {
		lane_row *factor = is_b ? product->b[item] : product->a[item];

		unpack_item(factor, registers, item, format->bits);
		if (product->arithmetic != &integer_sums || bit_at(in->matrix.negated, is_b))
			product->arithmetic->prepare(factor, format, &product->rules);
	}
}

/* They lie in the lanes that hold their elements. The register may have room for several sets. */
static void load_indexes(struct product *product, struct wave *wave, const struct instruction *in)
{
	const struct matrix_shape *shape = &in->opcode->shape;
	const unsigned length = tuple_length(product_count(shape), factor_formats[shape->a].bits);
	const bool is_folded = folded_length(length, wave->lanes) < length;
	const unsigned bits = product_count(shape) >> is_folded;
	const unsigned first = in->matrix.index_key * bits % 32;
	const u32 *words = vector_register(wave, in->matrix.indexes);

	for (unsigned lane = 0; lane < BATCH; lane++)
		product->indexes[lane] = words[lane] >> first;
	for (unsigned lane = 0; is_folded && lane < BATCH; lane++)
		product->indexes[lane] = merge_bits(
			product->indexes[lane], words[BATCH + lane] >> first << bits, ~0U << bits);
}

ALWAYS_INLINE unsigned bits_of_sums(enum type type)
{
	return type == TYPE_f32 || type == TYPE_i32 ? 32 : 16;
}

/* The 16 words that hold a row of C or D. */
ALWAYS_INLINE u32 *row_words(struct wave *wave, unsigned reg, unsigned row, unsigned bits)
{
	return tuple_words(wave, reg, tuple_length(ORDER, bits), row % (ORDER / 2) * bits / 32) +
	       (size_t)ORDER * (row / (ORDER / 2));
}

/* NEG_HI takes the absolute value. Only the forms with 16-bit factors heed the two. */
ALWAYS_INLINE void load_addends(struct product *product, struct wave *wave,
				const struct instruction *in, unsigned bits)
{
	const struct operand *source = &in->matrix.c;
	const u32 sign = factor_formats[in->opcode->shape.a].bits == 16 ? 1U << (bits - 1) : 0;
	const u32 kept = (u32)low_bits(bits) & ~(bit_at(in->matrix.negated_high, 2) ? sign : 0);
	const u32 flipped = bit_at(in->matrix.negated, 2) ? sign : 0;
	const bool is_vector = source->kind == VECTOR;
	u32 constants[ORDER];

	fill_run(constants, (u32)read_scalar(wave, source), ORDER);
	for (unsigned row = 0; row < ORDER; row++) {
		const u32 *words = is_vector ? row_words(wave, source->reg, row, bits) : constants;
		const unsigned shift = is_vector ? row * bits % 32 : 0;
		u32 *sums = &product->sums[row / RUNS][(size_t)ORDER * (row % RUNS)];

		for (unsigned i = 0; i < ORDER; i++)
			sums[i] = (words[i] >> shift & kept) ^ flipped;
	}
}

ALWAYS_INLINE void store_sums(const struct product *product, struct wave *wave, unsigned reg,
			      unsigned bits)
{
	for (unsigned row = 0; row < ORDER; row++) {
		const unsigned shift = row * bits % 32;
		const u32 mask = (u32)low_bits(bits) << shift;
		const u32 *sums = &product->sums[row / RUNS][(size_t)ORDER * (row % RUNS)];
		u32 *words = row_words(wave, reg, row, bits);

		for (unsigned i = 0; i < ORDER; i++)
			words[i] = merge_bits(words[i], sums[i] << shift, mask);
	}
}

/* The halves of the wave take turns, a step each. A dense B is the same for every band. */
ALWAYS_INLINE void gather_terms(struct product *product, unsigned band)
{
	const struct matrix_shape *shape = product->rules.shape;
	const unsigned step = shape->step;

	for (unsigned k = 0; k < product_count(shape); k++) {
		const size_t half = (size_t)ORDER * (k / step % 2);
		const unsigned item = k / (2 * step) * step + k % step;

		for (size_t run = 0; run < RUNS; run++) {
			const size_t lane = half + (size_t)RUNS * band + run;
			const unsigned partner =
				shape->is_sparse ? item / 2 * 4 + bits_at(product->indexes[lane],
									  2 * item, 2)
						 : item;

			for (unsigned word = 0; word < product->arithmetic->factor_words; word++) {
				fill_run(&product->terms.a[k][word][ORDER * run],
					 product->a[item][word][lane], ORDER);
				if (!band || shape->is_sparse)
					memcpy(&product->terms.b[k][word][ORDER * run],
					       &product->b[partner][word][half],
					       ORDER * sizeof(u32));
			}
		}
	}
}

static void multiply(struct wave *wave, const struct instruction *in,
		     const struct arithmetic *arithmetic)
{
	const enum type type = in->opcode->operation->result;
	struct product product; /* too large to be cleared each time */

	product.arithmetic = arithmetic;
	product.rules = (struct sum_rules){
		.shape = &in->opcode->shape,
		.saturates = type == TYPE_i32 ? in->matrix.clamp : wave->mode & MODE_FP16_OVERFLOW,
	};
	load_factors(&product, wave, in, false);
	load_factors(&product, wave, in, true);
	if (in->opcode->shape.is_sparse)
		load_indexes(&product, wave, in);
	load_addends(&product, wave, in, bits_of_sums(type));
	for (unsigned band = 0; band < BANDS; band++) {
		gather_terms(&product, band);
		widen_sums(product.sums[band], type);
		arithmetic->add(&product.sums[band], &product.terms, &product.rules);
		narrow_sums(product.sums[band], type);
	}
	store_sums(&product, wave, in->matrix.d, bits_of_sums(type));
}

#define WMMA(name, sum_type, arithmetic)                   \
	INSTRUCTION(name, sum_type, u32, u32, sum_type, 0) \
	{                                                  \
		multiply(core->wave, in, &(arithmetic));   \
	}

WMMA(gfx12_wmma_f32, f32, grouped_f32_sums)
WMMA(gfx12_wmma_f16, f16, grouped_f16_sums)
WMMA(gfx12_wmma_bf16, bf16x2, grouped_bf16_sums)
WMMA(gfx12_wmma_i32, i32, integer_sums)
