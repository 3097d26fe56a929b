/* Context save and restore, single steps, and what a debugger can ask of new waves. */
#include "sim/shader-core/rig_debugger.h"

#include <stdio.h>
#include <string.h>

#define TRAPSTS_BIT(position) (1U << (position))
#define RSRC1_BYTE 48
#define DEALLOC "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n"
#define REPORT "s_sendmsg sendmsg(MSG_INTERRUPT)\n"

/* One target of each family, with its bits of TRAPSTS. */
static const struct family {
	const char *target;
	uint32_t wave_start;
	uint32_t wave_end;
	uint32_t step;
	bool saves_in_mid_step;
} families[] = {
	{ "gfx906", 0, 0, 0, false },
	{ "gfx942", TRAPSTS_BIT(23), TRAPSTS_BIT(24), TRAPSTS_BIT(25), true },
	{ "gfx1030", 0, 0, 0, false },
	{ "gfx1102", TRAPSTS_BIT(17), TRAPSTS_BIT(18), TRAPSTS_BIT(20), false },
};

static const struct isa_traps stepping = { .launch = { .mode_mask = MODE_STEP,
						       .mode = MODE_STEP } };

static struct debugger *debug(const char *target, struct isa_traps traps, const char *text)
{
	struct debugger *debugger = debugger_attach(rig_open(target), traps);

	debugger_start(debugger, text, NULL);
	return debugger;
}

static void finish(struct debugger *debugger)
{
	debugger_continue(debugger);
	assert_int_equal(debugger_wait(debugger).finished, 1);
	assert_int_equal(debugger->wave_count, 0);
	rig_close(debugger->rig);
}

/* After the first stop the kernel moves each edited value to another register, and stops again. */
static void check_edits(const char *target, unsigned lanes)
{
	const bool has_agprs = has_unified_registers(target) || strcmp(target, "gfx908") == 0;
	struct debugger *debugger = debugger_attach(rig_open(target), (struct isa_traps){ 0 });
	const struct saved_wave *wave = &debugger->waves[0];
	char text[1024];

	snprintf(text, sizeof(text),
		 "v_mov_b32 v63, v0\n s_mov_b32 s90, 90\n s_mov_b32 m0, 77\n s_mov_b32 vcc_lo, 5\n"
		 "v_lshlrev_b32 v1, 2, v0\n ds_write_b32 v1, v0 offset:1024\n %s\n s_trap 1\n"
		 "s_cselect_b32 s20, 1, 0\n s_mov_b32 s21, s90\n s_mov_b32 s22, m0\n"
		 "s_mov_b32 s23, vcc_lo\n s_mov_b32 s24, exec_lo\n s_mov_b32 s25, ttmp13\n"
		 "v_mov_b32 v2, v63\n ds_read_b32 v3, v1 offset:1024\n %s\n s_trap 1",
		 has_agprs ? "v_accvgpr_write_b32 a7, v1" : "",
		 has_agprs ? "v_accvgpr_read_b32 v4, a7" : "");

	uint8_t *kernel = rig_assemble_kernel(debugger->rig, text, lanes);

	kernel[RSRC1_BYTE] += has_unified_registers(target); /* eight more, which are AGPRs */
	rig_start(debugger->rig, (struct rig_launch){ .kernel = kernel,
						      .grid = { lanes },
						      .block = { lanes },
						      .lds_bytes = 2048 });
	debugger_wait(debugger);
	assert_int_equal(debugger->wave_count, 1);
	assert_int_equal(wave->lanes, lanes);
	assert_int_equal(wave->vgprs[63 * lanes + 9], 9);
	assert_int_equal(wave->lds[256 + 9], 9);
	assert_int_equal(wave->sgprs[90], 90);
	assert_int_equal(wave->vcc[0], 5);
	assert_int_equal(wave->hardware[SAVED_M0], 77);
	assert_int_equal(wave->hardware[SAVED_EXEC + 1], lanes == 64 ? UINT32_MAX : 0);
	assert_int_equal(*wave->mode, is_gfx12(target) ? 0xf0 : 0x3f0);
	if (has_agprs) {
		assert_int_equal(wave->agprs[7 * lanes + 9], 36);
		wave->agprs[7 * lanes + 9] = 104;
	}
	wave->vgprs[63 * lanes + 9] = 102;
	wave->lds[256 + 9] = 103;
	wave->hardware[SAVED_STATUS] |= wave->scc_bit;
	wave->sgprs[90] = 2;
	wave->hardware[SAVED_M0] = 3;
	wave->vcc[0] = 4;
	wave->hardware[SAVED_EXEC] = 0x201;
	wave->ttmps[13] = 6;
	wave->ttmps[4] += 4;	 /* past the s_trap */
	debugger_save(debugger); /* which must keep the edits */
	debugger_continue(debugger);
	debugger_wait(debugger);
	assert_memory_equal(&wave->sgprs[20], ((const uint32_t[]){ 1, 2, 3, 4, 0x201, 6 }), 24);
	assert_int_equal(wave->vgprs[2 * lanes + 9], 102);
	assert_int_equal(wave->vgprs[3 * lanes + 9], 103);
	if (has_agprs)
		assert_int_equal(wave->vgprs[4 * lanes + 9], 104);
	wave->ttmps[4] += 4;
	finish(debugger);
}

