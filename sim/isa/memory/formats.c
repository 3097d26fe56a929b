/* Buffer loads and stores that convert between registers and a typed element of memory. */
#include "isa/execute/floats.h"
#include "isa/memory/access.h"
#include "isa/operations.h"

#include <math.h>

#define COMPONENTS 4

/* gfx9's NUM_FORMAT. */
enum number {
	UNORM,
	SNORM,
	USCALED,
	SSCALED,
	UINT,
	SINT,
	FLOAT = 7
};

/* A descriptor's DST_SEL, for each component that is loaded. */
enum {
	SELECT_ZERO,
	SELECT_ONE,
	SELECT_X = 4
};

#define FIXED_POINT 0x3f
#define WITH_FLOAT 0xbf
#define WORDS 0xb0
#define ONLY_FLOAT 0x80
#define UNSCALED 0x33

/*
 * By gfx9's DATA_FORMAT: the widths from X on, and a mask of the numbers that gfx11 pairs it with.
 * RDNA's single FORMAT counts through those pairs, in this order, from 1.
 */
static const struct layout {
	uint8_t widths[COMPONENTS];
	uint8_t numbers;
	uint8_t older_numbers; /* those that gfx10 has as well */
} layouts[16] = {
	[1] = { { 8 }, FIXED_POINT, 0 },
	{ { 16 }, WITH_FLOAT, 0 },
	{ { 8, 8 }, FIXED_POINT, 0 },
	{ { 32 }, WORDS, 0 },
	{ { 16, 16 }, WITH_FLOAT, 0 },
	{ { 11, 11, 10 }, ONLY_FLOAT, FIXED_POINT },
	{ { 10, 11, 11 }, ONLY_FLOAT, FIXED_POINT },
	{ { 2, 10, 10, 10 }, UNSCALED, FIXED_POINT },
	{ { 10, 10, 10, 2 }, FIXED_POINT, 0 },
	{ { 8, 8, 8, 8 }, FIXED_POINT, 0 },
	{ { 32, 32 }, WORDS, 0 },
	{ { 16, 16, 16, 16 }, WITH_FLOAT, 0 },
	{ { 32, 32, 32 }, WORDS, 0 },
	{ { 32, 32, 32, 32 }, WORDS, 0 },
};

struct element_format {
	const uint8_t *widths;
	enum number number;
	unsigned size;
	u32 selects;
};

/* The data format in the low four bits and the number above them, as in gfx9's MTBUF. */
static unsigned split_unified_format(const struct family *family, unsigned unified)
{
	unsigned counted = 0;

	for (unsigned data = 1; data < COUNT_OF(layouts); data++) {
		const unsigned numbers =
			layouts[data].numbers |
			(family->has_scaled_packed_formats ? layouts[data].older_numbers : 0);

		for (unsigned number = UNORM; number <= FLOAT; number++)
			if (bit_at(numbers, number) && ++counted == unified)
				return data | number << 4;
	}
	return 0;
}

static struct element_format format_of(const struct core *core, const struct instruction *in)
{
	const u32 word = read_buffer(core, in->transfer.base).last_word;
	const struct family *family = core->target->family;
	const unsigned unified = bits_at(word, 12, family->has_scaled_packed_formats ? 7 : 6);
	const bool in_instruction = in->opcode->format == MTBUF;
	unsigned code = in_instruction ? in->transfer.buffer_format
				       : bits_at(word, 15, 4) | bits_at(word, 12, 3) << 4;

	if (family->has_unified_formats)
		code = split_unified_format(family, in_instruction ? code : unified);

	struct element_format format = { .widths = layouts[code % 16].widths,
					 .number = code / 16,
					 .selects = word };

	for (unsigned i = 0; i < COMPONENTS; i++) {
		format.size += format.widths[i];
		if (in_instruction)
			format.selects =
				merge_bits(format.selects, (SELECT_X + i) << 3 * i, 7U << 3 * i);
	}
	format.size /= 8;
	return format;
}

static bool is_integer(enum number number)
{
	return number == UINT || number == SINT;
}

static bool is_signed(enum number number)
{
	return number == SNORM || number == SSCALED || number == SINT;
}

/* Floats of 10 and 11 bits are halves without a sign and with a shorter mantissa. */
static u32 unpack(u32 bits, unsigned width, enum number number)
{
	const i64 value = is_signed(number) ? sign_extend(bits, width) : bits;
	const f32 largest = (f32)low_bits(width - is_signed(number));

	if (number == FLOAT && width < 32)
		return f32_bits((f32)f16_from_bits(width < 16 ? bits << (15 - width) : bits));
	if (number == FLOAT || is_integer(number))
		return (u32)value;
	return f32_bits(number <= SNORM ? fmaxf((f32)value / largest, -1) : (f32)value);
}

