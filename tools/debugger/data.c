/* Shows and changes registers and memory: print, set, x and info registers. */
#include "tools/debugger/debugger.h"

#define NUMBER_FORMATS "xduft"
#define UNITS "bhwg" /* of 1, 2, 4 and 8 bytes */
#define MAX_COLUMNS 8
#define MAX_UNITS 1000000

static double real_of(uint64_t bits, uint64_t size)
{
	double wide;
	float single;

	memcpy(&wide, &bits, sizeof(wide));
	memcpy(&single, &bits, sizeof(single));
	return size == sizeof(wide) ? wide : single;
}

static int64_t signed_of(uint64_t bits, uint64_t size)
{
	unsigned unused_bits = size ? 64 - 8 * (unsigned)size : 0;

	return (int64_t)(bits << unused_bits) >> unused_bits;
}

struct number_text number_text(uint64_t bits, uint64_t size, char format)
{
	struct number_text number = { "" };
	const size_t room = sizeof(number.text);

	if (format == 'x')
		snprintf(number.text, room, "0x%" PRIx64, bits);
	else if (format == 'u')
		snprintf(number.text, room, "%" PRIu64, bits);
	else if (format == 'f' && size >= sizeof(float))
		snprintf(number.text, room, "%.*g", size == sizeof(float) ? 9 : 17,
			 real_of(bits, size));
	else if (format == 't')
		for (uint64_t i = 0; i < 8 * size; i++)
			number.text[i] = bits >> (8 * size - 1 - i) & 1 ? '1' : '0';
	else
		snprintf(number.text, room, "%" PRId64, signed_of(bits, size));
	return number;
}

/* print */

/* What has more than 32 bits is most likely an address or a mask. */
static char usual_format(const struct value *value, uint64_t bits)
{
	if (value->is_real)
		return 'f';
	if (value->size <= WORD_SIZE)
		return 'd';
	return value->kind != VALUE_REGISTER && (int64_t)bits == (int32_t)bits ? 'd' : 'x';
}

static struct number_text text_in_lane(const char *text, uint32_t lane, char format)
{
	struct value value = evaluate(&text, lane);
	uint64_t bits = value_read(&value);

	if (!format)
		format = usual_format(&value, bits);
	return number_text(bits, value.size, format);
}

/* An inactive lane may hold anything, so it is a dash, and a row of them is left out. */
static void print_lanes(const char *text, char format)
{
	hsalite_debug_wave wave = selected_wave();
	struct number_text lanes[MAX_LANES];
	int width = 1;

	for (uint32_t lane = 0; lane < MAX_LANES; lane++) {
		lanes[lane] = (struct number_text){ "-" };
		if (lane < wave.lanes && wave.exec >> lane & 1)
			lanes[lane] = text_in_lane(text, lane, format);
		if ((int)strlen(lanes[lane].text) > width)
			width = (int)strlen(lanes[lane].text);
	}

	uint32_t columns = width <= 8 ? 8 : width <= 18 ? 4 : 2;

	printf("%s =%s\n", escape(text).text, wave.exec ? "" : " (no lane is active)");
	for (uint32_t first = 0; first < wave.lanes; first += columns) {
		if (!(wave.exec >> first & ((1U << columns) - 1)))
			continue;
		printf("  [%2u]", first);
		for (uint32_t lane = first; lane < first + columns; lane++)
			printf(" %*s", width, lanes[lane].text);
		putchar('\n');
	}
}

static void print_expression(const char *text, char format)
{
	const char *rest = text;
	struct value value = evaluate(&rest, debugger.lane);

	expect_end(rest);
	if (value.is_per_lane)
		print_lanes(text, format);
	else
		printf("%s = %s\n", escape(text).text,
		       text_in_lane(text, debugger.lane, format).text);
}

void command_print(const char *text)
{
	char format = '\0';

	if (*text == '/') {
		format = text[1];
		if (!format || !strchr(NUMBER_FORMATS, format))
			refuse("print takes the formats /x, /d, /u, /f and /t");
		text = skip_spaces(text + 2);
	}
	print_expression(text, format);
}

/* set */

struct assignment {
	struct value target;
	uint64_t bits;
};

static uint64_t bits_for(const struct value *target, const struct value *source)
{
	uint64_t bits = value_read(source);

	if (source->is_real && target->size == sizeof(float)) {
		float single = (float)real_of(bits, sizeof(double));

		bits = 0;
		memcpy(&bits, &single, sizeof(single));
	}
	if (target->size < sizeof(bits) && bits >> 8 * target->size &&
	    signed_of(bits, target->size) != (int64_t)bits)
		refuse("0x%" PRIx64 " does not fit %" PRIu64 " bytes", bits, target->size);
	return bits;
}

static struct assignment read_assignment(const char *text, uint32_t lane)
{
	struct value target = evaluate(&text, lane);

	if (*text++ != '=')
		refuse("set takes an assignment, as in `set $s4 = 1`");

	struct value source = evaluate(&text, lane);

	expect_end(text);
	if (source.is_per_lane && !target.is_per_lane && target.kind != VALUE_NUMBER)
		refuse("the value may differ from lane to lane. Name one, as in $v0[3]");
	return (struct assignment){ target, bits_for(&target, &source) };
}

