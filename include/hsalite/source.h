/*
 * What a stopped wave means in terms of its source: lines, frames, variables and C expressions.
 * This is a library of its own, libhsalite-source, which reads DWARF through libdw and reaches the
 * waves through debug.h alone.
 *
 *	hsalite_source_open(session, &source);
 *	... a wave stops ...
 *	hsalite_source_backtrace(source, event.wave, &backtrace);
 *	hsalite_source_evaluate(source, &(hsalite_scope){ event.wave, lane, 0 }, "p->x", 0, &value);
 *
 * A handle is for one thread at a time. After a failure, hsalite_source_error() says what went
 * wrong. Names and paths come from the code object, so they may hold any byte.
 */
#ifndef HSALITE_SOURCE_H
#define HSALITE_SOURCE_H

#include "debug.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An expression needs a value that the compiler has not kept. */
#define HSALITE_STATUS_OPTIMISED_OUT ((hsa_status_t)0x1f40)
/* The machine has no LLVM that can disassemble the code. */
#define HSALITE_STATUS_NO_DISASSEMBLER ((hsa_status_t)0x1f41)

/*
 * Why this thread's last failing call of this header failed, and what to do, as one line of
 * printable text. It lasts until the thread's next failure.
 */
const char *hsalite_source_error(void);

/* Types */

typedef enum {
	HSALITE_TYPE_OTHER = 0,	 /* void, a function, or what has no description */
	HSALITE_TYPE_SIGNED = 1, /* these two include characters */
	HSALITE_TYPE_UNSIGNED = 2,
	HSALITE_TYPE_BOOL = 3,
	HSALITE_TYPE_ENUM = 4,
	HSALITE_TYPE_FLOAT = 5,
	HSALITE_TYPE_POINTER = 6,
	HSALITE_TYPE_ARRAY = 7,	 /* or a vector */
	HSALITE_TYPE_STRUCT = 8, /* or a class or a union */
} hsalite_type_kind;

/* Lines. These need no session and no GPU, and their addresses are the ELF file's own. */

typedef struct hsalite_lines hsalite_lines;

/*
 * Copies a code object. Fails with HSA_STATUS_ERROR_INVALID_CODE_OBJECT if it has no lines, and
 * gives NULL, which the other functions take as a file in which nothing is found.
 */
hsa_status_t hsalite_lines_open(const void *file, size_t size, hsalite_lines **lines);
void hsalite_lines_close(hsalite_lines *lines);

typedef struct {
	const char *path; /* with the compiler's directory; lasts as long as the lines */
	uint32_t number;  /* 0, with the path "", if there is none */
} hsalite_line;

/* For code that is inlined from the toolchain's headers, it gives the line that calls it. */
hsalite_line hsalite_lines_at(hsalite_lines *lines, uint64_t address);

/*
 * Finds where a line begins in each function, and each inlined copy of one, that has code for it.
 * An inlined call counts as code of its line. The file is the end of a path. The number becomes
 * that of the first line from there on with code, or 0. The addresses last until the next search.
 */
hsa_status_t hsalite_lines_find(hsalite_lines *lines, const char *file, uint32_t *number,
				const uint64_t **addresses, size_t *count);

/*
 * From where on the function at `entry` has its arguments in their places: its first line after the
 * prologue. It is `entry` in optimised code, and in code without lines.
 */
uint64_t hsalite_lines_skip_prologue(hsalite_lines *lines, uint64_t entry);

typedef struct {
	uint32_t size;			      /* set it to sizeof(hsalite_parameter) */
	hsalite_type_kind kind, pointed_kind; /* the second is for a pointer */
	uint64_t bytes, pointed_bytes;
} hsalite_parameter;

/* Of the function at `entry`, for an index from 0 up; then HSA_STATUS_ERROR_INVALID_INDEX. */
hsa_status_t hsalite_lines_parameter_at(hsalite_lines *lines, uint64_t entry, uint32_t index,
					hsalite_parameter *parameter);

/* The source of a session. From here on, addresses are those of loaded code. */

typedef struct hsalite_source hsalite_source;

/*
 * It follows the session's code objects by itself, and keeps nothing of a wave from one call to the
 * next. Close it before the session is detached. Closing takes NULL too.
 */
hsa_status_t hsalite_source_open(hsalite_debug *session, hsalite_source **source);
void hsalite_source_close(hsalite_source *source);

/* The lines of a loaded code object, by its id, or NULL. They last until it is unloaded. */
hsalite_lines *hsalite_source_lines(hsalite_source *source, uint64_t code);

/* Frames */

typedef struct {
	/* The wave's PC, or where a call returns to. An inlined frame has that of its caller. */
	uint64_t pc;
	uint64_t entry;	      /* of the function whose code that is; 0 if unknown */
	const char *function; /* such as "math::scale<float>", or "" */
	hsalite_line line;    /* in a caller, that of the call */
	/* Tells one inlined copy of a function from another. It is 0 in a frame of a real call. */
	uint64_t inlined_copy;
	bool is_toolchain; /* it has no source, or that is a header of the compiler or of HIP */
} hsalite_frame;

