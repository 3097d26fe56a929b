/* The one list of observers. */
#include "gpu/observers.h"

#include "check/barriers.h"
#include "check/memory.h"
#include "check/races/races.h"
#include "counters/counters.h"
#include "isa/observer.h"
#include "program/code.h"
#include "report/report.h"

static bool is_observed;

static void add_observer(const struct observer *observer)
{
	if (!isa_observe(observer))
		must(NULL);
	is_observed = true;
}

static bool enforces(enum isa_rule rule)
{
	return !bit_at(run_machine()->cores.waived_rules, rule);
}

static void observe_synchronisation(const struct machine *machine)
{
	const bool in_lds = (machine->check || machine->races) && enforces(ISA_RULE_LDS_RACE);
	const bool in_global_memory = machine->check && enforces(ISA_RULE_RACE);

	if (in_lds || in_global_memory)
		add_observer(race_observer(in_lds, in_global_memory));
	if (machine->check && enforces(ISA_RULE_DIVERGENT_BARRIER))
		add_observer(barrier_observer());
}

void observers_start(void)
{
	if (is_observed)
		return;
	if (run_machine()->check)
		add_observer(&memory_observer);
	observe_synchronisation(run_machine());
	if (run_machine()->counters || run_machine()->stats_path[0])
		add_observer(&counting_observer);
	if (is_observed)
		program_prepare();
}

const struct program_kernel *observed_kernel(uint64_t descriptor_address, int64_t entry_offset)
{
	return is_observed ? program_kernel_at(descriptor_address + entry_offset) : NULL;
}
