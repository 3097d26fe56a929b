/* Breakpoints and watchpoints as the user counts them. Each may stand for several of debug.h's. */
#include "tools/debugger/debugger.h"

/* Where a breakpoint is in one code object. Breakpoints at one address share the library's. */
struct site {
	uint64_t address, code, library_point;
};

struct point {
	struct point *next;
	uint64_t number, hits;
	char *text; /* as it was typed */

	struct location location;
	struct site *sites;
	size_t site_count;

	bool is_watchpoint;
	uint64_t library_point, address, size, old_value;
};

static struct point *points;

static struct point *new_point(const char *text)
{
	struct point *point = allocate(1, sizeof(*point));

	point->text = new_text("%s", text);
	return point;
}

static void enlist(struct point *point)
{
	static uint64_t last_number;
	struct point **link = &points;

	while (*link)
		link = &(*link)->next;
	*link = point;
	point->number = ++last_number;
}

static void free_point(struct point *point)
{
	free(point->sites);
	free(point->text);
	free(point);
}

/* Breakpoints */

static const struct site *site_of(const struct point *point, uint64_t address)
{
	for (size_t i = 0; i < point->site_count; i++)
		if (point->sites[i].address == address)
			return &point->sites[i];
	return NULL;
}

static const struct site *any_site_at(uint64_t address)
{
	const struct site *site = NULL;

	for (const struct point *point = points; point && !site; point = point->next)
		site = site_of(point, address);
	return site;
}

static void add_site(struct point *point, const struct code *code, uint64_t address)
{
	const struct site *shared = any_site_at(address);
	struct site site = { .address = address, .code = code->loaded.id };
	struct place place = place_of(address);

	if (site_of(point, address))
		return;
	if (shared) {
		site = *shared;
	} else if (point->location.kind != LOCATION_LINE && is_inside_instruction(&place)) {
		tell("%s is in the middle of an instruction. `disassemble` shows where each begins",
		     escape(point->text).text);
		return;
	} else if (hsalite_debug_break_at(debugger.session, address, &site.library_point) !=
		   HSA_STATUS_SUCCESS) {
		tell("%s", hsalite_last_error());
		return;
	}
	point->sites = resize(point->sites, point->site_count + 1, sizeof(site));
	point->sites[point->site_count++] = site;
}

/* Returns how many places the code has for it, usable or not. */
static size_t add_sites(struct point *point, const struct code *code)
{
	uint64_t *addresses;
	size_t count = location_resolve(&point->location, code, &addresses);

	for (size_t i = 0; i < count; i++)
		add_site(point, code, addresses[i]);
	free(addresses);
	return count;
}

void points_add_code(const struct code *code)
{
	for (struct point *point = points; point; point = point->next)
		if (!point->is_watchpoint && point->location.kind != LOCATION_ADDRESS)
			add_sites(point, code);
}

void points_remove_code(uint64_t id)
{
	for (struct point *point = points; point; point = point->next) {
		size_t kept = 0;

		for (size_t i = 0; i < point->site_count; i++)
			if (point->sites[i].code != id)
				point->sites[kept++] = point->sites[i];
		point->site_count = kept;
	}
}

static void print_point(const struct point *point)
{
	printf("%s %" PRIu64 ": ", point->is_watchpoint ? "Watchpoint" : "Breakpoint",
	       point->number);
	if (point->is_watchpoint) {
		printf("%s, %" PRIu64 " bytes at 0x%" PRIx64, escape(point->text).text, point->size,
		       point->address);
	} else if (point->site_count) {
		struct place place = place_of(point->sites[0].address);

		print_place(&place);
		if (point->site_count > 1)
			printf(" (%zu places)", point->site_count);
	} else {
		printf("%s, pending until its code is loaded", escape(point->text).text);
	}
	if (point->hits)
		printf(", hit %" PRIu64 " time%s", point->hits, point->hits == 1 ? "" : "s");
	putchar('\n');
}

void command_break(const char *text)
{
	struct location location = parse_location(text);
	size_t places = 0;

	/* This refuses what no later code could supply. */
	if (debugger.has_one_file || location.kind == LOCATION_ADDRESS)
		location_address(&location);

	struct point *point = new_point(*text ? text : "*$pc");

	point->location = location;
	for (const struct code *code = all_code; code; code = code->next)
		places += add_sites(point, code);
	if (places && !point->site_count) {
		free_point(point);
		refuse("no breakpoint was set");
	}
	enlist(point);
	print_point(point);
}

