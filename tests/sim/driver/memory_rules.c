/* Mistakes with memory, its mappings, and the life of the driver's state. */
#include "client/sharing.h"

#include <fcntl.h>
#include <sys/wait.h>

SCENARIO(host_pointer)
{
	static uint32_t ordinary;
	struct queue queue = new_queue(GPU0);
	uint32_t *word = wrong ? &ordinary : queue.result;

	store_into(&queue, word, 7);
	expect(*word, 7, "the result");
}

SCENARIO(signal_of_another_gpu)
{
	struct queue queue = new_queue(GPU1);
	struct buffer page = new_buffer(GPU0, PAGE, FINE);
	hsa_barrier_and_packet_t packet = barrier_of(&queue);

	if (!wrong)
		map_on(page, GPU1);
	((amd_signal_t *)page.at)->value = 1;
	packet.completion_signal.handle = (uintptr_t)page.at;
	run(&queue, &packet);
}

SCENARIO(read_only_result)
{
	struct queue queue = new_queue(GPU0);

	store_into(&queue, new_buffer(GPU0, PAGE, wrong ? FINE & ~WRITABLE : FINE).at, 7);
}

SCENARIO(code_not_executable)
{
	struct queue queue = new_queue(GPU0);

	queue.code = load_code(GPU0, wrong ? FINE & ~EXECUTABLE : FINE);
	prove_queue_works(&queue);
}

SCENARIO(ring_not_executable)
{
	struct queue queue = plan_queue(GPU0);

	use_ring(&queue, new_buffer(GPU0, PAGE, wrong ? FINE & ~EXECUTABLE : FINE));
	create_queue(&queue);
	prove_queue_works(&queue);
}

SCENARIO(public_vram)
{
	new_buffer(GPU0, PAGE, VRAM | ANY_USE | (wrong ? PUBLIC : 0));
}

SCENARIO(private_vram_for_the_cpu)
{
	map_for_cpu(allocate_at(GPU0, reserve(PAGE), PAGE, (wrong ? VRAM : GTT) | ANY_USE),
		    GPU0->render);
}

SCENARIO(code_in_vram)
{
	struct buffer registers =
		allocate_at(GPU0, reserve(PAGE), PAGE,
			    KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP | COHERENT | WRITABLE);
	struct queue queue = new_queue(GPU0);

	map_for_cpu(registers, self.kfd);
	queue.code = load_code(GPU0, VRAM | PUBLIC | ANY_USE);
	if (!wrong)
		__atomic_store_n((uint32_t *)registers.at, 1, __ATOMIC_SEQ_CST);
	prove_queue_works(&queue);
}

/* The upload of ROCr 6.4 and later. */
SCENARIO(code_in_vram_read_back)
{
	struct queue queue = new_queue(GPU0);

	queue.code = load_code(GPU0, VRAM | PUBLIC | ANY_USE);
	if (!wrong) {
		(void)((volatile char *)queue.code.buffer.at)[queue.code.buffer.size - 1];
		flush_code(&queue, GPU0->version);
	}
	prove_queue_works(&queue);
}

SCENARIO(buffer_through_kfd)
{
	map_for_cpu(allocate_at(GPU0, reserve(PAGE), PAGE, FINE), wrong ? self.kfd : GPU0->render);
}

SCENARIO(buffer_through_a_second_file)
{
	map_for_cpu(allocate_at(GPU0, reserve(PAGE), PAGE, FINE),
		    wrong ? open_render_node(GPU0) : dup(GPU0->render));
}

SCENARIO(free_while_mapped)
{
	struct buffer buffer = new_buffer(GPU0, PAGE, FINE);

	if (!wrong)
		unmap_from(buffer, GPU0);
	free_buffer(buffer);
}

SCENARIO(unmap_under_a_queue)
{
	struct queue queue = new_queue(GPU0);

	if (!wrong)
		destroy_queue(&queue);
	unmap_from(queue.ring, GPU0);
}

SCENARIO(overlapping_addresses)
{
	char *addresses = reserve(3 * PAGE);

	map_on(allocate_at(GPU0, addresses, 2 * PAGE, FINE), GPU0);
	map_on(allocate_at(GPU0, addresses + (wrong ? 1 : 2) * PAGE, PAGE, FINE), GPU0);
}

