/*
 * The frame for snippets of C. Each work-group is one wave, and each lane that its struct wave
 * names in exec runs the chosen snippet on its row of v. The rig appends run_snippet to this file.
 */
#include <math.h>

#include "../wave.h"

#define ballot __builtin_amdgcn_ballot_w64

/* The compiler turns the atomic into a DPP reduction in whole-wave mode and one lane's atomic. */
#define REDUCE_IN_LDS(operation, start, value)                                                 \
	({                                                                                     \
		static __attribute__((address_space(3), loader_uninitialized)) uint32_t total; \
		total = start;                                                                 \
		__builtin_amdgcn_wave_barrier();                                               \
		__atomic_fetch_##operation(&total, value, __ATOMIC_SEQ_CST);                   \
		__builtin_amdgcn_wave_barrier();                                               \
		__atomic_load_n(&total, __ATOMIC_SEQ_CST);                                     \
	})

typedef __attribute__((address_space(1))) uint32_t global_word;

uint32_t __ockl_wfred_add_u32(uint32_t value);
uint32_t __ockl_wfred_min_u32(uint32_t value);
uint32_t __ockl_wfred_xor_u32(uint32_t value);

/* Inlined, so that the compiler knows that all lanes have the same memory. */
// NOLINTNEXTLINE(clang-diagnostic-undefined-internal): the rig appends the definition
static __attribute__((always_inline)) void run_snippet(uint32_t snippet, uint32_t *v,
						       global_word *memory);

__attribute__((amdgpu_kernel)) void run(struct wave *waves, global_word *memory, uint32_t snippet)
{
	struct wave *wave = &waves[__builtin_amdgcn_workgroup_id_x()];
	uint32_t lane = __builtin_amdgcn_workitem_id_x();

	if (wave->exec >> lane & 1)
		run_snippet(snippet, wave->v[lane], memory);
}
