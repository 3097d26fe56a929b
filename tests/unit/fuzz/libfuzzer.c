/* A target's entry point for libFuzzer. */
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_target(bytes, size);
	return 0;
}
