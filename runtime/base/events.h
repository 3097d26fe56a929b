/*
 * What the core announces. A layer that wants to hear of something subscribes, so the layer that
 * announces it need not know who listens, and a part can be left out of the build.
 *
 * Subscribers join before main, and the list never changes. A subscriber runs on the announcing
 * thread; each event says which locks may be held then.
 */
#ifndef HSALITE_RUNTIME_BASE_EVENTS_H
#define HSALITE_RUNTIME_BASE_EVENTS_H

#include <hsa/hsa_ext_amd.h>
#include <stdatomic.h>

struct activity;
struct agent;
struct failure;
struct loaded_code;
struct queue;

/* What only a part can offer. */
struct features {
	bool has_svm, has_dmabuf, has_virtual_memory;
};

/* Any member may be NULL. Where one returns a status, a failure fails what was announced. */
struct subscriber {
	struct subscriber *next;

	/*
	 * Under LOCK_RUNTIME: once the settings are read, once the GPUs are ready, and before
	 * anything is destroyed.
	 */
	void (*runtime_starting)(void);
	void (*runtime_started)(void);
	void (*runtime_stopping)(void);
	/* Later: no queue or worker is left, and the allocations go next. */
	void (*memory_stopping)(void);
	/* In the child of a fork, where no lock can be trusted. */
	void (*forked)(void);

	/* With no lock held. The program asks what there is, or about an address of no allocation.
	 */
	void (*features_asked)(struct features *features);
	void (*pointer_unknown)(const void *address, hsa_amd_pointer_info_t *info);
	/* Likewise: hsa_amd_agents_allow_access has been given a mapping of virtual memory. */
	hsa_status_t (*view_opening)(const void *address, uint32_t count,
				     const hsa_agent_t *agents);

	/*
	 * A queue is on its GPU, or is about to leave it for good. The second may come twice, or
	 * without the first. A lane's lock is held for its own queue, and none below that.
	 */
	hsa_status_t (*queue_started)(struct queue *queue);
	void (*queue_stopping)(struct queue *queue);

	/*
	 * With no lock from LOCK_SERVICE_THREAD on. Whoever frees some of its VRAM sets the flag.
	 */
	void (*vram_running_out)(const struct agent *gpu, bool *was_freed);

	/*
	 * These two come only while is_observed(), and the first also while are_doorbells_followed.
	 * Any lock above LOCK_PACKETS may be held, but below LOCK_DEBUGGER only for a blitter's
	 * ring.
	 */
	void (*doorbell_ringing)(const hsa_queue_t *ring);
	void (*activity_reported)(const struct activity *activity);

	/*
	 * With no lock held. The program freezes code through the standard API; code is on its GPU;
	 * it is about to go; it can no longer be found, and is freed when this returns.
	 */
	hsa_status_t (*program_freezing)(struct loaded_code *code);
	void (*code_loaded)(const struct loaded_code *code);
	void (*code_unloading)(const struct loaded_code *code);
	void (*code_withdrawn)(const struct loaded_code *code);

	/* The runtime is about to abort the process. Any lock above LOCK_QUEUE_LIST may be held. */
	void (*aborting)(void);

	/* The rest come from the service thread, the first two under LOCK_QUEUE_LIST. */

	/* Before a queue fails for its waves' exceptions. Setting the flag lets it run on. */
	void (*exceptions_raised)(struct queue *queue, uint64_t exceptions, bool *are_dismissed);
	/*
	 * May add to the failure. The queue is locked, and off its GPU unless it has stays_on_gpu.
	 * It is NULL for a memory fault.
	 */
	void (*gpu_failed)(struct failure *failure, const struct agent *gpu, struct queue *queue);
	void (*gpus_reset)(void);
};

extern struct subscriber *subscribers;
extern atomic_bool are_doorbells_followed;

/* At file scope, with the members. The priority puts it before a program's own constructors. */
#define SUBSCRIBE(...)                                                \
	static struct subscriber subscriber = { __VA_ARGS__ };        \
	__attribute__((constructor(101))) static void subscribe(void) \
	{                                                             \
		subscriber.next = subscribers;                        \
		subscribers = &subscriber;                            \
	}

#define FOR_EACH_SUBSCRIBER(event)                                                 \
	for (const struct subscriber *each = subscribers; each; each = each->next) \
		if (each->event)

#define ANNOUNCE(event, ...)                      \
	do {                                      \
		FOR_EACH_SUBSCRIBER(event)        \
			each->event(__VA_ARGS__); \
	} while (0)

/* Returns the first failure from the function that uses it. */
#define TRY_ANNOUNCE(event, ...)                       \
	do {                                           \
		FOR_EACH_SUBSCRIBER(event)             \
			TRY(each->event(__VA_ARGS__)); \
	} while (0)

#endif
