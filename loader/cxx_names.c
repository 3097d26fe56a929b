/*
 * Decodes the start of a mangled name (Itanium C++ ABI, 5.1, "External Names").
 *
 * libstdc++ could decode all of it. But a C program does not have that library, and its demangler
 * takes hours over a crafted name of 300 bytes, which a fault report or a launch cannot risk.
 */
#include "loader/cxx_names.h"

#include <string.h>

#define MAX_DEPTH 32
#define MAX_SUBSTITUTIONS 128
#define ELLIPSIS "<...>"
#define ANONYMOUS_PREFIX "_GLOBAL__N"

struct decoder {
	const char *next, *end;
	char *text;
	size_t length, capacity;
	bool has_failed; /* after which nothing more is read or written */
	unsigned depth;
	size_t arguments_start; /* in the text, while the function's own are open; or 0 */

	/* A name refers to its earlier parts by number. Each is a run of the text. */
	struct run {
		unsigned short start, length;
	} substitutions[MAX_SUBSTITUTIONS];
	size_t substitution_count;
};

/* A literal of a type with no suffix is written with a cast. */
static const struct builtin {
	char code[6], name[20];
	const char *suffix;
} builtins[] = {
	{ "a", "signed char", NULL },
	{ "b", "bool", NULL },
	{ "c", "char", NULL },
	{ "d", "double", NULL },
	{ "e", "long double", NULL },
	{ "f", "float", NULL },
	{ "h", "unsigned char", NULL },
	{ "i", "int", "" },
	{ "j", "unsigned int", "u" },
	{ "l", "long", "l" },
	{ "m", "unsigned long", "ul" },
	{ "n", "__int128", NULL },
	{ "o", "unsigned __int128", NULL },
	{ "s", "short", NULL },
	{ "t", "unsigned short", NULL },
	{ "v", "void", NULL },
	{ "x", "long long", "ll" },
	{ "y", "unsigned long long", "ull" },
	{ "DF16_", "_Float16", NULL },
	{ "Dh", "half", NULL },
};

static void decode_type(struct decoder *decoder);

static char peek(const struct decoder *decoder)
{
	if (decoder->has_failed || decoder->next == decoder->end)
		return '\0';
	return *decoder->next;
}

static bool take(struct decoder *decoder, const char *code)
{
	size_t length = strlen(code);
	bool is_there = !decoder->has_failed && (size_t)(decoder->end - decoder->next) >= length &&
			!memcmp(decoder->next, code, length);

	decoder->next += is_there ? length : 0;
	return is_there;
}

static void add_bytes(struct decoder *decoder, const char *bytes, size_t length)
{
	decoder->has_failed |= length > decoder->capacity - decoder->length;
	if (decoder->has_failed)
		return;
	memcpy(decoder->text + decoder->length, bytes, length);
	decoder->length += length;
}

static void add_text(struct decoder *decoder, const char *text)
{
	add_bytes(decoder, text, strlen(text));
}

static void remember_from(struct decoder *decoder, size_t start)
{
	if (decoder->substitution_count < MAX_SUBSTITUTIONS)
		decoder->substitutions[decoder->substitution_count++] =
			(struct run){ (unsigned short)start,
				      (unsigned short)(decoder->length - start) };
}

/* Its digits are 0 to 9, and then A to Z. Returns 0 if there are none, and else 1 more. */
static size_t take_number(struct decoder *decoder, unsigned base)
{
	const char *first = decoder->next;
	size_t number = 0;

	for (char c; (c = peek(decoder)); decoder->next++) {
		unsigned digit = c >= 'A' ? (unsigned)(c - 'A' + 10) : (unsigned)(c - '0');

		if (digit >= base || (c > '9' && c < 'A'))
			break;
		number = number * base + digit;
		decoder->has_failed |= number > decoder->capacity;
	}
	return decoder->next == first ? 0 : number + 1;
}

static void decode_substitution(struct decoder *decoder)
{
	size_t index = take_number(decoder, 36);

	if (take(decoder, "_") && index < decoder->substitution_count)
		add_bytes(decoder, decoder->text + decoder->substitutions[index].start,
			  decoder->substitutions[index].length);
	else
		decoder->has_failed = true;
}

static void decode_identifier(struct decoder *decoder)
{
	take(decoder, "L"); /* static */

	size_t length = take_number(decoder, 10) - 1;
	const char *identifier = decoder->next;

	decoder->has_failed |= length == 0 || length > (size_t)(decoder->end - identifier);
	if (decoder->has_failed)
		return;
	if (length >= strlen(ANONYMOUS_PREFIX) && take(decoder, ANONYMOUS_PREFIX))
		add_text(decoder, "(anonymous namespace)");
	else
		add_bytes(decoder, identifier, length);
	decoder->next = identifier + length;
}

static const struct builtin *take_builtin(struct decoder *decoder)
{
	for (size_t i = 0; i < sizeof(builtins) / sizeof(builtins[0]); i++)
		if (take(decoder, builtins[i].code))
			return &builtins[i];
	return NULL;
}

