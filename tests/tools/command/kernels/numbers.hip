/* Kernels whose types show only in their C++ names, or only in their DWARF. */
typedef float real;

template <typename A, typename B> struct pair {
	A first;
	B second;
};

template <typename T> __global__ void mangled(float *out, T factor, pair<int, float> *, int count)
{
	*out = factor * count;
}

template __global__ void mangled(float *, float, pair<int, float> *, int);

extern "C" __global__ void plain(float *out, const real factor, void *, int count)
{
	*out = factor * count;
}
