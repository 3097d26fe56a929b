/*
 * Copies between VRAM and host memory that no GPU can reach. The bytes pass through the two halves
 * of a buffer, so that the CPU fills or empties one while the GPU is at the other.
 */
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/copy/blit.h"

#define HALF_SIZE ((size_t)512 << 10)

/* Each copy has a buffer to itself. A GPU keeps so many for the next ones. */
#define KEPT_BUFFERS 4

static struct kfd_buffer *_Atomic kept[KFD_MAX_DEVICES][KEPT_BUFFERS];

static hsa_status_t take_buffer(struct agent *gpu, struct kfd_buffer **buffer)
{
	for (size_t i = 0; i < KEPT_BUFFERS; i++) {
		*buffer = atomic_exchange(&kept[gpu->index][i], NULL);
		if (*buffer)
			return HSA_STATUS_SUCCESS;
	}
	*buffer = malloc(sizeof(**buffer));
	if (!*buffer)
		return fail_for_memory("prepare a copy");
	if (kfd_buffer_create_on(*buffer, gpu->device, 2 * HALF_SIZE, KFD_SHARED_MEMORY) == 0)
		return HSA_STATUS_SUCCESS;
	free(*buffer);
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot prepare a copy on %s: %s",
		    gpu->label, kfd_error());
}

static void destroy_buffer(struct kfd_buffer *buffer)
{
	if (buffer)
		kfd_buffer_destroy(buffer);
	free(buffer);
}

static void give_back_buffer(const struct agent *gpu, struct kfd_buffer *buffer)
{
	for (size_t i = 0; buffer && i < KEPT_BUFFERS; i++)
		buffer = atomic_exchange(&kept[gpu->index][i], buffer);
	destroy_buffer(buffer);
}

void staging_stop(struct agent *gpu)
{
	for (size_t i = 0; i < KEPT_BUFFERS; i++)
		destroy_buffer(atomic_exchange(&kept[gpu->index][i], NULL));
}

struct passage {
	struct agent *gpu;
	char *to, *staging;
	const char *from;
	size_t size;
};

static char *half_for(const struct passage *passage, size_t offset)
{
	return passage->staging + offset % (2 * HALF_SIZE);
}

static size_t piece_at(const struct passage *passage, size_t offset)
{
	return min(passage->size - offset, HALF_SIZE);
}

static hsa_status_t pass_in(const struct passage *passage)
{
	int64_t mark = 0, earlier_mark = 0;

	for (size_t at = 0; at < passage->size; at += HALF_SIZE) {
		if (earlier_mark)
			TRY(blit_wait(passage->gpu, earlier_mark));
		earlier_mark = mark;
		memcpy(half_for(passage, at), passage->from + at, piece_at(passage, at));
		TRY(blit_start_copy(passage->gpu, passage->to + at, half_for(passage, at),
				    piece_at(passage, at), &mark));
	}
	return blit_wait(passage->gpu, mark);
}

static hsa_status_t start_piece_out(const struct passage *passage, size_t at, int64_t *mark)
{
	return blit_start_copy(passage->gpu, half_for(passage, at), passage->from + at,
			       piece_at(passage, at), mark);
}

static hsa_status_t pass_out(const struct passage *passage)
{
	int64_t mark, next_mark;

	TRY(start_piece_out(passage, 0, &next_mark));
	for (size_t at = 0; at < passage->size; at += HALF_SIZE) {
		mark = next_mark;
		if (passage->size - at > HALF_SIZE)
			TRY(start_piece_out(passage, at + HALF_SIZE, &next_mark));
		TRY(blit_wait(passage->gpu, mark));
		memcpy(passage->to + at, half_for(passage, at), piece_at(passage, at));
	}
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t pass_through_buffer(struct passage passage,
					hsa_status_t (*pass)(const struct passage *passage))
{
	struct kfd_buffer *buffer;

	if (!passage.size)
		return HSA_STATUS_SUCCESS;
	TRY(take_buffer(passage.gpu, &buffer));
	passage.staging = buffer->address;

	hsa_status_t status = pass(&passage);

	give_back_buffer(passage.gpu, buffer);
	return status;
}

hsa_status_t blit_write(struct agent *gpu, void *destination, const void *host, size_t size)
{
	return pass_through_buffer((struct passage){ gpu, destination, .from = host, .size = size },
				   pass_in);
}

hsa_status_t blit_read(struct agent *gpu, void *host, const void *source, size_t size)
{
	return pass_through_buffer((struct passage){ gpu, host, .from = source, .size = size },
				   pass_out);
}
