/*
 * What the runtime tells a debug session. Without one, each call costs a lock and a few stores.
 * Any thread but the service thread may call, though not with a queue's or a blitter's lock held.
 */
#ifndef HSALITE_RUNTIME_DEBUG_HOOKS_H
#define HSALITE_RUNTIME_DEBUG_HOOKS_H

struct part;
struct queue;

void debug_add_queue(struct queue *queue);
/* The driver would wait for ever to destroy a suspended queue. Takes one that was not added too. */
void debug_remove_queue(struct queue *queue);

/* Ends the waits for events. This one is for the service thread. */
void debug_hear_of_reset(void);

/* These also change the list that outside debuggers read. */
void debug_add_code(struct part *part);
void debug_remove_code(struct part *part);

#endif
