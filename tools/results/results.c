/*
 * A result is written beside its file and then takes that file's name, so that even a crash leaves
 * the file whole. Where the file itself has to stay, it is overwritten, and its old bytes are kept
 * to put back. What goes into a pipe cannot be taken back, so that follows all else that may fail
 * for lack of room.
 */
#include "tools/results/results.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/results/target.h"
#include "tools/streams.h"

#define BYTES_BETWEEN_CHECKS ((size_t)4 << 20) /* for a signal */
#define READER_POLL_US 10000

enum method {
	BY_RENAMING,
	BY_OVERWRITING,
	BY_STREAMING,
};

struct saving {
	struct result result;
	struct target target;
	enum method method;
	int fd;
	size_t written;

	char *neighbour; /* the new file; after an exchange, the old one */
	bool is_renamed;

	off_t start, old_size;
	char *old_bytes; /* those from the start on that the result covers */
	size_t old_length;
};

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Signals */

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
				     SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU };
static struct sigaction old_actions[COUNT_OF(fatal_signals)];
static volatile sig_atomic_t caught;

static void note_signal(int number)
{
	caught = number;
}

/*
 * Without SA_RESTART, so that a signal ends the wait for a pipe. The debugger's handler makes way
 * too, since its prompt could quit in the middle of a file.
 */
static void put_off_signals(void)
{
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		if (sigaction(fatal_signals[i], NULL, &old_actions[i]) == 0 &&
		    old_actions[i].sa_handler != SIG_IGN)
			sigaction(fatal_signals[i],
				  &(struct sigaction){ .sa_handler = note_signal }, NULL);
}

static void resume_signals(void)
{
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		sigaction(fatal_signals[i], &old_actions[i], NULL);

	int number = caught;

	caught = 0;
	if (number)
		raise(number);
}

/* Checks */

_Noreturn static void cannot_write(const char *path, int error)
{
	quit(EXIT_FAILED, "cannot write %s: %s", escape(path).text, explain_write_error(error));
}

static int try_folder(const struct target *target)
{
	char *name;

	put_off_signals();

	int fd = target_make_neighbour(target, &name), error = fd < 0 ? errno : 0;

	if (fd >= 0) {
		close(fd);
		unlink(name);
	}
	free(name);
	resume_signals();
	return error;
}

void result_check_path(const char *path)
{
	struct target target;
	int error = target_find(path, &target);

	if (!error && !target.exists)
		error = try_folder(&target);
	free(target.name);
	if (error)
		cannot_write(path, error);
}

bool result_paths_collide(const char *first, const char *second)
{
	struct target a, b;

	target_find(first, &a);
	target_find(second, &b);

	bool is_one_file = a.exists && b.exists
				   ? S_ISREG(a.file.st_mode) && a.file.st_dev == b.file.st_dev &&
					     a.file.st_ino == b.file.st_ino
				   : !strcmp(a.name, b.name);

	free(a.name);
	free(b.name);
	return is_one_file && (a.shared < 0 || a.shared != b.shared);
}

/* The steps. Each returns an errno, or 0. */

static int write_result(struct saving *saving, uint64_t timeout_ns)
{
	const struct result *result = &saving->result;

	while (saving->written < result->size && !caught) {
		long length =
			write_some(saving->fd, (const char *)result->data + saving->written,
				   smaller(result->size - saving->written, BYTES_BETWEEN_CHECKS),
				   deadline_in(timeout_ns));

		if (length < 0 && errno != EINTR)
			return errno;
		saving->written += length < 0 ? 0 : (size_t)length;
	}
	return caught ? EINTR : 0;
}

/* Some file systems find out that they are full only when they have to store the data. */
static int write_to_disk(struct saving *saving)
{
	int error = write_result(saving, NO_DEADLINE);

	return error || fsync(saving->fd) == 0 || errno == EINVAL ? error : errno;
}

static void drop_neighbour(struct saving *saving)
{
	if (saving->neighbour)
		unlink(saving->neighbour);
	free(saving->neighbour);
	saving->neighbour = NULL;
}

static int choose_method(struct saving *saving)
{
	const struct target *target = &saving->target;
	int error = target_find(saving->result.path, &saving->target);

	saving->method =
		target->exists && !S_ISREG(target->file.st_mode) ? BY_STREAMING : BY_OVERWRITING;
	if (error || saving->method == BY_STREAMING || target->is_descriptor || target->shared >= 0)
		return error;
	saving->fd = target_make_neighbour(target, &saving->neighbour);
	if (saving->fd < 0)
		return target->exists ? 0 : errno;
	if (!target->exists || target_match_neighbour(target, saving->fd)) {
		saving->method = BY_RENAMING;
		return 0;
	}
	close(saving->fd);
	saving->fd = -1;
	drop_neighbour(saving);
	return 0;
}

static int write_neighbour(struct saving *saving)
{
	int error = choose_method(saving);

	return error || saving->method != BY_RENAMING ? error : write_to_disk(saving);
}

static int keep_old_bytes(struct saving *saving)
{
	size_t length = smaller((size_t)(saving->old_size - saving->start), saving->result.size);

	if (saving->start >= saving->old_size || !length)
		return 0;

	FILE *file = fopen(saving->result.path, "re");

	if (!file)
		return errno;
	saving->old_bytes = malloc(length);
	if (saving->old_bytes && fseeko(file, saving->start, SEEK_SET) == 0)
		saving->old_length = fread(saving->old_bytes, 1, length, file);
	fclose(file);
	if (!saving->old_bytes)
		return ENOMEM;
	return saving->old_length < length ? EIO : 0;
}

