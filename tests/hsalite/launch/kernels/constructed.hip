/* A variable whose value only a constructor can give, and a destructor that the host can see. */
extern "C" {

__device__ unsigned answer;
__device__ unsigned *farewell;

__device__ __attribute__((constructor)) void construct()
{
	answer += 42;
}

__device__ __attribute__((destructor)) void destruct()
{
	if (farewell)
		*farewell = answer + 1;
}
}
