/* Moves a trap_state into and out of a wave of the simulator's shader core. */
#include "machine.h"

#include "isa/code_cache.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

#define MAX_INSTRUCTIONS 1000
#define MAX_SLEEPS 5
#define VGPR_FILLING 0x5a

/* How `s_trap 2` is encoded. */
#define ABORT_GFX9 0xbf920002
#define ABORT_GFX11 0xbf900002

struct machine {
	struct wave wave;
	struct core core;
	struct group_state group;
	const struct trap_handler *handler;
	struct isa_span memory;
	unsigned interrupts;
	uint32_t payload;
};

static bool fetch(void *context, uint64_t address, uint8_t line[ISA_CODE_LINE])
{
	const struct machine *machine = context;
	uint64_t offset = address - machine->core.traps.handler;
	size_t left = machine->handler->size - offset;

	if (offset >= machine->handler->size)
		return false;
	memset(line, 0xff, ISA_CODE_LINE);
	memcpy(line, machine->handler->code + offset / 4,
	       left < ISA_CODE_LINE ? left : ISA_CODE_LINE);
	return true;
}

static bool translate(void *context, uint64_t address, enum isa_access access,
		      struct isa_span *span)
{
	const struct machine *machine = context;

	*span = machine->memory;
	return access != ISA_ATOMIC && address - span->start < span->size;
}

static void memory_fault(void *context, uint64_t address, enum isa_access access)
{
	(void)context, (void)access;
	fail_msg("the handler reached for address %#llx", (unsigned long long)address);
}

static void interrupt(void *context, uint32_t m0, bool privileged)
{
	struct machine *machine = context;

	assert_true(privileged);
	machine->interrupts++;
	machine->payload = m0;
}

static void broken_rule(void *context, const char *message)
{
	(void)context;
	fail_msg("%s", message);
}

static const struct isa_callbacks callbacks = {
	.fetch = fetch,
	.translate = translate,
	.memory_fault = memory_fault,
	.interrupt = interrupt,
	.broken_rule = broken_rule,
};

struct machine *machine_create(const char *target, const struct trap_handler *handler,
			       uint64_t address)
{
	struct machine *machine = aligned_alloc(_Alignof(struct machine), sizeof(*machine));

	assert_non_null(machine);
	memset(machine, 0, sizeof(*machine));
	memset(machine->wave.vgpr, VGPR_FILLING, sizeof(machine->wave.vgpr));
	machine->handler = handler;
	machine->core = (struct core){
		.wave = &machine->wave,
		.target = target_find(target),
		.callbacks = &callbacks,
		.code = code_cache_create(),
		.group = &machine->group,
		.context = machine,
		.traps.handler = address,
	};
	assert_non_null(machine->core.target);
	assert_non_null(machine->core.code);
	return machine;
}

void machine_give_memory(struct machine *machine, void *memory, size_t size)
{
	machine->memory = (struct isa_span){ machine->core.traps.handler, (size + 4095) & ~4095UL,
					     memory, false };
}

/* The vector registers are too many to compare after each run, and nothing resets them. */
void machine_destroy(struct machine *machine)
{
	const uint8_t *vgprs = (const uint8_t *)machine->wave.vgpr;

	for (size_t i = 0; i < sizeof(machine->wave.vgpr); i++)
		assert_int_equal(vgprs[i], VGPR_FILLING);
	code_cache_destroy(machine->core.code);
	free(machine);
}

static bool is_parked(const struct machine *machine)
{
	uint64_t offset = machine->wave.pc - machine->core.traps.handler;
	bool is_gfx11 = machine->core.target->instruction_set & SINCE_11;

	return offset < machine->handler->size &&
	       machine->handler->code[offset / 4] == (is_gfx11 ? ABORT_GFX11 : ABORT_GFX9);
}

static struct trap_state run_to_return(struct machine *machine)
{
	const struct wave *wave = &machine->wave;
	unsigned count = 0, sleeps = 0;
	enum stop stop;

	machine->interrupts = machine->payload = 0;
	do {
		assert_true(++count < MAX_INSTRUCTIONS);
		stop = core_run(&machine->core, 1);
		sleeps += stop == STOP_SLEEPING;
	} while (stop != STOP_RETURNED && stop != STOP_ENDED && sleeps < MAX_SLEEPS);

	struct trap_state state = {
		.pc = is_parked(machine) ? PARKED : wave->pc,
		.exec = scalar_pair(wave, REG_EXEC),
		.vcc = scalar_pair(wave, REG_VCC),
		.m0 = wave->sgpr[REG_M0],
		.status = wave->status | wave->scc,
		.mode = wave->mode,
		.trapsts = wave->trap_status,
		.ib_sts = wave->ib_status,
		.sched_mode = wave->scheduling_mode,
		.doorbell_reply = (uint32_t)machine->core.doorbell_reply,
		.interrupts = machine->interrupts,
		.payload = machine->payload,
		.has_ended = stop == STOP_ENDED,
		.is_waiting = sleeps == MAX_SLEEPS,
	};

	memcpy(state.ttmp, &wave->sgpr[REG_TTMP], sizeof(state.ttmp));
	return state;
}

struct trap_state machine_run_handler(struct machine *machine, const struct trap_state *entry)
{
	struct core *core = &machine->core;
	struct wave *wave = &machine->wave;
	uint32_t sgprs[SCALAR_REGISTERS];

	for (unsigned i = 0; i < SCALAR_REGISTERS; i++)
		wave->sgpr[i] = sgprs[i] = random_bits();
	memcpy(&wave->sgpr[REG_TTMP], entry->ttmp, sizeof(entry->ttmp));
	set_scalar_pair(wave, REG_EXEC, entry->exec);
	set_scalar_pair(wave, REG_VCC, entry->vcc);
	wave->sgpr[REG_M0] = entry->m0;
	memset(&wave->sgpr[REG_ZERO], 0, (SCALAR_REGISTERS - REG_ZERO) * sizeof(*wave->sgpr));
	wave->pc = core->traps.handler;
	wave->vgpr_count = 4;
	wave->lanes = core->target->family->has_wave32 && random_bits() % 2 ? 32 : 64;
	wave->scc = entry->status & STATUS_SCC;
	wave->status = entry->status & ~STATUS_SCC;
	wave->mode = entry->mode;
	wave->trap_status = entry->trapsts;
	wave->ib_status = entry->ib_sts;
	wave->scheduling_mode = entry->sched_mode;
	core->doorbell_reply = (uint64_t)random_bits() << 32 | entry->doorbell_reply;
	core->doorbell_delay = random_bits() % 20;

	struct trap_state state = run_to_return(machine);

	assert_memory_equal(wave->sgpr, sgprs, REG_VCC * sizeof(*sgprs));
	assert_int_equal(wave->sgpr[REG_FLAT_SCRATCH], sgprs[REG_FLAT_SCRATCH]);
	assert_int_equal(wave->sgpr[REG_FLAT_SCRATCH + 1], sgprs[REG_FLAT_SCRATCH + 1]);
	return state;
}

struct trap_state machine_go_on(struct machine *machine)
{
	return run_to_return(machine);
}

struct trap_state machine_release(struct machine *machine, uint64_t pc)
{
	if (pc != PARKED)
		machine->wave.pc = pc;
	machine->wave.status &= ~STATUS_HALT;
	return run_to_return(machine);
}
