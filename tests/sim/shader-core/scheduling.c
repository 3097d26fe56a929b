/* The promises of dispatch.h: fairness, slots, pausing, unmapping, stale code, faults and traps. */
#include "sim/shader-core/rig.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/environment.h"

#define ONE_LANE "s_mov_b64 exec, 1\n v_mov_b32 v9, 0\n v_mov_b32 v8, 1\n"
#define ARRIVE ONE_LANE "global_atomic_add v9, v8, s[0:1]\n"
/* Spins until the first word is at least the second. */
#define AWAIT(pause)                                                                    \
	"again: " pause "\n global_load_dwordx2 v[2:3], v9, s[0:1] glc\n s_waitcnt 0\n" \
	"v_cmp_lt_u32 vcc, v2, v3\n s_cbranch_vccnz again\n"
#define COUNT_FOR_EVER ONE_LANE "again: global_atomic_add v9, v8, s[0:1]\n s_branch again"
#define INTERRUPT "s_nop 0\n s_sendmsg sendmsg(MSG_INTERRUPT)\n"

struct meeting {
	_Atomic uint32_t arrived;
	_Atomic uint32_t expected;
};

static int open_gfx906(void **state)
{
	*state = rig_open("gfx906");
	return 0;
}

static int close_rig(void **state)
{
	rig_close(*state);
	return 0;
}

/* Each group is a single wave. */
static struct meeting *start_groups(struct rig *rig, const char *text, uint32_t groups,
				    uint32_t expected)
{
	struct meeting *meeting = rig_allocate(rig, sizeof(*meeting));

	meeting->expected = expected;
	rig_start(rig, (struct rig_launch){ .kernel = rig_assemble_kernel(rig, text, 64),
					    .grid = { groups },
					    .arguments = meeting });
	return meeting;
}

static void await_arrivals(const struct meeting *meeting, uint32_t count)
{
	const double deadline = seconds_now() + 60;

	while (meeting->arrived < count && seconds_now() < deadline)
		usleep(100);
	assert_in_range(meeting->arrived, count, UINT32_MAX);
}

static void groups_that_spin_on_each_other_all_get_to_run(void **state)
{
	start_groups(*state, ARRIVE AWAIT(""), RIG_WAVE_SLOTS, RIG_WAVE_SLOTS);
	assert_int_equal(rig_wait(*state).finished, 1);
}

/* Each group counts itself in its own word. One in 500 then waits for the word at this distance. */
#define AWAIT_NEIGHBOUR(distance)                                                                \
	ONE_LANE "v_lshlrev_b32 v9, 2, s2\n global_atomic_add v9, v8, s[0:1]\n"                  \
		 "s_mul_hi_u32 s3, s2, 8589935\n s_mul_i32 s3, s3, 500\n s_sub_u32 s3, s2, s3\n" \
		 "s_cmp_eq_u32 s3, 250\n s_cbranch_scc0 done\n"                                  \
		 "again: s_sleep 1\n global_load_dword v2, v9, s[0:1] offset:" #distance         \
		 " glc\n s_waitcnt 0\n"                                                          \
		 "v_cmp_eq_u32 vcc, 0, v2\n s_cbranch_vccnz again\n done:\n"

/* Workers claim short groups several at a time, and a neighbour is then among those. */
static void short_groups_each_run_once_though_some_wait_for_a_neighbour(void **state)
{
	static const char *const kernels[] = { AWAIT_NEIGHBOUR(4), AWAIT_NEIGHBOUR(-4) };
	const uint32_t groups = 50000;

	for (unsigned i = 0; i < 2; i++) {
		const uint32_t *counts = rig_allocate(*state, groups * sizeof(*counts));

		rig_run(*state,
			(struct rig_launch){ .kernel = rig_assemble_kernel(*state, kernels[i], 64),
					     .grid = { groups },
					     .arguments = counts });
		for (uint32_t group = 0; group < groups; group++)
			assert_int_equal(counts[group], 1);
	}
}

static void no_more_waves_are_resident_than_there_are_slots(void **state)
{
	struct meeting *meeting = start_groups(*state, ARRIVE AWAIT("s_sleep 1"), 100, 1000);

	await_arrivals(meeting, RIG_WAVE_SLOTS);
	assert_int_equal(rig_linger(*state).finished, 0);
	assert_int_equal(meeting->arrived, RIG_WAVE_SLOTS);
	meeting->expected = 0;
	assert_int_equal(rig_wait(*state).finished, 1);
	assert_int_equal(meeting->arrived, 100);
}

