/*
 * MFMA and SMFMAC: D = A B + C, whatever EXEC says. This file knows where the elements lie, which
 * is as ROCm/amd_matrix_instruction_calculator has it. For each register of D it lines up the
 * factors that each lane needs, and leaves the sums to an arithmetic of sums.h.
 *
 * The lanes form *runs* as long as the matrix is wide. A run of A holds a few columns of one
 * block, with a row in each lane, and a run of B the same rows, with a column in each lane. The
 * runs go through the blocks first, and then on through K. A run of D holds one row.
 */
#include "isa/matrix/split.h"
#include "isa/operations.h"

#define MAX_ITEMS 32 /* elements of A or B in a lane */
#define MAX_RUNS 16
#define CHUNK 4	   /* registers */
#define QUARTER 16 /* lanes */

struct product {
	struct terms terms;
	factor_rows a[MAX_ITEMS], b[MAX_ITEMS];
	lane_row indexes; /* of a sparse A: two bits for each of its elements in that lane */
	struct sum_rules rules;
	const struct arithmetic *arithmetic;
	const struct matrix_operands *operands;
};

/* For each BLGP, the quarter of the wave from which each quarter takes its B. */
static const uint8_t lane_groups[8][4] = { { 0, 1, 2, 3 }, { 0, 1, 0, 1 }, { 2, 3, 2, 3 },
					   { 1, 2, 3, 0 }, { 0, 0, 0, 0 }, { 1, 1, 1, 1 },
					   { 2, 2, 2, 2 }, { 3, 3, 3, 3 } };

static void regroup_lanes(u32 *row, unsigned pattern)
{
	lane_row before;

	memcpy(before, row, sizeof(before));
	for (size_t i = 0; i < 4; i++)
		memcpy(&row[QUARTER * i], &before[(size_t)QUARTER * lane_groups[pattern][i]],
		       QUARTER * sizeof(*row));
}

static void negate_doubles(lane_row *rows)
{
	FOR_ALL_LANES
		rows[1][lane] ^= F32_SIGN;
}

/*
 * An operand of eight registers has the first half of K in its first four, and the second half in
 * the others. This gives each lane one stretch of K, as all other operands have.
 */
static lane_row *join_chunks(lane_row *joined, lane_row *registers, unsigned order)
{
	const unsigned runs = MAX_LANES / order;

	for (size_t row = 0; row < (size_t)2 * CHUNK; row++)
		for (size_t lane = 0; lane < MAX_LANES; lane++) {
			const size_t chunk = lane / order * 2 + row / CHUNK;

			joined[row][lane] = registers[chunk / runs * CHUNK + row % CHUNK]
						     [chunk % runs * order + lane % order];
		}
	return joined;
}

/* Each lane has the scale of its own stretch. */
ALWAYS_INLINE void scale_factors(factor_rows *factors, unsigned items, struct wave *wave,
				 const struct operand *scale)
{
	lane_row scales;

	for (unsigned lane = 0; lane < MAX_LANES; lane++)
		scales[lane] = bits_at(read_lane(wave, scale, 0, lane), 8 * scale->part, 8);
	for (unsigned item = 0; item < items; item++)
		split_scale(factors[item], scales);
}

ALWAYS_INLINE void load_factors(struct product *product, struct wave *wave, bool is_b)
{
	const struct matrix_shape *shape = product->rules.shape;
	const struct matrix_operands *operands = product->operands;
	const struct factor_format *format = &factor_formats[is_b ? shape->b : shape->a];
	const unsigned items = is_b ? items_of_b(shape) : items_of_a(shape);
	factor_rows *factors = is_b ? product->b : product->a;
	lane_row *registers = vector_rows(wave, is_b ? operands->b : operands->a);
	lane_row joined[2 * CHUNK];

	if (items * format->bits == 32 * COUNT_OF(joined))
		registers = join_chunks(joined, registers, shape->order);
	for (unsigned item = 0; item < items; item++) {
		lane_row *factor = factors[item];

		unpack_item(factor, registers, item, format->bits);
		if (is_b && operands->lane_group_pattern)
			regroup_lanes(factor[0], operands->lane_group_pattern);
		if (format->bits == 64 && bit_at(operands->negated, is_b))
			negate_doubles(factor);
		product->arithmetic->prepare(factor, format, &product->rules);
	}
	if (operands->scales[is_b].kind != ABSENT)
		scale_factors(factors, items, wave, &operands->scales[is_b]);
}

/* D starts as C, which may overlap it. */
ALWAYS_INLINE void load_addends(const struct product *product, struct wave *wave, unsigned words)
{
	const struct matrix_operands *operands = product->operands;
	const unsigned count = words * items_of_d(product->rules.shape);
	lane_row *sums = vector_rows(wave, operands->d);

	if (operands->c.kind != VECTOR) {
		for (unsigned i = 0; i < count; i++) {
			const u32 word = bits_at(operands->c.constant, 32 * (i % words), 32);

			FOR_ALL_LANES
				sums[i][lane] = word;
		}
	} else if (operands->c.reg != operands->d) {
		memmove(sums, vector_rows(wave, operands->c.reg), count * sizeof(lane_row));
	}
	for (unsigned i = 0; bit_at(operands->negated, 2) && i < count; i += 2)
		negate_doubles(&sums[i]);
}

