/* One session covers every GPU of the process. */
#include "hsalite/debug-api/rig.h"

static void a_stop_on_one_gpu_stops_the_other(void **state)
{
	hsalite_gpu *second;

	(void)state;
	assert_ok(hsalite_gpu_open(1, &second));
	struct gate *gate = start_spinning(gpu, module);

	launch_one(load_kernels(second), "pause", host_memory(second, sizeof(unsigned)));
	assert_int_equal(next_stop(HSALITE_STOP_TRAP).gpu.handle, hsalite_gpu_agent(second).handle);
	assert_int_equal(count_waves(), 2);
	open_gate(gate);
	assert_status(hsalite_wait(gpu, A_MOMENT_NS), HSALITE_STATUS_TIMEOUT);
	finish();
	assert_ok(hsalite_wait(second, EVENT_PATIENCE_NS));
	hsalite_gpu_close(second);
}

static void a_symbol_and_a_watchpoint_hold_on_both(void **state)
{
	hsalite_gpu *gpus[2] = { gpu };
	uint64_t breakpoint, watchpoint;

	(void)state;
	assert_ok(hsalite_debug_break_at_symbol(session, "count_up", 0, &breakpoint));
	assert_ok(hsalite_gpu_open(1, &gpus[1]));
	hsalite_module *modules[2] = { module, load_kernels(gpus[1]) };

	for (uint32_t i = 0; i < 2; i++) {
		void *counter = device_word(gpus[i]);

		assert_ok(hsalite_debug_watch(session, (uintptr_t)counter, 4, HSALITE_WATCH_WRITES,
					      &watchpoint));
		launch_one(modules[i], "count_up", counter);
		hsalite_debug_wave wave = next_stop(HSALITE_STOP_BREAKPOINT);

		assert_int_equal(wave.point, breakpoint);
		assert_int_equal(wave.gpu.handle, hsalite_gpu_agent(gpus[i]).handle);
		assert_int_equal(code_at(i).gpu.handle, wave.gpu.handle);
		assert_ok(hsalite_debug_resume(session));
		assert_int_equal(next_stop(HSALITE_STOP_WATCHPOINT).point, watchpoint);
		assert_ok(hsalite_debug_resume(session));
		assert_ok(hsalite_wait(gpus[i], EVENT_PATIENCE_NS));
	}
	hsalite_gpu_close(gpus[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		DEBUG_TEST(a_stop_on_one_gpu_stops_the_other),
		DEBUG_TEST(a_symbol_and_a_watchpoint_hold_on_both),
	};

	return RUN_DEBUG_TESTS(tests);
}
