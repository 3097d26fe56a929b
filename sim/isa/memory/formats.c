/*
 * Buffer loads and stores that convert between registers and a typed element of memory. They follow
 * "Buffer Data" in AMD's guides. What is said to be measured is from AMD's notes on gfx1100 and
 * gfx1201 (ROCm/rocm-systems, rocjitsu's buffer_format.cpp).
 */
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
	SELECT_X = 4,
	SELECT_Y,
	SELECT_Z,
	SELECT_W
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
	unsigned size, count;
	uint8_t selects[COMPONENTS];
	bool is_measured; /* on this family */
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

/* As in gfx9's MTBUF. A descriptor without a data format is unbound, whatever an MTBUF says. */
static unsigned format_code(const struct core *core, const struct instruction *in,
			    const struct buffer *buffer)
{
	const struct family *family = core->target->family;
	const bool in_instruction = in->opcode->format == MTBUF;
	const unsigned code = in_instruction ? in->transfer.buffer_format : buffer->format;

	if (!buffer->format)
		return 0;
	if (family->has_unified_formats)
		return split_unified_format(family, code);
	return in_instruction ? code : code | bits_at(buffer->last_word, 12, 3) << 4;
}

static struct element_format format_of(const struct core *core, const struct instruction *in)
{
	const struct buffer buffer = read_buffer(core, in->transfer.base);
	const unsigned code = format_code(core, in, &buffer);
	struct element_format format = { .widths = layouts[code % 16].widths,
					 .number = code / 16,
					 .is_measured = core->target->instruction_set & SINCE_11 };

	for (unsigned i = 0; i < COMPONENTS; i++) {
		format.size += format.widths[i];
		format.count += format.widths[i] != 0;
		if (in->opcode->format == MTBUF)
			format.selects[i] = format.widths[i] ? SELECT_X + i : SELECT_ZERO;
		else
			format.selects[i] = bits_at(buffer.last_word, 3 * i, 3);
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

/*
 * Measured: halves are cut, scaled numbers count as normalised, and 2-bit SNORM has no tie to even.
 */
static u32 pack(u32 word, unsigned width, const struct element_format *format)
{
	const enum number number = format->number;
	const bool is_normalised = number <= (format->is_measured ? SSCALED : SNORM);
	const f64 value = f32_from_bits(word);
	const i64 highest = (i64)low_bits(width - is_signed(number));
	const i64 lowest = is_signed(number) ? -highest - !is_normalised : 0;
	const f64 scaled = is_normalised ? value * (f64)highest : value;

	if (width == 32)
		return word;
	if (number == FLOAT)
		return width == 16 ? f16_bits(value, format->is_measured ? MODE_HALVES_TO_ZERO : 0)
				   : f16_bits(value < 0 ? 0 : fabs(value), 0) >> (15 - width);
	if (is_integer(number))
		return (u32)limit(number == SINT ? (i64)(i32)word : word, lowest, highest);
	if (isnan(value))
		return 0;
	const f64 whole = format->is_measured && highest == 1 ? round(scaled) : rint(scaled);

	return (u32)(i64)fmin(fmax(whole, (f64)lowest), (f64)highest);
}

static u32 one_in(enum number number)
{
	return is_integer(number) ? 1 : f32_bits(1);
}

/* Measured: a select beyond the format's components counts through them again. */
static void unpack_element(const struct element_format *format, const u32 *element, u32 *values)
{
	const u32 one = one_in(format->number);
	u32 choices[8] = { [SELECT_ONE] = one, [SELECT_W] = one };

	for (unsigned i = 0, first = 0; i < format->count; first += format->widths[i++])
		choices[SELECT_X + i] =
			unpack(bits_at(element[first / 32], first % 32, format->widths[i]),
			       format->widths[i], format->number);
	for (unsigned i = format->count; format->is_measured && i < COMPONENTS; i++)
		choices[SELECT_X + i] = choices[SELECT_X + i - format->count];
	for (unsigned i = 0; i < COMPONENTS; i++)
		values[i] = format->size ? choices[format->selects[i]] : 0;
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
	const u32 narrowing = format.widths[0] == 32 ? MODE_HALVES_TO_ZERO : 0;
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
				narrows ? f16_bits(f32_from_bits(values[i]), narrowing) : values[i];
			u32 *word = &rows[place.first / 32][lane];

			*word = merge_bits(*word, value << place.first % 32,
					   low_bits(place.width) << place.first % 32);
		}
	}
	if (in->transfer.lds_operand)
		exchange_with_lds(core, in, staged, ISA_WRITE);
	finish_access(core, in, &destinations);
}

