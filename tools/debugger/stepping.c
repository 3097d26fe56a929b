/*
 * Moves the selected wave while the other stopped ones stay: stepi, step, next, until and finish.
 * It goes instruction by instruction within a function, and by a breakpoint past a call or a loop.
 *
 * A function here that returns false has met something else on the way, and has told the user.
 */
#include "tools/debugger/debugger.h"

/* Ample for any instruction but one that waits for other waves. */
#define STEP_PATIENCE_NS UINT64_C(5000000000)
/* How often a wave that takes its time is looked at. */
#define TURN_NS 20000000

/* LLVM, AMDGPUUsage.rst, "Calling Conventions". */
#define RETURN_ADDRESS_SGPR 30

enum gait {
	INTO_CALLS,
	OVER_CALLS
};

/* One command's journey, and the frame in which it began. */
struct walk {
	hsalite_debug_wave wave;
	bool by_instruction;
	uint64_t lanes; /* it ends only where one of them is active */
	uint64_t entry, inlined_copy;
	hsalite_line line;
	bool is_toolchain;
	uint32_t nesting; /* how many inlined calls deep the frame is in its function */
	uint32_t calls;	  /* how many real frames there are, from that function's outwards */
};

/* Barriers */

/* s_barrier, and from gfx12 on s_barrier_wait (LLVM, SOPInstructions.td). */
static bool is_at_barrier(const hsalite_debug_wave *wave)
{
	static const struct {
		const char *processors;
		uint16_t upper_half;
	} barriers[] = {
		{ "gfx9", 0xbf8a }, { "gfx10", 0xbf8a }, { "gfx11", 0xbfbd }, { "gfx12", 0xbf94 }
	};
	uint32_t word;

	if (hsalite_debug_read_memory(debugger.session, HSALITE_SPACE_GLOBAL, 0, 0, wave->pc, &word,
				      sizeof(word)) != HSA_STATUS_SUCCESS)
		return false;
	for (size_t i = 0; i < COUNT_OF(barriers); i++)
		if (!strncmp(wave->processor, barriers[i].processors,
			     strlen(barriers[i].processors)))
			return word >> 16 == barriers[i].upper_half;
	return false;
}

/* They stop again at the breakpoint that ends the step, or else just after the barrier. */
static void release_rest_of_block(const hsalite_debug_wave *waiting, bool is_single_step)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave other;

	for (uint32_t i = 0; wave_at(i, &other); i++) {
		if (other.reason == HSALITE_STOP_NONE || !is_same_launch(&other, waiting) ||
		    memcmp(other.group, waiting->group, sizeof(other.group)) != 0)
			continue;
		if (other.reason >= HSALITE_STOP_ABORT)
			refuse("wave %" PRIu64 " waits at a barrier for wave %" PRIu64
			       ", which has failed. `wave %" PRIu64 "` shows where",
			       waiting->id, other.id, other.id);
		if (is_single_step)
			trap_add_for_step(waiting->pc + WORD_SIZE);
		printf("[Wave %" PRIu64 " goes on too, since wave %" PRIu64
		       " waits for it at a barrier]\n",
		       other.id, waiting->id);
		hsalite_debug_advance(debugger.session, other.id, 0, &event);
	}
}

/* Moving */

static bool end_by_interrupt(struct walk *walk)
{
	select_wave(&walk->wave);
	fputs("Interrupted in ", stdout);
	show_stop(&walk->wave, walk->by_instruction);
	scripts_abandon();
	return false;
}

static bool move_wave(struct walk *walk, bool is_single_step)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	uint64_t id = walk->wave.id, deadline = now_ns() + STEP_PATIENCE_NS;
	hsa_status_t status = HSALITE_STATUS_TIMEOUT;
	bool is_there = true;

	while (is_there && status == HSALITE_STATUS_TIMEOUT) {
		if (take_interrupt())
			return end_by_interrupt(walk);
		if (is_single_step && now_ns() > deadline)
			refuse("wave %" PRIu64
			       " has not finished its instruction. It may be waiting "
			       "for other waves; `continue` lets them all go on",
			       id);
		status = is_single_step
				 ? hsalite_debug_step(debugger.session, id, TURN_NS, &event)
				 : hsalite_debug_advance(debugger.session, id, TURN_NS, &event);
		if (status != HSALITE_STATUS_TIMEOUT)
			require(status);
		is_there = find_wave(id, &walk->wave);
		if (is_there && status == HSALITE_STATUS_TIMEOUT && is_at_barrier(&walk->wave))
			release_rest_of_block(&walk->wave, is_single_step);
	}
	if (event.kind == HSALITE_EVENT_MEMORY_FAULT) {
		if (!announce_memory_fault())
			refuse("no wave can run after a memory fault. `continue` shows its address");
		return false;
	}
	if (is_there)
		return !announce_stop(&walk->wave, true, walk->by_instruction);

	struct hit hit = { 0 };

	announce_changes(&hit);
	free(hit.commands);
	printf("Wave %" PRIu64 " has ended.\n", id);
	debugger.wave = 0;
	return false;
}

