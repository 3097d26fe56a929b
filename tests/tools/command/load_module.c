/*
 * load_module file|memory PATH KERNEL: loads through launch.h in either way, launches a kernel that
 * stores an int, and prints that.
 */
#include <hsalite/launch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/environment.h"

static hsa_status_t load(hsalite_gpu *gpu, const char *way, const char *path,
			 hsalite_module **module)
{
	if (!strcmp(way, "file"))
		return hsalite_module_load_file(gpu, path, module);

	struct file file = read_file(path);
	hsa_status_t status = hsalite_module_load_memory(gpu, file.bytes, file.size, module);

	free(file.bytes);
	return status;
}

int main(int argc, char **argv)
{
	hsalite_gpu *gpu;
	hsalite_module *module;
	hsalite_kernel *kernel;
	void *stored;

	if (argc != 4)
		return 2;

	bool failed =
		hsalite_gpu_open(0, &gpu) || load(gpu, argv[1], argv[2], &module) ||
		hsalite_module_find_kernel(module, argv[3], &kernel) ||
		hsalite_allocate(gpu, HSALITE_MEMORY_HOST, sizeof(int), &stored) ||
		hsalite_launch(kernel, NULL, &(hsalite_argument){ &stored, sizeof(stored) }, 1) ||
		hsalite_wait(gpu, HSALITE_FOREVER);

	if (failed)
		puts(hsalite_last_error());
	else
		printf("%d\n", *(int *)stored);
	hsalite_gpu_close(gpu);
	return failed;
}
