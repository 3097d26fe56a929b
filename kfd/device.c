/* Acquires GPUs, and makes the per-process and per-GPU settings that precede the first queue. */
#include "kfd/device.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kfd/sysfs.h"

static struct kfd_device devices[KFD_MAX_DEVICES];
static size_t device_count;
static bool is_runtime_enabled;	      /* for good */
static kfd_device_set silent_devices; /* among those in use, which the next hsa_init may change */

int kfd_open_render_node(const struct kfd_node *node)
{
	char path[40];

	snprintf(path, sizeof(path), "/dev/dri/renderD%u", node->render_minor);

	int fd = kfd_keep_descriptor((int)TEMP_FAILURE_RETRY(open(path, O_RDWR | O_CLOEXEC)));

	return fd < 0 ? kfd_fail_to_open(path, errno) : fd;
}

/* Hidden GPUs have no entry, so the list is searched by id and not indexed. */
static int find_apertures(struct kfd_device *device)
{
	struct kfd_aperture *list = calloc(kfd_node_count(), sizeof(*list));
	struct kfd_apertures_args args = { (uintptr_t)list, (uint32_t)kfd_node_count(), 0 };

	if (!list)
		return kfd_fail(ENOMEM, "out of memory");

	int error = kfd_call(GET_PROCESS_APERTURES_NEW, &args);

	for (uint32_t i = 0; !error && i < args.num_of_nodes; i++)
		if (list[i].gpu_id == device->node->gpu_id) {
			device->lds_aperture = list[i].lds_base;
			device->scratch_aperture = list[i].scratch_base;
			device->first_address = list[i].gpuvm_base;
			device->last_address = list[i].gpuvm_limit;
		}
	free(list);
	if (!error && !device->lds_aperture)
		return kfd_fail(ENODEV, "the driver does not offer it to this process\n"
					"Check the container's device rules");
	return error;
}

static int acquire_address_space(struct kfd_device *device)
{
	device->render_fd = kfd_open_render_node(device->node);
	if (device->render_fd < 0)
		return device->render_fd;

	struct kfd_acquire_args args = { (uint32_t)device->render_fd, device->node->gpu_id };
	int error = kfd_call(ACQUIRE_VM, &args);

	if (error)
		close(device->render_fd);
	if (error == -EBUSY)
		return kfd_fail(EBUSY,
				"another runtime in this process, most likely AMD's, already holds "
				"it\nStart the program with `hsalite exec -- PROGRAM`, so that all "
				"of it uses hsalite");
	return error;
}

/* This is also what keeps an idle GPU from powering down under us. */
static int set_memory_policy(const struct kfd_device *device)
{
	struct kfd_policy_args args = {
		.gpu_id = device->node->gpu_id,
		.default_policy = KFD_POLICY_NONCOHERENT,
		.alternate_policy = KFD_POLICY_COHERENT,
	};

	return kfd_call(SET_MEMORY_POLICY, &args);
}

static int acquire(const struct kfd_node *node, const struct kfd_device **result)
{
	for (size_t i = 0; i < device_count; i++)
		if (devices[i].node == node) {
			*result = &devices[i];
			return set_memory_policy(*result);
		}
	if (device_count == KFD_MAX_DEVICES)
		return kfd_fail(ENOSPC, "hsalite drives at most %d GPUs", KFD_MAX_DEVICES);

	struct kfd_device device = {
		.node = node,
		.processor = supported_processor(node->version),
		.bit = UINT64_C(1) << device_count,
	};
	int error = find_apertures(&device);

	if (!error)
		error = acquire_address_space(&device);
	if (error)
		return error;
	devices[device_count] = device;
	*result = &devices[device_count++];
	return set_memory_policy(*result);
}

/* These are divisors, or sizes that a queue cannot do without. */
static bool is_fully_described(const struct kfd_node *node)
{
	return node->engines >= node->xccs && node->cus >= node->engines && node->waves_per_cu &&
	       node->scratch_slots_per_cu && node->memory_size;
}

