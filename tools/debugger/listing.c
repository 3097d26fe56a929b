/* Shows code: lines of source, and instructions. */
#include <errno.h>
#include <sys/stat.h>

#include "tools/debugger/debugger.h"

#define LISTED_LINES 10

/* Source */

/* Where a bare `list` begins; line 0 before there is a file. It outlasts the code. */
static struct {
	char path[PATH_MAX];
	uint32_t number;
} listed;

/* Unlike print_escaped(), it leaves tabs and backslashes as the programmer wrote them. */
static void print_source_text(const char *text, size_t length)
{
	while (length && (text[length - 1] == '\n' || text[length - 1] == '\r'))
		length--;
	for (size_t i = 0; i < length; i++)
		if (text[i] == '\t' || text[i] == '\\')
			putchar(text[i]);
		else
			fputs(escape_bytes(text + i, 1).text, stdout);
}

/* The path is the code object's word, and a pipe or a device might never end. */
static FILE *open_source(const char *path)
{
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
		errno = EINVAL;
		return NULL;
	}
	return fopen(path, "re");
}

/* Returns how many lines there were to print, or -1 with errno set. */
static int print_lines(hsalite_line first, int most)
{
	FILE *file = open_source(first.path);
	char *text = NULL;
	size_t capacity = 0;
	ssize_t length;
	int count = 0;

	if (!file)
		return -1;
	for (unsigned number = 1; count < most && (length = getline(&text, &capacity, file)) >= 0;
	     number++) {
		if (number < first.number)
			continue;
		printf("%u\t", number);
		print_source_text(text, (size_t)length);
		putchar('\n');
		count++;
	}
	free(text);
	fclose(file);
	return count;
}

static void list_around(hsalite_line line)
{
	snprintf(listed.path, sizeof(listed.path), "%s", line.path);
	listed.number = line.number > LISTED_LINES / 2 ? line.number - LISTED_LINES / 2 : 1;
}

void show_source_line(hsalite_line line)
{
	if (!line.number)
		return;
	print_lines(line, 1);
	list_around(line);
}

const char *current_source_file(void)
{
	for (const struct code *code = all_code; code && !listed.number; code = code->next)
		for (size_t i = 0; i < code->function_count && !listed.number; i++) {
			hsalite_line line =
				hsalite_lines_at(code->lines, code->functions[i].address);

			if (code->functions[i].kernel && line.number)
				list_around(line);
		}
	if (!listed.number && !all_code)
		refuse("no GPU code is loaded yet. Set a breakpoint at FILE:LINE, and `run` to it");
	if (!listed.number)
		refuse("the code has no source lines. " LINES_ADVICE);
	return listed.path;
}

static hsalite_line line_of(const struct location *location)
{
	struct location in_code = *location;

	/* A line without code can be listed too, so any line will do to find the file. */
	if (location->kind == LOCATION_LINE)
		in_code.number = 1;
	in_code.is_exact = true; /* a function is listed from its top */

	hsalite_line line = place_of(location_address(&in_code)).line;

	if (!line.number)
		refuse("that code has no source line. " LINES_ADVICE);
	if (location->kind == LOCATION_LINE)
		line.number = (unsigned)location->number;
	return line;
}

void command_list(const char *text)
{
	if (*text) {
		struct location location = parse_location(text);

		list_around(line_of(&location));
	}

	const char *path = current_source_file();
	int count = print_lines((hsalite_line){ path, listed.number }, LISTED_LINES);

	if (count < 0)
		refuse("cannot read %s: %s. Put the source where it was compiled",
		       escape(path).text, strerror(errno));
	if (count == 0)
		refuse("%s ends before line %u", escape(path).text, listed.number);
	listed.number += (unsigned)count;
}

/* Instructions */

static struct instruction decode_at(const struct place *place, size_t offset)
{
	const struct code *code = place->code;

	return disassemble(
		code->object, place->function, offset,
		wavefront_size_of(place->function, code->functions, code->function_count));
}

size_t show_instruction(const struct place *place)
{
	hsalite_debug_wave wave = { .size = sizeof(wave) };

	if (!place->function || place->offset + WORD_SIZE > place->function->size ||
	    !disassembler_load())
		return 0;

	struct instruction instruction = decode_at(place, place->offset);
	bool is_next = debugger.wave &&
		       hsalite_debug_find_wave(debugger.session, debugger.wave, &wave) ==
			       HSA_STATUS_SUCCESS &&
		       wave.pc == place->address;

	printf("%s 0x%" PRIx64 " <+0x%" PRIx64 ">:\t%s\n", is_next ? "=>" : "  ", place->address,
	       place->offset, escape(instruction.text).text);
	return instruction.size;
}

bool is_inside_instruction(const struct place *place)
{
	size_t offset = 0;

	if (!place->function || !place->offset || !disassembler_load())
		return false;
	while (offset < place->offset && offset + WORD_SIZE <= place->function->size)
		offset += decode_at(place, offset).size;
	return offset != place->offset;
}

void command_disassemble(const char *text)
{
	struct location location = parse_location(text);
	struct place start = place_of(location_address(&location));
	unsigned shown_line = 0;

	if (!disassembler_load())
		refuse(NO_DISASSEMBLER);
	if (!start.function)
		refuse("0x%" PRIx64 " is in no function", start.address);
	start = place_of(start.address - start.offset);
	print_symbol(&start);
	puts(":");
	for (size_t offset = 0, size = 1; size && offset < start.function->size; offset += size) {
		struct place place = place_of(start.address + offset);

		if (take_interrupt())
			refuse("interrupted");
		if (place.line.number && place.line.number != shown_line) {
			print_lines(place.line, 1);
			shown_line = place.line.number;
		}
		size = show_instruction(&place);
	}
}
