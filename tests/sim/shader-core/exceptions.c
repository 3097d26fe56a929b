/* Faults, address watches and math exceptions: their bits of TRAPSTS, and where the wave stops. */
#include "sim/shader-core/rig_debugger.h"

#include <stdio.h>

#define NOPS ".rept 20\n s_nop 0\n .endr\n"
#define DEALLOC "s_nop 0\n s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n"
#define WILD_STORE "global_store_dword v0, v0, s[0:1]\n" /* without arguments; 8 bytes */
#define NO_STOP (-1)

enum {
	INVALID = 1 << 0,
	DENORMAL = 1 << 1,
	DIVISION = 1 << 2,
	OVERFLOWS = 1 << 3,
	UNDERFLOWS = 1 << 4,
	INEXACT = 1 << 5,
	INTEGER_DIVISION = 1 << 6,
	ALL_MATH = 0x7f,
	PAGE_FAULT = 1 << 8 | 1 << 28
};

struct outcome {
	int64_t place; /* NO_STOP if no wave is left */
	uint32_t causes;
	struct rig_events events;
};

/* The watches' addresses count from the page that the kernel gets, if it gets one. */
static struct outcome run(const char *target, struct isa_traps traps, const char *text,
			  bool with_page)
{
	struct rig *rig = rig_open(target);
	const void *page = with_page ? rig_allocate(rig, 4096) : NULL;
	struct outcome outcome = { .place = NO_STOP };

	for (unsigned i = 0; i < ISA_WATCHES; i++)
		traps.watches[i].address += (uintptr_t)page;

	struct debugger *debugger = debugger_attach(rig, traps);

	debugger_start(debugger, text, page);
	do
		outcome.events = rig_wait(rig);
	while (!outcome.events.interrupts && !outcome.events.finished &&
	       !outcome.events.broken_rules);
	assert_string_equal(debugger_save(debugger).message, "");
	if (debugger->wave_count) {
		outcome.place = stopped_at(debugger, debugger->waves);
		outcome.causes = debugger->waves[0].hardware[SAVED_TRAPSTS] |
				 *debugger->waves[0].math_causes;
	}
	rig_close(rig);
	return outcome;
}

static struct isa_traps with_mode(uint32_t bits)
{
	return (struct isa_traps){ .launch = { .mode_mask = bits, .mode = bits } };
}

static void a_fault_stops_the_wave_late_but_by_the_next_wait(void **state)
{
	static const char *const targets[] = { "gfx906", "gfx942", "gfx1030", "gfx1102" };

	(void)state;
	for (unsigned i = 0; i < COUNT_OF(targets); i++) {
		const struct outcome late =
			run(targets[i], with_mode(0), WILD_STORE WILD_STORE NOPS, false);

		assert_in_range(late.place, 20, 60);
		assert_int_equal(late.causes, PAGE_FAULT);
		assert_int_equal(late.events.faults, 1);
		assert_int_equal(run(targets[i], with_mode(0),
				     WILD_STORE "s_nop 0\n s_waitcnt 0\n" NOPS, false)
					 .place,
				 12);
		assert_int_equal(run(targets[i], with_mode(0), WILD_STORE, false).place, 8);
	}
}

static void a_step_or_precise_memory_stops_right_after_the_fault(void **state)
{
	const struct outcome stepped = run("gfx942", with_mode(MODE_STEP), WILD_STORE NOPS, false);

	(void)state;
	assert_int_equal(stepped.place, 8);
	assert_int_equal(stepped.causes, PAGE_FAULT | 1 << 25);
	assert_int_equal(
		run("gfx942", (struct isa_traps){ .precise_memory = true }, WILD_STORE NOPS, false)
			.place,
		8);
}

static void a_wave_that_has_given_back_its_vgprs_does_not_survive_its_fault(void **state)
{
	const struct outcome outcome = run("gfx1102", with_mode(0), WILD_STORE DEALLOC, false);

	(void)state;
	assert_int_equal(outcome.events.interrupts, 1);
	assert_int_equal(outcome.place, NO_STOP);
}

