/* Runs code straight on a core: one instruction with or without its short cut, or a line. */
#include "sim/shader-core/one_step.h"
#include "isa/code_cache.h"

#include <string.h>

static bool translate(void *machine, uint64_t address, enum isa_access access,
		      struct isa_span *span)
{
	(void)access;
	*span = (struct isa_span){ address & ~(uint64_t)(MEMORY_BYTES - 1), MEMORY_BYTES,
				   ((struct machine *)machine)->page, false };
	return true;
}

static bool fetch(void *machine, uint64_t address, uint8_t line[ISA_CODE_LINE])
{
	memcpy(line, ((struct machine *)machine)->code, ISA_CODE_LINE);
	return address == CODE_ADDRESS;
}

static void ignore_interrupt(void *machine, uint32_t m0, bool privileged)
{
	(void)machine, (void)m0, (void)privileged;
}

static void ignore_fault(void *machine, uint64_t address, enum isa_access access)
{
	(void)machine, (void)address, (void)access;
}

static void ignore_write_back(void *machine)
{
	(void)machine;
}

static void require_explanation(void *machine, const char *message)
{
	((struct machine *)machine)->is_unexplained |= !strstr(message, "at 0x10000 on gfx");
}

static uint64_t stopped_clock(void *machine)
{
	(void)machine;
	return 0;
}

static struct core core_of(struct machine *machine, const char *target, struct group_state *group)
{
	static const struct isa_callbacks callbacks = { .translate = translate,
							.fetch = fetch,
							.memory_fault = ignore_fault,
							.interrupt = ignore_interrupt,
							.write_back = ignore_write_back,
							.refresh = ignore_write_back,
							.broken_rule = require_explanation,
							.clock = stopped_clock };

	*group = (struct group_state){ .lds = { .size = sizeof(machine->lds),
						.host = machine->lds } };
	return (struct core){ .wave = &machine->wave,
			      .target = target_find(target),
			      .callbacks = &callbacks,
			      .code = code_cache_create(),
			      .group = group,
			      .sram_ecc = machine->sram_ecc,
			      .context = machine };
}

__attribute__((visibility("default"))) one_step_function run_one_step;
__attribute__((visibility("default"))) line_function run_line;

enum stop run_line(struct machine *machine, const char *target, unsigned count, unsigned budget)
{
	struct group_state group;
	struct core core = core_of(machine, target, &group);

	while (!core.stop && core.executed < count)
		core_run(&core, budget);
	machine->executed = core.executed;
	code_cache_destroy(core.code);
	return core.stop;
}

enum stop run_one_step(struct machine *machine, const char *target, bool with_short_cut)
{
	struct group_state group;
	struct core core = core_of(machine, target, &group);
	struct instruction *in = (struct instruction *)code_cache_find(&core);

	if (!with_short_cut)
		in->steps = NULL;
	machine->took_short_cut = in->steps && has_usual_mode(core.wave, in->mode_bits);

	const enum stop stop = core_run(&core, 1);

	code_cache_destroy(core.code);
	return stop;
}
