/*
 * Instructions that compilers seldom choose, a few lines of assembly each. LLVM encodes them;
 * the expected values are worked out from what each instruction is meant to do, without running it.
 */
#include "sim/shader-core/rig.h"

#include <stdio.h>
#include <string.h>

#define LANE 5
#define RESULTS 1024

/*
 * A snippet starts with the lane's number in v0, four times that in v31, and 0xaaaaaaaa in v1.
 * s[0:1] points at 256 bytes that count up from 0, and s[4:7] is a raw buffer of the first 32.
 * What it leaves in v1 of lane 5 is compared.
 */
#define FRAME                                                                      \
	"v_lshlrev_b32 v31, 2, v0\n v_mov_b32 v1, 0xaaaaaaaa\n"                    \
	"s_mov_b64 s[4:5], s[0:1]\n s_mov_b32 s6, 32\n s_mov_b32 s7, 0x30027fac\n" \
	"%s\n s_waitcnt 0\n global_store_dword v31, v1, s[0:1] offset:1024"

struct snippet {
	const char *target;
	uint32_t expected;
	const char *text;
};

/* clang-format off */
static const struct snippet scalar_snippets[] = {
	{ "gfx906", 0x00f0000f, "s_wqm_b32 s8, 0x00400001\n v_mov_b32 v1, s8" },
	{ "gfx906", 0x21, "s_quadmask_b32 s8, 0x00400001\n v_mov_b32 v1, s8" },
	{ "gfx906", 0xc0000033, "s_bitreplicate_b64_b32 s[8:9], 0x80050000\n v_mov_b32 v1, s9" },
	{ "gfx906", 0xfffffffb, "s_mov_b32 s9, 0xb0\n s_bfe_i32 s8, s9, 0x40004\n v_mov_b32 v1, s8" },
	{ "gfx906", 0xfffffff1, "s_movk_i32 s8, 5\n s_mulk_i32 s8, -3\n v_mov_b32 v1, s8" },
	{ "gfx906", 1, "s_mov_b32 s8, 3\n s_cmpk_lt_u32 s8, 0xffff\n v_mov_b32 v1, src_scc" },
	{ "gfx906", 0, "s_mov_b32 s8, 3\n s_cmpk_lt_i32 s8, 0xffff\n v_mov_b32 v1, src_scc" },
	{ "gfx906", 1, "s_add_i32 s8, 0x7fffffff, 1\n v_mov_b32 v1, src_scc" },
	{ "gfx906", 7, "s_mov_b32 s10, 7\n s_mov_b32 m0, 2\n s_nop 0\n s_movrels_b32 s8, s8\n v_mov_b32 v1, s8" },
	{ "gfx906", 0xfffffff0, "s_andn1_wrexec_b64 s[8:9], 15\n v_mov_b32 v1, s8" },
	{ "gfx906", 0x10000, "s_mov_b64 s[8:9], src_shared_base\n v_mov_b32 v1, s9" },
	{ "gfx906", 2, "s_getreg_b32 s8, hwreg(HW_REG_SH_MEM_BASES, 0, 16)\n v_mov_b32 v1, s8" },
	/* The rig gives a wave 64 VGPRs, scratch and 112 SGPRs. With AGPRs, 64 are before the first. */
	{ "gfx906", 6 << 24 | 15 << 8, "s_getreg_b32 s8, hwreg(HW_REG_GPR_ALLOC)\n v_mov_b32 v1, s8" },
	{ "gfx942", 6 << 24 | 15 << 12 | 7 << 6, "s_getreg_b32 s8, hwreg(HW_REG_GPR_ALLOC)\n v_mov_b32 v1, s8" },
	{ "gfx1030", 15 << 8, "s_getreg_b32 s8, hwreg(HW_REG_GPR_ALLOC)\n v_mov_b32 v1, s8" },
	{ "gfx942", 0, "s_getreg_b32 s8, hwreg(21)\n v_mov_b32 v1, s8" },
	{ "gfx1102", 1, "s_getreg_b32 s8, hwreg(HW_REG_STATUS, 29, 1)\n v_mov_b32 v1, s8" },
	{ "gfx1201", 1, "s_getreg_b32 s8, hwreg(HW_REG_STATE_PRIV, 18, 1)\n v_mov_b32 v1, s8" },
	{ "gfx1201", 1, "s_sendmsg_rtn_b32 s8, sendmsg(0x87)\n s_getreg_b32 s9, hwreg(HW_REG_HW_ID1, 18, 3)\n s_waitcnt 0\n s_cmp_eq_u32 s8, s9\n v_mov_b32 v1, src_scc" },
	{ "gfx1102", 0x56781234, "s_mov_b32 s9, 0x12345678\n s_pack_hl_b32_b16 s8, s9, s9\n v_mov_b32 v1, s8" },
	{ "gfx1102", RIG_DOORBELL, "s_sendmsg_rtn_b32 s8, sendmsg(MSG_RTN_GET_DOORBELL)\n s_waitcnt 0\n v_mov_b32 v1, s8" },
	{ "gfx1030", 7, "s_mov_b32 m0, 7\n s_mov_b32 null, 9\n s_add_u32 s8, m0, null\n v_mov_b32 v1, s8" },
	{ "gfx1151", 0x40400000, "s_mov_b32 exec_lo, 0\n s_add_f32 s8, 1.0, 2.0\n s_mov_b32 exec_lo, -1\n v_mov_b32 v1, s8" },
	{ "gfx906", 0x1f1e1d1c, "s_buffer_load_dwordx2 s[8:9], s[4:7], 28\n s_waitcnt 0\n s_or_b32 s8, s8, s9\n v_mov_b32 v1, s8" },
	/* "Scalar Memory Addressing": the base and each offset are aligned before they are added. */
	{ "gfx906", 0x0f0e0d0c, "s_or_b32 s8, s0, 3\n s_mov_b32 s9, s1\n s_mov_b32 s10, 7\n s_load_dword s8, s[8:9], s10 offset:11\n s_waitcnt 0\n v_mov_b32 v1, s8" },
	{ "gfx1102", 0x07060504, "s_or_b32 s8, s0, 2\n s_mov_b32 s9, s1\n s_load_b32 s8, s[8:9], 6\n s_waitcnt 0\n v_mov_b32 v1, s8" },
	{ "gfx1030", 0x1f1e1d1c, "s_or_b32 s4, s4, 1\n s_mov_b32 s10, 3\n s_buffer_load_dword s8, s[4:7], s10 offset:31\n s_waitcnt 0\n v_mov_b32 v1, s8" },
	{ "gfx1201", 0x0706, "s_or_b32 s8, s0, 3\n s_mov_b32 s9, s1\n s_mov_b32 s10, 3\n s_load_u16 s8, s[8:9], s10 offset:3\n s_waitcnt 0\n v_mov_b32 v1, s8" },
	{ "gfx1201", 0x05, "s_or_b32 s4, s4, 3\n s_buffer_load_u8 s8, s[4:7], 5\n s_waitcnt 0\n v_mov_b32 v1, s8" },
	{ "gfx906", 0x03020105, "s_mov_b32 s8, 5\n s_atomic_add s8, s[0:1], 0\n s_load_dword s9, s[0:1], 0\n s_waitcnt 0\n v_mov_b32 v1, s9" },
};

