/* Turns words such as "f32:1.5" and "out:sum.bin:4096" into a kernel's arguments. */
#include "tools/arguments.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/files.h"
#include "tools/gpus.h"
#include "tools/results/results.h"

#define MAX_BUFFER_SIZE (UINT64_C(1) << 40)
#define MARGIN_MARK 0xa5

enum form_kind {
	FORM_SIGNED,
	FORM_UNSIGNED,
	FORM_FLOAT,
	FORM_BYTES,
	FORM_LDS,
	FORM_NULL,
	FORM_IN,
	FORM_INOUT,
	FORM_OUT,
};

static const struct form {
	const char *prefix;
	enum form_kind kind;
	size_t size;
} forms[] = {
	{ "i8:", FORM_SIGNED, 1 },    { "u8:", FORM_UNSIGNED, 1 },  { "i16:", FORM_SIGNED, 2 },
	{ "u16:", FORM_UNSIGNED, 2 }, { "i32:", FORM_SIGNED, 4 },   { "u32:", FORM_UNSIGNED, 4 },
	{ "i64:", FORM_SIGNED, 8 },   { "u64:", FORM_UNSIGNED, 8 },
#ifdef __FLT16_MAX__
	{ "f16:", FORM_FLOAT, 2 },
#endif
	{ "f32:", FORM_FLOAT, 4 },    { "f64:", FORM_FLOAT, 8 },    { "bytes:", FORM_BYTES, 0 },
	{ "lds:", FORM_LDS, 4 },      { "null", FORM_NULL, 8 },	    { "in:", FORM_IN, 8 },
	{ "inout:", FORM_INOUT, 8 },  { "out:", FORM_OUT, 8 },
};

struct argument {
	const char *word;
	const struct form *form;
	size_t size;
	uint64_t bits;	/* little endian, so a smaller value is in its first bytes */
	uint8_t *bytes; /* in place of the bits */

	/* For a buffer, whose address is in the bits. */
	char *path;
	size_t buffer_size;
	void *contents; /* once they are fetched */
};

/* Parsing */

_Noreturn static void reject(const struct argument *argument, const char *why)
{
	quit(EXIT_USAGE, "cannot use the argument \"%s\": %s", escape(argument->word).text, why);
}

static void parse_integer(struct argument *argument, const char *text)
{
	bool is_signed = argument->form->kind == FORM_SIGNED, is_negative = *text == '-';
	uint64_t most = UINT64_MAX >> (64 - 8 * argument->size + is_signed);
	uint64_t most_negative = is_signed ? most + 1 : 0;
	uint64_t magnitude;
	char why[96];

	text += *text == '-' || *text == '+';
	if (read_number(&text, &magnitude) && !*text &&
	    magnitude <= (is_negative ? most_negative : most)) {
		argument->bits = is_negative ? -magnitude : magnitude;
		return;
	}
	snprintf(why, sizeof(why), "it takes a whole number from %s%" PRIu64 " to %" PRIu64,
		 is_signed ? "-" : "", most_negative, most);
	reject(argument, why);
}

/* Stores the value that is nearest to the text, and returns it. */
static double store_float(struct argument *argument, const char *text)
{
	double wide = strtod(text, NULL);
	float single = strtof(text, NULL);

#ifdef __FLT16_MAX__
	_Float16 half = (_Float16)wide;

	if (argument->size == sizeof(half)) {
		memcpy(&argument->bits, &half, sizeof(half));
		return (double)half;
	}
#endif
	if (argument->size == sizeof(single)) {
		memcpy(&argument->bits, &single, sizeof(single));
		return single;
	}
	memcpy(&argument->bits, &wide, sizeof(wide));
	return wide;
}

static void parse_float(struct argument *argument, const char *text)
{
	char *end;

	errno = 0;

	double wanted = strtod(text, &end);
	bool is_ordinary = errno == ERANGE || (isfinite(wanted) && wanted != 0);
	double stored = store_float(argument, text);

	if (end == text || *end)
		reject(argument, "it takes a number such as 1.5, -2e-3, 0x1p4, inf or nan");
	if (is_ordinary && isinf(stored))
		reject(argument, "the number is too large for its type");
	if (is_ordinary && stored == 0)
		reject(argument, "the number is so small that its type would make it 0");
}

