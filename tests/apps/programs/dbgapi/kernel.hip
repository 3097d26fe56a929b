/*
 * Marks its registers, traps, and then goes round a loop until a debugger sets s41. After the first
 * round nothing changes any more, so two debuggers in turn can look at the very same state. It is
 * compiled without HIP's headers.
 */
#include "marks.h"

#ifdef __GFX12__
#define BARRIER "s_barrier_signal -1\n s_barrier_wait -1\n"
#else
#define BARRIER "s_barrier\n"
#endif

#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define MARK_AGPR "v_accvgpr_write_b32 a3, %[mark]\n"
#define AGPR , "a3"
#else
#define MARK_AGPR ""
#define AGPR
#endif

/* If it is to abort, the wave with the group's first item does, and the others go round. */
extern "C" __attribute__((global)) void hold(unsigned *out, unsigned aborts)
{
	static __attribute__((shared)) volatile unsigned lds[ITEMS];
	volatile unsigned stack[3];
	unsigned item = __builtin_amdgcn_workitem_id_x(), x = __builtin_amdgcn_workgroup_id_x(),
		 y = __builtin_amdgcn_workgroup_id_y(), mark = MARK(x, y, item), written;
	auto *slot = (__attribute__((address_space(5))) volatile unsigned *)&stack[item % 3];

	lds[item] = mark;
	*slot = ~mark;
	__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
	asm volatile(
		"v_mov_b32 v40, %[mark]\n v_mov_b32 v41, 0\n v_mov_b32 v42, 0\n"
		"v_mov_b32 v43, %[slot]\n s_mov_b32 s40, %[scalar]\n s_mov_b32 s41, 0\n"
		"s_mov_b32 m0, %[m0]\n s_mov_b32 vcc_lo, %[vcc]\n s_mov_b32 vcc_hi, 0\n" MARK_AGPR BARRIER
		"s_cmp_eq_u32 %[aborts], 0\n s_cbranch_scc1 1f\n"
		"s_cmp_eq_u32 %[first], 0\n s_cbranch_scc0 2f\n"
		"s_trap 2\n"
		"1: s_trap 3\n"
		"2: v_or_b32 v41, %[bit], v40\n"
		"s_cmp_eq_u32 s41, 0\n s_sleep 10\n s_cbranch_scc1 2b\n"
		"v_mov_b32 %[written], v42"
		: [written] "=v"(written)
		: [mark] "v"(mark), [slot] "v"(slot), [aborts] "s"(aborts),
		  [first] "s"(__builtin_amdgcn_readfirstlane(item)), [scalar] "n"(SCALAR_MARK),
		  [m0] "n"(M0_MARK), [vcc] "n"(VCC_MARK), [bit] "n"(STEP_BIT)
		: "v40", "v41", "v42", "v43", "s40", "s41", "vcc", "scc", "memory" AGPR);
	out[(y * __builtin_amdgcn_grid_size_x() / ITEMS + x) * ITEMS + item] = written;
}
