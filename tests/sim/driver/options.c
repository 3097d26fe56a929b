/* What the driver does under options that change it, after a reset, and with many buffers. */
#include "client/client.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SCENARIO(print_what_a_kernel_stores)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", queue.result, 7);

	run(&queue, &packet);
	printf("%u\n", *queue.result);
}

SCENARIO(waves_drain_without_cwsr)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(&queue, "store_when_told.kd", queue.result, 7);
	struct kfd_ioctl_get_queue_wave_state_args state = { .ctl_stack_address =
								     (uintptr_t)queue.save_area.at,
							     .queue_id = queue.args.queue_id };
	double deadline = seconds() + 20;

	submit(&queue, &packet);
	await_read_index(&queue);
	set_percentage(&queue, 0);
	expect(try_call(AMDKFD_IOC_GET_QUEUE_WAVE_STATE, &state), EINVAL, "the wave state's error");
	__atomic_store_n(queue.result + 1, 1, __ATOMIC_RELEASE);
	while (__atomic_load_n(queue.result, __ATOMIC_ACQUIRE) != 7 && seconds() < deadline)
		usleep(200);
	expect(*queue.result, 7, "the result of a wave whose queue is off the GPU");
}

/*
 * The handler stores the low half of ttmp14 at s[0:1], where the kernel has left its argument. The
 * kernel's own handler puts the address of the trap memory there, and the hardware does not.
 */
SCENARIO(print_whether_a_handler_is_given_its_memory)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(&queue, "trap_with_address.kd", queue.result, 7);
	struct kfd_ioctl_set_trap_handler_args args = {
		.tba_addr = find_symbol(queue.code, "store_ttmp14"),
		.tma_addr = (uintptr_t)new_buffer(GPU0, PAGE, FINE).at + (wrong ? 8 : 0),
		.gpu_id = GPU0->id,
	};

	CALL(SET_TRAP_HANDLER, &args);
	*queue.result = 1;
	run(&queue, &packet);
	expect(*queue.result != 1, true, "that the handler has run");
	puts(*queue.result == (uint32_t)args.tma_addr ? "yes" : "no");
}

SCENARIO(large_pages)
{
	const size_t page = 65536;
	struct kfd_ioctl_alloc_memory_of_gpu_args registers = {
		.size = page, .gpu_id = GPU0->id, .flags = KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP
	};
	char *address = reserve(2 * page + PAGE);
	struct buffer first = allocate_at(GPU0, address, PAGE, FINE);
	struct kfd_ioctl_map_memory_to_gpu_args second = {
		allocate_at(GPU0, address + page + PAGE, PAGE, FINE).handle, (uintptr_t)&GPU0->id,
		1, 0
	};

	expect((uintptr_t)address % page, 0, "a mapping's offset in its page");
	expect(munmap(address + PAGE, PAGE) ? errno : 0, EINVAL, "munmap's error within a page");
	map_for_cpu(first, GPU0->render);
	address[page - 1] = 1;
	expect(try_call(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &second), EINVAL, "the error within a page");
	expect(try_call(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &registers), ENOMEM, "the HDP's error");
}

