/* Attaching and detaching, and telling the program of code. */
#include "runtime/debug/session.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "kfd/host_limits.h"
#include "runtime/base/clock.h"
#include "runtime/base/events.h"
#include "runtime/base/thread.h"
#include "runtime/signal/wait.h"
#include "runtime/signal/worker.h"
#include "runtime/system/init.h"

#define RETRY_MS 50
#define DISPATCH_LOOK_MS 1

struct hsalite_debug debugger = { .lock = LOCK_INIT(LOCK_DEBUGGER),
				  .has_changed = PTHREAD_COND_INITIALIZER,
				  .events = TAILQ_HEAD_INITIALIZER(debugger.events) };

/* Keeps an attach from overtaking the end of a detach. */
static struct lock attach_lock = LOCK_INIT(LOCK_ATTACH);

static _Thread_local unsigned code_callbacks; /* that this thread is in */

hsa_status_t session_check(const hsalite_debug *session, const char *function)
{
	if (session == &debugger && debugger.is_attached && runtime_is_open())
		return HSA_STATUS_SUCCESS;
	if (core_of(session))
		return refuse_argument(
			function, "session",
			"be a live session: nothing in a core file can run or change");
	return refuse_argument(function, "session",
			       "be a live session: call hsalite_debug_attach first");
}

void session_unlock(struct lock *const *lock)
{
	lock_release(*lock);
}

/* Should the pipe be full, the thread wakes anyway. */
void wake_listener(void)
{
	(void)!write(debugger.driver_pipe[1], "", 1);
}

static bool is_resume_due(void)
{
	return debugger.resume_due && !time_until(debugger.resume_due);
}

static int listener_timeout_ms(void)
{
	if (debugger.is_behind)
		return RETRY_MS;
	if (dispatches_may_progress())
		return DISPATCH_LOOK_MS;
	return debugger.resume_due ? (int)(time_until(debugger.resume_due) / NS_PER_MS) + 1 : -1;
}

/* Waves that pass a breakpoint need our help, whether or not the program waits for events. */
static void *listen_to_driver(void *unused)
{
	struct pollfd pipe = { debugger.driver_pipe[0], POLLIN, 0 };
	int timeout_ms = -1;
	char bytes[256];

	for (bool is_attached = true, is_behind = false; is_attached;) {
		poll(&pipe, 1, timeout_ms);
		while (read(pipe.fd, bytes, sizeof(bytes)) > 0)
			continue;
		lock_acquire(&debugger.lock);
		is_attached = debugger.is_attached;
		if (is_attached && (poll_driver() || debugger.is_behind || is_resume_due()) &&
		    catch_up() && !is_behind) {
			log_failure(HSALITE_LEVEL_ERROR, last_failure());
			wake_waiters();
		}
		dispatches_look();
		is_behind = debugger.is_behind;
		timeout_ms = listener_timeout_ms();
		lock_release(&debugger.lock);
	}
	return unused;
}

static void close_descriptors(void)
{
	close(debugger.driver_pipe[0]);
	close(debugger.driver_pipe[1]);
	close(debugger.has_events);
}

static hsa_status_t enter_debug_mode(void)
{
	if (!kfd_has_cwsr())
		return fail(
			HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			"cannot attach: the driver runs with cwsr_enable=0, so it cannot save waves\nReboot without amdgpu.cwsr_enable=0");
	TRY(records_create());
	if (debug_mode_borrow(debugger.driver_pipe[1]))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot attach: %s", kfd_error());

	hsa_status_t status = thread_start(&debugger.thread, "hsa-debug", listen_to_driver, NULL);

	if (status != HSA_STATUS_SUCCESS)
		debug_mode_give_back();
	return status;
}

static bool open_pipe(int ends[2])
{
	return pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0 &&
	       (ends[0] = kfd_keep_descriptor(ends[0])) >= 0 &&
	       (ends[1] = kfd_keep_descriptor(ends[1])) >= 0;
}

