/*
 * The names of C++ functions as their source has them. Nothing here has state or allocates, and the
 * time is linear in the name and the room for the result, whatever a file holds.
 */
#ifndef HSALITE_LOADER_CXX_NAMES_H
#define HSALITE_LOADER_CXX_NAMES_H

#include "loader/error.h"

struct cxx_name {
	char text[1024]; /* not escaped */
};

/*
 * Gives "math::scale<float, 4>" for _ZN4math5scaleIfLi4EEEvPT_: no return type and no parameters.
 * Template arguments that are too long, or that have functions, arrays, lambdas or expressions,
 * become "<...>". Returns false for a name that is not mangled, or that is an operator's or local.
 */
bool cxx_name_decode(const char *mangled, size_t length, struct cxx_name *name);

/* For a message: the decoded name, or else the one given. */
struct escaped readable_name(const char *linker_name, size_t length);

/*
 * Whether a name means that function. It may leave out the return type, the namespaces, the
 * parameters, or the template arguments together with the parameters. Spaces do not count.
 */
bool name_fits(const char *name, const char *demangled);

#endif
