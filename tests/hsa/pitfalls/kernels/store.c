/* The least that can be built for each setting of xnack and sramecc. */
__attribute__((amdgpu_kernel, visibility("protected"))) void store(unsigned *words, unsigned value)
{
	words[0] = value;
}
