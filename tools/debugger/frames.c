/* The selected wave's frames: backtrace, frame, up, down, and each one's variables. */
#include "tools/debugger/debugger.h"

hsalite_backtrace backtrace_of(uint64_t wave)
{
	static const hsalite_frame unknown = { .function = "",
					       .line.path = "",
					       .is_toolchain = true };
	static const hsalite_frame *const unknown_frames[] = { &unknown };
	hsalite_backtrace backtrace = { .size = sizeof(backtrace) };

	/* A stop has to be reported all the same. */
	if (hsalite_source_backtrace(debugger.source, wave, &backtrace) != HSA_STATUS_SUCCESS)
		return (hsalite_backtrace){ .count = 1,
					    .frames = unknown_frames,
					    .cut_short = hsalite_source_error() };
	return backtrace;
}

uint32_t called_frame(const hsalite_backtrace *backtrace, uint32_t frame)
{
	while (frame + 1 < backtrace->count && backtrace->frames[frame]->inlined_copy)
		frame++;
	return frame;
}

uint32_t users_inlined_frame(const hsalite_backtrace *backtrace)
{
	uint32_t called = called_frame(backtrace, 0), frame = 0;

	while (frame < called && backtrace->frames[frame]->is_toolchain)
		frame++;
	return frame;
}

hsalite_backtrace selected_backtrace(void)
{
	hsalite_backtrace backtrace = backtrace_of(selected_wave().id);

	/* The user may have changed the PC or the stack. */
	if (debugger.frame >= backtrace.count)
		debugger.frame = backtrace.count - 1;
	return backtrace;
}

uint64_t selected_pc(void)
{
	hsalite_backtrace backtrace = selected_backtrace();

	return debugger.frame ? backtrace.frames[debugger.frame]->pc : selected_wave().pc;
}

static bool find_variable(uint32_t frame, uint32_t index, hsalite_value *value)
{
	const hsalite_scope scope = { debugger.wave, debugger.lane, frame };

	*value = (hsalite_value){ .size = sizeof(*value) };
	return hsalite_source_variable_at(debugger.source, &scope, index, '\0', value) ==
	       HSA_STATUS_SUCCESS;
}

static void print_arguments(uint32_t frame)
{
	hsalite_value value;

	fputs(" (", stdout);
	for (uint32_t i = 0; find_variable(frame, i, &value) && value.is_argument; i++) {
		bool is_long =
			value.kind == HSALITE_TYPE_STRUCT || value.kind == HSALITE_TYPE_ARRAY;

		printf("%s%s=%s", i ? ", " : "", escape(value.name).text,
		       is_long ? "..." : value.text);
	}
	putchar(')');
}

void print_frame(const hsalite_backtrace *backtrace, uint32_t index)
{
	const hsalite_frame *frame = backtrace->frames[index];
	struct place place = place_of(frame->pc);

	place.line = frame->line;
	printf("#%-2u ", index);
	if (*frame->function && (frame->inlined_copy || line_near(&place).number)) {
		print_escaped(stdout, frame->function);
		print_arguments(index);
	} else {
		print_symbol(&place);
	}
	print_line_name(&place);
	puts(frame->inlined_copy ? ", inlined" : "");
}

void show_frame(const hsalite_backtrace *backtrace)
{
	print_frame(backtrace, debugger.frame);
	show_source_line(backtrace->frames[debugger.frame]->line);
}

static uint32_t print_variables(uint32_t frame, bool wants_arguments, const char *indent)
{
	hsalite_value value;
	uint32_t count = 0;

	for (uint32_t i = 0; find_variable(frame, i, &value); i++)
		if (value.is_argument == wants_arguments) {
			printf("%s%s = %s\n", indent, escape(value.name).text, value.text);
			count++;
		}
	return count;
}

static void list_variables(const char *text, bool wants_arguments)
{
	hsalite_backtrace backtrace = selected_backtrace();
	const struct code *code = place_of(backtrace.frames[debugger.frame]->pc).code;

	expect_end(text);
	if (!code || !code->lines)
		refuse("the code does not describe its variables. Compile the kernel with -O0 -g");
	if (!print_variables(debugger.frame, wants_arguments, ""))
		puts(wants_arguments ? "No arguments." : "No locals.");
}

void command_info_args(const char *text)
{
	list_variables(text, true);
}

void command_info_locals(const char *text)
{
	list_variables(text, false);
}

void command_backtrace(const char *text)
{
	bool is_full =
		!strncmp(text, "full", strlen("full")) && strchr(" \t", text[strlen("full")]);

	text = is_full ? skip_spaces(text + strlen("full")) : text;

	uint64_t most = parse_count(text, UINT32_MAX);
	hsalite_backtrace backtrace = selected_backtrace();

	for (uint32_t i = 0; i < backtrace.count && i < most; i++) {
		if (take_interrupt())
			refuse("interrupted");
		print_frame(&backtrace, i);
		if (is_full)
			print_variables(i, false, "        ");
	}
	if (most < backtrace.count) {
		printf("(%u frames in all)\n", backtrace.count);
	} else if (backtrace.cut_short) {
		fputs("The backtrace ends here: ", stdout);
		print_escaped(stdout, backtrace.cut_short);
		putchar('\n');
	}
}

void command_frame(const char *text)
{
	uint64_t frame = *text ? evaluate_number(text) : 0;
	hsalite_backtrace backtrace = selected_backtrace();

	if (frame >= backtrace.count)
		refuse("the wave has frames 0 to %u. `backtrace` lists them", backtrace.count - 1);
	if (*text)
		debugger.frame = (uint32_t)frame;
	show_frame(&backtrace);
}

void command_up(const char *text)
{
	uint64_t count = parse_count(text, 1);
	hsalite_backtrace backtrace = selected_backtrace();
	uint32_t room = backtrace.count - 1 - debugger.frame;

	if (!room)
		refuse("the outermost frame is selected. `backtrace` lists them all");
	debugger.frame += count < room ? (uint32_t)count : room;
	show_frame(&backtrace);
}

void command_down(const char *text)
{
	uint64_t count = parse_count(text, 1);
	hsalite_backtrace backtrace = selected_backtrace();

	if (!debugger.frame)
		refuse("the innermost frame is selected. `backtrace` lists them all");
	debugger.frame -= count < debugger.frame ? (uint32_t)count : debugger.frame;
	show_frame(&backtrace);
}
