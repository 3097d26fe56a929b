// A kernel that prints beside one that does not.
extern "C" __global__ void loud(int number)
{
	printf("number %d\n", number);
}

extern "C" __global__ void quiet(int *out)
{
	*out = 1;
}
