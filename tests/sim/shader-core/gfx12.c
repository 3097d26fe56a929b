/* What only gfx12 has: its first registers, split barriers, cache scopes and trap registers. */
#include "sim/shader-core/rig_debugger.h"

#include <string.h>

#include "support/command.h"

#define TARGET "gfx1201"
#define RSRC2_BYTE 52
#define SIGNAL "s_barrier_signal -1\n"
#define WAIT "s_barrier_wait -1\n"
#define WAVE_NUMBER "s_bfe_u32 s8, ttmp8, 5 << 16 | 25\n"

static struct debugger *start_group(const char *text, uint16_t waves)
{
	struct debugger *debugger = debugger_attach(rig_open(TARGET), (struct isa_traps){ 0 });
	const uint8_t *kernel = rig_assemble_kernel(debugger->rig, text, 32);

	debugger->entry = kernel + 256;
	rig_start(debugger->rig, (struct rig_launch){ .kernel = kernel,
						      .grid = { 32 * waves },
						      .block = { 32 * waves } });
	return debugger;
}

/* The fields are those of "Compute Shader" in AMD's RDNA4 guide. */
static void a_group_finds_its_ids_in_ttmps(void **state)
{
	/* The bits of RSRC2 that ask for Y and for Z, and the sum of all waves' ttmp7. */
	static const uint32_t requests[][2] = { { 0, 0 }, { 1, 12 }, { 2, 12 * 0x10001 } };

	(void)state;
	for (unsigned i = 0; i < COUNT_OF(requests); i++) {
		struct rig *rig = rig_open(TARGET);
		struct debugger *debugger = debugger_attach(rig, (struct isa_traps){ 0 });
		uint8_t *kernel = rig_assemble_kernel(rig, "s_trap 1", 32);
		uint32_t x = 0, y_and_z = 0, wave_numbers = 0;

		kernel[RSRC2_BYTE + 1] = requests[i][0];
		rig_start(rig, (struct rig_launch){ .kernel = kernel,
						    .grid = { 3 * 64, 2, 2 },
						    .block = { 64 } });
		for (unsigned waves = 0; waves < 24; waves++)
			rig_wait(rig);
		debugger_save(debugger);
		for (const struct saved_wave *wave = debugger->waves; wave < debugger->waves + 24;
		     wave++) {
			assert_int_equal(wave->ttmps[8] >> 30, i != 0);
			x += wave->ttmps[9];
			y_and_z += i ? wave->ttmps[7] : 0;
			wave_numbers += wave->ttmps[8] >> 25 & 31;
		}
		assert_int_equal(x, 8 * (0 + 1 + 2));
		assert_int_equal(y_and_z, requests[i][1]);
		assert_int_equal(wave_numbers, 12);
		rig_close(rig);
	}
}

/* Wave 0 stops between its signal and its wait, and wave 2 before its signal. */
static void a_save_keeps_a_barrier_that_is_half_passed(void **state)
{
	struct debugger *debugger = start_group(
		WAVE_NUMBER "s_cmp_eq_u32 s8, 2\n s_cbranch_scc0 1\n s_trap 1\n"
			    "s_barrier_signal_isfirst -1\n s_cselect_b32 s9, 1, 0\n"
			    "s_cmp_eq_u32 s8, 0\n s_cbranch_scc0 1\n s_trap 1\n" WAIT "s_trap 1",
		3);
	struct saved_wave *waves = debugger->waves;
	const uint32_t barrier_complete = 1 << 2;

	(void)state;
	rig_wait(debugger->rig);
	debugger_wait(debugger);
	while (waves[0].hardware[SAVED_BARRIER] >> 16 != 2) { /* wave 1 may not have run yet */
		assert_in_range(waves[0].hardware[SAVED_BARRIER] >> 16, 0, 1);
		debugger_restore(debugger);
		rig_linger(debugger->rig);
		debugger_save(debugger);
	}
	assert_int_equal(waves[0].hardware[SAVED_BARRIER], 2 << 16 | 3 << 4 | 1);
	assert_false(waves[0].hardware[SAVED_STATUS] & barrier_complete);

	/* Once wave 2 signals, wave 1 gets through as well, though wave 0 is still halted. */
	waves[2].ttmps[4] += 4;
	release_wave(&waves[2]);
	debugger_restore(debugger);
	rig_wait(debugger->rig);
	debugger_wait(debugger);
	assert_int_equal(stopped_at(debugger, &waves[1]), stopped_at(debugger, &waves[0]) + 8);
	assert_int_equal(stopped_at(debugger, &waves[2]), stopped_at(debugger, &waves[1]));
	assert_true(waves[0].hardware[SAVED_STATUS] & barrier_complete);
	assert_int_equal(waves[0].sgprs[9] + waves[1].sgprs[9], 1);
	assert_int_equal(waves[2].sgprs[9], 0);

	waves[0].ttmps[4] += 4;
	release_wave(&waves[0]);
	debugger_restore(debugger);
	debugger_wait(debugger);
	assert_int_equal(stopped_at(debugger, &waves[0]), stopped_at(debugger, &waves[1]));
	assert_false(waves[0].hardware[SAVED_STATUS] & barrier_complete);
	rig_close(debugger->rig);
}

