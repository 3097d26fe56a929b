/* Creates hardware queues, with buffers of exactly the sizes that the driver checks for. */
#include "kfd/queue.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "kfd/svm.h"

/* Linux, amdkfd/kfd_queue.c. */
#define EOP_SIZE 4096
#define CONTROL_STACK_SPARE 8
#define DEBUGGER_BYTES_PER_WAVE 32
#define DEBUGGER_ALIGNMENT 64
/* Linux, amdkfd/kfd_doorbell.c: a process has 1024 doorbells of 8 bytes on each GPU. */
#define DOORBELLS_SIZE 8192

/* Mapped with a GPU's first queue, and kept: the driver keeps its side until the process ends. */
static struct kfd_buffer doorbell_pages[KFD_MAX_DEVICES];
static pthread_mutex_t doorbell_lock = PTHREAD_MUTEX_INITIALIZER;

/* Each XCC has a part, which begins with its control stack. The debugger's memory follows them. */
struct save_layout {
	uint32_t control_stack_size, part_size, debugger_size;
};

static struct save_layout lay_out_save_area(const struct kfd_device *device)
{
	const struct kfd_node *node = device->node;
	const struct save_area_sizes *sizes = device->processor->family->save_area;
	uint32_t cus = node->cus / node->xccs;
	uint32_t waves = cus * sizes->waves_per_cu;
	uint32_t engine_limit = node->engines * sizes->waves_per_engine;

	if (engine_limit && engine_limit < waves)
		waves = engine_limit;

	struct save_layout layout = {
		.control_stack_size = node->control_stack_size,
		.part_size = node->save_area_size,
		.debugger_size = round_up(waves * DEBUGGER_BYTES_PER_WAVE, DEBUGGER_ALIGNMENT),
	};

	if (layout.control_stack_size && layout.part_size)
		return layout;

	uint32_t stack = waves * sizes->control_bytes_per_wave + CONTROL_STACK_SPARE;
	uint32_t state = cus * (device->processor->vgpr_bytes_per_cu + sizes->other_bytes_per_cu);

	layout.control_stack_size =
		round_up(sizeof(struct kfd_save_header) + stack, kfd_page_size());
	if (layout.control_stack_size > sizes->max_control_stack)
		layout.control_stack_size = sizes->max_control_stack;
	layout.part_size = layout.control_stack_size + round_up(state, kfd_page_size());
	return layout;
}

int kfd_queue_allocate(struct kfd_queue *queue, const struct kfd_device *device,
		       enum kfd_queue_type type, size_t ring_size, kfd_device_set feeders)
{
	struct kfd_buffer_request ring = { device, ring_size, KFD_SHARED_MEMORY,
					   .map_on = device->bit | feeders };
	/* gfx11's scheduler polls the write pointer, and the driver pins its page for that. */
	struct kfd_buffer_request control = { device, kfd_page_size(), KFD_PINNED_MEMORY,
					      .map_on = ring.map_on };

	*queue = (struct kfd_queue){ .device = device, .type = type };

	int error = kfd_buffer_create(&queue->ring, &ring);

	if (!error)
		error = kfd_buffer_create(&queue->control, &control);
	if (!error && type == KFD_QUEUE_AQL && device->processor->family->has_eop_buffer)
		error = kfd_buffer_create_on(&queue->eop, device, EOP_SIZE, KFD_ALLOC_VRAM);
	return error;
}

static void write_save_headers(struct kfd_queue *queue, const struct save_layout *layout,
			       const struct kfd_queue_setup *setup)
{
	uint32_t xccs = queue->device->node->xccs;

	for (uint32_t i = 0; i < xccs; i++) {
		void *part = (char *)queue->save_area.address + (size_t)i * layout->part_size;

		*(struct kfd_save_header *)part = (struct kfd_save_header){
			.debug_offset = (xccs - i) * layout->part_size,
			.debug_size = xccs * layout->debugger_size,
			.err_payload_addr = (uintptr_t)setup->error_word,
			.err_event_id = setup->error_event->id,
		};
	}
}

/*
 * The driver reads the header through our own mapping, so the area has to be host pages. With SVM
 * those can lie in VRAM, and then a preemption does not cross the bus.
 */
static int make_save_area(struct kfd_queue *queue, const struct save_layout *layout,
			  const struct kfd_queue_setup *setup)
{
	const struct kfd_device *device = queue->device;
	struct kfd_buffer *area = &queue->save_area;
	struct kfd_buffer_request request = {
		.device = device,
		.size = ((size_t)layout->part_size + layout->debugger_size) * device->node->xccs,
		.flags = KFD_ALLOC_USERPTR | KFD_ALLOC_COHERENT,
		.map_on = device->bit,
	};

	if (kfd_has_svm() && kfd_buffer_reserve(area, &request) == 0) {
		/* Only the pages that have been touched need copying to VRAM. */
		madvise(area->address, area->size, MADV_NOHUGEPAGE);
		write_save_headers(queue, layout, setup);
		if (kfd_svm_settle_on(area->address, area->size, device) == 0)
			return 0;
	}
	/* Pages that SVM has been told of can never become a buffer, so these are new ones. */
	kfd_buffer_destroy(area);

	int error = kfd_buffer_create(area, &request);

	if (!error)
		write_save_headers(queue, layout, setup);
	return error;
}

static int add_save_area(struct kfd_queue *queue, const struct kfd_queue_setup *setup,
			 struct kfd_create_queue_args *args)
{
	struct save_layout layout = lay_out_save_area(queue->device);
	int error = make_save_area(queue, &layout, setup);

