/* gfx12's WMMA, SWMMAC and dot products: where the elements lie, and the bits of a real card. */
#include <stdio.h>
#include <string.h>

#include "sim/matrix/bench.h"
#include "sim/matrix/gfx12_captures.h"

#define ORDER 16
#define MAX_DEPTH 64

enum {
	A = 0,
	B = 8,
	C = 16,
	D = 24,
	INDEXES = 32
};

static struct bench benches[2];
static struct registers registers;

static struct bench *bench_for(unsigned lanes)
{
	return &benches[lanes / 64];
}

/* A float has its bias and the width of its fraction. */
struct type {
	const char *name;
	unsigned bits, bias, fraction_bits;
};

static const struct type f32 = { "f32", 32, 127, 23 }, f16 = { "f16", 16, 15, 10 },
			 bf16 = { "bf16", 16, 127, 7 }, fp8 = { "fp8", 8, 7, 3 },
			 bf8 = { "bf8", 8, 15, 2 }, i32 = { "i32", 32, 0, 0 },
			 iu8 = { "iu8", 8, 0, 0 }, iu4 = { "iu4", 4, 0, 0 };

/* For a number that the type holds exactly. */
static uint32_t encode(const struct type *type, int value)
{
	const uint32_t size = abs(value);

	if (!type->bias || !value)
		return (uint32_t)value & (UINT32_MAX >> (32 - type->bits));
	const unsigned exponent = 31 - __builtin_clz(size);

	return (uint32_t)(value < 0) << (type->bits - 1) |
	       (((exponent + type->bias - 1) << type->fraction_bits) +
		(uint32_t)((uint64_t)size << type->fraction_bits >> exponent));
}

static const struct form {
	const struct type *d, *a, *b;
	unsigned depth;
	bool is_sparse;
} forms[] = {
	{ &f32, &f16, &f16, 16, false },   { &f32, &bf16, &bf16, 16, false },
	{ &f16, &f16, &f16, 16, false },   { &bf16, &bf16, &bf16, 16, false },
	{ &f32, &fp8, &fp8, 16, false },   { &f32, &fp8, &bf8, 16, false },
	{ &f32, &bf8, &fp8, 16, false },   { &f32, &bf8, &bf8, 16, false },
	{ &i32, &iu8, &iu8, 16, false },   { &i32, &iu4, &iu4, 16, false },
	{ &i32, &iu4, &iu4, 32, false },   { &f32, &f16, &f16, 32, true },
	{ &f32, &bf16, &bf16, 32, true },  { &f16, &f16, &f16, 32, true },
	{ &bf16, &bf16, &bf16, 32, true }, { &f32, &fp8, &fp8, 32, true },
	{ &f32, &fp8, &bf8, 32, true },	   { &f32, &bf8, &fp8, 32, true },
	{ &f32, &bf8, &bf8, 32, true },	   { &i32, &iu8, &iu8, 32, true },
	{ &i32, &iu4, &iu4, 32, true },	   { &i32, &iu4, &iu4, 64, true },
};

struct place {
	unsigned lane, item;
};

/*
 * Of element k in row 0 of A or column 0 of B, when there are `count` of them. A lane has them in
 * runs, and the runs go through the quarters of the wave in an order that depends on the type
 * (AMD's matrix instruction calculator).
 */
static struct place place_of(unsigned k, unsigned count, unsigned bits, unsigned lanes)
{
	const bool has_four_runs = bits == 16 || (lanes == 64 && count * bits > 64);
	const unsigned length = count / (has_four_runs ? 4 : 2), run = k / length;

	if (lanes == 32 || !has_four_runs)
		return (struct place){ 16 * (run % 2), run / 2 * length + k % length };
	return (struct place){ 16 * (bits == 16 ? run : run % 2 * 2 + run / 2), k % length };
}

static void put_sum(register_file file, unsigned first, const struct form *form, unsigned lanes,
		    unsigned i, int value)
{
	const unsigned row = i / ORDER;
	const unsigned lane = i % ORDER + 16 * (row / 8) + (lanes == 64 ? 32 * (row / 4 % 2) : 0);

	write_item(file, first, lane, row % (256 / lanes), form->d->bits, encode(form->d, value));
}

static const char *tuple(char *text, unsigned first, unsigned bits, unsigned lanes)
{
	sprintf(text, "v[%u:%u]", first, first + (ORDER * bits / 32 + lanes - 1) / lanes - 1);
	return text;
}

