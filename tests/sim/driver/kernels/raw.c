/* Kernels for the raw client. Each runs as one work-item, and all take the same arguments. */
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected")))
#define STACK_WORDS 64

KERNEL void store(unsigned *word, unsigned value)
{
	*word = value;
}

KERNEL void store_double(unsigned *word, unsigned value)
{
	*word = 2 * value;
}

KERNEL void add_atomically(unsigned *word, unsigned value)
{
	__atomic_fetch_add(word, value, __ATOMIC_SEQ_CST);
}

KERNEL void add_plainly(unsigned *word, unsigned value)
{
	*word += value;
}

/*
 * The first word says whose turn it is. The host puts a number into word 16, and finds twice that
 * and one more in word 32. Bit 0 of the value asks for the acquire, and bit 1 for the release.
 */
KERNEL void converse(unsigned *word, unsigned value)
{
	unsigned before = word[16];

	__atomic_store_n(word, before + 1, __ATOMIC_RELAXED);
	while (__atomic_load_n(word, __ATOMIC_RELAXED) != 2)
		__builtin_amdgcn_s_sleep(1);
	if (value & 1)
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	__asm__ volatile("" : : : "memory");
	word[32] = 2 * word[16] + 1;
	if (value & 2)
		__atomic_thread_fence(__ATOMIC_RELEASE);
	__atomic_store_n(word, 3, __ATOMIC_RELAXED);
	while (__atomic_load_n(word, __ATOMIC_RELAXED) != 4)
		__builtin_amdgcn_s_sleep(1);
}

/* Runs until the host sets the word after the result. */
KERNEL void store_when_told(unsigned *word, unsigned value)
{
	while (!__atomic_load_n(word + 1, __ATOMIC_ACQUIRE))
		__builtin_amdgcn_s_sleep(1);
	*word = value;
}

/* Counts the word up in turns with another kernel. The value is the end, plus 1 for the odd turns.
 */
KERNEL void take_turns(unsigned *word, unsigned value)
{
	for (unsigned turn = value & 1; turn < (value & ~1U); turn += 2) {
		while (__atomic_load_n(word, __ATOMIC_ACQUIRE) != turn)
			continue;
		__atomic_store_n(word, turn + 1, __ATOMIC_RELEASE);
	}
}

/* The value is the number of groups, of one work-item each. A GPU without GWS counts in memory. */
#if defined(__GFX11__) || defined(__GFX12__) || defined(__gfx942__)
KERNEL void prepare_meeting(unsigned *word, unsigned value)
{
	(void)value;
	word[1] = 0;
}

static void await_groups(unsigned *word, unsigned value)
{
	__atomic_fetch_add(word + 1, 1, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(word + 1, __ATOMIC_ACQUIRE) < value)
		__builtin_amdgcn_s_sleep(1);
}
#else
KERNEL void prepare_meeting(unsigned *word, unsigned value)
{
	(void)word;
	__builtin_amdgcn_ds_gws_init(value - 1, 0);
}

static void await_groups(unsigned *word, unsigned value)
{
	(void)word;
	__builtin_amdgcn_ds_gws_barrier(value - 1, 0);
}
#endif

/* Counts the groups in the first word, and in the third those that then found all the others. */
KERNEL void meet(unsigned *word, unsigned value)
{
	__atomic_fetch_add(word, 1, __ATOMIC_SEQ_CST);
	await_groups(word, value);
	__atomic_fetch_add(word + 2, __atomic_load_n(word, __ATOMIC_ACQUIRE) == value,
			   __ATOMIC_SEQ_CST);
}

KERNEL void store_through_stack(unsigned *word, unsigned value)
{
	volatile unsigned stack[STACK_WORDS];

	for (unsigned i = 0; i < STACK_WORDS; i++)
		stack[i] = value + i - value % STACK_WORDS;
	*word = stack[value % STACK_WORDS];
}

KERNEL void store_after_trap(unsigned *word, unsigned value)
{
	__builtin_debugtrap();
	*word = value;
}

/* Holds the value in a vector register, sets the third word, and waits like store_when_told. */
KERNEL void store_from_register(unsigned *word, unsigned value)
{
	__asm__ volatile("" : "+v"(value));
	__atomic_store_n(word + 2, 1, __ATOMIC_RELEASE);
	while (!__atomic_load_n(word + 1, __ATOMIC_ACQUIRE))
		__builtin_amdgcn_s_sleep(1);
	*word = value;
}

/* Leaves a late exception the time to arrive before the wave ends. */
KERNEL void store_and_linger(unsigned *word, unsigned value)
{
	__atomic_store_n(word, value, __ATOMIC_RELAXED);
	for (volatile unsigned *pause = word + 64; *pause < 100;)
		++*pause;
}

KERNEL void trap(unsigned *word, unsigned value)
{
	*word = value;
	__builtin_trap();
}

KERNEL void trap_with_address(unsigned *word, unsigned value)
{
	(void)value;
	__asm__ volatile("s_mov_b64 s[0:1], %0\n s_trap 3" : : "s"(word) : "s0", "s1", "memory");
}

/* The trap handler for that kernel. Only as a kernel is it aligned and exported. */
KERNEL void store_ttmp14(void)
{
	__asm__ volatile("v_mov_b32 v0, 0\n v_mov_b32 v1, ttmp14\n"
#if defined(__GFX11__) || defined(__GFX12__)
			 "global_store_b32 v0, v1, s[0:1]"
#else
			 "global_store_dword v0, v1, s[0:1]"
#endif
			 :
			 :
			 : "v0", "v1", "memory");
}
