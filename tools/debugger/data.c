/* Shows memory and registers as plain numbers: x and info registers. */
#include "tools/debugger/debugger.h"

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

/* x */

/* The format and the unit stay from one command to the next, and a bare `x` goes on. */
static struct {
	struct address next;
	uint64_t unit, count;
	char format;
	bool has_address;
} examined = { .unit = WORD_SIZE, .count = 1, .format = 'x' };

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
			examined.unit = UINT64_C(1) << (strchr(UNITS, *text) - UNITS);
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
		struct place place = place_of(examined.next.offset);
		size_t size = show_instruction(&place);

		if (!size)
			refuse("0x%" PRIx64 " is in no function", place.address);
		examined.next.offset += size;
	}
}

/* A row is read before it is begun, so that a refusal has a line of its own. */
static void examine_row(uint64_t count)
{
	struct address *next = &examined.next;
	uint64_t start = next->offset, units[MAX_COLUMNS] = { 0 };
	bool needs_wave = next->space == HSALITE_SPACE_LDS || next->space == HSALITE_SPACE_SCRATCH;
	uint64_t wave = needs_wave ? selected_wave().id : debugger.wave;

	for (uint64_t i = 0; i < count; i++, next->offset += examined.unit)
		require(hsalite_debug_read_memory(
			debugger.session, wave ? next->space : HSALITE_SPACE_GLOBAL, wave,
			debugger.lane, next->offset, &units[i], examined.unit));
	printf("0x%" PRIx64 ":", start);
	for (uint64_t i = 0; i < count; i++)
		if (examined.format == 'x')
			printf("\t0x%0*" PRIx64, 2 * (int)examined.unit, units[i]);
		else
			printf("\t%s", number_text(units[i], examined.unit, examined.format).text);
	putchar('\n');
}

void command_examine(const char *text)
{
	if (*text == '/')
		text = read_examine_format(text + 1);
	else if (*text)
		examined.count = 1;
	if (*text) {
		hsalite_value value = evaluate(text);

		examined.next = address_in(&value);
		examined.has_address = true;
	}
	if (!examined.has_address)
		refuse("x needs an address, as in `x/4xw $s[0:1]`");
	if (examined.format == 'i') {
		examine_instructions();
		return;
	}

	uint64_t columns = examined.unit < WORD_SIZE ? MAX_COLUMNS : 16 / examined.unit;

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
	uint64_t value;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		print_expression(names[i], 'x');
	if (hsalite_debug_read_register(debugger.session, wave->id, HSALITE_REGISTER_TRAPSTS, 0, 0,
					&value) == HSA_STATUS_SUCCESS)
		print_expression("$trapsts", 'x');
	else
		for (size_t i = 0; i < COUNT_OF(split); i++)
			print_expression(split[i], 'x');
	for (uint32_t i = 0; i < wave->sgprs; i++) {
		require(hsalite_debug_read_register(debugger.session, wave->id,
						    HSALITE_REGISTER_SGPR, i, 0, &value));
		if (i % 8 == 0)
			printf("$s%-3u", i);
		printf(" %08" PRIx64 "%s", value, i % 8 == 7 || i + 1 == wave->sgprs ? "\n" : "");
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
