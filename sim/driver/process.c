/* The process's driver state, its locks, and the ioctls that set it up (amdkfd/kfd_chardev.c). */
#include "driver/process.h"

#include "driver/budget.h"
#include "driver/debug.h"
#include "driver/files.h"
#include "driver/gem.h"
#include "driver/memory.h"
#include "gpu/cores.h"
#include "gpu/observers.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define TRAP_ALIGNMENT 256 /* amdkfd/kfd_packet_manager_v9.c */

struct process *_Atomic process;

static struct process *before_fork;
static pthread_mutex_t driver_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t table_mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint contenders;
static _Thread_local __attribute__((tls_model("initial-exec"))) unsigned locks_held;

void driver_lock(void)
{
	locks_held++;
	if (pthread_mutex_trylock(&driver_mutex) == 0)
		return;
	atomic_fetch_add_explicit(&contenders, 1, memory_order_relaxed);
	pthread_mutex_lock(&driver_mutex);
	atomic_fetch_sub_explicit(&contenders, 1, memory_order_relaxed);
}

void driver_unlock(void)
{
	pthread_mutex_unlock(&driver_mutex);
	locks_held--;
}

void table_lock(void)
{
	locks_held++;
	pthread_mutex_lock(&table_mutex);
}

void table_unlock(void)
{
	pthread_mutex_unlock(&table_mutex);
	locks_held--;
}

bool thread_holds_a_lock(void)
{
	return locks_held;
}

bool driver_lock_is_wanted(void)
{
	return atomic_load_explicit(&contenders, memory_order_relaxed);
}

static void lock_for_fork(void)
{
	driver_lock();
	table_lock();
	evictions_log_fork();
}

static void unlock_after_fork(void)
{
	table_unlock();
	driver_unlock();
}

/* The child has none of the simulator's threads, and a kernel would give it none of the state. */
static void forget_in_child(void)
{
	if (process)
		before_fork = process;
	process = NULL;
	contenders = 0;
	cores_after_fork();
	unlock_after_fork();
}

/* Linux, kfd_process_xnack_mode. One mode holds for all the GPUs of a process. */
static bool starts_with_xnack(void)
{
	FOR_EACH_DEVICE(device)
		if (!device->target->starts_with_xnack)
			return false;
	return device_from(0);
}

int process_open(void)
{
	const struct machine *machine = run_machine();
	struct process *fresh;

	if (process)
		return 0;
	fresh = calloc(1, sizeof(*fresh));
	if (!fresh)
		return -ENOMEM;
	if (!before_fork)
		pthread_atfork(lock_for_fork, unlock_after_fork, forget_in_child);
	fresh->before_fork = before_fork;
	fresh->backing_fd = -1;
	fresh->device_count = machine->gpu_count;
	for (unsigned i = 0; i < machine->gpu_count; i++) {
		struct device *device = &fresh->devices[i];

		device->index = i;
		device->gpu = &machine->gpus[i];
		device->target = target_like(device->gpu->version, device->gpu->device_id);
		device->traps.is_first_level = machine->no_cwsr;
	}
	observers_start();
	process = fresh;
	process->xnack = starts_with_xnack();
	debug_update_gpus();
	return 0;
}

struct device *device_from(unsigned index)
{
	while (index < process->device_count && process->devices[index].gpu->hidden)
		index++;
	return index < process->device_count ? &process->devices[index] : NULL;
}

struct device *device_of(uint32_t gpu_id)
{
	FOR_EACH_DEVICE(device)
		if (device->gpu->gpu_id == gpu_id)
			return device;
	explain(RULE_TOPOLOGY, "the process has no GPU with gpu_id %u", gpu_id);
	return NULL;
}

int device_acquired(uint32_t gpu_id, int error, struct device **device)
{
	*device = device_of(gpu_id);
	if (!*device)
		return -EINVAL;
	if (!(*device)->render)
		return refuse(error, RULE_SETUP_ORDER, "GPU %u has had no ACQUIRE_VM",
			      (*device)->index);
	return 0;
}

/* Each GPU's counter starts somewhere else, and none where the CPU's does. */
uint64_t device_ticks(const struct device *device)
{
	uint64_t time = now(), rate = device->target->clock_khz;

	return ((uint64_t)device->gpu->gpu_id << 24) + time / MILLISECOND * rate +
	       time % MILLISECOND * rate / MILLISECOND;
}

int get_version(struct version_args *args)
{
	args->major = 1;
	args->minor = run_machine()->kfd_minor;
	return 0;
}

