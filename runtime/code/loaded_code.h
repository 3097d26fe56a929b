/*
 * A code object that is loaded for one GPU, and the one look-up from an address to it. Its
 * executable serialises the changes; any thread may look things up.
 */
#ifndef HSALITE_RUNTIME_CODE_LOADED_CODE_H
#define HSALITE_RUNTIME_CODE_LOADED_CODE_H

#include <link.h>

#include "loader/cxx_names.h"
#include "loader/functions.h"
#include "loader/metadata.h"
#include "runtime/agent/agent.h"
#include "runtime/code/reader.h"

struct loaded_code {
	struct range image;	     /* on the GPU; its start is the handle */
	struct range symbol_handles; /* a symbol's handle is the address of its entry */
	struct loaded_code *_Atomic next;
	struct executable *executable;
	struct agent *agent;
	char *base; /* what the symbols' offsets are added to */
	struct reader *reader;
	const struct code_object *object;
	struct code_patches patches;
	uint8_t *_Atomic host_image; /* NULL until asked for, which few programs do */

	atomic_bool is_on_gpu; /* its store releases the next two */
	struct link_map link;
	uint64_t load_number; /* from 1 up, in the order of the link map */
	bool is_unloading;    /* the subscribers have heard so */

	/* NULL until asked for. Its store releases the next member. */
	const struct metadata *_Atomic metadata;
	bool has_host_calls; /* anywhere in the object's code */

	struct function_index *functions; /* only through functions_of() */
};

/* Gives the address of a name that the object leaves undefined. Its context is the loaded code. */
typedef bool symbol_resolver(void *code, const char *name, uint64_t *address);

/* Gives the image an address in the GPU's VRAM, and works out its relocations. */
hsa_status_t code_load(struct executable *executable, struct agent *gpu, struct reader *reader,
		       symbol_resolver *resolve, struct loaded_code **code);

/* Copies it there, and lists it in the link map. */
hsa_status_t code_upload(struct loaded_code *code);
void code_destroy(struct loaded_code *code);

/* Sets `metadata` and `has_host_calls`, unless that is done. */
hsa_status_t code_read_metadata(struct loaded_code *code);
/* The same for `host_image`. */
hsa_status_t code_make_host_image(struct loaded_code *code);

/*
 * These return NULL if there is none. Another thread may destroy what comes back, unless the caller
 * holds link_map_lock(), or a lock that its own subscriber to `code_withdrawn` takes.
 */
struct loaded_code *code_at(uint64_t gpu_address);
struct loaded_code *code_of_symbol(uint64_t symbol_handle);

/* The table in a registry of symbol tables that has an entry at the handle, or NULL. */
void *symbol_table_find(struct registry *tables, uint64_t symbol_handle);

/* These are without the suffix, and safe to print. */
static inline struct escaped kernel_name(const struct code_symbol *kernel)
{
	return readable_name(kernel->name, kernel->name_length - KERNEL_SUFFIX_LENGTH);
}

static inline struct escaped kernel_linker_name(const struct code_symbol *kernel)
{
	return escape_bytes(kernel->name, kernel->name_length - KERNEL_SUFFIX_LENGTH);
}

#endif
