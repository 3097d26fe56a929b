/* Turns words such as "f32:1.5" and "out:sum.bin:4096" into a kernel's arguments. */
#include "tools/arguments.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/data/buffer.h"
#include "tools/gpus.h"
#include "tools/results/results.h"

#define MARGIN_MARK 0xa5

struct argument {
	const char *word;
	hsalite_argument_kind kind;
	size_t size;
	uint64_t bits;		 /* little endian, so a smaller value is in its first bytes */
	enum number_kind number; /* of a value */
	uint8_t *bytes;		 /* in place of the bits */
	struct buffer *buffer;	 /* whose address is in the bits */
	struct parameter_type wanted;
};

/* Parsing */

static void parse_bytes(struct argument *argument, const char *text)
{
	size_t digits = strspn(text, "0123456789abcdefABCDEF");

	if (!digits || digits % 2 || text[digits])
		reject_argument(argument->word,
				"it takes two hex digits for each byte, in the order of memory and "
				"with no 0x");
	argument->size = digits / 2;
	argument->bytes = allocate(argument->size, 1);
	for (size_t i = 0; i < argument->size; i++)
		argument->bytes[i] =
			(uint8_t)strtoul((char[]){ text[2 * i], text[2 * i + 1], '\0' }, NULL, 16);
}

static bool take_prefix(const char **text, const char *prefix)
{
	bool is_there = !strncmp(*text, prefix, strlen(prefix));

	*text += is_there ? strlen(prefix) : 0;
	return is_there;
}

static bool parse_pointer(struct argument *argument)
{
	static const char *const prefixes[] = { [BUFFER_IN] = "in:",
						[BUFFER_INOUT] = "inout:",
						[BUFFER_OUT] = "out:",
						[BUFFER_SHOW] = "show:" };
	const char *text = argument->word;

	for (enum buffer_use use = 0; use < COUNT_OF(prefixes) && !argument->buffer; use++)
		if (take_prefix(&text, prefixes[use]))
			argument->buffer = buffer_parse(use, argument->word, text);
	return argument->buffer || !strcmp(text, "null");
}

static void parse_number_with_type(struct argument *argument)
{
	const char *text = argument->word;
	struct number_type type = number_type_read(&text);
	struct number_words why;

	if (type.kind == NUMBER_UNKNOWN || !take_prefix(&text, ":"))
		reject_argument(
			argument->word,
			"an argument starts with its type, as in i32:-5, u64:0x10, f32:1.5, "
			"null, bytes:HEX, in:PATH, in:f32=1,2,3, out:PATH:BYTES or "
			"show:i32:16. See `hsalite run --help`");
	if (!number_parse(type, text, &argument->bits, &why))
		reject_argument(argument->word, why.text);
	argument->number = type.kind;
	argument->size = type.size;
}

static void parse(struct argument *argument)
{
	const char *text = argument->word;

	argument->kind = HSALITE_ARGUMENT_VALUE;
	if (parse_pointer(argument)) {
		argument->kind = HSALITE_ARGUMENT_POINTER;
		argument->size = sizeof(uint64_t);
	} else if (take_prefix(&text, "lds:")) {
		argument->kind = HSALITE_ARGUMENT_LDS;
		argument->size = sizeof(uint32_t);
		argument->bits = parse_size("lds:BYTES", text, 0, UINT32_MAX);
	} else if (take_prefix(&text, "bytes:")) {
		parse_bytes(argument, text);
	} else {
		parse_number_with_type(argument);
	}
}

struct arguments arguments_parse(char **words, size_t count)
{
	struct arguments arguments = { allocate(count, sizeof(*arguments.items)),
				       allocate(count, sizeof(*arguments.values)),
				       (uint32_t)count };

	for (size_t i = 0; i < count; i++) {
		arguments.items[i].word = words[i];
		parse(&arguments.items[i]);
	}
	return arguments;
}

/* Checking */

static hsalite_argument_info parameter_of(const hsalite_kernel *kernel, uint32_t index)
{
	hsalite_argument_info parameter = { .size = sizeof(parameter) };

	check(hsalite_kernel_get_argument(kernel, index, &parameter));
	return parameter;
}

