/* Puts a queue on its GPU, and takes it off again. */
#include "runtime/queue/queue.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/agent/trap_handler.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/queue/fault.h"
#include "runtime/queue/profiling.h"
#include "runtime/signal/service_thread.h"
#include "runtime/signal/wait.h"
#include "runtime/signal/worker.h"

struct queue_list queues = LIST_HEAD_INITIALIZER(queues);
struct lock queues_lock = LOCK_INIT(LOCK_QUEUE_LIST);

static struct registry handles = REGISTRY_INIT;
static struct watch queues_watch;

struct queue *queue_from_handle(const hsa_queue_t *handle)
{
	return registry_find(&handles, (uintptr_t)handle);
}

/* What the API shows of any queue. A zeroed slot would be a vendor packet, not an empty one. */
static hsa_status_t lay_out_ring(struct queue *queue, uint32_t packets, hsa_signal_t doorbell)
{
	static _Atomic uint64_t next_id;
	union aql_packet *ring = queue->hardware.ring.address;

	for (uint32_t i = 0; i < packets; i++)
		ring[i].dispatch.header = HSA_PACKET_TYPE_INVALID;
	queue->id = next_id++;
	queue->abi = queue->hardware.control.address;
	queue->abi->hsa_queue = (hsa_queue_t){
		.type = queue->is_cooperative ? HSA_QUEUE_TYPE_COOPERATIVE : HSA_QUEUE_TYPE_MULTI,
		.features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
		.base_address = ring,
		.doorbell_signal = doorbell,
		.size = packets,
		.id = queue->id,
	};
	queue->abi->queue_properties = AMD_QUEUE_PROPERTIES_IS_PTR64;
	if (!registry_add(&handles, &queue->handle, queue->abi, 1))
		return fail_for_memory("create a queue");
	return HSA_STATUS_SUCCESS;
}

/* The driver is told only where the two indices are. The firmware finds the rest from there. */
static void describe_to_firmware(struct queue *queue)
{
	const struct kfd_device *device = queue->gpu->device;
	amd_queue_t *abi = queue->abi;

	abi->read_dispatch_id_field_base_byte_offset = offsetof(amd_queue_t, read_dispatch_id);
	abi->group_segment_aperture_base_hi = (uint32_t)(device->lds_aperture >> 32);
	abi->private_segment_aperture_base_hi = (uint32_t)(device->scratch_aperture >> 32);
	abi->max_cu_id = device->node->cus - 1;
	abi->max_wave_id = device->node->waves_per_cu - 1;
	abi->queue_inactive_signal = signal_handle(queue->stop_reason);
	abi->scratch_last_used_index = UINT64_MAX;
	abi->alt_scratch_last_used_index = UINT64_MAX;
	scratch_describe(queue);
}

static hsa_status_t fail_in_driver(const struct queue *queue, int error)
{
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot create a queue on %s: %s%s",
		    queue->gpu->label, kfd_error(),
		    error == -ENOSPC || error == -ENOMEM ? "\nDestroy some queues first" : "");
}

static void serve_queues(struct watch *watch)
{
	(void)watch;
	lock_acquire(&queues_lock);
	FOR_EACH_QUEUE(queue) {
		queue_serve(queue);
		scratch_expire(&queue->scratch);
	}
	lock_release(&queues_lock);
}

