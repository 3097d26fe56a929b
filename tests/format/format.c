/* The printf formatter against the host's snprintf, and against messages that no compiler sends. */
#include "runtime/hostcall/format.h"

#include <float.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The formats that are compared are made at run time. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(array) ((array)[below(COUNT(array))])

struct message {
	uint64_t words[1024];
	size_t count;
};

static struct text_buffer text;
static unsigned short seed[3] = { 1, 2, 3 };

static unsigned below(unsigned limit)
{
	return nrand48(seed) % limit;
}

static uint64_t random_word(void)
{
	uint64_t high = (uint32_t)jrand48(seed);

	return high << 32 | (uint32_t)jrand48(seed);
}

static void add_word(struct message *message, uint64_t word)
{
	assert_true(message->count < COUNT(message->words));
	message->words[message->count++] = word;
}

/* The device library leaves the padding as it finds it. */
static void add_string(struct message *message, const char *string)
{
	char *place = (char *)&message->words[message->count];

	for (size_t i = 0; i <= strlen(string) / 8; i++)
		add_word(message, random_word());
	memcpy(place, string, strlen(string) + 1);
}

/* Formats a copy of exactly the message's size, so that a sanitizer sees any overrun. */
static int run(const struct message *message)
{
	size_t size = message->count * sizeof(uint64_t);
	uint64_t *words = size ? memcpy(malloc(size), message->words, size) : NULL;

	text.length = 0;
	int result = format_hostcall_message(&text, words, message->count);

	free(words);
	return result;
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
	run_words(format, COUNT(((uint64_t[]){ __VA_ARGS__ })), (uint64_t[]){ __VA_ARGS__ })

static void assert_text(const char *expected)
{
	assert_int_equal(text.length, strlen(expected));
	assert_memory_equal(text.data, expected, text.length);
}

/* One call in the making: what the kernel sends, and what the host prints for it. */
struct call {
	char format[512];
	struct message arguments;
	char expected[32768];
	int expected_size;
};

struct piece {
	char format[64];
	int stars[2];
	int star_count;
};

static void append(struct piece *piece, const char *characters)
{
	size_t used = strlen(piece->format);

	snprintf(piece->format + used, sizeof(piece->format) - used, "%s", characters);
}

/* Adds the piece to the call, with the host's printf as the judge of what it gives. */
#define EXPECT(call, piece, value)                                         \
	((piece)->star_count == 0 ? expect(call, (piece)->format, value)   \
	 : (piece)->star_count == 1                                        \
		 ? expect(call, (piece)->format, (piece)->stars[0], value) \
		 : expect(call, (piece)->format, (piece)->stars[0], (piece)->stars[1], value))

static void expect(struct call *call, const char *format, ...)
{
	size_t room = sizeof(call->expected) - call->expected_size;
	size_t used = strlen(call->format);
	va_list values;

	va_start(values, format);
	int size = vsnprintf(call->expected + call->expected_size, room, format, values);
	va_end(values);
	assert_in_range(size, 0, room - 1);
	call->expected_size += size;
	snprintf(call->format + used, sizeof(call->format) - used, "%s", format);
}

static void add_field(struct call *call, struct piece *piece)
{
	static const char *const numbers[] = { "", "", "1", "2", "7", "8", "9", "17", "40", "300" };

	if (below(4)) {
		append(piece, PICK(numbers));
		return;
	}
	int star = (int)below(81) - 40;

	append(piece, "*");
	piece->stars[piece->star_count++] = star;
	add_word(&call->arguments, (uint32_t)star);
}

static void add_integer(struct call *call, struct piece *piece)
{
	static const char *const narrow[] = { "", "h", "hh" };
	static const char *const wide[] = { "l", "ll", "j", "z", "t", "L", "q" };
	static const char *const letters[] = { "d", "i", "o", "u", "x", "X" };
	static const uint64_t edges[] = { 0, 0x80, 0x8000, INT_MAX, 1U << 31, INT64_MIN, -1 };
	uint64_t value = below(4) ? random_word() >> below(64) : PICK(edges);
	bool is_wide = below(2);

	append(piece, is_wide ? PICK(wide) : PICK(narrow));
	append(piece, PICK(letters));
	add_word(&call->arguments, is_wide ? value : (uint32_t)value);
	if (is_wide)
		EXPECT(call, piece, value);
	else
		EXPECT(call, piece, (int)value);
}

static void add_real(struct call *call, struct piece *piece)
{
	static const char *const lengths[] = { "", "", "l", "L" };
	static const char *const letters[] = { "f", "F", "e", "E", "g", "G", "a", "A" };
	static const double edges[] = { 0.0, -0.0, 0.5,	    2.5,     999999.5,	   1e-5,
					NAN, -NAN, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, -INFINITY };
	const char *length = PICK(lengths);
	union {
		uint64_t word;
		double real;
	} value = { random_word() };

	if (below(3))
		value.real = below(2) ? PICK(edges) : (double)jrand48(seed) / 1000;
	append(piece, length);
	append(piece, PICK(letters));
	add_word(&call->arguments, value.word);
	if (*length == 'L')
		EXPECT(call, piece, (long double)value.real);
	else
		EXPECT(call, piece, value.real);
}

static void add_text(struct call *call, struct piece *piece)
{
	static const char source[] = "100% of a string that spans words: %s %n \xc3\xa9";
	const char *string = source + below(sizeof(source));

	append(piece, "s");
	add_string(&call->arguments, string);
	EXPECT(call, piece, string);
}

static void add_character(struct call *call, struct piece *piece)
{
	bool is_wide = !below(4);
	unsigned value = below(is_wide ? 128 : 512);

	append(piece, is_wide ? "lc" : "c");
	add_word(&call->arguments, value);
	EXPECT(call, piece, value);
}

static void add_pointer(struct call *call, struct piece *piece)
{
	uint64_t value = below(4) ? random_word() >> below(64) : 0;

	append(piece, "p");
	add_word(&call->arguments, value);
	EXPECT(call, piece, (void *)value);
}

static void add_conversion(struct call *call)
{
	static const char *const literals[] = { "", "", " ", "%%", "x = ", "\n", "100%%d" };
	static const char *const flags[] = { "-", "+", " ", "#", "0", "'" };
	static void (*const kinds[])(struct call *, struct piece *) = {
		add_integer, add_integer, add_real, add_real, add_text, add_character, add_pointer,
	};
	struct piece piece = { .star_count = 0 };

	append(&piece, PICK(literals));
	append(&piece, "%");
	for (unsigned count = below(8) ? below(3) : 10; count; count--)
		append(&piece, PICK(flags));
	add_field(call, &piece);
	if (below(2)) {
		append(&piece, ".");
		add_field(call, &piece);
	}
	PICK(kinds)(call, &piece);
	expect(call, PICK(literals));
}

static void random_calls_print_what_the_host_prints(void **state)
{
	static struct call call;

	(void)state;
	for (int i = 0; i < 50000; i++) {
		call.format[0] = 0;
		call.arguments.count = 0;
		call.expected_size = 0;
		for (unsigned count = below(6); count; count--)
			add_conversion(&call);

		int result = run_words(call.format, call.arguments.count, call.arguments.words);

		if (result != call.expected_size || text.length != (size_t)result ||
		    memcmp(text.data, call.expected, result) != 0)
			fail_msg("\"%s\" returned %d and gave \"%.*s\", not \"%.*s\"", call.format,
				 result, (int)text.length, text.data, call.expected_size,
				 call.expected);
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

static void text_is_appended_across_every_growth_of_the_buffer(void **state)
{
	struct text_buffer own = { 0 };
	char unaligned[9] = { 0, 'x' };

	(void)state;
	for (int i = 0; i < 5000; i++)
		assert_int_equal(format_arguments(&own, "%c", unaligned + 1, 8), 1);
	assert_int_equal(own.length, 5000);
	for (int i = 0; i < 5000; i++)
		assert_int_equal(own.data[i], 'x');
	free(own.data);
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
	for (size_t i = 0; i < COUNT(formats); i++) {
		assert_int_equal(RUN(formats[i], 1), FORMAT_MISSING_ARGUMENT);
		assert_text("1 ");
	}
}

static void strings_must_end_inside_the_message(void **state)
{
	struct message message = { .count = 0 };

	(void)state;
	assert_int_equal(run(&message), FORMAT_UNTERMINATED_STRING);
	add_word(&message, UINT64_MAX);
	assert_int_equal(run(&message), FORMAT_UNTERMINATED_STRING);
	assert_int_equal(RUN("%s", UINT64_MAX, UINT64_MAX), FORMAT_UNTERMINATED_STRING);
	assert_int_equal(RUN("%.1s", UINT64_MAX), FORMAT_UNTERMINATED_STRING);
}

static void conversions_that_a_kernel_cannot_mean_are_refused(void **state)
{
	static const char *const formats[] = { "a%",	"a%5",	 "a%m",	   "a%ls",  "a%S",
					       "a%zs",	"a%1$d", "a%*1$d", "a%v4d", "a%hhhd",
					       "a%5-d", "a%..d", "a%Id" };

	(void)state;
	for (size_t i = 0; i < COUNT(formats); i++) {
		assert_int_equal(RUN(formats[i], 1, 1), FORMAT_BAD_CONVERSION);
		assert_text("a");
	}
}

static void wide_characters_follow_the_locale(void **state)
{
	(void)state;
	assert_int_equal(RUN("%lc", 0xe9), FORMAT_BAD_CHARACTER);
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
	assert_int_equal(RUN("%65537d", 1), FORMAT_FIELD_TOO_LARGE);
	assert_int_equal(RUN("%*d", -65537, 1), FORMAT_FIELD_TOO_LARGE);
	assert_int_equal(RUN("%*d", INT_MIN, 1), FORMAT_FIELD_TOO_LARGE);
	assert_int_equal(RUN("%.*f", INT_MAX, 0), FORMAT_FIELD_TOO_LARGE);
	assert_int_equal(RUN("%18446744073709551617d", 1), FORMAT_FIELD_TOO_LARGE);
	assert_non_null(strstr(format_error_text(FORMAT_FIELD_TOO_LARGE), "65536"));

	/* These cost nothing, however large. */
	assert_int_equal(RUN("%.*s", INT_MAX, 'a'), 1);
	assert_int_equal(RUN("%.*d", INT_MIN, 1), 1);
}

static void the_text_of_one_call_is_limited(void **state)
{
	static const uint64_t zeros[257];
	char format[COUNT(zeros) * 8] = "";
	char *end = format;

	(void)state;
	for (int i = 0; i < 256; i++)
		end = stpcpy(end, "%65536d");
	assert_int_equal(run_words(format, COUNT(zeros), zeros), 16 << 20);
	stpcpy(end, "%d");
	assert_int_equal(run_words(format, COUNT(zeros), zeros), FORMAT_OUTPUT_TOO_LARGE);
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

		int result = run(&message);

		if (result >= 0)
			assert_int_equal(result, text.length);
		else
			assert_string_not_equal(format_error_text(result), format_error_text(0));
		printed += result > 0;
	}
	assert_true(printed > 10000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_calls_print_what_the_host_prints),
		cmocka_unit_test(a_padded_or_cut_string_does_not_shift_later_arguments),
		cmocka_unit_test(text_is_appended_across_every_growth_of_the_buffer),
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
