/* The kernel of waves.c: every fourth work-item votes yes, and each wave counts its votes. */
#include <hip/hip_runtime.h>

#include "vote.h"

/* One instruction compares in all lanes, and leaves a bit for each in scalar registers. */
__device__ static uint64_t ballot(bool yes)
{
	return __builtin_amdgcn_ballot_w64(yes);
}

extern "C" __global__ void vote(struct vote *waves)
{
	uint64_t present = ballot(true), in_favour = ballot(threadIdx.x % 4 == 0);
	uint32_t careless = in_favour; /* as code that was written for 32 lanes has it */

	if (__lane_id() == 0)
		waves[threadIdx.x / warpSize] = { present, in_favour,
						  (uint32_t)__builtin_popcountll(in_favour),
						  (uint32_t)__builtin_popcount(careless) };
}
