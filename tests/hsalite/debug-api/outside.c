/*
 * What a runtime tells the driver, and so a debugger in another process; and how the driver's
 * report of an exception reaches a queue's callback. Runs on hsalite, and on ROCr as the control.
 * The layouts are from Linux, uapi/linux/kfd_ioctl.h.
 */
#include <dlfcn.h>
#include <hsa/amd_hsa_queue.h>
#include <link.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hsalite/debug-api/kernels/waves.h"
#include "support/command.h"
#include "support/gpu.h"

enum {
	CREATE_QUEUE = 0x02,
	SET_EVENT = 0x0a,
	RUNTIME_ENABLE = 0x25,
	COMPUTE_AQL = 2,
};

/* Code n is bit n - 1 of a mask. */
enum {
	ABORT = 1 << 0,
	TRAP = 1 << 1,
	MATH_ERROR = 1 << 2,
	ILLEGAL_INSTRUCTION = 1 << 3,
	APERTURE_VIOLATION = 1 << 5,
};

struct save_header {
	uint32_t of_the_driver[4];
	uint32_t debug_offset, debug_size;
	uint64_t *error_word;
	uint32_t error_event, reserved;
};

struct create_queue {
	void *ring, *write_pointer, *read_pointer;
	uint64_t doorbell;
	uint32_t ring_size, gpu_id, type, percentage, priority, id;
	uint64_t eop, eop_size;
	struct save_header *save_area;
	uint32_t save_area_size, control_stack_size;
};

static struct create_queue newest;
static const struct r_debug *registered;
static bool hides_runtime_enable;
static int kfd;

/* This comes before the simulator's in the search for the symbol. */
int ioctl(int fd, unsigned long request, ...)
{
	int (*next)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
	unsigned command = _IOC_TYPE(request) == 'K' ? _IOC_NR(request) : 0;
	va_list arguments;

	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	if (command == RUNTIME_ENABLE) {
		if (hides_runtime_enable)
			return 0;
		registered = *(struct r_debug **)argument;
	}
	if (command == CREATE_QUEUE && ((struct create_queue *)argument)->type == COMPUTE_AQL) {
		newest = *(struct create_queue *)argument;
		kfd = fd;
	}
	return next(fd, request, argument);
}

/* A queue whose callback counts its calls. */
static struct {
	hsa_queue_t *queue;
	struct create_queue created;
	hsa_signal_t calls, completion;
	hsa_status_t status;
} watched;

static void count_call(hsa_status_t status, hsa_queue_t *queue, void *data)
{
	(void)queue, (void)data;
	watched.status = status;
	hsa_signal_add_screlease(watched.calls, 1);
}

static void watch_new_queue(struct gpu *gpu)
{
	watched.calls = gpu_signal(gpu, 0);
	assert_success(hsa_queue_create(gpu->agent, gpu->queue->size, HSA_QUEUE_TYPE_MULTI,
					count_call, NULL, UINT32_MAX, UINT32_MAX, &watched.queue));
	watched.created = newest;
}

static void dispatch(struct gpu *gpu, const char *name)
{
	struct kernel kernel = find_kernel(gpu, gpu_load(gpu, "debug-waves"), name);
	struct {
		void *out;
		uint64_t traced;
	} arguments = { gpu_host_buffer(gpu, sizeof(unsigned)), NOBODY };
	hsa_kernel_dispatch_packet_t packet =
		gpu_dispatch_packet(gpu, kernel, &arguments, sizeof(arguments), 1, 1);

	packet.completion_signal = watched.completion = gpu_signal(gpu, 1);
	submit(watched.queue, &packet);
}

static void assert_one_call(hsa_status_t status)
{
	wait_for(watched.calls, 1);
	assert_int_equal(watched.status, status);
	assert_stays_at(watched.calls, 1);
}

static uint32_t agent_number(struct gpu *gpu, int attribute)
{
	uint32_t value;

	assert_success(hsa_agent_get_info(gpu->agent, (hsa_agent_info_t)attribute, &value));
	return value;
}

