/* The life of a buffer, in the runtime and in the model alike. */
#include "hsa/workloads/property/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A small allocation may keep a whole block of this size from being used for a large one. */
#define VRAM_BLOCK (2 * MIB)
#define LARGEST_MODELLED (3 * MIB)
#define END_OF_HUGE (16 * KIB)

void worker_fail(const struct worker *worker, const char *format, ...)
{
	va_list arguments;

	flockfile(stderr);
	fprintf(stderr, "seed %" PRIu64 ", worker %u, step %lu (%s): ", worker->machine->seed,
		worker->index, worker->step, worker->step_name);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	_exit(EXIT_FAILURE);
}

void check_status(const struct worker *worker, hsa_status_t status, const char *call)
{
	if (status != HSA_STATUS_SUCCESS)
		worker_fail(worker, "%s gives %#x", call, status);
}

/* The upper half of Knuth's MMIX generator. */
size_t roll(struct worker *worker, size_t limit)
{
	worker->random = worker->random * 6364136223846793005 + 1442695040888963407;
	return (worker->random >> 32) % limit;
}

static size_t roll_size(struct worker *worker, enum kind kind)
{
	size_t class = roll(worker, 32);

	if (class < 8 && kind == VRAM)
		return 16 * MIB + roll(worker, 96 * MIB);
	if (class == 8)
		return MIB + roll(worker, LARGEST_MODELLED - MIB);
	return 1 + roll(worker, class < 16 ? 64 * KIB : 4 * KIB);
}

static long vram_charge(const struct buffer *buffer)
{
	return (long)((buffer->size + VRAM_BLOCK - 1) / VRAM_BLOCK * VRAM_BLOCK);
}

/* Running kernels may need what is left for their scratch. Idle queues have no such excuse. */
static hsa_status_t allocate_on_idle_gpu(struct worker *worker, struct buffer *buffer)
{
	struct machine *machine = worker->machine;
	hsa_status_t status;

	pthread_rwlock_unlock(&machine->activity);
	pthread_rwlock_wrlock(&machine->activity);
	status = hsa_amd_memory_pool_allocate(machine->gpus[buffer->gpu]->vram, buffer->size, 0,
					      (void **)&buffer->base);
	pthread_rwlock_unlock(&machine->activity);
	pthread_rwlock_rdlock(&machine->activity);
	return status;
}

static bool allocate_vram(struct worker *worker, struct buffer *buffer)
{
	struct machine *machine = worker->machine;
	atomic_long *left = &machine->vram_left[buffer->gpu];
	hsa_status_t status;

	if (atomic_fetch_sub(left, vram_charge(buffer)) < vram_charge(buffer)) {
		atomic_fetch_add(left, vram_charge(buffer));
		return false;
	}
	status = hsa_amd_memory_pool_allocate(machine->gpus[buffer->gpu]->vram, buffer->size, 0,
					      (void **)&buffer->base);
	if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
		status = allocate_on_idle_gpu(worker, buffer);
	if (status != HSA_STATUS_SUCCESS)
		worker_fail(worker,
			    "%zu bytes of VRAM give %#x, though the model has %ld more to spare",
			    buffer->size, status, atomic_load(left));
	buffer->access = 1U << buffer->gpu;
	return true;
}

static void allocate_from_host_pool(struct worker *worker, struct buffer *buffer)
{
	const struct gpu *gpu = worker->machine->gpus[buffer->gpu];
	const hsa_amd_memory_pool_t pools[] = { gpu->host_fine, gpu->host_coarse, gpu->kernarg };

	CHECK_CALL(worker, hsa_amd_memory_pool_allocate(pools[roll(worker, COUNT_OF(pools))],
							buffer->size, 0, (void **)&buffer->base));
}