static void write_instruction(char *text, const struct form *form, unsigned lanes, unsigned key)
{
	const unsigned bits = form->a->bits;
	char tuples[4][16], third[32];

	sprintf(third, key ? "v%u index_key:%u" : "v%u", INDEXES, key);
	sprintf(text, "v_%s_%s_16x16x%u_%s%s%s %s, %s, %s, %s %s",
		form->is_sparse ? "swmmac" : "wmma", form->d->name, form->depth, form->a->name,
		form->a->bias && bits == 8 ? "_" : "",
		form->a->bias && bits == 8 ? form->b->name : "",
		tuple(tuples[0], D, ORDER * form->d->bits, lanes),
		tuple(tuples[1], A, (form->depth >> form->is_sparse) * bits, lanes),
		tuple(tuples[2], B, form->depth * bits, lanes),
		form->is_sparse ? third : tuple(tuples[3], C, ORDER * form->d->bits, lanes),
		form->a->bias ? "" : "neg_lo:[1,1,0]");
}

static int small_number(void)
{
	return (int)(random_word() % 7) - 3;
}

/* The numbers are so small that no sum is rounded. A sparse form gets its last set of indexes. */
static void check_layout(const struct form *form, unsigned lanes)
{
	static struct registers expected;
	const unsigned count = form->depth >> form->is_sparse, bits = form->a->bits;
	const unsigned per_lane = place_of(count - 1, count, bits, lanes).item + 1;
	const unsigned key = form->is_sparse ? 16 / per_lane - 1 : 0;
	int a[ORDER][MAX_DEPTH] = { 0 }, b[ORDER][MAX_DEPTH], sums[ORDER * ORDER];
	char text[160];

	randomise_registers(&registers);
	registers.mode = MODE_ODD;
	for (unsigned i = 0; i < ORDER; i++) {
		for (unsigned k = 0; k < form->depth; k++) {
			const struct place place = place_of(k, form->depth, bits, lanes);

			b[i][k] = small_number();
			write_item(registers.v, B, place.lane + i, place.item, bits,
				   encode(form->b, b[i][k]));
		}
		for (unsigned k = 0; k < count; k++) {
			const struct place place = place_of(k, count, bits, lanes);
			const unsigned index = read_item(registers.v, INDEXES, place.lane + i,
							 key * per_lane + place.item, 2);
			const int value = small_number();

			a[i][form->is_sparse ? k / 2 * 4 + index : k] += value;
			write_item(registers.v, A, place.lane + i, place.item, bits,
				   encode(form->a, value));
		}
	}
	for (unsigned i = 0; i < ORDER * ORDER; i++) {
		sums[i] = small_number();
		put_sum(registers.v, form->is_sparse ? D : C, form, lanes, i, sums[i]);
		for (unsigned k = 0; k < form->depth; k++)
			sums[i] += a[i / ORDER][k] * b[i % ORDER][k];
	}
	expected = registers;
	for (unsigned i = 0; i < ORDER * ORDER; i++)
		put_sum(expected.v, D, form, lanes, i, sums[i]);
	write_instruction(text, form, lanes, key);
	bench_run(bench_for(lanes), bench_assemble(bench_for(lanes), text), &registers);
	expect_registers(bench_for(lanes), text, &registers, &expected);
}

static void every_form_multiplies_whatever_exec_is(void **state)
{
	(void)state;
	for (unsigned i = 0; i < 2 * COUNT_OF(forms); i++)
		check_layout(&forms[i / 2], i % 2 ? 64 : 32);
}

static void fill(unsigned first, unsigned count, uint32_t word)
{
	for (unsigned i = 0; i < 64 * count; i++)
		registers.v[first + i / 64][i % 64] = word;
}

static void the_order_of_the_steps_is_the_cards(void **state)
{
	(void)state;
	for (unsigned i = 0; i < 2 * COUNT_OF(row_captures); i++) {
		const struct row_capture *capture = &row_captures[i / 2];
		const unsigned lanes = i % 2 ? 64 : 32, items = 256 / lanes;
		const struct type *type = strcmp(capture->type, "f16") == 0 ? &f16 : &bf16;
		char text[160];

		for (unsigned lane = 0; lane < lanes; lane++) {
			for (unsigned item = 0; item < items; item++) {
				const unsigned k = lane / ORDER * items + item;

				write_item(registers.v, A, lane, item, 16, capture->a[k]);
				write_item(registers.v, B, lane, item, 16, capture->b[k]);
			}
		}
		fill(C, 8, capture->c);
		write_instruction(text, &(struct form){ &f32, type, type, 16, false }, lanes, 0);
		bench_run(bench_for(lanes), bench_assemble(bench_for(lanes), text), &registers);
		assert_int_equal(registers.v[D + 1][21], i % 2 ? capture->wave64 : capture->wave32);
	}
}

