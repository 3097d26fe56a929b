/*
 * The GPUs that this process has acquired, and the driver's settings for the whole process.
 *
 * The driver accepts one render-node file per GPU and process, for good, so a device outlives
 * hsa_shut_down. The caller serialises the functions that say so; any thread may call the rest.
 */
#ifndef HSALITE_KFD_DEVICE_H
#define HSALITE_KFD_DEVICE_H

#include "gpu/family.h"
#include "kfd/driver.h"
#include "kfd/topology.h"

#define KFD_MAX_DEVICES 64

/* A set of devices, one bit each. */
typedef uint64_t kfd_device_set;

struct kfd_device {
	const struct kfd_node *node;
	const struct processor *processor; /* NULL if it is held only to keep it awake */
	kfd_device_set bit;
	int render_fd;
	uint64_t lds_aperture, scratch_aperture; /* where flat addresses reach each */
	uint64_t first_address, last_address;	 /* of those that it can map */
};

/* Returns a new descriptor, or a negative errno. */
int kfd_open_render_node(const struct kfd_node *node);

/*
 * Gives the process an address space on a GPU, unless it has one. Serialised.
 * Fails for a GPU that is unsupported or out of reach, with a message that says which and why.
 */
int kfd_device_acquire(const struct kfd_node *node, const struct kfd_device **device);

/* The device whose bit is the lowest in a set that is not empty. */
const struct kfd_device *kfd_first_device(kfd_device_set set);
kfd_device_set kfd_all_devices(void);

/* Asks for XNACK on (1), off (0) or as it is (-1), and returns the mode in force. Serialised. */
bool kfd_choose_xnack(int wanted);

/*
 * Tells the driver that a runtime is here, so that it passes on GPU exceptions, and where a
 * debugger finds the loaded code. Does nothing if the driver, or the firmware of every GPU in use,
 * lacks the call. Serialised: after every GPU is acquired and before the first queue.
 */
int kfd_enable_runtime(const void *r_debug, kfd_device_set in_use);
/* Whether it passes on those of each of these GPUs that is in use. */
bool kfd_reports_exceptions(kfd_device_set gpus);

/* Whether the driver has its own trap handler, which saves waves (CWSR) and passes the rest on. */
bool kfd_has_cwsr(void);

int kfd_set_trap_handler(const struct kfd_device *device, const void *code);
int kfd_available_memory(const struct kfd_device *device, uint64_t *bytes);

/* One moment on the GPU's clock, on CLOCK_BOOTTIME and on CLOCK_MONOTONIC_RAW. */
struct kfd_clocks {
	uint64_t gpu_ticks, host_ns, raw_ns;
};

int kfd_read_clocks(const struct kfd_device *device, struct kfd_clocks *clocks);

#endif
