/* Makes the operands of a CHECK, runs them on the GPU, and walks through the lanes' results. */
#include "property.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define EDGE_CASES (EDGE_VALUES * EDGE_VALUES)
#define CASES_PER_MODE 1280
#define FLOAT_MODES 16	/* four ways to round, by four to treat denormals */
#define OTHER_BATCHES 3 /* for a check that has only one mode */

enum {
	KEEPS_INPUT_DENORMALS = 1,
	KEEPS_OUTPUT_DENORMALS = 2,
};

/* In the order of the MODE register's values. */
static const int host_rounding[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };

struct lane_case now;
double float_operands[OPERANDS];
uint64_t integer_operands[OPERANDS];

static struct property check;
static struct {
	uint64_t registers[OPERANDS];
	bool flag;
} inputs[CASES_PER_MODE];
static unsigned batch, batch_count, next_index, compared;
static bool is_scalar, has_f32, has_f16_or_f64, is_unspecified;

/* The case that the model is working on. */
static unsigned case_index;
static const struct wave *case_wave;
static unsigned case_lane;

static bool varies_mode(void)
{
	return (has_f32 || has_f16_or_f64) && language == ASSEMBLY && !check.default_mode_only;
}

/* The operands are in v[0:1], v[2:3] and v[4:5], and the result goes to v[6:7]. */
static size_t first_register(enum operand operand)
{
	return 2 * (size_t)(operand == C && check.accumulates ? D : operand);
}

static void print_register(FILE *out, enum operand operand)
{
	char file = is_scalar ? 's' : 'v';
	size_t first = first_register(operand);

	if (check.types[operand]->bits == 64)
		fprintf(out, "%c[%zu:%zu]", file, first, first + 1);
	else
		fprintf(out, "%c%zu", file, first);
}

static void print_assembly(FILE *out)
{
	const char *code = check.code;

	if (!strchr(code, ' '))
		code = text("%s $d, $a%s%s", code, check.types[B]->bits ? ", $b" : "",
			    check.types[C]->bits && !check.accumulates ? ", $c" : "");
	if (is_scalar)
		fputs("for_each_lane ", out);
	for (; *code; code++) {
		if (*code == '$')
			print_register(out, *++code - 'a');
		else
			fputc(*code, out);
	}
}

static void print_c(FILE *out)
{
	for (enum operand operand = A; operand < D; operand++) {
		const char *type = check.types[operand]->c_name;

		if (check.types[operand]->bits)
			fprintf(out, "%s %c = *(%s *)&v[%zu]; ", type, 'a' + operand, type,
				first_register(operand));
	}
	fprintf(out, "*(%s *)&v[%zu] = %s;", check.types[D]->c_name, first_register(D), check.code);
}

void begin_cases(const struct property *property)
{
	char snippet[512] = "";
	FILE *out = fmemopen(snippet, sizeof(snippet), "w");

	check = *property;
	is_scalar = language == ASSEMBLY && strncmp(check.code, "s_", 2) == 0 &&
		    !strchr(check.code, '\n');
	if (!out)
		fail_test("no memory for the text of %s", check.code);
	(language == ASSEMBLY ? print_assembly : print_c)(out);
	assert_int_equal(fclose(out), 0);

	has_f32 = has_f16_or_f64 = false;
	for (enum operand operand = A; operand < OPERANDS; operand++)
		if (check.types[operand]->fraction_bits)
			*(check.types[operand]->bits == 32 ? &has_f32 : &has_f16_or_f64) = true;
	if (check.rest == REST_USUAL)
		check.rest = gpu >= GFX10 || language != ASSEMBLY ? REST_KEPT : REST_ZERO;

	batch_count = varies_mode() ? FLOAT_MODES : OTHER_BATCHES;
	if (!load_snippet("%s", snippet))
		batch_count = 0;
	batch = compared = 0;
	next_index = CASES_PER_MODE;
}

static unsigned rounding(void)
{
	return varies_mode() ? (batch - 1) % 4 : 0;
}

