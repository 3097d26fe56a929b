// A kernel for any GPU, in waves of 64 lanes. Each lane takes one byte of a text:
//
//	char c = text[lane];
//	if (c >= 'a')
//		c ^= 'a' ^ 'A';
//	else
//		c = '_';
//	text[lane] = c;

	.text
	.globl shout
	.type shout, @function
	.balign 256
shout:
	// The wave starts with the address of the arguments in s[0:1], each lane's number in v0,
	// and a bit of EXEC set for each lane that has a work-item.
	s_load_dwordx2 s[2:3], s[0:1], 0	// text: one load for the whole wave
	s_waitcnt lgkmcnt(0)			// until here, s[2:3] holds anything
	global_load_ubyte v1, v0, s[2:3]	// c = text[lane]: one load for each lane
	s_waitcnt vmcnt(0)			// until here, v1 holds anything

	v_cmp_le_u32 vcc, 'a', v1		// a bit of VCC for each lane in which 'a' <= c
	s_and_saveexec_b64 s[4:5], vcc		// if: keep EXEC, and switch the other lanes off
	v_xor_b32 v1, 'a' ^ 'A', v1
	s_andn2_b64 exec, s[4:5], exec		// else: those that were on before, but not just now
	v_mov_b32 v1, '_'
	s_mov_b64 exec, s[4:5]			// end: all of them again

	global_store_byte v0, v1, s[2:3]
	s_endpgm				// a store needs no wait before the end
	.size shout, . - shout

	// RDNA fetches instructions far ahead, so something harmless has to follow.
#ifndef __GFX9__
	.rept 96
	s_code_end
	.endr
#endif

	// The assembler makes the descriptor, shout.kd, out of this block.
	.rodata
	.balign 64
	.amdhsa_kernel shout
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_kernarg_size 8
		.amdhsa_next_free_sgpr 6
		.amdhsa_next_free_vgpr 2
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
		.amdhsa_accum_offset 4	// where the matrix registers would begin
#endif
	.end_amdhsa_kernel
