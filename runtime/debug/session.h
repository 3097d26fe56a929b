/*
 * What the files behind hsalite/debug.h share. A process has one live session, and one lock guards
 * all of it, and the sessions of core files: every function here wants that lock held. It also
 * keeps the queues of its records alive, and whatever code is found while it is held.
 *
 * A queue is *suspended* while the driver keeps it off its GPU, and *held* while the program wants
 * it so. The session suspends all queues whenever a wave has stopped, and if that concerns nobody,
 * as when a wave has stepped over a breakpoint, lets those that are not held run again.
 */
#ifndef HSALITE_RUNTIME_DEBUG_SESSION_H
#define HSALITE_RUNTIME_DEBUG_SESSION_H

#include <sys/queue.h>

#include "kfd/debug.h"
#include "runtime/base/api.h"
#include "runtime/base/cleanup.h"
#include "runtime/base/log.h"
#include "runtime/code/places.h"
#include "runtime/inspect/core.h"
#include "runtime/inspect/debug_mode.h"

/* What we know of a wave. It lives in the wave's ttmp4 and ttmp5, since records move. */
struct note {
	uint32_t id;
	unsigned slot : 12;	   /* of its displaced instruction, or 0 */
	unsigned reason : 4;	   /* of a stop that has had its event */
	unsigned is_taken : 1;	   /* that event, by the program */
	unsigned is_forwarded : 1; /* a fatal stop, to the runtime */
	unsigned must_pass : 1;	   /* a breakpoint at its PC is not to stop it */
	unsigned tag : 13;	   /* tells a note from what else the registers may hold */
};

struct event {
	struct range wave; /* its id, if there is one: a wave has one event at a time */
	TAILQ_ENTRY(event) by_age;
	hsalite_debug_event public;
	const struct queue *queue; /* of its wave */
};

/* A step that the program has asked for, and that has not finished. */
struct step {
	struct step *next;
	uint64_t wave, from;
	hsa_agent_t gpu;
};

/* Our record of a queue. The blitters' have none, since our own copies need them to run. */
struct debugged_queue {
	struct debugged_queue *next;
	struct queue *queue;
	bool is_held, is_suspending, is_suspended, has_listed_waves;
	uint64_t unforwarded; /* exceptions that the runtime is about to be told of */

	/* While dispatches are followed: those that have had no event, and those that have had one.
	 */
	STAILQ_HEAD(, dispatch) waiting, running;
	uint64_t next_packet;	/* the first that has not been read */
	uint64_t after_started; /* the index after that of the last to start */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name. */
#define FOR_EACH_RECORD(record) \
	for (struct debugged_queue *record = debugger.queues; record; record = record->next)
/* NOLINTEND(bugprone-macro-parentheses) */

struct hsalite_debug {
	struct lock lock;
	struct debugged_queue *queues;
	uint32_t last_wave;

	bool is_attached;
	pthread_t thread;
	int driver_pipe[2];
	int has_events; /* an eventfd */
	pthread_cond_t has_changed;
	TAILQ_HEAD(, event) events;
	hsalite_debug_code_callback callback;
	void *callback_data;

