/*
 * The second-level trap handlers, as machine code. The runtime copies the one for a GPU's family
 * into GPU-executable memory and registers it with SET_TRAP_HANDLER. docs/trap-abi.md says what
 * they do. Everything here is constant, so any thread may read it.
 */
#ifndef HSALITE_TRAP_HANDLERS_H
#define HSALITE_TRAP_HANDLERS_H

#include <stddef.h>
#include <stdint.h>

/* The r_version of _amdgpu_r_debug that tells a debugger how these handlers use the ttmps. */
#define TRAP_ABI_VERSION 10

/* Start the copy on a page, so that instruction prefetch past its end finds mapped memory. */
#define TRAP_HANDLER_ALIGNMENT 4096

/* Position independent, and entered at its first byte. It reads no memory: register a TMA of 0. */
struct trap_handler {
	const uint32_t *code;
	size_t size; /* bytes */
};

extern const struct trap_handler trap_handler_gfx9;   /* gfx900 to gfx90c, gfx908 and gfx90a */
extern const struct trap_handler trap_handler_gfx94x; /* gfx940 to gfx942 */
extern const struct trap_handler trap_handler_gfx11;

#endif
