/*
 * Relates a faulting page to the program's allocations. The driver does not say where in the page
 * the access was, so a distance is a range.
 */
#include <inttypes.h>

#include "runtime/inspect/report.h"
#include "runtime/memory/memory.h"

/* An index of 32 bits reaches further, but by then the nearest buffer is seldom the one meant. */
#define FARTHEST (UINT64_C(1) << 30)

static void add_buffer(struct failure *failure, const struct range *buffer, bool is_freed)
{
	hsalite_failure *facts = &failure->facts;

	facts->buffers[facts->buffer_count++] =
		(hsalite_fault_buffer){ buffer->start, buffer->size, is_freed };
	failure_add(failure, "a %zu-byte buffer at %#" PRIxPTR, buffer->size, buffer->start);
}

static void add_distance(struct failure *failure, uint64_t least, const char *relation,
			 const struct range *buffer)
{
	failure_add(failure, "%" PRIu64 " to %" PRIu64 " bytes %s ", least,
		    least + kfd_page_size() - 1, relation);
	add_buffer(failure, buffer, false);
}

/* A guard page can be all that lies between two buffers, and then both are named. */
static bool add_nearest(struct failure *failure, uint64_t page, const struct neighbours *near)
{
	uint64_t size = kfd_page_size();
	uint64_t past = near->below.size ? page - near->below.start - near->below.size : UINT64_MAX;
	uint64_t before = near->above.size ? near->above.start - page - size : UINT64_MAX;
	bool is_past = past < FARTHEST && past / size <= before / size;
	bool is_before = before < FARTHEST && before / size <= past / size;

	/* A page that was freed explains the fault better than a buffer some way off. */
	if ((!is_past && !is_before) || (near->freed.size && past >= size && before >= size))
		return false;
	failure_add(failure, ". The access was ");
	if (is_past)
		add_distance(failure, past, "past the end of", &near->below);
	if (is_past && is_before)
		failure_add(failure, ", or ");
	if (is_before)
		add_distance(failure, before + 1, "before the start of", &near->above);
	return true;
}

void report_page(struct failure *failure)
{
	uint64_t page = failure->facts.page;
	struct neighbours near = memory_neighbours(page);

	if (near.holder.size) {
		failure_add(failure, ". The page is part of ");
		add_buffer(failure, &near.holder, false);
		failure_add(
			failure, "\n%s",
			near.is_virtual
				? "Give this GPU the rights that it needs, with hsa_amd_vmem_set_access"
				: "Open that to this GPU with hsa_amd_agents_allow_access");
		return;
	}

	bool has_nearest = add_nearest(failure, page, &near);

	if (near.freed.size) {
		failure_add(failure, ". The page was %spart of ", has_nearest ? "also once " : "");
		add_buffer(failure, &near.freed, true);
		failure_add(failure, ", which has been freed");
	} else if (has_nearest) {
		failure_add(failure,
			    "\nLook for an index out of range, or a pointer to host memory "
			    "that is not locked");
	} else if (page < FARTHEST) {
		failure_add(failure, "\nLook for a null pointer");
	} else {
		failure_add(failure,
			    ". No buffer is near it\nLook for a corrupt pointer, or one to "
			    "host memory that is not locked");
	}
}