static int open_target(struct saving *saving, int flags)
{
	saving->fd = saving->target.shared >= 0
			     ? dup(saving->target.shared)
			     : open(saving->result.path, O_WRONLY | O_CLOEXEC | flags);
	return saving->fd < 0 ? errno : 0;
}

static int overwrite(struct saving *saving)
{
	struct stat file;

	if (open_target(saving, 0) != 0 || fstat(saving->fd, &file) != 0)
		return errno;
	saving->old_size = file.st_size;
	saving->start = fcntl(saving->fd, F_GETFL) & O_APPEND ? file.st_size
							      : lseek(saving->fd, 0, SEEK_CUR);

	int error = keep_old_bytes(saving);

	return error ? error : write_to_disk(saving);
}

static int stream(struct saving *saving, uint64_t timeout_ns)
{
	uint64_t deadline = deadline_in(timeout_ns);
	int error;

	/* A named pipe has to wait for its reader. */
	while ((error = open_target(saving, O_NONBLOCK)) == ENXIO &&
	       S_ISFIFO(saving->target.file.st_mode) && !caught) {
		if (now_ns() >= deadline)
			return ETIMEDOUT;
		usleep(READER_POLL_US);
	}
	return error ? error : write_result(saving, timeout_ns);
}

static int exchange(const struct saving *saving)
{
	return renameat2(AT_FDCWD, saving->neighbour, AT_FDCWD, saving->target.name,
			 RENAME_EXCHANGE);
}

/* NFS cannot exchange two files, so there this step cannot be taken back. */
static int take_name(struct saving *saving)
{
	saving->is_renamed = (saving->target.exists && exchange(saving) == 0) ||
			     rename(saving->neighbour, saving->target.name) == 0;
	return saving->is_renamed ? 0 : errno;
}

/* The ends */

/* Returns false if the file cannot be put back. */
static bool undo(const struct saving *saving)
{
	size_t changed = smaller(saving->written, saving->old_length);
	off_t end = saving->start + (off_t)saving->written;
	struct stat file;

	if (saving->is_renamed)
		return (saving->target.exists ? exchange(saving) : unlink(saving->target.name)) ==
		       0;
	if (saving->method != BY_OVERWRITING || saving->fd < 0 || !saving->written)
		return true;
	/* What another process has appended meanwhile must not be cut off. */
	if (end > saving->old_size && (fstat(saving->fd, &file) != 0 || file.st_size != end ||
				       ftruncate(saving->fd, saving->old_size) != 0))
		return false;
	for (size_t done = 0; done < changed;) {
		ssize_t length = pwrite(saving->fd, saving->old_bytes + done, changed - done,
					saving->start + (off_t)done);

		if (length <= 0)
			return false;
		done += (size_t)length;
	}
	return lseek(saving->fd, saving->start, SEEK_SET) >= 0;
}

/* It comes last, since the tail's bytes are not kept. */
static int cut_off_old_tail(const struct saving *saving)
{
	if (saving->method != BY_OVERWRITING || saving->target.shared >= 0)
		return 0;
	return ftruncate(saving->fd, (off_t)saving->result.size) == 0 ? 0 : errno;
}

static void clean_up(struct saving *savings, size_t count)
{
	for (struct saving *saving = savings; saving < savings + count; saving++) {
		if (saving->fd >= 0)
			close(saving->fd);
		drop_neighbour(saving);
		free(saving->old_bytes);
		free(saving->target.name);
	}
	free(savings);
}

/* Ends the command if the step for one of the results has failed. */
static void check_step(struct saving *savings, size_t count, size_t index, int error)
{
	const char *path = savings[index].result.path;

	if (!error)
		return;
	for (size_t i = count; i-- > 0;)
		if (!undo(&savings[i]))
			tell("cannot put back the old contents of %s. Do not use that file",
			     escape(savings[i].result.path).text);
	clean_up(savings, count);
	resume_signals();
	if (error == ETIMEDOUT)
		give_up_stalled_messages();
	cannot_write(path, error);
}

void results_save(const struct result *results, size_t count, uint64_t timeout_ns)
{
	if (!count)
		return;

	struct saving *savings = allocate(count, sizeof(*savings));

	for (size_t i = 0; i < count; i++)
		savings[i] = (struct saving){ results[i], .fd = -1 };
	put_off_signals();
	for (size_t i = 0; i < count; i++)
		check_step(savings, count, i, write_neighbour(&savings[i]));
	for (size_t i = 0; i < count; i++)
		if (savings[i].method == BY_OVERWRITING)
			check_step(savings, count, i, overwrite(&savings[i]));
	for (size_t i = 0; i < count; i++)
		if (savings[i].method == BY_STREAMING)
			check_step(savings, count, i, stream(&savings[i], timeout_ns));

	/* After this it is sooner done than undone, so a signal comes too late. */
	check_step(savings, count, 0, caught ? EINTR : 0);
	for (size_t i = 0; i < count; i++)
		if (savings[i].method == BY_RENAMING)
			check_step(savings, count, i, take_name(&savings[i]));
	for (size_t i = 0; i < count; i++)
		check_step(savings, count, i, cut_off_old_tail(&savings[i]));
	clean_up(savings, count);
}
