/*
 * The printf service. One printf is a message of many words, which a lane sends seven at a time;
 * the fragments of different lanes interleave. A printer belongs to the thread that serves it.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_PRINTF_H
#define HSALITE_RUNTIME_HOSTCALL_PRINTF_H

#include "runtime/hostcall/services.h"

struct printer {
	hsalite_services *services;
	struct message *messages; /* one for each lane that can be resident; an id is an index */
	size_t lane_count, ids_used;
	struct message *first_free;
	size_t bytes_held; /* by all unfinished messages */
	struct text_buffer text;

	/* What its messages have shown. Whoever acts on one clears it. */
	bool has_lost_reader; /* one went into a closed pipe */
	bool has_failed_assert;
};

hsa_status_t printer_init(struct printer *printer, hsalite_services *services, size_t lane_count);

/*
 * Takes what one lane has sent, and gives the word that it reads back. Returns false for a message
 * that was never begun, and for messages that never end.
 */
bool printer_take_fragment(struct printer *printer, const uint64_t words[HOSTCALL_WORDS],
			   uint64_t *answer);

/* Takes one that is all zeros too. */
void printer_free(struct printer *printer);

#endif
