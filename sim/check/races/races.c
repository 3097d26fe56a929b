/* Follows each wave's accesses and fences, and decides what an instruction means. */
#include "check/races/races.h"
#include "check/buffers.h"
#include "check/findings.h"
#include "check/races/fences.h"
#include "check/races/postponed.h"
#include "check/races/reports.h"
#include "check/races/spins.h"
#include "isa/schedule/launch.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#define RECENT_LOADS 4
#define KNOWN_PAGE_BITS 6
#define TEXT_OF(number) #number
#define TEXT_OF_VALUE(macro) TEXT_OF(macro)

struct checked_grid {
	struct grid_order order;
	struct race_reports reports;
	struct sparse_table pages;
	atomic_bool has_given_up; /* with marks missing, flags would go unheard */
};

/* A plain load, by its first lane. */
struct load {
	uint64_t address;
	uint64_t instruction;
	uint64_t time;
	int32_t code;
	bool in_lds;
	bool is_repeat; /* of the wave's access just before */
};

struct checked_wave {
	struct load loads[RECENT_LOADS]; /* a ring, of those since its last barrier */
	unsigned load_count;
	uint64_t last_access; /* its time */
	/*
	 * Another group may write a word between our look at it and the load itself. So what a wave
	 * hears in global memory is looked at once more, before it does anything else.
	 */
	struct pieces unheard;
	struct mark unheard_mark;
};

struct known_page {
	uint64_t number;
	struct marked_page *page; /* NULL if the slot is free */
};

struct checked_group {
	struct group_order order;
	struct checked_grid *grid;
	struct checked_wave *waves;
	struct postponed_reads postponed;
	struct known_page
		known_pages[1 << KNOWN_PAGE_BITS]; /* of the grid's table, which only grows */
	unsigned lds_pages;
	struct marked_page lds[];
};

static bool reports_in[SPACE_SCRATCH];

static void give_up(struct checked_grid *grid)
{
	if (!atomic_exchange(&grid->has_given_up, true))
		report_unchecked(
			grid->reports.dispatch,
			"touches memory whose history no longer fits the host, or the limit of " TEXT_OF_VALUE(
				STORE_LIMIT_GIB) " GiB");
}

static void *dispatch_begins(const struct dispatch *dispatch)
{
	if (dispatch->launch.program_kernel->is_runtimes)
		return NULL;
	struct checked_grid *grid = must(calloc(1, sizeof(*grid)));

	if (!order_begin_grid(&grid->order, dispatch)) {
		report_unchecked(dispatch,
				 "belongs to a grid of billions of waves, too many to tell apart");
		free(grid);
		return NULL;
	}
	reports_begin(&grid->reports, dispatch, grid->order.stride);
	return grid;
}

static void dispatch_ends(void *state, const struct dispatch *dispatch, bool finished)
{
	struct checked_grid *grid = state;

	(void)dispatch, (void)finished;
	reports_end(&grid->reports);
	table_free(&grid->pages, sizeof(struct marked_page), empty_page);
	order_end_grid(&grid->order);
	free(grid);
}

static void group_begins(struct core *core, struct observation *own)
{
	const struct kernel *kernel = &group_of(core)->dispatch->kernel;
	struct checked_group *group = own->group;

	if (!group) {
		const unsigned pages = divide_up(kernel->lds_bytes, MARKED_PAGE);

		own->group = group = must(calloc(1, sizeof(*group) + pages * sizeof(*group->lds)));
		group->grid = own->dispatch;
		group->lds_pages = pages;
		group->waves = must(malloc(kernel->group_waves * sizeof(*group->waves)));
	}
	for (unsigned i = 0; i < kernel->group_waves; i++) {
		group->waves[i].load_count = 0;
		group->waves[i].last_access = 0;
		group->waves[i].unheard.count = 0;
	}
	forget_postponed(&group->postponed);
	if (!order_begin_group(&group->order, &group->grid->order, group_of(core)->number))
		give_up(group->grid);
}

