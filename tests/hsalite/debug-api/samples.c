/* debug-samples FOLDER: what the tracer and the profiler print, against llvm-objdump's listing. */
#include <stdio.h>
#include <string.h>

#include "hsalite/debug-api/listing.h"
#include "hsalite/launch/fixture.h"

static const char *folder;
static struct path kernel;

static struct command_result run_sample(const char *name, const char *function, const char *number)
{
	char program[PATH_MAX];

	snprintf(program, sizeof(program), "%s/%s", folder, name);
	return RUN_COMMAND(program, kernel.text, function, number);
}

static bool is_branch(const struct instruction *instruction)
{
	return begins_with(instruction->text, "s_cbranch") ||
	       begins_with(instruction->text, "s_branch");
}

/* The operand counts words from the next instruction. */
static uint64_t target_of(const struct instruction *branch)
{
	return branch[1].address + 4 * (int64_t)(int16_t)strtol(strchr(branch->text, ' '), NULL, 0);
}

/* Only the hot loop multiplies. */
static const struct instruction *multiplication(void)
{
	const struct instruction *at = find_instruction("hot_loop", "");

	while (!begins_with(at->text, "v_mul") && !begins_with(at->text, "v_mad"))
		assert_true(++at < last_instruction("hot_loop"));
	return at;
}

static void the_trace_is_a_path_through_the_listing_with_every_round(void **state)
{
	struct command_result result = run_sample("trace", "hot_loop", "5");
	const struct instruction *last = NULL;
	unsigned rounds = 0;

	(void)state;
	assert_exit_status(&result, 0);
	for (char *rest = result.out, *line; (line = strsep(&rest, "\n")) && *line;) {
		const struct instruction *at = instruction_at(strtoull(line, &line, 16));

		assert_int_equal(strtoul(line, &line, 16), at->first_word);
		assert_string_equal(line, "  exec 00000000ffffffff");
		if (!last)
			assert_ptr_equal(at, find_instruction("hot_loop", ""));
		else if (!is_branch(last) || at->address != target_of(last))
			assert_ptr_equal(at, last + 1);
		rounds += at == multiplication();
		last = at;
	}
	assert_int_equal(rounds, 5);
	assert_true(last >= last_instruction("hot_loop"));
	command_result_free(&result);
}

static void the_profile_finds_the_hot_loop(void **state)
{
	struct command_result result = run_sample("profile", "hot_loop", "1000000");
	const struct instruction *back = multiplication();
	double in_loop = 0;

	(void)state;
	assert_exit_status(&result, 0);
	while (!is_branch(back))
		back++;
	assert_true(target_of(back) <= multiplication()->address);
	for (char *rest = result.out, *line; (line = strsep(&rest, "\n")) && strchr(line, '%');) {
		uint64_t address = instruction_at(strtoull(line, &line, 16))->address;

		if (address >= target_of(back) && address <= back->address)
			in_loop += strtod(line, NULL);
	}
	/* On a busy machine, some samples come before the waves have got there. */
	assert_in_range((unsigned)in_loop, 50, 101);
	command_result_free(&result);
}

static void both_say_why_they_cannot_run(void **state)
{
	const char *const names[] = { "trace", "profile" };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct command_result result = run_sample(names[i], "cold_loop", "1");

		assert_exit_status(&result, 1);
		assert_contains(result.err, in_profile("linux-6.1") ? "Linux" : "cold_loop");
		command_result_free(&result);
	}
}

static int list_kernel(void **state)
{
	(void)state;
	kernel = kernel_path(required_variable("HSALITE_TEST_TARGET"), "debug-hot_loop");
	read_listing(kernel.text);
	return 0;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest refusals[] = { cmocka_unit_test(both_say_why_they_cannot_run) };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_trace_is_a_path_through_the_listing_with_every_round),
		cmocka_unit_test(the_profile_finds_the_hot_loop),
		cmocka_unit_test(both_say_why_they_cannot_run),
	};

	folder = argv[argc - 1];
	if (in_profile("linux-6.1"))
		return cmocka_run_group_tests(refusals, list_kernel, NULL);
	return cmocka_run_group_tests(tests, list_kernel, NULL);
}
