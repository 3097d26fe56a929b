/*
 * printf for a kernel. Each conversion goes through three steps: parse it, take its arguments from
 * the message, print it. Only the middle step knows how arguments are laid out. The C library does
 * the printing, from a specification that is rebuilt out of checked parts.
 */
#include "runtime/hostcall/format.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/api.h"

#define WORD_SIZE sizeof(uint64_t)
#define MAX_VECTOR_ELEMENTS 16
#define MAX_FIELD 65536 /* of a width, and of a number's precision. C asks for at least 4095 */

#define fail_to_format(...) fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, __VA_ARGS__)
#define MISSING_ARGUMENT "the format has more conversions than the call has arguments\nAdd them"
#define ENDLESS_STRING "a string has no end\n%%s needs a string argument and a constant format"

#define FLAGS "-+ #0'"
#define INTEGER_LETTERS "diouxX"
#define FLOAT_LETTERS "fFeEgGaA"
#define OTHER_LETTERS "cspn%"

/* A width or precision that is still to be taken from the arguments. */
#define STAR INT_MIN
#define NO_PRECISION (-1)

/* As in glibc, L and ll mean the same. On the GPU, j, z and t are as wide as l. */
enum length {
	LENGTH_CHAR,
	LENGTH_SHORT,
	LENGTH_PLAIN,
	LENGTH_LONG,
	LENGTH_LONG_LONG,
};

struct conversion {
	char flags[sizeof(FLAGS)]; /* each at most once */
	int width;		   /* negative to pad on the right */
	int precision;
	int elements; /* of an OpenCL vector; 0 for a scalar */
	enum length length;
	char letter;
};

struct arguments {
	const char *next;
	size_t size;
	const uint32_t *sizes; /* OpenCL's have one each; NULL for HIP's */
	size_t count;
};

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

/* Parsing. Each function moves *cursor past what it has read. */

static bool skip(const char **cursor, char c)
{
	if (**cursor != c)
		return false;
	++*cursor;
	return true;
}

static int parse_number(const char **cursor)
{
	int value = 0;

	if (skip(cursor, '*'))
		return STAR;
	for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
		value = value < INT_MAX / 10 ? value * 10 + (**cursor - '0') : INT_MAX;
	return value;
}

static enum length parse_length(const char **cursor)
{
	if (skip(cursor, 'h')) /* OpenCL's hl is for vectors of 32-bit elements */
		return skip(cursor, 'h')   ? LENGTH_CHAR
		       : skip(cursor, 'l') ? LENGTH_PLAIN
					   : LENGTH_SHORT;
	if (skip(cursor, 'l'))
		return skip(cursor, 'l') ? LENGTH_LONG_LONG : LENGTH_LONG;
	if (skip(cursor, 'j') || skip(cursor, 'z') || skip(cursor, 't'))
		return LENGTH_LONG;
	if (skip(cursor, 'L') || skip(cursor, 'q'))
		return LENGTH_LONG_LONG;
	return LENGTH_PLAIN;
}

/* Reads what follows a percent sign. */
static void parse_conversion(const char **cursor, struct conversion *conversion)
{
	*conversion = (struct conversion){ 0 };
	for (size_t count = 0; is_one_of(**cursor, FLAGS); ++*cursor) {
		if (!is_one_of(**cursor, conversion->flags))
			conversion->flags[count++] = **cursor;
	}
	conversion->width = parse_number(cursor);
	conversion->precision = skip(cursor, '.') ? parse_number(cursor) : NO_PRECISION;
	conversion->elements = skip(cursor, 'v') ? parse_number(cursor) : 0;
	conversion->length = parse_length(cursor);
	conversion->letter = **cursor;
	*cursor += **cursor != '\0';
}

static bool is_printable(const struct conversion *conversion, bool may_be_vector)
{
	/* The compiler sends a wide string only up to its first zero byte. */
	bool is_wide_string = conversion->letter == 's' && conversion->length >= LENGTH_LONG;
	int most_elements = may_be_vector ? MAX_VECTOR_ELEMENTS : 0;

	return is_one_of(conversion->letter, INTEGER_LETTERS FLOAT_LETTERS OTHER_LETTERS) &&
	       !is_wide_string && conversion->elements >= 0 &&
	       conversion->elements <= most_elements;
}

/* Printing. */

