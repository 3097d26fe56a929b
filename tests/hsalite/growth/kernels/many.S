// KERNELS empty kernels, kernel_0 and up, and a few more to stop in.
	.macro kernel name
	.rodata
	.balign 64
	.amdhsa_kernel \name
	.amdhsa_next_free_vgpr 1
	.amdhsa_next_free_sgpr 1
#ifdef __gfx942__
	.amdhsa_accum_offset 4
#endif
	.end_amdhsa_kernel
	.text
	.globl \name
	.protected \name
	.type \name, @function
	.balign 256
\name:
	.endm

	.macro empty_kernel number
	kernel kernel_\number
	s_endpgm
	.endm

	.altmacro
	.set number, 0
	.rept KERNELS
	empty_kernel %number
	.set number, number + 1
	.endr

	kernel pause
	s_trap 3
	s_endpgm

	kernel give_up
	s_trap 2
	s_endpgm

	kernel straight
	.rept 10000
	s_nop 0
	.endr
	s_endpgm
