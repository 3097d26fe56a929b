/*
 * Sixteen threads make and destroy every kind of object, and launch on queues that they share.
 * Every result is checked and every completion counted.
 *
 *   stress-threads SECONDS
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hsalite/robustness/work.h"

#define THREADS 16
#define SHARED_QUEUES 2
#define BURST 8
#define LARGEST_BUFFER 20000

struct thread {
	pthread_t id;
	unsigned seed;
	struct gpu *gpu;
};

static double deadline;
static atomic_uint chores_done;

static hsa_queue_t *queues[SHARED_QUEUES];
static struct kernel plain_kernels[2];
static hsalite_gpu *launcher;
static hsalite_kernel *greeters[2];

static atomic_uint dispatches, dispatches_seen, lines_expected, lines;
static hsa_signal_t handlers_left;

static unsigned pick(struct thread *thread, unsigned count)
{
	return (unsigned)rand_r(&thread->seed) % count;
}

static uint32_t new_salt(struct thread *thread)
{
	return 1 + pick(thread, 1000000);
}

static bool count_handler(hsa_signal_value_t value, void *counter)
{
	CHECK(value <= 0);
	if (counter)
		++*(atomic_uint *)counter;
	hsa_signal_subtract_screlease(handlers_left, 1);
	return false;
}

static void add_handler(hsa_signal_t signal, atomic_uint *counter)
{
	hsa_signal_add_relaxed(handlers_left, 1);
	MUST(hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_LT, 1, count_handler,
					  counter));
}

/*
 * A slot that two signals were given would show in the values. The last goes with a handler on it.
 */
static void make_signals(struct thread *thread)
{
	hsa_signal_t signals[100] = { 0 };
	unsigned count = 1 + pick(thread, COUNT_OF(signals));
	uint32_t salt = new_salt(thread);

	for (unsigned i = 0; i < count; i++)
		signals[i] = gpu_signal(thread->gpu, salt + i);
	add_handler(signals[count - 1], NULL);
	for (unsigned i = 0; i < count; i++)
		CHECK(hsa_signal_exchange_scacq_screl(signals[i], 0) == salt + i);
}

static hsa_signal_t copy_after(struct gpu *gpu, void *to, const void *from, size_t size,
			       hsa_signal_t before)
{
	hsa_signal_t done = gpu_signal(gpu, 1);

	MUST(hsa_amd_memory_async_copy(to, gpu->agent, from, gpu->agent, size, 1, &before, done));
	return done;
}

/* The bytes go through the copy engine, the copy kernel and the staging buffer. */
static void make_buffers(struct thread *thread)
{
	struct gpu *gpu = thread->gpu;
	size_t size = 1 + pick(thread, LARGEST_BUFFER);
	char *source = gpu_allocate(gpu, gpu->host_fine, size), result[LARGEST_BUFFER];
	void *first = gpu_allocate(gpu, gpu->vram, size);
	void *second = gpu_allocate(gpu, gpu->vram, size);
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };

	fill_with_noise(source, size, new_salt(thread));

	hsa_signal_t uploaded = copy_after(gpu, first, source, size, gpu_signal(gpu, 0));

	wait_for(copy_after(gpu, second, first, size, uploaded), 0);
	MUST(hsa_memory_copy(result, second, size));
	CHECK(memcmp(source, result, size) == 0);
	MUST(hsa_amd_pointer_info(source + size - 1, &info, NULL, NULL, NULL));
	CHECK(info.hostBaseAddress == source && info.sizeInBytes == size);
}

/* All threads lock the same range, so its count goes up and down. */
static void lock_memory(struct thread *thread)
{
	static uint32_t pageable[THREADS];
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	void *locked;

	MUST(hsa_amd_memory_lock(pageable, sizeof(pageable), &thread->gpu->agent, 1, &locked));
	MUST(hsa_amd_pointer_info(pageable, &info, NULL, NULL, NULL));
	CHECK(info.type == HSA_EXT_POINTER_TYPE_LOCKED && info.agentBaseAddress == locked);
	MUST(hsa_amd_memory_unlock(pageable));
}

