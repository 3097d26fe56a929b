/* What a source-level debugger needs: work-items, generic pointers, scratch, instructions. */
#include "hsalite/debug-api/rig.h"

#include <hsalite/source.h>
#include <string.h>

#define SLOT_ADDRESS 11 /* the VGPR in which `exchange` has it at MARK */

/* At a kernel's start, the hardware has put the ids into v0 to v2, or all of them into v0. */
static uint32_t first_id_at_entry(uint64_t wave, uint32_t lane)
{
	return read_register(wave, HSALITE_REGISTER_VGPR, 0, lane) & 0x3ff;
}

static void each_item_of_a_grid_with_partial_groups_is_one_lane(void **state)
{
	static const uint32_t grid[3] = { 13, 7, 3 }, block[3] = { 9, 5, 2 };
	hsalite_debug_item item = { .size = sizeof(item) };
	unsigned char is_seen[3][7][13] = { 0 };
	void *out = NULL; /* no wave gets as far as to use it */
	unsigned seen = 0, traced = NOBODY;

	(void)state;
	break_at(address_of("exchange", ""));
	assert_ok(LAUNCH(kernel_of(module, "exchange"),
			 OPTIONS(.grid = { 13, 7, 3 }, .block = { 9, 5, 2 }), ARGUMENT(out),
			 ARGUMENT(traced)));
	while (seen < sizeof(is_seen)) {
		hsalite_debug_wave wave = next_stop(HSALITE_STOP_BREAKPOINT);

		for (uint32_t lane = 0; lane < lanes; lane++) {
			bool exists = wave.exec >> lane & 1;

			assert_status(hsalite_debug_work_item(session, wave.id, lane, &item),
				      exists ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_INDEX);
			if (!exists)
				continue;
			assert_int_equal(item.local[0], first_id_at_entry(wave.id, lane));
			for (size_t i = 0; i < 3; i++) {
				assert_int_equal(item.groups[i], 2);
				assert_int_equal(item.group_size[i],
						 item.group[i] ? grid[i] - block[i] : block[i]);
				assert_int_equal(item.global[i],
						 wave.group[i] * block[i] + item.local[i]);
				assert_true(item.global[i] < grid[i]);
			}
			assert_false(is_seen[item.global[2]][item.global[1]][item.global[0]]++);
			seen++;
		}
		assert_refused(hsalite_debug_work_item(session, wave.id, lanes, &item));
		assert_ok(hsalite_debug_kill(session, wave.id));
		assert_ok(hsalite_debug_resume(session));
	}
	finish();
}

static void a_group_that_gfx12_has_not_recorded_is_not_guessed(void **state)
{
	hsalite_debug_item item = { .size = sizeof(item) };
	void *counter = device_word(gpu);

	(void)state;
	break_at(address_of("count_up", ""));
	assert_ok(LAUNCH(kernel_of(module, "count_up"), OPTIONS(.grid = { 1, 2 }),
			 ARGUMENT(counter)));
	assert_status(
		hsalite_debug_work_item(session, next_stop(HSALITE_STOP_BREAKPOINT).id, 0, &item),
		is_gfx12() ? HSA_STATUS_ERROR_INVALID_ARGUMENT : HSA_STATUS_SUCCESS);
}

static void generic_pointers_reach_all_three_spaces(void **state)
{
	const uint32_t lane = 5, changed = 77;

	(void)state;
	uint64_t point = break_at(address_of("exchange", MARK));
	unsigned *out = launch_groups("exchange", 1, NOBODY);
	hsalite_debug_wave wave = next_stop(HSALITE_STOP_BREAKPOINT);
	uint32_t item = wave.index_in_group * lanes + lane;
	uint64_t slot = wave.scratch_aperture +
			read_register(wave.id, HSALITE_REGISTER_VGPR, SLOT_ADDRESS, lane);

	assert_string_equal(wave.processor, required_variable("HSALITE_TEST_TARGET"));
	assert_int_equal(read_word(HSALITE_SPACE_GENERIC, wave.id, lane, slot), KEPT(item));
	assert_int_equal(read_word(HSALITE_SPACE_GENERIC, wave.id, lane, wave.lds_aperture + 12),
			 STAGED(0, 3));
	assert_int_equal(read_word(HSALITE_SPACE_GENERIC, wave.id, lane, wave.pc),
			 find_instruction("exchange", MARK)->first_word);
	/* What is kept of scratch must show the write, and so must the GPU. */
	assert_ok(hsalite_debug_write_memory(session, HSALITE_SPACE_GENERIC, wave.id, lane, slot,
					     &changed, sizeof(changed)));
	assert_int_equal(read_word(HSALITE_SPACE_GENERIC, wave.id, lane, slot), changed);
	assert_ok(hsalite_debug_remove(session, point));
	for (hsalite_debug_event event = { .size = sizeof(event) };
	     hsalite_debug_wait(session, 0, &event) == HSA_STATUS_SUCCESS;)
		continue;
	finish();
	assert_int_equal(out[item], expected_exchange(0, item) - KEPT(item) + changed);
	assert_int_equal(out[item + 1], expected_exchange(0, item + 1));
}