static void a_barrier_needs_a_signal_from_each_wave_that_has_not_ended(void **state)
{
	static const struct {
		const char *text;
		uint16_t waves;
		const char *message;
	} kernels[] = {
		{ SIGNAL WAIT SIGNAL WAIT, 4, "" },
		{ WAVE_NUMBER "s_cmp_eq_u32 s8, 3\n s_cbranch_scc1 2\n" SIGNAL WAIT, 4, "" },
		{ WAVE_NUMBER "s_cmp_eq_u32 s8, 3\n s_cbranch_scc1 1\n" SIGNAL WAIT, 4,
		  "all 4 waves of the group are in s_barrier_wait, but only 3 have signalled" },
		{ SIGNAL WAIT WAIT, 2, "only 0 have signalled" },
		{ WAIT, 1, "" },
		{ "s_barrier_signal 3", 2, "barrier 3 is not simulated" },
	};

	(void)state;
	for (unsigned i = 0; i < COUNT_OF(kernels); i++) {
		struct rig *rig = rig_open(TARGET);
		const struct rig_events events =
			rig_run_assembly(rig, kernels[i].text, 32 * kernels[i].waves, NULL);

		assert_contains(events.message, kernels[i].message);
		assert_int_equal(events.finished, !*kernels[i].message);
		rig_close(rig);
	}
}

static void only_system_scope_goes_past_the_cache(void **state)
{
	static const char text[] =
		"v_mov_b32 v0, 0\n v_mov_b32 v1, 7\n"
		"global_load_b32 v2, v0, s[0:1] scope:SCOPE_DEV\n"
		"global_load_b32 v3, v0, s[0:1] scope:SCOPE_SYS\n"
		"s_load_b32 s8, s[0:1], 0 scope:SCOPE_SYS\n s_wait_idle\n v_mov_b32 v4, s8\n"
		"global_store_b96 v0, v[2:4], s[0:1] offset:4 scope:SCOPE_SYS\n"
		"global_store_b32 v0, v1, s[0:1] offset:16 scope:SCOPE_DEV\n"
		"global_atomic_add_u32 v0, v1, s[0:1] offset:20 scope:SCOPE_SYS\n"
		"global_atomic_add_u32 v0, v1, s[0:1] offset:24 scope:SCOPE_DEV\n"
		"global_wb scope:SCOPE_DEV\n global_inv scope:SCOPE_DEV\n global_inv scope:SCOPE_SYS\n"
		"global_wb scope:SCOPE_SYS\n global_inv scope:SCOPE_SYS\n global_wbinv scope:SCOPE_SYS";
	struct rig *rig = rig_open(TARGET);
	uint32_t *memory = rig_allocate_cached(rig);
	uint32_t *cache = rig->cache;

	(void)state;
	memory[0] = 1;
	cache[0] = 2;

	const struct rig_events events = rig_run_assembly(rig, text, 1, memory);

	assert_int_equal(events.finished, 1);
	assert_memory_equal(memory, ((const uint32_t[]){ 1, 2, 1, 1, 0, 7, 0 }), 28);
	assert_int_equal(cache[4], 7);
	assert_int_equal(cache[6], 7);
	assert_int_equal(events.write_backs, 2);
	assert_int_equal(events.refreshes, 3);
	rig_close(rig);
}

