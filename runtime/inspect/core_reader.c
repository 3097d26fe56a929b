/* Opens a core file, checks its ELF headers, and reads the memory in its segments. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/inspect/core.h"

#define MAX_NOTE_SEGMENTS 16
#define OTHER_FILE "\nGive the file that HSALITE_CORE names, or one that AMD's runtime has written"

struct note_segments {
	struct {
		void *bytes;
		size_t size;
	} items[MAX_NOTE_SEGMENTS];
	size_t count;
};

static hsa_status_t check_in_file(const struct core *core, uint64_t offset, uint64_t size,
				  const char *what)
{
	if (offset <= core->file_size && size <= core->file_size - offset)
		return HSA_STATUS_SUCCESS;
	return fail_for_damage("it ends after %" PRIu64 " bytes, before the end of %s",
			       core->file_size, what);
}

/* Not through a mapping, which would crash us if the file were cut meanwhile. */
static hsa_status_t read_file(const struct core *core, uint64_t offset, void *bytes, size_t size,
			      const char *what)
{
	TRY(check_in_file(core, offset, size, what));
	for (size_t done = 0; done < size;) {
		ssize_t got = TEMP_FAILURE_RETRY(
			pread(core->fd, (char *)bytes + done, size - done, (off_t)(offset + done)));

		if (got <= 0)
			return fail(HSA_STATUS_ERROR_INVALID_FILE,
				    "cannot read %s: %s\nCopy the file, and open the copy", what,
				    got ? strerror(errno) : "the file has become shorter");
		done += (size_t)got;
	}
	return HSA_STATUS_SUCCESS;
}

static int compare_address(const void *address, const void *item)
{
	const struct core_segment *segment = item;
	uint64_t wanted = *(const uint64_t *)address;

	return wanted < segment->address ? -1 : wanted - segment->address >= segment->size;
}

/* The segment in which a range begins, if it and those after it have all of the range. */
static const struct core_segment *first_segment(const struct core *core, uint64_t address,
						uint64_t size)
{
	const struct core_segment *first = bsearch(&address, core->segments, core->segment_count,
						   sizeof(*first), compare_address);

	for (const struct core_segment *last = first; last; last++) {
		uint64_t end = last->address + last->size;

		if (size <= end - address)
			return first;
		if (last + 1 == core->segments + core->segment_count || last[1].address != end)
			break;
	}
	return NULL;
}

bool core_has(const struct core *core, uint64_t address, uint64_t size)
{
	return first_segment(core, address, size);
}

