/* Puts saved waves into the terms of the runtime: queues, packets and scratch. */
#include "runtime/inspect/waves.h"

#include <stdlib.h>

#include "runtime/base/api.h"

struct collection {
	struct wave_list *list;
	struct queue *queue;
	uint32_t xcc;
	bool lacks_memory;
};

static bool append_wave(const struct saved_wave *saved, void *context)
{
	struct collection *collection = context;
	struct wave_list *list = collection->list;

	if (list->count == list->capacity) {
		size_t capacity = max(2 * list->capacity, 64);
		struct wave *items = reallocarray(list->items, capacity, sizeof(*items));

		collection->lacks_memory = !items;
		if (!items)
			return false;
		*list = (struct wave_list){ items, list->count, capacity };
	}
	list->items[list->count++] = (struct wave){ *saved, collection->queue, collection->xcc };
	return true;
}

hsa_status_t waves_collect(struct queue *queue, struct wave_list *list)
{
	const struct kfd_node *node = queue->gpu->node;
	struct collection collection = { list, queue, 0, false };
	size_t area_size = queue->hardware.save_part_size, count_before = list->count;

	for (; collection.xcc < node->xccs; collection.xcc++) {
		char *area = (char *)queue->hardware.save_area.address + collection.xcc * area_size;

		if (saved_waves_visit(family_of(queue->gpu)->save_format, area, area_size,
				      append_wave, &collection))
			continue;
		list->count = count_before;
		if (collection.lacks_memory)
			return fail_for_memory("list the waves");
		return fail(
			HSA_STATUS_ERROR,
			"cannot list the waves on %s: the save area is damaged\nLook for a wild "
			"store, and see `sudo dmesg`",
			queue->gpu->label);
	}
	return HSA_STATUS_SUCCESS;
}

hsalite_stop_reason wave_reason(const struct wave *wave)
{
	const struct saved_wave *saved = &wave->saved;
	struct wave_exceptions raised = saved_wave_exceptions(saved);
	uint32_t trap_id = saved_wave_trap_id(saved);

	if (raised.page_fault)
		return HSALITE_STOP_MEMORY_FAULT;
	if (raised.aperture_violation)
		return HSALITE_STOP_APERTURE_VIOLATION;
	if (raised.illegal_instruction)
		return HSALITE_STOP_ILLEGAL_INSTRUCTION;
	if (raised.math_error)
		return HSALITE_STOP_MATH_ERROR;
	if (trap_id == TRAP_ID_ABORT || raised.fatal_halt)
		return HSALITE_STOP_ABORT;
	if (!saved_wave_is_stopped(saved))
		return HSALITE_STOP_NONE;
	if (trap_id)
		return trap_id == TRAP_ID_BREAKPOINT ? HSALITE_STOP_BREAKPOINT : HSALITE_STOP_TRAP;
	return raised.watch ? HSALITE_STOP_WATCHPOINT : HSALITE_STOP_STEP;
}

const char *hsalite_stop_reason_text(hsalite_stop_reason reason)
{
	static const char *const texts[] = {
		[HSALITE_STOP_NONE] = "running",
		[HSALITE_STOP_BREAKPOINT] = "breakpoint",
		[HSALITE_STOP_STEP] = "step",
		[HSALITE_STOP_WATCHPOINT] = "watchpoint",
		[HSALITE_STOP_TRAP] = "debug trap",
		[HSALITE_STOP_ABORT] = "trap or failed assert",
		[HSALITE_STOP_MATH_ERROR] = "arithmetic exception",
		[HSALITE_STOP_ILLEGAL_INSTRUCTION] = "illegal instruction",
		[HSALITE_STOP_MEMORY_FAULT] = "memory fault",
		[HSALITE_STOP_APERTURE_VIOLATION] = "address outside every aperture",
	};

	return reason < ARRAY_SIZE(texts) ? texts[reason] : "unknown reason";
}

uint64_t wave_pc(const struct wave *wave)
{
	bool has_aborted = saved_wave_trap_id(&wave->saved) == TRAP_ID_ABORT;

	return saved_wave_pc(&wave->saved) - (has_aborted ? TRAP_SIZE : 0);
}

void wave_describe_registers(const struct wave *wave, hsalite_debug_wave *info)
{
	const struct saved_wave *saved = &wave->saved;

	*info = (hsalite_debug_wave){
		.size = sizeof(*info),
		.reason = wave_reason(wave),
		.pc = wave_pc(wave),
		.exec = saved->lanes == 32 ? saved->exec[0] : read_pair(saved->exec),
		.lanes = saved->lanes,
		.sgprs = saved->sgpr_count,
		.vgprs = saved->vgpr_count,
		.agprs = saved->agpr_count,
		.lds_size = saved->lds_size,
	};
}

bool wave_describe_launch(const struct wave *wave, uint32_t ring_size, uint64_t write_index,
			  hsalite_debug_wave *info)
{
	const struct saved_wave *saved = &wave->saved;
	uint32_t slot = saved_wave_get(saved, registers_of(saved)->ring_slot);
	uint64_t last = write_index - 1;

	if (slot >= ring_size)
		return false;
	info->knows_dispatch = true;
	info->dispatch = last - (last - slot) % ring_size;
	saved_wave_group(saved, info->group);
	info->index_in_group = saved_wave_get(saved, registers_of(saved)->wave_in_group);
	return true;
}

const hsa_kernel_dispatch_packet_t *wave_describe(const struct wave *wave, bool is_debugged,
						  hsalite_debug_wave *info)
{
	const struct queue *queue = wave->queue;
	const struct kfd_device *device = queue->gpu->device;
	const hsa_queue_t *ring = &queue->abi->hsa_queue;

	wave_describe_registers(wave, info);
	info->gpu = agent_handle(queue->gpu);
	info->queue = ring;
	info->scratch_size = wave->saved.has_scratch ? queue->scratch.wave_size / info->lanes : 0;
	info->lds_aperture = device->lds_aperture;
	info->scratch_aperture = device->scratch_aperture;
	info->processor = device->processor->name;
	if (!(is_debugged || device->node->debug_properties & KFD_ALWAYS_RECORDS_LAUNCHES) ||
	    !wave_describe_launch(wave, ring->size, hsa_queue_load_write_index_scacquire(ring),
				  info))
		return NULL;
	return &queue_slot(queue, info->dispatch)->dispatch;
}

int wave_compare_places(const hsalite_debug_wave *first, const hsalite_debug_wave *second)
{
	const uint64_t keys[][2] = {
		{ first->queue->id, second->queue->id },
		{ first->dispatch, second->dispatch },
		{ first->group[2], second->group[2] },
		{ first->group[1], second->group[1] },
		{ first->group[0], second->group[0] },
		{ first->index_in_group, second->index_in_group },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i][0] != keys[i][1])
			return keys[i][0] < keys[i][1] ? -1 : 1;
	return 0;
}

char *wave_scratch(const struct wave *wave)
{
	return scratch_of_wave(wave->queue, wave->xcc, wave->saved.engine,
			       wave->saved.scratch_slot);
}
