/*
 * Signals: 64-bit values in host memory that every GPU can reach, and that threads can sleep on.
 *
 * Any thread may call anything. Every operation on a value is sequentially consistent, which is at
 * least as strong as each ordering that the API offers.
 */
#ifndef HSALITE_RUNTIME_SIGNAL_SIGNAL_H
#define HSALITE_RUNTIME_SIGNAL_SIGNAL_H

#include <assert.h>
#include <hsa/amd_hsa_signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <sys/queue.h>

struct wake_event;

/* Who waits on a signal, which decides the event that its mailbox belongs to. */
enum signal_use {
	SIGNAL_FOR_SLEEPERS,
	SIGNAL_FOR_SERVICE,
	SIGNAL_FOR_POLLING, /* it has no mailbox, and may change with no wake-up */
};

TAILQ_HEAD(watcher_list, watcher_link);

struct signal {
	amd_signal_t abi; /* what GPUs see; its address is the handle */

	alignas(32) union {
		uint64_t copy_start; /* SDMA writes timestamps to aligned addresses */
		struct signal *next_free;
	};
	/* sleeper.c's, as is their count. They outlast a signal that is destroyed under a wait. */
	struct watcher_list watchers;
	atomic_uint references; /* 0 while it is free */
	atomic_uint watcher_count;
	alignas(32) uint64_t copy_end;
	struct agent *_Atomic copy_timer; /* on whose clock the last timed copy's times are */
	struct wake_event *event;	  /* NULL if its sleepers have to keep looking */
	bool was_copy_dispatched;	  /* those times are a dispatch's, in `abi` */
	atomic_bool is_public;		  /* made by hsa_signal_create and not yet destroyed */
	bool is_shared;			  /* other processes can have its `abi` */
};

static_assert(sizeof(struct signal) == 2 * sizeof(amd_signal_t),
	      "the slabs are pinned, so none is wasted");

/* Those signals are not in the slabs. A part that keeps them sets this, as the runtime starts. */
extern const struct shared_signals {
	hsa_status_t (*create)(int64_t value, struct signal **signal);
	struct signal *(*find)(hsa_signal_t handle);
	void (*destroy)(struct signal *signal); /* under any lock above LOCK_EXPORTS */
} *shared_signals;

hsa_status_t signal_create(int64_t value, enum signal_use use, struct signal **signal);
void signal_retain(struct signal *signal);
/* Takes NULL too. */
void signal_release(struct signal *signal);

/* Returns NULL unless the handle is a live signal. */
struct signal *signal_from_handle(hsa_signal_t handle);

void signals_destroy_all(void);
void signal_groups_destroy_all(void);

static inline hsa_signal_t signal_handle(const struct signal *signal)
{
	return (hsa_signal_t){ (uintptr_t)signal };
}

static inline int64_t signal_load(const struct signal *signal)
{
	return __atomic_load_n(&signal->abi.value, __ATOMIC_SEQ_CST);
}

/* These wake whoever sleeps on the signal. */
void signal_store(struct signal *signal, int64_t value);
void signal_decrement(struct signal *signal);

#endif
