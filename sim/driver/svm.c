/*
 * Shared virtual memory (Linux, amdkfd/kfd_svm.c): attributes on ranges of the program's own
 * memory, which let GPUs reach it at the same address. Pages never migrate here.
 */
#include "driver/areas.h"
#include "driver/budget.h"
#include "driver/memory.h"
#include "gpu/cores.h"

#include <stdlib.h>
#include <sys/mman.h>

static struct svm_range defaults(void)
{
	return (struct svm_range){
		.flags = SVM_HOST_ACCESS | SVM_COHERENT,
		.preferred = SVM_NOWHERE,
		.prefetched = SVM_NOWHERE,
		.granularity = SVM_DEFAULT_GRANULARITY,
		.accessible = process->xnack ? UINT64_MAX : 0,
		.protection = PROT_READ | PROT_WRITE,
	};
}

static void insert(uint64_t start, uint64_t end, const struct svm_range *like)
{
	struct svm_range *copy = must(malloc(sizeof(*copy)));

	*copy = *like;
	ranges_insert(&process->svm_ranges, start, end, copy);
}

static void split_at(uint64_t address)
{
	struct range *range = ranges_find(&process->svm_ranges, address, address + 1);
	struct range whole;

	if (!range || range->start == address)
		return;
	whole = *range;
	ranges_remove(&process->svm_ranges, range);
	ranges_insert(&process->svm_ranges, whole.start, address, whole.item);
	insert(address, whole.end, whole.item);
}

void svm_create(uint64_t start, uint64_t end, uint32_t preferred)
{
	struct svm_range fresh = defaults();

	fresh.preferred = preferred;
	insert(start, end, &fresh);
	process->svm_bytes += end - start;
}

void svm_forget(uint64_t start, uint64_t end)
{
	struct range *range;

	split_at(start);
	split_at(end);
	while ((range = ranges_find(&process->svm_ranges, start, end))) {
		process->svm_bytes -= range->end - range->start;
		free(range->item);
		ranges_remove(&process->svm_ranges, range);
	}
}

void svm_protect(uint64_t start, uint64_t end, int protection)
{
	if (start == end)
		return;
	split_at(start);
	split_at(end);
	for (const struct range *range = ranges_find(&process->svm_ranges, start, end); range;
	     range = ranges_next(range, start, end))
		((struct svm_range *)range->item)->protection = protection;
}

/* GPUs get no more rights than the program has. Later changes come through mprotect. */
static void learn_protection(uint64_t start, uint64_t end)
{
	FILE *areas = areas_open();
	struct area area;

	if (!areas)
		return;
	while (areas_next(areas, start, end, &area)) {
		table_lock();
		svm_protect(area.start, area.end, area.protection);
		table_unlock();
	}
	fclose(areas);
}

uint64_t svm_bytes(void)
{
	uint64_t bytes;

	table_lock();
	bytes = process->svm_bytes;
	table_unlock();
	return bytes;
}

bool svm_overlaps(uint64_t address, uint64_t size)
{
	bool found;

	table_lock();
	found = ranges_find(&process->svm_ranges, address, address + size);
	table_unlock();
	return found;
}

/* The attributes at an address, and how far they reach. */
static struct svm_range look_up(uint64_t address, uint64_t *end)
{
	struct svm_range found = defaults();
	const struct range *range;

	table_lock();
	range = ranges_find(&process->svm_ranges, address, UINT64_MAX);
	*end = range ? range->start : UINT64_MAX;
	if (range && range->start <= address) {
		found = *(struct svm_range *)range->item;
		*end = range->end;
	}
	table_unlock();
	return found;
}

bool svm_is_always_mapped(const struct device *device, uint64_t address, uint64_t size)
{
	for (uint64_t at = address; at < address + size;) {
		struct svm_range range = look_up(at, &at);

		if (!(range.flags & SVM_ALWAYS_MAPPED) || !(range.accessible & device_bit(device)))
			return false;
	}
	return true;
}

static bool names_access(const struct svm_attribute *attribute)
{
	return attribute->type >= SVM_ACCESS && attribute->type <= SVM_NO_ACCESS;
}

static bool is_valid(const struct svm_attribute *attribute, bool setting)
{
	bool is_place = attribute->type <= SVM_PREFETCH && setting &&
			attribute->value != SVM_HOST &&
			(attribute->value != SVM_NOWHERE || attribute->type == SVM_PREFETCH);

	if (!setting && names_access(attribute) && attribute->type != SVM_ACCESS)
		return false;
	if (is_place || names_access(attribute))
		return device_of(attribute->value);
	return attribute->type <= SVM_GRANULARITY;
}

static void apply(struct svm_range *range, const struct svm_attribute *attribute)
{
	uint64_t bit = names_access(attribute) ? device_bit(device_of(attribute->value)) : 0;

	range->accessible &= ~bit;
	range->in_place &= ~bit;
	switch (attribute->type) {
	case SVM_PREFERRED:
		range->preferred = attribute->value;
		break;
	case SVM_PREFETCH:
		range->prefetched = attribute->value;
		break;
	case SVM_ACCESS_IN_PLACE:
		range->in_place |= bit;
		__attribute__((fallthrough));
	case SVM_ACCESS:
		range->accessible |= bit;
		break;
	case SVM_SET_FLAGS:
		range->flags |= attribute->value;
		break;
	case SVM_CLEAR_FLAGS:
		range->flags &= ~attribute->value;
		break;
	case SVM_GRANULARITY:
		range->granularity = attribute->value < 63 ? attribute->value : 63;
		break;
	default:
		break;
	}
}

