/*
 * Clang offload bundles: the same kernels built for several GPUs, in one file. A HIP program or
 * library has one bundle for each of its source files, in a row in its section .hip_fatbin.
 *
 * A list points into the bytes that it was read from. There is no other state, so any thread may
 * call anything on a list of its own.
 */
#ifndef HSALITE_LOADER_BUNDLE_H
#define HSALITE_LOADER_BUNDLE_H

#include "loader/target.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_BUNDLE_MAGIC "CCOB"

/* Of a bundle, HIP program or HIP library. Only its tables are read. */
#define BUNDLE_MAX_FILE_SIZE (UINT64_C(64) << 30)

struct span {
	const uint8_t *bytes;
	size_t size;
};

struct bundle_entry {
	struct span code;	 /* for code_object_open(), which has yet to check it */
	uint64_t offset;	 /* of the code in the file, unless its bundle is compressed */
	struct target_id target; /* as the bundle labels it */
	size_t bundle;		 /* which of the file's bundles it is in, from 0 */
};

/* In the file's order. Entries for the host, or for a GPU that we cannot name, are left out. */
struct bundle_list {
	struct bundle_entry *entries;
	size_t count;
};

/*
 * Decompresses the bundle at the start of `rest`, and moves `rest` past it. The plain bundle must
 * last as long as the list.
 */
typedef bool bundle_expander(void *context, struct span *rest, struct span *plain,
			     struct loader_error *error);

/*
 * Lists what a bundle, HIP program or HIP library holds. Any other file gives an empty list, and is
 * code_object_open()'s to load or to explain. Without an expander, compressed bundles are refused.
 * The caller frees the entries, even on failure.
 */
bool bundle_list_read(struct bundle_list *list, struct span file, bundle_expander *expand,
		      void *context, struct loader_error *error);

/*
 * The same for an open file of that size, and without an expander. Nothing is mapped, so the file
 * may shrink meanwhile. An entry's code has a size and no bytes.
 */
bool bundle_list_read_file(struct bundle_list *list, int fd, uint64_t size,
			   struct loader_error *error);

/*
 * Keeps of each bundle only the entry that suits the GPU best: its own processor before a generic
 * one, then the one that sets more features. Fails with LOADER_WRONG_GPU if that would empty it.
 */
bool bundle_list_choose(struct bundle_list *list, const struct target_id *gpu,
			struct loader_error *error);

#endif
