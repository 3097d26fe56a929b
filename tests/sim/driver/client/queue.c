/* AQL queues, their packets and their scratch, by the book. */
#include "client.h"

#include <inttypes.h>

#define PATIENCE_SECONDS 20
#define DOORBELL_BYTES 8192

/*
 * Computed with the formula of Linux's kfd_queue.c. Real machines state the same `save` for the
 * MI300X, gfx950, gfx1151 and gfx1201.
 */
static const struct save_area {
	uint32_t version, units, stack, save, total;
} save_areas[] = {
	{ 90000, 64, 0x5000, 0x1545000, 0x1555000 },  { 90006, 60, 0x5000, 0x13f1000, 0x1401000 },
	{ 90012, 7, 0x1000, 0x254000, 0x257000 },     { 90402, 228, 0x3000, 0x1621000, 0x850e000 },
	{ 90402, 304, 12288, 23203840, 0xb167000 },   { 90500, 256, 0x3000, 0x15a3000, 0xad68000 },
	{ 100100, 40, 0x4000, 0xd4c000, 0xd56000 },   { 100300, 80, 0x7000, 0x1a97000, 0x1aab000 },
	{ 100306, 2, 0x1000, 0xab000, 0xac000 },      { 110000, 96, 0xa000, 0x2bea000, 0x2c02000 },
	{ 110002, 32, 0x4000, 0xaa4000, 0xaac000 },   { 110003, 4, 0x1000, 0x155000, 0x156000 },
	{ 110003, 12, 0x2000, 0x3fe000, 0x401000 },   { 110500, 16, 0x2000, 0x552000, 0x556000 },
	{ 110501, 40, 0x4000, 0x124c000, 0x1256000 }, { 120001, 64, 0x7000, 0x1d47000, 0x1d57000 },
};

static const struct save_area *save_area_of(const struct gpu *gpu)
{
	for (size_t i = 0; i < sizeof(save_areas) / sizeof(*save_areas); i++)
		if (save_areas[i].version == gpu->version && save_areas[i].units == gpu->units)
			return &save_areas[i];
	give_up("the save area of GPU version %u is unknown", gpu->version);
}

void use_ring(struct queue *queue, struct buffer ring)
{
	queue->ring = ring;
	queue->args.ring_base_address = (uintptr_t)ring.at;
	for (unsigned i = 0; i < RING_PACKETS; i++)
		((hsa_kernel_dispatch_packet_t *)ring.at)[i].header = HSA_PACKET_TYPE_INVALID;
}

void use_fields(struct queue *queue, struct buffer page)
{
	queue->fields = page.at;
	*queue->fields = (amd_queue_t){
		.hsa_queue = { .type = HSA_QUEUE_TYPE_SINGLE, .size = RING_PACKETS },
		.group_segment_aperture_base_hi = 0x10000,
		.private_segment_aperture_base_hi = 0x20000,
		.max_cu_id = queue->gpu->units - 1,
		.max_wave_id = queue->gpu->waves_per_unit - 1,
		.read_dispatch_id_field_base_byte_offset = offsetof(amd_queue_t, read_dispatch_id),
		.queue_properties = AMD_QUEUE_PROPERTIES_IS_PTR64,
		.queue_inactive_signal = { (uintptr_t)queue->inactive },
	};
	queue->args.write_pointer_address = (uintptr_t)&queue->fields->write_dispatch_id;
	queue->args.read_pointer_address = (uintptr_t)&queue->fields->read_dispatch_id;
}

struct queue plan_queue_without_code(struct gpu *gpu)
{
	const struct save_area *area = save_area_of(gpu);
	struct queue queue = {
		.gpu = gpu,
		.args = { .gpu_id = gpu->id,
			  .queue_type = KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
			  .ring_size = PAGE,
			  .queue_percentage = 100,
			  .eop_buffer_address = (uintptr_t)new_buffer(gpu, PAGE, VRAM | ANY_USE).at,
			  .eop_buffer_size = PAGE,
			  .ctx_save_restore_size = area->save,
			  .ctl_stack_size = area->stack },
		.save_area = new_buffer(gpu, area->total, FINE),
		.inactive = new_signal(gpu, FINE),
		.result = new_buffer(gpu, PAGE, FINE).at,
	};

