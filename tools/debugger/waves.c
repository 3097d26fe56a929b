/* Waves: why they have stopped, where they are, and which one is selected. */
#include "tools/debugger/debugger.h"

/* LLVM, AMDGPUUsage.rst, "Kernel Descriptor". */
#define ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER 1U

bool find_wave(uint64_t id, hsalite_debug_wave *wave)
{
	*wave = (hsalite_debug_wave){ .size = sizeof(*wave) };
	return id && hsalite_debug_find_wave(debugger.session, id, wave) == HSA_STATUS_SUCCESS;
}

bool wave_at(uint32_t index, hsalite_debug_wave *wave)
{
	*wave = (hsalite_debug_wave){ .size = sizeof(*wave) };
	return hsalite_debug_wave_at(debugger.session, index, wave) == HSA_STATUS_SUCCESS;
}

bool is_same_launch(const hsalite_debug_wave *first, const hsalite_debug_wave *second)
{
	return first->knows_dispatch && second->knows_dispatch && first->queue == second->queue &&
	       first->dispatch == second->dispatch;
}

hsalite_debug_wave selected_wave(void)
{
	hsalite_debug_wave wave;

	if (find_wave(debugger.wave, &wave))
		return wave;
	if (!debugger.has_run)
		refuse("there is no wave yet. Set a breakpoint, and `run` to it");
	refuse("no wave is selected. `info waves` lists them, and `wave N` selects one");
}

/* Lane 0 goes without saying. */
static bool has_lane_to_tell;

void keep_lane_active(const hsalite_debug_wave *wave)
{
	if (!wave->exec || wave->exec & lane_bit(debugger.lane))
		return;
	debugger.lane = first_lane(wave->exec);
	debugger.is_lane_chosen = false;
	has_lane_to_tell = true;
}

void select_wave(const hsalite_debug_wave *wave)
{
	if (wave->id != debugger.wave) {
		debugger.lane = 0;
		debugger.is_lane_chosen = false;
	}
	debugger.wave = wave->id;
	debugger.frame = backtrace_of(wave->id).first_of_user;
	keep_lane_active(wave);
}

/* Where scratch is reached through a buffer, the stack pointer counts the bytes of all lanes. */
static bool counts_whole_wave(const struct code_object *object)
{
	for (size_t i = 0; i < object->symbol_count; i++)
		if (object->symbols[i].kind == CODE_SYMBOL_KERNEL &&
		    code_object_descriptor(object, &object->symbols[i]).properties &
			    ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER)
			return true;
	return false;
}

/* A kernel itself may use the stack pointer's register for something else. */
static void warn_of_overflow(const hsalite_debug_wave *wave, const struct place *place)
{
	uint64_t used;

	if (!place->function || place->function->kernel ||
	    hsalite_debug_read_register(debugger.session, wave->id, HSALITE_REGISTER_SGPR,
					STACK_POINTER_SGPR, 0, &used) != HSA_STATUS_SUCCESS)
		return;
	if (counts_whole_wave(place->code->object))
		used /= wave->lanes;
	if (used > wave->scratch_size)
		printf("Stack overflow: wave %" PRIu64 " uses %" PRIu64
		       " bytes per lane and has %u, so "
		       "it overwrites other waves' stacks. Raise --stack, or the program's limit.\n",
		       wave->id, used, wave->scratch_size);
}

void show_position(const hsalite_debug_wave *wave, bool wants_instruction)
{
	hsalite_backtrace backtrace = selected_backtrace();
	bool is_in_caller = debugger.frame > called_frame(&backtrace, 0);
	struct place place = place_of(wave->pc);

	if (!is_in_caller && backtrace.frames[debugger.frame]->line.number)
		place.line = backtrace.frames[debugger.frame]->line;
	printf("wave %" PRIu64 ", ", wave->id);
	print_place(&place);
	putchar('\n');
	if (has_lane_to_tell)
		show_lane(wave);
	has_lane_to_tell = false;
	if (is_in_caller)
		show_frame(&backtrace);
	else
		show_source_line(line_near(&place));
	if (wants_instruction || !(place.line.number || is_in_caller))
		show_instruction(&place);
	warn_of_overflow(wave, &place);
}

void show_stop(const hsalite_debug_wave *wave, bool wants_instruction)
{
	show_position(wave, wants_instruction);
	show_displays();
}

void show_selected_wave(const hsalite_debug_wave *wave)
{
	has_lane_to_tell = false;
	fputs("In ", stdout);
	show_position(wave, false);
}

