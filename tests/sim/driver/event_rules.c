/* Mistakes about events and waiting. */
#include "client/client.h"

#define COMPLETE KFD_IOC_WAIT_RESULT_COMPLETE

static void set(uint32_t event)
{
	CALL(SET_EVENT, (&(struct kfd_ioctl_set_event_args){ event, 0 }));
}

/* Two waiters have checked their condition. Then the event is set, and then they wait. */
static void wake_two(bool with_age)
{
	uint32_t event = new_event();
	uint64_t ages[2] = { 1, 1 };

	set(event);
	expect(wait_event(event, with_age ? &ages[0] : NULL, 50), COMPLETE, "the first wait");
	expect(wait_event(event, with_age ? &ages[1] : NULL, 50), COMPLETE, "the second wait");
	expect(ages[1], 2, "the age");
}

SCENARIO(second_waiter)
{
	wake_two(!wrong);
}

SCENARIO(event_age_assumed)
{
	struct kfd_ioctl_get_version_args version = { 0 };

	CALL(GET_VERSION, &version);
	if (wrong || version.minor_version >= 14)
		wake_two(true);
}

SCENARIO(interrupt_without_the_mailbox)
{
	struct queue queue = new_sdma_queue(GPU0);
	amd_signal_t *signal = new_signal(GPU0, FINE);

	if (!wrong)
		SDMA_WRITE(&queue, SDMA_FENCE(signal->event_mailbox_ptr, signal->event_id));
	SDMA_WRITE(&queue, 0x6, signal->event_id);
	sdma_finish(&queue);
	expect(wait_event(signal->event_id, NULL, wrong ? 100 : 20000), COMPLETE, "the wait");
}

SCENARIO(wakeup_as_completion)
{
	struct queue queue = new_queue(GPU0);
	hsa_barrier_and_packet_t packet = barrier_of(&queue);
	amd_signal_t *signal = (amd_signal_t *)packet.completion_signal.handle;

	for (unsigned i = 0; i < 64; i++) {
		__atomic_store_n(&signal->value, 1, __ATOMIC_RELAXED);
		submit(&queue, &packet);
		do
			wait_event(signal->event_id, NULL, 20000);
		while (!wrong && __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE));
		/* A packet that nothing has announced cannot have completed. */
		if (wrong && wait_event(signal->event_id, NULL, 5) == COMPLETE)
			give_up("a wake-up came with no packet under way");
	}
}

SCENARIO(an_event_for_every_signal)
{
	for (unsigned id = 1; id <= (wrong ? 4096 : 4095); id++)
		expect(new_event(), id, "the event's id");
}

SCENARIO(timeout_as_success)
{
	uint32_t result = wait_event(new_event(), NULL, 10);

	expect(result, wrong ? COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT,
	       "the result of a call that returned 0");
}
