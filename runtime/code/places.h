/*
 * What is at an address in the code that GPUs can run. Any thread may call anything. What comes
 * back lives as what code_at() gives does.
 */
#ifndef HSALITE_RUNTIME_CODE_PLACES_H
#define HSALITE_RUNTIME_CODE_PLACES_H

#include "runtime/code/link_map.h"
#include "runtime/code/loaded_code.h"

/* In the order of loading: the first for NULL, and NULL after the last. It locks the link map. */
const struct loaded_code *next_uploaded_code(const struct loaded_code *previous);

/* These return NULL if there is none. */
const struct loaded_code *uploaded_code_at(uint64_t address);
const struct code_symbol *kernel_at(uint64_t kernel_object);

/* Makes the index on first need. Returns NULL if the host is out of memory. */
const struct function_index *functions_of(const struct loaded_code *code);

/* The function that holds an address of the code; else one named "" that is the whole image. */
struct code_function function_at(const struct loaded_code *code, uint64_t address);

#endif
