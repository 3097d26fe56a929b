/* Waves that stop by themselves: traps, watchpoints, and the fatal reasons. */
#include <unistd.h>

#include "hsalite/debug-api/rig.h"

#define WATCHPOINTS 4
#define BLOCK_WORDS 64 /* far enough apart for no watchpoint to cover two */

static uint64_t watch(const unsigned *word, hsalite_watch_kind kind)
{
	uint64_t point;

	assert_ok(hsalite_debug_watch(session, (uintptr_t)word, sizeof(*word), kind, &point));
	return point;
}

static void launch_copy(void *to, void *from)
{
	assert_ok(LAUNCH(kernel_of(module, "copy_word"), NULL, ARGUMENT(to), ARGUMENT(from)));
}

static void a_trap_that_is_no_abort_stops_the_wave_after_it(void **state)
{
	const char *const kernels[] = { "pause", "trap_seven" };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(kernels); i++) {
		unsigned *out = host_memory(gpu, sizeof(*out));

		launch_one(module, kernels[i], out);
		hsalite_debug_wave wave = next_stop(HSALITE_STOP_TRAP);

		assert_int_equal(wave.pc, address_of(kernels[i], "s_trap") + 4);
		assert_int_equal(wave.point, 0);
		assert_int_equal(*out, 0);
		finish();
		assert_int_equal(*out, 1);
	}
}

static void a_trap_under_a_breakpoint_or_a_step_is_still_reported(void **state)
{
	uint64_t pause = address_of("pause", "s_trap"), give_up = address_of("give_up", "s_trap 2");

	(void)state;
	break_at(pause);
	break_at(give_up);
	launch_one(module, "pause", device_word(gpu));
	next_stop(HSALITE_STOP_BREAKPOINT);
	assert_ok(hsalite_debug_resume(session));
	assert_int_equal(next_stop(HSALITE_STOP_TRAP).pc, pause + 4);
	finish();

	launch_one(module, "give_up", NULL);
	hsalite_debug_event event = step(next_stop(HSALITE_STOP_BREAKPOINT).id);

	assert_int_equal(wave_of(event.wave).reason, HSALITE_STOP_ABORT);
	assert_int_equal(wave_of(event.wave).pc, give_up);
	assert_refused(hsalite_debug_step(session, event.wave, 0, &event));
	assert_ok(hsalite_debug_kill(session, event.wave));
	finish();
}

static void a_store_under_a_breakpoint_still_hits_its_watchpoint(void **state)
{
	const struct instruction *store = find_instruction("copy_word", "flat_store");
	unsigned *to = host_memory(gpu, sizeof(*to));
	uint64_t point = watch(to, HSALITE_WATCH_WRITES);

	(void)state;
	break_at(code.load_delta + store[0].address);
	break_at(code.load_delta + store[1].address);
	launch_copy(to, device_word(gpu));
	next_stop(HSALITE_STOP_BREAKPOINT);
	assert_ok(hsalite_debug_resume(session));
	assert_int_equal(next_stop(HSALITE_STOP_WATCHPOINT).point, point);
	assert_ok(hsalite_debug_resume(session));
	assert_int_equal(next_stop(HSALITE_STOP_BREAKPOINT).pc, code.load_delta + store[1].address);
	finish();
}

static void a_watchpoint_stops_only_its_kind_of_access(void **state)
{
	unsigned *from = host_memory(gpu, 2 * BLOCK_WORDS * sizeof(*from)),
		 *to = from + BLOCK_WORDS;
	const struct {
		unsigned *word;
		hsalite_watch_kind kind;
		bool stops;
	} cases[] = {
		{ to, HSALITE_WATCH_WRITES, true }, { from, HSALITE_WATCH_WRITES, false },
		{ to, HSALITE_WATCH_READS, false }, { from, HSALITE_WATCH_READS, true },
		{ to, HSALITE_WATCH_ALL, true },    { from, HSALITE_WATCH_ALL, true },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		uint64_t point = watch(cases[i].word, cases[i].kind);

		*from = 100 + i;
		launch_copy(to, from);
		if (cases[i].stops) {
			hsalite_debug_wave wave = next_stop(HSALITE_STOP_WATCHPOINT);

			assert_int_equal(wave.point, point);
			assert_int_equal(wave.pc > address_of("copy_word", MARK),
					 cases[i].word == to);
			assert_ok(hsalite_debug_resume(session));
		}
		assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
		assert_int_equal(*to, 100 + i);
		assert_ok(hsalite_debug_remove(session, point));
	}
}

