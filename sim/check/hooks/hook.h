/*
 * What the hooks in front of HIP and the HSA API share. Each passes its call on unchanged, and
 * tells the simulator of it. They run on any thread of the program.
 */
#ifndef SIM_CHECK_HOOKS_HOOK_H
#define SIM_CHECK_HOOKS_HOOK_H

#include "check/calls.h"

#include <stddef.h>

/* Both APIs return an enumeration in which 0 is success. */
typedef int status;

/* Opens a hook's definition. */
#define HOOK(name, ...)                    \
	EXPORTED status name(__VA_ARGS__); \
	status name(__VA_ARGS__)

#define CALLER __builtin_return_address(0)

/* In a hook: the function of that name and type which the caller would have reached. */
#define REAL_AS(type, name)                                   \
	({                                                    \
		static void *_Atomic cache;                   \
		(type *)real_function(&cache, #name, CALLER); \
	})
#define REAL(name) REAL_AS(__typeof__(name), name)

/* In a hook: the call that has led there. */
#define THIS_CALL ((struct hooked_call){ __func__, CALLER })

struct hooked_call {
	const char *function;
	void *caller;
};

void *real_function(void *_Atomic *cache, const char *name, void *caller);

/* Before a call that frees. Gives the name that note_release wants. */
uint64_t begin_release(struct hooked_call call, const void *address);

/* These return the result, which is that of the real function. */
status note_allocation(struct hooked_call call, status result, void *const *address,
		       struct new_buffer buffer);
status note_release(struct hooked_call call, status result, const void *address, uint64_t name);
status note_copy(struct hooked_call call, status result, const void *to, const void *from,
		 size_t size, bool is_complete);

#endif
