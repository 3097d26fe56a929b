/* Runs the copy and fill kernels, and the instruction-cache flush. */
#include "runtime/copy/blit.h"

#include "gpu/pm4.h"
#include "runtime/base/api.h"
#include "runtime/copy/kernels.h"
#include "runtime/queue/queue.h"
#include "runtime/signal/wait.h"

#define STAGING_SIZE ((size_t)1 << 20)
#define GROUPS_PER_CU 8 /* enough waves to hide the latency of memory */

/* AMD's vendor packet that runs a buffer of PM4 commands (ROCr, AqlQueue::ExecutePM4). */
#define VENDOR_FORMAT_PM4 (1 << 16)
#define PM4_WORDS_LEFT_IN_PACKET 10

/* Everything that the GPU reads for us, in one buffer of host memory. */
struct shared {
	char staging[STAGING_SIZE];
	alignas(64) union {
		struct blit_copy_args copy;
		struct blit_fill_args fill;
	} arguments;
	alignas(64) uint32_t pm4[8];
	alignas(BLIT_IMAGE_ALIGNMENT) char image[];
};

/* Without a queue, it has not been started. */
static struct blitter {
	struct lock lock; /* held for a whole operation */
	struct agent *gpu;
	const struct blit_kernels *kernels;
	struct queue *queue;
	struct signal *completion;
	struct kfd_buffer buffer;
	struct shared *shared;
} blitters[KFD_MAX_DEVICES] = { [0 ... KFD_MAX_DEVICES - 1] = { .lock = LOCK_INIT(LOCK_BLITTER) } };

static hsa_status_t run_packet(struct blitter *blitter, union aql_packet *packet)
{
	TRY(queue_check(blitter->queue));
	packet->dispatch.completion_signal = signal_handle(blitter->completion);
	signal_store(blitter->completion, 1);
	TRY(queue_submit(blitter->queue, packet));
	return queue_wait(blitter->queue, blitter->completion, WAIT_FOREVER);
}

static hsa_status_t flush_code(struct blitter *blitter)
{
	uint64_t commands = (uintptr_t)blitter->shared->pm4;
	union aql_packet packet = { .words = {
					    HSA_PACKET_TYPE_VENDOR_SPECIFIC | VENDOR_FORMAT_PM4,
					    PM4_HEADER(PM4_INDIRECT_BUFFER,
						       PM4_INDIRECT_BUFFER_WORDS),
					    (uint32_t)commands,
					    (uint32_t)(commands >> 32),
					    family_of(blitter->gpu)->code_flush->word_count |
						    PM4_IB_VALID,
					    PM4_WORDS_LEFT_IN_PACKET,
				    } };

	return run_packet(blitter, &packet);
}

static uint32_t grid_for(const struct blitter *blitter, size_t size)
{
	uint64_t groups = size / (BLIT_GROUP_SIZE * BLIT_STEP_BYTES) + 1;

	return (uint32_t)min(groups, blitter->gpu->node->cus * GROUPS_PER_CU) * BLIT_GROUP_SIZE;
}

static hsa_status_t run_kernel(struct blitter *blitter, uint32_t descriptor_offset, uint32_t grid)
{
	union aql_packet packet = { .dispatch = {
					    .header =
						    ORDERED_HEADER(HSA_PACKET_TYPE_KERNEL_DISPATCH),
					    .setup = 1
						     << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
					    .workgroup_size_x = BLIT_GROUP_SIZE,
					    .workgroup_size_y = 1,
					    .workgroup_size_z = 1,
					    .grid_size_x = grid,
					    .grid_size_y = 1,
					    .grid_size_z = 1,
					    .kernel_object = (uintptr_t)blitter->shared->image +
							     descriptor_offset,
					    .kernarg_address = &blitter->shared->arguments,
				    } };

	return run_packet(blitter, &packet);
}

static hsa_status_t run_copy(struct blitter *blitter, void *destination, const void *source,
			     size_t size)
{
	uint32_t grid = grid_for(blitter, size);

	blitter->shared->arguments.copy =
		(struct blit_copy_args){ (uintptr_t)destination, (uintptr_t)source, size, grid };
	return run_kernel(blitter, blitter->kernels->copy_offset, grid);
}

