/*
 * Stands in for Csmith's runtime, on the host and on the GPU alike. A generated program ends by
 * feeding each of its variables to a checksum. The host prints it, and the kernel stores it.
 */
#ifndef TESTS_SIM_CHECKS_CSMITH_H
#define TESTS_SIM_CHECKS_CSMITH_H

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>

/* At -O0, clang 19's register usage analysis crashes on some programs' static functions. */
#if defined(__AMDGCN__) && !defined(__OPTIMIZE__)
#define AVOID_STATIC
#define STATIC __attribute__((weak)) inline
#else
#define STATIC static
#endif

/* Csmith's wrappers keep arithmetic clear of undefined behaviour. These macros configure them. */
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#include <csmith/safe_math.h>

static uint64_t crc32_context;

/* Every step is a bijection, so that one wrong variable always changes the result. */
static __attribute__((noinline)) void add_to_checksum(uint64_t value)
{
	crc32_context = (crc32_context ^ value) * 0x9e3779b97f4a7c15 + 1;
	crc32_context ^= crc32_context >> 29;
}

static int generated_main(void);

#ifdef __AMDGCN__
__attribute__((amdgpu_kernel)) void checksum(uint64_t *result)
{
	generated_main();
	*result = crc32_context;
}
#else
#include <inttypes.h>
#include <stdio.h>

int main(void)
{
	generated_main();
	printf("%016" PRIx64 "\n", crc32_context);
}
#endif

#ifdef AVOID_STATIC
#define static
#endif

#define main generated_main
#define transparent_crc(value, name, verbose) add_to_checksum(value)
#define crc32_gentab()
#define platform_main_begin()
#define platform_main_end(checksum, verbose)
#define printf(...)

#endif
