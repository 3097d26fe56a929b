/* Kernels for the situations. Each takes a pointer to words and a value. */
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected")))

KERNEL void store(unsigned *words, unsigned value)
{
	words[0] = value;
}

KERNEL void add_atomically(unsigned *words, unsigned value)
{
	__atomic_fetch_add(words, value, __ATOMIC_SEQ_CST);
}

/* Says in the second word that it runs, and goes on when the host sets the third. */
static void wait_for_the_host(unsigned *words)
{
	__atomic_store_n(&words[1], 1, __ATOMIC_RELEASE);
	while (!__atomic_load_n(&words[2], __ATOMIC_ACQUIRE))
		__builtin_amdgcn_s_sleep(1);
}

KERNEL void behaves(unsigned *words, unsigned value)
{
	wait_for_the_host(words);
	words[0] = value;
}

KERNEL void traps(unsigned *words, unsigned value)
{
	(void)value;
	wait_for_the_host(words);
	__builtin_trap();
}

KERNEL void stores_wildly(unsigned *words, unsigned value)
{
	wait_for_the_host(words);
	*(volatile unsigned *)(1UL << 36) = value;
	wait_for_the_host(words + 3); /* so that it still runs when the fault is reported */
}

/*
 * Uses the top and the bottom of the `bytes` of scratch that its packet gives a lane, which may be
 * more than the compiler would allow a frame. Each work-item stores three times its number.
 */
KERNEL void uses_its_stack(unsigned *words, unsigned bytes)
{
	typedef volatile __attribute__((address_space(5))) unsigned private_word;
	unsigned item = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
	private_word *stack = (private_word *)(volatile unsigned[2]){ 0 };
	unsigned top = bytes / sizeof(*stack) - 16;

	stack[bytes % 2] = item;
	stack[top] = 2 * item;
	__builtin_amdgcn_s_sleep(1);
	words[item] = stack[bytes % 2] + stack[top];
}
