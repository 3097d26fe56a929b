/*
 * A source's loaded code objects, and what has been worked out about their functions and addresses.
 * None of it depends on a wave, so it is kept until the code is unloaded.
 */
#ifndef HSALITE_SOURCE_CODE_H
#define HSALITE_SOURCE_CODE_H

#include <locale.h>

#include "loader/functions.h"
#include "source/index.h"
#include "source/moves.h"

struct code {
	struct code *next;
	hsalite_debug_code loaded;
	bool is_listed; /* by the session, at the last look */

	/* The rest is filled in on first use. The object is NULL if it cannot be read. */
	bool is_open;
	const struct code_object *object;
	struct function_index *symbols;
	hsalite_lines *lines;
	const struct move_opcodes *opcodes;
	struct pool pool;
	struct map functions; /* by offset */
	struct map sites;     /* by loaded address */
};

/* Where a function keeps the value that a register had in its caller. */
struct keeping {
	enum {
		KEPT_IN_PLACE,
		KEPT_IN_REGISTER,
		KEPT_IN_LANE,
		KEPT_IN_SCRATCH,
		KEPT_NOWHERE,
	} kind;
	uint32_t holder; /* a register; for scratch, the frame pointer or the caller's stack pointer
			  */
	int32_t addend;	 /* to that pointer, in its own unit */
	int32_t number;	 /* the lane, or the offset in a lane's bytes */
	bool has_all_lanes; /* and not only those that were active at the call */
};

/* From this address on, the register is kept so. */
struct change {
	uint64_t address;
	uint32_t saved;
	struct keeping keeping;
};

/* Code in which EXEC is changed only to spill or restore VGPRs. */
struct spill_run {
	uint64_t start, end;
	uint32_t holder; /* the SGPR that has the real EXEC meanwhile; EXEC_LOW if none is known */
};

/*
 * Counts as kept in place except while the frame pointer is the function's own. So does the stack
 * pointer, except while it is above the frame.
 */
#define OWN_FRAME REGISTER_COUNT

struct function {
	uint64_t entry, size;
	const char *name;
	const struct code_symbol *kernel; /* NULL for one that is called */

	bool is_scanned;
	LIST_OF(struct change) changes; /* by rising address */
	LIST_OF(struct spill_run) spill_runs;
	bool aligns_frame;
	uint32_t frame_size; /* what it adds to the stack pointer */

	struct map lds_places; /* of a kernel's __shared__ variables, by their entries in DWARF */
};

/* The function at an address, or one of those that are inlined there. */
struct level {
	hsalite_frame frame;	   /* without its pc */
	const struct scope *scope; /* the innermost; NULL without debug information */
	bool has_variables;
	LIST_OF(Dwarf_Die) variables; /* arguments first */
	size_t argument_count;
};

struct site {
	uint64_t address;
	struct code *code;	      /* NULL outside of all code */
	struct function *function;    /* NULL outside of all functions */
	LIST_OF(struct level) levels; /* from the inside out; at least one */
};

#define MEMORY_BLOCK_SIZE 1024
#define MEMORY_BLOCKS 16

/* Global memory that one call has read. */
struct memory_block {
	uint64_t address;
	uint64_t call;
	bool is_readable;
	uint8_t bytes[MEMORY_BLOCK_SIZE];
};

struct hsalite_source {
	hsalite_debug *session;
	struct code *codes;
	locale_t plain_locale; /* the program may have chosen one with a decimal comma */
	struct pool backtrace; /* holds the last one */
	struct pool call;      /* holds what a call needs, and the last value */
	struct pool lane;      /* holds what is needed for one lane */
	uint64_t call_count;
	struct memory_block blocks[MEMORY_BLOCKS];
};

/* Brings the list up to date, and opens them all. */
struct code *all_codes(hsalite_source *source);

/* The pool is for a site outside of all code. */
struct site *site_at(hsalite_source *source, struct pool *pool, uint64_t address);

/* What the instruction at a loaded address does, by the bytes of the file. */
struct move code_move_at(const struct code *code, uint64_t address);

/* prologue.c */

struct keeping keeping_at(hsalite_source *source, const struct site *site, uint32_t saved);
/* NULL if the site is in none. */
const struct spill_run *spill_run_at(hsalite_source *source, const struct site *site);

/* lds_layout.c. Returns false unless the address is certain. */
bool lds_address_of(struct code *code, struct function *kernel, Dwarf_Die variable,
		    uint64_t *address);

#endif
