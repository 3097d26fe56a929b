/* The cost of one stop, breakpoint, step or look-up, however many there are. */
#include <hsalite/debug.h>
#include <stdio.h>
#include <unistd.h>

#include "hsalite/growth/level.h"
#include "hsalite/launch/fixture.h"

#define WAVE_SIZE 64

static hsalite_debug *session;
static hsalite_gpu *gpu;

static int attach(void **state)
{
	(void)state;
	assert_ok(hsalite_debug_attach(&session));
	assert_ok(hsalite_gpu_open(0, &gpu));
	return 0;
}

static int detach(void **state)
{
	(void)state;
	hsalite_debug_detach(session);
	hsalite_gpu_close(gpu);
	return 0;
}

#define DEBUG_TEST(test) cmocka_unit_test_setup_teardown(test, attach, detach)

static hsalite_module *load(const char *name)
{
	hsalite_module *module;

	assert_ok(hsalite_module_load_file(
		gpu, kernel_path(required_variable("HSALITE_TEST_TARGET"), name).text, &module));
	return module;
}

static hsalite_debug_code code_at(uint32_t index)
{
	hsalite_debug_code code = { .size = sizeof(code) };

	assert_ok(hsalite_debug_code_at(session, index, &code));
	return code;
}

static uint64_t next_stopped_wave(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };

	do
		assert_ok(hsalite_debug_wait(session, PATIENCE_NS, &event));
	while (event.kind != HSALITE_EVENT_WAVE_STOPPED);
	return event.wave;
}

static void launch_waves(hsalite_module *module, const char *kernel, unsigned count)
{
	assert_ok(hsalite_launch(kernel_of(module, kernel),
				 OPTIONS(.grid = { count * WAVE_SIZE }, .block = { WAVE_SIZE }),
				 NULL, 0));
}

static void finish(void)
{
	assert_ok(hsalite_debug_resume(session));
	assert_ok(hsalite_wait(gpu, PATIENCE_NS));
}

/* Returns once that many waves have stopped, each with an event that nobody has taken. */
static void await_stops(unsigned count)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };

	for (unsigned stopped = 0; stopped < count;) {
		assert_ok(hsalite_debug_resume(session));
		assert_ok(hsalite_debug_stop(session, NULL));
		for (stopped = 0;
		     hsalite_debug_wave_at(session, stopped, &wave) == HSA_STATUS_SUCCESS &&
		     wave.reason == HSALITE_STOP_TRAP;)
			stopped++;
	}
}

/*
 * A tenth of the events are taken in their order, and the rest go with their waves, newest first.
 */
static double time_stops(void *module, unsigned count)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };

	launch_waves(module, "pause", count);
	await_stops(count);

	double start = cpu_seconds();

	for (unsigned i = 0; i < count / 10; i++)
		assert_ok(hsalite_debug_find_wave(session, next_stopped_wave(), &wave));
	for (unsigned i = count; i--;) {
		assert_ok(hsalite_debug_wave_at(session, i, &wave));
		assert_ok(hsalite_debug_kill(session, wave.id));
	}

	double time = cpu_seconds() - start;

	finish();
	return time;
}

/* The loop that a simple debugger has. */
static double time_resumes(void *module, unsigned count)
{
	launch_waves(module, "pause", count);
	await_stops(count);

	double start = cpu_seconds();

	for (unsigned i = 0; i < count - 1; i++) {
		next_stopped_wave();
		assert_ok(hsalite_debug_resume(session));
	}

	double time = cpu_seconds() - start;

	next_stopped_wave();
	finish();
	return time;
}

static void a_resume_after_each_event_costs_the_same_among_many(void **state)
{
	(void)state;
	assert_level(time_resumes, load("growth-1"), 100);
}

static void a_stopped_wave_costs_the_same_among_many(void **state)
{
	(void)state;
	assert_level(time_stops, load("growth-1"), 800);
}

/* The wave stops at the first instruction of `straight`, which has 10,000. */
static hsalite_debug_wave stop_in_straight(hsalite_module *module)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	uint64_t point;

	assert_ok(hsalite_debug_break_at_symbol(session, "straight", 0, &point));
	launch_waves(module, "straight", 1);
	assert_ok(hsalite_debug_find_wave(session, next_stopped_wave(), &wave));
	assert_ok(hsalite_debug_remove(session, point));
	return wave;
}

static double time_steps(void *module, unsigned count)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	uint64_t wave = stop_in_straight(module).id;
	double start = cpu_seconds();

	for (unsigned i = 0; i < count; i++)
		assert_ok(hsalite_debug_step(session, wave, PATIENCE_NS, &event));

	double time = cpu_seconds() - start;

	finish();
	return time;
}