	queue.inactive->value = 0;
	queue.args.ctx_save_restore_address = (uintptr_t)queue.save_area.at;
	use_ring(&queue, new_buffer(gpu, PAGE, FINE));
	use_fields(&queue, new_buffer(gpu, PAGE, FINE));
	return queue;
}

struct queue plan_queue(struct gpu *gpu)
{
	struct queue queue = plan_queue_without_code(gpu);

	queue.code = load_code(gpu, FINE);
	return queue;
}

void find_doorbell(struct queue *queue)
{
	struct gpu *gpu = queue->gpu;
	uint64_t offset = queue->args.doorbell_offset % DOORBELL_BYTES;

	if (!gpu->doorbells) {
		gpu->doorbells = reserve(DOORBELL_BYTES);
		map_for_cpu((struct buffer){ gpu->doorbells, DOORBELL_BYTES, 0,
					     queue->args.doorbell_offset - offset },
			    self.kfd);
	}
	queue->doorbell = gpu->doorbells + offset / sizeof(uint64_t);
}

void create_queue(struct queue *queue)
{
	CALL(CREATE_QUEUE, &queue->args);
	find_doorbell(queue);
}

struct queue new_queue(struct gpu *gpu)
{
	struct queue queue = plan_queue(gpu);

	create_queue(&queue);
	return queue;
}

void destroy_queue(struct queue *queue)
{
	CALL(DESTROY_QUEUE, (&(struct kfd_ioctl_destroy_queue_args){ queue->args.queue_id, 0 }));
}

void set_percentage(const struct queue *queue, uint32_t percentage)
{
	struct kfd_ioctl_update_queue_args args = { queue->args.ring_base_address,
						    queue->args.queue_id, queue->args.ring_size,
						    percentage, 7 };

	CALL(UPDATE_QUEUE, &args);
}

hsa_kernel_dispatch_packet_t dispatch_of(struct queue *queue, const char *descriptor, void *word,
					 uint32_t value)
{
	uint64_t *arguments = new_buffer(queue->gpu, PAGE, FINE).at;
	uint64_t kernel = find_symbol(queue->code, descriptor);

	arguments[0] = (uintptr_t)word;
	arguments[1] = value;
	return (hsa_kernel_dispatch_packet_t){
		.header = HSA_PACKET_TYPE_KERNEL_DISPATCH | BARRIER_BIT | SYSTEM_FENCES,
		.setup = 1,
		.workgroup_size_x = 1,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = 1,
		.grid_size_y = 1,
		.grid_size_z = 1,
		.private_segment_size = ((uint32_t *)kernel)[1],
		.kernel_object = kernel,
		.kernarg_address = arguments,
		.completion_signal = { (uintptr_t)new_signal(queue->gpu, FINE) },
	};
}

hsa_barrier_and_packet_t barrier_of(struct queue *queue)
{
	return (hsa_barrier_and_packet_t){
		.header = HSA_PACKET_TYPE_BARRIER_AND | BARRIER_BIT | SYSTEM_FENCES,
		.completion_signal = { (uintptr_t)new_signal(queue->gpu, FINE) },
	};
}

void write_packet(struct queue *queue, const void *packet)
{
	uint32_t *slot = (uint32_t *)queue->ring.at + 16 * (queue->written++ % RING_PACKETS), first;

	while (queue->written -
		       __atomic_load_n(&queue->fields->read_dispatch_id, __ATOMIC_ACQUIRE) >
	       RING_PACKETS)
		usleep(100);
	memcpy(&first, packet, sizeof(first));
	memcpy(slot + 1, (const char *)packet + sizeof(first), 60);
	__atomic_store_n(slot, first, __ATOMIC_RELEASE);
	__atomic_store_n(&queue->fields->write_dispatch_id, queue->written, __ATOMIC_RELEASE);
}

void ring(struct queue *queue, uint64_t value)
{
	__atomic_store_n(queue->doorbell, value, __ATOMIC_RELEASE);
}

