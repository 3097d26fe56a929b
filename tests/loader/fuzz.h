/* The loader's entry point for libFuzzer, which the seeded tests call too. Any thread may. */
#ifndef HSALITE_TESTS_LOADER_FUZZ_H
#define HSALITE_TESTS_LOADER_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* How far an input got. */
enum fuzz_outcome {
	FUZZ_REFUSED,
	FUZZ_METADATA_REFUSED,
	FUZZ_ACCEPTED,
};

/* Opens, lays out and parses the bytes, and aborts if a promise of the loader's headers breaks. */
enum fuzz_outcome fuzz_loader(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
