/* Hands messages to the sink, and stamps those of the log with the time and the thread. */
#include "runtime/base/log.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/cleanup.h"
#include "runtime/base/clock.h"
#include "runtime/base/locks.h"

static struct sink {
	void (*write)(const char *message, void *data);
	void *data;
} sink;
static struct lock sink_lock = LOCK_INIT(LOCK_SINK);

/* A call of the sink that is under way. */
struct delivery {
	hsalite_level level;
	struct failure message;
	struct failure callers_failure; /* which the sink's refused calls must not replace */
};

static _Thread_local const struct delivery *this_delivery;
static atomic_uint deliveries; /* of all threads: quicker to read, for every call of the API */

static uint64_t origin;		     /* the process's first hsa_init */
static FILE *_Atomic file_for_steps; /* from hsa_amd_enable_logging, or NULL */

void hsalite_set_message_sink(void (*write)(const char *message, void *data), void *data)
{
	lock_acquire(&sink_lock);
	sink = (struct sink){ write, data };
	lock_release(&sink_lock);
}

void log_unlock_in_child(void)
{
	lock_init(&sink_lock, LOCK_SINK);
}

bool is_in_sink(void)
{
	return atomic_load_explicit(&deliveries, memory_order_relaxed) && this_delivery;
}

hsa_status_t hsalite_message_details(hsalite_level *level, hsalite_failure *failure)
{
	if (!this_delivery)
		return fail(HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
			    "%s has no message to describe\nCall it from the message sink",
			    __func__);
	if (level)
		*level = this_delivery->level;
	return failure ? answer_failure(__func__, failure, &this_delivery->message)
		       : HSA_STATUS_SUCCESS;
}

static void end_delivery(const struct delivery *delivery)
{
	deliveries--;
	this_delivery = NULL;
	*last_failure() = delivery->callers_failure;
}

static void deliver(struct sink chosen, hsalite_level level, const struct failure *message)
{
	CLEANUP(end_delivery) const struct delivery delivery = { level, *message, *last_failure() };

	this_delivery = &delivery;
	deliveries++;
	chosen.write(delivery.message.message, chosen.data);
}

void log_failure(hsalite_level level, const struct failure *failure)
{
	lock_acquire(&sink_lock);
	struct sink chosen = sink;

	lock_release(&sink_lock);

	FILE *file = level == HSALITE_LEVEL_INFO ? file_for_steps : NULL;

	if (!chosen.write)
		fprintf(file ? file : stderr, "hsalite: %s\n", failure->message);
	else if (!this_delivery)
		deliver(chosen, level, failure);
}

void log_message(hsalite_level level, const char *format, ...)
{
	struct failure message;
	va_list arguments;

	va_start(arguments, format);
	failure_set_list(&message, HSA_STATUS_SUCCESS, format, arguments);
	va_end(arguments);
	log_failure(level, &message);
}

void log_stamped(hsalite_level level, const char *format, ...)
{
	char text[MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	log_message(level, "[%9.3f ms, thread %d] %s",
		    (double)(system_timestamp() - origin) / NS_PER_MS, gettid(), text);
}

/* A call is logged before it is made, so that the last line names one that hangs. */
static void log_ioctl(const char *name, int error)
{
	if (error)
		log_step("the driver refused %s (%s)", name, strerror(error));
	else if (settings.log_level >= LOG_IOCTLS)
		log_stamped(HSALITE_LEVEL_DEBUG, "ioctl %s", name);
}

void log_start(void)
{
	file_for_steps = NULL;
	if (!origin)
		origin = system_timestamp();
	kfd_observe_ioctls(settings.log_level ? log_ioctl : NULL);
	log_step("hsalite %s starts in process %d", HSALITE_VERSION, getpid());
}

/* ROCr has a bit for packets, one for copies and one for the rest. Our steps cover all three. */
hsa_status_t hsa_amd_enable_logging(uint8_t *flags, void *file)
{
	enum log_level off = LOG_OFF;
	uint64_t bits;

	REQUIRE_INIT();
	REQUIRE_POINTER(flags);
	memcpy(&bits, flags, sizeof(bits));
	file_for_steps = file;
	if (bits)
		atomic_compare_exchange_strong(&settings.log_level, &off, LOG_STEPS);
	return HSA_STATUS_SUCCESS;
}