amd_signal_t *submit(struct queue *queue, const void *packet)
{
	uint64_t signal;

	write_packet(queue, packet);
	ring(queue, queue->written - 1);
	memcpy(&signal, (const char *)packet + 56, sizeof(signal));
	return (amd_signal_t *)signal;
}

void await_value(const struct queue *queue, const volatile void *qword, int64_t wanted)
{
	double deadline = seconds() + PATIENCE_SECONDS;

	while (__atomic_load_n((const volatile int64_t *)qword, __ATOMIC_ACQUIRE) != wanted) {
		int64_t code = queue->inactive
				       ? __atomic_load_n(&queue->inactive->value, __ATOMIC_ACQUIRE)
				       : 0;

		if (code & 0x1fe)
			give_up("queue error 0x%" PRIx64, (uint64_t)code);
		if (seconds() > deadline)
			give_up("the GPU hangs");
		usleep(200);
		check_for_faults();
	}
}

void await(const struct queue *queue, const amd_signal_t *signal)
{
	await_value(queue, &signal->value, 0);
}

void await_scratch_request(const struct queue *queue, int64_t code)
{
	await_value(queue, &queue->inactive->value, code);
}

void await_read_index(const struct queue *queue)
{
	await_value(queue, &queue->fields->read_dispatch_id, (int64_t)queue->written);
}

void run(struct queue *queue, const void *packet)
{
	await(queue, submit(queue, packet));
}

void prove_queue_works(struct queue *queue)
{
	hsa_kernel_dispatch_packet_t packet = dispatch_of(queue, "store.kd", queue->result, 42);

	*queue->result = 0;
	run(queue, &packet);
	expect(*queue->result, 42, "the result");
}

void flush_code(struct queue *queue, uint32_t version)
{
	static const uint32_t gfx9[8] = { 0xc0055800, 0x28840000, 0xffffffff, 0xff };
	static const uint32_t rdna[8] = { 0xc0065800, 0, 0xffffffff, 0xff, 0, 0, 0, 0x4381 };
	void *commands = new_buffer(queue->gpu, PAGE, FINE).at;
	amd_signal_t *signal = new_signal(queue->gpu, FINE);
	bool is_rdna = version >= 100000;
	const uint32_t packet[16] = {
		1 << 16, 0xc0023f00,	       HALVES(commands), 1 << 23 | (is_rdna ? 8 : 7),
		0xa,	 [14] = HALVES(signal)
	};

	memcpy(commands, is_rdna ? rdna : gfx9, sizeof(gfx9));
	run(queue, packet);
}

void give_scratch(struct queue *queue, uint32_t version, uint32_t lane_bytes, size_t missing_bytes)
{
	const struct gpu *gpu = queue->gpu;
	bool since_gfx11 = version >= 110000;
	uint32_t granule = since_gfx11 ? 256 : 1024, lanes = version >= 100000 ? 32 : 64;
	uint32_t older_format = version >= 100000 ? 0x21814fac : 0x00ea4fac;
	uint32_t granules = (lane_bytes * lanes + granule - 1) / granule, waves = 32 * gpu->engines;
	size_t size = (size_t)waves * granules * granule;
	void *base = reserve(size + PAGE); /* all of it, so that no other buffer fills a gap */
	const uint32_t descriptor[4] = { HALVES(base) | (since_gfx11 ? 1U << 30 : 1U << 31),
					 size / gpu->xccs,
					 since_gfx11 ? 0x20814fac : older_format };

	queue->scratch = allocate_at(gpu, base, size + PAGE - missing_bytes, VRAM | WRITABLE);
	map_on(queue->scratch, gpu);
	memcpy(queue->fields->scratch_resource_descriptor, descriptor, sizeof(descriptor));
	queue->fields->compute_tmpring_size =
		granules << 12 | waves / (since_gfx11 ? gpu->engines : gpu->xccs);
	queue->fields->scratch_backing_memory_location = (uintptr_t)base;
	queue->fields->scratch_backing_memory_byte_size = size / gpu->xccs;
	queue->fields->scratch_wave64_lane_byte_size = granules * granule / 64;
	__atomic_store_n(&queue->inactive->value, 0, __ATOMIC_RELEASE);
}
