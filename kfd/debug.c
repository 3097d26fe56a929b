/* The operations of DBG_TRAP. Their numbers and layouts are from Linux, uapi/linux/kfd_ioctl.h. */
#include "kfd/debug.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum operation {
	ENABLE = 0,
	DISABLE = 1,
	SEND_RUNTIME_EVENT = 2,
	SET_WAVE_LAUNCH_OVERRIDE = 4,
	SUSPEND_QUEUES = 6,
	RESUME_QUEUES = 7,
	SET_NODE_ADDRESS_WATCH = 8,
	CLEAR_NODE_ADDRESS_WATCH = 9,
	QUERY_DEBUG_EVENT = 11,
};

#define SUBSCRIBED (KFD_WAVE_EXCEPTIONS | KFD_QUEUE_IS_NEW | KFD_PAGE_FAULT)
#define QUEUE_HAS_FAILED (3U << 30)
#define ADD_TO_MODE 0
#define TRAP_ON_WATCH 0x80
#define RUNTIME_ACTIVE 1
#define RUNTIME_BUSY 2

struct runtime_info {
	uint64_t r_debug;
	uint32_t runtime_state, ttmp_setup;
};

struct debug_args {
	uint32_t pid, operation;
	union {
		struct {
			uint64_t exception_mask, rinfo_ptr;
			uint32_t rinfo_size, dbg_fd;
		} enable;
		struct kfd_debug_event event;
		struct {
			uint32_t override_mode, enable_mask, support_request_mask;
		} override;
		struct {
			uint64_t exception_mask, queue_array_ptr;
			uint32_t num_queues, grace_period;
		} suspend;
		struct {
			uint64_t queue_array_ptr;
			uint32_t num_queues;
		} resume;
		struct {
			uint64_t address;
			uint32_t mode, mask, gpu_id, id;
		} watch;
		struct {
			uint32_t gpu_id, id;
		} unwatch;
	};
};

struct wave_state_args {
	uint64_t ctl_stack_address;
	uint32_t ctl_stack_used_size, save_area_used_size, queue_id, pad;
};

static_assert(sizeof(struct debug_args) == 32 && sizeof(struct wave_state_args) == 24, "KFD ABI");

#define KFD_GET_QUEUE_WAVE_STATE _IOWR('K', 0x1b, struct wave_state_args)
#define KFD_DBG_TRAP _IOWR('K', 0x26, struct debug_args)

#define debug_call(name, ...) call(name, "DBG_TRAP " #name, __VA_ARGS__)

static int call(enum operation operation, const char *name, struct debug_args *args)
{
	args->pid = (uint32_t)getpid();
	args->operation = operation;
	return kfd_ioctl(kfd_descriptor(), KFD_DBG_TRAP, name, args);
}

int kfd_queue_describe_waves(const struct kfd_queue *queue)
{
	struct wave_state_args args = { (uintptr_t)queue->save_area.address,
					.queue_id = queue->id };

	return kfd_call(GET_QUEUE_WAVE_STATE, &args);
}

bool kfd_queue_has_no_waves(const struct kfd_queue *queue)
{
	const char *part = queue->save_area.address;
	bool has_none = kfd_queue_describe_waves(queue) == 0;

	for (uint32_t i = 0; i < queue->device->node->xccs; i++, part += queue->save_part_size)
		has_none &= ((const struct kfd_save_header *)part)->wave_state_size == 0;
	return has_none;
}

static atomic_bool is_enabled;

