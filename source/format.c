/* Writes a value as text, by its type, much as gdb does. All that it writes is printable. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "source/value.h"

#define MAX_SHOWN 200	 /* numbers in a value, or characters in a string */
#define MAX_VISITS 65536 /* parts of a value that are looked at, also for runs of equal ones */
#define MAX_DEPTH 20
#define LEAST_REPEATS 10

static const char optimised_out[] = "<optimised out>";

struct writer {
	struct context *context;
	char format;
	LIST_OF(char) text;
	size_t shown, visits;
};

static void put(struct writer *writer, const char *text)
{
	for (; *text; text++)
		LIST_ADD(writer->context->pool, writer->text, *text);
}

#define put_formatted(writer, ...) put(writer, pool_text((writer)->context->pool, __VA_ARGS__))

static bool is_full(const struct writer *writer)
{
	return writer->shown >= MAX_SHOWN || writer->visits >= MAX_VISITS;
}

/* Scalars */

/* It gets the fewest digits that give it back. */
static void put_real(struct writer *writer, const struct type *type, uint64_t bits)
{
	double real = real_from_bits(type, bits);
	locale_t before = uselocale(writer->context->source->plain_locale);
	char text[32] = "nan";

	/* With fewer digits than it has before the point, 100 would come out as 1e+02. */
	for (int digits = fabs(real) < 1e7 ? snprintf(NULL, 0, "%ld", (long)fabs(real)) : 1;
	     !isnan(real) && digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, real);
		if (real_to_bits(type, strtod(text, NULL)) == bits)
			break;
	}
	uselocale(before);
	put(writer, text);
}

/* A format shows the bits, whatever the type. */
static void put_in_format(struct writer *writer, const struct type *type, uint64_t bits, int format)
{
	unsigned width = 8 * (unsigned)type->size, unused = 64 - width;

	bits = bits << unused >> unused;
	if (format == 'f' && type->kind == HSALITE_TYPE_FLOAT)
		put_real(writer, type, bits);
	else if (format == 'f' && (width == 32 || width == 64))
		put_real(writer, width == 32 ? &type_float : &type_double, bits);
	else if (format == 'x')
		put_formatted(writer, "0x%" PRIx64, bits);
	else if (format == 'u')
		put_formatted(writer, "%" PRIu64, bits);
	else if (format == 't')
		while (width--)
			put(writer, bits >> width & 1 ? "1" : "0");
	else
		put_formatted(writer, "%" PRId64, (int64_t)(bits << unused) >> unused);
}

static void put_character(struct writer *writer, uint8_t character, char quote)
{
	if (character == '\n' || character == '\t')
		put(writer, character == '\n' ? "\\n" : "\\t");
	else if (character < ' ' || character > '~')
		put_formatted(writer, "\\%03o", character);
	else
		put_formatted(writer,
			      character == (uint8_t)quote || character == '\\' ? "\\%c" : "%c",
			      character);
}

struct string {
	struct writer *writer;
	struct value first;
	uint64_t room;
};

static void put_string(void *data)
{
	struct string *string = data;
	struct value character = string->first;
	uint64_t length = 0, bits;

	put(string->writer, "\"");
	for (; length < string->room && length < MAX_SHOWN; length++, character.offset++) {
		bits = value_bits(string->writer->context, character);
		if (!bits)
			break;
		put_character(string->writer, (uint8_t)bits, '"');
	}
	put(string->writer, length == MAX_SHOWN && length < string->room ? "\"..." : "\"");
}

static void put_pointer(struct writer *writer, struct value pointer, uint64_t bits)
{
	struct value target = dereference(writer->context, pointer);
	const struct piece *place = target.pieces;

	if (place->space == HSALITE_SPACE_GLOBAL)
		put_formatted(writer, "0x%" PRIx64, bits);
	else
		put_formatted(writer, "%s#0x%" PRIx64,
			      place->space == HSALITE_SPACE_LDS ? "lds" : "scratch", place->number);
	if (!bits || !target.type->is_character || !type_is_scalar(target.type))
		return;

	size_t length = writer->text.count;

	put(writer, " ");
	if (attempt(put_string, &(struct string){ writer, target, ENDLESS }) != HSA_STATUS_SUCCESS)
		writer->text.count = length;
}

static bool put_enumerator(struct writer *writer, const struct type *type, uint64_t bits)
{
	unsigned unused = 64 - 8 * (unsigned)type->size;

	FOR_EACH_CHILD(child, &type->die) {
		if (dwarf_tag(&child) == DW_TAG_enumerator &&
		    (die_number(child, DW_AT_const_value, ~bits) ^ bits) << unused == 0) {
			put(writer, escape(die_name(child)).text);
			return true;
		}
	}
	return false;
}

static void put_scalar(struct writer *writer, struct value value)
{
	const struct type *type = value.type;
	uint64_t bits;

	if (!value_try_bits(writer->context, value, &bits))
		put(writer, optimised_out);
	else if (writer->format)
		put_in_format(writer, type, bits, writer->format);
	else if (type->kind == HSALITE_TYPE_POINTER)
		put_pointer(writer, value, bits);
	else if (type->kind == HSALITE_TYPE_FLOAT)
		put_real(writer, type, bits);
	else if (type->kind == HSALITE_TYPE_BOOL && bits <= 1)
		put(writer, bits ? "true" : "false");
	else if (type->kind != HSALITE_TYPE_ENUM || !put_enumerator(writer, type, bits))
		put_in_format(writer, type, bits,
			      type->prefers_hex	     ? 'x'
			      : type_is_signed(type) ? 'd'
						     : 'u');
	if (type->is_character && !writer->format && bits >= ' ' && bits <= '~') {
		put(writer, " '");
		put_character(writer, (uint8_t)bits, '\'');
		put(writer, "'");
	}
}