/* There are few places to start, so workers often lock one address, with different lengths. */
static void lock_part_of_arena(struct worker *worker, struct buffer *buffer)
{
	struct machine *machine = worker->machine;
	size_t first = roll(worker, STRIPES / 2 / 3) * 3;
	size_t own = first + (worker->index + WORKERS - first % WORKERS) % WORKERS +
		     roll(worker, 2) * WORKERS;
	size_t offset = (own - first) * STRIPE_BYTES;
	uint8_t *base_on_gpu;

	buffer->base = machine->arena + first * STRIPE_BYTES;
	buffer->size = offset + STRIPE_BYTES + roll(worker, ARENA_BYTES - (own + 1) * STRIPE_BYTES);
	CHECK_CALL(worker,
		   hsa_amd_memory_lock(buffer->base, buffer->size, NULL, 0, (void **)&base_on_gpu));
	buffer->access = (1U << GPUS) - 1;
	buffer->bytes = buffer->base + offset;
	buffer->bytes_on_gpu = base_on_gpu + offset;
	buffer->shadow = machine->arena_shadow + own * STRIPE_BYTES;
	buffer->length = STRIPE_BYTES;
}

static void write_first_bytes(struct worker *worker, struct buffer *buffer)
{
	size_t start = buffer->size > LARGEST_MODELLED ? (buffer->size - END_OF_HUGE) / 4 * 4 : 0;

	buffer->bytes = buffer->bytes_on_gpu = buffer->base + start;
	buffer->length = buffer->size - start;
	buffer->shadow = malloc(buffer->length);
	CHECK(worker, buffer->shadow);
	fill_with_noise(buffer->shadow, buffer->length, worker->random);
	CHECK_CALL(worker, hsa_memory_copy(buffer->bytes, buffer->shadow, buffer->length));
}

bool buffer_create(struct worker *worker, struct buffer *buffer, enum kind kind)
{
	*buffer = (struct buffer){ .kind = kind, .gpu = roll(worker, GPUS) };
	if (kind == LOCKED) {
		lock_part_of_arena(worker, buffer);
		return true;
	}
	buffer->size = roll_size(worker, kind);
	if (kind == PAGEABLE)
		buffer->base = malloc(buffer->size);
	else if (kind == HOST_POOL)
		allocate_from_host_pool(worker, buffer);
	else if (!allocate_vram(worker, buffer))
		return false;
	CHECK(worker, buffer->base);
	write_first_bytes(worker, buffer);
	return true;
}

void buffer_destroy(struct worker *worker, struct buffer *buffer)
{
	buffer_compare(worker, buffer, 0, buffer->length);
	if (buffer->kind == LOCKED)
		CHECK_CALL(worker, hsa_amd_memory_unlock(buffer->base));
	else if (buffer->kind == PAGEABLE)
		free(buffer->base);
	else
		CHECK_CALL(worker, hsa_amd_memory_pool_free(buffer->base));
	if (buffer->kind == VRAM)
		atomic_fetch_add(&worker->machine->vram_left[buffer->gpu], vram_charge(buffer));
	if (buffer->kind != LOCKED)
		free(buffer->shadow);
	buffer->base = NULL;
}

void buffer_set_access(struct worker *worker, struct buffer *buffer, unsigned int access)
{
	hsa_agent_t agents[GPUS];
	uint32_t count = 0;

	for (unsigned int i = 0; i < GPUS; i++)
		if (access & 1U << i)
			agents[count++] = worker->machine->gpus[i]->agent;
	CHECK_CALL(worker, hsa_amd_agents_allow_access(count, agents, NULL, buffer->base));
	buffer->access = access | (buffer->kind == VRAM ? 1U << buffer->gpu : 0);
}

void buffer_open_to(struct worker *worker, struct buffer *buffer, unsigned int access)
{
	if (access & ~buffer->access)
		buffer_set_access(worker, buffer, buffer->access | access);
}

void buffer_compare(struct worker *worker, const struct buffer *buffer, size_t offset, size_t size)
{
	static const char *const kinds[] = { "VRAM", "a host pool", "locked memory",
					     "pageable memory" };
	const uint8_t *expected = buffer->shadow + offset;
	uint8_t *seen = malloc(size);

	CHECK(worker, seen);
	if (buffer->kind == VRAM)
		CHECK_CALL(worker, hsa_memory_copy(seen, buffer->bytes + offset, size));
	else
		memcpy(seen, buffer->bytes + offset, size);
	if (memcmp(seen, expected, size) != 0) {
		size_t at = 0;

		while (seen[at] == expected[at])
			at++;
		worker_fail(worker, "%p, in %zu bytes of %s at %p, is %#x and should be %#x",
			    (void *)(buffer->bytes + offset + at), buffer->size,
			    kinds[buffer->kind], (void *)buffer->base, seen[at], expected[at]);
	}
	free(seen);
}
