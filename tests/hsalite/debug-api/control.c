/* Breakpoints, steps, stops and kills. None but a kill may change what a kernel computes. */
#include "hsalite/debug-api/rig.h"

#define ROUNDS 3
#define MAX_WAVES_IN_GROUP (EXCHANGE_BLOCK / 32)

static void assert_called_in_a_loop(const unsigned *out, unsigned groups)
{
	for (unsigned i = 0; i < groups * EXCHANGE_BLOCK; i++)
		assert_int_equal(out[i], 27 * i + 13); /* three rounds of 3 * value + 1 */
}

/* Resumes from exactly so many hits, after which the launch must end. */
static void pass_breakpoint(uint64_t point, uint64_t address, unsigned hits)
{
	for (unsigned i = 0; i < hits; i++) {
		if (i)
			assert_ok(hsalite_debug_resume(session));
		hsalite_debug_wave wave = next_stop(HSALITE_STOP_BREAKPOINT);

		assert_int_equal(wave.point, point);
		assert_int_equal(wave.pc, address);
	}
	finish();
}

static void every_wave_of_every_group_hits_a_breakpoint_once(void **state)
{
	uint64_t ids[2][3][2][MAX_WAVES_IN_GROUP] = { 0 }, all_ids = 0;
	unsigned *out = host_memory(gpu, EXCHANGE_ROW(0, 2) * sizeof(unsigned));
	unsigned traced = NOBODY;

	(void)state;
	break_at(address_of("exchange", ""));
	assert_ok(LAUNCH(kernel_of(module, "exchange"),
			 OPTIONS(.grid = { 2 * EXCHANGE_BLOCK, 3, 2 }, .block = { EXCHANGE_BLOCK }),
			 ARGUMENT(out), ARGUMENT(traced)));
	for (unsigned i = 0; i < 2 * 3 * 2 * EXCHANGE_BLOCK / lanes; i++) {
		if (i)
			assert_ok(hsalite_debug_resume(session));
		hsalite_debug_wave wave = next_stop(HSALITE_STOP_BREAKPOINT);

		assert_true(wave.group[0] < 2 && wave.group[1] < 3 && wave.group[2] < 2);
		assert_true(wave.index_in_group < EXCHANGE_BLOCK / lanes);
		uint64_t *id =
			&ids[wave.group[0]][wave.group[1]][wave.group[2]][wave.index_in_group];

		assert_int_equal(*id, 0);
		*id = wave.id;
		assert_in_range(wave.id, 1, 63);
		assert_false(all_ids >> wave.id & 1);
		all_ids |= UINT64_C(1) << wave.id;
	}
	finish();
	for (unsigned row = 0; row < 3 * 2; row++)
		assert_exchanged(out + EXCHANGE_ROW(row, 0), 2);
}

/* Each of these reads or writes the PC, waits for other waves or ends its own. */
static void a_breakpoint_works_on_any_kind_of_instruction(void **state)
{
	const struct {
		const char *function, *instruction;
		unsigned hits_per_wave;
	} cases[] = {
		{ "call_in_a_loop", "s_cbranch", ROUNDS },
		{ "call_in_a_loop", "s_swappc_b64", ROUNDS },
		{ "triple", "s_setpc_b64", ROUNDS },
		{ "call_in_a_loop", "s_barrier", 1 },
		{ "call_in_a_loop", last_instruction("call_in_a_loop")->text, 1 },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		uint64_t address = address_of(cases[i].function, cases[i].instruction);
		uint64_t point = break_at(address);
		unsigned *out = launch_groups("call_in_a_loop", 2, ROUNDS);

		pass_breakpoint(point, address,
				2 * EXCHANGE_BLOCK / lanes * cases[i].hits_per_wave);
		assert_called_in_a_loop(out, 2);
		assert_ok(hsalite_debug_remove(session, point));
	}
}

/* It includes s_getpc_b64, the barrier, and s_endpgm or gfx11's message that frees the VGPRs. */
static void stopping_every_wave_at_every_instruction_leaves_the_result_unchanged(void **state)
{
	const struct instruction *first = find_instruction("exchange", "");
	const struct instruction *trap = find_instruction("exchange", "s_trap");
	const struct instruction *last = last_instruction("exchange");
	const struct instruction *expected[MAX_WAVES_IN_GROUP] = { first, first, first, first };

	(void)state;
	assert_true(find_instruction("exchange", "s_getpc_b64") < last);
	for (const struct instruction *at = first; at <= last; at++)
		break_at(code.load_delta + at->address);
	unsigned *out = launch_groups("exchange", 1, NOBODY);

	for (size_t i = 0; i < (size_t)(last - first) * (EXCHANGE_BLOCK / lanes); i++) {
		if (i)
			assert_ok(hsalite_debug_resume(session));
		hsalite_debug_wave wave = next_stop(HSALITE_STOP_BREAKPOINT);

		assert_true(wave.index_in_group < MAX_WAVES_IN_GROUP);
		const struct instruction **at = &expected[wave.index_in_group];

		assert_int_equal(wave.pc - code.load_delta, (*at)->address);
		*at += *at + 1 == trap ? 2 : 1;
	}
	finish();
	assert_exchanged(out, 1);
}

