/* DBG_TRAP's checks, events and waits, with the results of Linux 6.12. */
#include "client/debug.h"

#include <pthread.h>

SCENARIO(debug_mode_checks)
{
	struct debug_call stranger = { .pid = INT32_MAX };
	struct runtime_info info;

	expect(try_call(DBG_TRAP, &stranger), ESRCH, "the error for no process");
	GIVES(-EINVAL, DEBUG(QUERY_EVENT, 0));
	GIVES(-EBADF, DEBUG(ENABLE, 0, 0, HALVES(&info), sizeof(info), INT32_MAX));
	GIVES(-EFAULT, DEBUG(ENABLE, 0, 0, HALVES(reserve(PAGE)), sizeof(info), self.kfd));
	expect(attach(0), 0, "the state without a runtime");
	GIVES(-EALREADY, DEBUG(ENABLE, 0, 0, HALVES(&info), sizeof(info), self.kfd));
	for (enum operation operation = SET_OVERRIDE; operation <= SET_FLAGS; operation++)
		GIVES(-EPERM, DEBUG(operation, 0));
	GIVES(-EINVAL, DEBUG(DEVICE_SNAPSHOT + 1, 0));
	GIVES(-EAGAIN, DEBUG(QUERY_EVENT, 0));
	GIVES(-ENODATA, DEBUG(QUERY_INFO, HALVES(&info), sizeof(info), 0, 48));
	GIVES(-EINVAL, DEBUG(QUERY_INFO, HALVES(&info), sizeof(info), 0, 47));
	GIVES(-EINVAL, DEBUG(QUEUE_SNAPSHOT, 0));
	GIVES(-EINVAL, DEBUG(DEVICE_SNAPSHOT, 0));
	GIVES(-ENODEV, DEBUG(SEND_RUNTIME_EVENT, HALVES(PAGE_FAULT), 0));
	GIVES(0, DEBUG(DISABLE, 0));
	GIVES(0, read(notifier[0], &info, 1));
	GIVES(-EINVAL, DEBUG(DISABLE, 0));
}

SCENARIO(enter_debug_mode)
{
	attach(0);
}

struct blocked_call {
	unsigned long request;
	void *args;
	pthread_t thread;
	bool returned;
};

static void *make_call(void *argument)
{
	struct blocked_call *call = argument;

	require(try_call(call->request, call->args), "the call that blocks");
	__atomic_store_n(&call->returned, true, __ATOMIC_RELEASE);
	return NULL;
}

static void expect_to_block(struct blocked_call *call)
{
	pthread_create(&call->thread, NULL, make_call, call);
	usleep(30000);
	expect(__atomic_load_n(&call->returned, __ATOMIC_ACQUIRE), false, "that the call returned");
}

SCENARIO(runtime_waits_for_the_debugger)
{
	attach(RUNTIME_CHANGED);
	for (int on = 1; on >= 0; on--) {
		struct runtime_enable args = { .r_debug = 0x1234, .mode = on ? 3 : 0 };
		struct blocked_call call = { .request = RUNTIME_ENABLE, .args = &args };
		struct runtime_info info = { 0 };

		expect_to_block(&call);
		while (DEBUG(QUERY_INFO, HALVES(&info), sizeof(info), 0, 48) == -ENODATA)
			usleep(1000);
		expect(info.r_debug, on ? 0x1234 : 0, "r_debug");
		expect(info.state, on, "the runtime's state");
		expect_event(RUNTIME_CHANGED, 0, 0);
		GIVES(0, DEBUG(SEND_RUNTIME_EVENT, HALVES(RUNTIME_CHANGED)));
		pthread_join(call.thread, NULL);
	}
	/* A lone thread answers in advance. */
	GIVES(0, DEBUG(SEND_RUNTIME_EVENT, HALVES(RUNTIME_CHANGED)));
	enable_runtime();
}

SCENARIO(destruction_waits_for_resumption)
{
	struct queue queue = debugged_queue(QUEUE_DELETED);
	struct kfd_ioctl_destroy_queue_args args = { queue.args.queue_id, 0 };
	struct blocked_call call = { .request = AMDKFD_IOC_DESTROY_QUEUE, .args = &args };

	suspend(&queue);
	expect_to_block(&call);
	resume(&queue);
	pthread_join(call.thread, NULL);
	expect_event(QUEUE_DELETED, GPU0->id, 0);
}