static void a_step_costs_the_same_after_many(void **state)
{
	(void)state;
	assert_level(time_steps, load("growth-1"), 30);
}

/*
 * Setting and removing wait for the GPU, so what is timed is a look at the wave that has hit one.
 */
static double time_breakpoints(void *module, unsigned count)
{
	hsalite_debug_wave wave = stop_in_straight(module);
	uint64_t *points = test_calloc(count, sizeof(*points));

	for (unsigned i = 0; i < count; i++)
		assert_ok(hsalite_debug_break_at(session, wave.pc + 4 * i, &points[i]));

	double start = cpu_seconds();

	for (unsigned i = 0; i < count; i++) {
		assert_ok(hsalite_debug_find_wave(session, wave.id, &wave));
		assert_int_equal(wave.point, points[0]);
	}

	double time = cpu_seconds() - start;

	for (unsigned i = 0; i < count; i++)
		assert_ok(hsalite_debug_remove(session, points[i]));
	test_free(points);
	finish();
	return time;
}

static void a_breakpoint_costs_the_same_among_many(void **state)
{
	(void)state;
	assert_level(time_breakpoints, load("growth-1"), 300);
}

/* Two look-ups for every twenty kernels: of a name that no function has, and of the last code. */
static double time_functions(void *unused, unsigned count)
{
	hsalite_debug_place place = { .size = sizeof(place) };
	char file[32];
	uint64_t point;

	(void)unused;
	snprintf(file, sizeof(file), "growth-%u", count * 20);

	hsalite_module *module = load(file);
	uint64_t address = stop_in_straight(module).pc;
	double start = cpu_seconds();

	for (unsigned i = 0; i < count; i++) {
		assert_ok(hsalite_debug_break_at_symbol(session, "absent", 0, &point));
		assert_ok(hsalite_debug_remove(session, point));
		assert_ok(hsalite_debug_locate(session, address, &place));
		assert_string_equal(place.symbol, "straight");
	}

	double time = cpu_seconds() - start;

	finish();
	hsalite_module_unload(module);
	return time;
}

static void finding_a_function_costs_the_same_among_many(void **state)
{
	(void)state;
	assert_level(time_functions, NULL, 100);
}

static double time_listing(void *unused, unsigned count)
{
	hsalite_module **modules = test_calloc(count, sizeof(hsalite_module *));

	(void)unused;
	for (unsigned i = 0; i < count; i++)
		modules[i] = load("growth-tiny");

	uint64_t first = code_at(0).id;
	double start = cpu_seconds();

	for (unsigned i = 0; i < count; i++)
		assert_int_equal(code_at(i).id, first + i);

	double time = cpu_seconds() - start;

	/* An index counts only what is still loaded, whichever index was asked for before. */
	assert_int_equal(code_at(1).id, first + 1);
	hsalite_module_unload(modules[0]);
	assert_int_equal(code_at(1).id, first + 2);
	for (unsigned i = 1; i < count; i++)
		hsalite_module_unload(modules[i]);
	test_free(modules);
	return time;
}

static void listing_a_code_object_costs_the_same_among_many(void **state)
{
	(void)state;
	assert_level(time_listing, NULL, 100);
}

static void a_resume_takes_effect_although_events_are_left(void **state)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	double deadline = seconds_now() + PATIENCE_NS / 1e9;
	volatile unsigned *passed = host_memory(gpu, sizeof(*passed));

	(void)state;
	*passed = 0;
	assert_ok(LAUNCH(kernel_of(load("growth-pause"), "pause_and_count"),
			 OPTIONS(.grid = { 2 * WAVE_SIZE }, .block = { WAVE_SIZE }),
			 ARGUMENT(passed)));
	await_stops(2);
	next_stopped_wave();
	assert_ok(hsalite_debug_resume(session));
	assert_status(hsalite_debug_wave_at(session, 0, &wave), HSA_STATUS_ERROR_INVALID_INDEX);
	while (*passed < WAVE_SIZE) {
		assert_true(seconds_now() < deadline);
		usleep(1000);
	}
	next_stopped_wave();
	assert_int_equal(*passed, WAVE_SIZE);
	finish();
	assert_int_equal(*passed, 2 * WAVE_SIZE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		DEBUG_TEST(a_stopped_wave_costs_the_same_among_many),
		DEBUG_TEST(a_resume_after_each_event_costs_the_same_among_many),
		DEBUG_TEST(a_step_costs_the_same_after_many),
		DEBUG_TEST(a_breakpoint_costs_the_same_among_many),
		DEBUG_TEST(finding_a_function_costs_the_same_among_many),
		DEBUG_TEST(a_resume_takes_effect_although_events_are_left),
		DEBUG_TEST(listing_a_code_object_costs_the_same_among_many),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
