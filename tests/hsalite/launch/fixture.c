/* Opens the GPU under test, and loads its kernels. */
#include "hsalite/launch/fixture.h"

#include <stdio.h>
#include <string.h>

int open_gpu(void **state)
{
	hsalite_gpu *gpu;

	assert_ok(hsalite_gpu_open(0, &gpu));
	*state = gpu;
	return 0;
}

int close_gpu(void **state)
{
	hsalite_gpu_close(*state);
	return 0;
}

hsalite_module *load_module(hsalite_gpu *gpu, const char *name)
{
	hsalite_module *module;
	char file[64];

	snprintf(file, sizeof(file), "runtime-%s", name);
	assert_ok(hsalite_module_load_file(
		gpu, kernel_path(required_variable("HSALITE_TEST_TARGET"), file).text, &module));
	return module;
}

hsalite_kernel *kernel_of(hsalite_module *module, const char *name)
{
	hsalite_kernel *kernel;

	assert_ok(hsalite_module_find_kernel(module, name, &kernel));
	return kernel;
}

void *host_memory(hsalite_gpu *gpu, size_t size)
{
	void *memory;

	assert_ok(hsalite_allocate(gpu, HSALITE_MEMORY_HOST, size, &memory));
	return memory;
}