static bool step_once(struct walk *walk)
{
	bool goes_on = move_wave(walk, true);

	traps_end_step();
	return goes_on;
}

static void end_step_at(uint64_t address)
{
	if (!trap_add_for_step(address))
		refuse("%s", hsalite_last_error());
}

static bool run_to_trap(struct walk *walk)
{
	do {
		if (!move_wave(walk, false))
			return false;
	} while (!trap_ends_step(walk->wave.pc));
	return true;
}

/* Calls */

static uint64_t read_sgpr(const struct walk *walk, uint32_t number)
{
	uint64_t value;

	require(hsalite_debug_read_register(debugger.session, walk->wave.id, HSALITE_REGISTER_SGPR,
					    number, 0, &value));
	return value;
}

/* For a wave at a function's first instruction. A deeper call has more on its stack. */
static bool run_through_call(struct walk *walk)
{
	uint64_t stack = read_sgpr(walk, STACK_POINTER_SGPR);

	end_step_at(read_sgpr(walk, RETURN_ADDRESS_SGPR) | read_sgpr(walk, RETURN_ADDRESS_SGPR + 1)
								   << 32);
	do {
		if (!run_to_trap(walk))
			return false;
	} while (read_sgpr(walk, STACK_POINTER_SGPR) > stack);
	traps_end_step();
	return true;
}

static bool is_users_function(const struct walk *walk)
{
	hsalite_backtrace backtrace = backtrace_of(walk->wave.id);

	return !backtrace.frames[called_frame(&backtrace, 0)]->is_toolchain;
}

/* One instruction; or the whole of a call that is not to be entered, or the prologue of one that
 * is. */
static bool take_stride(struct walk *walk, enum gait gait, bool *has_entered)
{
	if (!step_once(walk))
		return false;

	struct place place = place_of(walk->wave.pc);

	if (!place.function || place.offset || place.function->kernel)
		return true;
	if (gait == OVER_CALLS || !is_users_function(walk))
		return run_through_call(walk);

	uint64_t body = body_of(place.code, place.address);

	*has_entered = true;
	if (body == place.address)
		return true;
	end_step_at(body);
	if (!run_to_trap(walk))
		return false;
	traps_end_step();
	return true;
}

static uint32_t count_calls(const hsalite_backtrace *backtrace, uint32_t first)
{
	uint32_t calls = 0;

	for (uint32_t i = first; i < backtrace->count; i++)
		calls += !backtrace->frames[i]->inlined_copy;
	return calls;
}

static uint32_t present_calls(const struct walk *walk)
{
	hsalite_backtrace backtrace = backtrace_of(walk->wave.id);

	return count_calls(&backtrace, 0);
}

/* Notes a frame as the start, and runs until the functions that it has called have returned. */
static bool start_in_frame(struct walk *walk, uint32_t index)
{
	hsalite_backtrace backtrace = backtrace_of(walk->wave.id);
	const hsalite_frame *frame = backtrace.frames[index];
	uint32_t called = called_frame(&backtrace, index);

	walk->entry = frame->entry;
	walk->inlined_copy = frame->inlined_copy;
	walk->line = frame->line;
	walk->is_toolchain = frame->is_toolchain;
	walk->nesting = called - index;
	walk->calls = count_calls(&backtrace, index);
	if (called == called_frame(&backtrace, 0))
		return true;
	end_step_at(frame->pc);
	do {
		if (!run_to_trap(walk))
			return false;
	} while (present_calls(walk) > walk->calls);
	traps_end_step();
	return true;
}

/* Where the walk's frame is now, or UINT32_MAX if the wave has left it. */
static uint32_t find_start_frame(const struct walk *walk, const hsalite_backtrace *backtrace)
{
	uint32_t called = called_frame(backtrace, 0);

	if (called < walk->nesting)
		return UINT32_MAX;

	const hsalite_frame *frame = backtrace->frames[called - walk->nesting];

	return frame->entry == walk->entry && frame->inlined_copy == walk->inlined_copy
		       ? called - walk->nesting
		       : UINT32_MAX;
}

