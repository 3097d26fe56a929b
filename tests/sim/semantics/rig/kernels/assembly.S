// The frame for snippets of assembly. Each work-group is one wave. It loads its struct wave, calls
// the chosen snippet and stores the state back. The rig appends the snippets to this file.
//
// A snippet may use v0 to v29, a0 to a3, s0 to s11, and the names below.
#include "../wave.h"

#define LANE v30
#define OWN_SLOT v31     // the offset of the lane's eight bytes in LDS and in MEMORY
#define MEMORY s[22:23]  // the wave's share of VRAM
#if LANES == 32
#define VCC vcc_lo
#define MASK s8
#else
#define VCC vcc
#define MASK s[8:9]
#endif

// LLVM knows gfx9's names for these on gfx11, but not on gfx10.
#ifdef __GFX10__
#define v_add_u32 v_add_nc_u32
#define v_add_u32_e64 v_add_nc_u32_e64
#define v_add_u32_sdwa v_add_nc_u32_sdwa
#define v_add_i32 v_add_nc_i32
#define v_sub_u32 v_sub_nc_u32
#define v_sub_u32_e64 v_sub_nc_u32_e64
#define v_sub_u32_sdwa v_sub_nc_u32_sdwa
#define v_sub_u32_dpp v_sub_nc_u32_dpp
#define v_sub_i32 v_sub_nc_i32
#define v_subrev_u32 v_subrev_nc_u32
#endif

.macro all_lanes
	s_mov_b32 exec_lo, -1
	s_mov_b32 exec_hi, -(LANES / 64)
.endm

.macro chosen_lanes
	s_mov_b64 exec, s[28:29]
.endm

.macro wait_for_memory
.if .amdgcn.gfx_generation_number >= 12
	s_wait_idle
.else
	s_waitcnt vmcnt(0) lgkmcnt(0)
.if .amdgcn.gfx_generation_number >= 10
	s_waitcnt_vscnt null, 0
.endif
.endif
.endm

// Leaves MEMORY plus an offset in v[24:25]. A wave's share never crosses a multiple of 4 GiB.
.macro flat_address offset
	v_add_u32 v24, s22, \offset
	v_mov_b32 v25, s23
.endm

// Runs a scalar instruction once for each lane, with s0 to s7 for v0 to v7 and SCC for its VCC bit.
.macro for_each_lane instruction:vararg
	s_mov_b32 m0, 0
1:
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
	v_readlane_b32 s\n, v\n, m0
.endr
	s_bitcmp1_b64 vcc, m0
	\instruction
	s_bitset0_b64 vcc, m0
	s_cbranch_scc0 2f
	s_bitset1_b64 vcc, m0
2:
	v_writelane_b32 v6, s6, m0
	v_writelane_b32 v7, s7, m0
	s_add_u32 m0, m0, 1
	s_cmp_lt_u32 m0, LANES
	s_cbranch_scc1 1b
.endm

.macro begin_snippet number
	.org snippets + \number * SNIPPET_BYTES
.endm

.macro end_snippet
	s_setpc_b64 s[26:27]
.endm

.rodata
.p2align 6
.amdhsa_kernel run
	.amdhsa_user_sgpr_kernarg_segment_ptr 1
	.amdhsa_user_sgpr_count 15 // gfx1100 and gfx1102 need sixteen initial SGPRs in wave32
	.amdhsa_kernarg_size 24
	.amdhsa_group_segment_fixed_size WAVE_MEMORY_BYTES
	.amdhsa_next_free_vgpr 40
	.amdhsa_next_free_sgpr 32
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
	.amdhsa_accum_offset 36
#elif LANES == 32
	.amdhsa_wavefront_size32 1
#endif
.end_amdhsa_kernel

.text
.globl run
.protected run
.type run, @function
.p2align 8
run: // (struct wave *waves, void *memory, uint32_t snippet), with the work-group's number in s15
	s_load_dwordx4 s[20:23], s[0:1], 0
	s_load_dword s24, s[0:1], 16
	wait_for_memory
#ifdef __GFX12__
	s_mov_b32 s15, ttmp9
#endif
	s_mul_i32 s0, s15, WAVE_BYTES
	s_add_u32 s20, s20, s0
	s_addc_u32 s21, s21, 0
	s_mul_i32 s0, s15, WAVE_MEMORY_BYTES
	s_add_u32 s22, s22, s0
	s_addc_u32 s23, s23, 0

	v_and_b32 LANE, MAX_LANES - 1, v0
	v_lshlrev_b32 OWN_SLOT, 3, LANE
	v_mul_u32_u24 v32, WAVE_VGPRS * 4, LANE
	s_load_dwordx4 s[28:31], s[20:21], 0
	s_load_dword s25, s[20:21], 16
.irp n, 0, 4, 8, 12, 16, 20
	global_load_dwordx4 v[\n:\n + 3], v32, s[20:21] offset:WAVE_HEADER_BYTES + \n * 4
.endr
	wait_for_memory

	s_setreg_b32 hwreg(HW_REG_MODE, 0, 10), s25
	s_mov_b64 vcc, s[30:31]
	chosen_lanes
	s_mul_i32 s24, s24, SNIPPET_BYTES
	s_getpc_b64 s[0:1]
1:
	s_add_u32 s24, s24, snippets - 1b
	s_add_u32 s0, s0, s24
	s_addc_u32 s1, s1, 0
	s_swappc_b64 s[26:27], s[0:1]
	wait_for_memory
	s_nop 7

	s_mov_b64 s[0:1], exec
	all_lanes
.irp n, 0, 4, 8, 12, 16, 20
	global_store_dwordx4 v32, v[\n:\n + 3], s[20:21] offset:WAVE_HEADER_BYTES + \n * 4
.endr
	v_mov_b32 v24, s0
	v_mov_b32 v25, s1
	v_mov_b32 v26, vcc_lo
	v_mov_b32 v27, vcc_hi
	v_mov_b32 v28, 0
	global_store_dwordx4 v28, v[24:27], s[20:21]
	s_endpgm

snippets:
