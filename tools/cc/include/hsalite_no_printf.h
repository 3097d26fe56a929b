/* Included ahead of C and OpenCL C for clang 15, which would drop a printf without a word. */
#define printf(...) \
	_Pragma("GCC error \"clang 15 cannot compile printf in C or OpenCL C: use HIP, or V4 or later\"") 0
