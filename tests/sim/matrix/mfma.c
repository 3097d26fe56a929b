/* Every MFMA and SMFMAC against the model, and a choice of them against an MI300X. */
#include "isa/decode/decode.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/matrix/bench.h"
#include "sim/matrix/mfma_captures.h"
#include "sim/matrix/mfma_model.h"

#define MOST_PRODUCTS 128
#define SCALE_REGISTERS 56 /* for A, and the next for B */
#define INDEX_REGISTER 58
#define CONSTANT_C 2 /* as a float or as an integer */

struct tuple {
	char file; /* 'v' or 'a'; 0 for a constant */
	unsigned first;
};

struct use {
	struct form form;
	struct tuple a, b, c, d;
	unsigned cbsz, abid, blgp;
	unsigned scale_bytes[2];
	char text[192];
};

static uint32_t (*file_of(struct registers *registers, struct tuple tuple))[64]
{
	return tuple.file == 'a' ? registers->a : registers->v;
}

static bool is_scaled(const struct form *form)
{
	return strstr(form->name, "_scale_");
}

/* CBSZ and BLGP then name the formats of A and B. */
static bool chooses_formats(const struct form *form)
{
	return strstr(form->name, "f8f6f4");
}

static unsigned stored_depth(const struct form *form)
{
	return form->depth / (form->is_sparse ? 2 : 1);
}

/* Each element of A in a lane has two bits. */
static unsigned index_sets(const struct form *form)
{
	return 16 * 64 / (form->order * stored_depth(form));
}

static void print_tuple(FILE *stream, const char *before, struct tuple tuple,
			const struct form *form, unsigned bits_in_row)
{
	const unsigned count = form->order * form->blocks * bits_in_row / 64 / 32;

	fprintf(stream, "%s%c[%u:%u]", before, tuple.file, tuple.first, tuple.first + count - 1);
}

static void write_text(struct use *use)
{
	const struct form *form = &use->form;
	FILE *stream = fmemopen(use->text, sizeof(use->text), "w");

	if (!stream)
		fail_test("no memory for an instruction's text");
	fputs(form->name, stream);
	print_tuple(stream, " ", use->d, form, form->order * form->d->bits);
	print_tuple(stream, ", ", use->a, form, stored_depth(form) * form->a->bits);
	print_tuple(stream, ", ", use->b, form, form->depth * form->b->bits);
	if (form->is_sparse)
		fprintf(stream, ", v%u", INDEX_REGISTER);
	else if (!use->c.file)
		fprintf(stream, form->d->fraction_bits ? ", %u.0" : ", %u", CONSTANT_C);
	else
		print_tuple(stream, ", ", use->c, form, form->order * form->d->bits);
	if (is_scaled(form))
		fprintf(stream, ", v%u, v%u op_sel:[%u,%u,0] op_sel_hi:[%u,%u,0]", SCALE_REGISTERS,
			SCALE_REGISTERS + 1, use->scale_bytes[0] % 2, use->scale_bytes[1] % 2,
			use->scale_bytes[0] / 2, use->scale_bytes[1] / 2);
	fprintf(stream, " cbsz:%u", use->cbsz);
	if (!chooses_formats(form))
		fprintf(stream, " abid:%u", use->abid);
	if (use->blgp && form->d->bits == 64)
		fprintf(stream, " neg:[%u,%u,%u]", use->blgp & 1, use->blgp >> 1 & 1,
			use->blgp >> 2);
	else if (use->blgp)
		fprintf(stream, " blgp:%u", use->blgp);
	fclose(stream);
}

static struct use plain_use(struct form form)
{
	return (struct use){
		.form = form, .a = { 'v', 40 }, .b = { 'v', 48 }, .c = { 'a', 0 }, .d = { 'a', 0 }
	};
}

static unsigned random_below(unsigned limit)
{
	return (random_word() >> 32) % limit;
}

static char random_file(void)
{
	return random_below(2) ? 'v' : 'a';
}

static struct use random_use(struct form form)
{
	struct use use = plain_use(form);