static void free_group(void *state)
{
	struct checked_group *group = state;

	for (unsigned i = 0; i < group->lds_pages; i++)
		empty_page(&group->lds[i]);
	free_postponed(&group->postponed);
	free(group->waves);
	free(group);
}

static void barrier_passed(struct core *core, struct observation *own)
{
	struct checked_group *group = own->group;

	(void)core;
	order_pass_barrier(&group->order);
	forget_postponed(&group->postponed);
}

static bool visit_lds(struct checked_group *group, struct visit *visit, const struct pieces *pieces,
		      visit_function *function)
{
	for (unsigned i = 0; i < pieces->count; i++) {
		const uint64_t number = pieces->items[i].address / MARKED_PAGE;

		if (number < group->lds_pages &&
		    !function(visit, &group->lds[number], &pieces->items[i]))
			return false;
	}
	return true;
}

/* NULL without memory. */
static struct marked_page *page_of(struct checked_group *group, uint64_t number)
{
	struct known_page *known = &group->known_pages[hash_to_bits(number, KNOWN_PAGE_BITS)];

	if (!known->page || known->number != number)
		*known = (struct known_page){ number, table_block(&group->grid->pages, number,
								  sizeof(*known->page)) };
	return known->page;
}

static bool visit_global_memory(struct checked_group *group, struct visit *visit,
				const struct pieces *pieces, visit_function *function)
{
	const struct piece *piece = pieces->items;
	const struct piece *end = piece + pieces->count;
	bool fits = true;

	while (fits && piece < end) {
		const uint64_t number = piece->address / MARKED_PAGE;
		struct marked_page *page = page_of(group, number);

		if (!page)
			return false;
		lock_page(page);
		while (fits && piece < end && piece->address / MARKED_PAGE == number)
			fits = function(visit, page, piece++);
		unlock_page(page);
	}
	return fits;
}

static void visit_pieces(struct checked_group *group, struct visit *visit,
			 const struct pieces *pieces, visit_function *function)
{
	if (!(visit->view.in_lds ? visit_lds(group, visit, pieces, function)
				 : visit_global_memory(group, visit, pieces, function)))
		give_up(group->grid);
}

ALWAYS_INLINE void begin_visit(struct visit *visit, struct group_order *order, unsigned wave,
			       enum deed deed, bool in_lds, int32_t code)
{
	const struct wave_order *own = &order->waves[wave];

	visit->order = order;
	visit->view = (struct viewpoint){
		.group = order,
		.wave = wave_number(order, wave),
		.in_lds = in_lds,
		.heard_in_group = own->heard_in_group,
		.horizon = deed == DEED_READ ? own->horizon.acquired : own->horizon.heard,
	};
	visit->began = order_tick(order);
	visit->mark = new_mark(visit->began, deed, wave_number(order, wave), code);
	visit->data = NULL;
	visit->follows_own_read = false;
	visit->conflict.lanes = 0;
	visit->heard = 0;
}

/* What the wave's last instruction has told it about other groups. */
NEVER_INLINE void catch_up(struct checked_group *group, unsigned wave)
{
	struct checked_wave *own = &group->waves[wave];
	struct group_order *order = &group->order;

	if (UNLIKELY(own->unheard.count)) {
		struct visit visit;

		begin_visit(&visit, order, wave, own->unheard_mark.deed, false,
			    own->unheard_mark.code);
		visit_pieces(group, &visit, &own->unheard, visit_to_listen);
		order_hear_in_grid(order, wave, visit.heard);
		own->unheard.count = 0;
	}
	if (UNLIKELY(order->waves[wave].is_at_grid_barrier)) {
		order_hear_in_grid(order, wave, order->grid->now);
		order->waves[wave].is_at_grid_barrier = false;
	}
}

ALWAYS_INLINE bool is_behind(const struct checked_group *group, unsigned wave)
{
	return group->waves[wave].unheard.count || group->order.waves[wave].is_at_grid_barrier;
}

