/* Prints a report as text or as JSON. */
#include "tools/report.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>

#define MAX_DEPTH 12
#define VALUE_COLUMN 38
#define REPLACEMENT_CHARACTER 0xfffd

static struct level {
	char closer;
	bool has_items;
	int indent; /* of its items in the text */
} levels[MAX_DEPTH];
static int depth;
static bool is_json;

/* Reads one character of UTF-8. A byte that starts none gives the replacement character. */
static uint32_t read_character(const unsigned char **text)
{
	static const uint32_t least_of_length[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (*text)++;
	int length = 0;

	while (length < 5 && bytes[0] << length & 0x80)
		length++;
	if (length == 0)
		return bytes[0];
	if (length == 1 || length == 5)
		return REPLACEMENT_CHARACTER;

	uint32_t code = bytes[0] & 0x7f >> length;

	for (int i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return REPLACEMENT_CHARACTER;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least_of_length[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return REPLACEMENT_CHARACTER;
	*text = bytes + length;
	return code;
}

/* Nothing but printable ASCII comes out, so the JSON is safe on a terminal too. */
static void print_json_string(const char *value)
{
	putchar('"');
	for (const unsigned char *rest = (const unsigned char *)value; *rest;) {
		uint32_t code = read_character(&rest);

		if (code == '"' || code == '\\')
			printf("\\%c", (int)code);
		else if (code >= ' ' && code <= '~')
			putchar((int)code);
		else if (code <= 0xffff)
			printf("\\u%04x", code);
		else /* a surrogate pair */
			printf("\\u%04x\\u%04x", 0xd800 + ((code - 0x10000) >> 10),
			       0xdc00 + (code & 0x3ff));
	}
	putchar('"');
}

/* Prints what comes before a value. Returns false if this form of the report leaves it out. */
static bool start_item(const char *key, const char *label)
{
	struct level *level = &levels[depth];

	if (is_json) {
		printf("%s\n%*s", level->has_items ? "," : "", 2 * (depth + 1), "");
		if (key)
			printf("\"%s\": ", key);
		level->has_items = true;
	} else if (label) {
		printf("%*s%-*s ", level->indent, "", VALUE_COLUMN - level->indent, label);
	}
	return is_json || label;
}

static void finish_item(void)
{
	if (!is_json)
		putchar('\n');
}

void report_begin(bool as_json)
{
	is_json = as_json;
	levels[0] = (struct level){ .closer = '}' };
	if (is_json)
		putchar('{');
}

void report_end(void)
{
	if (is_json)
		puts("\n}");
}

static void open_level(const char *key, const char *heading, const char *brackets)
{
	int indent = levels[depth].indent;

	if (start_item(key, NULL)) {
		putchar(brackets[0]);
	} else if (heading) {
		printf("%*s", indent, "");
		print_escaped(stdout, heading);
		putchar('\n');
	}
	assert(depth + 1 < MAX_DEPTH);
	levels[++depth] = (struct level){ brackets[1], false, heading ? indent + 2 : indent };
}

void report_open_object(const char *key, const char *heading)
{
	open_level(key, heading, "{}");
}

void report_open_list(const char *key, const char *heading)
{
	open_level(key, heading, "[]");
}

void report_close(void)
{
	const struct level *level = &levels[depth--];

	if (is_json && level->has_items)
		printf("\n%*s", 2 * (depth + 1), "");
	if (is_json)
		putchar(level->closer);
}

void report_text(const char *key, const char *label, const char *value)
{
	if (!start_item(key, label))
		return;
	if (is_json)
		print_json_string(value);
	else
		print_escaped(stdout, value);
	finish_item();
}

static void report_literal(const char *key, const char *label, const char *literal)
{
	if (!start_item(key, label))
		return;
	fputs(literal, stdout);
	finish_item();
}

void report_number(const char *key, const char *label, uint64_t value)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "%" PRIu64, value);
	report_literal(key, label, digits);
}

void report_hex(const char *key, const char *label, uint64_t value)
{
	char digits[24];

	snprintf(digits, sizeof(digits), is_json ? "%" PRIu64 : "%#" PRIx64, value);
	report_literal(key, label, digits);
}

void report_signed(const char *key, int64_t value)
{
	if (start_item(key, NULL))
		printf("%" PRId64, value);
}

void report_real(const char *key, double value)
{
	if (start_item(key, NULL))
		printf("%.6g", value);
}

void report_flag(const char *key, const char *label, bool value)
{
	if (is_json)
		report_literal(key, label, value ? "true" : "false");
	else
		report_literal(key, label, value ? "yes" : "no");
}

struct size_text size_text(uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB" };
	struct size_text result;
	double amount = (double)bytes;
	size_t unit = 0;

	for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
		amount /= 1024;
	snprintf(result.text, sizeof(result.text), "%.4g %s", amount, units[unit]);
	return result;
}

void report_size(const char *key, const char *label, uint64_t bytes)
{
	if (is_json)
		report_number(key, label, bytes);
	else
		report_literal(key, label, size_text(bytes).text);
}

void report_line(const char *format, ...)
{
	va_list arguments;

	if (is_json)
		return;
	printf("%*s", levels[depth].indent, "");
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
}

void report_words(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!is_json)
		vprintf(format, arguments);
	va_end(arguments);
}

void report_gap(void)
{
	report_words("\n");
}