static void records_show_a_wave_and_edits_to_them_take_effect(void **state)
{
	(void)state;
	for (unsigned i = 0; i < COUNT_OF(all_targets); i++) {
		check_edits(all_targets[i], 64);
		if (is_rdna(all_targets[i]))
			check_edits(all_targets[i], 32);
	}
}

static void on_gfx9_vcc_is_another_name_of_the_last_sgprs(void **state)
{
	static const char *const texts[] = { "s_mov_b32 vcc_lo, 7\n s_trap 1",
					     "s_mov_b32 s14, 7\n s_trap 1" };

	(void)state;
	for (unsigned i = 0; i < COUNT_OF(texts); i++) {
		struct debugger *debugger =
			debugger_attach(rig_open("gfx906"), (struct isa_traps){ 0 });
		uint8_t *kernel = rig_assemble_kernel(debugger->rig, texts[i], 64);

		kernel[RSRC1_BYTE + 1] = 0; /* 16 SGPRs */
		rig_start(debugger->rig, (struct rig_launch){ .kernel = kernel });
		debugger_wait(debugger);
		assert_ptr_equal(debugger->waves[0].vcc, &debugger->waves[0].sgprs[14]);
		assert_int_equal(debugger->waves[0].vcc[0], 7);
		rig_close(debugger->rig);
	}
}

/* The offset is ROCdbgapi's scratch_memory_region. */
static void check_scratch_places(const char *target, unsigned xccs)
{
	struct rig *rig = rig_open_with_xccs(target, xccs);
	struct debugger *debugger = debugger_attach(rig, (struct isa_traps){ 0 });
	const bool is_architected =
		(is_rdna(target) && strcmp(target, "gfx1030") != 0) || is_gfx942_or_gfx950(target);
	uint64_t taken = 0;

	rig_start(rig, (struct rig_launch){ .kernel = rig_assemble_kernel(rig, "s_trap 1", 64),
					    .grid = { 1 << 20 },
					    .block = { 128 } });
	for (unsigned i = 0; i < RIG_WAVE_SLOTS / 2 + 1; i++)
		rig_wait(rig);
	debugger_save(debugger);
	for (unsigned i = 0; i < debugger->wave_count; i++) {
		const struct saved_wave *wave = &debugger->waves[i];
		const unsigned engine = wave->xcc * (RIG_ENGINES / xccs) + wave->engine;
		const unsigned slot = engine * (RIG_WAVE_SLOTS / RIG_ENGINES) + wave->scratch_slot;
		const uint32_t offset =
			is_architected ? wave->flat_scratch[0] - (uint32_t)(uintptr_t)rig->scratch
				       : wave->sgprs[3];

		assert_true(wave->has_scratch);
		assert_int_equal(offset, slot * RIG_SCRATCH_WAVE_BYTES);
		taken |= UINT64_C(1) << slot;
	}
	assert_int_equal(__builtin_popcountll(taken), debugger->wave_count);
	assert_int_not_equal(taken >> RIG_WAVE_SLOTS / 2, 0);
	rig_close(rig);
}

static void the_control_stack_says_where_each_waves_scratch_is(void **state)
{
	(void)state;
	for (unsigned i = 0; i < COUNT_OF(all_targets); i++)
		check_scratch_places(all_targets[i], 1);
	check_scratch_places("gfx942", 2);
}

static void no_more_waves_are_resident_than_a_save_area_holds(void **state)
{
	struct rig *rig = rig_open("gfx942");
	struct debugger *debugger = debugger_attach(rig, (struct isa_traps){ 0 });

	(void)state;
	rig_start(rig, (struct rig_launch){ .kernel = rig_assemble_kernel(rig, "s_trap 1", 64),
					    .grid = { 1000 },
					    .lds_bytes = 65536 });
	rig_wait(rig);
	rig_linger(rig);
	assert_int_equal(debugger_save(debugger).broken_rules, 0);
	assert_in_range(debugger->wave_count, 1, RIG_WAVE_SLOTS / 2);
	rig_close(rig);
}

