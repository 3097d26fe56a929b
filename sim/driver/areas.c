/* Reads the list of the process's mappings. */
#include "driver/areas.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>

#define LONGEST_LINE (PATH_MAX + 128)

/* With "c" no read is a cancellation point, which matters to callers that hold a lock. */
FILE *areas_open(void)
{
	return fopen("/proc/self/maps", "rce");
}

/* A line such as "7f00-7f80 rw-p ...". Returns where its four letters are, or NULL. */
static const char *parse_heading(const char *line, struct area *area)
{
	char *rest;

	area->start = strtoull(line, &rest, 16);
	if (*rest != '-')
		return NULL;
	area->end = strtoull(rest + 1, &rest, 16);
	if (*rest++ != ' ')
		return NULL;
	area->protection = (rest[0] == 'r' ? PROT_READ : 0) | (rest[1] == 'w' ? PROT_WRITE : 0);
	return rest;
}

bool areas_next(FILE *list, uint64_t start, uint64_t end, struct area *area)
{
	char line[LONGEST_LINE];

	while (fgets(line, sizeof(line), list)) {
		if (!parse_heading(line, area) || area->end <= start)
			continue;
		area->start = area->start > start ? area->start : start;
		area->end = area->end < end ? area->end : end;
		return area->start < end;
	}
	return false;
}
