/*
 * test-trap-handlers TARGET [--peer|--instead]: runs our handler from seeded random states, and
 * compares what it leaves with the model; or, with --peer, with what the handler on standard input
 * leaves. With --instead, the handler on standard input takes the place of ours.
 */
#include "machine.h"

#include "support/test.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ADDRESS 0x7f1234567000

static const struct subject {
	const char *target;
	const struct trap_handler *handler;
	const struct abi *abi;
} subjects[] = {
	{ "gfx906", &trap_handlers_gfx9.usual, &abi_gfx9 },
	{ "gfx90a", &trap_handlers_gfx9.usual, &abi_gfx9 },
	{ "gfx942", &trap_handlers_gfx94x.usual, &abi_gfx94x },
	{ "gfx1030", &trap_handlers_gfx103.usual, &abi_gfx103 },
	{ "gfx1102", &trap_handlers_gfx11.usual, &abi_gfx11 },
	{ "gfx1201", &trap_handlers_gfx12.usual, &abi_gfx12 },
};

static const struct subject *subject;
static const struct trap_handler *tested;
static struct machine *ours, *peer;

static void compare_field(const struct trap_state *entry, const char *name, uint64_t actual,
			  uint64_t expected)
{
	if (actual != expected)
		fail_msg("%s is %#" PRIx64 ", not %#" PRIx64
			 ", from ttmp1 %#x, TRAPSTS %#x, MODE %#x",
			 name, actual, expected, entry->ttmp[1], entry->trapsts, entry->mode);
}

/*
 * The gfx12 handler of ROCr 6.3.3 is older than SCHED_MODE, heeds neither the flag of a wave's end
 * nor that of a step on its own, and leaves the unused bit of ttmp6 alone. At a debug trap
 * without a debugger it reports other causes at once, where ours lets the wave come back for them.
 */
static struct trap_state within_peers_reach(struct trap_state entry)
{
	const uint32_t sched_mode = 3U << 26, wave_end = 1U << 18, step = 1U << 20;

	if (peer && subject->abi->is_gfx12) {
		entry.ttmp[1] &= ~sched_mode;
		entry.ttmp[11] &= ~sched_mode;
		entry.ttmp[11] |= 1U << 23; /* debug mode */
		entry.ttmp[6] &= ~(1U << 31);
		entry.trapsts &= ~(wave_end | step);
	}
	return entry;
}

/* It also adds TRAP beside other codes, and works in ttmp13. */
static struct trap_state run_peer(const struct trap_state *entry)
{
	const uint32_t trap = 1U << 11;
	struct trap_state exit = machine_run_handler(peer, entry);

	if (subject->abi->is_gfx12) {
		if ((exit.payload & ~trap) >> 10)
			exit.payload &= ~trap;
		exit.ttmp[13] = entry->ttmp[13];
	}
	return exit;
}

static struct trap_state check(const struct trap_state *given)
{
	const struct trap_state reachable = within_peers_reach(*given), *entry = &reachable;
	struct trap_state actual = machine_run_handler(ours, entry);
	struct trap_state expected = peer ? run_peer(entry) : expected_exit(subject->abi, entry);

#define COMPARE(field) compare_field(entry, #field, actual.field, expected.field)
	COMPARE(interrupts);
	COMPARE(payload);
	COMPARE(pc);
	COMPARE(exec);
	COMPARE(vcc);
	COMPARE(m0);
	COMPARE(status);
	COMPARE(mode);
	COMPARE(trapsts);
	COMPARE(ib_sts);
	COMPARE(sched_mode);
	COMPARE(ttmp[4]);
	COMPARE(ttmp[5]);
	COMPARE(ttmp[6]);
	if (subject->abi->parking_ttmp || !peer) /* else nothing is kept in it */
		COMPARE(ttmp[7]);
	COMPARE(ttmp[8]);
	COMPARE(ttmp[9]);
	COMPARE(ttmp[10]);
	COMPARE(ttmp[11]);
	COMPARE(ttmp[13]);
	return actual;
}

static void random_states_leave_what_the_abi_says(void **state)
{
	(void)state;
	for (unsigned i = 0; i < 100000; i++) {
		/* Half have an id with a meaning of its own, and the rest go through all 256. */
		struct trap_state entry =
			random_entry(subject->abi, i / 2 % (i % 2 ? 4 : 256), false);

		check(&entry);
	}
}

/* The bits of TRAPSTS that name a cause, with MODE's enables as they fall. */
static void every_mix_of_causes_is_reported(void **state)
{
	const uint32_t causes = 0x100079ff;
	uint32_t mix = 0;

	(void)state;
	do {
		struct trap_state entry = random_entry(subject->abi, random_bits() % 4, false);

		entry.trapsts = mix;
		check(&entry);
		mix = (mix - causes) & causes;
	} while (mix);
}

