/* What both the GPU and the host run, so that the host can say which values to expect. */
#ifndef TESTS_SOURCE_PROGRAM_H
#define TESTS_SOURCE_PROGRAM_H

#ifdef __HIP__
#define CALLED __device__ __attribute__((noinline))
#define INLINED __device__ __attribute__((always_inline)) inline
#define TRACE(level, number)
#else
#include <stdbool.h>
#define CALLED static inline
#define INLINED static inline
#define TRACE(level, number) (traced[level] = (number))
extern int traced[];
#endif

#define BLOCK 64

enum colour {
	RED = -1,
	GREEN = 5
};

struct point {
	int x;
	float y[2];
};

struct record {
	struct point corner;
	enum colour colour;
	int small : 5;
	unsigned flags : 9;
	union {
		unsigned word;
		unsigned char bytes[4];
	};
	short grid[2][3];
	char label[8];
	bool is_set;
	double weight;
	long big;
};

INLINED struct record record_for(int id)
{
	struct record made = { { id, { 0.1f, -2.5f } },
			       id % 2 ? RED : GREEN,
			       -3,
			       300,
			       { 0xfedcba98 },
			       { { 1, 2, 3 }, { -4, 5, 6 } },
			       "a\"b",
			       true,
			       1e100,
			       -5000000000 };

	return made;
}

CALLED int bottom(int seed)
{
	int doubled = 2 * seed;

	return doubled + 1; /* line: bottom */
}

INLINED int through(int passed)
{
	return bottom(passed + 7) ^ 1; /* line: through */
}

CALLED int descend(int level, int carried)
{
	int mine = carried * 3 + level;

	TRACE(level, mine);
	if (level == 0)
		return through(mine); /* line: last-level */

	int below = descend(level - 1, mine); /* line: recursion */

	return (below ^ mine) * carried + level;
}

#endif
