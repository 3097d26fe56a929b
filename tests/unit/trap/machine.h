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

/* Lets the handler load and store there, as if that began at its own address. */
void machine_give_memory(struct machine *machine, void *memory, size_t size);

/*
 * Runs the handler until it returns, ends the wave or keeps sleeping, and checks that it has kept
 * every register that trap_state does not hold. A PC at an `s_trap 2` inside the handler comes back
 * as PARKED.
 */
struct trap_state machine_run_handler(struct machine *machine, const struct trap_state *entry);

/* Runs on a wave that was waiting. */
struct trap_state machine_go_on(struct machine *machine);

/* Clears HALT, sets the PC unless it is given as PARKED, and runs until the next return. */
struct trap_state machine_release(struct machine *machine, uint64_t pc);

#endif