typedef struct {
	uint32_t size; /* set it to sizeof(hsalite_backtrace) */
	uint32_t count;
	/* From the inside out. They last until the next backtrace, or their code's unloading. */
	const hsalite_frame *const *frames;
	uint32_t first_of_user; /* the innermost frame that is not the toolchain's, or else 0 */
	const char *cut_short;	/* why the last frame is not the kernel's, or NULL */
} hsalite_backtrace;

/*
 * All lanes of a wave have the same frames. There is at least one, also without debug information.
 * A function that has ended in a tail call has none.
 */
hsa_status_t hsalite_source_backtrace(hsalite_source *source, uint64_t wave,
				      hsalite_backtrace *backtrace);

/* Variables and expressions */

/* Where names are looked up. With the wave 0 there are only functions and __device__ variables. */
typedef struct {
	uint64_t wave;
	uint32_t lane;
	uint32_t frame; /* its index in the backtrace */
} hsalite_scope;

typedef struct {
	uint32_t size; /* set it to sizeof(hsalite_value) */
	hsalite_type_kind kind;
	/* These three last until the next value. The type and the text are printable. */
	const char *name; /* of a variable that is listed; otherwise "" */
	const char *type; /* such as "const float *" */
	const char *text; /* such as "{x = 1, y = {2.5, 0}}" or "<optimised out>" */
	uint64_t bytes;	  /* the size of the type */

	bool is_known;	  /* a number or a pointer that is not optimised out */
	uint64_t integer; /* then its value, with the sign extended; a float's bits */
	double real;	  /* and its value as a double */
	/* What it points to as an address, also for an integer, an array or a function. */
	hsalite_address_space pointed_space;
	uint64_t pointed_address;

	bool is_in_memory; /* then it lies at the next two */
	hsalite_address_space space;
	uint64_t address;

	bool is_argument;   /* of a variable that is listed */
	bool is_per_lane;   /* another lane may give another value */
	bool names_lanes;   /* it is so through $lane, scratch# or a vector register's name */
	size_t used_length; /* how much of the expression was used: all, or up to an `=` */
} hsalite_value;

/*
 * The frame's arguments and then its locals, from the innermost block outwards, for an index from 0
 * up; then HSA_STATUS_ERROR_INVALID_INDEX. One that cannot be read says so in its text. The format
 * is 0 to go by the type, or one of the letters x, d, u, f and t for every number in the value.
 */
hsa_status_t hsalite_source_variable_at(hsalite_source *source, const hsalite_scope *scope,
					uint32_t index, char format, hsalite_value *value);

/*
 * Evaluates a C expression, which may also have threadIdx and its kin, registers, and `*p@n`. It
 * changes nothing, and ends before an assignment's operator. A value that is optimised out can be
 * shown, but computing with it fails with HSALITE_STATUS_OPTIMISED_OUT.
 */
hsa_status_t hsalite_source_evaluate(hsalite_source *source, const hsalite_scope *scope,
				     const char *expression, char format, hsalite_value *value);

/*
 * Judges a condition for each of the lanes that have a bit in `lanes`, in place of the scope's own,
 * and sets the bits of those that meet it. If it fails in a lane, `met` has that lane's bit alone.
 */
hsa_status_t hsalite_source_test(hsalite_source *source, const hsalite_scope *scope, uint64_t lanes,
				 const char *condition, uint64_t *met);

/*
 * Checks the syntax, names and types of a condition for an address in code. It needs no wave. Where
 * functions are inlined, the condition must suit one of their frames.
 */
hsa_status_t hsalite_source_check(hsalite_source *source, uint64_t address, const char *condition);

/*
 * Carries out an assignment such as `a[i] = 2` or `n += 1` in each of the lanes. All values are
 * worked out before any is written. A target that lanes share is refused if they disagree on it.
 */
hsa_status_t hsalite_source_assign(hsalite_source *source, const hsalite_scope *scope,
				   uint64_t lanes, const char *assignment);

/*
 * What the function at `entry` has returned, for a wave that stands just after the call. Fails with
 * HSALITE_STATUS_OPTIMISED_OUT unless it is not optimised and returns a number or a pointer.
 */
hsa_status_t hsalite_source_returned(hsalite_source *source, const hsalite_scope *scope,
				     uint64_t entry, char format, hsalite_value *value);

/* Instructions. The first call opens the newest libLLVM, or the one that HSALITE_LLVM names. */

typedef struct {
	uint32_t size;	 /* set it to sizeof(hsalite_instruction) */
	uint32_t length; /* in bytes */
	char text[256];	 /* such as "s_endpgm"; for a word that is no instruction, ".long 0x..." */
} hsalite_instruction;

/* The one at an address of loaded code. A breakpoint does not show. */
hsa_status_t hsalite_source_instruction(hsalite_source *source, uint64_t address,
					hsalite_instruction *instruction);

/*
 * The first in some bytes, with no session. The processor is a name such as "gfx1102", and the
 * lanes of a wave are 32, 64, or 0 for its usual number. Any thread may call this.
 */
hsa_status_t hsalite_disassemble(const char *processor, uint32_t lanes, const void *bytes,
				 size_t size, uint64_t address, hsalite_instruction *instruction);

#ifdef __cplusplus
}
#endif

#endif
