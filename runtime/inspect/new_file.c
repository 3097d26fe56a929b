/* Makes a file that appears whole or not at all, and takes the place of no other. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/inspect/dump.h"

#define OWNER_ONLY (S_IRUSR | S_IWUSR)

static hsa_status_t fail_for_file(int error)
{
	const char *remedy = "Name a file in a folder that you can write to";

	if (error == EEXIST)
		remedy =
			"Remove that one, or put %p into the name, which stands for the process id";
	if (error == ENOSPC || error == EDQUOT || error == EFBIG)
		remedy = "Make room, or set HSA_ENABLE_LIGHTWEIGHT_COREDUMP=1 for a smaller file";
	return fail(HSA_STATUS_ERROR_INVALID_FILE, "%s\n%s",
		    error == EEXIST ? "a file of that name exists" : strerror(error), remedy);
}

static const char *folder_of(const char *path, char copy[PATH_MAX])
{
	snprintf(copy, PATH_MAX, "%s", path);
	return dirname(copy);
}

hsa_status_t new_file_check(const char *path)
{
	char copy[PATH_MAX];
	struct stat status;

	if (lstat(path, &status) == 0)
		return fail_for_file(S_ISDIR(status.st_mode) ? EISDIR : EEXIST);
	if (errno != ENOENT || faccessat(AT_FDCWD, folder_of(path, copy), W_OK, AT_EACCESS))
		return fail_for_file(errno);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t new_file_open(struct new_file *file, const char *path)
{
	char copy[PATH_MAX];

	TRY(new_file_check(path));
	file->temporary[0] = '\0';
	file->fd = open(folder_of(path, copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, OWNER_ONLY);
	if (file->fd < 0 && errno == EOPNOTSUPP) {
		snprintf(file->temporary, sizeof(file->temporary), "%s.XXXXXX", path);
		file->fd = mkostemp(file->temporary, O_CLOEXEC);
	}
	return file->fd < 0 ? fail_for_file(errno) : HSA_STATUS_SUCCESS;
}

hsa_status_t new_file_write(const struct new_file *file, uint64_t offset, const void *bytes,
			    size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = TEMP_FAILURE_RETRY(pwrite(file->fd, (const char *)bytes + done,
							    size - done, (off_t)(offset + done)));

		if (written <= 0)
			return fail_for_file(written ? errno : ENOSPC);
		done += (size_t)written;
	}
	return HSA_STATUS_SUCCESS;
}

/* A link never replaces a file. Some file systems have no links, and others no such rename. */
static int give_name(const struct new_file *file, const char *path)
{
	char unnamed[32];

	if (file->temporary[0])
		return link(file->temporary, path) &&
		       renameat2(AT_FDCWD, file->temporary, AT_FDCWD, path, RENAME_NOREPLACE);
	snprintf(unnamed, sizeof(unnamed), "/proc/self/fd/%d", file->fd);
	return linkat(AT_FDCWD, unnamed, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

/* A GPU's fault may take the machine with it, so the bytes reach the disk before the name does. */
hsa_status_t new_file_publish(const struct new_file *file, const char *path)
{
	return fdatasync(file->fd) || give_name(file, path) ? fail_for_file(errno)
							    : HSA_STATUS_SUCCESS;
}

void new_file_close(const struct new_file *file)
{
	close(file->fd);
	if (file->temporary[0])
		unlink(file->temporary);
}
