/* What waves.c and its kernel have to agree on. */
#ifndef LESSON_VOTE_H
#define LESSON_VOTE_H

#include <stdint.h>

/* One for each wave. Bit n of a mask belongs to lane n. */
struct vote {
	uint64_t present, in_favour;
	uint32_t count, careless_count;
};

#endif
