/* How long an instruction is, by its format. Constant, so any thread may call it. */
#ifndef HSALITE_GPU_ENCODINGS_H
#define HSALITE_GPU_ENCODINGS_H

#include <stdint.h>

/* Where a format has sources that can bring one more word. */
enum encoding_sources {
	NO_SOURCES,
	ONE_SCALAR,
	TWO_SCALARS,
	ONE_VECTOR,
	THREE_VECTORS, /* in the second word */
	TWO_VECTORS,   /* one in each word */
};

/* The first row that matches the first word counts. The last row of a table matches all. */
struct encoding {
	uint32_t mask, match;
	uint32_t words;
	enum encoding_sources sources;
};

extern const struct encoding gfx9_encodings[], gfx103_encodings[], gfx11_encodings[],
	gfx12_encodings[];

/* The bytes of the instruction that begins with these two words, or 0 if no format does. */
uint32_t instruction_length(const struct encoding *encodings, const uint32_t words[2]);

#endif