SCENARIO(new_queue_is_not_suspended)
{
	struct queue old = debugged_queue(0), queue = new_queue(GPU0);
	uint32_t ids[3] = { old.args.queue_id, queue.args.queue_id, 77 };
	uint64_t entries[2][9] = { 0 }; /* longer than the driver's */

	GIVES(1, DEBUG(SUSPEND, HALVES(QUEUE_NEW), HALVES(ids), 3));
	expect(ids[0] >> 31 | ids[1] >> 31 << 1 | ids[2] >> 31 << 2, 6, "the invalid ids");
	GIVES(0, DEBUG(QUEUE_SNAPSHOT, HALVES(QUEUE_NEW), HALVES(entries), 1, sizeof(*entries)));
	expect(answer[4], 2, "the number of queues");
	expect(answer[5], 64, "an entry's size");
	expect(entries[0][0], QUEUE_NEW, "the newest queue's exceptions");
	expect(entries[0][1], queue.args.ring_base_address, "its ring");
	expect(entries[0][4], queue.args.ctx_save_restore_address, "its save area");
	expect(entries[0][6], PAGE | 2ULL << 32, "its size and type");
	expect(entries[1][1], 0, "the entry that had no room");
	suspend(&queue);
	GIVES(0, DEBUG(DISABLE, 0));
	prove_queue_works(&old);
	prove_queue_works(&queue);
}

SCENARIO(device_snapshot)
{
	static const struct {
		unsigned dword;
		const char *key;
	} fields[] = { { 15, "location_id" },
		       { 16, "vendor_id" },
		       { 17, "device_id" },
		       { 21, "fw_version" },
		       { 22, "gfx_target_version" },
		       { 23, "simd_count" },
		       { 24, "max_waves_per_simd" },
		       { 26, "simd_arrays_per_engine" },
		       { 27, "num_xcc" },
		       { 28, "capability" },
		       { 29, "debug_prop" } };
	uint32_t entries[16][30] = { 0 };

	attach(0);
	GIVES(0, DEBUG(DEVICE_SNAPSHOT, 0, 0, HALVES(entries), 16, sizeof(*entries)));
	expect(answer[4], self.gpu_count, "the number of GPUs");
	for (unsigned i = 0; i < self.gpu_count; i++) {
		expect(entries[i][14], self.gpus[i].id, "gpu_id");
		for (size_t f = 0; f < sizeof(fields) / sizeof(*fields); f++)
			expect(entries[i][fields[f].dword],
			       node_property(self.gpus[i].node, "properties", fields[f].key),
			       fields[f].key);
	}
}

SCENARIO(debugger_hides_an_exception)
{
	struct queue queue = debugged_queue(BAD_GROUP_SIZE);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", queue.result, 7);
	struct save_header *header = queue.save_area.at;
	uint64_t error_word = 0;

	header->error_word = (uintptr_t)&error_word;
	header->error_event = new_event();
	packet.workgroup_size_x = packet.grid_size_x = 2048;
	submit(&queue, &packet);
	expect_event(BAD_GROUP_SIZE, GPU0->id, queue.args.queue_id);
	expect(error_word, 0, "what the runtime is told");
	GIVES(-EAGAIN, DEBUG(QUERY_EVENT, 0));
	GIVES(0, DEBUG(SEND_RUNTIME_EVENT, HALVES(BAD_GROUP_SIZE), GPU0->id, queue.args.queue_id));
	expect(error_word, BAD_GROUP_SIZE, "what is forwarded");
	expect(wait_event(header->error_event, NULL, 0), KFD_IOC_WAIT_RESULT_COMPLETE, "the wait");
}

SCENARIO(late_subscriber_is_told)
{
	struct queue queue;

	debugged_queue(0);
	queue = new_queue(GPU0);
	GIVES(-EAGAIN, DEBUG(QUERY_EVENT, 0));
	GIVES(0, DEBUG(SET_EXCEPTIONS, HALVES(QUEUE_NEW)));
	expect_event(QUEUE_NEW, GPU0->id, queue.args.queue_id);
}

SCENARIO(debugger_holds_off_an_eviction)
{
	struct queue queue = debugged_queue(PAGE_FAULT), other = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(&queue, "store_and_linger.kd", (void *)0x7000010, 7);
	size_t dwords;

	submit(&queue, &packet);
	expect_event(PAGE_FAULT, GPU0->id, 0);
	prove_queue_works(&other);
	expect(get_wave_state(&queue), EINVAL, "the error for a queue that runs");
	GIVES(0, DEBUG(SEND_RUNTIME_EVENT, HALVES(PAGE_FAULT), GPU0->id));
	require(get_wave_state(&queue), "GET_QUEUE_WAVE_STATE");
	expect(saved_wave(&queue, &dwords) != NULL, true, "that the wave is saved");
	check_for_faults();
}