static void hear(struct checked_group *group, unsigned wave, const struct visit *visit,
		 const struct pieces *pieces)
{
	struct checked_wave *own = &group->waves[wave];

	if (visit->heard)
		order_hear_in_group(&group->order, wave, visit->heard);
	if (visit->view.in_lds)
		return;
	own->unheard.count = pieces->count;
	own->unheard_mark = visit->mark;
	memcpy(own->unheard.items, pieces->items, pieces->count * sizeof(*pieces->items));
}

static struct load *latest_load(struct checked_wave *wave)
{
	struct load *load = &wave->loads[(wave->load_count - 1) % RECENT_LOADS];

	return wave->load_count && load->time == wave->last_access ? load : NULL;
}

static struct load *recent_load_from(struct checked_wave *wave, uint64_t address, bool in_lds)
{
	for (unsigned age = 1; age <= smaller_of(wave->load_count, RECENT_LOADS); age++) {
		struct load *load = &wave->loads[(wave->load_count - age) % RECENT_LOADS];

		if (load->address == address && load->in_lds == in_lds)
			return load;
	}
	return NULL;
}

/* Whether this read is the last thing that a wave of the group has done, as it waits for a flag. */
static bool is_waiting(struct core *core, struct checked_group *group, const struct mark *read)
{
	if (read->deed != DEED_READ || !is_in_group(&group->order, read))
		return false;
	const unsigned wave = wave_of_mark(&group->order, read);
	const struct load *load = latest_load(&group->waves[wave]);

	return load && load->time == read->time && !group_of(core)->waves[wave]->ended &&
	       (load->is_repeat || begins_spin(core, load->instruction));
}

static void report_visit(const struct core *core, struct checked_group *group,
			 const struct visit *visit)
{
	if (reports_in[visit->view.in_lds ? SPACE_LDS : SPACE_GLOBAL] && !group->grid->has_given_up)
		report_conflict(&group->grid->reports, core, &visit->conflict, visit->view.in_lds);
}

static void check_listening(struct core *core, struct checked_group *group, struct visit *visit,
			    const struct pieces *pieces)
{
	visit_pieces(group, visit, pieces, visit_to_listen);
	hear(group, core->wave->index, visit, pieces);
}

/*
 * AMD's device library has no acquire after its barrier across a grid, nor in its heap, and a
 * program can mend neither. In a cooperative launch, and outside its buffers, hearing will do.
 */
static bool is_excused_from_acquire(const struct core *core, const struct visit *visit)
{
	const uint64_t address = visit->conflict.address;
	struct viewpoint view = visit->view;

	view.horizon = visit->order->waves[core->wave->index].horizon.heard;
	return is_ordered(&view, &visit->conflict.rival) &&
	       (group_of(core)->dispatch->launch.is_cooperative ||
		!any_buffer_within(address, address + 1));
}

ALWAYS_INLINE void note_load(struct checked_wave *wave, struct load load)
{
	const struct load *last = latest_load(wave);

	load.is_repeat =
		last && last->instruction == load.instruction && last->address == load.address;
	wave->loads[wave->load_count++ % RECENT_LOADS] = load;
	wave->last_access = load.time;
}

static void check_load(struct core *core, struct checked_group *group, struct visit *visit,
		       const struct pieces *pieces, const struct instruction *in)
{
	note_load(&group->waves[core->wave->index],
		  (struct load){ .address = pieces->items[0].address,
				 .instruction = in->address,
				 .time = visit->began,
				 .code = visit->mark.code,
				 .in_lds = visit->view.in_lds });
	visit_pieces(group, visit, pieces, visit_to_read);
	if (LIKELY(!visit->conflict.lanes) || is_excused_from_acquire(core, visit))
		return;
	if (is_in_group(&group->order, &visit->conflict.rival) &&
	    is_waiting(core, group, &visit->conflict.own))
		check_listening(core, group, visit, pieces);
	else
		report_visit(core, group, visit);
}

