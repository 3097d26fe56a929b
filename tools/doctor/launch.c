/*
 * The doctor's last test: kernels on each GPU. They are the runtime's own for filling and copying,
 * so no compiler is needed. Each GPU gets a process of its own, which can hang or die.
 */
#include <hsalite/launch.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/doctor/doctor.h"

#define WORDS 4096
#define PATTERN 0x600dcafe
#define POLL_MICROSECONDS 2000
#define TIME_TO_DIE_NS 2000000000

/* The child prints each step before it takes it, so its last line says where it is. */
static void announce(const char *line)
{
	puts(line);
	fflush(stdout);
}

/* A child that fails ends with these two lines. The second may be empty. */
static void announce_failure(const char *problem, const char *remedy)
{
	announce(problem);
	announce(remedy);
}

static bool succeeds(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS) {
		hsalite_failure failure = library_failure();

		announce_failure(failure.problem, failure.remedy);
	}
	return status == HSA_STATUS_SUCCESS;
}

static bool fill_and_copy(hsalite_gpu *gpu)
{
	static uint32_t result[WORDS];
	void *first, *second;

	announce("allocating VRAM");
	if (!succeeds(hsalite_allocate(gpu, HSALITE_MEMORY_DEVICE, sizeof(result), &first)) ||
	    !succeeds(hsalite_allocate(gpu, HSALITE_MEMORY_DEVICE, sizeof(result), &second)))
		return false;
	announce("running the fill kernel");
	if (!succeeds(hsa_amd_memory_fill(first, PATTERN, WORDS)))
		return false;
	announce("running the copy kernel");
	if (!succeeds(hsa_memory_copy(second, first, sizeof(result))))
		return false;
	announce("reading the result");
	if (!succeeds(hsa_memory_copy(result, second, sizeof(result))))
		return false;
	for (size_t i = 0; i < WORDS; i++)
		if (result[i] != PATTERN) {
			announce_failure("the kernels ran, and their result is wrong", "");
			return false;
		}
	announce("closing the GPU");
	return true;
}

int try_launch(uint32_t index)
{
	hsalite_gpu *gpu;

	announce("opening the GPU");

	bool works = succeeds(hsalite_gpu_open(index, &gpu)) && fill_and_copy(gpu);

	hsalite_gpu_close(gpu);
	return works ? EXIT_DONE : EXIT_FAILED;
}

static pid_t start_child(size_t index, int steps_fd, int log_fd)
{
	char *option = new_text("--launch=%zu", index);
	const char *const words[] = { "hsalite", "doctor", option, NULL };
	posix_spawn_file_actions_t actions;
	pid_t child;

	signal(SIGCHLD, SIG_DFL); /* were it ignored, the status would be thrown away */
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, steps_fd, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, log_fd, STDERR_FILENO);

	int error = posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char **)words, environ);

	if (error)
		quit(EXIT_FAILED, "cannot start a process for the launch: %s", strerror(error));
	posix_spawn_file_actions_destroy(&actions);
	free(option);
	return child;
}

/* Never blocks: a process that is stuck in the driver does not even die when it is killed. */
static bool ends_within(pid_t child, uint64_t timeout_ns, int *status)
{
	for (uint64_t start = now_ns(); now_ns() - start < timeout_ns; usleep(POLL_MICROSECONDS))
		if (waitpid(child, status, WNOHANG) == child)
			return true;
	return false;
}

/* Cuts the last line off the text. */
static const char *take_last_line(char *text)
{
	size_t length = strlen(text);

	if (length && text[length - 1] == '\n')
		text[length - 1] = '\0';

	char *end_of_previous = strrchr(text, '\n');

	if (!end_of_previous)
		return length ? text : "starting";
	*end_of_previous = '\0';
	return end_of_previous + 1;
}

struct attempt {
	bool is_in_time;
	int status;
	char steps[4096];
};

static struct attempt attempt_launch(size_t index, uint64_t timeout_ns, int log_fd)
{
	int steps_fd = memfd_create("steps", MFD_CLOEXEC);
	struct attempt attempt = { 0 };

	dprintf(log_fd, "The runtime's log for GPU %zu:\n", index);

	pid_t child = start_child(index, steps_fd, log_fd);

	attempt.is_in_time = ends_within(child, timeout_ns, &attempt.status);
	if (!attempt.is_in_time) {
		kill(child, SIGKILL);
		ends_within(child, TIME_TO_DIE_NS, &attempt.status);
	}
	if (pread(steps_fd, attempt.steps, sizeof(attempt.steps) - 1, 0) > 0)
		dprintf(log_fd, "The steps on GPU %zu:\n%s", index, attempt.steps);
	close(steps_fd);
	return attempt;
}

void log_failed_start(uint64_t timeout_ns, int log_fd)
{
	attempt_launch(0, timeout_ns, log_fd);
}

bool examine_launch(size_t index, uint64_t timeout_ns, int log_fd)
{
	struct attempt attempt = attempt_launch(index, timeout_ns, log_fd);
	const char *last = take_last_line(attempt.steps);
	int status = attempt.status;

	if (!attempt.is_in_time)
		find(PROBLEM, "launch",
		     "GPU %zu was still %s after %g s\nLook for a hang or a reset with `sudo dmesg | "
		     "grep amdgpu`, or raise --timeout",
		     index, last, (double)timeout_ns / 1e9);
	else if (WIFSIGNALED(status))
		find(PROBLEM, "launch",
		     "the test of GPU %zu died (%s) while %s\nSee its messages with `hsalite doctor "
		     "--launch %zu`",
		     index, strsignal(WTERMSIG(status)), last, index);
	else if (status != 0)
		find(PROBLEM, "launch", "GPU %zu cannot run kernels: %s\n%s", index,
		     take_last_line(attempt.steps), last);
	else
		find(FINE, "launch", "GPU %zu has run two kernels, and their result is right",
		     index);
	return attempt.is_in_time && status == 0;
}
