/* The one list of observers. */
#include "gpu/observers.h"

#include "check/memory.h"
#include "counters/counters.h"
#include "isa/observer.h"
#include "program/code.h"
#include "report/report.h"

static bool is_observed;

static void add_observer(const struct observer *observer)
{
	isa_observe(observer);
	is_observed = true;
}

void observers_start(void)
{
	if (is_observed)
		return;
	if (run_machine()->check)
		add_observer(&memory_observer);
	if (run_machine()->counters || run_machine()->stats_path[0])
		add_observer(&counting_observer);
	if (is_observed)
		program_prepare();
}

const struct program_kernel *observed_kernel(uint64_t descriptor_address, int64_t entry_offset)
{
	return is_observed ? program_kernel_at(descriptor_address + entry_offset) : NULL;
}
