/*
 * Finds the waves of a core file as AMD's debugger does: from each queue's entry to its save area,
 * its amd_queue_t and its ring. AMD's runtime leaves out whatever is in ordinary host memory.
 */
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/inspect/core.h"

/* How a save area begins, in bytes (Linux, kfd_ioctl.h, kfd_context_save_area_header). */
struct save_header {
	uint32_t stack_offset, stack_size, data_end, data_size;
};

struct queue_reading {
	struct core *core;
	const struct queue_entry *entry;
	const struct gpu_entry *gpu;
	const struct processor *processor;
	amd_queue_t abi; /* all zeros if it is not in the file */
	hsa_queue_t *ring;
	uint32_t xcc;
	hsa_status_t status;
};

static void find_scratch(const struct queue_reading *queue, struct core_wave *wave)
{
	const struct scratch_format *format = queue->processor->family->scratch;
	const struct saved_wave *saved = &wave->wave.saved;
	const amd_queue_t *abi = &queue->abi;
	uint32_t wave_size =
		(abi->compute_tmpring_size >> TMPRING_WAVE_SIZE_SHIFT) * format->granule;
	uint64_t per_engine = abi->compute_tmpring_size & TMPRING_MAX_WAVES;

	if (!format->counts_waves_per_engine)
		per_engine /= queue->gpu->array_count / queue->gpu->simd_arrays_per_engine;
	wave->info.scratch_size = saved->has_scratch ? wave_size / saved->lanes : 0;
	wave->scratch = abi->scratch_backing_memory_location +
			queue->xcc * abi->scratch_backing_memory_byte_size +
			(saved->engine * per_engine + saved->scratch_slot) * wave_size;
}

static void find_packet(const struct queue_reading *queue, struct core_wave *wave)
{
	const struct core *core = queue->core;
	hsalite_debug_wave *info = &wave->info;
	bool is_recorded =
		core->runtime.ttmp_setup || queue->gpu->debug_prop & KFD_ALWAYS_RECORDS_LAUNCHES;

	if (!is_recorded || !queue->abi.write_dispatch_id ||
	    !wave_describe_launch(&wave->wave, queue->ring->size, queue->abi.write_dispatch_id,
				  info))
		return;

	uint64_t address = queue->entry->ring_base_address +
			   info->dispatch % queue->ring->size * sizeof(info->packet);

	if (core_read(core, address, &info->packet, sizeof(info->packet))) {
		info->packet = (hsa_kernel_dispatch_packet_t){ 0 };
		return;
	}

	const struct core_code *code = core_code_at(core, info->packet.kernel_object);
	const struct code_symbol *kernel =
		code ? code_object_kernel_at(code->file->object,
					     info->packet.kernel_object - code->public.address)
		     : NULL;

	if (kernel)
		info->kernel_entry = code->public.address + kernel->entry_offset;
}

static bool add_wave(const struct saved_wave *saved, void *context)
{
	struct queue_reading *queue = context;
	struct core *core = queue->core;

	if (!core->wave_count || is_power_of_two(core->wave_count)) {
		struct core_wave *waves =
			reallocarray(core->waves, 2 * core->wave_count + 1, sizeof(*waves));

		if (!waves) {
			queue->status = fail_for_memory("read it");
			return false;
		}
		core->waves = waves;
	}

	struct core_wave *wave = &core->waves[core->wave_count++];

	*wave = (struct core_wave){ .wave = { *saved, NULL, queue->xcc } };
	wave_describe_registers(&wave->wave, &wave->info);
	wave->info.id = core->wave_count; /* until they are sorted */
	wave->info.gpu.handle = queue->gpu->gpu_id;
	wave->info.queue = queue->ring;
	wave->info.lds_aperture = queue->gpu->lds_base;
	wave->info.scratch_aperture = queue->gpu->scratch_base;
	wave->info.processor = queue->processor->name;
	find_scratch(queue, wave);
	find_packet(queue, wave);
	return true;
}

static uint64_t save_part_of(const struct queue_reading *queue, uint32_t xcc)
{
	return queue->entry->ctx_save_restore_address +
	       (uint64_t)xcc * queue->entry->ctx_save_restore_area_size;
}

static hsa_status_t fail_for_save_area(const struct queue_reading *queue, const char *problem)
{
	return fail_for_damage("the save area of its queue %u %s", queue->entry->queue_id, problem);
}

