/*
 * A doorbell is a plain store, which cannot be intercepted, so one thread polls them all and gives
 * each queue's packet processor a turn. It spins just after work, when more is likely, and then
 * sleeps for longer and longer. Most ioctls, and the shader cores, wake it at once.
 */
#include "gpu/scheduler.h"

#include "driver/events.h"
#include "driver/memory.h"
#include "gpu/aql.h"
#include "gpu/sdma.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

#define SPIN (50 * MICROSECOND)
#define SHORTEST_SLEEP (20 * MICROSECOND)
#define SHORTEST_SLEEP_BESIDE_WAVES (500 * MICROSECOND) /* each look takes one of their cores */
#define LONGEST_SLEEP (4 * MILLISECOND)

struct scheduler {
	atomic_uint wakeups;
	atomic_bool asleep;
	uint64_t time; /* that the thread has seen pass; it stands still under a debugger */
};

void scheduler_wake(void)
{
	struct scheduler *scheduler = process->scheduler;

	if (!scheduler)
		return;
	scheduler->wakeups++;
	if (scheduler->asleep)
		wake_sleepers(&scheduler->wakeups);
}

uint64_t doorbell_take(struct queue *queue)
{
	uint64_t value = register_take(&queue->device->doorbells, queue->doorbell_id);

	if (value != UNWRITTEN)
		queue->unrung_since = 0;
	return value;
}

bool patience_is_over(uint64_t *since)
{
	if (!*since)
		*since = process->scheduler->time;
	return process->scheduler->time - *since > run_machine()->patience_ms * MILLISECOND;
}

void doorbell_miss(struct queue *queue, const char *unit, uint64_t position)
{
	if (!patience_is_over(&queue->unrung_since))
		return;
	for (unsigned id = 0; id < DOORBELLS; id++)
		if (!queue_with_doorbell(queue->device, id) &&
		    register_take(&queue->device->doorbells, id) != UNWRITTEN)
			uphold_rule(RULE_DOORBELL,
				    "queue %u waits at %s %" PRIu64
				    " for doorbell %u, but doorbell %u "
				    "was rung",
				    queue->id, unit, position, queue->doorbell_id, id);
	uphold_rule(RULE_DOORBELL,
		    "queue %u has waited %u ms for a doorbell that covers %s %" PRIu64, queue->id,
		    run_machine()->patience_ms, unit, position);
}

static enum turn give_turns(bool *must_poll)
{
	enum turn best = TURN_IDLE;

	for (unsigned id = 0; id < process->queue_slots; id++) {
		struct queue *queue = process->queues[id];
		enum turn turn;

		if (!queue)
			continue;
		*must_poll = true;
		if (!queue_is_active(queue) || queue->stalled)
			continue;
		turn = queue->aql ? aql_turn(queue) : sdma_turn(queue);
		if (turn > best)
			best = turn;
	}
	if (interrupts_handle())
		best = TURN_WORKED;
	*must_poll |= process->pending != NULL;
	return best;
}

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
	return value < least ? least : value > most ? most : value;
}

static void *schedule(void *argument)
{
	struct scheduler *scheduler = argument;
	uint64_t last_work = now(), last_turn = last_work, longest_sleep = LONGEST_SLEEP;

	pthread_setname_np(pthread_self(), "sim-scheduler");
	/* A runtime spins while its packet waits to be seen, and would be timed for that. */
	if (run_machine()->skip_kernels) {
		longest_sleep = SHORTEST_SLEEP;
		prctl(PR_SET_TIMERSLACK, 1UL);
	}
	for (;;) {
		bool must_poll = false;
		unsigned wakeups;
		enum turn turn;
		uint64_t time, shortest_sleep;

		/* A mutex is not fair, and this thread would always win it. */
		while (driver_lock_is_wanted())
			give_way();
		driver_lock();
		wakeups = scheduler->wakeups;
		turn = give_turns(&must_poll);
		driver_unlock();

		time = now();
		scheduler->time += clamp(time - last_turn, 1, 2 * LONGEST_SLEEP);
		last_turn = time;
		if (turn == TURN_WORKED)
			last_work = time;
		if (turn == TURN_WORKED || (turn == TURN_IDLE && time - last_work < SPIN))
			continue;
		shortest_sleep = turn == TURN_WAVES_RUN && isa_has_every_core()
					 ? SHORTEST_SLEEP_BESIDE_WAVES
					 : SHORTEST_SLEEP;
		scheduler->asleep = true;
		sleep_on(&scheduler->wakeups, wakeups,
			 must_poll ? clamp((time - last_work) / 8, shortest_sleep, longest_sleep)
				   : FOREVER);
		scheduler->asleep = false;
	}
	return NULL;
}

bool scheduler_start(void)
{
	struct scheduler *scheduler;
	sigset_t all, before;
	pthread_t thread;
	int error;

	if (process->scheduler)
		return true;
	scheduler = must(calloc(1, sizeof(*scheduler)));
	scheduler->time = 1;
	/* The program's signal handlers must not run on a thread that it does not know of. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, NULL, schedule, scheduler);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error) {
		free(scheduler);
		return false;
	}
	pthread_detach(thread);
	process->scheduler = scheduler;
	return true;
}
