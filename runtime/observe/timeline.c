/* Writes the timeline's file, and collects the times that GPUs leave in completion signals. */
#include "runtime/observe/timeline.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/queue/profiling.h"

#define CLOSING "\n]\n"
#define FIRST_GPU_TRACK (1 << 22) /* beyond every thread id (Linux, PID_MAX_LIMIT) */
#define MAX_GPU_TRACKS 256

/* Work that a GPU has been given. */
struct followed {
	struct followed *next;
	struct activity activity;
	struct gpu_track track;
	struct signal *completion;
	uint64_t stale_end_tick;
	int track_id;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int file = -1; /* stays open, so that a second hsa_init adds to it */
static bool has_events, can_seek;
static struct followed *followed;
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

static int find_gpu_track(const struct gpu_track *track)
{
	char name[128];
	int i = 0;

	while (i < MAX_GPU_TRACKS - 1 && gpu_tracks[i] && gpu_tracks[i] != track->queue)
		i++;
	if (!gpu_tracks[i]) {
		gpu_tracks[i] = track->queue;
		snprintf(name, sizeof(name), "%s, %s", track->gpu->label, track->name);
		write_name(FIRST_GPU_TRACK + i, "thread_name", name);
	}
	return FIRST_GPU_TRACK + i;
}

static void write_gpu_span(const struct followed *work)
{
	uint64_t start = *work->track.start_tick, end = *work->track.end_tick;

	if (end != work->stale_end_tick && start <= end &&
	    profiling_convert(work->track.gpu, &start, &end) == HSA_STATUS_SUCCESS)
		write_span(work->track_id, &work->activity, start, end);
}

/* Work is over if its signal says so, or is being used for the next. */
static void collect(const struct signal *reused, bool drops_the_rest)
{
	for (struct followed **link = &followed, *work; (work = *link);) {
		bool is_over = work->completion == reused || signal_load(work->completion) < 1;

		if (is_over)
			write_gpu_span(work);
		if (!is_over && !drops_the_rest) {
			link = &work->next;
			continue;
		}
		*link = work->next;
		signal_release(work->completion);
		free(work);
	}
}

void timeline_add(const struct activity *activity, uint64_t start)
{
	uint64_t end = system_timestamp();

	log_step("%s %s: %s", activity->kind, activity->name.text, activity->detail);
	pthread_mutex_lock(&lock);
	collect(NULL, false);
	write_span(gettid(), activity, start, end);
	pthread_mutex_unlock(&lock);
}

/* A signal that counts several jobs holds the times of any one of them, so it is not followed. */
void timeline_follow(const struct activity *activity, const struct gpu_track *track,
		     struct signal *completion)
{
	if (!settings.trace_file || signal_load(completion) != 1)
		return;

	struct followed *work = malloc(sizeof(*work));

	pthread_mutex_lock(&lock);
	collect(completion, false);
	if (work) {
		*work = (struct followed){ followed,   *activity,	 *track,
					   completion, *track->end_tick, find_gpu_track(track) };
		signal_retain(completion);
		followed = work;
	}
	pthread_mutex_unlock(&lock);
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

void timeline_start(void)
{
	if (!settings.trace_file || has_events)
		return;
	file = open_unshared(settings.trace_file);
	if (file < 0) {
		log_warning("ignoring HSALITE_TRACE=%s: %s. Name a file that you can write",
			    escape(settings.trace_file).text, strerror(errno));
		settings.trace_file = NULL;
		return;
	}
	can_seek = ftruncate(file, 0) == 0;
	write_name(getpid(), "process_name", escape(program_invocation_short_name).text);
}

void timeline_stop(void)
{
	pthread_mutex_lock(&lock);
	collect(NULL, true);
	memset(gpu_tracks, 0, sizeof(gpu_tracks));
	pthread_mutex_unlock(&lock);
}

/* Most programs never call hsa_shut_down. */
__attribute__((destructor)) static void collect_at_exit(void)
{
	if (runtime_is_open())
		timeline_stop();
}
