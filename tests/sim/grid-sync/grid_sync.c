/* The ds_gws_* instructions, how many groups are resident, and waits that can never end. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sim/shader-core/rig_debugger.h"
#include "support/environment.h"

#define PATIENCE_MS 30
#define GROUPS 12
#define ROUNDS 40
#define RSRC1 48 /* its place in the descriptor; the low six bits count VGPRs */

/* v2 is the value for GWS, and v3 is one more. */
#define START                                                                                    \
	"s_load_dword s8, s[0:1], 8\n v_readfirstlane_b32 s3, v0\n s_mov_b64 exec, 1\n"          \
	"s_mov_b32 m0, 0\n v_mov_b32 v9, 0\n v_mov_b32 v8, 1\n s_waitcnt 0\n v_mov_b32 v2, s8\n" \
	"v_add3_u32 v3, 1, v2, 0\n"
#define GWS(text) "ds_gws_" text " gds\n s_waitcnt 0\n"
#define ARRIVE "global_atomic_add v9, v8, s[0:1]\n s_waitcnt 0\n"
#define LOAD_ARRIVALS "global_load_dword v4, v9, s[0:1]\n s_waitcnt 0\n"

/* As in ROCm's device library, one wave stands for its group. */
#define GRID_BARRIER \
	"s_barrier\n s_cmp_eq_u32 s3, 0\n s_cbranch_scc0 1f\n" GWS("barrier v2") "1: s_barrier\n"

/* Only the first wave of a group counts. */
#define MEET_IN_MEMORY                                                                         \
	START "s_cmp_eq_u32 s3, 0\n s_cbranch_scc0 2f\n" ARRIVE "1: s_sleep 1\n" LOAD_ARRIVALS \
	      "v_cmp_lt_u32 v4, v3\n s_cbranch_vccnz 1b\n 2: s_barrier\n"

struct meeting {
	_Atomic uint32_t arrived;
	_Atomic uint32_t mistakes;
	uint32_t value;
};

static struct rig *open_rig(const char *target, struct isa_options options)
{
	options.patience_ms = PATIENCE_MS;
	isa_configure(&options);
	return rig_open(target);
}

/* Groups are of one wave unless the launch says otherwise. */
static struct meeting *start(struct rig *rig, const char *text, uint32_t groups, uint32_t value,
			     struct rig_launch launch)
{
	struct meeting *meeting = rig_allocate(rig, sizeof(*meeting));

	meeting->value = value;
	if (text)
		launch.kernel = rig_assemble_kernel(rig, text, 64);
	launch.block[0] += !launch.block[0];
	launch.grid[0] = groups * launch.block[0];
	launch.arguments = meeting;
	rig_start(rig, launch);
	return meeting;
}

static const struct rig_launch with_gws = { .gws_grant = 1 };

static void expect_end(struct rig *rig)
{
	const struct rig_events events = rig_wait(rig);

	if (events.finished < rig->awaited)
		fail_test("a dispatch on %s did not end: %s", rig->target, events.message);
}

static void expect_report(struct rig *rig, const char *words)
{
	const struct rig_events events = rig_wait(rig);

	if (!strstr(events.message, words))
		fail_test("on %s, \"%s\" is not in \"%s\"", rig->target, words, events.message);
}

static void run_once(struct rig *rig, const char *text, uint32_t value)
{
	start(rig, text, 1, value, with_gws);
	expect_end(rig);
}

/* So many arrive and no more, and several times the patience brings no report. */
static void expect_to_stay_at(struct rig *rig, const struct meeting *meeting, uint32_t count)
{
	const double deadline = seconds_now() + 60;

	while (meeting->arrived < count && seconds_now() < deadline)
		usleep(100);
	usleep(3 * PATIENCE_MS * 1000);
	assert_int_equal(meeting->arrived, count);
	assert_int_equal(rig_linger(rig).broken_rules, 0);
}

/* In each round both waves of every group arrive, and then all must see exactly that. */
static void meet_in_rounds(const char *target, struct isa_options options)
{
	struct rig *rig = open_rig(target, options);
	struct debugger *debugger = debugger_attach(rig, (struct isa_traps){ 0 });
	bool has_ended = false;
	char text[1024];

	snprintf(text, sizeof(text),
		 START
		 "s_mov_b32 s9, 0\n round: s_add_u32 s9, s9, %d\n" ARRIVE GRID_BARRIER LOAD_ARRIVALS
		 "v_cmp_ne_u32 vcc, s9, v4\n v_cndmask_b32 v4, 0, v8, vcc\n"
		 "global_atomic_add v9, v4, s[0:1] offset:4\n" GRID_BARRIER
		 "s_cmp_lt_u32 s9, %d\n s_cbranch_scc1 round",
		 2 * GROUPS, 2 * GROUPS * ROUNDS);
	run_once(rig, START GWS("init v2"), GROUPS - 1);

	const struct meeting *meeting =
		start(rig, text, GROUPS, GROUPS - 1,
		      (struct rig_launch){ .gws_grant = 1, .block = { 128 } });

	/* A save takes in the reports so far, and the end of the dispatch may be among them. */
	for (unsigned saves = 0; saves < 200 && !has_ended; saves++) {
		has_ended = debugger_save(debugger).finished == 2;
		debugger_restore(debugger);
		usleep(20);
	}
	if (!has_ended)
		expect_end(rig);
	assert_int_equal(meeting->arrived, 2 * GROUPS * ROUNDS);
	assert_int_equal(meeting->mistakes, 0);
	rig_close(rig);
}

