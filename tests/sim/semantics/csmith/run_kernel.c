/* Runs the kernel of a Csmith program in one work-item, and prints its checksum. */
#include <hsalite/launch.h>
#include <inttypes.h>
#include <stdio.h>

#define TIMEOUT_NS UINT64_C(120000000000)

int main(int argc, char **argv)
{
	hsalite_gpu *gpu = NULL;
	hsalite_module *module;
	hsalite_kernel *kernel;
	void *result;

	if (argc != 2) {
		fprintf(stderr, "Usage: %s CODE_OBJECT\n", argv[0]);
		return 2;
	}
	bool failed =
		hsalite_gpu_open(0, &gpu) || hsalite_module_load_file(gpu, argv[1], &module) ||
		hsalite_module_find_kernel(module, "checksum", &kernel) ||
		hsalite_allocate(gpu, HSALITE_MEMORY_HOST, sizeof(uint64_t), &result) ||
		hsalite_launch(kernel, NULL, &(hsalite_argument){ &result, sizeof(result) }, 1) ||
		hsalite_wait(gpu, TIMEOUT_NS);
	if (failed)
		fprintf(stderr, "%s\n", hsalite_last_error());
	else
		printf("%016" PRIx64 "\n", *(uint64_t *)result);
	hsalite_gpu_close(gpu);
	return failed;
}