/* The walk's own frame, or else the nearest that is not inside a call which it has stepped over. */
static uint32_t frame_to_show(const struct walk *walk, const hsalite_backtrace *backtrace)
{
	uint32_t start = find_start_frame(walk, backtrace), called = called_frame(backtrace, 0);
	uint32_t users = users_inlined_frame(backtrace);

	if (start != UINT32_MAX)
		return start;
	if (walk->nesting && backtrace->frames[0]->entry == walk->entry &&
	    called + 1 > users + walk->nesting)
		return called + 1 - walk->nesting;
	return users;
}

/* Lines */

static bool is_same_line(hsalite_line first, hsalite_line second)
{
	return first.number == second.number && !strcmp(first.path, second.path);
}

/* Selects the frame that has the line. */
static bool is_on_new_line(const struct walk *walk, enum gait gait, bool must_be_later)
{
	if (!(walk->wave.exec & walk->lanes))
		return false;

	hsalite_backtrace backtrace = backtrace_of(walk->wave.id);
	uint32_t index = gait == INTO_CALLS ? users_inlined_frame(&backtrace)
					    : frame_to_show(walk, &backtrace);
	const hsalite_frame *frame = backtrace.frames[index];

	if (!frame->line.number || (frame->is_toolchain && !walk->is_toolchain) ||
	    (gait == INTO_CALLS && !backtrace.frames[0]->line.number))
		return false;
	if (index == find_start_frame(walk, &backtrace) &&
	    (is_same_line(frame->line, walk->line) ||
	     (must_be_later && frame->line.number < walk->line.number)))
		return false;
	debugger.frame = index;
	return true;
}

/* An inlined call has no instruction of its own, so to enter it the wave need not move. */
static bool enter_inlined_call(const struct walk *walk)
{
	hsalite_backtrace backtrace = backtrace_of(walk->wave.id);

	if (debugger.frame > called_frame(&backtrace, 0) ||
	    debugger.frame <= users_inlined_frame(&backtrace))
		return false;
	debugger.frame--;
	return true;
}

/*
 * Code turns all lanes on for a moment when it spills a register. So a line on which the walk's
 * lanes have been off is not theirs, whatever EXEC says further on.
 */
static bool is_line_of_other_lanes(const struct walk *walk, hsalite_line *others)
{
	hsalite_line line = place_of(walk->wave.pc).line;
	bool is_theirs = !(walk->wave.exec & walk->lanes) || is_same_line(line, *others);

	*others = is_theirs ? line : (hsalite_line){ "", 0 };
	return is_theirs;
}

static bool step_line(struct walk *walk, enum gait gait)
{
	hsalite_line others = { "", 0 };
	bool has_entered = false;

	if (gait == INTO_CALLS && enter_inlined_call(walk))
		return true;
	if (!start_in_frame(walk, debugger.frame))
		return false;
	do {
		if (!take_stride(walk, gait, &has_entered))
			return false;
		if (has_entered)
			walk->entry = 0; /* a function that calls itself is in a new frame too */
	} while (is_line_of_other_lanes(walk, &others) || !is_on_new_line(walk, gait, false));
	return true;
}

/* Commands */

static struct walk begin_walk(void)
{
	struct walk walk = { .wave = selected_wave(), .lanes = UINT64_MAX };

	selected_backtrace();
	if (debugger.is_lane_chosen && walk.wave.exec & lane_bit(debugger.lane))
		walk.lanes = lane_bit(debugger.lane);
	return walk;
}

static void end_walk(const struct walk *walk)
{
	keep_lane_active(&walk->wave);
	fputs("In ", stdout);
	show_position(&walk->wave, walk->by_instruction);
}

static void require_lines(const struct walk *walk)
{
	const struct code *code = place_of(walk->wave.pc).code;

	if (!code)
		refuse("the wave is in no loaded code. Use `stepi`");
	if (!code->lines)
		refuse("the code has no source lines. Use `stepi`. " LINES_ADVICE);
}

static void step_instructions(const char *text, enum gait gait)
{
	struct walk walk = begin_walk();

	walk.by_instruction = true;
	for (uint64_t count = parse_count(text, 1); count; count--)
		if (!(gait == INTO_CALLS ? step_once(&walk) : take_stride(&walk, gait, NULL)))
			return;

	hsalite_backtrace backtrace = backtrace_of(walk.wave.id);

	debugger.frame = users_inlined_frame(&backtrace);
	end_walk(&walk);
	show_displays();
}

void command_stepi(const char *text)
{
	step_instructions(text, INTO_CALLS);
}

void command_nexti(const char *text)
{
	step_instructions(text, OVER_CALLS);
}

static void step_lines(const char *text, enum gait gait)
{
	struct walk walk = begin_walk();

	require_lines(&walk);
	for (uint64_t count = parse_count(text, 1); count; count--)
		if (!step_line(&walk, gait))
			return;
	end_walk(&walk);
	show_displays();
}

