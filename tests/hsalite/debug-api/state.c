/*
 * A stopped wave's description, registers and memory: read, and written so that the output shows.
 */
#include <string.h>

#include "hsalite/debug-api/rig.h"

#define STATE_REGISTER (is_gfx12() ? HSALITE_REGISTER_STATE_PRIV : HSALITE_REGISTER_STATUS)

#define ITEMS 20 /* fewer than a wave has lanes */

static struct held *held;

static bool is_gfx950(void)
{
	return !strcmp(required_variable("HSALITE_TEST_TARGET"), "gfx950");
}

static bool has_agprs(void)
{
	return strstr("gfx908 gfx90a gfx942 gfx950", required_variable("HSALITE_TEST_TARGET"));
}

static hsalite_debug_wave stop_holding_registers(void)
{
	void *out = held = host_memory(gpu, ITEMS * sizeof(*held));

	break_at(address_of("hold_registers", MARK));
	assert_ok(LAUNCH(kernel_of(module, "hold_registers"),
			 OPTIONS(.grid = { ITEMS }, .block = { ITEMS }), ARGUMENT(out)));
	return next_stop(HSALITE_STOP_BREAKPOINT);
}

static void write_register(uint64_t wave, hsalite_register kind, uint32_t number, uint32_t lane,
			   uint64_t value)
{
	assert_ok(hsalite_debug_write_register(session, wave, kind, number, lane, value));
	assert_int_equal(read_register(wave, kind, number, lane), value);
}

static void write_word(hsalite_address_space space, uint64_t wave, uint32_t lane, uint64_t address,
		       uint32_t word)
{
	assert_ok(hsalite_debug_write_memory(session, space, wave, lane, address, &word,
					     sizeof(word)));
	assert_int_equal(read_word(space, wave, lane, address), word);
}

static void a_wave_knows_its_queue_its_dispatch_and_its_shape(void **state)
{
	hsa_queue_t *queue;

	(void)state;
	launch_groups("exchange", 1, NOBODY); /* so that the next packet's index is not 0 */
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
	assert_ok(hsalite_gpu_queue(gpu, &queue));
	hsalite_debug_wave wave = stop_holding_registers();

	assert_int_equal(count_waves(), 1);
	assert_int_equal(wave.gpu.handle, hsalite_gpu_agent(gpu).handle);
	assert_ptr_equal(wave.queue, queue);
	assert_true(wave.knows_dispatch);
	assert_int_equal(wave.dispatch, hsa_queue_load_write_index_relaxed(queue) - 1);
	assert_int_equal(wave.kernel_entry, address_of("hold_registers", ""));
	assert_int_equal(wave.pc, address_of("hold_registers", MARK));
	assert_int_equal(wave.exec, (1 << ITEMS) - 1);
	assert_int_equal(wave.lanes, lanes);
	assert_in_range(wave.sgprs, 21, 108);
	assert_in_range(wave.vgprs, 11, 24);
	assert_int_equal(wave.agprs > 3, has_agprs());
	assert_int_equal(wave.lds_size, 0);
	assert_int_equal(wave.scratch_size, 0);
	finish();
}

static void registers_read_as_the_kernel_set_them(void **state)
{
	hsalite_debug_wave wave = stop_holding_registers();
	uint64_t id = wave.id;

	(void)state;
	assert_int_equal(read_register(id, HSALITE_REGISTER_SGPR, 20, 0), HELD_SGPR);
	for (unsigned lane = 0; lane < ITEMS; lane++) {
		assert_int_equal(read_register(id, HSALITE_REGISTER_VGPR, 10, lane),
				 HELD_VGPR + lane);
		if (has_agprs())
			assert_int_equal(read_register(id, HSALITE_REGISTER_AGPR, 3, lane),
					 HELD_AGPR + lane);
	}
	assert_int_equal(read_register(id, HSALITE_REGISTER_PC, 0, 0), wave.pc);
	assert_int_equal(read_register(id, HSALITE_REGISTER_EXEC, 0, 0), wave.exec);
	assert_int_equal(read_register(id, HSALITE_REGISTER_VCC, 0, 0), HELD_VCC);
	assert_int_equal(read_register(id, HSALITE_REGISTER_M0, 0, 0), HELD_M0);
	assert_int_equal(read_register(id, HSALITE_REGISTER_SCC, 0, 0), 1);
	assert_true(read_register(id, STATE_REGISTER, 0, 0) & (is_gfx12() ? 1 << 9 : 1));
	/* LLVM's default: round to nearest, keep denormals, and before gfx12 DX10 clamp and IEEE
	 * mode. */
	assert_int_equal(read_register(id, HSALITE_REGISTER_MODE, 0, 0) & 0x3ff,
			 is_gfx12() ? 0xf0 : 0x3f0);
	assert_int_equal(read_register(id,
				       is_gfx12() ? HSALITE_REGISTER_EXCP_FLAG_PRIV
						  : HSALITE_REGISTER_TRAPSTS,
				       0, 0) &
				 0x1ff,
			 0);
	assert_int_equal(read_register(id, HSALITE_REGISTER_TTMP, 4, 0), id);
	finish();
	for (unsigned lane = 0; lane < ITEMS; lane++) {
		struct held expected = { ~HELD_SGPR, HELD_VGPR + lane, HELD_AGPR + lane,
					 1,	     HELD_M0,	       HELD_VCC };

		assert_memory_equal(&held[lane], &expected, sizeof(expected));
	}
}

