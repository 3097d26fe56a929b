/* Each way in which the library calls the program. They use the first of two GPUs. */
#ifndef TESTS_STRESS_CALLERS_H
#define TESTS_STRESS_CALLERS_H

#include "hsalite/robustness/work.h"

struct caller {
	const char *name;
	/* Has the library call in_callback(), now or soon, given a GPU that is open. */
	void (*provoke)(struct gpu *gpu);
	/* Destroys the object that is calling back. NULL if there is none. */
	void (*destroy)(void);
	/* After the callback, gives up what still holds the runtime open. May be NULL. */
	void (*release)(void);
	/* Makes calls that would wait for the callback itself. May be NULL. */
	void (*wait_for_itself)(void);
	bool is_on_another_thread;
	bool serves_a_wave; /* on the one thread that serves them all */
};

extern const struct caller callers[];
extern const size_t caller_count;

/* Defined by the test. It may be called more than once. */
void in_callback(void);

#endif
