/* Reads the notes of a core file: AMD's, with the GPUs and the queues, and our own. */
#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/inspect/core.h"

#define MAX_XCCS 64

/* What is left of some bytes, which may have any alignment. */
struct cursor {
	const char *bytes;
	size_t size;
};

/* Returns NULL if too little is left. The last padding may be missing. */
static const char *take_bytes(struct cursor *cursor, uint64_t size, size_t alignment)
{
	const char *taken = cursor->bytes;

	if (size > cursor->size)
		return NULL;
	size = min(round_up(size, alignment), cursor->size);
	*cursor = (struct cursor){ taken + size, cursor->size - size };
	return taken;
}

static bool take_struct(struct cursor *cursor, void *result, size_t size)
{
	const char *taken = take_bytes(cursor, size, 1);

	if (taken)
		memcpy(result, taken, size);
	return taken;
}

/* Entries grow with the driver, so the file's may be longer than ours. The caller frees them. */
static hsa_status_t take_entries(struct cursor *cursor, uint32_t count, uint64_t their_size,
				 size_t our_size, const char *what, void **result)
{
	bool is_sound = !count || (their_size >= our_size && their_size <= cursor->size);
	const char *theirs = is_sound ? take_bytes(cursor, count * their_size, 8) : NULL;

	if (!theirs)
		return fail_for_damage("its note has no room for %s (%u of %" PRIu64
				       " bytes, where each needs %zu)",
				       what, count, their_size, our_size);

	char *ours = calloc((size_t)count + 1, our_size);

	if (!ours)
		return fail_for_memory("read it");
	for (size_t i = 0; i < count; i++)
		memcpy(ours + i * our_size, theirs + i * their_size, our_size);
	*result = ours;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t check_gpu(const struct gpu_entry *gpu)
{
	if (gpu->num_xcc && gpu->num_xcc <= MAX_XCCS && gpu->simd_arrays_per_engine &&
	    gpu->array_count >= gpu->simd_arrays_per_engine)
		return HSA_STATUS_SUCCESS;
	return fail_for_damage(
		"its GPU %u cannot have %u XCCs of %u shader arrays, %u to an engine", gpu->gpu_id,
		gpu->num_xcc, gpu->array_count, gpu->simd_arrays_per_engine);
}

static hsa_status_t read_amd_note(struct core *core, struct cursor contents)
{
	struct amd_note note;
	void *entries;

	if (core->gpus)
		return fail_for_damage("it has two notes that list the GPUs");
	if (!take_struct(&contents, &note, sizeof(note)))
		return fail_for_damage("its note on the GPUs has only %zu bytes", contents.size);
	if (note.version != AMD_NOTE_VERSION)
		return fail(HSA_STATUS_ERROR_INVALID_FILE,
			    "its note has version %" PRIu64 ", and hsalite " HSALITE_VERSION
			    " reads version %d\nUpgrade hsalite, unless the file is damaged",
			    note.version, AMD_NOTE_VERSION);
	if (note.gpu_count > CORE_MAX_GPUS)
		return fail_for_damage("it has %u GPUs, and the limit is %d", note.gpu_count,
				       CORE_MAX_GPUS);
	TRY(take_entries(&contents, 1, note.runtime_size, sizeof(core->runtime),
			 "the runtime's state", &entries));
	core->runtime = *(struct runtime_entry *)entries;
	free(entries);
	TRY(take_entries(&contents, note.gpu_count, note.gpu_size, sizeof(*core->gpus), "the GPUs",
			 &entries));
	core->gpus = entries;
	core->about.gpus = note.gpu_count;
	TRY(take_entries(&contents, note.queue_count, note.queue_size, sizeof(*core->queue_entries),
			 "the queues", &entries));
	core->queue_entries = entries;
	core->queue_entry_count = note.queue_count;
	if (contents.size)
		return fail_for_damage("its note goes on for %zu bytes after the last queue",
				       contents.size);
	for (size_t i = 0; i < note.gpu_count; i++)
		TRY(check_gpu(&core->gpus[i]));
	return HSA_STATUS_SUCCESS;
}

const struct gpu_entry *core_gpu(const struct core *core, uint32_t gpu_id)
{
	for (size_t i = 0; i < core->about.gpus; i++)
		if (core->gpus[i].gpu_id == gpu_id)
			return &core->gpus[i];
	return NULL;
}

static hsa_status_t take_text(struct cursor contents, const char *what, const char **text)
{
	if (!memchr(contents.bytes, 0, contents.size))
		return fail_for_damage("%s has no end", what);
	*text = contents.bytes;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t read_process_note(struct core *core, struct cursor contents)
{
	struct process_note note;

	if (!take_struct(&contents, &note, sizeof(note)))
		return fail_for_damage("its note on the process has only %zu bytes", contents.size);
	core->about.process = note.process;
	core->about.queues = core->about.unread_queues = note.unread_queues;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t read_code_note(struct core *core, struct cursor contents)
{
	struct code_note note;
	const char *uri = "";

	if (!take_struct(&contents, &note, sizeof(note)))
		return fail_for_damage("its note on a code object has only %zu bytes",
				       contents.size);
	TRY(take_text(contents, "the URI of a code object", &uri));
	return core_add_code(core, &note, uri);
}

static hsa_status_t read_own_note(struct core *core, uint32_t type, struct cursor contents)
{
	switch (type) {
	case NOTE_PROCESS:
		return read_process_note(core, contents);
	case NOTE_PROGRAM:
		return take_text(contents, "the program's name", &core->about.program);
	case NOTE_REPORT:
		return take_text(contents, "the report", &core->about.report);
	case NOTE_CODE:
		return read_code_note(core, contents);
	default:
		return HSA_STATUS_SUCCESS;
	}
}

static bool is_named(const Elf64_Nhdr *header, const char *name, const char *wanted)
{
	return header->n_namesz == strlen(wanted) + 1 && !memcmp(name, wanted, header->n_namesz);
}

hsa_status_t core_read_notes(struct core *core, const char *notes, size_t size, bool takes_code)
{
	for (struct cursor rest = { notes, size }; rest.size;) {
		Elf64_Nhdr header;
		const char *name = take_struct(&rest, &header, sizeof(header))
					   ? take_bytes(&rest, header.n_namesz, 4)
					   : NULL;
		const char *bytes = name ? take_bytes(&rest, header.n_descsz, 4) : NULL;

		if (!bytes)
			return fail_for_damage("one of its notes runs past its segment");

		struct cursor contents = { bytes, header.n_descsz };

		if (is_named(&header, name, AMD_NOTE_NAME) && header.n_type == AMD_NOTE_TYPE &&
		    !takes_code)
			TRY(read_amd_note(core, contents));
		if (is_named(&header, name, OWN_NOTE_NAME) &&
		    takes_code == (header.n_type == NOTE_CODE))
			TRY(read_own_note(core, header.n_type, contents));
	}
	return HSA_STATUS_SUCCESS;
}
