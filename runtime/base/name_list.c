/* Lists names for as long as there is room, and counts the rest. */
#include "runtime/base/name_list.h"

#include <stdio.h>
#include <string.h>

#include "loader/cxx_names.h"

#define ROOM_FOR_THE_COUNT 40

static void name_list_append(struct name_list *list, struct escaped safe)
{
	size_t room = sizeof(list->text) - list->length;
	char *end = list->text + list->length;

	if (list->count++ == list->shown && strlen(safe.text) + ROOM_FOR_THE_COUNT < room)
		list->length +=
			(size_t)snprintf(end, room, "%s%s", list->shown++ ? ", " : "", safe.text);
	else
		snprintf(end, room, " and %zu more", list->count - list->shown);
}

void name_list_add(struct name_list *list, const char *name, size_t length)
{
	name_list_append(list, escape_bytes(name, length));
}

void name_list_add_function(struct name_list *list, const char *name, size_t length)
{
	name_list_append(list, readable_name(name, length));
}
