/* The input is an offload bundle, or a HIP program or library. */
#include "target.h"

bool fuzz_target(const uint8_t *bytes, size_t size)
{
	return check_bundles(bytes, size);
}
