/*
 * Evaluates a C expression while it reads it, by recursive descent. What C leaves unevaluated, such
 * as the right side of a false &&, is read dry.
 */
#include <ctype.h>
#include <errno.h>

#include "source/value.h"

#define MAX_DEPTH 32
#define MAX_NAME 1024

struct parser {
	struct context *context;
	const char *at;
	int depth;
};

/* One comes before any that it begins with. gdb puts @ between the shifts and the sums. */
static const struct binary {
	const char *text;
	int operation, precedence;
	bool can_assign;
} binaries[] = {
	{ "||", LOGICAL_OR, 1, false }, { "&&", LOGICAL_AND, 2, false },
	{ "|", '|', 3, true },		{ "^", '^', 4, true },
	{ "&", '&', 5, true },		{ "==", EQUAL, 6, false },
	{ "!=", UNEQUAL, 6, false },	{ "<<", SHIFT_LEFT, 8, true },
	{ ">>", SHIFT_RIGHT, 8, true }, { "<=", AT_MOST, 7, false },
	{ ">=", AT_LEAST, 7, false },	{ "<", '<', 7, false },
	{ ">", '>', 7, false },		{ "@", '@', 9, false },
	{ "+", '+', 10, true },		{ "-", '-', 10, true },
	{ "*", '*', 11, true },		{ "/", '/', 11, true },
	{ "%", '%', 11, true },
};

static struct value parse_choice(struct parser *parser);
static struct value parse_unary(struct parser *parser);

/* Words */

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t");
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static bool accept(struct parser *parser, const char *word)
{
	size_t length = strlen(word);

	parser->at = skip_spaces(parser->at);
	if (strncmp(parser->at, word, length) != 0 ||
	    (is_in_name(word[length - 1]) && is_in_name(parser->at[length])))
		return false;
	parser->at += length;
	return true;
}

_Noreturn static void refuse_for_want_of(const struct parser *parser, const char *wanted)
{
	if (!*parser->at)
		refuse("%s is missing at the end of the expression", wanted);
	refuse("%s is missing before \"%s\"", wanted, escape(parser->at).text);
}

static void expect(struct parser *parser, const char *word)
{
	if (!accept(parser, word))
		refuse_for_want_of(parser, word);
}

/* With its namespaces. NULL if there is none. */
static const char *accept_name(struct parser *parser)
{
	const char *start = skip_spaces(parser->at), *end = start;

	while (!isdigit((unsigned char)*start) && (is_in_name(*end) || !strncmp(end, "::", 2)))
		end += *end == ':' ? 2 : 1;
	if (end - start > MAX_NAME)
		refuse("a name has at most %d bytes", MAX_NAME);
	parser->at = end;
	return end == start ? NULL
			    : memcpy(pool_take(parser->context->pool, (size_t)(end - start) + 1),
				     start, (size_t)(end - start));
}

static void descend(struct parser *parser)
{
	if (++parser->depth > MAX_DEPTH)
		refuse("the expression is nested more than %d deep. Split it up", MAX_DEPTH);
}

/* Literals */

static struct value parse_real(struct parser *parser)
{
	locale_t plain = parser->context->source->plain_locale;
	const char *start = parser->at;
	char *end;
	double real = strtod_l(start, &end, plain);
	bool is_single = *end == 'f' || *end == 'F';
	const struct type *type = is_single ? &type_float : &type_double;

	parser->at = end + is_single;
	return value_constant(parser->context, type,
			      real_to_bits(type, is_single ? strtof_l(start, NULL, plain) : real));
}

static struct value parse_number(struct parser *parser)
{
	const char *start = parser->at;
	bool is_binary = !strncasecmp(start, "0b", 2) && isdigit((unsigned char)start[2]);
	bool is_hex = !strncasecmp(start, "0x", 2), is_unsigned = false, is_long = false;
	char *end;

	errno = 0;

	/* A leading 0 does not make it octal, as in the commands' other numbers. */
	uint64_t bits = strtoull(start + (is_binary ? 2 : 0), &end,
				 is_binary ? 2
				 : is_hex  ? 16
					   : 10);

	if (*end == '.' || tolower((unsigned char)*end) == (is_hex ? 'p' : 'e'))
		return parse_real(parser);
	if (errno)
		refuse("%s does not fit 64 bits", escape_bytes(start, (size_t)(end - start)).text);
	for (; *end && strchr("uUlL", *end); end++)
		*(tolower((unsigned char)*end) == 'u' ? &is_unsigned : &is_long) = true;
	parser->at = end;
	is_long |= bits > (is_unsigned || is_hex || is_binary ? UINT32_MAX : INT32_MAX);
	is_unsigned |= bits > (is_long ? INT64_MAX : INT32_MAX);

	struct type *type =
		type_copy(parser->context->pool, type_integer(is_long ? 8 : 4, !is_unsigned));

