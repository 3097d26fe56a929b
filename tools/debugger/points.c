/* Breakpoints and watchpoints as the user counts them. Each may stand for several of debug.h's. */
#include "tools/debugger/debugger.h"

#define UNKNOWN_FRAME UINT32_MAX

/* Where a breakpoint is in one code object. */
struct site {
	uint64_t address, code;
	uint32_t line;	/* that was asked for, or 0 */
	uint32_t frame; /* which of those inlined there the breakpoint means; a wave has to show */
	bool has_trap;
};

struct point {
	struct point *next;
	uint64_t number, hits, hits_to_ignore;
	char *text; /* as it was typed */
	char *commands;
	bool is_disabled, is_temporary, is_silent;

	struct location location;
	struct site *sites;
	size_t site_count;
	struct threads threads;
	char *condition;

	bool is_watchpoint, is_real;
	uint64_t library_point, address, size, old_value;
};

static struct point *points;
static uint64_t last_number;

static struct point *new_point(const char *text)
{
	struct point *point = allocate(1, sizeof(*point));

	point->text = new_text("%s", text);
	return point;
}

static void enlist(struct point *point)
{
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
	free(point->commands);
	free(point->condition);
	free(point);
}

static void disable_point(struct point *point)
{
	if (point->is_watchpoint && !point->is_disabled)
		remove_from_library(point->library_point);
	for (size_t i = 0; i < point->site_count; i++) {
		if (point->sites[i].has_trap)
			trap_drop(point->sites[i].address);
		point->sites[i].has_trap = false;
	}
	point->is_disabled = true;
}

static void delete_point(struct point *point)
{
	struct point **link = &points;

	while (*link != point)
		link = &(*link)->next;
	*link = point->next;
	disable_point(point);
	free_point(point);
}

/* Counts a hit, and returns whether the user is to see it. The first point of a stop names it. */
static bool count_hit(struct point *point, struct hit *hit)
{
	point->hits++;
	if (point->hits_to_ignore) {
		point->hits_to_ignore--;
		return false;
	}
	hit->is_silent = point->is_silent && (hit->is_silent || !hit->number);
	if (!hit->number) {
		hit->number = point->number;
		hit->is_temporary = point->is_temporary;
	}
	if (point->commands) {
		char *before = hit->commands;

		hit->commands = new_text("%s%s", before ?: "", point->commands);
		free(before);
	}
	return true;
}

/* Breakpoints */

static struct site *site_of(const struct point *point, uint64_t address)
{
	for (size_t i = 0; i < point->site_count; i++)
		if (point->sites[i].address == address)
			return &point->sites[i];
	return NULL;
}

static bool set_trap(struct site *site)
{
	site->has_trap = trap_add(site->address);
	if (!site->has_trap)
		tell("%s", hsalite_last_error());
	return site->has_trap;
}

static void add_site(struct point *point, struct site site)
{
	struct place place = place_of(site.address);

	if (site_of(point, site.address))
		return;
	if (point->location.is_exact && is_inside_instruction(&place)) {
		tell(INSIDE_INSTRUCTION, escape(point->text).text);
		return;
	}
	if (!point->is_disabled && !set_trap(&site))
		return;
	point->sites = resize(point->sites, point->site_count + 1, sizeof(site));
	point->sites[point->site_count++] = site;
}

/* Returns how many places the code has for it, usable or not. */
static size_t add_sites(struct point *point, const struct code *code)
{
	uint64_t *addresses;
	uint32_t line;
	size_t count = location_resolve(&point->location, code, &addresses, &line);

	for (size_t i = 0; i < count; i++)
		add_site(point, (struct site){ .address = addresses[i],
					       .code = code->loaded.id,
					       .line = line,
					       .frame = UNKNOWN_FRAME });
	free(addresses);
	return count;
}

void points_add_code(const struct code *code)
{
	for (struct point *point = points; point; point = point->next)
		if (!point->is_watchpoint && point->location.kind != LOCATION_ADDRESS)
			add_sites(point, code);
}

void points_remove_code(const hsalite_debug_code *loaded)
{
	for (struct point *point = points; point; point = point->next) {
		size_t kept = 0;

		for (size_t i = 0; i < point->site_count; i++)
			if (point->sites[i].code != loaded->id)
				point->sites[kept++] = point->sites[i];
		point->site_count = kept;
	}
	traps_forget_code(loaded);
}

