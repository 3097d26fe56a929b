/* Locked memory: an SVM range at the host's address, or an alias where the driver has no SVM. */
#include <stdio.h>
#include <sys/mman.h>

#include "hsa/workloads/workload.h"

#define WORDS 100

static uint8_t *lock(void *bytes, size_t size)
{
	void *on_gpu;

	assert_success(hsa_amd_memory_lock(bytes, size, NULL, 0, &on_gpu));
	return on_gpu;
}

WORKLOAD(a_lock_gives_the_hosts_own_address)
{
	uint8_t *bytes = map_noise(3 * PAGE) + PAGE - 8;
	void *on_gpu;

	assert_ptr_equal(lock(bytes, PAGE), bytes);
	assert_kernel_reads(gpu, bytes, bytes, WORDS);
	assert_success(hsa_amd_memory_unlock(bytes));

	bytes = map_noise(PAGE);
	assert_success(hsa_amd_memory_lock_to_pool(bytes, PAGE, &gpu->agent, 1, gpu->host_coarse, 0,
						   &on_gpu));
	assert_ptr_equal(on_gpu, bytes);
	assert_kernel_reads(gpu, bytes, bytes, WORDS);
	assert_success(hsa_amd_memory_unlock(bytes));
}

/* As a program maps a model's weights. */
static void *map_read_only_file(const void *contents, size_t size)
{
	FILE *file = tmpfile();
	void *bytes;

	if (!file)
		fail_test("cannot make a temporary file");
	assert_int_equal(fwrite(contents, 1, size, file), size);
	assert_int_equal(fflush(file), 0);
	bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fileno(file), 0);
	assert_ptr_not_equal(bytes, MAP_FAILED);
	assert_int_equal(fclose(file), 0);
	return bytes;
}

WORKLOAD(a_read_only_mapping_locks_and_uploads)
{
	const size_t size = 16 * PAGE;
	const uint8_t *noise = map_noise(size);
	void *weights = map_read_only_file(noise, size);
	struct place locked = { lock(weights, size), gpu->cpu }, vram = place_in_vram(gpu, size);

	wait_for(start_copy(gpu, vram, locked, size, NO_SIGNAL), 0);
	assert_kernel_reads(gpu, locked.bytes, noise, WORDS);
	assert_success(hsa_amd_memory_unlock(weights));
	assert_holds(vram.bytes, noise, size);
}

WORKLOAD(without_svm_a_lock_still_reaches_the_hosts_pages)
{
	uint32_t *words = (uint32_t *)(map_noise(2 * PAGE) + PAGE - 8);
	uint32_t *on_gpu = (uint32_t *)lock(words, 2 * WORDS * sizeof(*words));

	gpu_run(gpu, map_packet(gpu, load_step(gpu), on_gpu + WORDS, on_gpu, WORDS));
	assert_stepped(words + WORDS, words, WORDS);
	assert_success(hsa_amd_memory_unlock(words));
}

/* Whatever a runtime does to copy fast, it cannot pin such pages for writing. */
WORKLOAD(without_svm_a_read_only_mapping_still_uploads)
{
	const size_t size = 5 * MIB;
	const uint8_t *noise = map_noise(size);
	void *vram = gpu_allocate(gpu, gpu->vram, size);

	assert_success(hsa_memory_copy(vram, map_read_only_file(noise, size), size));
	assert_holds(vram, noise, size);
}

/*
 * Two have one address, one lies inside the second, and one shares only a page with it. An unlock
 * names only the address, so both of the first two must last until that is unlocked twice.
 */
static const struct span {
	size_t start, size;
} spans[] = { { 8, PAGE }, { 8, 4 * PAGE }, { 2 * PAGE, PAGE }, { 4 * PAGE + 16, 2 * PAGE } };

#define SPANS COUNT_OF(spans)
#define ORDERS 24 /* the factorial of SPANS */

/* Gives each permutation for one of the numbers below ORDERS. */
static void permute(size_t order[SPANS], size_t number)
{
	for (size_t i = 0; i < SPANS; i++) {
		size_t place = number % (i + 1);

		number /= i + 1;
		order[i] = i;
		order[i] = order[place];
		order[place] = i;
	}
}

static void overlap_locks_in_every_order(struct gpu *gpu)
{
	struct kernel step = load_step(gpu);

	for (size_t number = 0; number < ORDERS; number++) {
		uint8_t *bytes = map_noise(7 * PAGE), *on_gpu[SPANS];
		size_t locks[SPANS], unlocks[SPANS];

		permute(locks, number * 7 % ORDERS);
		permute(unlocks, number);
		for (size_t i = 0; i < SPANS; i++)
			on_gpu[locks[i]] =
				lock(bytes + spans[locks[i]].start, spans[locks[i]].size);
		for (size_t gone = 0; gone < SPANS; gone++) {
			for (size_t i = gone; i < SPANS; i++) {
				struct span span = spans[unlocks[i]];
				size_t last = span.size - sizeof(uint32_t);
				const uint32_t *in = (uint32_t *)(on_gpu[unlocks[i]] + last);

				assert_stepped(run_map(gpu, step, in, 1),
					       (uint32_t *)(bytes + span.start + last), 1);
			}
			assert_success(hsa_amd_memory_unlock(bytes + spans[unlocks[gone]].start));
		}
		assert_int_equal(munmap(bytes, 7 * PAGE), 0);
	}
}

WORKLOAD(overlapping_locks_end_in_any_order)
{
	overlap_locks_in_every_order(gpu);
}

WORKLOAD(without_svm_overlapping_locks_end_in_any_order)
{
	overlap_locks_in_every_order(gpu);
}

/* A large blocking copy may lock the pages for itself, and must leave the program's lock alone. */
WORKLOAD(a_lock_outlasts_a_blocking_copy_of_its_pages)
{
	const size_t size = 5 * MIB;
	uint8_t *bytes = map_noise(size);
	uint8_t *on_gpu = lock(bytes + MIB, PAGE);
	void *vram = gpu_allocate(gpu, gpu->vram, size);

	assert_success(hsa_memory_copy(vram, bytes, size));
	assert_kernel_reads(gpu, on_gpu, bytes + MIB, WORDS);
	assert_success(hsa_amd_memory_unlock(bytes + MIB));
	assert_holds(vram, bytes, size);
}

static double cost_of_a_lock(struct gpu *gpu, size_t count)
{
	const size_t stride = 2 * PAGE;
	uint8_t *bytes = mmap(NULL, count * stride, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	double start = cpu_seconds(CLOCK_THREAD_CPUTIME_ID), cost;

	(void)gpu;
	assert_ptr_not_equal(bytes, MAP_FAILED);
	for (size_t i = 0; i < count; i++)
		lock(bytes + i * stride, PAGE);
	for (size_t i = 0; i < count; i++) {
		hsa_amd_pointer_info_t info = { .size = sizeof(info) };

		assert_success(hsa_amd_pointer_info(&info, &info, NULL, NULL, NULL));
		assert_success(hsa_amd_memory_unlock(bytes + i * stride));
	}
	cost = (cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - start) / (double)count;
	assert_int_equal(munmap(bytes, count * stride), 0);
	return cost;
}

WORKLOAD(a_lock_costs_the_same_among_ten_times_as_many)
{
	assert_cost_is_level(gpu, cost_of_a_lock, 1500);
}