/* Assembly kernels, such as rocBLAS's, declare an address as a value of its size. */
static bool may_be_address(const struct argument *given, const hsalite_argument_info *wanted)
{
	return given->kind == HSALITE_ARGUMENT_POINTER && wanted->kind == HSALITE_ARGUMENT_VALUE &&
	       wanted->value_size == given->size && given->wanted.value.kind != NUMBER_FLOAT;
}

/* Returns NULL if the argument suits the parameter. */
static const char *find_mismatch(const struct argument *given, const hsalite_argument_info *wanted)
{
	enum number_kind number = given->wanted.value.kind;
	static const char *const wrong_kind[] = {
		[HSALITE_ARGUMENT_VALUE] =
			"the kernel wants a value there, such as i32:1 or f32:1.5",
		[HSALITE_ARGUMENT_POINTER] =
			"the kernel wants a pointer there: in:PATH, inout:PATH, "
			"out:PATH:BYTES, show:TYPE:SHAPE or null",
		[HSALITE_ARGUMENT_LDS] = "the kernel wants a __local array there: lds:BYTES",
		[HSALITE_ARGUMENT_OTHER] =
			"the kernel wants an image, sampler, pipe or queue there, "
			"and hsalite has none of those",
	};

	if (given->kind != wanted->kind && !may_be_address(given, wanted))
		return wrong_kind[wanted->kind];
	if (given->size != wanted->value_size)
		return given->size > wanted->value_size ? "its type is too wide"
							: "its type is too narrow";
	if (number == NUMBER_UNKNOWN || given->number == NUMBER_UNKNOWN ||
	    (number == NUMBER_FLOAT) == (given->number == NUMBER_FLOAT))
		return NULL;
	return number == NUMBER_FLOAT
		       ? "the kernel wants a floating-point number there. For its bits, use bytes:HEX"
		       : "the kernel wants an integer there. For a float's bits, use bytes:HEX";
}

static void print_parameter(const hsalite_argument_info *parameter)
{
	static const char *const kinds[] = {
		[HSALITE_ARGUMENT_POINTER] = "pointer",
		[HSALITE_ARGUMENT_LDS] = "LDS array",
		[HSALITE_ARGUMENT_OTHER] = "OpenCL object",
	};

	if (parameter->name[0])
		fprintf(stderr, "%s: ", escape(parameter->name).text);
	if (parameter->kind == HSALITE_ARGUMENT_VALUE)
		fprintf(stderr, "%u-byte value", parameter->value_size);
	else
		fputs(kinds[parameter->kind], stderr);
	if (parameter->type_name[0])
		fprintf(stderr, " [%s]", escape(parameter->type_name).text);
}

_Noreturn static void quit_with_signature(const hsalite_kernel *kernel, const char *name,
					  uint32_t count)
{
	fprintf(stderr, "hsalite: the kernel is %s(", escape(name).text);
	for (uint32_t i = 0; i < count; i++) {
		hsalite_argument_info parameter = parameter_of(kernel, i);

		fputs(i ? ", " : "", stderr);
		print_parameter(&parameter);
	}
	fputs(")\n", stderr);
	exit(EXIT_FAILED);
}

void arguments_check(struct arguments *arguments, const hsalite_kernel *kernel,
		     const char *kernel_name, const struct parameter_type *types)
{
	hsalite_kernel_info info = { .size = sizeof(info) };
	bool is_wrong = false;

	check(hsalite_kernel_get_info(kernel, &info));
	if (!info.describes_arguments)
		return;
	if (arguments->count != info.argument_count) {
		tell("cannot launch %s: it takes %u argument%s and was given %u",
		     escape(kernel_name).text, info.argument_count,
		     info.argument_count == 1 ? "" : "s", arguments->count);
		quit_with_signature(kernel, kernel_name, info.argument_count);
	}
	for (uint32_t i = 0; i < arguments->count; i++) {
		hsalite_argument_info parameter = parameter_of(kernel, i);
		struct argument *given = &arguments->items[i];

		/* Only OpenCL C has types in its metadata. */
		given->wanted = parameter_is_known(&types[i])
					? types[i]
					: parameter_type_of(parameter.type_name,
							    strlen(parameter.type_name));

		const char *mismatch = find_mismatch(given, &parameter);

		if (mismatch)
			tell("cannot launch %s with \"%s\" as argument %u: %s",
			     escape(kernel_name).text, escape(given->word).text, i + 1, mismatch);
		is_wrong |= mismatch != NULL;
	}
	if (is_wrong)
		quit_with_signature(kernel, kernel_name, info.argument_count);
}

