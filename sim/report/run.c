/* Finds the machine that the command made, and keeps time and chance. */
#include "report/run.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static struct machine *machine;
static char root[PATH_MAX];

/* Runs inside the first hook that needs it, so it keeps clear of the hooked functions. */
static void load_machine(void)
{
	const char *directory = getenv(MACHINE_VARIABLE);
	char path[PATH_MAX + sizeof(MACHINE_FILE)];
	long fd, address = -1;

	if (!directory)
		return;
	snprintf(root, sizeof(root), "%s", directory);
	snprintf(path, sizeof(path), "%s" MACHINE_FILE, root);
	fd = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
	if (fd >= 0) {
		address = syscall(SYS_mmap, NULL, sizeof(*machine), PROT_READ | PROT_WRITE,
				  MAP_SHARED, fd, 0L);
		syscall(SYS_close, fd);
	}
	if (address == -1) {
		/* Going on would hand the program whatever real GPU there is. */
		dprintf(STDERR_FILENO, "hsalite-sim: cannot open %s. Has the command ended?\n",
			path);
		_exit(EXIT_RULE_BROKEN);
	}
	machine = (struct machine *)address;
}

struct machine *run_machine(void)
{
	pthread_once(&once, load_machine);
	return machine;
}

const char *run_root(void)
{
	return root;
}

/* Steele, Lea and Flood's SplitMix64, which needs only a counter for its state. */
uint64_t scramble(uint64_t counter)
{
	uint64_t bits =
		(run_machine()->cores.chaos_seed << 20) + (counter + 1) * 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

uint64_t random_below(uint64_t bound)
{
	static _Atomic uint64_t draws;

	return scramble(atomic_fetch_add_explicit(&draws, 1, memory_order_relaxed)) % bound;
}

uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

bool sleep_on(atomic_uint *word, unsigned value, uint64_t nanoseconds)
{
	struct timespec time = { (time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND) };

	return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value,
		       nanoseconds == FOREVER ? NULL : &time) == 0 ||
	       errno != EINTR;
}

void wake_sleepers(atomic_uint *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}