static void print_wave_row(const hsalite_debug_wave *wave)
{
	struct place place = place_of(wave->pc);
	char group[48] = "?";

	if (wave->knows_dispatch)
		snprintf(group, sizeof(group), "(%u,%u,%u)/%u", wave->group[0], wave->group[1],
			 wave->group[2], wave->index_in_group);
	printf("%c %-5" PRIu64 " %-13s %-18.*" PRIx64 " %-12s ",
	       wave->id == debugger.wave ? '*' : ' ', wave->id, group, (int)wave->lanes / 4,
	       wave->exec,
	       wave->reason == HSALITE_STOP_NONE ? "running"
						 : hsalite_stop_reason_text(wave->reason));
	print_place(&place);
	putchar('\n');
}

static void list_waves(void)
{
	hsalite_debug_wave wave;

	if (!wave_at(0, &wave)) {
		puts("No wave is on a GPU.");
		return;
	}
	printf("  %-5s %-13s %-18s %-12s %s\n", "Wave", "Group/index", "EXEC", "State", "Place");
	for (uint32_t i = 0; wave_at(i, &wave); i++)
		print_wave_row(&wave);
}

void announce_all_waves(void)
{
	hsalite_debug_wave wave;
	bool has_wave = wave_at(0, &wave);
	hsalite_debug_wave other;

	for (uint32_t i = 1; has_wave && wave.reason < HSALITE_STOP_ABORT && wave_at(i, &other);
	     i++)
		if (other.reason >= HSALITE_STOP_ABORT)
			wave = other;
	if (has_wave)
		select_wave(&wave);
	list_waves();
	if (has_wave) {
		fputs("In ", stdout);
		show_stop(&wave, true);
	}
}

/* A process has one fault at most, but hears of it from the driver and from each wave. */
bool announce_memory_fault(void)
{
	if (debugger.has_memory_fault)
		return false;
	debugger.has_memory_fault = true;
	puts("Memory fault, at or before where a wave is. `continue` shows the address.");
	announce_all_waves();
	return true;
}

static void announce_hit(const hsalite_debug_wave *wave, const struct hit *hit, bool is_breakpoint,
			 bool wants_instruction)
{
	select_wave(wave);
	if (is_breakpoint)
		debugger.frame = hit->frame;
	if (hit->lanes) {
		if (!debugger.is_lane_chosen || !(hit->lanes & lane_bit(debugger.lane)))
			debugger.lane = first_lane(hit->lanes);
		debugger.is_lane_chosen = has_lane_to_tell = true;
	}
	if (hit->is_silent) {
		has_lane_to_tell = false;
		return;
	}
	if (is_breakpoint)
		printf("%s %" PRIu64 ", ",
		       hit->is_temporary ? "Temporary breakpoint" : "Breakpoint", hit->number);
	else
		fputs("Now in ", stdout);
	show_stop(wave, wants_instruction);
}

/*
 * A breakpoint may have been deleted since the wave got there, and a watchpoint covers a whole
 * block of which the user wants a few bytes. As in gdb, a step that ends on a breakpoint has hit
 * it.
 */
bool announce_stop(const hsalite_debug_wave *wave, bool is_stepping, bool wants_instruction)
{
	bool is_watched = wave->reason == HSALITE_STOP_WATCHPOINT;
	bool may_be_breakpoint = wave->reason == HSALITE_STOP_BREAKPOINT ||
				 (is_stepping && wave->reason == HSALITE_STOP_STEP);
	struct hit hit = { 0 };

	if (!is_watched && !may_be_breakpoint) {
		select_wave(wave);
		has_lane_to_tell |= wave->reason >= HSALITE_STOP_ABORT;
		printf("Stopped (%s): ", hsalite_stop_reason_text(wave->reason));
		show_stop(wave, wants_instruction);
		scripts_end_commands();
		return true;
	}

	bool has_changes = (is_watched || is_stepping) && announce_changes(&hit);

	if (!has_changes && !(may_be_breakpoint && judge_breakpoints(wave, &hit)))
		return false;
	announce_hit(wave, &hit, !has_changes, wants_instruction);
	script_push_commands(hit.commands ?: "");
	free(hit.commands);
	return true;
}

bool announce_event(const hsalite_debug_event *event)
{
	hsalite_debug_wave wave;

	if (event->kind == HSALITE_EVENT_MEMORY_FAULT)
		return announce_memory_fault();
	if (event->kind != HSALITE_EVENT_WAVE_STOPPED || !find_wave(event->wave, &wave))
		return false;
	if (wave.reason == HSALITE_STOP_MEMORY_FAULT)
		return announce_memory_fault();
	return announce_stop(&wave, false, false);
}

void command_info_waves(const char *text)
{
	expect_end(text);
	list_waves();
}

void command_wave(const char *text)
{
	hsalite_debug_wave wave;

	if (!*text)
		wave = selected_wave();
	else if (!find_wave(evaluate_number(text), &wave))
		refuse("there is no wave %s. `info waves` lists them", escape(text).text);
	if (*text)
		select_wave(&wave);
	fputs("In ", stdout);
	show_position(&wave, true);
}
