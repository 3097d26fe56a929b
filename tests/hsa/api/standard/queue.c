/* Packets run in order, barriers hold them back, and an error stops one queue but not the rest. */
#include <string.h>

#include "hsa/api/standard/groups.h"

static void the_ring_wraps_around(void **state)
{
	struct gpu *gpu = *state;
	const uint32_t steps = 4 * gpu->queue->size + 5;
	uint32_t *word = noise_words(gpu, 1);
	uint32_t expected = *word;
	hsa_kernel_dispatch_packet_t packet = map_packet(gpu, load_step(gpu), word, word, 1);

	for (uint32_t i = 0; i < steps; i++)
		expected = next_step(expected);
	for (uint32_t i = 1; i < steps; i++)
		submit(gpu->queue, &packet);
	gpu_run(gpu, packet);
	assert_int_equal(*word, expected);
	assert_int_equal(hsa_queue_load_write_index_relaxed(gpu->queue), steps);
}

static void barrier_and_waits_for_all_five_signals(void **state)
{
	struct gpu *gpu = *state;
	const uint32_t *in = noise_words(gpu, 1);
	uint32_t *out = gpu_host_buffer(gpu, sizeof(*out));
	hsa_kernel_dispatch_packet_t next = map_packet(gpu, load_step(gpu), out, in, 1);
	hsa_barrier_and_packet_t barrier = barrier_packet(NO_SIGNAL, gpu_signal(gpu, 1));

	for (size_t i = 0; i < COUNT_OF(barrier.dep_signal); i++)
		barrier.dep_signal[i] = gpu_signal(gpu, 1);
	/* A barrier packet holds back even a packet without the barrier bit. */
	next.header &= ~(1 << HSA_PACKET_HEADER_BARRIER);
	next.completion_signal = gpu_signal(gpu, 1);
	submit(gpu->queue, &barrier);
	submit(gpu->queue, &next);
	for (size_t i = 0; i < COUNT_OF(barrier.dep_signal); i++) {
		assert_stays_at(next.completion_signal, 1);
		hsa_signal_store_screlease(barrier.dep_signal[i], 0);
	}
	wait_for(barrier.completion_signal, 0);
	wait_for(next.completion_signal, 0);
	assert_stepped(out, in, 1);
}

static void barrier_or_waits_for_any_signal_and_ignores_null_ones(void **state)
{
	struct gpu *gpu = *state;
	hsa_barrier_or_packet_t barrier = {
		.header = packet_header(HSA_PACKET_TYPE_BARRIER_OR),
		.dep_signal = { [1] = gpu_signal(gpu, 1), [3] = gpu_signal(gpu, 1) },
		.completion_signal = gpu_signal(gpu, 1),
	};

	submit(gpu->queue, &barrier);
	assert_stays_at(barrier.completion_signal, 1);
	hsa_signal_store_screlease(barrier.dep_signal[3], 0);
	wait_for(barrier.completion_signal, 0);
}

struct watched_queue {
	hsa_queue_t *queue;
	hsa_signal_t reports;
	hsa_status_t status;
	hsa_queue_t *source;
};

static void record_error(hsa_status_t status, hsa_queue_t *source, void *data)
{
	struct watched_queue *watched = data;

	watched->status = status;
	watched->source = source;
	hsa_signal_add_screlease(watched->reports, 1);
}

static void open_watched(struct gpu *gpu, struct watched_queue *watched)
{
	*watched = (struct watched_queue){ .reports = gpu_signal(gpu, 0) };
	assert_success(hsa_queue_create(gpu->agent, gpu->queue->size, HSA_QUEUE_TYPE_SINGLE,
					record_error, watched, UINT32_MAX, UINT32_MAX,
					&watched->queue));
}

/* The consumer, on a new queue, is submitted first and waits for the producer on the GPU's own. */
static void check_two_queues(struct gpu *gpu, struct kernel step)
{
	static struct watched_queue other;
	uint32_t *words = noise_words(gpu, 3);
	hsa_kernel_dispatch_packet_t producer = map_packet(gpu, step, &words[1], &words[0], 1);
	hsa_kernel_dispatch_packet_t consumer = map_packet(gpu, step, &words[2], &words[1], 1);

	producer.completion_signal = gpu_signal(gpu, 1);
	consumer.completion_signal = gpu_signal(gpu, 1);
	hsa_barrier_and_packet_t barrier = barrier_packet(producer.completion_signal, NO_SIGNAL);

	open_watched(gpu, &other);
	submit(other.queue, &barrier);
	submit(other.queue, &consumer);
	submit(gpu->queue, &producer);
	wait_for(consumer.completion_signal, 0);
	assert_stepped(&words[1], &words[0], 2);
	assert_int_equal(hsa_signal_load_scacquire(other.reports), 0);
	assert_success(hsa_queue_destroy(other.queue));
}