static void a_barrier_holds_every_group_round_after_round_and_across_saves(void **state)
{
	(void)state;
	meet_in_rounds("gfx900", (struct isa_options){ 0 });
	meet_in_rounds("gfx906", (struct isa_options){ .chaos = true, .chaos_seed = 1 });
	meet_in_rounds("gfx908", (struct isa_options){ .chaos = true, .chaos_seed = 2 });
	meet_in_rounds("gfx90a", (struct isa_options){ 0 });
	meet_in_rounds("gfx1030", (struct isa_options){ 0 });
}

static void waves_that_are_saved_at_a_barrier_wait_there_again(void **state)
{
	struct rig *rig =
		open_rig("gfx906", (struct isa_options){ .waived_rules = 1 << ISA_RULE_GRID_SYNC });
	struct debugger *debugger = debugger_attach(rig, (struct isa_traps){ 0 });

	(void)state;
	run_once(rig, START GWS("init v2"), 3);

	const struct meeting *meeting =
		start(rig, START ARRIVE GWS("barrier v2") ARRIVE, 3, 3, with_gws);

	expect_to_stay_at(rig, meeting, 3);
	debugger_save(debugger);
	assert_int_equal(debugger->wave_count, 3);
	debugger_restore(debugger);
	expect_to_stay_at(rig, meeting, 3);
	run_once(rig, START GWS("barrier v2"), 3);
	expect_end(rig);
	assert_int_equal(meeting->arrived, 6);
	rig_close(rig);
}

static void a_semaphore_lets_as_many_waves_pass_as_it_was_given(void **state)
{
	struct rig *rig = open_rig("gfx906", (struct isa_options){ 0 });

	(void)state;
	run_once(rig, START GWS("init v2"), 2);

	const struct meeting *first = start(rig, START GWS("sema_p") ARRIVE, 8, 0, with_gws);

	expect_to_stay_at(rig, first, 2);
	run_once(rig, START GWS("sema_v"), 0);
	expect_to_stay_at(rig, first, 3);
	run_once(rig, START GWS("sema_br v2"), 3);
	expect_to_stay_at(rig, first, 6);
	run_once(rig, START GWS("sema_release_all"), 0);
	expect_end(rig);

	/* Releasing all leaves nothing over, but a signal that finds nobody is kept. */
	run_once(rig, START GWS("sema_v"), 0);
	expect_to_stay_at(rig, start(rig, START GWS("sema_p") ARRIVE, 2, 0, with_gws), 1);
	rig_close(rig);
}

static void the_first_active_lane_gives_the_value(void **state)
{
	struct rig *rig = open_rig("gfx906", (struct isa_options){ 0 });

	(void)state;
	start(rig, "s_mov_b32 m0, 0\n s_mov_b64 exec, 0x28\n" GWS("init v0"), 1, 0,
	      (struct rig_launch){ .gws_grant = 1, .block = { 64 } });
	expect_end(rig);
	expect_to_stay_at(rig, start(rig, START GWS("sema_p") ARRIVE, 8, 0, with_gws), 3);
	rig_close(rig);
}

static void misuse_is_reported_and_its_twin_is_not(void **state)
{
#define INIT_RESOURCE_5 START "s_mov_b32 m0, 62 << 16\n s_nop 0\n" GWS("init v2 offset:7") START
	static const struct {
		const char *target, *text, *report;
		uint32_t grant;
	} cases[] = {
		{ "gfx906", INIT_RESOURCE_5 GWS("barrier v2 offset:5"), NULL, 1 },
		{ "gfx906", INIT_RESOURCE_5 GWS("barrier v2 offset:5"), "ALLOC_QUEUE_GWS", 0 },
		{ "gfx906", INIT_RESOURCE_5 GWS("barrier v2 offset:7"), "7 has not been init", 1 },
		{ "gfx906", INIT_RESOURCE_5 GWS("sema_p"), "0 has not been init", 1 },
		{ "gfx906", START "s_mov_b32 m0, 0\n" GWS("init v2"), "--waive m0-hazard", 1 },
		{ "gfx1030", START "s_mov_b32 m0, 0\n" GWS("init v2"), NULL, 1 },
		{ "gfx908", START ".long 0xd9330000, 3 ; ds_gws_init v3", NULL, 1 },
		{ "gfx90a", START ".long 0xd9330000, 3", "--waive even-tuples", 1 },
		{ "gfx942", START GWS("init v2"), "with atomics", 1 },
		{ "gfx906", START GWS("init v3") GWS("barrier v2"), "expects more waves", 1 },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct rig *rig = open_rig(cases[i].target, (struct isa_options){ 0 });

		start(rig, cases[i].text, 1, 0, (struct rig_launch){ .gws_grant = cases[i].grant });
		if (cases[i].report)
			expect_report(rig, cases[i].report);
		else
			expect_end(rig);
		rig_close(rig);
	}
}

