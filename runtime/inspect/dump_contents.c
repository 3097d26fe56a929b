/*
 * Gathers what goes into a core file. ROCr gets its note from the driver, by debugging itself at
 * the moment of the failure. We know the same facts, and so can also write one beside a debugger,
 * and on a driver that has no debug interface.
 */
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "kfd/debug.h"
#include "runtime/agent/trap_handler.h"
#include "runtime/base/api.h"
#include "runtime/code/places.h"
#include "runtime/inspect/core_format.h"
#include "runtime/inspect/dump.h"
#include "runtime/inspect/waves.h"
#include "runtime/memory/memory.h"
#include "runtime/queue/fault.h"

#define KFD_MAJOR 1
#define AMD_VENDOR 0x1002

struct held_queue {
	struct queue *queue;
	bool is_paused; /* by us, until the file is written */
	bool is_saved;
};

/* A failure shows when the list is flushed. */
static void append(struct dump_list *list, const void *bytes, size_t size)
{
	fwrite(bytes, 1, size, list->stream);
}

static void begin_note(struct dump_list *list, const char *name, uint32_t type, size_t size)
{
	char padded[8] = "";
	Elf64_Nhdr header = { (uint32_t)strlen(name) + 1, (uint32_t)size, type };

	memcpy(padded, name, header.n_namesz);
	append(list, &header, sizeof(header));
	append(list, padded, sizeof(padded));
}

/* It has a struct, a text, or the one and then the other. */
static void add_own_note(struct dump *dump, enum own_note_type type, const void *facts, size_t size,
			 const char *text)
{
	size_t text_size = text ? strlen(text) + 1 : 0;

	begin_note(&dump->own_notes, OWN_NOTE_NAME, type, size + text_size);
	if (facts)
		append(&dump->own_notes, facts, size);
	if (text)
		append(&dump->own_notes, text, text_size);
	append(&dump->own_notes, "\0\0", -text_size % 4);
}

/* What cannot be read is left out here, before it is joined to its neighbours. */
static void add_pages(struct dump *dump, uint64_t address, uint64_t size, uint64_t source,
		      bool is_allocation)
{
	uint64_t skipped = address % kfd_page_size();
	struct dump_range range = { address - skipped, round_up(skipped + size, kfd_page_size()),
				    source - skipped, is_allocation };
	char byte;

	if (size && kfd_peek(&byte, (const void *)source, 1))
		append(&dump->ranges, &range, sizeof(range));
}

static void add_memory(struct dump *dump, const void *address, uint64_t size)
{
	add_pages(dump, (uintptr_t)address, size, (uintptr_t)address, false);
}

/* Locked memory may have a second address, at which only GPUs find it. */
static void add_allocation(struct dump *dump, struct range range)
{
	struct location at;

	memory_locate((const void *)range.start, range.size, HSA_ACCESS_PERMISSION_RO, &at);
	add_pages(dump, range.start, range.size, at.on_host ? (uintptr_t)at.on_host : range.start,
		  true);
}

static void add_allocations(struct dump *dump)
{
	for (uintptr_t page = 0;;) {
		struct neighbours near = memory_neighbours(page);

		if (near.holder.size) {
			add_allocation(dump, near.holder);
			page = round_up(near.holder.start + near.holder.size, kfd_page_size());
		} else if (near.above.size) {
			page = near.above.start & -kfd_page_size();
		} else {
			return;
		}
	}
}

static void add_code(struct dump *dump, const struct loaded_code *code)
{
	const char *uri = code->link.l_name;
	struct code_note note = { .id = code->load_number,
				  .address = (uintptr_t)code->base,
				  .load_delta = code->link.l_addr,
				  .file_address = (uintptr_t)code->object->bytes,
				  .file_size = code->object->size,
				  .gpu_id = code->agent->node->gpu_id };

	add_own_note(dump, NOTE_CODE, &note, sizeof(note), uri);
	add_memory(dump, code->base, code->object->image_size);
	add_memory(dump, code->object->bytes, code->object->size);
	/* AMD's debugger goes by the link map instead, and reads the file where its URI says. */
	add_memory(dump, &code->link, sizeof(code->link));
	add_memory(dump, uri, strlen(uri) + 1);
	if (!strncmp(uri, "memory:", strlen("memory:")))
		add_memory(dump, code->reader->origin, code->reader->size);
}

/* A save area has room for every wave that the GPU can run, so only what is in use is taken. */
static void add_save_area(struct dump *dump, const struct queue *queue)
{
	const char *part = queue->hardware.save_area.address;
	uint32_t part_size = queue->hardware.save_part_size;

	for (uint32_t xcc = 0; xcc < queue->gpu->node->xccs; xcc++, part += part_size) {
		const struct kfd_save_header *header = (const struct kfd_save_header *)part;
		uint32_t start = header->control_stack_offset, end = header->wave_state_offset;

		add_memory(dump, header, sizeof(*header));
		if (start < end && end <= part_size)
			add_memory(dump, part + start, end - start);
	}
}