static void parse_bytes(struct argument *argument, const char *text)
{
	size_t digits = strspn(text, "0123456789abcdefABCDEF");

	if (!digits || digits % 2 || text[digits])
		reject(argument,
		       "it takes two hex digits for each byte, in the order of memory and "
		       "with no 0x");
	argument->size = digits / 2;
	argument->bytes = allocate(argument->size, 1);
	for (size_t i = 0; i < argument->size; i++)
		argument->bytes[i] =
			(uint8_t)strtoul((char[]){ text[2 * i], text[2 * i + 1], '\0' }, NULL, 16);
}

/* A path may hold colons, so the size is what follows the last one. */
static void parse_buffer(struct argument *argument, const char *text)
{
	bool has_size = argument->form->kind == FORM_OUT;
	const char *end = has_size ? strrchr(text, ':') : text + strlen(text);

	if (!end || end == text)
		reject(argument, "write a buffer as in:PATH, inout:PATH or out:PATH:BYTES");
	if (has_size)
		argument->buffer_size = parse_size("out:PATH:BYTES", end + 1, 1, MAX_BUFFER_SIZE);
	argument->path = new_text("%.*s", (int)(end - text), text);
}

static const struct form *find_form(const struct argument *argument)
{
	const char *word = argument->word;

	for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++)
		if (!strncmp(word, form->prefix, strlen(form->prefix) + (form->kind == FORM_NULL)))
			return form;
	reject(argument,
	       "an argument starts with its type, as in i32:-5, u64:0x10, f32:1.5, null, "
	       "bytes:HEX, in:PATH, inout:PATH or out:PATH:BYTES. See `hsalite run --help`");
}

static void parse(struct argument *argument)
{
	const struct form *form = find_form(argument);
	const char *text = argument->word + strlen(form->prefix);

	argument->form = form;
	argument->size = form->size;
	if (form->kind == FORM_SIGNED || form->kind == FORM_UNSIGNED)
		parse_integer(argument, text);
	else if (form->kind == FORM_FLOAT)
		parse_float(argument, text);
	else if (form->kind == FORM_BYTES)
		parse_bytes(argument, text);
	else if (form->kind == FORM_LDS)
		argument->bits = parse_size("lds:BYTES", text, 0, UINT32_MAX);
	else if (form->kind != FORM_NULL)
		parse_buffer(argument, text);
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

static hsalite_argument_kind kind_given(const struct form *form)
{
	if (form->kind >= FORM_NULL)
		return HSALITE_ARGUMENT_POINTER;
	return form->kind == FORM_LDS ? HSALITE_ARGUMENT_LDS : HSALITE_ARGUMENT_VALUE;
}

/* Returns NULL if the argument suits the parameter. */
static const char *find_mismatch(const struct argument *given, const hsalite_argument_info *wanted,
				 enum number_kind number)
{
	static const char *const wrong_kind[] = {
		[HSALITE_ARGUMENT_VALUE] =
			"the kernel wants a value there, such as i32:1 or f32:1.5",
		[HSALITE_ARGUMENT_POINTER] =
			"the kernel wants a pointer there: in:PATH, inout:PATH, "
			"out:PATH:BYTES or null",
		[HSALITE_ARGUMENT_LDS] = "the kernel wants a __local array there: lds:BYTES",
		[HSALITE_ARGUMENT_OTHER] =
			"the kernel wants an image, sampler, pipe or queue there, "
			"and hsalite has none of those",
	};

	if (kind_given(given->form) != wanted->kind)
		return wrong_kind[wanted->kind];
	if (given->size != wanted->value_size)
		return given->size > wanted->value_size ? "its type is too wide"
							: "its type is too narrow";
	if (number == NUMBER_UNKNOWN) /* only OpenCL C has types in its metadata */
		number = number_kind_of(wanted->type_name, strlen(wanted->type_name));
	if (number == NUMBER_FLOAT && given->form->kind < FORM_FLOAT)
		return "the kernel wants a floating-point number there. For its bits, use bytes:HEX";
	if (number == NUMBER_INTEGER && given->form->kind == FORM_FLOAT)
		return "the kernel wants an integer there. For a float's bits, use bytes:HEX";
	return NULL;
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

void arguments_check(const struct arguments *arguments, const hsalite_kernel *kernel,
		     const char *kernel_name, const enum number_kind *numbers)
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
		const char *mismatch = find_mismatch(&arguments->items[i], &parameter, numbers[i]);

		if (mismatch)
			tell("cannot launch %s with \"%s\" as argument %u: %s",
			     escape(kernel_name).text, escape(arguments->items[i].word).text, i + 1,
			     mismatch);
		is_wrong |= mismatch != NULL;
	}
	if (is_wrong)
		quit_with_signature(kernel, kernel_name, info.argument_count);
}

