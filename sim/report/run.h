/* The settings of this run, its clock, its dice and its sleep. Any thread may use any of it. */
#ifndef SIM_REPORT_RUN_H
#define SIM_REPORT_RUN_H

#include "machine/machine.h"

#define MICROSECOND 1000ULL
#define MILLISECOND 1000000ULL
#define SECOND 1000000000ULL
#define FOREVER UINT64_MAX

/* NULL if the library was loaded without the command. It then stays out of the way. */
struct machine *run_machine(void);

/* The directory that holds the machine's files. Only valid if there is a machine. */
const char *run_root(void);

static inline bool varies(enum variation variation)
{
	return run_machine()->variations & variation;
}

static inline bool is_linux_6_1(void)
{
	return run_machine()->kfd_minor == LINUX_6_1;
}

static inline bool is_linux_7_3(void)
{
	return run_machine()->kfd_minor == LINUX_7_3;
}

/* Bits that look random, and are the same for the same counter and seed. */
uint64_t scramble(uint64_t counter);

/* A number below the bound, from the run's seed. */
uint64_t random_below(uint64_t bound);

/* Monotonic time, in nanoseconds. */
uint64_t now(void);

/* Sleeps while the word has the given value. False if a signal handler ran. */
bool sleep_on(atomic_uint *word, unsigned value, uint64_t nanoseconds);
void wake_sleepers(atomic_uint *word);

#endif
