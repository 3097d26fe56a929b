/*
 * gfx950's scaled and stochastic conversions. What each does is read from its mnemonic, as the
 * pseudocode of AMD's CDNA4 guide has it, and a result is found by a search among all codes.
 */
#include "isa/decode/decode.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/matrix/bench.h"
#include "sim/matrix/formats.h"

/* Registers. The result takes the place of the first source. */
#define SECOND_SOURCE 32
#define SEED 56
#define SCALE 57

#define CONVERSIONS_IN_GUIDE 51
#define SELECTIONS 4

struct form_of_conversion {
	const struct number_format *from, *to;
	unsigned count, sources;
	bool is_stochastic, is_scaled;
	unsigned source_part, result_part; /* by OP_SEL, in units of all the elements together */
	char text[128];
};

static unsigned parts_in_word(const struct number_format *format, unsigned count)
{
	return format->bits * count < 32 ? 32 / (format->bits * count) : 1;
}

static void print_tuple(FILE *stream, const char *before, unsigned first, unsigned bits)
{
	fprintf(stream, "%sv[%u:%u]", before, first, first + (bits - 1) / 32);
}

static void write_text(struct form_of_conversion *form, const char *name)
{
	const unsigned operands = form->sources + form->is_stochastic + form->is_scaled;
	const unsigned byte = form->result_part * form->to->bits * form->count / 8;
	FILE *stream = fmemopen(form->text, sizeof(form->text), "w");

	if (!stream)
		fail_test("no memory for an instruction's text");
	fputs(name, stream);
	print_tuple(stream, " ", 0, form->to->bits * form->count);
	for (unsigned i = 0; i < form->sources; i++)
		print_tuple(stream, ", ", i * SECOND_SOURCE,
			    form->from->bits * form->count / form->sources);
	if (form->is_stochastic)
		fprintf(stream, ", v%u", SEED);
	if (form->is_scaled)
		fprintf(stream, ", v%u", SCALE);
	if (form->source_part || byte) {
		fprintf(stream, " op_sel:[%u,%u", form->source_part % 2, form->source_part / 2);
		if (operands == 3 || form->to->bits * form->count == 8)
			fprintf(stream, ",%u", byte % 2);
		fprintf(stream, ",%u]", byte / 2);
	}
	fclose(stream);
}

static struct form_of_conversion conversion_named(const char *name, unsigned selection)
{
	const char *from = strrchr(name, '_');
	const char *to = memrchr(name, '_', from - name);
	struct form_of_conversion form = { .from = gfx950_format_named(from + 1),
					   .to = gfx950_format_named(to + 1),
					   .count = strstr(name, "_pk_") ? 2
						    : strstr(name, "pk") ? 32
									 : 1,
					   .is_stochastic = strstr(name, "_sr_"),
					   .is_scaled = strstr(name, "scalef32") };

	form.sources = form.from->bits == 32 && !form.is_stochastic ? 2 : 1;
	if (form.from->bits <= 8)
		form.source_part = selection % parts_in_word(form.from, form.count);
	form.result_part = selection % parts_in_word(form.to, form.count);
	write_text(&form, name);
	return form;
}

/* The code of the largest number. */
static uint64_t largest_code(const struct number_format *format)
{
	uint64_t code = 0;

	for (uint64_t step = UINT64_C(1) << (format->bits - 2); step; step /= 2)
		if (isfinite(value_of(format, code + step)))
			code += step;
	return code;
}

/* The code after the largest one is an infinity or a NaN, where the format has any. */
static uint64_t rounded_code(const struct form_of_conversion *form, double value, uint32_t seed)
{
	const struct number_format *format = form->to;
	const uint64_t largest = largest_code(format);
	const int dropped = 23 - (int)format->fraction_bits;
	uint64_t code = 0;

	for (uint64_t step = UINT64_C(1) << (format->bits - 2); step; step /= 2)
		if (code + step <= largest && value_of(format, code + step) <= fabs(value))
			code += step;

	const uint64_t next = code < largest ? code + 1 : code;
	const double gap = value_of(format, next) - value_of(format, next - 1);
	const double rest = (fabs(value) - value_of(format, code)) / gap;

	if (form->is_stochastic)
		code += rest + ldexp(seed >> (32 - dropped), -dropped) >= 1;
	else
		code += rest > 0.5 || (rest == 0.5 && code % 2);
	if (format->bits < 8 && (code > largest || isnan(value)))
		code = largest;
	return code | (uint64_t)(signbit(value) != 0) << (format->bits - 1);
}

