/* Something of everything for `hsalite inspect`: calls, relocations, LDS, scratch, three ids. */
#include <stdint.h>

int counter;
extern int elsewhere[] __attribute__((visibility("default")));
int *pointers[] = { &counter, &elsewhere[3] };
static __attribute__((address_space(3), loader_uninitialized)) volatile int shared[64];

__attribute__((noinline)) static int helper(int index)
{
	volatile int stack[20];

	stack[index] = index;
	return stack[counter];
}

__attribute__((amdgpu_kernel)) void busy(int *out, uint16_t index)
{
	shared[index] = helper(index);
	*out = shared[counter];
}

__attribute__((amdgpu_kernel)) void ids(uint32_t *out)
{
	out[0] = __builtin_amdgcn_workgroup_id_z();
	out[1] = __builtin_amdgcn_workitem_id_y();
}
