/* Queue creation, every index operation in every memory order, and soft queues. */
#include <hsa/amd_hsa_signal.h>
#include <pthread.h>
#include <string.h>

#include "hsa/api/core/groups.h"

static hsa_status_t create(hsa_agent_t agent, uint32_t size, uint32_t type, hsa_queue_t **queue)
{
	return hsa_queue_create(agent, size, type, NULL, NULL, UINT32_MAX, UINT32_MAX, queue);
}

static void assert_empty(const hsa_queue_t *queue, uint32_t size, hsa_queue_type32_t type)
{
	const hsa_agent_dispatch_packet_t *ring = queue->base_address;

	assert_int_equal(queue->size, size);
	assert_int_equal(queue->type, type);
	assert_int_equal((uintptr_t)ring % sizeof(*ring), 0);
	assert_int_equal(hsa_queue_load_read_index_relaxed(queue), 0);
	assert_int_equal(hsa_queue_load_write_index_relaxed(queue), 0);
	for (uint32_t i = 0; i < size; i++)
		assert_int_equal(ring[i].header & 0xff, HSA_PACKET_TYPE_INVALID);
}

static void the_largest_queue_starts_empty_and_works(void **state)
{
	struct gpu *gpu = *state;
	uint64_t first_id = gpu->queue->id;
	uint32_t size;

	assert_success(hsa_agent_get_info(gpu->agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE, &size));
	assert_success(hsa_queue_destroy(gpu->queue));
	assert_success(create(gpu->agent, size, HSA_QUEUE_TYPE_MULTI, &gpu->queue));
	assert_empty(gpu->queue, size, HSA_QUEUE_TYPE_MULTI);
	assert_int_equal(gpu->queue->features, HSA_QUEUE_FEATURE_KERNEL_DISPATCH);
	assert_int_not_equal(gpu->queue->id, first_id);
	check_queue_works(gpu);
}

static void segment_size_hints_are_accepted(void **state)
{
	struct gpu *gpu = *state;
	uint32_t size = gpu->queue->size;

	assert_success(hsa_queue_destroy(gpu->queue));
	assert_success(hsa_queue_create(gpu->agent, size, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, 128,
					1024, &gpu->queue));
	const uint32_t *in = noise_words(gpu, 1);
	const uint32_t *out = run_map(
		gpu, find_kernel(gpu, gpu_load(gpu, "api-compute"), "small_scratch"), in, 1);
	uint32_t words[SMALL_SCRATCH_WORDS];

	assert_int_equal(*out, shuffle(words, SMALL_SCRATCH_WORDS, *in));
}

static void creation_checks_its_arguments(void **state)
{
	struct gpu *gpu = *state;
	hsa_queue_t *queue;

	assert_error(create(NO_AGENT, 64, HSA_QUEUE_TYPE_MULTI, &queue), INVALID_AGENT);
	assert_error(create(gpu->agent, 0, HSA_QUEUE_TYPE_MULTI, &queue), INVALID_ARGUMENT);
	assert_error(create(gpu->agent, 100, HSA_QUEUE_TYPE_MULTI, &queue), INVALID_ARGUMENT);
	assert_error(create(gpu->agent, 64, 9, &queue), INVALID_ARGUMENT);
	assert_error(create(gpu->agent, 64, HSA_QUEUE_TYPE_MULTI, NULL), INVALID_ARGUMENT);
	assert_int_not_equal(create(gpu->agent, 1U << 30, HSA_QUEUE_TYPE_MULTI, &queue),
			     HSA_STATUS_SUCCESS);
	assert_int_not_equal(create(gpu->cpu, 64, HSA_QUEUE_TYPE_MULTI, &queue),
			     HSA_STATUS_SUCCESS);
	assert_error(hsa_queue_destroy(NULL), INVALID_ARGUMENT);
	assert_error(hsa_queue_inactivate(NULL), INVALID_ARGUMENT);
}

static void an_inactive_queue_runs_nothing_more(void **state)
{
	struct gpu *gpu = *state;
	hsa_barrier_and_packet_t barrier = barrier_packet(gpu_signal(gpu, 1), gpu_signal(gpu, 1));

	submit(gpu->queue, &barrier);
	assert_success(hsa_queue_inactivate(gpu->queue));
	hsa_signal_store_screlease(barrier.dep_signal[0], 0);
	assert_stays_at(barrier.completion_signal, 1);
}

