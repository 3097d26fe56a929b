/* hsalite run: loads a file, launches one of its kernels, and saves the results. */
#include "tools/request.h"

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
	hsalite_kernel *kernel = request_load_kernel(request, gpu);

	arguments_place(&request->arguments, gpu);
	if (!launch(gpu, kernel, request))
		return false;
	arguments_save(&request->arguments);
	return true;
}

static int run(char **words)
{
	struct request request = request_parse(&run_command, words);
	hsalite_gpu *gpu = request_open_gpu(&request);
	bool is_done = gpu && run_on(gpu, &request);

	hsalite_gpu_close(gpu);
	request_free(&request);
	return is_done ? EXIT_DONE : EXIT_FAILED;
}

const struct command run_command = { "run", "launch a kernel from a file", help, run, false };
