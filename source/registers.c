/* The registers that an expression can name after a `$`. */
#include <ctype.h>

#include "source/value.h"

#define MAX_INDEX 65535

static bool accept_character(const char **text, char character)
{
	const char *at = *text + strspn(*text, " \t");

	if (*at == character)
		*text = at + 1;
	return *at == character;
}

static uint32_t expect_index(const char **text)
{
	const char *start = *text + strspn(*text, " \t");
	char *end;
	unsigned long index = strtoul(start, &end, strncasecmp(start, "0x", 2) ? 10 : 16);

	if (!isdigit((unsigned char)*start) || index > MAX_INDEX)
		refuse("the number of a register or a lane is missing before \"%s\". Write one such "
		       "as $v0[3] or $s[4:5]",
		       escape(start).text);
	*text = end;
	return (uint32_t)index;
}

static void expect_bracket(const char **text)
{
	if (!accept_character(text, ']'))
		refuse("] is missing before \"%s\". Write a register as in $v0[3] or $s[4:5]",
		       escape(*text).text);
}

/* What has more than 32 bits is most likely an address or a mask. */
static const struct type *register_type(struct context *context, uint64_t size)
{
	struct type *type = type_copy(context->pool, type_integer(size, size == WORD_SIZE));

	type->is_raw = true;
	type->prefers_hex = size > WORD_SIZE;
	return type;
}

/* Reads "4" or "[4:5]", and for a vector register the lane after it. */
static struct value parse_numbered(struct context *context, const char **text,
				   hsalite_register kind)
{
	bool is_range = accept_character(text, '[');
	uint32_t first = expect_index(text), lane = context->lane;
	uint32_t last = is_range && accept_character(text, ':') ? expect_index(text) : first;

	if (is_range)
		expect_bracket(text);
	if (last - first > 1)
		refuse("a value has one register or two in a row, as in $s[4:5]");
	if (kind == HSALITE_REGISTER_VGPR || kind == HSALITE_REGISTER_AGPR) {
		if (accept_character(text, '[')) {
			lane = expect_index(text);
			expect_bracket(text);
		} else {
			context->is_per_lane = context->names_lanes = true;
		}
	}

	size_t count = last - first + 1;
	struct piece *pieces = pool_take(context->pool, count * sizeof(*pieces));

	for (size_t i = 0; i < count; i++)
		pieces[i] = (struct piece){ PIECE_REGISTER, WORD_SIZE, first + i,
					    .register_kind = kind, .lane = lane };
	return (struct value){ register_type(context, count * WORD_SIZE), pieces,
			       .piece_count = count };
}

struct value parse_register(struct context *context, const char **text)
{
	/* A size of 0 means that a number follows. */
	static const struct {
		const char *name;
		hsalite_register kind;
		uint64_t size;
	} names[] = {
		{ "s", HSALITE_REGISTER_SGPR, 0 },
		{ "v", HSALITE_REGISTER_VGPR, 0 },
		{ "a", HSALITE_REGISTER_AGPR, 0 },
		{ "ttmp", HSALITE_REGISTER_TTMP, 0 },
		{ "pc", HSALITE_REGISTER_PC, 8 },
		{ "exec", HSALITE_REGISTER_EXEC, 8 },
		{ "vcc", HSALITE_REGISTER_VCC, 8 },
		{ "m0", HSALITE_REGISTER_M0, 4 },
		{ "status", HSALITE_REGISTER_STATUS, 4 },
		{ "mode", HSALITE_REGISTER_MODE, 4 },
		{ "trapsts", HSALITE_REGISTER_TRAPSTS, 4 },
		{ "scc", HSALITE_REGISTER_SCC, 4 },
		{ "state_priv", HSALITE_REGISTER_STATE_PRIV, 4 },
		{ "excp_flag_priv", HSALITE_REGISTER_EXCP_FLAG_PRIV, 4 },
		{ "excp_flag_user", HSALITE_REGISTER_EXCP_FLAG_USER, 4 },
		{ "trap_ctrl", HSALITE_REGISTER_TRAP_CTRL, 4 },
	};
	const char *start = *text;
	size_t length = 0;

	while (isalnum((unsigned char)start[length]) || start[length] == '_')
		length++;
	*text += length;
	if (length == strlen("lane") && !strncasecmp(start, "lane", length)) {
		context->is_per_lane = context->names_lanes = true;
		return value_constant(context, type_integer(WORD_SIZE, true), context->lane);
	}
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *end = start + strlen(names[i].name);

		if (strncasecmp(start, names[i].name, strlen(names[i].name)) != 0)
			continue;
		if (names[i].size && end == *text)
			return value_from_piece(context, register_type(context, names[i].size),
						(struct piece){ PIECE_REGISTER, names[i].size,
								.register_kind = names[i].kind });
		if (!names[i].size &&
		    (*end == '[' || (end < *text && end + strspn(end, "0123456789") == *text))) {
			*text = end;
			return parse_numbered(context, text, names[i].kind);
		}
	}
	refuse("there is no register $%s. Name one such as $s4, $v0[3], $exec or $pc",
	       escape_bytes(start, length).text);
}
