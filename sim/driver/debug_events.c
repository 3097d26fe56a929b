/*
 * What a debugger is told, and what it can ask. Each queue, each GPU and the process have a status
 * word of exceptions, which stay raised until the debugger clears them (Linux, amdkfd/kfd_debug.c).
 */
#include "driver/debug.h"
#include "driver/events.h"
#include "driver/files.h"
#include "driver/memory.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#define AMD_VENDOR 0x1002

/* As in the kernel, a descriptor that takes no single byte, such as an eventfd, hears nothing. */
static void notify(void)
{
	struct pollfd file = { .fd = process->debugger.fd, .events = POLLOUT };

	if (file_of(file.fd))
		return;
	if (poll(&file, 1, 0) == 0 && !(fcntl(file.fd, F_GETFL) & O_NONBLOCK))
		rule_broken(NO_RULE, "the debugger's descriptor is full, and the driver would "
				     "block on it. Read a byte for each event");
	syscall(SYS_write, file.fd, ".", 1);
}

bool debug_raise(uint64_t *status, uint64_t exceptions)
{
	if (!process->debugger.attached)
		return false;
	*status |= exceptions;
	if (!(exceptions & process->debugger.subscribed))
		return false;
	LOG("exceptions " HEX " go to the debugger", exceptions);
	notify();
	return true;
}

int debug_subscribe(struct debug_args *args)
{
	uint64_t raised = process->exceptions;

	FOR_EACH_DEVICE(device)
		raised |= device->exceptions;
	FOR_EACH_QUEUE(queue)
		raised |= queue->exceptions;
	process->debugger.subscribed = args->exceptions;
	if (raised & args->exceptions)
		notify();
	return 0;
}

int debug_send_to_runtime(struct debug_args *args)
{
	const uint64_t fault = EXCEPTION_BIT(EXCEPTION_PAGE_FAULT);
	const uint64_t runtime = EXCEPTION_BIT(EXCEPTION_RUNTIME);
	uint64_t exceptions = args->event.exceptions, of_queue = exceptions & ~(fault | runtime);
	const struct queue *queue = of_queue ? queue_of(args->event.queue_id) : NULL;

	if (exceptions & fault) {
		struct device *device = device_of(args->event.gpu_id);
		struct fault_data unknown = { .imprecise = true, .gpu_id = args->event.gpu_id };

		if (!device)
			return -ENODEV;
		evict_for_fault(device, device->kept_fault.gpu_id ? &device->kept_fault : &unknown);
	}
	if (exceptions & runtime) {
		process->debugger.runtime_releases++;
		debug_wake_waiters();
	}
	if (queue)
		tell_runtime(queue, of_queue);
	return 0;
}

/* The whole word is reported if any of it is subscribed to. */
static bool take_event(struct debug_args *args, uint64_t *status, uint32_t gpu_id,
		       uint32_t queue_id)
{
	uint64_t clear = args->event.exceptions;

	if (!(*status & process->debugger.subscribed))
		return false;
	args->event.exceptions = *status;
	args->event.gpu_id = gpu_id;
	args->event.queue_id = queue_id;
	*status &= ~clear;
	return true;
}

int debug_query_event(struct debug_args *args)
{
	FOR_EACH_QUEUE(queue)
		if (take_event(args, &queue->exceptions, queue->device->gpu->gpu_id, queue->id))
			return 0;
	FOR_EACH_DEVICE(device)
		if (take_event(args, &device->exceptions, device->gpu->gpu_id, 0))
			return 0;
	if (take_event(args, &process->exceptions, 0, 0))
		return 0;
	args->event.exceptions = 0;
	args->event.gpu_id = args->event.queue_id = 0;
	return -EAGAIN;
}

/* NULL if the exception is unknown, or its source is not there. */
static uint64_t *status_of(uint64_t exception, uint32_t source)
{
	struct queue *queue = exception & QUEUE_EXCEPTIONS ? queue_of(source) : NULL;
	struct device *device = exception & DEVICE_EXCEPTIONS ? device_of(source) : NULL;

	if (queue)
		return &queue->exceptions;
	if (device)
		return &device->exceptions;
	return exception & PROCESS_EXCEPTIONS ? &process->exceptions : NULL;
}

