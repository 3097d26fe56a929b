/* Builds a call piece by piece, and asks the host's printf what each piece gives. */
#include "unit/printf/calls.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The formats that are compared are made at run time. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

#define APPEND(array, ...) \
	snprintf((array) + strlen(array), sizeof(array) - strlen(array), __VA_ARGS__)

/* One conversion. */
struct piece {
	char format[64];
	int stars[2];
	int star_count;
};

static unsigned short state[3];

void seed_calls(unsigned seed)
{
	memcpy(state, (unsigned short[]){ 1, seed, seed >> 16 }, sizeof(state));
}

unsigned below(unsigned limit)
{
	return nrand48(state) % limit;
}

uint64_t random_word(void)
{
	uint64_t high = (uint32_t)jrand48(state);

	return high << 32 | (uint32_t)jrand48(state);
}

static uint64_t word_of_any_size(void)
{
	unsigned shift = below(64);

	return random_word() >> shift;
}

void add_word(struct message *message, uint64_t word)
{
	assert_true(message->count < COUNT_OF(message->words));
	message->words[message->count++] = word;
}

/* The device library leaves the padding as it finds it. */
void add_string(struct message *message, const char *string)
{
	char *place = (char *)&message->words[message->count];

	for (size_t i = 0; i <= strlen(string) / 8; i++)
		add_word(message, random_word());
	memcpy(place, string, strlen(string) + 1);
}

static void expect(struct call *call, const char *format, ...)
{
	size_t room = sizeof(call->expected) - call->expected_size;
	va_list values;

	va_start(values, format);
	int size = vsnprintf(call->expected + call->expected_size, room, format, values);

	va_end(values);
	assert_in_range(size, 0, room - 1);
	call->expected_size += size;
}

#define EXPECT(call, piece, value)                                         \
	((piece)->star_count == 0 ? expect(call, (piece)->format, value)   \
	 : (piece)->star_count == 1                                        \
		 ? expect(call, (piece)->format, (piece)->stars[0], value) \
		 : expect(call, (piece)->format, (piece)->stars[0], (piece)->stars[1], value))

static void add_field(struct call *call, struct piece *piece)
{
	static const char *const numbers[] = { "", "", "1", "2", "7", "8", "9", "17", "40", "300" };

	if (call->language == OPENCL || below(4)) {
		APPEND(piece->format, "%s", PICK(numbers));
		return;
	}
	int star = (int)below(81) - 40;

	APPEND(piece->format, "*");
	APPEND(call->source, ", %d", star);
	piece->stars[piece->star_count++] = star;
	add_word(&call->arguments, (uint32_t)star);
}

static int integer_letter(void)
{
	return "diouxX"[below(6)];
}

/* In OpenCL C, clang 19 does not take %F and %A for conversions, and so drops an argument. */
static int real_letter(const struct call *call)
{
	return "feEgGaFA"[below(call->language == HIP ? 8 : 6)];
}

static uint64_t random_integer(void)
{
	static const uint64_t edges[] = { 0, 0x80, 0x8000, INT_MAX, 1U << 31, INT64_MIN, -1 };

	return below(4) ? word_of_any_size() : PICK(edges);
}

static void add_integer(struct call *call, struct piece *piece)
{
	static const char *const narrow[] = { "", "h", "hh" };
	static const char *const wide[] = { "l", "ll", "j", "z", "t", "L", "q" };
	uint64_t value = random_integer();
	bool is_wide = below(2);

	APPEND(piece->format, "%s",
	       !is_wide ? PICK(narrow) : wide[call->language == HIP ? below(COUNT_OF(wide)) : 0]);
	APPEND(piece->format, "%c", integer_letter());
	APPEND(call->source, ", (%s)%#llxUL", is_wide ? "long" : "int", (unsigned long long)value);
	add_word(&call->arguments, is_wide ? value : (uint32_t)value);
	if (is_wide)
		EXPECT(call, piece, value);
	else
		EXPECT(call, piece, (int)value);
}

union real {
	uint64_t word;
	double value;
};

static union real random_real(void)
{
	static const double edges[] = { 0.0, -0.0, 0.5,	    2.5,     999999.5,	   1e-5,
					NAN, -NAN, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, -INFINITY };
	union real real = { random_word() };

	if (below(3))
		real.value = below(2) ? PICK(edges) : (double)jrand48(state) / 1000;
	return real;
}

/* For OpenCL, LLVM rounds a constant to a float. Adding `zero` hides that it is one. */
static void add_real(struct call *call, struct piece *piece)
{
	static const char *const lengths[] = { "", "", "l", "L" };
	const char *length = call->language == HIP ? PICK(lengths) : "";
	bool is_float = call->language == OPENCL && below(2);
	union real real = random_real();

	APPEND(piece->format, "%s%c", length, real_letter(call));
	APPEND(call->source,
	       call->language == HIP ? ", %s__builtin_bit_cast(double, %#llxUL)"
				     : ", %sas_double(%#llxUL + zero)",
	       is_float ? "(float)" : "", (unsigned long long)real.word);
	add_word(&call->arguments, real.word);
	if (*length == 'L')
		EXPECT(call, piece, (long double)real.value);
	else
		EXPECT(call, piece, is_float ? (float)real.value : real.value);
}

