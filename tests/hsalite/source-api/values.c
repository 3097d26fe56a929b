/* Variables and expressions in code built with -O0. The host's compiler says what to expect. */
#include <time.h>
#include <unistd.h>

#include "hsalite/source-api/rig.h"

#define ITEMS 8192
#define OFFSET 100

/* These evaluate the same text on the host. */
#define assert_as_in_c(expression) assert_number(#expression, expression)
#define assert_real_as_in_c(expression) assert_true(value_of(#expression).real == (expression))

static void assert_refuses(const char *expression, const char *words)
{
	hsalite_value value = { .size = sizeof(value) };

	if (hsalite_source_evaluate(source, &scope, expression, 0, &value) == HSA_STATUS_SUCCESS)
		fail_test("%s gave %s", expression, value.text);
	assert_contains(hsalite_source_error(), words);
}

static void values_are_shown_by_their_types(void **state)
{
	(void)state;
	run_to("sum", "show", OFFSET);
	assert_shown("item",
		     "{corner = {x = 5, y = {0.1, -2.5}}, colour = RED, small = -3, flags = 300, "
		     "{word = 4275878552, bytes = {152, 186, 220, 254}}, "
		     "grid = {{1, 2, 3}, {-4, 5, 6}}, label = \"a\\\"b\", is_set = true, "
		     "weight = 1e+100, big = -5000000000}");
	assert_shown("tally", "{<base> = {inherited = 4}, count = 9}");
	assert_shown("half", "0.1");
	assert_shown("*square@3", "{25, 36, 49}");
	assert_shown("square", "lds#0x14");
	assert_shown("*out@20", "{-1 <repeats 20 times>}");
	finish();
}

static void operators_give_what_c_gives(void **state)
{
	const int id = LANE, offset = OFFSET, table[] = { 10, 20, 30, 40 };
	struct record item = record_for(LANE), *pointer = &item;

	(void)state;
	run_to("sum", "show", OFFSET);
	assert_as_in_c(offset - id * 3 - 2);
	assert_as_in_c(-offset / 7 + -offset % 7);
	assert_as_in_c(item.small >> 1);
	assert_as_in_c(item.flags - 301);
	assert_as_in_c(item.word + item.word);
	assert_as_in_c(item.word >> 4 ^ ~id);
	assert_as_in_c(item.big * id + item.word);
	assert_as_in_c(1L << 40 | (id & 3));
	assert_as_in_c((unsigned char)-id + (short)70000);
	assert_as_in_c((unsigned)item.small > 5U);
	assert_as_in_c(pointer->grid[1][0] + (*pointer).bytes[3]);
	assert_as_in_c(&item.grid[1][2] - item.grid[1]);
	assert_as_in_c(*(table + 2) + table[id - 4]);
	assert_as_in_c(((struct point *)pointer)->x);
	assert_as_in_c(item.colour == RED ? GREEN : 0);
	assert_as_in_c(id >= 5 && id <= 5 && !(id != 5) && (id < 3 || id > 4));
	assert_as_in_c(item.label[1] == '"');
	assert_as_in_c(sizeof(item) + sizeof item.grid[0] + sizeof(struct point));
	assert_as_in_c((int)(item.corner.y[1] * 3));
	assert_real_as_in_c(item.corner.y[0] * 3);
	/* NOLINTNEXTLINE(bugprone-integer-division): the debugger must round as C does. */
	assert_real_as_in_c(item.corner.y[0] * 3.0 - id / 2);
	assert_real_as_in_c(-item.weight / 1e-3f);
	assert_real_as_in_c(id ? 1 : 2.5);
	assert_number("id == 0 && 1 / 0", 0);
	assert_number("id ? 3 : *(int *)0", 3);
	assert_number("square == &squares[id]", 1);
	assert_number("*(int *)lds#20 + *lds#8", 25 + 4);
	finish();
}

static void names_are_found_from_the_inside_out(void **state)
{
	static const char *const names[] = { "out",  "offset",	"offset", "squares", "id",
					     "item", "pointer", "square", "half",    "tally" };
	hsalite_value value = { .size = sizeof(value) };

	(void)state;
	assert_shown("table", "{10, 20, 30, 40}");
	assert_shown("inner::table", "{7, 8}");
	run_to("shadow", "show", OFFSET);
	assert_number("offset", -1);
	for (uint32_t i = 0; i < COUNT_OF(names); i++) {
		assert_done(hsalite_source_variable_at(source, &scope, i, 0, &value));
		assert_string_equal(value.name, names[i]);
		assert_int_equal(value.is_argument, i < 2);
	}
	assert_source(hsalite_source_variable_at(source, &scope, COUNT_OF(names), 0, &value),
		      HSA_STATUS_ERROR_INVALID_INDEX);
	assert_string_equal(value_of("&item.grid[0]").type, "short (*)[3]");
	assert_shown("threadIdx", "{x = 5, y = 0, z = 0}");
	assert_shown("blockDim", "{x = 64, y = 1, z = 1}");
	assert_true(value_of("id").is_per_lane && !value_of("id").names_lanes);
	assert_false(value_of("squares[2] + table[1] + blockIdx.x").is_per_lane);
	finish();
}

