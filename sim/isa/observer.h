/*
 * How a check or a counter watches waves. The core knows no observer by name, and a dispatch that
 * none has chosen runs as fast as if there were none.
 *
 * Threads: the hooks of one work-group never overlap, so its state needs no lock. Those of
 * different groups run at the same time. No lock of the core is held, except in free_group.
 */
#ifndef SIM_ISA_OBSERVER_H
#define SIM_ISA_OBSERVER_H

#include "isa/core.h"
#include "isa/decode/decode.h"
#include "isa/pattern.h"

#include <stdio.h>

#define MAX_OBSERVERS 6

struct dispatch;
struct group;
struct kernel;
struct places;

/* What one observer keeps. */
struct observation {
	void *dispatch; /* what dispatch_begins gave */
	void *group; /* NULL at first. The next group in the same places finds it as it was left */
};

enum space {
	SPACE_GLOBAL,
	SPACE_LDS,
	SPACE_SCRATCH
};

/* What the lanes of one instruction do in one address space. */
struct memory_access {
	const struct instruction *in;
	enum isa_access kind;
	enum space space;
	unsigned size;		   /* bytes for each lane; up to 64 for a scalar load */
	unsigned which;		   /* 1 for the second address of a DS instruction that has two */
	bool is_scalar;		   /* the whole wave makes it once, as lane 0 */
	uint64_t lanes;		   /* without those that move no byte at all; never 0 */
	const uint64_t *addresses; /* by lane. In LDS they are offsets; in scratch, interleaved */
	struct places *places;
	/* NULL if the access is scalar, or once a lane is cut short. */
	const struct pattern *pattern;
	uint64_t base; /* from which the pattern's distances count; a scalar access's address */
};

/* Only dispatch_begins is required. In the hooks that have a core, core->wave is the wave. */
struct observer {
	/* On the thread of isa_dispatch. NULL leaves this dispatch unobserved. */
	void *(*dispatch_begins)(const struct dispatch *dispatch);
	/* Just before its end, if it has a line of statistics: prints more members of that JSON. */
	void (*add_statistics)(FILE *out, void *state, const struct dispatch *dispatch);
	/* Once for each state, before the driver is told. Not finished: its queue was destroyed. */
	void (*dispatch_ends)(void *state, const struct dispatch *dispatch, bool finished);
	/* The waves have their first registers, and core->wave is none of them in particular. */
	void (*group_begins)(struct core *core, struct observation *own);
	void (*group_ends)(struct core *core, struct observation *own);
	/* Gives back an observation's group, unless that is NULL. It may not call the core. */
	void (*free_group)(void *group);
	/* Every wave that has not ended has reached the barrier, and none has run on yet. */
	void (*barrier_passed)(struct core *core, struct observation *own);
	/* Asked once for each opcode, by isa_observe. NULL wants none. */
	bool (*wants_opcode)(const struct opcode *opcode);
	/*
	 * Before each instruction whose opcode it wants, those of the trap handler included; one
	 * that only computes cannot be wanted. Before every instruction of a wave that an access
	 * hook has put among the group's followed_waves.
	 */
	void (*instruction)(struct core *core, struct observation *own,
			    const struct instruction *in);
	/*
	 * Afterwards. Each instruction is in one stretch, and this is far cheaper than the above.
	 * Only one observer may have it.
	 */
	void (*stretch)(struct core *core, struct observation *own,
			const struct code_stretch *stretch);
	/* Before any byte moves. */
	void (*access)(struct core *core, struct observation *own, struct memory_access *access);
};

/* Call before the first dispatch. Observers are called in this order. False without memory. */
bool isa_observe(const struct observer *observer);

/* The core's group, and through it the dispatch: see schedule/objects.h. */
static inline struct group *group_of(const struct core *core)
{
	return (struct group *)core->group;
}

/* Fewer than the access's size where a buffer descriptor or clip_lane cuts it short. */
unsigned bytes_of_lane(const struct memory_access *access, unsigned lane);

/* The lane's bytes from this one on read as zero and are not written. Later observers see that. */
void clip_lane(struct memory_access *access, unsigned lane, unsigned bytes);

/* A work-item's id within its group, by its number there: wave * lanes + lane. */
void item_id(const struct group *group, unsigned item, uint32_t id[3]);
void item_id_in(const struct kernel *kernel, const uint32_t group_id[3], unsigned item,
		uint32_t id[3]);

/* The rest is for the core itself, which calls those with a core only if core->observed. */

void observe_dispatch(struct dispatch *dispatch);
void observe_statistics(FILE *out, const struct dispatch *dispatch);
void observe_dispatch_end(struct dispatch *dispatch, bool finished);
void observe_group(struct core *core);
void observe_group_end(struct core *core);
void observe_group_release(struct group *group);
void observe_barrier(struct core *core);
void observe_stretch(struct core *core, const struct code_stretch *stretch);
void observe_access(struct core *core, const struct instruction *in, struct places *places,
		    unsigned size, unsigned which, enum isa_access kind);

/* The observers that have an access hook, in their order. The list ends with a NULL hook. */
extern struct access_hook {
	void (*access)(struct core *core, struct observation *own, struct memory_access *access);
	size_t observer;
} access_hooks[MAX_OBSERVERS + 1];

/* For an access that is filled in, with its pattern. The observations are those of the group. */
ALWAYS_INLINE void tell_access(struct core *core, struct observation *observations,
			       struct memory_access *access)
{
	for (const struct access_hook *hook = access_hooks; hook->access && access->lanes; hook++)
		if (observations[hook->observer].dispatch)
			hook->access(core, &observations[hook->observer], access);
}

/* By worker. Each belongs to that thread, and is NULL until its first access. */
extern struct pattern_table *pattern_tables[];

/* For a plain scalar load. Returns how many of its bytes are left after clip_lane. */
unsigned observe_scalar_load(struct core *core, const struct instruction *in, uint64_t address);

/* By row of the opcode table, a bit for each observer that wants it. */
extern uint8_t *observers_of_opcodes;

void tell_instruction(struct core *core, const struct instruction *in, unsigned listeners);

ALWAYS_INLINE unsigned listeners_of(const struct instruction *in)
{
	return in->opcode ? observers_of_opcodes[in->opcode - opcodes] : 0;
}

ALWAYS_INLINE void observe_instruction(struct core *core, const struct instruction *in)
{
	unsigned listeners = listeners_of(in);

	if (UNLIKELY(bit_at(core->group->followed_waves, core->wave->index)))
		listeners = low_bits(MAX_OBSERVERS);
	if (listeners)
		tell_instruction(core, in, listeners);
}

/* Whether an observer has raised a trap, or wants every instruction of the wave. */
static inline bool has_caught_attention(const struct core *core)
{
	return core->wave->late.raised || bit_at(core->group->followed_waves, core->wave->index);
}

#define NO_STRETCH UINT64_MAX /* as its last address: none of its instructions has run yet */

static inline void begin_stretch(struct core *core)
{
	core->stretch =
		(struct code_stretch){ core->wave->pc, NO_STRETCH, active_lanes(core->wave) };
}

/* The wave has run on as far as this instruction, and is at its end unless it has jumped. */
ALWAYS_INLINE void extend_stretch(struct core *core, const struct instruction *last)
{
	core->stretch.last = last->address;
	if (core->wave->pc == end_of(last) && active_lanes(core->wave) == core->stretch.exec)
		return;
	observe_stretch(core, &core->stretch);
	begin_stretch(core);
}

#endif
