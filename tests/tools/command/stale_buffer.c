/*
 * stale_buffer FILE abort|ignore: gives the kernel `count` a buffer that has been freed, and does
 * that if the launch fails.
 */
#include <hsalite/launch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
	hsalite_gpu *gpu;
	hsalite_module *module;
	hsalite_kernel *kernel;
	void *buffer, *neighbour;

	if (argc != 3)
		return 2;

	/*
	 * Loading and a first launch come before the free, so that nothing else gets the address.
	 */
	const hsalite_argument argument = { &buffer, sizeof(buffer) };

	if (hsalite_gpu_open(0, &gpu) || hsalite_module_load_file(gpu, argv[1], &module) ||
	    hsalite_module_find_kernel(module, "count", &kernel) ||
	    hsalite_allocate(gpu, HSALITE_MEMORY_HOST, sizeof(int), &neighbour) ||
	    hsalite_allocate(gpu, HSALITE_MEMORY_HOST, sizeof(int), &buffer) ||
	    hsalite_launch(kernel, NULL, &argument, 1) || hsalite_wait(gpu, HSALITE_FOREVER) ||
	    hsa_memory_free(buffer) || hsalite_launch(kernel, NULL, &argument, 1) ||
	    hsalite_wait(gpu, HSALITE_FOREVER)) {
		if (!strcmp(argv[2], "abort")) {
			fprintf(stderr, "%s\n", hsalite_last_error());
			abort();
		}
	}
	hsalite_gpu_close(gpu);
	return 0;
}
