/* Frames and the places of variables, in code that is optimised and in code that is not. */
#include "hsalite/source-api/rig.h"

#define LEVELS 2
#define MAX_CALLS 8

static bool is_optimised(void)
{
	return strstr(required_variable("HSALITE_TEST_BUILD"), "O2");
}

static uint64_t register_pair(uint32_t first)
{
	uint64_t low, high;

	assert_ok(hsalite_debug_read_register(session, scope.wave, HSALITE_REGISTER_SGPR, first, 0,
					      &low));
	assert_ok(hsalite_debug_read_register(session, scope.wave, HSALITE_REGISTER_SGPR, first + 1,
					      0, &high));
	return high << 32 | low;
}

/* Returns whether it is known. */
static bool is_right_if_known(const char *name, int expected)
{
	hsalite_value value = value_of(name);

	if (!value.is_known)
		assert_string_equal(value.text, OPTIMISED_OUT);
	else if ((int)value.integer != expected)
		fail_test("%s is %s in frame %u, and not %d", name, value.text, scope.frame,
			  expected);
	return value.is_known;
}

static void a_backtrace_goes_through_recursion_and_inlined_calls(void **state)
{
	static const char *const frames[][2] = {
		{ "bottom", "bottom" },	    { "through", "through" },	{ "descend", "last-level" },
		{ "descend", "recursion" }, { "descend", "recursion" }, { "recurse", "first-call" },
	};
	int *out = run_to("bottom", "recurse", LEVELS), result = descend(LEVELS, LANE);
	hsalite_backtrace backtrace = backtrace_now();

	(void)state;
	assert_int_equal(backtrace.count, COUNT_OF(frames));
	for (uint32_t i = 0; i < backtrace.count; i++) {
		assert_string_equal(backtrace.frames[i]->function, frames[i][0]);
		assert_at_mark(backtrace.frames[i]->line, frames[i][1]);
		assert_int_equal(backtrace.frames[i]->inlined_copy != 0, i == 1);
	}
	for (int level = 0; level <= LEVELS; level++) {
		scope.frame = 2 + (uint32_t)level;
		assert_true(is_right_if_known("level", level) || is_optimised());
		assert_true(is_right_if_known("mine", traced[level]) || is_optimised());
	}
	scope.frame = 1;
	assert_true(is_right_if_known("passed", traced[0]) || is_optimised());
	finish();
	assert_int_equal(out[LANE], result);
}

/* The calls that the wave is in, noted as it enters and leaves each function. */
struct shadow {
	uint64_t returns[MAX_CALLS];
	size_t count;
};

static void follow_wave(struct shadow *shadow, uint64_t pc)
{
	hsalite_debug_place place = { .size = sizeof(place) };

	assert_ok(hsalite_debug_locate(session, pc, &place));
	if (shadow->count && pc == shadow->returns[shadow->count - 1]) {
		shadow->count--;
	} else if (place.offset == 0) {
		assert_true(shadow->count < MAX_CALLS);
		shadow->returns[shadow->count++] = register_pair(30);
	}
}

/* Returns how many variables were known in callers. */
static unsigned compare_with_shadow(const struct shadow *shadow)
{
	hsalite_backtrace backtrace = backtrace_now();
	size_t depth = 0;
	unsigned known = 0;
	int level = LEVELS;

	for (scope.frame = backtrace.count; scope.frame--;) {
		const hsalite_frame *frame = backtrace.frames[scope.frame];

		if (frame->inlined_copy)
			continue;
		if (depth < shadow->count)
			assert_int_equal(frame->pc, shadow->returns[depth]);

		bool is_caller = depth++ < shadow->count;

		if (!strcmp(frame->function, "roomy") && is_caller)
			assert_true(is_right_if_known("carried", LANE) || is_optimised());
		if (strcmp(frame->function, "descend") != 0)
			continue;

		bool is_known = is_right_if_known("level", level);

		assert_true(is_known || !is_caller || is_optimised());
		known += is_known && is_caller;
		known += is_right_if_known("carried", level == LEVELS ? LANE : traced[level + 1]) &&
			 is_caller;
		known += is_caller && is_right_if_known("mine", traced[level]);
		level--;
	}
	assert_int_equal(depth, shadow->count + 1);
	return known;
}

