/*
 * The parts of `hsalite debug`: a module that is preloaded into the program, and that reaches the
 * runtime through hsalite/debug.h and hsalite/source.h alone.
 *
 * One lock, in session.c, guards all of it. The thread that has the lock may hold the prompt, and
 * every function here expects to be called with it.
 */
#ifndef HSALITE_TOOLS_DEBUGGER_DEBUGGER_H
#define HSALITE_TOOLS_DEBUGGER_DEBUGGER_H

#include <hsalite/source.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tools/command.h"
#include "tools/inspect/inspect.h"

#define MAX_LANES 64
#define WORD_SIZE 4
#define STACK_POINTER_SGPR 32 /* LLVM, AMDGPUUsage.rst, "Calling Conventions" */
#define NUMBER_FORMATS "xduft"

#define LINES_ADVICE "For source lines, compile the kernel with -g"
#define INSIDE_INSTRUCTION \
	"%s is in the middle of an instruction. `disassemble` shows where each begins"
#define CANNOT_READ_SCRIPT \
	"cannot read commands from %s: %s. Name a text file with one on each line"

static inline uint64_t lane_bit(uint32_t lane)
{
	return UINT64_C(1) << lane;
}

static inline uint32_t first_lane(uint64_t lanes)
{
	return lanes ? (uint32_t)__builtin_ctzll(lanes) : 0;
}

/* session.c */

extern struct debugger {
	hsalite_debug *session;
	hsalite_source *source;
	bool is_core;
	bool has_one_file; /* it is `hsalite run` that is debugged, so no more code will come */
	bool has_run, has_memory_fault;
	bool is_at_prompt; /* a command that lets the program go on clears it */
	uint64_t wave;	   /* the selected one, or 0 */
	uint32_t lane, frame;
	bool is_lane_chosen; /* by the user or a condition, so that steps follow it */
	int interrupts;	     /* readable after Ctrl-C */
} debugger;

/* Whether Ctrl-C was pressed since the last call. */
bool take_interrupt(void);

/* core.c */

/* Holds the prompt on a core file. */
_Noreturn void debug_core_file(const char *path);

/* scripts.c */

enum origin {
	FROM_INPUT,
	FROM_FILE,
	FROM_BREAKPOINT
};

/* Of the latest line, and of the next unless its script ends there. */
enum origin line_origin(void);

/* Their lines come before all others. The first returns why it cannot, or NULL. */
const char *script_push_file(const char *path);
void script_push_commands(const char *commands);

/* A new string from the innermost script, of which there must be one. NULL ends that script. */
char *script_take_line(void);

/* A breakpoint's commands last until the next stop or resume; a file goes on after those. */
void scripts_end_commands(void);
void scripts_abandon(void);

void tell_at_script_line(const char *message);
void command_source(const char *text);

/* input.c */

bool is_interactive(void);

/* Prompts for a line, which lasts until the next call. Returns NULL at the end of the input. */
char *read_line(void);

/* A new string: the lines up to `end`, each with its line break. */
char *read_block(void);

/* commands.c. A command gets the rest of its line, and an empty one when it is repeated. */

/* Holds the prompt until a command lets the program go on. */
void take_commands(void);

/* These abandon the command with a message, so it must own no memory when it calls them. */
PRINTF_LIKE(1) _Noreturn void refuse(const char *format, ...);
void require(hsa_status_t status);
void require_source(hsa_status_t status); /* for a call of hsalite/source.h */

void expect_end(const char *text);

/* Without spaces at its end. It lasts until the next call. */
const char *trimmed_copy(const char *text, size_t length);

/* Takes off the quotes in which gdb's users put a C++ name or a path with spaces. */
void copy_name(char name[PATH_MAX], const char *text, size_t length, const char *command);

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
	hsalite_lines *lines; /* NULL without -g */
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
	hsalite_line line;		 /* its number is 0 if there is none */
};

struct place place_of(uint64_t address);

/* Such as "scale+0x1c", and with the line "scale+0x1c at scale.hip:12". */
void print_symbol(const struct place *place);
void print_place(const struct place *place);
void print_line_name(const struct place *place); /* " at scale.hip:12", or nothing */

/* What the compiler adds between lines has none of its own, and gets the one before it. */
hsalite_line line_near(const struct place *place);

/* Where the function at that loaded address has its variables in place. */
uint64_t body_of(const struct code *code, uint64_t entry);

struct location {
	enum {
		LOCATION_ADDRESS,
		LOCATION_FUNCTION,
		LOCATION_LINE
	} kind;
	char name[PATH_MAX]; /* of the function or the file */
	uint64_t number;     /* the address, the offset or the line */
	bool is_exact;	     /* an address or an offset was given */
};

/* Reads *ADDRESS, FUNCTION[+OFFSET] or [FILE:]LINE. No text means the selected frame's PC. */
struct location parse_location(const char *text);

/*
 * Returns how many loaded addresses it stands for in that code. The caller frees the array. `line`,
 * unless it is NULL, gets the line that a location of that kind has come to, or 0.
 */
size_t location_resolve(const struct location *location, const struct code *code,
			uint64_t **addresses, uint32_t *line);

/* The first of them in any code. Refuses if there is none. */
uint64_t location_address(const struct location *location);

/* listing.c */

/* Shows the line, and has `list` start around it. */
void show_source_line(hsalite_line line);

/* The file that a bare line number refers to. */
const char *current_source_file(void);

/* Returns the instruction's size, or 0 if it cannot be shown. */
size_t show_instruction(const struct place *place);

