/*
 * An executable's symbols by agent and name. Whoever adds must hold the executable's lock; any
 * thread may look things up.
 */
#ifndef HSALITE_RUNTIME_CODE_NAMES_H
#define HSALITE_RUNTIME_CODE_NAMES_H

#include "runtime/code/loaded_code.h"

/* A symbol, whose address is its handle, and where it is. */
struct symbol_place {
	const struct code_symbol *symbol; /* NULL for none */
	struct agent *agent;		  /* NULL for a variable that all agents share */
	uint64_t address;
};

/*
 * Nearly every executable has one code object for each GPU, whose own hash table then serves, so
 * that loading it adds nothing here. All zeros is empty.
 */
struct names {
	const struct loaded_code *_Atomic first_code[KFD_MAX_DEVICES];
	void *others; /* a tree of places: the symbols of later objects, and defined variables */
};

/* The names must be new. After a failure, none has been added. */
hsa_status_t names_add(struct names *names, struct symbol_place place);
hsa_status_t names_add_code(struct names *names, const struct loaded_code *code);

/* Looks among the symbols of one agent, or with NULL among those of the program. */
struct symbol_place names_find(const struct names *names, const struct agent *agent,
			       const char *name);

void names_clear(struct names *names);

static inline struct symbol_place place_in_code(const struct loaded_code *code,
						const struct code_symbol *symbol)
{
	return (struct symbol_place){ symbol, code->agent, (uintptr_t)code->base + symbol->offset };
}

#endif
