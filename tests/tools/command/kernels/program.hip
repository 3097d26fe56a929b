/* A HIP program in two source files, chosen by SECOND, that needs no HIP headers. It is never run.
 */
#define __global__ __attribute__((global))

struct dim3 {
	unsigned x, y, z;
};

/* What clang's host stubs call. */
extern "C" int hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
			       unsigned long lds, struct stream *stream);

#ifdef SECOND
extern "C" __global__ void second(int *out)
{
	*out = 2;
}
#else
/* Stores the number in the name of the processor that it was built for; 0 for a generic one. */
extern "C" __global__ void built_for(int *out)
{
#if defined(__gfx906__)
	*out = 906;
#elif defined(__gfx1102__)
	*out = 1102;
#else
	*out = 0;
#endif
}

namespace math
{
template <typename T> __global__ void size_of(int *out)
{
	*out = sizeof(T);
}

template __global__ void size_of<char>(int *out);
template __global__ void size_of<unsigned long>(int *out);

__global__ void answer(int *out)
{
	*out = 42;
}
} // namespace math

int main()
{
}
#endif
