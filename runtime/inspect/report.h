/*
 * What a fault report adds to a failure: which wave, which kernel, which buffer. Nothing is
 * recorded for that while all goes well; it is worked out afterwards from the rings and the save
 * areas.
 *
 * For the service thread, with the list of queues locked. Each function adds facts and sentences.
 */
#ifndef HSALITE_RUNTIME_INSPECT_REPORT_H
#define HSALITE_RUNTIME_INSPECT_REPORT_H

#include "runtime/queue/queue.h"

/* Where a page that the GPU could not reach lies among the program's allocations. */
void report_page(struct failure *failure);

/* The rest want the queue's lock held, and return false if they had nothing to add. */

bool report_stopped_wave(struct failure *failure, struct queue *queue);

enum packet_choice {
	PACKETS_RUNNING,
	PACKETS_WAITING,
	PACKETS_LAST_STARTED,
};

bool report_kernels(struct failure *failure, const struct queue *queue, enum packet_choice choice);

#endif
