/* Goes from a wave's function to its callers, and lists the frames. */
#include "source/stack.h"

#define MAX_CALLS 16384
#define MAX_CANDIDATES 8
#define CALL_SIZE 4 /* s_swappc_b64 and s_call_b64 */

hsalite_register register_kind(uint32_t *number)
{
	hsalite_register kind = *number >= FIRST_AGPR	? HSALITE_REGISTER_AGPR
				: *number >= FIRST_VGPR ? HSALITE_REGISTER_VGPR
							: HSALITE_REGISTER_SGPR;

	*number %= FIRST_VGPR;
	return kind;
}

static bool cell_read(const struct stack *stack, struct cell cell, uint32_t *word)
{
	hsalite_debug *session = stack->source->session;
	uint64_t value = 0;

	if (cell.is_in_scratch)
		return hsalite_debug_read_memory(session, HSALITE_SPACE_SCRATCH, stack->wave.id,
						 cell.lane, cell.number, word,
						 sizeof(*word)) == HSA_STATUS_SUCCESS;

	hsalite_register kind = register_kind(&cell.number);
	hsa_status_t status = hsalite_debug_read_register(session, stack->wave.id, kind,
							  cell.number, cell.lane, &value);

	*word = (uint32_t)value;
	return status == HSA_STATUS_SUCCESS;
}

/* Where scratch is reached through a buffer, the two pointers count the bytes of a whole wave. */
static uint32_t pointer_scale(const struct stack *stack, const struct code *code)
{
	return code->object->target.processor->isa->traits & ISA_OWN_SCRATCH_BASE
		       ? 1
		       : stack->wave.lanes;
}

static bool find_pointer(struct stack *stack, size_t depth, uint32_t pointer, uint32_t *value)
{
	const struct activation *call = &stack->calls.items[depth];

	*value = pointer == FRAME_POINTER ? call->frame_pointer : call->stack_pointer;
	return pointer == FRAME_POINTER ? call->has_frame_pointer : call->has_stack_pointer;
}

/* `top` is what the stack pointer is in that function now. */
static void find_stack_pointer(struct stack *stack, struct activation *call, bool has_top,
			       uint32_t top)
{
	bool is_raised = keeping_at(stack->source, call->site, STACK_POINTER).kind != KEPT_IN_PLACE;
	bool is_frame = call->has_frame_pointer && !call->site->function->aligns_frame;

	call->has_stack_pointer = is_frame || has_top;
	call->stack_pointer = is_frame ? call->frame_pointer
				       : top - (is_raised ? call->site->function->frame_size : 0);
}

bool stack_find_base(struct stack *stack, size_t depth, uint32_t pointer, uint64_t *address)
{
	const struct site *site = stack->calls.items[depth].site;
	uint32_t value;

	/* With a frame pointer, the stack pointer has moved on from where it was. */
	if (!site->function ||
	    (pointer == STACK_POINTER && stack->calls.items[depth].has_frame_pointer) ||
	    !find_pointer(stack, depth, pointer, &value))
		return false;
	*address = value / pointer_scale(stack, site->code);
	return true;
}

/* Registers of callers */

/*
 * A function saves most VGPRs only in the lanes that are active when it is called, and nothing
 * records which those were. So the value of a lane that is inactive now is either still in the
 * register, or in one of the places where it may have been saved.
 */
struct candidates {
	struct cell cells[MAX_CANDIDATES]; /* first where it is if no such save has taken it */
	size_t count;
};

static struct candidates find_candidates(struct stack *stack, size_t depth, struct cell cell)
{
	struct candidates found = { .count = 1 };

	while (depth-- && !cell.is_in_scratch) {
		const struct site *site = stack->calls.items[depth].site;
		struct keeping keeping = keeping_at(stack->source, site, cell.number);
		struct cell moved = { .number = keeping.holder, .lane = cell.lane };
		uint32_t base;

		if (keeping.kind == KEPT_IN_PLACE)
			continue;
		if (keeping.kind == KEPT_NOWHERE || found.count == MAX_CANDIDATES)
			return (struct candidates){ 0 };
		if (keeping.kind == KEPT_IN_LANE)
			moved.lane = (uint32_t)keeping.number;
		if (keeping.kind == KEPT_IN_SCRATCH) {
			if (!find_pointer(stack, depth, keeping.holder, &base))
				return (struct candidates){ 0 };
			moved.is_in_scratch = true;
			moved.number = (base + (uint32_t)keeping.addend) /
					       pointer_scale(stack, site->code) +
				       (uint32_t)keeping.number;
		}
		if (cell.number < FIRST_VGPR || keeping.has_all_lanes ||
		    stack->active_lanes >> cell.lane & 1)
			cell = moved;
		else
			found.cells[found.count++] = moved;
	}
	found.cells[0] = cell;
	return found;
}

bool stack_find_register(struct stack *stack, size_t depth, uint32_t number, uint32_t lane,
			 struct cell *cell)
{
	struct candidates found =
		find_candidates(stack, depth, (struct cell){ false, number, lane });

	*cell = found.cells[0];
	return found.count == 1;
}

struct words {
	uint32_t all[MAX_CANDIDATES];
	size_t count;
};

/* What an SGPR may hold in the caller that is to be added. */
static struct words callers_words(struct stack *stack, uint32_t number)
{
	struct candidates found =
		find_candidates(stack, stack->calls.count, (struct cell){ .number = number });
	struct words words = { .count = 0 };

	for (size_t i = 0; i < found.count; i++)
		words.count += cell_read(stack, found.cells[i], &words.all[words.count]);
	return words;
}

/* Unwinding */

