/* Makes the image from the file's segments and the relocations' patches, a part at a time. */
#include <inttypes.h>

#include "loader/internal.h"

static int compare_patches(const void *left, const void *right)
{
	const struct code_patch *a = left, *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

bool code_object_relocate(const struct code_object *object, const struct code_placement *placement,
			  struct code_patches *patches, struct loader_error *error)
{
	struct elf_file file;

	*patches = (struct code_patches){ 0 };
	if (placement->load_address % object->image_alignment != 0)
		return REFUSE(error,
			      "the load address %#" PRIx64 " is not a multiple of %" PRIu64
			      "\nAllocate the image with that alignment",
			      placement->load_address, object->image_alignment);

	bool ok = elf_file_open(&file, object->bytes, object->size, error) &&
		  relocations_walk(object, &file, placement, patches, error);

	elf_file_close(&file);
	if (ok && patches->count)
		qsort(patches->items, patches->count, sizeof(*patches->items), compare_patches);
	return ok;
}

/* The part of the image that is being written. */
struct window {
	uint8_t *bytes;
	uint64_t start, end;
};

/* Copies as much as lies in the window of some bytes that belong at an offset of the image. */
static void copy_overlap(struct window window, uint64_t offset, const void *bytes, uint64_t size)
{
	uint64_t start = offset > window.start ? offset : window.start;
	uint64_t end = offset + size < window.end ? offset + size : window.end;

	if (start < end)
		memcpy(window.bytes + (start - window.start),
		       (const uint8_t *)bytes + (start - offset), end - start);
}

/* No patch before this one reaches the offset. bsearch() finds only what is equal. */
static size_t first_patch_near(const struct code_patches *patches, uint64_t offset)
{
	size_t low = 0, high = patches->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (patches->items[middle].offset + sizeof(uint64_t) <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void code_object_lay_out(const struct code_object *object, const struct code_patches *patches,
			 uint64_t offset, uint8_t *zeros, size_t size)
{
	struct window window = { .start = offset, .end = offset + size };

	window.bytes = zeros;
	for (size_t i = 0; i < object->segment_count; i++) {
		const struct code_segment *segment = &object->segments[i];

		copy_overlap(window, segment->offset, segment->bytes, segment->file_size);
	}
	for (size_t i = first_patch_near(patches, offset);
	     i < patches->count && patches->items[i].offset < window.end; i++) {
		const struct code_patch *patch = &patches->items[i];

		/* Host and GPU are little endian, so the first four bytes are the low half. */
		copy_overlap(window, patch->offset, &patch->value, patch->size);
	}
}

size_t code_object_verbatim(const struct code_object *object, const struct code_patches *patches,
			    uint64_t offset, size_t *file_offset)
{
	const struct code_segment *segment = code_object_segment_at(object, offset, 1);
	size_t next = first_patch_near(patches, offset);

	if (!segment)
		return 0;

	uint64_t end = segment->offset + segment->file_size;

	if (next < patches->count && patches->items[next].offset < end)
		end = patches->items[next].offset;
	*file_offset = (size_t)(segment->bytes - object->bytes) + (offset - segment->offset);
	return end > offset ? end - offset : 0;
}
