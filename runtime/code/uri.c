/* Writes file:// and memory:// URIs. */
#include "runtime/code/uri.h"

#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_.~-"
#define ROOM_FOR_THE_REST 80 /* the scheme and two 64-bit numbers */

char *uri_of_file(const char *path, uint64_t offset, size_t size)
{
	char *uri = malloc(3 * strlen(path) + ROOM_FOR_THE_REST), *end = uri;

	if (!uri)
		return NULL;
	end += sprintf(end, "file://");
	for (; *path; path++)
		end += sprintf(end, strchr(UNRESERVED, *path) ? "%c" : "%%%02X",
			       (unsigned char)*path);
	if (size)
		sprintf(end, "#offset=%" PRIu64 "&size=%zu", offset, size);
	return uri;
}

struct search {
	uintptr_t address;
	size_t size;
	char path[PATH_MAX];
	uint64_t offset;
};

static int search_library(struct dl_phdr_info *library, size_t info_size, void *argument)
{
	struct search *search = argument;

	(void)info_size;
	for (size_t i = 0; i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
		uintptr_t within = search->address - library->dlpi_addr - segment->p_vaddr;

		if (segment->p_type != PT_LOAD || within > segment->p_filesz ||
		    search->size > segment->p_filesz - within)
			continue;
		search->offset = segment->p_offset + within;
		/* The program itself has no name in this list. */
		return realpath(library->dlpi_name[0] ? library->dlpi_name : "/proc/self/exe",
				search->path)
			       ? 1
			       : -1;
	}
	return 0;
}

char *uri_of_memory(const void *bytes, size_t size)
{
	struct search search = { .address = (uintptr_t)bytes, .size = size };
	char *uri;

	if (dl_iterate_phdr(search_library, &search) > 0)
		return uri_of_file(search.path, search.offset, size);
	return asprintf(&uri, "memory://%d#offset=%p&size=%zu", getpid(), bytes, size) < 0 ? NULL
											   : uri;
}
