/* Stops for the debugger, and then counts its work-items. */
extern "C" __global__ void pause_and_count(unsigned *count)
{
	__builtin_debugtrap();
	__atomic_fetch_add(count, 1, __ATOMIC_SEQ_CST);
}
