/* The runtime's own threads, which take none of the program's POSIX signals. */
#ifndef HSALITE_RUNTIME_BASE_THREAD_H
#define HSALITE_RUNTIME_BASE_THREAD_H

#include <hsa/hsa.h>
#include <pthread.h>

/* The name, of at most 15 characters, is what debuggers and `top` show. Any thread may call it. */
hsa_status_t thread_start(pthread_t *thread, const char *name, void *(*run)(void *),
			  void *argument);

/* Notes the signal mask of the thread that starts the runtime. */
void thread_note_program_mask(void);

/*
 * Gives one of our threads that mask, or takes it back. The program's code needs it: a process or
 * a thread that it starts inherits the mask, and with ours no signal could end it.
 */
void thread_use_program_mask(bool is_used);

#endif