static void print_sites(const struct point *point)
{
	if (!point->site_count) {
		printf("%s, pending until its code is loaded", escape(point->text).text);
		return;
	}

	struct place place = place_of(point->sites[0].address);

	if (point->sites[0].line)
		place.line = (hsalite_line){ point->location.name, point->sites[0].line };
	print_place(&place);
	if (point->site_count > 1)
		printf(" (%zu places)", point->site_count);
}

static void print_point(const struct point *point)
{
	const char *kind = point->is_temporary ? "Temporary breakpoint" : "Breakpoint";

	printf("%s %" PRIu64 ": ", point->is_watchpoint ? "Watchpoint" : kind, point->number);
	if (point->is_watchpoint)
		printf("%s, %" PRIu64 " bytes at 0x%" PRIx64, escape(point->text).text, point->size,
		       point->address);
	else
		print_sites(point);
	if (point->threads.thread.is_given || point->threads.block.is_given) {
		fputs(", in ", stdout);
		print_threads(&point->threads);
	}
	if (point->condition)
		printf(", if %s", escape(point->condition).text);
	if (point->is_disabled)
		fputs(", disabled", stdout);
	if (point->hits)
		printf(", hit %" PRIu64 " time%s", point->hits, point->hits == 1 ? "" : "s");
	if (point->hits_to_ignore)
		printf(", ignoring %" PRIu64 " more", point->hits_to_ignore);
	putchar('\n');
}

/* One place will do, as a template's instances may differ. A pending one is judged by its hits. */
static bool suits_sites(const struct point *point, const char *condition)
{
	for (size_t i = 0; i < point->site_count; i++)
		if (hsalite_source_check(debugger.source, point->sites[i].address, condition) ==
		    HSA_STATUS_SUCCESS)
			return true;
	return !point->site_count;
}

static bool begins_condition(const char *text)
{
	return !strncmp(text, "if", strlen("if")) && strchr(" \t(", text[strlen("if")]);
}

/* Where the location ends. A name in quotes may hold any word. */
static const char *find_restrictions(const char *text)
{
	const char *at = *text == '"' || *text == '\'' ? strchr(text + 1, *text) ?: text : text;

	while (*at && !begins_condition(at) && !begins_threads(at))
		at = skip_spaces(at + strcspn(at, " \t"));
	return at;
}

static void set_breakpoint(const char *text, bool is_temporary)
{
	const char *restrictions = find_restrictions(text);
	const char *where = trimmed_copy(text, (size_t)(restrictions - text));
	struct location location = parse_location(where);
	struct threads threads = { 0 };
	const char *rest = parse_threads(restrictions, &threads);
	const char *condition = begins_condition(rest) ? skip_spaces(rest + strlen("if")) : NULL;
	size_t places = 0;

	if (!condition)
		expect_end(rest);
	else if (!*condition)
		refuse("a condition is missing after `if`, as in `break 12 if i == 5`");

	/* This refuses what no later code could supply. */
	if (debugger.has_one_file || location.kind == LOCATION_ADDRESS)
		location_address(&location);

	struct point *point = new_point(*where ? where : "*$pc");

	point->location = location;
	point->threads = threads;
	point->is_temporary = is_temporary;
	for (const struct code *code = all_code; code; code = code->next)
		places += add_sites(point, code);

	bool is_placed = !places || point->site_count;

	if (!is_placed || (condition && !suits_sites(point, condition))) {
		disable_point(point);
		free_point(point);
		refuse("%s", is_placed ? hsalite_source_error() : "no breakpoint was set");
	}
	point->condition = condition ? new_text("%s", condition) : NULL;
	enlist(point);
	print_point(point);
}

void command_break(const char *text)
{
	set_breakpoint(text, false);
}

void command_tbreak(const char *text)
{
	set_breakpoint(text, true);
}

