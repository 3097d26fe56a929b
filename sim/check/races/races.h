/*
 * Finds races within a dispatch: two accesses to a byte, of which one changes it, that nothing puts
 * in order. docs/internals/races.md has the rules.
 */
#ifndef SIM_CHECK_RACES_RACES_H
#define SIM_CHECK_RACES_RACES_H

#include "isa/observer.h"

/* Call once, before the first dispatch. Races in the spaces that are not named go unreported. */
const struct observer *race_observer(bool in_lds, bool in_global_memory);

#endif