/* Every lane's value is worked out before any is written, as an instruction would do it. */
void command_set(const char *text)
{
	struct assignment assignments[MAX_LANES];
	size_t count = 0;

	if (!strncmp(text, "var ", strlen("var ")))
		text += strlen("var ");

	struct assignment single = read_assignment(text, debugger.lane);

	if (!single.target.is_per_lane) {
		value_write(&single.target, single.bits);
		return;
	}

	hsalite_debug_wave wave = selected_wave();

	for (uint32_t lane = 0; lane < wave.lanes; lane++)
		if (wave.exec >> lane & 1)
			assignments[count++] = read_assignment(text, lane);
	if (!count)
		refuse("no lane is active. Name one, as in $v0[3]");
	for (size_t i = 0; i < count; i++)
		value_write(&assignments[i].target, assignments[i].bits);
}

/* x */

/* The format and the unit stay from one command to the next, and a bare `x` goes on. */
static struct {
	struct value next;
	uint64_t count;
	char format;
} examined = { .next = { .size = WORD_SIZE }, .count = 1, .format = 'x' };

static const char *read_examine_format(const char *text)
{
	uint64_t count = 1;

	/* To read_number(), the x of a format could be that of 0x. */
	if (strspn(text, "0123456789")) {
		char *end;

		count = strtoull(text, &end, 10);
		text = end;
	}
	if (!count || count > MAX_UNITS)
		refuse("x shows from 1 to %d units", MAX_UNITS);
	for (; *text && *text != ' ' && *text != '\t'; text++)
		if (strchr(UNITS, *text))
			examined.next.size = UINT64_C(1) << (strchr(UNITS, *text) - UNITS);
		else if (strchr(NUMBER_FORMATS "i", *text))
			examined.format = *text;
		else
			refuse("x takes a count, a format (x, d, u, f, t or i) and a unit (b, h, w or "
			       "g), as in `x/8fw ADDRESS`");
	examined.count = count;
	return skip_spaces(text);
}

static void examine_instructions(void)
{
	if (!disassembler_load())
		refuse(NO_DISASSEMBLER);
	for (uint64_t i = 0; i < examined.count; i++) {
		struct place place = place_of(examined.next.address);
		size_t size = show_instruction(&place);

		if (!size)
			refuse("0x%" PRIx64 " is in no function", place.address);
		examined.next.address += size;
	}
}

/* A row is read before it is begun, so that a refusal has a line of its own. */
static void examine_row(uint64_t count)
{
	struct value *next = &examined.next;
	uint64_t start = next->address, units[MAX_COLUMNS];

	for (uint64_t i = 0; i < count; i++, next->address += next->size)
		units[i] = value_read(next);
	printf("0x%" PRIx64 ":", start);
	for (uint64_t i = 0; i < count; i++)
		if (examined.format == 'x')
			printf("\t0x%0*" PRIx64, 2 * (int)next->size, units[i]);
		else
			printf("\t%s", number_text(units[i], next->size, examined.format).text);
	putchar('\n');
}

void command_examine(const char *text)
{
	if (*text == '/')
		text = read_examine_format(text + 1);
	else if (*text)
		examined.count = 1;
	if (*text) {
		struct value address = evaluate(&text, debugger.lane);

		expect_end(text);
		examined.next.address = value_read(&address);
		examined.next.kind = VALUE_MEMORY;
		examined.next.space =
			address.kind == VALUE_NUMBER ? address.space : HSALITE_SPACE_GLOBAL;
	}
	if (examined.next.kind != VALUE_MEMORY)
		refuse("x needs an address, as in `x/4xw $s[0:1]`");
	examined.next.lane = debugger.lane;
	if (examined.format == 'i') {
		examine_instructions();
		return;
	}

	uint64_t columns = examined.next.size < WORD_SIZE ? MAX_COLUMNS : 16 / examined.next.size;

	for (uint64_t done = 0; done < examined.count && !take_interrupt(); done += columns)
		examine_row(examined.count - done < columns ? examined.count - done : columns);
}

/* info registers */

static void print_registers(char letter, uint32_t count)
{
	char name[16];

	for (uint32_t i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "$%c%u", letter, i);
		print_expression(name, 'x');
	}
}

static void print_scalar_registers(const hsalite_debug_wave *wave)
{
	static const char *const names[] = { "$pc", "$exec",   "$vcc", "$scc",
					     "$m0", "$status", "$mode" };
	static const char *const split[] = { "$state_priv", "$excp_flag_priv", "$excp_flag_user",
					     "$trap_ctrl" };
	uint64_t unused;
	struct value sgpr = { .kind = VALUE_REGISTER,
			      .size = WORD_SIZE,
			      .register_kind = HSALITE_REGISTER_SGPR };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		print_expression(names[i], 'x');
	if (hsalite_debug_read_register(debugger.session, wave->id, HSALITE_REGISTER_TRAPSTS, 0, 0,
					&unused) == HSA_STATUS_SUCCESS)
		print_expression("$trapsts", 'x');
	else
		for (size_t i = 0; i < COUNT_OF(split); i++)
			print_expression(split[i], 'x');
	for (uint32_t i = 0; i < wave->sgprs; i++) {
		sgpr.register_number = i;
		if (i % 8 == 0)
			printf("$s%-3u", i);
		printf(" %08" PRIx64 "%s", value_read(&sgpr),
		       i % 8 == 7 || i + 1 == wave->sgprs ? "\n" : "");
	}
}

void command_info_registers(const char *text)
{
	hsalite_debug_wave wave = selected_wave();
	char name[32];

	if (!*text) {
		print_scalar_registers(&wave);
	} else if (!strcmp(text, "all")) {
		print_scalar_registers(&wave);
		print_registers('v', wave.vgprs);
		print_registers('a', wave.agprs);
		return;
	}
	for (size_t length; *text; text = skip_spaces(text + length)) {
		text += *text == '$';
		length = strcspn(text, " \t");
		snprintf(name, sizeof(name), "$%.*s", (int)length, text);
		print_expression(name, 'x');
	}
}
