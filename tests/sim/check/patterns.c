/* What a pattern says of an access, against a look at each lane's bytes. */
#include "isa/pattern.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define ROUNDS 20000
#define ROOM 8192 /* all offsets lie below it */

struct sample {
	uint32_t offsets[MAX_LANES];
	uint64_t addresses[MAX_LANES];
	uint64_t lanes;
	unsigned size;
};

static struct pattern_table table;

/* Rows of a tile, up or down, with a lane astray in some. So many differ in one lane alone. */
static struct sample random_sample(void)
{
	static const uint64_t masks[] = { UINT64_MAX, UINT32_MAX, 0xffff, 0xf0f0f0f000000000, 4 };
	struct sample sample = { .lanes = masks[rand() % 5], .size = 1 << rand() % 3 * 2 };
	const int width = 4 << rand() % 3 * 2;
	const int step = (rand() % 4 - 1) * (int)sample.size;
	const int pitch = rand() % 3 * 64;
	const int first = 2048 + rand() % 64;

	for (int lane = 0; lane < MAX_LANES; lane++)
		sample.offsets[lane] = first + lane / width * pitch + lane % width * step;
	if (rand() % 4 == 0)
		sample.offsets[rand() % MAX_LANES] += sample.size;
	for (int lane = 0; lane < MAX_LANES; lane++)
		sample.addresses[lane] = sample.offsets[lane];
	return sample;
}

/* Each byte of a run must be one of the lane that it is said to be of. */
static void expect_runs(const struct sample *sample, const struct lane_run *runs, unsigned count,
			const bool touched[ROOM])
{
	const uint64_t base = sample->addresses[__builtin_ctzll(sample->lanes)];
	bool covered[ROOM] = { 0 };

	for (const struct lane_run *run = runs; run < runs + count; run++) {
		for (unsigned byte = 0; byte < run->length; byte += sample->size) {
			const unsigned lane = run->first_lane + byte / sample->size;

			assert_true(bit_at(sample->lanes, lane));
			assert_int_equal(base + run->distance + byte, sample->addresses[lane]);
		}
		memset(&covered[base + run->distance], true, run->length);
	}
	assert_int_equal(memcmp(covered, touched, ROOM), 0);
}

static void expect_pattern(const struct sample *sample, const struct pattern *pattern)
{
	const uint64_t base = sample->addresses[__builtin_ctzll(sample->lanes)];
	bool touched[ROOM] = { 0 };
	unsigned bytes = 0;

	FOR_EACH_LANE(sample->lanes)
		memset(&touched[sample->addresses[lane]], true, sample->size);

	const bool *lowest = memchr(touched, true, ROOM), *highest = memrchr(touched, true, ROOM);

	assert_int_equal(base + pattern->lowest, lowest - touched);
	assert_int_equal(pattern->extent, highest - lowest + 1);
	expect_runs(sample, pattern->runs, pattern->run_count, touched);
	expect_runs(sample, pattern->new_runs, pattern->new_run_count, touched);
	for (unsigned i = 0; i < pattern->run_count; i++)
		bytes += pattern->runs[i].length;
	assert_int_equal(bytes, sample->size * __builtin_popcountll(sample->lanes));
}

static void a_pattern_has_the_bytes_of_the_lanes_whether_new_or_known(void **state)
{
	unsigned recalled = 0;

	(void)state;
	srand(1);
	for (unsigned round = 0; round < ROUNDS; round++) {
		const struct sample sample = random_sample();
		const struct pattern *known =
			recall_pattern(&table, sample.offsets, sample.lanes, sample.size);

		if (known)
			expect_pattern(&sample, known);
		recalled += known != NULL;
		expect_pattern(&sample, recognise_pattern(&table, sample.addresses, sample.lanes,
							  sample.size));
	}
	assert_in_range(recalled, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

static void offsets_that_wrap_around_are_no_neighbours(void **state)
{
	const uint64_t addresses[MAX_LANES] = { 0, 4 };

	(void)state;
	recognise_pattern(&table, addresses, 3, 4);
	assert_non_null(recall_pattern(&table, (uint32_t[MAX_LANES]){ 100, 104 }, 3, 4));
	assert_null(recall_pattern(&table, (uint32_t[MAX_LANES]){ UINT32_MAX - 3, 0 }, 3, 4));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pattern_has_the_bytes_of_the_lanes_whether_new_or_known),
		cmocka_unit_test(offsets_that_wrap_around_are_no_neighbours),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