static void a_host_trap_stops_the_wave_only_beside_another_cause(void **state)
{
	const unsigned count = 20000;
	unsigned stops = 0;

	(void)state;
	for (unsigned i = 0; i < count; i++) {
		struct trap_state entry = random_entry(subject->abi, 1 + i % 20, true);

		stops += check(&entry).interrupts;
	}
	assert_in_range(stops, count / 10, count - count / 10);
}

/* A debugger gives the wave an id at its first stop, and clears only two of the marks. */
static void a_second_stop_keeps_the_id_that_a_debugger_gave(void **state)
{
	struct trap_state first = random_entry(subject->abi, 255, false);
	struct trap_state second = random_entry(subject->abi, 1, false);

	(void)state;
	if (subject->abi->marking_ttmp)
		first.ttmp[subject->abi->marking_ttmp] &= ~(1U << 31);
	first = check(&first);
	memcpy(&second.ttmp[6], &first.ttmp[6], 6 * sizeof(uint32_t));
	second.ttmp[4] = 42;
	second.ttmp[6] &= ~(3U << 29);
	assert_int_equal(check(&second).ttmp[4], 42);
}

static void a_wave_released_without_unparking_aborts(void **state)
{
	struct trap_state entry = random_entry(subject->abi, 1, false);

	(void)state;
	entry.trapsts = 0;
	entry.mode = 0; /* no single step */
	assert_int_equal(check(&entry).pc, PARKED);

	struct trap_state again = machine_release(ours, PARKED);

	assert_int_equal(again.interrupts, 1);
	assert_int_equal(again.payload >> 10, 1);
	assert_int_equal(again.pc, PARKED);

	/* The program's PC is lost by now, so unparking comes too late. */
	again = machine_release(ours, (uint64_t)(again.ttmp[11] >> 7 & 0xffff) << 32 |
					      again.ttmp[subject->abi->parking_ttmp]);
	assert_int_equal(again.payload >> 10, 1);
}

/* Each line of the handler in turn lies just above a 4 GiB boundary. */
static void the_handler_runs_at_any_address(void **state)
{
	(void)state;
	for (uint64_t below = 0; below < tested->size; below += 64) {
		machine_destroy(ours);
		ours = machine_create(subject->target, tested, (1ULL << 40) - below);
		for (unsigned trap_id = 0; trap_id < 16; trap_id++) {
			struct trap_state entry = random_entry(subject->abi, trap_id, false);

			check(&entry);
		}
	}
}

static int load_ours(void **state)
{
	(void)state;
	ours = machine_create(subject->target, tested, ADDRESS);
	return 0;
}

static int unload_ours(void **state)
{
	(void)state;
	machine_destroy(ours);
	return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, load_ours, unload_ours)

static const struct trap_handler *read_handler(void)
{
	static uint32_t code[1024];
	static struct trap_handler handler = { .code = code };

	handler.size = fread(code, 1, sizeof(code), stdin);
	if (!handler.size) {
		fprintf(stderr, "test-trap-handlers: there is no handler on standard input\n");
		exit(1);
	}
	return &handler;
}

/* Host traps are left out: AMD's handler takes samples for a profiler. */
static int compare_with_peer(void)
{
	const struct CMUnitTest tests[] = {
		TEST(random_states_leave_what_the_abi_says),
		TEST(every_mix_of_causes_is_reported),
		TEST(a_second_stop_keeps_the_id_that_a_debugger_gave),
	};

	peer = machine_create(subject->target, read_handler(), ADDRESS);

	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	machine_destroy(peer);
	return failures;
}

static int compare_with_model(void)
{
	const struct CMUnitTest tests[] = {
		TEST(random_states_leave_what_the_abi_says),
		TEST(every_mix_of_causes_is_reported),
		TEST(a_host_trap_stops_the_wave_only_beside_another_cause),
		TEST(a_second_stop_keeps_the_id_that_a_debugger_gave),
		TEST(the_handler_runs_at_any_address),
	};
	const struct CMUnitTest parking[] = { TEST(a_wave_released_without_unparking_aborts) };
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	if (subject->abi->parking_ttmp)
		failures += cmocka_run_group_tests(parking, NULL, NULL);
	return failures;
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < COUNT_OF(subjects); i++) {
		if (!strcmp(argv[1], subjects[i].target))
			subject = &subjects[i];
	}
	bool is_replaced = argc == 3 && !strcmp(argv[2], "--instead");

	if (subject)
		tested = is_replaced ? read_handler() : subject->handler;
	if (subject && (argc == 2 || is_replaced))
		return compare_with_model();
	if (subject && argc == 3 && !strcmp(argv[2], "--peer"))
		return compare_with_peer();
	fprintf(stderr,
		"usage: test-trap-handlers gfx906|gfx90a|gfx942|gfx1030|gfx1102|gfx1201 [--peer|--instead]\n");
	return 2;
}