static void a_step_is_one_instruction_and_the_end_gives_no_trap(void **state)
{
	static const unsigned stops[] = { 8, 12, 20, 24 };

	(void)state;
	for (const struct family *family = families; family < families + COUNT_OF(families);
	     family++) {
		struct debugger *debugger =
			debug(family->target, stepping,
			      "v_mov_b32 v1, 1000\n s_nop 0\n s_branch 1\n s_trap 2\n s_sleep 1");

		for (unsigned i = 0; i < COUNT_OF(stops); i++) {
			if (i)
				debugger_continue(debugger);
			assert_int_equal(debugger_wait(debugger).interrupts, i + 1);
			assert_int_equal(stopped_at(debugger, debugger->waves), stops[i]);
			assert_int_equal(debugger->waves[0].hardware[SAVED_TRAPSTS], family->step);
		}
		finish(debugger);
	}
}

/* The second wave stays parked at the barrier while the first steps into it. */
static void a_save_stops_a_wave_that_steps_into_a_barrier_but_on_gfx942(void **state)
{
	(void)state;
	for (const struct family *family = families; family < families + COUNT_OF(families);
	     family++) {
		struct rig *rig = rig_open(family->target);
		struct debugger *debugger = debugger_attach(rig, stepping);
		const uint8_t *kernel = rig_assemble_kernel(rig, "s_nop 0\n s_barrier", 64);
		uint32_t *first;

		debugger->entry = kernel + 256;
		rig_start(rig, (struct rig_launch){
				       .kernel = kernel, .grid = { 128 }, .block = { 128 } });
		rig_wait(rig);
		debugger_wait(debugger);
		first = debugger->waves[0].hardware;
		memcpy(&first[SAVED_PC], &debugger->waves[0].ttmps[4], 8);
		first[SAVED_STATUS] &= ~STATUS_HALT;
		first[SAVED_TRAPSTS] = 0;
		/* Nothing says when it has arrived, so try until the stop that may come. */
		for (unsigned i = 0; i < (family->saves_in_mid_step ? 1 : 3000) &&
				     !(first[SAVED_STATUS] & STATUS_HALT);
		     i++) {
			debugger_restore(debugger);
			rig_linger(rig);
			debugger_save(debugger);
		}
		if (family->saves_in_mid_step)
			assert_int_equal(first[SAVED_PC], (uint32_t)(uintptr_t)debugger->entry + 4);
		else
			assert_int_equal(stopped_at(debugger, debugger->waves), 4);
		assert_int_equal(first[SAVED_TRAPSTS], 0);
		*debugger->waves[0].mode &= ~MODE_STEP;
		*debugger->waves[1].mode &= ~MODE_STEP;
		finish(debugger);
	}
}

static void a_wave_halted_at_its_end_cannot_be_saved_but_on_gfx942_and_gfx1030(void **state)
{
	static const struct {
		const char *target;
		const char *text;
		unsigned broken_rules;
	} halts[] = {
		{ "gfx906", REPORT "s_sethalt 1", 1 },
		{ "gfx906", REPORT "s_sethalt 1\n s_nop 0", 0 },
		{ "gfx942", REPORT "s_sethalt 1", 0 },
		{ "gfx1030", REPORT "s_sethalt 1", 0 },
		{ "gfx1102", REPORT "s_sethalt 1", 1 },
		{ "gfx1102", REPORT "s_sethalt 1\n" DEALLOC, 1 },
		{ "gfx1201", REPORT "s_sethalt 1", 1 },
	};

	(void)state;
	for (unsigned i = 0; i < COUNT_OF(halts); i++) {
		struct debugger *debugger =
			debug(halts[i].target, (struct isa_traps){ 0 }, halts[i].text);

		rig_wait(debugger->rig);

		const struct rig_events events = debugger_save(debugger);

		assert_int_equal(events.broken_rules, halts[i].broken_rules);
		assert_true(!events.broken_rules || strstr(events.message, "halted there"));
		rig_close(debugger->rig);
	}
}

static void a_save_waits_for_the_trap_handler(void **state)
{
	static const char *const handlers[] = {
		REPORT
		"s_mov_b32 ttmp8, 100000\n again: s_sub_u32 ttmp8, ttmp8, 1\n s_cbranch_scc0 again\n s_sethalt 1\n s_rfe_b64 ttmp[0:1]",
		REPORT "again: s_branch again",
	};

	(void)state;
	for (unsigned endless = 0; endless < 2; endless++) {
		struct rig *rig = rig_open("gfx906");
		struct debugger *debugger = debugger_attach(rig, (struct isa_traps){ 0 });

		debugger->traps.handler = (uintptr_t)rig_assemble(rig, handlers[endless], 64);
		isa_gpu_set_traps(rig->gpu, &debugger->traps);
		debugger_start(debugger, "s_trap 1", NULL);
		rig_wait(rig);
		assert_int_equal(debugger_save(debugger).broken_rules, endless);
		assert_int_equal(debugger->waves[0].ttmps[8], endless ? 0 : UINT32_MAX);
		rig_close(rig);
	}
}

