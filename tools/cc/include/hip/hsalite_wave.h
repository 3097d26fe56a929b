/* What the lanes of a wave do together: votes and shuffles. */
#ifndef HSALITE_HIP_WAVE_H
#define HSALITE_HIP_WAVE_H

#include <hsalite_device.h>

static constexpr int warpSize = __HSALITE_WAVE_SIZE;

__HSALITE_INLINE unsigned __lane_id()
{
	unsigned low = __builtin_amdgcn_mbcnt_lo(~0U, 0);

	return warpSize == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0U, low);
}

/* Lanes run in step, so this only keeps the compiler from moving accesses across it. */
__HSALITE_INLINE void __syncwarp(unsigned long long = ~0ULL)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
	__builtin_amdgcn_wave_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/* Votes, among the active lanes. */

__HSALITE_INLINE unsigned long long __ballot(int predicate)
{
#if __clang_major__ < 17
	constexpr int not_equal = 33; /* LLVM, IR/InstrTypes.h, ICMP_NE */

	return __builtin_amdgcn_uicmp(predicate, 0, not_equal);
#elif __HSALITE_WAVE_SIZE == 32
	return __builtin_amdgcn_ballot_w32(predicate);
#else
	return __builtin_amdgcn_ballot_w64(predicate);
#endif
}

__HSALITE_INLINE unsigned long long __activemask()
{
	return __ballot(1);
}

__HSALITE_INLINE int __any(int predicate)
{
	return __ballot(predicate) != 0;
}

__HSALITE_INLINE int __all(int predicate)
{
	return __ballot(!predicate) == 0;
}

/* Shuffles. A width, which is a power of two, cuts the wave into parts that shuffle apart. */

__HSALITE_INLINE int __hsalite_word_of_lane(int word, int lane)
{
#if __HSALITE_WAVE_SIZE == 32 || defined(__GFX9__) || defined(__GFX12__)
	return __builtin_amdgcn_ds_bpermute(4 * lane, word);
#else
	/* Here ds_bpermute stays within each half of the wave (LLVM, supportsWaveWideBPermute). */
	int result = 0;

#pragma nounroll
	for (int from = 0; from < warpSize; from++) {
		int offered = __builtin_amdgcn_readlane(word, from);

		result = from == lane ? offered : result;
	}
	return result;
#endif
}

template <typename T> __HSALITE_INLINE T __hsalite_value_of_lane(T value, int lane)
{
	int words[(sizeof(T) + 3) / 4] = {};

	__builtin_memcpy(words, &value, sizeof(T));
	for (int &word : words)
		word = __hsalite_word_of_lane(word, lane);
	__builtin_memcpy(&value, words, sizeof(T));
	return value;
}

/* Without this, clang takes a value that some lanes have not set as a sign that no lane gets here.
 */
#if __has_attribute(maybe_undef)
#define __HSALITE_MAYBE_UNSET __attribute__((maybe_undef))
#else
#define __HSALITE_MAYBE_UNSET
#endif

/* `source` is worked out from the lane, and from `first`, the lane with which its part begins. */
#define __HSALITE_SHUFFLE(name, Operand, source)                                                \
	template <typename T>                                                                   \
	__HSALITE_INLINE T name(__HSALITE_MAYBE_UNSET T value, Operand n, int width = warpSize) \
	{                                                                                       \
		unsigned lane = __lane_id(), first = lane & -width;                             \
                                                                                                \
		return __hsalite_value_of_lane(value, source);                                  \
	}                                                                                       \
	template <typename Mask, typename T>                                                    \
	__HSALITE_INLINE T name##_sync(Mask mask, __HSALITE_MAYBE_UNSET T value, Operand n,     \
				       int width = warpSize)                                    \
	{                                                                                       \
		__hsalite_lanes(mask);                                                          \
		return name(value, n, width);                                                   \
	}

template <typename Mask> __HSALITE_INLINE unsigned long long __hsalite_lanes(Mask mask)
{
	static_assert(8 * sizeof(Mask) >= warpSize,
		      "a wave has 64 lanes here, so its mask needs 64 bits: write ~0ULL");
	return mask;
}

__HSALITE_SHUFFLE(__shfl, int, first + (n & (width - 1)))
__HSALITE_SHUFFLE(__shfl_up, unsigned, n <= lane - first ? lane - n : lane)
__HSALITE_SHUFFLE(__shfl_down, unsigned, n < first + width - lane ? lane + n : lane)
__HSALITE_SHUFFLE(__shfl_xor, int, (lane ^ n) < first + width ? lane ^ n : lane)

template <typename Mask> __HSALITE_INLINE unsigned long long __ballot_sync(Mask mask, int predicate)
{
	return __ballot(predicate) & __hsalite_lanes(mask);
}

template <typename Mask> __HSALITE_INLINE int __any_sync(Mask mask, int predicate)
{
	return __ballot_sync(mask, predicate) != 0;
}

template <typename Mask> __HSALITE_INLINE int __all_sync(Mask mask, int predicate)
{
	return __ballot_sync(mask, !predicate) == 0;
}

#endif
