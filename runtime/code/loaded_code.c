/* Relocates a code object, copies it to its GPU, and finds it again by address. */
#include "runtime/code/loaded_code.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/activity.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/code/link_map.h"
#include "runtime/copy/blit.h"
#include "runtime/memory/memory.h"

/* What has to be laid out goes to the GPU in such pieces, so the host never holds a whole image. */
#define UPLOAD_PIECE_SIZE ((size_t)256 << 10)

static struct registry images = REGISTRY_INIT;
static struct registry symbol_tables = REGISTRY_INIT;

struct loaded_code *code_at(uint64_t gpu_address)
{
	return registry_find(&images, gpu_address);
}

void *symbol_table_find(struct registry *tables, uint64_t symbol_handle)
{
	struct range *table = registry_find(tables, symbol_handle);
	bool is_entry = table && (symbol_handle - table->start) % sizeof(struct code_symbol) == 0;

	return is_entry ? table : NULL;
}

struct loaded_code *code_of_symbol(uint64_t symbol_handle)
{
	struct range *table = symbol_table_find(&symbol_tables, symbol_handle);

	return table ? CONTAINER_OF(table, struct loaded_code, symbol_handles) : NULL;
}

static void report_load(const struct loaded_code *code, const char *step, uint64_t start)
{
	struct activity load = { .kind = "load", .name = code->reader->name, .start = start };

	snprintf(load.detail, sizeof(load.detail), "%s %zu bytes with %zu symbols for %s, at %p",
		 step, (size_t)code->object->image_size, code->object->symbol_count,
		 code->agent->label, (void *)code->base);
	activity_report(&load);
}

static void log_null_symbol(void *context, const char *name)
{
	const struct loaded_code *code = context;

	log_step("nothing defines the weak symbol %s of %s, so its address is 0", escape(name).text,
		 code->reader->name.text);
}

static hsa_status_t place_image(struct loaded_code *code, symbol_resolver *resolve)
{
	uint64_t start = activity_start();
	const char *name = code->reader->name.text;
	struct loader_error error;
	const struct code_object *object = code->object =
		code_object_open(code->reader->bytes, code->reader->size, &error);

	if (!object || !target_runs_on(&object->target, &code->agent->target, &error))
		return fail_to_load(name, &error);

	/* An allocation like the program's own, since copies to and from its variables must know
	 * it. */
	if (memory_allocate_own(&code->agent->pools[POOL_VRAM], object->image_size,
				object->image_alignment, 0,
				(void **)&code->base) != HSA_STATUS_SUCCESS)
		return fail_while(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot load %s: ", name);
	if (!registry_add(&images, &code->image, code->base, object->image_size) ||
	    (object->symbol_count &&
	     !registry_add(&symbol_tables, &code->symbol_handles, object->symbols,
			   object->symbol_count * sizeof(*object->symbols))))
		return fail_for_memory("load a code object");

	struct code_placement placement = { (uintptr_t)code->base, resolve, log_null_symbol, code };

	if (!code_object_relocate(object, &placement, &code->patches, &error))
		return fail_to_load(name, &error);
	if (is_observed())
		report_load(code, "relocated", start);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t code_load(struct executable *executable, struct agent *gpu, struct reader *reader,
		       symbol_resolver *resolve, struct loaded_code **result)
{
	struct loaded_code *code = calloc(1, sizeof(*code));

	if (!code)
		return fail_for_memory("load a code object");
	code->executable = executable;
	code->agent = gpu;
	code->reader = reader;
	reader->references++;

	hsa_status_t status = place_image(code, resolve);

	if (status == HSA_STATUS_SUCCESS)
		*result = code;
	else
		code_destroy(code);
	return status;
}

/* Long stretches are copied straight from the file's bytes, if the GPU has an address for those. */
static hsa_status_t copy_pieces(const struct loaded_code *code, const char *file_on_gpu,
				uint8_t *piece)
{
	const struct code_object *object = code->object;

	for (size_t done = 0, length, in_file; done < object->image_size; done += length) {
		length = code_object_verbatim(object, &code->patches, done, &in_file);
		if (file_on_gpu && length >= UPLOAD_PIECE_SIZE) {
			TRY(blit_copy(code->agent, code->base + done, file_on_gpu + in_file,
				      length));
			continue;
		}
		length = min(object->image_size - done, UPLOAD_PIECE_SIZE);
		memset(piece, 0, length);
		code_object_lay_out(object, &code->patches, done, piece, length);
		TRY(blit_write(code->agent, code->base + done, piece, length));
	}
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t copy_image(const struct loaded_code *code)
{
	uint8_t *piece = malloc(min(code->object->image_size, UPLOAD_PIECE_SIZE));

	if (!piece)
		return fail_for_memory("load a code object");

	struct kfd_buffer alias;
	const char *file_on_gpu = reader_lock(code->reader, code->agent->device, &alias);
	hsa_status_t status = copy_pieces(code, file_on_gpu, piece);

	kfd_buffer_destroy(&alias);
	free(piece);
	return status;
}

/* A copy kernel works on any BAR, and its writes are in order with the flush that follows. */
hsa_status_t code_upload(struct loaded_code *code)
{
	uint64_t start = activity_start();

	TRY(copy_image(code));
	TRY(blit_flush_code(code->agent));
	if (is_observed())
		report_load(code, "uploaded", start);
	code->link.l_addr = (uintptr_t)code->base - code->object->link_address;
	code->link.l_name = code->reader->uri;
	link_map_lock();
	code->load_number = link_map_add(&code->link);
	code->is_on_gpu = true;
	link_map_unlock();
	return HSA_STATUS_SUCCESS;
}

void code_destroy(struct loaded_code *code)
{
	link_map_lock();
	if (code->is_on_gpu)
		link_map_remove(&code->link);
	registry_remove(&images, &code->image);
	registry_remove(&symbol_tables, &code->symbol_handles);
	link_map_unlock();
	ANNOUNCE(code_withdrawn, code);
	if (code->object) {
		memory_free(code->base);
		bulk_free(code->host_image, code->object->image_size);
	}
	free(code->patches.items);
	function_index_destroy(code->functions);
	metadata_release(code->metadata);
	code_object_close(code->object);
	reader_release(code->reader);
	free(code);
}

hsa_status_t code_read_metadata(struct loaded_code *code)
{
	static struct lock lock = LOCK_INIT(LOCK_METADATA);
	struct loader_error error;

	if (code->metadata)
		return HSA_STATUS_SUCCESS;
	lock_acquire(&lock);
	if (!code->metadata) {
		code->has_host_calls = code_object_may_call_host(code->object);
		code->metadata = metadata_parse(code->object, &error);
	}
	lock_release(&lock);
	return code->metadata ? HSA_STATUS_SUCCESS : fail_to_load(code->reader->name.text, &error);
}

hsa_status_t code_make_host_image(struct loaded_code *code)
{
	size_t size = code->object->image_size;
	uint8_t *none = NULL;

	if (code->host_image)
		return HSA_STATUS_SUCCESS;

	uint8_t *image = bulk_allocate(size);

	if (!image)
		return fail_for_memory("make a host copy of loaded code");
	code_object_lay_out(code->object, &code->patches, 0, image, size);
	if (!atomic_compare_exchange_strong(&code->host_image, &none, image))
		bulk_free(image, size); /* another thread was faster */
	return HSA_STATUS_SUCCESS;
}
