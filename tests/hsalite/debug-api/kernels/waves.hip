/*
 * Kernels to stop in. The tests find instructions in llvm-objdump's listing, and rely on the
 * registers that the assembly here names. MARK is an instruction that the compiler never emits.
 */
#include "waves.h"

#define LANE __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()

#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define ACCUMULATOR "+{a3}"
#else
#define ACCUMULATOR "+v"
#endif

static __device__ void spin_until_set(unsigned *flag)
{
	while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
		__builtin_amdgcn_s_sleep(1);
}

extern "C" {

__device__ unsigned addend = FIRST_ADDEND;

__global__ void hold_registers(held *out)
{
	held values = { .sgpr = HELD_SGPR, .vgpr = HELD_VGPR + LANE, .agpr = HELD_AGPR + LANE };

	asm volatile("s_mov_b32 m0, %6\n"
		     "s_mov_b32 vcc_lo, %7\n"
		     "s_mov_b32 vcc_hi, 0\n"
		     "s_cmp_eq_u32 0, 0\n" MARK "\n"
		     "s_cselect_b32 %3, 1, 0\n"
		     "s_mov_b32 %4, m0\n"
		     "s_mov_b32 %5, vcc_lo\n"
		     "s_not_b32 s20, s20"
		     : "+{s20}"(values.sgpr), "+{v10}"(values.vgpr), ACCUMULATOR(values.agpr),
		       "=&s"(values.scc), "=&s"(values.m0), "=&s"(values.vcc)
		     : "n"(HELD_M0), "n"(HELD_VCC)
		     : "vcc", "scc");
	out[LANE] = values;
}

/*
 * Has LDS, scratch and a barrier, and no branch but the one around the trap, which the wave that
 * begins with the work-item `traced` takes. At MARK, v11 holds the address of the lane's scratch.
 */
__global__ void exchange(unsigned *out, unsigned traced)
{
	__shared__ unsigned staged[EXCHANGE_BLOCK];
	unsigned kept[4];
	auto *slot = (volatile __attribute__((address_space(5))) unsigned *)&kept[LANE % 4];

	asm volatile("s_cmp_lg_u32 %0, %1\ns_cbranch_scc1 1\ns_trap 3"
		     :
		     : "s"(__builtin_amdgcn_readfirstlane(LANE)), "s"(traced)
		     : "scc", "memory");
	*slot = KEPT(LANE);
	staged[LANE] = STAGED(GROUP, LANE);
	__syncthreads();
	asm volatile("s_waitcnt vmcnt(0)\n" MARK : : "{v11}"(slot) : "memory");
	out += EXCHANGE_ROW(__builtin_amdgcn_workgroup_id_y(), __builtin_amdgcn_workgroup_id_z());
	out[GROUP * EXCHANGE_BLOCK + LANE] =
		staged[EXCHANGE_BLOCK - 1 - LANE] + *slot + *(volatile unsigned *)&addend;
}

__device__ __attribute__((noinline)) unsigned triple(unsigned value)
{
	return 3 * value + 1;
}

__global__ void call_in_a_loop(unsigned *out, unsigned rounds)
{
	unsigned index = GROUP * EXCHANGE_BLOCK + LANE, value = index;

#pragma nounroll
	do
		value = triple(value);
	while (--rounds);
	__syncthreads();
	out[index] = value;
}

__global__ void spin(gate *gate)
{
	__atomic_store_n(&gate->has_started, 1, __ATOMIC_RELEASE);
	spin_until_set(&gate->is_open);
	gate->has_passed = 1;
}

/* The first wave goes straight to the barrier, and the last one waits at the gate. */
__global__ void meet_late(gate *gate)
{
	if (__builtin_amdgcn_readfirstlane(LANE) != 0)
		spin_until_set(&gate->is_open);
	__syncthreads();
	gate->has_passed = 1;
}

__global__ void branch_to_itself(unsigned *)
{
	asm volatile("s_branch -1");
}

/* The waits keep the wave alive until each access has had its effect. */
__global__ void copy_word(volatile unsigned *to, volatile unsigned *from)
{
	unsigned value = *from;

	asm volatile("s_waitcnt vmcnt(0)\n" MARK : "+v"(value) : : "memory");
	*to = value;
	__threadfence_system();
	asm volatile("s_nop 0");
}

__global__ void count_up(unsigned *counter)
{
	atomicAdd(counter, 1);
	__threadfence_system();
	asm volatile("s_nop 0");
}

/* These take an address only to be launched alike, and store to it if they survive. */

__global__ void pause(unsigned *out)
{
	__builtin_debugtrap();
	*out = 1;
}

__global__ void trap_seven(unsigned *out)
{
	asm volatile("s_trap 7" ::: "memory");
	*out = 1;
}

__global__ void give_up(unsigned *)
{
	__builtin_trap();
}

/* MODE[14] enables the exception for a division by zero. On gfx12 the wave asks a debugger to. */
__global__ void divide_by_zero(unsigned *out)
{
	float value = 0;

#ifdef __GFX12__
	__builtin_debugtrap();
#else
	asm volatile("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 14, 1), 1");
#endif
	asm volatile("s_nop 2\n"
		     "v_rcp_f32 %0, %0\n"
		     "s_nop 2"
		     : "+v"(value)
		     :
		     : "memory");
	*out = 1;
}

__global__ void run_nonsense(unsigned *out)
{
	asm volatile(".long 0xffffffff" ::: "memory");
	*out = 1;
}

__global__ void leave_the_apertures(unsigned *out)
{
	*out = *(volatile unsigned *)0x0123456789ab0000 + 1;
}

__global__ void load_from_nowhere(unsigned *out)
{
	*out = *(volatile unsigned *)NOWHERE + 1;
}
}