/* Buffers */

static bool is_saved(const struct argument *argument)
{
	return argument->form->kind == FORM_INOUT || argument->form->kind == FORM_OUT;
}

static void claim_file(const struct argument *argument, const struct argument *first)
{
	result_check_path(argument->path);
	for (const struct argument *other = first; other < argument; other++)
		if (is_saved(other) && result_paths_collide(other->path, argument->path))
			reject(argument,
			       "another buffer is saved to the same file. Give each its own");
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
	uint64_t end = argument->bits + argument->buffer_size;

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
	struct bytes file = { 0 };
	void *address;

	if (argument->form->kind != FORM_OUT) {
		struct size_limit vram = { describe_gpu(hsalite_gpu_agent(gpu)).vram_size,
					   "which is all of the GPU's VRAM. Use a smaller file" };

		file = read_whole_file(argument->path, vram);
		argument->buffer_size = file.size;
	}

	/* An empty file too needs an address. */
	if (hsalite_allocate(gpu, HSALITE_MEMORY_GUARDED, argument->buffer_size ?: 1, &address) !=
	    HSA_STATUS_SUCCESS)
		quit(EXIT_FAILED, "cannot make the buffer \"%s\": %s", escape(argument->word).text,
		     hsalite_last_error());
	argument->bits = (uintptr_t)address;
	check(file.size ? hsa_memory_copy(address, file.data, file.size)
			: hsa_amd_memory_fill(address, 0, (argument->buffer_size + 3) / 4));
	free(file.data);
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
		if (argument->path)
			place_buffer(argument, gpu);
		arguments->values[i] = (hsalite_argument){ value, argument->size };
	}
}

bool arguments_check_margins(const struct arguments *arguments, const char *kernel_name)
{
	bool is_intact = true;

	for (uint32_t i = 0; i < arguments->count; i++) {
		const struct argument *argument = &arguments->items[i];

		if (!argument->path)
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
			     argument->buffer_size, i + 1, escape(argument->word).text);
		is_intact &= !store;
	}
	return is_intact;
}

void arguments_explain(const struct arguments *arguments, const hsalite_failure *failure)
{
	for (uint32_t i = 0; i < arguments->count; i++) {
		const struct argument *argument = &arguments->items[i];

		for (uint32_t j = 0; argument->path && j < failure->buffer_count; j++)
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

		if (!is_saved(argument) || !argument->buffer_size)
			continue;
		argument->contents = allocate(argument->buffer_size, 1);
		check(hsa_memory_copy(argument->contents, (void *)argument->bits,
				      argument->buffer_size));
	}
}

void arguments_save(const struct arguments *arguments, uint64_t timeout_ns)
{
	struct result *results = allocate(arguments->count, sizeof(*results));
	size_t count = 0;

	for (uint32_t i = 0; i < arguments->count; i++) {
		const struct argument *argument = &arguments->items[i];

		if (is_saved(argument))
			results[count++] = (struct result){ argument->path, argument->contents,
							    argument->buffer_size };
	}
	results_save(results, count, timeout_ns);
	free(results);
}

void arguments_free(struct arguments *arguments)
{
	for (uint32_t i = 0; i < arguments->count; i++) {
		free(arguments->items[i].bytes);
		free(arguments->items[i].path);
		free(arguments->items[i].contents);
	}
	free(arguments->items);
	free(arguments->values);
}