/* Only the runtime's exception has data. The kernel keeps a page fault's, but not its size. */
int debug_query_info(struct debug_args *args)
{
	uint32_t code = args->info.code;
	uint64_t exception = code >= 1 && code <= 64 ? EXCEPTION_BIT(code) : 0;
	uint64_t *status = status_of(exception, args->info.source);
	size_t size = code == EXCEPTION_RUNTIME ? sizeof(process->runtime) : 0;

	if (!args->info.buffer || !status)
		return refuse(EINVAL, NO_RULE, "the query needs a buffer, a code and its source");
	if (!(*status & exception))
		return refuse(ENODATA, NO_RULE, "exception %u is not raised", code);
	if (copy_to_user(args->info.buffer, &process->runtime, smaller(size, args->info.size)) != 0)
		return -EFAULT;
	args->info.size = size;
	if (!args->info.clear)
		return 0;
	*status &= ~exception;
	if (code == EXCEPTION_PAGE_FAULT)
		device_of(args->info.source)->kept_fault = (struct fault_data){ 0 };
	return 0;
}

/* Counts an entry. If the buffer has room, copies it out and clears the status that it shows. */
static int add_entry(struct debug_args *args, const struct debug_args *asked, const void *entry,
		     uint64_t *status)
{
	uint64_t index = args->snapshot.count++;

	if (index >= asked->snapshot.count)
		return 0;
	*status &= ~asked->snapshot.clear;
	return copy_to_user(asked->snapshot.buffer + index * asked->snapshot.entry_size, entry,
			    args->snapshot.entry_size);
}

int debug_queue_snapshot(struct debug_args *args)
{
	const struct debug_args asked = *args;

	args->snapshot.count = 0;
	if (!asked.snapshot.entry_size)
		return refuse(EINVAL, NO_RULE, "the snapshot's entries have no size");
	args->snapshot.entry_size = smaller(asked.snapshot.entry_size, sizeof(struct queue_entry));
	FOR_EACH_QUEUE(queue) {
		uint32_t sdma_type = is_on_xgmi_engine(queue) ? QUEUE_SDMA_XGMI : QUEUE_SDMA;
		const struct queue_entry entry = {
			.exceptions = queue->exceptions,
			.ring = queue->ring,
			.write_pointer = queue->write_pointer,
			.read_pointer = queue->read_pointer,
			.save_area = queue->save_area,
			.queue_id = queue->id,
			.gpu_id = queue->device->gpu->gpu_id,
			.ring_size = queue->ring_bytes,
			.type = queue->aql ? QUEUE_AQL : sdma_type,
			.save_size = queue->save_bytes,
		};

		if (add_entry(args, &asked, &entry, &queue->exceptions) != 0)
			return -EFAULT;
	}
	return 0;
}

static struct device_entry describe(const struct device *device)
{
	const struct gpu *gpu = device->gpu;
	const struct family *family = device->target->family;

	return (struct device_entry){
		.exceptions = device->exceptions,
		.lds_base = LDS_APERTURE,
		.lds_limit = LDS_APERTURE + APERTURE_BYTES - 1,
		.scratch_base = SCRATCH_APERTURE,
		.scratch_limit = SCRATCH_APERTURE + APERTURE_BYTES - 1,
		.vm_base = FIRST_GPU_ADDRESS,
		.vm_limit = GPU_ADDRESS_END - 1,
		.gpu_id = gpu->gpu_id,
		.location = gpu->location,
		.vendor = AMD_VENDOR,
		.device_id = gpu->device_id,
		.revision = gpu->revision,
		.subsystem_vendor = AMD_VENDOR,
		.firmware = gpu->firmware,
		.version = gpu->version,
		.simds = gpu->compute_units * family->simds_per_unit,
		.waves_per_simd = gpu->waves_per_unit / family->simds_per_unit,
		.arrays = gpu->engines / gpu->xccs * gpu->arrays_per_engine, /* of one XCC */
		.arrays_per_engine = gpu->arrays_per_engine,
		.xccs = gpu->xccs,
		.capability = gpu->capability,
		.debug_properties = gpu->debug_properties,
	};
}

int debug_device_snapshot(struct debug_args *args)
{
	const struct debug_args asked = *args;

	if (!asked.snapshot.buffer)
		return refuse(EINVAL, NO_RULE, "the snapshot needs a buffer, even to count GPUs");
	args->snapshot.count = 0;
	args->snapshot.entry_size = smaller(asked.snapshot.entry_size, sizeof(struct device_entry));
	FOR_EACH_DEVICE(device) {
		const struct device_entry entry = describe(device);

		if (add_entry(args, &asked, &entry, &device->exceptions) != 0)
			return -EFAULT;
	}
	return 0;
}
