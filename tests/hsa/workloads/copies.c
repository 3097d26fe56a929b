/* Copies wait for what they depend on and for nothing else, on engines that may do them. */
#include <glob.h>

#include "hsa/workloads/workload.h"

#define BYTES (2 * PAGE)
#define NEW_SDMA_QUEUE "is on SDMA engine"

/* A copy whose ends hold different noise. */
struct route {
	struct place to, from;
	const void *noise;
};

enum direction {
	UPLOAD,
	DOWNLOAD,
	WITHIN_GPU,
	WITHIN_HOST,
	DIRECTIONS
};

static struct route route_between(struct place to, struct place from)
{
	struct route route = { to, from, map_noise(BYTES) };

	assert_success(hsa_memory_copy(to.bytes, map_noise(BYTES), BYTES));
	assert_success(hsa_memory_copy(from.bytes, route.noise, BYTES));
	return route;
}

static struct route route_of(struct gpu *gpu, enum direction direction)
{
	bool to_vram = direction == UPLOAD || direction == WITHIN_GPU;
	bool from_vram = direction == DOWNLOAD || direction == WITHIN_GPU;

	return route_between(to_vram ? place_in_vram(gpu, BYTES) : noise_on_host(gpu, BYTES),
			     from_vram ? place_in_vram(gpu, BYTES) : noise_on_host(gpu, BYTES));
}

static hsa_signal_t start_route(struct gpu *gpu, struct route route, hsa_signal_t dependency)
{
	return start_copy(gpu, route.to, route.from, BYTES, dependency);
}

static void assert_arrives(struct route route, hsa_signal_t done)
{
	wait_for(done, 0);
	assert_holds(route.to.bytes, route.noise, BYTES);
}

/* Engines */

WORKLOAD(a_copy_waits_though_the_engines_poll_ends_early)
{
	for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
		struct route route = route_of(gpu, direction);
		hsa_signal_t gate = gpu_signal(gpu, 1), done = start_route(gpu, route, gate);

		assert_stays_at(done, 1);
		hsa_signal_store_screlease(gate, 0);
		assert_arrives(route, done);
	}
}

/* The simulator ends the run if engine 0 copies out of VRAM, whichever direction comes first. */
static void copy_both_ways(struct gpu *gpu, enum direction first, enum direction second)
{
	const struct route routes[] = { route_of(gpu, first), route_of(gpu, second) };

	for (size_t i = 0; i < COUNT_OF(routes); i++)
		assert_arrives(routes[i], start_route(gpu, routes[i], NO_SIGNAL));
	assert_true(log_count(0, "SDMA copy") >= COUNT_OF(routes));
}

WORKLOAD(gfx90a_downloads_on_the_right_engine_beside_another_process)
{
	copy_both_ways(gpu, UPLOAD, DOWNLOAD);
}

WORKLOAD(gfx90a_downloads_on_the_right_engine_before_any_upload)
{
	copy_both_ways(gpu, DOWNLOAD, UPLOAD);
}

/* The simulator ends the run if an engine that faces the host does one of these. */
WORKLOAD(peers_in_a_hive_copy_on_engines_that_may)
{
	struct gpu *gpus[] = { gpu, second_gpu() };

	for (size_t i = 0; i < COUNT_OF(gpus); i++) {
		struct route route = route_between(place_in_vram(gpus[1 - i], BYTES),
						   place_in_vram(gpus[i], BYTES));
		const uint8_t *noise = map_noise(BYTES);

		open_to_both(gpus[0], gpus[1], route.to.bytes);
		open_to_both(gpus[0], gpus[1], route.from.bytes);
		assert_arrives(route, start_route(gpu, route, NO_SIGNAL));

		assert_success(hsa_memory_copy(route.from.bytes, noise, BYTES));
		assert_success(hsa_memory_copy(route.to.bytes, route.from.bytes, BYTES));
		assert_holds(route.to.bytes, noise, BYTES);
	}
}

/* Vega 10 has four SDMA queues for the whole machine. */
WORKLOAD(an_sdma_queue_is_made_when_its_direction_is_first_used)
{
	struct place host = noise_on_host(gpu, BYTES), vram = place_in_vram(gpu, BYTES);

	assert_int_equal(log_count(0, NEW_SDMA_QUEUE), 0);
	for (int i = 0; i < 3; i++)
		wait_for(start_copy(gpu, vram, host, BYTES, NO_SIGNAL), 0);
	assert_int_equal(log_count(0, NEW_SDMA_QUEUE), 1);
	for (int i = 0; i < 3; i++)
		wait_for(start_copy(gpu, host, vram, BYTES, NO_SIGNAL), 0);
	assert_in_range(log_count(0, NEW_SDMA_QUEUE), 1, 2);
}

