/* The input is a file of NumPy's. */
#include "tools/data/npy.h"

#include "target.h"

bool fuzz_target(const uint8_t *bytes, size_t size)
{
	struct npy_array array;

	if (npy_read(bytes, size, &array))
		return false;
	PROMISE(npy_has_magic(bytes, size));
	PROMISE(array.header_size <= size);
	PROMISE(array.type.kind != NUMBER_UNKNOWN && array.type.size <= sizeof(uint64_t));
	PROMISE((size - array.header_size) % array.type.size == 0);
	return true;
}
