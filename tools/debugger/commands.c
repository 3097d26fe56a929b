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
	const char *usage, *summary, *details;
};

static jmp_buf back_to_prompt;
static bool has_refused;

void refuse(const char *format, ...)
{
	char message[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	tell("%s", message);
	has_refused = true;
	longjmp(back_to_prompt, 1);
}

void require(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS)
		refuse("%s", hsalite_last_error());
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
	puts("Continuing.");
	debugger.is_at_prompt = false;
}

/* No exit handler runs: one might wait for a kernel that is stopped. The driver ends the waves. */
_Noreturn static void command_quit(const char *text)
{
	expect_end(text);
	if (debugger.has_run)
		puts("[The program is ended where it stands]");
	fflush(stdout);
	_exit(has_refused && !is_interactive() ? EXIT_FAILED : EXIT_DONE);
}

static void command_info(const char *text)
{
	static const struct verb topics[] = {
		{ .name = "breakpoints", .obey = command_info_breakpoints },
		{ .name = "registers", .obey = command_info_registers },
		{ .name = "threads", .obey = command_info_waves },
		{ .name = "watchpoints", .obey = command_info_breakpoints },
		{ .name = "waves", .abbreviation = "w", .obey = command_info_waves },
		{ 0 },
	};

	if (!*text)
		refuse("info needs a topic: waves, registers or breakpoints");

	const struct verb *topic = find_verb(topics, "topic", &text);

	topic->obey(text);
}

static void command_help(const char *text);

static const char locations[] =
	"A LOCATION is FUNCTION, FUNCTION+OFFSET, FILE:LINE, LINE or *ADDRESS. A function has its\n"
	"linker's name or a part of its C++ name. Lines need code that was built with -g.\n";

static const char expressions[] =
	"An EXPR joins these with + - * and parentheses:\n"
	"  42  0x2a  1.5            numbers\n"
	"  $s4  $v0  $a0  $ttmp6    registers; also $pc $exec $vcc $scc $m0 $status $mode $trapsts\n"
	"  $state_priv  $trap_ctrl  gfx12's in place of $trapsts; also $excp_flag_priv $excp_flag_user\n"
	"  $s[4:5]  $v[0:1]         a pair of them, as 64 bits\n"
	"  $v0[3]  $lane            a register in one lane; each lane's number\n"
	"  NAME  &NAME              a __device__ variable and its address; a function's address\n"
	"  *EXPR  *(long *)EXPR     4 bytes of memory, or as many as the type in the cast has\n"
	"  lds#EXPR  scratch#EXPR   an address in the group's LDS, or in the lane's scratch\n"
	"A format F is x (hex), d (signed), u (unsigned), f (floating point) or t (binary).\n";

static const struct verb verbs[] = {
	{ "break", "b", command_break, ONCE, "[LOCATION]",
	  "stop each wave that gets there, also in code loaded later", locations },
	{ "watch", NULL, command_watch, ONCE, "EXPR[, BYTES]",
	  "stop when a wave changes up to 8 bytes of global memory", expressions },
	{ "delete", "d", command_delete, ONCE, "[N]...",
	  "remove those breakpoints and watchpoints, or all", "" },
	{ "run", "r", command_run, ONCE, "", "start the program; Ctrl-C stops its kernels", "" },
	{ "continue", "c", command_continue, AGAIN, "", "go on until the next stop", "" },
	{ "stepi", "si", command_stepi, AGAIN, "[N]", "run N instructions of the selected wave",
	  "" },
	{ "step", "s", command_step, AGAIN, "[N]", "run it to another source line, N times", "" },
	{ "info", "i", command_info, ONCE, "TOPIC", "show the waves, registers or breakpoints",
	  "`info registers` shows the scalar ones. It also takes `all`, or names such as `v0 exec`.\n" },
	{ "wave", "w", command_wave, ONCE, "[N]", "select a wave, and show where it is", "" },
	{ "lane", NULL, command_lane, ONCE, "[N]", "select the lane that x and watch go by", "" },
	{ "print", "p", command_print, AGAIN, "[/F] EXPR",
	  "show a value, for each lane if it has a vector register", expressions },
	{ "set", NULL, command_set, ONCE, "EXPR = EXPR",
	  "change memory or a register, a vector in every active lane", expressions },
	{ "x", NULL, command_examine, ONWARD, "[/NFU] EXPR",
	  "show N units (b, h, w or g) of memory; /Ni shows code", expressions },
	{ "disassemble", NULL, command_disassemble, ONCE, "[LOCATION]",
	  "show a function's instructions", locations },
	{ "list", "l", command_list, ONWARD, "[LOCATION]", "show ten lines of source", locations },
	{ "help", "h", command_help, ONCE, "[COMMAND]", "show this list, or more on one command",
	  "" },
	{ "quit", "q", command_quit, ONCE, "", "end the program and the debugger", "" },
	{ 0 },
};

static void print_summary(const struct verb *verb)
{
	printf("%s %-*s%s\n", verb->name, 23 - (int)strlen(verb->name), verb->usage, verb->summary);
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
		{ " next n until u finish fin ",
		  "Use `step`, or `break` a later line and `continue`" },
		{ " nexti ni ", "Use `stepi`" },
		{ " backtrace bt where frame up down ", "`wave` shows where the selected wave is" },
		{ " thread ", "Use `wave` and `lane`" },
		{ " start tbreak ", "Use `break`, and `delete` it afterwards" },
	};
	struct escaped name = escape_bytes(text, strcspn(text, " \t"));
	char spaced[sizeof(name) + 2];

	snprintf(spaced, sizeof(spaced), " %s ", name.text);
	for (size_t i = 0; i < COUNT_OF(missing); i++)
		if (strstr(missing[i].names, spaced))
			refuse("gdb's `%s` is not among the commands. %s", name.text,
			       missing[i].advice);
}

/* As in gdb, a script's empty lines mean nothing. */
static void obey_line(const char *text)
{
	static const struct verb *last_verb;
	static char *last_arguments;

	if (*text && *text != '#') {
		last_verb = NULL;
		refuse_if_only_gdbs(text);
		last_verb = find_verb(verbs, "command", &text);
		free(last_arguments);
		last_arguments = new_text("%s", text);
		last_verb->obey(text);
	} else if (!*text && is_interactive() && last_verb && last_verb->repeats != ONCE) {
		last_verb->obey(last_verb->repeats == AGAIN ? last_arguments : "");
	}
}

void take_commands(void)
{
	debugger.is_at_prompt = true;
	(void)setjmp(back_to_prompt);
	while (debugger.is_at_prompt) {
		const char *line = read_line();

		obey_line(line ? line : "quit");
	}
	debugger.wave = 0;
	fflush(stdout);
}