static void decode_literal(struct decoder *decoder)
{
	if (take(decoder, "b0E") || take(decoder, "b1E")) {
		add_text(decoder, decoder->next[-2] == '1' ? "true" : "false");
		return;
	}

	const char *type = decoder->next;
	const struct builtin *builtin = take_builtin(decoder);
	const char *suffix = builtin ? builtin->suffix : NULL;

	if (!suffix) {
		/* A floating-point number is given by its bits. */
		decoder->has_failed |= builtin && strchr("defD", *type);
		decoder->next = type;
		add_text(decoder, "(");
		decode_type(decoder);
		add_text(decoder, ")");
	}
	if (take(decoder, "n"))
		add_text(decoder, "-");
	while (peek(decoder) >= '0' && peek(decoder) <= '9')
		add_bytes(decoder, decoder->next++, 1);
	add_text(decoder, suffix ? suffix : "");
	decoder->has_failed |= !take(decoder, "E");
}

static void decode_arguments(struct decoder *decoder)
{
	size_t start = decoder->length, open_lists = 1; /* a pack is a list within the list */

	if (decoder->depth == 0)
		decoder->arguments_start = start;
	add_text(decoder, "<");
	while (open_lists && !decoder->has_failed) {
		if (take(decoder, "J")) {
			open_lists++;
		} else if (take(decoder, "E")) {
			open_lists--;
		} else {
			add_text(decoder, decoder->length > start + 1 ? ", " : "");
			(take(decoder, "L") ? decode_literal : decode_type)(decoder);
		}
	}
	add_text(decoder, ">");
	if (decoder->depth == 0 && !decoder->has_failed)
		decoder->arguments_start = 0;
}

static void decode_name(struct decoder *decoder)
{
	size_t start = decoder->length;
	bool is_nested = take(decoder, "N");

	do {
		if (decoder->length > start)
			add_text(decoder, "::");
		else if (take(decoder, "St"))
			add_text(decoder, "std::");
		if (take(decoder, "S")) {
			decode_substitution(decoder);
		} else {
			decode_identifier(decoder);
			remember_from(decoder, start);
		}
		if (take(decoder, "I")) {
			decode_arguments(decoder);
			remember_from(decoder, start);
		}
	} while (is_nested && !decoder->has_failed && !take(decoder, "E"));
}

static const char *take_modifier(struct decoder *decoder)
{
	static const struct {
		char code[3], text[16];
	} modifiers[] = { { "P", "*" },		{ "R", "&" },
			  { "O", "&&" },	{ "VK", " const volatile" },
			  { "V", " volatile" }, { "K", " const" } };

	for (size_t i = 0; i < sizeof(modifiers) / sizeof(modifiers[0]); i++)
		if (take(decoder, modifiers[i].code))
			return modifiers[i].text;
	return NULL;
}

static void decode_type(struct decoder *decoder)
{
	size_t start = decoder->length;
	const struct builtin *builtin = take_builtin(decoder);
	const char *modifier = builtin ? NULL : take_modifier(decoder);

	if (++decoder->depth > MAX_DEPTH) {
		decoder->has_failed = true;
	} else if (builtin) {
		add_text(decoder, builtin->name);
	} else if (modifier) {
		decode_type(decoder);
		add_text(decoder, modifier);
		remember_from(decoder, start);
	} else {
		decode_name(decoder);
	}
	decoder->depth--;
}

bool cxx_name_decode(const char *mangled, size_t length, struct cxx_name *name)
{
	struct decoder decoder = { .next = mangled,
				   .end = mangled + length,
				   .text = name->text,
				   .capacity = sizeof(name->text) - sizeof(ELLIPSIS) };

	if (!take(&decoder, "_Z"))
		return false;
	decode_name(&decoder);
	name->text[decoder.length] = '\0';
	if (decoder.arguments_start)
		memcpy(name->text + decoder.arguments_start, ELLIPSIS, sizeof(ELLIPSIS));
	return !decoder.has_failed || decoder.arguments_start;
}

struct escaped readable_name(const char *linker_name, size_t length)
{
	struct cxx_name name;

	return cxx_name_decode(linker_name, length, &name) ? escape(name.text)
							   : escape_bytes(linker_name, length);
}

static bool is_bracket(char c, const char *brackets)
{
	return c && strchr(brackets, c);
}

/* Whether the text goes on like the name, up to a point at which a name may end. */
static bool fits_at(const char *name, const char *text)
{
	for (;; name++, text++) {
		name += strspn(name, " ");
		text += strspn(text, " ");
		if (!*name)
			break;
		if (*name != *text)
			return false;
	}
	return !*text || is_bracket(*text, "<(");
}

bool name_fits(const char *name, const char *demangled)
{
	int depth = 0;

	for (const char *at = demangled; *name && *at; at++) {
		bool starts_word = at == demangled || at[-1] == ' ' || at[-1] == ':';

		if (depth == 0 && starts_word && fits_at(name, at))
			return true;
		depth += is_bracket(*at, "<(") - is_bracket(*at, ">)");
	}
	return false;
}
