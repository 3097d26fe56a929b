/* OpenCL C records the types of the arguments, and has arrays in LDS whose size the host gives. */
kernel void scale(global int *out, local int *shared, float factor)
{
	int lane = __builtin_amdgcn_workitem_id_x();

	shared[lane] = lane * factor;
	__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
	__builtin_amdgcn_s_barrier();
	out[lane] = shared[3 - lane];
}
