/* Each thread's last error, and the sink for what the library prints. */
#include "runtime/base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

struct sink {
	void (*write)(const char *message, void *data);
	void *data;
};

static _Thread_local char last_error[MESSAGE_SIZE];
static struct sink sink;
static pthread_mutex_t sink_lock = PTHREAD_MUTEX_INITIALIZER;

void set_last_error(const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	memcpy(last_error, message, strlen(message) + 1);
}

const char *hsalite_last_error(void)
{
	return last_error;
}

hsa_status_t fail_to_load(const char *file, const struct loader_error *error)
{
	static const hsa_status_t statuses[] = {
		[LOADER_INVALID_OBJECT] = HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
		[LOADER_INVALID_TARGET] = HSA_STATUS_ERROR_INVALID_ISA_NAME,
		[LOADER_WRONG_GPU] = HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
		[LOADER_DUPLICATE_SYMBOL] = HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED,
		[LOADER_UNDEFINED_SYMBOL] = HSA_STATUS_ERROR_VARIABLE_UNDEFINED,
		[LOADER_OUT_OF_MEMORY] = HSA_STATUS_ERROR_OUT_OF_RESOURCES,
	};

	return fail(statuses[error->reason], "cannot load %s: %s", file, error->message);
}

void hsalite_set_message_sink(void (*write)(const char *message, void *data), void *data)
{
	pthread_mutex_lock(&sink_lock);
	sink = (struct sink){ write, data };
	pthread_mutex_unlock(&sink_lock);
}

static _Thread_local bool is_sinking;
static atomic_uint sinking_threads; /* quicker to read, for every call of the API */

bool is_in_sink(void)
{
	return atomic_load_explicit(&sinking_threads, memory_order_relaxed) && is_sinking;
}

/* The calls that the sink is refused must not replace the error that our caller is leaving. */
static void call_sink(struct sink chosen, const char *message)
{
	char error[MESSAGE_SIZE];

	memcpy(error, last_error, sizeof(error));
	is_sinking = true;
	sinking_threads++;
	chosen.write(message, chosen.data);
	sinking_threads--;
	is_sinking = false;
	memcpy(last_error, error, sizeof(error));
}

void log_warning(const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);

	pthread_mutex_lock(&sink_lock);
	struct sink chosen = sink;

	pthread_mutex_unlock(&sink_lock);
	if (!chosen.write)
		fprintf(stderr, "hsalite: %s\n", message);
	else if (!is_sinking)
		call_sink(chosen, message);
}