static void written_registers_reach_the_output(void **state)
{
	uint64_t id = stop_holding_registers().id;

	(void)state;
	write_register(id, HSALITE_REGISTER_SGPR, 20, 0, ~11U);
	write_register(id, HSALITE_REGISTER_VGPR, 10, 5, 22);
	if (has_agprs())
		write_register(id, HSALITE_REGISTER_AGPR, 3, 5, 33);
	write_register(id, HSALITE_REGISTER_M0, 0, 0, 44);
	write_register(id, HSALITE_REGISTER_VCC, 0, 0, 55);
	write_register(id, HSALITE_REGISTER_SCC, 0, 0, 0);
	finish();
	struct held expected = { 11, 22, has_agprs() ? 33 : HELD_AGPR + 5, 0, 44, 55 };

	assert_memory_equal(&held[5], &expected, sizeof(expected));
	assert_int_equal(held[4].vgpr, HELD_VGPR + 4);
	assert_int_equal(held[6].agpr, HELD_AGPR + 6);
}

static void lanes_taken_out_of_exec_store_nothing(void **state)
{
	const uint64_t odd_lanes = 0xaaaaa;
	uint64_t id = stop_holding_registers().id;

	(void)state;
	write_register(id, HSALITE_REGISTER_EXEC, 0, 0, odd_lanes);
	assert_int_equal(wave_of(id).exec, odd_lanes);
	finish();
	for (unsigned lane = 0; lane < ITEMS; lane++)
		assert_int_equal(held[lane].vgpr, lane % 2 ? HELD_VGPR + lane : 0);
}

static void a_written_pc_skips_instructions(void **state)
{
	uint64_t id = stop_holding_registers().id;
	uint64_t past =
		code.load_delta + find_instruction("hold_registers", "s_not_b32")[1].address;

	(void)state;
	write_register(id, HSALITE_REGISTER_PC, 0, 0, past);
	assert_int_equal(wave_of(id).pc, past);
	finish();
	assert_int_equal(held[0].sgpr, HELD_SGPR);
}

static void written_mode_and_ttmps_outlast_a_step(void **state)
{
	const uint64_t round_to_zero = 0xf;
	uint64_t id = stop_holding_registers().id;

	(void)state;
	write_register(id, HSALITE_REGISTER_MODE, 0, 0,
		       read_register(id, HSALITE_REGISTER_MODE, 0, 0) | round_to_zero);
	write_register(id, HSALITE_REGISTER_TTMP, is_gfx12() ? 9 : 10, 0, 77);
	step(id);
	assert_int_equal(read_register(id, HSALITE_REGISTER_MODE, 0, 0) & 0xff, 0xff);
	assert_int_equal(read_register(id, HSALITE_REGISTER_TTMP, is_gfx12() ? 9 : 10, 0), 77);
	finish();
}

static void what_holds_the_stop_cannot_be_written(void **state)
{
	const uint64_t halt = is_gfx12() ? 1 << 14 : 1 << 13;
	uint64_t id = stop_holding_registers().id;

	(void)state;
	assert_refused(hsalite_debug_write_register(session, id, HSALITE_REGISTER_TTMP, 4, 0, 0));
	assert_refused(hsalite_debug_write_register(
		session, id, STATE_REGISTER, 0, 0, read_register(id, STATE_REGISTER, 0, 0) ^ halt));
	finish();
}