static void one_queue_waits_for_another(void **state)
{
	check_two_queues(*state, load_step(*state));
}

#define NOT_REPORTED HSA_STATUS_SUCCESS

/* Afterwards a new queue works, and so does the one that was there all along. */
static void check_error(struct gpu *gpu, hsa_kernel_dispatch_packet_t packet, hsa_status_t status)
{
	static struct watched_queue watched;

	if (in_profile("hardware"))
		skip_because("a real GPU may need a reset after a queue error");
	open_watched(gpu, &watched);
	packet.completion_signal = gpu_signal(gpu, 1);
	submit(watched.queue, &packet);
	if (status != NOT_REPORTED) {
		wait_for(watched.reports, 1);
		assert_status(watched.status, status);
		assert_ptr_equal(watched.source, watched.queue);
	}
	assert_stays_at(watched.reports, status != NOT_REPORTED);
	assert_int_equal(hsa_signal_load_scacquire(packet.completion_signal), 1);
	assert_success(hsa_queue_destroy(watched.queue));
	check_two_queues(gpu, load_step(gpu));
}

static hsa_kernel_dispatch_packet_t sound_packet(struct gpu *gpu)
{
	return map_packet(gpu, load_step(gpu), noise_words(gpu, 1), noise_words(gpu, 1), 1);
}

static void a_trap_stops_its_queue_and_reaches_the_callback(void **state)
{
	struct gpu *gpu = *state;
	struct kernel trap = find_kernel(gpu, gpu_load(gpu, "api-small"), "trap");

	if (in_profile("linux-6.1") && strstr("gfx942 gfx1201", gpu->name))
		skip_on_rocr(
			"ROCr installs no handler there, so the wave runs past the kernel's end");
	if (in_profile("linux-6.1") && strcmp(gpu->name, "gfx1030") == 0)
		skip_on_rocr("ROCr's handler there halts the wave, and sets no signal");
	check_error(gpu, gpu_dispatch_packet(gpu, trap, NULL, 0, 1, 1),
		    traps_are_reported() ? HSA_STATUS_ERROR_EXCEPTION : NOT_REPORTED);
}

static void an_unknown_packet_type_reaches_the_callback(void **state)
{
	hsa_kernel_dispatch_packet_t packet = sound_packet(*state);

	packet.header = packet_header(HSA_PACKET_TYPE_BARRIER_OR + 1);
	check_error(*state, packet, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
}

static void a_grid_without_dimensions_reaches_the_callback(void **state)
{
	hsa_kernel_dispatch_packet_t packet = sound_packet(*state);

	packet.setup = 0;
	check_error(*state, packet, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
}

static void too_much_lds_reaches_the_callback(void **state)
{
	hsa_kernel_dispatch_packet_t packet = sound_packet(*state);

	packet.group_segment_size = 1 << 20;
	check_error(*state, packet, HSA_STATUS_ERROR_INVALID_ALLOCATION);
}

static void a_null_kernel_reaches_the_callback(void **state)
{
	hsa_kernel_dispatch_packet_t packet = sound_packet(*state);

	packet.kernel_object = 0;
	check_error(*state, packet, HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
}

int queue_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(the_ring_wraps_around),
		gpu_test(barrier_and_waits_for_all_five_signals),
		gpu_test(barrier_or_waits_for_any_signal_and_ignores_null_ones),
		gpu_test(one_queue_waits_for_another),
		gpu_test(a_trap_stops_its_queue_and_reaches_the_callback),
		gpu_test(an_unknown_packet_type_reaches_the_callback),
		gpu_test(a_grid_without_dimensions_reaches_the_callback),
		gpu_test(too_much_lds_reaches_the_callback),
		gpu_test(a_null_kernel_reaches_the_callback),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