/* With XNACK the other GPUs get the pages at their first fault. */
static uint64_t mapped_at_once(const struct svm_range *range)
{
	uint64_t gpus = range->in_place;

	if (!process->xnack || (range->flags & SVM_ALWAYS_MAPPED))
		return range->accessible;
	FOR_EACH_DEVICE(device)
		if (range->prefetched == device->gpu->gpu_id)
			gpus |= range->accessible & device_bit(device);
	return gpus;
}

static void apply_all(struct svm_range *range, const struct svm_args *args)
{
	for (uint32_t i = 0; i < args->count; i++)
		apply(range, &args->attributes[i]);
	range->mapped |= mapped_at_once(range);
	if (is_linux_7_3())
		range->mapped &= range->accessible;
}

static uint64_t bytes_in_no_range(uint64_t start, uint64_t end)
{
	uint64_t bytes = end - start;

	table_lock();
	for (const struct range *range = ranges_find(&process->svm_ranges, start, end); range;
	     range = ranges_next(range, start, end))
		bytes -= smaller(range->end, end) - (range->start > start ? range->start : start);
	table_unlock();
	return bytes;
}

static bool any_gpu_is_acquired(void)
{
	FOR_EACH_DEVICE(device)
		if (device->render)
			return true;
	return false;
}

static int set_attributes(const struct svm_args *args)
{
	uint64_t end = args->address + args->size;

	if (!any_gpu_is_acquired())
		return refuse(EINVAL, RULE_SETUP_ORDER, "no GPU has had an ACQUIRE_VM");
	if (!process->xnack && bytes_in_no_range(args->address, end) > system_room())
		return refuse(ENOMEM, NO_RULE,
			      "without XNACK a range is resident, and only %" PRIu64
			      " bytes are left",
			      system_room());
	table_lock();
	split_at(args->address);
	split_at(end);
	for (uint64_t at = args->address; at < end;) {
		const struct range *range = ranges_find(&process->svm_ranges, at, end);

		if (!range || range->start > at) {
			svm_create(at, range ? range->start : end, SVM_NOWHERE);
			continue;
		}
		apply_all(range->item, args);
		at = range->end;
	}
	table_unlock();
	learn_protection(args->address, end);
	cores_forget_translations();
	return 0;
}

static void answer(struct svm_attribute *attribute, const struct svm_range *common,
		   uint32_t any_flags)
{
	const uint32_t values[] = {
		[SVM_PREFERRED] = common->preferred,	 [SVM_PREFETCH] = common->prefetched,
		[SVM_SET_FLAGS] = common->flags,	 [SVM_CLEAR_FLAGS] = ~any_flags,
		[SVM_GRANULARITY] = common->granularity,
	};
	uint64_t bit;

	if (!names_access(attribute)) {
		attribute->value = values[attribute->type];
		return;
	}
	bit = device_bit(device_of(attribute->value));
	if (common->in_place & bit)
		attribute->type = SVM_ACCESS_IN_PLACE;
	else
		attribute->type = common->accessible & bit ? SVM_ACCESS : SVM_NO_ACCESS;
}

static void keep_what_is_common(struct svm_range *common, const struct svm_range *range)
{
	common->flags &= range->flags;
	/* Access and access in place have nothing in common. */
	common->accessible &= range->accessible & ~(common->in_place ^ range->in_place);
	common->in_place &= range->in_place;
	if (common->preferred != range->preferred)
		common->preferred = SVM_NOWHERE;
	if (common->prefetched != range->prefetched)
		common->prefetched = SVM_NOWHERE;
	if (common->granularity > range->granularity)
		common->granularity = range->granularity;
}

/* A query answers with what the ranges there have in common. The gaps between have no say. */
static void get_attributes(struct svm_args *args)
{
	uint64_t start = args->address, end = start + args->size;
	const struct range *range;
	struct svm_range common;
	uint32_t any_flags;

	table_lock();
	range = ranges_find(&process->svm_ranges, start, end);
	common = range ? *(struct svm_range *)range->item : defaults();
	for (any_flags = common.flags; range; range = ranges_next(range, start, end)) {
		any_flags |= ((struct svm_range *)range->item)->flags;
		keep_what_is_common(&common, range->item);
	}
	table_unlock();
	for (uint32_t i = 0; i < args->count; i++)
		answer(&args->attributes[i], &common, any_flags);
}

int svm_ioctl(struct svm_args *args)
{
	if (run_machine()->no_svm)
		return refuse(EPERM, RULE_SETUP_ORDER, "this kernel is built without SVM");
	if (!args->address || !args->size || (args->address | args->size) % host_page() ||
	    args->operation > SVM_GET)
		return refuse(EINVAL, NO_RULE, "an SVM range is whole pages, to be set or read");
	if (!host_is_mapped(args->address, args->size))
		return refuse(EFAULT, NO_RULE, "the SVM range at " HEX " is not mapped",
			      args->address);
	if (host_maps_a_device(args->address, args->size))
		return refuse(EFAULT, NO_RULE, "the SVM range at " HEX " is a device's mapping",
			      args->address);
	for (unsigned i = 0; i < process->device_count; i++)
		if (ranges_find(&process->devices[i].page_table, args->address,
				args->address + args->size))
			return refuse(EADDRINUSE, NO_RULE, HEX " overlaps a buffer", args->address);
	for (uint32_t i = 0; i < args->count; i++)
		if (!is_valid(&args->attributes[i], args->operation == SVM_SET))
			return refuse(EINVAL, NO_RULE, "SVM attribute %u is not valid", i);
	if (args->operation == SVM_SET)
		return set_attributes(args);
	get_attributes(args);
	return 0;
}