/* A line or a function may begin with an inlined call, and the breakpoint is then its caller's. */
static uint32_t frame_of_site(const struct point *point, struct site *site, uint64_t wave)
{
	if (site->frame != UNKNOWN_FRAME)
		return site->frame;

	hsalite_backtrace backtrace = backtrace_of(wave);
	uint32_t called = called_frame(&backtrace, 0);

	site->frame = point->location.kind == LOCATION_FUNCTION && !point->location.is_exact
			      ? called
			      : users_inlined_frame(&backtrace);
	for (uint32_t i = site->frame; site->line && i <= called; i++)
		if (backtrace.frames[i]->line.number == site->line) {
			site->frame = i;
			break;
		}
	return site->frame;
}

/* A condition that cannot be judged stops the wave, in the lane where that happened. */
static uint64_t lanes_that_stop(const struct point *point, const hsalite_debug_wave *wave,
				uint32_t frame)
{
	uint64_t lanes = wave->exec & lanes_of_threads(wave, &point->threads), met = 0;

	if (!lanes || !point->condition)
		return lanes;
	if (hsalite_source_test(debugger.source, &(hsalite_scope){ wave->id, 0, frame }, lanes,
				point->condition, &met) == HSA_STATUS_SUCCESS)
		return met;
	tell("cannot judge the condition of breakpoint %" PRIu64 ": %s", point->number,
	     hsalite_source_error());
	return met ?: lanes;
}

bool judge_breakpoints(const hsalite_debug_wave *wave, struct hit *hit)
{
	for (struct point *point = points, *next; point; point = next) {
		struct site *site = site_of(point, wave->pc);

		next = point->next;
		if (!site || point->is_disabled)
			continue;

		uint32_t frame = frame_of_site(point, site, wave->id);
		uint64_t lanes = lanes_that_stop(point, wave, frame);
		bool picks_lanes = point->condition || point->threads.thread.is_given;
		bool is_passed =
			!lanes && (picks_lanes || !lanes_of_threads(wave, &point->threads));

		if (is_passed || !count_hit(point, hit))
			continue;
		if (hit->number == point->number)
			hit->frame = frame;
		if (picks_lanes && !hit->lanes)
			hit->lanes = lanes;
		if (point->is_temporary)
			delete_point(point);
	}
	return hit->number;
}

/* Watchpoints */

static struct address watched_address(const hsalite_value *value)
{
	struct address address = value->is_in_memory
					 ? (struct address){ value->space, value->address }
					 : address_in(value);
	hsalite_debug_wave wave;

	if (address.space == HSALITE_SPACE_GENERIC &&
	    !(find_wave(debugger.wave, &wave) &&
	      (address.offset >> 32 == wave.lds_aperture >> 32 ||
	       address.offset >> 32 == wave.scratch_aperture >> 32)))
		address.space = HSALITE_SPACE_GLOBAL;
	if (address.space != HSALITE_SPACE_GLOBAL ||
	    (!value->is_in_memory && value->bytes < sizeof(address.offset) &&
	     address.offset <= UINT32_MAX))
		refuse("the hardware can only watch global memory, as in `watch out[3]` or `watch *$s[0:1]`");
	return address;
}

static void start_watching(struct point *point)
{
	require(hsalite_debug_read_memory(debugger.session, HSALITE_SPACE_GLOBAL, 0, 0,
					  point->address, &point->old_value, point->size));
	require(hsalite_debug_watch(debugger.session, point->address, point->size,
				    HSALITE_WATCH_WRITES, &point->library_point));
}

void command_watch(const char *text)
{
	const char *comma = strrchr(text, ',');
	uint64_t size = comma ? evaluate_number(comma + 1) : 0;
	const char *expression = trimmed_copy(text, comma ? (size_t)(comma - text) : strlen(text));
	hsalite_value value = evaluate(expression);
	struct point watch = { .is_watchpoint = true, .address = watched_address(&value).offset };

	watch.size = comma ? size : value.is_in_memory ? value.bytes : WORD_SIZE;
	if (!watch.size || watch.size > sizeof(watch.old_value))
		refuse("a watchpoint has 1 to 8 bytes, not %" PRIu64 ". Use `watch EXPR, BYTES`",
		       watch.size);
	watch.is_real = value.kind == HSALITE_TYPE_FLOAT && watch.size == value.bytes;
	start_watching(&watch);

	struct point *point = new_point(expression);

	watch.text = point->text;
	*point = watch;
	enlist(point);
	print_point(point);
}