static unsigned denormal_mode(void)
{
	return varies_mode() ? (batch - 1) / 4 : KEEPS_INPUT_DENORMALS | KEEPS_OUTPUT_DENORMALS;
}

/* What should not matter is random, such as the f64 fields in a check of f32. */
static uint32_t choose_mode(void)
{
	uint32_t own = rounding() | denormal_mode() << MODE_DENORMAL_F32_SHIFT;
	uint32_t fields = 3 | 3 << MODE_DENORMAL_F32_SHIFT;

	if (!varies_mode())
		return MODE_DEFAULT;
	return (has_f32 ? own : random_bits() & fields) |
	       (has_f16_or_f64 ? own : random_bits() & fields) << MODE_ROUND_F64_SHIFT |
	       (random_bits() & (MODE_IEEE | MODE_DX10_CLAMP));
}

static uint64_t field_mask(enum operand operand)
{
	return low_bits(check.types[operand]->bits) << check.at[operand];
}

static uint64_t field(enum operand operand, uint64_t registers)
{
	return (registers & field_mask(operand)) >> check.at[operand];
}

static uint64_t choose_value(enum operand operand, unsigned index)
{
	const struct type *type = check.types[operand];
	bool wants_edges = varies_mode() || batch == 1;

	if (wants_edges && operand == A &&
	    index < (check.types[B]->bits ? EDGE_CASES : EDGE_VALUES))
		return edge_value(type, index % EDGE_VALUES);
	if (wants_edges && operand == B && index < EDGE_CASES)
		return edge_value(type, index / EDGE_VALUES);
	if (operand == C && random_below(2) && index < EDGE_CASES)
		return edge_value(type, random_below(EDGE_VALUES));
	return random_value(type);
}

/* Junk surrounds each value. */
static void fill_lane(unsigned index, struct wave *wave, unsigned lane)
{
	for (enum operand operand = A; operand < OPERANDS; operand++) {
		uint64_t bits = random_bits();

		if (operand == D && check.accumulates)
			bits = inputs[index].registers[C];
		else if (operand != D && check.types[operand]->bits)
			bits = (bits & ~field_mask(operand)) | choose_value(operand, index)
								       << check.at[operand];
		inputs[index].registers[operand] = bits;
		write_pair(&wave->v[lane][2 * (size_t)operand], bits);
	}
	inputs[index].flag = wave->vcc >> lane & 1;
}

static void run_batch(void)
{
	unsigned count = CASES_PER_MODE / lanes;

	batch++;
	fesetround(FE_TONEAREST);
	for (unsigned i = 0; i < count; i++) {
		bool is_partial = i == count - 1 && !is_scalar;

		waves[i].exec = (is_partial ? random_bits() : UINT64_MAX) & low_bits(lanes);
		waves[i].vcc = random_bits();
		waves[i].mode = choose_mode();
		for (unsigned lane = 0; lane < lanes; lane++)
			fill_lane(i * lanes + lane, &waves[i], lane);
	}
	run_waves(count);
	fesetround(host_rounding[rounding()]);
	next_index = 0;
}

static uint64_t result_registers(void)
{
	return read_pair(&case_wave->v[case_lane][first_register(D)]);
}

static bool result_flag(void)
{
	return case_wave->vcc >> case_lane & 1;
}

static void report(const char *expected)
{
	const uint64_t *in = inputs[case_index].registers;

	mismatch("mode %#x, a %#" PRIx64 ", b %#" PRIx64 ", c %#" PRIx64 ", flag %d, old %#" PRIx64
		 ": got %#" PRIx64 " and flag %d, expected %s",
		 case_wave->mode, field(A, in[A]), field(B, in[B]), field(C, in[C]),
		 inputs[case_index].flag, in[D], result_registers(), result_flag(), expected);
}

static bool flushes(unsigned keeping_bit)
{
	return check.denormals == DENORMALS_BY_MODE ? !(denormal_mode() & keeping_bit)
						    : check.denormals == DENORMALS_FLUSHED;
}