static hsa_status_t queue_start(struct queue *queue, uint32_t packets)
{
	size_t ring_size = max(packets * sizeof(union aql_packet), kfd_page_size());

	TRY(fault_check(queue->gpu));
	TRY(trap_handler_install(queue->gpu, wait_service_event()));
	TRY(signal_create(0, SIGNAL_FOR_POLLING, &queue->doorbell));
	TRY(signal_create(0, SIGNAL_FOR_SERVICE, &queue->stop_reason));
	TRY(signal_create(0, SIGNAL_FOR_SERVICE, &queue->exceptions));
	TRY(signal_create(0, SIGNAL_FOR_SLEEPERS, &queue->failed));

	int error = kfd_queue_allocate(&queue->hardware, queue->gpu->device, KFD_QUEUE_AQL,
				       ring_size, visible_devices());

	if (error)
		return fail_in_driver(queue, error);
	TRY(lay_out_ring(queue, (uint32_t)(ring_size / sizeof(union aql_packet)),
			 signal_handle(queue->doorbell)));
	describe_to_firmware(queue);
	TRY(profiling_time_dispatches(queue, false));

	struct kfd_queue_setup setup = {
		.read_pointer = &queue->abi->read_dispatch_id,
		.write_pointer = &queue->abi->write_dispatch_id,
		.priority = queue->priority,
		.error_word = &queue->exceptions->abi.value,
		.error_event = wait_service_event(),
	};

	error = kfd_queue_start(&queue->hardware, &setup);
	if (error)
		return fail_in_driver(queue, error);
	if (queue->is_cooperative && kfd_queue_take_gws(&queue->hardware))
		return fail(
			HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			"cannot create a cooperative queue on %s: %s\nLook for its reason with `sudo dmesg`",
			queue->gpu->label, kfd_error());
	trap_handler_forget(queue->gpu, queue->hardware.doorbell_id);
	queue->doorbell->abi.kind = AMD_SIGNAL_KIND_DOORBELL;
	queue->doorbell->abi.hardware_doorbell_ptr = queue->hardware.doorbell;
	queue->doorbell->abi.queue_ptr = queue->abi;
	log_step("created queue %" PRIu64 " on %s%s: %u packets at %p, a save area of %zu KiB",
		 queue->id, queue->gpu->label,
		 queue->kind == QUEUE_BLIT ? " for copies and code"
		 : queue->is_cooperative   ? " for cooperative launches"
					   : "",
		 queue->abi->hsa_queue.size, queue->hardware.ring.address,
		 queue->hardware.save_area.size >> 10);
	TRY(service_watch(&queues_watch, serve_queues));
	lock_acquire(&queues_lock);
	LIST_INSERT_HEAD(&queues, queue, siblings);
	lock_release(&queues_lock);
	TRY_ANNOUNCE(queue_started, queue);
	/*
	 * If the GPU was lost meanwhile, the service thread has failed its queues without this one.
	 */
	return fault_check(queue->gpu);
}

/* The ring is host memory that every GPU can reach, as all of HSA's host regions are. */
static hsa_status_t queue_start_soft(struct queue *queue, uint32_t packets, hsa_signal_t doorbell)
{
	struct kfd_buffer_request request = {
		.device = any_device(),
		.size = sizeof(amd_queue_t),
		.flags = KFD_SHARED_MEMORY,
		.map_on = visible_devices(),
	};
	int error = kfd_buffer_create(&queue->hardware.control, &request);

	request.size = packets * sizeof(union aql_packet);
	if (error || kfd_buffer_create(&queue->hardware.ring, &request))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot create a soft queue: %s",
			    kfd_error());
	return lay_out_ring(queue, packets, doorbell);
}

hsa_status_t queue_create_like(const struct queue *model, uint32_t packets, hsa_signal_t doorbell,
			       struct queue **result)
{
	struct queue *queue = malloc(sizeof(*queue));

	if (!queue)
		return fail_for_memory("create a queue");
	*queue = *model;
	queue->priority = KFD_PRIORITY_NORMAL;
	lock_init(&queue->lock, LOCK_QUEUE);

	hsa_status_t status = queue->gpu ? queue_start(queue, packets)
					 : queue_start_soft(queue, packets, doorbell);

	if (status == HSA_STATUS_SUCCESS)
		*result = queue;
	else
		queue_destroy(queue);
	return status;
}

hsa_status_t queue_create(struct agent *gpu, enum queue_kind kind, uint32_t packets,
			  struct queue **queue)
{
	return queue_create_like(&(struct queue){ .kind = kind, .gpu = gpu }, packets,
				 signal_handle(NULL), queue);
}

void queue_announce_stop(struct queue *queue)
{
	queue->is_stopping = true;
	ANNOUNCE(queue_stopping, queue);
}

void queue_destroy(struct queue *queue)
{
	if (!queue)
		return;
	if (queue->abi)
		log_step("destroying queue %" PRIu64, queue->id);
	queue_announce_stop(queue);
	lock_acquire(&queues_lock);
	if (queue->siblings.le_prev)
		LIST_REMOVE(queue, siblings);
	lock_release(&queues_lock);
	if (queue->failed && queue_has_failed(queue))
		worker_cancel(CALLBACK_WORKER, queue);
	registry_remove(&handles, &queue->handle);
	kfd_queue_destroy(&queue->hardware);
	scratch_free(&queue->scratch);
	signal_release(queue->doorbell);
	signal_release(queue->stop_reason);
	signal_release(queue->exceptions);
	signal_release(queue->failed);
	free(queue);
}

void queues_disarm_in_child(void)
{
	FOR_EACH_QUEUE(queue) {
		if (mmap(queue->abi, sizeof(*queue->abi), PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
			continue;
		queue->abi->hsa_queue = (hsa_queue_t){
			.base_address = queue->hardware.ring.address,
			.size = (uint32_t)(queue->hardware.ring.size / sizeof(union aql_packet)),
			.doorbell_signal = signal_handle(queue->doorbell),
		};
	}
}

void queues_destroy_all(void)
{
	for (struct queue *queue; (queue = registry_any(&handles));)
		queue_destroy(queue);
	service_unwatch(&queues_watch);
}
