/* Attaching and detaching, and keeping track of the queues and the code. */
#include "runtime/debug/session.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/base/thread.h"
#include "runtime/debug/hooks.h"
#include "runtime/signal/worker.h"

#define RETRY_MS 50

struct hsalite_debug debugger = { .lock = PTHREAD_MUTEX_INITIALIZER,
				  .has_changed = PTHREAD_COND_INITIALIZER };

/* Keeps an attach from overtaking the end of a detach. */
static pthread_mutex_t attach_lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local unsigned code_callbacks; /* that this thread is in */

hsa_status_t session_check(const hsalite_debug *session, const char *function)
{
	if (session == &debugger && debugger.is_attached && runtime_is_open())
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		    "%s needs a live session: call hsalite_debug_attach first", function);
}

void session_unlock(const int *unused)
{
	(void)unused;
	pthread_mutex_unlock(&debugger.lock);
}

hsa_status_t answer_sized(void *result, const void *value, size_t size)
{
	uint32_t *room = result;

	if (!room || *room < sizeof(*room))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot fill in the result: pass a struct whose `size` is its sizeof");
	return answer_bytes(room + 1, (const uint32_t *)value + 1,
			    min(*room, size) - sizeof(*room));
}

/* Waves that pass a breakpoint need our help, whether or not the program waits for events. */
static void *listen_to_driver(void *unused)
{
	struct pollfd pipe = { debugger.driver_pipe[0], POLLIN, 0 };
	char bytes[256];

	for (bool is_attached = true, is_behind = false; is_attached;) {
		poll(&pipe, 1, is_behind ? RETRY_MS : -1);
		while (read(pipe.fd, bytes, sizeof(bytes)) > 0)
			continue;
		pthread_mutex_lock(&debugger.lock);
		is_attached = debugger.is_attached;
		if (is_attached && (poll_driver() || debugger.is_behind) && catch_up() &&
		    !is_behind) {
			log_warning("%s", hsalite_last_error());
			wake_waiters();
		}
		is_behind = debugger.is_behind;
		pthread_mutex_unlock(&debugger.lock);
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
			"cannot attach: the driver runs with cwsr_enable=0, so it cannot save waves. Reboot without amdgpu.cwsr_enable=0");
	if (kfd_debug_enable(debugger.driver_pipe[1]))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot attach: %s", kfd_error());

	hsa_status_t status = thread_start(&debugger.thread, "hsa-debug", listen_to_driver, NULL);

	if (status != HSA_STATUS_SUCCESS)
		kfd_debug_disable();
	return status;
}

static hsa_status_t start(void)
{
	hsa_status_t status;

	debugger.driver_pipe[0] = debugger.driver_pipe[1] = -1;
	debugger.has_events = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (debugger.has_events < 0 || pipe2(debugger.driver_pipe, O_CLOEXEC | O_NONBLOCK))
		status = fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			      "cannot attach: %s. Close some files, or raise `ulimit -n`",
			      strerror(errno));
	else
		status = enter_debug_mode();
	debugger.is_attached = status == HSA_STATUS_SUCCESS;
	debugger.last_point = 0;
	debugger.is_behind = false;
	if (!debugger.is_attached)
		close_descriptors();
	return status;
}

hsa_status_t hsalite_debug_attach(hsalite_debug **session)
{
	REQUIRE(session != NULL);
	TRY(runtime_open());
	pthread_mutex_lock(&attach_lock);
	pthread_mutex_lock(&debugger.lock);
	hsa_status_t status = debugger.is_attached
				      ? fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
					     "cannot attach: this process has a session already. "
					     "Use that one, or detach it first")
				      : start();

	pthread_mutex_unlock(&debugger.lock);
	pthread_mutex_unlock(&attach_lock);
	if (status == HSA_STATUS_SUCCESS)
		*session = &debugger;
	else
		hsa_shut_down();
	return status;
}

static hsa_status_t stop(hsalite_debug *session)
{
	ENTER(session);
	debugger.is_attached = false;
	release_all();
	debugger.callback = NULL;
	return HSA_STATUS_SUCCESS;
}

void hsalite_debug_detach(hsalite_debug *session)
{
	/* The session is what keeps the runtime open under the call that is telling of code. */
	if (code_callbacks || is_in_sink()) {
		set_last_error("cannot detach in the callback for code or in the message sink");
		return;
	}
	pthread_mutex_lock(&attach_lock);
	bool was_attached = session && stop(session) == HSA_STATUS_SUCCESS;

	if (was_attached) {
		/* Should the pipe be full, the thread wakes anyway. */
		(void)!write(debugger.driver_pipe[1], "", 1);
		pthread_join(debugger.thread, NULL);
		close_descriptors();
	}
	pthread_mutex_unlock(&attach_lock);
	if (was_attached)
		hsa_shut_down();
}