/* Buffers */

static bool is_saved(const struct argument *argument)
{
	return argument->buffer &&
	       (argument->buffer->use == BUFFER_INOUT || argument->buffer->use == BUFFER_OUT);
}

static void claim_file(const struct argument *argument, const struct argument *first)
{
	result_check_path(argument->buffer->path);
	for (const struct argument *other = first; other < argument; other++)
		if (is_saved(other) &&
		    result_paths_collide(other->buffer->path, argument->buffer->path))
			reject_argument(
				argument->word,
				"another buffer is saved to the same file. Give each its own");
}

/* NumPy makes 64-bit numbers unless told otherwise. A pointer to bytes may look at anything. */
static void check_elements(const struct argument *argument)
{
	struct number_type has = argument->buffer->type, wanted = argument->wanted.element;

	if (has.kind == NUMBER_UNKNOWN || wanted.kind == NUMBER_UNKNOWN || wanted.size == 1 ||
	    (has.size == wanted.size &&
	     (has.kind == NUMBER_FLOAT) == (wanted.kind == NUMBER_FLOAT)))
		return;
	if (argument->buffer->path && argument->buffer->use != BUFFER_OUT)
		quit(EXIT_FAILED,
		     "cannot use the argument \"%1$s\": its numbers are %2$s, and the kernel takes a "
		     "pointer to %3$s. Convert the array with astype('%3$s'), or keep its bits with "
		     "view('%3$s')",
		     escape(argument->word).text, number_type_dtype(has).text,
		     number_type_dtype(wanted).text);
	quit(EXIT_FAILED,
	     "cannot use the argument \"%s\": the kernel takes a pointer to %s there. Give that type",
	     escape(argument->word).text, number_type_name(wanted).text);
}

/* What a buffer leaves of its first or last page. It is marked, so that a store there shows. */
struct margin {
	uint64_t address;
	size_t size;
};

static struct margin margin_before(const struct argument *argument)
{
	size_t size = argument->bits % (size_t)getpagesize();

	return (struct margin){ argument->bits - size, size };
}

static struct margin margin_after(const struct argument *argument)
{
	uint64_t end = argument->bits + argument->buffer->size;

	return (struct margin){ end, -end % (size_t)getpagesize() };
}

/* A copy has to begin within the allocation, so it takes the margin's page from its start. */
static uint8_t *read_page(struct margin margin, size_t *offset)
{
	*offset = margin.address % (size_t)getpagesize();

	uint8_t *page = allocate(*offset + margin.size, 1);

	if (margin.size)
		check(hsa_memory_copy(page, (void *)(margin.address - *offset),
				      *offset + margin.size));
	return page;
}

static void mark_margin(struct margin margin)
{
	size_t offset;
	uint8_t *page = read_page(margin, &offset);

	memset(page + offset, MARGIN_MARK, margin.size);
	if (margin.size)
		check(hsa_memory_copy((void *)(margin.address - offset), page,
				      offset + margin.size));
	free(page);
}

/* Returns the address of the first byte that has lost its mark, or 0. */
static uint64_t find_store(struct margin margin)
{
	size_t offset, intact = 0;
	uint8_t *page = read_page(margin, &offset);

	while (intact < margin.size && page[offset + intact] == MARGIN_MARK)
		intact++;
	free(page);
	return intact < margin.size ? margin.address + intact : 0;
}

/* The host reaches VRAM only through copies, which need neither a large BAR nor atomics. */
static void place_buffer(struct argument *argument, hsalite_gpu *gpu)
{
	struct size_limit vram = { describe_gpu(hsalite_gpu_agent(gpu)).vram_size,
				   "which is all of the GPU's VRAM. Use a smaller file" };
	struct buffer *buffer = argument->buffer;
	void *address;

	buffer_load(buffer, vram);
	check_elements(argument);

	/* An empty file too needs an address. */
	if (hsalite_allocate(gpu, HSALITE_MEMORY_GUARDED, buffer->size ?: 1, &address) !=
	    HSA_STATUS_SUCCESS)
		quit(EXIT_FAILED, "cannot make the buffer \"%s\": %s", escape(argument->word).text,
		     hsalite_last_error());
	argument->bits = (uintptr_t)address;
	check(buffer->starts_as_zeros || !buffer->size
		      ? hsa_amd_memory_fill(address, 0, (buffer->size + 3) / 4)
		      : hsa_memory_copy(address, buffer->image + buffer->header_size,
					buffer->size));
	buffer_drop_contents(buffer);
	mark_margin(margin_before(argument));
	mark_margin(margin_after(argument));
}

