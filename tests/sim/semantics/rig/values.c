/* Edge and random values of each type, and the conversions between floats and their bits. */
#include "values.h"

#include <math.h>

union pun {
	uint64_t u64;
	uint32_t u32;
	uint16_t u16;
	double f64;
	float f32;
	_Float16 f16;
};

static double tame_number(void)
{
	return ((int)random_below(33) - 16) / 4.0;
}

static uint64_t tame_float(void)
{
	return encode_float(&type_f32, tame_number());
}

static uint64_t tame_halves(void)
{
	uint64_t low = encode_float(&type_f16, tame_number());

	return low | encode_float(&type_f16, tame_number()) << 16;
}

static uint64_t tame_bfloats(void)
{
	uint64_t low = tame_float() >> 16;

	return low | tame_float();
}

const struct type type_none = { "uint8_t", 0, 0, NULL };
const struct type type_u8 = { "uint8_t", 8, 0, NULL };
const struct type type_u16 = { "uint16_t", 16, 0, NULL };
const struct type type_u32 = { "uint32_t", 32, 0, NULL };
const struct type type_u64 = { "uint64_t", 64, 0, NULL };
const struct type type_i8 = { "int8_t", 8, 0, NULL };
const struct type type_i16 = { "int16_t", 16, 0, NULL };
const struct type type_i32 = { "int32_t", 32, 0, NULL };
const struct type type_i64 = { "int64_t", 64, 0, NULL };
const struct type type_f16 = { "_Float16", 16, 10, NULL };
const struct type type_f32 = { "float", 32, 23, NULL };
const struct type type_f64 = { "double", 64, 52, NULL };
const struct type type_tame_f32 = { "float", 32, 23, tame_float };
const struct type type_tame_f16x2 = { "uint32_t", 32, 0, tame_halves };
const struct type type_tame_bf16x2 = { "uint32_t", 32, 0, tame_bfloats };

static uint64_t sign_bit(const struct type *type)
{
	return low_bits(type->bits) ^ low_bits(type->bits) >> 1;
}

static uint64_t infinity_bits(const struct type *type)
{
	return (sign_bit(type) - 1) & ~low_bits(type->fraction_bits);
}

static uint64_t quiet_bit(const struct type *type)
{
	return (low_bits(type->fraction_bits) + 1) / 2;
}

static int bias(const struct type *type)
{
	return (int)low_bits(type->bits - type->fraction_bits - 2);
}

int smallest_exponent(const struct type *type)
{
	return 1 - bias(type);
}

bool is_quiet_nan(const struct type *type, uint64_t bits)
{
	return (bits & (sign_bit(type) - 1)) >= (infinity_bits(type) | quiet_bit(type));
}

double decode_float(const struct type *type, uint64_t bits)
{
	if ((bits & (sign_bit(type) - 1)) > infinity_bits(type) && !is_quiet_nan(type, bits))
		return copysign(__builtin_nans(""), bits & sign_bit(type) ? -1 : 1);
	if (type->bits == 16)
		return (double)(union pun){ .u16 = (uint16_t)bits }.f16;
	if (type->bits == 32)
		return (union pun){ .u32 = (uint32_t)bits }.f32;
	return (union pun){ .u64 = bits }.f64;
}

uint64_t encode_float(const struct type *type, long double value)
{
	if (type->bits == 16)
		return (union pun){ .f16 = (_Float16)(double)value }.u16;
	if (type->bits == 32)
		return (union pun){ .f32 = (float)value }.u32;
	return (union pun){ .f64 = (double)value }.u64;
}

double round_to(const struct type *type, long double value)
{
	return decode_float(type, encode_float(type, value));
}

double flush_denormal(const struct type *type, double value)
{
	double smallest = decode_float(type, low_bits(type->fraction_bits) + 1);

	return isless(fabs(value), smallest) ? copysign(0, value) : value;
}

static uint64_t edge_float(const struct type *type, unsigned index)
{
	uint64_t unit = low_bits(type->fraction_bits) + 1, one = bias(type) * unit;
	uint64_t infinity = infinity_bits(type);
	const uint64_t magnitudes[EDGE_VALUES / 2] = {
		0,
		1,	  /* the smallest denormal */
		unit - 1, /* the largest */
		unit,
		one - unit, /* a half */
		one - 1,
		one,
		one + 1,
		one + unit / 2,	       /* 1.5 */
		one + unit + unit / 4, /* 2.5 */
		infinity - 1,
		infinity,
		infinity | 1, /* signalling */
		infinity | quiet_bit(type),
	};

	return magnitudes[index / 2] | (index % 2 ? sign_bit(type) : 0);
}

static uint64_t edge_integer(const struct type *type, unsigned index)
{
	const uint64_t values[EDGE_VALUES / 2] = {
		0, 1, 2, 15, 16, 31, 32, 63, 64, 0xff, 0x8000, 0x7fffff, 0xffffffff, sign_bit(type),
	};

	return (index % 2 ? ~values[index / 2] : values[index / 2]) & low_bits(type->bits);
}

uint64_t edge_value(const struct type *type, unsigned index)
{
	if (type->only)
		return type->only();
	return type->fraction_bits ? edge_float(type, index) : edge_integer(type, index);
}

/* Any length is as likely as any other, and trailing zeros make ties in conversions. */
static uint64_t random_integer(const struct type *type)
{
	uint64_t bits = random_bits();

	if (random_below(3))
		bits &= low_bits(1 + random_below(type->bits));
	if (!random_below(4))
		bits &= ~low_bits(random_below(type->bits));
	return (random_below(3) ? bits : -bits) & low_bits(type->bits);
}

/* Exponents that lie close make sums cancel, and short fractions make ties. */
static uint64_t random_float(const struct type *type)
{
	int spreads[] = { 2, 12, type->bits == 16 ? 14 : 66, bias(type) };
	int spread = spreads[random_below(COUNT_OF(spreads))];
	uint64_t exponent = bias(type) - spread + random_below(2 * spread + 1);
	uint64_t fraction = random_bits() & low_bits(type->fraction_bits);

	if (!random_below(8))
		exponent = random_below(3);
	if (random_below(2))
		fraction &= ~low_bits(random_below(type->fraction_bits + 1));
	return (random_bits() & sign_bit(type)) | exponent * (low_bits(type->fraction_bits) + 1) |
	       fraction;
}

uint64_t random_value(const struct type *type)
{
	if (type->only || !random_below(6))
		return edge_value(type, random_below(EDGE_VALUES));
	return type->fraction_bits ? random_float(type) : random_integer(type);
}
