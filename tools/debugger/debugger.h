/*
 * The parts of `hsalite debug`: a module that is preloaded into the program, and that reaches the
 * runtime through hsalite/debug.h alone.
 *
 * One lock, in session.c, guards all of it. The thread that has the lock may hold the prompt, and
 * every function here expects to be called with it.
 */
#ifndef HSALITE_TOOLS_DEBUGGER_DEBUGGER_H
#define HSALITE_TOOLS_DEBUGGER_DEBUGGER_H

#include <hsalite/debug.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/code/source.h"
#include "tools/command.h"
#include "tools/inspect/inspect.h"

#define MAX_LANES 64
#define WORD_SIZE 4

/* session.c */

extern struct debugger {
	hsalite_debug *session;
	bool has_one_file; /* it is `hsalite run` that is debugged, so no more code will come */
	bool has_run, has_memory_fault;
	bool is_at_prompt; /* a command that lets the program go on clears it */
	uint64_t wave;	   /* the selected one, or 0 */
	uint32_t lane;
	int interrupts; /* readable after Ctrl-C */
} debugger;

/* Whether Ctrl-C was pressed since the last call. */
bool take_interrupt(void);

/* input.c */

bool is_interactive(void);

/* Prompts for a line, which lasts until the next call. Returns NULL at the end of the input. */
char *read_line(void);

/* commands.c. A command gets the rest of its line, and an empty one when it is repeated. */

/* Holds the prompt until a command lets the program go on. */
void take_commands(void);

/* These abandon the command with a message, so it must own no memory when it calls them. */
PRINTF_LIKE(1) _Noreturn void refuse(const char *format, ...);
void require(hsa_status_t status);

void expect_end(const char *text);

static inline const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t");
}

/* code.c */

struct code {
	struct code *next;
	hsalite_debug_code loaded;
	const struct code_object *object;
	struct function *functions;
	size_t function_count;
	struct source *source;
};

extern struct code *all_code;

struct code *code_add(const hsalite_debug_code *loaded);
void code_remove(uint64_t id);

/* By the linker's name, or by a part of the C++ name. */
bool function_is_called(const struct function *function, const char *name);

struct place {
	uint64_t address;
	const struct code *code;	 /* NULL outside of all code objects */
	const struct function *function; /* NULL outside of all functions */
	uint64_t offset;		 /* from the function's start */
	struct source_line line;	 /* its number is 0 if there is none */
};

struct place place_of(uint64_t address);

/* Such as "scale+0x1c", and with the line "scale+0x1c at scale.hip:12". */
void print_symbol(const struct place *place);
void print_place(const struct place *place);

struct location {
	enum {
		LOCATION_ADDRESS,
		LOCATION_FUNCTION,
		LOCATION_LINE
	} kind;
	char name[PATH_MAX]; /* of the function or the file */
	uint64_t number;     /* the address, the offset or the line */
};

/* Reads *ADDRESS, FUNCTION[+OFFSET] or [FILE:]LINE. No text means the selected wave's PC. */
struct location parse_location(const char *text);

/* Returns how many loaded addresses it stands for in that code. The caller frees the array. */
size_t location_resolve(const struct location *location, const struct code *code,
			uint64_t **addresses);

/* The first of them in any code. Refuses if there is none. */
uint64_t location_address(const struct location *location);

/* listing.c */

/* Shows the line, and has `list` start around it. */
void show_source_line(const struct source_line *line);

/* The file that a bare line number refers to. */
const char *current_source_file(void);

/* Returns the instruction's size, or 0 if it cannot be shown. */
size_t show_instruction(const struct place *place);

/* Without LLVM there is no telling, and the answer is no. */
bool is_inside_instruction(const struct place *place);

void command_list(const char *text);
void command_disassemble(const char *text);

/* points.c */

void points_add_code(const struct code *code);
void points_remove_code(uint64_t id);

/* Whether a wave's stop is for a breakpoint that is still set. If so, it begins the report. */
bool announce_breakpoint(const hsalite_debug_wave *wave);

/* Shows the watched values that have changed, and returns whether there were any. */
bool announce_changes(void);

void command_break(const char *text);
void command_watch(const char *text);
void command_delete(const char *text);
void command_info_breakpoints(const char *text);

/* waves.c */

/* Refuses if there is none. */
hsalite_debug_wave selected_wave(void);

/* These tell the user of a stop. The first returns false for one that is to be passed over. */
bool announce_event(const hsalite_debug_event *event);
void announce_all_waves(void);

void command_info_waves(const char *text);
void command_wave(const char *text);
void command_lane(const char *text);
void command_stepi(const char *text);
void command_step(const char *text);

/* expression.c */

struct value {
	enum {
		VALUE_NUMBER,
		VALUE_REGISTER,
		VALUE_MEMORY
	} kind;
	uint64_t bits; /* only of a number; value_read() gives them for any kind */
	uint64_t size; /* in bytes */
	bool is_real;  /* a number whose bits are those of a double */
	bool is_per_lane;
	uint32_t lane;

	hsalite_register register_kind;
	uint32_t register_number;

	hsalite_address_space space; /* of the memory, or of a number that is an address */
	uint64_t address;
};

/* Evaluates an expression for one lane, and moves past it. */
struct value evaluate(const char **text, uint32_t lane);

/* For an expression that is all of the text. */
uint64_t evaluate_number(const char *text);

uint64_t value_read(const struct value *value);
void value_write(const struct value *value, uint64_t bits);

/* data.c */

struct number_text {
	char text[72];
};

/* The format is one of print's letters. */
struct number_text number_text(uint64_t bits, uint64_t size, char format);

void command_print(const char *text);
void command_set(const char *text);
void command_examine(const char *text);
void command_info_registers(const char *text);

#endif
