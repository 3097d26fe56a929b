/* The loaded code objects: from an address to a function and a line, and back. */
#include "tools/code/names.h"
#include "tools/debugger/debugger.h"

#define NEARBY_BYTES 2048

struct code *all_code;

struct code *code_add(const hsalite_debug_code *loaded)
{
	struct loader_error error;
	const struct code_object *object =
		code_object_open(loaded->file, loaded->file_size, &error);

	if (!object) {
		tell("cannot read %s, so its code has no names: %s", escape(loaded->uri).text,
		     error.message);
		return NULL;
	}

	struct code *code = allocate(1, sizeof(*code));

	*code = (struct code){ .next = all_code, .loaded = *loaded, .object = object };
	if (debugger.has_one_file)
		names_screen(&object, 1);
	code->functions = list_functions(object, &code->function_count);
	code->lines = hsalite_source_lines(debugger.source, loaded->id);
	all_code = code;
	return code;
}

void code_remove(uint64_t id)
{
	struct code **link = &all_code;

	while (*link && (*link)->loaded.id != id)
		link = &(*link)->next;

	struct code *code = *link;

	if (!code)
		return;
	*link = code->next;
	for (size_t i = 0; i < code->function_count; i++)
		free(code->functions[i].name);
	free(code->functions);
	code_object_close(code->object);
	free(code);
}

bool function_is_called(const struct function *function, const char *name)
{
	char *demangled = demangle(function->name);
	bool fits = !strcmp(function->name, name) || (demangled && name_fits(name, demangled));

	free(demangled);
	return fits;
}

/* Places */

struct place place_of(uint64_t address)
{
	struct place place = { .address = address, .code = all_code, .line.path = "" };

	while (place.code && address - place.code->loaded.address >= place.code->loaded.length)
		place.code = place.code->next;
	if (!place.code)
		return place;

	uint64_t in_file = address - place.code->loaded.load_delta;

	for (size_t i = 0; i < place.code->function_count && !place.function; i++) {
		const struct function *function = &place.code->functions[i];

		if (in_file - function->address < function->size) {
			place.function = function;
			place.offset = in_file - function->address;
		}
	}
	place.line = hsalite_lines_at(place.code->lines, in_file);
	return place;
}

void print_symbol(const struct place *place)
{
	if (!place->function) {
		printf("0x%" PRIx64, place->address);
		return;
	}

	char *demangled = demangle(place->function->name);

	print_escaped(stdout, demangled ? demangled : place->function->name);
	if (place->offset)
		printf("+0x%" PRIx64, place->offset);
	free(demangled);
}

hsalite_line line_near(const struct place *place)
{
	hsalite_line line = place->line;

	for (uint64_t back = WORD_SIZE;
	     !line.number && back <= place->offset && back <= NEARBY_BYTES; back += WORD_SIZE)
		line = hsalite_lines_at(place->code->lines,
					place->address - back - place->code->loaded.load_delta);
	return line;
}

void print_line_name(const struct place *place)
{
	hsalite_line line = line_near(place);

	if (line.number)
		printf(" %s %s:%u", place->line.number ? "at" : "near",
		       escape(basename(line.path)).text, line.number);
}

void print_place(const struct place *place)
{
	print_symbol(place);
	print_line_name(place);
}

uint64_t body_of(const struct code *code, uint64_t entry)
{
	uint64_t delta = code->loaded.load_delta;

	return hsalite_lines_skip_prologue(code->lines, entry - delta) + delta;
}

/* Locations */

static bool is_number(const char *text, uint64_t *number)
{
	text = skip_spaces(text);
	return read_number(&text, number) && !*text;
}

static void set_name(struct location *location, const char *text, size_t length)
{
	copy_name(location->name, text, length, "break");
}

struct location parse_location(const char *text)
{
	struct location location = { .kind = LOCATION_LINE };
	const char *colon = strrchr(text, ':'), *plus = strrchr(text, '+');

	if (!*text || *text == '*' || *text == '$' || !strncasecmp(text, "0x", 2)) {
		location.kind = LOCATION_ADDRESS;
		location.is_exact = true;
		location.number = *text ? evaluate_number(text + (*text == '*')) : selected_pc();
	} else if (is_number(text, &location.number)) {
		const char *file = current_source_file();

		set_name(&location, file, strlen(file));
	} else if (colon && is_number(colon + 1, &location.number)) {
		set_name(&location, text, (size_t)(colon - text));
	} else {
		bool has_offset = plus && is_number(plus + 1, &location.number);

		location.kind = LOCATION_FUNCTION;
		location.is_exact = has_offset;
		location.number = has_offset ? location.number : 0;
		set_name(&location, text, has_offset ? (size_t)(plus - text) : strlen(text));
	}
	if (location.kind == LOCATION_LINE && (!location.number || location.number > INT_MAX))
		refuse("lines count from 1 to %d", INT_MAX);
	return location;
}

static size_t resolve_function(const struct location *location, const struct code *code,
			       uint64_t **addresses)
{
	size_t count = 0;

	*addresses = allocate(code->function_count, sizeof(**addresses));
	for (size_t i = 0; i < code->function_count; i++) {
		uint64_t entry = code->functions[i].address + code->loaded.load_delta;

		if (location->number < code->functions[i].size &&
		    function_is_called(&code->functions[i], location->name))
			(*addresses)[count++] = location->is_exact ? entry + location->number
								   : body_of(code, entry);
	}
	return count;
}

static size_t resolve_line(const struct location *location, const struct code *code,
			   uint64_t **addresses, uint32_t *line)
{
	const uint64_t *found;
	size_t count;

	*line = (uint32_t)location->number;
	if (hsalite_lines_find(code->lines, location->name, line, &found, &count) !=
	    HSA_STATUS_SUCCESS) {
		tell("%s", hsalite_source_error());
		count = 0;
	}
	*addresses = allocate(count, sizeof(**addresses));
	for (size_t i = 0; i < count; i++)
		(*addresses)[i] = found[i] + code->loaded.load_delta;
	return count;
}

size_t location_resolve(const struct location *location, const struct code *code,
			uint64_t **addresses, uint32_t *line)
{
	uint32_t unwanted;

	line = line ?: &unwanted;
	*line = 0;
	if (location->kind == LOCATION_LINE)
		return resolve_line(location, code, addresses, line);
	if (location->kind == LOCATION_FUNCTION)
		return resolve_function(location, code, addresses);
	*addresses = allocate(1, sizeof(**addresses));
	**addresses = location->number;
	return place_of(location->number).code == code;
}

uint64_t location_address(const struct location *location)
{
	bool has_lines = false;

	for (const struct code *code = all_code; code; code = code->next) {
		uint64_t *addresses;
		uint64_t first =
			location_resolve(location, code, &addresses, NULL) ? addresses[0] : 0;

		free(addresses);
		if (first)
			return first;
		has_lines |= code->lines != NULL;
	}
	if (!all_code)
		refuse("no GPU code is loaded yet. Set a breakpoint by name, and `run` to it");
	if (location->kind == LOCATION_ADDRESS)
		refuse("no code is loaded at 0x%" PRIx64, location->number);
	if (location->kind == LOCATION_FUNCTION)
		refuse("there is no function \"%s\"%s. `hsalite inspect --disassemble` shows them",
		       escape(location->name).text, location->number ? " that is so long" : "");
	if (!has_lines)
		refuse("the code has no source lines. " LINES_ADVICE);
	refuse("no code comes from line %" PRIu64 " of \"%s\", or from a later one",
	       location->number, escape(location->name).text);
}
