/*
 * Whenever Linux changes the page table under pages that a GPU maps, the driver stops all queues of
 * the process and faults the pages in again (amdgpu/amdgpu_hmm.c, and svm_range_evict in
 * amdkfd/kfd_svm.c). That costs only time, so the simulator stops nothing and tells the log.
 */
#include "driver/areas.h"
#include "driver/memory.h"

#include <linux/mempolicy.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct tally {
	uint64_t ranges, bytes;
};

static bool user_memory_evicts(const void *item)
{
	const struct memory *memory = item;

	return !memory->view && !memory->gone;
}

/* With XNACK the driver only unmaps the pages, and GPUs fault them in again. */
static bool svm_range_evicts(const void *item)
{
	const struct svm_range *svm = item;

	return svm->mapped && (!process->xnack || (svm->flags & SVM_ALWAYS_MAPPED));
}

static void count(struct tally *tally, const struct area *area, const struct ranges *ranges,
		  bool (*evicts)(const void *item), const char *name)
{
	for (const struct range *range = ranges_find(ranges, area->start, area->end); range;
	     range = ranges_next(range, area->start, area->end)) {
		uint64_t start = range->start > area->start ? range->start : area->start;
		uint64_t bytes = smaller(range->end, area->end) - start;

		if (!evicts(range->item))
			continue;
		LOG("fork write-protects %" PRIu64 " bytes of %s at " HEX, bytes, name, start);
		tally->ranges++;
		tally->bytes += bytes;
	}
}

void evictions_log_fork(void)
{
	struct tally tally = { 0 };
	struct area area;
	FILE *areas;

	if (!process || !run_machine()->log)
		return;
	areas = areas_open_with_flags();
	if (!areas) {
		LOG("cannot count the evictions by fork: /proc/self/smaps: %s", strerror(errno));
		return;
	}
	while (areas_next_copied_on_write(areas, &area)) {
		count(&tally, &area, &process->host_ranges, user_memory_evicts, "user memory");
		count(&tally, &area, &process->svm_ranges, svm_range_evicts, "an SVM range");
	}
	fclose(areas);
	LOG("evictions by fork: %" PRIu64 " (%" PRIu64 " bytes)", tally.ranges, tally.bytes);
}

/* The scanner passes over memory that has a policy, or whose thread has one (vma_policy_mof). */
void evictions_log_numa(uint64_t address, uint64_t size)
{
	int own = MPOL_DEFAULT, threads = MPOL_DEFAULT;

	if (!run_machine()->log)
		return;
	if (syscall(SYS_get_mempolicy, &own, NULL, 0L, address, (long)MPOL_F_ADDR) != 0 ||
	    syscall(SYS_get_mempolicy, &threads, NULL, 0L, NULL, 0L) != 0)
		LOG("cannot read the NUMA policy at " HEX ": %s", address, strerror(errno));
	else if (own == MPOL_DEFAULT && threads == MPOL_DEFAULT)
		LOG("eviction by NUMA balancing: %" PRIu64 " bytes of user memory at " HEX
		    " have no policy",
		    size, address);
}
