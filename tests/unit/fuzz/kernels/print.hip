// Two lanes print every kind of conversion, so that their host calls interleave.
extern "C" __global__ void seed()
{
	int lane = threadIdx.x;

	if (lane > 1)
		return;
	printf("%d %#llx %-5hhu %c %p\n", -lane, 1ULL << 40, 300, 'a' + lane, (void *)0x1000);
	printf("%+.3f %e %Lg %*.*d%%\n", 1.5 * lane, 1e-9, (long double)2, 8, 3, lane);
	printf("%10s|%.2s|\n", "a string that is longer than one host call can carry", "cut");
	printf(lane ? "one format: %i\n" : "another: %o\n", 64);
}
