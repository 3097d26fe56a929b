/*
 * gfx11's WMMA against three loops. A row of A starts at v0 and a column of B at v8, in the lane of
 * that number and again in every further 16 lanes. C and D start at v16, with a row in each 16
 * lanes. Floats are small integers, so that no order of adding rounds.
 */
#include "models.h"

#define SIZE 16
#define A_VGPR 0
#define B_VGPR 8
#define C_VGPR 16
#define MATRIX_WAVES 8

enum element {
	F16,
	BF16,
	F32,
	I32,
	I8,
	U8,
	I4,
	U4,
};

static const unsigned element_bits[] = {
	[F16] = 16, [BF16] = 16, [F32] = 32, [I32] = 32, [I8] = 8, [U8] = 8, [I4] = 4, [U4] = 4,
};

struct product {
	const char *name, *modifiers;
	enum element a, b, c;
	unsigned c_at; /* the bit at which a 16-bit C and D start */
};

static int random_element(enum element element)
{
	int count = element <= I32 ? 5 : 1 << element_bits[element];

	return (int)random_below(count) - (element == U8 || element == U4 ? 0 : count / 2);
}

static void store(u32 *registers, unsigned at, enum element element, int value)
{
	u32 mask = low_bits(element_bits[element]) << at % 32, bits = value;

	if (element == F16)
		bits = encode_float(&type_f16, value);
	else if (element == F32 || element == BF16)
		bits = encode_float(&type_f32, value) >> (32 - element_bits[element]);
	registers[at / 32] = (registers[at / 32] & ~mask) | (bits << at % 32 & mask);
}

static void fill_factor(struct wave *wave, unsigned vgpr, enum element element, int values[][SIZE])
{
	for (unsigned i = 0; i < SIZE * SIZE; i++)
		values[i / SIZE][i % SIZE] = random_element(element);
	for (unsigned lane = 0; lane < lanes; lane++)
		for (unsigned k = 0; k < SIZE; k++)
			store(&wave->v[lane][vgpr], k * element_bits[element], element,
			      values[lane % SIZE][k]);
}

static void prepare(const struct product *product, struct wave *wave, struct wave *expected)
{
	int a[SIZE][SIZE], b_transposed[SIZE][SIZE];

	randomise_wave(wave, 0);
	fill_factor(wave, A_VGPR, product->a, a);
	fill_factor(wave, B_VGPR, product->b, b_transposed);
	*expected = *wave;
	for (unsigned i = 0; i < SIZE * SIZE; i++) {
		unsigned lane = i % lanes, vgpr = C_VGPR + i / lanes;
		int sum = random_element(product->c);

		store(&wave->v[lane][vgpr], product->c_at, product->c, sum);
		for (unsigned k = 0; k < SIZE; k++)
			sum += a[i / SIZE][k] * b_transposed[i % SIZE][k];
		store(&expected->v[lane][vgpr], product->c_at, product->c, sum);
	}
}

static void check_product(const struct product *product)
{
	static struct wave expected[MATRIX_WAVES];
	unsigned factor_vgprs = SIZE * element_bits[product->a] / 32;
	const char *sum = text("v[%u:%u]", C_VGPR, C_VGPR + SIZE * SIZE / lanes - 1);

	if (!load_snippet("v_wmma_%s %s, v[%u:%u], v[%u:%u], %s %s", product->name, sum, A_VGPR,
			  A_VGPR + factor_vgprs - 1, B_VGPR, B_VGPR + factor_vgprs - 1, sum,
			  product->modifiers))
		return;
	for (unsigned i = 0; i < MATRIX_WAVES; i++)
		prepare(product, &waves[i], &expected[i]);
	run_waves(MATRIX_WAVES);
	for (unsigned i = 0; i < MATRIX_WAVES; i++)
		expect_wave(&waves[i], &expected[i]);
}

static void wmma_multiplies_and_adds_matrices(void)
{
	static const struct product products[] = {
		{ "f32_16x16x16_f16", "", F16, F16, F32, 0 },
		{ "f32_16x16x16_bf16", "", BF16, BF16, F32, 0 },
		{ "f16_16x16x16_f16", "", F16, F16, F16, 0 },
		{ "f16_16x16x16_f16", "op_sel:[0,0,1]", F16, F16, F16, 16 },
		{ "bf16_16x16x16_bf16", "", BF16, BF16, BF16, 0 },
		{ "bf16_16x16x16_bf16", "op_sel:[0,0,1]", BF16, BF16, BF16, 16 },
		{ "i32_16x16x16_iu8", "", U8, U8, I32, 0 },
		{ "i32_16x16x16_iu8", "neg_lo:[1,0,0]", I8, U8, I32, 0 },
		{ "i32_16x16x16_iu8", "neg_lo:[1,1,0] clamp", I8, I8, I32, 0 },
		{ "i32_16x16x16_iu4", "neg_lo:[0,1,0]", U4, I4, I32, 0 },
		{ "i32_16x16x16_iu4", "neg_lo:[1,0,0]", I4, U4, I32, 0 },
	};

	for (size_t i = 0; i < COUNT_OF(products); i++)
		check_product(&products[i]);
}

int main(int argc, char **argv)
{
	static const struct check_list lists[] = { CHECKS(wmma_multiplies_and_adds_matrices) };

	return run_checks(ASSEMBLY, lists, COUNT_OF(lists), argc, argv);
}