int get_apertures(struct apertures_args *args)
{
	struct apertures all[MAX_GPUS];
	unsigned count = 0;

	if (args->count > run_machine()->node_count && !is_linux_6_1())
		return refuse(EINVAL, RULE_TOPOLOGY, "%u apertures are more than the %u nodes",
			      args->count, run_machine()->node_count);
	for (unsigned i = 0; i < process->device_count; i++) {
		if (process->devices[i].gpu->hidden)
			continue;
		all[count++] = (struct apertures){
			.lds_base = LDS_APERTURE,
			.lds_limit = LDS_APERTURE + APERTURE_BYTES - 1,
			.scratch_base = SCRATCH_APERTURE,
			.scratch_limit = SCRATCH_APERTURE + APERTURE_BYTES - 1,
			.vm_base = FIRST_GPU_ADDRESS,
			.vm_limit = GPU_ADDRESS_END - 1,
			.gpu_id = process->devices[i].gpu->gpu_id,
		};
	}
	if (args->count == 0) {
		args->count = count;
		return 0;
	}
	if (count < args->count)
		args->count = count;
	return copy_to_user(args->array, all, args->count * sizeof(*all));
}

int acquire_vm(struct acquire_args *args)
{
	struct file *file = file_of((int)args->fd);
	struct device *device = device_of(args->gpu_id);

	if (!device)
		return -EINVAL;
	if (device->render && device->render == file)
		return 0;
	if (device->render)
		return refuse(EBUSY, RULE_REINIT, "GPU %u was acquired through another open file",
			      device->index);
	if (!file || file->gpu != device->gpu)
		return refuse(EINVAL, RULE_MMAP_FILE, "descriptor %u is not GPU %u's render node",
			      args->fd, device->index);
	if (file->process)
		return refuse(EINVAL, RULE_FORK, "descriptor %u was acquired by the parent process",
			      args->fd);
	if (gem_hand_table_to_kfd(file) != 0)
		return -EINVAL;
	file->process = process;
	device->render = file;
	return 0;
}

/* gfx9 and later ignore the policies. */
int set_memory_policy(struct policy_args *args)
{
	struct device *device;

	if (args->default_policy > 1 || args->alternate_policy > 1)
		return refuse(EINVAL, NO_RULE, "a cache policy is 0 or 1");
	return device_acquired(args->gpu_id, ESRCH, &device);
}

/* Only gfx8 uses the address. Later GPUs find scratch through the queue. */
int set_scratch_backing(struct gpu_value_args *args)
{
	struct device *device;

	return device_acquired(args->gpu_id, ENODEV, &device);
}

int set_trap_handler(struct trap_args *args)
{
	struct device *device;
	int error = device_acquired(args->gpu_id, ESRCH, &device);

	if (error)
		return error;
	if (device->traps.is_first_level && (args->handler | args->memory) % TRAP_ALIGNMENT)
		uphold_rule(RULE_FAULTS,
			    "without CWSR the trap handler at " HEX " and its memory at " HEX
			    " go into registers that drop the low 8 bits",
			    args->handler, args->memory);
	device->traps.handler = args->handler;
	device->traps.memory = args->memory;
	cores_update_traps(device);
	return 0;
}

bool process_has_queues(void)
{
	for (unsigned i = 0; i < process->device_count; i++)
		if (process->devices[i].queue_count)
			return true;
	return false;
}

int set_xnack_mode(struct xnack_args *args)
{
	if (args->enabled < 0) {
		args->enabled = process->xnack;
		return 0;
	}
	if (process_has_queues())
		return refuse(EBUSY, RULE_SETUP_ORDER, "XNACK cannot be set once a queue exists");
	for (unsigned i = 0; args->enabled && i < process->device_count; i++)
		if (!process->devices[i].target->switches_xnack && !process->devices[i].gpu->hidden)
			return refuse(EPERM, NO_RULE, "GPU %u cannot retry faults", i);
	if (process->xnack && !args->enabled && svm_bytes() > system_room())
		return refuse(ENOMEM, NO_RULE, "the SVM ranges are too large to be resident");
	process->xnack = args->enabled;
	return 0;
}

static uint64_t nanoseconds(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

int get_clock_counters(struct clock_args *args)
{
	/* Runtimes ask with the CPU's id, 0, for the other clocks. */
	const struct device *device = args->gpu_id ? device_of(args->gpu_id) : NULL;

	args->gpu_ticks = device ? device_ticks(device) : 0;
	args->cpu_ns = nanoseconds(CLOCK_MONOTONIC_RAW);
	args->system_ns = nanoseconds(CLOCK_BOOTTIME);
	args->system_hz = SECOND;
	return 0;
}

/* Images are not modelled, so the tables are empty. */
int get_tile_config(struct tile_args *args)
{
	args->tile_count = args->macro_tile_count = 0;
	args->address_config = args->banks = args->ranks = 0;
	return device_of(args->gpu_id) ? 0 : -EINVAL;
}
