/* Makes and recognises leases. The C library's hooks come here, so this keeps clear of them. */
#include "driver/leases.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Far past the end of any file, so that a stray read or write touches no buffer. */
#define POSITION_BASE (0x5aULL << 56)
#define RECORD_BITS ((1ULL << 56) - 1)

int reopen(int fd, int flags)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/thread-self/fd/%d", fd);
	fd = (int)syscall(SYS_openat, AT_FDCWD, path, flags);
	return fd < 0 ? -errno : fd;
}

int lease_open(int backing_fd, uint64_t record, int flags)
{
	struct flock lock = { .l_type = F_RDLCK, .l_start = (off_t)record, .l_len = 1 };
	int fd = reopen(backing_fd, flags), error;

	if (fd < 0 || (fcntl(fd, F_OFD_SETLK, &lock) == 0 &&
		       syscall(SYS_lseek, fd, POSITION_BASE + record, SEEK_SET) >= 0))
		return fd;
	error = errno;
	close(fd);
	return -error;
}

bool lease_record(int fd, uint64_t *record)
{
	int saved = errno;
	uint64_t position = syscall(SYS_lseek, fd, 0L, SEEK_CUR);

	errno = saved;
	*record = position & RECORD_BITS;
	return position - *record == POSITION_BASE;
}

bool lease_exists(int backing_fd, uint64_t record)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = (off_t)record, .l_len = 1 };

	return fcntl(backing_fd, F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}