	use.a = (struct tuple){ random_file(), random_below(2) ? 40 : 2 }; /* D may overwrite it */
	use.b.file = random_file();
	if (has_unified_registers(form.target))
		use.c.file = use.d.file = random_file();
	if (form.is_sparse) {
		use.a.first = 40;
		use.cbsz = random_below(4) == 0;
		use.abid = random_below(index_sets(&form));
		return use;
	}
	if (has_unified_registers(form.target) && random_below(4) == 0)
		use.c.file = 0;
	else if (form.order * form.order * form.blocks * form.d->bits <= 16 * 64 * 32)
		use.c.first = 16;
	if (chooses_formats(&form)) {
		static const char *const formats[] = { "e4m3", "e5m2", "e2m3", "e3m2", "e2m1" };

		use.form.a = format_named(formats[use.cbsz = random_below(COUNT_OF(formats))]);
		use.form.b = format_named(formats[use.blgp = random_below(COUNT_OF(formats))]);
		use.scale_bytes[0] = random_below(4);
		use.scale_bytes[1] = random_below(4);
		return use;
	}
	if (form.d->bits != 64) {
		use.cbsz = random_below(__builtin_ctz(form.blocks) + 1);
		use.abid = random_below(1U << use.cbsz);
	}
	if (form.d->bits != 64 || is_gfx942_or_gfx950(form.target))
		use.blgp = random_below(8);
	return use;
}

static void fill_tuple(struct registers *registers, struct tuple tuple, unsigned count,
		       const struct number_format *format, enum spread spread, bool is_sum)
{
	for (unsigned i = 0; tuple.file && i < count; i++)
		write_item(file_of(registers, tuple), tuple.first, i % 64, i / 64, format->bits,
			   random_element(format, spread, is_sum));
}

static void fill_operands(struct registers *registers, const struct use *use, enum spread spread)
{
	const struct form *form = &use->form;
	const unsigned rows = form->order * form->blocks;
	static const uint8_t index_pairs[] = { 0x4, 0x8, 0xc, 0x9, 0xd, 0xe }; /* the lower first */

	randomise_registers(registers);
	fill_tuple(registers, use->c, rows * form->order, form->d, spread, true);
	fill_tuple(registers, use->a, rows * stored_depth(form), form->a, spread, false);
	fill_tuple(registers, use->b, rows * form->depth, form->b, spread, false);
	for (unsigned i = 0; i < 8 * 64; i++)
		write_item(registers->v, INDEX_REGISTER, i % 64, i / 64, 4,
			   index_pairs[random_below(6)]);
	for (unsigned i = 0; spread != ANY_BITS && i < 8 * 64; i++)
		write_item(registers->v, SCALE_REGISTERS, i % 64, i / 64, 8,
			   (spread == TINY ? 64 : 124) + random_below(7));
}

static double value_at(struct registers *registers, struct tuple tuple, struct place place,
		       const struct number_format *format)
{
	return value_of(format, read_item(file_of(registers, tuple), tuple.first, place.lane,
					  place.item, format->bits));
}

/* The row of B that the k-th stored element of A meets. */
static unsigned dense_index(struct registers *registers, const struct use *use, struct place in_a,
			    unsigned k)
{
	const unsigned set = use->cbsz ? 0 : use->abid;

	if (!use->form.is_sparse)
		return k;
	return k / 2 * 4 + read_item(registers->v, INDEX_REGISTER, in_a.lane,
				     set * 16 / index_sets(&use->form) + in_a.item, 2);
}

/* Every 32 elements along K share one ("Block Scaled Matrices" in AMD's CDNA4 guide). */
static int scale_of(struct registers *registers, const struct use *use, bool is_b, unsigned index,
		    unsigned k)
{
	if (!is_scaled(&use->form))
		return 0;
	return (int)read_item(registers->v, SCALE_REGISTERS + is_b,
			      index + k / 32 * use->form.order, use->scale_bytes[is_b], 8) -
	       127;
}