/* A return address is known by the call before it. */
static bool find_caller(struct stack *stack, struct activation *caller)
{
	struct words low = callers_words(stack, RETURN_ADDRESS);
	struct words high = callers_words(stack, RETURN_ADDRESS + 1);

	for (size_t i = 0; i < low.count * high.count; i++) {
		caller->pc = (uint64_t)high.all[i % high.count] << 32 | low.all[i / high.count];
		caller->site = site_at(stack->source, stack->pool, caller->pc - CALL_SIZE);
		if (caller->site->function &&
		    code_move_at(caller->site->code, caller->site->address).kind == MOVE_CALL)
			return true;
	}
	return false;
}

/* A frame pointer is known by lying one frame below the callee's, unless it is aligned. */
static void find_callers_frame(struct stack *stack, struct activation *caller)
{
	size_t depth = stack->calls.count - 1;
	uint32_t top;

	if (keeping_at(stack->source, caller->site, OWN_FRAME).kind == KEPT_IN_PLACE ||
	    !find_pointer(stack, depth, STACK_POINTER, &top))
		return;

	struct words words = callers_words(stack, FRAME_POINTER);

	for (size_t i = 0; i < words.count && !caller->has_frame_pointer; i++) {
		caller->frame_pointer = words.all[i];
		caller->has_frame_pointer =
			words.count == 1 ? words.all[i] < top
					 : words.all[i] == top - caller->site->function->frame_size;
	}
}

static uint64_t find_active_lanes(const struct stack *stack, const struct site *site)
{
	const struct spill_run *run = site->function ? spill_run_at(stack->source, site) : NULL;
	uint32_t low = 0, high = 0;

	if (!run)
		return stack->wave.exec;
	if (run->holder < SGPR_COUNT &&
	    cell_read(stack, (struct cell){ .number = run->holder }, &low) &&
	    stack->wave.lanes > 32)
		cell_read(stack, (struct cell){ .number = run->holder + 1 }, &high);
	return (uint64_t)high << 32 | low;
}

void stack_begin(struct stack *stack, hsalite_source *source, struct pool *pool, uint64_t wave)
{
	*stack = (struct stack){ .source = source, .pool = pool, .wave.size = sizeof(stack->wave) };
	require(hsalite_debug_find_wave(source->session, wave, &stack->wave));

	struct activation call = { stack->wave.pc, .site = site_at(source, pool, stack->wave.pc) };
	const struct function *function = call.site->function;

	stack->active_lanes = find_active_lanes(stack, call.site);
	/* A kernel's frame is at the bottom of scratch. */
	if (function && function->kernel)
		call.has_frame_pointer = true;
	else if (function && keeping_at(source, call.site, OWN_FRAME).kind != KEPT_IN_PLACE)
		call.has_frame_pointer = cell_read(stack, (struct cell){ .number = FRAME_POINTER },
						   &call.frame_pointer);
	if (function) {
		uint32_t top;
		bool has_top = cell_read(stack, (struct cell){ .number = STACK_POINTER }, &top);

		find_stack_pointer(stack, &call, has_top, top);
	}
	LIST_ADD(pool, stack->calls, call);
}

bool stack_unwind(struct stack *stack)
{
	const struct site *site = stack->calls.items[stack->calls.count - 1].site;
	struct activation caller = { 0 };

	if (stack->cut_short || (site->function && site->function->kernel))
		return false;
	if (!site->function)
		stack->cut_short = "the code there is in no known function";
	else if (stack->calls.count == MAX_CALLS)
		stack->cut_short = "there are more than 16384 calls";
	else if (!find_caller(stack, &caller))
		stack->cut_short = "the return address is lost. The stack may have overflowed or "
				   "been overwritten";
	if (stack->cut_short)
		return false;
	if (caller.site->function->kernel)
		caller.has_frame_pointer = true;
	else
		find_callers_frame(stack, &caller);

	const struct activation *callee = &stack->calls.items[stack->calls.count - 1];

	find_stack_pointer(stack, &caller, callee->has_stack_pointer, callee->stack_pointer);
	LIST_ADD(stack->pool, stack->calls, caller);
	return true;
}

/* The backtrace */

struct backtrace_query {
	hsalite_source *source;
	uint64_t wave;
	hsalite_backtrace *backtrace;
};

static void list_frames(void *data)
{
	const struct backtrace_query *query = data;
	LIST_OF(const hsalite_frame *) frames = { 0 };
	hsalite_backtrace found = { 0 };
	struct stack stack;

	REQUIRE_POINTER(query->source, "source");

	struct pool *pool = &query->source->backtrace;

	pool_reset(pool);
	stack_begin(&stack, query->source, pool, query->wave);
	do {
		const struct activation *call = &stack.calls.items[stack.calls.count - 1];

		for (size_t i = 0; i < call->site->levels.count; i++) {
			hsalite_frame *frame = pool_take(pool, sizeof(*frame));

			*frame = call->site->levels.items[i].frame;
			frame->pc = call->pc;
			LIST_ADD(pool, frames, frame);
		}
	} while (stack_unwind(&stack));
	for (size_t i = frames.count; i--;)
		if (!frames.items[i]->is_toolchain)
			found.first_of_user = (uint32_t)i;
	found.count = (uint32_t)frames.count;
	found.frames = frames.items;
	found.cut_short = stack.cut_short;
	answer_sized(query->backtrace, &found, sizeof(found), "backtrace");
}

hsa_status_t hsalite_source_backtrace(hsalite_source *source, uint64_t wave,
				      hsalite_backtrace *backtrace)
{
	return attempt(list_frames, &(struct backtrace_query){ source, wave, backtrace });
}
