/* Copies and fills that block: they choose between the CPU and a GPU from the addresses. */
#include "runtime/copy/copy.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/copy/blit.h"

#define RELAY_SIZE ((size_t)1 << 20)

/* Between two GPUs of which neither has been given access to the other's buffer. */
static hsa_status_t relay_through_host(const struct location *to, const struct location *from,
				       size_t size)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	void *buffer = malloc(RELAY_SIZE);

	if (!buffer)
		return fail_for_memory("copy between two GPUs");
	for (size_t done = 0; done < size && status == HSA_STATUS_SUCCESS; done += RELAY_SIZE) {
		size_t piece = min(size - done, RELAY_SIZE);

		status = blit_read(from->vram_of, buffer, from->on_gpus + done, piece);
		if (status == HSA_STATUS_SUCCESS)
			status = blit_write(to->vram_of, to->on_gpus + done, buffer, piece);
	}
	free(buffer);
	return status;
}

struct agent *gpu_reaching(const struct location *first, const struct location *second)
{
	if (first->vram_of && can_reach(first->vram_of, second))
		return first->vram_of;
	return second->vram_of && can_reach(second->vram_of, first) ? second->vram_of : NULL;
}

/* For a row that no GPU can copy by itself. */
static hsa_status_t copy_with_cpu(const struct location *to, const struct location *from,
				  size_t size)
{
	if (!to->vram_of && !from->vram_of) {
		memmove(to->on_host, from->on_host, size);
		return HSA_STATUS_SUCCESS;
	}
	if (!from->vram_of)
		return blit_write(to->vram_of, to->on_gpus, from->on_host, size);
	if (!to->vram_of)
		return blit_read(from->vram_of, to->on_host, from->on_gpus, size);
	return relay_through_host(to, from, size);
}

static struct location moved_by(struct location at, size_t offset)
{
	if (!at.vram_of)
		at.on_host += offset;
	if (at.on_gpus)
		at.on_gpus += offset;
	return at;
}

static const char *place_of(const struct location *at)
{
	return at->vram_of ? at->vram_of->label : "the host";
}

struct activity copy_describe(const struct copy *copy, const char *means)
{
	const struct location *to = &copy->to.at, *from = &copy->from.at;
	struct activity activity = { .kind = "copy" };

	snprintf(activity.name.text, sizeof(activity.name.text), "%s to %s",
		 from->vram_of ? "GPU" : "host", to->vram_of ? "GPU" : "host");
	snprintf(activity.detail, sizeof(activity.detail), "%zu bytes from %s to %s, by %s",
		 copy->width * copy->rows * copy->slices, place_of(from), place_of(to), means);
	return activity;
}

hsa_status_t copy_now(const struct copy *copy)
{
	struct agent *gpu = gpu_reaching(&copy->to.at, &copy->from.at);
	uint64_t start = activity_start();
	int64_t mark = 0;

	for (size_t slice = 0; slice < copy->slices; slice++)
		for (size_t row = 0; row < copy->rows; row++) {
			struct location to =
				moved_by(copy->to.at, copy_offset(&copy->to, row, slice));
			struct location from =
				moved_by(copy->from.at, copy_offset(&copy->from, row, slice));

			TRY(gpu ? blit_start_copy(gpu, to.on_gpus, from.on_gpus, copy->width, &mark)
				: copy_with_cpu(&to, &from, copy->width));
		}
	if (gpu)
		TRY(blit_wait(gpu, mark));
	if (is_observed()) {
		bool uses_gpu = copy->to.at.vram_of || copy->from.at.vram_of;
		struct activity activity = copy_describe(copy, uses_gpu ? "a kernel" : "the CPU");

		activity.start = start;
		activity_report(&activity);
	}
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t swap_piece(const struct copy *piece, struct location kept)
{
	struct copy first = *piece, last = *piece;

	first.from = piece->to;
	first.to.at = last.from.at = kept;
	last.to = piece->from;
	TRY(copy_now(&first));
	TRY(copy_now(piece));
	return copy_now(&last);
}

hsa_status_t swap_now(const struct copy *copy)
{
	struct location kept = { .on_host = malloc(RELAY_SIZE) };
	hsa_status_t status = kept.on_host ? HSA_STATUS_SUCCESS : fail_for_memory("swap memory");

	for (size_t done = 0; done < copy->width && status == HSA_STATUS_SUCCESS;
	     done += RELAY_SIZE) {
		struct copy piece = { { .at = moved_by(copy->to.at, done) },
				      { .at = moved_by(copy->from.at, done) },
				      min(copy->width - done, RELAY_SIZE),
				      1,
				      1 };

		status = swap_piece(&piece, kept);
	}
	free(kept.on_host);
	return status;
}

/*
 * A blocking copy needs no lock, so one that holds a host address may be another thread's and end
 * during the copy, or be left over from memory that has been unmapped since. The bytes are staged.
 */
static hsa_status_t locate_unlocked(const void *address, size_t size, hsa_access_permission_t use,
				    struct location *location)
{
	TRY(memory_locate(address, size, use, location));
	if (location->is_borrowed)
		location->mapped_on = 0;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_copy(void *dst, const void *src, size_t size)
{
	struct copy copy = { .width = size, .rows = 1, .slices = 1 };

	REQUIRE_INIT();
	REQUIRE_POINTER(dst);
	REQUIRE_POINTER(src);
	TRY(locate_unlocked(dst, size, HSA_ACCESS_PERMISSION_WO, &copy.to.at));
	TRY(locate_unlocked(src, size, HSA_ACCESS_PERMISSION_RO, &copy.from.at));
	return size ? copy_now(&copy) : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_fill(void *ptr, uint32_t value, size_t count)
{
	struct location at;

	REQUIRE_INIT();
	REQUIRE_POINTER(ptr);
	REQUIRE((uintptr_t)ptr % 4 == 0, "ptr", "be a multiple of 4");
	REQUIRE(count <= SIZE_MAX / 4, "count", "be a number of words that fits in memory");
	if (count == 0)
		return HSA_STATUS_SUCCESS;
	if (memory_locate(ptr, count * sizeof(value), HSA_ACCESS_PERMISSION_WO, &at) !=
		    HSA_STATUS_SUCCESS ||
	    !at.on_gpus)
		return fail(
			HSA_STATUS_ERROR_INVALID_ALLOCATION,
			"cannot fill %zu words at %p: they must lie within memory that the runtime "
			"has allocated or locked, and that some agent may write",
			count, ptr);
	if (at.vram_of)
		return blit_fill(at.vram_of, at.on_gpus, value, count);
	for (size_t i = 0; i < count; i++)
		memcpy(at.on_host + i * sizeof(value), &value, sizeof(value));
	return HSA_STATUS_SUCCESS;
}