static void model_lane(const struct form_of_conversion *form, const struct registers *before,
		       const struct registers *actual, struct registers *expected, unsigned lane)
{
	const int scale = form->is_scaled ? (int)(before->v[SCALE][lane] >> 23 & 0xff) - 127 : 0;
	uint32_t seed = before->v[SEED][lane];

	for (unsigned i = 0; i < form->count; i++, seed = seed << 1 ^ (seed >> 31) * 197) {
		const unsigned item = form->result_part * form->count + i;
		const double given = value_of(
			form->from, read_item(before->v, i % form->sources * SECOND_SOURCE, lane,
					      form->source_part * form->count + i / form->sources,
					      form->from->bits));
		const double value = scale == 128
					     ? copysign(NAN, given)
					     : ldexp(given, form->to->bits > 8 ? scale : -scale);
		const uint64_t got = read_item(actual->v, 0, lane, item, form->to->bits);
		uint64_t wanted = rounded_code(form, value, seed);

		/* Which NaN comes out is left open. */
		if (isnan(value) && form->to->bits >= 8)
			wanted = isnan(value_of(form->to, got)) ? got : ~got;
		write_item(expected->v, 0, lane, item, form->to->bits,
			   wanted & UINT64_MAX >> (64 - form->to->bits));
	}
}

static void check_conversion(const struct bench *bench, const struct form_of_conversion *form,
			     const uint32_t *words, enum spread spread)
{
	static struct registers before = { .mode = MODE_PLAIN }, actual, expected;
	const unsigned items = form->count / form->sources * parts_in_word(form->from, form->count);

	randomise_registers(&before);
	for (unsigned lane = 0; lane < 64; lane++) {
		for (unsigned i = 0; i < form->sources * items; i++)
			write_item(before.v, i / items * SECOND_SOURCE, lane, i % items,
				   form->from->bits, random_element(form->from, spread, false));
		if (spread != ANY_BITS)
			before.v[SCALE][lane] =
				random_element(format_named("f32"), NEAR_ONE, false);
	}
	before.v[SCALE][0] = bits_of_float(INFINITY);
	actual = expected = before;
	bench_run(bench, words, &actual);
	for (unsigned lane = 0; lane < 64; lane++)
		if (lane >= 32 || lane % 2 == 0)
			model_lane(form, &before, &actual, &expected, lane);
	expect_registers(bench, form->text, &actual, &expected);
}

/* The names come from the tables, which sim/shader-core/decode holds against LLVM's. */
static void every_conversion_agrees_with_the_model(void **state)
{
	static const enum spread spreads[SELECTIONS] = { NEAR_ONE, WIDE, ANY_BITS, NEAR_ONE };
	static struct form_of_conversion forms[CONVERSIONS_IN_GUIDE * SELECTIONS];
	static char text[sizeof(forms)];
	char *end = text;
	size_t count = 0;

	(void)state;
	if (!llvm_knows("gfx950"))
		skip_because("gfx950 needs LLVM 20");
	for (const struct opcode *row = opcodes; row < opcodes + opcode_count; row++) {
		for (unsigned i = 0; row->conversion.count && i < SELECTIONS; i++) {
			assert_in_range(count, 0, COUNT_OF(forms) - 1);
			forms[count] = conversion_named(row->name, i);
			end += sprintf(end, "%s\n", forms[count++].text);
		}
	}
	assert_int_equal(count, COUNT_OF(forms));

	const struct bench bench = bench_open("gfx950", 64);
	const uint32_t *words = bench_assemble(&bench, text);

	for (size_t i = 0; i < count; i++)
		check_conversion(&bench, &forms[i], &words[2 * i], spreads[i % SELECTIONS]);
	rig_close(bench.rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		every_conversion_agrees_with_the_model) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