static void check_write(struct core *core, struct checked_group *group, struct visit *visit,
			const struct pieces *pieces, const struct memory_access *access)
{
	const unsigned index = core->wave->index;
	const struct load *load = recent_load_from(&group->waves[index], pieces->items[0].address,
						   visit->view.in_lds);
	uint8_t room[MAX_LANES * MAX_LANE_BYTES];

	if (access->kind == ISA_ATOMIC && load)
		note_guess(&group->grid->reports, load->code);
	if (access->kind == ISA_WRITE) {
		visit->data = stored_bytes(core->wave, access, room);
		visit->size = access->size;
		visit->follows_own_read = load;
	}
	if (!visit->view.in_lds)
		order_publish(&group->order, index);
	visit_pieces(group, visit, pieces,
		     access->kind == ISA_ATOMIC ? visit_to_update : visit_to_write);
	visit->data = NULL;
	group->order.waves[index].last_write = group->order.time;
	if (access->kind == ISA_ATOMIC && !visit->view.in_lds)
		order_announce(&group->order);
	if (access->kind == ISA_ATOMIC && access->in->transfer.result_count)
		hear(group, index, visit, pieces);
	if (UNLIKELY(visit->conflict.lanes) && !is_waiting(core, group, &visit->conflict.rival))
		report_visit(core, group, visit);
}

/* atomicAdd(flag, 0) is how older programs spell an atomic load. */
static bool changes_nothing(struct wave *wave, const struct memory_access *access)
{
	const struct instruction *in = access->in;
	const enum atomic kind = in->opcode->kind;
	uint32_t bits = 0;

	if ((kind != ADD && kind != OR) || access->is_scalar || in->transfer.data[0] == REG_NONE)
		return false;
	for (unsigned word = 0; word < access->size / 4; word++)
		FOR_EACH_LANE(access->lanes)
			bits |= vector_register(wave, in->transfer.data[0] + word)[lane];
	return !bits;
}

static enum deed deed_of(struct wave *wave, const struct memory_access *access)
{
	const enum atomic kind = access->in->opcode->kind;

	if (access->kind == ISA_READ)
		return DEED_READ;
	if (access->kind == ISA_WRITE)
		return access->in->transfer.is_scoped && !access->in->transfer.lds_operand
			       ? DEED_SIGNAL
			       : DEED_WRITE;
	if (changes_nothing(wave, access))
		return DEED_READ;
	return kind == SWAP || kind == COMPARE_SWAP || kind == COMPARE_SWAP_FLOAT ? DEED_SIGNAL
										  : DEED_UPDATE;
}

/* Every wave reads them, and nobody writes them. */
static bool reads_arguments(const struct kernel *kernel, const struct memory_access *access)
{
	return access->is_scalar && access->kind == ISA_READ &&
	       access->addresses[0] - kernel->kernarg_address < kernel->kernarg_bytes;
}

/*
 * A kernel may reach its scratch by plain addresses, and share it among its waves. Like LDS, it
 * passes to another group only after this one has ended.
 */
static bool is_in_own_scratch(const struct group *group, const struct memory_access *access)
{
	const struct isa_scratch *scratch = &group->dispatch->launch.scratch;
	const uint64_t offset = access->base - scratch->base;

	if (LIKELY(offset >= (uint64_t)scratch->wave_bytes * scratch->wave_count) ||
	    !group->dispatch->kernel.uses_scratch)
		return false;
	for (unsigned i = 0; i < group->wave_count; i++)
		if (offset - offset_in_scratch(group, group->waves[i]) < scratch->wave_bytes)
			return true;
	return false;
}

/* False if the access is no plain read of LDS, or its mark is needed now. */
ALWAYS_INLINE bool postpone_lds_read(struct checked_group *group, unsigned wave,
				     const struct memory_access *access, int32_t code)
{
	struct group_order *order = &group->order;

	if (access->space != SPACE_LDS || access->kind != ISA_READ || !access->pattern ||
	    access->in->transfer.is_scoped || order->waves[wave].heard_in_group > order->barrier)
		return false;
	const uint64_t time = order_next_time(order);

	if (!postpone_read(&group->postponed, access,
			   new_mark(time, DEED_READ, wave_number(order, wave), code)))
		return false;
	order->time = time;
	note_load(&group->waves[wave], (struct load){ .address = access->base,
						      .instruction = access->in->address,
						      .time = time,
						      .code = code,
						      .in_lds = true });
	return true;
}