static const struct snippet modifier_snippets[] = {
	{ "gfx906", 0xaaaa39aa, "v_mov_b32 v2, 0x12345678\n v_add_u32_sdwa v1, v2, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2 src1_sel:DWORD" },
	{ "gfx906", 0xffff8500, "v_mov_b32 v2, 0x80\n v_or_b32_sdwa v1, v2, v0 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:DWORD src1_sel:DWORD" },
	{ "gfx906", 0xffff8000, "s_mov_b32 s8, 0x80000000\n v_mov_b32_sdwa v1, sext(s8) src0_sel:WORD_1" },
	{ "gfx906", 0x0000000a, "v_add_u16 v1, v0, v0" },
	{ "gfx906", 0xaaaa001e, "v_mad_u16 v1, v0, v0, v0" },
	{ "gfx906", 0x001eaaaa, "v_mad_u16 v1, v0, v0, v0 op_sel:[0,0,0,1]" },
	{ "gfx1102", 0xaaaa000a, "v_add_nc_u16 v1, v0, v0" },
	{ "gfx1102", 0x4000aaaa, "v_mov_b32 v2, 0x3c000000\n .long 0x65030582 ; v_add_f16 v1.h, v2.h, v2.h" },
	{ "gfx1100", 0x1234aaaa, "v_mov_b32 v2, 0x56781234\n .long 0x7f02cd02 ; v_swap_b16 v1.h, v2.l" },
	{ "gfx1100", 0x12345678, "v_mov_b32 v1, 0x56781234\n .long 0x7e02cd81 ; v_swap_b16 v1.l, v1.h" },
	{ "gfx1100", 0x00aaaaaa, "v_mov_b32 v2, 0x80004\n .long 0xd6162001, 0x040a0280 ; v_alignbit_b32 v1, 0, v1, v2.h" },
	{ "gfx1100", 1, "v_mov_b32 v2, 0x1000000\n .long 0x7cfb04f2 ; v_cmp_class_f16 vcc_lo, 1.0, v2.h\n v_cndmask_b32 v1, 0, 1, vcc_lo" },
	{ "gfx906", 0xffffffff, "v_add_u32 v1, v1, v1 clamp" },
	{ "gfx906", 0x3f800000, "v_add_f32 v1, |-2.0|, -0.5 clamp" },
	{ "gfx906", 0x40000000, "v_add_f32 v1, 1.0, 1.0 mul:4" },
	{ "gfx906", 0x41000000, "s_setreg_imm32_b32 hwreg(HW_REG_MODE), 0\n v_add_f32 v1, 1.0, 1.0 mul:4" },
	{ "gfx906", 0xff7fffff, "s_setreg_imm32_b32 hwreg(HW_REG_MODE), 1\n v_mov_b32 v2, 0xff7fffff\n v_add_f32 v1, v2, 0 mul:2" },
	{ "gfx906", 0xc4004200, "v_mov_b32 v2, 0x40003c00\n v_pk_add_f16 v1, v2, v2 op_sel:[1,0] neg_hi:[1,1]" },
	{ "gfx906", 0x40a00000, "v_mov_b32 v2, 0x40003c00\n v_fma_mix_f32 v1, v2, v2, 1.0 op_sel:[1,1,0] op_sel_hi:[1,1,0]" },
	{ "gfx90a", 0xc0c00000, "v_mov_b32 v2, 2.0\n v_mov_b32 v3, 4.0\n v_pk_add_f32 v[2:3], v[2:3], v[2:3] op_sel_hi:[0,1] neg_hi:[1,1]\n v_mov_b32 v1, v3" },
	{ "gfx90a", 7, "v_mov_b32 v2, 7\n v_mov_b32 v3, 9\n v_pk_mov_b32 v[2:3], v[2:3], v[2:3] op_sel:[1,0]\n v_mov_b32 v1, v3" },
	{ "gfx1102", 5, "v_mov_b32 v2, v0\n v_dual_mov_b32 v2, v1 :: v_dual_mov_b32 v1, v2" },
	{ "gfx906", 9, "v_mov_b32 v4, 9\n s_set_gpr_idx_on 2, gpr_idx(SRC0)\n v_mov_b32 v1, v2\n s_set_gpr_idx_off" },
	{ "gfx1102", 10, "v_add_co_u32 v2, null, v1, v1\n v_add_co_ci_u32 v1, null, v0, v0, null" },
	{ "gfx1102", 5, "s_mov_b32 m0, 1\n v_movreld_b32 v0, v0" },
	{ "gfx908", 5, "v_accvgpr_write_b32 a1, v0\n v_accvgpr_write_b32 a0, 0\n v_accvgpr_read_b32 v1, a1" },
};

