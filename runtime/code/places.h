/*
 * From a GPU address to the loaded code that is there. Any thread may call anything. What comes
 * back lives only as long as that code stays loaded, which link_map_lock() ensures.
 */
#ifndef HSALITE_RUNTIME_CODE_PLACES_H
#define HSALITE_RUNTIME_CODE_PLACES_H

#include "runtime/code/executable.h"
#include "runtime/code/link_map.h"

/* The frozen code objects in the order of loading: the first for NULL, and NULL after the last. */
const struct part *next_loaded(const struct part *previous);

/* These return NULL if there is none. */
const struct part *part_at(uint64_t address);
const struct code_symbol *kernel_at(const struct part *part, uint64_t kernel_object);

/* The function that holds an address of the part; else one named "" that is the whole part. */
struct code_function function_at(const struct part *part, uint64_t address);

#endif