	type->prefers_hex = is_hex && bits > UINT32_MAX;
	return value_constant(parser->context, type, bits);
}

static struct value parse_character(struct parser *parser)
{
	static const char letters[] = "ntr0\\'", meanings[] = "\n\t\r\0\\'";
	const char *letter =
		parser->at[0] == '\\' && parser->at[1] ? strchr(letters, parser->at[1]) : NULL;
	const char *character = letter ? &meanings[letter - letters] : parser->at;

	if (!*parser->at)
		refuse_for_want_of(parser, "a character");
	parser->at += letter ? 2 : 1;
	expect(parser, "'");
	return value_constant(parser->context, &type_char, (unsigned char)*character);
}

/* Types */

static const struct type *accept_integer_type(struct parser *parser)
{
	bool is_unsigned = false, has_word = false;
	uint64_t size = WORD_SIZE;

	for (;; has_word = true) {
		if (accept(parser, "unsigned"))
			is_unsigned = true;
		else if (accept(parser, "char"))
			size = 1;
		else if (accept(parser, "short"))
			size = 2;
		else if (accept(parser, "long"))
			size = 8;
		else if (!accept(parser, "int") && !accept(parser, "signed"))
			break;
	}
	if (size == 1 && !is_unsigned)
		return &type_char;
	return has_word ? type_integer(size, !is_unsigned) : NULL;
}

/* DWARF has only the types that the code uses, so the common names are known here too. */
static const struct type *accept_plain_type(struct parser *parser)
{
	static const char *const sized[] = { "uint8_t",	 "int8_t",  "uint16_t", "int16_t",
					     "uint32_t", "int32_t", "uint64_t", "int64_t" };
	static const struct type *const named[] = { &type_void, &type_bool, &type_float,
						    &type_double };

	for (size_t i = 0; i < COUNT_OF(sized); i++)
		if (accept(parser, sized[i]))
			return type_integer(UINT64_C(1) << i / 2, i % 2);
	for (size_t i = 0; i < COUNT_OF(named); i++)
		if (accept(parser, named[i]->name))
			return named[i];
	return accept(parser, "size_t") ? type_integer(8, false) : accept_integer_type(parser);
}

static void skip_qualifiers(struct parser *parser)
{
	while (accept(parser, "const") || accept(parser, "volatile") || accept(parser, "struct") ||
	       accept(parser, "union") || accept(parser, "class") || accept(parser, "enum"))
		continue;
}

/* Reads a type in brackets. If there is none, it reads nothing and gives NULL. */
static const struct type *accept_bracketed_type(struct parser *parser)
{
	struct parser ahead = *parser;
	int stars = 0;

	if (!accept(&ahead, "("))
		return NULL;
	skip_qualifiers(&ahead);

	const struct type *type = accept_plain_type(&ahead);
	const char *name = type ? NULL : accept_name(&ahead);

	for (skip_qualifiers(&ahead); stars < MAX_DEPTH && accept(&ahead, "*");
	     skip_qualifiers(&ahead))
		stars++;
	if ((!type && !name) || !accept(&ahead, ")"))
		return NULL;
	type = type ? type : name_type(parser->context, name);
	if (!type && stars)
		refuse("there is no type \"%s\". Only those that the code uses are known",
		       escape(name).text);
	if (!type)
		return NULL;
	while (stars--)
		type = type_pointer(parser->context->pool, type, HSALITE_SPACE_GENERIC);
	*parser = ahead;
	return type;
}

/* Operands */

static struct value parse_name(struct parser *parser)
{
	const char *name = accept_name(parser);

	if (!name)
		refuse_for_want_of(parser, "a value");
	if (accept(parser, ".kd"))
		name = pool_text(parser->context->pool, "%s" KERNEL_SUFFIX, name);
	if (accept(parser, "("))
		refuse("cannot call \"%s\": an expression runs no code on the GPU",
		       escape(name).text);
	return referent(parser->context, name_value(parser->context, name));
}

static struct value parse_primary(struct parser *parser)
{
	if (accept(parser, "(")) {
		struct value value = parse_choice(parser);

		expect(parser, ")");
		return value;
	}
	if (accept(parser, "$"))
		return parse_register(parser->context, &parser->at);
	if (accept(parser, "'"))
		return parse_character(parser);
	if (!isdigit((unsigned char)parser->at[*parser->at == '.']))
		return parse_name(parser);

	const char *start = parser->at;
	struct value number = parse_number(parser);

	if (is_in_name(*parser->at) || *parser->at == '.')
		refuse("\"%s\" is not a number. Write one such as 12, 0x1f or 1.5f",
		       escape_bytes(start, strcspn(start, " \t")).text);
	return number;
}

