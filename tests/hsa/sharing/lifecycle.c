/* What becomes of shared things at the last hsa_shut_down, and in the child of a fork. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hsa/sharing/sharing.h"

#define SIZE (8 * MIB)

struct live {
	char *mapping;
	hsa_amd_vmem_alloc_handle_t handle;
	hsa_amd_ipc_memory_t ticket;
	hsa_signal_t signal;
};

/* Nothing of this is ever given back by the test. */
static struct live make_one_of_each(struct gpu *gpu)
{
	struct live live = { reserve(2 * SIZE), create_handle(gpu->vram, SIZE),
			     .signal = new_ipc_signal(1) };
	hsa_amd_vmem_alloc_handle_t import;
	hsa_queue_t *queue;
	void *buffer;
	size_t size;
	int fd;

	assert_success(hsa_amd_vmem_export_shareable_handle(&fd, live.handle, 0));
	assert_success(hsa_amd_vmem_import_shareable_handle(fd, &import));
	assert_success(
		hsa_amd_interop_map_buffer(1, &gpu->agent, fd, 0, &size, &buffer, NULL, NULL));
	assert_int_equal(close(fd), 0);
	assert_success(hsa_amd_vmem_map(live.mapping, SIZE, 0, import, 0));
	map_new(live.mapping + SIZE, SIZE, gpu->vram);
	grant(live.mapping, 2 * SIZE, gpu->agent);
	put_pattern(live.mapping, BYTES, 1);

	assert_success(hsa_amd_memory_pool_allocate(gpu->vram, SIZE, 0, &buffer));
	live.ticket = handle_of_memory(buffer, SIZE);
	attach_memory(gpu, live.ticket, SIZE);

	hsa_signal_t never = attach_signal(handle_of_signal(live.signal));

	assert_success(hsa_amd_svm_prefetch_async(reserve_host_memory(PAGE), PAGE, gpu->agent, 1,
						  &never, NO_SIGNAL));
	for (int i = 0; i < 2; i++)
		assert_success(hsa_queue_create(gpu->agent, 64, HSA_QUEUE_TYPE_COOPERATIVE, NULL,
						NULL, 0, 0, &queue));
	return live;
}

static size_t count_descriptors(void)
{
	glob_t found;

	assert_int_equal(glob("/proc/self/fd/*", 0, NULL, &found), 0);

	size_t count = found.gl_pathc;

	globfree(&found);
	return count;
}

/* The simulator has threads too, so ours are told by their names. */
static size_t count_threads(void)
{
	size_t count = 0;
	glob_t found;

	assert_int_equal(glob("/proc/self/task/*/comm", 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		FILE *file = fopen(found.gl_pathv[i], "r");
		char name[32];

		count += file && fgets(name, sizeof(name), file) && strncmp(name, "hsa-", 4) == 0;
		if (file)
			fclose(file);
	}
	globfree(&found);
	return count;
}

/* A thread that has been joined may be listed for a moment more. */
static void assert_threads_end(void)
{
	for (double start = seconds_now(); count_threads() > 0; usleep(1000))
		assert_true(seconds_now() - start < PATIENCE_SECONDS);
}

static void shutting_down_gives_back_all_that_is_live(void **state)
{
	size_t vram = 0, descriptors = 0;
	struct live live = { 0 };
	void *buffer;

	(void)state;
	gpu_close(gpu_open(0)); /* the driver's files stay open from now on */
	for (int round = 0; round < 2; round++) {
		struct gpu *gpu = gpu_open(0);

		if (round == 0) {
			vram = free_vram(gpu);
		} else {
			assert_int_equal(free_vram(gpu), vram);
			assert_int_equal(info_of(live.mapping).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
			assert_error(hsa_amd_vmem_handle_release(live.handle), INVALID_ALLOCATION);
			assert_error(
				hsa_amd_ipc_memory_attach(&live.ticket, SIZE, 0, NULL, &buffer),
				INVALID_ARGUMENT);
		}
		gpu_close(gpu);
		descriptors = count_descriptors();
		gpu = gpu_open(0);
		live = make_one_of_each(gpu);
		assert_true(free_vram(gpu) <= vram - 3 * SIZE);
		assert_true(count_threads() > 0);
		gpu_close(gpu);
		assert_int_equal(count_descriptors(), descriptors);
		assert_threads_end();
	}
}

/* Stays until the pipe is closed. */
static void act_as_child(const struct live *live, const int ends[2])
{
	void *address;
	char byte;

	signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on with the test */
	close(ends[1]);
	hsa_signal_store_screlease(live->signal, 5);

	bool is_refused = hsa_amd_vmem_unmap(live->mapping, SIZE) != HSA_STATUS_SUCCESS &&
			  hsa_amd_vmem_handle_release(live->handle) != HSA_STATUS_SUCCESS &&
			  hsa_amd_ipc_memory_attach(&live->ticket, SIZE, 0, NULL, &address) !=
				  HSA_STATUS_SUCCESS;

	_exit(is_refused && read(ends[0], &byte, 1) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static pid_t fork_child(const struct live *live, int *leash)
{
	int ends[2];

	assert_int_equal(pipe(ends), 0);

	pid_t child = fork();

	if (child == 0)
		act_as_child(live, ends);
	close(ends[0]);
	*leash = ends[1];
	return child;
}

static void finish_child(pid_t child, int leash)
{
	int status;

	close(leash);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static void a_forked_child_neither_harms_nor_prolongs_what_is_shared(void **state)
{
	struct gpu *gpu = gpu_open(0);
	struct live live = make_one_of_each(gpu);
	void *buffer;
	int leash;
	pid_t child = fork_child(&live, &leash);

	(void)state;
	finish_child(child, leash);
	assert_int_equal(hsa_signal_load_scacquire(live.signal), 1);
	assert_kernel_sees(gpu, live.mapping, 1);
	attach_memory(gpu, live.ticket, SIZE);

	child = fork_child(&live, &leash);
	gpu_close(gpu);
	gpu = gpu_open(0);
	assert_error(hsa_amd_ipc_memory_attach(&live.ticket, SIZE, 0, NULL, &buffer),
		     INVALID_ARGUMENT);
	assert_explained("has ended or shut");
	finish_child(child, leash);
	gpu_close(gpu);
}

int test_lifecycle(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_on_the_requested_runtime),
		cmocka_unit_test(shutting_down_gives_back_all_that_is_live),
		cmocka_unit_test(a_forked_child_neither_harms_nor_prolongs_what_is_shared),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