static void step_through(const char *kernel, const char *first_function)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	struct shadow shadow = { .count = 0 };
	unsigned known = 0, deepest = 0;
	uint64_t point;

	descend(LEVELS, LANE);
	assert_ok(hsalite_debug_break_at_symbol(session, first_function, 0, &point));
	launch(kernel, 8, host_memory(gpu, BLOCK * sizeof(int)), LEVELS);

	hsalite_debug_wave wave = next_stop();

	assert_ok(hsalite_debug_remove(session, point));
	for (follow_wave(&shadow, wave.pc); shadow.count; follow_wave(&shadow, wave.pc)) {
		known += compare_with_shadow(&shadow);
		deepest = shadow.count > deepest ? (unsigned)shadow.count : deepest;
		assert_ok(hsalite_debug_step(session, wave.id, PATIENCE_NS, &event));
		assert_ok(hsalite_debug_find_wave(session, wave.id, &wave));
	}
	assert_true(deepest >= LEVELS + 2);
	assert_true(known > 0);
	finish();
}

static void frames_and_arguments_are_right_at_every_instruction(void **state)
{
	(void)state;
	step_through("recurse", "_Z7descendii");
}

static void so_they_are_below_a_large_aligned_frame(void **state)
{
	(void)state;
	step_through("recurse_with_room", "_Z5roomyii");
}

static void shared_variables_are_where_the_kernel_has_them(void **state)
{
	static const char *const addresses[] = { "&one", "&zebra", "&ant",   "&longer_name",
						 "&two", "&eight", "&twelve" };
	uint64_t *out = host_memory(gpu, COUNT_OF(addresses) * sizeof(*out));

	(void)state;
	launch("place", 8, out, 0);
	next_stop();
	for (size_t i = 0; i < COUNT_OF(addresses); i++) {
		if (strstr(required_variable("HSALITE_TEST_BUILD"), "clang-15"))
			assert_shown(addresses[i] + 1, OPTIMISED_OUT); /* its order is not known */
		else
			assert_number(addresses[i], out[i]);
	}
	assert_shown("anywhere", OPTIMISED_OUT); /* this kernel does not have it */
	finish();
}

static void a_shared_variable_outside_the_kernel_is_right_or_unknown(void **state)
{
	uint64_t *out = host_memory(gpu, 2 * sizeof(*out));

	(void)state;
	launch("place_others", 8, out, 0);
	next_stop();

	hsalite_value value = value_of("anywhere");

	if (value.is_in_memory)
		assert_int_equal(value.address, (uint32_t)out[0]);
	else
		assert_string_equal(value.text, OPTIMISED_OUT);
	finish();
}

static void a_line_that_is_only_an_inlined_call_has_an_address(void **state)
{
	(void)state;
	run_to("barrier", "show", 0);

	hsalite_backtrace backtrace = backtrace_now();

	assert_at_mark(backtrace.frames[backtrace.first_of_user]->line, "barrier");
	assert_string_equal(backtrace.frames[backtrace.first_of_user]->function, "show");
	finish();
}

static void a_lost_return_address_cuts_the_backtrace_short(void **state)
{
	hsalite_backtrace backtrace = { .size = sizeof(backtrace) };
	uint64_t point;

	(void)state;
	assert_ok(hsalite_debug_break_at_symbol(session, "_Z6bottomi", 0, &point));
	launch("recurse", 8, host_memory(gpu, BLOCK * sizeof(int)), 0);
	next_stop();
	assert_done(hsalite_source_assign(source, &scope, 1, "$s30 += 4"));
	assert_done(hsalite_source_backtrace(source, scope.wave, &backtrace));
	assert_int_equal(backtrace.count, 1);
	assert_contains(backtrace.cut_short, "return address");
	assert_done(hsalite_source_assign(source, &scope, 1, "$s30 -= 4"));
	finish();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SOURCE_TEST(a_backtrace_goes_through_recursion_and_inlined_calls),
		SOURCE_TEST(frames_and_arguments_are_right_at_every_instruction),
		SOURCE_TEST(so_they_are_below_a_large_aligned_frame),
		SOURCE_TEST(shared_variables_are_where_the_kernel_has_them),
		SOURCE_TEST(a_shared_variable_outside_the_kernel_is_right_or_unknown),
		SOURCE_TEST(a_line_that_is_only_an_inlined_call_has_an_address),
		SOURCE_TEST(a_lost_return_address_cuts_the_backtrace_short),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
