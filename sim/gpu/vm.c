/* Looks a GPU address up in the page table that KFD and GEM_VA fill, then in the SVM ranges. */
#include "gpu/vm.h"

#include "driver/events.h"
#include "driver/memory.h"
#include "gpu/retry.h"

#include <string.h>
#include <sys/mman.h>

static bool writes(enum isa_access access)
{
	return access == ISA_WRITE || access == ISA_ATOMIC;
}

static bool mapping_allows(const struct mapping *mapping, enum isa_access access)
{
	return !(writes(access) && !(mapping->flags & ALLOC_WRITABLE)) &&
	       !(access != ISA_WRITE && mapping->unreadable) &&
	       !(access == ISA_EXECUTE && !(mapping->flags & ALLOC_EXECUTABLE));
}

static bool is_cached(const struct device *device, uint32_t coherence, bool in_system)
{
	switch (device->target->caching) {
	case CACHES_NO_SYSTEM_MEMORY:
		return !coherence && !in_system;
	case CACHES_COHERENT_SYSTEM_MEMORY:
		return !coherence || (coherence == GEM_COHERENT && in_system);
	case CACHES_ALL_BUT_UNCACHED:
		return !(coherence & GEM_UNCACHED);
	default:
		return !coherence;
	}
}

static bool walk_buffer(const struct device *device, const struct range *range,
			enum isa_access access, struct reach *reach)
{
	struct mapping *mapping = range->item;
	struct object *object = mapping->object;
	bool in_system = object_is_in_system(object);
	uint32_t coherence = object->gem_flags & GEM_ANY_COHERENCE;

	if ((object->kind & (ALLOC_DOORBELL | ALLOC_MMIO)) || (mapping->flags & ALLOC_UNCACHED))
		coherence |= GEM_UNCACHED;
	if (object->memory->gone || mapping->job > device->table_jobs_done ||
	    !mapping_allows(mapping, access))
		return false;
	object->gpu_wrote |= writes(access);
	*reach = (struct reach){
		.span = { .start = range->start,
			  .size = range->end - range->start,
			  .host = object->memory->host + mapping->offset },
		.mapping = mapping,
		.in_system = in_system,
		.cached = is_cached(device, coherence, in_system),
		.coherent = coherence,
		.may_vanish = object->kind == ALLOC_USERPTR,
	};
	return true;
}

static bool walk_svm(const struct device *device, const struct range *range, enum isa_access access,
		     struct reach *reach)
{
	const struct svm_range *svm = range->item;
	uint32_t coherence = (svm->flags & SVM_COHERENT ? GEM_COHERENT : 0) |
			     (svm->flags & SVM_EXT_COHERENT ? GEM_EXT_COHERENT : 0);

	if (!(svm->mapped & device_bit(device)) || !(svm->protection & PROT_READ) ||
	    (writes(access) && ((svm->flags & SVM_READ_ONLY) || !(svm->protection & PROT_WRITE))) ||
	    (access == ISA_EXECUTE && !(svm->flags & SVM_EXECUTABLE)))
		return false;
	*reach = (struct reach){
		.span = { .start = range->start,
			  .size = range->end - range->start,
			  .host = (void *)range->start },
		.in_system = true,
		.cached = is_cached(device, coherence, true),
		.coherent = coherence,
		.may_vanish = true,
	};
	return true;
}

bool vm_walk(const struct device *device, uint64_t address, enum isa_access access,
	     struct reach *reach)
{
	const struct range *range = ranges_find(&device->page_table, address, address + 1);

	if (range)
		return walk_buffer(device, range, access, reach);
	range = ranges_find(&process->svm_ranges, address, address + 1);
	return range && walk_svm(device, range, access, reach);
}

bool vm_walk_retrying(const struct device *device, uint64_t address, enum isa_access access,
		      struct reach *reach)
{
	if (vm_walk(device, address, access, reach))
		return true;
	if (!retry_resolves(device, address, access) || !vm_walk(device, address, access, reach))
		return false;
	reach->retried = true;
	return true;
}

