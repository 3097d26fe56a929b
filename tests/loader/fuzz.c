/* Puts any bytes through the whole loader and checks what it promises about its results. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loader/bundle.h"
#include "loader/metadata.h"

#define LARGEST_IMAGE_TO_LAY_OUT (1 << 20)
#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char *promise)
{
	if (holds)
		return;
	fprintf(stderr, "broken promise: %s\n", promise);
	abort();
}

static void check_message(const struct loader_error *error)
{
	REQUIRE(error->message[0] != '\0');
	for (const char *c = error->message; *c; c++)
		REQUIRE(*c >= ' ' && *c <= '~');
}

static void check_symbol(const struct code_object *object, const struct code_symbol *symbol)
{
	REQUIRE(strlen(symbol->name) == symbol->name_length);
	REQUIRE(code_object_find(object, symbol->name) == symbol);
	if (symbol->size == 0)
		return;
	REQUIRE(symbol->offset <= object->image_size);
	REQUIRE(symbol->size <= object->image_size - symbol->offset);
	if (symbol->kind != CODE_SYMBOL_KERNEL)
		return;
	REQUIRE(symbol->entry_offset < object->image_size && symbol->entry_offset % 256 == 0);
	REQUIRE(code_object_descriptor(object, symbol).kernarg_size == symbol->kernarg_size);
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
	struct loader_error error;

	if (object->image_size > LARGEST_IMAGE_TO_LAY_OUT)
		return;

	void *image = malloc(object->image_size);

	REQUIRE(image != NULL);
	if (!code_object_lay_out(object, image, &placement, &error))
		check_message(&error);
	free(image);
}

static void check_kernel(const struct metadata *metadata, const struct kernel_metadata *kernel)
{
	uint64_t end = 0;

	REQUIRE(!kernel->symbol || metadata_find(metadata, kernel->symbol) == kernel);
	REQUIRE(!kernel->symbol || kernel->symbol->kernarg_size <= kernel->kernarg_size);
	for (size_t i = 0; i < kernel->argument_count; i++) {
		const struct kernel_argument *argument = &kernel->arguments[i];

		REQUIRE(argument->offset >= end);
		end = (uint64_t)argument->offset + argument->size;
		REQUIRE(end <= kernel->kernarg_size);
		REQUIRE(argument_is_hidden(argument->kind) == (i >= kernel->explicit_count));
	}
}

static enum fuzz_outcome check_metadata(const struct code_object *object)
{
	struct loader_error error;
	const struct metadata *metadata = metadata_parse(object, &error);

	if (!metadata) {
		check_message(&error);
		return FUZZ_METADATA_REFUSED;
	}
	for (size_t i = 0; i < metadata->kernel_count; i++)
		check_kernel(metadata, &metadata->kernels[i]);
	metadata_free(metadata);
	return FUZZ_ACCEPTED;
}

static void check_bundles(const uint8_t *bytes, size_t size)
{
	struct target_id gpu = target_of_gpu(processor_find("gfx906"), true, false);
	struct loader_error error;
	struct bundle_list list;

	if (!bundle_list_read(&list, (struct span){ bytes, size }, NULL, NULL, &error) ||
	    !bundle_list_choose(&list, &gpu, &error))
		check_message(&error);
	for (size_t i = 0; i < list.count; i++) {
		struct span code = list.entries[i].code;

		REQUIRE(code.bytes >= bytes && code.bytes <= bytes + size);
		REQUIRE(code.size <= (size_t)(bytes + size - code.bytes));
	}
	free(list.entries);
}

enum fuzz_outcome fuzz_loader(const uint8_t *bytes, size_t size)
{
	struct loader_error error;
	const struct code_object *object = code_object_open(bytes, size, &error);

	check_bundles(bytes, size);
	if (!object) {
		check_message(&error);
		return FUZZ_REFUSED;
	}
	for (size_t i = 0; i < object->symbol_count; i++)
		check_symbol(object, &object->symbols[i]);
	check_image(object);
	(void)code_object_may_call_host(object);

	enum fuzz_outcome outcome = check_metadata(object);

	code_object_close(object);
	return outcome;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_loader(bytes, size);
	return 0;
}
