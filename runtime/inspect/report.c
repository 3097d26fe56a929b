/* Chooses the best evidence that there is of who caused a failure. */
#include "runtime/inspect/report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "runtime/base/api.h"

void report_add(char *message, const char *format, ...)
{
	size_t length = strlen(message);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message + length, MESSAGE_SIZE - length, format, arguments);
	va_end(arguments);
}

void report_culprit(char *message, struct queue *queue, enum culprit culprit)
{
	if (culprit == CULPRIT_WAVE) {
		if (!report_stopped_wave(message, queue))
			report_kernels(message, queue, PACKETS_RUNNING);
		return;
	}
	report_add(message, ". It is the packet at index %" PRIu64 ", or one soon after it",
		   hsa_queue_load_read_index_scacquire(&queue->abi->hsa_queue));
	if (culprit == CULPRIT_DISPATCH)
		report_kernels(message, queue, PACKETS_WAITING);
}

static bool report_running(char *message, struct queue *queue)
{
	return report_kernels(message, queue, PACKETS_RUNNING);
}

static bool report_last_started(char *message, struct queue *queue)
{
	return report_kernels(message, queue, PACKETS_LAST_STARTED);
}

/* A queue that had failed before is left out: its waves stopped for another reason. */
static bool ask_each_queue(char *message, const struct agent *gpu,
			   bool (*report)(char *message, struct queue *queue))
{
	bool has_answer = false;

	for (struct watch *watch = service_watches(); watch; watch = watch->next) {
		struct queue *queue = CONTAINER_OF(watch, struct queue, watch);

		if (watch->check != queue_serve || queue->gpu != gpu || signal_load(queue->failure))
			continue;
		pthread_mutex_lock(&queue->lock);
		has_answer |= report(message, queue);
		pthread_mutex_unlock(&queue->lock);
	}
	return has_answer;
}

/* A store is not waited for, so its wave, and even its kernel, may have ended by now. */
void report_suspects(char *message, const struct agent *gpu)
{
	if (!ask_each_queue(message, gpu, report_stopped_wave) &&
	    !ask_each_queue(message, gpu, report_running))
		ask_each_queue(message, gpu, report_last_started);
}
