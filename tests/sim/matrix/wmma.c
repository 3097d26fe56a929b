/*
 * gfx11's WMMA against a Radeon Pro W7900, and against loops over one element at a time. For floats
 * those take the step of v_dot2, which has captures of its own.
 */
#include <stdio.h>

#include "sim/matrix/bench.h"
#include "sim/matrix/formats.h"
#include "sim/matrix/wmma_captures.h"

/* After cmocka 2's header, one of whose attributes gcc would mistake for the type `none`. */
#include "isa/execute/dot.h"

#define ORDER 16
#define A_VGPR 0
#define B_VGPR 8
#define C_VGPR 16
#define D_VGPR 24

static const struct use {
	const char *name, *modifiers;
	const char *factors; /* NULL for integers */
	enum dot_formats dot;
	unsigned bits, sum_bits, half;
	bool a_is_signed, b_is_signed, clamps;
} uses[] = {
	{ "f32_16x16x16_f16", "", "f16", DOT_F32_F16, .bits = 16, .sum_bits = 32 },
	{ "f32_16x16x16_bf16", "", "bf16", DOT_F32_BF16, .bits = 16, .sum_bits = 32 },
	{ "f16_16x16x16_f16", "", "f16", DOT_F16_F16, .bits = 16, .sum_bits = 16 },
	{ "f16_16x16x16_f16", "op_sel:[0,0,1]", "f16", DOT_F16_F16, .bits = 16, .sum_bits = 16,
	  .half = 1 },
	{ "bf16_16x16x16_bf16", "", "bf16", DOT_BF16_BF16, .bits = 16, .sum_bits = 16 },
	{ "bf16_16x16x16_bf16", "op_sel:[0,0,1]", "bf16", DOT_BF16_BF16, .bits = 16, .sum_bits = 16,
	  .half = 1 },
	{ "i32_16x16x16_iu8", "", .bits = 8, .sum_bits = 32 },
	{ "i32_16x16x16_iu8", "neg_lo:[1,0,0]", .bits = 8, .sum_bits = 32, .a_is_signed = true },
	{ "i32_16x16x16_iu4", "neg_lo:[1,0,0]", .bits = 4, .sum_bits = 32, .a_is_signed = true },
	{ "i32_16x16x16_iu4", "neg_lo:[0,1,0] clamp", .bits = 4, .sum_bits = 32,
	  .b_is_signed = true, .clamps = true },
};

static void repeat_first_lanes(struct registers *registers)
{
	for (unsigned n = A_VGPR; n < C_VGPR; n++)
		for (unsigned lane = ORDER; lane < 64; lane++)
			registers->v[n][lane] = registers->v[n][lane % ORDER];
}

/* The factors of one wave are all finite, or else few sums would be. */
static void fill_operands(struct registers *registers, const struct use *use, enum spread spread,
			  bool is_finite)
{
	randomise_registers(registers);
	for (unsigned i = 0; use->factors && i < 2 * ORDER * ORDER; i++) {
		const struct number_format *format = format_named(use->factors);
		uint64_t bits = random_element(format, spread, false);

		while (is_finite && !__builtin_isfinite(value_of(format, bits)))
			bits = random_element(format, spread, false);
		write_item(registers->v, A_VGPR, i % ORDER, i / ORDER, 16, bits);
	}
	for (unsigned i = 0; i < 8 * 64; i++) {
		const uint64_t near_a_limit = 0x7fffff00 + random_word() % 0x200;

		write_item(registers->v, C_VGPR + i / 64, i % 64, use->half, use->sum_bits,
			   use->factors ? random_element(format_named(use->name), spread, true)
					: near_a_limit);
	}
	repeat_first_lanes(registers);
}

static int64_t integer_at(const struct registers *registers, unsigned first, unsigned lane,
			  unsigned k, unsigned bits, bool is_signed)
{
	const int64_t value = (int64_t)read_item(registers->v, first, lane, k, bits);

	return is_signed && value >> (bits - 1) ? value - (1 << bits) : value;
}

static uint32_t model_element(const struct registers *before, const struct use *use, unsigned row,
			      unsigned column, uint32_t c)
{
	int64_t sum = (int32_t)c;

	for (unsigned pair = 0; use->factors && pair < ORDER / 2; pair++)
		c = gfx11_dot2(use->dot, before->v[A_VGPR + pair][row],
			       before->v[B_VGPR + pair][column], c, before->mode);
	for (unsigned k = 0; !use->factors && k < ORDER; k++) {
		sum += integer_at(before, A_VGPR, row, k, use->bits, use->a_is_signed) *
		       integer_at(before, B_VGPR, column, k, use->bits, use->b_is_signed);
		if (use->clamps && k % 4 == 3)
			sum = limit(sum, INT32_MIN, INT32_MAX);
		c = (uint32_t)sum;
	}
	return c;
}

