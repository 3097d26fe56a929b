/*
 * HSALITE_TRACE: writes a timeline in Chrome's trace format, and collects the times that GPUs leave
 * in completion signals. The file is valid JSON after every event, so it survives an abort.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/queue.h>
#include <unistd.h>

#include "runtime/agent/gpu_clock.h"
#include "runtime/base/activity.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/base/registry.h"
#include "runtime/signal/signal.h"

#define CLOSING "\n]\n"
#define FIRST_GPU_TRACK (1 << 22) /* beyond every thread id (Linux, PID_MAX_LIMIT) */
#define MAX_GPU_TRACKS 256
#define LOOKS_PER_EVENT 16

/* Work that a GPU has been given. */
struct followed {
	struct range signal;
	TAILQ_ENTRY(followed) by_age;
	struct activity activity;
	uint64_t stale_end_tick;
	int track_id;
};

static struct lock lock = LOCK_INIT(LOCK_TIMELINE);
static int file = -1; /* stays open, so that a second hsa_init adds to it */
static bool has_events, can_seek;
static TAILQ_HEAD(, followed) followed = TAILQ_HEAD_INITIALIZER(followed);
static struct registry by_signal = REGISTRY_INIT;
static size_t followed_count, saved_looks;
static const void *gpu_tracks[MAX_GPU_TRACKS];

struct json_string {
	char text[2 * sizeof(struct escaped) + 2];
};

static struct json_string quote(const char *text)
{
	struct json_string result = { "\"" };
	char *out = result.text + 1;

	for (size_t i = 0; text[i] && i < sizeof(struct escaped) - 1; i++) {
		if (text[i] == '"' || text[i] == '\\')
			*out++ = '\\';
		*out++ = text[i];
	}
	*out = '"';
	return result;
}

/* Each event overwrites the closing bracket. A pipe gets none, which the format allows. */
static void write_event(int track, const char *members)
{
	if (file < 0)
		return;
	if (dprintf(file, "%s\n{\"pid\":%d,\"tid\":%d,%s}%s", has_events ? "," : "[", getpid(),
		    track, members, can_seek ? CLOSING : "") < 0) {
		log_warning(
			"the timeline ends early: cannot write to the file of HSALITE_TRACE: %s",
			strerror(errno));
		close(file);
		file = -1;
	} else if (can_seek) {
		lseek(file, -(off_t)strlen(CLOSING), SEEK_CUR);
	}
	has_events = true;
}

static void write_name(int track, const char *of_what, const char *name)
{
	char members[sizeof(struct json_string) + 64];

	snprintf(members, sizeof(members), "\"ph\":\"M\",\"name\":\"%s\",\"args\":{\"name\":%s}",
		 of_what, quote(name).text);
	write_event(track, members);
}

/* The format counts microseconds. Printing a double would follow the program's locale. */
static void write_span(int track, const struct activity *activity, uint64_t start, uint64_t end)
{
	char members[2 * sizeof(struct json_string) + 192];

	snprintf(members, sizeof(members),
		 "\"ph\":\"X\",\"cat\":\"%s\",\"name\":%s,\"ts\":%lu.%03lu,\"dur\":%lu.%03lu,"
		 "\"args\":{\"detail\":%s}",
		 activity->kind, quote(activity->name.text).text, start / 1000, start % 1000,
		 (end - start) / 1000, (end - start) % 1000, quote(activity->detail).text);
	write_event(track, members);
}

static int find_gpu_track(const struct gpu_work *work)
{
	char name[128];
	int i = 0;

	while (i < MAX_GPU_TRACKS - 1 && gpu_tracks[i] && gpu_tracks[i] != work->queue)
		i++;
	if (!gpu_tracks[i]) {
		gpu_tracks[i] = work->queue;
		snprintf(name, sizeof(name), "%s, %s", work->gpu->label, work->queue_name);
		write_name(FIRST_GPU_TRACK + i, "thread_name", name);
	}
	return FIRST_GPU_TRACK + i;
}

