/* OpenCL gets its dynamic LDS as pointer arguments, which must not overlap. */
kernel __attribute__((reqd_work_group_size(16, 1, 1))) void
two_arrays(global long *out, local char *bytes, local long *words)
{
	size_t i = get_local_id(0);

	bytes[i % 3] = (char)(i % 3 + 1);
	words[i] = (long)i << 32;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = words[15 - i] + bytes[i % 3];
}
