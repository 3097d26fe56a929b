#!/usr/bin/env bash
# The lengths of instructions against llvm-mc. The argument is gpu-lengths.
# shellcheck source=tests/shell.sh
source "$(dirname -- "$0")/../../shell.sh"

# Every format, with and without each thing that adds a word. A processor takes those that it has.
instructions() {
	cat <<'END'
s_mov_b32 s0, s1
s_mov_b32 s0, 0x12345
s_getpc_b64 s[0:1]
s_sendmsg_rtn_b32 s0, 255
s_add_u32 s0, s1, s2
s_add_u32 s0, 0x12345, s2
s_add_u32 s0, s1, 0x12345
s_fmaak_f32 s0, s1, s2, 0x12345
s_fmamk_f32 s0, s1, 0x12345, s2
s_cmp_eq_u32 s0, s1
s_cmp_eq_u32 s0, 0x12345
s_movk_i32 s0, 0xffff
s_setreg_b32 hwreg(1), s0
s_setreg_imm32_b32 hwreg(1), 1
s_branch -1
s_load_dword s0, s[0:1], 0xff
v_mov_b32 v0, v255
v_mov_b32 v0, 0x12345
v_mov_b32_dpp v0, v1 row_shl:1
v_mov_b32_dpp v0, v1 dpp8:[0,1,2,3,4,5,6,7]
v_mov_b32_dpp v0, v1 dpp8:[0,1,2,3,4,5,6,7] fi:1
v_mov_b32_sdwa v0, v1 dst_sel:WORD_1
v_add_f32 v0, v1, v255
v_add_f32 v0, 0x12345, v1
v_cmpx_eq_u32 0x12345, v1
v_cmp_eq_u32 vcc, 0x12345, v1
v_madmk_f32 v0, v1, 0x12345, v2
v_madak_f32 v0, v1, v2, 0x12345
v_madmk_f16 v0, v1, 0x1234, v2
v_madak_f16 v0, v1, v2, 0x1234
v_fmamk_f32 v0, v1, 0x12345, v2
v_fmaak_f32 v0, 0x12345, v2, 0x12345
v_fmaak_f32 v0, v1, v2, 0x12345
v_fmamk_f16 v0, v1, 0x1234, v2
v_fmaak_f16 v0, v1, v2, 0x1234
v_fma_f32 v0, v255, v255, v255
v_fma_f32 v0, 0x12345, v2, v3
v_fma_f32 v0, v1, 0x12345, v3
v_fma_f32 v0, v1, v2, 0x12345
v_fma_f32_e64_dpp v0, v1, v2, v3 row_shl:1
v_fma_f32_e64_dpp v0, v1, v2, v3 dpp8:[0,1,2,3,4,5,6,7]
v_pk_add_f16 v0, v1, v2
v_pk_add_f16 v0, v1, 0x1234
v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]
v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2
v_dual_mov_b32 v0, 0x12345 :: v_dual_mov_b32 v3, v2
v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, 0x12345
v_dual_fmaak_f32 v0, v1, v2, 0x12345 :: v_dual_mov_b32 v3, v2
v_dual_fmamk_f32 v0, v1, 0x12345, v2 :: v_dual_mov_b32 v3, v2
v_dual_mov_b32 v0, v2 :: v_dual_fmaak_f32 v3, v1, v2, 0x12345
v_dual_mov_b32 v0, v2 :: v_dual_fmamk_f32 v3, v1, 0x12345, v2
v_interp_p1_f32 v0, v1, attr0.x
v_interp_p10_f32 v0, v1, v2, v3
lds_direct_load v1
ds_read_b32 v0, v1 offset:255
flat_load_dword v0, v[2:3]
global_load_dword v0, v[2:3], off
scratch_load_dword v0, v1, off
buffer_load_dword v0, off, s[0:3], s4
tbuffer_load_format_x v0, off, s[0:3], s4
image_load v0, v[2:3], s[0:7] dmask:1
image_load v0, v[2:3], s[0:7] dmask:1 dim:2D
image_load v0, [v2, v4], s[0:7] dmask:1 dim:2D
image_sample v0, v2, s[0:7], s[8:11] dmask:1 dim:1D
image_sample_d v0, [v2, v4, v6, v8, v10, v12], s[0:7], s[8:11] dmask:1 dim:2D
image_sample_c_d v0, [v1, v3, v5, v7, v9, v11, v13, v15, v17, v19], s[0:7], s[8:11] dmask:1 dim:3D
exp mrt0 v0, v1, v2, v3
END
}

test_are_those_of_llvm() {
	local processor
	for processor in gfx906 gfx942 gfx1030 gfx1102 gfx1151 gfx1201; do
		instructions | { llvm-mc -triple=amdgcn "-mcpu=$processor" -show-encoding 2>/dev/null || true; } |
			grep 'encoding:' >assembled
		(($(wc -l <assembled) > 25)) || failed "llvm-mc takes too few instructions for $processor"
		sed -E 's/.*\[//; s/0x(..),0x(..),0x(..),0x(..)[],]/\4\3\2\1 /g' assembled >words
		"$1" "$processor" <words | paste - assembled >ours
		awk '{ print 4 * NF }' words | paste - assembled | diff - ours || failed "on $processor"
	done
}

run_case "$@"