/* Aggregates */

static void put_value(struct writer *writer, struct value value, int depth);

/* An array of char is a string if it holds text and then only zeros. */
static bool holds_text(struct writer *writer, struct value array)
{
	bool has_ended = false;
	uint64_t bits;

	if (writer->format || !array.type->target->is_character || array.type->target->size != 1 ||
	    !type_is_scalar(array.type->target) || array.type->count > MAX_VISITS - writer->visits)
		return false;
	for (uint64_t i = 0; i < array.type->count; i++, writer->visits++) {
		if (!value_try_bits(writer->context, value_element(array, i), &bits) ||
		    (bits && (has_ended || (bits < ' ' && bits != '\n' && bits != '\t'))))
			return false;
		has_ended = !bits;
	}
	return true;
}

/* Takes back the text of the elements from `first` on that equal the last, and counts them. */
static uint64_t count_repeats(struct writer *writer, struct value array, uint64_t first,
			      size_t start, size_t shown_before, int depth)
{
	size_t end = writer->text.count, shown = writer->shown;
	uint64_t count = 0;

	for (bool is_equal = true;
	     is_equal && first + count < array.type->count && writer->visits < MAX_VISITS;
	     count += is_equal) {
		writer->shown = shown_before;
		put_value(writer, value_element(array, first + count), depth);
		is_equal =
			!is_full(writer) && writer->text.count - end == end - start &&
			!memcmp(writer->text.items + start, writer->text.items + end, end - start);
		writer->text.count = end;
	}
	writer->shown = shown;
	return count;
}

static void put_array(struct writer *writer, struct value array, int depth)
{
	uint64_t count = array.type->count;

	if (count && holds_text(writer, array)) {
		writer->shown++;
		put_string(&(struct string){ writer, value_element(array, 0), count });
		return;
	}
	put(writer, "{");
	for (uint64_t i = 0; i < count; i++) {
		if (is_full(writer)) {
			put(writer, "...");
			break;
		}
		put(writer, i ? ", " : "");

		size_t start = writer->text.count, shown = writer->shown;

		put_value(writer, value_element(array, i), depth);

		uint64_t repeats =
			count - i < LEAST_REPEATS
				? 1
				: 1 + count_repeats(writer, array, i + 1, start, shown, depth);

		if (repeats >= LEAST_REPEATS) {
			put_formatted(writer, " <repeats %" PRIu64 " times>", repeats);
			i += repeats - 1;
		}
	}
	put(writer, count ? "}" : "...}");
}

static void put_struct(struct writer *writer, struct value whole, int depth)
{
	member_list members = type_members(writer->context->pool, whole.type);

	writer->visits += members.count;
	put(writer, "{");
	for (size_t i = 0; i < members.count; i++) {
		const struct member *member = &members.items[i];

		if (is_full(writer)) {
			put(writer, "...");
			break;
		}
		put(writer, i ? ", " : "");
		if (*member->name)
			put_formatted(writer, member->is_base ? "<%s> = " : "%s = ",
				      escape(member->name).text);
		put_value(writer, value_member(whole, member), depth);
	}
	put(writer, "}");
}

/* Such as an __int128, from its highest byte down. */
static void put_bytes(struct writer *writer, struct value value)
{
	const uint64_t most_bytes = 32;
	size_t start = writer->text.count;
	uint64_t bits;

	if (!value.type->size || value.type->size > most_bytes) {
		put_formatted(writer, "<%s>", type_name(writer->context->pool, value.type));
		return;
	}
	value.type = type_array(writer->context->pool, type_integer(1, false), value.type->size);
	put(writer, "0x");
	for (uint64_t i = value.type->count; i--;) {
		if (!value_try_bits(writer->context, value_element(value, i), &bits)) {
			writer->text.count = start;
			put(writer, optimised_out);
			return;
		}
		put_formatted(writer, "%02" PRIx64, bits);
	}
}

static void put_value(struct writer *writer, struct value value, int depth)
{
	hsalite_type_kind kind = value.type->kind;
	bool is_aggregate = kind == HSALITE_TYPE_ARRAY || kind == HSALITE_TYPE_STRUCT;

	writer->visits++;
	if (!value_exists(value))
		put(writer, optimised_out);
	else if (is_aggregate && depth == MAX_DEPTH)
		put(writer, "{...}");
	else if (kind == HSALITE_TYPE_ARRAY)
		put_array(writer, value, depth + 1);
	else if (kind == HSALITE_TYPE_STRUCT)
		put_struct(writer, value, depth + 1);
	else if (type_is_scalar(value.type))
		put_scalar(writer, value);
	else
		put_bytes(writer, value);
	writer->shown += !is_aggregate;
}

const char *value_text(struct context *context, struct value value, char format)
{
	struct writer writer = { .context = context, .format = format };

	put_value(&writer, value, 0);
	LIST_ADD(context->pool, writer.text, '\0');
	return writer.text.items;
}
