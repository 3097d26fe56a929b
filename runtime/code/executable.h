/*
 * Executables: code objects loaded for GPUs, and the variables that the program defines for them.
 *
 * Loading relocates an image in host memory; freezing copies it to VRAM. An executable's lock
 * serialises those changes. Its list of parts only grows, so reading it takes no lock.
 */
#ifndef HSALITE_RUNTIME_CODE_EXECUTABLE_H
#define HSALITE_RUNTIME_CODE_EXECUTABLE_H

#include <link.h>
#include <sys/queue.h>

#include "loader/metadata.h"
#include "runtime/agent/agent.h"
#include "runtime/code/reader.h"

/* A loaded code object, or one external variable. A symbol's handle is its entry's address. */
struct part {
	struct range symbol_handles;
	struct part *_Atomic next;
	struct executable *executable;
	struct agent *agent; /* NULL for a variable that all agents share */
	char *base;	     /* what the symbols' offsets are added to */
	const struct code_symbol *symbols;
	size_t symbol_count;

	/* A code object has these. Its handle is its base. */
	struct range image;
	const struct code_object *object;
	struct reader *reader;
	void *host_image;
	bool is_on_gpu;
	struct link_map link;
	uint64_t debug_id;
	/* NULL until asked for. Its store releases the next member. */
	const struct metadata *_Atomic metadata;
	bool has_host_calls; /* anywhere in the object's code */

	/* A variable has this. */
	struct code_symbol variable;
};

struct executable {
	struct range handle;
	TAILQ_ENTRY(executable) siblings;
	hsa_profile_t profile;
	hsa_default_float_rounding_mode_t rounding;
	bool is_launchers; /* launch.h refuses host calls by itself, and needs no warning */

	pthread_mutex_t lock;
	atomic_bool is_frozen;
	atomic_bool is_freezing; /* which calls the debugger's callback, with the lock held */
	struct part *_Atomic parts;
};

/* Every executable, in order of creation. The lock guards the list, and keeps them alive. */
extern TAILQ_HEAD(executable_list, executable) executables;
extern pthread_mutex_t executables_lock;

/* These return NULL unless the handle is live. */
struct executable *executable_from_handle(hsa_executable_t handle);
struct part *part_of_symbol(uint64_t symbol_handle);
struct part *part_of_image(uint64_t gpu_address);

/* The table in a registry of symbol tables that has an entry at the handle, or NULL. */
void *symbol_table_find(struct registry *tables, uint64_t symbol_handle);

/* Follows neither, since both may be gone, and a new executable may have the same handle. */
bool executable_has(hsa_executable_t handle, const struct part *part);

hsa_status_t executable_load(struct executable *executable, struct agent *gpu,
			     struct reader *reader, struct part **part);

/* Sets the two members of a code object's part, unless that is done. Any thread may call it. */
hsa_status_t part_read_metadata(struct part *part);

/* Finds a name among the symbols of one agent, or with NULL among those of the program. */
const struct code_symbol *executable_find(const struct executable *executable,
					  const struct agent *agent, const char *name,
					  const struct part **part);

/* The attributes that a symbol has before it is loaded, which HSA 1.0's code symbols have too. */
hsa_status_t symbol_get_info(const struct code_symbol *symbol, unsigned attribute, void *value);

void executables_destroy_all(void);
void code_objects_destroy_all(void);

/* Without the suffix, and safe to print. */
static inline struct escaped kernel_name(const struct code_symbol *kernel)
{
	return escape_bytes(kernel->name, kernel->name_length - KERNEL_SUFFIX_LENGTH);
}

static inline hsa_executable_t executable_handle(const struct executable *executable)
{
	return (hsa_executable_t){ (uintptr_t)executable };
}

#endif
