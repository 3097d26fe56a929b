/* What the driver and the packet processors do for a client that makes no mistake. */
#include "client/sharing.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>

SCENARIO(list_gpus)
{
	for (const struct gpu *gpu = self.gpus; gpu < self.gpus + self.gpu_count; gpu++)
		printf("%u with %u units;", gpu->version, gpu->units);
}

SCENARIO(run_on_every_gpu)
{
	for (unsigned i = 0; i < self.gpu_count; i++) {
		struct queue queue = new_queue(&self.gpus[i]);

		prove_queue_works(&queue);
	}
}

SCENARIO(run_for_ever)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(&queue, "store_when_told.kd", queue.result, 7);

	run(&queue, &packet);
}

static void expect_held(const amd_signal_t *signal)
{
	usleep(30000);
	expect(__atomic_load_n(&signal->value, __ATOMIC_ACQUIRE), 1,
	       "the signal of a packet that is held");
}

static void clear(amd_signal_t *signal)
{
	__atomic_store_n(&signal->value, 0, __ATOMIC_RELEASE);
}

SCENARIO(barriers)
{
	struct queue queue = new_queue(GPU0);

	for (unsigned any = 0; any <= 1; any++) {
		amd_signal_t *first = new_signal(GPU0, FINE), *second = new_signal(GPU0, FINE),
			     *end;
		hsa_barrier_and_packet_t packet = barrier_of(&queue);

		packet.header ^= any ? HSA_PACKET_TYPE_BARRIER_AND ^ HSA_PACKET_TYPE_BARRIER_OR : 0;
		packet.dep_signal[1].handle = (uintptr_t)first;
		packet.dep_signal[4].handle = (uintptr_t)second;
		end = submit(&queue, &packet);
		expect_held(end);
		clear(second);
		if (!any) {
			expect_held(end);
			clear(first);
		}
		await(&queue, end);
	}
}

SCENARIO(value_barrier)
{
	struct queue queue = new_queue(GPU0);
	amd_signal_t *watched = new_signal(GPU0, FINE), *end = new_signal(GPU0, FINE);
	const uint64_t packet[8] = { 2 << 16, (uintptr_t)watched,      0x20,
				     0xf0,    HSA_SIGNAL_CONDITION_EQ, [7] = (uintptr_t)end };

	submit(&queue, packet);
	wait_event(queue.inactive->event_id, NULL, 30);
	expect_held(end);
	__atomic_store_n(&watched->value, 0x12f, __ATOMIC_RELEASE);
	await(&queue, end);
}

SCENARIO(suspension)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(&queue, "store_when_told.kd", queue.result, 7);
	amd_signal_t *signal = submit(&queue, &packet);

	await_read_index(&queue);
	set_percentage(&queue, 0);
	__atomic_store_n(queue.result + 1, 1, __ATOMIC_RELEASE);
	expect_held(signal);
	expect(*queue.result, 0, "the result of a suspended wave");
	set_percentage(&queue, 100);
	await(&queue, signal);
	expect(*queue.result, 7, "the result");
}

SCENARIO(exception_routing)
{
	struct queue queue = plan_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", queue.result, 7);
	uint64_t *header = queue.save_area.at, error_word = 0;

	header[3] = (uintptr_t)&error_word;
	header[4] = new_event();
	enable_runtime();
	create_queue(&queue);
	packet.workgroup_size_x = packet.grid_size_x = 2048;
	submit(&queue, &packet);
	expect(wait_event(header[4], NULL, 20000), KFD_IOC_WAIT_RESULT_COMPLETE, "the wait");
	expect(error_word, 1 << (21 - 1), "the mask of exceptions");
	expect(queue.inactive->value, 0x40, "the inactive signal");
}

SCENARIO(single_use_scratch)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(&queue, "store_through_stack.kd", queue.result, 77);
	hsa_barrier_and_packet_t next = barrier_of(&queue);
	amd_signal_t *end;

	write_packet(&queue, &packet);
	end = submit(&queue, &next);
	await_scratch_request(&queue, 0x1);
	__atomic_fetch_or(&queue.fields->queue_properties, AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE,
			  __ATOMIC_RELAXED);
	give_scratch(&queue, GPU0->version, packet.private_segment_size, 0);
	await_scratch_request(&queue, 0x200);
	clear(queue.inactive);
	expect_held(end);
	__atomic_store_n(&queue.fields->queue_properties, AMD_QUEUE_PROPERTIES_IS_PTR64,
			 __ATOMIC_RELEASE);
	await(&queue, end);
	expect(*queue.result, 77, "the result");
}