bool announce_breakpoint(const hsalite_debug_wave *wave)
{
	uint64_t first = 0;

	for (struct point *point = points; point; point = point->next)
		if (site_of(point, wave->pc)) {
			point->hits++;
			first = first ? first : point->number;
		}
	if (first)
		printf("Breakpoint %" PRIu64 ", ", first);
	return first;
}

/* Watchpoints */

void command_watch(const char *text)
{
	const char *rest = text;
	struct value value = evaluate(&rest, debugger.lane);
	bool is_memory = value.kind == VALUE_MEMORY;
	uint64_t address = is_memory ? value.address : value_read(&value);
	uint64_t size = is_memory ? value.size : WORD_SIZE, old_value = 0, library_point;
	size_t length = (size_t)(rest - text);

	if (*rest == ',')
		size = evaluate_number(rest + 1);
	else
		expect_end(rest);
	if (value.space != HSALITE_SPACE_GLOBAL || (!is_memory && value.size < sizeof(address)))
		refuse("the hardware can only watch global memory, as in `watch *$s[0:1]`");
	if (!size || size > sizeof(old_value))
		refuse("a watchpoint has 1 to 8 bytes, not %" PRIu64 ". Use `watch EXPR, BYTES`",
		       size);
	require(hsalite_debug_read_memory(debugger.session, HSALITE_SPACE_GLOBAL, 0, 0, address,
					  &old_value, size));
	require(hsalite_debug_watch(debugger.session, address, size, HSALITE_WATCH_WRITES,
				    &library_point));

	struct point *point = new_point(text);

	point->text[length] = '\0';
	point->is_watchpoint = true;
	point->library_point = library_point;
	point->address = address;
	point->size = size;
	point->old_value = old_value;
	enlist(point);
	print_point(point);
}

static void print_watched(const char *age, const struct point *point, uint64_t bits)
{
	printf("%s value = %s (0x%" PRIx64 ")\n", age, number_text(bits, point->size, 'd').text,
	       bits);
}

bool announce_changes(void)
{
	bool has_changed = false;

	for (struct point *point = points; point; point = point->next) {
		uint64_t value = 0;

		if (!point->is_watchpoint ||
		    hsalite_debug_read_memory(debugger.session, HSALITE_SPACE_GLOBAL, 0, 0,
					      point->address, &value,
					      point->size) != HSA_STATUS_SUCCESS ||
		    value == point->old_value)
			continue;
		printf("Watchpoint %" PRIu64 ": %s\n", point->number, escape(point->text).text);
		print_watched("Old", point, point->old_value);
		print_watched("New", point, value);
		point->old_value = value;
		point->hits++;
		has_changed = true;
	}
	return has_changed;
}

/* Both */

static void remove_from_library(uint64_t library_point)
{
	if (hsalite_debug_remove(debugger.session, library_point) != HSA_STATUS_SUCCESS)
		tell("%s", hsalite_last_error());
}

static void delete_point(struct point **link)
{
	struct point *point = *link;

	*link = point->next;
	if (point->is_watchpoint)
		remove_from_library(point->library_point);
	for (size_t i = 0; i < point->site_count; i++)
		if (!any_site_at(point->sites[i].address))
			remove_from_library(point->sites[i].library_point);
	free_point(point);
}

void command_delete(const char *text)
{
	uint64_t number;

	while (!*text && points)
		delete_point(&points);
	for (; read_number(&text, &number); text += strspn(text, " \t,")) {
		struct point **link = &points;

		while (*link && (*link)->number != number)
			link = &(*link)->next;
		if (!*link)
			refuse("there is no breakpoint %" PRIu64 ". `info breakpoints` lists them",
			       number);
		delete_point(link);
	}
	expect_end(text);
}

void command_info_breakpoints(const char *text)
{
	expect_end(text);
	if (!points)
		puts("No breakpoints or watchpoints.");
	for (const struct point *point = points; point; point = point->next)
		print_point(point);
}