hsa_status_t text_append(struct text_buffer *text, const void *bytes, size_t size)
{
	if (size > MAX_TEXT_LENGTH - text->length)
		return fail_to_format("one call prints more than 16 MiB\nSplit it");
	if (text->length + size >= text->capacity) {
		size_t capacity = 2 * (text->length + size) + WORD_SIZE;
		char *data = realloc(text->data, capacity);

		if (!data)
			return fail_for_memory("hold its text");
		text->data = data;
		text->capacity = capacity;
	}
	memcpy(text->data + text->length, bytes, size);
	text->length += size;
	return HSA_STATUS_SUCCESS;
}

/* The specification is not a literal, but it is ours: print_value() has built it. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static hsa_status_t print_with_libc(struct text_buffer *text, const char *specification, ...)
{
	va_list values;
	char *piece;

	va_start(values, specification);
	int size = vasprintf(&piece, specification, values);

	va_end(values);
	if (size < 0 && errno == EILSEQ)
		return fail_to_format(
			"the host's locale cannot encode a %%lc\nPrint UTF-8 with %%s");
	if (size < 0)
		return fail_for_memory("hold its text");

	hsa_status_t status = text_append(text, piece, size);

	free(piece);
	return status;
}
#pragma GCC diagnostic pop

union value {
	uint64_t integer; /* also a character or a pointer */
	double real;
	const char *string;
};

static hsa_status_t print_value(struct text_buffer *text, const struct conversion *conversion,
				union value value)
{
	static const char *const modifiers[] = {
		[LENGTH_CHAR] = "hh", [LENGTH_SHORT] = "h",	 [LENGTH_PLAIN] = "",
		[LENGTH_LONG] = "l",  [LENGTH_LONG_LONG] = "ll",
	};
	char specification[sizeof("%" FLAGS "*.*lld")] = "%";
	char *end = stpcpy(stpcpy(specification + 1, conversion->flags), "*.*");
	int width = conversion->width;
	int precision = conversion->precision;
	char letter = conversion->letter;
	bool is_long = conversion->length >= LENGTH_LONG;
	bool is_long_double = is_one_of(letter, FLOAT_LETTERS) && conversion->length > LENGTH_LONG;

	if (letter == 'n') /* it comes with an address on the GPU, and stores nothing */
		return HSA_STATUS_SUCCESS;
	if (width < -MAX_FIELD || width > MAX_FIELD || (precision > MAX_FIELD && letter != 's'))
		return fail_to_format("a width or precision is above %d\nUse a smaller one",
				      MAX_FIELD);

	if (is_one_of(letter, INTEGER_LETTERS))
		end = stpcpy(end, modifiers[conversion->length]);
	else if (is_long_double)
		*end++ = 'L';
	else if (letter == 'c' && is_long)
		*end++ = 'l';
	*end = letter;

	if (letter == 's')
		return print_with_libc(text, specification, width, precision, value.string);
	if (letter == 'p')
		return print_with_libc(text, specification, width, precision,
				       (void *)(uintptr_t)value.integer);
	if (is_long_double) /* which the GPU keeps as a double */
		return print_with_libc(text, specification, width, precision,
				       (long double)value.real);
	if (is_one_of(letter, FLOAT_LETTERS))
		return print_with_libc(text, specification, width, precision, value.real);
	if (is_long && letter != 'c')
		return print_with_libc(text, specification, width, precision, value.integer);
	return print_with_libc(text, specification, width, precision, (unsigned)value.integer);
}

/*
 * Arguments as HIP sends them: a word for each number, and a string's characters in place, padded
 * to whole words. LLVM, lib/Transforms/Utils/AMDGPUEmitPrintf.cpp.
 */

