/*
 * What a debugger changes on the GPUs: queues, watches, and how waves start (Linux,
 * amdkfd/kfd_debug.c and kfd_device_queue_manager.c, amdgpu/amdgpu_amdkfd_*.c).
 */
#include "driver/debug.h"
#include "driver/memory.h"
#include "gpu/caches.h"
#include "gpu/code.h"
#include "gpu/context.h"
#include "gpu/cores.h"

#include <string.h>

/* A wave's MODE register. */
#define MODE_STEP (1U << 11)
#define MODE_EXCEPTION_SHIFT 12
#define MODE_TRAP_AT_END (1U << 21)

static uint32_t mode_bits(uint32_t traps)
{
	return (traps & (TRAP_ON_MATH | TRAP_ON_WATCH)) << MODE_EXCEPTION_SHIFT |
	       (traps & TRAP_ON_WAVE_END ? MODE_TRAP_AT_END : 0);
}

static bool sets_ttmps(const struct device *device)
{
	return (device->gpu->debug_properties & ALWAYS_SETS_TTMPS) ||
	       (process->runtime.saves_ttmps && !device->target->family->uses_mes);
}

void debug_update_gpus(void)
{
	const struct debug_settings *settings = &process->debugger.settings;
	uint32_t step = settings->launch_mode == LAUNCH_STEPPING ? MODE_STEP : 0;
	uint32_t mode = mode_bits(settings->traps) | step;

	FOR_EACH_DEVICE(device) {
		device->traps.debug_mode = settings->in_force;
		device->traps.disabled = device->target->traps_off && !settings->in_force;
		device->traps.precise_memory = settings->flags & DEBUG_PRECISE_MEMORY;
		device->traps.launch = (struct isa_wave_launch){
			.mode_mask = mode | (settings->replaces_traps ? mode_bits(UINT32_MAX) : 0),
			.mode = mode,
			.halted = settings->launch_mode == LAUNCH_HALTED,
			.trapped = settings->traps & TRAP_ON_WAVE_START,
			.ttmps_unset = !settings->in_force && !sets_ttmps(device),
		};
		cores_update_traps(device);
	}
	cores_forget_translations();
}

/* The queues are taken off the GPUs meanwhile, so waves that run already get the change too. */
static void switch_debug_mode(bool on)
{
	contexts_save_all();
	process->debugger.settings = (struct debug_settings){ .in_force = on };
	FOR_EACH_DEVICE(device)
		memset(device->traps.watches, 0, sizeof(device->traps.watches));
	debug_update_gpus();
	contexts_follow_queues();
}

void debug_activate(void)
{
	FOR_EACH_QUEUE(queue) {
		if (queue->has_cu_mask && debug_restricts(queue->device)) {
			explain(NO_RULE, "queue %u has a CU mask, so nothing is debugged",
				queue->id);
			process->runtime.state = RUNTIME_BUSY;
			return;
		}
	}
	switch_debug_mode(true);
}

/* A debugger patches code and memory while a queue is suspended, and flushes no cache itself. */
static void release(struct queue *queue)
{
	if (!queue->suspended)
		return;
	code_invalidate(queue->device);
	cache_refresh(queue->device);
	queue->suspended = false;
	debug_wake_waiters();
}

void debug_deactivate(void)
{
	FOR_EACH_QUEUE(queue)
		release(queue);
	switch_debug_mode(false);
}

/* Up to gfx908 the register is shared with other processes, so it takes only the watch. */
int debug_set_launch_override(struct debug_args *args)
{
	struct debug_settings *settings = &process->debugger.settings;
	uint32_t asked = args->override.supported, before = settings->traps;

	args->override.supported = UINT32_MAX;
	FOR_EACH_DEVICE(device) {
		bool own_register = device->target->debugs_per_process;
		uint32_t supported = TRAP_ON_WATCH;

		if (own_register)
			supported |= TRAP_ON_MATH | TRAP_ON_VIOLATION;
		if (device->target->traps_at_wave_ends)
			supported |= TRAP_ON_WAVE_START | TRAP_ON_WAVE_END;
		args->override.supported &= supported;
		if (args->override.mode > (own_register ? OVERRIDE_REPLACE : OVERRIDE_OR))
			return refuse(own_register ? EPERM : EINVAL, NO_RULE,
				      "GPU %u has no override mode %u", device->index,
				      args->override.mode);
	}
	if (asked & ~args->override.supported)
		return refuse(EACCES, NO_RULE, "only the traps 0x%x can be overridden",
			      args->override.supported);
	settings->traps = (args->override.enabled & asked) | (before & ~asked);
	settings->replaces_traps = args->override.mode == OVERRIDE_REPLACE;
	args->override.enabled = before;
	debug_update_gpus();
	return 0;
}

int debug_set_launch_mode(struct debug_args *args)
{
	uint8_t mode = args->launch_mode;

	if (mode != LAUNCH_NORMAL && mode != LAUNCH_HALTED && mode != LAUNCH_STEPPING)
		return refuse(EINVAL, NO_RULE, "there is no launch mode %u", mode);
	process->debugger.settings.launch_mode = mode;
	debug_update_gpus();
	return 0;
}

