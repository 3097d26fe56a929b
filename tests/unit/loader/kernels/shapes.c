/* One of each kind of symbol and of dynamic relocation that a compiler emits. */
#define KERNEL __attribute__((amdgpu_kernel))
#define HIDDEN __attribute__((visibility("hidden")))
#define SHARED __attribute__((visibility("default")))

int counter = 7;
const long long constants[3] = { 1, 2, 3 };
char zeros[100000] __attribute__((aligned(8192)));
__attribute__((weak)) int weak_variable = 5;
HIDDEN int hidden_variable = 9;
SHARED int shared_array[4];

extern SHARED int imported[];
extern SHARED __attribute__((weak)) int optional[];

int *to_hidden = &hidden_variable;
int *to_shared = &shared_array[2];
int *to_imported = &imported[3];
int *to_optional = optional;

static int twice(int x)
{
	return 2 * x;
}

static int negate(int x)
{
	return -x;
}

int (*functions[2])(int) = { twice, negate };

KERNEL void calls(int *out, int which)
{
	*out = functions[which](counter);
}

KERNEL void no_arguments(void)
{
	counter++;
}

KERNEL HIDDEN void hidden_kernel(int *out)
{
	*out = hidden_variable;
}

__attribute__((constructor)) static void set_up(void)
{
	*(volatile int *)&counter = 1;
}

__attribute__((destructor)) static void tear_down(void)
{
	*(volatile int *)&counter = 0;
}