/* Writes nothing unless the GPU has left a new time. */
static void write_gpu_span(const struct followed *work)
{
	uint64_t start = *work->activity.gpu_work.start_tick,
		 end = *work->activity.gpu_work.end_tick;

	if (end != work->stale_end_tick && start <= end &&
	    gpu_clock_convert(work->activity.gpu_work.gpu, &start, &end) == HSA_STATUS_SUCCESS)
		write_span(work->track_id, &work->activity, start, end);
}

static void stop_following(struct followed *work)
{
	write_gpu_span(work);
	TAILQ_REMOVE(&followed, work, by_age);
	followed_count--;
	registry_remove(&by_signal, &work->signal);
	signal_release(work->activity.gpu_work.completion);
	free(work);
}

static bool is_finished(const struct followed *work)
{
	return signal_load(work->activity.gpu_work.completion) < 1;
}

/*
 * Work mostly finishes in order. The rest is found by a look at all of it, which the events have to
 * save up for, so that an event costs the same however much is in flight.
 */
static void collect_finished(void)
{
	saved_looks += LOOKS_PER_EVENT;

	bool looks_at_all = saved_looks >= followed_count;

	if (looks_at_all)
		saved_looks = 0;
	for (struct followed *work = TAILQ_FIRST(&followed), *next; work; work = next) {
		next = TAILQ_NEXT(work, by_age);
		if (is_finished(work))
			stop_following(work);
		else if (!looks_at_all)
			break;
	}
}

/* A signal that counts several jobs holds the times of any one of them, so it is not followed. */
static void follow_work(const struct activity *activity)
{
	const struct gpu_work *work = &activity->gpu_work;

	if (!work->completion || signal_load(work->completion) != 1)
		return;

	/* Work is over if its signal is being used for the next. */
	struct followed *earlier = registry_find(&by_signal, (uintptr_t)work->completion);

	if (earlier)
		stop_following(earlier);

	struct followed *entry = malloc(sizeof(*entry));

	if (!entry || !registry_add(&by_signal, &entry->signal, work->completion, 1)) {
		free(entry);
		return;
	}
	entry->activity = *activity;
	entry->stale_end_tick = *work->end_tick;
	entry->track_id = find_gpu_track(work);
	signal_retain(work->completion);
	TAILQ_INSERT_TAIL(&followed, entry, by_age);
	followed_count++;
}

static void timeline_add(const struct activity *activity)
{
	if (!settings.trace_file)
		return;

	uint64_t end = system_timestamp();

	lock_acquire(&lock);
	collect_finished();
	write_span(gettid(), activity, activity->start, end);
	follow_work(activity);
	lock_release(&lock);
}

/* Child processes inherit the variable. One that finds the file in use writes beside it. */
static int open_unshared(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
	char own_path[PATH_MAX];

	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
		return fd;
	close(fd);
	snprintf(own_path, sizeof(own_path), "%s.%d", path, getpid());
	return open(own_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
}

static void timeline_start(void)
{
	if (!settings.trace_file || has_events)
		return;
	file = kfd_keep_descriptor(open_unshared(settings.trace_file));
	if (file < 0) {
		log_warning("ignoring HSALITE_TRACE=%s: %s\nName a file that you can write",
			    escape(settings.trace_file).text, strerror(errno));
		settings.trace_file = NULL;
		return;
	}
	can_seek = ftruncate(file, 0) == 0;
	write_name(getpid(), "process_name", escape(program_invocation_short_name).text);
}

/* Work may have finished whatever its signal says, since the program can set that back to 1. */
static void timeline_stop(void)
{
	lock_acquire(&lock);
	for (struct followed *work = TAILQ_FIRST(&followed), *next; work; work = next) {
		next = TAILQ_NEXT(work, by_age);
		stop_following(work);
	}
	memset(gpu_tracks, 0, sizeof(gpu_tracks));
	lock_release(&lock);
}

/* Most programs never call hsa_shut_down. */
__attribute__((destructor)) static void collect_at_exit(void)
{
	if (runtime_is_open())
		timeline_stop();
}

SUBSCRIBE(.runtime_starting = timeline_start, .runtime_stopping = timeline_stop,
	  .activity_reported = timeline_add, .aborting = timeline_stop)
