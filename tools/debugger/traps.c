/* The library's breakpoints. Those of the user and those of a step share one at each address. */
#include "tools/debugger/debugger.h"

static struct trap {
	uint64_t address, library_point;
	size_t users; /* the user's breakpoints */
	bool ends_step;
} *traps;
static size_t trap_count;

static struct trap *find_trap(uint64_t address)
{
	for (size_t i = 0; i < trap_count; i++)
		if (traps[i].address == address)
			return &traps[i];
	return NULL;
}

static struct trap *make_trap(uint64_t address)
{
	struct trap *known = find_trap(address), trap = { .address = address };

	if (known || hsalite_debug_break_at(debugger.session, address, &trap.library_point) !=
			     HSA_STATUS_SUCCESS)
		return known;
	traps = resize(traps, trap_count + 1, sizeof(trap));
	traps[trap_count] = trap;
	return &traps[trap_count++];
}

void remove_from_library(uint64_t library_point)
{
	if (hsalite_debug_remove(debugger.session, library_point) != HSA_STATUS_SUCCESS)
		tell("%s", hsalite_last_error());
}

static void remove_if_unused(struct trap *trap)
{
	if (trap->users || trap->ends_step)
		return;
	remove_from_library(trap->library_point);
	*trap = traps[--trap_count];
}

bool trap_add(uint64_t address)
{
	struct trap *trap = make_trap(address);

	if (trap)
		trap->users++;
	return trap;
}

void trap_drop(uint64_t address)
{
	struct trap *trap = find_trap(address);

	trap->users--;
	remove_if_unused(trap);
}

bool trap_add_for_step(uint64_t address)
{
	struct trap *trap = make_trap(address);

	if (trap)
		trap->ends_step = true;
	return trap;
}

bool trap_ends_step(uint64_t address)
{
	const struct trap *trap = find_trap(address);

	return trap && trap->ends_step;
}

void traps_end_step(void)
{
	for (size_t i = trap_count; i--;) {
		traps[i].ends_step = false;
		remove_if_unused(&traps[i]);
	}
}

void traps_forget_code(const hsalite_debug_code *loaded)
{
	for (size_t i = trap_count; i--;)
		if (traps[i].address - loaded->address < loaded->length)
			traps[i] = traps[--trap_count];
}