static uint64_t model_element(struct registers *before, const struct use *use, unsigned block,
			      unsigned row, unsigned column)
{
	const struct form *form = &use->form;
	const unsigned negated = form->d->bits == 64 ? use->blgp : 0;
	const unsigned a_block =
		form->blocks == 1 ? 0 : (block >> use->cbsz << use->cbsz) + use->abid;
	const double c =
		use->c.file ? value_at(before, use->c, sum_place(form, block, row, column), form->d)
			    : CONSTANT_C;
	double a[MOST_PRODUCTS], b[MOST_PRODUCTS];
	int scales[MOST_PRODUCTS];

	for (unsigned k = 0; k < stored_depth(form); k++) {
		const struct place in_a =
			factor_place(form, form->a->bits, stored_depth(form), a_block, row, k);
		struct place in_b = factor_place(form, form->b->bits, form->depth, block, column,
						 dense_index(before, use, in_a, k));

		if (!chooses_formats(form))
			in_b.lane = lane_by_blgp(in_b.lane, use->blgp - negated);
		a[k] = value_at(before, use->a, in_a, form->a) * (negated & 1 ? -1 : 1);
		b[k] = value_at(before, use->b, in_b, form->b) * (negated & 2 ? -1 : 1);

		const int a_scale = scale_of(before, use, false, row, k),
			  b_scale = scale_of(before, use, true, column, k);

		scales[k] = a_scale + b_scale;
		if (a_scale == 128 || b_scale == 128)
			a[k] = NAN;
	}
	return model_sum(form, before->mode, a, b, scales, stored_depth(form),
			 negated & 4 ? -c : c);
}

static void check_use(const struct bench *bench, const struct use *use, const uint32_t *words,
		      enum spread spread, uint32_t mode)
{
	static struct registers before, actual, expected;
	const struct form *form = &use->form;
	const unsigned n = form->order;

	fill_operands(&before, use, spread);
	before.mode = mode;
	actual = expected = before;
	bench_run(bench, words, &actual);
	for (unsigned i = 0; i < form->blocks * n * n; i++) {
		const struct place place = sum_place(form, i / n / n, i / n % n, i % n);
		const uint64_t got = read_item(file_of(&actual, use->d), use->d.first, place.lane,
					       place.item, form->d->bits);
		uint64_t wanted = model_element(&before, use, i / n / n, i / n % n, i % n);

		/* Which NaN comes out is known only from the captures. */
		if (isnan(value_of(form->d, got)) && isnan(value_of(form->d, wanted)))
			wanted = got;
		write_item(file_of(&expected, use->d), use->d.first, place.lane, place.item,
			   form->d->bits, wanted);
	}
	expect_registers(bench, use->text, &actual, &expected);
}

static const uint32_t *assemble_uses(const struct bench *bench, struct use *uses, unsigned count)
{
	static char text[1 << 17];
	char *end = text;

	assert_in_range(count * sizeof(uses->text), 1, sizeof(text) - sizeof(uses->text));
	for (unsigned i = 0; i < count; i++) {
		write_text(&uses[i]);
		end += sprintf(end, "%s\n", uses[i].text);
	}
	return bench_assemble(bench, text);
}

/* The names come from the tables, which sim/shader-core/decode holds against LLVM's. */
static void check_target(const char *target, unsigned opcodes_in_guide)
{
	static struct use uses[320];
	const struct bench bench = bench_open(target, 64);
	unsigned count = 0;

	for (const struct opcode *row = opcodes; row < opcodes + opcode_count; row++) {
		if (!strstr(row->name, "mfma") ||
		    !(row->instruction_sets & target_find(target)->instruction_set))
			continue;
		assert_in_range(count, 0, COUNT_OF(uses) - SPREADS);
		uses[count++] = plain_use(form_named(target, row->name));
		for (unsigned i = 1; i < SPREADS; i++)
			uses[count++] = random_use(form_named(target, row->name));
	}
	assert_int_equal(count, opcodes_in_guide * SPREADS);

	const uint32_t *words = assemble_uses(&bench, uses, count);

	for (size_t i = 0; i < count; i++, words += instruction_words(words)) {
		check_use(&bench, &uses[i], words, i % SPREADS, MODE_PLAIN);
		check_use(&bench, &uses[i], words, (i + 1) % SPREADS,
			  i % 2 ? MODE_ODD : MODE_PLAIN | MODE_OVERFLOW);
	}
	rig_close(bench.rig);
}

static void every_form_agrees_with_the_model(void **state)
{
	(void)state;
	check_target("gfx908", 20);
	check_target("gfx90a", 27);
	check_target("gfx942", 46);
}

/* Its sums are taken to be gfx942's, so this shows where the elements lie and what they mean. */
static void every_form_of_gfx950_agrees_with_the_model(void **state)
{
	(void)state;
	if (!llvm_knows("gfx950"))
		skip_because("gfx950 needs LLVM 20");
	check_target("gfx950", 68);
}