/* The other waves are saved and restored at each step too, running or in the barrier. */
static void stepping_through_every_instruction_leaves_the_result_unchanged(void **state)
{
	const struct instruction *at = find_instruction("exchange", "s_trap") + 1;
	unsigned *out = launch_groups("exchange", 1, lanes);
	hsalite_debug_wave wave = next_stop(HSALITE_STOP_TRAP);

	(void)state;
	assert_int_equal(wave.index_in_group, 1);
	assert_int_equal(wave.pc - code.load_delta, at->address);
	while (step(wave.id).kind == HSALITE_EVENT_WAVE_STOPPED) {
		wave = wave_of(wave.id);
		at++;
		assert_int_equal(wave.reason, HSALITE_STOP_STEP);
		assert_int_equal(wave.pc - code.load_delta, at->address);
	}
	assert_true(at >= last_instruction("exchange"));
	assert_refused(hsalite_debug_find_wave(session, wave.id, &wave));
	finish();
	assert_exchanged(out, 1);
}

/* Some of the saves meet a wave that is on its way through the trap handler. */
static void stops_that_race_with_breakpoints_lose_no_hit(void **state)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	double deadline = seconds_now() + EVENT_PATIENCE_NS / 1e9;
	unsigned hits = 0;

	(void)state;
	break_at(address_of("triple", ""));
	unsigned *out = launch_groups("call_in_a_loop", 4, ROUNDS);

	while (hsalite_wait(gpu, 100000) == HSALITE_STATUS_TIMEOUT) {
		assert_true(seconds_now() < deadline);
		assert_ok(hsalite_debug_stop(session, NULL));
		while (hsalite_debug_wait(session, 0, &event) == HSA_STATUS_SUCCESS)
			hits++;
		assert_ok(hsalite_debug_resume(session));
	}
	assert_int_equal(hits, 4 * EXCHANGE_BLOCK / lanes * ROUNDS);
	assert_called_in_a_loop(out, 4);
}

static void a_step_follows_a_call_and_leaves_its_breakpoint_in_place(void **state)
{
	uint64_t call = address_of("call_in_a_loop", "s_swappc_b64"), point = break_at(call);
	void *out = host_memory(gpu, sizeof(unsigned));
	unsigned rounds = ROUNDS;

	(void)state;
	assert_ok(
		LAUNCH(kernel_of(module, "call_in_a_loop"), NULL, ARGUMENT(out), ARGUMENT(rounds)));
	uint64_t id = next_stop(HSALITE_STOP_BREAKPOINT).id;

	assert_int_equal(step(id).kind, HSALITE_EVENT_WAVE_STOPPED);
	assert_int_equal(wave_of(id).pc, address_of("triple", ""));
	assert_int_equal(wave_of(id).point, 0);
	assert_ok(hsalite_debug_resume(session));
	pass_breakpoint(point, call, ROUNDS - 1);
	assert_int_equal(*(unsigned *)out, 13);
}

static void a_step_into_a_barrier_times_out_and_finishes_later(void **state)
{
	const struct instruction *barrier = find_instruction("meet_late", AWAITS_BARRIER);
	uint64_t point = break_at(code.load_delta + barrier->address);
	hsalite_debug_event event = { .size = sizeof(event) };
	void *gate = host_memory(gpu, sizeof(struct gate));

	(void)state;
	assert_ok(LAUNCH(kernel_of(module, "meet_late"),
			 OPTIONS(.grid = { 2 * lanes }, .block = { 2 * lanes }), ARGUMENT(gate)));
	uint64_t id = next_stop(HSALITE_STOP_BREAKPOINT).id;

	assert_ok(hsalite_debug_remove(session, point));
	assert_status(hsalite_debug_step(session, id, A_MOMENT_NS, &event), HSALITE_STATUS_TIMEOUT);
	assert_int_equal(count_waves(), 2);
	open_gate(gate);
	assert_ok(hsalite_debug_resume(session));
	hsalite_debug_wave wave = next_stop(HSALITE_STOP_STEP);

	assert_int_equal(wave.id, id);
	assert_int_equal(wave.pc - code.load_delta, barrier[1].address);
	finish();
}

