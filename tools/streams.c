/* Guards the standard descriptors, and writes with a deadline. */
#include "tools/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include "tools/command.h"

#define NS_PER_SECOND 1000000000
#define LAST_WORDS_NS 500000000

uint64_t deadline_in(uint64_t timeout_ns)
{
	uint64_t now = now_ns();

	return timeout_ns > NO_DEADLINE - now ? NO_DEADLINE : now + timeout_ns;
}

/* /dev/null would not do: it swallows output, and /dev/stdin would open as an empty file. */
static int open_placeholder(void)
{
	return open("/", O_PATH | O_CLOEXEC);
}

void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open_placeholder();
}

void finish_standard_output(void)
{
	if (fflush(stdout) != 0)
		quit(EXIT_FAILED, "cannot write to standard output: %s",
		     explain_write_error(errno));
	if (ferror(stdout))
		quit(EXIT_FAILED, "some of what went to standard output could not be written");
}

/* Returns 0 once the descriptor has room, or else ETIMEDOUT or EINTR. */
static int await_room(int fd, uint64_t deadline)
{
	uint64_t now = now_ns(), left = deadline > now ? deadline - now : 0;
	struct timespec timeout = { (time_t)(left / NS_PER_SECOND), (long)(left % NS_PER_SECOND) };
	int ready = ppoll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1,
			  deadline == NO_DEADLINE ? NULL : &timeout, NULL);

	return ready > 0 ? 0 : ready == 0 ? ETIMEDOUT : errno;
}

void give_up_stalled_messages(void)
{
	if (await_room(STDERR_FILENO, deadline_in(LAST_WORDS_NS)) != ETIMEDOUT)
		return;

	int placeholder = open_placeholder();

	if (placeholder >= 0) {
		dup2(placeholder, STDERR_FILENO);
		close(placeholder);
	}
}

long write_some(int fd, const void *data, size_t size, uint64_t deadline)
{
	/* A pipe that has room promises no more than this. */
	if (deadline != NO_DEADLINE && size > PIPE_BUF)
		size = PIPE_BUF;
	for (bool must_wait = deadline != NO_DEADLINE;; must_wait = true) {
		errno = must_wait ? await_room(fd, deadline) : 0;

		long length = errno ? -1 : write(fd, data, size);

		if (length >= 0 || errno != EAGAIN)
			return length;
	}
}
