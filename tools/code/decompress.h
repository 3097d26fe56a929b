/* Decompresses offload bundles for the loader. A struct expansions is for one thread. */
#ifndef HSALITE_TOOLS_CODE_DECOMPRESS_H
#define HSALITE_TOOLS_CODE_DECOMPRESS_H

#include "loader/bundle.h"

#define MAX_EXPANDED_GIB 4 /* all of a file's bundles together */

/* Owns what has been decompressed. Starts as zeros. */
struct expansions {
	void **blocks;
	size_t count;
	uint64_t total_size;
};

/* Its context is a struct expansions. */
bundle_expander expand_bundle;

void expansions_free(struct expansions *expansions);

#endif
