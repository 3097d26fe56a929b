/* What must hold of the loader's results, whatever it was given. */
#include "promises.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "loader/bundle.h"
#include "loader/functions.h"
#include "loader/metadata.h"

#define LARGEST_IMAGE_TO_LAY_OUT (1 << 20)

void break_promise(const char *promise)
{
	fprintf(stderr, "broken promise: %s\n", promise);
	abort();
}

void check_message(const char *message)
{
	PROMISE(message[0] != '\0');
	for (const char *c = message; *c; c++)
		PROMISE(*c >= ' ' && *c <= '~');
}

static void check_symbol(const struct code_object *object, const struct code_symbol *symbol)
{
	PROMISE(strlen(symbol->name) == symbol->name_length);
	PROMISE(code_object_find(object, symbol->name) == symbol);
	if (symbol->size == 0)
		return;
	PROMISE(symbol->offset <= object->image_size);
	PROMISE(symbol->size <= object->image_size - symbol->offset);
	if (symbol->kind != CODE_SYMBOL_KERNEL)
		return;
	PROMISE(code_object_kernel_at(object, symbol->offset)->offset == symbol->offset);
	PROMISE(symbol->entry_offset < object->image_size && symbol->entry_offset % 256 == 0);
	PROMISE(code_object_descriptor(object, symbol).kernarg_size == symbol->kernarg_size);
}

static bool resolve_long_names(void *context, const char *name, uint64_t *address)
{
	*address = (uintptr_t)context;
	return strlen(name) > 4;
}

static void check_image(const struct code_object *object)
{
	struct code_placement placement = { .load_address = 1 << 30,
					    .resolve = resolve_long_names };
	struct code_patches patches;
	struct loader_error error;

	if (object->image_size > LARGEST_IMAGE_TO_LAY_OUT)
		return;

	uint8_t *image = calloc(1, object->image_size);

	PROMISE(image != NULL);
	if (code_object_relocate(object, &placement, &patches, &error))
		code_object_lay_out(object, &patches, 0, image, object->image_size);
	else
		check_message(error.message);
	free(patches.items);
	free(image);
}

static void check_kernel(const struct metadata *metadata, const struct kernel_metadata *kernel)
{
	uint64_t end = 0;

	PROMISE(kernel->name && kernel->kernarg_alignment != 0);
	PROMISE(!kernel->symbol || metadata_find(metadata, kernel->symbol) == kernel);
	PROMISE(!kernel->symbol || kernel->symbol->kernarg_size <= kernel->kernarg_size);
	for (size_t i = 0; i < kernel->argument_count; i++) {
		const struct kernel_argument *argument = &kernel->arguments[i];

		PROMISE(argument->offset >= end);
		end = (uint64_t)argument->offset + argument->size;
		PROMISE(end <= kernel->kernarg_size);
		PROMISE(argument_is_hidden(argument->kind) == (i >= kernel->explicit_count));
	}
}

bool check_metadata(const struct code_object *object)
{
	struct loader_error error;
	const struct metadata *metadata = metadata_parse(object, &error);

	if (!metadata) {
		check_message(error.message);
		return false;
	}
	for (size_t i = 0; i < metadata->kernel_count; i++)
		check_kernel(metadata, &metadata->kernels[i]);
	for (size_t i = 0; i < metadata->printf_format_count; i++)
		PROMISE(strlen(metadata->printf_formats[i]) < object->size);
	metadata_release(metadata);
	return true;
}

static void check_functions(const struct code_object *object)
{
	struct function_index *index = function_index_create(object);

	PROMISE(index != NULL);
	for (const struct code_function *each = index->all; each < index->all + index->count;
	     each++) {
		const struct code_function *named = function_index_find(index, each->name);
		const struct code_function *holder = function_index_at(index, each->offset);

		PROMISE(is_within(each->name, strlen(each->name) + 1, object->bytes, object->size));
		PROMISE(named && named <= each && strcmp(named->name, each->name) == 0);
		PROMISE(each->offset == UINT64_MAX || (holder && holder->offset <= each->offset));
	}
	function_index_destroy(index);
}

bool check_code_object(const uint8_t *bytes, size_t size)
{
	struct loader_error error;
	const struct code_object *object = code_object_open(bytes, size, &error);

	if (!object) {
		check_message(error.message);
		return false;
	}
	for (size_t i = 0; i < object->symbol_count; i++)
		check_symbol(object, &object->symbols[i]);
	check_image(object);
	check_functions(object);
	(void)code_object_may_call_host(object);

	bool is_accepted = check_metadata(object);

	code_object_close(object);
	return is_accepted;
}

/* Stands in for the command's decompressor: all that follows the magic is the plain bundle. */
static bool drop_magic(void *context, struct span *rest, struct span *plain,
		       struct loader_error *error)
{
	const size_t length = strlen(COMPRESSED_BUNDLE_MAGIC);

	(void)context;
	(void)error;
	*plain = (struct span){ rest->bytes + length, rest->size - length };
	*rest = (struct span){ rest->bytes + rest->size, 0 };
	return true;
}

bool check_bundles(const uint8_t *bytes, size_t size)
{
	struct target_id gpu = target_of_gpu(processor_find("gfx906"), true, false);
	bundle_expander *expand = size % 2 ? drop_magic : NULL;
	struct loader_error error;
	struct bundle_list list;
	bool is_chosen =
		bundle_list_read(&list, (struct span){ bytes, size }, expand, NULL, &error) &&
		bundle_list_choose(&list, &gpu, &error);

	if (!is_chosen)
		check_message(error.message);
	for (size_t i = 0; i < list.count; i++) {
		const struct bundle_entry *entry = &list.entries[i];

		PROMISE(is_within(entry->code.bytes, entry->code.size, bytes, size));
		PROMISE(!is_chosen || target_runs_on(&entry->target, &gpu, NULL));
		PROMISE(!is_chosen || i == 0 || entry[-1].bundle < entry->bundle);
	}
	free(list.entries);
	return is_chosen && list.count > 0;
}

bool check_guarded(input_check *check, const uint8_t *bytes, size_t size, size_t slack)
{
	size_t page = sysconf(_SC_PAGESIZE);
	size_t room = (size + slack + page) / page * page;
	uint8_t *area = mmap(NULL, room + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	PROMISE(area != MAP_FAILED && mprotect(area, room, PROT_READ | PROT_WRITE) == 0);

	const uint8_t *copy = memcpy(area + room - slack - size, bytes, size);

	PROMISE(mprotect(area, room, PROT_READ) == 0);

	bool is_accepted = check(copy, size);

	munmap(area, room + page);
	return is_accepted;
}
