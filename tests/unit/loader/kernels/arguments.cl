/* OpenCL C, whose metadata has type names, group sizes and every kind of explicit argument. */
struct pair {
	long first, second;
};

__attribute__((reqd_work_group_size(8, 4, 2))) kernel void
mixed(global float *out, char small, struct pair pair, local float4 *dynamic)
{
	local float tile[64];
	volatile float spilled[40];

	tile[small] = dynamic->x;
	spilled[pair.first] = 1;
	__builtin_amdgcn_s_barrier();
	*out = tile[pair.second] + spilled[small];
}

kernel void opaque(read_only image2d_t image, sampler_t sampler, read_only pipe int numbers,
		   queue_t queue)
{
}