/* Without LLVM there is no telling, and the answer is no. */
bool is_inside_instruction(const struct place *place);

void command_list(const char *text);
void command_disassemble(const char *text);

/* traps.c. After a false, hsalite_last_error() says why. */

bool trap_add(uint64_t address);
void trap_drop(uint64_t address);

/* These last until traps_end_step(), or until the command ends. */
bool trap_add_for_step(uint64_t address);
bool trap_ends_step(uint64_t address);
void traps_end_step(void);

void traps_forget_code(const hsalite_debug_code *loaded);
void remove_from_library(uint64_t library_point);

/* points.c */

/* What the user's points make of a stop. It starts as zeros. */
struct hit {
	uint64_t number; /* of the first that stops the wave */
	uint64_t lanes;	 /* that have met a condition, or are the wanted thread */
	uint32_t frame;
	bool is_temporary, is_silent;
	char *commands; /* for the caller to free */
};

void points_add_code(const struct code *code);
void points_remove_code(const hsalite_debug_code *loaded);

/* Counts the hits at the wave's PC, and returns whether one of them stops it. */
bool judge_breakpoints(const hsalite_debug_wave *wave, struct hit *hit);

/* Shows the watched values that have changed, and returns whether one of them stops the wave. */
bool announce_changes(struct hit *hit);

void command_break(const char *text);
void command_tbreak(const char *text);
void command_watch(const char *text);
void command_delete(const char *text);
void command_disable(const char *text);
void command_enable(const char *text);
void command_ignore(const char *text);
void command_condition(const char *text);
void command_commands(const char *text);
void command_info_breakpoints(const char *text);

/* waves.c */

bool find_wave(uint64_t id, hsalite_debug_wave *wave);
bool wave_at(uint32_t index, hsalite_debug_wave *wave);
bool is_same_launch(const hsalite_debug_wave *first, const hsalite_debug_wave *second);

/* Refuses if there is none. */
hsalite_debug_wave selected_wave(void);

/* With an active lane, and the innermost of the user's frames. */
void select_wave(const hsalite_debug_wave *wave);

/* Goes to the first active lane, unless the selected one is active. */
void keep_lane_active(const hsalite_debug_wave *wave);

/* These end a line that the caller has begun. The second adds the displays. */
void show_position(const hsalite_debug_wave *wave, bool wants_instruction);
void show_stop(const hsalite_debug_wave *wave, bool wants_instruction);
void show_selected_wave(const hsalite_debug_wave *wave);

/* These tell the user of a stop, or return false for one that is to be passed over. */
bool announce_event(const hsalite_debug_event *event);
bool announce_stop(const hsalite_debug_wave *wave, bool is_stepping, bool wants_instruction);
bool announce_memory_fault(void);
void announce_all_waves(void);

void command_info_waves(const char *text);
void command_wave(const char *text);

/* threads.c */

struct threads {
	struct index {
		bool is_given;
		uint32_t xyz[3];
	} thread, block;
};

/* Reads "thread X[,Y[,Z]]" and "block X[,Y[,Z]]", if they are there, and returns the rest. */
const char *parse_threads(const char *text, struct threads *threads);
bool begins_threads(const char *text);
void print_threads(const struct threads *threads);

/* Active or not. */
uint64_t lanes_of_threads(const hsalite_debug_wave *wave, const struct threads *threads);

void show_lane(const hsalite_debug_wave *wave);
void command_lane(const char *text);
void command_thread(const char *text);

/* frames.c. A backtrace has at least one frame, and lasts until the next. */

hsalite_backtrace backtrace_of(uint64_t wave);
hsalite_backtrace selected_backtrace(void);
uint64_t selected_pc(void);

/* The frame of the real call into which that one is inlined, or else that one. */
uint32_t called_frame(const hsalite_backtrace *backtrace, uint32_t frame);

/* Among the frames of the function that holds the PC, the innermost of the user's, or the last. */
uint32_t users_inlined_frame(const hsalite_backtrace *backtrace);

void print_frame(const hsalite_backtrace *backtrace, uint32_t index);
void show_frame(const hsalite_backtrace *backtrace);

void command_backtrace(const char *text);
void command_frame(const char *text);
void command_up(const char *text);
void command_down(const char *text);
void command_info_args(const char *text);
void command_info_locals(const char *text);

/* stepping.c */

void command_stepi(const char *text);
void command_nexti(const char *text);
void command_step(const char *text);
void command_next(const char *text);
void command_until(const char *text);
void command_finish(const char *text);

/* values.c. An expression is all of its text, and goes by the selected wave, lane and frame. */

struct address {
	hsalite_address_space space;
	uint64_t offset;
};

hsalite_value evaluate(const char *text);
uint64_t evaluate_number(const char *text);

/* What a pointer, an array or a number points to. */
struct address address_in(const hsalite_value *value);

/* A number from 1 up, or the usual one if there is no text. */
uint64_t parse_count(const char *text, uint64_t usual);

void print_expression(const char *text, char format);
void show_displays(void);

void command_print(const char *text);
void command_whatis(const char *text);
void command_set(const char *text);
void command_display(const char *text);
void command_undisplay(const char *text);
void command_info_display(const char *text);

/* data.c */

struct number_text {
	char text[72];
};

/* The format is one of NUMBER_FORMATS. */
struct number_text number_text(uint64_t bits, uint64_t size, char format);

void command_examine(const char *text);
void command_info_registers(const char *text);

#endif
