/* Sorted ranges, for page tables and the like: looked up far more often than changed. */
#include "driver/ranges.h"

#include "report/report.h"

#include <stdlib.h>
#include <string.h>

struct range *ranges_find(const struct ranges *ranges, uint64_t start, uint64_t end)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (ranges->at[middle].end <= start)
			low = middle + 1;
		else
			high = middle;
	}
	return low < ranges->count && ranges->at[low].start < end ? &ranges->at[low] : NULL;
}

void ranges_insert(struct ranges *ranges, struct range range)
{
	size_t i = ranges->count;

	if (ranges->count == ranges->capacity) {
		ranges->capacity = 2 * ranges->capacity + 16;
		ranges->at = must(reallocarray(ranges->at, ranges->capacity, sizeof(range)));
	}
	for (; i > 0 && ranges->at[i - 1].start > range.start; i--)
		ranges->at[i] = ranges->at[i - 1];
	ranges->at[i] = range;
	ranges->count++;
}

void ranges_remove(struct ranges *ranges, struct range *range)
{
	ranges->count--;
	memmove(range, range + 1, (ranges->at + ranges->count - range) * sizeof(*range));
}
