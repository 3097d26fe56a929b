/* A fork after hsa_init, as a data loader's workers make it, while the GPU is at work. */
#include <hsalite/launch.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hsa/pitfalls/situation.h"

#define BYTES 20000

/* cmocka's checks would go on with the parent's test in the child. */
#define CHILD_CHECK(condition) \
	((condition) ? (void)0 \
		     : (fprintf(stderr, "in the child, not so: %s\n", #condition), _exit(1)))

struct inheritance {
	struct gpu *gpu;
	hsa_executable_t code;
	struct busy busy;
	char *pinned[4]; /* each has the noise of its index */
	hsalite_gpu *launcher;
	hsalite_module *module;
	hsalite_kernel *kernel;
};

static bool has_its_noise(const struct inheritance *parent, size_t index)
{
	char noise[BYTES];

	fill_with_noise(noise, BYTES, index);
	return memcmp(parent->pinned[index], noise, BYTES) == 0;
}

/*
 * The pools' memory is shared with the parent. The last buffer is the program's own, and private.
 */
static void read_pinned_buffers_and_overwrite_its_own(const struct inheritance *parent)
{
	for (size_t i = 0; i < COUNT_OF(parent->pinned); i++)
		CHILD_CHECK(has_its_noise(parent, i));
	memset(parent->pinned[COUNT_OF(parent->pinned) - 1], 0, BYTES);
}

static void make_calls_that_have_a_status(const struct inheritance *parent)
{
	const struct gpu *gpu = parent->gpu;
	const hsa_status_t closed = HSA_STATUS_ERROR_NOT_INITIALIZED;
	hsa_signal_t signal;
	void *buffer;

	CHILD_CHECK(hsa_signal_create(0, 0, NULL, &signal) == closed);
	CHILD_CHECK(hsa_amd_memory_pool_allocate(gpu->vram, 1, 0, &buffer) == closed);
	CHILD_CHECK(hsa_amd_memory_pool_free(parent->pinned[0]) == closed);
	CHILD_CHECK(hsa_signal_destroy(parent->busy.completion) == closed);
	CHILD_CHECK(hsa_executable_destroy(parent->code) == closed);
	CHILD_CHECK(hsa_queue_destroy(gpu->queue) == closed);
	CHILD_CHECK(hsa_shut_down() == closed);
	CHILD_CHECK(hsa_init() != HSA_STATUS_SUCCESS && strstr(hsalite_last_error(), "forked"));
}

/* These cannot fail, so all that can be asked is that they return, and leave the parent alone. */
static void make_calls_that_have_no_status(const struct inheritance *parent)
{
	hsa_queue_t *queue = parent->gpu->queue;
	hsa_barrier_and_packet_t packet =
		barrier_packet((hsa_signal_t){ 0 }, parent->busy.completion);

	hsa_signal_store_screlease(parent->busy.completion, 5);
	CHILD_CHECK(hsa_signal_load_scacquire(parent->busy.completion) == 5);
	hsa_signal_wait_scacquire(parent->busy.completion, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
				  HSA_WAIT_STATE_BLOCKED);
	submit(queue, &packet);
}

static void use_the_launcher(const struct inheritance *parent)
{
	const uint32_t value = 0;
	const hsalite_argument arguments[] = { { &parent->pinned[0], sizeof(void *) },
					       { &value, sizeof(value) } };

	CHILD_CHECK(hsalite_launch(parent->kernel, NULL, arguments, 2) != HSA_STATUS_SUCCESS);
	CHILD_CHECK(hsalite_wait(parent->launcher, HSALITE_FOREVER) != HSA_STATUS_SUCCESS);
	hsalite_module_unload(parent->module);
	hsalite_gpu_close(parent->launcher);
}

static void in_a_child(void (*act)(const struct inheritance *), const struct inheritance *parent)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on with the test */
		alarm(PATIENCE_SECONDS);
		act(parent);
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static void pin_buffers(struct inheritance *parent)
{
	struct gpu *gpu = parent->gpu;
	void *locked;

	parent->pinned[0] = gpu_allocate(gpu, gpu->host_fine, BYTES);
	parent->pinned[1] = gpu_allocate(gpu, gpu->host_coarse, BYTES);
	parent->pinned[2] = gpu_allocate(gpu, gpu->kernarg, BYTES);
	parent->pinned[3] =
		mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_success(hsa_amd_memory_lock(parent->pinned[3], BYTES, NULL, 0, &locked));
	for (size_t i = 0; i < COUNT_OF(parent->pinned); i++)
		fill_with_noise(parent->pinned[i], BYTES, i);
}

SITUATION(a_forked_child_reads_pinned_buffers_and_harms_nothing)
{
	struct gpu *gpu = gpu_open(0);
	struct inheritance parent = { .gpu = gpu, .code = gpu_load(gpu, "situations") };

	pin_buffers(&parent);
	assert_success(hsalite_gpu_open(0, &parent.launcher));
	assert_success(hsalite_module_load_file(
		parent.launcher, kernel_path(gpu->name, "situations").text, &parent.module));
	assert_success(hsalite_module_find_kernel(parent.module, "store", &parent.kernel));
	parent.busy = keep_busy(gpu, parent.code, gpu->queue, "behaves");

	in_a_child(read_pinned_buffers_and_overwrite_its_own, &parent);
	in_a_child(make_calls_that_have_a_status, &parent);
	in_a_child(make_calls_that_have_no_status, &parent);
	in_a_child(use_the_launcher, &parent);

	for (size_t i = 0; i < COUNT_OF(parent.pinned); i++)
		assert_true(has_its_noise(&parent, i));
	assert_int_equal(hsa_signal_load_scacquire(parent.busy.completion), 1);
	assert_int_equal(hsa_queue_load_write_index_relaxed(gpu->queue), 1);
	let_go(parent.busy);
	wait_for(parent.busy.completion, 0);
	assert_int_equal(*parent.busy.words, 42);
	assert_queue_works(gpu, parent.code, gpu->queue);
	hsalite_gpu_close(parent.launcher);
	gpu_close(gpu);
}