void command_step(const char *text)
{
	step_lines(text, INTO_CALLS);
}

void command_next(const char *text)
{
	step_lines(text, OVER_CALLS);
}

static void end_step_at_return(const struct walk *walk)
{
	hsalite_backtrace backtrace = backtrace_of(walk->wave.id);
	uint32_t caller = called_frame(&backtrace, 0) + 1;

	if (caller < backtrace.count)
		end_step_at(backtrace.frames[caller]->pc);
}

/* Wherever a line begins that is not one of the function's own up to the present one. */
static void end_step_at_later_lines(const struct walk *walk)
{
	struct place start = place_of(walk->entry);
	uint32_t first = walk->nesting ? walk->line.number : start.line.number, length;
	hsalite_line before = walk->line;

	for (uint64_t at = walk->entry;
	     start.function && at - walk->entry < start.function->size &&
	     hsalite_debug_instruction_length(debugger.session, at, &length) == HSA_STATUS_SUCCESS;
	     at += length) {
		hsalite_line line = place_of(at).line;
		bool is_behind = line.number >= first && line.number <= walk->line.number &&
				 !strcmp(line.path, walk->line.path);

		if (line.number && !is_behind && !is_same_line(line, before))
			trap_add_for_step(at);
		before = line;
	}
}

static void end_step_at_location(const struct location *location)
{
	for (const struct code *code = all_code; code; code = code->next) {
		uint64_t *addresses;
		size_t count = location_resolve(location, code, &addresses, NULL);

		for (size_t i = 0; i < count; i++)
			if (!trap_add_for_step(addresses[i]))
				tell("%s", hsalite_last_error());
		free(addresses);
	}
}

static bool is_end_of_until(const struct walk *walk, bool has_location)
{
	hsalite_backtrace backtrace = backtrace_of(walk->wave.id);
	uint32_t calls = count_calls(&backtrace, 0);

	debugger.frame = frame_to_show(walk, &backtrace);
	if (calls < walk->calls)
		return true;
	if (calls > walk->calls && backtrace.frames[0]->entry == walk->entry)
		return false; /* the function has called itself */
	if (has_location)
		return walk->wave.exec & walk->lanes;
	return calls == walk->calls && is_on_new_line(walk, OVER_CALLS, true);
}

void command_until(const char *text)
{
	struct walk walk = begin_walk();
	struct location location = parse_location(text);
	struct place place = place_of(location_address(&location));

	if (!*text)
		require_lines(&walk);
	if (*text && location.is_exact && is_inside_instruction(&place))
		refuse(INSIDE_INSTRUCTION, escape(text).text);
	if (!start_in_frame(&walk, debugger.frame))
		return;
	end_step_at_return(&walk);
	if (*text)
		end_step_at_location(&location);
	else
		end_step_at_later_lines(&walk);
	do {
		if (!run_to_trap(&walk))
			return;
	} while (!is_end_of_until(&walk, *text));
	end_walk(&walk);
	show_displays();
}

static bool leave_inlined_frame(struct walk *walk)
{
	hsalite_backtrace backtrace;

	if (!start_in_frame(walk, debugger.frame))
		return false;
	do {
		if (!take_stride(walk, OVER_CALLS, NULL))
			return false;
		backtrace = backtrace_of(walk->wave.id);
	} while (find_start_frame(walk, &backtrace) != UINT32_MAX ||
		 !(walk->wave.exec & walk->lanes) || !place_of(walk->wave.pc).line.number);
	return true;
}

static void show_returned_value(uint64_t entry)
{
	const hsalite_scope scope = { debugger.wave, debugger.lane, debugger.frame };
	hsalite_value value = { .size = sizeof(value) };

	if (hsalite_source_returned(debugger.source, &scope, entry, '\0', &value) ==
	    HSA_STATUS_SUCCESS)
		printf("Value returned: %s\n", value.text);
}

void command_finish(const char *text)
{
	struct walk walk = begin_walk();
	hsalite_backtrace backtrace = selected_backtrace();
	const hsalite_frame frame = *backtrace.frames[debugger.frame];

	expect_end(text);
	if (debugger.frame + 1 == backtrace.count)
		refuse("no caller of the selected frame is known. `continue` runs to the next stop");
	fputs("Run till exit from ", stdout);
	print_frame(&backtrace, debugger.frame);
	if (!(frame.inlined_copy ? leave_inlined_frame(&walk)
				 : start_in_frame(&walk, debugger.frame + 1)))
		return;
	backtrace = backtrace_of(walk.wave.id);
	debugger.frame = frame_to_show(&walk, &backtrace);
	end_walk(&walk);
	if (!frame.inlined_copy)
		show_returned_value(frame.entry);
	show_displays();
}
