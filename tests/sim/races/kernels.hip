// A comment at the end of a line names it for kernels.sh.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void

static __device__ unsigned item()
{
	return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

KERNEL in_lds(int *out, unsigned writer, unsigned reader)
{
	__shared__ int words[2];

	if (item() < 2)
		words[item()] = 0;
	__syncthreads();
	if (item() == writer)
		words[writer % 2] = writer; // lds-write
	__builtin_amdgcn_wave_barrier();
	if (item() == reader)
		*out = words[reader % 2]; // lds-read
}

KERNEL between_blocks(int *out, unsigned writer)
{
	if (blockIdx.x == writer)
		out[0] = 1; // global-write
	else
		out[1 + blockIdx.x] = out[0]; // global-read
}

// Its own atomic is the latest when the last block reads.
KERNEL total_read_early(int *out, unsigned reader)
{
	atomicAdd(&out[0], 1); // total-add
	__builtin_amdgcn_wave_barrier();
	if (blockIdx.x == reader)
		out[1] = out[0]; // total-read
}

// A wave waits for the other only after it has read.
KERNEL inside_split_barrier(int *out)
{
#if defined(__GFX12__)
	__shared__ int words[64];

	words[threadIdx.x] = 0;
	__syncthreads();
	words[threadIdx.x] = threadIdx.x;
	asm volatile("s_wait_dscnt 0\n s_barrier_signal -1" ::: "memory");
	out[threadIdx.x] = words[threadIdx.x ^ 32];
	asm volatile("s_barrier_wait -1" ::: "memory");
#endif
}

template <int scope> static __device__ void hand_over(int *data, int *flag, int *out, bool gives)
{
	if (gives) {
		*data = 42;
		__hip_atomic_store(flag, 1, __ATOMIC_RELEASE, scope);
	} else {
		while (!__hip_atomic_load(flag, __ATOMIC_ACQUIRE, scope))
			__builtin_amdgcn_s_sleep(1);
		*out = *data;
	}
}

// Here an atomic load and store are plain instructions.
KERNEL flag_in_lds(int *out, unsigned giver)
{
	__shared__ int data, flag;

	if (threadIdx.x == 0)
		flag = 0;
	__syncthreads();
	if (threadIdx.x % 64 == 0)
		hand_over<__HIP_MEMORY_SCOPE_WORKGROUP>(&data, &flag, out, threadIdx.x == giver);
}

KERNEL flag_within_block(int *out, unsigned giver)
{
	if (threadIdx.x % 64 == 0)
		hand_over<__HIP_MEMORY_SCOPE_WORKGROUP>(out + 1, out + 2, out,
							threadIdx.x == giver);
}

KERNEL flag_between_blocks(int *out, unsigned giver)
{
	hand_over<__HIP_MEMORY_SCOPE_AGENT>(out + 1, out + 2, out, blockIdx.x == giver);
}

KERNEL flag_too_narrow(int *out, unsigned giver)
{
	hand_over<__HIP_MEMORY_SCOPE_WORKGROUP>(out + 1, out + 2, out, blockIdx.x == giver);
}

// Block 2 hears of block 0's data only from block 1.
KERNEL relay(int *out)
{
	int *flags = out + 2;

	if (blockIdx.x == 0)
		out[1] = 42;
	else
		while (!__atomic_load_n(&flags[blockIdx.x - 1], __ATOMIC_ACQUIRE))
			__builtin_amdgcn_s_sleep(1);
	__atomic_store_n(&flags[blockIdx.x], 1, __ATOMIC_RELEASE);
	if (blockIdx.x == 2)
		out[0] = out[1];
}

KERNEL skipped_barrier(int *out, unsigned count)
{
	if (threadIdx.x < count)
		__syncthreads(); // skipped
	out[threadIdx.x] = 1;	 // afterwards
}

KERNEL nothing()
{
}

// For random_accesses.py: in each step, a run of a wave's lanes does one thing.
struct step {
	unsigned kind, size, first_lane, lanes, offset, stride, value, in_lds;
};

enum {
	LOAD = 1,
	STORE,
	ADD
};

typedef unsigned four_words __attribute__((ext_vector_type(4), aligned(4)));

template <typename T> static __device__ __forceinline__ T move(const step &what, char *place)
{
	if (what.kind == LOAD)
		return *reinterpret_cast<T *>(place);
	*reinterpret_cast<T *>(place) = T(what.value * 0x01010101);
	return 0;
}

static __device__ __forceinline__ unsigned perform(const step &what, char *place)
{
	if (what.kind == ADD) {
		atomicAdd(reinterpret_cast<unsigned *>(place), 1);
		return 0;
	}
	if (what.size == 1)
		return move<unsigned char>(what, place);
	if (what.size == 2)
		return move<unsigned short>(what, place);
	if (what.size == 4)
		return move<unsigned>(what, place);
	const four_words words = move<four_words>(what, place);

	return words.x + words.y + words.z + words.w;
}

KERNEL replay(const step *steps, char *memory, unsigned *sums, unsigned phases, unsigned length)
{
	__shared__ unsigned lds[2048];
	const unsigned wave = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
	unsigned sum = 0;

	for (unsigned i = threadIdx.x; i < 2048; i += blockDim.x)
		lds[i] = 0;
	for (unsigned i = 0; i < phases * length; i++) {
		const step what = steps[wave * phases * length + i];
		const unsigned lane = threadIdx.x % warpSize - what.first_lane;

		if (i % length == 0)
			__syncthreads();
		if (lane < what.lanes)
			sum += perform(what,
				       (what.in_lds ? reinterpret_cast<char *>(lds) : memory) +
					       what.offset + lane * what.stride);
	}
	sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
