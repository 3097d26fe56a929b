/* Keeps more values alive than it may have VGPRs, so they wait in AGPRs or in scratch. */

#define VALUES 48

__attribute__((amdgpu_num_vgpr(20))) kernel void spill(global volatile uint *words)
{
	const uint item = __builtin_amdgcn_workitem_id_x();
	uint values[VALUES];

#if defined(__gfx90a__) || defined(__gfx942__)
	__asm__ volatile("" ::: "a0"); /* or else the compiler gives the kernel no AGPRs */
#endif

#pragma unroll
	for (uint i = 0; i < VALUES; i++)
		values[i] = words[item * VALUES + i];
#pragma unroll
	for (uint i = 0; i < VALUES; i++)
		words[item * VALUES + i] = values[VALUES - 1 - i];
}
