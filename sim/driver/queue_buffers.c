/*
 * What the kernel demands of a new queue's buffers (Linux 6.12, amdkfd/kfd_queue.c, and
 * init_user_queue in kfd_process_queue_manager.c). Sizes must be equal, as in 6.12.0; Linux 7.3
 * also takes a larger save area or EOP buffer. Linux 6.1 checks only MES's write pointer.
 */
#include "driver/memory.h"
#include "driver/queues.h"
#include "gpu/vm.h"

#define EOP_BYTES 4096
#define RING_ALIGNMENT 256

static const char *const names[HELD_COUNT] = {
	"ring", "write pointer", "read pointer", "EOP buffer", "context save area",
};

/* The mapping in whose first page the address lies, if it has that size. Small sizes all pass. */
static struct mapping *whole_mapping(const struct device *device, uint64_t address, uint64_t size)
{
	const struct range *range = ranges_find(&device->page_table, address, address + 1);

	if (!range || address - range->start >= PAGE ||
	    (size >= PAGE && range->end - range->start != size))
		return NULL;
	return range->item;
}

static int hold(struct queue *queue, unsigned which, uint64_t address, uint64_t size)
{
	struct mapping *mapping = whole_mapping(queue->device, address, size);
	const struct range *range = ranges_find(&queue->device->page_table, address, address + 1);
	enum rule rule = which == HELD_SAVE_AREA ? RULE_SAVE_AREA : RULE_QUEUE_BUFFERS;

	if (is_linux_6_1())
		return 0;
	if (!range)
		return refuse(EINVAL, rule, "the %s at " HEX " is not mapped on GPU %u",
			      names[which], address, queue->device->index);
	if (((struct mapping *)range->item)->flags & ALLOC_AQL_QUEUE)
		rule = RULE_RING_SIZE;
	if (!mapping)
		return refuse(EINVAL, rule,
			      "the %s at " HEX " must start a mapping of %" PRIu64
			      " bytes, but lies in one of %" PRIu64 " at " HEX,
			      names[which], address, size, range->end - range->start, range->start);
	mapping_release_for_queue(queue->held[which]);
	queue->held[which] = mapping;
	mapping->queue_count++;
	return 0;
}

static int check_mes_pointer(const struct device *device, uint64_t address)
{
	const struct mapping *mapping = whole_mapping(device, address, host_page());

	if (!mapping)
		return refuse(EINVAL, RULE_MES_POINTER,
			      "the write pointer at " HEX " is not in a buffer of one page",
			      address);
	if (mapping->object->owner != device)
		return refuse(EINVAL, RULE_MES_POINTER,
			      "the write pointer at " HEX " was allocated for GPU %u, not GPU %u",
			      address, mapping->object->owner->index, device->index);
	if (mapping->object->kind == ALLOC_USERPTR)
		return refuse(EPERM, RULE_MES_POINTER,
			      "the write pointer at " HEX " is user memory", address);
	return 0;
}

/* A context save may come at any time and write anywhere past the header. */
static void use_save_area(const struct queue *queue, uint64_t offset)
{
	uint64_t address = queue->save_area + offset;
	struct reach reach;

	if (!vm_translate(queue->device, address, ISA_WRITE, &reach))
		rule_broken(RULE_SAVE_AREA,
			    "the save area at " HEX " is not writable at offset " HEX,
			    queue->save_area, offset);
	if (varies(VARY_JUNK))
		fill_with_junk(reach_at(&reach, address), PAGE - address % PAGE);
}

static int hold_save_area(struct queue *queue, const struct create_queue_args *args)
{
	const struct gpu *gpu = queue->device->gpu;
	uint64_t wanted = is_linux_7_3() && args->save_size > gpu->save_bytes ? args->save_size
									      : gpu->save_bytes;
	uint64_t total = whole_pages((wanted + gpu->debug_bytes) * gpu->xccs);
	int error = 0;

	if (is_linux_6_1() && !run_machine()->no_cwsr && args->save_size < gpu->save_bytes)
		uphold_rule(RULE_SAVE_AREA,
			    "the save area at " HEX " has 0x%x bytes, and needs 0x%x",
			    args->save_area, args->save_size, gpu->save_bytes);
	if (!is_linux_6_1() && (args->stack_size != gpu->stack_bytes || args->save_size != wanted))
		return refuse(
			EINVAL, RULE_SAVE_AREA,
			"ctl_stack_size 0x%x and ctx_save_restore_size 0x%x must be 0x%x and 0x%x",
			args->stack_size, args->save_size, gpu->stack_bytes, gpu->save_bytes);
	if (!run_machine()->no_cwsr && gpu->save_bytes < gpu->full_save_bytes)
		uphold_rule(
			RULE_SMALL_SAVE_AREA,
			"the save area at " HEX
			" has the 0x%x bytes that this kernel asks for, and the waves of a %s take 0x%x",
			args->save_area, args->save_size, queue->device->target->name,
			gpu->full_save_bytes);
	if (!svm_is_always_mapped(queue->device, args->save_area, total))
		error = hold(queue, HELD_SAVE_AREA, args->save_area, total);
	if (error || run_machine()->no_cwsr)
		return error;
	use_save_area(queue, sizeof(struct save_header));
	use_save_area(queue, gpu->stack_bytes);
	use_save_area(queue, (uint64_t)gpu->save_bytes * gpu->xccs - PAGE);
	return 0;
}

static int hold_compute_buffers(struct queue *queue, const struct create_queue_args *args)
{
	uint64_t wanted = is_linux_7_3() && args->eop_size > EOP_BYTES ? args->eop_size : EOP_BYTES;
	int error = 0;

	if (args->eop && args->eop_size != wanted && !is_linux_6_1())
		return refuse(EINVAL, RULE_QUEUE_BUFFERS, "the EOP buffer takes %d bytes",
			      EOP_BYTES);
	if (args->eop)
		error = hold(queue, HELD_EOP, args->eop, whole_pages(wanted));
	return error ? error : hold_save_area(queue, args);
}

int queue_hold_new_ring(struct queue *queue, uint64_t ring, uint64_t bytes)
{
	uint64_t size = is_linux_7_3() ? whole_pages(bytes + queue->metadata_bytes) : bytes;
	int error = hold(queue, HELD_RING, ring, size);

	if (!error && ring % RING_ALIGNMENT)
		uphold_rule(RULE_QUEUE_BUFFERS, "the ring at " HEX " is not aligned to %d bytes",
			    ring, RING_ALIGNMENT);
	return error;
}

int queue_hold_buffers(struct queue *queue, const struct create_queue_args *args)
{
	int error = hold(queue, HELD_WRITE_POINTER, args->write_pointer, host_page());

	if (!error)
		error = hold(queue, HELD_READ_POINTER, args->read_pointer, host_page());
	if (!error)
		error = queue_hold_new_ring(queue, args->ring, args->ring_size);
	if (!error && args->type == QUEUE_AQL)
		error = hold_compute_buffers(queue, args);
	if (!error && queue->device->target->family->uses_mes)
		error = check_mes_pointer(queue->device, args->write_pointer);
	if (error)
		queue_release_buffers(queue);
	return error;
}

void queue_release_buffers(struct queue *queue)
{
	for (unsigned i = 0; i < HELD_COUNT; i++)
		mapping_release_for_queue(queue->held[i]);
}