/*
 * The rig has two compute units, or one work-group processor, with 32 wave slots in all. The sizes
 * of the register files and their granules are those of LLVM's AMDGPUBaseInfo.cpp.
 */
static void a_cooperative_grid_may_be_as_large_as_the_occupancy_and_no_larger(void **state)
{
	static const struct {
		const char *target;
		unsigned vgpr_field, block, lds_bytes, groups;
	} cases[] = {
		{ "gfx906", 64 / 4, 64, 0, 32 },	/* every slot */
		{ "gfx906", 64 / 4, 320, 0, 2 * 3 },	/* 16 waves hold 3 groups of 5 */
		{ "gfx906", 84 / 4, 64, 0, 8 * 3 },	/* 256 registers hold 3 waves of 84 */
		{ "gfx906", 64 / 4, 64, 20000, 2 * 3 }, /* 64 KiB hold 3 groups */
		{ "gfx942", 176 / 8, 64, 0, 8 * 2 },	/* 512 registers hold 2 waves of 176 */
		{ "gfx950", 64 / 8, 64, 54000, 2 * 2 }, /* 160 KiB hold 2 groups of 43 times 1280 */
		{ "gfx1100", 256 / 8, 32, 0, 4 * 5 },	/* 1536 hold 5 of 264, which is 11 blocks */
		{ "gfx1102", 256 / 8, 32, 0, 4 * 4 },	/* 1024 hold 4 */
		{ "gfx1150", 256 / 8, 32, 0, 4 * 4 },
		{ "gfx1151", 256 / 8, 32, 0, 4 * 5 },
		{ "gfx1030", 256 / 8, 32, 0, 4 * 4 },
		{ "gfx1102", 64 / 8, 32, 40000, 3 }, /* 128 KiB hold 3 groups */
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct rig *rig = open_rig(cases[i].target, (struct isa_options){ .chaos = i % 2 });
		uint8_t *kernel =
			rig_assemble_kernel(rig, MEET_IN_MEMORY, is_rdna(rig->target) ? 32 : 64);
		const struct rig_launch launch = { .kernel = kernel,
						   .block = { cases[i].block },
						   .lds_bytes = cases[i].lds_bytes,
						   .is_cooperative = true };
		char words[64];

		kernel[RSRC1] = (kernel[RSRC1] & 0xc0) | (cases[i].vgpr_field - 1);
		start(rig, NULL, cases[i].groups, cases[i].groups - 1, launch);
		expect_end(rig);
		start(rig, NULL, cases[i].groups + 1, cases[i].groups, launch);
		snprintf(words, sizeof(words), "only %u of its %u", cases[i].groups,
			 cases[i].groups + 1);
		expect_report(rig, words);
		rig_close(rig);
	}
}

static void groups_that_may_be_waiting_for_the_host_are_not_reported(void **state)
{
	struct rig *rig = open_rig("gfx906", (struct isa_options){ 0 });
	const struct rig_launch cooperative = { .is_cooperative = true, .gws_grant = 1 };

	(void)state;
	/* On a plain queue, nobody has promised that all are resident. */
	struct meeting *meeting = start(rig, MEET_IN_MEMORY, RIG_WAVE_SLOTS + 1, 99, with_gws);

	expect_to_stay_at(rig, meeting, RIG_WAVE_SLOTS);
	meeting->arrived = 100;
	expect_end(rig);

	/* Three groups wait at the barrier for the first, and that one for the host. */
	run_once(rig, START GWS("init v2"), 3);
	meeting = start(rig,
			START "s_cmp_eq_u32 s2, 0\n s_cbranch_scc0 3f\n" MEET_IN_MEMORY
			      "3:" GWS("barrier v2"),
			4, 3, cooperative);
	expect_to_stay_at(rig, meeting, 1);
	meeting->arrived = 100;
	expect_end(rig);
	rig_close(rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_barrier_holds_every_group_round_after_round_and_across_saves),
		cmocka_unit_test(waves_that_are_saved_at_a_barrier_wait_there_again),
		cmocka_unit_test(a_semaphore_lets_as_many_waves_pass_as_it_was_given),
		cmocka_unit_test(the_first_active_lane_gives_the_value),
		cmocka_unit_test(misuse_is_reported_and_its_twin_is_not),
		cmocka_unit_test(a_cooperative_grid_may_be_as_large_as_the_occupancy_and_no_larger),
		cmocka_unit_test(groups_that_may_be_waiting_for_the_host_are_not_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
