/* Expressions at the prompt: print, whatis, set and display. hsalite/source.h works them out. */
#include <ctype.h>

#include "tools/debugger/debugger.h"

#define TABLE_WIDTH 76

struct style {
	char format; /* 0 goes by the type */
	bool is_for_all_lanes;
};

static struct display {
	struct display *next;
	uint64_t number;
	struct style style;
	char *text;
} *displays;

static hsa_status_t evaluate_in(uint32_t lane, const char *text, char format, hsalite_value *value)
{
	const hsalite_scope scope = { debugger.wave, lane, debugger.frame };

	*value = (hsalite_value){ .size = sizeof(*value) };
	return hsalite_source_evaluate(debugger.source, &scope, text, format, value);
}

hsalite_value evaluate(const char *text)
{
	hsalite_value value;

	require_source(evaluate_in(debugger.lane, text, '\0', &value));
	if (*skip_spaces(text + value.used_length))
		refuse("an expression changes nothing here. Use `set var NAME = VALUE`, or == to compare");
	return value;
}

static void require_whole_number(const hsalite_value *value)
{
	if (value->kind == HSALITE_TYPE_FLOAT || value->kind == HSALITE_TYPE_STRUCT ||
	    value->kind == HSALITE_TYPE_ARRAY || !value->is_known)
		refuse("%s is no whole number or address. See `help print`",
		       escape(value->text).text);
}

uint64_t evaluate_number(const char *text)
{
	hsalite_value value = evaluate(text);

	if (!value.is_known && value.kind == HSALITE_TYPE_OTHER && value.pointed_address)
		return value.pointed_address; /* a function */
	require_whole_number(&value);
	return value.integer;
}

struct address address_in(const hsalite_value *value)
{
	if (value->kind != HSALITE_TYPE_ARRAY && value->kind != HSALITE_TYPE_OTHER)
		require_whole_number(value);
	return (struct address){ value->pointed_space, value->pointed_address };
}

uint64_t parse_count(const char *text, uint64_t usual)
{
	uint64_t count = *text ? evaluate_number(text) : usual;

	if ((int64_t)count < 1)
		refuse("the count must be 1 or more");
	return count;
}

static struct style parse_style(const char **text, const char *formats)
{
	struct style style = { 0 };
	const char *at = *text;

	if (*at != '/')
		return style;
	for (at++; *at == 'l' || (*at && !style.format && strchr(formats, *at)); at++)
		if (*at == 'l')
			style.is_for_all_lanes = true;
		else
			style.format = *at;
	if (at == *text + 1 || isalnum((unsigned char)*at))
		refuse("after the / comes l for all lanes%s, and then a space",
		       *formats ? ", or one of the formats x, d, u, f and t, or both" : "");
	*text = skip_spaces(at);
	return style;
}

/* print */

/* An inactive lane may hold anything, so it is a dash, and a row of them is left out. */
static void print_table(const hsalite_debug_wave *wave, char *const *cells)
{
	uint32_t columns = 8;
	size_t width = 1;

	for (uint32_t lane = 0; lane < wave->lanes; lane++)
		if (cells[lane] && strlen(cells[lane]) > width)
			width = strlen(cells[lane]);
	while (columns > 1 && columns * (width + 1) > TABLE_WIDTH)
		columns /= 2;
	puts(wave->exec ? "" : " (no lane is active)");
	for (uint32_t first = 0; first < wave->lanes; first += columns) {
		if (!(wave->exec >> first & ((1U << columns) - 1)))
			continue;
		printf("  [%2u]", first);
		for (uint32_t lane = first; lane < first + columns; lane++)
			printf(" %*s", columns > 1 ? (int)width : 0, cells[lane] ?: "-");
		putchar('\n');
	}
}

static hsa_status_t print_lanes(const char *label, const char *text, char format)
{
	hsalite_debug_wave wave = selected_wave();
	hsa_status_t status = HSA_STATUS_SUCCESS;
	char *cells[MAX_LANES] = { 0 };
	hsalite_value value;

	for (uint64_t lanes = wave.exec; lanes && status == HSA_STATUS_SUCCESS;
	     lanes &= lanes - 1) {
		status = evaluate_in(first_lane(lanes), text, format, &value);
		if (status == HSA_STATUS_SUCCESS)
			cells[first_lane(lanes)] = new_text("%s", value.text);
	}
	if (status == HSA_STATUS_SUCCESS) {
		printf("%s%s =", label, escape(text).text);
		print_table(&wave, cells);
	}
	for (uint32_t lane = 0; lane < MAX_LANES; lane++)
		free(cells[lane]);
	return status;
}

