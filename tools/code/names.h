/* Kernel names as people write them. For the main thread. */
#ifndef HSALITE_TOOLS_CODE_NAMES_H
#define HSALITE_TOOLS_CODE_NAMES_H

#include "loader/code_object.h"

/* A new string: the symbol's name without ".kd". */
char *linker_name(const struct code_symbol *kernel);

/* A new string such as "void scale<int>(int*)". NULL for a plain name, or without libstdc++. */
char *demangle(const char *name);

/* A crafted name of 300 bytes takes hours to demangle. The first finds those worth the second. */
bool name_may_explode(const char *name);
bool names_can_be_demangled(char *const *names, size_t count);

/*
 * Whether a name means that function. It may leave out the return type, the namespaces, the
 * parameters, or the template arguments together with the parameters. Spaces do not count.
 */
bool name_fits(const char *name, const char *demangled);

#endif
