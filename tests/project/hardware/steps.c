/* What each step of the ladder does on the GPU, and how it knows that the result is right. */
#include "project/hardware/steps.h"

#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "project/hardware/kernels/steps.h"

#define COPY_WORDS 16384
#define COPY_BYTES (COPY_WORDS * sizeof(uint32_t))
#define SCRATCH_LANES 256
#define SCRATCH_BLOCK 128
#define LINE_BYTES 64

/* Nothing more is asked of a GPU that has failed: the driver cleans up after the process. */
#define give_up(...) (printf("    " __VA_ARGS__), puts(""), _Exit(EXIT_FAILURE))

static void require(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS)
		give_up("%s", hsalite_last_error());
}

static uint32_t *allocate(hsalite_gpu *gpu, hsalite_memory_kind kind, size_t size)
{
	void *address;

	require(hsalite_allocate(gpu, kind, size, &address));
	return address;
}

static hsalite_kernel *load_kernel(hsalite_gpu *gpu, const char *file, const char *name)
{
	hsalite_module *module;
	hsalite_kernel *kernel;

	require(hsalite_module_load_file(gpu, file, &module));
	require(hsalite_module_find_kernel(module, name, &kernel));
	return kernel;
}

static void name_the_gpu(hsalite_gpu *gpu, const struct kernel_files *files)
{
	char name[64];

	(void)files;
	require(hsa_agent_get_info(hsalite_gpu_agent(gpu), HSA_AGENT_INFO_NAME, name));
	printf("    The GPU is a %s.\n", name);
}

static void copy_asynchronously(hsalite_gpu *gpu, void *to, const void *from)
{
	hsa_agent_t agent = hsalite_gpu_agent(gpu);
	hsa_signal_value_t left = 1;
	hsa_signal_t done;

	require(hsa_signal_create(left, 0, NULL, &done));
	require(hsa_amd_memory_async_copy(to, agent, from, agent, COPY_BYTES, 0, NULL, done));
	while (left == 1)
		left = hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_NE, 1, UINT64_MAX,
						 HSA_WAIT_STATE_BLOCKED);
	require(hsa_signal_destroy(done));
}

static void copy_and_compare(hsalite_gpu *gpu, const struct kernel_files *files)
{
	uint32_t *sent = allocate(gpu, HSALITE_MEMORY_HOST, COPY_BYTES);
	uint32_t *device = allocate(gpu, HSALITE_MEMORY_DEVICE, COPY_BYTES);
	uint32_t *back = allocate(gpu, HSALITE_MEMORY_HOST, COPY_BYTES);

	(void)files;
	for (uint32_t i = 0; i < COPY_WORDS; i++)
		sent[i] = ~i;
	require(hsa_memory_copy(device, sent, COPY_BYTES));
	copy_asynchronously(gpu, back, device);
	for (uint32_t i = 0; i < COPY_WORDS; i++)
		if (back[i] != ~i)
			give_up("Word %u came back as %#x, not %#x.", i, back[i], ~i);
}

static void run_empty_kernel(hsalite_gpu *gpu, const struct kernel_files *files)
{
	require(hsalite_launch(load_kernel(gpu, files->buffered, "empty"), NULL, NULL, 0));
	require(hsalite_wait(gpu, HSALITE_FOREVER));
}

static void use_scratch(hsalite_gpu *gpu, const struct kernel_files *files)
{
	const hsalite_launch_options options = {
		.size = sizeof(options),
		.grid = { SCRATCH_LANES },
		.block = { SCRATCH_BLOCK },
	};
	uint32_t *out = allocate(gpu, HSALITE_MEMORY_HOST, SCRATCH_LANES * sizeof(*out));

	require(hsalite_launch(load_kernel(gpu, files->buffered, "scratch"), &options,
			       &(hsalite_argument){ &out, sizeof(out) }, 1));
	require(hsalite_wait(gpu, HSALITE_FOREVER));
	for (uint32_t lane = 0; lane < SCRATCH_LANES; lane++) {
		uint32_t stored = lane * SCRATCH_WORDS + lane % SCRATCH_WORDS;

		if (out[lane] != stored)
			give_up("Lane %u stored %u and read %u.", lane, stored, out[lane]);
	}
}

static void keep_line(void *line, int stream, const char *text, size_t length)
{
	(void)stream;
	snprintf(line, LINE_BYTES, "%.*s", (int)length, text);
}

/* Returns the launch's refusal, if there is one. */
static hsa_status_t print_from(hsalite_gpu *gpu, const char *file)
{
	static char line[LINE_BYTES];
	const int number = 42;
	hsa_status_t status;

	require(hsalite_services_set_output(hsalite_gpu_services(gpu), keep_line, line));
	status = hsalite_launch(load_kernel(gpu, file, "print"), NULL,
				&(hsalite_argument){ &number, sizeof(number) }, 1);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	require(hsalite_wait(gpu, HSALITE_FOREVER));
	if (strcmp(line, "the GPU counts to 42\n") != 0)
		give_up("The kernel printed the wrong text: \"%s\".", line);
	return HSA_STATUS_SUCCESS;
}

static void print_into_buffer(hsalite_gpu *gpu, const struct kernel_files *files)
{
	require(print_from(gpu, files->buffered));
}

static void print_by_host_call(hsalite_gpu *gpu, const struct kernel_files *files)
{
	hsa_status_t status = print_from(gpu, files->hostcall);

	if (status == HSALITE_STATUS_NO_PCIE_ATOMICS)
		puts("    This machine has no PCIe atomics, so the kernel was refused, as it should be.\n"
		     "    Build kernels for it with -mprintf-kind=buffered.");
	else
		require(status);
}

const struct step steps[] = {
	{ "open", "start the runtime and create a queue", name_the_gpu },
	{ "copy", "copy 64 KiB to VRAM and back", copy_and_compare },
	{ "empty-kernel", "load and run a kernel that does nothing", run_empty_kernel },
	{ "scratch", "run a kernel that keeps an array in scratch memory", use_scratch },
	{ "buffered-printf", "print from a kernel into a buffer", print_into_buffer },
	{ "printf", "print from a kernel through host calls", print_by_host_call },
};
const size_t step_count = sizeof(steps) / sizeof(*steps);

void take_step(const struct step *step, const struct kernel_files *files)
{
	hsalite_gpu *gpu;

	require(hsalite_gpu_open(0, &gpu));
	step->take(gpu, files);
	hsalite_gpu_close(gpu);
}
