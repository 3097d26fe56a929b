/*
 * The program's kernels and source lines, found through the list of code objects that a runtime
 * keeps for debuggers. Any thread may call any of this. Results are remembered, so a repeated
 * question is cheap, and they stay valid until the process ends. None is NULL.
 */
#ifndef SIM_PROGRAM_CODE_H
#define SIM_PROGRAM_CODE_H

#include <stdbool.h>
#include <stdint.h>

struct code_file;

/* The same pointer for the same kernel of the same loaded code object. */
struct program_kernel {
	const char *name;   /* demangled */
	const char *symbol; /* as in the file */
	bool is_runtimes;   /* a runtime's own, such as its copy kernel */
	uint64_t load_delta;
	struct code_file *file; /* NULL if no code object holds it */
};

/* Where a piece of code comes from. Text from a file: it may hold any bytes. */
struct place {
	const char *file; /* a whole path. NULL without -g */
	unsigned line;	  /* where a header was inlined, the user's own line */
	bool is_users;	  /* or else all of it lies in a header of HIP, hsalite or the compiler */
	const char *function; /* the demangled symbol that holds the code */
	uint64_t offset;      /* from that symbol */
};

/* The kernel that holds this address. A dispatch has its own in launch.program_kernel. */
const struct program_kernel *program_kernel_at(uint64_t address);

/* The place of an instruction of this kernel, or of a function that it calls. */
const struct place *place_in_kernel(const struct program_kernel *kernel, uint64_t address);

/* The place of a call on the host, by its return address. */
const struct place *place_on_host(const void *return_address);

/*
 * Loads what the functions above need, as the first of them would. The dynamic linker's lock is
 * best taken on a thread of the program, which may hold it while it waits for the GPU.
 */
void program_prepare(void);

/* Where the runtime has told the driver that its list is. */
void program_set_list(uint64_t r_debug);

/* Other code may lie at the same addresses from now on. */
void program_code_changed(void);

#endif