/* Independence */

static void overtake(struct gpu *gpu, struct route waiting, struct route free_to_go)
{
	hsa_signal_t gate = gpu_signal(gpu, 1), done = start_route(gpu, waiting, gate);

	assert_arrives(free_to_go, start_route(gpu, free_to_go, NO_SIGNAL));
	assert_int_equal(hsa_signal_load_scacquire(done), 1);
	hsa_signal_store_screlease(gate, 0);
	assert_arrives(waiting, done);
}

WORKLOAD(a_waiting_copy_holds_up_none_in_its_own_direction)
{
	overtake(gpu, route_of(gpu, UPLOAD), route_of(gpu, UPLOAD));
	overtake(gpu, route_of(gpu, DOWNLOAD), route_of(gpu, DOWNLOAD));
	overtake(gpu, route_of(gpu, WITHIN_HOST), route_of(gpu, WITHIN_HOST));
}

WORKLOAD(a_waiting_copy_within_a_gpu_holds_up_no_other_there)
{
	overtake(gpu, route_of(gpu, WITHIN_GPU), route_of(gpu, WITHIN_GPU));
}

WORKLOAD(a_waiting_copy_holds_up_none_in_another_direction)
{
	for (enum direction waiting = 0; waiting < DIRECTIONS; waiting++)
		for (enum direction other = 0; other < DIRECTIONS; other++)
			if (other != waiting)
				overtake(gpu, route_of(gpu, waiting), route_of(gpu, other));
}

WORKLOAD(a_waiting_copy_holds_up_none_on_another_gpu)
{
	for (enum direction direction = 0; direction < WITHIN_HOST; direction++)
		overtake(gpu, route_of(gpu, direction), route_of(second_gpu(), direction));
}

/* The first upload depends on the second. */
static void upload_in_reverse(struct gpu *gpu, hsa_amd_sdma_engine_id_t first_engine,
			      hsa_amd_sdma_engine_id_t second_engine)
{
	struct route first = route_of(gpu, UPLOAD), second = route_of(gpu, UPLOAD);
	hsa_signal_t first_done = gpu_signal(gpu, 1), second_done = gpu_signal(gpu, 1);

	assert_success(hsa_amd_memory_async_copy_on_engine(
		first.to.bytes, gpu->agent, first.from.bytes, gpu->cpu, BYTES, 1, &second_done,
		first_done, first_engine, false));
	assert_success(hsa_amd_memory_async_copy_on_engine(
		second.to.bytes, gpu->agent, second.from.bytes, gpu->cpu, BYTES, 0, NULL,
		second_done, second_engine, false));
	assert_arrives(first, first_done);
	assert_arrives(second, second_done);
}

WORKLOAD(a_copy_can_wait_for_a_later_one_on_another_engine)
{
	upload_in_reverse(gpu, HSA_AMD_SDMA_ENGINE_0, HSA_AMD_SDMA_ENGINE_1);
}

WORKLOAD(a_copy_can_wait_for_a_later_one_on_the_same_engine)
{
	upload_in_reverse(gpu, HSA_AMD_SDMA_ENGINE_0, HSA_AMD_SDMA_ENGINE_0);
}

WORKLOAD(waiting_copies_hold_up_no_pageable_copy_fill_or_load)
{
	const size_t size = 3 * MIB;
	hsa_signal_t gate = gpu_signal(gpu, 1), done[DIRECTIONS];
	void *vram = gpu_allocate(gpu, gpu->vram, size);
	struct route routes[DIRECTIONS];
	uint8_t *noise = map_noise(size);

	for (enum direction direction = 0; direction < DIRECTIONS; direction++)
		routes[direction] = route_of(gpu, direction);
	for (enum direction direction = 0; direction < DIRECTIONS; direction++)
		done[direction] = start_route(gpu, routes[direction], gate);

	assert_success(hsa_memory_copy(vram, noise, size));
	assert_success(hsa_amd_memory_fill(vram, 0, PAGE / sizeof(uint32_t)));
	memset(noise, 0, PAGE);
	assert_holds(vram, noise, size);
	check_queue_works(gpu);

	hsa_signal_store_screlease(gate, 0);
	for (enum direction direction = 0; direction < DIRECTIONS; direction++)
		assert_arrives(routes[direction], done[direction]);
}

/* Pageable memory */

