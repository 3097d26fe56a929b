/*
 * Ways in which OpenMP's threads share data. With the argument `teams` or `threads` it adds a race
 * between those.
 */
#include "check.h"

#include <string.h>

#define TEAMS 12
#define THREADS 16 /* all of a team: idle ones race within libgomp, as docs/check.md says */
#define COUNT 256

/* Only GCC has an omp.h here, and the linter is clang's. */
int omp_get_thread_num(void);

/* A team's variables lie on the stack of its first thread, which a later team gets too. */
static void reverse_in_teams(int has_barrier)
{
	static int results[TEAMS][THREADS];

#pragma omp target teams distribute num_teams(TEAMS) map(from : results)
	for (int team = 0; team < TEAMS; team++) {
		int shared[THREADS];

#pragma omp parallel num_threads(THREADS)
		{
			const int thread = omp_get_thread_num();

			shared[thread] = 100 * team + thread;
			if (has_barrier) {
#pragma omp barrier
			}
			results[team][thread] = shared[THREADS - 1 - thread];
		}
	}
	for (int i = 0; has_barrier && i < TEAMS * THREADS; i++)
		CHECK_EQUAL(results[i / THREADS][i % THREADS],
			    100 * (i / THREADS) + THREADS - 1 - i % THREADS);
}

static void count_in_teams(int is_atomic)
{
	int count = 0;

#pragma omp target teams distribute num_teams(TEAMS) map(tofrom : count)
	for (int team = 0; team < TEAMS; team++) {
		if (is_atomic) {
#pragma omp atomic
			count++;
		} else {
			count = count + 1;
		}
	}
	CHECK(!is_atomic || count == TEAMS);
}

static void share_work(void)
{
	static int squares[COUNT];
	int sum = 0, turns = 0;

#pragma omp target map(from : squares) map(tofrom : sum, turns)
#pragma omp parallel num_threads(THREADS)
	{
#pragma omp for simd
		for (int i = 0; i < COUNT; i++)
			squares[i] = i * i;
#pragma omp for schedule(dynamic, 8) reduction(+ : sum)
		for (int i = 0; i < COUNT; i++)
			sum += squares[COUNT - 1 - i];
#pragma omp critical
		turns++;
#pragma omp barrier
#pragma omp single
		turns *= 10;
	}
	CHECK_EQUAL(sum, (COUNT - 1) * COUNT * (2 * COUNT - 1) / 6);
	CHECK_EQUAL(turns, 10 * THREADS);
}

int main(int argc, char **argv)
{
	const char *race = argc > 1 ? argv[1] : "";

	reverse_in_teams(strcmp(race, "threads") != 0);
	count_in_teams(strcmp(race, "teams") != 0);
	share_work();
	printf("the device's results are right\n");
	return 0;
}
