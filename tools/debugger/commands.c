/* The prompt: the table of commands, their abbreviations, and what an empty line repeats. */
#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>

#include "tools/debugger/debugger.h"

struct verb {
	const char *name;	  /* NULL ends a table */
	const char *abbreviation; /* one that other names begin with too */
	void (*obey)(const char *text);
	enum {
		ONCE,
		AGAIN,
		ONWARD
	} repeats; /* with the same arguments, or with none */
	enum {
		ANYWHERE,
		LIVE
	} works; /* on a core file too, or only in a program */
	const char *usage, *summary, *details;
};

static jmp_buf back_to_prompt;
static bool has_refused; /* a script's command */

void refuse(const char *format, ...)
{
	char message[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	tell_at_script_line(message);
	has_refused |= !is_interactive() || line_origin() == FROM_FILE;
	scripts_abandon();
	longjmp(back_to_prompt, 1);
}

void require(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS)
		refuse("%s", hsalite_last_error());
}

void require_source(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS)
		refuse("%s", hsalite_source_error());
}

const char *trimmed_copy(const char *text, size_t length)
{
	static char *copy;

	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	copy = resize(copy, length + 1, 1);
	copy[length] = '\0';
	return memcpy(copy, text, length);
}

void copy_name(char name[PATH_MAX], const char *text, size_t length, const char *command)
{
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	if (length >= 2 && strchr("'\"", text[0]) && text[length - 1] == text[0]) {
		text++;
		length -= 2;
	}
	if (!length || length >= PATH_MAX)
		refuse("a name has from 1 to %d bytes. See `help %s`", PATH_MAX - 1, command);
	memcpy(name, text, length);
	name[length] = '\0';
}

void expect_end(const char *text)
{
	if (*skip_spaces(text))
		refuse("cannot make sense of \"%s\" there. `help` shows what each command takes",
		       escape(skip_spaces(text)).text);
}

/* Moves past the word. */
static const struct verb *find_verb(const struct verb *table, const char *kind, const char **text)
{
	const char *word = *text;
	const struct verb *found = NULL;
	size_t length = 0, matches = 0;
	char names[128] = "";

	while (isalnum((unsigned char)word[length]))
		length++;
	*text = skip_spaces(word + length);
	for (const struct verb *verb = table; length && verb->name; verb++) {
		const char *brief = verb->abbreviation ? verb->abbreviation : "";

		if (strlen(brief) == length && !strncasecmp(word, brief, length))
			return verb;
		if (strncasecmp(word, verb->name, length) != 0)
			continue;
		if (!verb->name[length])
			return verb;
		found = verb;
		snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s%s",
			 matches++ ? " or " : "", verb->name);
	}
	if (matches > 1)
		refuse("\"%.*s\" could be %s. Type more of it", (int)length, word, names);
	if (!found)
		refuse("there is no %s \"%s\". `help` lists them", kind,
		       escape_bytes(word, length ? length : strlen(word)).text);
	return found;
}

static void command_run(const char *text)
{
	if (*text)
		refuse("run takes no arguments. They go on the command line of `hsalite debug`");
	if (debugger.has_run)
		refuse("the program has started already. `continue` goes on with it");
	debugger.has_run = true;
	debugger.is_at_prompt = false;
}

static void command_continue(const char *text)
{
	expect_end(text);
	if (!debugger.has_run)
		refuse("the program has not started. Type `run`");
	if (line_origin() != FROM_BREAKPOINT)
		puts("Continuing.");
	debugger.is_at_prompt = false;
}

/* No exit handler runs: one might wait for a kernel that is stopped. The driver ends the waves. */
_Noreturn static void command_quit(const char *text)
{
	expect_end(text);
	if (debugger.has_run && !debugger.is_core)
		puts("[The program is ended where it stands]");
	fflush(stdout);
	_exit(has_refused ? EXIT_FAILED : EXIT_DONE);
}

static void command_info(const char *text)
{
	static const struct verb topics[] = {
		{ .name = "args", .obey = command_info_args },
		{ .name = "breakpoints", .obey = command_info_breakpoints },
		{ .name = "display", .obey = command_info_display },
		{ .name = "frame", .obey = command_frame },
		{ .name = "locals", .obey = command_info_locals },
		{ .name = "registers", .obey = command_info_registers },
		{ .name = "threads", .obey = command_info_waves },
		{ .name = "watchpoints", .obey = command_info_breakpoints },
		{ .name = "waves", .abbreviation = "w", .obey = command_info_waves },
		{ 0 },
	};

	if (!*text)
		refuse("info needs a topic: args, locals, waves, registers, breakpoints or display");

	const struct verb *topic = find_verb(topics, "topic", &text);

	topic->obey(text);
}

static void command_help(const char *text);

#define LOCATIONS                                                                                    \
	"A LOCATION is FUNCTION, FUNCTION+OFFSET, FILE:LINE, LINE or *ADDRESS. A function has its\n" \
	"linker's name or a part of its C++ name. Lines need code that was built with -g.\n"

