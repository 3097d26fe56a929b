/* Asynchronous and rectangular copies, their dependencies and their timestamps. */
#include <string.h>

#include "hsa/api/amd/groups.h"

#define BUFFER_BYTES 40000

/* A buffer full of noise, and the host's record of what it should hold. */
struct side {
	hsa_agent_t agent;
	char *buffer;
	char *model;
};

static struct side make_side(struct gpu *gpu, bool in_vram, size_t size)
{
	struct side side = {
		.agent = in_vram ? gpu->agent : gpu->cpu,
		.buffer = gpu_allocate(gpu, in_vram ? gpu->vram : gpu->host_fine, size),
		.model = (char *)noise_words(gpu, size / sizeof(uint32_t) + 1),
	};

	assert_success(hsa_memory_copy(side.buffer, side.model, size));
	return side;
}

static void assert_matches_model(struct gpu *gpu, struct side side, size_t size)
{
	void *actual = gpu_host_buffer(gpu, size);

	assert_success(hsa_memory_copy(actual, side.buffer, size));
	assert_true(memcmp(actual, side.model, size) == 0);
	gpu_release(gpu, (uintptr_t)actual);
}

static void start_copy(struct side to, size_t to_offset, struct side from, size_t from_offset,
		       size_t size, hsa_signal_t done)
{
	assert_success(hsa_amd_memory_async_copy(to.buffer + to_offset, to.agent,
						 from.buffer + from_offset, from.agent, size, 0,
						 NULL, done));
	memcpy(to.model + to_offset, from.model + from_offset, size);
}

static void copies_of_any_size_and_alignment_go_in_every_direction(void **state)
{
	const size_t sizes[] = { 30001, 4096, 255, 4, 3, 1 };
	struct gpu *gpu = *state;

	for (int direction = 0; direction < 4; direction++) {
		struct side to = make_side(gpu, direction & 1, BUFFER_BYTES);
		struct side from = make_side(gpu, direction & 2, BUFFER_BYTES);

		for (size_t i = 0; i < COUNT_OF(sizes); i++) {
			hsa_signal_t done = gpu_signal(gpu, 3);

			start_copy(to, 5 * i, from, 1000 + 3 * i, sizes[i], done);
			wait_for(done, 2);
			assert_matches_model(gpu, to, BUFFER_BYTES);
		}
	}
}

/* One SDMA packet of gfx9 moves less than 4 MiB. */
static void a_copy_may_be_longer_than_one_packet(void **state)
{
	const size_t size = (4 << 20) + 4099;
	struct gpu *gpu = *state;
	struct side host = make_side(gpu, false, size), back = make_side(gpu, false, size);
	struct side vram = { gpu->agent, gpu_allocate(gpu, gpu->vram, size), host.model };
	hsa_signal_t there = gpu_signal(gpu, 1), done = gpu_signal(gpu, 1);

	assert_success(hsa_amd_memory_async_copy(vram.buffer, vram.agent, host.buffer, host.agent,
						 size, 0, NULL, there));
	wait_for(there, 0);
	start_copy(back, 0, vram, 0, size, done);
	wait_for(done, 0);
	assert_matches_model(gpu, back, size);
}

/* LLVM's OpenMP runtime does this. */
static void the_gpu_may_be_named_for_a_host_buffer(void **state)
{
	struct gpu *gpu = *state;
	struct side from = make_side(gpu, false, BUFFER_BYTES),
		    to = make_side(gpu, false, BUFFER_BYTES);
	struct side vram = make_side(gpu, true, BUFFER_BYTES);
	hsa_signal_t done = gpu_signal(gpu, 2);

	from.agent = to.agent = gpu->agent;
	start_copy(vram, 0, from, 0, BUFFER_BYTES, done);
	wait_for(done, 1);
	start_copy(to, 0, vram, 0, BUFFER_BYTES, done);
	wait_for(done, 0);
	assert_matches_model(gpu, to, BUFFER_BYTES);
}

/*
 * The second dependency differs from 0 in its high half only, and an engine polls 32 bits at once.
 */
static void a_copy_waits_for_every_dependency(void **state)
{
	struct gpu *gpu = *state;

	for (int direction = 0; direction < 4; direction++) {
		struct side to = make_side(gpu, direction & 1, BUFFER_BYTES);
		struct side from = make_side(gpu, direction & 2, BUFFER_BYTES);
		const hsa_signal_t gates[] = { gpu_signal(gpu, 1), gpu_signal(gpu, 1LL << 32),
					       gpu_signal(gpu, 0) };
		hsa_signal_t done = gpu_signal(gpu, 1);

		assert_success(hsa_amd_memory_async_copy(to.buffer, to.agent, from.buffer,
							 from.agent, BUFFER_BYTES, COUNT_OF(gates),
							 gates, done));
		assert_stays_at(done, 1);
		hsa_signal_store_screlease(gates[0], 0);
		assert_stays_at(done, 1);
		hsa_signal_store_screlease(gates[1], 0);
		wait_for(done, 0);
		to.model = from.model;
		assert_matches_model(gpu, to, BUFFER_BYTES);
	}
}