static bool wake_for_reset(int64_t value, void *argument)
{
	(void)value;
	(void)argument;
	pthread_mutex_lock(&debugger.lock);
	if (debugger.is_attached)
		wake_waiters();
	pthread_mutex_unlock(&debugger.lock);
	return false;
}

/* Whoever has our lock may be waiting for the service thread, so a worker takes it instead. */
void debug_hear_of_reset(void)
{
	if (kfd_debug_is_enabled())
		worker_add(COPY_WORKER, &(struct job){ .run = wake_for_reset });
}

void debug_add_queue(struct queue *queue)
{
	pthread_mutex_lock(&debugger.lock);
	queue->next_debugged = debugger.queues;
	debugger.queues = queue;
	pthread_mutex_unlock(&debugger.lock);
}

void debug_remove_queue(struct queue *queue)
{
	if (queue->is_for_blits)
		return;
	pthread_mutex_lock(&debugger.lock);
	if (queue->is_suspended) {
		/* Its waves are about to be ended, and should not get further first. */
		pthread_mutex_lock(&queue->lock);
		kfd_queue_schedule(&queue->hardware, false, queue->priority);
		pthread_mutex_unlock(&queue->lock);
		run_queue(queue);
	}
	if (debugger.is_attached)
		events_drop(queue);
	for (struct queue **link = &debugger.queues; *link; link = &(*link)->next_debugged)
		if (*link == queue) {
			*link = queue->next_debugged;
			break;
		}
	pthread_mutex_unlock(&debugger.lock);
}

static hsalite_debug_code describe_code(const struct part *part)
{
	return (hsalite_debug_code){
		.size = sizeof(hsalite_debug_code),
		.id = part->debug_id,
		.gpu = agent_handle(part->agent),
		.address = (uintptr_t)part->base,
		.length = part->object->image_size,
		.load_delta = part->link.l_addr,
		.uri = part->link.l_name,
		.file = part->object->bytes,
		.file_size = part->object->size,
	};
}

/* Gives up the lock during the callback. */
static void announce_code(const struct part *part, bool is_loaded)
{
	hsalite_debug_code code = describe_code(part);
	hsalite_debug_code_callback callback = debugger.callback;
	void *data = debugger.callback_data;

	if (!debugger.is_attached)
		return;
	event_post((hsalite_debug_event){ .kind = is_loaded ? HSALITE_EVENT_CODE_LOADED
							    : HSALITE_EVENT_CODE_UNLOADED,
					  .gpu = code.gpu,
					  .code = code.id },
		   NULL);
	pthread_mutex_unlock(&debugger.lock);
	code_callbacks++;
	if (callback)
		callback(&code, is_loaded, data);
	code_callbacks--;
	pthread_mutex_lock(&debugger.lock);
}

void debug_add_code(struct part *part)
{
	pthread_mutex_lock(&debugger.lock);
	part->debug_id = ++debugger.last_code;
	link_map_add(&part->link);
	breakpoints_add_code(part);
	announce_code(part, true);
	pthread_mutex_unlock(&debugger.lock);
}

void debug_remove_code(struct part *part)
{
	pthread_mutex_lock(&debugger.lock);
	announce_code(part, false);
	breakpoints_forget_code(part);
	link_map_remove(&part->link);
	pthread_mutex_unlock(&debugger.lock);
}

static hsa_status_t set_callback(hsalite_debug *session, hsalite_debug_code_callback callback,
				 void *data)
{
	ENTER(session);
	debugger.callback = callback;
	debugger.callback_data = data;
	return HSA_STATUS_SUCCESS;
}

void hsalite_debug_on_code(hsalite_debug *session, hsalite_debug_code_callback callback, void *data)
{
	set_callback(session, callback, data);
}

hsa_status_t hsalite_debug_code_at(hsalite_debug *session, uint32_t index, hsalite_debug_code *code)
{
	ENTER(session);

	const struct part *part = next_loaded(NULL);

	for (uint32_t i = 0; part && i < index; i++)
		part = next_loaded(part);
	if (!part)
		return fail(HSA_STATUS_ERROR_INVALID_INDEX, "there is no code object of index %u",
			    index);

	hsalite_debug_code found = describe_code(part);

	return ANSWER_SIZED(code, found);
}

hsa_status_t hsalite_debug_locate(hsalite_debug *session, uint64_t address,
				  hsalite_debug_place *place)
{
	ENTER(session);

	const struct part *part = part_at(address);

	if (!part)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "no loaded code object holds %p",
			    (void *)address);

	struct code_function function = function_at(part, address);
	hsalite_debug_place found = { .code = part->debug_id,
				      .in_file = address - part->link.l_addr,
				      .symbol = function.name,
				      .offset = address - (uintptr_t)part->base - function.offset };

	return ANSWER_SIZED(place, found);
}
