/*
 * Stands in for each function of HIP that is handed a kernel's host function in order to run it.
 * HIP's status would not do: a launch from a graph succeeds, and so does any of HIP 5.2.
 */
#include <ctype.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "tools/exec/guard.h"

#define HIP_LIBRARY "libamdhip64"
#define VERSION_PREFIX "hip_"
#define NEWEST_VERSION "hip_7.2" /* of symbols, in July 2026 (CLR, hip_hcc.map.in) */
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

static bool is_hip(const struct dl_phdr_info *library)
{
	return !strncmp(basename(library->dlpi_name), HIP_LIBRARY, strlen(HIP_LIBRARY));
}

static int find_hip(struct dl_phdr_info *library, size_t size, void *path)
{
	(void)size;
	*(const char **)path = library->dlpi_name;
	return is_hip(library);
}

/* RTLD_NEXT does not see a HIP that came with a plug-in, as llama.cpp's and Python's do. */
static hip_function *find_in_hip(const char *name)
{
	hip_function *next = (hip_function *)real_dlsym()(RTLD_NEXT, name);
	const char *path;

	if (next || !dl_iterate_phdr(find_hip, &path))
		return next;

	/* It stays open, since the function's address is kept. */
	void *hip = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);

	return hip ? (hip_function *)real_dlsym()(hip, name) : NULL;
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

void guard_note_lookup(const char *name)
{
	Dl_info ours, found;

	if (name && dladdr((void *)guard_note_lookup, &ours) &&
	    dladdr(dlsym(RTLD_DEFAULT, name), &found) && found.dli_fbase == ours.dli_fbase)
		guard_note_use_of_all();
}

/* The dynamic linker has made the address of the strings absolute. */
static uintptr_t dynamic_entry(const struct dl_phdr_info *library, int tag)
{
	for (const ElfW(Phdr) *segment = library->dlpi_phdr;
	     segment < library->dlpi_phdr + library->dlpi_phnum; segment++)
		if (segment->p_type == PT_DYNAMIC)
			for (const ElfW(Dyn) *entry =
				     (void *)(library->dlpi_addr + segment->p_vaddr);
			     entry->d_tag != DT_NULL; entry++)
				if (entry->d_tag == tag)
					return entry->d_un.d_val;
	return 0;
}

static int find_newer_hip(struct dl_phdr_info *library, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	if (!is_hip(library))
		return false;

	const char *name = (const char *)dynamic_entry(library, DT_STRTAB);
	const char *end = name + dynamic_entry(library, DT_STRSZ);

	for (; name < end; name += strlen(name) + 1)
		if (!strncmp(name, VERSION_PREFIX, strlen(VERSION_PREFIX)) &&
		    isdigit((unsigned char)name[strlen(VERSION_PREFIX)]) &&
		    strverscmp(name, NEWEST_VERSION) > 0)
			return true;
	return false;
}

/* Such a HIP may have launch functions that this file lacks. */
static void note_hips_version(void)
{
	if (dl_iterate_phdr(find_newer_hip, NULL))
		guard_note_use_of_all();
}

static void note_kernel(const void *host_function, const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, note_hips_version);
	guard_note_kernel(host_function, name);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the name is HIP's. */
STAND_IN(__hipRegisterFunction, note_kernel(a1, a3))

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

STAND_IN(hipGetProcAddress, guard_note_lookup(a0))
STAND_IN(hipGetProcAddress_spt, guard_note_lookup(a0))
STAND_IN(hipGetDriverEntryPoint, guard_note_lookup(a0))
STAND_IN(hipGetDriverEntryPoint_spt, guard_note_lookup(a0))
