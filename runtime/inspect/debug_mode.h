/*
 * Who has the driver's debug mode. For a core file it is held without a listener: only then does
 * gfx11 take traps and let halted waves be saved, gfx90a record a wave's group, and a ring keep
 * the packets of all waves. A session borrows it.
 *
 * For any thread that does not hold the list of queues, which guards all this.
 */
#ifndef HSALITE_RUNTIME_INSPECT_DEBUG_MODE_H
#define HSALITE_RUNTIME_INSPECT_DEBUG_MODE_H

#include <stdbool.h>

/* These two give kfd/debug.h's results. */
int debug_mode_hold(void);
int debug_mode_borrow(int descriptor);

void debug_mode_give_back(void);
void debug_mode_let_go(void);

/* Whether it is on with no session. This one wants the list locked. */
bool debug_mode_is_held(void);

#endif