void arguments_place(struct arguments *arguments, hsalite_gpu *gpu)
{
	for (uint32_t i = 0; i < arguments->count; i++) {
		struct argument *argument = &arguments->items[i];
		const void *value = argument->bytes ? argument->bytes : (void *)&argument->bits;

		if (is_saved(argument))
			claim_file(argument, arguments->items);
		if (argument->buffer)
			place_buffer(argument, gpu);
		arguments->values[i] = (hsalite_argument){ value, argument->size };
	}
}

bool arguments_check_margins(const struct arguments *arguments, const char *kernel_name)
{
	bool is_intact = true;

	for (uint32_t i = 0; i < arguments->count; i++) {
		const struct argument *argument = &arguments->items[i];

		if (!argument->buffer)
			continue;

		struct margin after = margin_after(argument);
		uint64_t early = find_store(margin_before(argument));
		uint64_t store = early ? early : find_store(after);

		if (store)
			tell("kernel %s stored to %#" PRIx64 ", %" PRIu64 " bytes %s the %zu-byte "
			     "buffer of argument %u, \"%s\". Look for an index out of range",
			     escape(kernel_name).text, store,
			     early ? argument->bits - store : store - after.address,
			     early ? "before the start of" : "past the end of",
			     argument->buffer->size, i + 1, escape(argument->word).text);
		is_intact &= !store;
	}
	return is_intact;
}

void arguments_explain(const struct arguments *arguments, const hsalite_failure *failure)
{
	for (uint32_t i = 0; i < arguments->count; i++) {
		const struct argument *argument = &arguments->items[i];

		for (uint32_t j = 0; argument->buffer && j < failure->buffer_count; j++)
			if (failure->buffers[j].address == argument->bits &&
			    !failure->buffers[j].is_freed)
				tell("the buffer at %#" PRIx64 " is argument %u, \"%s\"",
				     argument->bits, i + 1, escape(argument->word).text);
	}
}

void arguments_fetch(struct arguments *arguments)
{
	for (uint32_t i = 0; i < arguments->count; i++) {
		struct argument *argument = &arguments->items[i];
		struct buffer *buffer = argument->buffer;

		if (buffer && buffer->use != BUFFER_IN && buffer->size)
			check(hsa_memory_copy(buffer_make_room(buffer), (void *)argument->bits,
					      buffer->size));
	}
}

void arguments_show(const struct arguments *arguments)
{
	const struct buffer *previous = NULL;

	for (uint32_t i = 0; i < arguments->count; i++) {
		const struct buffer *buffer = arguments->items[i].buffer;

		if (!buffer || buffer->use != BUFFER_SHOW)
			continue;
		if (previous && (previous->shape.count > 1 || buffer->shape.count > 1))
			putchar('\n');
		buffer_print(buffer);
		previous = buffer;
	}
}

void arguments_save(const struct arguments *arguments, uint64_t timeout_ns)
{
	struct result *results = allocate(arguments->count, sizeof(*results));
	size_t count = 0;

	for (uint32_t i = 0; i < arguments->count; i++) {
		const struct argument *argument = &arguments->items[i];
		const struct buffer *buffer = argument->buffer;

		if (is_saved(argument))
			results[count++] = (struct result){ buffer->path, buffer->image,
							    buffer->header_size + buffer->size };
	}
	results_save(results, count, timeout_ns);
	free(results);
}

void arguments_free(struct arguments *arguments)
{
	for (uint32_t i = 0; i < arguments->count; i++) {
		free(arguments->items[i].bytes);
		buffer_free(arguments->items[i].buffer);
	}
	free(arguments->items);
	free(arguments->values);
}