	bool is_behind;		/* a stop or a resume has failed, and has to be tried again */
	struct wave_list waves; /* of the suspended queues, by id */
	uint64_t lowest_taken,
		highest_taken; /* waves whose stops were taken since the last resume */
	uint64_t resume_due;   /* the deadline of a resume that has been put off, or 0 */
	struct step *steps;
	kfd_device_set faulted; /* GPUs whose page fault the runtime has not heard of */
	uint64_t last_point;
};

extern struct hsalite_debug debugger;

/* Only these stops show the program the instruction at the PC as the one to come. */
static inline bool passes_breakpoint(hsalite_stop_reason reason)
{
	return reason == HSALITE_STOP_BREAKPOINT || reason == HSALITE_STOP_STEP;
}

static inline uint32_t breakpoint_instruction(const struct agent *gpu)
{
	return family_of(gpu)->s_trap | TRAP_ID_BREAKPOINT;
}

/* A branch in the format SOPP with an offset of -1: the one kind that can leave the PC alone. */
static inline bool may_branch_to_itself(const struct wave *wave, uint32_t word)
{
	return (word & 0xffc0ffff) == 0xbf80ffff &&
	       family_of(wave->queue->gpu)->branch_opcodes >> (word >> 16 & 0x3f) & 1;
}

/* A read or a write of memory. */
struct access {
	const char *caller;
	uint64_t address;
	void *bytes; /* only read, for a write */
	size_t size;
	bool is_write;
};

/* session.c */

hsa_status_t session_check(const hsalite_debug *session, const char *function);
void session_unlock(struct lock *const *lock);
/* Makes the session's thread look again at what it has to do. */
void wake_listener(void);

#define LOCK_SESSIONS(caller)                                                \
	REFUSE_UNLESS(!is_in_sink(), refuse_closed(caller));                 \
	CLEANUP(session_unlock) struct lock *const entered = &debugger.lock; \
	lock_acquire(entered)

/* Opens an API function: takes the lock until the function returns, and checks the handle. */
#define ENTER_FOR(caller, session) \
	LOCK_SESSIONS(caller);     \
	TRY(session_check(session, caller))
#define ENTER(session) ENTER_FOR(__func__, session)

/* The same for one that only reads. It declares the session's core, which is NULL if that is live.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name. */
#define ENTER_TO_READ(session, name)                      \
	LOCK_SESSIONS(__func__);                          \
	const struct core *const name = core_of(session); \
	TRY(name ? HSA_STATUS_SUCCESS : session_check(session, __func__))
/* NOLINTEND(bugprone-macro-parentheses) */

/* cores.c */

/* Returns NULL unless it is the session of a core file. */
const struct core *core_of(const hsalite_debug *session);
hsa_status_t core_session_take_event(const struct core *core, hsalite_debug_event *event);
/* Takes the lock itself. Returns whether it was such a session. */
bool core_session_close(hsalite_debug *session);

/* code.c */

hsalite_debug_code code_describe(const struct loaded_code *code);
/* By its descriptor; false if that is not loaded. The core is NULL for the live session. */
bool kernel_reads_group_z(const struct core *core, uint64_t kernel_object);
/* A code object is about to be freed. */
void code_forget_listing(void);

/* state.c */

/* The address of the first instruction of a packet's kernel, or 0 if that is not loaded. */
uint64_t kernel_entry_of(const hsa_kernel_dispatch_packet_t *packet);

/* scratch.c */

/* The lane and the range must be the wave's. */
hsa_status_t scratch_access(const struct access *access, const struct wave *wave, uint32_t lane);
/* Before any wave runs. */
void scratch_forget(void);

/* dispatches.c */

/* For a new record, and for one that is about to go. */
void dispatches_begin(struct debugged_queue *record);
void dispatches_finish(struct debugged_queue *record);
/* Posts the events that are due. That has to be repeated for as long as the second says. */
void dispatches_look(void);
bool dispatches_may_progress(void);
/* Before a wave's event: its dispatch has started, whatever the read index says. */
void dispatches_note_wave(const struct wave *wave);

/* queues.c */

/* For an attach and a detach: makes a record for each queue that there is, and drops them all. */
hsa_status_t records_create(void);
void records_destroy(void);
/*
 * Before the driver leaves debug mode, after which a wave's interrupt may reach the runtime late.
 */
void records_mark_detached(void);
/* Returns NULL for a queue that has none. */
struct debugged_queue *record_of(const struct queue *queue);

/* events.c */

/* Fails, and says so, if there is no memory for it. */
hsa_status_t event_post(hsalite_debug_event event, const struct queue *queue);
/* Makes every wait for an event look again. */
void wake_waiters(void);
/* Takes a wave's event, if it has one. The result may be NULL. */
bool event_take_of_wave(uint64_t wave, hsalite_debug_event *result);
bool has_wave_events(void);
/* Drops those of a queue's waves, or with NULL all. */
void events_drop(const struct queue *queue);
/* Gives up the lock until something has changed. Returns false once the deadline has passed. */
bool await_event(uint64_t deadline);

/* stops.c */

struct note note_of(const struct wave *wave);
void set_note(const struct wave *wave, struct note note);

/* Returns whether the driver has told of a stopped wave or a fault. */
bool poll_driver(void);
/* Suspends every queue, and gives each wave that has stopped its event. An event holds them all. */
hsa_status_t suspend_all(void);
hsa_status_t hold_all(void);
/* Lets the queues that are not held run. */
hsa_status_t run_unheld(void);
/* Both: deals with the waves that have stopped. After a failure it can be called again. */
hsa_status_t catch_up(void);
/* Lets one queue run, with its waves as they are. */
hsa_status_t run_queue(struct debugged_queue *record);

/* Takes back a stop, so that the wave runs on with its queue. */
void wave_release(const struct wave *wave, bool must_pass);
/* Among those of the suspended queues. Returns NULL if it is not there. */
struct wave *look_up_wave(uint64_t id);
/* Among those of the held queues. */
hsa_status_t wave_find(uint64_t id, struct wave **wave);

/* control.c */

struct step *step_find(uint64_t wave);
void step_forget(uint64_t wave);
/* Lets go of everything, for a detach. */
void release_all(void);

/* breakpoints.c */

/* The point of a breakpoint at the address, or 0. */
uint64_t breakpoint_at(uint64_t address);
/* These two hide the breakpoints. The bytes must lie in the code. */
hsa_status_t code_read(const struct loaded_code *code, uint64_t address, void *bytes, size_t size);
hsa_status_t code_write(const struct loaded_code *code, uint64_t address, const void *bytes,
			size_t size);
/* The first word of an instruction, or 0 if it cannot be read. */
uint32_t code_word(uint64_t address);
void breakpoints_add_code(const struct loaded_code *code);
void breakpoints_forget_code(const struct loaded_code *code);
/* A point of 0 means all, here and for watchpoints. Returns whether there was one. */
bool breakpoints_remove(uint64_t point);

/* displace.c */

/* Makes the wave run a copy of the instruction at its PC, and stop. */
hsa_status_t displace(const struct wave *wave);
/* Brings a displaced wave back to its own code, however far it got. */
void displace_undo(const struct wave *wave);
/* The code has changed, so the copies may not be used again. */
void displace_forget_code(void);
/* To be called when no wave at all is displaced. */
void displace_tidy(void);
/* The address of an s_endpgm that is always there. */
hsa_status_t displace_find_end(const struct wave *wave, uint64_t *address);

/* watchpoints.c */

bool has_watchpoints(void);
/* The point of a watchpoint that the wave has hit, or 0. */
uint64_t watchpoint_of(const struct wave *wave);
bool watchpoints_remove(uint64_t point);

#endif
