/*
 * A kernel to debug by its source. The tests find a line by the comment at its end. Built as plain
 * C++, it runs on the host and prints what the debugger must show of the thread WATCHED.
 */
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define NOTE(...)
#define CHANGE(variable)
#else
#include "on_host.h"
#endif

#define BLOCK 128
#define BLOCKS 2

struct particle {
	int id;
	float mass;
	short at[2];
};

__device__ int pile(int height, int weight)
{
	int own = height * weight + 2;

	NOTE("own%d %d\nweight%d %d", height, own, height, weight);
	if (height == 0)
		return own; // bottom

	int rest = pile(height - 1, weight + 3); // recursion

	NOTE("rest%d %d", height, rest);
	return own + rest; // sum
}

extern "C" __global__ void weigh(int *out)
{
	__shared__ int tile[BLOCK];
	int i = blockIdx.x * blockDim.x + threadIdx.x; // first
	particle p = { 3 * i + 1, i * 0.5f, { short(i % 7), short(-i) } };
	int bonus = 0;

	NOTE("id %d\np {id = %d, mass = %g, at = {%d, %d}}", p.id, p.id, p.mass, p.at[0], p.at[1]);
	tile[threadIdx.x] = p.id * p.id % 101;		  // fill
	__syncthreads();				  // barrier
	int neighbour = tile[(threadIdx.x + 67) % BLOCK]; // read
	int total = pile(i % 4 + 1, neighbour);		  // call

	NOTE("tile {%s}\nneighbour %d\ntotal %d", joined(tile, BLOCK).c_str(), neighbour, total);
	CHANGE(bonus);
	if (i % 2 == 0)				// parity
		total += 1000;			// even
	for (int round = 0; round < 3; round++) // loop
		total += round * i;		// body
	NOTE("final %d", total);
	out[i] = total + bonus; // store
}