static void fill_first_row(struct registers *registers, const struct form *form, struct tuple tuple,
			   const char *digits)
{
	for (unsigned k = 0; k < form->depth; k++) {
		const struct place place = factor_place(form, form->a->bits, form->depth, 0, 0, k);
		char *end;

		write_item(file_of(registers, tuple), tuple.first, place.lane, place.item,
			   form->a->bits, strtoul(digits, &end, 16));
		assert_ptr_not_equal(end, digits);
		digits = end;
	}
}

static void gfx942_gives_the_bits_that_an_mi300x_gave(void **state)
{
	static struct use uses[COUNT_OF(captures)];
	static struct registers registers = { .mode = MODE_PLAIN };
	const struct bench bench = bench_open("gfx942", 64);

	(void)state;
	for (size_t i = 0; i < COUNT_OF(captures); i++)
		uses[i] = plain_use(form_named("gfx942", captures[i].name));

	const uint32_t *words = assemble_uses(&bench, uses, COUNT_OF(uses));

	for (size_t i = 0; i < COUNT_OF(captures); i++) {
		fill_first_row(&registers, &uses[i].form, uses[i].a, captures[i].a);
		fill_first_row(&registers, &uses[i].form, uses[i].b, captures[i].b);
		registers.a[0][0] = captures[i].c;
		bench_run(&bench, &words[2 * i], &registers);
		if (registers.a[0][0] != captures[i].d)
			fail_test("capture %zu, of %s, gives %#x, not %#x", i, captures[i].name,
				  registers.a[0][0], captures[i].d);
	}
	rig_close(bench.rig);
}

static void a_use_without_a_defined_result_is_reported(void **state)
{
	static const struct {
		const char *target, *text, *complaint;
	} cases[] = {
		{ "gfx908", "v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[0:15] cbsz:2 abid:3", NULL },
		{ "gfx908", "v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[0:15] cbsz:3", "Keep abid" },
		{ "gfx908", "v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[0:15] cbsz:1 abid:2",
		  "Keep abid" },
		{ "gfx90a", ".long 0xd3c28000, 0x03ca0300 ; 4x4x1, with 1.0 as C", NULL },
		{ "gfx908", ".long 0xd3c20000, 0x03ca0300", "a constant as C" },
		{ "gfx90a", "v_mfma_f64_4x4x4f64 v[0:1], v[0:1], v[2:3], 0", NULL },
		{ "gfx90a", "v_mfma_f64_4x4x4f64 v[0:1], v[0:1], v[2:3], 0 blgp:1",
		  "no blgp for f64" },
		{ "gfx950", ".long 0xd3ad0400, 0x02022108 ; 16x16x128_f8f6f4 cbsz:4", NULL },
		{ "gfx950", ".long 0xd3ad0500, 0x02022108", "names no format" },
		{ "gfx942", "v_mfma_f32_32x32x2_f32 v[48:63], v0, v1, 0", NULL },
		{ "gfx942", "v_mfma_f32_32x32x2_f32 v[50:65], v0, v1, 0", "only 64 VGPRs" },
		{ "gfx942",
		  "ds_read_b32 v9, v0\n v_smfmac_f32_16x16x32_f16 v[12:15], v[2:3], v[4:7], v8",
		  NULL },
		{ "gfx942",
		  "ds_read_b32 v7, v0\n v_smfmac_f32_16x16x32_f16 v[12:15], v[2:3], v[4:7], v8",
		  "s_waitcnt" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct rig *rig = rig_open(cases[i].target);
		const struct rig_events events = rig_run_assembly(rig, cases[i].text, 64, NULL);

		if (cases[i].complaint ? !strstr(events.message, cases[i].complaint)
				       : !events.finished)
			fail_test("%s on %s: \"%s\"", cases[i].text, cases[i].target,
				  events.message);
		rig_close(rig);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_agrees_with_the_model),
		cmocka_unit_test(every_form_of_gfx950_agrees_with_the_model),
		cmocka_unit_test(gfx942_gives_the_bits_that_an_mi300x_gave),
		cmocka_unit_test(a_use_without_a_defined_result_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
