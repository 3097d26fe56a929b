/* Measures at two counts, and again if a result may be noise. */
#include "hsalite/growth/level.h"

#include <time.h>

/* Work that grows with the square comes near 10. Caches and deeper trees explain up to 2. */
#define TOLERATED_RATIO 3.5
#define ATTEMPTS 3

double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void assert_level(measure *time_of, void *context, unsigned count)
{
	time_of(context, count); /* pays for whatever is made on first use */
	for (int i = 0; i < ATTEMPTS; i++) {
		double few = time_of(context, count) / count;
		double many = time_of(context, 10 * count) / (10 * count);

		print_message("%.2f us each for %u, %.2f us for %u\n", few * 1e6, count, many * 1e6,
			      10 * count);
		if (many < TOLERATED_RATIO * few)
			return;
	}
	fail_test("the cost of one grows with the count");
}
