/* Starts the runtime's own threads. Any thread may call it. */
#ifndef HSALITE_RUNTIME_BASE_THREAD_H
#define HSALITE_RUNTIME_BASE_THREAD_H

#include <hsa/hsa.h>
#include <pthread.h>

/* The name, of at most 15 characters, is what debuggers and `top` show. */
hsa_status_t thread_start(pthread_t *thread, const char *name, void *(*run)(void *),
			  void *argument);

#endif
