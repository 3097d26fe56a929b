/*
 * The C library's functions that take a path. Those of the GPU driver lead into the machine's
 * directory instead, and opening a device node there reaches the simulated driver. The C library's
 * calls to itself cannot be intercepted, so fopen, opendir and the like each need a hook.
 */
#include "driver/files.h"
#include "libc/hooks.h"
#include "report/run.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool is_simulated(const char *path)
{
	static const char *const prefixes[] = {
		"/dev/kfd",
		"/dev/dri",
		"/proc/modules",
		"/sys/module/amdgpu",
		"/sys/module/ttm",
		"/sys/class/kfd",
		"/sys/class/drm",
		"/sys/bus/pci",
		"/sys/dev/char/226:",
		"/sys/devices/pci",
		"/sys/devices/virtual/kfd",
		DEBUGFS,
	};

	if (!path || path[0] != '/')
		return false;
	for (size_t i = 0; i < sizeof(prefixes) / sizeof(*prefixes); i++)
		if (strncmp(path, prefixes[i], strlen(prefixes[i])) == 0)
			return run_machine();
	return false;
}

#define REDIRECTED_MAX 1024

static const char *redirect(const char *path, char *buffer)
{
	if (!is_simulated(path))
		return path;
	if (snprintf(buffer, REDIRECTED_MAX, "%s%s", run_root(), path) >= REDIRECTED_MAX)
		return "";
	return buffer;
}

/* Lasts until the end of the enclosing block. */
#define REDIRECT(path) redirect(path, (char[REDIRECTED_MAX]){ "" })

/* Shows a file that stands in for a device as that device. */
static void disguise(struct stat *status)
{
	unsigned number = major(status->st_size);

	if (status->st_mode != (S_IFREG | DEVICE_MODE) ||
	    (number != DRM_MAJOR && number != KFD_MAJOR))
		return;
	status->st_mode = S_IFCHR | 0666;
	status->st_rdev = status->st_size;
	status->st_size = 0;
}

static int hook_fstatat(int directory, const char *path, struct stat *status, int flags)
{
	int result = NEXT(fstatat)(directory, REDIRECT(path), status, flags);

	if (result != 0)
		return result;
	disguise(status);
	if (flags & AT_EMPTY_PATH)
		dmabuf_disguise(directory, status);
	return 0;
}
EXPORT_AS(fstatat, hook_fstatat);
EXPORT_AS(fstatat64, hook_fstatat);

static int hook_stat(const char *path, struct stat *status)
{
	return hook_fstatat(AT_FDCWD, path, status, 0);
}
EXPORT_AS(stat, hook_stat);
EXPORT_AS(stat64, hook_stat);

