/* Follows a path to a file or a descriptor, and makes the file that may replace it. */
#include "tools/results/target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tools/command.h"

#define MOST_LINKS 40 /* as in Linux */

static char *real_folder_of(const char *path)
{
	char *copy = new_text("%s", path), *folder = realpath(dirname(copy), NULL);

	free(copy);
	return folder;
}

static bool holds_own_descriptors(const char *folder)
{
	char *own = realpath("/proc/self/fd", NULL);
	bool is_own = own && !strcmp(own, folder);

	free(own);
	return is_own;
}

/* realpath() would fail for a link to a file that is yet to be made, and pass over /dev/fd. */
static int follow_links(struct target *target)
{
	char link[PATH_MAX];

	for (int links = 0; links < MOST_LINKS; links++) {
		const char *slash = strrchr(target->name, '/');
		char *folder = real_folder_of(target->name);

		if (!folder)
			return errno;

		char *name = new_text("%s/%s", folder, slash ? slash + 1 : target->name);

		target->is_descriptor = holds_own_descriptors(folder);

		int length = target->is_descriptor ? -1 : (int)readlink(name, link, sizeof(link));

		free(target->name);
		target->name = name;
		if (length > 0) {
			target->name =
				new_text("%s/%.*s", link[0] == '/' ? "" : folder, length, link);
			free(name);
		}
		free(folder);
		if (length <= 0)
			return 0;
	}
	return ELOOP;
}

static bool is_open_for_writing(int fd)
{
	int flags = fcntl(fd, F_GETFL);

	return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

/* Opened anew, a file would forget that it is appended to, and a socket cannot be opened at all. */
static int share_descriptor(struct target *target)
{
	int fd = (int)strtol(strrchr(target->name, '/') + 1, NULL, 10);

	/* One that was not inherited is the runtime's, or holds a closed stream's place. */
	if (fcntl(fd, F_GETFD) != 0)
		return EBADF;
	if (is_open_for_writing(fd) &&
	    (fcntl(fd, F_GETFL) & O_APPEND || !S_ISREG(target->file.st_mode)))
		target->shared = fd;
	return 0;
}

/* A result goes after the kernel's text if both are sent to one file, by whatever name. */
static void share_standard_stream(struct target *target)
{
	struct stat stream;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && target->shared < 0; fd++)
		if (is_open_for_writing(fd) && fstat(fd, &stream) == 0 &&
		    stream.st_dev == target->file.st_dev && stream.st_ino == target->file.st_ino)
			target->shared = fd;
}

int target_find(const char *path, struct target *target)
{
	*target = (struct target){ .name = new_text("%s", path), .shared = -1 };
	target->exists = stat(path, &target->file) == 0;

	int error = target->exists || errno == ENOENT ? follow_links(target) : errno;

	if (!error && target->is_descriptor)
		error = target->exists ? share_descriptor(target) : EBADF;
	if (error)
		return error;
	if (!target->exists)
		return path[strlen(path) - 1] == '/' ? EISDIR : 0;
	if (S_ISDIR(target->file.st_mode))
		return EISDIR;
	share_standard_stream(target);
	/* Opening a pipe, and closing it again, would end its reader. */
	return target->shared >= 0 || access(path, W_OK) == 0 ? 0 : errno;
}

/* mkstemp() would not give a new result the mode that the umask and the folder's ACL call for. */
int target_make_neighbour(const struct target *target, char **name)
{
	int folder_length = (int)(strrchr(target->name, '/') - target->name);

	*name = new_text("%.*s/.hsalite-%d-%" PRIx64, folder_length, target->name, (int)getpid(),
			 now_ns());

	int fd = open(*name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, target->exists ? 0600 : 0666);

	if (fd < 0) {
		free(*name);
		*name = NULL;
	}
	return fd;
}

/* Access control lists are among them, and the new file may have got one from its folder. */
static bool copy_attributes(const char *from, int to)
{
	static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
	ssize_t length = listxattr(from, names, sizeof(names));

	fremovexattr(to, "system.posix_acl_access");
	for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
		ssize_t size = getxattr(from, names + at, value, sizeof(value));

		if (size < 0 || fsetxattr(to, names + at, value, (size_t)size, 0) != 0)
			return false;
	}
	return true;
}

/* A file that is mounted by itself, as into a container, cannot be renamed. */
static bool is_mount_point(const char *name)
{
	struct statx file;

	return statx(AT_FDCWD, name, 0, 0, &file) == 0 &&
	       file.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

bool target_match_neighbour(const struct target *target, int fd)
{
	const struct stat *file = &target->file;

	return file->st_nlink == 1 && !is_mount_point(target->name) &&
	       fchown(fd, file->st_uid, file->st_gid) == 0 && copy_attributes(target->name, fd) &&
	       fchmod(fd, file->st_mode & ACCESSPERMS) == 0;
}
