/*
 * Entering and leaving debug mode, and its handshake with RUNTIME_ENABLE (Linux,
 * amdkfd/kfd_chardev.c and kfd_debug.c).
 */
#include "driver/debug.h"

#include "driver/memory.h"
#include "program/code.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIRST_DEBUGGABLE_VERSION 90000
#define OUT_OF_THE_WAY_FD 512 /* the kernel holds the file without using up a descriptor */

bool debug_wait(void)
{
	unsigned wakeups = process->debugger.wakeups;
	bool undisturbed;

	if (varies(VARY_EINTR) && random_below(4) == 0)
		return false;
	driver_unlock();
	undisturbed = sleep_on(&process->debugger.wakeups, wakeups, FOREVER);
	driver_lock();
	return undisturbed;
}

void debug_wake_waiters(void)
{
	process->debugger.wakeups++;
	wake_sleepers(&process->debugger.wakeups);
}

static int await_debugger(void)
{
	struct debugger *debugger = &process->debugger;

	if (!debugger->runtime_releases)
		explain(RULE_SETUP_ORDER, "RUNTIME_ENABLE waits for the debugger's answer");
	while (!debugger->runtime_releases) {
		if (!debug_wait()) {
			debugger->runtime_interrupted = true;
			return refuse(EINTR, RULE_EINTR, "a signal interrupts RUNTIME_ENABLE");
		}
	}
	debugger->runtime_releases--;
	debugger->runtime_interrupted = false;
	return 0;
}

static int start_runtime(const struct runtime_args *args)
{
	if (process->runtime.state != RUNTIME_DISABLED)
		return refuse(EBUSY, RULE_REINIT, "the runtime is enabled already");
	if (process_has_queues())
		return refuse(EEXIST, RULE_SETUP_ORDER, "RUNTIME_ENABLE comes after a queue");
	process->runtime = (struct runtime_info){ args->r_debug, RUNTIME_ENABLED,
						  (args->mode & RUNTIME_SAVES_TTMPS) != 0 };
	program_set_list(args->r_debug);
	if (process->debugger.attached)
		debug_activate();
	else
		debug_update_gpus();
	return 0;
}

static void stop_runtime(void)
{
	if (debug_is_active())
		debug_deactivate();
	process->runtime = (struct runtime_info){ 0 };
	debug_update_gpus();
}

int runtime_enable(struct runtime_args *args)
{
	bool repeated = process->debugger.runtime_interrupted;
	int error = 0;

	if (!(args->mode & RUNTIME_ON))
		stop_runtime();
	else if (!repeated)
		error = start_runtime(args);
	if (error || !process->debugger.attached)
		return error;
	if (!repeated)
		debug_raise(&process->exceptions, EXCEPTION_BIT(EXCEPTION_RUNTIME));
	return await_debugger();
}

static int check_debuggable(void)
{
	FOR_EACH_DEVICE(device)
		if (device->gpu->version < FIRST_DEBUGGABLE_VERSION)
			return refuse(ENODEV, NO_RULE, "GPU %u is too old to debug", device->index);
	FOR_EACH_QUEUE(queue)
		if (queue->gws_grant && debug_restricts(queue->device))
			return refuse(EBUSY, NO_RULE, "queue %u is cooperative", queue->id);
	return 0;
}

static int hold_file(int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY_FD);

	return copy >= 0 ? copy : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

static int disable(struct debug_args *args)
{
	(void)args;
	if (debug_is_active())
		debug_deactivate();
	else if (process->runtime.state == RUNTIME_BUSY)
		process->runtime.state = RUNTIME_ENABLED;
	close(process->debugger.fd);
	process->debugger.attached = false;
	process->exceptions = 0;
	FOR_EACH_DEVICE(device)
		device->exceptions = 0;
	FOR_EACH_QUEUE(queue)
		queue->exceptions = 0;
	return 0;
}

