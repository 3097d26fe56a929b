/* The parts of `hsalite inspect`. Each adds to the open report. For the main thread. */
#ifndef HSALITE_TOOLS_INSPECT_INSPECT_H
#define HSALITE_TOOLS_INSPECT_INSPECT_H

#include "loader/code_object.h"

/* descriptor.c */

void report_descriptor(const struct code_object *object, const struct code_symbol *kernel);
void report_initial_registers(const struct code_object *object, const struct code_symbol *kernel);

/* tables.c: what the loader has no use for, or keeps to itself. */

struct function {
	char *name;
	uint64_t address; /* as in the ELF file */
	const uint8_t *code;
	size_t size;
	const struct code_symbol *kernel; /* NULL for a function that kernels call */
};

/* By rising address. The caller frees the array and the names. */
struct function *list_functions(const struct code_object *object, size_t *count);

void report_relocations(const struct code_object *object);

/* disassembly.c */

/* Ends the command with a message if the machine has no LLVM with the AMDGPU target. */
void disassembler_load(void);

/* One kernel's code, or for NULL every function's. */
void report_disassembly(const struct code_object *object, const struct code_symbol *kernel);

#endif
