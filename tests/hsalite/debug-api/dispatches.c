/* The events of dispatches, from launch.h and from packets that have no signal, as HIP's have. */
#include "hsalite/debug-api/rig.h"

#include <poll.h>
#include <sched.h>
#include <string.h>

#define SMALL_RING 64

static hsalite_debug_event next_dispatch(hsalite_debug_event_kind kind, const char *kernel)
{
	hsalite_debug_event event = next_event();

	assert_int_equal(event.kind, kind);
	assert_int_equal(event.kernel_entry, address_of(kernel, ""));
	assert_int_equal(event.gpu.handle, hsalite_gpu_agent(gpu).handle);
	return event;
}

static void a_program_that_does_not_ask_gets_none(void **state)
{
	(void)state;
	launch_groups("exchange", 1, NOBODY);
	finish();
	assert_ok(hsalite_debug_follow_dispatches(session, true));
	assert_no_event();
	assert_ok(hsalite_debug_follow_dispatches(session, false));
	launch_groups("exchange", 1, NOBODY);
	finish();
}

static void start_and_end_carry_the_packet_and_enclose_the_stops(void **state)
{
	hsa_queue_t *queue;

	(void)state;
	assert_ok(hsalite_gpu_queue(gpu, &queue));
	assert_ok(hsalite_debug_follow_dispatches(session, true));

	uint64_t index = hsa_queue_load_write_index_relaxed(queue);
	unsigned *out = launch_groups("exchange", 1, 0);
	hsalite_debug_event start = next_dispatch(HSALITE_EVENT_DISPATCH_STARTED, "exchange");
	hsalite_debug_wave wave = next_stop(HSALITE_STOP_TRAP);
	uint64_t arguments = (uintptr_t)start.packet.kernarg_address;

	assert_ptr_equal(start.queue, queue);
	assert_int_equal(start.dispatch, index);
	assert_int_equal(start.packet.grid_size_x, EXCHANGE_BLOCK);
	assert_int_equal(read_word(HSALITE_SPACE_GLOBAL, 0, 0, arguments),
			 (uint32_t)(uintptr_t)out);
	assert_int_equal(wave.dispatch, index);
	assert_memory_equal(&wave.packet, &start.packet, sizeof(wave.packet));
	assert_no_event();
	assert_ok(hsalite_debug_resume(session));

	hsalite_debug_event end = next_dispatch(HSALITE_EVENT_DISPATCH_ENDED, "exchange");

	assert_int_equal(end.dispatch, index);
	assert_memory_equal(&end.packet, &start.packet, sizeof(end.packet));
	finish();
	assert_exchanged(out, 1);
}

static void a_launch_starts_only_after_the_one_before_has_ended(void **state)
{
	struct pollfd events = { hsalite_debug_descriptor(session), POLLIN, 0 };

	(void)state;
	assert_ok(hsalite_debug_follow_dispatches(session, true));

	struct gate *gate = start_spinning(gpu, module);

	launch_groups("exchange", 1, NOBODY);
	next_dispatch(HSALITE_EVENT_DISPATCH_STARTED, "spin");
	assert_int_equal(poll(&events, 1, A_MOMENT_NS / 1000000), 0);
	open_gate(gate);
	/* Nothing is called meanwhile, so the session has to notice by itself. */
	assert_int_equal(poll(&events, 1, EVENT_PATIENCE_NS / 1000000), 1);
	next_dispatch(HSALITE_EVENT_DISPATCH_ENDED, "spin");
	next_dispatch(HSALITE_EVENT_DISPATCH_STARTED, "exchange");
	next_dispatch(HSALITE_EVENT_DISPATCH_ENDED, "exchange");
	finish();
}

static void submit_packet(hsa_queue_t *queue, hsa_kernel_dispatch_packet_t packet)
{
	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
	hsa_kernel_dispatch_packet_t *slot = queue->base_address;

	slot += index % queue->size;
	while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size)
		sched_yield();
	memcpy(&slot->setup, &packet.setup, sizeof(packet) - sizeof(packet.header));
	__atomic_store_n(&slot->header, packet.header, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, (int64_t)index);
}

static void packets_without_signals_all_start_and_end_though_the_ring_wraps(void **state)
{
	const unsigned count = SMALL_RING + 6;
	unsigned **argument = host_memory(gpu, 256), *counter = device_word(gpu), total = 0;
	hsa_queue_t *queue;

	(void)state;
	assert_ok(hsalite_debug_follow_dispatches(session, true));
	launch_one(module, "count_up", counter);

	hsa_kernel_dispatch_packet_t packet =
		next_dispatch(HSALITE_EVENT_DISPATCH_STARTED, "count_up").packet;

	next_dispatch(HSALITE_EVENT_DISPATCH_ENDED, "count_up");
	assert_ok(hsa_memory_copy(counter, &total, sizeof(total)));
	assert_ok(hsa_queue_create(hsalite_gpu_agent(gpu), SMALL_RING, HSA_QUEUE_TYPE_SINGLE, NULL,
				   NULL, UINT32_MAX, UINT32_MAX, &queue));
	*argument = counter;
	packet.kernarg_address = argument;
	packet.completion_signal.handle = 0;
	for (unsigned i = 0; i < count; i++)
		submit_packet(queue, packet);
	for (unsigned i = 0; i < count; i++) {
		assert_int_equal(next_dispatch(HSALITE_EVENT_DISPATCH_STARTED, "count_up").dispatch,
				 i);
		assert_int_equal(next_dispatch(HSALITE_EVENT_DISPATCH_ENDED, "count_up").dispatch,
				 i);
	}
	assert_ok(hsa_memory_copy(&total, counter, sizeof(total)));
	assert_int_equal(total, count);
	assert_ok(hsa_queue_destroy(queue));
	finish();
}

static void a_dispatch_that_fails_has_no_end(void **state)
{
	(void)state;
	assert_ok(hsalite_debug_follow_dispatches(session, true));
	launch_one(module, "give_up", NULL);
	next_dispatch(HSALITE_EVENT_DISPATCH_STARTED, "give_up");
	next_stop(HSALITE_STOP_ABORT);
	assert_ok(hsalite_debug_resume(session));
	assert_status(hsalite_wait(gpu, EVENT_PATIENCE_NS), HSA_STATUS_ERROR_EXCEPTION);
	assert_no_event();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		DEBUG_TEST(a_program_that_does_not_ask_gets_none),
		DEBUG_TEST(start_and_end_carry_the_packet_and_enclose_the_stops),
		DEBUG_TEST(a_launch_starts_only_after_the_one_before_has_ended),
		DEBUG_TEST(packets_without_signals_all_start_and_end_though_the_ring_wraps),
		DEBUG_TEST(a_dispatch_that_fails_has_no_end),
	};

	return RUN_DEBUG_TESTS(tests);
}
