/*
 * The short way to run a kernel: open a GPU, load a code object, launch, wait.
 *
 *	hsalite_gpu_open(0, &gpu);
 *	hsalite_module_load_file(gpu, "hello.co", &module);
 *	hsalite_module_find_kernel(module, "hello", &kernel);
 *	hsalite_launch(kernel, &(hsalite_launch_options){ .size = sizeof(hsalite_launch_options),
 *		       .grid = { 4 }, .block = { 4 } }, NULL, 0);
 *	hsalite_wait(gpu, HSALITE_FOREVER);
 *	hsalite_gpu_close(gpu);
 *
 * After a failure, hsalite_last_error() says what went wrong and what to do. It all stands on the
 * HSA API and hands out the HSA objects, so a program can mix the two.
 *
 * Any thread may call anything, but nothing may be used while, or after, it is closed or unloaded.
 * A callback may close the GPU. Its launches and waits are refused where they would wait for the
 * callback itself. A struct begins with its own size, so that later versions can add members.
 */
#ifndef HSALITE_LAUNCH_H
#define HSALITE_LAUNCH_H

#include "services.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hsalite_gpu hsalite_gpu; /* a GPU, with a queue on which launches run in order */
typedef struct hsalite_module hsalite_module; /* a code object, loaded on one GPU */
typedef struct hsalite_kernel hsalite_kernel; /* lives as long as its module */

/* GPUs */

/* Calls hsa_init. GPUs count from 0 in HSA's order. Opening one twice gives two queues. */
hsa_status_t hsalite_gpu_open(uint32_t index, hsalite_gpu **gpu);

/* Ends whatever still runs, unloads the modules, and calls hsa_shut_down. Takes NULL too. */
void hsalite_gpu_close(hsalite_gpu *gpu);

hsa_agent_t hsalite_gpu_agent(const hsalite_gpu *gpu);

/* For the settings of printf and host calls. It belongs to the GPU, whose launches use it. */
hsalite_services *hsalite_gpu_services(const hsalite_gpu *gpu);

/* The program may put packets of its own there. After a failed wait, ask again: it is a new one. */
hsa_status_t hsalite_gpu_queue(hsalite_gpu *gpu, hsa_queue_t **queue);

/* Memory */

typedef enum {
	HSALITE_MEMORY_HOST = 0,   /* both sides use it directly; starts as zeros */
	HSALITE_MEMORY_DEVICE = 1, /* VRAM: fast for kernels; the host uses hsa_memory_copy() */
	/*
	 * VRAM that ends at a page that no GPU can reach, so that even a short overrun faults. Its
	 * address is aligned only as its size is, and at least to 4. What lies before it in its
	 * first page is the caller's too.
	 */
	HSALITE_MEMORY_GUARDED = 2,
} hsalite_memory_kind;

/* Free it with hsa_memory_free(), or leave it to the last hsa_shut_down. */
hsa_status_t hsalite_allocate(hsalite_gpu *gpu, hsalite_memory_kind kind, size_t size,
			      void **address);

/* Modules */

/*
 * Both take a code object, or an offload bundle, HIP program or HIP library that holds one code
 * object for this GPU. They run the constructors of the module's variables, after the GPU's earlier
 * launches.
 */
hsa_status_t hsalite_module_load_file(hsalite_gpu *gpu, const char *path, hsalite_module **module);
/* The bytes are copied. */
hsa_status_t hsalite_module_load_memory(hsalite_gpu *gpu, const void *bytes, size_t size,
					hsalite_module **module);

/* First lets the GPU's launches finish, and runs the destructors. Takes NULL too. */
void hsalite_module_unload(hsalite_module *module);

hsa_executable_t hsalite_module_executable(const hsalite_module *module);

/* The address is in VRAM. */
hsa_status_t hsalite_module_find_variable(hsalite_module *module, const char *name, void **address,
					  size_t *size);

/*
 * These copy the first bytes of a variable. They begin with hsalite_wait(), and fail if that does.
 */
hsa_status_t hsalite_module_read_variable(hsalite_module *module, const char *name, void *value,
					  size_t size);
hsa_status_t hsalite_module_write_variable(hsalite_module *module, const char *name,
					   const void *value, size_t size);

/* Kernels */

/*
 * The name is the linker's, with or without ".kd"; or a C++ name without the parameters, such as
 * "math::scale<float, 4>". That may lack the namespaces and the template arguments, as long as only
 * one kernel fits. A miss lists the kernels that there are.
 */
