/* Usage: sanitizers-bugs NAME. Opens a GPU, commits the named bug, and exits with 0. */
#include <hsalite/launch.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Only instrumented code of the library touches the memory. */
static void have_the_library_overrun(void)
{
	hsa_signal_t *too_small = malloc(1); /* NOLINT(clang-analyzer-unix.MallocSizeof): the bug */

	hsa_signal_create(0, 0, NULL, too_small);
	free(too_small);
}

static void overflow(void)
{
	static volatile int most = INT_MAX;

	most++;
}

/* Each address replaces the last, so a stray copy of one cannot hide them all. */
static void leak(void)
{
	static void *volatile last;

	for (int i = 0; i < 100; i++)
		last = malloc(1);
	free(last);
}

static hsa_signal_t shared_signal;
static atomic_bool is_created;

static void *create_shared_signal(void *unused)
{
	hsa_signal_create(0, 0, NULL, &shared_signal);
	atomic_store_explicit(&is_created, true, memory_order_relaxed);
	return unused;
}

/* The flag orders the two accesses in time, but being relaxed it does not synchronise them. */
static void race_with_the_library(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, create_shared_signal, NULL) != 0)
		return;
	while (!atomic_load_explicit(&is_created, memory_order_relaxed))
		sched_yield();
	hsa_signal_destroy(shared_signal);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*commit)(void);
	} bugs[] = {
		{ "overrun", have_the_library_overrun },
		{ "overflow", overflow },
		{ "leak", leak },
		{ "race", race_with_the_library },
	};
	hsalite_gpu *gpu;

	if (argc != 2 || hsalite_gpu_open(0, &gpu) != HSA_STATUS_SUCCESS)
		return EXIT_FAILURE;
	for (size_t i = 0; i < sizeof(bugs) / sizeof(*bugs); i++)
		if (strcmp(argv[1], bugs[i].name) == 0)
			bugs[i].commit();
	hsalite_gpu_close(gpu);
	return EXIT_SUCCESS;
}
