/*
 * Stands in for each function of HIP that is handed a kernel's host function in order to run it, up
 * to those of July 2026. HIP's status would not do: a launch from a graph succeeds, and so does any
 * of HIP 5.2.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>

#include "tools/exec/guard.h"

#define HIP_LIBRARY "libamdhip64"
#define HIP_ERROR_NOT_SUPPORTED 801
#define HIP_KERNEL_NODE 0

/* As much of HIP's structs as leads to the function (hip_runtime_api.h). */
struct kernel_node {
	uint32_t block[3];
	void *extra;
	const void *function;
};

struct graph_node {
	int32_t type, reserved[3];
	struct kernel_node kernel;
};

struct launch {
	const void *function;
	uint32_t grid[3], block[3];
	void *arguments, *shared_size, *stream;
};

/* All arguments of these functions pass as whole words, at most so many, so one list forwards any.
 */
#define PARAMETERS                                                                                \
	void *a0, void *a1, void *a2, void *a3, void *a4, void *a5, void *a6, void *a7, void *a8, \
		void *a9, void *a10
#define ARGUMENTS a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10

typedef int hip_function(PARAMETERS);

static int find_hip(struct dl_phdr_info *library, size_t size, void *path)
{
	(void)size;
	*(const char **)path = library->dlpi_name;
	return !strncmp(basename(library->dlpi_name), HIP_LIBRARY, strlen(HIP_LIBRARY));
}

/* RTLD_NEXT does not see a HIP that came with a plug-in, as llama.cpp's and Python's do. */
static hip_function *find_in_hip(const char *name)
{
	hip_function *next = (hip_function *)dlsym(RTLD_NEXT, name);
	const char *path;

	if (next || !dl_iterate_phdr(find_hip, &path))
		return next;

	/* It stays open, since the function's address is kept. */
	void *hip = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);

	return hip ? (hip_function *)dlsym(hip, name) : NULL;
}

#define STAND_IN(name, note)                                             \
	int name(PARAMETERS);                                            \
	int name(PARAMETERS)                                             \
	{                                                                \
		static hip_function *_Atomic known;                      \
		hip_function *real = known;                              \
                                                                         \
		if (!real)                                               \
			known = real = find_in_hip(#name);               \
		note;                                                    \
		return real ? real(ARGUMENTS) : HIP_ERROR_NOT_SUPPORTED; \
	}

static void note_kernel_node(const struct kernel_node *node)
{
	if (node)
		guard_note_use(node->function);
}

static void note_graph_node(const struct graph_node *node)
{
	if (node && node->type == HIP_KERNEL_NODE)
		guard_note_use(node->kernel.function);
}

static void note_launches(const struct launch *launches, const void *count)
{
	for (int i = 0; launches && i < (int)(intptr_t)count; i++)
		guard_note_use(launches[i].function);
}

/* The address that HIP gives out for a function of this file is its own, and passes us by. */
static void note_entry_point(const char *name)
{
	Dl_info ours, found;

	if (name && dladdr((void *)note_entry_point, &ours) &&
	    dladdr(dlsym(RTLD_DEFAULT, name), &found) && found.dli_fbase == ours.dli_fbase)
		guard_note_use_of_all();
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the name is HIP's. */
STAND_IN(__hipRegisterFunction, guard_note_kernel(a1, a3))

STAND_IN(hipLaunchKernel, guard_note_use(a0))
STAND_IN(hipLaunchKernel_spt, guard_note_use(a0))
STAND_IN(hipLaunchKernelExC, guard_note_use(a1))
STAND_IN(hipLaunchByPtr, guard_note_use(a0))
STAND_IN(hipLaunchCooperativeKernel, guard_note_use(a0))
STAND_IN(hipLaunchCooperativeKernel_spt, guard_note_use(a0))
STAND_IN(hipExtLaunchKernel, guard_note_use(a0))
STAND_IN(hipGetFuncBySymbol, guard_note_use(a1))
STAND_IN(hipLaunchCooperativeKernelMultiDevice, note_launches(a0, a1))
STAND_IN(hipExtLaunchMultiKernelMultiDevice, note_launches(a0, a1))

STAND_IN(hipGraphAddKernelNode, note_kernel_node(a4))
STAND_IN(hipGraphKernelNodeSetParams, note_kernel_node(a1))
STAND_IN(hipGraphExecKernelNodeSetParams, note_kernel_node(a2))
STAND_IN(hipGraphAddNode, note_graph_node(a4))
STAND_IN(hipGraphNodeSetParams, note_graph_node(a1))
STAND_IN(hipGraphExecNodeSetParams, note_graph_node(a2))

STAND_IN(hipGetProcAddress, note_entry_point(a0))
STAND_IN(hipGetDriverEntryPoint, note_entry_point(a0))
STAND_IN(hipGetDriverEntryPoint_spt, note_entry_point(a0))