static bool is_named(const struct gpu *gpu, const char *beginning)
{
	return !strncmp(gpu->name, beginning, strlen(beginning));
}

static void the_driver_has_the_address_of_the_exported_r_debug(void **state)
{
	(void)state;
	assert_non_null(registered);
	assert_ptr_equal(registered, dlsym(RTLD_DEFAULT, "_amdgpu_r_debug"));
	assert_int_equal(registered->r_version, 10);
	assert_int_equal(registered->r_state, RT_CONSISTENT);
	assert_int_equal(registered->r_ldbase, 0);
	assert_int_not_equal(registered->r_brk, 0);
}

/* The sizes are those of Linux, kfd_queue.c: 32 bytes for each wave that the GPU can hold. */
static void each_xccs_header_leads_to_the_debuggers_memory(void **state)
{
	struct gpu *gpu = *state;
	uint32_t xccs = agent_number(gpu, HSA_AMD_AGENT_INFO_NUM_XCC);
	uint32_t cus = agent_number(gpu, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT) / xccs;
	uint32_t engines = agent_number(gpu, HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES);
	uint32_t waves = !is_named(gpu, "gfx9") ? 32 * cus : 40 * cus;

	if (waves > 512 * engines && is_named(gpu, "gfx9"))
		waves = 512 * engines;
	watch_new_queue(gpu);
	size_t stride = watched.created.save_area_size;
	const struct save_header *first = watched.created.save_area;

	assert_non_null(first->error_word);
	for (uint32_t i = 0; i < xccs; i++) {
		const struct save_header *header = (const void *)((const char *)first + i * stride);

		assert_int_equal(header->debug_offset, (xccs - i) * stride);
		assert_int_equal(header->debug_size, 32 * waves * xccs);
		assert_ptr_equal(header->error_word, first->error_word);
		assert_int_equal(header->error_event, first->error_event);
	}
	assert_success(hsa_queue_destroy(watched.queue));
}

static void the_read_pointer_leads_to_the_queues_scratch(void **state)
{
	struct gpu *gpu = *state;

	watch_new_queue(gpu);
	const amd_queue_t *queue = (const amd_queue_t *)watched.queue;

	assert_ptr_equal(watched.created.read_pointer, &queue->read_dispatch_id);
	assert_ptr_equal(watched.created.write_pointer, &queue->write_dispatch_id);
	assert_ptr_equal(watched.created.ring, watched.queue->base_address);
	assert_int_equal(watched.created.ring_size, 64 * watched.queue->size);
	dispatch(gpu, "exchange");
	wait_for(watched.completion, 0);

	/* COMPUTE_TMPRING_SIZE: waves (since gfx11, of each engine), and granules for each. */
	bool is_since_gfx11 = is_named(gpu, "gfx11") || is_named(gpu, "gfx12");
	uint64_t waves = queue->compute_tmpring_size & 0xfff;
	uint64_t wave_size =
		(uint64_t)(queue->compute_tmpring_size >> 12) * (is_since_gfx11 ? 256 : 1024);

	if (is_since_gfx11)
		waves *= agent_number(gpu, HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES);
	assert_int_not_equal(queue->scratch_backing_memory_location, 0);
	assert_in_range(waves * wave_size, 1, queue->scratch_backing_memory_byte_size);
	assert_success(hsa_queue_destroy(watched.queue));
}

/* ROCr clears its error word once it has read it, so a second run sends the bits to another. */
static void check_cause(struct gpu *gpu, const char *kernel, uint64_t bit, hsa_status_t status)
{
	watch_new_queue(gpu);
	dispatch(gpu, kernel);
	assert_one_call(status);
	assert_int_equal(hsa_signal_load_scacquire(watched.completion), 1);
	assert_success(hsa_queue_destroy(watched.queue));

	uint64_t *word = gpu_host_buffer(gpu, sizeof(*word));
	double deadline = seconds_now() + PATIENCE_SECONDS;

	watch_new_queue(gpu);
	watched.created.save_area->error_word = word;
	dispatch(gpu, kernel);
	while (!__atomic_load_n(word, __ATOMIC_ACQUIRE) && seconds_now() < deadline)
		usleep(200);
	assert_int_equal(*word, bit);
	assert_success(hsa_queue_destroy(watched.queue));
}

