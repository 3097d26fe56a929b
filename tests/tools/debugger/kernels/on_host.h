/* Enough of HIP to run weigh.hip on the host: a thread for each work-item, block after block. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string>
#include <thread>
#include <vector>

#define __global__
#define __device__
#define __shared__ static

static thread_local struct {
	unsigned x;
} threadIdx, blockIdx, blockDim;
static pthread_barrier_t barrier;

#define __syncthreads() pthread_barrier_wait(&barrier)

static bool is_watched()
{
	return int(blockIdx.x * blockDim.x + threadIdx.x) == atoi(getenv("WATCHED"));
}

#define NOTE(format, ...) (void)(is_watched() && printf(format "\n", __VA_ARGS__))

/* What the test does with `set var`. */
#define CHANGE(variable) (void)(is_watched() && (variable = atoi(getenv("CHANGED_TO"))))

static std::string joined(const int *numbers, int count)
{
	std::string text;

	for (int i = 0; i < count; i++)
		text += (i ? ", " : "") + std::to_string(numbers[i]);
	return text;
}

static void launch(unsigned blocks, unsigned block_size, void (*kernel)())
{
	pthread_barrier_init(&barrier, NULL, block_size);
	for (unsigned block = 0; block < blocks; block++) {
		std::vector<std::thread> threads;

		for (unsigned item = 0; item < block_size; item++)
			threads.emplace_back([=] {
				threadIdx.x = item;
				blockIdx.x = block;
				blockDim.x = block_size;
				kernel();
			});
		for (std::thread &thread : threads)
			thread.join();
	}
}
