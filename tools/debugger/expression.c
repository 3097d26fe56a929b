/* Evaluates expressions of numbers, registers, symbols and memory, by recursive descent. */
#include <ctype.h>
#include <locale.h>

#include "tools/debugger/debugger.h"

#define MAX_DEPTH 32
#define MAX_NAME 1024

struct parser {
	const char *at;
	uint32_t lane;
	int depth;
};

/* Reading and writing */

/* A pair of 32-bit registers is two of the library's; its 64-bit registers are one. */
static uint32_t registers_in(const struct value *value)
{
	return value->register_kind <= HSALITE_REGISTER_TTMP ? (uint32_t)value->size / WORD_SIZE
							     : 1;
}

static void check_size(const struct value *value)
{
	if (value->size > sizeof(value->bits))
		refuse("the variable has %" PRIu64 " bytes. Use &NAME with `x` or with *",
		       value->size);
}

static uint64_t wave_for(const struct value *value)
{
	bool needs_wave = value->kind == VALUE_REGISTER || value->space != HSALITE_SPACE_GLOBAL;

	return needs_wave ? selected_wave().id : 0;
}

uint64_t value_read(const struct value *value)
{
	uint64_t bits = 0, part;

	if (value->kind == VALUE_NUMBER)
		return value->bits;
	check_size(value);
	if (value->kind == VALUE_MEMORY) {
		require(hsalite_debug_read_memory(debugger.session, value->space, wave_for(value),
						  value->lane, value->address, &bits, value->size));
		return bits;
	}
	for (uint32_t i = 0; i < registers_in(value); i++) {
		require(hsalite_debug_read_register(
			debugger.session, wave_for(value), value->register_kind,
			value->register_number + i, value->lane, &part));
		bits |= i ? part << 32 : part;
	}
	return bits;
}

void value_write(const struct value *value, uint64_t bits)
{
	if (value->kind == VALUE_NUMBER)
		refuse("only a register or memory can be set, as in `set $s4 = 1`");
	check_size(value);
	if (value->kind == VALUE_MEMORY) {
		require(hsalite_debug_write_memory(debugger.session, value->space, wave_for(value),
						   value->lane, value->address, &bits,
						   value->size));
		return;
	}

	bool is_wide = value->size > WORD_SIZE && registers_in(value) == 1;

	value_read(value); /* so that a pair is not left half written if its end does not exist */
	for (uint32_t i = 0; i < registers_in(value); i++, bits >>= 32)
		require(hsalite_debug_write_register(
			debugger.session, wave_for(value), value->register_kind,
			value->register_number + i, value->lane, is_wide ? bits : (uint32_t)bits));
}

/* Words */

static bool accept(struct parser *parser, const char *word)
{
	parser->at = skip_spaces(parser->at);
	if (strncasecmp(parser->at, word, strlen(word)) != 0)
		return false;
	parser->at += strlen(word);
	return true;
}

_Noreturn static void refuse_for_want_of(const struct parser *parser, const char *wanted)
{
	if (!*parser->at)
		refuse("%s is missing at the end. See `help print`", wanted);
	refuse("%s is missing before \"%s\". See `help print`", wanted, escape(parser->at).text);
}

static void expect(struct parser *parser, const char *word)
{
	if (!accept(parser, word))
		refuse_for_want_of(parser, word);
}

static uint32_t expect_index(struct parser *parser)
{
	uint64_t index;

	parser->at = skip_spaces(parser->at);
	if (!read_number(&parser->at, &index) || index > UINT16_MAX)
		refuse_for_want_of(parser, "the number of a register or a lane");
	return (uint32_t)index;
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '.' || c == ':';
}

/* Operands */

static struct value number(uint64_t bits)
{
	return (struct value){ .bits = bits, .size = sizeof(bits) };
}

static struct value real(double real_number)
{
	struct value value = number(0);

	memcpy(&value.bits, &real_number, sizeof(real_number));
	value.is_real = true;
	return value;
}

static struct value parse_literal(struct parser *parser)
{
	const char *start = parser->at;
	uint64_t bits;
	bool fits = read_number(&parser->at, &bits);
	char *end;

	if (*parser->at != '.' && tolower((unsigned char)*parser->at) != 'e') {
		if (!fits)
			refuse("%s does not fit 64 bits",
			       escape_bytes(start, (size_t)(parser->at - start)).text);
		return number(bits);
	}

	/* The program may have chosen a locale with a decimal comma. */
	locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
	struct value value = real(strtod_l(start, &end, plain));