static void an_endless_dispatch_lets_others_finish_and_ends_with_its_queue(void **state)
{
	struct rig *rig = *state;

	start_groups(rig, COUNT_FOR_EVER, 8, 0);
	start_groups(rig, "", 8, 0);
	assert_int_equal(rig_wait(rig).finished, 1);
	isa_queue_destroy(rig->queue);
	rig->queue = NULL;
	assert_int_equal(rig->events.cancelled, 1);
}

static void a_paused_queue_stands_still_until_it_is_resumed(void **state)
{
	struct rig *rig = *state;
	const struct meeting *meeting = start_groups(rig, COUNT_FOR_EVER, 4, 0);

	await_arrivals(meeting, 1);
	isa_queue_pause(rig->queue);
	isa_forget_translations();

	const uint32_t count = meeting->arrived;

	rig_linger(rig);
	assert_int_equal(meeting->arrived, count);
	isa_queue_resume(rig->queue);
	await_arrivals(meeting, count + 1);
}

static void unmapped_memory_is_out_of_reach_at_once(void **state)
{
	struct rig *rig = *state;
	const struct meeting *meeting = start_groups(rig, COUNT_FOR_EVER, 1, 0);

	await_arrivals(meeting, 2);
	rig->mapped = 0;
	isa_forget_translations();

	const uint32_t count = meeting->arrived;
	const struct rig_events events = rig_wait(rig);

	assert_int_equal(events.fault_address, (uintptr_t)meeting);
	assert_int_equal(events.fault_access, ISA_ATOMIC);
	assert_int_equal(meeting->arrived, count);
	assert_int_equal(rig_linger(rig).finished, 0);
}

static void code_stays_stale_until_the_cache_is_invalidated(void **state)
{
	struct rig *rig = *state;
	uint8_t *kernel =
		rig_assemble_kernel(rig, "v_mov_b32 v1, 1\n global_store_dword v0, v1, s[0:1]", 64);
	const uint32_t *result = rig_allocate(rig, sizeof(*result));
	const struct rig_launch launch = { .kernel = kernel, .arguments = result };

	rig_run(rig, launch);
	memcpy(kernel + 256, rig_assemble(rig, "v_mov_b32 v1, 2", 64), 4);
	rig_run(rig, launch);
	assert_int_equal(*result, 1);
	isa_gpu_invalidate_code(rig->gpu);
	rig_run(rig, launch);
	assert_int_equal(*result, 2);
}

static void a_jump_to_nowhere_is_a_fault_of_the_fetch(void **state)
{
	const struct rig_events events =
		rig_run_assembly(*state, "s_mov_b64 s[8:9], 64\n s_setpc_b64 s[8:9]", 1, NULL);

	assert_int_equal(events.fault_address, 64);
	assert_int_equal(events.fault_access, ISA_EXECUTE);
}

/* The handler sends the high half of ttmp1, which holds the trap's id, with TRAPSTS above it. */
static void install_handler(struct rig *rig, bool disabled)
{
	static const char text[] =
		"s_getreg_b32 ttmp2, hwreg(HW_REG_TRAPSTS)\n s_pack_hh_b32_b16 ttmp3, ttmp1, 0\n"
		"s_lshl_b32 ttmp2, ttmp2, 16\n s_or_b32 m0, ttmp2, ttmp3\n" INTERRUPT
		"s_add_u32 ttmp0, ttmp0, 4\n s_rfe_b64 ttmp[0:1]";
	const uint32_t *handler = rig_assemble(rig, text, is_rdna(rig->target) ? 32 : 64);

	isa_gpu_set_traps(rig->gpu, &(struct isa_traps){ .handler = (uintptr_t)handler,
							 .disabled = disabled });
}

static void traps_and_exceptions_reach_the_handler_with_their_cause(void **state)
{
	static const struct {
		const char *text;
		uint32_t m0;
	} causes[] = {
		{ "s_trap 7", 7 },
		{ ".long 0xffffffff", 1U << (16 + 11) },
		{ "v_mov_b32 v1, 0x70000\n global_load_dword v2, v[0:1], off\n s_waitcnt 0",
		  1U << (16 + 8) },
	};

	(void)state;
	for (unsigned i = 0; i < COUNT_OF(causes); i++) {
		struct rig *rig = rig_open("gfx906");

		install_handler(rig, false);
		rig_run_assembly(rig, causes[i].text, 1, NULL);

		const struct rig_events events = rig_wait(rig);

		assert_int_equal(events.m0, causes[i].m0);
		assert_true(events.privileged);
		assert_int_equal(events.faults, 0);
		assert_int_equal(events.finished, 1);
		rig_close(rig);
	}
}

