/* NumPy's file for one array (NumPy, lib/format.py). Nothing here has state. */
#ifndef HSALITE_TOOLS_DATA_NPY_H
#define HSALITE_TOOLS_DATA_NPY_H

#include <stdint.h>

#include "tools/data/numbers.h"

#define NPY_MAX_DIMENSIONS 64	  /* as in NumPy 2 */
#define NPY_MAX_HEADER_SIZE 10000 /* what numpy.load() takes by default */

struct shape {
	uint64_t lengths[NPY_MAX_DIMENSIONS];
	size_t count;
};

struct npy_array {
	/* A bool is an unsigned byte, and a complex number is two floats. */
	struct number_type type;
	size_t header_size; /* all the rest of the file is the elements, in C's order */
};

bool npy_has_magic(const uint8_t *bytes, size_t size);

/* Returns NULL, or why a kernel cannot take the array as it is and what to do. */
const char *npy_read(const uint8_t *bytes, size_t size, struct npy_array *array);

struct npy_header {
	uint8_t bytes[2048];
	size_t size;
};

struct npy_header npy_make_header(struct number_type type, const struct shape *shape);

#endif