static void scratch_is_read_anew_once_the_wave_has_run(void **state)
{
	uint8_t junk[64];

	(void)state;
	uint64_t entry = break_at(address_of("exchange", ""));
	void *out = host_memory(gpu, sizeof(unsigned));
	unsigned traced = NOBODY;

	break_at(address_of("exchange", MARK));
	assert_ok(LAUNCH(kernel_of(module, "exchange"), NULL, ARGUMENT(out), ARGUMENT(traced)));

	hsalite_debug_wave wave = next_stop(HSALITE_STOP_BREAKPOINT);
	size_t size = wave.scratch_size < sizeof(junk) ? wave.scratch_size : sizeof(junk);

	assert_int_equal(wave.point, entry);
	memset(junk, 0x5a, size);
	assert_ok(hsalite_debug_write_memory(session, HSALITE_SPACE_SCRATCH, wave.id, 0, 0, junk,
					     size));
	assert_ok(hsalite_debug_resume(session));
	next_stop(HSALITE_STOP_BREAKPOINT);

	uint64_t slot = read_register(wave.id, HSALITE_REGISTER_VGPR, SLOT_ADDRESS, 0);

	assert_int_equal(read_word(HSALITE_SPACE_SCRATCH, wave.id, 0, slot), KEPT(0));
	assert_int_equal(read_word(HSALITE_SPACE_SCRATCH, wave.id, 0, slot + 4), 0x5a5a5a5a);
	finish();
}

static void lengths_lead_from_one_listed_instruction_to_the_next(void **state)
{
	const struct instruction *each = find_instruction("exchange", "");
	uint32_t length;

	(void)state;
	break_at(address_of("exchange", ""));
	for (; each < last_instruction("exchange"); each++) {
		assert_ok(hsalite_debug_instruction_length(session, code.load_delta + each->address,
							   &length));
		assert_int_equal(length, each[1].address - each->address);
	}
	assert_refused(hsalite_debug_instruction_length(session, code.address, &length));
	assert_message("no instruction begins");
	assert_refused(hsalite_debug_instruction_length(session, NOWHERE, &length));
	assert_refused(
		hsalite_debug_instruction_length(session, address_of("exchange", "") + 2, &length));
}

static void texts_are_those_of_the_listing_and_hide_breakpoints(void **state)
{
	hsalite_instruction found = { .size = sizeof(found) };
	const uint32_t nonsense = UINT32_MAX;
	hsalite_source *source;

	(void)state;
	break_at(address_of("exchange", MARK));
	assert_ok(hsalite_source_open(session, &source));
	for (const struct instruction *each = find_instruction("exchange", "");
	     each < last_instruction("exchange"); each++) {
		assert_ok(hsalite_source_instruction(source, code.load_delta + each->address,
						     &found));
		assert_int_equal(found.length, each[1].address - each->address);
		/* The machine's newest LLVM may spell an operand in another way. */
		assert_memory_equal(found.text, each->text, strcspn(each->text, " "));
	}
	assert_ok(hsalite_source_instruction(source, address_of("exchange", MARK), &found));
	assert_string_equal(found.text, MARK);
	assert_int_not_equal(hsalite_source_instruction(source, NOWHERE, &found),
			     HSA_STATUS_SUCCESS);
	hsalite_source_close(source);
	assert_ok(hsalite_disassemble("gfx906", 0, &nonsense, 4, 0, &found));
	assert_string_equal(found.text, ".long 0xffffffff");
	/* LLVM has no disassembler for this one, and would end the process. */
	assert_status(hsalite_disassemble("gfx700", 0, &nonsense, 4, 0, &found),
		      HSALITE_STATUS_NO_DISASSEMBLER);
	assert_status(hsalite_disassemble("gfx1", 0, &nonsense, 4, 0, &found),
		      HSA_STATUS_ERROR_INVALID_ISA_NAME);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		DEBUG_TEST(each_item_of_a_grid_with_partial_groups_is_one_lane),
		DEBUG_TEST(a_group_that_gfx12_has_not_recorded_is_not_guessed),
		DEBUG_TEST(generic_pointers_reach_all_three_spaces),
		DEBUG_TEST(scratch_is_read_anew_once_the_wave_has_run),
		DEBUG_TEST(lengths_lead_from_one_listed_instruction_to_the_next),
		DEBUG_TEST(texts_are_those_of_the_listing_and_hide_breakpoints),
	};

	return RUN_DEBUG_TESTS(tests);
}