static void without_a_handler_a_trap_is_skipped_and_an_exception_halts(void **state)
{
	assert_int_equal(rig_run_assembly(*state, "s_trap 2", 1, NULL).finished, 1);
	assert_false(
		rig_run_assembly(*state, "s_mov_b32 m0, 0\n" INTERRUPT ".long 0xffffffff", 1, NULL)
			.privileged);
	assert_int_equal(rig_linger(*state).finished, 1);
}

static void with_traps_disabled_waves_are_privileged_and_never_trap(void **state)
{
	struct rig *rig = rig_open("gfx1102");

	(void)state;
	install_handler(rig, true);
	rig_run_assembly(rig, "s_trap 2\n s_mov_b32 m0, 99\n" INTERRUPT "s_sethalt 5", 1, NULL);

	const struct rig_events events = rig_linger(rig);

	assert_int_equal(events.interrupts, 1);
	assert_int_equal(events.m0, 99);
	assert_true(events.privileged);
	assert_int_equal(events.finished, 0);
	rig_close(rig);
}

static void impossible_launches_are_refused(void **state)
{
	struct rig *rig = *state;
	uint8_t *kernel = rig_assemble_kernel(rig, "", 64);

	assert_int_equal(
		rig_try_start(rig, (struct rig_launch){ .kernel = kernel, .block = { 33, 32 } }),
		ISA_GROUP_TOO_LARGE);
	assert_int_equal(
		rig_try_start(rig, (struct rig_launch){ .kernel = kernel, .lds_bytes = 65537 }),
		ISA_BAD_GROUP_SEGMENT);
	rig_run(rig,
		(struct rig_launch){ .kernel = kernel, .block = { 1024 }, .lds_bytes = 65536 });
	kernel[48]++; /* RSRC1: 68 VGPRs, of which four waves do not fit a SIMD's 256 */
	assert_int_equal(
		rig_try_start(rig, (struct rig_launch){ .kernel = kernel, .block = { 1024 } }),
		ISA_TOO_MANY_REGISTERS);
}

static void many_short_dispatches_all_finish(void **state)
{
	const struct rig_launch launch = { .kernel = rig_assemble_kernel(*state, "", 64),
					   .grid = { 2 } };

	for (unsigned i = 0; i < 10000; i++)
		rig_run(*state, launch);
}

/* ThreadSanitizer would otherwise end a child that starts a thread. */
const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
	return "die_after_fork=0";
}

static void a_forked_child_starts_workers_of_its_own(void **state)
{
	int status;

	assert_int_equal(rig_run_assembly(*state, "", 1, NULL).finished, 1);

	const pid_t child = fork();

	if (child == 0) {
		isa_after_fork();
		setenv("CMOCKA_TEST_ABORT", "1", 1);
		_exit(rig_run_assembly(rig_open("gfx906"), "", 1, NULL).finished == 1 ? 0 : 1);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

#define ON_GFX906(test) cmocka_unit_test_setup_teardown(test, open_gfx906, close_rig)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_GFX906(groups_that_spin_on_each_other_all_get_to_run),
		ON_GFX906(short_groups_each_run_once_though_some_wait_for_a_neighbour),
		ON_GFX906(no_more_waves_are_resident_than_there_are_slots),
		ON_GFX906(an_endless_dispatch_lets_others_finish_and_ends_with_its_queue),
		ON_GFX906(a_paused_queue_stands_still_until_it_is_resumed),
		ON_GFX906(unmapped_memory_is_out_of_reach_at_once),
		ON_GFX906(code_stays_stale_until_the_cache_is_invalidated),
		ON_GFX906(a_jump_to_nowhere_is_a_fault_of_the_fetch),
		cmocka_unit_test(traps_and_exceptions_reach_the_handler_with_their_cause),
		ON_GFX906(without_a_handler_a_trap_is_skipped_and_an_exception_halts),
		cmocka_unit_test(with_traps_disabled_waves_are_privileged_and_never_trap),
		ON_GFX906(impossible_launches_are_refused),
		ON_GFX906(many_short_dispatches_all_finish),
		ON_GFX906(a_forked_child_starts_workers_of_its_own),
	};

	isa_configure(&(struct isa_options){ .threads = 3 });
	return cmocka_run_group_tests(tests, NULL, NULL);
}
