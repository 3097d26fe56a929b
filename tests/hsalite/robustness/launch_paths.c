/* The main paths of launch.h, the device services and the debugger. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "hsalite/robustness/inject.h"
#include "hsalite/robustness/paths.h"

#define SALT 5

static hsalite_module *module;
static struct work work;
static atomic_uint lines;

static void open_gpu(void)
{
	STEP(hsalite_gpu_open(0, &references.gpu));
	STEP(hsalite_services_set_output(hsalite_gpu_services(references.gpu), count_line, &lines));
	STEP(hsalite_allocate(references.gpu, HSALITE_MEMORY_HOST, LANES * sizeof(*work.out),
			      (void **)&work.out));
	work.salt = SALT;
}

static void load(const char *name)
{
	STEP(hsalite_module_load_file(references.gpu, code_path(name).text, &module));
}

static hsalite_kernel *kernel_named(const char *name)
{
	hsalite_kernel *kernel;

	STEP(hsalite_module_find_kernel(module, name, &kernel));
	return kernel;
}

/* The wait reports a launch that was refused too. */
static hsa_status_t run(hsalite_kernel *kernel, unsigned expected_lines)
{
	memset(work.out, 0, LANES * sizeof(*work.out));
	lines = 0;

	hsa_status_t launched = launch_work(kernel, work);
	hsa_status_t status = hsalite_wait(references.gpu, HSALITE_FOREVER);

	CHECK(launched == HSA_STATUS_SUCCESS || status == launched);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	CHECK(is_done(work));
	return lines == expected_lines ? HSA_STATUS_SUCCESS : report_failure(NULL);
}

/* Starts the runtime and its internal queue, which are the subjects of other paths. */
static void warm_up(void)
{
	hsalite_gpu *gpu;

	MUST(hsa_init());
	references.is_initialised = true;
	MUST(hsalite_gpu_open(0, &gpu));
	MUST(hsalite_module_load_file(gpu, code_path("plain").text, &module));
	hsalite_gpu_close(gpu);
}

void path_launch(void)
{
	static struct file file;
	void *guarded;
	uint64_t ns;

	if (!file.bytes)
		file = read_file(code_path("plain").text);
	warm_up();
	failures_begin();
	open_gpu();
	STEP(hsalite_allocate(references.gpu, HSALITE_MEMORY_GUARDED, 100, &guarded));
	STEP(hsalite_module_load_memory(references.gpu, file.bytes, file.size, &module));
	STEP(hsalite_gpu_time_launches(references.gpu, true));

	hsalite_kernel *kernel = kernel_named("square_on_stack");

	STEP(run(kernel, 0));
	hsalite_gpu_last_duration(references.gpu, &ns);
	hsalite_module_unload(module);
}

/* The queue is the subject of path_launch(). */
static void open_gpu_with_queue(void)
{
	hsa_queue_t *queue;

	open_gpu();
	MUST(hsalite_gpu_queue(references.gpu, &queue));
}

/* A failure may cost the report of a trap its details, but not the report itself. */
static hsa_status_t run_into_trap(hsalite_kernel *kernel)
{
	hsalite_launch(kernel, NULL, NULL, 0);

	hsa_status_t status = hsalite_wait(references.gpu, HSALITE_FOREVER);

	CHECK(status != HSA_STATUS_SUCCESS);
	return status == HSA_STATUS_ERROR_EXCEPTION ? HSA_STATUS_SUCCESS : status;
}

void path_trap(void)
{
	open_gpu_with_queue();
	load("plain");

	hsalite_kernel *trap = kernel_named("trap"), *square = kernel_named("square");

	failures_begin();
	STEP(run_into_trap(trap));
	inject_stop();
	STEP(run(square, 0));
}

void path_timeline(void)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", memfd_create("timeline", 0));
	setenv("HSALITE_TRACE", path, 1);
	failures_begin();
	open_gpu();
	inject_stop();
	load("plain");

	hsalite_kernel *kernel = kernel_named("square");

	MUST(run(kernel, 0));
	failures_begin();
	STEP(run(kernel, 0));
}

