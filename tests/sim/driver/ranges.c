/* The driver's interval tree, against a search through all ranges. */
#include "driver/ranges.h"
#include "report/report.h"
#include "support/test.h"

#define MOST_RANGES 300
#define ADDRESSES 2000

/* What the tree needs of the simulator, which is not running. */
void *must(void *allocation)
{
	assert_non_null(allocation);
	return allocation;
}

uint64_t scramble(uint64_t counter)
{
	return counter * 0x9e3779b97f4a7c15;
}

static struct stretch {
	uint64_t start, end; /* equal while it is not in the tree */
} stretches[MOST_RANGES];

static struct stretch any_stretch(unsigned *seed)
{
	uint64_t start = rand_r(seed) % ADDRESSES;

	return (struct stretch){ start, start + 1 + rand_r(seed) % (rand_r(seed) % 8 ? 10 : 500) };
}

static bool meet(struct stretch a, struct stretch b)
{
	return a.start < a.end && a.start < b.end && b.start < a.end;
}

static void take_out(struct ranges *tree, struct stretch *stretch)
{
	struct range *range = ranges_find(tree, stretch->start, stretch->end);

	while (range && range->item != stretch)
		range = ranges_next(range, stretch->start, stretch->end);
	assert_non_null(range);
	ranges_remove(tree, range);
	*stretch = (struct stretch){ 0 };
}

static void assert_finds_all_in_order(const struct ranges *tree, struct stretch query)
{
	uint64_t last_start = 0;
	int missing = 0;

	for (size_t i = 0; i < MOST_RANGES; i++)
		missing += meet(stretches[i], query);
	for (const struct range *range = ranges_find(tree, query.start, query.end); range;
	     range = ranges_next(range, query.start, query.end), missing--) {
		assert_true(meet(*(struct stretch *)range->item, query));
		assert_true(range->start >= last_start);
		last_start = range->start;
	}
	assert_int_equal(missing, 0);
}

static void overlapping_ranges_are_all_found_while_they_come_and_go(void **state)
{
	static struct ranges tree;
	unsigned seed = 1;

	(void)state;
	for (int step = 0; step < 20000; step++) {
		struct stretch *stretch = &stretches[rand_r(&seed) % MOST_RANGES];

		if (stretch->start < stretch->end) {
			take_out(&tree, stretch);
		} else {
			*stretch = any_stretch(&seed);
			ranges_insert(&tree, stretch->start, stretch->end, stretch);
		}
		assert_finds_all_in_order(&tree, any_stretch(&seed));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overlapping_ranges_are_all_found_while_they_come_and_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
