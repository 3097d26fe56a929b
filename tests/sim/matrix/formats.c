/*
 * fp8 and bf8 are from "BF8 and FP8 Formats and Conversions" in AMD's CDNA3 guide, and those named
 * eNmN from the Open Compute Project's Microscaling Formats.
 */
#include "sim/matrix/formats.h"

#include <math.h>
#include <string.h>

#include "sim/matrix/bench.h"

static const struct number_format formats[] = {
	{ "f64", 64, 52, -1022, 0 }, { "f32", 32, 23, -126, 0 }, { "xf32", 32, 23, -126, 13 },
	{ "f16", 16, 10, -14, 0 },   { "bf16", 16, 7, -126, 0 }, { "fp8", 8, 3, -7, 0 },
	{ "bf8", 8, 2, -15, 0 },     { "i8", 8, 0, 0, 0 },	 { "i32", 32, 0, 0, 0 },
	{ "e4m3", 8, 3, -6, 0 },     { "e5m2", 8, 2, -14, 0 },	 { "e2m3", 6, 3, 0, 0 },
	{ "e3m2", 6, 2, -2, 0 },     { "e2m1", 4, 1, 0, 0 },
};

const struct number_format *format_named(const char *text)
{
	for (size_t i = 0; i < sizeof(formats) / sizeof(*formats); i++)
		if (strncmp(text, formats[i].name, strlen(formats[i].name)) == 0)
			return &formats[i];
	fail_test("no format begins %s", text);
}

const struct number_format *gfx950_format_named(const char *text)
{
	static const char *const names[][2] = { { "fp8", "e4m3" }, { "bf8", "e5m2" },
						{ "fp6", "e2m3" }, { "bf6", "e3m2" },
						{ "fp4", "e2m1" }, { "f8f6f4", "e4m3" } };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strncmp(text, names[i][0], strlen(names[i][0])) == 0)
			return format_named(names[i][1]);
	return format_named(text);
}

double value_of(const struct number_format *format, uint64_t bits)
{
	const uint64_t sign = UINT64_C(1) << (format->bits - 1);
	const uint64_t one = UINT64_C(1) << format->fraction_bits;
	const uint64_t fraction = bits % one >> format->unread_bits << format->unread_bits;
	const int field = (int)(bits % sign / one);
	double magnitude = ldexp((double)(field ? one + fraction : fraction),
				 format->least_exponent + (field ? field - 1 : 0) -
					 (int)format->fraction_bits);

	if (!format->fraction_bits)
		return (double)(bits % sign) - (double)(bits & sign);
	if (strcmp(format->name, "e4m3") == 0
		    ? bits % sign == sign - 1
		    : format->bits == 8 && format->name[0] != 'e' && bits == sign)
		return NAN;
	if ((format->bits > 8 || strcmp(format->name, "e5m2") == 0) && bits % sign >= sign - one)
		magnitude = fraction ? NAN : INFINITY;
	return bits & sign ? -magnitude : magnitude;
}

uint32_t bits_of_float(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static int random_between(int least, int most)
{
	return least + (int)(random_word() >> 33) % (most - least + 1);
}

uint64_t random_element(const struct number_format *format, enum spread spread, bool is_sum)
{
	const uint64_t sign = UINT64_C(1) << (format->bits - 1);
	const uint64_t one = UINT64_C(1) << format->fraction_bits;
	const uint64_t edges[] = { 0, 0, 0, 1, one - 1, one, sign - one - 1, sign - one, sign - 1 };
	const uint64_t bits = random_word() >> (64 - format->bits);
	const int largest_field = (int)(sign / one) - 2;
	const int reach = spread == NEAR_ONE ? 1 : spread == WIDE ? 16 : 6;
	const int centre = spread != TINY ? 0 : is_sum ? -126 : -63;
	const int field = centre + random_between(-reach, reach) - format->least_exponent + 1;

	if (spread == ANY_BITS && random_between(0, 5) == 0)
		return (bits & sign) | edges[random_between(0, sizeof(edges) / sizeof(*edges) - 1)];
	if (spread == ANY_BITS || !format->fraction_bits)
		return bits;
	return (bits & (sign | (one - 1))) | one * (field < 0		    ? 0
						    : field > largest_field ? largest_field
									    : field);
}
