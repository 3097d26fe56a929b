/*
 * workloads-property [SEED [STEPS]]
 *
 * Several threads allocate, lock, open, copy, fill and run kernels at random on two GPUs with
 * little VRAM, and the runtime must agree with model.h at every step. A seed fixes the dice, but
 * not the threads' timing.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "hsa/workloads/property/model.h"

#define DEFAULT_STEPS 300
#define QUEUE_SIZE 64
#define KERNARG_BYTES 4096
/* For the runtime's own queues and code, and the least scratch that every worker's kernel needs. */
#define VRAM_SPARED (40 * MIB)

static struct machine machine = { .seed = 1 };
static struct worker workers[WORKERS];
static unsigned long steps_to_take = DEFAULT_STEPS;
static atomic_ulong steps_taken[STEP_KINDS];

static size_t roll_step(struct worker *worker)
{
	size_t total = 0, kind = 0;

	for (size_t i = 0; i < STEP_KINDS; i++)
		total += steps[i].weight;
	for (size_t left = roll(worker, total); left >= steps[kind].weight; kind++)
		left -= steps[kind].weight;
	return kind;
}

static void *work(void *data)
{
	struct worker *worker = data;

	for (worker->step = 0; worker->step < steps_to_take; worker->step++) {
		size_t kind = roll_step(worker);

		worker->step_name = steps[kind].name;
		pthread_rwlock_rdlock(&machine.activity);
		steps_taken[kind] += steps[kind].take(worker);
		pthread_rwlock_unlock(&machine.activity);
	}
	worker->step_name = "the end";
	pthread_rwlock_rdlock(&machine.activity);
	for (size_t i = 0; i < SLOTS; i++)
		if (worker->buffers[i].base)
			buffer_destroy(worker, &worker->buffers[i]);
	pthread_rwlock_unlock(&machine.activity);
	return NULL;
}

static void on_queue_error(hsa_status_t status, hsa_queue_t *queue, void *worker)
{
	worker_fail(worker, "queue %" PRIu64 " fails with %#x", queue->id, status);
}

static void worker_open(struct worker *worker, unsigned int index)
{
	const hsa_agent_t agents[GPUS] = { machine.gpus[0]->agent, machine.gpus[1]->agent };
	struct gpu *gpu = machine.gpus[0];

	*worker = (struct worker){ .machine = &machine, .index = index };
	fill_with_noise(&worker->random, sizeof(worker->random), machine.seed * WORKERS + index);
	worker->kernarg = memset(gpu_allocate(gpu, gpu->kernarg, KERNARG_BYTES), 0, KERNARG_BYTES);
	assert_success(hsa_amd_agents_allow_access(GPUS, agents, NULL, worker->kernarg));
	for (size_t i = 0; i < COUNT_OF(worker->signals); i++)
		worker->signals[i] = gpu_signal(gpu, 0);
	for (size_t i = 0; i < GPUS; i++)
		assert_success(hsa_queue_create(agents[i], QUEUE_SIZE, HSA_QUEUE_TYPE_MULTI,
						on_queue_error, worker, UINT32_MAX, UINT32_MAX,
						&worker->queues[i]));
}

static void machine_open(void)
{
	pthread_rwlockattr_t writers_first;

	for (unsigned int i = 0; i < GPUS; i++) {
		struct gpu *gpu = machine.gpus[i] = gpu_open(i);
		hsa_executable_t code = gpu_load(gpu, "api-compute");

		machine.small_scratch[i] = find_kernel(gpu, code, "small_scratch");
		machine.large_scratch[i] = find_kernel(gpu, code, "large_scratch");
		assert_success(hsa_amd_memory_pool_get_info(
			gpu->vram, HSA_AMD_MEMORY_POOL_INFO_SIZE, &machine.vram_size));
		/* A real card's VRAM would put no pressure on anything. */
		assert_in_range(machine.vram_size, 128 * MIB, 512 * MIB);
		machine.vram_left[i] = (long)(machine.vram_size - VRAM_SPARED);
	}
	machine.has_peers = pool_access(machine.gpus[0]->agent, machine.gpus[1]->vram) !=
			    HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
	assert_int_equal(machine.has_peers, !in_profile("small-bar"));

	machine.arena =
		mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_ptr_not_equal(machine.arena, MAP_FAILED);
	fill_with_noise(machine.arena, ARENA_BYTES, machine.seed);
	memcpy(machine.arena_shadow, machine.arena, ARENA_BYTES);

	pthread_rwlockattr_init(&writers_first);
	pthread_rwlockattr_setkind_np(&writers_first, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
	assert_int_equal(pthread_rwlock_init(&machine.activity, &writers_first), 0);
}

static void the_runtime_agrees_with_the_model(void **state)
{
	(void)state;
	machine_open();
	for (unsigned int i = 0; i < WORKERS; i++)
		worker_open(&workers[i], i);
	for (size_t i = 0; i < WORKERS; i++)
		assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
	for (size_t i = 0; i < WORKERS; i++)
		assert_int_equal(pthread_join(workers[i].thread, NULL), 0);

	assert_memory_equal(machine.arena, machine.arena_shadow, ARENA_BYTES);
	for (size_t i = 0; i < STEP_KINDS; i++) {
		print_message("%s: %lu times\n", steps[i].name, atomic_load(&steps_taken[i]));
		assert_true(steps_taken[i] > 0);
	}
	/* All is freed, so nearly all of the VRAM can be had in one piece. */
	for (size_t i = 0; i < GPUS; i++)
		gpu_allocate(machine.gpus[i], machine.gpus[i]->vram,
			     machine.vram_size - VRAM_SPARED);

	for (size_t i = 0; i < WORKERS; i++)
		for (size_t gpu = 0; gpu < GPUS; gpu++)
			assert_success(hsa_queue_destroy(workers[i].queues[gpu]));
	for (size_t i = 0; i < GPUS; i++)
		gpu_close(machine.gpus[i]);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_on_the_requested_runtime),
		cmocka_unit_test(the_runtime_agrees_with_the_model),
	};

	if (argc > 1)
		machine.seed = strtoull(argv[1], NULL, 0);
	if (argc > 2)
		steps_to_take = strtoul(argv[2], NULL, 0);
	/* Said first, since the simulator or a fault may end the run without a word from here. */
	fprintf(stderr, "seed %" PRIu64 ", %lu steps\n", machine.seed, steps_to_take);
	return cmocka_run_group_tests(tests, NULL, NULL) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
