/* Tells the types of numbers by their names, or from debug information. */
#include "tools/code/parameters.h"

#include <stdlib.h>
#include <string.h>

#include "tools/code/names.h"
#include "tools/command.h"

#define VECTOR_PREFIX "HIP_vector_type<"

static struct number_type number_type_named(const char *type, size_t length)
{
	static const struct {
		struct number_type type;
		const char *names[4];
	} rows[] = {
		{ { NUMBER_FLOAT, 2 }, { "half", "_Float16", "__half" } },
		{ { NUMBER_FLOAT, 4 }, { "float" } },
		{ { NUMBER_FLOAT, 8 }, { "double", "long double" } },
		{ { NUMBER_SIGNED, 1 }, { "char", "signed char" } },
		{ { NUMBER_UNSIGNED, 1 }, { "bool", "unsigned char", "uchar", "char8_t" } },
		{ { NUMBER_SIGNED, 2 }, { "short" } },
		{ { NUMBER_UNSIGNED, 2 }, { "unsigned short", "ushort", "char16_t" } },
		{ { NUMBER_SIGNED, 4 }, { "int", "wchar_t" } },
		{ { NUMBER_UNSIGNED, 4 }, { "unsigned int", "uint", "char32_t" } },
		{ { NUMBER_SIGNED, 8 }, { "long", "long long" } },
		{ { NUMBER_UNSIGNED, 8 }, { "unsigned long", "ulong", "unsigned long long" } },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++)
		for (size_t j = 0; j < COUNT_OF(rows[i].names) && rows[i].names[j]; j++)
			if (strlen(rows[i].names[j]) == length &&
			    !memcmp(rows[i].names[j], type, length))
				return rows[i].type;
	return (struct number_type){ NUMBER_UNKNOWN, 0 };
}

static bool cut_ending(const char *type, size_t *length, const char *ending)
{
	size_t cut = strlen(ending);
	bool is_there = *length >= cut && !memcmp(type + *length - cut, ending, cut);

	*length -= is_there ? cut : 0;
	return is_there;
}

struct parameter_type parameter_type_of(const char *type, size_t length)
{
	const size_t prefix = strlen(VECTOR_PREFIX);

	if (!cut_ending(type, &length, "*"))
		return (struct parameter_type){ .value = number_type_named(type, length) };
	cut_ending(type, &length, " volatile");
	cut_ending(type, &length, " const");
	if (length > prefix && !memcmp(type, VECTOR_PREFIX, prefix) && type[length - 1] == '>') {
		type += prefix;
		length = strcspn(type, ",>");
	}
	return (struct parameter_type){ .element = number_type_named(type, length) };
}

/* It reads backward, since the list is the one pair of brackets whose place is known. */
static bool read_list(const char *signature, struct parameter_type *types, size_t count)
{
	size_t end = strlen(signature), depth = 0;

	if (!end || signature[end - 1] != ')')
		return false;
	end--;
	for (size_t at = end; at-- > 0 && count > 0;) {
		char c = signature[at];

		if (depth == 0 && (c == ',' || c == '(')) {
			const char *type = signature + at + 1 + strspn(signature + at + 1, " ");

			types[--count] = parameter_type_of(type, (size_t)(signature + end - type));
			if (c == '(')
				return count == 0;
			end = at;
		} else if (strchr(")>]}", c)) {
			depth++;
		} else if (strchr("(<[{", c)) {
			depth--;
		}
	}
	return false;
}

bool parameters_from_name(const char *linker_name, struct parameter_type *types, size_t count)
{
	char *signature = demangle(linker_name);
	bool is_read = signature && read_list(signature, types, count);

	free(signature);
	if (!is_read)
		memset(types, 0, count * sizeof(*types));
	return is_read;
}

static struct number_type number_type_from(hsalite_type_kind kind, uint64_t size)
{
	if (kind == HSALITE_TYPE_UNSIGNED || kind == HSALITE_TYPE_BOOL)
		return (struct number_type){ NUMBER_UNSIGNED, size };
	if (kind == HSALITE_TYPE_FLOAT)
		return (struct number_type){ NUMBER_FLOAT, size };
	if (kind >= HSALITE_TYPE_SIGNED && kind <= HSALITE_TYPE_ENUM)
		return (struct number_type){ NUMBER_SIGNED, size };
	return (struct number_type){ NUMBER_UNKNOWN, 0 };
}

bool parameters_from_lines(hsalite_lines *lines, uint64_t entry, struct parameter_type *types,
			   size_t count)
{
	hsalite_parameter found = { .size = sizeof(found) };
	uint32_t index = 0;

	for (; hsalite_lines_parameter_at(lines, entry, index, &found) == HSA_STATUS_SUCCESS;
	     index++)
		if (index < count)
			types[index] =
				(struct parameter_type){ number_type_from(found.kind, found.bytes),
							 number_type_from(found.pointed_kind,
									  found.pointed_bytes) };
	if (index != count)
		memset(types, 0, count * sizeof(*types));
	return index == count;
}
