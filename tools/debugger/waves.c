/* Waves: why they have stopped, where they are, which one is selected, and stepping it. */
#include "tools/debugger/debugger.h"

/* Ample for any instruction but one that waits for other waves. */
#define STEP_TIMEOUT_NS UINT64_C(5000000000)

/* LLVM, AMDGPUUsage.rst: "Calling Conventions" and "Kernel Descriptor". */
#define STACK_POINTER_SGPR 32
#define ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER 1U

static bool find_wave(uint64_t id, hsalite_debug_wave *wave)
{
	*wave = (hsalite_debug_wave){ .size = sizeof(*wave) };
	return id && hsalite_debug_find_wave(debugger.session, id, wave) == HSA_STATUS_SUCCESS;
}

static bool wave_at(uint32_t index, hsalite_debug_wave *wave)
{
	*wave = (hsalite_debug_wave){ .size = sizeof(*wave) };
	return hsalite_debug_wave_at(debugger.session, index, wave) == HSA_STATUS_SUCCESS;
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

/* Goes to the first active lane, unless the selected lane is an active one of this wave. */
static void select_wave(const hsalite_debug_wave *wave)
{
	if (wave->id != debugger.wave || !(wave->exec >> debugger.lane & 1))
		debugger.lane = wave->exec ? (uint32_t)__builtin_ctzll(wave->exec) : 0;
	debugger.wave = wave->id;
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

/* Ends the line that the caller has begun. */
static void show_position(const hsalite_debug_wave *wave, bool wants_instruction)
{
	struct place place = place_of(wave->pc);

	printf("wave %" PRIu64 ", ", wave->id);
	print_place(&place);
	putchar('\n');
	show_source_line(&place.line);
	if (wants_instruction || !place.line.number)
		show_instruction(&place);
	warn_of_overflow(wave, &place);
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

	if (has_wave)
		select_wave(&wave);
	list_waves();
	if (has_wave) {
		fputs("In ", stdout);
		show_position(&wave, true);
	}
}

/* A process has one fault at most, but hears of it from the driver and from each wave. */
static bool announce_memory_fault(void)
{
	if (debugger.has_memory_fault)
		return false;
	debugger.has_memory_fault = true;
	puts("Memory fault, at or before where a wave is. `continue` shows the address.");
	announce_all_waves();
	return true;
}

/*
 * Begins the report of a stop, or returns false. A breakpoint may have been deleted since the wave
 * got there, and a watchpoint covers a whole block of which the user wants a few bytes.
 */
static bool announce_reason(const hsalite_debug_wave *wave)
{
	if (wave->reason == HSALITE_STOP_BREAKPOINT)
		return announce_breakpoint(wave);
	if (wave->reason == HSALITE_STOP_WATCHPOINT) {
		if (!announce_changes())
			return false;
		fputs("Now in ", stdout);
		return true;
	}
	printf("Stopped (%s): ", hsalite_stop_reason_text(wave->reason));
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
	if (!announce_reason(&wave))
		return false;
	select_wave(&wave);
	show_position(&wave, false);
	return true;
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
	select_wave(&wave);
	fputs("In ", stdout);
	show_position(&wave, true);
}

void command_lane(const char *text)
{
	hsalite_debug_wave wave = selected_wave();
	uint64_t lane = *text ? evaluate_number(text) : debugger.lane;

	if (lane >= wave.lanes)
		refuse("the wave has lanes 0 to %u", wave.lanes - 1);
	debugger.lane = (uint32_t)lane;
	printf("Lane %u of wave %" PRIu64 ", %s\n", debugger.lane, wave.id,
	       wave.exec >> lane & 1 ? "active" : "inactive");
}

/* Stepping */

/* As in gdb, a step that ends on a breakpoint has hit it. */
static bool announce_step(const hsalite_debug_wave *wave)
{
	return wave->reason == HSALITE_STOP_STEP ? announce_breakpoint(wave)
						 : announce_reason(wave);
}

/* Returns false, having said why, if something other than the step's end has stopped the wave. */
static bool step_once(hsalite_debug_wave *wave)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	uint64_t id = wave->id;
	hsa_status_t status = hsalite_debug_step(debugger.session, id, STEP_TIMEOUT_NS, &event);

	if (status == HSALITE_STATUS_TIMEOUT)
		refuse("wave %" PRIu64 " has not finished its instruction. It may be at a barrier "
		       "that stopped waves have yet to reach; `continue` lets them",
		       id);
	require(status);
	if (event.kind == HSALITE_EVENT_MEMORY_FAULT) {
		announce_memory_fault();
		return false;
	}
	if (!find_wave(id, wave)) {
		announce_changes();
		printf("Wave %" PRIu64 " has ended.\n", id);
		debugger.wave = 0;
		return false;
	}
	select_wave(wave);
	if (announce_changes())
		fputs("Now in ", stdout);
	else if (!announce_step(wave))
		return true;
	show_position(wave, true);
	return false;
}

static bool is_on_another_line(const struct source_line *before, uint64_t pc)
{
	struct source_line now = place_of(pc).line;

	return now.number && (now.number != before->number || strcmp(now.path, before->path) != 0);
}

static void step(const char *text, bool by_line)
{
	hsalite_debug_wave wave = selected_wave();
	uint64_t count = *text ? evaluate_number(text) : 1;
	struct source_line line = place_of(wave.pc).line;

	if ((int64_t)count < 1)
		refuse("the number of steps must be 1 or more");
	if (by_line && !place_of(wave.pc).code)
		refuse("the wave is in no loaded code. Use `stepi`");
	if (by_line && !place_of(wave.pc).code->source)
		refuse("the code has no source lines. Use `stepi`. %s", source_advice);
	while (count && !take_interrupt()) {
		if (!step_once(&wave))
			return;
		if (!by_line || is_on_another_line(&line, wave.pc)) {
			line = place_of(wave.pc).line;
			count--;
		}
	}
	fputs("In ", stdout);
	show_position(&wave, !by_line);
}

void command_stepi(const char *text)
{
	step(text, false);
}

void command_step(const char *text)
{
	step(text, true);
}