static const struct snippet arithmetic_snippets[] = {
	{ "gfx906", 0x3f800001, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1\n v_mov_b32 v2, 1\n v_add_f32 v1, 1.0, v2" },
	{ "gfx1102", 0x3f7fffff, "s_round_mode 3\n v_mov_b32 v2, 1\n v_sub_f32 v1, 1.0, v2" },
	{ "gfx1102", 0x80000000, "s_denorm_mode 1\n v_mul_f32 v1, -1.0, v0" },
	{ "gfx906", 0, "v_mad_f32 v1, v0, 1.0, v0" },
	/* As measured on a gfx90a in LLVM's pull request 205101, and as -2^-24 times 2^-14 should be. */
	{ "gfx90a", 0, "v_mov_b32 v2, 0x8001\n v_mov_b32 v3, 0x400\n v_dot2_f32_f16 v1, v2, v3, 0" },
	{ "gfx942", 0xac800000, "v_mov_b32 v2, 0x8001\n v_mov_b32 v3, 0x400\n v_dot2_f32_f16 v1, v2, v3, 0" },
	/* NEG_HI takes the addend's absolute value: 2 * 2 + |-1|. */
	{ "gfx1100", 0x40a00000, "v_mov_b32 v2, 0x4000\n v_dot2_f32_f16 v1, v2, v2, -1.0 neg_hi:[0,0,1]" },
	{ "gfx906", 0x00ff34aa, "v_mov_b32 v2, 0x12345678\n s_mov_b32 s8, 0x0c080600\n v_perm_b32 v1, v2, v1, s8" },
	{ "gfx906", 14, "v_mov_b32 v2, 0x01020304\n v_sad_u8 v1, v2, v0, 7" },
	{ "gfx906", 0xfffffe53, "v_dot4_i32_i8 v1, v1, v0, 1" },
	{ "gfx1102", 851, "v_dot4_i32_iu8 v1, v1, v0, 1 neg_lo:[0,1,0]" },
	{ "gfx906", 0x40c00000, "v_mov_b32 v2, 0x40003c00\n v_dot2_f32_f16 v1, v2, v2, 1.0" },
	{ "gfx906", 0x40400000, "v_cubeid_f32 v1, 1.0, -4.0, 2.0" },
	{ "gfx906", 0x3fe45f30, "v_trig_preop_f64 v[2:3], 1.0, 0\n v_mov_b32 v1, v3" },
	{ "gfx942", 0xaaaac840, "v_cvt_pk_fp8_f32 v1, 1.0, -2.0" },
	{ "gfx942", 0x47600000, "v_mov_b32 v2, 0x7f\n v_cvt_f32_bf8 v1, v2" },
};

static const struct snippet memory_snippets[] = {
	{ "gfx906", 0x1b1a1918, "buffer_load_dword v1, v31, s[4:7], 0 offen offset:4" },
	{ "gfx906", 0, "buffer_load_dword v1, v31, s[4:7], 0 offen offset:12" },
	{ "gfx942", 0x1f1e1d1c, "buffer_load_dword v1, v31, s[4:7], 8 offen" },
	{ "gfx942", 0, "buffer_load_dword v1, v31, s[4:7], 12 offen" },
	{ "gfx1102", 0, "buffer_load_b32 v1, v31, s[4:7], 64 offen" },
	{ "gfx1102", 0x1f1e1d1c, "buffer_load_b64 v[1:2], v31, s[4:7], 0 offen offset:8\n s_waitcnt 0\n v_or_b32 v1, v1, v2" },
	{ "gfx906", 0x2b2a2928, "s_bitset1_b32 s5, 19\n buffer_load_dword v1, v0, s[4:7], 0 idxen" },
	{ "gfx906", 0x03020120, "v_mov_b32 v2, 4\n buffer_atomic_add v2, v31, s[4:7], 0 offen\n v_mov_b32 v2, 28\n v_cmpx_eq_u32 vcc, 5, v0\n buffer_atomic_add v2, off, s[4:7], 0\n buffer_load_dword v1, off, s[4:7], 0" },
	{ "gfx906", 0x41a80000, "tbuffer_load_format_xy v[2:3], v31, s[4:7], 0 format:[BUF_DATA_FORMAT_8_8,BUF_NUM_FORMAT_USCALED] offen\n s_waitcnt 0\n v_mov_b32 v1, v3" },
	{ "gfx1102", 0x00170016, "tbuffer_load_d16_format_xyzw v[2:3], v31, s[4:7], 0 format:[BUF_FMT_8_8_8_8_UINT] offen\n s_waitcnt 0\n v_mov_b32 v1, v3" },
	{ "gfx1102", 0x171680ff, "v_mov_b32 v2, 2.0\n v_mov_b32 v3, 0.5\n tbuffer_store_format_xy v[2:3], v31, s[4:7], 0 format:[BUF_FMT_8_8_UNORM] offen\n global_load_b32 v1, v31, s[0:1]" },
	{ "gfx906", 0x17161514, "buffer_load_format_x v1, v31, s[4:7], 0 offen" },
	/* LLVM's d16PreservesUnusedBits: a d16 load keeps the other half only without SRAM ECC. */
	{ "gfx900", 0xff94aaaa, "global_load_sbyte_d16_hi v1, v31, s[0:1] offset:128" },
	{ "gfx906", 0xff940000, "global_load_sbyte_d16_hi v1, v31, s[0:1] offset:128" },
	{ "gfx942", 0x0000ff94, "global_load_sbyte_d16 v1, v31, s[0:1] offset:128" },
	{ "gfx90a", 0xaaaa0000, "ds_write_b32 v31, v1\n ds_read_u16_d16_hi v1, v31" },
	{ "gfx1100", 0xaaaa1514, "buffer_load_d16_b16 v1, v31, s[4:7], 0 offen" },
	{ "gfx900", 0xaaaa0014, "tbuffer_load_format_d16_x v1, v31, s[4:7], 0 format:[BUF_DATA_FORMAT_8,BUF_NUM_FORMAT_UINT] offen" },
	{ "gfx906", 0x00000014, "tbuffer_load_format_d16_x v1, v31, s[4:7], 0 format:[BUF_DATA_FORMAT_8,BUF_NUM_FORMAT_UINT] offen" },
	{ "gfx1102", 0x1a191817, "global_load_addtid_b32 v1, s[0:1] offset:3" },
	{ "gfx906", 0x17161514, "s_mov_b32 m0, 64\n buffer_load_dword v31, s[4:7], 0 offen lds\n s_waitcnt 0\n ds_read_b32 v1, v31 offset:64" },
	{ "gfx1102", 0xaa050000, "v_lshlrev_b32 v2, 24, v0\n scratch_store_b64 off, v[1:2], off\n scratch_store_b64 off, v[1:2], off offset:8\n scratch_load_b32 v1, off, off offset:5" },
	/* With ADD_TID_ENABLE, gfx9's data format 1 adds 2^14 to a stride of 4, but not for a typed load. */
	{ "gfx906", 0x17161514, "s_sub_u32 s4, s0, 5 << 14\n s_subb_u32 s5, s1, 0\n s_or_b32 s5, s5, 4 << 16\n s_mov_b32 s7, 0x80cfac\n s_mov_b64 exec, 1 << 5\n buffer_load_dword v1, off, s[4:7], 0" },
	{ "gfx906", 0x14, "s_or_b32 s5, s5, 4 << 16\n s_mov_b32 s7, 0x80cfac\n buffer_load_format_x v1, off, s[4:7], 0" },
	/* gfx10 counts more formats before this one, and has one bit less for an offset. */
	{ "gfx1030", 0x17, "tbuffer_load_format_xyzw v[2:5], v31, s[4:7], 0 format:[BUF_FMT_8_8_8_8_UINT] offen\n s_waitcnt 0\n v_mov_b32 v1, v5" },
	{ "gfx1030", 0x00170016, "tbuffer_load_format_d16_xyzw v[2:3], v31, s[4:7], 0 format:[BUF_FMT_8_8_8_8_UINT] offen\n s_waitcnt 0\n v_mov_b32 v1, v3" },
	{ "gfx1030", 0x17161514, "global_load_dword v1, v31, s[0:1] dlc" },
	{ "gfx1030", 0x13121110, "v_or_b32 v2, 128, v31\n global_load_dword v1, v2, s[0:1] offset:-132" },
	/* Its scratch starts where s_setreg says, and an access may have no register at all. */
	{ "gfx1030", 0x97969594, "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s0\n s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1\n scratch_load_dword v1, off, off offset:4" },
	{ "gfx1030", 0x97969594, "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s0\n s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1\n v_mov_b32 v2, 4\n scratch_load_dword v1, v2, off" },
	{ "gfx906", 5, "ds_write2st64_b32 v31, v1, v0 offset0:1 offset1:2\n ds_read_b32 v1, v31 offset:512" },
	{ "gfx906", 9, "v_mov_b32 v2, 9\n ds_write_b32 v31, v0\n ds_cmpst_b32 v31, v0, v2\n ds_read_b32 v1, v31" },
	{ "gfx1102", 9, "v_mov_b32 v2, 9\n ds_store_b32 v31, v0\n ds_cmpstore_b32 v31, v2, v0\n ds_load_b32 v1, v31" },
	{ "gfx906", 11, "ds_write_b32 v31, v0\n ds_add_src2_u32 v31 offset:1\n ds_read_b32 v1, v31" },
	{ "gfx906", 69, "s_mov_b32 m0, 20\n ds_write_b32 v31, v0\n ds_append v2\n ds_read_b32 v1, v31" },
	{ "gfx906", 0, "ds_write_b32 v31, v0 offset:4096\n ds_read_b32 v1, v31 offset:4096" },
};

static const struct snippet lane_snippets[] = {
	{ "gfx906", 3, "v_mov_b32_dpp v1, v0 row_shr:2" },
	{ "gfx906", 0xaaaaaaaa, "v_mov_b32_dpp v1, v0 row_shr:6" },
	{ "gfx906", 0xaaaaaaaa, "v_mov_b32_dpp v1, v0 row_mirror bank_mask:0xd" },
	{ "gfx906", 0xffffffff, "v_subrev_u32_dpp v1, v0, v0 wave_shl:1" },
	{ "gfx1102", 12, "v_add3_u32_e64_dpp v1, v0, v0, v0 dpp8:[7,6,5,4,3,2,1,0]" },
	{ "gfx1151", 9, "s_mov_b32 s8, 7\n v_add_nc_u32_e64_dpp v1, v0, s8 dpp8:[7,6,5,4,3,2,1,0]" },
	{ "gfx1102", 19, "s_mov_b32 s8, 0x00300000\n v_permlanex16_b32 v1, v0, s8, s8" },
	{ "gfx906", 10, "ds_swizzle_b32 v1, v0 offset:swizzle(REVERSE,16)" },
	{ "gfx906", 3, "ds_permute_b32 v1, v31, v0 offset:8" },
	{ "gfx906", 7, "ds_bpermute_b32 v1, v31, v0 offset:8" },
};

static const struct snippet gfx12_snippets[] = {
	{ "gfx1201", 0xffffff83, "s_load_i8 s8, s[0:1], 0x83\n s_wait_kmcnt 0\n v_mov_b32 v1, s8" },
	{ "gfx1201", 0x8382, "s_mov_b32 s8, -1\n s_load_u16 s8, s[0:1], 0x82\n s_wait_kmcnt 0\n v_mov_b32 v1, s8" },
	{ "gfx1201", 0x0f0e0d0c, "s_load_b96 s[8:10], s[0:1], 4\n s_wait_kmcnt 0\n v_mov_b32 v1, s10" },
	{ "gfx1201", 0x1f, "s_buffer_load_u8 s8, s[4:7], 31\n s_wait_kmcnt 0\n v_mov_b32 v1, s8" },
	{ "gfx1201", 0x07060504, "s_add_nc_u64 s[8:9], s[0:1], 0x400004\n s_load_b32 s8, s[8:9], -0x400000\n s_wait_kmcnt 0\n v_mov_b32 v1, s8" },
	{ "gfx1201", 0x17161514, "v_add_nc_u32 v2, 0x700000, v31\n global_load_b32 v1, v2, s[0:1] offset:-0x700000" },
	{ "gfx1201", 0x13121110, "v_add_co_u32 v2, vcc_lo, s0, v31\n v_mov_b32 v3, s1\n flat_load_b32 v1, v[2:3] offset:-4" },
	{ "gfx1201", 0x1f1e1d1c, "s_mov_b32 s8, 4\n buffer_load_b32 v1, v31, s[4:7], s8 offen offset:4" },
	{ "gfx1201", 0, "buffer_load_b32 v1, v31, s[4:7], null offen offset:12" },
	{ "gfx1201", 0x17, "tbuffer_load_format_xyzw v[2:5], v31, s[4:7], null format:[BUF_FMT_8_8_8_8_UINT] offen\n s_wait_loadcnt 0\n v_mov_b32 v1, v5" },
	{ "gfx1201", 0x17161514, "buffer_atomic_add_u32 v1, v31, s[4:7], null offen th:TH_ATOMIC_RETURN" },
	{ "gfx1201", 0xaaaaaaaa, "buffer_atomic_add_u32 v1, v31, s[4:7], null offen scope:SCOPE_SYS" },
	{ "gfx1201", 5, "v_mov_b32 v2, 16\n scratch_store_b32 v2, v0, off offset:-8\n s_mov_b32 s8, 4\n scratch_load_b32 v1, off, s8 offset:4" },
	/* Lane 5 gets element 5 of lanes 2 and 3, and then of lanes 4 to 7. */
	{ "gfx1201", 0x3b3a2b2a, "v_lshlrev_b32 v2, 4, v0\n global_load_tr_b128 v[2:5], v2, s[0:1]\n s_wait_loadcnt 0\n v_mov_b32 v1, v3" },
	{ "gfx1201", 0x3d352d25, "v_lshlrev_b32 v2, 3, v0\n global_load_tr_b64 v[2:3], v2, s[0:1]\n s_wait_loadcnt 0\n v_mov_b32 v1, v3" },
	{ "gfx1201", 7, "s_mov_b32 exec_lo, 0x20\n .long 0xdb340008, 0x0100001f ; ds_bpermute_fi_b32 v1, v31, v0 offset:8" },
	{ "gfx1201", 4, "v_permlane16_var_b32 v1, v0, v31" },
	{ "gfx1201", 20, "v_permlanex16_var_b32 v1, v0, v31" },
	{ "gfx1201", 0x3e800000, "s_mov_b32 exec_lo, 0\n v_s_rcp_f32 s8, 4.0\n s_mov_b32 exec_lo, -1\n v_mov_b32 v1, s8" },
	{ "gfx1201", 0x4000, "s_mov_b32 s8, -1\n v_s_sqrt_f16 s8, 4.0\n v_mov_b32 v1, s8" },
	/* The Open Compute Project's E4M3 has 1 at 0x38 and ends at 448, and E5M2 has 1 at 0x3c. */
	{ "gfx1201", 0x43e00000, "v_mov_b32 v2, 0x7e00\n v_cvt_f32_fp8_e64 v1, v2 byte_sel:1" },
	{ "gfx1201", 0xff800000, "v_mov_b32 v2, 0xfc3c0000\n v_cvt_pk_f32_bf8_e64 v[2:3], v2 op_sel:[1,0]\n v_mov_b32 v1, v3" },
	{ "gfx1201", 0x7f38aaaa, "v_cvt_pk_fp8_f32 v1, 1.0, 0x43fa0000 op_sel:[0,0,1]" },
	{ "gfx1201", 0xaa3daaaa, "v_mov_b32 v2, 0x3f900000\n v_cvt_sr_bf8_f32 v1, v2, 0x80000000 byte_sel:2" },
	{ "gfx1201", 0xaaaaaa3c, "v_mov_b32 v2, 0x3f900000\n v_cvt_sr_bf8_f32 v1, v2, 0x7fffffff" },
	{ "gfx1201", 0x7fc00002, "v_mov_b32 v2, 0x7f800001\n v_maximum_f32 v1, 0x7fc00002, v2" },
	{ "gfx1201", 0x7fc00001, "v_mov_b32 v2, 0x7f800001\n v_max_num_f32_e64 v1, v2, 0x7fc00002" },
};

/* They are given as words, so that LLVM 19 can assemble them. */
static const struct snippet gfx950_snippets[] = {
	/* With these three sources, each byte of the result is the truth table. */
	{ "gfx950", 0x6d6d6d6d, "v_mov_b32 v2, 0xf0f0f0f0\n v_mov_b32 v3, 0xcccccccc\n .long 0xd2340501, 0xac060702 ; v_bitop3_b32 v1, v2, v3, v1 bitop3:0x6d" },
	{ "gfx950", 0xaaaa9292, "v_mov_b32 v2, 0xf0f00000\n v_mov_b32 v3, 0xcccc\n .long 0xd2330a01, 0x54060702 ; v_bitop3_b16 v1, v2, v3, v1 bitop3:0x92 op_sel:[1,0,0,0]" },
	{ "gfx950", 0x55555591, ".long 0x7e02b101 ; v_prng_b32 v1, v1" },
	{ "gfx950", 0xaaaa0280, ".long 0xd2650001, 0x02060101 ; v_ashr_pk_i8_i32 v1, v1, v0, 1" },
	{ "gfx950", 0xaaaa0200, ".long 0xd2660001, 0x02060101 ; v_ashr_pk_u8_i32 v1, v1, v0, 1" },
	/* Both lie halfway, and go to the even neighbour. */
	{ "gfx950", 0x3f823f80, "v_mov_b32 v2, 0x3f808000\n v_mov_b32 v3, 0x3f818000\n .long 0xd2680001, 0x00020702 ; v_cvt_pk_bf16_f32 v1, v2, v3" },
	{ "gfx950", 0x3c023c00, "v_mov_b32 v2, 0x3f801000\n v_mov_b32 v3, 0x3f803000\n .long 0xd2670001, 0x00020702 ; v_cvt_pk_f16_f32 v1, v2, v3" },
	{ "gfx950", 0x40490000, "v_mov_b32 v2, 0x40491234\n .long 0x7e02b6f9, 0x00051602 ; v_cvt_f32_bf16_sdwa v1, v2 src0_sel:WORD_1" },
	{ "gfx950", 0x40c00000, "v_mov_b32 v2, 0x40003f80\n .long 0xd39a4001, 0x1bca0502 ; v_dot2_f32_bf16 v1, v2, v2, 1.0" },
	{ "gfx950", 0x7fc00000, "v_mov_b32 v2, 0x7fc00000\n .long 0xd2a80001, 0x03d204f2 ; v_minimum3_f32 v1, 1.0, v2, 2.0" },
	{ "gfx950", 0x7e004000, "v_mov_b32 v2, 0x7e003c00\n v_mov_b32 v3, 0x40004000\n .long 0xd39c4001, 0x1c0e0503 ; v_pk_maximum3_f16 v1, v3, v2, v3" },
	/* gfx942 has the same opcodes, for other formats. */
	{ "gfx950", 0xaaaac038, "v_cvt_pk_fp8_f32 v1, 1.0, -2.0" },
	{ "gfx950", 0x7f800000, "v_mov_b32 v2, 0x7c\n v_cvt_f32_bf8 v1, v2" },
	{ "gfx950", 0xaa72aaaa, "v_mov_b32 v2, 0x41400000\n .long 0xd23d4001, 0x03d204f4 ; v_cvt_scalef32_pk_fp4_f32 v1, 2.0, v2, 2.0 op_sel:[0,0,0,1]" },
	{ "gfx950", 21, "v_mov_b32 v2, v0\n .long 0x7e04b301 ; v_permlane16_swap_b32 v2, v1" },
	{ "gfx950", 37, "v_mov_b32 v2, v0\n .long 0x7e04b501 ; v_permlane32_swap_b32 v2, v1" },
	{ "gfx950", 0xaaaaaaaa, "v_mov_b32 v2, v0\n .long 0x7e02b502 ; v_permlane32_swap_b32 v1, v2" },
	/* LDS gets the bytes that count up, and the lanes read one after the other. */
	{ "gfx950", 0x2b2a0b0a, "v_lshlrev_b32 v4, 2, v0\n global_load_dword v5, v4, s[0:1]\n s_waitcnt 0\n ds_write_b32 v4, v5\n v_lshlrev_b32 v4, 3, v0\n .long 0xd9c60000, 0x02000004 ; ds_read_b64_tr_b16 v[2:3], v4\n s_waitcnt 0\n v_mov_b32 v1, v2" },
	{ "gfx950", 0x75655545, "v_lshlrev_b32 v4, 2, v0\n global_load_dword v5, v4, s[0:1]\n s_waitcnt 0\n ds_write_b32 v4, v5\n v_lshlrev_b32 v4, 3, v0\n .long 0xd9c40000, 0x02000004 ; ds_read_b64_tr_b8 v[2:3], v4\n s_waitcnt 0\n v_mov_b32 v1, v3" },
	{ "gfx950", 0x77665544, "v_lshlrev_b32 v4, 2, v0\n global_load_dword v5, v4, s[0:1]\n s_waitcnt 0\n ds_write_b32 v4, v5\n v_lshlrev_b32 v4, 3, v0\n .long 0xd9c00000, 0x02000004 ; ds_read_b64_tr_b4 v[2:3], v4\n s_waitcnt 0\n v_mov_b32 v1, v3" },
	{ "gfx950", 0x10830010, "v_lshlrev_b32 v4, 2, v0\n global_load_dword v5, v4, s[0:1]\n s_waitcnt 0\n ds_write_b32 v4, v5\n v_mul_u32_u24 v4, 12, v0\n .long 0xd9c20000, 0x01000004 ; ds_read_b96_tr_b6 v[1:3], v4" },
	/* Three words take the room of four. */
	{ "gfx950", 0x1f1e1d1c, "s_mov_b32 m0, 64\n s_nop 0\n .long 0xddf88000, 0x0000001f ; global_load_lds_dwordx3 v31, s[0:1]\n s_waitcnt 0\n v_lshlrev_b32 v4, 4, v0\n ds_read_b32 v1, v4 offset:72" },
};
/* clang-format on */

static void check_snippets(const struct snippet *snippets, size_t count)
{
	unsigned wrong = 0;

	for (const struct snippet *snippet = snippets; snippet < snippets + count; snippet++) {
		struct rig *rig = rig_open(snippet->target);
		uint8_t *data = rig_allocate(rig, 4096);
		char text[1024];
		uint32_t result;

		for (unsigned i = 0; i < 256; i++)
			data[i] = i;
		snprintf(text, sizeof(text), FRAME, snippet->text);

		const struct rig_events events =
			rig_run_assembly(rig, text, is_rdna(rig->target) ? 32 : 64, data);

		memcpy(&result, data + RESULTS + 4 * LANE, sizeof(result));
		if (!events.finished || result != snippet->expected) {
			print_error("%s gives %#x, not %#x, for\n %s\n%s\n", rig->target, result,
				    snippet->expected, snippet->text, events.message);
			wrong++;
		}
		rig_close(rig);
	}
	assert_int_equal(wrong, 0);
}

#define SNIPPET_TEST(name, snippets)                          \
	static void name(void **state)                        \
	{                                                     \
		(void)state;                                  \
		check_snippets(snippets, COUNT_OF(snippets)); \
	}

SNIPPET_TEST(scalar_instructions_give_the_expected_bits, scalar_snippets)
SNIPPET_TEST(modifiers_and_register_selection_give_the_expected_bits, modifier_snippets)
SNIPPET_TEST(special_arithmetic_and_modes_give_the_expected_bits, arithmetic_snippets)
SNIPPET_TEST(buffers_lds_and_scratch_give_the_expected_bits, memory_snippets)
SNIPPET_TEST(lanes_get_the_values_of_the_right_lanes, lane_snippets)
SNIPPET_TEST(the_forms_that_gfx12_adds_give_the_expected_bits, gfx12_snippets)
SNIPPET_TEST(what_is_new_in_gfx950_gives_the_expected_bits, gfx950_snippets)

static void a_group_on_gfx950_may_have_160_kib_of_lds(void **state)
{
	static const char text[] =
		"s_mov_b32 m0, 163836\n v_mov_b32 v1, 0\n global_load_lds_dword v1, s[0:1]\n"
		"v_mov_b32 v2, m0\n s_waitcnt 0\n ds_read_b32 v2, v2\n s_waitcnt 0\n"
		"global_store_dword v1, v2, s[0:1] offset:4";
	struct rig *rig = rig_open("gfx950");
	uint32_t *words = rig_allocate(rig, 2 * sizeof(*words));
	struct rig_launch launch = { .kernel = rig_assemble_kernel(rig, text, 64),
				     .lds_bytes = 160 << 10,
				     .arguments = words };

	(void)state;
	words[0] = 950;
	rig_run(rig, launch);
	assert_int_equal(words[1], 950);
	launch.lds_bytes++;
	assert_int_equal(rig_try_start(rig, launch), ISA_BAD_GROUP_SEGMENT);
	rig_close(rig);
}

/* Lane i holds row i of A and column i of B, as 16 signed bytes each; C is 3 everywhere. */
/* IN_TG, in "Status registers" of every guide. */
static void status_tells_whether_a_group_has_several_waves(void **state)
{
	static const char *const targets[] = { "gfx906", "gfx1030", "gfx1102", "gfx1201" };
	static const char text[] =
		"s_getreg_b32 s8, hwreg(HW_REG_STATUS, 11, 1)\n v_mov_b32 v1, s8\n"
		"v_mov_b32 v0, 0\n global_store_dword v0, v1, s[0:1]";

	(void)state;
	for (size_t i = 0; i < COUNT_OF(targets); i++) {
		struct rig *rig = rig_open(targets[i]);
		uint32_t *bit = rig_allocate(rig, 4096);

		assert_int_equal(rig_run_assembly(rig, text, 128, bit).finished, 1);
		assert_int_equal(*bit, 1);
		assert_int_equal(rig_run_assembly(rig, text, 32, bit).finished, 2);
		assert_int_equal(*bit, 0);
		rig_close(rig);
	}
}

static void wmma_multiplies_matrices(void **state)
{
	static const char text[] =
		"v_and_b32 v1, 15, v0\n v_lshlrev_b32 v1, 4, v1\n v_lshlrev_b32 v0, 5, v0\n"
		"global_load_b128 v[4:7], v1, s[0:1]\n"
		"global_load_b128 v[8:11], v1, s[0:1] offset:256\n s_waitcnt 0\n"
		"v_wmma_i32_16x16x16_iu8 v[16:23], v[4:7], v[8:11], 3 neg_lo:[1,1,0]\n"
		"global_store_b128 v0, v[16:19], s[0:1] offset:512\n"
		"global_store_b128 v0, v[20:23], s[0:1] offset:528";
	struct rig *rig = rig_open("gfx1100");
	struct {
		int8_t a[16][16];
		int8_t b_transposed[16][16];
		int32_t registers[32][8];
	} *data = rig_allocate(rig, sizeof(*data));

	(void)state;
	for (int i = 0; i < 256; i++) {
		data->a[i / 16][i % 16] = (int8_t)(i * 37 % 251 - 125);
		data->b_transposed[i / 16][i % 16] = (int8_t)(i * i % 241 - 120);
	}
	assert_int_equal(rig_run_assembly(rig, text, 32, data).finished, 1);
	for (int row = 0; row < 16; row++) {
		for (int column = 0; column < 16; column++) {
			int sum = 3;

			for (int k = 0; k < 16; k++)
				sum += data->a[row][k] * data->b_transposed[column][k];
			assert_int_equal(data->registers[row % 2 * 16 + column][row / 2], sum);
		}
	}
	rig_close(rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scalar_instructions_give_the_expected_bits),
		cmocka_unit_test(modifiers_and_register_selection_give_the_expected_bits),
		cmocka_unit_test(special_arithmetic_and_modes_give_the_expected_bits),
		cmocka_unit_test(buffers_lds_and_scratch_give_the_expected_bits),
		cmocka_unit_test(lanes_get_the_values_of_the_right_lanes),
		cmocka_unit_test(the_forms_that_gfx12_adds_give_the_expected_bits),
		cmocka_unit_test(what_is_new_in_gfx950_gives_the_expected_bits),
		cmocka_unit_test(a_group_on_gfx950_may_have_160_kib_of_lds),
		cmocka_unit_test(status_tells_whether_a_group_has_several_waves),
		cmocka_unit_test(wmma_multiplies_matrices),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
