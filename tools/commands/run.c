/* hsalite run: loads a file, launches one of its kernels, and saves the results. */
#include <inttypes.h>
#include <sys/stat.h>

#include "tools/arguments.h"
#include "tools/code/code_file.h"
#include "tools/command.h"
#include "tools/gpus.h"

static const char help[] =
	"usage: hsalite run FILE KERNEL [OPTION]... [ARG]...\n"
	"Launches a kernel and waits for it. Standard output carries only what the kernel prints.\n"
	"FILE is a code object, an offload bundle, or a HIP program or library. KERNEL is the\n"
	"linker's name, or as much of a C++ name as tells it from the others.\n"
	"\n"
	"  --device N           the GPU, as `hsalite info` counts them (0)\n"
	"  --grid X[,Y[,Z]]     work-items in all, not blocks (1)\n"
	"  --block X[,Y[,Z]]    work-items in a work-group (1)\n"
	"  --lds BYTES          LDS beyond the kernel's own: HIP's `extern __shared__` (0)\n"
	"  --stack BYTES        stack per lane for recursion and indirect calls (1024)\n"
	"  --timeout SECONDS    end the kernel, and fail, if it takes longer\n"
	"\n"
	"One ARG for each of the kernel's arguments:\n"
	"  i8: i16: i32: i64:   a signed integer, as in i32:-5\n"
	"  u8: u16: u32: u64:   an unsigned one, as in u64:0x10\n"
	"  f16: f32: f64:       a floating-point number, as in f32:1.5\n"
	"  bytes:HEX            a struct or a vector, byte by byte\n"
	"  null                 a null pointer\n"
	"  in:PATH              a buffer with the file's contents\n"
	"  inout:PATH           the same, and saved to the file if the kernel succeeds\n"
	"  out:PATH:BYTES       a buffer of zeros, saved likewise\n"
	"  lds:BYTES            an OpenCL __local array\n"
	"BYTES may end in K, M or G.\n"
	"\n"
	"The exit status is 0 when done, 1 if it was refused or failed, and 2 for wrong usage.\n"
	"\n"
	"Example:\n"
	"  hsalite run add.co add --grid 1000 --block 64 in:a.bin in:b.bin out:sum.bin:4000 u32:1000\n";

struct request {
	const char *file, *kernel;
	uint32_t device;
	hsalite_launch_options options;
	uint64_t timeout_ns;
	struct arguments arguments;
};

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

static struct request read_request(char **words)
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
	size_t count = parse_options(&run_command, words, options);
	struct request request = { .options.size = sizeof(request.options) };

	if (count < 2)
		quit(EXIT_USAGE, "run needs a file and a kernel's name. See `hsalite run --help`");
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

static hsalite_gpu *open_gpu(uint32_t index)
{
	hsalite_gpu *gpu;

	if (hsalite_gpu_open(index, &gpu) == HSA_STATUS_SUCCESS)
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

static hsalite_kernel *load_kernel(hsalite_gpu *gpu, const struct request *request)
{
	struct target_id target = describe_gpu(hsalite_gpu_agent(gpu)).target;
	const struct code_object *object;
	struct code_file file;
	hsalite_module *module;
	hsalite_kernel *kernel;

	code_file_open(&file, request->file, &target);

	const struct code_symbol *symbol = code_file_find_kernel(&file, request->kernel, &object);

	/* Where it can, the library opens the file itself, so that it can tell a debugger the path.
	 */
	if (!file.is_bundled && is_regular_file(file.path))
		check(hsalite_module_load_file(gpu, file.path, &module));
	else
		check(hsalite_module_load_memory(gpu, object->bytes, object->size, &module));
	check(hsalite_module_find_kernel(module, symbol->name, &kernel));
	code_file_close(&file);
	return kernel;
}

static bool launch(hsalite_gpu *gpu, hsalite_kernel *kernel, const struct request *request)
{
	hsa_status_t status = hsalite_launch(kernel, &request->options, request->arguments.values,
					     request->arguments.count);

	if (status == HSA_STATUS_SUCCESS)
		status = hsalite_wait(gpu, request->timeout_ns);
	if (status == HSALITE_STATUS_TIMEOUT)
		tell("ending kernel %s, which has not finished in %g s. Raise --timeout, or look for "
		     "an endless loop; some GPUs also stop without a word at an illegal instruction",
		     escape(request->kernel).text, (double)request->timeout_ns / 1e9);
	else if (status != HSA_STATUS_SUCCESS)
		tell("%s", hsalite_last_error());
	return status == HSA_STATUS_SUCCESS;
}

static bool run_on(hsalite_gpu *gpu, struct request *request)
{
	hsalite_kernel *kernel = load_kernel(gpu, request);

	arguments_check(&request->arguments, kernel, request->kernel);
	arguments_place(&request->arguments, gpu);
	if (!launch(gpu, kernel, request))
		return false;
	arguments_save(&request->arguments);
	return true;
}

static int run(char **words)
{
	struct request request = read_request(words);
	hsalite_gpu *gpu = open_gpu(request.device);
	bool is_done = gpu && run_on(gpu, &request);

	hsalite_gpu_close(gpu);
	arguments_free(&request.arguments);
	return is_done ? EXIT_DONE : EXIT_FAILED;
}

const struct command run_command = { "run", "launch a kernel from a file", help, run, false };