/* On gfx110x traps are off, and an abort comes from the compiler's code, not from the handler. */
static void each_cause_sets_one_bit_and_makes_one_call(void **state)
{
	struct gpu *gpu = *state;

	check_cause(gpu, "give_up", ABORT, HSA_STATUS_ERROR_EXCEPTION);
	if (is_named(gpu, "gfx110")) {
		watch_new_queue(gpu);
		dispatch(gpu, "trap_seven");
		wait_for(watched.completion, 0);
		assert_stays_at(watched.calls, 0);
		assert_success(hsa_queue_destroy(watched.queue));
		return;
	}
	check_cause(gpu, "trap_seven", TRAP, HSA_STATUS_ERROR_EXCEPTION);
	if (!is_named(gpu, "gfx12")) /* where a kernel cannot enable it */
		check_cause(gpu, "divide_by_zero", MATH_ERROR, HSA_STATUS_ERROR_EXCEPTION);
	check_cause(gpu, "run_nonsense", ILLEGAL_INSTRUCTION,
		    (hsa_status_t)HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION);
	check_cause(gpu, "leave_the_apertures", APERTURE_VIOLATION,
		    (hsa_status_t)HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION);
}

/* The test does what the driver does: it writes the header's word and sets the header's event. */
static void of_merged_codes_the_lowest_is_reported(void **state)
{
	watch_new_queue(*state);
	const struct save_header *header = watched.created.save_area;
	uint64_t event = header->error_event;

	__atomic_store_n(header->error_word, ILLEGAL_INSTRUCTION | APERTURE_VIOLATION,
			 __ATOMIC_RELEASE);
	assert_int_equal(ioctl(kfd, _IOW('K', SET_EVENT, uint64_t), &event), 0);
	assert_one_call((hsa_status_t)HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION);
	assert_success(hsa_queue_destroy(watched.queue));
}

static void an_abort_goes_unreported(void **state)
{
	struct gpu *gpu = *state;

	watch_new_queue(gpu);
	dispatch(gpu, "exchange"); /* so that the time that follows is not spent on starting up */
	wait_for(watched.completion, 0);
	dispatch(gpu, "give_up");
	assert_stays_at(watched.completion, 1);
	assert_stays_at(watched.calls, 0);
	assert_int_equal(*watched.created.save_area->error_word, 0);
	assert_success(hsa_queue_destroy(watched.queue));
}

/* In a process of its own, since the call lasts as long as the process. */
static void without_runtime_enable_an_abort_goes_unreported(void **state)
{
	struct command_result child = RUN_COMMAND("/proc/self/exe", "--hide");

	(void)state;
	assert_exit_status(&child, 0);
	command_result_free(&child);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest in_child[] = { gpu_test(an_abort_goes_unreported) };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_on_the_requested_runtime),
		gpu_test(the_driver_has_the_address_of_the_exported_r_debug),
		gpu_test(each_xccs_header_leads_to_the_debuggers_memory),
		gpu_test(the_read_pointer_leads_to_the_queues_scratch),
		gpu_test(each_cause_sets_one_bit_and_makes_one_call),
		gpu_test(of_merged_codes_the_lowest_is_reported),
		cmocka_unit_test(without_runtime_enable_an_abort_goes_unreported),
	};

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }); /* ROCr would dump the GPU's core */
	hides_runtime_enable = argc > 1 && !strcmp(argv[1], "--hide");
	if (hides_runtime_enable)
		return cmocka_run_group_tests(in_child, NULL, NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
