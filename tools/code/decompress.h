/* Decompresses offload bundles for the loader. A struct expansions is for one thread. */
#ifndef HSALITE_TOOLS_CODE_DECOMPRESS_H
#define HSALITE_TOOLS_CODE_DECOMPRESS_H

#include "loader/bundle.h"

/*
 * Limits on all of a file's bundles together. Machine code shrinks by tens, so a far greater ratio
 * marks a file that was made to exhaust memory. A small one is exempt: its tables may be all zeros.
 */
#define MAX_EXPANDED_SIZE (UINT64_C(16) << 30)
#define MAX_EXPANSION_RATIO 1000
#define EXEMPT_EXPANDED_SIZE (UINT64_C(256) << 20)

/* Owns what has been decompressed. Starts as zeros. */
struct expansions {
	void **blocks;
	size_t count;
	uint64_t total_size;
	uint64_t packed_size; /* of all the bundles, known from the first on */
};

/* Its context is a struct expansions. */
bundle_expander expand_bundle;

void expansions_free(struct expansions *expansions);

#endif
