/*
 * The reports that a program gets which writes its own packets. The argument names the one test to
 * run, since a memory fault costs a process its GPU.
 */
#include <hsalite/runtime.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "support/command.h"
#include "support/gpu.h"

#define PAGE_BYTES 4096

static char report[2048], printed[2048];
static hsa_signal_t has_report;
static hsa_executable_t executable;
static void *to_free; /* at the last moment, so that nothing else gets its address */

static void keep_printed(const char *message, void *data)
{
	(void)data;
	snprintf(printed, sizeof(printed), "%s", message);
}

static void keep_report(void)
{
	snprintf(report, sizeof(report), "%s", hsalite_last_error());
	hsa_signal_store_screlease(has_report, 1);
}

static void on_queue_error(hsa_status_t status, hsa_queue_t *source, void *data)
{
	(void)status;
	(void)source;
	(void)data;
	keep_report();
}

static hsa_status_t on_system_event(const hsa_amd_event_t *event, void *data)
{
	(void)event;
	(void)data;
	keep_report();
	return HSA_STATUS_SUCCESS;
}

static int set_up(void **state)
{
	gpu_set_up(state);
	executable = gpu_load(*state, "faults-plain");
	has_report = gpu_signal(*state, 0);
	return 0;
}

static hsa_queue_t *open_queue(struct gpu *gpu, bool has_handlers)
{
	hsa_queue_t *queue;

	if (has_handlers) {
		hsalite_set_message_sink(keep_printed, NULL);
		assert_success(hsa_amd_register_system_event_handler(on_system_event, NULL));
	}
	assert_success(hsa_queue_create(gpu->agent, 64, HSA_QUEUE_TYPE_MULTI,
					has_handlers ? on_queue_error : NULL, NULL, 0, 0, &queue));
	return queue;
}

static hsa_kernel_dispatch_packet_t packet_for(struct gpu *gpu, const char *name, void *buffer,
					       int64_t index)
{
	struct kernel kernel = find_kernel(gpu, executable, name);
	uint64_t arguments[] = { 0, (uintptr_t)buffer, (uint64_t)index };
	hsa_kernel_dispatch_packet_t packet = gpu_dispatch_packet(
		gpu, kernel, arguments, strcmp(name, "stores") ? 0 : sizeof(arguments), 1, 1);

	packet.completion_signal = gpu_signal(gpu, 1);
	return packet;
}

