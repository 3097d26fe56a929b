/* Tells integers from floating-point numbers by the names of their types. */
#include "tools/code/parameters.h"

#include <stdlib.h>
#include <string.h>

#include "tools/code/names.h"
#include "tools/command.h"

static bool is_among(const char *type, size_t length, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strlen(names[i]) == length && !memcmp(names[i], type, length))
			return true;
	return false;
}

enum number_kind number_kind_of(const char *type, size_t length)
{
	static const char *const floats[] = { "half",  "_Float16", "__half",
					      "float", "double",   "long double" };
	static const char *const integers[] = {
		"bool",		 "char",	 "signed char",	   "unsigned char",
		"uchar",	 "short",	 "unsigned short", "ushort",
		"int",		 "unsigned int", "uint",	   "long",
		"unsigned long", "ulong",	 "long long",	   "unsigned long long",
		"wchar_t",	 "char8_t",	 "char16_t",	   "char32_t",
	};

	if (is_among(type, length, floats, COUNT_OF(floats)))
		return NUMBER_FLOAT;
	return is_among(type, length, integers, COUNT_OF(integers)) ? NUMBER_INTEGER
								    : NUMBER_UNKNOWN;
}

/* It reads backward, since the list is the one pair of brackets whose place is known. */
static bool read_list(const char *signature, enum number_kind *kinds, size_t count)
{
	size_t end = strlen(signature), depth = 0;

	if (!end || signature[end - 1] != ')')
		return false;
	end--;
	for (size_t at = end; at-- > 0 && count > 0;) {
		char c = signature[at];

		if (depth == 0 && (c == ',' || c == '(')) {
			const char *type = signature + at + 1 + strspn(signature + at + 1, " ");

			kinds[--count] = number_kind_of(type, (size_t)(signature + end - type));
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

bool parameters_from_name(const char *linker_name, enum number_kind *kinds, size_t count)
{
	char *signature = demangle(linker_name);
	bool is_read = signature && read_list(signature, kinds, count);

	free(signature);
	if (!is_read)
		memset(kinds, 0, count * sizeof(*kinds));
	return is_read;
}
