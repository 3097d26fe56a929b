/* Has the runtime fill a buffer, gathers from it with three strides, and is then killed. */
#include <hsa/hsa_ext_amd.h>
#include <hsalite/launch.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define WORDS 65536

static void check(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS) {
		fprintf(stderr, "client: %s\n", hsalite_last_error());
		exit(1);
	}
}

int main(int argc, char **argv)
{
	const hsalite_launch_options options = { .size = sizeof(options),
						 .grid = { 64 },
						 .block = { 64 } };
	const uint32_t first = 0;
	hsalite_gpu *gpu;
	hsalite_module *module;
	hsalite_kernel *kernel;
	void *in, *out;

	if (argc != 2)
		return 2;
	check(hsalite_gpu_open(0, &gpu));
	check(hsalite_module_load_file(gpu, argv[1], &module));
	check(hsalite_module_find_kernel(module, "gather", &kernel));
	check(hsalite_allocate(gpu, HSALITE_MEMORY_DEVICE, WORDS * sizeof(float), &in));
	check(hsalite_allocate(gpu, HSALITE_MEMORY_DEVICE, WORDS * sizeof(float), &out));
	check(hsa_amd_memory_fill(in, 0, WORDS));
	for (uint32_t stride = 1; stride <= 3; stride++) {
		const hsalite_argument arguments[] = { { &in, sizeof(in) },
						       { &out, sizeof(out) },
						       { &stride, sizeof(stride) },
						       { &first, sizeof(first) } };

		check(hsalite_launch(kernel, &options, arguments, 4));
	}
	check(hsalite_wait(gpu, HSALITE_FOREVER));
	return raise(SIGKILL);
}