static void a_wave_advances_while_other_stopped_waves_stay(void **state)
{
	const struct instruction *barrier = find_instruction("meet_late", AWAITS_BARRIER);
	const uint64_t after = code.load_delta + barrier[1].address;
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	void *gate = host_memory(gpu, sizeof(struct gate));
	uint64_t ids[2];

	(void)state;
	open_gate(gate);
	break_at(after);
	assert_ok(LAUNCH(kernel_of(module, "meet_late"),
			 OPTIONS(.grid = { 2 * lanes }, .block = { 2 * lanes }), ARGUMENT(gate)));
	ids[0] = next_stop(HSALITE_STOP_BREAKPOINT).id;
	assert_ok(hsalite_debug_wave_at(session, 0, &wave));
	if (wave.id == ids[0])
		assert_ok(hsalite_debug_wave_at(session, 1, &wave));
	ids[1] = wave.id;

	/* It may have got there already, and is then let go past the breakpoint. */
	if (wave.reason == HSALITE_STOP_NONE) {
		assert_ok(hsalite_debug_advance(session, ids[1], EVENT_PATIENCE_NS, &event));
		assert_int_equal(event.kind, HSALITE_EVENT_WAVE_STOPPED);
	}
	assert_ok(hsalite_debug_advance(session, ids[1], EVENT_PATIENCE_NS, &event));
	assert_int_equal(event.kind, HSALITE_EVENT_WAVE_ENDED);
	assert_int_equal(event.wave, ids[1]);
	assert_ok(hsalite_debug_find_wave(session, ids[0], &wave));
	assert_int_equal(wave.pc, after);

	assert_status(hsalite_debug_advance(session, ids[0], 0, &event), HSALITE_STATUS_TIMEOUT);
	assert_ok(hsalite_debug_find_wave(session, ids[0], &wave));
	assert_int_equal(wave.reason, HSALITE_STOP_NONE);
	assert_refused(hsalite_debug_advance(session, ids[1], 0, &event));
	finish();
}

static void a_branch_to_itself_can_be_stepped_and_hits_its_breakpoint_each_time(void **state)
{
	uint64_t address = address_of("branch_to_itself", "s_branch"), point = break_at(address);

	(void)state;
	launch_one(module, "branch_to_itself", NULL);
	uint64_t id = next_stop(HSALITE_STOP_BREAKPOINT).id;

	assert_ok(hsalite_debug_resume(session));
	assert_int_equal(next_stop(HSALITE_STOP_BREAKPOINT).pc, address);
	step(id);
	assert_ok(hsalite_debug_remove(session, point));
	step(id);
	assert_int_equal(wave_of(id).pc, address);
	assert_ok(hsalite_debug_kill(session, id));
	finish();
}

/* With all of a group's LDS asked for, few groups fit on the GPU at once. */
static void groups_that_start_only_after_others_have_ended_hit_a_breakpoint_too(void **state)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	uint32_t units, rounds = ROUNDS, hits = 0;

	(void)state;
	assert_ok(hsa_agent_get_info(hsalite_gpu_agent(gpu),
				     (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT,
				     &units));
	uint32_t groups = 2 * units + 1;
	void *out = host_memory(gpu, sizeof(unsigned) * groups * EXCHANGE_BLOCK);

	break_at(address_of("call_in_a_loop", "s_barrier"));
	assert_ok(LAUNCH(kernel_of(module, "call_in_a_loop"),
			 OPTIONS(.grid = { groups * EXCHANGE_BLOCK }, .block = { EXCHANGE_BLOCK },
				 .lds_size = 65536),
			 ARGUMENT(out), ARGUMENT(rounds)));
	while (hits < groups * EXCHANGE_BLOCK / lanes) {
		next_stop(HSALITE_STOP_BREAKPOINT);
		for (hits++; hsalite_debug_wait(session, 0, &event) == HSA_STATUS_SUCCESS;)
			hits++;
		assert_ok(hsalite_debug_resume(session));
	}
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
	assert_int_equal(hits, groups * EXCHANGE_BLOCK / lanes);
	assert_called_in_a_loop(out, groups);
}

