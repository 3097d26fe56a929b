// Without metadata or a function symbol: stores its 32-bit value through the pointer after it.
	.text
	.balign 256
bare:
	s_load_dword s2, s[0:1], 0
	s_load_dwordx2 s[0:1], s[0:1], 8
	s_waitcnt lgkmcnt(0)
	v_mov_b32 v0, 0
	v_mov_b32 v1, s2
	global_store_dword v0, v1, s[0:1]
	s_endpgm

	.rodata
	.globl bare
	.balign 64
	.amdhsa_kernel bare
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 2
		.amdhsa_next_free_sgpr 3
		.amdhsa_float_round_mode_32 2
		.amdhsa_exception_int_div_zero 1
	.end_amdhsa_kernel
