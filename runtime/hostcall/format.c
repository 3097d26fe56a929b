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
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORD_SIZE sizeof(uint64_t)
#define FIRST_CAPACITY 256
#define MAX_VECTOR_ELEMENTS 16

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

struct output {
	struct text_buffer *text;
	size_t limit; /* of text->length */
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
static int parse_conversion(const char **cursor, struct conversion *conversion)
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
	if (!is_one_of(conversion->letter, INTEGER_LETTERS FLOAT_LETTERS OTHER_LETTERS))
		return FORMAT_BAD_CONVERSION;
	/* The compiler sends a wide string only up to its first zero byte. */
	if (conversion->letter == 's' && conversion->length >= LENGTH_LONG)
		return FORMAT_BAD_CONVERSION;
	++*cursor;
	return 0;
}

/* Printing. */

/* Makes room for `size` more characters, and for the terminator that vsnprintf adds. */
static int reserve(struct output *output, size_t size)
{
	struct text_buffer *text = output->text;

	if (size > output->limit - text->length)
		return FORMAT_OUTPUT_TOO_LARGE;
	if (size < text->capacity - text->length)
		return 0;

	size_t capacity = 2 * (text->length + size) + FIRST_CAPACITY;
	char *data = realloc(text->data, capacity);

	if (!data)
		return FORMAT_NO_MEMORY;
	text->data = data;
	text->capacity = capacity;
	return 0;
}

static int print_literal(struct output *output, const char *characters, size_t size)
{
	int error = reserve(output, size);

	if (error)
		return error;
	memcpy(output->text->data + output->text->length, characters, size);
	output->text->length += size;
	return 0;
}

/* The specification is not a literal, but it is ours: print_value() has built it. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static int print_with_libc(struct output *output, const char *specification, ...)
{
	struct text_buffer *text = output->text;
	int error = reserve(output, 0);

	/* If the text does not fit, the first try has measured it for the second. */
	while (!error) {
		size_t room = text->capacity - text->length;
		va_list values;

		va_start(values, specification);
		int size = vsnprintf(text->data + text->length, room, specification, values);
		va_end(values);
		if (size < 0)
			return errno == EILSEQ ? FORMAT_BAD_CHARACTER : FORMAT_NO_MEMORY;
		error = reserve(output, size);
		if (!error && (size_t)size < room) {
			text->length += size;
			break;
		}
	}
	return error;
}
#pragma GCC diagnostic pop

union value {
	uint64_t integer; /* also a character or a pointer */
	double real;
	const char *string;
};

static int print_value(struct output *output, const struct conversion *conversion,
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

	if (width < -FORMAT_MAX_FIELD || width > FORMAT_MAX_FIELD ||
	    (precision > FORMAT_MAX_FIELD && letter != 's'))
		return FORMAT_FIELD_TOO_LARGE;

	if (is_one_of(letter, INTEGER_LETTERS))
		end = stpcpy(end, modifiers[conversion->length]);
	else if (is_long_double)
		*end++ = 'L';
	else if (letter == 'c' && is_long)
		*end++ = 'l';
	*end = letter;

	if (letter == 's')
		return print_with_libc(output, specification, width, precision, value.string);
	if (letter == 'p')
		return print_with_libc(output, specification, width, precision,
				       (void *)(uintptr_t)value.integer);
	if (is_long_double) /* which the GPU keeps as a double */
		return print_with_libc(output, specification, width, precision,
				       (long double)value.real);
	if (is_one_of(letter, FLOAT_LETTERS))
		return print_with_libc(output, specification, width, precision, value.real);
	if (is_long && letter != 'c')
		return print_with_libc(output, specification, width, precision, value.integer);
	return print_with_libc(output, specification, width, precision, (unsigned)value.integer);
}

/*
 * Arguments as HIP sends them: a word for each number, and a string's characters in place, padded
 * to whole words. LLVM, lib/Transforms/Utils/AMDGPUEmitPrintf.cpp.
 */

static int take_word(struct arguments *arguments, union value *value)
{
	if (arguments->size < WORD_SIZE)
		return FORMAT_MISSING_ARGUMENT;
	memcpy(value, arguments->next, WORD_SIZE);
	arguments->next += WORD_SIZE;
	arguments->size -= WORD_SIZE;
	return 0;
}

static int take_string(struct arguments *arguments, union value *value)
{
	if (arguments->size < WORD_SIZE)
		return FORMAT_MISSING_ARGUMENT;

	size_t size = (strnlen(arguments->next, arguments->size) / WORD_SIZE + 1) * WORD_SIZE;

	if (size > arguments->size)
		return FORMAT_UNTERMINATED_STRING;
	value->string = arguments->next;
	arguments->next += size;
	arguments->size -= size;
	return 0;
}

/*
 * Arguments as OpenCL sends them: each has the size that the metadata gives, and that size, not the
 * conversion, says whether a number is a half, a float or a double.
 */