static void a_breakpoint_by_symbol_holds_in_code_that_is_loaded_later(void **state)
{
	const struct instruction *mark = find_instruction("exchange", MARK);
	uint64_t point;

	(void)state;
	assert_ok(hsalite_debug_break_at_symbol(
		session, "exchange", mark->address - find_instruction("exchange", "")->address,
		&point));
	for (uint32_t i = 0; i < 2; i++) {
		if (i)
			module = load_kernels(gpu);
		unsigned *out = launch_groups("exchange", 1, NOBODY);

		pass_breakpoint(point, code_at(i).load_delta + mark->address,
				EXCHANGE_BLOCK / lanes);
		assert_exchanged(out, 1);
	}
	assert_ok(hsalite_debug_remove(session, point));
	launch_groups("exchange", 1, NOBODY);
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
}

static void one_of_two_breakpoints_at_an_address_outlasts_the_other(void **state)
{
	uint64_t address = address_of("exchange", MARK);
	uint64_t first = break_at(address), second = break_at(address);

	(void)state;
	assert_int_equal(first, 1);
	assert_int_equal(second, 2);
	assert_ok(hsalite_debug_remove(session, first));
	unsigned *out = launch_groups("exchange", 1, NOBODY);

	pass_breakpoint(second, address, EXCHANGE_BLOCK / lanes);
	assert_exchanged(out, 1);
}

static void a_breakpoint_hides_from_reads_and_outlasts_writes(void **state)
{
	const struct instruction *invert = find_instruction("hold_registers", "s_not_b32");
	uint32_t nop = find_instruction("hold_registers", MARK)->first_word;
	uint64_t address = code.load_delta + invert->address, point = break_at(address);
	struct held *held = host_memory(gpu, sizeof(*held));

	(void)state;
	assert_int_equal(read_word(HSALITE_SPACE_GLOBAL, 0, 0, address), invert->first_word);
	assert_int_equal(read_word(HSALITE_SPACE_GLOBAL, 0, 0, address - 2) >> 16,
			 invert->first_word & 0xffff);
	assert_ok(hsalite_debug_write_memory(session, HSALITE_SPACE_GLOBAL, 0, 0, address, &nop,
					     sizeof(nop)));
	assert_int_equal(read_word(HSALITE_SPACE_GLOBAL, 0, 0, address), nop);
	launch_one(module, "hold_registers", held);
	pass_breakpoint(point, address, 1);
	assert_int_equal(held->sgpr, HELD_SGPR);
}

static void a_wave_stops_at_s_endpgm_and_a_step_ends_it(void **state)
{
	uint64_t end = address_of("count_up", "s_endpgm");

	(void)state;
	break_at(end);
	launch_one(module, "count_up", device_word(gpu));
	hsalite_debug_wave wave = next_stop(HSALITE_STOP_BREAKPOINT);

	assert_int_equal(wave.pc, end);
	assert_int_equal(step(wave.id).kind, HSALITE_EVENT_WAVE_ENDED);
	finish();
}

/* On gfx11 the wave has given up its VGPRs by then, and the save would end it. */
static void a_breakpoint_after_the_last_store_fires_or_is_refused(void **state)
{
	uint64_t end = address_of("exchange", "s_endpgm"), point;
	uint64_t last = code.load_delta + last_instruction("exchange")->address;

	(void)state;
	point = break_at(last);
	if (last != end) {
		uint64_t unused;

		assert_refused(hsalite_debug_break_at(session, end, &unused));
		assert_message("s_sendmsg");
		assert_refused(hsalite_debug_break_at_symbol(
			session, "exchange", end - address_of("exchange", ""), &unused));
	}
	unsigned *out = launch_groups("exchange", 1, NOBODY);

	pass_breakpoint(point, last, EXCHANGE_BLOCK / lanes);
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
	assert_no_event();
	assert_exchanged(out, 1);
}

static void a_running_queue_stands_still_from_stop_to_resume(void **state)
{
	struct gate *gate = start_spinning(gpu, module);
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	hsa_queue_t *queue;

	(void)state;
	assert_ok(hsalite_gpu_queue(gpu, &queue));
	assert_ok(hsalite_debug_stop(session, queue));
	assert_ok(hsalite_debug_wave_at(session, 0, &wave));
	assert_int_equal(wave.reason, HSALITE_STOP_NONE);
	assert_in_range(wave.pc, address_of("spin", ""), address_of("spin", "s_endpgm"));
	assert_no_event();

	assert_ok(hsalite_debug_resume(session));
	assert_ok(hsalite_debug_stop(session, NULL));
	assert_int_equal(count_waves(), 1);
	assert_int_equal(step(wave.id).kind, HSALITE_EVENT_WAVE_STOPPED);
	open_gate(gate);
	assert_status(hsalite_wait(gpu, A_MOMENT_NS), HSALITE_STATUS_TIMEOUT);
	finish();
	assert_true(gate->has_passed);
}