static void add_waves(struct dump *dump, const struct wave_list *waves)
{
	const hsa_kernel_dispatch_packet_t *last = NULL;

	for (const struct wave *wave = waves->items; wave && wave < waves->items + waves->count;
	     wave++) {
		hsalite_debug_wave info;
		const hsa_kernel_dispatch_packet_t *packet =
			wave_describe(wave, kfd_debug_is_enabled(), &info);
		const struct code_symbol *kernel =
			packet && packet != last ? kernel_at(packet->kernel_object) : NULL;

		if (info.scratch_size)
			add_memory(dump, wave_scratch(wave), wave->queue->scratch.wave_size);
		if (kernel)
			add_memory(dump, packet->kernarg_address, kernel->kernarg_size);
		last = packet;
	}
}

/* Returns whether its waves could be listed. */
static bool add_queue(struct dump *dump, struct queue *queue)
{
	struct wave_list waves = { 0 };
	bool is_listed = kfd_queue_describe_waves(&queue->hardware) == 0 &&
			 waves_collect(queue, &waves) == HSA_STATUS_SUCCESS;

	if (is_listed) {
		add_memory(dump, queue->hardware.ring.address, queue->hardware.ring.size);
		add_memory(dump, queue->abi, sizeof(*queue->abi));
		add_save_area(dump, queue);
		add_waves(dump, &waves);
	}
	free(waves.items);
	return is_listed;
}

static struct gpu_entry describe_gpu(const struct dump *dump, const struct agent *gpu)
{
	const struct kfd_device *device = gpu->device;
	const struct kfd_node *node = gpu->node;

	return (struct gpu_entry){
		.exception_status = gpu == dump->gpu && !dump->failed ? KFD_PAGE_FAULT : 0,
		.lds_base = device->lds_aperture,
		.lds_limit = device->lds_aperture | UINT32_MAX,
		.scratch_base = device->scratch_aperture,
		.scratch_limit = device->scratch_aperture | UINT32_MAX,
		.gpuvm_base = device->first_address,
		.gpuvm_limit = device->last_address,
		.gpu_id = node->gpu_id,
		.location_id = node->pci_location,
		.vendor_id = AMD_VENDOR,
		.device_id = node->device_id,
		.fw_version = node->listed_firmware,
		.gfx_target_version = node->version,
		.simd_count = node->cus * node->simds_per_cu,
		.max_waves_per_simd = node->waves_per_cu / node->simds_per_cu,
		.array_count = node->engines / node->xccs * node->arrays_per_engine,
		.simd_arrays_per_engine = node->arrays_per_engine,
		.num_xcc = node->xccs,
		.capability = node->capability,
		.debug_prop = node->debug_properties,
	};
}

static struct queue_entry describe_queue(const struct queue *queue)
{
	return (struct queue_entry){
		.exception_status = (uint64_t)signal_load(queue->exceptions) & KFD_WAVE_EXCEPTIONS,
		.ring_base_address = (uintptr_t)queue->hardware.ring.address,
		.write_pointer_address = (uintptr_t)&queue->abi->write_dispatch_id,
		.read_pointer_address = (uintptr_t)&queue->abi->read_dispatch_id,
		.ctx_save_restore_address = (uintptr_t)queue->hardware.save_area.address,
		.queue_id = queue->hardware.id,
		.gpu_id = queue->gpu->node->gpu_id,
		.ring_size = queue->abi->hsa_queue.size * (uint32_t)sizeof(union aql_packet),
		.queue_type = QUEUE_TYPE_AQL,
		.ctx_save_restore_area_size = queue->hardware.save_part_size,
	};
}

static void add_amd_note(struct dump *dump, const struct held_queue *held, uint32_t saved_count)
{
	struct runtime_entry runtime = { (uintptr_t)&_amdgpu_r_debug, RUNTIME_STATE_ENABLED,
					 kfd_debug_is_enabled() };
	struct amd_note note = { .version = AMD_NOTE_VERSION,
				 .kfd_major = KFD_MAJOR,
				 .kfd_minor = kfd_minor_version(),
				 .runtime_size = sizeof(runtime),
				 .gpu_size = sizeof(struct gpu_entry),
				 .queue_count = saved_count,
				 .queue_size = sizeof(struct queue_entry) };

	while (gpu_at(note.gpu_count))
		note.gpu_count++;
	begin_note(&dump->amd_note, AMD_NOTE_NAME, AMD_NOTE_TYPE,
		   sizeof(note) + sizeof(runtime) + note.gpu_count * sizeof(struct gpu_entry) +
			   saved_count * sizeof(struct queue_entry));
	append(&dump->amd_note, &note, sizeof(note));
	append(&dump->amd_note, &runtime, sizeof(runtime));
	for (size_t i = 0; i < note.gpu_count; i++) {
		struct gpu_entry entry = describe_gpu(dump, gpu_at(i));

		append(&dump->amd_note, &entry, sizeof(entry));
	}
	for (; held->queue; held++) {
		struct queue_entry entry = describe_queue(held->queue);

		if (held->is_saved)
			append(&dump->amd_note, &entry, sizeof(entry));
	}
}