static void each_of_four_watchpoints_sees_an_atomic_in_vram(void **state)
{
	uint64_t points[WATCHPOINTS], fifth;
	unsigned *words;

	(void)state;
	assert_ok(hsalite_allocate(gpu, HSALITE_MEMORY_DEVICE, 4096, (void **)&words));
	for (size_t i = 0; i < WATCHPOINTS; i++)
		points[i] = watch(&words[i * BLOCK_WORDS], HSALITE_WATCH_WRITES);
	assert_refused(hsalite_debug_watch(session, (uintptr_t)&words[WATCHPOINTS * BLOCK_WORDS], 4,
					   HSALITE_WATCH_WRITES, &fifth));
	for (size_t i = 0; i < WATCHPOINTS; i++) {
		launch_one(module, "count_up", &words[i * BLOCK_WORDS]);
		assert_int_equal(next_stop(HSALITE_STOP_WATCHPOINT).point, points[i]);
		finish();
	}
	assert_ok(hsalite_debug_remove(session, points[0]));
	launch_one(module, "count_up", words);
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
}

static void a_watchpoint_covers_a_range_that_crosses_blocks(void **state)
{
	unsigned *words = host_memory(gpu, 4096);
	uint64_t point;

	(void)state;
	assert_ok(hsalite_debug_watch(session, (uintptr_t)&words[15], 8, HSALITE_WATCH_WRITES,
				      &point));
	for (size_t i = 15; i <= 16; i++) {
		launch_copy(&words[i], &words[512]);
		assert_int_equal(next_stop(HSALITE_STOP_WATCHPOINT).point, point);
		finish();
	}
}

static void a_watchpoint_holds_for_a_wave_that_is_already_running(void **state)
{
	struct gate *gate = start_spinning(gpu, module);
	uint64_t point = watch(&gate->is_open, HSALITE_WATCH_READS);

	(void)state;
	assert_int_equal(next_stop(HSALITE_STOP_WATCHPOINT).point, point);
	assert_ok(hsalite_debug_remove(session, point));
	open_gate(gate);
	finish();
}

static void watchpoints_that_make_no_sense_are_refused(void **state)
{
	uint64_t address = (uintptr_t)host_memory(gpu, 4), point;

	(void)state;
	assert_refused(hsalite_debug_watch(session, address, 0, HSALITE_WATCH_ALL, &point));
	assert_refused(
		hsalite_debug_watch(session, address, UINT64_MAX, HSALITE_WATCH_ALL, &point));
	assert_refused(hsalite_debug_watch(session, address, 4, (hsalite_watch_kind)99, &point));
}

/* The statuses are those that ROCr gives a queue's callback. */
/* TRAP_CTRL[2], which a kernel cannot set. */
static void enable_division_errors_on_gfx12(void)
{
	uint64_t id = next_stop(HSALITE_STOP_TRAP).id;
	uint64_t enables = read_register(id, HSALITE_REGISTER_TRAP_CTRL, 0, 0);

	assert_ok(hsalite_debug_write_register(session, id, HSALITE_REGISTER_TRAP_CTRL, 0, 0,
					       enables | 1 << 2));
	assert_ok(hsalite_debug_resume(session));
}

static void the_runtime_learns_of_a_fatal_stop_only_at_the_resume(void **state)
{
	const struct {
		const char *kernel;
		hsalite_stop_reason reason;
		int status;
	} cases[] = {
		{ "give_up", HSALITE_STOP_ABORT, HSA_STATUS_ERROR_EXCEPTION },
		{ "divide_by_zero", HSALITE_STOP_MATH_ERROR, HSA_STATUS_ERROR_EXCEPTION },
		{ "run_nonsense", HSALITE_STOP_ILLEGAL_INSTRUCTION,
		  HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION },
		{ "leave_the_apertures", HSALITE_STOP_APERTURE_VIOLATION,
		  HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION },
	};
	unsigned *out = host_memory(gpu, sizeof(*out));

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		launch_one(module, cases[i].kernel, out);
		if (cases[i].reason == HSALITE_STOP_MATH_ERROR && is_gfx12())
			enable_division_errors_on_gfx12();
		hsalite_debug_wave wave = next_stop(cases[i].reason);

		assert_int_equal(wave.kernel_entry, address_of(cases[i].kernel, ""));
		if (wave.reason == HSALITE_STOP_ABORT)
			assert_int_equal(wave.pc, address_of("give_up", "s_trap 2"));
		assert_status(hsalite_wait(gpu, A_MOMENT_NS), HSALITE_STATUS_TIMEOUT);
		assert_ok(hsalite_debug_resume(session));
		assert_status(hsalite_wait(gpu, EVENT_PATIENCE_NS), cases[i].status);
		assert_message(cases[i].kernel);
		assert_no_event();
	}
}