hsa_status_t core_read(const struct core *core, uint64_t address, void *bytes, size_t size)
{
	const struct core_segment *segment = first_segment(core, address, size);

	if (!segment)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot read %zu bytes at %#" PRIx64 ": they are not in the core file",
			    size, address);
	for (size_t done = 0, part; done < size; done += part, segment++) {
		uint64_t skipped = address + done - segment->address;

		part = min(size - done, segment->size - skipped);
		TRY(read_file(core, segment->offset + skipped, (char *)bytes + done, part,
			      "the core file's memory"));
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t core_keep(struct core *core, uint64_t size, void **bytes)
{
	if (size > core->file_size - core->copied_size)
		return fail_for_damage("its notes, code and waves claim more bytes than it has");

	struct core_copy *copy = malloc(sizeof(*copy) + size);

	if (!copy)
		return fail_for_memory("read it");
	copy->next = core->copies;
	core->copies = copy;
	core->copied_size += size;
	*bytes = copy->bytes;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t open_file(struct core *core, const char *path)
{
	struct stat status;

	/* Opening a pipe would wait for its writer. */
	core->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (core->fd < 0 || fstat(core->fd, &status))
		return fail(HSA_STATUS_ERROR_INVALID_FILE,
			    "%s\nCheck the path. Only its owner can read a core file",
			    strerror(errno));
	if (!S_ISREG(status.st_mode))
		return fail(HSA_STATUS_ERROR_INVALID_FILE, "it is not a regular file" OTHER_FILE);
	core->file_size = (uint64_t)status.st_size;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t read_header(const struct core *core, Elf64_Ehdr *header)
{
	TRY(read_file(core, 0, header, min(core->file_size, sizeof(*header)), "its ELF header"));
	if (core->file_size < SELFMAG || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
		return fail(HSA_STATUS_ERROR_INVALID_FILE, "it is %s" OTHER_FILE,
			    core->file_size ? "not an ELF file" : "empty");
	TRY(check_in_file(core, 0, sizeof(*header), "its ELF header"));
	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
	    header->e_type != ET_CORE)
		return fail(HSA_STATUS_ERROR_INVALID_FILE,
			    "it is an ELF file, but no 64-bit core file" OTHER_FILE);
	if (header->e_machine != CORE_MACHINE)
		return fail(HSA_STATUS_ERROR_INVALID_FILE,
			    "it is the core file of a CPU, which gdb reads" OTHER_FILE);
	if (header->e_phentsize != sizeof(Elf64_Phdr))
		return fail_for_damage("its program headers have %u bytes each, and not %zu",
				       header->e_phentsize, sizeof(Elf64_Phdr));
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t count_segments(const struct core *core, const Elf64_Ehdr *header, size_t *count)
{
	Elf64_Shdr first = { .sh_info = header->e_phnum };

	if (header->e_phnum == PN_XNUM)
		TRY(read_file(core, header->e_shoff, &first, sizeof(first), "its section header"));
	*count = first.sh_info;
	if (*count > CORE_MAX_SEGMENTS)
		return fail_for_damage("it has %zu segments, and the limit is %d", *count,
				       CORE_MAX_SEGMENTS);
	return check_in_file(core, header->e_phoff, *count * sizeof(Elf64_Phdr),
			     "its program headers");
}

static hsa_status_t add_notes(struct core *core, const Elf64_Phdr *segment,
			      struct note_segments *notes)
{
	if (notes->count == MAX_NOTE_SEGMENTS || segment->p_filesz > CORE_MAX_NOTE_BYTES)
		return fail_for_damage("its notes are past the limit of %d segments of %d MiB",
				       MAX_NOTE_SEGMENTS, CORE_MAX_NOTE_BYTES >> 20);
	TRY(check_in_file(core, segment->p_offset, segment->p_filesz, "its notes"));

	void **bytes = &notes->items[notes->count].bytes;

	TRY(core_keep(core, segment->p_filesz, bytes));
	notes->items[notes->count++].size = segment->p_filesz;
	return read_file(core, segment->p_offset, *bytes, segment->p_filesz, "its notes");
}

static hsa_status_t add_memory(struct core *core, const Elf64_Phdr *segment)
{
	TRY(check_in_file(core, segment->p_offset, segment->p_filesz, "its memory"));
	if (segment->p_filesz > UINT64_MAX - segment->p_vaddr)
		return fail_for_damage("its memory at %#" PRIx64 " runs past the last address",
				       segment->p_vaddr);
	core->segments[core->segment_count++] =
		(struct core_segment){ segment->p_vaddr, segment->p_filesz, segment->p_offset };
	return HSA_STATUS_SUCCESS;
}

static int compare_segments(const void *first, const void *second)
{
	const struct core_segment *a = first, *b = second;

	return (a->address > b->address) - (a->address < b->address);
}

static hsa_status_t read_segments(struct core *core, struct note_segments *notes)
{
	Elf64_Ehdr header;
	size_t count;

	TRY(read_header(core, &header));
	TRY(count_segments(core, &header, &count));
	core->segments = calloc(count + 1, sizeof(*core->segments));
	if (!core->segments)
		return fail_for_memory("read it");
	for (size_t i = 0; i < count; i++) {
		Elf64_Phdr segment;

		TRY(read_file(core, header.e_phoff + i * sizeof(segment), &segment, sizeof(segment),
			      "its program headers"));
		if (segment.p_type == PT_NOTE)
			TRY(add_notes(core, &segment, notes));
		if (segment.p_type == PT_LOAD && segment.p_filesz)
			TRY(add_memory(core, &segment));
	}
	qsort(core->segments, core->segment_count, sizeof(*core->segments), compare_segments);
	for (size_t i = 1; i < core->segment_count; i++)
		if (core->segments[i].address - core->segments[i - 1].address <
		    core->segments[i - 1].size)
			return fail_for_damage("it has the memory at %#" PRIx64 " twice",
					       core->segments[i].address);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t read_core(struct core *core, const char *path)
{
	struct note_segments notes = { .count = 0 };

	TRY(open_file(core, path));
	TRY(read_segments(core, &notes));
	for (size_t i = 0; i < notes.count; i++)
		TRY(core_read_notes(core, notes.items[i].bytes, notes.items[i].size, false));
	if (!core->gpus)
		return fail_for_damage("it has no note that lists the GPUs and their queues");
	for (size_t i = 0; i < notes.count; i++)
		TRY(core_read_notes(core, notes.items[i].bytes, notes.items[i].size, true));
	TRY(core_index_code(core));
	return core_find_waves(core);
}

hsa_status_t core_open(const char *path, struct core **result)
{
	struct core *core = malloc(sizeof(*core));

	if (!core)
		return fail_for_memory("open a core file");
	*core = (struct core){ .about = { .program = "", .report = "" },
			       .code_files = REGISTRY_INIT };

	hsa_status_t status = read_core(core, path);

	if (status != HSA_STATUS_SUCCESS) {
		core_close(core);
		failure_prefix(last_failure(), "cannot open the core file %s: ", escape(path).text);
		return status;
	}
	*result = core;
	return HSA_STATUS_SUCCESS;
}

void core_close(struct core *core)
{
	if (core->fd >= 0)
		close(core->fd);
	core_free_code(core);
	for (struct core_copy *copy; (copy = core->copies); free(copy))
		core->copies = copy->next;
	free(core->segments);
	free(core->gpus);
	free(core->queue_entries);
	free(core->rings);
	free(core->waves);
	free(core->stops);
	free(core);
}
