/*
 * spare [WAY]: runs a plain kernel, and then uses one that prints in that way, checking nothing.
 * As a plug-in, it is called by its function `use_kernels`.
 */
#include <dlfcn.h>
#include <hip/hip_runtime.h>
#include <string.h>

#include "check.h"

extern "C" __global__ void answer(int *value)
{
	*value = 42;
}

extern "C" __global__ void spare()
{
	printf("the spare kernel runs\n");
}

static void launch_in_graph(bool is_captured)
{
	hipKernelNodeParams kernel = { dim3(1), nullptr, (void *)spare, dim3(1), nullptr, 0 };
	hipGraphExec_t executable;
	hipGraphNode_t node;
	hipStream_t stream;
	hipGraph_t graph;

	CALL(hipStreamCreate(&stream));
	if (is_captured) {
		CALL(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
		spare<<<1, 1, 0, stream>>>();
		CALL(hipStreamEndCapture(stream, &graph));
	} else {
		CALL(hipGraphCreate(&graph, 0));
		CALL(hipGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
	}
	CALL(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
	CALL(hipGraphLaunch(executable, stream));
}

static void launch_by_name()
{
	void *hip = dlopen("libamdhip64.so.6", RTLD_LAZY);
	auto launch = (hipError_t(*)(const void *, dim3, dim3, void **, size_t, hipStream_t))dlsym(
		hip, "hipLaunchKernel");

	(void)launch((const void *)spare, dim3(1), dim3(1), nullptr, 0, nullptr);
}

extern "C" void use_kernels(const char *way)
{
	int *value;

	if (!strcmp(way, "first"))
		spare<<<1, 1>>>();
	CALL(hipHostMalloc(&value, sizeof(*value)));
	answer<<<1, 1>>>(value);
	CALL(hipDeviceSynchronize());
	printf("the answer is %d\n", *value);
	if (!strcmp(way, "later"))
		spare<<<1, 1>>>();
	if (!strcmp(way, "by-name"))
		launch_by_name();
	if (!strcmp(way, "captured") || !strcmp(way, "node"))
		launch_in_graph(!strcmp(way, "captured"));
	CALL(hipDeviceSynchronize());
}

int main(int argc, char **argv)
{
	if (dlsym(RTLD_NEXT, "dlsym") != (void *)dlsym)
		printf("RTLD_NEXT does not start from the program\n");
	use_kernels(argc > 1 ? argv[1] : "never");
}