static u32 pack(u32 word, unsigned width, enum number number)
{
	const f64 value = f32_from_bits(word);
	const i64 highest = (i64)low_bits(width - is_signed(number));
	const i64 lowest = is_signed(number) ? -highest - (number != SNORM) : 0;

	if (width == 32)
		return word;
	if (number == FLOAT)
		return width == 16 ? f16_bits(value, 0)
				   : f16_bits(value < 0 ? 0 : fabs(value), 0) >> (15 - width);
	if (is_integer(number))
		return (u32)limit(number == SINT ? (i64)(i32)word : word, lowest, highest);
	if (isnan(value))
		return 0;
	return (u32)(i64)fmin(
		fmax(rint(number <= SNORM ? value * (f64)highest : value), (f64)lowest),
		(f64)highest);
}

static void unpack_element(const struct element_format *format, const u32 *element, u32 *values)
{
	const u32 one = is_integer(format->number) ? 1 : f32_bits(1);
	u32 choices[8] = { [SELECT_ONE] = one, [SELECT_X + 3] = one };

	for (unsigned i = 0, first = 0; i < COMPONENTS && format->widths[i];
	     first += format->widths[i++])
		choices[SELECT_X + i] =
			unpack(bits_at(element[first / 32], first % 32, format->widths[i]),
			       format->widths[i], format->number);
	for (unsigned i = 0; i < COMPONENTS; i++)
		values[i] = format->size ? choices[bits_at(format->selects, 3 * i, 3)] : 0;
}

/* Where a component lies in the registers: a word each, or with D16 a half. */
static struct field place_of(const struct opcode *opcode, unsigned component)
{
	if (opcode->flags & (LOW_HALF | HIGH_HALF))
		return (struct field){ 16 * (component + !!(opcode->flags & HIGH_HALF)), 16 };
	return (struct field){ 32 * component, 32 };
}

/* The opcode's kind is the number of components. */
INSTRUCTION(load_format, none, u32, none, none, LOADS)
{
	const struct element_format format = format_of(core, in);
	struct destinations destinations;
	lane_row staged[COMPONENTS] = { 0 };
	lane_row *rows =
		in->transfer.lds_operand ? staged : vector_rows(core->wave, in->transfer.result);

	locate(core, in, 0, format.size, &destinations);
	FOR_EACH_LANE(destinations.spaces[0].lanes) {
		u32 element[COMPONENTS] = { 0 };
		u32 values[COMPONENTS];

		if (!bit_at(destinations.spaces[0].clipped, lane))
			move_lane(core, destinations.spaces, lane, element, format.size, ISA_READ);
		unpack_element(&format, element, values);
		if (half_spared_by_load(core, in->opcode) == SPARES_NEITHER)
			rows[(in->opcode->bytes - 1) / 4][lane] = 0;
		for (unsigned i = 0; i < smaller_of(in->opcode->kind, COMPONENTS); i++) {
			const struct field place = place_of(in->opcode, i);
			const bool narrows = place.width == 16 && !is_integer(format.number);
			const u32 value =
				narrows ? f16_bits(f32_from_bits(values[i]), 0) : values[i];
			u32 *word = &rows[place.first / 32][lane];

			*word = merge_bits(*word, value << place.first % 32,
					   low_bits(place.width) << place.first % 32);
		}
	}
	if (in->transfer.lds_operand)
		exchange_with_lds(core, in, staged, ISA_WRITE);
	finish_access(core, in, &destinations);
}

static u32 stored_component(struct wave *wave, const struct instruction *in, enum number number,
			    unsigned component, unsigned lane)
{
	const struct field place = place_of(in->opcode, component);

	if (component >= in->opcode->kind)
		return 0;
	const u32 value =
		bits_at(vector_register(wave, in->transfer.data[0] + place.first / 32)[lane],
			place.first % 32, place.width);

	if (place.width == 32 || number == UINT)
		return value;
	return number == SINT ? (u32)sign_extend(value, 16) : f32_bits((f32)f16_from_bits(value));
}

INSTRUCTION(store_format, none, u32, none, none, STORES)
{
	const struct element_format format = format_of(core, in);
	struct destinations destinations;

	locate(core, in, 0, format.size, &destinations);
	FOR_EACH_LANE(destinations.spaces[0].lanes & ~destinations.spaces[0].clipped) {
		u32 element[COMPONENTS] = { 0 };

		for (unsigned i = 0, first = 0; i < COMPONENTS && format.widths[i];
		     first += format.widths[i++]) {
			const u32 value = stored_component(core->wave, in, format.number, i, lane);

			element[first / 32] |= bits_at(pack(value, format.widths[i], format.number),
						       0, format.widths[i])
					       << first % 32;
		}
		move_lane(core, destinations.spaces, lane, element, format.size, ISA_WRITE);
	}
	finish_access(core, in, &destinations);
}