static const char locations[] = LOCATIONS;

static const char breakpoints[] = LOCATIONS
	"These may follow it, with the condition last:\n"
	"  block X[,Y[,Z]]    only in that block\n"
	"  thread X[,Y[,Z]]   only in that thread of a block\n"
	"  if EXPR            only if it holds in an active lane, which is then selected\n";

static const char expressions[] =
	"An EXPR is one of C, without calls. Variables need -g, and most of them -O0. Also:\n"
	"  threadIdx.x  blockIdx    with blockDim and gridDim\n"
	"  *p@8                     that many elements\n"
	"  $s4  $v0  $a0  $ttmp6    registers; also $pc $exec $vcc $scc $m0 $status $mode $trapsts\n"
	"  $state_priv  $trap_ctrl  gfx12's in place of $trapsts; also $excp_flag_priv $excp_flag_user\n"
	"  $s[4:5]  $v[0:1]         a pair of them, as 64 bits\n"
	"  $v0[3]  $lane            a register in one lane; each lane's number\n"
	"  *NUMBER                  4 bytes of memory at that address\n"
	"  lds#EXPR  scratch#EXPR   an address in the group's LDS, or in the lane's scratch\n"
	"A format F is x (hex), d (signed), u (unsigned), f (floating point) or t (binary).\n"
	"A variable is the selected lane's. /l takes every active lane, as $v0 or $lane does.\n";

static const char steps[] =
	"Other waves that have stopped stay, unless this one waits for them at a barrier. After a\n"
	"condition, `lane` or `thread` has chosen a lane, lines that it does not run are passed.\n";

static const struct verb verbs[] = {
	{ "break", "b", command_break, ONCE, LIVE, "[LOCATION] [if EXPR]",
	  "stop each wave that gets there, also in code loaded later", breakpoints },
	{ "tbreak", NULL, command_tbreak, ONCE, LIVE, "[LOCATION] [if EXPR]", "the same, only once",
	  breakpoints },
	{ "watch", NULL, command_watch, ONCE, LIVE, "EXPR[, BYTES]",
	  "stop when a wave changes up to 8 bytes of global memory", expressions },
	{ "condition", NULL, command_condition, ONCE, LIVE, "N [EXPR]",
	  "change or remove a breakpoint's condition", expressions },
	{ "ignore", NULL, command_ignore, ONCE, LIVE, "N COUNT", "let that many waves pass it",
	  "" },
	{ "commands", NULL, command_commands, ONCE, LIVE, "[N]",
	  "obey the lines up to `end` at each of its stops",
	  "A first line `silent` hides the stop. `continue` goes on, and ends the list.\n" },
	{ "disable", NULL, command_disable, ONCE, LIVE, "[N]...",
	  "turn those breakpoints and watchpoints off, or all", "" },
	{ "enable", NULL, command_enable, ONCE, LIVE, "[N]...", "turn them on again", "" },
	{ "delete", "d", command_delete, ONCE, LIVE, "[N]...", "remove them", "" },
	{ "run", "r", command_run, ONCE, LIVE, "", "start the program; Ctrl-C stops its kernels",
	  "" },
	{ "continue", "c", command_continue, AGAIN, LIVE, "", "go on until the next stop", "" },
	{ "next", "n", command_next, AGAIN, LIVE, "[N]",
	  "run the selected wave to another source line, N times", steps },
	{ "step", "s", command_step, AGAIN, LIVE, "[N]", "the same, but into your functions",
	  steps },
	{ "until", "u", command_until, AGAIN, LIVE, "[LOCATION]",
	  "run it to a later line, past a loop; or to there", steps },
	{ "finish", NULL, command_finish, AGAIN, LIVE, "",
	  "run it until the selected frame returns", steps },
	{ "stepi", "si", command_stepi, AGAIN, LIVE, "[N]", "run N of its instructions", "" },
	{ "nexti", "ni", command_nexti, AGAIN, LIVE, "[N]", "the same, counting a call as one",
	  "" },
	{ "backtrace", "bt", command_backtrace, ONCE, ANYWHERE, "[full] [N]",
	  "show its frames; in full, with their locals", "" },
	{ "frame", "f", command_frame, ONCE, ANYWHERE, "[N]", "select a frame, and show it", "" },
	{ "up", NULL, command_up, AGAIN, ANYWHERE, "[N]", "select its caller", "" },
	{ "down", NULL, command_down, AGAIN, ANYWHERE, "[N]", "select what it has called", "" },
	{ "info", "i", command_info, ONCE, ANYWHERE, "TOPIC",
	  "show args, locals, waves, registers, breakpoints or display",
	  "`info registers` shows the scalar ones. It also takes `all`, or names such as `v0 exec`.\n" },
	{ "wave", "w", command_wave, ONCE, ANYWHERE, "[N]", "select a wave, and show where it is",
	  "" },
	{ "lane", NULL, command_lane, ONCE, ANYWHERE, "[N]",
	  "select the lane whose variables are meant", "" },
	{ "thread", "t", command_thread, ONCE, ANYWHERE, "[X,Y,Z] [block X,Y,Z]",
	  "select the wave and the lane of a thread",
	  "Y and Z may be left out. The block is the selected wave's, unless one is named.\n" },
	{ "print", "p", command_print, AGAIN, ANYWHERE, "[/Fl] EXPR",
	  "show a value in the selected lane; with /l, in all", expressions },
	{ "whatis", NULL, command_whatis, ONCE, ANYWHERE, "EXPR", "show its type", expressions },
	{ "display", NULL, command_display, ONCE, ANYWHERE, "[/Fl] [EXPR]",
	  "print it at every stop", expressions },
	{ "undisplay", NULL, command_undisplay, ONCE, ANYWHERE, "[N]...",
	  "remove those displays, or all", "" },
	{ "set", NULL, command_set, ONCE, LIVE, "[/l] [var] EXPR = EXPR",
	  "change a variable, memory or a register", expressions },
	{ "x", NULL, command_examine, ONWARD, ANYWHERE, "[/NFU] EXPR",
	  "show N units (b, h, w or g) of memory; /Ni shows code", expressions },
	{ "disassemble", NULL, command_disassemble, ONCE, ANYWHERE, "[LOCATION]",
	  "show a function's instructions", locations },
	{ "list", "l", command_list, ONWARD, ANYWHERE, "[LOCATION]", "show ten lines of source",
	  locations },
	{ "source", NULL, command_source, ONCE, ANYWHERE, "FILE", "obey the commands in a file",
	  "A command that is refused ends the file.\n" },
	{ "help", "h", command_help, ONCE, ANYWHERE, "[COMMAND]",
	  "show this list, or more on one command", "" },
	{ "quit", "q", command_quit, ONCE, ANYWHERE, "", "end the program and the debugger", "" },
	{ 0 },
};

