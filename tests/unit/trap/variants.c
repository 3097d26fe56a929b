/*
 * test-trap-variants TARGET: the handlers that report through memory, from seeded random states.
 * They must decide as the model does, and tell the runtime what it would tell the driver.
 */
#include "machine.h"

#include "support/test.h"

#include <stdio.h>
#include <string.h>

#define ADDRESS 0x7f12fffff000 /* so that finding a slot carries into the upper half */
#define EVENT_ID 37
#define PAGE_FAULT (1U << 14) /* in a payload */
#define DEBUG_MODE (1U << 23)
#define NO_VGPRS (1U << 24)

static const struct subject {
	const char *target;
	const struct trap_handlers *handlers;
	const struct abi *abi;
} subjects[] = {
	{ "gfx906", &trap_handlers_gfx9, &abi_gfx9 },
	{ "gfx942", &trap_handlers_gfx94x, &abi_gfx94x },
	{ "gfx1030", &trap_handlers_gfx103, &abi_gfx103 },
	{ "gfx1102", &trap_handlers_gfx11, &abi_gfx11 },
	{ "gfx1201", &trap_handlers_gfx12, &abi_gfx12 },
};

static const struct subject *subject;

/* As docs/internals/trap-abi.md gives it. The mailbox may be anywhere. */
static _Alignas(4096) struct memory {
	uint8_t code[2048];
	uint64_t mailbox_address;
	uint32_t event_id, unused;
	struct {
		uint32_t report, may_end;
	} slots[1024];
	uint32_t mailbox;
} memory, expected_memory;

static struct machine *create(const struct trap_handler *handler)
{
	struct machine *machine = machine_create(subject->target, handler, ADDRESS);

	machine_give_memory(machine, &memory, sizeof(memory));
	return machine;
}

/* Turns what the model would tell the driver into what must be in memory. */
static struct trap_state expect(struct trap_state entry)
{
	entry.ttmp[subject->abi->first_level_ttmp] &= ~DEBUG_MODE;

	struct trap_state exit = expected_exit(subject->abi, &entry);
	bool stores = exit.interrupts && !(entry.status & NO_VGPRS);

	memory = expected_memory = (struct memory){
		.mailbox_address = ADDRESS + offsetof(struct memory, mailbox),
		.event_id = EVENT_ID,
	};
	if (stores)
		expected_memory.slots[exit.payload % 1024].report = exit.payload;
	if (stores && !(exit.payload & PAGE_FAULT))
		expected_memory.mailbox = EVENT_ID;
	return exit;
}

static void assert_reported(const struct trap_state *actual)
{
	assert_memory_equal(&memory, &expected_memory,
			    offsetof(struct memory, mailbox) + sizeof(memory.mailbox));
	assert_int_equal(actual->interrupts, expected_memory.mailbox != 0);
	assert_int_equal(actual->payload, expected_memory.mailbox);
}

static void assert_same_program_state(const struct trap_state *actual,
				      const struct trap_state *expected)
{
	assert_false(actual->has_ended);
	assert_int_equal(actual->pc, expected->pc);
	assert_int_equal(actual->exec, expected->exec);
	assert_int_equal(actual->vcc, expected->vcc);
	assert_int_equal(actual->m0, expected->m0);
	assert_int_equal(actual->status, expected->status);
	assert_int_equal(actual->trapsts, expected->trapsts);
	assert_int_equal(actual->ib_sts, expected->ib_sts);
	assert_int_equal(actual->sched_mode, expected->sched_mode);
}

static struct trap_state next_entry(unsigned i)
{
	return random_entry(subject->abi, i % 5, i % 7 == 0 && i % 5);
}

static void the_direct_handler_reports_and_halts(void **state)
{
	struct machine *machine = create(&subject->handlers->direct);

	(void)state;
	for (unsigned i = 0; i < 20000; i++) {
		struct trap_state entry = next_entry(i), expected = expect(entry);
		struct trap_state actual = machine_run_handler(machine, &entry);

		assert_reported(&actual);
		assert_same_program_state(&actual, &expected);
		assert_memory_equal(&actual.ttmp[6], &expected.ttmp[6], sizeof(uint32_t));
		assert_memory_equal(&actual.ttmp[8], &expected.ttmp[8], 3 * sizeof(uint32_t));
		if (subject->abi->parking_ttmp) {
			assert_int_equal(actual.ttmp[7], expected.ttmp[7]);
			assert_int_equal(actual.ttmp[11] & ~DEBUG_MODE, expected.ttmp[11]);
		}
	}
	machine_destroy(machine);
}

/* Takes away what the driver's handler would have left in the ttmps. */
static struct trap_state as_from_hardware(struct trap_state entry)
{
	uint32_t *notes = &entry.ttmp[subject->abi->first_level_ttmp];

	entry.status = program_status(subject->abi, &entry);
	if (subject->abi->is_gfx12) {
		entry.sched_mode = entry.ttmp[1] >> 26 & 3;
		entry.ttmp[1] &= ~(3U << 26);
	}
	if (subject->abi->saves_ib_sts)
		entry.ib_sts = *notes >> 26 << 15;
	*notes = random_bits();
	entry.ttmp[12] = random_bits();
	entry.ttmp[14] = random_bits();
	entry.ttmp[15] = random_bits();
	return entry;
}

static void the_first_level_handler_reports_and_ends_when_told(void **state)
{
	struct machine *machine = create(&subject->handlers->first_level);

	(void)state;
	for (unsigned i = 0; i < 5000; i++) {
		struct trap_state entry = next_entry(i), expected = expect(entry);

		entry = as_from_hardware(entry);

		struct trap_state actual = machine_run_handler(machine, &entry);

		assert_reported(&actual);
		if (!expected.interrupts) {
			assert_same_program_state(&actual, &expected);
			continue;
		}
		assert_int_equal(actual.is_waiting, !(expected.payload & PAGE_FAULT));
		if (actual.is_waiting) {
			memory.slots[expected.payload % 1024].may_end = 1;
			actual = machine_go_on(machine);
		}
		assert_true(actual.has_ended);
	}
	machine_destroy(machine);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_direct_handler_reports_and_halts),
		cmocka_unit_test(the_first_level_handler_reports_and_ends_when_told),
	};

	for (size_t i = 0; argc == 2 && i < COUNT_OF(subjects); i++)
		if (!strcmp(argv[1], subjects[i].target))
			subject = &subjects[i];
	if (subject)
		return cmocka_run_group_tests(tests, NULL, NULL);
	fputs("usage: test-trap-variants gfx906|gfx942|gfx1030|gfx1102|gfx1201\n", stderr);
	return 2;
}
