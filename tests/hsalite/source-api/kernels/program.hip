/* Kernels for hsalite/source.h. They use no device library, so that they compile in a moment. */
#include "program.h"

#define LOCAL_ID ((int)__builtin_amdgcn_workitem_id_x())
#define GLOBAL_ID ((int)__builtin_amdgcn_workgroup_id_x() * BLOCK + LOCAL_ID)

__device__ int table[4] = { 10, 20, 30, 40 };

namespace inner
{
__device__ int table[2] = { 7, 8 };
}

/* Only two lanes make the call. The first ones, in which functions keep SGPRs, are left out. */
extern "C" __global__ void recurse(int *out, int levels)
{
	int id = LOCAL_ID;

	if (id == 5 || id == 6)
		out[id] = descend(levels, id); /* line: first-call */
}

/* A frame that is aligned, and too large for the offset of a spill. */
CALLED int roomy(int level, int carried)
{
	alignas(64) volatile int room[1100];

	room[carried] = level;
	return descend(level, carried) + room[carried];
}

extern "C" __global__ void recurse_with_room(int *out, int levels)
{
	int id = LOCAL_ID;

	if (id == 5 || id == 6)
		out[id] = roomy(levels, id);
}

struct base {
	int inherited;
};

struct counter : base {
	int count;

	CALLED int add(const int &amount)
	{
		return count + amount + inherited; /* line: method */
	}
};

extern "C" __global__ void show(int *out, int offset)
{
	__shared__ int squares[BLOCK];
	int id = LOCAL_ID;
	record item = record_for(id);
	record *pointer = &item;
	int *square = &squares[id];
	_Float16 half = 0.1f;
	counter tally = { { 4 }, 9 };

	*square = id * id + table[0] - inner::table[0] - 3;
	__syncthreads(); /* line: barrier */
	{
		int offset = -1;

		out[id] = offset; /* line: shadow */
	}
	out[id] = pointer->small + *square + offset + tally.add(id) + (int)half; /* line: sum */
}

extern "C" __global__ void count(int *out, int factor)
{
	int id = GLOBAL_ID;

	out[id] *= factor; /* line: count */
}

/* The kernel says where its variables are. Some have equal sizes, and some fill gaps. */

__shared__ int anywhere[3];

CALLED void *in_function(void)
{
	__shared__ char nested[21];

	return nested; /* line: nested */
}

extern "C" __global__ void place(void **out, int)
{
	__shared__ char one;
	__shared__ float zebra[9], ant[9], longer_name[9];
	__shared__ short two;
	__shared__ double eight;
	__shared__ point twelve;

	out[0] = &one;
	out[1] = zebra;
	out[2] = ant;
	out[3] = longer_name;
	out[4] = &two;
	out[5] = &eight;
	out[6] = &twelve;
	__syncthreads();
	__builtin_debugtrap();
}

extern "C" __global__ void place_others(void **out, int)
{
	out[0] = anywhere;
	out[1] = in_function();
	__syncthreads();
	__builtin_debugtrap();
}

CALLED void give_up(int reason)
{
	if (reason == 42)
		__builtin_trap(); /* line: trap */
}

extern "C" __global__ void fail(int *out, int reason)
{
	__shared__ int kept[BLOCK];
	record item = record_for(LOCAL_ID);

	kept[LOCAL_ID] = LOCAL_ID + reason;
	give_up(reason); /* line: fail */
	*out = item.small + kept[0];
}

extern "C" __global__ void exchange(int *out, int)
{
	__shared__ int cells[BLOCK];
	int id = LOCAL_ID;

	cells[id] = id + 1000;
	id ^= 1;
	out[id] = cells[id]; /* line: exchange */
}