/* An access that is marked at once must find the marks of all earlier ones. */
static void prepare_lds(struct checked_group *group, const struct memory_access *access)
{
	struct postponed_reads *postponed = &group->postponed;
	const struct lds_range range =
		access->pattern ? range_of(access) : (struct lds_range){ 0, UINT64_MAX };

	if (ranges_overlap(postponed->read, range) &&
	    !mark_postponed(postponed, &group->order, group->lds, group->lds_pages))
		give_up(group->grid);
	if (access->kind != ISA_READ)
		widen_range(&postponed->written, range);
}

NEVER_INLINE void visit_access(struct core *core, struct checked_group *group,
			       const struct memory_access *access, int32_t code)
{
	const unsigned index = core->wave->index;
	struct pieces pieces;
	struct visit visit;

	if (access->space == SPACE_LDS)
		prepare_lds(group, access);
	cut_into_pieces(core->wave, access, &pieces);
	begin_visit(&visit, &group->order, index, deed_of(core->wave, access),
		    access->space == SPACE_LDS, code);
	visit.view.in_own_scratch = is_in_own_scratch(group_of(core), access);
	if (visit.mark.deed != DEED_READ)
		check_write(core, group, &visit, &pieces, access);
	else if (access->kind == ISA_ATOMIC || access->in->transfer.is_scoped)
		check_listening(core, group, &visit, &pieces);
	else
		check_load(core, group, &visit, &pieces, access->in);
	group->waves[index].last_access = visit.began;
}

static void check_access(struct core *core, struct observation *own, struct memory_access *access)
{
	const struct kernel *kernel = &group_of(core)->dispatch->kernel;
	struct checked_group *group = own->group;
	const unsigned index = core->wave->index;

	if (access->space == SPACE_SCRATCH || reads_arguments(kernel, access) ||
	    is_in_handler(core->wave) || group->grid->has_given_up)
		return;
	if (UNLIKELY(is_behind(group, index)))
		catch_up(group, index);

	const int32_t code = (int32_t)(users_address(core, access->in) - kernel->entry);

	if (!postpone_lds_read(group, index, access, code))
		visit_access(core, group, access, code);
}

static void pass_fence(struct checked_group *group, unsigned wave, enum fence fence)
{
	struct group_order *order = &group->order;

	if (group->grid->has_given_up)
		return;
	if (UNLIKELY(is_behind(group, wave)))
		catch_up(group, wave);
	if (fence == FENCE_RELEASE) {
		order_release(order, wave);
	} else if (fence == FENCE_ACQUIRE) {
		order_acquire(order, wave);
	} else if (fence == FENCE_BARRIER) {
		group->waves[wave].load_count = 0;
	} else {
		order_tick(order);
		order_publish(order, wave);
		order_announce(order);
		order->waves[wave].is_at_grid_barrier = true;
	}
}

static bool may_be_fence(const struct opcode *opcode)
{
	return fence_of_opcode(opcode) != NO_FENCE;
}

static void check_instruction(struct core *core, struct observation *own,
			      const struct instruction *in)
{
	const enum fence fence = fence_of(core, in);

	if (UNLIKELY(fence))
		pass_fence(own->group, core->wave->index, fence);
}

const struct observer *race_observer(bool in_lds, bool in_global_memory)
{
	static const struct observer observer = {
		.dispatch_begins = dispatch_begins,
		.dispatch_ends = dispatch_ends,
		.group_begins = group_begins,
		.free_group = free_group,
		.barrier_passed = barrier_passed,
		.wants_opcode = may_be_fence,
		.instruction = check_instruction,
		.access = check_access,
	};

	reports_in[SPACE_LDS] = in_lds;
	reports_in[SPACE_GLOBAL] = in_global_memory;
	prepare_fences();
	return &observer;
}