int debug_set_flags(struct debug_args *args)
{
	uint32_t flags = args->flags;
	uint32_t needed = (flags & DEBUG_PRECISE_MEMORY ? CAN_PRECISE_MEMORY : 0) |
			  (flags & DEBUG_PRECISE_ALU ? CAN_PRECISE_ALU : 0);

	args->flags = process->debugger.settings.flags;
	FOR_EACH_DEVICE(device)
		if (needed & ~device->gpu->capability)
			return refuse(EACCES, NO_RULE,
				      "GPU %u cannot make these exceptions precise", device->index);
	process->debugger.settings.flags = flags;
	debug_update_gpus();
	return 0;
}

/* Address bits below the mask's field are never compared, and those above it always. */
static uint64_t compared_bits(const struct gpu *gpu, uint32_t mask)
{
	uint64_t above = ~1ULL << WATCH_HIGHEST_BIT(gpu->debug_properties);

	return (mask | above) & (UINT64_MAX << WATCH_LOWEST_BIT(gpu->debug_properties));
}

int debug_set_watch(struct debug_args *args)
{
	static const unsigned accesses[4] = {
		1 << ISA_READ,
		1 << ISA_WRITE | 1 << ISA_ATOMIC,
		1 << ISA_ATOMIC,
		1 << ISA_READ | 1 << ISA_WRITE | 1 << ISA_ATOMIC,
	};
	struct device *device = device_of(args->watch.gpu_id);

	if (!device)
		return -ENODEV;
	for (unsigned id = 0; id < ISA_WATCHES; id++) {
		if (device->traps.watches[id].accesses)
			continue;
		device->traps.watches[id] = (struct isa_watch){
			.address = args->watch.address & WATCH_ADDRESS_BITS,
			.mask = compared_bits(device->gpu, args->watch.mask) & WATCH_ADDRESS_BITS,
			.accesses = accesses[args->watch.mode % 4],
		};
		args->watch.id = id;
		debug_update_gpus();
		return 0;
	}
	args->watch.id = UINT32_MAX;
	return refuse(ENOMEM, NO_RULE, "all watches of GPU %u are in use", device->index);
}

int debug_clear_watch(struct debug_args *args)
{
	struct device *device = device_of(args->unwatch.gpu_id);
	uint32_t id = args->unwatch.id;

	if (!device)
		return -ENODEV;
	if (id >= ISA_WATCHES || !device->traps.watches[id].accesses)
		return refuse(EINVAL, NO_RULE, "watch %u is not set", id);
	device->traps.watches[id] = (struct isa_watch){ 0 };
	debug_update_gpus();
	return 0;
}

/* The queues that a call names. Each id counts as invalid until the call has dealt with it. */
struct queue_list {
	uint32_t count;
	uint32_t ids[MAX_QUEUES];
};

static int read_list(struct queue_list *list, uint64_t address, uint32_t count)
{
	if (count > MAX_QUEUES || (count && !address))
		return refuse(EINVAL, NO_RULE, "a list of queues is null or too long");
	if (copy_from_user(list->ids, address, count * sizeof(*list->ids)) != 0)
		return -EFAULT;
	list->count = count;
	for (uint32_t i = 0; i < count; i++)
		list->ids[i] |= QUEUE_ID_INVALID;
	return 0;
}

static bool claim(struct queue_list *list, const struct queue *queue)
{
	for (uint32_t i = 0; i < list->count; i++) {
		if (list->ids[i] == (queue->id | QUEUE_ID_INVALID)) {
			list->ids[i] = queue->id;
			return true;
		}
	}
	return false;
}

/* The debugger must have taken note of a new queue first. */
static bool can_suspend(const struct queue *queue)
{
	return queue->suspended ||
	       !(queue->dying || (queue->exceptions & EXCEPTION_BIT(EXCEPTION_QUEUE_NEW)));
}

int debug_suspend_queues(struct debug_args *args)
{
	struct queue_list list = { 0 };
	int error = read_list(&list, args->suspend.ids, args->suspend.count), count = 0;

	if (error)
		return error;
	FOR_EACH_QUEUE(queue) {
		if (!can_suspend(queue) || !claim(&list, queue))
			continue;
		queue->suspended = true;
		queue->exceptions &= ~args->suspend.clear;
		hdp_flush(queue->device);
		count++;
	}
	contexts_follow_queues();
	/* Even the headers of queues that go on running are written. */
	FOR_EACH_QUEUE(queue)
		if (count && queue->aql)
			context_publish(queue, queue->save_area);
	copy_to_user(args->suspend.ids, list.ids, list.count * sizeof(*list.ids));
	return count;
}

/* Without a list, all queues are meant. */
int debug_resume_queues(struct debug_args *args)
{
	struct queue_list list = { 0 };
	uint64_t ids = args->resume.ids;
	int error = read_list(&list, ids, ids ? args->resume.count : 0), count = 0;

	if (error)
		return error;
	FOR_EACH_QUEUE(queue) {
		if (ids && !claim(&list, queue))
			continue;
		release(queue);
		count++;
	}
	contexts_follow_queues();
	copy_to_user(ids, list.ids, list.count * sizeof(*list.ids));
	return count;
}
