// A kernel in assembly. With METADATA it lists the hidden arguments, in the layout of V5.
	.text
	.globl handmade
	.type handmade, @function
	.balign 256
handmade:
	s_endpgm

	.rodata
	.balign 64
	.amdhsa_kernel handmade
		.amdhsa_group_segment_fixed_size 1024
		.amdhsa_private_segment_fixed_size 48
		.amdhsa_kernarg_size 256
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_uses_dynamic_stack 1
		.amdhsa_next_free_vgpr 1
		.amdhsa_next_free_sgpr 8
	.end_amdhsa_kernel

#ifdef METADATA
	.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: handmade
    .symbol: handmade.kd
    .kernarg_segment_size: 256
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 1024
    .private_segment_fixed_size: 48
    .uses_dynamic_stack: true
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 1
    .max_flat_workgroup_size: 128
    .args:
      - { .offset: 0, .size: 4, .value_kind: hidden_block_count_x }
      - { .offset: 4, .size: 4, .value_kind: hidden_block_count_y }
      - { .offset: 8, .size: 4, .value_kind: hidden_block_count_z }
      - { .offset: 12, .size: 2, .value_kind: hidden_group_size_x }
      - { .offset: 14, .size: 2, .value_kind: hidden_group_size_y }
      - { .offset: 16, .size: 2, .value_kind: hidden_group_size_z }
      - { .offset: 18, .size: 2, .value_kind: hidden_remainder_x }
      - { .offset: 20, .size: 2, .value_kind: hidden_remainder_y }
      - { .offset: 22, .size: 2, .value_kind: hidden_remainder_z }
      - { .offset: 24, .size: 16, .value_kind: hidden_none }
      - { .offset: 40, .size: 8, .value_kind: hidden_global_offset_x }
      - { .offset: 48, .size: 8, .value_kind: hidden_global_offset_y }
      - { .offset: 56, .size: 8, .value_kind: hidden_global_offset_z }
      - { .offset: 64, .size: 2, .value_kind: hidden_grid_dims }
      - { .offset: 72, .size: 8, .value_kind: hidden_printf_buffer }
      - { .offset: 80, .size: 8, .value_kind: hidden_hostcall_buffer }
      - { .offset: 88, .size: 8, .value_kind: hidden_multigrid_sync_arg }
      - { .offset: 96, .size: 8, .value_kind: hidden_heap_v1 }
      - { .offset: 104, .size: 8, .value_kind: hidden_default_queue }
      - { .offset: 112, .size: 8, .value_kind: hidden_completion_action }
      - { .offset: 120, .size: 4, .value_kind: hidden_dynamic_lds_size }
      - { .offset: 192, .size: 4, .value_kind: hidden_private_base }
      - { .offset: 196, .size: 4, .value_kind: hidden_shared_base }
      - { .offset: 200, .size: 8, .value_kind: hidden_queue_ptr }
	.end_amdgpu_metadata
#endif