/* The sizes lie around the likely ones of a staging buffer, and of two and of several. */
WORKLOAD(pageable_copies_of_awkward_sizes_arrive_whole)
{
	const size_t sizes[] = { 1, MIB - 1, MIB + 1, 2 * MIB, 4 * MIB + 3 }, room = 5 * MIB;
	uint8_t *vram = gpu_allocate(gpu, gpu->vram, room);
	uint8_t *noise = map_noise(room), *back = map_noise(room);

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		const uint8_t before = back[0], after = back[1 + sizes[i]];

		assert_success(hsa_memory_copy(vram + 1, noise + 16 * i + 1, sizes[i]));
		assert_success(hsa_memory_copy(back + 1, vram + 1, sizes[i]));
		assert_true(memcmp(back + 1, noise + 16 * i + 1, sizes[i]) == 0);
		assert_int_equal(back[0], before);
		assert_int_equal(back[1 + sizes[i]], after);
	}
}

/* Failures and lifetimes */

static hsa_status_t note_fault(const hsa_amd_event_t *event, void *faulted)
{
	if (event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT)
		hsa_signal_store_screlease(*(hsa_signal_t *)faulted, 1);
	return HSA_STATUS_SUCCESS;
}

/* After a fault the GPU copies nothing, so a staging buffer keeps what last went through it. */
WORKLOAD(a_failed_copy_writes_no_bytes_of_an_earlier_one)
{
	static hsa_signal_t faulted;
	struct kernel step = load_step(gpu);
	hsa_kernel_dispatch_packet_t wild = map_packet(gpu, step, NULL, noise_words(gpu, 1), 1);
	uint8_t *source = gpu_allocate(gpu, gpu->vram, BYTES);
	uint8_t *other = gpu_allocate(gpu, gpu->vram, BYTES);
	uint8_t bytes[BYTES];

	assert_success(hsa_memory_copy(source, memset(bytes, 's', BYTES), BYTES));
	for (int i = 0; i < 4; i++) {
		assert_success(hsa_memory_copy(other, memset(bytes, 'o', BYTES), BYTES));
		assert_success(hsa_memory_copy(bytes, other, BYTES));
	}
	faulted = gpu_signal(gpu, 0);
	assert_success(hsa_amd_register_system_event_handler(note_fault, &faulted));
	submit(gpu->queue, &wild);
	wait_for(faulted, 1);

	assert_int_not_equal(hsa_memory_copy(memset(bytes, 'd', BYTES), source, BYTES),
			     HSA_STATUS_SUCCESS);
	for (size_t i = 0; i < BYTES; i++)
		assert_true(bytes[i] == 'd' || bytes[i] == 's');
}

/*
 * The first copy's completion is the second's dependency, and the program lets go of it at once.
 * New signals would take its place, and be decremented or waited for in its stead.
 */
WORKLOAD(a_pending_copy_keeps_signals_that_the_program_destroys)
{
	for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
		struct route first = route_of(gpu, direction), second = route_of(gpu, direction);
		hsa_signal_t gate = gpu_signal(gpu, 1), newer[64];
		hsa_signal_t between = start_route(gpu, first, gate);
		hsa_signal_t done = start_route(gpu, second, between);

		gpu_release(gpu, between.handle);
		for (size_t i = 0; i < COUNT_OF(newer); i++)
			newer[i] = gpu_signal(gpu, 5);
		hsa_signal_store_screlease(gate, 0);
		assert_arrives(second, done);
		assert_holds(first.to.bytes, first.noise, BYTES);
		for (size_t i = 0; i < COUNT_OF(newer); i++)
			assert_int_equal(hsa_signal_load_scacquire(newer[i]), 5);
	}
}

static size_t count_threads(void)
{
	glob_t tasks;

	assert_int_equal(glob("/proc/self/task/*/comm", 0, NULL, &tasks), 0);

	size_t count = 0;

	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		char *name = read_file(tasks.gl_pathv[i]).bytes;

		count += strncmp(name, "sim-", 4) != 0;
		free(name);
	}
	globfree(&tasks);
	return count;
}

WORKLOAD(a_chain_of_copies_within_a_gpu_needs_no_host_thread)
{
	struct route first = route_of(gpu, WITHIN_GPU);
	struct route second = { place_in_vram(gpu, BYTES), first.to, first.noise };
	hsa_signal_t gate = gpu_signal(gpu, 1);
	size_t threads = count_threads();
	hsa_signal_t done = start_route(gpu, second, start_route(gpu, first, gate));

	assert_int_equal(hsa_signal_load_scacquire(done), 1);
	hsa_signal_store_screlease(gate, 0);
	assert_arrives(second, done);
	assert_int_equal(count_threads(), threads);
}
