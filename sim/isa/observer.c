/* Passes what happens on to the observers that have chosen the dispatch. */
#include "isa/observer.h"
#include "isa/code_cache.h"
#include "isa/memory/access.h"
#include "isa/operations.h"
#include "isa/schedule/objects.h"
#include "isa/schedule/scheduler.h"

#include <assert.h>
#include <stdlib.h>

static_assert(offsetof(struct group, state) == 0, "group_of relies on it");

static const struct observer *observers[MAX_OBSERVERS];
static unsigned observer_count, access_hook_count;
static unsigned stretch_observer = MAX_OBSERVERS; /* until there is one */

struct pattern_table *pattern_tables[MAX_WORKERS];
struct access_hook access_hooks[MAX_OBSERVERS + 1];
uint8_t *observers_of_opcodes;

#define TELL_OBSERVERS(core, hook, ...)                                     \
	for (unsigned i = 0; i < observer_count; i++) {                     \
		struct observation *own = &group_of(core)->observations[i]; \
                                                                            \
		if (own->dispatch && observers[i]->hook)                    \
			observers[i]->hook(core, own, ##__VA_ARGS__);       \
	}

bool isa_observe(const struct observer *observer)
{
	assert(observer_count < MAX_OBSERVERS);
	if (!observers_of_opcodes)
		observers_of_opcodes = calloc(opcode_count, sizeof(*observers_of_opcodes));
	if (!observers_of_opcodes)
		return false;
	for (unsigned row = 0; observer->wants_opcode && row < opcode_count; row++)
		observers_of_opcodes[row] |= observer->wants_opcode(&opcodes[row])
					     << observer_count;
	assert(!observer->stretch || stretch_observer == MAX_OBSERVERS);
	if (observer->stretch)
		stretch_observer = observer_count;
	if (observer->access)
		access_hooks[access_hook_count++] =
			(struct access_hook){ observer->access, observer_count };
	observers[observer_count++] = observer;
	return true;
}

void observe_dispatch(struct dispatch *dispatch)
{
	for (unsigned i = 0; i < observer_count; i++) {
		dispatch->observer_states[i] = observers[i]->dispatch_begins(dispatch);
		if (!dispatch->observer_states[i])
			continue;
		dispatch->observed = true;
		dispatch->tells_instructions |= observers[i]->instruction != NULL;
		dispatch->tells_stretches |= observers[i]->stretch != NULL;
	}
}

void observe_statistics(FILE *out, const struct dispatch *dispatch)
{
	for (unsigned i = 0; i < observer_count; i++)
		if (dispatch->observer_states[i] && observers[i]->add_statistics)
			observers[i]->add_statistics(out, dispatch->observer_states[i], dispatch);
}

void observe_dispatch_end(struct dispatch *dispatch, bool finished)
{
	for (unsigned i = 0; i < observer_count; i++)
		if (dispatch->observer_states[i] && observers[i]->dispatch_ends)
			observers[i]->dispatch_ends(dispatch->observer_states[i], dispatch,
						    finished);
}

void observe_group(struct core *core)
{
	struct group *group = group_of(core);

	for (unsigned i = 0; i < observer_count; i++)
		group->observations[i].dispatch = group->dispatch->observer_states[i];
	TELL_OBSERVERS(core, group_begins);
}

void observe_group_end(struct core *core)
{
	TELL_OBSERVERS(core, group_ends);
}

void observe_group_release(struct group *group)
{
	for (unsigned i = 0; i < observer_count; i++)
		if (group->observations[i].group && observers[i]->free_group)
			observers[i]->free_group(group->observations[i].group);
}

void observe_barrier(struct core *core)
{
	TELL_OBSERVERS(core, barrier_passed);
}

void tell_instruction(struct core *core, const struct instruction *in, unsigned listeners)
{
	for (; listeners; listeners &= listeners - 1) {
		const unsigned i = __builtin_ctz(listeners);
		struct observation *own = &group_of(core)->observations[i];

		if (own->dispatch && observers[i]->instruction)
			observers[i]->instruction(core, own, in);
	}
}

void observe_stretch(struct core *core, const struct code_stretch *stretch)
{
	observers[stretch_observer]->stretch(core, &group_of(core)->observations[stretch_observer],
					     stretch);
}

static uint64_t lanes_that_move(const struct instruction *in, const struct places *places)
{
	uint64_t lanes = places->lanes;

	FOR_EACH_LANE(places->clipped)
		if (!places->valid_bytes[lane])
			lanes &= ~(UINT64_C(1) << lane);
	if (in->opcode->flags & TRANSPOSES)
		return lanes & UINT32_MAX;
	return in->opcode->operation == &op_count_lanes ? lanes & -lanes : lanes;
}

static struct pattern_table *pattern_table_of(struct core *core)
{
	struct pattern_table **table = &pattern_tables[core->worker];

	if (UNLIKELY(!*table)) {
		*table = checked_allocation(
			core, aligned_alloc(_Alignof(struct pattern_table), sizeof(**table)));
		if (*table)
			memset(*table, 0, sizeof(**table));
	}
	return *table;
}

void observe_access(struct core *core, const struct instruction *in, struct places *places,
		    unsigned size, unsigned which, enum isa_access kind)
{
	struct memory_access access = {
		.in = in,
		.kind = in->opcode->operation == &op_count_lanes ? ISA_ATOMIC : kind,
		.space = places->in_lds ? SPACE_LDS : SPACE_GLOBAL,
		.size = size,
		.which = which,
		.is_scalar = in->opcode->format == SMEM,
		.lanes = lanes_that_move(in, places),
		.addresses = places->addresses,
		.places = places,
	};

	/* Compilers swizzle a buffer for scratch alone. */
	if (places->element && group_of(core)->dispatch->kernel.uses_scratch)
		access.space = SPACE_SCRATCH;
	if (!access.lanes || !size)
		return;
	access.base = access.addresses[__builtin_ctzll(access.lanes)];
	if (!access.is_scalar && !(places->clipped & access.lanes) && pattern_table_of(core))
		access.pattern = recognise_pattern(pattern_table_of(core), access.addresses,
						   access.lanes, size);
	tell_access(core, group_of(core)->observations, &access);
}

unsigned observe_scalar_load(struct core *core, const struct instruction *in, uint64_t address)
{
	uint8_t valid_bytes = in->opcode->bytes;
	struct places places = { .addresses = &address, .valid_bytes = &valid_bytes, .lanes = 1 };
	struct memory_access access = { .in = in,
					.kind = ISA_READ,
					.space = SPACE_GLOBAL,
					.size = valid_bytes,
					.is_scalar = true,
					.lanes = 1,
					.addresses = &address,
					.places = &places,
					.base = address };

	tell_access(core, group_of(core)->observations, &access);
	return valid_bytes;
}

unsigned bytes_of_lane(const struct memory_access *access, unsigned lane)
{
	return bit_at(access->places->clipped, lane) ? access->places->valid_bytes[lane]
						     : access->size;
}

void clip_lane(struct memory_access *access, unsigned lane, unsigned bytes)
{
	if (bytes >= bytes_of_lane(access, lane))
		return;
	access->places->clipped |= UINT64_C(1) << lane;
	access->places->valid_bytes[lane] = bytes;
	access->pattern = NULL;
	if (!bytes)
		access->lanes &= ~(UINT64_C(1) << lane);
}

/* A group at the grid's edge has a smaller shape of its own. */
void item_id_in(const struct kernel *kernel, const uint32_t group_id[3], unsigned item,
		uint32_t id[3])
{
	for (unsigned i = 0; i < 3; i++) {
		const uint32_t size =
			smaller_of(kernel->group_size[i],
				   kernel->grid[i] - group_id[i] * kernel->group_size[i]);

		id[i] = item % size;
		item /= size;
	}
}

void item_id(const struct group *group, unsigned item, uint32_t id[3])
{
	item_id_in(&group->dispatch->kernel, group->state.id, item, id);
}
