/*
 * The objects behind hsalite/launch.h. A GPU's lock guards its members and its list of modules, and
 * is never held while waiting for a kernel. Modules and kernels do not change once they are loaded.
 */
#ifndef HSALITE_RUNTIME_LAUNCH_LAUNCHER_H
#define HSALITE_RUNTIME_LAUNCH_LAUNCHER_H

#include <hsalite/launch.h>

#include "runtime/base/cleanup.h"
#include "runtime/code/executable.h"
#include "runtime/hostcall/services.h"

/* How many launches may be unfinished. One more waits for the oldest. */
#define MAX_LAUNCHES 256

/* What one launch needs until it has finished. It is then kept for another. */
struct launch_slot {
	struct launch_slot *next;
	const struct hsalite_kernel *kernel;
	struct signal *completion;
	unsigned sleepers; /* it is not reused until they have seen it end */
	struct kfd_buffer kernarg;
};

struct hsalite_gpu {
	struct agent *agent;
	atomic_uint users; /* the program until it closes it, and the calls that are under way */
	atomic_bool is_closed;
	struct lock lock;
	LIST_HEAD(, hsalite_module) modules;

	hsalite_services *services;
	struct queue *queue; /* NULL until it is needed, and after it has failed */

	bool is_timing;
	hsa_amd_profiling_dispatch_time_t last_time;

	struct launch_slot *oldest, *newest, *spare;
	uint64_t launched, finished;
	bool may_call_host;    /* some launch has had the hostcall buffer */
	uint64_t last_printer; /* `launched` just after the last launch with buffered printf */
	bool is_draining;      /* a thread is printing that, with the lock dropped */
	pthread_t drainer;
	pthread_cond_t is_drained;

	struct failure failure; /* the first since the last wait */
	bool has_lost_launches; /* a kernel has died since, whose results later ones may need */
};

struct hsalite_kernel {
	struct hsalite_module *module;
	const struct code_symbol *symbol;
	const struct kernel_metadata
		*metadata; /* NULL if the object says nothing of its arguments */
};

struct hsalite_module {
	LIST_ENTRY(hsalite_module) siblings;
	struct hsalite_gpu *gpu;
	hsa_executable_t executable; /* a handle, since the program may destroy it */
	struct loaded_code *code;
	struct hsalite_kernel *kernels;
	uint32_t kernel_count;
};

/* Opens a function that may call the program. If that closes the GPU, it lasts until we return. */
#define HOLD(gpu)                                             \
	CLEANUP(gpu_release) hsalite_gpu *const held = (gpu); \
	held->users++
void gpu_release(hsalite_gpu *const *gpu);

/* The rest is called with the GPU's lock held. */

/* Keeps the last failure for the next wait, unless a failure is kept already. */
hsa_status_t gpu_keep_failure(struct hsalite_gpu *gpu, hsa_status_t status);

/*
 * Takes back the launches that are over. It drops the lock while it waits for those before `end`.
 */
hsa_status_t gpu_finish_launches(struct hsalite_gpu *gpu, uint64_t end, uint64_t timeout);

/* Fails in a callback that waves are waiting for, where waiting for waves might never end. */
hsa_status_t gpu_check_not_serving(void);

hsa_status_t gpu_open_queue(struct hsalite_gpu *gpu);

/* hsalite_launch, for the module's own kernels too. */
hsa_status_t gpu_launch(struct hsalite_kernel *kernel, const hsalite_launch_options *options,
			const hsalite_argument *arguments, uint32_t argument_count);

/* Runs the module's init or fini kernels, and waits for them. */
hsa_status_t module_run(struct hsalite_module *module, enum kernel_kind kind);

/* Takes NULL too. It must have been taken off the GPU's list. */
void module_destroy(struct hsalite_module *module);

/* What a launch turns into. The packet's sizes are set before the arguments are written. */
struct launch {
	const struct hsalite_kernel *kernel;
	hsalite_launch_options options; /* with no 0 for a 1 */
	const hsalite_argument *arguments;
	uint32_t argument_count;
	hsa_kernel_dispatch_packet_t packet;
};

/* Checks the arguments, and gives the size of the block that they need. */
hsa_status_t kernarg_measure(const struct launch *launch, size_t *size);

/*
 * Writes the caller's part of the block. It adds the LDS of OpenCL's __local arguments to the
 * packet.
 */
void kernarg_write(struct launch *launch, char *block, size_t size);

#endif
