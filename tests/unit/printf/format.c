/* The printf formatter against the host's snprintf, and against messages that no compiler sends. */
#include "runtime/hostcall/format.h"

#include <limits.h>
#include <locale.h>
#include <string.h>

#include "support/command.h"
#include "unit/printf/calls.h"

static struct text_buffer text;

/* Formats a copy of exactly the message's size, so that a sanitizer sees any overrun. */
static int run(const struct message *message)
{
	size_t size = message->count * sizeof(uint64_t);
	uint64_t *words = size ? memcpy(malloc(size), message->words, size) : NULL;
	hsa_status_t status = format_hip(&text, NULL, words, size);

	free(words);
	return status == HSA_STATUS_SUCCESS ? (int)text.length : -1;
}

static int run_words(const char *format, size_t count, const uint64_t *words)
{
	struct message message = { .count = 0 };

	add_string(&message, format);
	for (size_t i = 0; i < count; i++)
		add_word(&message, words[i]);
	return run(&message);
}

#define RUN(format, ...) \
	run_words(format, COUNT_OF(((uint64_t[]){ __VA_ARGS__ })), (uint64_t[]){ __VA_ARGS__ })

static void assert_text(const char *expected)
{
	assert_int_equal(text.length, strlen(expected));
	assert_memory_equal(text.data, expected, text.length);
}

static void assert_cut_short(int result, const char *reason)
{
	assert_int_equal(result, -1);
	assert_contains(hsalite_last_error(), reason);
}

static void random_calls_print_what_the_host_prints(void **state)
{
	(void)state;
	for (unsigned i = 0; i < 50000; i++) {
		const struct call *call = next_call(HIP, i);
		int result = run_words(call->format, call->arguments.count, call->arguments.words);

		if (result != call->expected_size || memcmp(text.data, call->expected, result) != 0)
			fail_msg("\"%s\" returned %d and gave \"%.*s\", not \"%.*s\"", call->format,
				 result, (int)text.length, text.data, call->expected_size,
				 call->expected);
	}
}

static void a_padded_or_cut_string_does_not_shift_later_arguments(void **state)
{
	struct message message = { .count = 0 };

	(void)state;
	add_string(&message, "%10s|%.2s|%d");
	add_string(&message, "ab");
	add_string(&message, "a long string");
	add_word(&message, 7);
	assert_int_equal(run(&message), 15);
	assert_text("        ab|a |7");
}

static void halves_of_every_class_are_widened(void **state)
{
	static const uint16_t halves[] = { 0x8000, 0x0001, 0x03ff, 0x0400,
					   0x7bff, 0x7c00, 0xfc00, 0x7e00 };

	(void)state;
	assert_int_equal(format_opencl(&text, "%v8ha", halves, (uint32_t[]){ sizeof(halves) }, 1),
			 HSA_STATUS_SUCCESS);
	assert_text("-0x0p+0,0x1p-24,0x1.ff8p-15,0x1p-14,0x1.ffcp+15,inf,-inf,nan");
}

static void percent_n_uses_a_word_and_stores_nothing(void **state)
{
	int target = 5;

	(void)state;
	assert_int_equal(RUN("ab%n%d", (uintptr_t)&target, 9, 1234), 3);
	assert_text("ab9");
	assert_int_equal(target, 5);
}

static void missing_arguments_stop_the_text(void **state)
{
	static const char *const formats[] = { "%d %d", "%d %s", "%d %*d", "%d %.*f", "%d %n" };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		assert_cut_short(RUN(formats[i], 1), "more conversions");
		assert_text("1 ");
	}
}

static void strings_must_end_inside_the_message(void **state)
{
	struct message message = { .count = 0 };

	(void)state;
	assert_cut_short(run(&message), "more conversions");
	add_word(&message, UINT64_MAX);
	assert_cut_short(run(&message), "a string has no end");
	assert_cut_short(RUN("%s", UINT64_MAX, UINT64_MAX), "a string has no end");
	assert_cut_short(RUN("%.1s", UINT64_MAX), "a string has no end");
}