/* How AMD's probe made a register's word from a random one. */
static uint32_t probe_word(unsigned filling, unsigned reg, uint32_t random)
{
	static const uint32_t addends[2][8] = {
		{ 0, 1, 0x80000000, 0x3f800001, 0xbf800001, 0x43800001, 0xc3800001, 0x80000001 },
		{ 0, 1, 0xffffffff, 0x7fffffff, 0x80000000, 0x7ffff000, 0x80001000, 0x12345678 }
	};
	static const uint32_t rising_pairs[] = { 4, 8, 12, 9, 13, 14 };
	static const uint32_t first_not_finite[] = {
		[HALVES] = 0x7c00, [FP8] = 0x7f, [BF8] = 0x7c
	};
	const unsigned bits = reg == INDEXES ? 4 : filling == HALVES ? 16 : 8;
	const uint32_t sign = 1U << (bits - 1);
	uint32_t word = 0;

	if (reg >= C && reg < INDEXES)
		return addends[filling == INTEGERS][random >> 24 & 7];
	if (reg < C && filling == INTEGERS)
		return random;
	for (unsigned at = 0; at < 32; at += bits) {
		const uint32_t part = random >> at & (2 * sign - 1);

		word |= (reg == INDEXES ? rising_pairs[part % COUNT_OF(rising_pairs)]
					: (part & sign) | part % sign % first_not_finite[filling])
			<< at;
	}
	return word;
}

static void whole_matrices_have_the_cards_bits(void **state)
{
	(void)state;
	for (const struct register_capture *it = register_captures;
	     it < register_captures + COUNT_OF(register_captures); it++) {
		uint32_t random = it->filling == INTEGERS ? 0x12056101 : 0x12056f10;

		for (unsigned i = 0; i < (INDEXES + 1) * it->lanes; i++) {
			const unsigned reg = i / it->lanes;

			random ^= random << 13; /* Marsaglia's xorshift32 */
			random ^= random >> 17;
			random ^= random << 5;
			registers.v[reg][i % it->lanes] =
				it->filling == UNIFORM ? it->uniform[reg / 8]
						       : probe_word(it->filling, reg, random);
		}
		bench_run(bench_for(it->lanes), it->code, &registers);
		for (unsigned i = 0; i < COUNT_OF(it->results) && it->results[i].bits; i++) {
			const unsigned word = it->results[i].word;
			const uint32_t bits = registers.v[(it->code[0] & 0xff) + word / it->lanes]
							 [word % it->lanes];

			if (bits != it->results[i].bits)
				fail_test("word %u of %08x %08x is %#x, but the card gave %#x",
					  word, it->code[0], it->code[1], bits,
					  it->results[i].bits);
		}
	}
}

static void dot_products_have_the_cards_bits_in_any_mode(void **state)
{
	(void)state;
	for (const struct dot_capture *it = dot_captures;
	     it < dot_captures + COUNT_OF(dot_captures); it++) {
		char text[64];

		snprintf(text, sizeof(text), "%s v3, v0, v1, v2", it->name);
		fill(0, 1, it->a);
		fill(1, 1, it->b);
		fill(2, 1, it->c);
		fill(3, 1, 0);
		registers.mode = MODE_ODD;
		bench_run(bench_for(32), bench_assemble(bench_for(32), text), &registers);
		if (registers.v[3][2] != it->result)
			fail_test("%s of %#x, %#x and %#x is %#x, but the card gave %#x", it->name,
				  it->a, it->b, it->c, registers.v[3][2], it->result);
	}
}

static int open_benches(void **state)
{
	(void)state;
	*bench_for(32) = bench_open("gfx1201", 32);
	*bench_for(64) = bench_open("gfx1201", 64);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_multiplies_whatever_exec_is),
		cmocka_unit_test(the_order_of_the_steps_is_the_cards),
		cmocka_unit_test(whole_matrices_have_the_cards_bits),
		cmocka_unit_test(dot_products_have_the_cards_bits_in_any_mode),
	};

	return cmocka_run_group_tests(tests, open_benches, NULL);
}