/* Measured: a component that the instruction lacks is 0, but on gfx12 it is a copy of the first. */
static u32 register_component(const struct core *core, const struct instruction *in,
			      enum number number, unsigned component, unsigned lane)
{
	const bool is_given = component < in->opcode->kind;
	const struct field place = place_of(in->opcode, is_given ? component : 0);

	if (!is_given && !(core->target->instruction_set & GFX12))
		return 0;
	const u32 value =
		bits_at(vector_register(core->wave, in->transfer.data[0] + place.first / 32)[lane],
			place.first % 32, place.width);

	if (place.width == 32 || number == UINT)
		return value;
	return number == SINT ? (u32)sign_extend(value, 16) : f32_bits((f32)f16_from_bits(value));
}

/* A store undoes the selects: a component of memory comes from where a load would put it. */
static unsigned inverse_select(const struct element_format *format, unsigned component)
{
	for (unsigned i = 0; i < COMPONENTS; i++)
		if (format->selects[i] == SELECT_X + component)
			return SELECT_X + i;
	return format->selects[component] == SELECT_ONE ? SELECT_ONE : SELECT_ZERO;
}

/* An element of one or two components is made of X and a partner, in either order. */
static unsigned select_in_pair(const struct element_format *format, unsigned component)
{
	const uint8_t *selects = format->selects;
	const bool names_y = selects[1] >= SELECT_X, names_z = selects[2] >= SELECT_X;
	const bool is_pair = format->count == 2;
	const bool is_swapped = selects[0] != SELECT_X && (!is_pair || names_y || names_z);

	if (component == is_swapped)
		return SELECT_X;
	return is_pair && names_y && !names_z ? SELECT_Y : SELECT_W;
}

/*
 * Measured on gfx1201, for all selects: hardware does not invert them, but tells a few usual orders
 * apart by one or two of them. Four components count as reversed unless Y is in its place.
 */
static unsigned measured_select(const struct element_format *format, unsigned component)
{
	if (format->count <= 2)
		return select_in_pair(format, component);
	if (format->count == 3 || format->selects[1] == SELECT_Y)
		return format->selects[component];
	const unsigned opposite = format->selects[COMPONENTS - 1 - component];

	return opposite < SELECT_X ? opposite : SELECT_W - (opposite - SELECT_X);
}

static u32 stored_component(const struct core *core, const struct instruction *in,
			    const struct element_format *format, unsigned component, unsigned lane)
{
	const unsigned select = format->is_measured ? measured_select(format, component)
						    : inverse_select(format, component);

	if (select >= SELECT_X)
		return register_component(core, in, format->number, select - SELECT_X, lane);
	return select == SELECT_ONE ? one_in(format->number) : 0;
}

INSTRUCTION(store_format, none, u32, none, none, STORES)
{
	const struct element_format format = format_of(core, in);
	struct destinations destinations;

	locate(core, in, 0, format.size, &destinations);
	FOR_EACH_LANE(destinations.spaces[0].lanes & ~destinations.spaces[0].clipped) {
		u32 element[COMPONENTS] = { 0 };

		for (unsigned i = 0, first = 0; i < format.count; first += format.widths[i++]) {
			const u32 value = stored_component(core, in, &format, i, lane);

			element[first / 32] |=
				bits_at(pack(value, format.widths[i], &format), 0, format.widths[i])
				<< first % 32;
		}
		move_lane(core, destinations.spaces, lane, element, format.size, ISA_WRITE);
	}
	finish_access(core, in, &destinations);
}
