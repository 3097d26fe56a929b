/*
 * gfx950's conversions to and from floats of 4, 6 and 8 bits, with a power of two as the scale
 * ("Packed Convert" in AMD's CDNA4 guide). Doubles hold every element exactly, scaled or not.
 */
#include "isa/execute/lanes.h"
#include "isa/operations.h"

#include <math.h>

#define MOST_WORDS 32
#define F32_FRACTION_BITS 23

static unsigned ocp_format(enum factor_type type)
{
	return OCP_F8 | factor_formats[type].fraction_bits;
}

/* The exponent of the last place that a number of this size has in the format. */
static int last_place(const struct factor_format *format, f64 value)
{
	return LARGER(ilogb(value), 1 - format->bias) - format->fraction_bits;
}

/* Every code of the 4-bit and 6-bit formats is a number. */
static f64 tiny_float_value(const struct factor_format *format, u32 bits)
{
	const u32 fields = bits_at(bits, 0, format->bits - 1);
	const int binade = LARGER((int)(fields >> format->fraction_bits), 1);
	const f64 magnitude = ldexp(fields - ((binade - 1) << format->fraction_bits),
				    binade - format->bias - format->fraction_bits);

	return bits_at(bits, 0, format->bits) != fields ? -magnitude : magnitude;
}

/* What they cannot hold becomes their largest number, a NaN too. */
static u32 tiny_float_bits(const struct factor_format *format, f64 value)
{
	const u32 sign = 1U << (format->bits - 1);
	const f64 magnitude = fmin(fabs(value), tiny_float_value(format, sign - 1));
	const int place = last_place(format, magnitude);
	const u32 binade = place + format->fraction_bits + format->bias;

	return (signbit(value) ? sign : 0) |
	       (((binade - 1) << format->fraction_bits) + (u32)rint(ldexp(magnitude, -place)));
}

static f64 element_value(enum factor_type type, u32 bits, u32 mode)
{
	switch (type) {
	case FACTOR_f32:
		return flushes(mode, TYPE_f32, KEEP_SOURCE_DENORMALS)
			       ? without_denormal(f32_from_bits(bits))
			       : f32_from_bits(bits);
	case FACTOR_f16:
		return f16_from_bits(bits);
	case FACTOR_bf16:
		return bf16_from_bits(bits);
	case FACTOR_e4m3:
	case FACTOR_e5m2:
		return f8_from_bits(bits, ocp_format(type));
	default:
		return tiny_float_value(&factor_formats[type], bits);
	}
}

static u32 element_bits(enum factor_type type, f64 value, u32 mode)
{
	switch (type) {
	case FACTOR_f32:
		return f32_bits((f32)value);
	case FACTOR_f16:
		return f16_bits(value, mode & MODE_FP16_OVERFLOW);
	case FACTOR_bf16:
		return bf16_bits(value);
	case FACTOR_e4m3:
	case FACTOR_e5m2:
		return f8_bits(value, ocp_format(type), ROUND_NEAREST, mode);
	default:
		return tiny_float_bits(&factor_formats[type], value);
	}
}

/*
 * The seed's high bits are added below the last place, as far as an f32 reaches, and all are cut.
 */
static f64 round_stochastically(const struct factor_format *format, f64 value, u32 seed)
{
	const int dropped = F32_FRACTION_BITS - format->fraction_bits;

	if (!isfinite(value))
		return value;
	const int place = last_place(format, value);
	const f64 noise = ldexp(seed >> (32 - dropped), -dropped);

	return copysign(ldexp(floor(ldexp(fabs(value), -place) + noise), place), value);
}

/* Only the exponent of the scale counts. Narrowing divides by it, and widening multiplies. */
static f64 factor_of(struct wave *wave, const struct instruction *in, unsigned lane)
{
	const struct conversion *conversion = &in->opcode->conversion;
	const struct operand *scale = &in->alu[0].sources[conversion->ways ? 2 : 1];

	if (conversion->ways & UNSCALED_CONVERSION)
		return 1;
	const int exponent =
		(int)bits_at(read_lane(wave, scale, 0, lane), F32_FRACTION_BITS, 8) - 127;

	if (exponent == 128)
		return NAN;
	return ldexp(1, factor_formats[conversion->to].bits <= 8 ? -exponent : exponent);
}

/* Elements that make up a byte or a half lie where OP_SEL says. */
static f64 read_element(struct wave *wave, const struct instruction *in, unsigned index,
			unsigned lane)
{
	const struct conversion *conversion = &in->opcode->conversion;
	const unsigned sharing = conversion->ways & FROM_TWO_SOURCES ? 2 : 1;
	const struct operand *source = &in->alu[0].sources[index % sharing];
	const unsigned bits = factor_formats[conversion->from].bits;
	const unsigned total = bits * conversion->count;
	const unsigned first =
		(total < 32 ? in->alu[0].kind * total % 32 : 0) + index / sharing * bits;
	const u64 words = join_words(read_lane(wave, source, first / 32, lane),
				     read_lane(wave, source, (first + bits - 1) / 32, lane));
	f64 value = element_value(conversion->from, bits_at(words, first % 32, bits), wave->mode);

	if (source->cleared)
		value = fabs(value);
	return source->flipped ? -value : value;
}

static void convert_lane(struct wave *wave, const struct instruction *in, unsigned lane)
{
	const struct conversion *conversion = &in->opcode->conversion;
	const struct factor_format *format = &factor_formats[conversion->to];
	const struct alu *alu = in->alu;
	const unsigned total = format->bits * conversion->count;
	const f64 factor = factor_of(wave, in, lane);
	u32 seed = read_lane(wave, &alu->sources[1], 0, lane);
	u32 words[MOST_WORDS + 1] = { 0 };

	for (unsigned i = 0; i < conversion->count; i++, seed = next_seed(seed)) {
		const unsigned first = i * format->bits;
		const f64 given = read_element(wave, in, i, lane);
		f64 value = copysign(given * factor, given);

		if (conversion->ways & STOCHASTIC)
			value = round_stochastically(format, value, seed);

		const u64 placed = (u64)element_bits(conversion->to, value, wave->mode)
				   << first % 32;

		words[first / 32] |= (u32)placed;
		words[first / 32 + 1] |= (u32)(placed >> 32);
	}
	if (total < 32) {
		const struct field part = { 8 * bits_at(alu->kind, 2, 2) & -total, total };

		words[0] = merge_bits(vector_register(wave, alu->result)[lane],
				      in_field(words[0], part), in_field(UINT32_MAX, part));
	}
	for (unsigned i = 0; i < divide_up(total, 32); i++)
		vector_register(wave, alu->result + i)[lane] = words[i];
}

INSTRUCTION(convert_scaled, u32, u32, u32, u32, 0)
{
	FOR_EACH_LANE(active_lanes(core->wave))
		convert_lane(core->wave, in, lane);
}
