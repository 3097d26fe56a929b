/*
 * A target as a quick test that needs no libFuzzer: its seeds, and a fixed series of damaged
 * copies. Usage: fuzz-TARGET SEED_FOLDER
 */
#include <glob.h>
#include <limits.h>

#include "../loader/files.h"
#include "target.h"

#define ROUNDS 10000
#define MAX_CHANGES 8
#define HEADER_SIZE 64

static glob_t seeds;

static void what_our_own_builds_produce_is_accepted(void **state)
{
	(void)state;
	for (size_t i = 0; i < seeds.gl_pathc; i++) {
		struct file seed = read_file(seeds.gl_pathv[i]);

		if (!check_guarded(fuzz_target, seed.bytes, seed.size, 0))
			fail_msg("%s is refused", seeds.gl_pathv[i]);
	}
}

/* Writes a random byte, or a number of the kind that breaks range checks. Headers get more. */
static void mutate(struct file file, unsigned *random)
{
	const uint64_t extremes[] = { 0, 1, UINT64_MAX, INT64_MAX, UINT32_MAX, file.size };
	size_t offset = rand_r(random) % (file.size - sizeof(uint64_t));
	size_t width = (size_t)1 << rand_r(random) % 4;

	if (rand_r(random) % 8 == 0)
		offset %= HEADER_SIZE;
	if (width == 1)
		file.bytes[offset] = rand_r(random);
	else
		memcpy(file.bytes + offset / width * width,
		       &extremes[rand_r(random) % COUNT_OF(extremes)], width);
}

static void damaged_input_is_refused_or_keeps_every_promise(void **state)
{
	unsigned accepted = 0, random = 1;

	(void)state;
	for (unsigned round = 0; round < ROUNDS; round++) {
		struct file file = read_file(seeds.gl_pathv[round % seeds.gl_pathc]);

		for (int changes = 1 + rand_r(&random) % MAX_CHANGES; changes > 0; changes--)
			mutate(file, &random);
		if (rand_r(&random) % 16 == 0)
			file.size = rand_r(&random) % file.size;
		accepted += check_guarded(fuzz_target, file.bytes, file.size, round % 3);
	}
	/* Damage that is always refused, or never, would reach little of the parser. */
	assert_in_range(accepted, ROUNDS / 50, ROUNDS - ROUNDS / 50);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_our_own_builds_produce_is_accepted),
		cmocka_unit_test(damaged_input_is_refused_or_keeps_every_promise),
	};
	char pattern[PATH_MAX];

	snprintf(pattern, sizeof(pattern), "%s/*", argc == 2 ? argv[1] : "");
	if (argc != 2 || argv[1][0] != '/' || glob(pattern, 0, NULL, &seeds) != 0) {
		fprintf(stderr, "%s: give the absolute path of a folder of seeds\n", argv[0]);
		return 2;
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