	queue->save_part_size = layout.part_size;
	args->ctx_save_restore_address = (uintptr_t)queue->save_area.address;
	args->ctx_save_restore_size = layout.part_size;
	args->ctl_stack_size = layout.control_stack_size;
	return error;
}

/* Where the driver will not make a buffer of them, the CPU alone can ring the doorbells. */
static int map_doorbells(struct kfd_buffer *pages, const struct kfd_buffer_request *request)
{
	int error = kfd_buffer_create(pages, request);

	if (!error)
		return 0;

	void *address = mmap(NULL, request->size, PROT_READ | PROT_WRITE, MAP_SHARED,
			     kfd_descriptor(), (off_t)request->doorbell_offset);

	if (address == MAP_FAILED)
		return error;
	pages->address = address;
	return 0;
}

/* The offset names the GPU's doorbell pages in its high bits, and our slot in the low ones. */
static int find_doorbell(struct kfd_queue *queue, uint64_t offset)
{
	struct kfd_buffer *pages = &doorbell_pages[__builtin_ctzll(queue->device->bit)];
	size_t size = round_up(DOORBELLS_SIZE, kfd_page_size());
	struct kfd_buffer_request request = {
		.device = queue->device,
		.size = size,
		.flags = KFD_ALLOC_DOORBELL | KFD_ALLOC_COHERENT,
		.map_on = queue->device->bit, /* so that kernels can submit packets too */
		.doorbell_offset = offset - offset % size,
	};

	pthread_mutex_lock(&doorbell_lock);
	int error = pages->address ? 0 : map_doorbells(pages, &request);

	if (!error)
		queue->doorbell = (uint64_t *)pages->address + offset % size / sizeof(uint64_t);
	pthread_mutex_unlock(&doorbell_lock);
	return error;
}

int kfd_queue_start(struct kfd_queue *queue, const struct kfd_queue_setup *setup)
{
	const struct kfd_node *node = queue->device->node;
	struct kfd_create_queue_args args = {
		.gpu_id = node->gpu_id,
		.queue_type = queue->type,
		.queue_percentage = 100,
		.queue_priority = setup->priority,
		.ring_base_address = (uintptr_t)queue->ring.address,
		.ring_size = (uint32_t)queue->ring.size,
		.read_pointer_address = (uintptr_t)setup->read_pointer,
		.write_pointer_address = (uintptr_t)setup->write_pointer,
		.eop_buffer_address = (uintptr_t)queue->eop.address,
		.eop_buffer_size = queue->eop.address ? EOP_SIZE : 0,
		.sdma_engine_id = setup->sdma_engine,
	};
	int error = queue->type == KFD_QUEUE_AQL ? add_save_area(queue, setup, &args) : 0;

	if (error)
		return error;
	error = kfd_call(CREATE_QUEUE, &args);
	/* The driver keeps its own record of a compute queue in VRAM on some GPUs. */
	if (error == -ENOMEM && queue->type == KFD_QUEUE_AQL && kfd_reclaim(queue->device))
		error = kfd_call(CREATE_QUEUE, &args);
	/* What it would take instead is overrun when waves are saved (rocm-systems, change 2268).
	 */
	if (error == -EINVAL && queue->type == KFD_QUEUE_AQL && !node->save_area_size &&
	    gpu_version_was_undersized(node->version))
		return kfd_fail(
			EINVAL,
			"this Linux counts too few registers for a %s, and refuses a save area "
			"that can hold its waves\nUse Linux 6.18.4 or newer, or any that lists "
			"cwsr_size in its KFD topology",
			gpu_version_name(node->version).text);
	if (error)
		return kfd_fail(-error,
				"%s for a ring of %u bytes and a save area of %zu "
				"(%u per XCC, with a control stack of %u)",
				kfd_error(), args.ring_size, queue->save_area.size,
				args.ctx_save_restore_size, args.ctl_stack_size);
	queue->id = args.queue_id;
	queue->doorbell_id = args.doorbell_offset % DOORBELLS_SIZE / sizeof(uint64_t);
	queue->is_started = true;
	return find_doorbell(queue, args.doorbell_offset);
}

int kfd_queue_schedule(struct kfd_queue *queue, bool is_running, enum kfd_priority priority)
{
	struct kfd_update_queue_args args = {
		.queue_id = queue->id,
		.ring_base_address = (uintptr_t)queue->ring.address,
		.ring_size = (uint32_t)queue->ring.size,
		.queue_percentage = is_running ? 100 : 0,
		.queue_priority = priority,
	};

	return kfd_call(UPDATE_QUEUE, &args);
}

int kfd_queue_set_cu_mask(struct kfd_queue *queue, const uint32_t *mask, uint32_t words)
{
	struct kfd_cu_mask_args args = { queue->id, words * 32, (uintptr_t)mask };

	return kfd_call(SET_CU_MASK, &args);
}

/* Any count but 0 takes them all, and DESTROY_QUEUE gives them back. */
int kfd_queue_take_gws(struct kfd_queue *queue)
{
	struct kfd_gws_args args = { .queue_id = queue->id, .num_gws = 1 };

	return kfd_call(ALLOC_QUEUE_GWS, &args);
}

void kfd_queue_stop(struct kfd_queue *queue)
{
	struct kfd_id_args args = { .id = queue->id };

	if (queue->is_started)
		kfd_call(DESTROY_QUEUE, &args);
	queue->is_started = false;
}

void kfd_queue_destroy(struct kfd_queue *queue)
{
	kfd_queue_stop(queue);
	kfd_buffer_destroy(&queue->save_area);
	kfd_buffer_destroy(&queue->eop);
	kfd_buffer_destroy(&queue->control);
	kfd_buffer_destroy(&queue->ring);
}
