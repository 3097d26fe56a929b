// Kernels with one mistake each, on the line whose comment names the kernel, and kernels that only
// look wrong. All take a buffer, a buffer for results, and a number.
#define KERNEL(name) extern "C" __global__ void name(unsigned char *bytes, int *out, int n)

typedef int four_ints __attribute__((ext_vector_type(4)));
typedef __attribute__((address_space(4))) four_ints constant_ints;

static __device__ int item()
{
	return blockIdx.x * blockDim.x + threadIdx.x;
}

KERNEL(store_byte)
{
	bytes[item() + n] = 1; // store_byte
}

KERNEL(load_byte)
{
	out[item()] = bytes[item() + n]; // load_byte
}

KERNEL(load_int)
{
	out[item()] = ((int *)bytes)[item() + n]; // load_int
}

KERNEL(load_uniform)
{
	out[item()] = ((int *)bytes)[n]; // load_uniform
}

KERNEL(add_atomically)
{
	atomicAdd((int *)bytes + item() + n, 1); // add_atomically
}

KERNEL(sum_vector)
{
	four_ints four = ((four_ints *)bytes)[item()]; // sum_vector

	out[item()] = four.x + four.y + four.z + four.w;
}

KERNEL(store_in_a_loop)
{
#pragma unroll
	for (int i = 0; i < 4; i++)
		((volatile int *)bytes)[n + 4 * item() + i] = i; // store_in_a_loop
}

KERNEL(store_in_a_plane)
{
	if (threadIdx.x == 3 && threadIdx.y == 5 && blockIdx.x == 1 && blockIdx.y == 2)
		bytes[n] = 1; // store_in_a_plane
}

KERNEL(store_in_lds)
{
	__shared__ int tile[50];

	if (threadIdx.x < 50)
		tile[threadIdx.x + n] = 1; // store_in_lds
	__syncthreads();
	out[item()] = tile[1 + threadIdx.x % 48];
}

KERNEL(load_from_lds)
{
	__shared__ int tile[64];

	if ((int)threadIdx.x < n)
		tile[threadIdx.x] = bytes[threadIdx.x];
	__syncthreads();
	out[item()] = tile[63 - threadIdx.x]; // load_from_lds
}

KERNEL(count_in_lds)
{
	__shared__ int total;

	if (n && threadIdx.x == 0)
		total = 0;
	__syncthreads();
	atomicAdd(&total, 1); // count_in_lds
	__syncthreads();
	out[item()] = total;
}

// Only the first block writes, so the second must not inherit what it left.
KERNEL(load_after_another_block)
{
	__shared__ int tile[64];

	if ((int)blockIdx.x < n)
		tile[threadIdx.x] = bytes[threadIdx.x];
	__syncthreads();
	out[item()] = tile[63 - threadIdx.x]; // load_after_another_block
}

KERNEL(store_in_scratch)
{
	volatile int local[32];

	local[threadIdx.x == 7 ? n : 0] = 1; // store_in_scratch
	out[item()] = local[0];
}

// From here on they are right.

// The last of the vectors lacks its fourth element.
KERNEL(load_wider_than_used)
{
	four_ints four = ((volatile four_ints *)bytes)[item()];

	out[item()] = four.x + four.y + four.z;
}

// The same in scalar registers. With n = 0 it takes the fourth element after all.
KERNEL(choose_uniformly)
{
	four_ints four = *(volatile constant_ints *)bytes; // choose_uniformly

	out[item()] = n ? four.x : four.w;
}

struct padded {
	char letter;
	double number;
};

KERNEL(copy_padding)
{
	__shared__ padded items[64];

	items[threadIdx.x].letter = bytes[threadIdx.x];
	items[threadIdx.x].number = n;
	__syncthreads();
	((padded *)out)[item()] = items[63 - threadIdx.x];
}

KERNEL(select_what_was_written)
{
	__shared__ int tile[64];

	if ((int)threadIdx.x < n)
		tile[threadIdx.x] = bytes[threadIdx.x];
	__syncthreads();
	int value = ((volatile int *)tile)[63 - threadIdx.x];

	out[item()] = 63 - (int)threadIdx.x < n ? value : n;
}

namespace shapes
{
template <typename T> __global__ void fill(T *values, int *out, int n)
{
	values[item() + n] = 1; // fill
}

template __global__ void fill<short>(short *, int *, int);
} // namespace shapes
