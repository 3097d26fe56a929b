/*
 * Sleepers: threads that wait for any of several conditions on signals, each in a watcher. A change
 * wakes only a sleeper for which a condition has come to hold, and costs the same however many
 * other signals are watched.
 *
 * Only its own thread calls sleeper_wait() on a sleeper. Any thread may call the rest, under any
 * lock above LOCK_SLEEPERS.
 */
#ifndef HSALITE_RUNTIME_SIGNAL_SLEEPER_H
#define HSALITE_RUNTIME_SIGNAL_SLEEPER_H

#include <hsa/hsa.h>
#include <semaphore.h>

#include "runtime/signal/wake_event.h"

struct condition {
	struct signal *signal;
	hsa_signal_condition_t test;
	int64_t operand;
};

bool condition_holds(const struct condition *condition, int64_t *value);

struct watcher_link {
	TAILQ_ENTRY(watcher_link) siblings;
	struct watcher *watcher;
};

struct watcher {
	struct condition when; /* without a signal, it is due at once */
	int64_t value;	       /* with which the condition held */

	struct sleeper *owner;	  /* NULL once it has been taken, or dropped */
	struct wake_event *event; /* its signal's */
	bool is_due;
	TAILQ_ENTRY(watcher) of_owner;
	struct watcher_link of_signal, of_event;
};

struct sleeper {
	TAILQ_HEAD(, watcher) watching, due; /* the oldest first */
	struct watcher_list polled;	     /* those that no event tells of */
	struct watcher *next_to_read;
	unsigned watchers_of[MAX_WAKE_EVENTS];
	atomic_bool has_news; /* its wait has something to look at */
	bool is_interrupted;
	unsigned interruptions_seen;

	/* While it sleeps. */
	bool needs[MAX_WAKE_EVENTS];
	LIST_ENTRY(sleeper) asleep;
	bool is_asleep, can_listen;
	struct ear *ear; /* NULL if it sleeps on the semaphore */
	sem_t semaphore;
};

void sleeper_init(struct sleeper *sleeper);

/* The caller has filled in `when`, and keeps the watcher and its signal alive. */
void sleeper_watch(struct sleeper *sleeper, struct watcher *watcher);

/* Returns false if it has been taken or dropped already. */
bool watcher_drop(struct watcher *watcher);

/* Longer than a short kernel, and a few times what a wake-up takes. */
#define SPIN_NS 200000

/*
 * Takes the watcher that has been due the longest. Gives NULL at the deadline, on CLOCK_MONOTONIC,
 * or after an interruption. `start` is when the waiting began: it spins for SPIN_NS from then.
 */
struct watcher *sleeper_wait(struct sleeper *sleeper, uint64_t start, uint64_t deadline);

/* These end the present or the next sleeper_wait(). The second does so for later sleepers too. */
void sleeper_interrupt(struct sleeper *sleeper);
void sleepers_interrupt_all(void);

/* The host has changed a signal that is watched. A POSIX signal's handler may call this. */
void signal_changed(struct signal *signal);

void sleepers_stop(void);

#endif
