/*
 * Opening a code object, and finding its segments.
 *
 * The image is one block that spans all loadable segments. Code finds its data by distance from the
 * program counter, so the block may go anywhere, but the gaps between the segments have to stay.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "loader/internal.h"

/* Until rebase_segments(), a segment's offset is its ELF address. */
static bool add_segment(struct code_object *object, size_t index, const Elf64_Phdr *header,
			struct loader_error *error)
{
	if (object->segment_count == CODE_OBJECT_MAX_SEGMENTS)
		return REFUSE(
			error,
			"it has more than %d segments\nLink it with the default linker script",
			CODE_OBJECT_MAX_SEGMENTS);
	if (!range_fits(header->p_offset, header->p_filesz, object->size))
		return TRUNCATED(error, object->size, "segment %zu", index);
	if (header->p_filesz > header->p_memsz ||
	    !range_fits(header->p_vaddr, header->p_memsz, UINT64_MAX))
		return DAMAGED(error, "segment %zu has an impossible size", index);
	if (header->p_vaddr < object->image_size)
		return DAMAGED(error, "segment %zu starts before the end of the one before", index);
	if (header->p_align != 0 && !is_valid_alignment(header->p_align))
		return REFUSE(error,
			      "segment %zu asks for an alignment of %" PRIu64 "\n"
			      "Rebuild it with a power of two of at most %" PRIu64 " MiB",
			      index, header->p_align, CODE_OBJECT_MAX_ALIGNMENT >> 20);

	object->segments[object->segment_count++] = (struct code_segment){
		.bytes = object->bytes + header->p_offset,
		.file_size = header->p_filesz,
		.offset = header->p_vaddr,
		.size = header->p_memsz,
		.is_executable = header->p_flags & PF_X,
	};
	object->image_size = header->p_vaddr + header->p_memsz;
	if (header->p_align > object->image_alignment)
		object->image_alignment = header->p_align;
	return true;
}

/* Starts the image at the last aligned address before its first segment. */
static void rebase_segments(struct code_object *object)
{
	object->link_address = object->segments[0].offset & ~(object->image_alignment - 1);
	object->image_size -= object->link_address;
	for (size_t i = 0; i < object->segment_count; i++)
		object->segments[i].offset -= object->link_address;
}

static bool read_segments(struct code_object *object, const struct elf_file *file,
			  size_t header_count, struct loader_error *error)
{
	object->image_alignment = KERNEL_ENTRY_ALIGNMENT;
	for (size_t i = 0; i < header_count; i++) {
		Elf64_Phdr header;

		if (!gelf_getphdr(file->elf, (int)i, &header))
			return DAMAGED(error, "segment %zu: %s", i, elf_errmsg(-1));
		if (header.p_type == PT_LOAD && header.p_memsz != 0 &&
		    !add_segment(object, i, &header, error))
			return false;
	}
	if (object->segment_count == 0)
		return DAMAGED(error, "it has no loadable segment");

	rebase_segments(object);
	if (object->image_size > CODE_OBJECT_MAX_IMAGE_SIZE)
		return REFUSE(error,
			      "its image needs %" PRIu64 " bytes, over the limit of %" PRIu64
			      " GiB\nAllocate large arrays at run time instead",
			      object->image_size, CODE_OBJECT_MAX_IMAGE_SIZE >> 30);
	return true;
}

const struct code_segment *code_object_segment_at(const struct code_object *object, uint64_t offset,
						  uint64_t size)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const struct code_segment *segment = &object->segments[i];

		if (offset >= segment->offset &&
		    range_fits(offset - segment->offset, size, segment->size))
			return segment;
	}
	return NULL;
}

static bool read_object(struct code_object *object, struct loader_error *error)
{
	struct elf_file file;
	Elf64_Ehdr header;

	if (!identify_code_object((struct span){ object->bytes, object->size }, &header,
				  &object->version, error) ||
	    !target_from_elf_flags(header.e_flags, object->version, &object->target, error))
		return false;

	bool ok = elf_file_open(&file, object->bytes, object->size, error) &&
		  read_segments(object, &file, header.e_phnum, error) &&
		  symbols_read(object, &file, error) &&
		  relocations_walk(object, &file, NULL, NULL, error);

	elf_file_close(&file);
	return ok;
}

const struct code_object *code_object_open(const void *bytes, size_t size,
					   struct loader_error *error)
{
	struct code_object *object = calloc(1, sizeof(*object));

	if (!object) {
		(void)NO_MEMORY(error);
		return NULL;
	}
	object->bytes = bytes;
	object->size = size;
	if (!read_object(object, error)) {
		code_object_close(object);
		return NULL;
	}
	return object;
}

void code_object_close(const struct code_object *object)
{
	if (!object)
		return;
	free(object->symbol_slots);
	free(object->symbols);
	free((void *)object);
}