static int take_sized(struct arguments *arguments, struct arguments *one)
{
	if (!arguments->count)
		return FORMAT_MISSING_ARGUMENT;
	*one = (struct arguments){ .next = arguments->next, .size = *arguments->sizes++ };
	arguments->next += one->size;
	arguments->count--;
	return 0;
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

	memcpy(&value, bytes, size < sizeof(value) ? size : sizeof(value));
	memcpy(&single, &value, sizeof(single));
	if (is_one_of(letter, FLOAT_LETTERS) && size < sizeof(double))
		value.real = size == sizeof(float) ? single : from_half((uint16_t)value.integer);
	return value;
}

/* The elements of a vector are printed with commas between them. Three take the room of four. */
static int print_sized(struct output *output, const struct conversion *conversion,
		       struct arguments *arguments)
{
	int count = conversion->elements ? conversion->elements : 1;
	struct arguments one;
	int error = take_sized(arguments, &one);

	if (error || conversion->letter == 'n')
		return error;
	if (count < 1 || count > MAX_VECTOR_ELEMENTS)
		return FORMAT_BAD_CONVERSION;
	if (conversion->letter == 's' && strnlen(one.next, one.size) == one.size)
		return FORMAT_UNTERMINATED_STRING;
	if (conversion->letter == 's')
		return print_value(output, conversion, (union value){ .string = one.next });

	size_t size = one.size / (count == 3 ? 4 : count);

	for (int i = 0; i < count && !error; i++) {
		error = print_literal(output, ",", i > 0);
		if (!error)
			error = print_value(
				output, conversion,
				read_element(one.next + i * size, size, conversion->letter));
	}
	return error;
}

static int resolve_star(struct arguments *arguments, int *field)
{
	struct arguments one;
	union value value;

	if (*field != STAR)
		return 0;
	if (arguments->sizes ? take_sized(arguments, &one) : take_word(arguments, &value))
		return FORMAT_MISSING_ARGUMENT;
	if (arguments->sizes)
		value = read_element(one.next, one.size, 'd');
	*field = (int32_t)value.integer;
	return 0;
}

static int convert(struct output *output, const char **cursor, struct arguments *arguments)
{
	struct conversion conversion;
	union value value;
	int error = parse_conversion(cursor, &conversion);

	if (error)
		return error;
	if (resolve_star(arguments, &conversion.width) ||
	    resolve_star(arguments, &conversion.precision))
		return FORMAT_MISSING_ARGUMENT;
	if (conversion.letter == '%')
		return print_literal(output, "%", 1);
	if (arguments->sizes)
		return print_sized(output, &conversion, arguments);
	if (conversion.elements)
		return FORMAT_BAD_CONVERSION;

	error = conversion.letter == 's' ? take_string(arguments, &value)
					 : take_word(arguments, &value);
	/* %n comes with an address on the GPU, through which nothing is stored. */
	if (error || conversion.letter == 'n')
		return error;
	return print_value(output, &conversion, value);
}

static int format_all(struct text_buffer *text, const char *format, struct arguments remaining)
{
	size_t start = text->length;
	struct output output = { text, start + FORMAT_MAX_OUTPUT };

	int error;

	do {
		size_t plain = strcspn(format, "%");

		error = print_literal(&output, format, plain);
		format += plain;
		if (!error && skip(&format, '%'))
			error = convert(&output, &format, &remaining);
	} while (!error && *format);
	return error ? error : (int)(text->length - start);
}

int format_arguments(struct text_buffer *text, const char *format, const void *arguments,
		     size_t size)
{
	return format_all(text, format, (struct arguments){ .next = arguments, .size = size });
}

int format_opencl_arguments(struct text_buffer *text, const char *format, const void *arguments,
			    const uint32_t *sizes, size_t count)
{
	return format_all(text, format, (struct arguments){ arguments, 0, sizes, count });
}

int format_hostcall_message(struct text_buffer *text, const uint64_t *words, size_t count)
{
	struct arguments message = { .next = (const char *)words, .size = count * WORD_SIZE };
	union value format;

	if (take_string(&message, &format))
		return FORMAT_UNTERMINATED_STRING;
	return format_arguments(text, format.string, message.next, message.size);
}

const char *format_error_text(enum format_error error)
{
	switch (error) {
	case FORMAT_NO_MEMORY:
		return "the host has no memory for the text; print less at a time";
	case FORMAT_UNTERMINATED_STRING:
		return "a string has no end; %s needs a string argument and a constant format";
	case FORMAT_MISSING_ARGUMENT:
		return "the format has more conversions than the call has arguments; add them";
	case FORMAT_BAD_CONVERSION:
		return "the format has an unknown conversion; use those of C, without %ls or %1$d";
	case FORMAT_BAD_CHARACTER:
		return "the host's locale cannot encode a %lc argument; print UTF-8 with %s";
	case FORMAT_FIELD_TOO_LARGE:
		return "a width or precision is above 65536; use a smaller one";
	case FORMAT_OUTPUT_TOO_LARGE:
		return "one call prints more than 16 MiB; split it";
	}
	return "no error";
}
