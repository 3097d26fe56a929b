/* The input is a code object. */
#include "target.h"

bool fuzz_target(const uint8_t *bytes, size_t size)
{
	return check_code_object(bytes, size);
}
