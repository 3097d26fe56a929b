/* OpenCL C with printf, work-item functions and math. */
kernel void prints(global float *values)
{
	printf("%d %f\n", (int)get_global_id(0), sin(values[get_local_id(0)]));
}
