/* Reads the list of the process's mappings. */
#include "driver/areas.h"

#include "driver/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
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
	area->is_device = strstr(rest, " /memfd:" BACKING_NAME);
	area->is_heap_or_stack = strstr(rest, " [heap]") || strstr(rest, " [stack]");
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

FILE *areas_open_with_flags(void)
{
	return fopen("/proc/self/smaps", "rce");
}

static const char *after(const char *line, const char *label)
{
	return strncmp(line, label, strlen(label)) == 0 ? line + strlen(label) : NULL;
}

/*
 * Linux's copy_page_range takes private areas that have anonymous pages, unless they are marked
 * MADV_DONTFORK (dc) or MADV_WIPEONFORK (wf). The real driver would have given a writable area such
 * pages, which the simulator leaves untouched.
 */
bool areas_next_copied_on_write(FILE *list, struct area *area)
{
	bool is_private = false, has_pages = false;
	char line[LONGEST_LINE];

	while (fgets(line, sizeof(line), list)) {
		struct area next;
		const char *text = parse_heading(line, &next);

		if (text) {
			*area = next;
			is_private = text[3] == 'p';
			has_pages = area->protection & PROT_WRITE;
		} else if (after(line, "Anonymous:")) {
			has_pages |= strtoull(after(line, "Anonymous:"), NULL, 10) != 0;
		} else if (after(line, "VmFlags:") && is_private && has_pages &&
			   !strstr(line, " dc") && !strstr(line, " wf")) {
			return true;
		}
	}
	return false;
}
