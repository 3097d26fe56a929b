/*
 * One wave on the simulator's shader core, with a trap handler as the only thing in its memory.
 * Whatever goes wrong fails the current test. For one thread.
 */
#ifndef TESTS_TRAP_MACHINE_H
#define TESTS_TRAP_MACHINE_H

#include "gpu/programs.h"
#include "model.h"

struct machine;

struct machine *machine_create(const char *target, const struct trap_handler *handler,
			       uint64_t address);
void machine_destroy(struct machine *machine);

/*
 * Runs the handler until it returns, and checks that it has kept every register that trap_state
 * does not hold. A PC at an `s_trap 2` inside the handler comes back as PARKED.
 */
struct trap_state machine_run_handler(struct machine *machine, const struct trap_state *entry);

/* Clears HALT, sets the PC unless it is given as PARKED, and runs until the next return. */
struct trap_state machine_release(struct machine *machine, uint64_t pc);

#endif
