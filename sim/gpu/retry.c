/* Resolves faults from the CPU's mappings (Linux, svm_range_restore_pages in amdkfd/kfd_svm.c). */
#include "gpu/retry.h"

#include "driver/areas.h"
#include "driver/memory.h"

#include <elf.h>
#include <string.h>
#include <sys/mman.h>

/* LLVM, BinaryFormat/ELF.h */
#define ABI_OF_CODE_OBJECT_V4 2
#define XNACK_V3 0x100
#define XNACK_V4_BITS 0x300
#define XNACK_V4_OFF 0x200

/* The CPU's mapping at the address, cut to the block in which faults are resolved. */
static bool area_around(uint64_t address, struct area *area)
{
	uint64_t size = host_page() << SVM_DEFAULT_GRANULARITY, start = address & ~(size - 1);
	FILE *areas = areas_open();
	bool found = false;

	if (!areas)
		return false;
	while (!found && areas_next(areas, start, start + size, area))
		found = area->start <= address && address < area->end;
	fclose(areas);
	return found;
}

/* Whether a GPU maps a buffer there, or the pages are user memory. */
static bool meets_a_buffer(uint64_t start, uint64_t end)
{
	FOR_EACH_DEVICE(device)
		if (ranges_find(&device->page_table, start, end))
			return true;
	return ranges_find(&process->host_ranges, start, end);
}

/* A new range shuns its neighbours. Beside a buffer it is only one page. */
static bool create_range(uint64_t address, const struct area *area)
{
	uint64_t page = address & ~(host_page() - 1), start = area->start, end = area->end;

	for (const struct range *other = ranges_find(&process->svm_ranges, start, end); other;
	     other = ranges_next(other, area->start, area->end)) {
		if (other->end <= address)
			start = other->end;
		else
			end = smaller(end, other->start);
	}
	if (meets_a_buffer(page, page + host_page()))
		return false;
	if (meets_a_buffer(start, end)) {
		start = page;
		end = page + host_page();
	}
	svm_create(start, end, area->is_heap_or_stack ? SVM_HOST : SVM_NOWHERE);
	return true;
}

/* The kernel looks at the preferred location first, and then never asks about access. */
static bool may_be_mapped(const struct svm_range *svm, const struct device *device)
{
	return svm->preferred == SVM_HOST || svm->preferred == device->gpu->gpu_id ||
	       (svm->accessible & device_bit(device));
}

bool retry_resolves(const struct device *device, uint64_t address, enum isa_access access)
{
	int needed =
		access == ISA_WRITE || access == ISA_ATOMIC ? PROT_READ | PROT_WRITE : PROT_READ;
	struct svm_range *svm;
	struct area area;

	if (!process->xnack || run_machine()->no_svm ||
	    ranges_find(&device->page_table, address, address + 1))
		return false;
	if (!area_around(address, &area) || area.is_device || (area.protection & needed) != needed)
		return false;
	if (!ranges_find(&process->svm_ranges, address, address + 1) &&
	    !create_range(address, &area))
		return false;
	/* This also cuts the range to the area, which is as much as one fault maps. */
	svm_protect(area.start, area.end, area.protection);
	svm = ranges_find(&process->svm_ranges, address, address + 1)->item;
	if (!may_be_mapped(svm, device))
		return false;
	LOG("GPU %u retries its access to " HEX ", and the driver maps the page", device->index,
	    address);
	svm->mapped |= device_bit(device);
	return true;
}

/* A loaded code object starts with its ELF header, on a page before its kernels' descriptors. */
static bool is_built_without_xnack(const struct device *device, uint64_t kernel)
{
	struct reach reach;
	Elf64_Ehdr header;

	if (!vm_walk(device, kernel, ISA_READ, &reach) || !reach.mapping)
		return false;
	for (uint64_t at = kernel & ~(PAGE - 1); at >= reach.span.start; at -= PAGE) {
		memcpy(&header, reach_at(&reach, at), sizeof(header));
		if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_AMDGPU)
			continue;
		if (header.e_ident[EI_ABIVERSION] < ABI_OF_CODE_OBJECT_V4)
			return !(header.e_flags & XNACK_V3);
		return (header.e_flags & XNACK_V4_BITS) == XNACK_V4_OFF;
	}
	return false;
}

void retry_check_code(const struct queue *queue, uint64_t address)
{
	uint64_t kernel = atomic_load_explicit(&queue->last_kernel, memory_order_relaxed);
	bool is_unfit;

	table_lock();
	is_unfit = is_built_without_xnack(queue->device, kernel);
	table_unlock();
	if (is_unfit)
		uphold_rule(RULE_XNACK,
			    "a wave of queue %u on GPU %u retries its access to " HEX
			    ", and the kernel at " HEX " was built for xnack-",
			    queue->id, queue->device->index, address, kernel);
}
