/*
 * A program that has the runtime only through a plug-in, which it opens and closes over and over.
 */
#include <dlfcn.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "hsa/pitfalls/situation.h"

#define ROUNDS 50
#define ROUNDS_TO_SETTLE 5 /* the C library keeps stacks and arenas for later threads */
#define SPARE_MAPPINGS 20  /* such as those; fewer than one for each later round */

struct holdings {
	size_t threads, files, mappings;
};

static size_t count_entries(const char *pattern)
{
	glob_t entries;
	size_t count;

	assert_int_equal(glob(pattern, 0, NULL, &entries), 0);
	count = entries.gl_pathc;
	globfree(&entries);
	return count;
}

static struct holdings count_holdings(void)
{
	struct holdings holdings = { count_entries("/proc/self/task/*"),
				     count_entries("/proc/self/fd/*"), 0 };
	char *maps = read_file("/proc/self/maps").bytes;

	for (const char *line = maps; (line = strchr(line, '\n')); line++)
		holdings.mappings++;
	free(maps);
	return holdings;
}

static void run_round(void)
{
	void *plugin = dlopen(situation_argument, RTLD_NOW);
	void *session = plugin ? dlsym(plugin, "run_session") : NULL;

	if (!session)
		fail_test("%s", dlerror());
	((void (*)(void))session)();
	assert_int_equal(dlclose(plugin), 0);
	assert_null(dlopen(situation_argument, RTLD_NOW | RTLD_NOLOAD));
}

/* The argument is the plug-in. */
SITUATION(fifty_rounds_of_dlopen_work_and_nothing_piles_up)
{
	struct holdings early, late;
	double deadline;

	assert_null(dlsym(RTLD_DEFAULT, "hsa_init"));
	for (int round = 0; round < ROUNDS_TO_SETTLE; round++)
		run_round();
	early = count_holdings();
	for (int round = ROUNDS_TO_SETTLE; round < ROUNDS; round++)
		run_round();

	/* A thread that has been joined is listed for a moment longer. */
	deadline = seconds_now() + PATIENCE_SECONDS;
	while ((late = count_holdings()).threads > early.threads && seconds_now() < deadline)
		usleep(1000);
	assert_in_range(late.threads, 1, early.threads);
	assert_int_equal(late.files, early.files);
	/* A sanitizer's allocator maps more and more, to delay the reuse of what is freed. */
	if (!under_sanitizer())
		assert_in_range(late.mappings, 1, early.mappings + SPARE_MAPPINGS);
}
