/* Kernel names as people write them. For the main thread. */
#ifndef HSALITE_TOOLS_CODE_NAMES_H
#define HSALITE_TOOLS_CODE_NAMES_H

#include "loader/code_object.h"
#include "loader/cxx_names.h"

/* A new string: the symbol's name without ".kd". */
char *linker_name(const struct code_symbol *kernel);

/* A new string such as "void scale<int>(int*)". NULL for a plain name, or without libstdc++. */
char *demangle(const char *name);

/*
 * A crafted name of 300 bytes takes hours to demangle. This finds such names in the objects, and
 * demangle() then gives NULL for them. It may fork, so it is not for a process of the user's.
 */
void names_screen(const struct code_object *const *objects, size_t object_count);

#endif