SCENARIO(reset_of_the_second_gpu)
{
	struct kfd_ioctl_create_event_args event = { .event_type = KFD_IOC_EVENT_HW_EXCEPTION };
	struct kfd_event_data data = { 0 };
	struct kfd_ioctl_wait_events_args wait = { .events_ptr = (uintptr_t)&data,
						   .num_events = 1 };
	struct queue queue = new_queue(GPU0);
	hsa_barrier_and_packet_t packet = barrier_of(&queue);
	uint32_t *kept = new_buffer(GPU0, PAGE, VRAM | PUBLIC | ANY_USE).at;
	uint32_t *lost = new_buffer(GPU1, PAGE, VRAM | PUBLIC | ANY_USE).at;
	const char *preload = getenv("LD_PRELOAD");
	amd_signal_t *signal;

	CALL(CREATE_EVENT, &event);
	data.event_id = event.event_id;
	*kept = *lost = 7;
	/* On a real machine this file would reset the user's GPU. */
	expect(getenv("HSALITE_SIM_ROOT") && preload && strstr(preload, "libhsalite-sim"), true,
	       "whether hsalite-sim runs this");
	require(open("/sys/kernel/debug/dri/1/amdgpu_gpu_recover", O_RDONLY) < 0 ? errno : 0,
		"the reset");
	CALL(WAIT_EVENTS, &wait);
	expect(wait.wait_result, KFD_IOC_WAIT_RESULT_COMPLETE, "the wait");
	expect(data.hw_exception_data.gpu_id, GPU1->id, "the GPU");
	expect(data.hw_exception_data.memory_lost, 1, "memory_lost");
	expect(*kept, 7, "the other GPU's VRAM");
	expect(*lost, 0, "the VRAM");
	signal = submit(&queue, &packet);
	expect(wait_event(signal->event_id, NULL, 30), KFD_IOC_WAIT_RESULT_TIMEOUT,
	       "the wait for a queue of the other GPU");
}

/*
 * More than a process may have mappings. The GPU then finds each of a sample, in a page of its own.
 */
SCENARIO(a_hundred_thousand_buffers)
{
	enum {
		COUNT = 100000,
		STRIDE = 7919, /* a prime, so that counting in strides reaches every buffer */
		SAMPLES = 50
	};
	static struct buffer buffers[COUNT];
	char *addresses = reserve(COUNT * PAGE);
	struct queue queue = new_sdma_queue(GPU0);

	for (size_t i = 0; i < COUNT; i++) {
		buffers[i] = allocate_at(GPU0, addresses + i * STRIDE % COUNT * PAGE, PAGE,
					 i % 2 ? VRAM | ANY_USE : FINE);
		map_on(buffers[i], GPU0);
	}
	for (uint32_t i = 0; i < SAMPLES; i++)
		SDMA_WRITE(&queue, SDMA_FENCE(buffers[i * STRIDE % COUNT].at, i));
	for (uint32_t i = 0; i < SAMPLES; i++)
		SDMA_WRITE(&queue, SDMA_COPY(queue.result + i, buffers[i * STRIDE % COUNT].at, 4));
	sdma_finish(&queue);
	for (uint32_t i = 0; i < SAMPLES; i++)
		expect(queue.result[i], i, "a buffer's word");
	for (size_t i = 0; i < COUNT; i++) {
		unmap_from(buffers[i], GPU0);
		free_buffer(buffers[i]);
	}
	expect(new_buffer(GPU0, PAGE, FINE).handle, buffers[0].handle, "the next handle");
}

SCENARIO(print_the_drivers_version)
{
	struct kfd_ioctl_get_version_args version = { 0 };

	CALL(GET_VERSION, &version);
	printf("%u.%u\n", version.major_version, version.minor_version);
}

SCENARIO(larger_queue_buffers)
{
	struct queue queue = plan_queue(GPU0);

	queue.args.ctx_save_restore_size += PAGE;
	queue.save_area = new_buffer(GPU0, queue.save_area.size + PAGE, FINE);
	queue.args.ctx_save_restore_address = (uintptr_t)queue.save_area.at;
	queue.args.eop_buffer_size = 2 * PAGE;
	queue.args.eop_buffer_address = (uintptr_t)new_buffer(GPU0, 2 * PAGE, VRAM | ANY_USE).at;
	create_queue(&queue);
	prove_queue_works(&queue);
}

SCENARIO(junk_in_the_padding)
{
	struct queue queue = plan_queue(GPU0);
	struct long_queue_args args = { .older_fields = { 0 } };

	args.start = queue.args;
	args.metadata_ring_size = wrong ? PAGE : 0;
	require(try_call(LONG_CREATE_QUEUE, &args), "CREATE_QUEUE");
}