static int hook_lstat(const char *path, struct stat *status)
{
	return hook_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
EXPORT_AS(lstat, hook_lstat);
EXPORT_AS(lstat64, hook_lstat);

static int hook_fstat(int fd, struct stat *status)
{
	return fd < 0 ? with_errno(-EBADF) : hook_fstatat(fd, "", status, AT_EMPTY_PATH);
}
EXPORT_AS(fstat, hook_fstat);
EXPORT_AS(fstat64, hook_fstat);

/* What programs built against a C library older than 2.33 call. */
static int hook_xstat(int version, const char *path, struct stat *status)
{
	(void)version;
	return hook_stat(path, status);
}
EXPORT_AS(__xstat, hook_xstat);
EXPORT_AS(__xstat64, hook_xstat);

static int hook_lxstat(int version, const char *path, struct stat *status)
{
	(void)version;
	return hook_lstat(path, status);
}
EXPORT_AS(__lxstat, hook_lxstat);
EXPORT_AS(__lxstat64, hook_lxstat);

static int hook_fxstat(int version, int fd, struct stat *status)
{
	(void)version;
	return hook_fstat(fd, status);
}
EXPORT_AS(__fxstat, hook_fxstat);
EXPORT_AS(__fxstat64, hook_fxstat);

static int hook_statx(int directory, const char *path, int flags, unsigned mask,
		      struct statx *status)
{
	int result = NEXT(statx)(directory, REDIRECT(path), flags, mask, status);
	struct stat plain = { 0 };

	if (result != 0)
		return result;
	plain.st_mode = status->stx_mode;
	plain.st_size = (off_t)status->stx_size;
	disguise(&plain);
	if (plain.st_rdev) {
		status->stx_mode = plain.st_mode;
		status->stx_size = 0;
		status->stx_rdev_major = major(plain.st_rdev);
		status->stx_rdev_minor = minor(plain.st_rdev);
	}
	return 0;
}
EXPORT_AS(statx, hook_statx);

/* The number of the simulated device at this path, or 0. */
static dev_t device_at(const char *path)
{
	struct stat status;

	if (!is_simulated(path) || strncmp(path, "/dev/", 5) != 0 || hook_stat(path, &status) != 0)
		return 0;
	return S_ISCHR(status.st_mode) ? status.st_rdev : 0;
}

static void reset_if_asked(const char *path)
{
	char recover[sizeof(RECOVER_FILE) + 8];

	if (!is_simulated(path) || strncmp(path, DEBUGFS, strlen(DEBUGFS)) != 0)
		return;
	for (unsigned i = 0; i < run_machine()->gpu_count; i++) {
		snprintf(recover, sizeof(recover), RECOVER_FILE, i);
		if (strcmp(path, recover) == 0)
			gpu_reset(i);
	}
}

static int open_path(int directory, const char *path, int flags, mode_t mode)
{
	dev_t device = device_at(path);

	if (device)
		return with_errno(file_open(device, flags));
	reset_if_asked(path);
	return NEXT(openat)(directory, REDIRECT(path), flags, mode);
}

static bool takes_mode(int flags)
{
	return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

static int hook_openat(int directory, const char *path, int flags, ...)
{
	va_list arguments;
	mode_t mode;

	va_start(arguments, flags);
	mode = takes_mode(flags) ? va_arg(arguments, mode_t) : 0;
	va_end(arguments);
	return open_path(directory, path, flags, mode);
}
EXPORT_AS(openat, hook_openat);
EXPORT_AS(openat64, hook_openat);
EXPORT_AS(__openat_2, hook_openat);
EXPORT_AS(__openat64_2, hook_openat);

static int hook_open(const char *path, int flags, ...)
{
	va_list arguments;
	mode_t mode;

	va_start(arguments, flags);
	mode = takes_mode(flags) ? va_arg(arguments, mode_t) : 0;
	va_end(arguments);
	return open_path(AT_FDCWD, path, flags, mode);
}
EXPORT_AS(open, hook_open);
EXPORT_AS(open64, hook_open);
EXPORT_AS(__open_2, hook_open);
EXPORT_AS(__open64_2, hook_open);

static ssize_t deny_read(void *cookie, char *buffer, size_t size)
{
	(void)cookie, (void)buffer, (void)size;
	return with_errno(-EPERM);
}

static FILE *hook_fopen(const char *path, const char *mode)
{
	FILE *stream;

	if (device_at(path)) {
		int fd = open_path(AT_FDCWD, path, strchr(mode, 'e') ? O_CLOEXEC : 0, 0);

		return fd < 0 ? NULL : fdopen(fd, mode);
	}
	reset_if_asked(path);
	stream = NEXT(fopen)(REDIRECT(path), mode);
	if (!stream || !is_simulated(path) || !read_is_denied(fileno(stream)))
		return stream;
	fclose(stream);
	return fopencookie(NULL, mode, (cookie_io_functions_t){ .read = deny_read });
}
EXPORT_AS(fopen, hook_fopen);
EXPORT_AS(fopen64, hook_fopen);

static int hook_faccessat(int directory, const char *path, int mode, int flags)
{
	dev_t device = mode == F_OK ? 0 : device_at(path);

	if (device && file_open_error(device))
		return with_errno(-file_open_error(device));
	return NEXT(faccessat)(directory, REDIRECT(path), mode, flags);
}
EXPORT_AS(faccessat, hook_faccessat);

static int hook_access(const char *path, int mode)
{
	return hook_faccessat(AT_FDCWD, path, mode, 0);
}
EXPORT_AS(access, hook_access);

static DIR *hook_opendir(const char *path)
{
	return NEXT(opendir)(REDIRECT(path));
}
EXPORT_AS(opendir, hook_opendir);

static int hook_scandir(const char *path, struct dirent ***entries,
			int (*filter)(const struct dirent *),
			int (*compare)(const struct dirent **, const struct dirent **))
{
	return NEXT(scandir)(REDIRECT(path), entries, filter, compare);
}
EXPORT_AS(scandir, hook_scandir);
EXPORT_AS(scandir64, hook_scandir);

static ssize_t hook_readlinkat(int directory, const char *path, char *buffer, size_t size)
{
	return NEXT(readlinkat)(directory, REDIRECT(path), buffer, size);
}
EXPORT_AS(readlinkat, hook_readlinkat);

static ssize_t hook_readlink(const char *path, char *buffer, size_t size)
{
	return hook_readlinkat(AT_FDCWD, path, buffer, size);
}
EXPORT_AS(readlink, hook_readlink);

static char *hook_realpath(const char *path, char *buffer)
{
	char *resolved = NEXT(realpath)(REDIRECT(path), buffer);
	size_t length;

	if (!resolved || !is_simulated(path))
		return resolved;
	length = strlen(run_root());
	if (strncmp(resolved, run_root(), length) == 0)
		memmove(resolved, resolved + length, strlen(resolved + length) + 1);
	return resolved;
}
EXPORT_AS(realpath, hook_realpath);
EXPORT_AS(__realpath_chk, hook_realpath);

/* For ls -l, which asks every file for its access list and security label. */
static ssize_t hook_getxattr(const char *path, const char *name, void *value, size_t size)
{
	return NEXT(getxattr)(REDIRECT(path), name, value, size);
}
EXPORT_AS(getxattr, hook_getxattr);

static ssize_t hook_lgetxattr(const char *path, const char *name, void *value, size_t size)
{
	return NEXT(lgetxattr)(REDIRECT(path), name, value, size);
}
EXPORT_AS(lgetxattr, hook_lgetxattr);
