/* The code objects of a core file. Their files are in it, so no path that it names is opened. */
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/inspect/core.h"

static hsa_status_t open_code_file(struct core *core, const struct code_note *note,
				   struct core_code_file *file)
{
	struct loader_error error;
	void *bytes;

	if (code_object_check_size(note->file_size, &error)) {
		TRY(core_keep(core, note->file_size, &bytes));
		TRY(core_read(core, note->file_address, bytes, note->file_size));
		file->object = code_object_open(bytes, note->file_size, &error);
	}
	if (!file->object && error.reason != LOADER_OUT_OF_MEMORY)
		return fail_for_damage("its code object %" PRIu64 " is not valid: %s", note->id,
				       error.message);
	file->functions = file->object ? function_index_create(file->object) : NULL;
	return file->functions ? HSA_STATUS_SUCCESS : fail_for_memory("read it");
}

static hsa_status_t find_code_file(struct core *core, const struct code_note *note,
				   const struct core_code_file **result)
{
	struct range below, above;

	if (!note->file_size || !core_has(core, note->file_address, note->file_size))
		return fail_for_damage("the file of its code object %" PRIu64 " is not in it",
				       note->id);
	registry_find_around(&core->code_files, note->file_address + note->file_size - 1, &below,
			     &above);
	if (below.start == note->file_address && below.size == note->file_size) {
		*result = registry_find(&core->code_files, below.start);
		return HSA_STATUS_SUCCESS;
	}
	if (below.start + below.size > note->file_address)
		return fail_for_damage("the file of its code object %" PRIu64 " overlaps another",
				       note->id);

	struct core_code_file *file = calloc(1, sizeof(*file));

	if (!file || !registry_add(&core->code_files, &file->stored, (void *)note->file_address,
				   note->file_size)) {
		free(file);
		return fail_for_memory("read it");
	}
	*result = file;
	return open_code_file(core, note, file);
}

hsa_status_t core_add_code(struct core *core, const struct code_note *note, const char *uri)
{
	const struct gpu_entry *gpu = core_gpu(core, note->gpu_id);
	const struct processor *processor =
		gpu ? supported_processor(gpu->gfx_target_version) : NULL;
	const struct core_code_file *file;

	if (!processor)
		return fail_for_damage(
			"its code object %" PRIu64
			" is for no GPU that it lists and that hsalite " HSALITE_VERSION " knows",
			note->id);
	if (note->id <= (core->code_count ? core->codes[core->code_count - 1].public.id : 0))
		return fail_for_damage("its code objects are not in the order of their ids");
	TRY(find_code_file(core, note, &file));
	if (!core->code_count || is_power_of_two(core->code_count)) {
		struct core_code *codes =
			reallocarray(core->codes, 2 * core->code_count + 1, sizeof(*codes));

		if (!codes)
			return fail_for_memory("read it");
		core->codes = codes;
	}
	core->codes[core->code_count++] = (struct core_code){
		.public = { .size = sizeof(hsalite_debug_code),
			    .id = note->id,
			    .gpu = { note->gpu_id },
			    .address = note->address,
			    .length = file->object->image_size,
			    .load_delta = note->load_delta,
			    .uri = uri,
			    .file = file->object->bytes,
			    .file_size = file->object->size },
		.file = file,
		.family = processor->family,
	};
	return HSA_STATUS_SUCCESS;
}

static const hsalite_debug_code *indexed(const void *item)
{
	return &(*(const struct core_code *const *)item)->public;
}

static int compare_codes(const void *first, const void *second)
{
	uint64_t a = indexed(first)->address, b = indexed(second)->address;

	return (a > b) - (a < b);
}

static int compare_address(const void *address, const void *item)
{
	uint64_t wanted = *(const uint64_t *)address;
	const hsalite_debug_code *code = indexed(item);

	return wanted < code->address ? -1 : wanted - code->address >= code->length;
}

hsa_status_t core_index_code(struct core *core)
{
	const struct core_code **index = calloc(core->code_count + 1, sizeof(void *));

	if (!index)
		return fail_for_memory("read it");
	core->codes_by_address = index;
	for (size_t i = 0; i < core->code_count; i++)
		index[i] = &core->codes[i];
	qsort(index, core->code_count, sizeof(void *), compare_codes);
	for (size_t i = 0; i < core->code_count; i++) {
		const hsalite_debug_code *code = &index[i]->public;
		uint64_t next =
			i + 1 < core->code_count ? index[i + 1]->public.address : UINT64_MAX;

		if (code->length > next - code->address)
			return fail_for_damage("its code object %" PRIu64
					       " does not fit at %#" PRIx64,
					       code->id, code->address);
	}
	return HSA_STATUS_SUCCESS;
}

const struct core_code *core_code_at(const struct core *core, uint64_t address)
{
	const struct core_code *const *found =
		bsearch(&address, core->codes_by_address, core->code_count, sizeof(void *),
			compare_address);

	return found ? *found : NULL;
}

void core_free_code(struct core *core)
{
	for (struct core_code_file *file; (file = registry_any(&core->code_files)); free(file)) {
		registry_remove(&core->code_files, &file->stored);
		function_index_destroy(file->functions);
		code_object_close(file->object);
	}
	free(core->codes);
	free(core->codes_by_address);
}