/* HIP reads the block, and IREE submits through it without the API. */
static void a_program_can_submit_through_amd_queue_t(void **state)
{
	struct gpu *gpu = *state;
	amd_queue_t *block = (amd_queue_t *)gpu->queue;
	const amd_signal_t *doorbell = (const amd_signal_t *)gpu->queue->doorbell_signal.handle;
	hsa_barrier_and_packet_t *slot = gpu->queue->base_address;
	hsa_barrier_and_packet_t barrier = barrier_packet(NO_SIGNAL, gpu_signal(gpu, 1));

	assert_int_equal(doorbell->kind, AMD_SIGNAL_KIND_DOORBELL);
	assert_ptr_equal(doorbell->queue_ptr, block);
	assert_int_not_equal(block->group_segment_aperture_base_hi, 0);
	assert_int_not_equal(block->private_segment_aperture_base_hi, 0);

	assert_int_equal(__atomic_fetch_add(&block->write_dispatch_id, 1, __ATOMIC_RELAXED), 0);
	memcpy(slot->dep_signal, barrier.dep_signal, sizeof(barrier.dep_signal));
	slot->reserved1 = 0;
	slot->reserved2 = 0;
	slot->completion_signal = barrier.completion_signal;
	__atomic_store_n((uint32_t *)slot, barrier.header, __ATOMIC_RELEASE);
	__atomic_store_n(doorbell->hardware_doorbell_ptr, 0, __ATOMIC_SEQ_CST);
	wait_for(barrier.completion_signal, 0);
	assert_int_equal(hsa_queue_load_write_index_relaxed(gpu->queue), 1);
}

#define PACKETS_PER_PRODUCER 100

struct producer {
	pthread_t thread;
	hsa_queue_t *queue;
	hsa_kernel_dispatch_packet_t packet;
};

static void *produce(void *data)
{
	const struct producer *producer = data;

	for (int i = 0; i < PACKETS_PER_PRODUCER; i++)
		submit(producer->queue, &producer->packet);
	return NULL;
}

static void several_producers_share_a_queue(void **state)
{
	struct gpu *gpu = *state;
	uint32_t *word = noise_words(gpu, 1);
	uint32_t expected = next_step(*word);
	hsa_kernel_dispatch_packet_t packet = map_packet(gpu, load_step(gpu), word, word, 1);
	struct producer producers[3];

	for (size_t i = 0; i < COUNT_OF(producers); i++) {
		producers[i] = (struct producer){ .queue = gpu->queue, .packet = packet };
		assert_int_equal(pthread_create(&producers[i].thread, NULL, produce, &producers[i]),
				 0);
	}
	for (size_t i = 0; i < COUNT_OF(producers); i++)
		assert_int_equal(pthread_join(producers[i].thread, NULL), 0);
	gpu_run(gpu, packet);
	for (size_t i = 0; i < COUNT_OF(producers) * PACKETS_PER_PRODUCER; i++)
		expected = next_step(expected);
	assert_int_equal(*word, expected);
}

static hsa_queue_t *soft_queue(struct gpu *gpu, uint32_t size)
{
	hsa_signal_t doorbell = gpu_signal(gpu, -1);
	hsa_queue_t *queue;

	assert_success(hsa_soft_queue_create(
		find_region(gpu->cpu, HSA_REGION_GLOBAL_FLAG_FINE_GRAINED), size,
		HSA_QUEUE_TYPE_SINGLE, HSA_QUEUE_FEATURE_AGENT_DISPATCH, doorbell, &queue));
	assert_int_equal(queue->doorbell_signal.handle, doorbell.handle);
	assert_int_equal(queue->features, HSA_QUEUE_FEATURE_AGENT_DISPATCH);
	assert_empty(queue, size, HSA_QUEUE_TYPE_SINGLE);
	return queue;
}

/* Leaves the index less than a smallest ring ahead, over slots that are all still invalid. */
static void check_write_index(const hsa_queue_t *queue)
{
	__typeof__(hsa_queue_add_write_index_relaxed) *const add[] =
		IN_EVERY_ORDER(hsa_queue_add_write_index);
	__typeof__(hsa_queue_cas_write_index_relaxed) *const cas[] =
		IN_EVERY_ORDER(hsa_queue_cas_write_index);
	uint64_t index = 0;

	hsa_queue_store_write_index_relaxed(queue, ++index);
	assert_int_equal(hsa_queue_load_write_index_relaxed(queue), index);
	hsa_queue_store_write_index_screlease(queue, ++index);
	assert_int_equal(hsa_queue_load_write_index_scacquire(queue), index);
	hsa_queue_store_write_index_release(queue, ++index);
	assert_int_equal(hsa_queue_load_write_index_acquire(queue), index);
	for (size_t order = 0; order < ORDER_COUNT; order++, index += 3) {
		assert_int_equal(add[order](queue, 2), index);
		assert_int_equal(cas[order](queue, index, 0), index + 2);
		assert_int_equal(cas[order](queue, index + 2, index + 3), index + 2);
	}
	assert_int_equal(hsa_queue_load_write_index_relaxed(queue), index);
	assert_int_equal(hsa_queue_load_read_index_scacquire(queue), 0);
}