	freelocale(plain);
	parser->at = end + (*end == 'f');
	return value;
}

/* Reads "4" or "[4:5]", and for a vector register the lane after it. */
static void parse_register_number(struct parser *parser, struct value *value)
{
	bool is_range = accept(parser, "[");
	uint32_t first = expect_index(parser);
	uint32_t last = is_range && accept(parser, ":") ? expect_index(parser) : first;

	if (is_range)
		expect(parser, "]");
	if (last - first > 1)
		refuse("a value has one register or two in a row, as in $s[4:5]");
	value->register_number = first;
	value->size = (uint64_t)(last - first + 1) * WORD_SIZE;
	if (value->register_kind != HSALITE_REGISTER_VGPR &&
	    value->register_kind != HSALITE_REGISTER_AGPR)
		return;
	value->is_per_lane = !accept(parser, "[");
	value->lane = value->is_per_lane ? parser->lane : expect_index(parser);
	if (!value->is_per_lane)
		expect(parser, "]");
}

static struct value parse_register(struct parser *parser)
{
	/* A name comes before any that it begins with. A size of 0 means that a number follows. */
	static const struct {
		const char *name;
		hsalite_register kind;
		uint64_t size;
	} names[] = {
		{ "pc", HSALITE_REGISTER_PC, 8 },
		{ "exec", HSALITE_REGISTER_EXEC, 8 },
		{ "vcc", HSALITE_REGISTER_VCC, 8 },
		{ "m0", HSALITE_REGISTER_M0, 4 },
		{ "status", HSALITE_REGISTER_STATUS, 4 },
		{ "mode", HSALITE_REGISTER_MODE, 4 },
		{ "trapsts", HSALITE_REGISTER_TRAPSTS, 4 },
		{ "ttmp", HSALITE_REGISTER_TTMP, 0 },
		{ "scc", HSALITE_REGISTER_SCC, 4 },
		{ "state_priv", HSALITE_REGISTER_STATE_PRIV, 4 },
		{ "excp_flag_priv", HSALITE_REGISTER_EXCP_FLAG_PRIV, 4 },
		{ "excp_flag_user", HSALITE_REGISTER_EXCP_FLAG_USER, 4 },
		{ "trap_ctrl", HSALITE_REGISTER_TRAP_CTRL, 4 },
		{ "s", HSALITE_REGISTER_SGPR, 0 },
		{ "v", HSALITE_REGISTER_VGPR, 0 },
		{ "a", HSALITE_REGISTER_AGPR, 0 },
	};
	struct value value = { .kind = VALUE_REGISTER, .size = WORD_SIZE };
	const char *start = parser->at;

	if (accept(parser, "lane"))
		return (struct value){ .bits = parser->lane,
				       .size = WORD_SIZE,
				       .is_per_lane = true };
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (!accept(parser, names[i].name))
			continue;
		value.register_kind = names[i].kind;
		value.size = names[i].size;
		if (!value.size && (isdigit((unsigned char)*parser->at) || *parser->at == '['))
			parse_register_number(parser, &value);
		if (value.size && !is_in_name(*parser->at))
			return value;
		break;
	}
	refuse("there is no register $%s. `help print` lists them",
	       escape_bytes(start, strcspn(start, " \t=")).text);
}

static struct value parse_symbol(struct parser *parser)
{
	char name[MAX_NAME] = "";

	for (size_t i = 0; i + 1 < sizeof(name) && is_in_name(*parser->at); i++)
		name[i] = *parser->at++;
	for (const struct code *code = all_code; code; code = code->next) {
		const struct code_symbol *variable = code_object_find(code->object, name);

		if (variable)
			return (struct value){ .kind = VALUE_MEMORY,
					       .size = variable->size,
					       .address = code->loaded.load_delta +
							  code->object->link_address +
							  variable->offset };
		for (size_t i = 0; i < code->function_count; i++)
			if (function_is_called(&code->functions[i], name))
				return number(code->loaded.load_delta + code->functions[i].address);
	}
	refuse("no loaded code has a function or a __device__ variable \"%s\". Local variables are "
	       "not known by name: `disassemble` shows their registers",
	       escape(name).text);
}

/* Operators */

static struct value parse_sum(struct parser *parser);
static struct value parse_operand(struct parser *parser);

static uint64_t integer_of(const struct value *value)
{
	if (value->is_real)
		refuse("arithmetic and addresses take whole numbers only");
	return value_read(value);
}

