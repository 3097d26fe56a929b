/* A textbook program in two files. It tells which HSA runtime it has, too. */
#include <hip/hip_runtime.h>

#include <fstream>
#include <iostream>
#include <numeric>
#include <vector>

void square_all(int *numbers, int count);

__global__ void greet()
{
	__syncthreads();
	printf("hello from the GPU\n");
}

int main()
{
	std::vector<int> numbers(100);
	size_t size = numbers.size() * sizeof(int);
	int *on_gpu;

	std::iota(numbers.begin(), numbers.end(), 1);
	if (hipMalloc(&on_gpu, size) || hipMemcpy(on_gpu, numbers.data(), size, hipMemcpyDefault))
		return 2;
	greet<<<1, 1>>>();
	square_all(on_gpu, numbers.size());
	if (hipMemcpy(numbers.data(), on_gpu, size, hipMemcpyDefault) || hipFree(on_gpu))
		return 2;
	std::cout << "the sum is " << std::accumulate(numbers.begin(), numbers.end(), 0) << "\n";

	std::ifstream maps("/proc/self/maps");

	for (std::string line; std::getline(maps, line);)
		if (line.find("libhsa") != line.npos || line.find("libamdhip") != line.npos)
			std::cout << line << "\n";
}
