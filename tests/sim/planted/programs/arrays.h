// The host code that the programs share, which has no bugs.
#pragma once

#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>
#include <stdlib.h>

template <typename T = int> T *zeros(int count)
{
	T *array;

	hipMalloc(&array, count * sizeof(T));
	hipMemset(array, 0, count * sizeof(T));
	return array;
}

// 0, 1, 2 and so on.
inline int *counting(int count)
{
	int *numbers = new int[count];
	int *array;

	for (int i = 0; i < count; i++)
		numbers[i] = i;
	hipMalloc(&array, count * sizeof(int));
	hipMemcpy(array, numbers, count * sizeof(int), hipMemcpyHostToDevice);
	delete[] numbers;
	return array;
}

template <typename T> T at(const T *array, int index)
{
	T element{};

	hipMemcpy(&element, array + index, sizeof(T), hipMemcpyDeviceToHost);
	return element;
}

// Frees the arrays, and returns the program's exit status.
template <typename... T> int finish(bool is_right, T *...arrays)
{
	(hipFree(arrays), ...);
	return is_right ? 0 : 1;
}