static uint64_t gpu_ticks(void)
{
	struct kfd_ioctl_get_clock_counters_args args = { .gpu_id = GPU0->id };

	CALL(GET_CLOCK_COUNTERS, &args);
	return args.gpu_clock_counter;
}

SCENARIO(timestamps)
{
	struct queue queue = new_queue(GPU0), copier = new_sdma_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", queue.result, 7);
	const amd_signal_t *signal = (amd_signal_t *)packet.completion_signal.handle;
	uint64_t before = gpu_ticks(), *stamp = (uint64_t *)copier.result;

	queue.fields->queue_properties |= AMD_QUEUE_PROPERTIES_ENABLE_PROFILING;
	run(&queue, &packet);
	SDMA_WRITE(&copier, 0x20d, HALVES(stamp));
	sdma_finish(&copier);
	expect(before < signal->start_ts && signal->start_ts < signal->end_ts &&
		       signal->end_ts < *stamp && *stamp < gpu_ticks(),
	       true, "that the times are in order");
}

SCENARIO(fill_and_window_copy)
{
	enum {
		PITCH = 16,
		SLICE = 64
	};
	struct queue queue = new_sdma_queue(GPU0);
	uint32_t *from = new_buffer(GPU0, PAGE, FINE).at, *to = queue.result;

	for (unsigned i = 0; i < PAGE / 4; i++)
		from[i] = i;
	SDMA_WRITE(&queue, 0x8000000b, HALVES(to), 0xabcd1234, 2 * SLICE * 4 - 4);
	/* 3 by 2 by 2 dwords, from (1, 1, 1) to the origin. */
	SDMA_WRITE(&queue, 0x40000401, HALVES(from), 1 << 16 | 1, (PITCH - 1) << 13 | 1, SLICE - 1,
		   HALVES(to), 0, (PITCH - 1) << 13, SLICE - 1, 1 << 16 | 2, 1);
	sdma_finish(&queue);
	for (unsigned i = 0; i < 2 * SLICE; i++) {
		bool inside = i % PITCH < 3 && i % SLICE / PITCH < 2;

		expect(to[i], inside ? i + 1 + PITCH + SLICE : 0xabcd1234, "a dword");
	}
	expect(to[2 * SLICE], 0, "the dword after the fill");
}

