/* hsa_amd_queue_create, which makes queues from descriptions. */
#include "hsa/api/extended/groups.h"

#define PACKETS 256
#define PACKET_BYTES 64
#define UNKNOWN_PACKET_TYPE 99

static const hsa_amd_queue_create_desc_t plain = { .version = HSA_AMD_QUEUE_CREATE_DESC_VERSION,
						   .queue_size_bytes = PACKETS * PACKET_BYTES,
						   .priority = HSA_AMD_QUEUE_PRIORITY_NORMAL };

static void check_and_destroy(struct gpu *gpu, hsa_queue_t *queue)
{
	hsa_barrier_and_packet_t barrier = barrier_packet(NO_SIGNAL, gpu_signal(gpu, 1));

	submit(queue, &barrier);
	wait_for(barrier.completion_signal, 0);
	assert_success(hsa_queue_destroy(queue));
}

static void each_queue_is_as_described(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_queue_create_desc_t wanted[] = { plain, plain, plain };
	uint32_t mask = 0xf, seen = 0;

	wanted[1].priority = HSA_AMD_QUEUE_PRIORITY_HIGH;
	wanted[1].engine.compute.cu_mask = &mask;
	wanted[1].engine.compute.cu_mask_count = 32;
	wanted[2].engine.compute.type = HSA_QUEUE_TYPE_COOPERATIVE;
	assert_success(hsa_amd_queue_create(gpu->agent, wanted, COUNT_OF(wanted)));
	assert_int_equal(wanted[0].queue->size, PACKETS);
	assert_success(hsa_amd_queue_cu_get_mask(wanted[1].queue, 32, &seen));
	assert_int_equal(seen, mask);
	assert_int_equal(wanted[2].queue->type, HSA_QUEUE_TYPE_COOPERATIVE);
	for (size_t i = 0; i < COUNT_OF(wanted); i++)
		check_and_destroy(gpu, wanted[i].queue);
}

static void store_status(hsa_status_t status, hsa_queue_t *source, void *signal)
{
	(void)source;
	hsa_signal_store_screlease(*(hsa_signal_t *)signal, status);
}

static void the_callback_hears_of_a_bad_packet(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_queue_create_desc_t wanted = plain;
	hsa_barrier_and_packet_t bad = { .header = packet_header(UNKNOWN_PACKET_TYPE) };
	hsa_signal_t heard = gpu_signal(gpu, 0);

	if (in_profile("hardware"))
		skip_because("A bad packet may reset a real GPU.");
	wanted.callback = store_status;
	wanted.callback_data = &heard;
	assert_success(hsa_amd_queue_create(gpu->agent, &wanted, 1));
	submit(wanted.queue, &bad);
	wait_for(heard, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
	assert_success(hsa_queue_destroy(wanted.queue));
}

static void all_are_tried_and_the_first_failure_is_returned(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_queue_create_desc_t wanted[] = { plain, plain, plain };

	wanted[0].engine_type = 1;
	wanted[0].queue = gpu->queue;
	wanted[1].version = 0;
	assert_error(hsa_amd_queue_create(gpu->agent, wanted, COUNT_OF(wanted)), NOT_SUPPORTED);
	assert_null(wanted[0].queue);
	assert_null(wanted[1].queue);
	check_and_destroy(gpu, wanted[2].queue);
}

static void bad_descriptions_are_refused(void **state)
{
	const struct gpu *gpu = *state;
	hsa_amd_queue_create_desc_t bad[9], good = plain;

	for (size_t i = 0; i < COUNT_OF(bad); i++)
		bad[i] = plain;
	bad[0].queue_size_bytes = 0;
	bad[1].queue_size_bytes = PACKET_BYTES / 2;
	bad[2].queue_size_bytes = 3 * PACKETS * PACKET_BYTES;
	bad[3].priority = 77;
	bad[4].engine.compute.type = 3;
	bad[5].engine.compute.cu_mask_count = 32;
	bad[6].reserved_header[2] = 1;
	bad[7].engine.compute.reserved[2] = 1;
	bad[8].reserved[19] = 1;
	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		assert_error(hsa_amd_queue_create(gpu->agent, &bad[i], 1), INVALID_ARGUMENT);
		assert_null(bad[i].queue);
	}
	assert_error(hsa_amd_queue_create(gpu->agent, &good, 0), INVALID_ARGUMENT);
	assert_error(hsa_amd_queue_create(gpu->agent, NULL, 1), INVALID_ARGUMENT);
	assert_error(hsa_amd_queue_create(NO_AGENT, &good, 1), INVALID_AGENT);
	assert_error(hsa_amd_queue_create(gpu->cpu, &good, 1), INVALID_QUEUE_CREATION);
}

int described_queue_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_queue_is_as_described),
		cmocka_unit_test(the_callback_hears_of_a_bad_packet),
		cmocka_unit_test(all_are_tried_and_the_first_failure_is_returned),
		cmocka_unit_test(bad_descriptions_are_refused),
	};

	/* ROCr 6.3.3 lacks the call. */
	return on_rocr() ? 0 : cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