static void conversions_that_a_kernel_cannot_mean_are_refused(void **state)
{
	static const char *const formats[] = { "a%",	"a%5",	 "a%m",	   "a%ls",  "a%S",
					       "a%zs",	"a%1$d", "a%*1$d", "a%v4d", "a%hhhd",
					       "a%5-d", "a%..d", "a%Id" };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		assert_cut_short(RUN(formats[i], 1, 1), "unknown conversion");
		assert_text("a");
	}
}

static void wide_characters_follow_the_locale(void **state)
{
	(void)state;
	assert_cut_short(RUN("%lc", 0xe9), "cannot encode");
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	assert_int_equal(RUN("%lc", 0xe9), 2);
	assert_non_null(setlocale(LC_CTYPE, "C"));
	assert_text("\xc3\xa9");
}

static void fields_are_limited(void **state)
{
	(void)state;
	assert_int_equal(RUN("%65536d", 1), 65536);
	assert_int_equal(RUN("%*d", -65536, 1), 65536);
	assert_int_equal(RUN("%.65536f", 0), 65538);
	assert_cut_short(RUN("%65537d", 1), "above 65536");
	assert_cut_short(RUN("%*d", -65537, 1), "above 65536");
	assert_cut_short(RUN("%*d", INT_MIN, 1), "above 65536");
	assert_cut_short(RUN("%.*f", INT_MAX, 0), "above 65536");
	assert_cut_short(RUN("%18446744073709551617d", 1), "above 65536");

	/* These cost nothing, however large. */
	assert_int_equal(RUN("%.*s", INT_MAX, 'a'), 1);
	assert_int_equal(RUN("%.*d", INT_MIN, 1), 1);
}

static void the_text_of_one_call_is_limited(void **state)
{
	static const uint64_t zeros[257];
	char format[COUNT_OF(zeros) * 8] = "";
	char *end = format;

	(void)state;
	for (int i = 0; i < 256; i++)
		end = stpcpy(end, "%65536d");
	assert_int_equal(run_words(format, COUNT_OF(zeros), zeros), 16 << 20);
	stpcpy(end, "%d");
	assert_cut_short(run_words(format, COUNT_OF(zeros), zeros), "more than 16 MiB");
	assert_int_equal(text.length, 16 << 20);
}

static void garbage_gives_text_or_a_known_error(void **state)
{
	static const char alphabet[] = "%%%%%%**..-+ #0'1239hhllLqjztdiuxfegacsspnm$\xff\0";
	struct message message;
	unsigned printed = 0;

	(void)state;
	for (int i = 0; i < 100000; i++) {
		char *bytes = (char *)message.words;
		size_t format_size = below(24);

		message.count = below(10);
		for (size_t word = 0; word < message.count; word++)
			message.words[word] = below(8) ? random_word() >> below(64) : UINT64_MAX;
		for (size_t byte = 0; byte < format_size; byte++)
			bytes[byte] = PICK(alphabet);

		failure_set(last_failure(), HSA_STATUS_SUCCESS, "none");
		if (run(&message) < 0)
			assert_string_not_equal(hsalite_last_error(), "none");
		else
			printed += text.length > 0;
	}
	assert_true(printed > 10000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_calls_print_what_the_host_prints),
		cmocka_unit_test(a_padded_or_cut_string_does_not_shift_later_arguments),
		cmocka_unit_test(halves_of_every_class_are_widened),
		cmocka_unit_test(percent_n_uses_a_word_and_stores_nothing),
		cmocka_unit_test(missing_arguments_stop_the_text),
		cmocka_unit_test(strings_must_end_inside_the_message),
		cmocka_unit_test(conversions_that_a_kernel_cannot_mean_are_refused),
		cmocka_unit_test(wide_characters_follow_the_locale),
		cmocka_unit_test(fields_are_limited),
		cmocka_unit_test(the_text_of_one_call_is_limited),
		cmocka_unit_test(garbage_gives_text_or_a_known_error),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	free(text.data);
	return failures;
}