static void copies_and_kernels_chain_without_the_host(void **state)
{
	const uint32_t count = 1000;
	const size_t size = count * sizeof(uint32_t);
	struct gpu *gpu = *state;
	uint32_t *in = gpu_host_buffer(gpu, size), *out = gpu_host_buffer(gpu, size);
	uint32_t *vram = gpu_allocate(gpu, gpu->vram, size);
	hsa_signal_t ready = gpu_signal(gpu, 1), uploaded = gpu_signal(gpu, 1);
	hsa_signal_t computed = gpu_signal(gpu, 1), downloaded = gpu_signal(gpu, 1);
	hsa_barrier_and_packet_t barrier = barrier_packet(uploaded, NO_SIGNAL);
	hsa_kernel_dispatch_packet_t packet = map_packet(gpu, load_step(gpu), vram, vram, count);

	packet.completion_signal = computed;
	assert_success(hsa_amd_memory_async_copy(vram, gpu->agent, in, gpu->cpu, size, 1, &ready,
						 uploaded));
	submit(gpu->queue, &barrier);
	submit(gpu->queue, &packet);
	assert_success(hsa_amd_memory_async_copy(out, gpu->cpu, vram, gpu->agent, size, 1,
						 &computed, downloaded));
	fill_with_noise(in, size, 1);
	hsa_signal_store_screlease(ready, 0);
	wait_for(downloaded, 0);
	assert_stepped(out, in, count);
}

/* The gate keeps every copy pending until all have been submitted. */
static void copies_that_share_a_signal_are_all_counted(void **state)
{
	const size_t copies = 20, size = BUFFER_BYTES / copies;
	struct gpu *gpu = *state;
	struct side sides[] = { make_side(gpu, false, BUFFER_BYTES),
				make_side(gpu, true, BUFFER_BYTES) };
	hsa_signal_t gate = gpu_signal(gpu, 1), done = gpu_signal(gpu, (hsa_signal_value_t)copies);

	if (!link_to_host(gpu).atomic_support_64bit)
		skip_on_rocr("without PCIe atomics ROCr stores a value instead of decrementing");
	for (size_t i = 0; i < copies; i++) {
		struct side to = sides[i % 2], from = sides[1 - i % 2];

		assert_success(hsa_amd_memory_async_copy(to.buffer + i * size, to.agent,
							 from.buffer + i * size, from.agent, size,
							 1, &gate, done));
		memcpy(to.model + i * size, from.model + i * size, size);
	}
	hsa_signal_store_screlease(gate, 0);
	wait_for(done, 0);
	assert_matches_model(gpu, sides[0], BUFFER_BYTES);
	assert_matches_model(gpu, sides[1], BUFFER_BYTES);
}

static void a_copy_runs_on_each_engine_that_is_offered(void **state)
{
	struct gpu *gpu = *state;
	uint32_t engines = 0;

	assert_success(hsa_amd_memory_copy_engine_status(gpu->agent, gpu->cpu, &engines));
	assert_int_not_equal(engines, 0);
	for (; engines; engines &= engines - 1) {
		struct side to = make_side(gpu, true, BUFFER_BYTES),
			    from = make_side(gpu, false, BUFFER_BYTES);
		hsa_signal_t done = gpu_signal(gpu, 1);

		assert_success(hsa_amd_memory_async_copy_on_engine(
			to.buffer, to.agent, from.buffer, from.agent, BUFFER_BYTES, 0, NULL, done,
			engines & -engines, true));
		wait_for(done, 0);
		to.model = from.model;
		assert_matches_model(gpu, to, BUFFER_BYTES);
	}
}

struct box {
	hsa_dim3_t to_offset;
	hsa_dim3_t from_offset;
	hsa_dim3_t range;
};

static char *row_of(hsa_pitched_ptr_t layout, char *base, hsa_dim3_t offset, size_t y, size_t z)
{
	return base + (offset.z + z) * layout.slice + (offset.y + y) * layout.pitch + offset.x;
}

static void check_box(struct gpu *gpu, hsa_amd_copy_direction_t direction, struct box box)
{
	struct side to = make_side(gpu, direction != hsaDeviceToHost, BUFFER_BYTES);
	struct side from = make_side(gpu, direction != hsaHostToDevice, BUFFER_BYTES);
	hsa_pitched_ptr_t to_layout = { to.buffer, 256, 256 * 20 };
	hsa_pitched_ptr_t from_layout = { from.buffer, 320, 320 * 17 };
	hsa_signal_t gate = gpu_signal(gpu, 1), done = gpu_signal(gpu, 1);

	assert_success(hsa_amd_memory_async_copy_rect(&to_layout, &box.to_offset, &from_layout,
						      &box.from_offset, &box.range, gpu->agent,
						      direction, 1, &gate, done));
	assert_stays_at(done, 1);
	hsa_signal_store_screlease(gate, 0);
	wait_for(done, 0);
	for (size_t z = 0; z < box.range.z; z++) {
		for (size_t y = 0; y < box.range.y; y++)
			memcpy(row_of(to_layout, to.model, box.to_offset, y, z),
			       row_of(from_layout, from.model, box.from_offset, y, z), box.range.x);
	}
	assert_matches_model(gpu, to, BUFFER_BYTES);
}