/* Reads the cast in *(long *)ADDRESS, if there is one. */
static uint64_t parse_pointed_size(struct parser *parser)
{
	static const struct {
		const char *name;
		uint64_t size;
	} types[] = { { "char", 1 }, { "short", 2 }, { "int", 4 },
		      { "long", 8 }, { "float", 4 }, { "double", 8 } };

	for (size_t i = 0; i < COUNT_OF(types); i++) {
		struct parser ahead = *parser;

		if (accept(&ahead, "(") && accept(&ahead, types[i].name) && accept(&ahead, "*") &&
		    accept(&ahead, ")")) {
			*parser = ahead;
			return types[i].size;
		}
	}
	return WORD_SIZE;
}

static struct value parse_pointed(struct parser *parser)
{
	uint64_t size = parse_pointed_size(parser);
	struct value pointer = parse_operand(parser);
	hsalite_address_space space =
		pointer.kind == VALUE_NUMBER ? pointer.space : HSALITE_SPACE_GLOBAL;

	return (struct value){ .kind = VALUE_MEMORY,
			       .size = size,
			       .is_per_lane = pointer.is_per_lane || space == HSALITE_SPACE_SCRATCH,
			       .lane = parser->lane,
			       .space = space,
			       .address = integer_of(&pointer) };
}

static struct value parse_address_in(struct parser *parser, hsalite_address_space space)
{
	struct value operand = parse_operand(parser);
	struct value address = number(integer_of(&operand));

	address.is_per_lane = operand.is_per_lane;
	address.space = space;
	return address;
}

static struct value address_of(struct value operand)
{
	struct value address = number(operand.address);

	if (operand.kind != VALUE_MEMORY)
		refuse("only a variable or memory has an address");
	address.is_per_lane = operand.is_per_lane;
	address.space = operand.space;
	return address;
}

static struct value negate(struct value operand)
{
	const uint64_t sign_bit = UINT64_C(1) << 63;

	operand.bits = operand.is_real ? operand.bits ^ sign_bit : -value_read(&operand);
	operand.kind = VALUE_NUMBER;
	return operand;
}

static struct value parse_simple_operand(struct parser *parser)
{
	if (accept(parser, "$"))
		return parse_register(parser);
	if (isdigit((unsigned char)*parser->at))
		return parse_literal(parser);
	if (!is_in_name(*parser->at))
		refuse_for_want_of(parser, "a value");
	return parse_symbol(parser);
}

static struct value parse_operand(struct parser *parser)
{
	struct value value;

	if (++parser->depth > MAX_DEPTH)
		refuse("the expression is nested more than %d deep", MAX_DEPTH);
	if (accept(parser, "(")) {
		value = parse_sum(parser);
		expect(parser, ")");
	} else if (accept(parser, "*")) {
		value = parse_pointed(parser);
	} else if (accept(parser, "&")) {
		value = address_of(parse_operand(parser));
	} else if (accept(parser, "-")) {
		value = negate(parse_operand(parser));
	} else if (accept(parser, "lds#")) {
		value = parse_address_in(parser, HSALITE_SPACE_LDS);
	} else if (accept(parser, "scratch#")) {
		value = parse_address_in(parser, HSALITE_SPACE_SCRATCH);
	} else {
		value = parse_simple_operand(parser);
	}
	parser->depth--;
	return value;
}

static struct value combine(struct value left, char operation, struct value right)
{
	uint64_t a = integer_of(&left), b = integer_of(&right);
	struct value result = number(operation == '*' ? a * b : operation == '+' ? a + b : a - b);

	result.is_per_lane = left.is_per_lane || right.is_per_lane;
	if (left.kind == VALUE_NUMBER)
		result.space = left.space;
	return result;
}

static struct value parse_product(struct parser *parser)
{
	struct value value = parse_operand(parser);

	while (accept(parser, "*"))
		value = combine(value, '*', parse_operand(parser));
	return value;
}

static struct value parse_sum(struct parser *parser)
{
	struct value value = parse_product(parser);

	while (accept(parser, "+") || accept(parser, "-")) {
		char operation = parser->at[-1];

		value = combine(value, operation, parse_product(parser));
	}
	return value;
}

struct value evaluate(const char **text, uint32_t lane)
{
	struct parser parser = { .at = *text, .lane = lane };
	struct value value = parse_sum(&parser);

	*text = skip_spaces(parser.at);
	return value;
}

uint64_t evaluate_number(const char *text)
{
	struct value value = evaluate(&text, debugger.lane);

	expect_end(text);
	return integer_of(&value);
}