static void registers_that_do_not_exist_are_refused(void **state)
{
	hsalite_debug_wave wave = stop_holding_registers();
	const struct {
		uint64_t wave;
		hsalite_register kind;
		uint32_t number, lane;
	} cases[] = {
		{ NO_SUCH_ID, HSALITE_REGISTER_PC, 0, 0 },
		{ wave.id, HSALITE_REGISTER_SGPR, wave.sgprs, 0 },
		{ wave.id, HSALITE_REGISTER_VGPR, wave.vgprs, 0 },
		{ wave.id, HSALITE_REGISTER_VGPR, UINT32_MAX, 0 },
		{ wave.id, HSALITE_REGISTER_VGPR, 0, wave.lanes },
		{ wave.id, HSALITE_REGISTER_AGPR, wave.agprs, 0 },
		{ wave.id, HSALITE_REGISTER_TTMP, 16, 0 },
		{ wave.id, (hsalite_register)99, 0, 0 },
	};
	uint64_t value;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_refused(hsalite_debug_read_register(session, cases[i].wave, cases[i].kind,
							   cases[i].number, cases[i].lane, &value));
		assert_refused(hsalite_debug_write_register(session, cases[i].wave, cases[i].kind,
							    cases[i].number, cases[i].lane, 0));
	}
	assert_refused(
		hsalite_debug_read_register(session, wave.id, HSALITE_REGISTER_PC, 0, 0, NULL));
	finish();
	assert_refused(
		hsalite_debug_read_register(session, wave.id, HSALITE_REGISTER_PC, 0, 0, &value));
}

/* Each wave changes a word of LDS that only it goes on to read, and the scratch of one lane. */
static void check_and_change_memory(hsalite_debug_wave wave)
{
	unsigned first = wave.index_in_group * lanes, mirror = EXCHANGE_BLOCK - 1 - first;
	uint64_t slot = 0;

	assert_in_range(wave.lds_size, 4 * EXCHANGE_BLOCK, is_gfx950() ? 1280 : 1024);
	assert_true(wave.scratch_size >= 16);
	for (unsigned lane = 0; lane < lanes; lane++) {
		slot = read_register(wave.id, HSALITE_REGISTER_VGPR, 11, lane);
		assert_int_equal(read_word(HSALITE_SPACE_SCRATCH, wave.id, lane, slot),
				 KEPT(first + lane));
		assert_int_equal(read_word(HSALITE_SPACE_LDS, wave.id, 0, 4 * (mirror - lane)),
				 STAGED(wave.group[0], mirror - lane));
	}
	write_word(HSALITE_SPACE_LDS, wave.id, 0, 4 * mirror, STAGED(wave.group[0], mirror) + 100);
	write_word(HSALITE_SPACE_SCRATCH, wave.id, lanes - 1, slot, KEPT(first + lanes - 1) + 200);
}

static void each_group_has_its_lds_and_each_lane_its_scratch(void **state)
{
	const unsigned groups = 9; /* more than an MI300 has XCCs */

	(void)state;
	break_at(address_of("exchange", MARK));
	unsigned *out = launch_groups("exchange", groups, NOBODY);

	for (unsigned i = 0; i < groups * EXCHANGE_BLOCK / lanes; i++) {
		check_and_change_memory(next_stop(HSALITE_STOP_BREAKPOINT));
		assert_ok(hsalite_debug_resume(session));
	}
	assert_ok(hsalite_wait(gpu, EVENT_PATIENCE_NS));
	for (unsigned first = 0; first < groups * EXCHANGE_BLOCK; first += lanes) {
		out[first] -= 100;
		out[first + lanes - 1] -= 200;
	}
	assert_exchanged(out, groups);
}

/* A lane's words lie a wave's width apart, so these bytes are not next to each other in memory. */
static void scratch_is_read_and_written_across_its_words(void **state)
{
	const uint8_t bytes[] = { 1, 2, 3, 4, 5, 6 };
	uint8_t back[sizeof(bytes)];

	(void)state;
	launch_groups("exchange", 1, 0);
	uint64_t id = next_stop(HSALITE_STOP_TRAP).id;

	write_word(HSALITE_SPACE_SCRATCH, id, 4, 4, 99);
	assert_ok(hsalite_debug_write_memory(session, HSALITE_SPACE_SCRATCH, id, 3, 3, bytes,
					     sizeof(bytes)));
	assert_ok(hsalite_debug_read_memory(session, HSALITE_SPACE_SCRATCH, id, 3, 3, back,
					    sizeof(back)));
	assert_memory_equal(back, bytes, sizeof(bytes));
	assert_int_equal(read_word(HSALITE_SPACE_SCRATCH, id, 3, 4), 0x05040302);
	assert_int_equal(read_word(HSALITE_SPACE_SCRATCH, id, 4, 4), 99);
	finish();
}

