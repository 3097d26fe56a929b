/*
 * The parts of `hsalite inspect`. Each report_ adds to the open report. For one thread at a time.
 */
#ifndef HSALITE_TOOLS_INSPECT_INSPECT_H
#define HSALITE_TOOLS_INSPECT_INSPECT_H

#include "loader/metadata.h"

/* descriptor.c */

void report_descriptor(const struct code_object *object, const struct code_symbol *kernel);
void report_initial_registers(const struct code_object *object, const struct code_symbol *kernel);

/* occupancy.c. A block of 0 is the kernel's largest. Says nothing for an unsupported processor. */

void report_occupancy(const struct processor *gpu, const struct code_symbol *kernel,
		      const struct kernel_metadata *metadata, uint32_t block);

/* oddities.c. The metadata is from metadata_survey(), or NULL. */

void report_object_oddities(const struct metadata *metadata, const struct loader_error *error);
void report_kernel_oddities(const struct code_object *object, const struct code_symbol *kernel,
			    const struct kernel_metadata *metadata);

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

#define NO_DISASSEMBLER                                                                        \
	"cannot disassemble: no libLLVM with the AMDGPU target was found. Install LLVM 15 or " \
	"newer (Debian: libllvm19), or set HSALITE_LLVM to the library's path"

/* Whether the machine has an LLVM with the AMDGPU target, which the functions below need. */
bool disassembler_load(void);

struct instruction {
	size_t size;
	char text[256];
};

/* A function that is no kernel is taken to have the wavefront size of the kernels beside it. */
unsigned wavefront_size_of(const struct function *function, const struct function *all,
			   size_t count);

/* The function must have a word at the offset. One that is no instruction is shown as data. */
struct instruction disassemble(const struct code_object *object, const struct function *function,
			       size_t offset, unsigned wavefront_size);

/* One kernel's code, or for NULL every function's. */
void report_disassembly(const struct code_object *object, const struct code_symbol *kernel);

#endif