static hsa_queue_t *new_queue(const struct gpu *gpu)
{
	hsa_queue_t *queue;

	MUST(hsa_queue_create(gpu->agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
	return queue;
}

static void make_a_queue(struct thread *thread)
{
	hsa_queue_t *queue = new_queue(thread->gpu);

	run_work(thread->gpu, queue, plain_kernels[pick(thread, 2)], new_salt(thread));
	MUST(hsa_queue_destroy(queue));
}

static void make_an_executable(struct thread *thread)
{
	hsa_executable_t executable = gpu_load_path(thread->gpu, code_path("plain").text);

	run_work(thread->gpu, queues[pick(thread, SHARED_QUEUES)],
		 find_kernel(thread->gpu, executable, "square"), new_salt(thread));
}

/* All threads together have more packets than a ring has slots. */
static void dispatch_a_burst(struct thread *thread)
{
	hsa_kernel_dispatch_packet_t packets[BURST];
	struct work works[BURST];

	for (int i = 0; i < BURST; i++) {
		works[i].salt = new_salt(thread);
		packets[i] = work_packet(thread->gpu, plain_kernels[pick(thread, 2)], &works[i]);
		add_handler(packets[i].completion_signal, &dispatches_seen);
	}
	for (int i = 0; i < BURST; i++)
		submit(queues[pick(thread, SHARED_QUEUES)], &packets[i]);
	dispatches += BURST;
	for (int i = 0; i < BURST; i++) {
		wait_for(packets[i].completion_signal, 0);
		CHECK(is_done(works[i]));
	}
}

static void launch_and_check(struct thread *thread, hsalite_kernel *kernel)
{
	struct work work = new_work(launcher, new_salt(thread));

	MUST(launch_work(kernel, work));
	MUST(hsalite_wait(launcher, HSALITE_FOREVER));
	CHECK(is_done(work));
	MUST(hsa_memory_free(work.out));
}

static void launch_a_printer(struct thread *thread)
{
	lines_expected += LANES;
	launch_and_check(thread, greeters[pick(thread, COUNT_OF(greeters))]);
}

static void make_a_module(struct thread *thread)
{
	hsalite_module *module;
	hsalite_kernel *kernel;

	MUST(hsalite_module_load_file(launcher, code_path("plain").text, &module));
	MUST(hsalite_module_find_kernel(module, "square_on_stack", &kernel));
	launch_and_check(thread, kernel);
	hsalite_module_unload(module);
}

static void (*const chores[])(struct thread *thread) = {
	make_signals,	    make_buffers,     lock_memory,	make_a_queue,
	make_an_executable, dispatch_a_burst, launch_a_printer, make_a_module,
};

/* However slow the machine is, each thread does each chore once. */
static void *do_chores(void *argument)
{
	struct thread *thread = argument;
	unsigned first = pick(thread, COUNT_OF(chores));

	thread->gpu = gpu_open(0);
	for (size_t i = 0; i < COUNT_OF(chores) || seconds_now() < deadline; i++) {
		size_t chore = i < COUNT_OF(chores) ? first + i : pick(thread, COUNT_OF(chores));

		chores[chore % COUNT_OF(chores)](thread);
		gpu_release_since(thread->gpu, NULL);
		chores_done++;
		trial_extend();
	}
	gpu_close(thread->gpu);
	return NULL;
}

static void run_threads(void *(*run)(void *thread), double seconds)
{
	struct thread threads[THREADS];

	deadline = seconds_now() + seconds;
	for (unsigned i = 0; i < THREADS; i++) {
		threads[i].seed = i;
		CHECK(pthread_create(&threads[i].id, NULL, run, &threads[i]) == 0);
	}
	for (unsigned i = 0; i < THREADS; i++)
		CHECK(pthread_join(threads[i].id, NULL) == 0);
}

static void share_a_launcher(void)
{
	bool has_atomics = !in_profile("no-pcie-atomics");

	MUST(hsalite_gpu_open(0, &launcher));
	MUST(hsalite_services_set_output(hsalite_gpu_services(launcher), count_line, &lines));
	greeters[0] = load_kernel(launcher, "buffered", "greet");
	greeters[1] = has_atomics ? load_kernel(launcher, "talk", "greet") : greeters[0];
}

static void threads_share_objects(const void *seconds)
{
	struct gpu *gpu = gpu_open(0);
	hsa_executable_t executable = gpu_load_path(gpu, code_path("plain").text);
	struct rusage usage;

	plain_kernels[0] = find_kernel(gpu, executable, "square");
	plain_kernels[1] = find_kernel(gpu, executable, "square_on_stack");
	for (size_t i = 0; i < SHARED_QUEUES; i++)
		queues[i] = new_queue(gpu);
	handlers_left = gpu_signal(gpu, 0);
	share_a_launcher();

	run_threads(do_chores, *(const double *)seconds);
	wait_for(handlers_left, 0);
	hsalite_gpu_close(launcher);
	for (size_t i = 0; i < SHARED_QUEUES; i++)
		MUST(hsa_queue_destroy(queues[i]));
	gpu_close(gpu);
	getrusage(RUSAGE_SELF, &usage);
	printf("%u chores; %u of %u dispatches and %u of %u lines counted; at most %ld MiB resident\n",
	       chores_done, dispatches_seen, dispatches, lines, lines_expected,
	       usage.ru_maxrss >> 10);
	CHECK(dispatches_seen == dispatches && lines == lines_expected);
}

static bool clear_signal(hsa_signal_value_t value, void *signal)
{
	hsa_signal_subtract_screlease((hsa_signal_t){ (uintptr_t)signal }, value);
	return false;
}

/* Whoever comes first starts the runtime, and whoever is last stops it. */
static void *come_and_go(void *argument)
{
	do {
		hsa_signal_t signal;

		usleep(pick(argument, 20000));
		MUST(hsa_init());
		MUST(hsa_signal_create(1, 0, NULL, &signal));
		MUST(hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_EQ, 1, clear_signal,
						  (void *)signal.handle));
		wait_for(signal, 0);
		MUST(hsa_signal_destroy(signal));
		MUST(hsa_shut_down());
		trial_extend();
	} while (seconds_now() < deadline);
	return NULL;
}

static void threads_start_and_stop_the_runtime(const void *seconds)
{
	run_threads(come_and_go, *(const double *)seconds / 10);
	CHECK(!is_running());
}

int main(int argc, char **argv)
{
	double seconds = argc == 2 ? strtod(argv[1], NULL) : 0;

	if (seconds <= 0)
		trial_fail("usage: stress-threads SECONDS");
	return !trial_passes(threads_share_objects, &seconds) ||
	       !trial_passes(threads_start_and_stop_the_runtime, &seconds);
}
