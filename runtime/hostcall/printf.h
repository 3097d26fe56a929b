/*
 * The printf service. One printf is a message of many words, which a lane sends seven at a time;
 * the fragments of different lanes interleave. A printer belongs to the thread that serves it.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_PRINTF_H
#define HSALITE_RUNTIME_HOSTCALL_PRINTF_H

#include "runtime/hostcall/services.h"

/* Starts as all zeros, but for its first two members. */
struct printer {
	hsalite_services *services;
	size_t max_messages;	  /* unfinished at once: one for each lane that can be resident */
	struct message *messages; /* a message's id is its index */
	size_t message_count, capacity;
	size_t first_free; /* an id plus 1, or 0 */
	struct text_buffer text;
};

/* Takes what one lane has sent, and gives the word that it reads back. */
hsa_status_t printer_take_fragment(struct printer *printer, const uint64_t words[HOSTCALL_WORDS],
				   uint64_t *answer);

void printer_free(struct printer *printer);

#endif