static void a_changed_control_stack_or_a_small_area_breaks_a_rule(void **state)
{
	struct debugger *debugger = debug("gfx1102", stepping, "s_nop 0");

	(void)state;
	debugger_wait(debugger);
	((uint32_t *)debugger->areas[0].stack_end)[-1] ^= 1;
	isa_queue_restore(debugger->rig->queue, debugger->areas);
	assert_non_null(strstr(rig_catch_up(debugger->rig).message, "control stack has changed"));
	debugger->areas[0].data_room = 4096;
	assert_non_null(strstr(debugger_save(debugger).message, "cannot save the waves of XCC 0"));
	rig_close(debugger->rig);
}

static void waves_can_start_halted_and_without_their_ttmps(void **state)
{
	struct debugger *debugger = debug(
		"gfx90a", (struct isa_traps){ .launch = { .halted = true, .ttmps_unset = true } },
		"s_nop 0");
	const struct saved_wave *wave = &debugger->waves[0];

	(void)state;
	while (!debugger->wave_count) {
		debugger_restore(debugger);
		rig_linger(debugger->rig);
		assert_int_equal(debugger_save(debugger).finished, 0);
	}
	assert_int_equal(wave->hardware[SAVED_PC], (uint32_t)(uintptr_t)debugger->entry);
	assert_int_not_equal(wave->ttmps[8] | wave->ttmps[9], 0);
	memcpy(&wave->ttmps[4], &wave->hardware[SAVED_PC], 8);
	finish(debugger);
}

static void waves_can_trap_at_their_start_and_their_end(void **state)
{
	const uint32_t at_end = 1 << 21;

	(void)state;
	for (const struct family *family = families; family < families + COUNT_OF(families);
	     family++) {
		struct debugger *debugger =
			debug(family->target,
			      (struct isa_traps){ .launch = { at_end, at_end, .trapped = true } },
			      "s_nop 0");

		if (!family->wave_start) {
			assert_int_equal(debugger_wait(debugger).interrupts, 0);
			rig_close(debugger->rig);
			continue;
		}
		debugger_wait(debugger);
		assert_int_equal(stopped_at(debugger, debugger->waves), 0);
		assert_int_equal(debugger->waves[0].hardware[SAVED_TRAPSTS], family->wave_start);
		debugger_continue(debugger);
		debugger_wait(debugger);
		assert_int_equal(stopped_at(debugger, debugger->waves), 4);
		assert_int_equal(debugger->waves[0].hardware[SAVED_TRAPSTS], family->wave_end);
		*debugger->waves[0].mode &= ~at_end;
		finish(debugger);
	}
}

static void a_restored_wave_can_trap_once_traps_are_enabled(void **state)
{
	struct debugger *debugger = debug("gfx1102", (struct isa_traps){ .disabled = true },
					  REPORT "again: s_trap 1\n s_branch again");

	(void)state;
	debugger_wait(debugger);
	assert_false(debugger->waves[0].hardware[SAVED_STATUS] & STATUS_HALT);
	debugger->traps.disabled = false;
	isa_gpu_set_traps(debugger->rig->gpu, &debugger->traps);
	debugger_restore(debugger);
	debugger_wait(debugger);
	assert_int_equal(stopped_at(debugger, debugger->waves), 4);
	rig_close(debugger->rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_show_a_wave_and_edits_to_them_take_effect),
		cmocka_unit_test(on_gfx9_vcc_is_another_name_of_the_last_sgprs),
		cmocka_unit_test(the_control_stack_says_where_each_waves_scratch_is),
		cmocka_unit_test(no_more_waves_are_resident_than_a_save_area_holds),
		cmocka_unit_test(a_step_is_one_instruction_and_the_end_gives_no_trap),
		cmocka_unit_test(a_save_stops_a_wave_that_steps_into_a_barrier_but_on_gfx942),
		cmocka_unit_test(
			a_wave_halted_at_its_end_cannot_be_saved_but_on_gfx942_and_gfx1030),
		cmocka_unit_test(a_save_waits_for_the_trap_handler),
		cmocka_unit_test(a_changed_control_stack_or_a_small_area_breaks_a_rule),
		cmocka_unit_test(waves_can_start_halted_and_without_their_ttmps),
		cmocka_unit_test(waves_can_trap_at_their_start_and_their_end),
		cmocka_unit_test(a_restored_wave_can_trap_once_traps_are_enabled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
