/* A child's output goes to files in memory, which unlike pipes never fill up. */
#include "support/command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/environment.h"

static int capture(posix_spawn_file_actions_t *actions, int stream)
{
	int fd = memfd_create("output", MFD_CLOEXEC);

	assert_true(fd >= 0);
	assert_int_equal(posix_spawn_file_actions_adddup2(actions, fd, stream), 0);
	return fd;
}

static char *collect(int fd)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	struct file file = read_file(path);

	close(fd);
	return file.bytes;
}

struct command_result run_command(const char *const argv[])
{
	posix_spawn_file_actions_t actions;
	pid_t child;
	int status;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	int out = capture(&actions, STDOUT_FILENO);
	int err = capture(&actions, STDERR_FILENO);
	int error = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	if (error)
		fail_test("cannot run %s: %s", argv[0], strerror(error));
	while (waitpid(child, &status, 0) < 0)
		assert_int_equal(errno, EINTR);
	return (struct command_result){
		.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
		.out = collect(out),
		.err = collect(err),
	};
}

void command_result_free(struct command_result *result)
{
	free(result->out);
	free(result->err);
}

/* The texts bypass cmocka, which cuts a message at 1 KiB. */
void assert_exit_status(const struct command_result *result, int status)
{
	if (result->status == status)
		return;
	fprintf(stderr, "%s%s", result->out, result->err);
	fail_test("the exit status is %d, not %d", result->status, status);
}

void assert_contains(const char *text, const char *part)
{
	if (strstr(text, part))
		return;
	fputs(text, stderr);
	fail_test("the text above lacks \"%s\"", part);
}
