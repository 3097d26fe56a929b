/*
 * The ranges of host memory that the program has locked, which may overlap in any way. A look-up
 * takes logarithmic time, plus a step for each range of about the same size that it passes over.
 *
 * The caller holds memory_lock.
 */
#ifndef HSALITE_RUNTIME_MEMORY_LOCKED_RANGES_H
#define HSALITE_RUNTIME_MEMORY_LOCKED_RANGES_H

#include "runtime/memory/allocation.h"

/* Returns false if the host is out of memory. */
bool locked_add(struct allocation *lock);
void locked_remove(struct allocation *lock);

/*
 * A lock that starts at or below `first` and reaches `last`, and that the test accepts; or NULL.
 * With the two in order, it holds all that is between them. The other way round, it has some of it.
 */
struct allocation *locked_find(uintptr_t first, uintptr_t last,
			       bool (*accepts)(const struct allocation *lock, const void *argument),
			       const void *argument);

/* Replaces either range by that of a mirror which is nearer to the address. */
void locked_find_around(uintptr_t address, struct range *below, struct range *above);

#endif
