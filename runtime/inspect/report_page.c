/*
 * Relates a faulting page to the program's allocations. The driver does not say where in the page
 * the access was, so a distance is a range.
 */
#include <inttypes.h>

#include "runtime/inspect/report.h"
#include "runtime/memory/memory.h"

/* An index of 32 bits reaches further, but by then the nearest buffer is seldom the one meant. */
#define FARTHEST (UINT64_C(1) << 30)

static void add_buffer(char *message, const struct range *buffer)
{
	report_add(message, "a %zu-byte buffer at %#" PRIxPTR, buffer->size, buffer->start);
}

static void add_distance(char *message, uint64_t least, const char *relation,
			 const struct range *buffer)
{
	report_add(message, "%" PRIu64 " to %" PRIu64 " bytes %s ", least,
		   least + kfd_page_size() - 1, relation);
	add_buffer(message, buffer);
}

/* A guard page can be all that lies between two buffers, and then both are named. */
static bool add_nearest(char *message, uint64_t page, const struct neighbours *near)
{
	uint64_t size = kfd_page_size();
	uint64_t past = near->below.size ? page - near->below.start - near->below.size : UINT64_MAX;
	uint64_t before = near->above.size ? near->above.start - page - size : UINT64_MAX;
	bool is_past = past < FARTHEST && past / size <= before / size;
	bool is_before = before < FARTHEST && before / size <= past / size;

	/* A page that was freed explains the fault better than a buffer some way off. */
	if ((!is_past && !is_before) || (near->freed.size && past >= size && before >= size))
		return false;
	report_add(message, ". The access was ");
	if (is_past)
		add_distance(message, past, "past the end of", &near->below);
	if (is_past && is_before)
		report_add(message, ", or ");
	if (is_before)
		add_distance(message, before + 1, "before the start of", &near->above);
	return true;
}

void report_page(char *message, uint64_t page)
{
	struct neighbours near = memory_neighbours(page);

	if (near.holder.size) {
		report_add(message, ". The page is part of ");
		add_buffer(message, &near.holder);
		report_add(message, ". Open that to this GPU with hsa_amd_agents_allow_access");
		return;
	}

	bool has_nearest = add_nearest(message, page, &near);

	if (near.freed.size) {
		report_add(message, ". The page was %spart of ", has_nearest ? "also once " : "");
		add_buffer(message, &near.freed);
		report_add(message, ", which has been freed");
	} else if (has_nearest) {
		report_add(message, ". Look for an index out of range, or a pointer to host memory "
				    "that is not locked");
	} else if (page < FARTHEST) {
		report_add(message, ". Look for a null pointer");
	} else {
		report_add(message, ". No buffer is near it. Look for a corrupt pointer, or one to "
				    "host memory that is not locked");
	}
}
