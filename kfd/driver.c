/* Opens /dev/kfd, issues ioctls on it, and words the failures of both. */
#include "kfd/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kfd/host_limits.h"

#define KFD_PATH "/dev/kfd"

static int descriptor = -1;
static uint32_t minor_version;
static void (*observe)(const char *name, int error);
static _Thread_local char last_error[512];

void kfd_set_error(const char *format, ...)
{
	char message[sizeof(last_error)];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	memcpy(last_error, message, sizeof(message));
}

const char *kfd_error(void)
{
	return last_error;
}

const char *kfd_error_or_else(const char *remedy)
{
	if (!strchr(last_error, '\n'))
		kfd_set_error("%s\n%s", last_error, remedy);
	return last_error;
}

/* Distributions give the device files to "render" or to "video". */
static int fail_for_permission(const char *path)
{
	const char *name = "render";
	struct group group, *found = NULL;
	struct stat file;
	char storage[4096];

	if (stat(path, &file) == 0 && file.st_gid != 0)
		getgrgid_r(file.st_gid, &group, storage, sizeof(storage), &found);
	if (found)
		name = found->gr_name;
	return kfd_fail(EACCES,
			"cannot open %s: %s\nJoin the group that owns it "
			"(sudo usermod -aG %s $USER) and log in again",
			path, strerror(EACCES), name);
}

int kfd_fail_to_open(const char *path, int error)
{
	const char *remedy = "Look for the amdgpu driver's reason with `sudo dmesg | grep amdgpu`";

	if (error == EACCES)
		return fail_for_permission(path);
	if (error == ENOENT)
		remedy = "Check that the machine has an AMD GPU and that the amdgpu driver is "
			 "loaded; start a container with --device /dev/kfd --device /dev/dri";
	if (error == EPERM)
		remedy = "A device cgroup forbids it; start the container with --device /dev/kfd "
			 "--device /dev/dri";
	return kfd_fail(error, "cannot open %s: %s\n%s", path, strerror(error),
			remedy_for_files(error, remedy));
}

void kfd_observe_ioctls(void (*observer)(const char *name, int error))
{
	observe = observer;
}

int kfd_ioctl(int fd, unsigned long request, const char *name, void *args)
{
	if (observe)
		observe(name, 0);
	while (ioctl(fd, request, args) < 0) {
		int error = errno;

		if (error == EINTR || error == EAGAIN)
			continue;
		if (observe)
			observe(name, error);
		return kfd_fail(error, "the driver refused %s (%s)", name, strerror(error));
	}
	return 0;
}

static int check_version(void)
{
	struct kfd_version_args version = { 0 };
	int error = kfd_call(GET_VERSION, &version);

	if (error)
		return error;
	if (version.major_version != 1 || version.minor_version < KFD_MINOR_OLDEST_SUPPORTED)
		return kfd_fail(ENOTSUP,
				KFD_PATH " has interface %u.%u, and hsalite needs 1.%d or a later "
					 "1.x\nUse Linux 6.1 or newer",
				version.major_version, version.minor_version,
				KFD_MINOR_OLDEST_SUPPORTED);
	minor_version = version.minor_version;
	return 0;
}

int kfd_keep_descriptor(int fd)
{
	if (fd < 0 || fd > STDERR_FILENO)
		return fd;

	int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), error = errno;

	close(fd);
	errno = error;
	return moved;
}

int kfd_connect(void)
{
	if (descriptor >= 0)
		return 0;
	descriptor =
		kfd_keep_descriptor((int)TEMP_FAILURE_RETRY(open(KFD_PATH, O_RDWR | O_CLOEXEC)));
	if (descriptor < 0)
		return kfd_fail_to_open(KFD_PATH, errno);

	int error = check_version();

	if (error) {
		close(descriptor);
		descriptor = -1;
	}
	return error;
}

int kfd_descriptor(void)
{
	return descriptor;
}

uint32_t kfd_minor_version(void)
{
	return minor_version;
}

size_t kfd_page_size(void)
{
	return (size_t)getpagesize();
}