/* The driver's kfd_dbg_has_cwsr_workaround. A gfx1103 with 4 units is of a later design. */
static bool has_traps_off(void)
{
	return GPU0->version / 100 == 1100 && GPU0->units > 4;
}

SCENARIO(gfx11_debugs_no_masked_or_cooperative_queue)
{
	uint32_t mask = 3;
	struct queue queue = debugged_queue(0);
	struct kfd_ioctl_set_cu_mask_args masking = { queue.args.queue_id, 32, (uintptr_t)&mask };
	struct kfd_ioctl_alloc_queue_gws_args gws = { queue.args.queue_id, 1, 0, 0 };
	bool refuses = has_traps_off();

	expect(try_call(AMDKFD_IOC_SET_CU_MASK, &masking), refuses ? EBUSY : 0, "SET_CU_MASK");
	expect(try_call(AMDKFD_IOC_ALLOC_QUEUE_GWS, &gws), refuses ? EBUSY : 0, "ALLOC_QUEUE_GWS");
	GIVES(0, DEBUG(DISABLE, 0));
	CALL(SET_CU_MASK, &masking);
	expect(attach(0), refuses ? 2 : 1, "the runtime's state");
	GIVES(refuses ? -EPERM : 0, DEBUG(SET_LAUNCH_MODE, 0));
	GIVES(0, DEBUG(DISABLE, 0));
	if (refuses)
		CALL(ALLOC_QUEUE_GWS, &gws);
	GIVES(refuses ? -EBUSY : 0, DEBUG(ENABLE, 0, 0, 0, 0, 0, self.kfd));
}

SCENARIO(what_each_gpu_lets_a_debugger_ask)
{
	bool shared = GPU0->version < 90010 || GPU0->version / 10000 == 10;
	bool is_gfx942 = GPU0->version == 90402, is_gfx12 = GPU0->version >= 120000;
	uint32_t others = has_traps_off() ? 0x1ff : 0xc00001ff;

	debugged_queue(0);
	GIVES(0, DEBUG(SET_OVERRIDE, 0, 0x80, 0x80));
	expect(answer[2], shared ? 0x80 : others, "the traps that can be overridden");
	GIVES(shared ? -EINVAL : 0, DEBUG(SET_OVERRIDE, 1, 0, 0));
	GIVES(shared ? -EACCES : 0, DEBUG(SET_OVERRIDE, 0, 1, 1));
	expect(answer[1], shared ? 1 : 0x80, "the traps from before");
	GIVES(-EINVAL, DEBUG(SET_LAUNCH_MODE, 2));
	GIVES(is_gfx942 ? 0 : -EACCES, DEBUG(SET_FLAGS, 1));
	GIVES(is_gfx12 ? 0 : -EACCES, DEBUG(SET_FLAGS, 2));
	expect(answer[0], is_gfx942, "the flags from before");
	for (unsigned id = 0; id < 4; id++) {
		GIVES(0, DEBUG(SET_WATCH, 0, 0, 0, 0, GPU0->id));
		expect(answer[5], id, "the watch's id");
	}
	GIVES(-ENOMEM, DEBUG(SET_WATCH, 0, 0, 0, 0, GPU0->id));
	GIVES(-ENODEV, DEBUG(SET_WATCH, 0));
	GIVES(0, DEBUG(CLEAR_WATCH, GPU0->id, 2));
	GIVES(-EINVAL, DEBUG(CLEAR_WATCH, GPU0->id, 2));
	GIVES(-EINVAL, DEBUG(CLEAR_WATCH, GPU0->id, 4));
}

SCENARIO(hostile_debug_arguments)
{
	struct queue queue = debugged_queue(UINT64_MAX);
	const uint32_t values[] = { 0, 0, 1, 3, 33, 48, 64, 1025, GPU0->id, UINT32_MAX };
	unsigned seed = 1;

	for (unsigned round = 0; round < 20000; round++) {
		uint32_t words[6];

		for (unsigned i = 0; i < 6; i++)
			words[i] = values[rand_r(&seed) % (sizeof(values) / sizeof(*values))];
		/* Forwarding a page fault would rightly stop the queue. */
		debug_call(SET_EXCEPTIONS + round % 13, words);
	}
	GIVES(0, DEBUG(DISABLE, 0));
	prove_queue_works(&queue);
}
