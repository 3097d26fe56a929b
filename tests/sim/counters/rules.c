/*
 * The rules of counting by themselves, also for targets and instructions that the tests' compiler
 * lacks. The phases are AMD's measured ones (nod-ai/amd-shark-ai, docs/empirical-lds).
 */
#include "counters/measure.h"
#include "counters/operations.h"
#include "isa/decode/decode.h"
#include "isa/memory/access.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static struct measure measure(const char *target, enum space space, enum isa_access kind,
			      unsigned size, uint64_t lanes, const uint64_t *addresses)
{
	struct places places = { .addresses = addresses, .lanes = lanes };
	const struct memory_access access = { .kind = kind,
					      .space = space,
					      .size = size,
					      .lanes = lanes,
					      .addresses = addresses,
					      .places = &places };

	return measure_access(memory_system_of(target_find(target)), &access, NULL);
}

/* As AMD found them: two lanes in one bank conflict only if they are in one phase. */
static void expect_phases(const char *target, enum isa_access kind, unsigned size,
			  const char *phase_of_each_four_lanes)
{
	uint64_t addresses[MAX_LANES];

	for (unsigned lane = 0; lane < MAX_LANES; lane++)
		addresses[lane] = 256 * lane;
	for (unsigned a = 0; a < MAX_LANES; a++) {
		for (unsigned b = 0; b < a; b++) {
			const uint64_t pair = UINT64_C(1) << a | UINT64_C(1) << b;
			const struct measure got =
				measure(target, SPACE_LDS, kind, size, pair, addresses);

			assert_int_equal(got.steps - got.fewest_steps,
					 phase_of_each_four_lanes[a / 4] ==
						 phase_of_each_four_lanes[b / 4]);
		}
	}
}

static void lds_serves_the_lanes_in_the_measured_phases(void **state)
{
	(void)state;
	expect_phases("gfx942", ISA_READ, 4, "aaaaaaaabbbbbbbb");
	expect_phases("gfx942", ISA_READ, 8, "aaaabbbbccccdddd");
	expect_phases("gfx942", ISA_READ, 16, "abcdbadcefghfehg");
	expect_phases("gfx942", ISA_WRITE, 16, "aabbccddeeffgghh");
	expect_phases("gfx950", ISA_READ, 4, "aaaaaaaaaaaaaaaa");
	expect_phases("gfx950", ISA_READ, 8, "aaaaaaaabbbbbbbb");
	expect_phases("gfx950", ISA_READ, 16, "abbabaabcddcdccd");
	expect_phases("gfx1100", ISA_READ, 16, "abcdbadcefghfehg");
	expect_phases("gfx1201", ISA_READ, 16, "aabbccddeeffgghh");
}

static void gfx950_has_64_banks(void **state)
{
	static const unsigned passes[][2] = {
		{ 1, 1 }, { 2, 2 }, { 32, 32 }, { 33, 1 }, { 64, 64 }
	};
	uint64_t addresses[MAX_LANES];

	(void)state;
	for (size_t i = 0; i < COUNT_OF(passes); i++) {
		for (unsigned lane = 0; lane < MAX_LANES; lane++)
			addresses[lane] = 4 * passes[i][0] * lane;
		assert_int_equal(
			measure("gfx950", SPACE_LDS, ISA_READ, 4, UINT64_MAX, addresses).steps,
			passes[i][1]);
	}
}

/* The model marks every byte, one at a time. */
static void segments_are_those_of_the_bytes_at_any_addresses(void **state)
{
	static const unsigned sizes[] = { 1, 2, 4, 8, 12, 16 };
	uint64_t random = 1, addresses[MAX_LANES];

	(void)state;
	for (unsigned round = 0; round < 2000; round++) {
		const unsigned segment = round % 2 ? 64 : 128, size = sizes[round / 2 % 6];
		const uint64_t lanes = join_words(next_random(&random) | 1, round % 5 ? ~0U : 0);
		bool used[8192 + 128] = { false };
		unsigned bytes = 0, segments = 0;

		for (unsigned lane = 0; lane < MAX_LANES; lane++)
			addresses[lane] = next_random(&random) % (128U << round % 7);
		FOR_EACH_LANE(lanes)
			memset(&used[addresses[lane]], true, size);
		for (size_t first = 0; first < sizeof(used); first += segment)
			segments += memchr(&used[first], true, segment) != NULL;
		for (size_t i = 0; i < sizeof(used); i++)
			bytes += used[i];

		const struct measure got = measure(segment == 64 ? "gfx906" : "gfx1201",
						   SPACE_GLOBAL, ISA_READ, size, lanes, addresses);

		assert_int_equal(got.steps, segments);
		assert_int_equal(got.fewest_steps, (bytes + segment - 1) / segment);
	}
}

static void an_instruction_counts_the_arithmetic_that_it_does(void **state)
{
	/* For one execution with ten lanes. */
	static const struct {
		const char *name;
		uint64_t operations, flops;
	} cases[] = {
		{ "v_add_f32", 10, 10 },
		{ "v_add_u32", 10, 0 },
		{ "v_cvt_f32_u32", 10, 0 },
		{ "v_cmp_lt_f32", 10, 0 },
		{ "v_fma_f64", 20, 20 },
		{ "v_dual_fmac_f32", 20, 20 },
		{ "v_mad_u32_u24", 20, 0 },
		{ "v_pk_fma_f16", 40, 40 },
		{ "v_dot2_f32_f16", 40, 40 },
		{ "v_dot4_i32_i8", 80, 0 },
		{ "v_mfma_f32_32x32x2f32", 2 * 32 * 32 * 2, 2 * 32 * 32 * 2 },
		{ "v_mfma_f32_4x4x1f32", 16 * 2 * 4 * 4, 16 * 2 * 4 * 4 },
		{ "v_wmma_f32_16x16x16_f16", 2 * 16 * 16 * 16, 2 * 16 * 16 * 16 },
		{ "v_wmma_i32_16x16x16_iu8", 2 * 16 * 16 * 16, 0 },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		unsigned rows = 0;

		for (const struct opcode *row = opcodes; row < opcodes + opcode_count; row++) {
			struct counts counts = { 0 };

			if (strcmp(row->name, cases[i].name) != 0)
				continue;
			count_operations(&counts, row, 1, 10);
			assert_int_equal(counts.operations, cases[i].operations);
			assert_int_equal(counts.float_operations, cases[i].flops);
			rows++;
		}
		assert_int_not_equal(rows, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lds_serves_the_lanes_in_the_measured_phases),
		cmocka_unit_test(gfx950_has_64_banks),
		cmocka_unit_test(segments_are_those_of_the_bytes_at_any_addresses),
		cmocka_unit_test(an_instruction_counts_the_arithmetic_that_it_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
