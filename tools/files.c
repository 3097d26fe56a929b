/* Reads and writes whole files, pipes included. */
#include "tools/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/report.h"

#define FIRST_CAPACITY 65536

const struct size_limit stream_limit = {
	(size_t)1 << 30, "which is the limit for a pipe or a device. Save it to a file first"
};

_Noreturn static void cannot(const char *verb, const char *path, int error)
{
	quit(EXIT_FAILED, "cannot %s %s: %s%s", verb, escape(path).text, strerror(error),
	     error == ENOENT || error == EISDIR ? ". Check the path"
	     : error == EMFILE			? ". Raise `ulimit -n`"
						: "");
}

static void check_size(const char *path, size_t size, struct size_limit limit)
{
	if (size > limit.size)
		quit(EXIT_FAILED, "cannot read %s: it has more than %s, %s", escape(path).text,
		     size_text(limit.size).text, limit.words);
}

static uint8_t *make_room(const char *path, uint8_t *data, size_t capacity)
{
	uint8_t *larger = realloc(data, capacity);

	if (!larger)
		quit(EXIT_FAILED, "cannot read %s: there is no memory for %s, as %s",
		     escape(path).text, size_text(capacity).text, explain_memory_limit());
	return larger;
}

static struct bytes read_to_end(int fd, const char *path, size_t expected, struct size_limit limit)
{
	size_t capacity = expected + FIRST_CAPACITY;
	struct bytes bytes = { .data = make_room(path, NULL, capacity) };
	ssize_t length;

	while ((length = read(fd, bytes.data + bytes.size, capacity - bytes.size)) != 0) {
		if (length < 0)
			cannot("read", path, errno);
		bytes.size += (size_t)length;
		check_size(path, bytes.size, limit);
		if (bytes.size == capacity) {
			/* One byte beyond the limit is enough to show that it is exceeded. */
			capacity = capacity > limit.size / 2 ? limit.size + 1 : 2 * capacity;
			bytes.data = make_room(path, bytes.data, capacity);
		}
	}
	return bytes;
}

/* The command reads one file of code at a time. */
static struct {
	uintptr_t start;
	size_t size;
	char *complaint;
} watched;

/* Linux raises this for a mapped page that is no longer in its file. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
	(void)context;
	if ((uintptr_t)info->si_addr - watched.start >= watched.size) {
		signal(number, SIG_DFL);
		raise(number);
		return;
	}
	TEMP_FAILURE_RETRY(write(STDERR_FILENO, watched.complaint, strlen(watched.complaint)));
	_exit(EXIT_FAILURE);
}

static void watch_for_truncation(const char *path, struct bytes view)
{
	struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };

	free(watched.complaint);
	watched.complaint =
		new_text("hsalite: cannot read %s: it has been cut short meanwhile. Try "
			 "again when nothing writes to it\n",
			 escape(path).text);
	watched.start = (uintptr_t)view.data;
	watched.size = view.size;
	sigaction(SIGBUS, &action, NULL);
}

static struct bytes get_whole_file(const char *path, struct size_limit limit, bool may_map)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat file;

	if (fd < 0 || fstat(fd, &file) != 0)
		cannot("open", path, errno);
	if (!S_ISREG(file.st_mode) && limit.size > stream_limit.size)
		limit = stream_limit;
	check_size(path, (size_t)file.st_size, limit);

	void *mapping = may_map && S_ISREG(file.st_mode)
				? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
				: MAP_FAILED;
	struct bytes bytes = mapping == MAP_FAILED
				     ? read_to_end(fd, path, (size_t)file.st_size, limit)
				     : (struct bytes){ mapping, (size_t)file.st_size, true };

	close(fd);
	return bytes;
}

struct bytes read_whole_file(const char *path, struct size_limit limit)
{
	return get_whole_file(path, limit, false);
}

struct bytes view_whole_file(const char *path, struct size_limit limit)
{
	struct bytes view = get_whole_file(path, limit, true);

	if (view.is_mapped)
		watch_for_truncation(path, view);
	return view;
}

void close_view(struct bytes view)
{
	if (view.is_mapped)
		munmap(view.data, view.size);
	else
		free(view.data);
}

/* The old contents are cut off last, so that rewriting a file needs no new room on a full disk. */
void write_whole_file(const char *path, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	struct stat file;

	if (fd < 0 || fstat(fd, &file) != 0)
		cannot("write", path, errno);
	for (size_t done = 0; done < size;) {
		ssize_t length = write(fd, (const char *)data + done, size - done);

		if (length < 0)
			cannot("write", path, errno);
		done += (size_t)length;
	}
	if ((S_ISREG(file.st_mode) && ftruncate(fd, (off_t)size) != 0) || close(fd) != 0)
		cannot("write", path, errno);
}
