/*
 * The sentences of a fault report: which wave, which kernel, which buffer. Nothing is recorded for
 * them while all goes well; they are worked out afterwards from the rings and the save areas.
 *
 * For the service thread, with its lock held, which keeps the queues alive. Each function adds to
 * a message of MESSAGE_SIZE bytes that has no full stop at its end, and leaves it without one.
 */
#ifndef HSALITE_RUNTIME_INSPECT_REPORT_H
#define HSALITE_RUNTIME_INSPECT_REPORT_H

#include "runtime/queue/queue.h"

/* What does not fit is cut. */
__attribute__((format(printf, 2, 3))) void report_add(char *message, const char *format, ...);

/* What a queue's failure can be traced to. */
enum culprit {
	CULPRIT_WAVE,
	CULPRIT_DISPATCH, /* a packet that names a kernel, and was not started */
	CULPRIT_PACKET,	  /* any other that was not started */
};

/* The queue must be off its GPU, and its lock held. */
void report_culprit(char *message, struct queue *queue, enum culprit culprit);

/* After a memory fault, which names no queue, and has taken them all off the GPU. */
void report_suspects(char *message, const struct agent *gpu);

/* Where a page that the GPU could not reach lies among the program's allocations. */
void report_page(char *message, uint64_t page);

/* The rest is for the files of this folder. They return false if they had nothing to add. */

bool report_stopped_wave(char *message, struct queue *queue);

enum packet_choice {
	PACKETS_RUNNING,
	PACKETS_WAITING,
	PACKETS_LAST_STARTED,
};

bool report_kernels(char *message, const struct queue *queue, enum packet_choice choice);

#endif