SCENARIO(interrupted_map)
{
	const uint32_t both[] = { GPU0->id, GPU1->id };

	for (unsigned i = 0; i < 64; i++) {
		struct buffer buffer = allocate_at(GPU0, reserve(PAGE), PAGE, FINE);
		struct kfd_ioctl_map_memory_to_gpu_args args = { buffer.handle, (uintptr_t)both, 2,
								 0 };

		if (!wrong)
			CALL(MAP_MEMORY_TO_GPU, &args);
		else if (ioctl(self.kfd, AMDKFD_IOC_MAP_MEMORY_TO_GPU, &args) != 0)
			require(errno, "MAP_MEMORY_TO_GPU");
		unmap_from(buffer, GPU0);
		unmap_from(buffer, GPU1);
	}
}

SCENARIO(stale_progress)
{
	struct queue queue = new_queue(GPU0);
	struct buffer buffer = allocate_at(GPU0, reserve(PAGE), PAGE, FINE);
	struct kfd_ioctl_map_memory_to_gpu_args args = { buffer.handle, (uintptr_t)&GPU0->id, 1,
							 wrong };

	CALL(MAP_MEMORY_TO_GPU, &args);
	store_into(&queue, buffer.at, 7);
}

SCENARIO(second_render_node)
{
	struct kfd_ioctl_acquire_vm_args args = { wrong ? open_render_node(GPU0) : GPU0->render,
						  GPU0->id };

	CALL(ACQUIRE_VM, &args);
}

SCENARIO(second_event_page)
{
	struct buffer page = new_buffer(GPU0, 8 * PAGE, FINE);
	struct kfd_ioctl_create_event_args args = { .event_page_offset = wrong ? page.handle : 0 };

	CALL(CREATE_EVENT, &args);
}

SCENARIO(freed_event_page)
{
	struct buffer buffer = wrong ? self.event_page : new_buffer(GPU0, 8 * PAGE, FINE);

	unmap_from(buffer, GPU0);
	free_buffer(buffer);
}

static void in_a_child(void (*work)(void))
{
	struct queue queue = new_queue(GPU0);
	int status = 0;
	pid_t child;

	prove_queue_works(&queue);
	child = fork();
	if (child == 0) {
		work();
		_exit(0);
	}
	waitpid(child, &status, 0);
	expect(status, 0, "the child's status");
	prove_queue_works(&queue);
}

static void use_a_gpu(void)
{
	struct queue queue;

	if (!wrong)
		open_driver();
	queue = new_queue(GPU0);
	prove_queue_works(&queue);
}

SCENARIO(parents_state)
{
	in_a_child(use_a_gpu);
}

static void acquire_a_gpu(void)
{
	struct kfd_ioctl_acquire_vm_args args = { wrong ? GPU0->render : open_render_node(GPU0),
						  GPU0->id };

	self.kfd = open("/dev/kfd", O_RDWR);
	CALL(ACQUIRE_VM, &args);
}

SCENARIO(parents_render_node)
{
	in_a_child(acquire_a_gpu);
}

SCENARIO(vanished_user_memory)
{
	struct queue queue = new_queue(GPU0);
	struct buffer buffer = new_buffer(GPU0, PAGE, USERPTR | COHERENT | ANY_USE);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", buffer.at, 7);

	if (wrong)
		munmap(buffer.at, PAGE);
	run(&queue, &packet);
	expect(*(uint32_t *)buffer.at, 7, "the result");
}

SCENARIO(index_as_gpu_id)
{
	struct gpu gpu = *GPU0;

	if (wrong)
		gpu.id = gpu.node;
	new_buffer(&gpu, PAGE, FINE);
}

SCENARIO(hidden_node)
{
	expect(self.unreadable_nodes, 1, "the count of unreadable nodes");
	expect(node_property(wrong ? 1 : GPU0->node, "properties", "vendor_id"), 0x1002,
	       "the vendor");
}

SCENARIO(ticks_as_nanoseconds)
{
	struct kfd_ioctl_get_clock_counters_args before = { .gpu_id = GPU0->id }, after = before;
	double tick_ns = wrong ? 1 : 10, ratio; /* gfx11 counts at 100 MHz */

	CALL(GET_CLOCK_COUNTERS, &before);
	usleep(300000);
	CALL(GET_CLOCK_COUNTERS, &after);
	ratio = (double)(after.gpu_clock_counter - before.gpu_clock_counter) * tick_ns /
		(double)(after.system_clock_counter - before.system_clock_counter);
	if (ratio < 0.5 || ratio > 2)
		give_up("the GPU's clock runs at %.1f times the CPU's", ratio);
}