static void a_variable_in_vram_is_read_and_written_with_or_without_a_stop(void **state)
{
	void *addend;
	size_t size;

	(void)state;
	assert_ok(hsalite_module_find_variable(module, "addend", &addend, &size));
	assert_int_equal(read_word(HSALITE_SPACE_GLOBAL, 0, 0, (uintptr_t)addend), FIRST_ADDEND);
	write_word(HSALITE_SPACE_GLOBAL, 0, 0, (uintptr_t)addend, 60);
	unsigned *out = launch_groups("exchange", 1, 0);

	next_stop(HSALITE_STOP_TRAP);
	assert_int_equal(read_word(HSALITE_SPACE_GLOBAL, 0, 0, (uintptr_t)addend), 60);
	write_word(HSALITE_SPACE_GLOBAL, 0, 0, (uintptr_t)addend, FIRST_ADDEND + 70);
	finish();
	assert_int_equal(out[9], expected_exchange(0, 9) + 70);
	assert_int_equal(read_word(HSALITE_SPACE_GLOBAL, 0, 0, (uintptr_t)&out[9]), out[9]);
}

static void memory_that_does_not_exist_is_refused(void **state)
{
	launch_groups("exchange", 1, 0);
	hsalite_debug_wave wave = next_stop(HSALITE_STOP_TRAP);
	const struct {
		hsalite_address_space space;
		uint32_t lane;
		uint64_t wave, address;
	} cases[] = {
		{ HSALITE_SPACE_GLOBAL, 0, 0, NOWHERE },
		{ HSALITE_SPACE_GLOBAL, 0, 0, UINT64_MAX - 1 },
		{ HSALITE_SPACE_LDS, 0, NO_SUCH_ID, 0 },
		{ HSALITE_SPACE_LDS, 0, wave.id, wave.lds_size - 3 },
		{ HSALITE_SPACE_LDS, 0, wave.id, UINT64_MAX - 1 },
		{ HSALITE_SPACE_SCRATCH, 0, wave.id, wave.scratch_size - 3 },
		{ HSALITE_SPACE_SCRATCH, 0, wave.id, UINT64_MAX - 1 },
		{ HSALITE_SPACE_SCRATCH, lanes, wave.id, 0 },
		{ (hsalite_address_space)99, 0, wave.id, 0 },
	};
	uint32_t word = 0;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_refused(hsalite_debug_read_memory(session, cases[i].space, cases[i].wave,
							 cases[i].lane, cases[i].address, &word,
							 sizeof(word)));
		assert_refused(hsalite_debug_write_memory(session, cases[i].space, cases[i].wave,
							  cases[i].lane, cases[i].address, &word,
							  sizeof(word)));
	}
	assert_refused(
		hsalite_debug_read_memory(session, HSALITE_SPACE_LDS, wave.id, 0, 0, NULL, 4));
	finish();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		DEBUG_TEST(a_wave_knows_its_queue_its_dispatch_and_its_shape),
		DEBUG_TEST(registers_read_as_the_kernel_set_them),
		DEBUG_TEST(written_registers_reach_the_output),
		DEBUG_TEST(lanes_taken_out_of_exec_store_nothing),
		DEBUG_TEST(a_written_pc_skips_instructions),
		DEBUG_TEST(written_mode_and_ttmps_outlast_a_step),
		DEBUG_TEST(what_holds_the_stop_cannot_be_written),
		DEBUG_TEST(registers_that_do_not_exist_are_refused),
		DEBUG_TEST(each_group_has_its_lds_and_each_lane_its_scratch),
		DEBUG_TEST(scratch_is_read_and_written_across_its_words),
		DEBUG_TEST(a_variable_in_vram_is_read_and_written_with_or_without_a_stop),
		DEBUG_TEST(memory_that_does_not_exist_is_refused),
	};

	return RUN_DEBUG_TESTS(tests);
}
