/* "a, b, c and 40 more", for a message. The list belongs to its caller, and starts as all zeros. */
#ifndef HSALITE_RUNTIME_BASE_NAME_LIST_H
#define HSALITE_RUNTIME_BASE_NAME_LIST_H

#include <stddef.h>

struct name_list {
	char text[768];
	size_t length; /* up to the end of the last name that is shown */
	size_t count, shown;
};

/* The name may come from a file. */
void name_list_add(struct name_list *list, const char *name, size_t length);

/* The same for a linker's name, which is decoded if it is mangled. */
void name_list_add_function(struct name_list *list, const char *name, size_t length);

#endif