/* For each run of one register of D, the lanes where its row of A and its block of B begin. */
struct origins {
	uint8_t a[MAX_RUNS], b[MAX_RUNS];
};

/*
 * Four registers of D hold four neighbouring rows, and the next run or the next four registers go
 * on from there, block after block. With f64, the runs go through the blocks first.
 */
ALWAYS_INLINE struct origins find_origins(const struct product *product, unsigned item,
					  unsigned order)
{
	const struct matrix_shape *shape = product->rules.shape;
	const struct matrix_operands *operands = product->operands;
	const unsigned runs = MAX_LANES / order;
	struct origins origins = { 0 };

	for (unsigned run = 0; run < runs; run++) {
		const unsigned overall = 4 * (item / 4 * runs + run) + item % 4;
		unsigned block = overall / order, row = overall % order;

		if (shape->a == FACTOR_f64) {
			block = run % shape->blocks;
			row = (item * runs + run) / shape->blocks;
		}
		origins.a[run] =
			order * ((block & ~operands->broadcast_mask) | operands->broadcast_block) +
			row;
		origins.b[run] = order * block;
	}
	return origins;
}

/* Each two elements of a sparse A meet two out of four of B, which their indexes choose. */
ALWAYS_INLINE unsigned partner_of(const struct product *product, unsigned item, unsigned a_lane)
{
	if (!product->rules.shape->is_sparse)
		return item;
	return 4 * (item / 2) + bits_at(product->indexes[a_lane], 2 * item, 2);
}

ALWAYS_INLINE void line_up(struct product *product, const struct origins *origins, bool needs_b,
			   unsigned word, unsigned order)
{
	const unsigned items = items_of_a(product->rules.shape);
	const unsigned lanes_of_blocks = order * product->rules.shape->blocks;
	const struct origins from = *origins;
	unsigned k = 0;

	for (unsigned base = 0; base < MAX_LANES; base += lanes_of_blocks) {
		for (unsigned item = 0; item < items; item++, k++) {
			for (size_t run = 0; run < MAX_LANES / order; run++)
				fill_run(&product->terms.a[k][word][run * order],
					 product->a[item][word][base + from.a[run]], order);
			for (size_t run = 0; needs_b && run < MAX_LANES / order; run++) {
				const unsigned partner =
					partner_of(product, item, base + from.a[run]);

				memcpy(&product->terms.b[k][word][run * order],
				       &product->b[partner][word][base + from.b[run]],
				       order * sizeof(u32));
			}
		}
	}
}

ALWAYS_INLINE void add_products(struct product *product, lane_row *sums, unsigned words,
				unsigned order)
{
	const struct matrix_shape *shape = product->rules.shape;
	unsigned lined_up_block = MAX_LANES;

	for (unsigned item = 0; item < items_of_d(shape); item++, sums += words) {
		const struct origins origins = find_origins(product, item, order);
		const bool needs_b = shape->is_sparse || origins.b[0] != lined_up_block;

		for (unsigned word = 0; word < product->arithmetic->factor_words; word++)
			line_up(product, &origins, needs_b, word, order);
		lined_up_block = origins.b[0];
		product->arithmetic->add(sums, &product->terms, &product->rules);
	}
}

static void multiply(struct product *product, struct wave *wave)
{
	const struct matrix_shape *shape = product->rules.shape;
	const struct matrix_operands *operands = product->operands;
	const unsigned words = shape->a == FACTOR_f64 ? 2 : 1;
	lane_row *sums = vector_rows(wave, operands->d);

	load_factors(product, wave, false);
	load_factors(product, wave, true);
	if (shape->is_sparse)
		FOR_ALL_LANES
			product->indexes[lane] = vector_register(wave, operands->indexes)[lane] >>
						 operands->index_shift;
	load_addends(product, wave, words);
	/* With a constant order, a run is filled or copied by a few vector stores. */
	if (shape->order == 32)
		add_products(product, sums, words, 32);
	else if (shape->order == 16)
		add_products(product, sums, words, 16);
	else
		add_products(product, sums, words, 4);
}

static void run_mfma(struct core *core, const struct instruction *in,
		     const struct arithmetic *arithmetic, bool flushes)
{
	struct product product; /* too large to be cleared each time */

	product.rules = (struct sum_rules){ .shape = &in->matrix.shape,
					    .flushes = flushes,
					    .saturates = core->target->mfma_saturates &&
							 (core->wave->mode & MODE_FP16_OVERFLOW) };
	product.arithmetic = arithmetic;
	product.operands = &in->matrix;
	multiply(&product, core->wave);
}

#define MFMA(name, sum_type, flushes)                             \
	INSTRUCTION(mfma_##name, sum_type, u32, u32, sum_type, 0) \
	{                                                         \
		run_mfma(core, in, &name##_sums, flushes);        \
	}

MFMA(integer, i32, false)
MFMA(single, f32, !(core->wave->mode >> MODE_DENORM_SINGLE & KEEP_SOURCE_DENORMALS))
MFMA(double, f64, false)
MFMA(pairwise, f32, core->target->mfma_flushes_halves)
MFMA(fused, f32, false)