static struct value parse_postfix(struct parser *parser)
{
	for (struct value value = parse_primary(parser);;) {
		if (accept(parser, "[")) {
			value = apply_index(parser->context, value, parse_choice(parser));
			expect(parser, "]");
		} else if (accept(parser, ".") || accept(parser, "->")) {
			const char *name = accept_name(parser);

			if (!name)
				refuse_for_want_of(parser, "the name of a member");
			value = apply_member(parser->context, value, name);
		} else {
			return value;
		}
	}
}

static struct value parse_size(struct parser *parser)
{
	struct context *context = parser->context;
	const struct type *type = accept_bracketed_type(parser);
	struct context before = *context;

	context->is_dry = true;
	type = type ? type : parse_unary(parser).type;
	*context = before;
	return value_constant(context, type_integer(8, false), type->size);
}

static struct value parse_address_in(struct parser *parser, hsalite_address_space space)
{
	struct context *context = parser->context;
	struct value offset = parse_unary(parser);

	if (space == HSALITE_SPACE_SCRATCH)
		context->is_per_lane = context->names_lanes = true;
	if (offset.type->kind != HSALITE_TYPE_POINTER && type_is_integer(offset.type) &&
	    value_bits(context, offset) > UINT32_MAX)
		refuse("an address in LDS or scratch is from 0 to 0xffffffff");
	return apply_cast(context, type_pointer(context->pool, &type_void, space), offset);
}

static struct value parse_prefixed(struct parser *parser)
{
	const struct type *type = accept_bracketed_type(parser);

	if (type)
		return apply_cast(parser->context, type, parse_unary(parser));
	if (accept(parser, "sizeof"))
		return parse_size(parser);
	if (accept(parser, "lds#") || accept(parser, "LDS#"))
		return parse_address_in(parser, HSALITE_SPACE_LDS);
	if (accept(parser, "scratch#"))
		return parse_address_in(parser, HSALITE_SPACE_SCRATCH);
	if (!*parser->at || !strchr("*&-+!~", *parser->at))
		return parse_postfix(parser);
	if (accept(parser, "++") || accept(parser, "--"))
		refuse("an expression changes nothing, so it has no ++ or --. Assign, as in n += 1");

	char operation = *parser->at++;

	return apply_unary(parser->context, operation, parse_unary(parser));
}

static struct value parse_unary(struct parser *parser)
{
	descend(parser);

	struct value value = parse_prefixed(parser);

	parser->depth--;
	return value;
}

/* Operators */

static const struct binary *binary_at(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(binaries); i++)
		if (*text == binaries[i].text[0] &&
		    !strncmp(text, binaries[i].text, strlen(binaries[i].text)))
			return &binaries[i];
	return NULL;
}

int parse_assignment_operator(const char **text)
{
	const struct binary *binary = binary_at(*text);
	size_t length = binary ? strlen(binary->text) : 0;

	if ((binary && !binary->can_assign) || (*text)[length] != '=')
		return 0;
	*text += length + 1;
	return binary ? binary->operation : '=';
}

static struct value parse_binary(struct parser *parser, int least_precedence);

static struct value parse_logical(struct parser *parser, const struct binary *binary,
				  struct value left)
{
	struct context *context = parser->context;
	bool was_dry = context->is_dry, truth = is_true(context, left);
	bool is_settled = truth == (binary->operation == LOGICAL_OR);

	context->is_dry |= is_settled;

	bool right = is_true(context, parse_binary(parser, binary->precedence + 1));

	context->is_dry = was_dry;
	return value_constant(context, &type_bool, is_settled ? truth : right);
}

static struct value parse_binary(struct parser *parser, int least_precedence)
{
	for (struct value left = parse_unary(parser);;) {
		const char *ahead = parser->at = skip_spaces(parser->at);
		const struct binary *binary = binary_at(ahead);

		if (!binary || binary->precedence < least_precedence ||
		    parse_assignment_operator(&ahead))
			return left;
		parser->at += strlen(binary->text);
		if (binary->operation == LOGICAL_AND || binary->operation == LOGICAL_OR)
			left = parse_logical(parser, binary, left);
		else
			left = apply_binary(parser->context, binary->operation, left,
					    parse_binary(parser, binary->precedence + 1));
	}
}

static struct value parse_choice(struct parser *parser)
{
	struct context *context = parser->context;
	struct value condition = parse_binary(parser, 0);

	if (!accept(parser, "?"))
		return condition;

	bool was_dry = context->is_dry, holds = is_true(context, condition);

	descend(parser);
	context->is_dry = was_dry || !holds;

	struct value first = parse_choice(parser);

	expect(parser, ":");
	context->is_dry = was_dry || holds;

	struct value second = parse_choice(parser);

	context->is_dry = was_dry;
	parser->depth--;
	return apply_choice(context, holds ? first : second, holds ? second : first);
}

struct value parse_expression(struct context *context, const char **text)
{
	struct parser parser = { .context = context, .at = *text };
	struct value value = parse_choice(&parser);

	*text = skip_spaces(parser.at);
	return value;
}