/* Prints nothing if it fails. */
static hsa_status_t print_value(const char *label, const char *text, struct style style)
{
	hsalite_value value;
	hsa_status_t status = evaluate_in(debugger.lane, text, style.format, &value);

	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (style.is_for_all_lanes || value.names_lanes)
		return print_lanes(label, text, style.format);
	printf("%s%s = %s\n", label, escape(text).text, value.text);
	return HSA_STATUS_SUCCESS;
}

void print_expression(const char *text, char format)
{
	require_source(print_value("", text, (struct style){ .format = format }));
}

void command_print(const char *text)
{
	struct style style = parse_style(&text, NUMBER_FORMATS);

	evaluate(text);
	require_source(print_value("", text, style));
}

void command_whatis(const char *text)
{
	printf("type = %s\n", evaluate(text).type);
}

/* set */

void command_set(const char *text)
{
	struct style style = parse_style(&text, "");
	size_t word = strcspn(text, " \t");
	hsalite_value target;

	if (word >= strlen("var") && !strncmp(text, "variable", word) && text[word] &&
	    *skip_spaces(text + word) != '=')
		text = skip_spaces(text + word);
	require_source(evaluate_in(debugger.lane, text, '\0', &target));

	const char *equals = strchr(text + target.used_length, '=');

	if (!equals)
		refuse("set takes an assignment, as in `set var n = 1` or `set $s4 = 1`");

	bool is_for_all = style.is_for_all_lanes || target.names_lanes;
	uint64_t lanes = is_for_all ? selected_wave().exec : lane_bit(debugger.lane);

	if (evaluate(equals + 1).names_lanes && !target.is_per_lane)
		refuse("the value may differ from lane to lane. Name one, as in $v0[3]");
	if (!lanes)
		refuse("no lane is active. Name one, as in $v0[3]");
	require_source(hsalite_source_assign(
		debugger.source, &(hsalite_scope){ debugger.wave, debugger.lane, debugger.frame },
		lanes, text));
}

/* display */

static hsa_status_t show_display(const struct display *display)
{
	char label[32];

	snprintf(label, sizeof(label), "%" PRIu64 ": ", display->number);
	return print_value(label, display->text, display->style);
}

/* One that cannot be worked out here most likely belongs to another function. */
void show_displays(void)
{
	for (const struct display *display = displays; display; display = display->next)
		show_display(display);
}

void command_display(const char *text)
{
	static uint64_t last_number;
	struct style style = parse_style(&text, NUMBER_FORMATS);
	struct display **link = &displays;

	if (!*text) {
		selected_wave();
		show_displays();
		return;
	}
	/* Before there is a wave, no name can be checked. */
	if (debugger.wave)
		evaluate(text);
	while (*link)
		link = &(*link)->next;
	*link = allocate(1, sizeof(**link));
	**link = (struct display){ NULL, ++last_number, style, new_text("%s", text) };
	if (debugger.wave)
		require_source(show_display(*link));
}

static void remove_display(struct display **link)
{
	struct display *display = *link;

	*link = display->next;
	free(display->text);
	free(display);
}

void command_undisplay(const char *text)
{
	uint64_t number;

	while (!*text && displays)
		remove_display(&displays);
	for (; read_number(&text, &number); text += strspn(text, " \t,")) {
		struct display **link = &displays;

		while (*link && (*link)->number != number)
			link = &(*link)->next;
		if (!*link)
			refuse("there is no display %" PRIu64 ". `info display` lists them",
			       number);
		remove_display(link);
	}
	expect_end(text);
}

void command_info_display(const char *text)
{
	expect_end(text);
	if (!displays)
		puts("No displays.");
	for (const struct display *display = displays; display; display = display->next)
		printf("%" PRIu64 ": %s\n", display->number, escape(display->text).text);
}