static bool flush_list(struct dump_list *list)
{
	return fflush(list->stream) == 0 && !ferror(list->stream) && list->bytes;
}

/* The link map is locked. */
static hsa_status_t gather_and_write(struct dump *dump, struct held_queue *held)
{
	struct process_note process = { .process = (uint32_t)getpid() };
	uint32_t saved_count = 0;

	for (struct held_queue *each = held; each->queue; each++) {
		each->is_saved = each->is_saved && add_queue(dump, each->queue);
		saved_count += each->is_saved;
		process.unread_queues += !each->is_saved;
	}
	add_amd_note(dump, held, saved_count);
	add_own_note(dump, NOTE_PROCESS, &process, sizeof(process), NULL);
	add_own_note(dump, NOTE_PROGRAM, NULL, 0, program_invocation_name);
	add_own_note(dump, NOTE_REPORT, NULL, 0, dump->failure->message);
	add_memory(dump, &_amdgpu_r_debug, sizeof(_amdgpu_r_debug));
	for (const struct link_map *link = _amdgpu_r_debug.r_map; link; link = link->l_next)
		add_code(dump, CONTAINER_OF(link, const struct loaded_code, link));
	if (!flush_list(&dump->ranges) || !flush_list(&dump->amd_note) ||
	    !flush_list(&dump->own_notes))
		return fail_for_memory("list its contents");
	return dump_lay_out(dump);
}

/* A memory fault has taken all queues off its GPU. Others are paused where that is safe. */
static void save_waves(const struct dump *dump, struct held_queue *held)
{
	struct queue *queue = held->queue;
	const struct agent *gpu = queue->gpu;
	bool has_faulted = fault_of(gpu) || (gpu == dump->gpu && !dump->failed);

	if (!queue->hardware.is_started || queue->stays_on_gpu || trap_handler_holds_waves(gpu))
		return;
	held->is_saved = has_faulted || queue == dump->failed || queue_has_failed(queue);
	if (held->is_saved || queue->is_stopping ||
	    halted_waves_risk_reset(gpu->device->processor, kfd_debug_is_enabled()))
		return;
	held->is_paused = kfd_queue_schedule(&queue->hardware, false, queue->priority) == 0;
	held->is_saved = held->is_paused;
}

/*
 * Only the holder of the list ever takes the locks of two queues, so their order cannot matter.
 * lock_acquire() does not know that.
 */
static hsa_status_t write_with_queues_held(struct dump *dump, struct held_queue *held)
{
	struct held_queue *end = held;

	FOR_EACH_QUEUE(queue) {
		if (queue->kind == QUEUE_BLIT)
			continue;
		if (queue != dump->failed)
			pthread_mutex_lock(&queue->lock.mutex);
		end->queue = queue;
		save_waves(dump, end++);
	}
	if (!dump->lacks_allocations)
		add_allocations(dump);
	link_map_lock();
	hsa_status_t status = gather_and_write(dump, held);

	link_map_unlock();
	for (; held < end; held++) {
		if (held->is_paused)
			kfd_queue_schedule(&held->queue->hardware, true, held->queue->priority);
		if (held->queue != dump->failed)
			pthread_mutex_unlock(&held->queue->lock.mutex);
	}
	return status;
}

hsa_status_t dump_write(struct dump *dump)
{
	struct dump_list *const lists[] = { &dump->ranges, &dump->amd_note, &dump->own_notes };
	size_t queue_count = 0;
	char byte;

	TRY(new_file_check(dump->path));
	if (!kfd_peek(&byte, dump, 1))
		return fail(HSA_STATUS_ERROR,
			    "the process may not read /proc/self/mem\nMount /proc, "
			    "and keep the process dumpable");
	FOR_EACH_QUEUE(queue)
		queue_count++;

	struct held_queue *held = calloc(queue_count + 1, sizeof(*held));
	bool has_memory = held;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		lists[i]->stream = open_memstream(&lists[i]->bytes, &lists[i]->size);
		has_memory &= lists[i]->stream != NULL;
	}

	hsa_status_t status = has_memory ? write_with_queues_held(dump, held)
					 : fail_for_memory("list its contents");

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (lists[i]->stream) {
			fclose(lists[i]->stream);
			free(lists[i]->bytes);
		}
	free(held);
	return status;
}
