/*
 * Kernels that want too much scratch, or fail beside another: what is reported, and what goes on.
 */
#include <fcntl.h>
#include <hsalite/runtime.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hsa/pitfalls/situation.h"

static struct {
	hsa_signal_t count;
	const hsa_queue_t *queue;
	hsa_status_t status;
	char text[2048];
} report;

static void keep_queue_error(hsa_status_t status, hsa_queue_t *source, void *data)
{
	(void)data;
	report.queue = source;
	report.status = status;
	snprintf(report.text, sizeof(report.text), "%s", hsalite_last_error());
	hsa_signal_add_screlease(report.count, 1);
}

static hsa_status_t keep_system_event(const hsa_amd_event_t *event, void *data)
{
	(void)event;
	keep_queue_error(HSA_STATUS_ERROR, NULL, data);
	return HSA_STATUS_SUCCESS;
}

static struct gpu *open_gpu(void)
{
	struct gpu *gpu = gpu_open(0);

	report.count = gpu_signal(gpu, 0);
	assert_success(hsa_amd_register_system_event_handler(keep_system_event, NULL));
	return gpu;
}

static hsa_queue_t *open_queue(const struct gpu *gpu)
{
	hsa_queue_t *queue;

	assert_success(hsa_queue_create(gpu->agent, gpu->queue->size, HSA_QUEUE_TYPE_MULTI,
					keep_queue_error, NULL, 0, 0, &queue));
	return queue;
}

/* Scratch */

#define GROUP 64	     /* as the kernel has it */
#define ITEMS (2048 * GROUP) /* more waves than any of these cards has scratch slots */

static hsa_signal_t use_stack(struct gpu *gpu, hsa_executable_t code, hsa_queue_t *queue,
			      uint32_t *words)
{
	uint32_t bytes = (uint32_t)strtoul(situation_argument, NULL, 10);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(gpu, code, "uses_its_stack", words, bytes);

	packet.private_segment_size = bytes;
	packet.workgroup_size_x = GROUP;
	packet.grid_size_x = ITEMS;
	submit(queue, &packet);
	return packet.completion_signal;
}

/* The argument of both is the bytes of scratch for each lane. */
SITUATION(scratch_fits)
{
	struct gpu *gpu = open_gpu();
	uint32_t *words = gpu_host_buffer(gpu, ITEMS * sizeof(*words));

	wait_for(use_stack(gpu, gpu_load(gpu, "situations"), gpu->queue, words), 0);
	for (uint32_t item = 0; item < ITEMS; item++)
		assert_int_equal(words[item], 3 * item);
	gpu_close(gpu);
}

SITUATION(scratch_is_refused)
{
	struct gpu *gpu = open_gpu();
	hsa_executable_t code = gpu_load(gpu, "situations");
	hsa_queue_t *queue = open_queue(gpu);

	use_stack(gpu, code, queue, NULL);
	wait_for(report.count, 1);
	assert_ptr_equal(report.queue, queue);
	assert_status(report.status, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_contains(report.text, "kernel uses_its_stack");
	assert_contains(report.text, situation_argument);
	assert_success(hsa_queue_destroy(queue));

	queue = open_queue(gpu);
	assert_queue_works(gpu, code, queue);
	assert_success(hsa_queue_destroy(queue));
	gpu_close(gpu);
}

/* Blame */

static void assert_report_has(const hsa_queue_t *queue, const char *kernel)
{
	char part[128];

	snprintf(part, sizeof(part), "Queue %" PRIu64 " was running kernel %s", queue->id, kernel);
	assert_contains(report.text, part);
}

/* Each of the two is the culprit once, so neither the order of making nor of starting decides. */
SITUATION(a_trap_is_blamed_on_its_own_queue)
{
	if (!traps_are_reported())
		skip_because("Linux 6.1 passes on no trap of this GPU");

	struct gpu *gpu = open_gpu();
	hsa_executable_t code = gpu_load(gpu, "situations");

	for (int culprit = 0; culprit < 2; culprit++) {
		hsa_queue_t *queues[2];
		struct busy busy[2];

		for (int i = 0; i < 2; i++) {
			queues[i] = open_queue(gpu);
			busy[i] =
				keep_busy(gpu, code, queues[i], i == culprit ? "traps" : "behaves");
		}
		let_go(busy[culprit]);
		wait_for(report.count, culprit + 1);
		assert_ptr_equal(report.queue, queues[culprit]);
		assert_status(report.status, HSA_STATUS_ERROR_EXCEPTION);
		assert_contains(report.text, "kernel traps");
		assert_null(strstr(report.text, "behaves"));

		let_go(busy[!culprit]);
		wait_for(busy[!culprit].completion, 0);
		assert_int_equal(*busy[!culprit].words, 42);
		assert_null(hsalite_queue_error(queues[!culprit]));
		for (int i = 0; i < 2; i++)
			assert_success(hsa_queue_destroy(queues[i]));
	}
	gpu_close(gpu);
}

/*
 * The driver names only the GPU and the page. The faulting wave is the best evidence; where it
 * cannot be had, every busy queue is a candidate, and one whose work has ended is not.
 */
SITUATION(a_wild_store_is_blamed_on_its_wave_or_on_every_busy_queue)
{
	struct gpu *gpu = open_gpu();
	hsa_executable_t code = gpu_load(gpu, "situations");
	hsa_queue_t *innocent = open_queue(gpu), *guilty = open_queue(gpu);
	char wave[128];

	assert_queue_works(gpu, code, gpu->queue);
	keep_busy(gpu, code, innocent, "behaves");
	let_go(keep_busy(gpu, code, guilty, "stores_wildly"));
	wait_for(report.count, 1);
	assert_contains(report.text, "memory fault in the page at 0x1000000000");
	snprintf(wave, sizeof(wave), "On queue %" PRIu64 ", in kernel stores_wildly", guilty->id);
	if (strstr(report.text, wave)) {
		assert_null(strstr(report.text, "behaves"));
	} else {
		assert_report_has(innocent, "behaves");
		assert_report_has(guilty, "stores_wildly");
	}
	assert_null(strstr(report.text, "kernel store."));
	assert_success(hsa_queue_destroy(innocent));
	assert_success(hsa_queue_destroy(guilty));
	gpu_close(gpu);
}

/* As in a daemon. The next file that it opens gets those numbers, and so would the driver's. */
SITUATION(closed_standard_descriptors_stay_free)
{
	int saved[3];
	bool are_free = true;

	for (int fd = 0; fd < 3; fd++)
		saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, 3);
	for (int fd = 0; fd < 3; fd++)
		close(fd);

	hsa_status_t status = hsa_init();

	for (int fd = 0; fd < 3; fd++)
		are_free &= fcntl(fd, F_GETFD) < 0;
	for (int fd = 0; fd < 3; fd++)
		dup2(saved[fd], fd);
	assert_success(status);
	assert_true(are_free);

	struct gpu *gpu = open_gpu();

	assert_queue_works(gpu, gpu_load(gpu, "situations"), gpu->queue);
	gpu_close(gpu);
	assert_success(hsa_shut_down());
}