int kfd_device_acquire(const struct kfd_node *node, const struct kfd_device **device)
{
	if (node->read_error)
		return kfd_fail(EPERM, "a device cgroup hides it from this process\n"
				       "Give the container its /dev/dri/renderD* file");
	if (!supported_processor(node->version)) {
		/* RUNTIME_ENABLE talks to the scheduler of each such GPU, which must be awake. */
		if (gpu_version_has_mes(node->version))
			acquire(node, device);
		return kfd_fail(ENOTSUP, "hsalite supports %s\nUse AMD's runtime for it",
				list_supported_processors().text);
	}
	if (!is_fully_described(node))
		return kfd_fail(EINVAL, "the driver's topology lacks its compute units or its "
					"memory\nUse Linux 6.1 or newer");
	return acquire(node, device);
}

const struct kfd_device *kfd_first_device(kfd_device_set set)
{
	return &devices[__builtin_ctzll(set)];
}

kfd_device_set kfd_all_devices(void)
{
	return device_count ? UINT64_MAX >> (KFD_MAX_DEVICES - device_count) : 0;
}

bool kfd_choose_xnack(int wanted)
{
	struct kfd_xnack_args args = { wanted };

	for (size_t i = 0; i < device_count; i++)
		if (gpu_version_forbids_xnack(devices[i].node->version))
			return false;

	if (wanted >= 0 && kfd_call(SET_XNACK_MODE, &args) == 0)
		return wanted;
	args.xnack_enabled = -1;
	return kfd_call(SET_XNACK_MODE, &args) == 0 && args.xnack_enabled > 0;
}

/*
 * The driver does not look at the firmware (Linux, runtime_enable() in kfd_chardev.c). So a GPU
 * whose firmware sends no errors by this route, such as a gfx1035, holds no other back.
 */
int kfd_enable_runtime(const void *r_debug, kfd_device_set in_use)
{
	kfd_device_set able = 0;

	for (size_t i = 0; i < device_count && kfd_minor_version() >= KFD_MINOR_RUNTIME_ENABLE; i++)
		if (devices[i].node->capability & KFD_HAS_DEBUG_FIRMWARE)
			able |= devices[i].bit;

	struct kfd_runtime_args args = { (uintptr_t)r_debug, KFD_RUNTIME_ENABLED, 0 };
	int error = 0;

	if (!is_runtime_enabled && in_use & able) {
		error = kfd_call(RUNTIME_ENABLE, &args);
		is_runtime_enabled = !error;
	}
	silent_devices = is_runtime_enabled ? in_use & ~able : in_use;
	return error;
}

bool kfd_reports_exceptions(kfd_device_set gpus)
{
	return is_runtime_enabled && !(gpus & silent_devices);
}

/* It is on by default, so a container that hides the parameter counts as having it. */
bool kfd_has_cwsr(void)
{
	struct sysfs_text file;

	sysfs_read(&file, "/sys/module/amdgpu/parameters/cwsr_enable");
	return file.text[0] != '0';
}

int kfd_set_trap_handler(const struct kfd_device *device, const void *code)
{
	struct kfd_trap_args args = { .tba_addr = (uintptr_t)code, .gpu_id = device->node->gpu_id };

	return kfd_call(SET_TRAP_HANDLER, &args);
}

int kfd_available_memory(const struct kfd_device *device, uint64_t *bytes)
{
	struct kfd_available_args args = { .gpu_id = device->node->gpu_id };
	int error = kfd_call(AVAILABLE_MEMORY, &args);

	*bytes = args.available;
	return error;
}

int kfd_read_clocks(const struct kfd_device *device, struct kfd_clocks *clocks)
{
	struct kfd_clock_args args = { .gpu_id = device->node->gpu_id };
	int error = kfd_call(GET_CLOCK_COUNTERS, &args);

	*clocks = (struct kfd_clocks){ args.gpu_clock_counter, args.system_clock_counter,
				       args.cpu_clock_counter };
	return error;
}
