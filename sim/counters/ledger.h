/* This process's sum for each kernel. Any thread may call; the ledger has a lock of its own. */
#ifndef SIM_COUNTERS_LEDGER_H
#define SIM_COUNTERS_LEDGER_H

#include "counters/profile.h"

/* Takes the lines of a dispatch's profile, and brings the command's copy of the sum up to date. */
void ledger_enter(struct profile *profile);

#endif