static void the_write_index_works_in_every_order(void **state)
{
	struct gpu *gpu = *state;
	hsa_queue_t *soft = soft_queue(gpu, 64);

	check_write_index(gpu->queue);
	check_write_index(soft);
	assert_success(hsa_queue_destroy(soft));
}

static void a_soft_queues_read_index_works_in_every_order(void **state)
{
	const uint64_t large = 1ULL << 40;
	hsa_queue_t *queue = soft_queue(*state, 4);

	hsa_queue_store_read_index_relaxed(queue, large + 1);
	assert_int_equal(hsa_queue_load_read_index_relaxed(queue), large + 1);
	hsa_queue_store_read_index_screlease(queue, large + 2);
	assert_int_equal(hsa_queue_load_read_index_scacquire(queue), large + 2);
	hsa_queue_store_read_index_release(queue, large + 3);
	assert_int_equal(hsa_queue_load_read_index_acquire(queue), large + 3);
	assert_int_equal(hsa_queue_load_write_index_relaxed(queue), 0);
	assert_success(hsa_queue_destroy(queue));
}

static void a_program_consumes_its_own_soft_queue(void **state)
{
	hsa_queue_t *queue = soft_queue(*state, 4);
	const hsa_agent_dispatch_packet_t *ring = queue->base_address;
	hsa_signal_t doorbell = queue->doorbell_signal;

	for (uint16_t i = 0; i < 10; i++) {
		hsa_agent_dispatch_packet_t packet = { .header = packet_header(
							       HSA_PACKET_TYPE_AGENT_DISPATCH),
						       .type = i,
						       .arg = { 1000 + i } };

		submit(queue, &packet);
		wait_for(doorbell, i);
		assert_memory_equal(&ring[i % queue->size], &packet, sizeof(packet));
		hsa_queue_store_read_index_screlease(queue, i + 1);
	}
	assert_success(hsa_queue_destroy(queue));
	/* The doorbell stays the program's. */
	assert_int_equal(hsa_signal_load_relaxed(doorbell), 9);
}

static void soft_queue_creation_checks_its_arguments(void **state)
{
	const uint32_t type = HSA_QUEUE_TYPE_MULTI, features = HSA_QUEUE_FEATURE_AGENT_DISPATCH;
	struct gpu *gpu = *state;
	hsa_region_t region = find_region(gpu->cpu, HSA_REGION_GLOBAL_FLAG_FINE_GRAINED);
	hsa_signal_t doorbell = gpu_signal(gpu, 0);
	hsa_queue_t *queue;

	assert_error(hsa_soft_queue_create(region, 0, type, features, doorbell, &queue),
		     INVALID_ARGUMENT);
	assert_error(hsa_soft_queue_create(region, 6, type, features, doorbell, &queue),
		     INVALID_ARGUMENT);
	assert_error(hsa_soft_queue_create(region, 4, 9, features, doorbell, &queue),
		     INVALID_ARGUMENT);
	assert_error(hsa_soft_queue_create(region, 4, type, features, NO_SIGNAL, &queue),
		     INVALID_ARGUMENT);
	assert_error(hsa_soft_queue_create(region, 4, type, features, doorbell, NULL),
		     INVALID_ARGUMENT);
}

int queue_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(the_largest_queue_starts_empty_and_works),
		gpu_test(segment_size_hints_are_accepted),
		gpu_test(creation_checks_its_arguments),
		gpu_test(an_inactive_queue_runs_nothing_more),
		gpu_test(a_program_can_submit_through_amd_queue_t),
		gpu_test(several_producers_share_a_queue),
		gpu_test(the_write_index_works_in_every_order),
		gpu_test(a_soft_queues_read_index_works_in_every_order),
		gpu_test(a_program_consumes_its_own_soft_queue),
		gpu_test(soft_queue_creation_checks_its_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
