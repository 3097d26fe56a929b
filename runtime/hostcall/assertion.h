/*
 * Failed asserts. One prints a message and then traps, and the trap's report is the better one, as
 * it names the wave. But some drivers report no trap, and gfx11 skips the one that clang 15 writes.
 * So the message starts a grace period, after which the assert fails its kernel by itself.
 *
 * The hostcall worker notes an assert, the service thread ends the grace period, and the program's
 * threads settle it under their services' lock. Whoever moves `state` on has the say.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_ASSERTION_H
#define HSALITE_RUNTIME_HOSTCALL_ASSERTION_H

#include "runtime/queue/queue.h"
#include "runtime/signal/service_thread.h"

enum assertion_state {
	ASSERTION_NONE,
	ASSERTION_AWAITS_TRAP,
	ASSERTION_STOPPED_QUEUE,
};

/* For the waves of one queue. */
struct assertion {
	struct signal *exceptions, *failed; /* the queue's, which may go first */
	bool may_be_reported;		    /* its trap, that is */
	struct watch watch;
	_Atomic uint64_t end_of_grace;
	_Atomic enum assertion_state state;
};

void assertion_init(struct assertion *assertion, const struct queue *queue);
void assertion_free(struct assertion *assertion);

/*
 * An assert's message has come. Returns true if the caller has to stop the queue and hold the wave.
 */
bool assertion_note(struct assertion *assertion);

/*
 * After a dispatch: fails, once, if an assert has. If later dispatches may be running, it may be
 * one of theirs, and is left to the last of them or to the queue's report.
 */
hsa_status_t assertion_settle(struct assertion *assertion, bool have_all_ended);

#endif