static hsa_status_t blitter_start(struct blitter *blitter, struct agent *gpu)
{
	blitter->gpu = gpu;
	blitter->kernels = family_of(gpu)->blit_kernels;
	if (kfd_buffer_create_on(&blitter->buffer, gpu->device,
				 sizeof(struct shared) + blitter->kernels->size, KFD_SHARED_MEMORY))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot prepare a copy on %s: %s",
			    gpu->label, kfd_error());
	blitter->shared = blitter->buffer.address;
	memcpy(blitter->shared->image, blitter->kernels->image, blitter->kernels->size);
	memcpy(blitter->shared->pm4, family_of(gpu)->code_flush->words,
	       sizeof(blitter->shared->pm4));

	TRY(signal_create(0, SIGNAL_FOR_PROGRAM, &blitter->completion));
	TRY(queue_create(gpu, QUEUE_BLIT, QUEUE_MIN_PACKETS, &blitter->queue));
	/* The kernels and the trap handler may lie where other code once was. */
	return flush_code(blitter);
}

void blit_stop(struct agent *gpu)
{
	struct blitter *blitter = &blitters[gpu->index];

	queue_destroy(blitter->queue);
	signal_release(blitter->completion);
	kfd_buffer_destroy(&blitter->buffer);
	blitter->queue = NULL;
	blitter->completion = NULL;
}

/* On success the caller holds the lock, and gives it back with blitter_unlock(). */
static hsa_status_t blitter_lock(struct agent *gpu, struct blitter **result)
{
	struct blitter *blitter = *result = &blitters[gpu->index];

	lock_acquire(&blitter->lock);
	hsa_status_t status = blitter->queue ? HSA_STATUS_SUCCESS : blitter_start(blitter, gpu);

	if (status != HSA_STATUS_SUCCESS) {
		blit_stop(gpu);
		lock_release(&blitter->lock);
	}
	return status;
}

static hsa_status_t blitter_unlock(struct blitter *blitter, hsa_status_t status)
{
	lock_release(&blitter->lock);
	return status;
}

hsa_status_t blit_copy(struct agent *gpu, void *destination, const void *source, size_t size)
{
	struct blitter *blitter;

	TRY(blitter_lock(gpu, &blitter));
	return blitter_unlock(blitter, run_copy(blitter, destination, source, size));
}

hsa_status_t blit_fill(struct agent *gpu, void *destination, uint32_t pattern, size_t count)
{
	struct blitter *blitter;

	TRY(blitter_lock(gpu, &blitter));

	uint32_t grid = grid_for(blitter, count * sizeof(pattern));

	blitter->shared->arguments.fill =
		(struct blit_fill_args){ (uintptr_t)destination, count, pattern, grid };
	return blitter_unlock(blitter, run_kernel(blitter, blitter->kernels->fill_offset, grid));
}

/* Staging works for any host memory. Locking it instead would fail for a read-only page. */
static hsa_status_t copy_staged(struct agent *gpu, char *destination, const char *source,
				size_t size, bool is_from_host)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	struct blitter *blitter;

	TRY(blitter_lock(gpu, &blitter));
	for (size_t done = 0; done < size && status == HSA_STATUS_SUCCESS; done += STAGING_SIZE) {
		char *staging = blitter->shared->staging;
		size_t piece = min(size - done, STAGING_SIZE);

		if (is_from_host) {
			memcpy(staging, source + done, piece);
			status = run_copy(blitter, destination + done, staging, piece);
		} else {
			status = run_copy(blitter, staging, source + done, piece);
			memcpy(destination + done, staging, piece);
		}
	}
	return blitter_unlock(blitter, status);
}

hsa_status_t blit_write(struct agent *gpu, void *destination, const void *host, size_t size)
{
	return copy_staged(gpu, destination, host, size, true);
}

hsa_status_t blit_read(struct agent *gpu, void *host, const void *source, size_t size)
{
	return copy_staged(gpu, host, source, size, false);
}

hsa_status_t blit_flush_code(struct agent *gpu)
{
	struct blitter *blitter;

	TRY(blitter_lock(gpu, &blitter));
	return blitter_unlock(blitter, flush_code(blitter));
}
