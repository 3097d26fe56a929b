/* What a kernel's file tells of the types of its parameters. For the main thread. */
#ifndef HSALITE_TOOLS_CODE_PARAMETERS_H
#define HSALITE_TOOLS_CODE_PARAMETERS_H

#include <hsalite/source.h>

#include "tools/data/numbers.h"

/* At most one of the two is known. */
struct parameter_type {
	struct number_type value;
	struct number_type element; /* what a pointer points to, or a member of that vector */
};

static inline bool parameter_is_known(const struct parameter_type *type)
{
	return type->value.kind != NUMBER_UNKNOWN || type->element.kind != NUMBER_UNKNOWN;
}

/* For a type as OpenCL's metadata or the demangler spells it. */
struct parameter_type parameter_type_of(const char *type, size_t length);

/* Fills in the types, if the name is that of a C++ function with so many parameters. */
bool parameters_from_name(const char *linker_name, struct parameter_type *types, size_t count);

/* The same, if the function at `entry` is described with so many. The lines may be NULL. */
bool parameters_from_lines(hsalite_lines *lines, uint64_t entry, struct parameter_type *types,
			   size_t count);

#endif
