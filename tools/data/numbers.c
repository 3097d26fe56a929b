/* Parses and prints numbers. The host is little endian, so a small value is a large one's start. */
#include "tools/data/numbers.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/command.h"

static const struct number_type named_types[] = {
	{ NUMBER_SIGNED, 1 }, { NUMBER_UNSIGNED, 1 }, { NUMBER_SIGNED, 2 }, { NUMBER_UNSIGNED, 2 },
	{ NUMBER_SIGNED, 4 }, { NUMBER_UNSIGNED, 4 }, { NUMBER_SIGNED, 8 }, { NUMBER_UNSIGNED, 8 },
#ifdef __FLT16_MAX__
	{ NUMBER_FLOAT, 2 },
#endif
	{ NUMBER_FLOAT, 4 },  { NUMBER_FLOAT, 8 },
};

struct number_words number_type_name(struct number_type type)
{
	struct number_words name;

	snprintf(name.text, sizeof(name.text), "%c%zu", type.kind, 8 * type.size);
	return name;
}

struct number_words number_type_dtype(struct number_type type)
{
	const char *integer = type.kind == NUMBER_SIGNED ? "int" : "uint";
	struct number_words name;

	snprintf(name.text, sizeof(name.text), "%s%zu",
		 type.kind == NUMBER_FLOAT ? "float" : integer, 8 * type.size);
	return name;
}

struct number_type number_type_read(const char **text)
{
	for (size_t i = 0; i < COUNT_OF(named_types); i++) {
		struct number_words name = number_type_name(named_types[i]);

		if (!strncmp(*text, name.text, strlen(name.text))) {
			*text += strlen(name.text);
			return named_types[i];
		}
	}
	return (struct number_type){ NUMBER_UNKNOWN, 0 };
}

static bool parse_integer(struct number_type type, const char *text, void *bytes,
			  struct number_words *why)
{
	bool is_signed = type.kind == NUMBER_SIGNED, is_negative = *text == '-';
	uint64_t most = UINT64_MAX >> (64 - 8 * type.size + is_signed);
	uint64_t most_negative = is_signed ? most + 1 : 0;
	uint64_t magnitude;

	text += *text == '-' || *text == '+';
	if (read_number(&text, &magnitude) && !*text &&
	    magnitude <= (is_negative ? most_negative : most)) {
		memcpy(bytes, &(uint64_t){ is_negative ? -magnitude : magnitude }, type.size);
		return true;
	}
	snprintf(why->text, sizeof(why->text),
		 "it takes a whole number from %s%" PRIu64 " to %" PRIu64, is_signed ? "-" : "",
		 most_negative, most);
	return false;
}

union any_float {
#ifdef __FLT16_MAX__
	_Float16 half;
#endif
	float single;
	double wide;
};

static union any_float nearest_float(const char *text, size_t size)
{
#ifdef __FLT16_MAX__
	if (size == sizeof(_Float16))
		return (union any_float){ .half = (_Float16)strtod(text, NULL) };
#endif
	if (size == sizeof(float))
		return (union any_float){ .single = strtof(text, NULL) };
	return (union any_float){ .wide = strtod(text, NULL) };
}

static double widen(union any_float number, size_t size)
{
#ifdef __FLT16_MAX__
	if (size == sizeof(number.half))
		return (double)number.half;
#endif
	return size == sizeof(number.single) ? number.single : number.wide;
}

/* Returns why not, or NULL. */
static const char *parse_float(size_t size, const char *text, void *bytes)
{
	char *end;

	errno = 0;

	double wanted = strtod(text, &end);
	bool is_ordinary = errno == ERANGE || (isfinite(wanted) && wanted != 0);
	union any_float stored = nearest_float(text, size);

	memcpy(bytes, &stored, size);
	if (end == text || *end)
		return "it takes a number such as 1.5, -2e-3, 0x1p4, inf or nan";
	if (is_ordinary && isinf(widen(stored, size)))
		return "the number is too large for its type";
	if (is_ordinary && widen(stored, size) == 0)
		return "the number is so small that its type would make it 0";
	return NULL;
}

bool number_parse(struct number_type type, const char *text, void *bytes, struct number_words *why)
{
	if (type.kind != NUMBER_FLOAT)
		return parse_integer(type, text, bytes, why);

	const char *problem = parse_float(type.size, text, bytes);

	snprintf(why->text, sizeof(why->text), "%s", problem ? problem : "");
	return !problem;
}

static void print_float(FILE *stream, size_t size, const void *bytes)
{
	union any_float number = { .wide = 0 };
	char text[32] = "nan";

	memcpy(&number, bytes, size);

	double value = widen(number, size);
	/* With fewer digits than it has before the point, 100 would come out as 1e+02. */
	int digits = fabs(value) < 1e7 ? snprintf(NULL, 0, "%ld", (long)fabs(value)) : 1;

	for (; !isnan(value) && digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, value);
		if (widen(nearest_float(text, size), size) == value)
			break;
	}
	fputs(text, stream);
}

void number_print(FILE *stream, struct number_type type, const void *bytes)
{
	uint64_t bits = 0, sign = UINT64_C(1) << (8 * type.size - 1);

	memcpy(&bits, bytes, type.size);
	if (type.kind == NUMBER_FLOAT)
		print_float(stream, type.size, bytes);
	else if (type.kind == NUMBER_SIGNED)
		fprintf(stream, "%" PRId64, (int64_t)((bits ^ sign) - sign));
	else
		fprintf(stream, "%" PRIu64, bits);
}
