/* The loaded code objects: from an address to a function and a line, and back. */
#include <ctype.h>

#include "tools/code/names.h"
#include "tools/debugger/debugger.h"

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
	code->source = source_open(loaded->file, loaded->file_size);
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
	source_close(code->source);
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
	struct place place = { .address = address, .code = all_code };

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
	if (!source_line_at(place.code->source, in_file, &place.line))
		place.line.number = 0;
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

void print_place(const struct place *place)
{
	print_symbol(place);
	if (place->line.number)
		printf(" at %s:%u", escape(basename(place->line.path)).text, place->line.number);
}

/* Locations */

static bool is_number(const char *text, uint64_t *number)
{
	text = skip_spaces(text);
	return read_number(&text, number) && !*text;
}

/* gdb's users put a C++ name or a path with spaces into quotes. */
static void set_name(struct location *location, const char *text, size_t length)
{
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	if (length >= 2 && strchr("'\"", text[0]) && text[length - 1] == text[0]) {
		text++;
		length -= 2;
	}
	if (!length || length >= sizeof(location->name))
		refuse("a name has from 1 to %zu bytes. See `help break`",
		       sizeof(location->name) - 1);
	memcpy(location->name, text, length);
}

struct location parse_location(const char *text)
{
	struct location location = { .kind = LOCATION_LINE };
	const char *colon = strrchr(text, ':'), *plus = strrchr(text, '+');

	if (!*text || *text == '*' || *text == '$' || !strncasecmp(text, "0x", 2)) {
		location.kind = LOCATION_ADDRESS;
		location.number =
			*text ? evaluate_number(text + (*text == '*')) : selected_wave().pc;
	} else if (is_number(text, &location.number)) {
		const char *file = current_source_file();

		set_name(&location, file, strlen(file));
	} else if (colon && is_number(colon + 1, &location.number)) {
		set_name(&location, text, (size_t)(colon - text));
	} else {
		bool has_offset = plus && is_number(plus + 1, &location.number);

		location.kind = LOCATION_FUNCTION;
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
	for (size_t i = 0; i < code->function_count; i++)
		if (location->number < code->functions[i].size &&
		    function_is_called(&code->functions[i], location->name))
			(*addresses)[count++] = code->functions[i].address + location->number;
	return count;
}

size_t location_resolve(const struct location *location, const struct code *code,
			uint64_t **addresses)
{
	unsigned line = (unsigned)location->number;
	size_t count;

	*addresses = NULL;
	if (location->kind == LOCATION_ADDRESS) {
		*addresses = allocate(1, sizeof(**addresses));
		**addresses = location->number;
		return place_of(location->number).code == code;
	}
	if (location->kind == LOCATION_FUNCTION)
		count = resolve_function(location, code, addresses);
	else
		count = source_find_line(code->source, location->name, &line, addresses);
	for (size_t i = 0; i < count; i++)
		(*addresses)[i] += code->loaded.load_delta;
	return count;
}

uint64_t location_address(const struct location *location)
{
	bool has_lines = false;

	for (const struct code *code = all_code; code; code = code->next) {
		uint64_t *addresses;
		uint64_t first = location_resolve(location, code, &addresses) ? addresses[0] : 0;

		free(addresses);
		if (first)
			return first;
		has_lines |= code->source != NULL;
	}
	if (!all_code)
		refuse("no GPU code is loaded yet. Set a breakpoint by name, and `run` to it");
	if (location->kind == LOCATION_ADDRESS)
		refuse("no code is loaded at 0x%" PRIx64, location->number);
	if (location->kind == LOCATION_FUNCTION)
		refuse("there is no function \"%s\"%s. `hsalite inspect --disassemble` shows them",
		       escape(location->name).text, location->number ? " that is so long" : "");
	if (!has_lines)
		refuse("the code has no source lines. %s", source_advice);
	refuse("no code comes from line %" PRIu64 " of \"%s\", or from a later one",
	       location->number, escape(location->name).text);
}