static hsa_status_t session_start(void)
{
	hsa_status_t status;

	debugger.driver_pipe[0] = debugger.driver_pipe[1] = -1;
	debugger.has_events = kfd_keep_descriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
	if (debugger.has_events < 0 || !open_pipe(debugger.driver_pipe))
		status = fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot attach: %s\n%s",
			      strerror(errno),
			      remedy_for_files(errno, "Allow the system calls eventfd2 and pipe2"));
	else
		status = enter_debug_mode();
	debugger.is_attached = status == HSA_STATUS_SUCCESS;
	debugger.last_point = 0;
	debugger.is_behind = false;
	if (!debugger.is_attached) {
		records_destroy();
		close_descriptors();
	}
	return status;
}

hsa_status_t hsalite_debug_attach(hsalite_debug **session)
{
	REQUIRE_POINTER(session);
	TRY(runtime_open(__func__));
	lock_acquire(&attach_lock);
	lock_acquire(&debugger.lock);
	hsa_status_t status = debugger.is_attached
				      ? fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
					     "cannot attach: this process has a session already\n"
					     "Use that one, or detach it first")
				      : session_start();

	lock_release(&debugger.lock);
	lock_release(&attach_lock);
	if (status == HSA_STATUS_SUCCESS)
		*session = &debugger;
	else
		runtime_release();
	return status;
}

static hsa_status_t session_stop(hsalite_debug *session)
{
	ENTER_FOR("hsalite_debug_detach", session);
	debugger.is_attached = false;
	release_all();
	records_destroy();
	debugger.callback = NULL;
	return HSA_STATUS_SUCCESS;
}

void hsalite_debug_detach(hsalite_debug *session)
{
	/* The session is what keeps the runtime open under the call that is telling of code. */
	if (code_callbacks || is_in_sink()) {
		failure_set(last_failure(), HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
			    "cannot detach in the callback for code or in the message sink");
		return;
	}
	if (core_session_close(session))
		return;
	lock_acquire(&attach_lock);
	bool was_attached = session && session_stop(session) == HSA_STATUS_SUCCESS;

	if (was_attached) {
		wake_listener();
		pthread_join(debugger.thread, NULL);
		close_descriptors();
	}
	lock_release(&attach_lock);
	if (was_attached)
		runtime_release();
}

static bool wake_for_reset(int64_t value, void *argument)
{
	(void)value;
	(void)argument;
	lock_acquire(&debugger.lock);
	if (debugger.is_attached)
		wake_waiters();
	lock_release(&debugger.lock);
	return false;
}

/* Whoever has our lock may be waiting for the service thread, so a worker takes it instead. */
static void wake_after_reset(void)
{
	if (kfd_debug_is_enabled())
		worker_add(COPY_WORKER, &(struct job){ .run = wake_for_reset });
}

static void leave_callback(const unsigned *outer)
{
	code_callbacks = *outer;
}

static void announce_code(const struct loaded_code *code, bool is_loaded)
{
	hsalite_debug_code described = code_describe(code);

	lock_acquire(&debugger.lock);
	hsalite_debug_code_callback callback = debugger.callback;
	void *data = debugger.callback_data;

	if (is_loaded)
		breakpoints_add_code(code);
	event_post((hsalite_debug_event){ .kind = is_loaded ? HSALITE_EVENT_CODE_LOADED
							    : HSALITE_EVENT_CODE_UNLOADED,
					  .gpu = described.gpu,
					  .code = described.id },
		   NULL);
	lock_release(&debugger.lock);

	CLEANUP(leave_callback) const unsigned outer = code_callbacks++;

	if (callback)
		callback(&described, is_loaded, data);
}

static void announce_load(const struct loaded_code *code)
{
	announce_code(code, true);
}

static void announce_unload(const struct loaded_code *code)
{
	announce_code(code, false);
}

static void forget_code(const struct loaded_code *code)
{
	lock_acquire(&debugger.lock);
	breakpoints_forget_code(code);
	code_forget_listing();
	lock_release(&debugger.lock);
}

SUBSCRIBE(.code_loaded = announce_load, .code_unloading = announce_unload,
	  .code_withdrawn = forget_code, .gpus_reset = wake_after_reset)

static hsa_status_t set_callback(hsalite_debug *session, hsalite_debug_code_callback callback,
				 void *data)
{
	ENTER_FOR("hsalite_debug_on_code", session);
	debugger.callback = callback;
	debugger.callback_data = data;
	return HSA_STATUS_SUCCESS;
}

void hsalite_debug_on_code(hsalite_debug *session, hsalite_debug_code_callback callback, void *data)
{
	set_callback(session, callback, data);
}
