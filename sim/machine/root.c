/*
 * A command that is killed cannot clean up, so the next one does. Each holds a lock on its folder,
 * which the kernel drops with the process. The sticky bit tells such a folder from one of the
 * user's that has a like name; unlike a file inside, it lasts until the folder itself is gone.
 */
#include "machine/root.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "hsalite-sim-"
#define ROOT_MODE (S_ISVTX | S_IRWXU)
#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#define MOST_TRIES 16

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	remove(path);
	return 0;
}

void root_remove(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static bool is_still_at(int fd, const char *path, struct stat *status)
{
	struct stat named;

	return fstat(fd, status) == 0 && lstat(path, &named) == 0 &&
	       named.st_dev == status->st_dev && named.st_ino == status->st_ino;
}

static void remove_if_abandoned(const char *path)
{
	int fd = open(path, OPEN_FOLDER);
	struct stat status;

	if (fd < 0)
		return;
	if (flock(fd, LOCK_EX | LOCK_NB) == 0 && is_still_at(fd, path, &status) &&
	    status.st_uid == geteuid()) {
		if ((status.st_mode & ALLPERMS) == ROOT_MODE)
			root_remove(path);
		else /* A run that was killed before it set the bit has left it empty. */
			rmdir(path);
	}
	close(fd);
}

static void remove_abandoned(const char *place)
{
	DIR *listing = opendir(place);
	const struct dirent *entry;
	char path[PATH_MAX];

	if (!listing)
		return;
	while ((entry = readdir(listing)))
		if (fnmatch(PREFIX "??????", entry->d_name, 0) == 0 &&
		    snprintf(path, sizeof(path), "%s/%s", place, entry->d_name) < (int)sizeof(path))
			remove_if_abandoned(path);
	closedir(listing);
}

/* Fails with ENOENT if another run has taken the new folder for an abandoned one. */
static int claim(const char *name, char path[PATH_MAX])
{
	int fd = realpath(name, path) ? open(path, OPEN_FOLDER) : -1;
	struct stat status;

	if (fd < 0)
		return -1;
	/* Where a folder cannot be locked it stays unmarked, so that no other run removes it. */
	if (flock(fd, LOCK_EX) == 0)
		fchmod(fd, ROOT_MODE);
	if (is_still_at(fd, path, &status))
		return fd;
	close(fd);
	errno = ENOENT;
	return -1;
}

int root_create(const char *place, char path[PATH_MAX])
{
	char name[PATH_MAX];

	remove_abandoned(place);
	for (unsigned i = 0; i < MOST_TRIES; i++) {
		int fd, error;

		snprintf(name, sizeof(name), "%s/" PREFIX "XXXXXX", place);
		if (!mkdtemp(name))
			return -1;
		fd = claim(name, path);
		if (fd >= 0)
			return fd;
		error = errno;
		if (error != ENOENT) {
			rmdir(name);
			errno = error;
			break;
		}
	}
	return -1;
}