static void a_fatal_wave_that_is_killed_is_not_reported(void **state)
{
	(void)state;
	launch_one(module, "give_up", NULL);
	assert_ok(hsalite_debug_kill(session, next_stop(HSALITE_STOP_ABORT).id));
	finish();
}

/* The driver may hear of the stop only after the session has ended. */
static void detaching_right_after_a_kill_reports_nothing(void **state)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	double deadline = seconds_now() + EVENT_PATIENCE_NS / 1e9;

	(void)state;
	launch_one(module, "give_up", NULL);
	do {
		assert_true(seconds_now() < deadline);
		assert_ok(hsalite_debug_resume(session));
		usleep(100);
		assert_ok(hsalite_debug_stop(session, NULL));
	} while (hsalite_debug_wave_at(session, 0, &wave) || wave.reason != HSALITE_STOP_ABORT);
	assert_ok(hsalite_debug_kill(session, wave.id));
	hsalite_debug_detach(session);
	session = NULL;
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
	launch_one(module, "count_up", device_word(gpu));
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
}

static void detaching_passes_a_fatal_stop_on(void **state)
{
	(void)state;
	launch_one(module, "give_up", NULL);
	next_stop(HSALITE_STOP_ABORT);
	hsalite_debug_detach(session);
	session = NULL;
	assert_status(hsalite_wait(gpu, EVENT_PATIENCE_NS), HSA_STATUS_ERROR_EXCEPTION);
}

/* Last, since the process cannot use the GPU afterwards. The two events come in either order. */
static void a_memory_fault_shows_its_wave_and_then_reaches_the_runtime(void **state)
{
	bool has_faulted = false, has_stopped = false;

	(void)state;
	launch_one(module, "load_from_nowhere", host_memory(gpu, sizeof(unsigned)));
	hsalite_debug_event event = next_event();

	do {
		has_faulted |= event.kind == HSALITE_EVENT_MEMORY_FAULT;
		has_stopped |= event.kind == HSALITE_EVENT_WAVE_STOPPED;
		assert_int_equal(event.gpu.handle, hsalite_gpu_agent(gpu).handle);
		if (event.kind == HSALITE_EVENT_WAVE_STOPPED)
			assert_int_equal(wave_of(event.wave).reason, HSALITE_STOP_MEMORY_FAULT);
	} while (hsalite_debug_wait(session, has_faulted ? 0 : EVENT_PATIENCE_NS, &event) ==
		 HSA_STATUS_SUCCESS);
	assert_true(has_faulted);
	assert_true(has_stopped);
	assert_status(hsalite_wait(gpu, A_MOMENT_NS), HSALITE_STATUS_TIMEOUT);
	assert_ok(hsalite_debug_resume(session));
	assert_status(hsalite_wait(gpu, EVENT_PATIENCE_NS), HSA_STATUS_ERROR_MEMORY_FAULT);
	assert_message("0x7000");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		DEBUG_TEST(a_trap_that_is_no_abort_stops_the_wave_after_it),
		DEBUG_TEST(a_trap_under_a_breakpoint_or_a_step_is_still_reported),
		DEBUG_TEST(a_store_under_a_breakpoint_still_hits_its_watchpoint),
		DEBUG_TEST(a_watchpoint_stops_only_its_kind_of_access),
		DEBUG_TEST(each_of_four_watchpoints_sees_an_atomic_in_vram),
		DEBUG_TEST(a_watchpoint_covers_a_range_that_crosses_blocks),
		DEBUG_TEST(a_watchpoint_holds_for_a_wave_that_is_already_running),
		DEBUG_TEST(watchpoints_that_make_no_sense_are_refused),
		DEBUG_TEST(the_runtime_learns_of_a_fatal_stop_only_at_the_resume),
		DEBUG_TEST(a_fatal_wave_that_is_killed_is_not_reported),
		DEBUG_TEST(detaching_right_after_a_kill_reports_nothing),
		DEBUG_TEST(detaching_passes_a_fatal_stop_on),
		DEBUG_TEST(a_memory_fault_shows_its_wave_and_then_reaches_the_runtime),
	};

	return RUN_DEBUG_TESTS(tests);
}
