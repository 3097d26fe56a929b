/* Stops every wave of a work-group that has LDS. */
kernel void seed(void)
{
	volatile local int shared[16];

	shared[__builtin_amdgcn_workitem_id_x() % 16] = 1;
	__builtin_amdgcn_s_barrier();
	__builtin_trap();
}