static void present_case(void)
{
	now = (struct lane_case){ .old = inputs[case_index].registers[D],
				  .flag = inputs[case_index].flag,
				  .ieee = (case_wave->mode & MODE_IEEE) || gpu >= GFX12,
				  .dx10_clamp = (case_wave->mode & MODE_DX10_CLAMP) || gpu >= GFX12,
				  .flushes_input = flushes(KEEPS_INPUT_DENORMALS),
				  .flushes_output = flushes(KEEPS_OUTPUT_DENORMALS),
				  .rounds_to_nearest = rounding() == 0 };
	is_unspecified = false;
	for (enum operand operand = A; operand < D; operand++) {
		const struct type *type = check.types[operand];

		integer_operands[operand] = field(operand, inputs[case_index].registers[operand]);
		if (!type->fraction_bits)
			continue;
		double value = decode_float(type, integer_operands[operand]);
		float_operands[operand] = now.flushes_input ? flush_denormal(type, value) : value;
	}
}

bool next_case(void)
{
	while (next_index < CASES_PER_MODE || batch < batch_count) {
		if (next_index == CASES_PER_MODE)
			run_batch();
		case_index = next_index++;
		case_wave = &waves[case_index / lanes];
		case_lane = case_index % lanes;
		if (is_active(case_wave, case_lane)) {
			present_case();
			return true;
		}
		if (result_registers() != inputs[case_index].registers[D])
			report("no change in an inactive lane");
	}
	fesetround(FE_TONEAREST);
	if (batch_count && compared < CASES_PER_MODE / 2)
		mismatch("the model speaks for only %u cases", compared);
	return false;
}

int unspecified(void)
{
	is_unspecified = true;
	return 0;
}

/* Whether the flag, and the bits around the result, are what they should be. */
static bool surroundings_agree(void)
{
	uint64_t written = field_mask(D) >> 32 ? UINT64_MAX : UINT32_MAX;
	uint64_t expected = check.rest == REST_ZERO ? now.old & ~written : now.old;
	uint64_t ignored = check.rest == REST_CHECKED_APART ? UINT64_MAX : field_mask(D);

	return result_flag() == now.flag && ((result_registers() ^ expected) & ~ignored) == 0;
}

static void judge(bool value_agrees, uint64_t expected)
{
	if (is_unspecified)
		return;
	compared++;
	if (!value_agrees || !surroundings_agree())
		report(text("%#" PRIx64 " at bit %u and flag %d", expected, check.at[D], now.flag));
}

void expect_integer(uint64_t expected)
{
	expected &= low_bits(check.types[D]->bits);
	judge(field(D, result_registers()) == expected, expected);
}

/* Zeros and infinities that the model gives exactly must be met exactly. */
static bool is_close(const struct type *type, long double actual, long double exact)
{
	int smallest = smallest_exponent(type);

	if (fabsl(actual - exact) < check.absolute)
		return true;
	if (check.ulp == 0 || exact == 0 || !isfinite(exact))
		return false;
	if (isinf(actual)) /* it stands for the number after the largest */
		actual = copysignl(ldexpl(1, 2 - smallest), actual);
	int exponent = ilogbl(exact) > smallest ? ilogbl(exact) : smallest;
	return fabsl(actual - exact) <= ldexpl(check.ulp, exponent - (int)type->fraction_bits);
}

/* IEEE 754's "after rounding": with all the bits of a normal number, which doubling gives it. */
static bool is_tiny(const struct type *type, long double value)
{
	return isless(fabs(round_to(type, 2 * value)), ldexp(2, smallest_exponent(type)));
}

/* A NaN's sign and payload are left open, but IEEE mode must make it quiet. */
void expect_real(long double expected)
{
	const struct type *type = check.types[D];
	uint64_t actual = field(D, result_registers());
	double rounded = round_to(type, expected), value = decode_float(type, actual);
	uint64_t bits = encode_float(type, now.flushes_output && is_tiny(type, expected)
						   ? copysign(0, rounded)
						   : rounded);

	if (isnan(expected))
		judge(isnan(value) && (!now.ieee || is_quiet_nan(type, actual)), bits);
	else
		judge(actual == bits || is_close(type, value, expected), bits);
}