SCENARIO(buffer_outlives_its_cpu_mapping)
{
	struct queue queue = new_sdma_queue(GPU0);
	uint32_t *from = new_buffer(GPU0, PAGE, FINE).at;

	*from = 7;
	if (mmap(from, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
	    MAP_FAILED)
		require(errno, "mmap");
	SDMA_WRITE(&queue, SDMA_COPY(queue.result, from, 4));
	sdma_finish(&queue);
	expect(*queue.result, 7, "the copy");
}

SCENARIO(svm_range)
{
	struct queue queue = new_sdma_queue(GPU0);
	char *pages =
		mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t args[4] = { (uintptr_t)pages, 3 * PAGE, KFD_IOCTL_SVM_OP_SET_ATTR | 1ULL << 32,
			     KFD_IOCTL_SVM_ATTR_ACCESS | (uint64_t)GPU0->id << 32 };

	require(try_call(_IOWR('K', 0x20, args), args), "SVM");
	pages[2 * PAGE] = 7;
	/* A hole made behind the C library's back, as free() makes them. */
	syscall(SYS_munmap, pages + PAGE, PAGE);
	SDMA_WRITE(&queue, SDMA_COPY(queue.result, pages + 2 * PAGE, 1));
	if (wrong)
		SDMA_WRITE(&queue, SDMA_COPY(queue.result, pages + PAGE, 1));
	sdma_finish(&queue);
	expect(*queue.result, 7, "the copy");
}

SCENARIO(free_vram_in_blocks)
{
	uint64_t before = free_vram();
	struct buffer odd = allocate_at(GPU0, NULL, 2 * MIB + PAGE, VRAM);

	expect(before - free_vram(), 4 * MIB, "the cost of a page over 2 MiB");
	free_buffer(odd);
	allocate_at(GPU0, NULL, PAGE, GTT);
	expect(free_vram(), before, "what is free with no VRAM in use");
	for (unsigned i = 0; i < 1000; i++)
		allocate_at(GPU0, NULL, PAGE, VRAM);
	expect(before - free_vram(), 2000 * MIB, "the cost of 1,000 pages");
	for (unsigned i = 0; i < 8000; i++)
		allocate_at(GPU0, NULL, PAGE, VRAM);
	expect(free_vram(), 0, "what is free of 16 GiB with 9,000 pages in use");
	allocate_at(GPU0, NULL, 15000 * MIB, VRAM);
}

SCENARIO(sparse_vram)
{
	const size_t size = 23UL << 30;
	struct rusage usage;

	for (unsigned i = 0; i < self.gpu_count; i++) {
		struct kfd_ioctl_alloc_memory_of_gpu_args more = { .size = 2UL << 30,
								   .gpu_id = self.gpus[i].id,
								   .flags = VRAM };
		char *vram = new_buffer(&self.gpus[i], size, VRAM | PUBLIC | ANY_USE).at;

		vram[size - 1] = 1;
		expect(try_call(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &more), ENOMEM,
		       "the error past 24 GB");
	}
	getrusage(RUSAGE_SELF, &usage);
	expect(usage.ru_maxrss < 256 * 1024, true, "that little memory is in use");
}

SCENARIO(junk_in_vram)
{
	printf("%s\n",
	       *(char *)new_buffer(GPU0, PAGE, VRAM | PUBLIC | ANY_USE).at ? "junk" : "zeros");
}

/* Counts wake-ups and not time, which depends on the host. */
SCENARIO(idle_gpu)
{
	struct queue queue = new_queue(GPU0);
	struct rusage before, after;
	double start;

	prove_queue_works(&queue);
	usleep(100000);
	start = seconds();
	getrusage(RUSAGE_SELF, &before);
	usleep(500000);
	getrusage(RUSAGE_SELF, &after);
	expect((double)(after.ru_nvcsw - before.ru_nvcsw) < 400 * (seconds() - start) &&
		       after.ru_nvcsw - before.ru_nvcsw > 2,
	       true, "that the simulator sleeps, and seldom wakes");
	prove_queue_works(&queue);
}

static void *wait_for_ever(void *event)
{
	struct kfd_event_data data = { .event_id = *(uint32_t *)event };
	struct kfd_ioctl_wait_events_args args = { (uintptr_t)&data, 1, 0, UINT32_MAX, 0 };

	return (void *)(intptr_t)try_call(AMDKFD_IOC_WAIT_EVENTS, &args);
}

SCENARIO(event_destroyed_under_a_waiter)
{
	void *error = NULL;

	/* EINVAL means that the event went before the waiter came. */
	do {
		uint32_t event = new_event();
		pthread_t thread;

		pthread_create(&thread, NULL, wait_for_ever, &event);
		usleep(20000);
		CALL(DESTROY_EVENT, (&(struct kfd_ioctl_destroy_event_args){ event, 0 }));
		pthread_join(thread, &error);
	} while ((intptr_t)error == EINVAL);
	expect((intptr_t)error, EIO, "the waiter's error");
}

static void ignore(int number)
{
	(void)number;
}

SCENARIO(signal_interrupts_a_wait)
{
	struct kfd_event_data data = { .event_id = new_event() };
	struct kfd_ioctl_wait_events_args args = { (uintptr_t)&data, 1, 0, 20000, 0 };

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 50000 }, { 0, 50000 } }, NULL);
	expect(ioctl(self.kfd, AMDKFD_IOC_WAIT_EVENTS, &args) ? errno : 0, EINTR, "the error");
	expect(args.timeout > 0 && args.timeout < 20000, true,
	       "that the time left is written back");
}

/* Every ioctl gets bad pointers, and blocks of junk with a real gpu_id and handle strewn in. */
SCENARIO(hostile_arguments)
{
	const uint64_t values[] = { 0,
				    1,
				    PAGE,
				    GPU0->id,
				    (uint64_t)GPU0->id << 32,
				    UINT64_MAX,
				    1ULL << 47,
				    (uintptr_t)reserve(PAGE),
				    (uint64_t)GPU0->id << 32 | 1,
				    -PAGE };
	unsigned seed = 1;

	expect(try_call(AMDKFD_IOC_GET_VERSION, NULL), EFAULT, "the error for a null block");
	expect(try_call(AMDKFD_IOC_GET_VERSION, reserve(PAGE)), EFAULT,
	       "the error for a closed page");
	expect(try_call(_IOWR('K', 0x82, uint64_t), &(uint64_t){ 0 }), ENOTTY,
	       "the unknown ioctl's error");
	for (unsigned round = 0; round < 40000; round++) {
		uint64_t block[12];

		for (unsigned i = 0; i < 12; i++)
			block[i] = values[rand_r(&seed) % (sizeof(values) / sizeof(*values))];
		if (round % 0x28 != _IOC_NR(AMDKFD_IOC_WAIT_EVENTS))
			try_call(_IOWR('K', round % 0x28, block), block);
	}
	new_buffer(GPU0, PAGE, FINE);
}
