/* Lays a core file out: the ELF header, the program headers, two segments of notes, and memory. */
#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/inspect/core_format.h"
#include "runtime/inspect/dump.h"

#define NOTE_SEGMENTS 2
#define CHUNK_SIZE (256 << 10)

struct layout {
	Elf64_Phdr *segments;
	uint64_t *sources; /* of each segment of memory */
	size_t count;
	uint64_t size; /* of the file, which ends with room for a section header */
};

static int compare_ranges(const void *first, const void *second)
{
	const struct dump_range *a = first, *b = second;

	return (a->address > b->address) - (a->address < b->address);
}

/* The ranges come by address. Whatever the last segment has already is left out of this one. */
static void add_range(struct layout *layout, struct dump_range range)
{
	size_t last = layout->count - 1;
	Elf64_Phdr *before = &layout->segments[last];
	uint64_t end = before->p_vaddr + before->p_filesz;

	if (before->p_type == PT_LOAD && range.address <= end) {
		uint64_t shared = min(end - range.address, range.size);

		range.address += shared;
		range.source += shared;
		range.size -= shared;
		if (!range.size || range.source == layout->sources[last] + before->p_filesz) {
			before->p_filesz += range.size;
			return;
		}
	}
	layout->sources[layout->count] = range.source;
	layout->segments[layout->count++] = (Elf64_Phdr){ .p_type = PT_LOAD,
							  .p_flags = PF_R | PF_W,
							  .p_vaddr = range.address,
							  .p_filesz = range.size,
							  .p_align = kfd_page_size() };
}

static void plan_layout(const struct dump *dump, struct layout *layout)
{
	const struct dump_range *ranges = (const struct dump_range *)dump->ranges.bytes;
	const size_t note_sizes[NOTE_SEGMENTS] = { dump->amd_note.size, dump->own_notes.size };

	for (layout->count = 0; layout->count < NOTE_SEGMENTS; layout->count++)
		layout->segments[layout->count] = (Elf64_Phdr){
			.p_type = PT_NOTE, .p_filesz = note_sizes[layout->count], .p_align = 4
		};
	for (size_t i = 0; i < dump->ranges.size / sizeof(*ranges); i++)
		if (!ranges[i].is_allocation || !dump->lacks_allocations)
			add_range(layout, ranges[i]);
	layout->size = sizeof(Elf64_Ehdr) + layout->count * sizeof(Elf64_Phdr);
	for (Elf64_Phdr *each = layout->segments; each < layout->segments + layout->count; each++) {
		each->p_memsz = each->p_filesz;
		each->p_offset = round_up(layout->size, each->p_align);
		layout->size = each->p_offset + each->p_filesz;
	}
	if (layout->count >= PN_XNUM)
		layout->size += sizeof(Elf64_Shdr);
}

static bool fits_limits(const struct dump *dump, const struct layout *layout)
{
	return layout->size <= dump->max_size && layout->count <= CORE_MAX_SEGMENTS;
}

static bool is_blank(const char *bytes, size_t size)
{
	return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

/* How many of the bytes could be read, in whole pages. The program may free memory meanwhile. */
static size_t peek_pages(char *chunk, uint64_t source, size_t size)
{
	size_t done = 0;

	if (kfd_peek(chunk, (const void *)source, size))
		return size;
	while (done < size &&
	       kfd_peek(chunk + done, (const void *)(source + done), kfd_page_size()))
		done += kfd_page_size();
	return done;
}

/* Zeros stay a hole in the file. A segment ends where its memory can no longer be read. */
static hsa_status_t copy_memory(const struct new_file *file, Elf64_Phdr *segment, uint64_t source,
				char *chunk)
{
	for (uint64_t done = 0; done < segment->p_filesz; done += CHUNK_SIZE) {
		size_t wanted = min(segment->p_filesz - done, CHUNK_SIZE);
		size_t size = peek_pages(chunk, source + done, wanted);

		if (size && !is_blank(chunk, size))
			TRY(new_file_write(file, segment->p_offset + done, chunk, size));
		if (size < wanted)
			segment->p_memsz = segment->p_filesz = done + size;
	}
	return HSA_STATUS_SUCCESS;
}

/* The ELF header goes last, so that nothing unfinished can pass for a core file. */
static hsa_status_t write_headers(const struct new_file *file, const struct layout *layout)
{
	Elf64_Shdr section = { .sh_info = (uint32_t)layout->count };
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT, CORE_OS_ABI },
		.e_type = ET_CORE,
		.e_machine = CORE_MACHINE,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(header),
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = (uint16_t)min(layout->count, PN_XNUM),
	};

	if (header.e_phnum == PN_XNUM) {
		header.e_shoff = layout->size - sizeof(section);
		header.e_shentsize = sizeof(section);
		header.e_shnum = 1;
		TRY(new_file_write(file, header.e_shoff, &section, sizeof(section)));
	}
	TRY(new_file_write(file, header.e_phoff, layout->segments,
			   layout->count * sizeof(Elf64_Phdr)));
	return new_file_write(file, 0, &header, sizeof(header));
}

static hsa_status_t fill_file(const struct dump *dump, const struct new_file *file,
			      struct layout *layout, char *chunk)
{
	/* The file has its size from now on, even if it ends in a hole. */
	TRY(new_file_write(file, layout->size - 1, "", 1));
	TRY(new_file_write(file, layout->segments[0].p_offset, dump->amd_note.bytes,
			   dump->amd_note.size));
	TRY(new_file_write(file, layout->segments[1].p_offset, dump->own_notes.bytes,
			   dump->own_notes.size));
	for (size_t i = NOTE_SEGMENTS; i < layout->count; i++)
		TRY(copy_memory(file, &layout->segments[i], layout->sources[i], chunk));
	TRY(write_headers(file, layout));
	return new_file_publish(file, dump->path);
}

static hsa_status_t write_layout(struct dump *dump, struct layout *layout, char *chunk)
{
	struct new_file file;

	plan_layout(dump, layout);
	if (!fits_limits(dump, layout)) {
		dump->lacks_allocations = true;
		plan_layout(dump, layout);
	}
	if (!fits_limits(dump, layout))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "it needs %" PRIu64 " bytes, and the limit is %" PRIu64
			    "\nRaise `ulimit -c` and `ulimit -f`",
			    layout->size, dump->max_size);
	TRY(new_file_open(&file, dump->path));

	hsa_status_t status = fill_file(dump, &file, layout, chunk);

	new_file_close(&file);
	return status;
}

hsa_status_t dump_lay_out(struct dump *dump)
{
	size_t count = dump->ranges.size / sizeof(struct dump_range);
	struct layout layout = { .segments = calloc(count + NOTE_SEGMENTS, sizeof(Elf64_Phdr)),
				 .sources = calloc(count + NOTE_SEGMENTS, sizeof(uint64_t)) };
	char *chunk = malloc(CHUNK_SIZE);

	qsort(dump->ranges.bytes, count, sizeof(struct dump_range), compare_ranges);

	hsa_status_t status = layout.segments && layout.sources && chunk
				      ? write_layout(dump, &layout, chunk)
				      : fail_for_memory("lay it out");

	free(chunk);
	free(layout.sources);
	free(layout.segments);
	return status;
}
