/* A table of handles. */
#include "driver/numbers.h"

#include "report/report.h"

#include <stdlib.h>

uint32_t numbers_add(struct numbers *numbers, void *item)
{
	struct range *unused = ranges_find(&numbers->unused, 0, numbers->count);
	uint32_t number = unused ? unused->start : numbers->count++;

	if (unused)
		ranges_remove(&numbers->unused, unused);
	if (number == numbers->capacity) {
		numbers->capacity = 2 * number + 64;
		numbers->items =
			must(reallocarray(numbers->items, numbers->capacity, sizeof(void *)));
	}
	numbers->items[number] = item;
	return number;
}

void numbers_remove(struct numbers *numbers, uint32_t number)
{
	numbers->items[number] = NULL;
	ranges_insert(&numbers->unused, number, number + 1ULL, NULL);
}

void *numbers_find(const struct numbers *numbers, uint32_t number)
{
	return number < numbers->count ? numbers->items[number] : NULL;
}