static void a_method_sees_its_members_and_references(void **state)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	hsalite_value value = { .size = sizeof(value) };

	(void)state;
	run_to("method", "show", 0);
	assert_shown("count * 100 + inherited * 10 + amount", "945");

	hsalite_backtrace backtrace = backtrace_now();

	assert_string_equal(backtrace.frames[0]->function, "counter::add");
	while (wave.pc != backtrace.frames[1]->pc) {
		assert_ok(hsalite_debug_step(session, scope.wave, PATIENCE_NS, &event));
		assert_ok(hsalite_debug_find_wave(session, scope.wave, &wave));
	}
	assert_done(hsalite_source_returned(source, &scope, backtrace.frames[0]->entry, 0, &value));
	assert_int_equal(value.integer, 9 + LANE + 4);
	finish();
}

static void an_assignment_changes_the_result_in_its_lanes(void **state)
{
	int *out = run_to("sum", "show", OFFSET);

	(void)state;
	assert_done(hsalite_source_assign(source, &scope, 1 << 5, "pointer->small = 7"));
	assert_done(hsalite_source_assign(source, &scope, 3 << 6, "offset += 1000 * id"));
	assert_done(hsalite_source_assign(source, &scope, 3 << 8, "*square = squares[id ^ 1]"));
	assert_done(hsalite_source_assign(source, &scope, 1 << 10, "half = 2.75"));
	assert_source(hsalite_source_assign(source, &scope, 3, "squares[0] = id"),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_number("item.flags", 300);
	finish();
	for (int id = 0; id < BLOCK; id++) {
		int root = id == 8 || id == 9 ? id ^ 1 : id;

		assert_int_equal(out[id], (id == 5 ? 7 : -3) + root * root + OFFSET +
						  (id == 6 || id == 7 ? 1000 * id : 0) + 13 + id +
						  (id == 10 ? 2 : 0));
	}
}

static void a_line_that_reads_lds_begins_after_the_lines_before_it(void **state)
{
	(void)state;
	run_to("exchange", "exchange", 0);
	assert_number("id", LANE ^ 1);
	assert_number("cells[5]", 1005);
	finish();
}

static double thread_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void a_condition_picks_one_of_8192_work_items_in_time(void **state)
{
	static const char condition[] =
		"out[id] + factor == 3 && id == 5000 && threadIdx.x == 5000 % 64";
	uint32_t seen = 0, hits = 0;
	double seconds = 0;
	uint64_t met;
	void *out;

	(void)state;
	assert_ok(hsalite_allocate(gpu, HSALITE_MEMORY_DEVICE, ITEMS * sizeof(int), &out));
	assert_ok(hsa_amd_memory_fill(out, 0, ITEMS));
	assert_done(hsalite_source_check(source, address_of_mark("count"), condition));
	assert_source(hsalite_source_check(source, address_of_mark("count"), "id == 1 || mine"),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
	break_at_mark("count");
	launch("count", ITEMS, out, 3);
	while (seen < ITEMS) {
		hsalite_debug_wave wave = next_stop();

		seconds -= thread_seconds();
		assert_done(hsalite_source_test(source, &scope, wave.exec, condition, &met));
		seconds += thread_seconds();
		if (met)
			assert_int_equal(wave.group[0] * BLOCK + wave.index_in_group * wave.lanes +
						 (uint32_t)__builtin_ctzll(met),
					 5000);
		hits += (uint32_t)__builtin_popcountll(met);
		seen += wave.lanes;
		assert_ok(hsalite_debug_resume(session));
	}
	assert_int_equal(hits, 1);
	print_message("the conditions took %.3f s of CPU\n", seconds);
	assert_true(seconds < 2 || under_sanitizer());
	finish();
}

static void bad_expressions_are_refused(void **state)
{
	char nested[1000] = "";
	uint64_t met;

	(void)state;
	assert_refuses("id", "stopped wave");
	run_to("sum", "show", OFFSET);
	assert_refuses("", "a value is missing");
	assert_refuses("id id", "an operator is missing");
	assert_refuses("mine", "no variable \"mine\"");
	assert_refuses("item.\x1b", "\\x1b");
	assert_refuses("item.nothing", "no member \"nothing\"");
	assert_refuses("item + 1", "not a number");
	assert_refuses("id / (id - 5)", "divides by zero");
	assert_refuses("1 << 32", "cannot shift");
	assert_refuses("*(int *)16", "0x10");
	assert_refuses("&item.small", "bit-field");
	assert_refuses("*out@0", "1 or more");
	assert_refuses("*out@0x7fffffffffffffff", "larger than any memory");
	assert_refuses("99999999999999999999", "64 bits");
	assert_refuses("bottom(1)", "cannot call");
	assert_refuses("$v999", "no register");
	assert_refuses(memset(nested, '(', sizeof(nested) - 1), "nested");
	assert_source(hsalite_source_test(source, &scope, 0xff, "1 / (id - 3)", &met),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_int_equal(met, 1 << 3);
	assert_source(hsalite_source_test(source, &scope, 1, "id = 3", &met),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
	scope.frame = 1;
	assert_refuses("id", "no frame 1");
	finish();
}

static void any_run_of_words_gives_printable_text(void **state)
{
	static const char *const words[] = {
		"id", "item", "pointer", "squares", "half",   "threadIdx", "$v1", "$pc",  "lds#",
		"0",  "-1",   "1e30",	 "'",	    "(",      ")",	   "[",	  "]",	  "*",
		"&",  "@",    "/",	 "%",	    "<<",     "?",	   ":",	  "&&",	  ".x",
		"->", "grid", "(char*)", "(void)",  "(long)", "sizeof ",   "::",  "\xff", " ",
	};
	hsalite_value value = { .size = sizeof(value) };
	unsigned seed = 1, accepted = 0;

	(void)state;
	run_to("sum", "show", OFFSET);
	for (int round = 0; round < 5000; round++) {
		char text[128], *end = text;

		for (int count = 1 + rand_r(&seed) % 6; count; count--)
			end = stpcpy(end, words[(size_t)rand_r(&seed) % COUNT_OF(words)]);

		bool is_accepted = hsalite_source_evaluate(source, &scope, text, 0, &value) ==
				   HSA_STATUS_SUCCESS;

		accepted += is_accepted;
		for (const char *at = is_accepted ? value.text : hsalite_source_error(); *at; at++)
			assert_in_range(*at, ' ', '~');
	}
	assert_true(accepted > 100);
	finish();
}

static void a_core_file_has_the_frames_and_variables(void **state)
{
	char folder[] = "/tmp/hsalite-source-XXXXXX", core[64], setting[96];

	(void)state;
	assert_non_null(mkdtemp(folder));
	snprintf(core, sizeof(core), "%s/core", folder);
	snprintf(setting, sizeof(setting), "HSALITE_CORE=%s", core);

	struct command_result result = RUN_COMMAND("env", setting, program_path("hsalite").text,
						   "run", program_code().text, "fail", "--grid",
						   "8", "--block", "8", "null", "i32:42");

	assert_exit_status(&result, 1);
	assert_ok(hsalite_debug_open_core(core, &session));
	unlink(core);
	rmdir(folder);
	assert_done(hsalite_source_open(session, &source));
	next_stop();

	hsalite_backtrace backtrace = backtrace_now();

	assert_int_equal(backtrace.count, 2);
	assert_at_mark(backtrace.frames[0]->line, "trap");
	assert_at_mark(backtrace.frames[1]->line, "fail");
	assert_number("reason", 42);
	scope.frame = 1;
	assert_shown("item.corner", "{x = 5, y = {0.1, -2.5}}");
	assert_shown("kept[threadIdx.x]@2", "{47, 48}");
	assert_shown("table", "{10, 20, 30, 40}");
	assert_int_not_equal(hsalite_source_assign(source, &scope, 1, "reason = 1"),
			     HSA_STATUS_SUCCESS);
	command_result_free(&result);
	hsalite_source_close(source);
	hsalite_debug_detach(session);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SOURCE_TEST(values_are_shown_by_their_types),
		SOURCE_TEST(operators_give_what_c_gives),
		SOURCE_TEST(names_are_found_from_the_inside_out),
		SOURCE_TEST(a_method_sees_its_members_and_references),
		SOURCE_TEST(an_assignment_changes_the_result_in_its_lanes),
		SOURCE_TEST(a_line_that_reads_lds_begins_after_the_lines_before_it),
		SOURCE_TEST(a_condition_picks_one_of_8192_work_items_in_time),
		SOURCE_TEST(bad_expressions_are_refused),
		SOURCE_TEST(any_run_of_words_gives_printable_text),
		cmocka_unit_test(a_core_file_has_the_frames_and_variables),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