static void check_use(const struct bench *bench, const struct use *use)
{
	static struct registers before, actual, expected;
	const unsigned factors = use->bits / 2, sums = ORDER * ORDER / bench->lanes;
	char text[128];

	snprintf(text, sizeof(text), "v_wmma_%s v[%u:%u], v[%u:%u], v[%u:%u], v[%u:%u] %s",
		 use->name, C_VGPR, C_VGPR + sums - 1, A_VGPR, A_VGPR + factors - 1, B_VGPR,
		 B_VGPR + factors - 1, C_VGPR, C_VGPR + sums - 1, use->modifiers);

	const uint32_t *words = bench_assemble(bench, text);

	for (unsigned round = 0; round < 8 * SPREADS; round++) {
		fill_operands(&before, use, round % SPREADS, round >= SPREADS);
		before.mode = round % 3 == 0   ? MODE_ODD
			      : round % 3 == 1 ? MODE_PLAIN
					       : MODE_PLAIN | MODE_OVERFLOW;
		actual = expected = before;
		for (unsigned i = 0; i < ORDER * ORDER; i++) {
			const unsigned n = C_VGPR + i / bench->lanes, lane = i % bench->lanes;
			const uint32_t c = read_item(before.v, n, lane, use->half, use->sum_bits);

			write_item(expected.v, n, lane, use->half, use->sum_bits,
				   model_element(&before, use, i / ORDER, i % ORDER, c));
		}
		bench_run(bench, words, &actual);
		expect_registers(bench, text, &actual, &expected);
	}
}

static void every_form_agrees_with_the_loops(void **state)
{
	(void)state;
	for (unsigned lanes = 32; lanes <= 64; lanes *= 2) {
		const struct bench bench = bench_open("gfx1100", lanes);

		for (size_t i = 0; i < COUNT_OF(uses); i++)
			check_use(&bench, &uses[i]);
		rig_close(bench.rig);
	}
}

static void modifiers_and_constants_do_what_they_did_on_the_card(void **state)
{
	static struct registers registers = { .mode = MODE_PLAIN };
	const struct bench bench = bench_open("gfx1100", 32);

	(void)state;
	for (size_t i = 0; i < COUNT_OF(uniform_captures); i++) {
		const struct uniform_capture *capture = &uniform_captures[i];
		const uint32_t operands[] = { capture->a, capture->b, capture->c,
					      capture->d_before };

		for (unsigned word = 0; word < 32 * 32; word++)
			registers.v[word / 32][word % 32] = operands[word / 32 / 8];
		bench_run(&bench, capture->words, &registers);
		for (unsigned element = 0; element < ORDER * ORDER; element++)
			assert_int_equal(registers.v[D_VGPR + element / 32][element % 32],
					 capture->d);
	}
	rig_close(bench.rig);
}

static uint32_t finite_half(uint32_t bits)
{
	return (bits & 0x8000) | (bits & 0x7fff) % 0x7c00;
}

static void draw_operands(struct registers *registers, const struct random_capture *capture)
{
	const struct capture_inputs *inputs =
		capture->of_integers ? &integer_inputs : &float_inputs;
	uint32_t x = inputs->seed;

	for (unsigned i = 0; i < 32 * capture->lanes; i++) {
		uint32_t *word = &registers->v[i / capture->lanes][i % capture->lanes];

		x ^= x << 13;
		x ^= x >> 17;
		x ^= x << 5;
		if (i / capture->lanes >= C_VGPR)
			*word = inputs->sums[x >> 24 & 7];
		else
			*word = capture->of_integers ? x
						     : finite_half(x) | finite_half(x >> 16) << 16;
	}
	repeat_first_lanes(registers);
}

static void whole_matrices_give_the_bits_that_the_card_gave(void **state)
{
	static struct registers registers = { .mode = MODE_PLAIN };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(random_captures); i++) {
		const struct random_capture *capture = &random_captures[i];
		const struct bench bench = bench_open("gfx1100", capture->lanes);

		draw_operands(&registers, capture);
		bench_run(&bench, capture->words, &registers);
		for (size_t n = 0; n < COUNT_OF(capture->samples); n++) {
			const struct sample sample = capture->samples[n];
			const uint32_t d = registers.v[D_VGPR + sample.element / bench.lanes]
						      [sample.element % bench.lanes];

			if (d != sample.d)
				fail_test("element %u of capture %zu is %#x, not %#x",
					  sample.element, i, d, sample.d);
		}
		rig_close(bench.rig);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_agrees_with_the_loops),
		cmocka_unit_test(modifiers_and_constants_do_what_they_did_on_the_card),
		cmocka_unit_test(whole_matrices_give_the_bits_that_the_card_gave),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