/* The copy leaves out the unused room between the header and the control stack. */
static hsa_status_t read_save_part(struct queue_reading *queue)
{
	uint64_t part = save_part_of(queue, queue->xcc);
	struct save_header header;
	void *copy;

	TRY(core_read(queue->core, part, &header, sizeof(header)));
	if (!header.data_size)
		return HSA_STATUS_SUCCESS;

	uint64_t used = (uint64_t)header.stack_size + header.data_size;

	if (header.stack_offset < sizeof(header) || header.stack_offset + used != header.data_end ||
	    header.data_end > queue->entry->ctx_save_restore_area_size)
		return fail_for_save_area(queue, "has sizes that do not add up");
	if (!core_has(queue->core, part + header.stack_offset, used))
		return fail_for_save_area(queue, "is not all in it");
	TRY(core_keep(queue->core, sizeof(header) + used, &copy));
	TRY(core_read(queue->core, part + header.stack_offset, (char *)copy + sizeof(header),
		      used));
	header.stack_offset = sizeof(header);
	header.data_end = (uint32_t)(sizeof(header) + used);
	memcpy(copy, &header, sizeof(header));
	if (saved_waves_visit(queue->processor->family->save_format, copy, header.data_end,
			      add_wave, queue))
		return HSA_STATUS_SUCCESS;
	return queue->status ? queue->status
			     : fail_for_save_area(queue, "does not hold the waves that it lists");
}

static bool has_save_headers(const struct queue_reading *queue)
{
	for (uint32_t xcc = 0; xcc < queue->gpu->num_xcc; xcc++)
		if (!core_has(queue->core, save_part_of(queue, xcc), sizeof(struct save_header)))
			return false;
	return true;
}

static hsa_status_t read_queue(struct core *core, size_t index)
{
	const struct queue_entry *entry = &core->queue_entries[index];
	uint64_t abi = entry->read_pointer_address - offsetof(amd_queue_t, read_dispatch_id);
	struct queue_reading queue = { .core = core,
				       .entry = entry,
				       .gpu = core_gpu(core, entry->gpu_id),
				       .ring = &core->rings[index] };

	if (!queue.gpu)
		return fail_for_damage("its queue %u is on a GPU that it does not list",
				       entry->queue_id);
	core->about.queues++;
	queue.processor = supported_processor(queue.gpu->gfx_target_version);
	if (!queue.processor || !has_save_headers(&queue)) {
		core->about.unread_queues++;
		return HSA_STATUS_SUCCESS;
	}
	if (core_has(core, abi, sizeof(queue.abi)))
		TRY(core_read(core, abi, &queue.abi, sizeof(queue.abi)));
	/* Its pointer and its doorbell would lead nowhere in this process. */
	*queue.ring = (hsa_queue_t){ .type = queue.abi.hsa_queue.type,
				     .features = queue.abi.hsa_queue.features,
				     .size = entry->ring_size / sizeof(union aql_packet),
				     .id = queue.abi.hsa_queue.id };
	for (; queue.xcc < queue.gpu->num_xcc; queue.xcc++)
		TRY(read_save_part(&queue));
	return HSA_STATUS_SUCCESS;
}

static int compare_waves(const void *first, const void *second)
{
	const struct core_wave *a = first, *b = second;
	int order = wave_compare_places(&a->info, &b->info);

	return order ? order : (a->info.id > b->info.id) - (a->info.id < b->info.id);
}

static void list_stops(struct core *core, bool are_fatal)
{
	for (size_t i = 0; i < core->wave_count; i++) {
		hsalite_stop_reason reason = core->waves[i].info.reason;

		if (reason != HSALITE_STOP_NONE && (reason >= HSALITE_STOP_ABORT) == are_fatal)
			core->stops[core->stop_count++] = &core->waves[i];
	}
}

hsa_status_t core_find_waves(struct core *core)
{
	core->rings = calloc(core->queue_entry_count + 1, sizeof(*core->rings));
	if (!core->rings)
		return fail_for_memory("read it");
	for (size_t i = 0; i < core->queue_entry_count; i++)
		if (core->queue_entries[i].queue_type == QUEUE_TYPE_AQL)
			TRY(read_queue(core, i));
	core->stops = calloc(core->wave_count + 1, sizeof(void *));
	if (!core->stops)
		return fail_for_memory("read it");
	if (core->wave_count)
		qsort(core->waves, core->wave_count, sizeof(*core->waves), compare_waves);
	for (size_t i = 0; i < core->wave_count; i++)
		core->waves[i].info.id = i + 1;
	list_stops(core, true);
	list_stops(core, false);
	return HSA_STATUS_SUCCESS;
}
