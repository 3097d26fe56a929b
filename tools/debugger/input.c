/*
 * Lines from a script, or from standard input, edited with libedit on a terminal. The latter are
 * read byte by byte, so that whatever follows a command is left for the program.
 */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#ifdef HAVE_LIBEDIT
#include <histedit.h>
#include <locale.h>
#include <wchar.h>
#endif

#include "tools/debugger/debugger.h"

#define PROMPT "(hsalite) "
#define BLOCK_PROMPT "> "
#define HISTORY_LINES 1000

enum {
	END_OF_INPUT = -1,
	INTERRUPTED = -2
};

static char *line;
static const char *prompt;
static bool was_interrupted;

bool is_interactive(void)
{
	return isatty(STDIN_FILENO);
}

/* The signal may go to any thread, so it cannot be relied on to end a read(). */
static int read_byte(void)
{
	struct pollfd awaited[] = { { .fd = STDIN_FILENO, .events = POLLIN },
				    { .fd = debugger.interrupts, .events = POLLIN } };
	unsigned char byte;

	for (;;) {
		if (poll(awaited, COUNT_OF(awaited), -1) < 0)
			continue;
		if (take_interrupt()) {
			was_interrupted = true;
			return INTERRUPTED;
		}

		ssize_t count = read(STDIN_FILENO, &byte, 1);

		if (count > 0)
			return byte;
		if (count == 0 || (errno != EINTR && errno != EAGAIN))
			return END_OF_INPUT;
	}
}

static char *read_plain_line(void)
{
	char *text = allocate(1, 1);
	size_t length = 0;
	int byte;

	if (is_interactive()) {
		fputs(prompt, stdout);
		fflush(stdout);
	}
	while ((byte = read_byte()) >= 0 && byte != '\n') {
		text = resize(text, length + 2, 1);
		if (byte)
			text[length++] = (char)byte;
		text[length] = '\0';
	}
	if (byte == '\n' || (byte == END_OF_INPUT && length))
		return text;
	free(text);
	return NULL;
}

#ifdef HAVE_LIBEDIT
static const char *give_prompt(EditLine *editor)
{
	(void)editor;
	return prompt;
}

static int give_character(EditLine *editor, wchar_t *character)
{
	mbstate_t state = { 0 };

	(void)editor;
	for (int byte; (byte = read_byte()) >= 0;) {
		size_t length = mbrtowc(character, &(char){ (char)byte }, 1, &state);

		if (length <= 1)
			return 1;
		if (length == (size_t)-1)
			state = (mbstate_t){ 0 };
	}
	*character = L'\0';
	return was_interrupted ? -1 : 0;
}

static EditLine *start_editor(History **past)
{
	EditLine *editor = el_init("hsalite", stdin, stdout, stderr);
	HistEvent event;

	*past = history_init();
	if (!editor || !*past)
		quit(EXIT_FAILED, "the host is out of memory");
	history(*past, &event, H_SETSIZE, HISTORY_LINES);
	history(*past, &event, H_SETUNIQUE, 1);
	el_set(editor, EL_EDITOR, "emacs");
	el_set(editor, EL_PROMPT, give_prompt);
	el_set(editor, EL_GETCFN, give_character);
	el_set(editor, EL_HIST, history, *past);
	el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
	el_source(editor, NULL);
	return editor;
}

/* The user's locale is for this thread only: the program's must stay as it is. */
static char *read_terminal_line(void)
{
	static EditLine *editor;
	static History *past;
	static locale_t users_locale;
	HistEvent event;
	int length;

	if (!editor)
		users_locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);

	locale_t before = uselocale(users_locale);

	if (!editor)
		editor = start_editor(&past);

	const char *text = el_gets(editor, &length);

	if (text && text[strspn(text, " \t\n")])
		history(past, &event, H_ENTER, text);
	uselocale(before);
	return text && !was_interrupted ? new_text("%s", text) : NULL;
}
#else
static char *read_terminal_line(void)
{
	return read_plain_line();
}
#endif

/* A script may come from Windows, with a byte order mark and carriage returns. */
static char *trim(char *text)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";

	if (!strncmp(text, byte_order_mark, strlen(byte_order_mark)))
		text += strlen(byte_order_mark);
	for (char *end = text + strlen(text); end > text && strchr(" \t\r\n", end[-1]); end--)
		end[-1] = '\0';
	return text + strspn(text, " \t");
}

static char *read_input_line(void)
{
	char *text;

	was_interrupted = false;
	fflush(stdout);
	text = is_interactive() && isatty(STDOUT_FILENO) ? read_terminal_line() : read_plain_line();
	if (!text && is_interactive())
		puts(was_interrupted ? "\nQuit" : "quit");
	return text;
}

/* Returns NULL at the end of a script or of the input, and after Ctrl-C. */
static char *read_from(enum origin origin)
{
	free(line);
	line = origin == FROM_INPUT ? read_input_line() : script_take_line();
	if (!line)
		return NULL;

	char *text = trim(line);
	bool is_unseen = origin == FROM_FILE || (origin == FROM_INPUT && !is_interactive());

	/* So that a script's output reads like a session. */
	if (is_unseen && *text && *text != '#') {
		fputs(prompt, stdout);
		print_escaped(stdout, text);
		putchar('\n');
	}
	return text;
}

char *read_line(void)
{
	prompt = PROMPT;
	for (;;) {
		if (line_origin() != FROM_INPUT && take_interrupt())
			scripts_abandon();

		enum origin origin = line_origin();
		char *text = read_from(origin);

		if (text || (origin == FROM_INPUT && !was_interrupted))
			return text;
	}
}

char *read_block(void)
{
	const enum origin origin = line_origin();
	char *block = NULL;
	size_t size, depth = 1;
	FILE *stream = open_memstream(&block, &size);

	if (!stream)
		refuse("the host is out of memory");
	prompt = BLOCK_PROMPT;
	for (const char *text; (text = read_from(origin));) {
		size_t word = strcspn(text, " \t");

		depth += word >= strlen("comm") && !strncasecmp(text, "commands", word);
		if (!strcasecmp(text, "end") && --depth == 0)
			break;
		if (*text && *text != '#')
			fprintf(stream, "%s\n", text);
	}
	if (fclose(stream) == 0 && !depth)
		return block;
	free(block);
	refuse("the commands have no `end`, and are dropped");
}