/* Each watch covers the 64 bytes from 128 on. */
static void a_watch_sees_the_accesses_of_its_kind_that_touch_its_bytes(void **state)
{
	static const struct {
		const char *text;
		unsigned hits; /* by watch: reads, writes, atomics, all */
	} accesses[] = {
		{ "global_load_dword v2, v1, s[0:1] offset:128", 1 << 7 | 1 << 14 },
		{ "s_load_dwordx2 s[4:5], s[0:1], 124", 1 << 7 | 1 << 14 },
		{ "global_store_dword v1, v0, s[0:1] offset:188", 1 << 12 | 1 << 14 },
		{ "global_store_dword v0, v0, s[0:1] offset:100", 1 << 12 | 1 << 14 },
		{ "global_atomic_add v1, v0, s[0:1] offset:128", 1 << 13 | 1 << 14 },
		{ "global_store_dword v1, v0, s[0:1] offset:124", 0 },
		{ "global_store_dword v1, v0, s[0:1] offset:192", 0 },
		{ "s_mov_b64 exec, 1\n global_store_dword v0, v0, s[0:1] offset:100", 0 },
	};
	struct isa_traps traps = with_mode(MODE_WATCH);
	char text[256];

	(void)state;
	for (unsigned i = 0; i < ISA_WATCHES; i++)
		traps.watches[i] = (struct isa_watch){ 128, ~UINT64_C(63), i < 3 ? 1 << i : 7 };
	for (unsigned i = 0; i < 2 * COUNT_OF(accesses); i++) {
		snprintf(text, sizeof(text), "v_mov_b32 v1, 0\n %s\n" NOPS, accesses[i / 2].text);

		const struct outcome outcome = run(i % 2 ? "gfx1102" : "gfx906", traps, text, true);

		assert_int_equal(outcome.causes, accesses[i / 2].hits);
		assert_int_equal(outcome.place, accesses[i / 2].hits ? 16 : NO_STOP);
	}
	traps.launch.mode = 0;
	assert_int_equal(
		run("gfx906", traps, "global_store_dword v0, v0, s[0:1] offset:128", true).place,
		NO_STOP);
}

/* The expected exceptions are IEEE 754's. */
static void arithmetic_raises_its_exceptions(void **state)
{
	static const struct {
		const char *text;
		uint32_t causes;
	} operations[] = {
		{ "v_add_f32 v2, 1.0, v1", 0 },
		{ "v_sub_f32 v2, v1, v1", 0 },
		{ "v_mul_f32 v2, 0x7f800000, v1", 0 },
		{ "v_add_f32 v2, 0x7fc00000, v1", 0 },
		{ "v_add_f32 v2, 0x7f800001, v1", INVALID },
		{ "v_sqrt_f32 v2, -1.0", INVALID },
		{ "v_mul_f32 v2, 1, v1", DENORMAL },
		{ "v_rcp_f32 v2, 0", DIVISION },
		{ "v_rcp_f64 v[2:3], 0", DIVISION },
		{ "v_div_fixup_f32 v2, v1, 0, 1.0", DIVISION },
		{ "v_mul_f32 v2, 0x7f000000, v1", OVERFLOWS | INEXACT },
		{ "v_cvt_f16_f32 v2, 0x7f000000", OVERFLOWS | INEXACT },
		{ "v_cvt_f16_f32 v2, 0x00800000", UNDERFLOWS | INEXACT },
		{ "v_add_f32 v2, 0x00800000, v1", INEXACT },
		{ "v_rcp_iflag_f32 v2, 0", INTEGER_DIVISION },
		{ "v_cvt_f32_u32 v1, v0\n s_mov_b32 exec_lo, 2\n s_mov_b32 exec_hi, 0\n v_rcp_f32 v2, v1",
		  0 },
	};
	char text[256];

	(void)state;
	for (unsigned i = 0; i < COUNT_OF(operations); i++) {
		snprintf(text, sizeof(text), "v_mov_b32 v1, 2.0\n %s", operations[i].text);

		const struct outcome outcome = run(all_targets[i % COUNT_OF(all_targets)],
						   with_mode(ALL_MATH << 12), text, false);

		if (outcome.causes != operations[i].causes)
			fail_test("%s raises %#x", operations[i].text, outcome.causes);
	}
}

static void only_an_enabled_exception_traps(void **state)
{
	static const char text[] = "v_sqrt_f32 v1, -1.0\n" NOPS "v_rcp_f32 v1, 0\n" NOPS;
	const struct outcome outcome = run("gfx906", with_mode(DIVISION << 12), text, false);

	(void)state;
	assert_int_equal(outcome.place, 92);
	assert_int_equal(outcome.causes, INVALID | DIVISION);
	assert_int_equal(run("gfx906", with_mode(0), text, false).place, NO_STOP);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_fault_stops_the_wave_late_but_by_the_next_wait),
		cmocka_unit_test(a_step_or_precise_memory_stops_right_after_the_fault),
		cmocka_unit_test(a_wave_that_has_given_back_its_vgprs_does_not_survive_its_fault),
		cmocka_unit_test(a_watch_sees_the_accesses_of_its_kind_that_touch_its_bytes),
		cmocka_unit_test(arithmetic_raises_its_exceptions),
		cmocka_unit_test(only_an_enabled_exception_traps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