static void assert_reported(const char *format, ...) __attribute__((format(printf, 1, 2)));
static void assert_reported(const char *format, ...)
{
	char part[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(part, sizeof(part), format, arguments);
	va_end(arguments);
	assert_contains(report, part);
}

/* The packet goes between one that finishes and one that never starts. Neither is to blame. */
static hsa_queue_t *fail_with(struct gpu *gpu, hsa_kernel_dispatch_packet_t packet)
{
	hsa_queue_t *queue = open_queue(gpu, true);
	hsa_kernel_dispatch_packet_t before = packet_for(gpu, "innocent", NULL, 0);
	hsa_kernel_dispatch_packet_t after = packet_for(gpu, "bystander", NULL, 0);

	submit(queue, &before);
	wait_for(before.completion_signal, 0);
	if (to_free)
		gpu_release(gpu, (uintptr_t)to_free);
	submit(queue, &packet);
	submit(queue, &after);
	wait_for(has_report, 1);
	assert_reported("GPU 0 (%s", gpu->name);
	assert_null(strstr(report, "innocent"));
	assert_null(strstr(report, "bystander"));
	/* HIP's handlers abort without asking for it. */
	assert_string_equal(printed, report);
	return queue;
}

static void a_trap_names_its_queue_and_kernel(void **state)
{
	if (!traps_are_reported())
		skip_because("Linux 6.1 passes on no trap of this GPU");

	hsa_queue_t *queue = fail_with(*state, packet_for(*state, "aborts", NULL, 0));

	assert_reported("queue %" PRIu64 " on", queue->id);
	assert_reported("a wave trapped");
	assert_reported("kernel aborts");
	assert_string_equal(hsalite_queue_error(queue), report);
}

static void trap_without_a_callback(void **state)
{
	hsa_kernel_dispatch_packet_t packet = packet_for(*state, "aborts", NULL, 0);

	submit(open_queue(*state, false), &packet);
	wait_for(packet.completion_signal, 0);
}

static void a_trap_without_a_callback_is_reported_and_aborts(void **state)
{
	(void)state;
	if (!traps_are_reported())
		skip_because("Linux 6.1 passes on no trap of this GPU");

	struct command_result child = RUN_COMMAND("/proc/self/exe", "trap_without_a_callback");

	assert_exit_status(&child, 128 + SIGABRT);
	assert_contains(child.err, "kernel aborts");
	assert_contains(child.err, "so it is aborted");
	command_result_free(&child);
}

/* With one signal for all, the ring does not show which have finished. */
static void a_shared_signal_never_hides_the_culprit(void **state)
{
	hsa_kernel_dispatch_packet_t first = packet_for(*state, "aborts", NULL, 0);
	hsa_kernel_dispatch_packet_t second = packet_for(*state, "innocent", NULL, 0);
	hsa_queue_t *queue = open_queue(*state, true);

	if (!traps_are_reported())
		skip_because("Linux 6.1 passes on no trap of this GPU");
	first.completion_signal = second.completion_signal = gpu_signal(*state, 2);
	second.header &= (uint16_t)~(1U << HSA_PACKET_HEADER_BARRIER);
	submit(queue, &first);
	submit(queue, &second);
	wait_for(has_report, 1);
	assert_reported("aborts");
}

static void a_packet_that_is_still_being_written_is_no_suspect(void **state)
{
	hsa_kernel_dispatch_packet_t faulty = packet_for(*state, "stores", NULL, 0);
	hsa_kernel_dispatch_packet_t unfinished = packet_for(*state, "bystander", NULL, 0);
	hsa_queue_t *queue = open_queue(*state, true);

	unfinished.header = HSA_PACKET_TYPE_INVALID;
	((hsa_kernel_dispatch_packet_t *)queue->base_address)[1] = unfinished;
	((hsa_kernel_dispatch_packet_t *)queue->base_address)[0] = faulty;
	hsa_queue_store_write_index_screlease(queue, 2);
	hsa_signal_store_screlease(queue->doorbell_signal, 0);
	wait_for(has_report, 1);
	assert_reported("kernel stores");
	assert_null(strstr(report, "bystander"));
}

static void a_bad_dispatch_names_its_index_and_kernel(void **state)
{
	hsa_kernel_dispatch_packet_t packet = packet_for(*state, "spins", NULL, 0);

	packet.setup = 0;
	fail_with(*state, packet);
	assert_reported("bad dimensions");
	assert_reported("the packet at index 1");
	assert_reported("was about to start kernel spins");
}

static void a_packet_of_no_known_type_names_no_kernel(void **state)
{
	hsa_kernel_dispatch_packet_t packet = packet_for(*state, "spins", NULL, 0);

	packet.header = packet_header((hsa_packet_type_t)0x7f);
	fail_with(*state, packet);
	assert_reported("the packet at index 1");
	assert_null(strstr(report, "spins"));
}

static void store_to(struct gpu *gpu, void *buffer, int64_t offset)
{
	hsa_queue_t *queue = fail_with(gpu, packet_for(gpu, "stores", buffer, offset / 4));

	assert_reported("memory fault in the page at 0x%" PRIxPTR,
			((uintptr_t)buffer + (uintptr_t)offset) & -(uintptr_t)PAGE_BYTES);
	assert_reported("ueue %" PRIu64, queue->id);
	assert_reported("kernel stores");
}

static void an_overrun_is_measured_from_the_buffers_end(void **state)
{
	struct gpu *gpu = *state;
	int large_page = 2 << 20; /* a smaller one would share its block with others */
	void *buffer = gpu_allocate(gpu, gpu->vram, large_page - 16);

	store_to(gpu, buffer, large_page + 8);
	assert_reported("16 to 4111 bytes past the end of a 2097136-byte buffer at %p", buffer);
}

static void a_freed_buffer_is_remembered(void **state)
{
	struct gpu *gpu = *state;

	/* A smaller one would stay mapped, in its block. */
	to_free = gpu_allocate(gpu, gpu->vram, 3000000);
	store_to(gpu, to_free, 9000);
	assert_reported("a 3000000-byte buffer at %p, which has been freed", to_free);
}

static void a_buffer_that_the_gpu_may_not_use_is_named(void **state)
{
	struct gpu *gpu = *state;
	void *buffer;

	assert_success(hsa_amd_memory_pool_allocate(gpu->host_fine, 10000, 0, &buffer));
	store_to(gpu, buffer, 9000);
	assert_reported("part of a 10000-byte buffer at %p", buffer);
	assert_reported("hsa_amd_agents_allow_access");
}

static void a_reused_buffer_has_none_of_its_old_rights(void **state)
{
	struct gpu *gpu = *state;
	void *old = gpu_allocate(gpu, gpu->host_fine, 10000), *buffer;

	assert_success(hsa_amd_memory_pool_free(old));
	assert_success(hsa_amd_memory_pool_allocate(gpu->host_fine, 10000, 0, &buffer));
	assert_ptr_equal(buffer, old);
	store_to(gpu, buffer, 9000);
	assert_reported("part of a 10000-byte buffer at %p", buffer);
}

static void a_null_pointer_is_recognised(void **state)
{
	store_to(*state, NULL, 64);
	assert_reported("null pointer");
}

static void a_wild_pointer_is_blamed_on_no_buffer(void **state)
{
	store_to(*state, NULL, INT64_C(1) << 36);
	assert_reported("No buffer is near it");
}

#define FAULT_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, gpu_tear_down)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		FAULT_TEST(a_trap_names_its_queue_and_kernel),
		FAULT_TEST(trap_without_a_callback),
		cmocka_unit_test(a_trap_without_a_callback_is_reported_and_aborts),
		FAULT_TEST(a_shared_signal_never_hides_the_culprit),
		FAULT_TEST(a_packet_that_is_still_being_written_is_no_suspect),
		FAULT_TEST(a_bad_dispatch_names_its_index_and_kernel),
		FAULT_TEST(a_packet_of_no_known_type_names_no_kernel),
		FAULT_TEST(an_overrun_is_measured_from_the_buffers_end),
		FAULT_TEST(a_freed_buffer_is_remembered),
		FAULT_TEST(a_buffer_that_the_gpu_may_not_use_is_named),
		FAULT_TEST(a_reused_buffer_has_none_of_its_old_rights),
		FAULT_TEST(a_null_pointer_is_recognised),
		FAULT_TEST(a_wild_pointer_is_blamed_on_no_buffer),
	};

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	for (size_t i = 0; argc == 2 && i < COUNT_OF(tests); i++)
		if (!strcmp(tests[i].name, argv[1]))
			return cmocka_run_group_tests(((struct CMUnitTest[]){ tests[i] }), NULL,
						      NULL);
	fputs("faults-client takes the name of one of its tests\n", stderr);
	return 2;
}
