/* What a kernel's file tells of the types of its parameters. For the main thread. */
#ifndef HSALITE_TOOLS_CODE_PARAMETERS_H
#define HSALITE_TOOLS_CODE_PARAMETERS_H

#include <stdbool.h>
#include <stddef.h>

enum number_kind {
	NUMBER_UNKNOWN, /* or no number at all */
	NUMBER_INTEGER,
	NUMBER_FLOAT,
};

/* For a type as OpenCL's metadata or the demangler spells it. */
enum number_kind number_kind_of(const char *type, size_t length);

/* Fills in the kinds, if the name is that of a C++ function with so many parameters. */
bool parameters_from_name(const char *linker_name, enum number_kind *kinds, size_t count);

#endif