hsa_status_t hsalite_module_find_kernel(hsalite_module *module, const char *name,
					hsalite_kernel **kernel);

/* The module's kernels for an index from 0 up; then NULL. */
hsalite_kernel *hsalite_module_kernel_at(hsalite_module *module, uint32_t index);

typedef struct {
	uint32_t size;		 /* set it to sizeof(hsalite_kernel_info) */
	uint32_t wavefront_size; /* 32 or 64 */
	const char *symbol_name; /* with ".kd"; as the file has it, so it may hold any byte */
	hsa_executable_symbol_t symbol;
	uint32_t argument_count;  /* without the hidden ones; 0 if they are not described */
	bool describes_arguments; /* false for hand-written code without metadata */
	bool makes_host_calls;	  /* or may, for all that its file shows */
} hsalite_kernel_info;

hsa_status_t hsalite_kernel_get_info(const hsalite_kernel *kernel, hsalite_kernel_info *info);

typedef enum {
	HSALITE_ARGUMENT_VALUE = 0,
	HSALITE_ARGUMENT_POINTER = 1,
	HSALITE_ARGUMENT_LDS =
		2, /* OpenCL's __local pointer: pass the bytes wanted, as a uint32_t */
	HSALITE_ARGUMENT_OTHER = 3, /* an image, sampler, pipe or queue */
} hsalite_argument_kind;

typedef struct {
	uint32_t size; /* set it to sizeof(hsalite_argument_info) */
	hsalite_argument_kind kind;
	const char *name;      /* "" if the compiler gave none; may hold any byte */
	const char *type_name; /* likewise */
	uint32_t value_size;
} hsalite_argument_info;

hsa_status_t hsalite_kernel_get_argument(const hsalite_kernel *kernel, uint32_t index,
					 hsalite_argument_info *info);

/* Launches */

/* Where one argument's value is, and its size: { &pointer, sizeof(pointer) }. */
typedef struct {
	const void *value;
	size_t size;
} hsalite_argument;

typedef struct {
	uint32_t size;	     /* set it to sizeof(hsalite_launch_options) */
	uint32_t grid[3];    /* work-items in all, not blocks. Here and below, 0 means 1 */
	uint32_t block[3];   /* work-items in a work-group */
	uint32_t lds_size;   /* bytes of LDS beyond the kernel's own: HIP's `extern __shared__` */
	uint32_t stack_size; /* bytes per lane for recursion and indirect calls; 0 means 1024 */
} hsalite_launch_options;

/*
 * Queues the kernel and returns. It starts when the GPU's earlier launches have finished. NULL for
 * the options launches one work-item. The arguments are checked against the kernel's metadata and
 * copied; without metadata they are packed at their natural alignment. Hidden arguments are filled
 * in. The kernel's printf appears while it runs, and buffered printf by the end of the next wait.
 * A launch with buffered printf first waits for the last such launch.
 *
 * The last block may be partial, unless the kernel was compiled for whole blocks, as clang does for
 * HIP by default and hsalite-cc does not. Such a launch fails, and names grids that would do.
 *
 * Fails with HSALITE_STATUS_NO_PCIE_ATOMICS, before anything reaches the GPU, if the kernel makes
 * host calls and the GPU's link cannot carry them.
 */
hsa_status_t hsalite_launch(hsalite_kernel *kernel, const hsalite_launch_options *options,
			    const hsalite_argument *arguments, uint32_t argument_count);

/*
 * Waits, for at most so many nanoseconds, until the launches made so far have finished.
 *
 * Success means that every launch since the last wait has run. Otherwise it reports the first that
 * did not, also one that hsalite_launch() refused, so a failure cannot go unnoticed. After that the
 * GPU takes new launches, unless the failure was a memory fault.
 */
hsa_status_t hsalite_wait(hsalite_gpu *gpu, uint64_t timeout_ns);

/* Has the GPU note when each later launch begins and ends. First lets the earlier ones finish. */
hsa_status_t hsalite_gpu_time_launches(hsalite_gpu *gpu, bool is_timing);

/* After a wait: the nanoseconds that the last timed launch took, by the GPU's clock. */
hsa_status_t hsalite_gpu_last_duration(hsalite_gpu *gpu, uint64_t *ns);

#ifdef __cplusplus
}
#endif

#endif
