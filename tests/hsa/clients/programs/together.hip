/* HIP and launch.h in one process: launch.h runs the code object in argv[1] on HIP's memory. */
#include <hip/hip_runtime_api.h>
#include <hsalite/launch.h>

#include "check.h"

constexpr int COUNT = 96;

static void double_with_launch_h(hsalite_gpu *gpu, const char *path, int *values)
{
	hsalite_launch_options options = { sizeof(options), { COUNT }, { COUNT } };
	hsalite_argument argument = { &values, sizeof(values) };
	hsalite_module *module;
	hsalite_kernel *kernel;

	CALL(hsalite_module_load_file(gpu, path, &module));
	CALL(hsalite_module_find_kernel(module, "twice", &kernel));
	CALL(hsalite_launch(kernel, &options, &argument, 1));
	CALL(hsalite_wait(gpu, HSALITE_FOREVER));
}

int main(int, char **argv)
{
	int host[COUNT], *device;
	hsalite_gpu *gpu;

	for (int i = 0; i < COUNT; i++)
		host[i] = i;
	CALL(hipMalloc((void **)&device, sizeof(host)));
	CALL(hipMemcpy(device, host, sizeof(host), hipMemcpyHostToDevice));

	if (hsalite_gpu_open(0, &gpu) != HSA_STATUS_SUCCESS) {
		printf("cannot open the GPU: %s\n", hsalite_last_error());
	} else {
		double_with_launch_h(gpu, argv[1], device);
		hsalite_gpu_close(gpu);
	}

	/* Either way, HIP goes on working. */
	CALL(hipMemcpy(host, device, sizeof(host), hipMemcpyDeviceToHost));
	CALL(hipFree(device));
	printf("HIP reads %d, %d, ..., %d\n", host[0], host[1], host[COUNT - 1]);
}
