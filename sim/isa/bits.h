/* Bit fields, masks and pseudo-random numbers. Pure functions, for any thread. */
#ifndef SIM_ISA_BITS_H
#define SIM_ISA_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* For the rare part of a hot function, which then needs no large frame. */
#define NEVER_INLINE static __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Runs the next statement with `lane` at each set bit of a mask, lowest first. */
#define FOR_EACH_LANE(mask)                                                                  \
	for (uint64_t rest = (mask), lane = 0; rest && (lane = __builtin_ctzll(rest), true); \
	     rest &= rest - 1)

/* Where a field lies in an instruction's first 64 bits. A width of 0 reads as 0. */
struct field {
	uint8_t first;
	uint8_t width;
};

static inline uint64_t low_bits(unsigned count)
{
	return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* Fibonacci hashing: every bit of the key counts, so keys a power of two apart do not collide. */
static inline unsigned hash_to_bits(uint64_t key, unsigned bits)
{
	return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

static inline uint32_t bits_at(uint64_t value, unsigned first, unsigned width)
{
	return (uint32_t)(value >> first & low_bits(width));
}

static inline bool bit_at(uint64_t value, unsigned position)
{
	return value >> position & 1;
}

static inline uint32_t field_of(uint64_t value, struct field field)
{
	return bits_at(value, field.first, field.width);
}

/* The opposite. What does not fit the field is dropped. */
static inline uint32_t in_field(uint32_t value, struct field field)
{
	return bits_at(value, 0, field.width) << field.first;
}

static inline int64_t sign_extend(uint64_t value, unsigned width)
{
	return width ? (int64_t)(value << (64 - width)) >> (64 - width) : 0;
}

static inline uint32_t merge_bits(uint32_t old, uint32_t fresh, uint32_t mask)
{
	return (old & ~mask) | (fresh & mask);
}

static inline uint64_t join_words(uint32_t low, uint32_t high)
{
	return (uint64_t)high << 32 | low;
}

static inline uint64_t smaller_of(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t divide_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit;
}

/* Knuth's 64-bit linear congruential generator; only the high half is worth having. */
static inline uint32_t next_random(uint64_t *state)
{
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (uint32_t)(*state >> 32);
}

static inline void fill_with_junk(uint32_t *words, size_t count, uint64_t *random)
{
	for (size_t i = 0; i < count; i++)
		words[i] = next_random(random);
}

#endif