static void print_watched(const char *age, const struct point *point, uint64_t bits)
{
	printf("%s value = %s (0x%" PRIx64 ")\n", age,
	       number_text(bits, point->size, point->is_real ? 'f' : 'd').text, bits);
}

bool announce_changes(struct hit *hit)
{
	for (struct point *point = points; point; point = point->next) {
		uint64_t value = 0;

		if (!point->is_watchpoint || point->is_disabled ||
		    hsalite_debug_read_memory(debugger.session, HSALITE_SPACE_GLOBAL, 0, 0,
					      point->address, &value,
					      point->size) != HSA_STATUS_SUCCESS ||
		    value == point->old_value)
			continue;
		if (count_hit(point, hit) && !point->is_silent) {
			printf("Watchpoint %" PRIu64 ": %s\n", point->number,
			       escape(point->text).text);
			print_watched("Old", point, point->old_value);
			print_watched("New", point, value);
		}
		point->old_value = value;
	}
	return hit->number;
}

/* Both */

static struct point *find_point(uint64_t number)
{
	struct point *point = points;

	while (point && point->number != number)
		point = point->next;
	return point;
}

static struct point *parse_point(const char **text)
{
	uint64_t number;

	if (!read_number(text, &number))
		refuse("a breakpoint's number is missing. `info breakpoints` lists them");
	if (!find_point(number))
		refuse("there is no breakpoint %" PRIu64 ". `info breakpoints` lists them", number);
	*text += strspn(*text, " \t,");
	return find_point(number);
}

static void for_each_named(const char *text, void (*change)(struct point *point))
{
	for (struct point *point = points, *next; !*text && point; point = next) {
		next = point->next;
		change(point);
	}
	while (*text)
		change(parse_point(&text));
}

static void enable_point(struct point *point)
{
	if (!point->is_disabled)
		return;
	if (point->is_watchpoint)
		start_watching(point);
	for (size_t i = 0; i < point->site_count; i++)
		set_trap(&point->sites[i]);
	point->is_disabled = false;
}

void command_delete(const char *text)
{
	for_each_named(text, delete_point);
}

void command_disable(const char *text)
{
	for_each_named(text, disable_point);
}

void command_enable(const char *text)
{
	for_each_named(text, enable_point);
}

void command_ignore(const char *text)
{
	struct point *point = parse_point(&text);
	uint64_t count;

	if (!read_number(&text, &count))
		refuse("ignore takes a breakpoint's number and a count, as in `ignore 1 10`");
	expect_end(text);
	point->hits_to_ignore = count;
	print_point(point);
}

void command_condition(const char *text)
{
	struct point *point = parse_point(&text);

	if (point->is_watchpoint)
		refuse("a watchpoint takes no condition. Use `break` with one, after the store");
	if (*text && !suits_sites(point, text))
		refuse("%s", hsalite_source_error());
	free(point->condition);
	point->condition = *text ? new_text("%s", text) : NULL;
	print_point(point);
}

void command_commands(const char *text)
{
	uint64_t number = last_number;
	bool is_well_formed = !*text || (read_number(&text, &number) && !*text);
	struct point *point = is_well_formed ? find_point(number) : NULL;
	bool is_typed = line_origin() == FROM_INPUT && is_interactive();

	if (point && is_typed)
		printf("Type the commands for breakpoint %" PRIu64 ", and then `end`.\n", number);

	/* A script's lines are taken in any case, or they would be obeyed now. */
	char *commands = point || !is_typed ? read_block() : NULL;

	if (!point) {
		free(commands);
		refuse("commands takes the number of one breakpoint. `info breakpoints` lists them");
	}
	point->is_silent = !strncasecmp(commands, "silent\n", strlen("silent\n"));
	free(point->commands);
	point->commands = new_text("%s", commands + (point->is_silent ? strlen("silent\n") : 0));
	free(commands);
}

void command_info_breakpoints(const char *text)
{
	expect_end(text);
	if (!points)
		puts("No breakpoints or watchpoints.");
	for (const struct point *point = points; point; point = point->next) {
		print_point(point);
		if (point->is_silent)
			puts("        silent");
		for (const char *line = point->commands; line && *line;
		     line = strchr(line, '\n') + 1)
			printf("        %s\n", escape_bytes(line, strcspn(line, "\n")).text);
	}
}
