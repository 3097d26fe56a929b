/* Reads "FILE KERNEL [OPTION]... [ARG]...", and finds the GPU and the kernel that it names. */
#include "tools/request.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tools/code/code_file.h"
#include "tools/code/names.h"
#include "tools/gpus.h"

/* The GPU does not notice an overflow, so one launch can afford far more than HIP's 1 KiB. */
#define DEFAULT_STACK_SIZE (16U << 10)
#define LARGE_FRAME_SIZE (64U << 10) /* half of what a lane of a wave64 can have */

static void parse_dimensions(const char *option, const char *text, uint32_t sizes[3])
{
	const char *rest = text;
	uint64_t size;

	for (int i = 0; i < 3 && read_number(&rest, &size) && size >= 1 && size <= UINT32_MAX;
	     i++) {
		sizes[i] = (uint32_t)size;
		if (!*rest)
			return;
		if (*rest++ != ',')
			break;
	}
	quit(EXIT_USAGE, "%s takes X[,Y[,Z]], each from 1 to %" PRIu32 ", not \"%s\"", option,
	     UINT32_MAX, escape(text).text);
}

/* A file alone may be a program that the user means to run as a whole. */
_Noreturn static void quit_for_operands(const struct command *command, const char *file)
{
	if (!file)
		quit(EXIT_USAGE, "%s needs a file and a kernel's name. See `hsalite %s --help`",
		     command->name, command->name);
	quit(EXIT_USAGE,
	     "%s needs a kernel's name after %s; `hsalite inspect` lists them. For a whole program, "
	     "use `hsalite %s -- PROGRAM`",
	     command->name, escape(file).text, command == &run_command ? "exec" : command->name);
}

/* Such a grid is legal, but more likely a count of blocks, as HIP has it. */
static void warn_of_small_grid(const hsalite_launch_options *options)
{
	for (int i = 0; i < 3; i++) {
		uint64_t grid = options->grid[i], block = options->block[i];

		if (grid < block)
			tell("--grid counts work-items, so only %" PRIu64 " of a block's %" PRIu64
			     " run in %c. If you mean that many blocks, give %" PRIu64,
			     grid, block, "xyz"[i], grid * block);
	}
}

struct request request_parse(const struct command *command, char **words)
{
	const char *device = "0", *grid = "1", *block = "1", *lds = "0", *stack = "0";
	const char *timeout = NULL;
	const struct option_target options[] = {
		{ "device", .value = &device },
		{ "grid", .value = &grid },
		{ "block", .value = &block },
		{ "lds", .value = &lds },
		{ "stack", .value = &stack },
		{ "timeout", .value = &timeout },
		{ 0 },
	};
	size_t count = parse_options(command, words, options);
	struct request request = { .options.size = sizeof(request.options) };

	if (count < 2)
		quit_for_operands(command, count ? words[0] : NULL);
	request.file = words[0];
	request.kernel = words[1];
	request.device = (uint32_t)parse_number("--device", device, 0, UINT32_MAX);
	parse_dimensions("--grid", grid, request.options.grid);
	parse_dimensions("--block", block, request.options.block);
	request.options.lds_size = (uint32_t)parse_size("--lds", lds, 0, UINT32_MAX);
	request.options.stack_size = (uint32_t)parse_size("--stack", stack, 0, UINT32_MAX);
	request.timeout_ns = timeout ? parse_seconds_to_ns("--timeout", timeout) : HSALITE_FOREVER;
	request.arguments = arguments_parse(words + 2, count - 2);
	return request;
}

hsalite_gpu *request_open_gpu(const struct request *request)
{
	hsalite_gpu *gpu;

	bypass_buffer_cache();
	if (hsalite_gpu_open(request->device, &gpu) == HSA_STATUS_SUCCESS)
		return gpu;
	tell("%s", hsalite_last_error());
	suggest_simulator();
	return NULL;
}

static bool is_regular_file(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

static void check_arguments(struct request *request, const hsalite_kernel *kernel,
			    const struct found_kernel *found)
{
	uint64_t entry = found->object->link_address + found->symbol->entry_offset;
	size_t count = request->arguments.count;
	struct parameter_type *types = allocate(count, sizeof(*types));
	struct parameter_type *described = allocate(count, sizeof(*described));
	char *name = linker_name(found->symbol);

	/* The name knows HIP's vectors and halves, and DWARF knows enums and plain names. */
	parameters_from_name(name, types, count);
	parameters_from_lines(request->lines, entry, described, count);
	for (size_t i = 0; i < count; i++)
		if (parameter_is_known(&described[i]))
			types[i] = described[i];
	arguments_check(&request->arguments, kernel, request->kernel, types);
	free(name);
	free(described);
	free(types);
}

static void choose_stack(struct request *request, const struct code_symbol *kernel)
{
	request->has_dynamic_stack = kernel->uses_dynamic_stack;
	if (!request->options.stack_size && kernel->private_segment_size <= LARGE_FRAME_SIZE)
		request->options.stack_size = DEFAULT_STACK_SIZE;
}

hsalite_kernel *request_load_kernel(struct request *request, hsalite_gpu *gpu)
{
	struct target_id target = describe_gpu(hsalite_gpu_agent(gpu)).target;
	struct code_file file;
	hsalite_module *module;
	hsalite_kernel *kernel;

	code_file_open(&file, request->file, &target);

	struct found_kernel found = code_file_find_kernel(&file, request->kernel, true);
	const struct code_object *object = found.object;

	/*
	 * Where it can, the library opens the file itself, so that it can tell a debugger the path.
	 */
	if (!file.is_bundled && is_regular_file(file.path))
		check(hsalite_module_load_file(gpu, file.path, &module));
	else
		check(hsalite_module_load_memory(gpu, object->bytes, object->size, &module));
	check(hsalite_module_find_kernel(module, found.symbol->name, &kernel));
	hsalite_lines_open(object->bytes, object->size, &request->lines);
	check_arguments(request, kernel, &found);
	choose_stack(request, found.symbol);
	code_file_close(&file);
	warn_of_small_grid(&request->options);
	return kernel;
}

void request_free(struct request *request)
{
	hsalite_lines_close(request->lines);
	arguments_free(&request->arguments);
}
