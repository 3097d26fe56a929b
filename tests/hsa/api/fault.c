/*
 * A kernel that stores to memory which is not mapped for its GPU. The driver then stops every queue
 * of the process on that GPU, so each process here faults once.
 */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "hsa/api/common.h"
#include "support/command.h"

#define PAGE_BYTES 4096

/* Returns the page that the kernel stores to. */
static uint32_t *start_fault(struct gpu *gpu, hsa_signal_t completion)
{
	uint32_t *page =
		mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(page, MAP_FAILED);
	hsa_kernel_dispatch_packet_t packet =
		map_packet(gpu, load_step(gpu), page + 5, noise_words(gpu, 1), 1);

	packet.completion_signal = completion;
	submit(gpu->queue, &packet);
	return page;
}

struct listener {
	hsa_status_t answer;
	hsa_signal_t calls;
	hsa_amd_event_t event;
};

static hsa_status_t record_event(const hsa_amd_event_t *event, void *data)
{
	struct listener *listener = data;

	listener->event = *event;
	hsa_signal_add_screlease(listener->calls, 1);
	return listener->answer;
}

static void every_handler_hears_of_a_fault_and_one_success_is_enough(void **state)
{
	static struct listener listeners[] = { { .answer = HSA_STATUS_SUCCESS },
					       { .answer = HSA_STATUS_ERROR } };
	struct gpu *gpu = gpu_open(0);
	hsa_signal_t completion = gpu_signal(gpu, 1);

	(void)state;
	for (size_t i = 0; i < COUNT_OF(listeners); i++) {
		listeners[i].calls = gpu_signal(gpu, 0);
		assert_success(hsa_amd_register_system_event_handler(record_event, &listeners[i]));
	}
	const uint32_t *page = start_fault(gpu, completion);

	for (size_t i = 0; i < COUNT_OF(listeners); i++) {
		const hsa_amd_event_t *event = &listeners[i].event;

		wait_for(listeners[i].calls, 1);
		assert_int_equal(event->event_type, HSA_AMD_GPU_MEMORY_FAULT_EVENT);
		assert_int_equal(event->memory_fault.agent.handle, gpu->agent.handle);
		assert_int_equal(event->memory_fault.virtual_address, (uintptr_t)page);
		assert_int_equal(event->memory_fault.fault_reason_mask,
				 HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT);
	}
	assert_stays_at(completion, 1);
	assert_int_equal(hsa_signal_load_relaxed(listeners[0].calls), 1);
	assert_int_equal(page[5], 0);
	/* ROCr never returns from destroying a queue that has faulted. */
	if (!on_rocr())
		gpu_close(gpu);
}

static void fault_without_a_handler(void **state)
{
	hsa_signal_t completion = gpu_signal(*state, 1);

	start_fault(*state, completion);
	wait_for(completion, 0);
}

static void a_fault_that_nobody_handles_is_reported_and_aborts(void **state)
{
	struct command_result child = RUN_COMMAND("/proc/self/exe", "--unhandled");

	(void)state;
	assert_exit_status(&child, 128 + SIGABRT);
	assert_contains(child.err, "fault");
	assert_contains(child.err, "0x");
	command_result_free(&child);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest in_child[] = { gpu_test(fault_without_a_handler) };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_on_the_requested_runtime),
		cmocka_unit_test(a_fault_that_nobody_handles_is_reported_and_aborts),
		cmocka_unit_test(every_handler_hears_of_a_fault_and_one_success_is_enough),
	};

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (argc > 1 && strcmp(argv[1], "--unhandled") == 0)
		return cmocka_run_group_tests(in_child, NULL, NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
