/*
 * GPUs, queues, dispatches and work-groups. Members below "locked" belong to the scheduler's one
 * lock; the others are constant, atomic, or owned by the worker that runs the group.
 */
#ifndef SIM_ISA_SCHEDULE_OBJECTS_H
#define SIM_ISA_SCHEDULE_OBJECTS_H

#include "isa/core.h"
#include "isa/gws.h"
#include "isa/observer.h"

#include <stdatomic.h>
#include <sys/queue.h>

#define MAX_GROUP_SIZE 1024
#define MAX_GROUP_WAVES (MAX_GROUP_SIZE / 32)
#define MAX_USER_SGPRS 32
#define MAX_XCCS 8

/* An instruction cache lives on after its invalidation until the last worker has left it. */
struct shared_code {
	struct code_cache *cache;
	unsigned users;
};

struct isa_gpu {
	struct isa_gpu_config config;
	const struct target *target;
	unsigned wave_slots;
	unsigned xcc_slots;	 /* those of one XCC */
	uint64_t xcc_save_bytes; /* the records of one XCC's waves must fit a save area */
	struct gws gws;
	/* locked */
	uint64_t progress; /* rises whenever a group does more than wait */
	struct isa_traps traps;
	struct shared_code *code; /* NULL while it is empty */
	unsigned resident_waves;  /* of the queues that are not paused */
};

TAILQ_HEAD(group_list, group);

/* What one queue's waves take up on one XCC. */
struct occupancy {
	unsigned waves;
	uint64_t save_bytes;
};

struct isa_queue {
	struct isa_gpu *gpu;
	struct isa_queue_config config;
	atomic_bool paused; /* changed under the lock */
	/* locked */
	unsigned workers; /* that run its waves or one of its callbacks */
	unsigned resident_waves;
	bool saved;
	struct group_list groups; /* resident ones, of all its dispatches */
	struct occupancy occupancy[MAX_XCCS];
	bool slot_taken[]; /* xcc_slots of them for each XCC */
};

/* What the packet and the kernel descriptor say, decoded. */
struct kernel {
	uint64_t entry;
	uint64_t kernarg_address;
	uint32_t kernarg_bytes; /* 0 if the descriptor does not say */
	uint32_t grid[3];
	uint32_t group_size[3];
	uint32_t groups[3];
	uint32_t lds_bytes; /* in whole granules */
	uint32_t asked_lds_bytes;
	uint32_t private_bytes; /* for each work-item */
	uint32_t mode;
	uint32_t rsrc2;
	uint32_t vgpr_count; /* on gfx90a and gfx942, with the AGPRs */
	uint16_t plain_vgprs;
	uint16_t agprs;
	uint8_t sgpr_slots;
	uint32_t user_sgprs[MAX_USER_SGPRS];
	uint8_t user_sgpr_count; /* filled in above; preloaded arguments follow */
	uint8_t preload_count;
	uint16_t preload_offset;
	uint8_t lanes;
	uint8_t group_waves; /* in a whole work-group */
	bool uses_scratch;
	bool in_wgp_mode;		   /* on RDNA, a group may spread over two compute units */
	uint32_t item_ids[MAX_GROUP_SIZE]; /* of a whole work-group, packed as in gfx11's v0 */
};

/* Numbers of groups that have yet to start; see claims.h. */
struct claim {
	uint64_t next, end;
};

/* The places of one resident work-group. The next one of its dispatch takes them over. */
struct group {
	struct group_state state;
	struct dispatch *dispatch;
	uint64_t number; /* with X fastest */
	struct claim claim;
	bool started;
	uint8_t wave_count; /* fewer than the kernel's in a partial group */
	uint8_t next_wave;
	uint64_t random;
	uint64_t work;	 /* instructions since its waves last all waited */
	bool passed_gws; /* likewise */
	struct wave *waves[MAX_GROUP_WAVES];
	struct observation observations[MAX_OBSERVERS];
	/* locked */
	uint64_t idle_at_progress; /* the GPU's progress when it last only waited */
	bool stuck;		   /* it is not ready, and no worker has it */
	TAILQ_ENTRY(group) queue_link;
	TAILQ_ENTRY(group) resident_link;
	TAILQ_ENTRY(group) ready_link;
	TAILQ_ENTRY(group) offer_link;
};

/* What a dispatch's groups have shown since the GPU last made progress. */
struct stall {
	uint64_t progress;
	unsigned idle_groups;
	unsigned groups_at_barrier; /* of those: held by a GWS barrier alone */
	uint64_t since_ms;	    /* when the wait began to look hopeless, or 0 */
};

/* Tells the driver why a dispatch was stopped. Without the lock, once no worker has it. */
typedef void dispatch_report(const struct dispatch *dispatch);

struct dispatch {
	struct isa_queue *queue;
	struct isa_launch launch;
	struct kernel kernel;
	uint64_t group_count;
	unsigned usable_slots;	 /* on each XCC */
	unsigned groups_per_xcc; /* that its registers, LDS and wave slots can hold */
	uint32_t group_save_bytes;
	void *observer_states[MAX_OBSERVERS];
	bool observed;				  /* one of those is set */
	bool tells_instructions, tells_stretches; /* its observers have those hooks */
	_Atomic uint64_t next_group;		  /* may run past the count */
	_Atomic uint64_t executed;
	atomic_uint offer_count; /* changed under the lock */
	atomic_bool stopped;	 /* for good: a rule was broken */
	/* locked */
	struct group_list resident;
	struct group_list ready;  /* those that no worker has, and that are not halted */
	struct group_list offers; /* those that no worker has, and that have a claim */
	unsigned workers;
	unsigned xcc_groups[MAX_XCCS]; /* resident ones */
	struct stall stall;
	dispatch_report *report; /* NULL unless the scheduler has stopped it */
	uint64_t waves_started;
	uint64_t *opcode_counts; /* NULL without statistics */
	TAILQ_ENTRY(dispatch) link;
};

/* Constant while any dispatch runs. */
extern struct isa_options core_options;

#endif