bool vm_walk_checked(const struct device *device, uint64_t address, enum isa_access access,
		     struct reach *reach)
{
	if (!vm_walk_retrying(device, address, access, reach))
		return false;
	if (reach->mapping && reach->mapping->by_gem)
		check_reservation(device, reach->span.start, reach->span.size);
	if (!reach->may_vanish || host_is_mapped((uintptr_t)reach->span.host, reach->span.size))
		return true;
	if (reach->mapping) {
		reach->mapping->object->memory->gone = true;
		return false;
	}
	/* Unlike user memory, what is left of an SVM range stays usable. */
	address &= ~(PAGE - 1);
	reach->span = (struct isa_span){ .start = address, .size = PAGE, .host = (void *)address };
	if (host_is_mapped(address, PAGE))
		return true;
	svm_forget(address, address + PAGE);
	return false;
}

bool vm_translate(const struct device *device, uint64_t address, enum isa_access access,
		  struct reach *reach)
{
	bool found;

	table_lock();
	found = vm_walk(device, address, access, reach);
	table_unlock();
	return found;
}

static enum rule diagnose_mapping(const struct device *device, const struct mapping *mapping,
				  const char **reason)
{
	enum rule rule = RULE_PERMISSION;

	*reason = "which was mapped without that right";
	table_lock();
	if (mapping->object->memory->gone) {
		*reason = "whose user memory the program has unmapped";
		rule = RULE_FORK;
	} else if (mapping->job > device->table_jobs_done) {
		*reason = "whose GEM_VA was delayed or not waited for";
		rule = RULE_GEM_VA;
	}
	table_unlock();
	return rule;
}

enum rule vm_diagnose(const struct device *device, uint64_t address, const char **reason)
{
	const struct range *range = ranges_find(&device->page_table, address, address + 1);
	struct reach reach;

	if (range)
		return diagnose_mapping(device, range->item, reason);
	*reason = "whose SVM range or host mapping lacks that right";
	if (vm_translate(device, address, ISA_READ, &reach))
		return RULE_PERMISSION;
	*reason = "which is mapped on another GPU only";
	for (unsigned i = 0; i < process->device_count; i++)
		if (vm_translate(&process->devices[i], address, ISA_READ, &reach))
			return RULE_OTHER_GPU;
	*reason = process->xnack ? "which is mapped on no GPU, and which no retry may map"
				 : "which is mapped on no GPU";
	return RULE_UNMAPPED;
}

bool queue_reach(const struct queue *queue, uint64_t address, enum isa_access access,
		 struct reach *reach)
{
	bool found;

	table_lock();
	found = vm_walk_retrying(queue->device, address, access, reach);
	table_unlock();
	if (!found)
		report_queue_fault(queue, address, access);
	return found;
}

bool queue_read(const struct queue *queue, uint64_t address, enum isa_access access, void *to,
		size_t size)
{
	for (size_t done = 0, step; done < size; done += step) {
		struct reach reach;

		if (!queue_reach(queue, address + done, access, &reach))
			return false;
		step = reach_left(&reach, address + done);
		if (step > size - done)
			step = size - done;
		memcpy((uint8_t *)to + done, reach_at(&reach, address + done), step);
	}
	return true;
}

static void *queue_word(const struct queue *queue, uint64_t address, enum isa_access access)
{
	struct reach reach;

	return queue_reach(queue, address, access, &reach) ? reach_at(&reach, address) : NULL;
}

_Atomic uint32_t *queue_dword(const struct queue *queue, uint64_t address, enum isa_access access)
{
	return queue_word(queue, address & ~3ULL, access);
}

_Atomic uint64_t *queue_qword(const struct queue *queue, uint64_t address, enum isa_access access)
{
	return queue_word(queue, address & ~7ULL, access);
}