static void print_summary(const struct verb *verb)
{
	printf("%s %-*s%s\n", verb->name, 29 - (int)strlen(verb->name), verb->usage, verb->summary);
}

static void command_help(const char *text)
{
	if (*text) {
		const struct verb *verb = find_verb(verbs, "command", &text);

		print_summary(verb);
		fputs(verb->details, stdout);
		return;
	}
	for (const struct verb *verb = verbs; verb->name; verb++)
		print_summary(verb);
	puts("\nCommands can be shortened. On a terminal, an empty line repeats the last one.\n"
	     "`help break` explains a LOCATION, and `help print` an EXPR.");
}

/* What a gdb user types that has no equal here. */
static void refuse_if_only_gdbs(const char *text)
{
	static const struct {
		const char *names, *advice; /* each name has a space on both sides */
	} missing[] = {
		{ " start ", "Use `tbreak` with the kernel's name, and `run`" },
		{ " where ", "Use `backtrace`" },
		{ " advance ", "Use `until`" },
		{ " ptype ", "Use `whatis`" },
		{ " call return jump ", "`set $pc = ADDRESS` moves the wave" },
	};
	struct escaped name = escape_bytes(text, strcspn(text, " \t"));
	char spaced[sizeof(name) + 2];

	snprintf(spaced, sizeof(spaced), " %s ", name.text);
	for (size_t i = 0; i < COUNT_OF(missing); i++)
		if (strstr(missing[i].names, spaced))
			refuse("gdb's `%s` is not among the commands. %s", name.text,
			       missing[i].advice);
}

/* As in gdb, only what was typed is repeated, and a script's empty lines mean nothing. */
static void obey_line(const char *text)
{
	static const struct verb *last_verb;
	static char *last_arguments;
	bool is_typed = line_origin() == FROM_INPUT && is_interactive();

	if (!*text && is_typed && last_verb && last_verb->repeats != ONCE)
		last_verb->obey(last_verb->repeats == AGAIN ? last_arguments : "");
	if (!*text || *text == '#')
		return;
	if (is_typed)
		last_verb = NULL;
	refuse_if_only_gdbs(text);

	const struct verb *verb = find_verb(verbs, "command", &text);

	if (debugger.is_core && verb->works == LIVE)
		refuse("`%s` needs a live program, and this is a core file. Use `hsalite debug -- PROGRAM`",
		       verb->name);
	if (is_typed) {
		last_verb = verb;
		free(last_arguments);
		last_arguments = new_text("%s", text);
	}
	verb->obey(text);
}

void take_commands(void)
{
	debugger.is_at_prompt = true;
	(void)setjmp(back_to_prompt);
	while (debugger.is_at_prompt) {
		traps_end_step();

		const char *line = read_line();

		obey_line(line ? line : "quit");
	}
	scripts_end_commands();
	debugger.wave = debugger.frame = 0;
	fflush(stdout);
}