/* It succeeds even if the GPUs cannot be set up: only the runtime's state tells. */
static int enable(struct debug_args *args)
{
	struct debugger *debugger = &process->debugger;
	size_t size = smaller(args->enable.info_size, sizeof(process->runtime));
	int error = debugger->attached ? refuse(EALREADY, NO_RULE, "debug mode is on already")
				       : check_debuggable();

	if (error)
		return error;
	debugger->fd = hold_file((int)args->enable.fd);
	if (debugger->fd < 0)
		return refuse(EBADF, NO_RULE, "descriptor %u is not open", args->enable.fd);
	debugger->attached = true;
	debugger->subscribed = args->enable.exceptions;
	if (process->runtime.state == RUNTIME_ENABLED)
		debug_activate();
	args->enable.info_size = sizeof(process->runtime);
	error = copy_to_user(args->enable.runtime_info, &process->runtime, size);
	if (error)
		disable(args);
	return error;
}

static const struct {
	const char *name;
	int (*handler)(struct debug_args *args);
} operations[DEBUG_OPERATIONS] = {
	[DEBUG_ENABLE] = { "ENABLE", enable },
	[DEBUG_DISABLE] = { "DISABLE", disable },
	[DEBUG_SEND_RUNTIME_EVENT] = { "SEND_RUNTIME_EVENT", debug_send_to_runtime },
	[DEBUG_SET_EXCEPTIONS] = { "SET_EXCEPTIONS_ENABLED", debug_subscribe },
	[DEBUG_SET_LAUNCH_OVERRIDE] = { "SET_WAVE_LAUNCH_OVERRIDE", debug_set_launch_override },
	[DEBUG_SET_LAUNCH_MODE] = { "SET_WAVE_LAUNCH_MODE", debug_set_launch_mode },
	[DEBUG_SUSPEND_QUEUES] = { "SUSPEND_QUEUES", debug_suspend_queues },
	[DEBUG_RESUME_QUEUES] = { "RESUME_QUEUES", debug_resume_queues },
	[DEBUG_SET_WATCH] = { "SET_NODE_ADDRESS_WATCH", debug_set_watch },
	[DEBUG_CLEAR_WATCH] = { "CLEAR_NODE_ADDRESS_WATCH", debug_clear_watch },
	[DEBUG_SET_FLAGS] = { "SET_FLAGS", debug_set_flags },
	[DEBUG_QUERY_EVENT] = { "QUERY_DEBUG_EVENT", debug_query_event },
	[DEBUG_QUERY_INFO] = { "QUERY_EXCEPTION_INFO", debug_query_info },
	[DEBUG_QUEUE_SNAPSHOT] = { "GET_QUEUE_SNAPSHOT", debug_queue_snapshot },
	[DEBUG_DEVICE_SNAPSHOT] = { "GET_DEVICE_SNAPSHOT", debug_device_snapshot },
};

/* The kernel finds a process by any of its threads. Signal 0 only tests for one. */
static bool is_own_thread(uint32_t id)
{
	return syscall(SYS_tgkill, getpid(), (pid_t)id, 0) == 0;
}

int debug_trap(struct debug_args *args)
{
	uint32_t operation = args->operation;

	if (!is_own_thread(args->pid))
		return refuse(ESRCH, NO_RULE, "%u is not this process, and no other is modelled",
			      args->pid);
	if (operation >= DEBUG_OPERATIONS)
		return refuse(EINVAL, NO_RULE, "DBG_TRAP has no operation %u", operation);
	LOG("the debugger asks for %s", operations[operation].name);
	if (operation != DEBUG_ENABLE && !process->debugger.attached)
		return refuse(EINVAL, RULE_SETUP_ORDER, "debug mode is off");
	if (operation >= DEBUG_SET_LAUNCH_OVERRIDE && operation <= DEBUG_SET_FLAGS &&
	    !debug_is_active())
		return refuse(EPERM, RULE_SETUP_ORDER, "the runtime's state is %u, not enabled",
			      process->runtime.state);
	return operations[operation].handler(args);
}
