/* OpenCL's printf, with vectors, a string, and characters that the metadata escapes. */
kernel void seed(void)
{
	if (get_local_id(0) > 0)
		return;
	printf("%v4hld|%.1v2hlf|%#v3hhx\n", (int4)(1, -2, 3, 4), (float2)(0.5F, 2),
	       (uchar3)(1, 2, 255));
	printf("\a%s: %5d %lu %f %c\r\n", "string", -7, 1UL << 40, 0.25F, 'x');
}