static hsa_status_t take_word(struct arguments *arguments, union value *value)
{
	if (arguments->size < WORD_SIZE)
		return fail_to_format(MISSING_ARGUMENT);
	memcpy(value, arguments->next, WORD_SIZE);
	arguments->next += WORD_SIZE;
	arguments->size -= WORD_SIZE;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t take_string(struct arguments *arguments, const char **string)
{
	union value word;

	*string = arguments->next;
	TRY(take_word(arguments, &word));
	while (!memchr(&word, 0, WORD_SIZE))
		if (take_word(arguments, &word) != HSA_STATUS_SUCCESS)
			return fail_to_format(ENDLESS_STRING);
	return HSA_STATUS_SUCCESS;
}

/*
 * Arguments as OpenCL sends them: each has the size that the metadata gives, and that size, not the
 * conversion, says whether a number is a half, a float or a double.
 */

static hsa_status_t take_sized(struct arguments *arguments, struct arguments *one)
{
	if (!arguments->count)
		return fail_to_format(MISSING_ARGUMENT);
	*one = (struct arguments){ .next = arguments->next, .size = *arguments->sizes++ };
	arguments->next += one->size;
	arguments->count--;
	return HSA_STATUS_SUCCESS;
}

static double from_half(uint16_t bits)
{
	int exponent = bits >> 10 & 31, fraction = bits & 1023;
	double magnitude =
		exponent ? (1024 + fraction) * 0x1p-25 * (1U << exponent) : fraction * 0x1p-24;

	if (exponent == 31)
		magnitude = fraction ? NAN : INFINITY;
	return bits >> 15 ? -magnitude : magnitude;
}

static union value read_element(const char *bytes, size_t size, char letter)
{
	union value value = { 0 };
	float single;

	memcpy(&value, bytes, min(size, sizeof(value)));
	memcpy(&single, &value, sizeof(single));
	if (is_one_of(letter, FLOAT_LETTERS) && size < sizeof(double))
		value.real = size == sizeof(float) ? single : from_half((uint16_t)value.integer);
	return value;
}

/* The elements of a vector are printed with commas between them. Three take the room of four. */
static hsa_status_t print_sized(struct text_buffer *text, const struct conversion *conversion,
				struct arguments *arguments)
{
	int count = conversion->elements ? conversion->elements : 1;
	struct arguments one = { 0 };

	TRY(take_sized(arguments, &one));
	if (conversion->letter == 's' && !memchr(one.next, 0, one.size))
		return fail_to_format(ENDLESS_STRING);
	if (conversion->letter == 's')
		return print_value(text, conversion, (union value){ .string = one.next });

	size_t size = one.size / (count == 3 ? 4 : count);

	for (int i = 0; i < count; i++) {
		if (i > 0)
			TRY(text_append(text, ",", 1));
		TRY(print_value(text, conversion,
				read_element(one.next + i * size, size, conversion->letter)));
	}
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t resolve_star(struct arguments *arguments, int *field)
{
	struct arguments one = { 0 };
	union value value = { 0 };

	if (*field != STAR)
		return HSA_STATUS_SUCCESS;
	if (arguments->sizes) {
		TRY(take_sized(arguments, &one));
		value = read_element(one.next, one.size, 'd');
	} else {
		TRY(take_word(arguments, &value));
	}
	*field = (int32_t)value.integer;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t convert(struct text_buffer *text, const char **cursor,
			    struct arguments *arguments)
{
	struct conversion conversion;
	union value value;

	parse_conversion(cursor, &conversion);
	if (!is_printable(&conversion, arguments->sizes))
		return fail_to_format(
			"the format has an unknown conversion\nUse those of C, without %%ls or %%1$d");
	TRY(resolve_star(arguments, &conversion.width));
	TRY(resolve_star(arguments, &conversion.precision));
	if (conversion.letter == '%')
		return text_append(text, "%", 1);
	if (arguments->sizes)
		return print_sized(text, &conversion, arguments);
	TRY(conversion.letter == 's' ? take_string(arguments, &value.string)
				     : take_word(arguments, &value));
	return print_value(text, &conversion, value);
}

static hsa_status_t format_all(struct text_buffer *text, const char *format,
			       struct arguments remaining)
{
	text->length = 0;
	if (!format)
		TRY(take_string(&remaining, &format));
	while (*format) {
		size_t plain = strcspn(format, "%");

		TRY(text_append(text, format, plain));
		format += plain;
		if (skip(&format, '%'))
			TRY(convert(text, &format, &remaining));
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t format_hip(struct text_buffer *text, const char *format, const void *arguments,
			size_t size)
{
	return format_all(text, format, (struct arguments){ .next = arguments, .size = size });
}

hsa_status_t format_opencl(struct text_buffer *text, const char *format, const void *arguments,
			   const uint32_t *sizes, size_t count)
{
	return format_all(text, format, (struct arguments){ arguments, 0, sizes, count });
}