/* The expected bits are those of Linux's cwsr_trap_handler_gfx12.asm. */
static void the_handler_starts_as_the_first_level_leaves_it(void **state)
{
	static const char handler[] =
		"s_mov_b32 s20, ttmp1\n s_mov_b32 s21, ttmp11\n s_mov_b32 s22, ttmp12\n"
		"s_getreg_b32 s23, hwreg(26)\n s_getreg_b32 s24, hwreg(HW_REG_STATUS)\n"
		"s_setreg_imm32_b32 hwreg(26), 1\n s_setreg_imm32_b32 hwreg(HW_REG_TRAP_CTRL), 0x105\n"
		"s_setreg_imm32_b32 hwreg(HW_REG_STATE_PRIV, 14, 1), 1\n"
		"s_sendmsg sendmsg(MSG_INTERRUPT)\n s_rfe_b64 ttmp[0:1]";
	struct rig *rig = rig_open(TARGET);
	struct debugger *debugger = debugger_attach(rig, (struct isa_traps){ .debug_mode = true });
	const struct saved_wave *wave = debugger->waves;
	const uint32_t priv_and_trap_en = 3 << 5, valid = 1 << 16, wave64 = 1 << 29;

	(void)state;
	debugger->traps.handler = (uintptr_t)rig_assemble(rig, handler, 32);
	isa_gpu_set_traps(rig->gpu, &debugger->traps);
	/* Only the handler may halt the wave through STATE_PRIV, or change TRAP_CTRL. */
	debugger_start(
		debugger,
		"s_setreg_imm32_b32 hwreg(26), 2\n s_setreg_imm32_b32 hwreg(HW_REG_MODE), 0xff0f\n"
		"s_setreg_imm32_b32 hwreg(HW_REG_STATE_PRIV), 0x4000\n"
		"s_setreg_imm32_b32 hwreg(HW_REG_TRAP_CTRL), 0x200\n"
		"s_setreg_imm32_b32 hwreg(HW_REG_EXCP_FLAG_USER), 0x22\n"
		"s_setprio 2\n s_cmp_eq_u32 0, 0\n s_trap 0x1b",
		NULL);
	debugger_wait(debugger);
	assert_int_equal(wave->sgprs[20] >> 16, 0xb << 12 | 2 << 10);
	assert_int_equal(wave->sgprs[21] & (3 << 26 | 1 << 23), 2 << 26 | 1 << 23);
	assert_int_equal(wave->sgprs[22], 2 << 12 | 1 << 9);
	assert_int_equal(wave->sgprs[23], 0);
	assert_int_equal(wave->sgprs[24] & (priv_and_trap_en | valid | wave64),
			 priv_and_trap_en | valid);
	assert_int_equal(*wave->mode, 0x0f);
	assert_int_equal(*wave->math_causes, 0x22);
	assert_int_equal(wave->hardware[SAVED_TRAP_CTRL], 0x105);
	assert_int_equal(wave->hardware[SAVED_STATUS] >> 12, 1 << 2 | 2);
	assert_int_equal(wave->ttmps[11] >> 26 & 3, 1);
	rig_close(rig);
}

/* ROCr's trap_handler_gfx12.s names these bits. */
static void each_cause_has_its_bit_of_excp_flag_priv(void **state)
{
	static const struct {
		const char *text;
		uint32_t mode; /* as the driver asks for it, in the bits of gfx11's MODE */
		uint32_t controls, causes;
	} stops[] = {
		{ "s_code_end", 0, 0, 1 << 6 },
		{ "global_store_b32 v0, v0, s[0:1] offset:-0x800000", 0, 0, 1 << 4 },
		{ "global_store_b32 v0, v0, s[0:1]", 0, 0, 1 << 4 | 1 << 12 },
		{ "s_nop 0", MODE_STEP, 1 << 9, 1 << 11 },
		{ "s_nop 0", 1 << 21, 1 << 8, 1 << 9 },
		{ "scratch_store_b32 off, v0, off", MODE_WATCH, 1 << 7, 1 << 0 | 1 << 3 },
	};
	const struct isa_watch all_writes = { .accesses = 1 << ISA_WRITE };

	(void)state;
	for (unsigned i = 0; i < COUNT_OF(stops); i++) {
		struct isa_traps traps = { .launch = { .mode_mask = stops[i].mode,
						       .mode = stops[i].mode } };

		if (stops[i].mode == MODE_WATCH)
			traps.watches[0] = traps.watches[3] = all_writes;

		struct debugger *debugger = debugger_attach(rig_open(TARGET), traps);

		debugger_start(debugger, stops[i].text,
			       i == 1 ? (void *)(UINT64_C(1) << 60) : NULL);
		while (!rig_wait(debugger->rig).interrupts)
			;
		debugger_save(debugger);
		assert_int_equal(debugger->waves[0].hardware[SAVED_TRAPSTS], stops[i].causes);
		assert_int_equal(debugger->waves[0].hardware[SAVED_TRAP_CTRL], stops[i].controls);
		rig_close(debugger->rig);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_group_finds_its_ids_in_ttmps),
		cmocka_unit_test(a_save_keeps_a_barrier_that_is_half_passed),
		cmocka_unit_test(a_barrier_needs_a_signal_from_each_wave_that_has_not_ended),
		cmocka_unit_test(only_system_scope_goes_past_the_cache),
		cmocka_unit_test(the_handler_starts_as_the_first_level_leaves_it),
		cmocka_unit_test(each_cause_has_its_bit_of_excp_flag_priv),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