static int enable_for(uint64_t exceptions, int descriptor)
{
	struct runtime_info info = { 0 };
	struct debug_args args = { .enable = { exceptions, (uintptr_t)&info, sizeof(info),
					       (uint32_t)descriptor } };

	if (kfd_minor_version() < KFD_MINOR_RUNTIME_ENABLE)
		return kfd_fail(ENOTSUP,
				"the driver has no debug interface: it is KFD 1.%u, and that came "
				"with 1.%d\nUse Linux 6.5 or newer",
				kfd_minor_version(), KFD_MINOR_RUNTIME_ENABLE);
	if (!kfd_reports_exceptions(kfd_all_devices()))
		return kfd_fail(
			ENOTSUP,
			"the firmware of a GPU has no debug interface, or the driver could not turn it on\nInstall a "
			"newer linux-firmware, or leave that GPU out of ROCR_VISIBLE_DEVICES; `hsalite doctor` names it");

	int error = debug_call(ENABLE, &args);

	if (error == -EALREADY)
		return kfd_fail(EALREADY, "another debugger has this process\nDetach that first");
	is_enabled = !error;
	if (error || info.runtime_state == RUNTIME_ACTIVE)
		return error;
	/* The call succeeds even so. */
	kfd_debug_disable();
	if (info.runtime_state == RUNTIME_BUSY)
		return kfd_fail(EBUSY,
				"a GPU is taken by the debugger of another process, or a "
				"queue on gfx11 has a CU mask\nEnd the one, or attach before "
				"the other is set");
	return kfd_fail(EIO, "the driver could not put the GPUs into debug mode; see `sudo dmesg`");
}

int kfd_debug_enable(int descriptor)
{
	return enable_for(SUBSCRIBED, descriptor);
}

/* The driver wants a descriptor even so, and ROCr gives it this one (libhsakmt, debug.c). */
int kfd_debug_enable_unheard(void)
{
	return enable_for(0, kfd_descriptor());
}

void kfd_debug_disable(void)
{
	debug_call(DISABLE, &(struct debug_args){ 0 });
	is_enabled = false;
}

bool kfd_debug_is_enabled(void)
{
	return is_enabled;
}

/* Not through kfd_ioctl(), since here EAGAIN means that there is no event. */
int kfd_debug_take_event(struct kfd_debug_event *event)
{
	struct debug_args args = { (uint32_t)getpid(), QUERY_DEBUG_EVENT,
				   .event = { .exceptions = SUBSCRIBED } };
	int error = TEMP_FAILURE_RETRY(ioctl(kfd_descriptor(), KFD_DBG_TRAP, &args)) ? -errno : 0;

	*event = args.event;
	event->exceptions &= SUBSCRIBED;
	return error;
}

int kfd_debug_forward(const struct kfd_debug_event *event)
{
	return debug_call(SEND_RUNTIME_EVENT, &(struct debug_args){ .event = *event });
}

static int check_queues(const uint32_t *ids, uint32_t count, const char *action)
{
	for (uint32_t i = 0; i < count; i++)
		if (ids[i] & QUEUE_HAS_FAILED)
			return kfd_fail(EIO,
					"the driver could not %s its queue %u; see `sudo dmesg`",
					action, ids[i] & ~QUEUE_HAS_FAILED);
	return 0;
}

int kfd_debug_suspend(uint32_t *queue_ids, uint32_t count)
{
	struct debug_args args = { .suspend = { .queue_array_ptr = (uintptr_t)queue_ids,
						.num_queues = count } };
	int error = debug_call(SUSPEND_QUEUES, &args);

	if (error)
		memset(queue_ids, 0xff, count * sizeof(*queue_ids));
	return error ? error : check_queues(queue_ids, count, "suspend");
}

int kfd_debug_resume(uint32_t queue_id)
{
	struct debug_args args = { .resume = { (uintptr_t)&queue_id, 1 } };
	int error = debug_call(RESUME_QUEUES, &args);

	return error ? error : check_queues(&queue_id, 1, "resume");
}

int kfd_debug_watch(const struct kfd_device *device, uint64_t address, uint64_t size,
		    enum kfd_watch_mode mode, uint32_t *id)
{
	struct debug_args override = { .override = { ADD_TO_MODE, TRAP_ON_WATCH, TRAP_ON_WATCH } };
	struct debug_args args = { .watch = { .address = address,
					      .mode = mode,
					      .mask = (uint32_t)-size,
					      .gpu_id = device->node->gpu_id } };
	int error = debug_call(SET_WAVE_LAUNCH_OVERRIDE, &override);

	if (!error)
		error = debug_call(SET_NODE_ADDRESS_WATCH, &args);
	*id = args.watch.id;
	return error;
}

void kfd_debug_unwatch(const struct kfd_device *device, uint32_t id)
{
	debug_call(CLEAR_NODE_ADDRESS_WATCH,
		   &(struct debug_args){ .unwatch = { device->node->gpu_id, id } });
}
