/* A process that has used up its queues. */
#include "hsalite/launch/fixture.h"

/* The driver's limit counts SDMA queues too, so the copy has to find another way. */
static void a_copy_works_when_the_driver_has_no_queue_left(void **state)
{
	hsa_agent_t agent = hsalite_gpu_agent(*state);
	unsigned *host = host_memory(*state, sizeof(*host)), back = 0, queues = 0;
	hsa_signal_t done;
	hsa_queue_t *queue;
	void *device;

	*host = 1234;
	assert_ok(hsalite_allocate(*state, HSALITE_MEMORY_DEVICE, sizeof(*host), &device));
	assert_ok(hsa_memory_copy(device, &back, sizeof(back)));
	while (queues < 1000 &&
	       !hsa_queue_create(agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue))
		queues++;
	assert_message("Destroy some queues");

	assert_ok(hsa_signal_create(1, 0, NULL, &done));
	assert_ok(hsa_amd_memory_async_copy(device, agent, host, agent, sizeof(*host), 0, NULL,
					    done));
	assert_int_equal(hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, PATIENCE_NS,
						   HSA_WAIT_STATE_BLOCKED),
			 0);
	assert_ok(hsa_memory_copy(&back, device, sizeof(back)));
	assert_int_equal(back, 1234);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		GPU_TEST(a_copy_works_when_the_driver_has_no_queue_left),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
