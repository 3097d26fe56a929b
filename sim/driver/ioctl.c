/*
 * The entry to /dev/kfd: copies an ioctl's arguments in and out as Linux's kfd_ioctl does, calls
 * its handler, and tells the log about it.
 */
#include "driver/debug.h"
#include "driver/events.h"
#include "driver/files.h"
#include "driver/memory.h"
#include "driver/queues.h"
#include "gpu/context.h"
#include "gpu/scheduler.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#define LAST_IN_LINUX_6_1 0x23
#define LAST_IN_LINUX_6_12 0x26
#define SVM_NUMBER 0x20
#define MOST_FIELDS 12

/* An argument as the log shows it. */
struct field {
	const char *name;
	uint8_t offset, size;
	enum {
		DECIMAL,
		HEXADECIMAL,
		ALLOC_FLAGS
	} style;
};

struct call {
	const char *name;
	int (*handler)(void *args); /* NULL: the kernel has it, the simulator does not */
	bool interruptible;
	struct field fields[MOST_FIELDS];
};

#define FIELD(type, member, style) \
	{ #member, offsetof(struct type, member), sizeof(((struct type *)0)->member), style }

/* Number, name, handler, whether a signal can interrupt it, and the fields to log. */
/* clang-format off */
#define CALLS(X) \
	X(0x01, GET_VERSION, get_version, false, D(version_args, major), \
	  D(version_args, minor)) \
	X(0x02, CREATE_QUEUE, create_queue, true, \
	  D(create_queue_args, gpu_id), D(create_queue_args, type), H(create_queue_args, ring), \
	  D(create_queue_args, ring_size), H(create_queue_args, write_pointer), \
	  H(create_queue_args, read_pointer), H(create_queue_args, eop), \
	  H(create_queue_args, save_area), H(create_queue_args, save_size), \
	  H(create_queue_args, stack_size), D(create_queue_args, queue_id), \
	  H(create_queue_args, doorbell_offset)) \
	X(0x03, DESTROY_QUEUE, destroy_queue, false, D(id_args, id)) \
	X(0x04, SET_MEMORY_POLICY, set_memory_policy, false, \
	  D(policy_args, gpu_id), D(policy_args, default_policy), \
	  D(policy_args, alternate_policy)) \
	X(0x05, GET_CLOCK_COUNTERS, get_clock_counters, false, \
	  D(clock_args, gpu_id), D(clock_args, gpu_ticks), D(clock_args, system_ns)) \
	X(0x07, UPDATE_QUEUE, update_queue, false, \
	  D(update_queue_args, queue_id), H(update_queue_args, ring), \
	  D(update_queue_args, ring_size), D(update_queue_args, percentage), \
	  D(update_queue_args, priority)) \
	X(0x08, CREATE_EVENT, create_event, false, \
	  D(create_event_args, type), D(create_event_args, auto_reset), \
	  D(create_event_args, id)) \
	X(0x09, DESTROY_EVENT, destroy_event, false, D(id_args, id)) \
	X(0x0a, SET_EVENT, set_event, false, D(id_args, id)) \
	X(0x0b, RESET_EVENT, reset_event, false, D(id_args, id)) \
	X(0x0c, WAIT_EVENTS, wait_events, true, D(wait_args, count), \
	  D(wait_args, all), D(wait_args, timeout_ms), D(wait_args, result)) \
	X(0x11, SET_SCRATCH_BACKING_VA, set_scratch_backing, false, \
	  D(gpu_value_args, gpu_id), H(gpu_value_args, value)) \
	X(0x12, GET_TILE_CONFIG, get_tile_config, false, D(tile_args, gpu_id)) \
	X(0x13, SET_TRAP_HANDLER, set_trap_handler, false, D(trap_args, gpu_id), \
	  H(trap_args, handler), H(trap_args, memory)) \
	X(0x14, GET_PROCESS_APERTURES_NEW, get_apertures, false, \
	  D(apertures_args, count)) \
	X(0x15, ACQUIRE_VM, acquire_vm, true, D(acquire_args, gpu_id), \
	  D(acquire_args, fd)) \
	X(0x16, ALLOC_MEMORY_OF_GPU, alloc_memory, true, D(alloc_args, gpu_id), \
	  H(alloc_args, address), D(alloc_args, size), FIELD(alloc_args, flags, ALLOC_FLAGS), \
	  H(alloc_args, handle)) \
	X(0x17, FREE_MEMORY_OF_GPU, free_memory, false, H(free_args, handle)) \
	X(0x18, MAP_MEMORY_TO_GPU, map_memory, true, H(map_args, handle), \
	  D(map_args, count), D(map_args, done)) \
	X(0x19, UNMAP_MEMORY_FROM_GPU, unmap_memory, true, H(map_args, handle), \
	  D(map_args, count), D(map_args, done)) \
	X(0x1a, SET_CU_MASK, set_cu_mask, false, D(cu_mask_args, queue_id), \
	  D(cu_mask_args, bits)) \
	X(0x1b, GET_QUEUE_WAVE_STATE, get_wave_state, false, D(wave_state_args, queue_id), \
	  H(wave_state_args, area), D(wave_state_args, stack_size), \
	  D(wave_state_args, waves_size)) \
	X(0x1c, GET_DMABUF_INFO, get_dmabuf_info, false, D(dmabuf_info_args, fd), \
	  D(dmabuf_info_args, gpu_id), D(dmabuf_info_args, size), \
	  FIELD(dmabuf_info_args, flags, ALLOC_FLAGS), D(dmabuf_info_args, metadata_size)) \
	X(0x1d, IMPORT_DMABUF, import_dmabuf, false, D(import_args, fd), \
	  D(import_args, gpu_id), H(import_args, address), H(import_args, handle)) \
	X(0x1e, ALLOC_QUEUE_GWS, alloc_queue_gws, false, D(gws_args, queue_id), \
	  D(gws_args, count)) \
	X(0x20, SVM, svm_ioctl, false, D(svm_args, operation), H(svm_args, address), \
	  D(svm_args, size), D(svm_args, count)) \
	X(0x21, SET_XNACK_MODE, set_xnack_mode, false, D(xnack_args, enabled)) \
	X(0x23, AVAILABLE_MEMORY, available_memory, false, \
	  D(gpu_value_args, gpu_id), D(gpu_value_args, value)) \
	X(0x24, EXPORT_DMABUF, export_dmabuf, false, H(export_args, handle), \
	  D(export_args, fd)) \
	X(0x25, RUNTIME_ENABLE, runtime_enable, false, H(runtime_args, r_debug), \
	  D(runtime_args, mode)) \
	X(0x26, DBG_TRAP, debug_trap, false, D(debug_args, operation))
/* clang-format on */

#define D(type, member) FIELD(type, member, DECIMAL)
#define H(type, member) FIELD(type, member, HEXADECIMAL)

#define ADAPTER(number, name, handler, ...)   \
	static int call_##handler(void *args) \
	{                                     \
		return handler(args);         \
	}
CALLS(ADAPTER)

#define ROW(number, name, handler, interruptible, ...) \
	[number] = { #name, call_##handler, interruptible, { __VA_ARGS__ } },

static const struct call calls[] = { [0x06] = { .name = "GET_PROCESS_APERTURES" },
				     [0x1f] = { .name = "SMI_EVENTS" },
				     [0x22] = { .name = "CRIU_OP" },
				     [0x27] = { .name = "CREATE_PROCESS" },
				     [0x28] = { .name = "PROFILER" },
				     CALLS(ROW) };

static char *print_alloc_flags(char *text, uint32_t flags)
{
	static const char *const names[32] = {
		"VRAM",		 "GTT",		  "USERPTR",
		"DOORBELL",	 "MMIO_REMAP",	  [23] = "CONTIGUOUS",
		"EXT_COHERENT",	 "UNCACHED",	  "COHERENT",
		"AQL_QUEUE_MEM", "NO_SUBSTITUTE", "PUBLIC",
		"EXECUTABLE",	 "WRITABLE",
	};
	const char *separator = "";

	for (unsigned bit = 0; bit < 32; bit++) {
		if (!(flags >> bit & 1) || !names[bit])
			continue;
		text += sprintf(text, "%s%s", separator, names[bit]);
		separator = "|";
	}
	return text;
}

static void log_call(const struct call *call, const uint8_t *args, int result)
{
	char text[1024] = "", *end = text;

	for (unsigned i = 0; i < MOST_FIELDS && call->fields[i].name; i++) {
		const struct field *field = &call->fields[i];
		uint64_t value = 0;

		memcpy(&value, args + field->offset, field->size);
		end += sprintf(end, " %s=", field->name);
		if (field->style == ALLOC_FLAGS)
			end = print_alloc_flags(end, value);
		else
			end += sprintf(end, field->style == DECIMAL ? "%" PRIu64 : HEX, value);
	}
	if (result < 0)
		LOG("ioctl %s%s fails: %s", call->name, text, strerror(-result));
	else
		LOG("ioctl %s%s", call->name, text);
}

/* These come in thousands and wait for no queue, and a wake-up would cost more than they do. */
static bool only_manages_memory(const struct call *call)
{
	return call->handler == call_alloc_memory || call->handler == call_free_memory ||
	       call->handler == call_map_memory || call->handler == call_unmap_memory ||
	       call->handler == call_svm_ioctl;
}

static int run(const struct call *call, void *args, size_t size)
{
	const struct svm_args *svm = args;
	int result;

	if (call == &calls[SVM_NUMBER] &&
	    size < sizeof(*svm) + svm->count * sizeof(*svm->attributes))
		return refuse(EINVAL, NO_RULE, "the ioctl's size leaves out SVM attributes");
	if (call->interruptible && varies(VARY_EINTR) && random_below(4) == 0)
		return refuse(EINTR, RULE_EINTR, "a signal interrupts %s", call->name);
	driver_lock();
	/* Before the call, since a wait may be for a doorbell that the scheduler has yet to see. */
	if (!only_manages_memory(call))
		scheduler_wake();
	result = call->handler(args);
	driver_unlock();
	return result;
}

int kfd_ioctl(const struct file *file, unsigned long request, void *argument)
{
	_Alignas(uint64_t) uint8_t args[1 << _IOC_SIZEBITS];
	size_t number = _IOC_NR(request), size = _IOC_SIZE(request);
	const struct call *call = number < sizeof(calls) / sizeof(*calls) ? &calls[number] : NULL;
	uint8_t before[sizeof(struct create_queue_args)];
	int result;

	if (is_linux_6_1() && number > LAST_IN_LINUX_6_1)
		return refuse(EINVAL, RULE_SETUP_ORDER, "Linux 6.1 has no ioctl 0x%zx", number);
	if (!call || !call->name || (number > LAST_IN_LINUX_6_12 && !is_linux_7_3()))
		return refuse(ENOTTY, NO_RULE, "there is no ioctl 0x%zx", number);
	if (file->process != process)
		return refuse(EBADF, RULE_FORK, "%s comes through the parent's /dev/kfd",
			      call->name);
	if (!call->handler)
		return refuse(ENOTTY, NO_RULE, "ioctl %s is not modelled", call->name);

	/* An older program passes a shorter block, and the rest reads as zero. */
	memset(args, 0, sizeof(before));
	if (copy_from_user(args, (uintptr_t)argument, size) != 0)
		return -EFAULT;
	memcpy(before, args, sizeof(before));
	result = run(call, args, size);
	if (run_machine()->log)
		log_call(call, args, result);
	/* Results are copied back even after a failure. A block without any may be read-only. */
	if ((size > sizeof(before) || memcmp(before, args, size) != 0) &&
	    copy_to_user((uintptr_t)argument, args, size) != 0)
		return -EFAULT;
	return result;
}
