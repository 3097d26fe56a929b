/* The limits on printf messages, which a kernel on the simulator would take minutes to reach. */
#include "runtime/hostcall/printf.h"
#include "support/test.h"

/* Word 0 of a fragment, as in the device library's ockl/src/services.cl. */
#define BEGIN 1
#define END 2
#define SEVEN_WORDS (7 << 5)

#define LANES 64
#define MIB ((size_t)1 << 20)

static size_t lines;

int services_print(hsalite_services *services, int stream, const struct text_buffer *text,
		   hsa_status_t status)
{
	(void)services;
	(void)text;
	lines += stream == 1 && status == HSA_STATUS_SUCCESS;
	return 0;
}

/* Seven words of zeros are a printf of "" to standard output. */
static bool send(struct printer *printer, uint64_t *descriptor)
{
	return printer_take_fragment(printer, (uint64_t[HOSTCALL_WORDS]){ *descriptor },
				     descriptor);
}

static size_t bytes_until_refused(unsigned lanes)
{
	uint64_t descriptors[LANES];
	struct printer printer;
	size_t calls = 0;

	for (unsigned i = 0; i < lanes; i++)
		descriptors[i] = BEGIN | SEVEN_WORDS;
	assert_int_equal(printer_init(&printer, NULL, LANES), HSA_STATUS_SUCCESS);
	while (calls < 4 * MIB && send(&printer, &descriptors[calls % lanes]))
		calls++;
	printer_free(&printer);
	return calls * 56;
}

static void endless_messages_are_refused_by_their_total_size(void **state)
{
	(void)state;
	assert_in_range(bytes_until_refused(1), 16 * MIB - 56, 16 * MIB);
	assert_in_range(bytes_until_refused(LANES), 16 * MIB, 17 * MIB);
}

static void messages_that_end_count_against_no_limit(void **state)
{
	struct printer printer;

	(void)state;
	assert_int_equal(printer_init(&printer, NULL, LANES), HSA_STATUS_SUCCESS);
	for (size_t i = 0; i < MIB; i++)
		assert_true(send(&printer, &(uint64_t){ BEGIN | END | SEVEN_WORDS }));
	assert_int_equal(lines, MIB);
	assert_false(send(&printer, &(uint64_t){ END })); /* message 0 has ended */
	printer_free(&printer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(endless_messages_are_refused_by_their_total_size),
		cmocka_unit_test(messages_that_end_count_against_no_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
