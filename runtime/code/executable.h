/*
 * Executables: code objects loaded for GPUs, and the variables that the program defines for them.
 *
 * Loading gives an image its address; freezing writes it to VRAM. An executable's lock
 * serialises loads and definitions. Its two lists only grow, so reading them takes no lock.
 */
#ifndef HSALITE_RUNTIME_CODE_EXECUTABLE_H
#define HSALITE_RUNTIME_CODE_EXECUTABLE_H

#include <sys/queue.h>

#include "runtime/code/loaded_code.h"
#include "runtime/code/names.h"
#include "runtime/code/variable.h"

struct executable {
	struct range handle;
	TAILQ_ENTRY(executable) siblings;
	hsa_profile_t profile;
	hsa_default_float_rounding_mode_t rounding;

	struct lock lock;
	atomic_bool is_frozen;
	atomic_bool
		is_busy; /* its code is coming to or leaving its GPUs, which calls the program */
	struct loaded_code *_Atomic code, *last_code;
	struct external_variable *_Atomic variables, *last_variable;
	struct names names;
};

/* Every executable, in order of creation. The lock guards the list, and keeps them alive. */
extern TAILQ_HEAD(executable_list, executable) executables;
extern struct lock executables_lock;

hsa_status_t executable_create(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
			       struct executable **executable);

/* Returns NULL unless the handle is live. */
struct executable *executable_from_handle(hsa_executable_t handle);

/* The agent may be any, or NULL for the whole program; all but a GPU are refused. */
hsa_status_t executable_load(struct executable *executable, struct agent *gpu,
			     struct reader *reader, struct loaded_code **code);

/*
 * launch.h checks each launch, so what it freezes needs none of the warnings that a program gets.
 */
enum freezer {
	FROZEN_BY_PROGRAM,
	FROZEN_BY_LAUNCHER
};

hsa_status_t executable_freeze(struct executable *executable, enum freezer freezer);
hsa_status_t executable_destroy(struct executable *executable);

/* The attributes that a symbol has before it is loaded, which HSA 1.0's code symbols have too. */
hsa_status_t symbol_get_info(const char *caller, const struct code_symbol *symbol,
			     unsigned attribute, void *value);

void executables_destroy_all(void);
void code_objects_destroy_all(void);

static inline hsa_executable_t executable_handle(const struct executable *executable)
{
	return (hsa_executable_t){ (uintptr_t)executable };
}

#endif