void path_buffered(void)
{
	warm_up();
	open_gpu_with_queue();
	MUST(hsalite_services_set_printf_size(hsalite_gpu_services(references.gpu), 1024));
	failures_begin();
	load("buffered");

	hsalite_kernel *kernel = kernel_named("greet");

	STEP(run(kernel, LANES));
}

/* A kernel's malloc tells of its failure as the host's does: by a null pointer. */
static hsa_status_t run_on_heap(hsalite_kernel *kernel)
{
	launch_work(kernel, work);

	hsa_status_t status = hsalite_wait(references.gpu, HSALITE_FOREVER);

	for (uint32_t lane = 0; status == HSA_STATUS_SUCCESS && lane < LANES; lane++)
		CHECK(work.out[lane] == lane * lane + SALT || (!work.out[lane] && inject_error()));
	return status;
}

void path_hostcall(void)
{
	open_gpu_with_queue();
	load("talk");

	hsalite_kernel *greet = kernel_named("greet"), *ask = kernel_named("ask");
	hsalite_kernel *on_heap = kernel_named("square_on_heap");

	failures_begin();
	STEP(run(greet, LANES));
	STEP(hsalite_services_register(hsalite_gpu_services(references.gpu), SUM_SERVICE, serve_sum,
				       NULL));
	STEP(run(ask, 0));
	STEP(run_on_heap(on_heap));
}

static hsa_status_t wait_for_a_wave(hsalite_debug_event *event)
{
	hsa_status_t status;

	do
		status = hsalite_debug_wait(references.session, HSALITE_FOREVER, event);
	while (status == HSA_STATUS_SUCCESS && event->kind != HSALITE_EVENT_WAVE_STOPPED);
	return status;
}

/* A step that fails may have let the queue run. */
static hsa_status_t step(uint64_t wave)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsa_status_t status = hsalite_debug_stop(references.session, NULL);

	return status ? status
		      : hsalite_debug_step(references.session, wave, HSALITE_FOREVER, &event);
}

/* If the waves cannot be helped past their breakpoint, it is the debugger's wait that says so. */
static hsa_status_t wait_for_the_end(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsa_status_t status;

	while ((status = hsalite_wait(references.gpu, POLL_NS)) == HSALITE_STATUS_TIMEOUT) {
		status = hsalite_debug_wait(references.session, 0, &event);
		CHECK(status != HSA_STATUS_SUCCESS);
		if (status != HSALITE_STATUS_TIMEOUT)
			break;
	}
	return status;
}

void path_debugger(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };
	hsalite_debug_wave wave = { .size = sizeof(wave) };
	uint64_t breakpoint, watchpoint;
	uint32_t word;

	open_gpu_with_queue();
	load("plain");

	hsalite_kernel *kernel = kernel_named("square");

	MUST(run(kernel, 0));
	work.out[0] = 0;
	failures_begin();
	STEP(hsalite_debug_attach(&references.session));
	STEP(hsalite_debug_break_at_symbol(references.session, "square", 0, &breakpoint));
	STEP(hsalite_debug_watch(references.session, (uintptr_t)work.out, sizeof(*work.out),
				 HSALITE_WATCH_READS, &watchpoint));
	STEP(launch_work(kernel, work));
	STEP(wait_for_a_wave(&event));
	STEP(hsalite_debug_find_wave(references.session, event.wave, &wave));
	CHECK(wave.reason == HSALITE_STOP_BREAKPOINT && wave.point == breakpoint);
	STEP(hsalite_debug_read_memory(references.session, HSALITE_SPACE_GLOBAL, 0, 0, wave.pc,
				       &word, sizeof(word)));
	note_answer(&word, sizeof(word));
	STEP(step(wave.id));
	STEP(hsalite_debug_resume(references.session));
	STEP(wait_for_the_end());
	CHECK(is_done(work));
}