static void add_text(struct call *call, struct piece *piece)
{
	static const char source[] =
		"100% of a string that is longer than one host call can carry: %s %n \xc3\xa9.";
	const char *string = source + below(sizeof(source));

	/* clang 19 stores an OpenCL string of such a length without its terminator. */
	if (call->language == OPENCL && *string && strlen(string) % 4 == 0)
		string++;
	if (*string == '\xa9') /* a source file has to be UTF-8 */
		string--;
	APPEND(piece->format, "s");
	APPEND(call->source, ", \"%s\"", string);
	add_string(&call->arguments, string);
	EXPECT(call, piece, string);
}

static void add_character(struct call *call, struct piece *piece)
{
	bool is_wide = call->language == HIP && !below(4);
	unsigned value = below(is_wide ? 128 : 512);

	APPEND(piece->format, "%s", is_wide ? "lc" : "c");
	APPEND(call->source, ", %u", value);
	add_word(&call->arguments, value);
	EXPECT(call, piece, value);
}

static void add_pointer(struct call *call, struct piece *piece)
{
	uint64_t value = below(4) ? word_of_any_size() : 0;

	APPEND(piece->format, "p");
	APPEND(call->source, ", (void *)%#llxUL", (unsigned long long)value);
	add_word(&call->arguments, value);
	EXPECT(call, piece, (void *)value);
}

/* OpenCL C 2.0, section 6.13.13: each element is printed as a scalar, with commas between. */
static void add_vector(struct call *call, struct piece *piece)
{
	static const struct element {
		const char *type, *length, *hosts_length; /* the last is NULL for a real */
	} elements[] = {
		{ "char", "hh", "hh" },	 { "short", "h", "h" }, { "int", "hl", "" },
		{ "long", "l", "l" },	 { "half", "h", NULL }, { "float", "hl", NULL },
		{ "double", "l", NULL },
	};
	static const int counts[] = { 2, 3, 4, 8, 16 };
	const struct element *element = &PICK(elements);
	int letter = element->hosts_length ? integer_letter() : real_letter(call);
	int count = PICK(counts);
	struct piece scalar = *piece;

	APPEND(scalar.format, "%s%c", element->hosts_length ?: "", letter);
	APPEND(piece->format, "v%d%s%c", count, element->length, letter);
	APPEND(call->source, ", (%s%d)(", element->type, count);
	for (int i = 0; i < count; i++) {
		uint64_t integer = random_integer();
		double real = ((int)below(4095) - 2047) / 64.0; /* exact even as a half */

		expect(call, i ? "," : "");
		APPEND(call->source, "%s(%s)", i ? ", " : "", element->type);
		if (!element->hosts_length) {
			APPEND(call->source, "%a", real);
			expect(call, scalar.format, real);
			continue;
		}
		APPEND(call->source, "%#llxUL", (unsigned long long)integer);
		if (*element->hosts_length == 'l')
			expect(call, scalar.format, integer);
		else
			expect(call, scalar.format, (int)integer);
	}
	APPEND(call->source, ")");
}

static void add_literal(struct call *call)
{
	static const char *const literals[] = { "",   "",	" ",	"%%",	"x = ",
						"\n", "100%%d", "a:b,", "\"\t", "\a\b\f\r\v" };
	const char *literal = PICK(literals);

	APPEND(call->format, "%s", literal);
	expect(call, literal);
}

static void add_conversion(struct call *call)
{
	static void (*const kinds[])(struct call *, struct piece *) = {
		add_integer, add_integer, add_real, add_real, add_text, add_character, add_pointer,
	};
	struct piece piece = { .format = "%" };

	for (unsigned count = below(8) ? below(3) : 10; count; count--)
		APPEND(piece.format, "%c", "-+ #0'"[below(6)]);
	add_field(call, &piece);
	if (below(2)) {
		APPEND(piece.format, ".");
		add_field(call, &piece);
	}
	if (call->language == OPENCL && !below(3))
		add_vector(call, &piece);
	else
		PICK(kinds)(call, &piece);
	APPEND(call->format, "%s", piece.format);
}

const struct call *next_call(enum language language, unsigned number)
{
	static struct call call;

	call.language = language;
	call.source[0] = '\0';
	call.arguments.count = 0;
	call.expected_size = 0;
	snprintf(call.format, sizeof(call.format), "%u ", number);
	expect(&call, call.format);
	for (unsigned count = below(6); count; count--) {
		add_literal(&call);
		add_conversion(&call);
	}
	add_literal(&call);
	return &call;
}
