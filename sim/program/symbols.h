/*
 * Reads names and source lines from an ELF file in memory. This is a library of its own, loaded
 * on first use, so that a plain run does not bring libdw and libstdc++ into the program. One thread
 * at a time may call it.
 */
#ifndef SIM_PROGRAM_SYMBOLS_H
#define SIM_PROGRAM_SYMBOLS_H

#include "program/code.h"

#include <stddef.h>

#define SYMBOLS_LIBRARY "libhsalite-sim-symbols.so"

struct symbols;

/* Addresses are the file's own. Nothing that is returned is ever freed. */
struct symbol_reader {
	/* The bytes must stay, and may be changed. NULL if they are no ELF file. */
	struct symbols *(*open)(void *bytes, size_t size);
	bool (*holds)(struct symbols *symbols, uint64_t address);
	/* The function's symbol, or NULL. Fills in the place as far as the file tells it. */
	const char *(*describe)(struct symbols *symbols, uint64_t address, struct place *place);
};

extern const struct symbol_reader hsalite_sim_symbol_reader __attribute__((visibility("default")));

#endif