static void a_box_is_copied_between_different_pitches(void **state)
{
	const struct box boxes[] = {
		{ { 0, 0, 0 }, { 0, 0, 0 }, { 256, 17, 1 } },
		{ { 16, 3, 1 }, { 32, 1, 2 }, { 96, 9, 4 } },
		{ { 5, 2, 3 }, { 2, 7, 0 }, { 37, 5, 3 } },
	};

	for (int direction = hsaHostToDevice; direction <= hsaDeviceToDevice; direction++) {
		for (size_t i = 0; i < COUNT_OF(boxes); i++)
			check_box(*state, direction, boxes[i]);
	}
}

static void a_copys_timestamps_are_in_the_system_clock(void **state)
{
	struct gpu *gpu = *state;

	assert_success(hsa_amd_profiling_async_copy_enable(true));
	for (int direction = 1; direction < 4; direction++) {
		struct side to = make_side(gpu, direction & 1, BUFFER_BYTES);
		struct side from = make_side(gpu, direction & 2, BUFFER_BYTES);
		hsa_signal_t done = gpu_signal(gpu, 1);
		hsa_amd_profiling_async_copy_time_t time;
		uint64_t before = system_ticks();

		start_copy(to, 0, from, 0, BUFFER_BYTES, done);
		wait_for(done, 0);
		assert_success(hsa_amd_profiling_get_async_copy_time(done, &time));
		assert_happened_since(before, time.start, time.end);
	}
	assert_success(hsa_amd_profiling_async_copy_enable(false));
}

static void copies_check_their_arguments(void **state)
{
	struct gpu *gpu = *state;
	hsa_agent_t agent = gpu->agent, cpu = gpu->cpu;
	void *to = gpu_allocate(gpu, gpu->vram, 4096), *from = gpu_host_buffer(gpu, 4096);
	hsa_signal_t done = gpu_signal(gpu, 1);

	assert_error(hsa_amd_memory_async_copy(NULL, agent, from, cpu, 4, 0, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_async_copy(to, agent, NULL, cpu, 4, 0, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_async_copy(to, agent, from, cpu, 4, 1, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_async_copy(to, NO_AGENT, from, cpu, 4, 0, NULL, done),
		     INVALID_AGENT);
	assert_error(hsa_amd_memory_async_copy(to, agent, from, NO_AGENT, 4, 0, NULL, done),
		     INVALID_AGENT);
	assert_int_not_equal(hsa_amd_memory_async_copy(to, agent, from, cpu, 4, 0, NULL, NO_SIGNAL),
			     HSA_STATUS_SUCCESS);
	assert_error(hsa_amd_profiling_get_async_copy_time(done, NULL), INVALID_ARGUMENT);

	const hsa_pitched_ptr_t target = { to, 64, 1024 }, source = { from, 64, 1024 },
				odd = { from, 63, 1024 };
	const hsa_dim3_t origin = { 0, 0, 0 }, range = { 8, 2, 1 }, too_wide = { 68, 2, 1 };

	assert_error(hsa_amd_memory_async_copy_rect(NULL, &origin, &source, &origin, &range, agent,
						    hsaHostToDevice, 0, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_async_copy_rect(&target, &origin, &odd, &origin, &range, agent,
						    hsaHostToDevice, 0, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_async_copy_rect(&target, &origin, &source, &origin, &too_wide,
						    agent, hsaHostToDevice, 0, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_async_copy_rect(&target, &origin, &source, &origin, &range,
						    agent, hsaHostToHost, 0, NULL, done),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_async_copy_rect(&target, &origin, &source, &origin, &range, cpu,
						    hsaHostToDevice, 0, NULL, done),
		     INVALID_AGENT);
	assert_stays_at(done, 1);
}

int copy_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(copies_of_any_size_and_alignment_go_in_every_direction),
		gpu_test(a_copy_may_be_longer_than_one_packet),
		gpu_test(the_gpu_may_be_named_for_a_host_buffer),
		gpu_test(a_copy_waits_for_every_dependency),
		gpu_test(copies_and_kernels_chain_without_the_host),
		gpu_test(copies_that_share_a_signal_are_all_counted),
		gpu_test(a_copy_runs_on_each_engine_that_is_offered),
		gpu_test(a_box_is_copied_between_different_pitches),
		gpu_test(a_copys_timestamps_are_in_the_system_clock),
		gpu_test(copies_check_their_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
