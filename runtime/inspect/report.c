/* Chooses the best evidence that there is of who caused a failure. */
#include "runtime/inspect/report.h"

#include "runtime/agent/trap_handler.h"
#include "runtime/base/events.h"
#include "runtime/inspect/dump.h"

static bool report_running(struct failure *failure, struct queue *queue)
{
	return report_kernels(failure, queue, PACKETS_RUNNING);
}

static bool report_last_started(struct failure *failure, struct queue *queue)
{
	return report_kernels(failure, queue, PACKETS_LAST_STARTED);
}

/* A queue that had failed before is left out: its waves stopped for another reason. */
static bool ask_each_queue(struct failure *failure, const struct agent *gpu,
			   bool (*report)(struct failure *failure, struct queue *queue))
{
	bool has_answer = false;

	FOR_EACH_QUEUE(queue) {
		if (queue->gpu != gpu || queue_has_failed(queue))
			continue;
		lock_acquire(&queue->lock);
		has_answer |= report(failure, queue);
		lock_release(&queue->lock);
	}
	return has_answer;
}

/*
 * A memory fault names no queue, and has taken them all off the GPU. A store is not waited for, so
 * its wave, and even its kernel, may have ended by now.
 */
static void report_suspects(struct failure *failure, const struct agent *gpu)
{
	if (!ask_each_queue(failure, gpu, report_stopped_wave) &&
	    !ask_each_queue(failure, gpu, report_running))
		ask_each_queue(failure, gpu, report_last_started);
}

static void explain_failure(struct failure *failure, const struct agent *gpu, struct queue *queue)
{
	switch (failure->facts.cause) {
	case HSALITE_CAUSE_WAVE:
		if (!report_stopped_wave(failure, queue))
			report_running(failure, queue);
		if (queue->stays_on_gpu && !trap_handler_holds_waves(gpu))
			failure_add(
				failure,
				". Its waves were not read, since outside debug mode that can reset this GPU");
		break;
	case HSALITE_CAUSE_DISPATCH:
		report_kernels(failure, queue, PACKETS_WAITING);
		break;
	case HSALITE_CAUSE_MEMORY_FAULT:
		report_page(failure);
		report_suspects(failure, gpu);
		break;
	case HSALITE_CAUSE_CORRUPT_MEMORY:
		report_suspects(failure, gpu);
		break;
	default:
		break;
	}
	dump_after_failure(failure, gpu, queue);
}

SUBSCRIBE(.gpu_failed = explain_failure)
