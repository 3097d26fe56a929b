/*
 * Whether the runtime is open: the count of its users, of which the first starts it and the last
 * stops it. Any thread may call anything, with no lock held.
 */
#ifndef HSALITE_RUNTIME_BASE_STATE_H
#define HSALITE_RUNTIME_BASE_STATE_H

#include <hsa/hsa.h>

#define FORKED_MESSAGE                                                                         \
	"cannot use a GPU in a process that was forked after hsa_init\nFork before the first " \
	"hsa_init, or exec a new program in the child"

/* What the layers above do for that. `start` and `stop` run under LOCK_RUNTIME. */
struct runtime_steps {
	hsa_status_t (*start)(void);
	void (*end_callbacks)(void); /* waits for those that are under way */
	bool (*is_in_callback)(void);
	void (*stop)(void); /* also after a start that has failed */
};

/* The caller is the name of the public function, for a refusal. */
hsa_status_t runtime_open_with(const struct runtime_steps *steps, const char *caller);

/* Adds a user to a runtime that is open. */
hsa_status_t runtime_retain(const char *caller);
hsa_status_t runtime_release(void);

/* To the message sink it never is. */
bool runtime_is_open(void);

/* Closes it for good in the child of a fork. Returns whether it was open. */
bool runtime_close_in_child(void);

#endif