static void a_breakpoint_catches_a_wave_that_is_already_running(void **state)
{
	struct gate *gate = start_spinning(gpu, module);
	uint64_t address = code.load_delta + last_instruction("spin")->address,
		 point = break_at(address);

	(void)state;
	open_gate(gate);
	pass_breakpoint(point, address, 1);
}

static void a_killed_wave_ends_its_launch_without_its_stores(void **state)
{
	struct gate *gate = start_spinning(gpu, module);
	hsalite_debug_wave wave = { .size = sizeof(wave) };

	(void)state;
	assert_ok(hsalite_debug_stop(session, NULL));
	assert_ok(hsalite_debug_wave_at(session, 0, &wave));
	assert_ok(hsalite_debug_kill(session, wave.id));
	finish();
	assert_false(gate->has_passed);
}

static void a_barrier_does_not_wait_for_a_killed_wave(void **state)
{
	unsigned *out = launch_groups("exchange", 1, 0);

	(void)state;
	assert_ok(hsalite_debug_kill(session, next_stop(HSALITE_STOP_TRAP).id));
	finish();
	for (unsigned i = 0; i < lanes; i++)
		assert_int_equal(out[i], 0);
	assert_int_not_equal(out[lanes], 0);
}

static void points_and_waves_that_do_not_exist_are_refused(void **state)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	uint64_t entry = address_of("exchange", ""), point;

	(void)state;
	assert_refused(hsalite_debug_break_at(session, NOWHERE, &point));
	assert_refused(hsalite_debug_break_at(session, entry + 1, &point));
	assert_refused(hsalite_debug_break_at(session, code.address + code.length, &point));
	assert_refused(hsalite_debug_break_at_symbol(session, NULL, 0, &point));
	assert_refused(hsalite_debug_break_at_symbol(session, "exchange", 2, &point));
	assert_refused(hsalite_debug_remove(session, 0));
	point = break_at(entry);
	assert_ok(hsalite_debug_remove(session, point));
	assert_refused(hsalite_debug_remove(session, point));
	assert_refused(hsalite_debug_stop(session, &(hsa_queue_t){ 0 }));
	assert_ok(hsalite_debug_stop(session, NULL));
	assert_int_equal(count_waves(), 0);
	assert_refused(hsalite_debug_find_wave(session, NO_SUCH_ID, &wave));
	assert_refused(hsalite_debug_step(session, NO_SUCH_ID, 0, &event));
	assert_refused(hsalite_debug_kill(session, NO_SUCH_ID));
	finish();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		DEBUG_TEST(every_wave_of_every_group_hits_a_breakpoint_once),
		DEBUG_TEST(a_breakpoint_works_on_any_kind_of_instruction),
		DEBUG_TEST(stopping_every_wave_at_every_instruction_leaves_the_result_unchanged),
		DEBUG_TEST(stepping_through_every_instruction_leaves_the_result_unchanged),
		DEBUG_TEST(stops_that_race_with_breakpoints_lose_no_hit),
		DEBUG_TEST(a_step_follows_a_call_and_leaves_its_breakpoint_in_place),
		DEBUG_TEST(a_step_into_a_barrier_times_out_and_finishes_later),
		DEBUG_TEST(a_wave_advances_while_other_stopped_waves_stay),
		DEBUG_TEST(a_branch_to_itself_can_be_stepped_and_hits_its_breakpoint_each_time),
		DEBUG_TEST(groups_that_start_only_after_others_have_ended_hit_a_breakpoint_too),
		DEBUG_TEST(a_breakpoint_by_symbol_holds_in_code_that_is_loaded_later),
		DEBUG_TEST(one_of_two_breakpoints_at_an_address_outlasts_the_other),
		DEBUG_TEST(a_breakpoint_hides_from_reads_and_outlasts_writes),
		DEBUG_TEST(a_wave_stops_at_s_endpgm_and_a_step_ends_it),
		DEBUG_TEST(a_breakpoint_after_the_last_store_fires_or_is_refused),
		DEBUG_TEST(a_running_queue_stands_still_from_stop_to_resume),
		DEBUG_TEST(a_breakpoint_catches_a_wave_that_is_already_running),
		DEBUG_TEST(a_killed_wave_ends_its_launch_without_its_stores),
		DEBUG_TEST(a_barrier_does_not_wait_for_a_killed_wave),
		DEBUG_TEST(points_and_waves_that_do_not_exist_are_refused),
	};

	return RUN_DEBUG_TESTS(tests);
}
