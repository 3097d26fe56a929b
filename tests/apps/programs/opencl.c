/* What OpenCL programs commonly do, on the first GPU. The argument names one case. */
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <string.h>

#include "tests/hsa/clients/programs/check.h"

enum {
	COUNT = 1024,
	GROUP = 64,
	BYTES = COUNT * sizeof(int),
};

static const char *source =
	"kernel void multiply_add(global int *values, int factor, int term)"
	"{"
	"	values[get_global_id(0)] = values[get_global_id(0)] * factor + term;"
	"}"
	"kernel void follow_pointer(global ulong *pointer, int factor, int term)"
	"{"
	"	global int *values = (global int *)*pointer;"
	"	values[get_global_id(0)] = values[get_global_id(0)] * factor + term;"
	"}"
	"kernel void print_items(global int *values, int factor, int term)"
	"{"
	"	int item = get_global_id(0);"
	"	if (item < 2)"
	"		printf(\"item %d says %s, %.2f and %v2hld\\n\", item, \"hello\", item + 0.25f,"
	"		       (int2)(factor, term));"
	"}";

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;

static void open_gpu(void)
{
	cl_platform_id platform;
	cl_int status;

	CALL(clGetPlatformIDs(1, &platform, NULL));
	CALL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
	CALL(status);
	queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
	CALL(status);
	program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
	CALL(status);
	CALL(clBuildProgram(program, 1, &device, "-cl-std=CL2.0", NULL, NULL));
}

static cl_kernel make_kernel(const char *name, int factor, int term)
{
	cl_int status;
	cl_kernel kernel = clCreateKernel(program, name, &status);

	CALL(status);
	CALL(clSetKernelArg(kernel, 1, sizeof(factor), &factor));
	CALL(clSetKernelArg(kernel, 2, sizeof(term), &term));
	return kernel;
}

static void run_and_release(cl_kernel kernel)
{
	const size_t count = COUNT, group = GROUP;

	CALL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &group, 0, NULL, NULL));
	CALL(clFinish(queue));
	CALL(clReleaseKernel(kernel));
}

static void run_on_buffer(const char *name, cl_mem buffer, int factor, int term)
{
	cl_kernel kernel = make_kernel(name, factor, term);

	CALL(clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer));
	run_and_release(kernel);
}

static cl_mem make_buffer(cl_mem_flags flags, int *values)
{
	cl_int status;
	cl_mem buffer = clCreateBuffer(context, flags, BYTES, values, &status);

	CALL(status);
	return buffer;
}

static void count_up(int *values)
{
	for (int i = 0; i < COUNT; i++)
		values[i] = i;
}

static void check_line(const int *values, int slope, int start)
{
	for (int i = 0; i < COUNT; i++)
		CHECK_EQUAL(values[i], slope * i + start);
}

static void buffers(void)
{
	static int values[COUNT], lent[COUNT];
	const int pattern = 41;
	cl_mem first = make_buffer(CL_MEM_READ_WRITE, NULL);
	cl_mem second = make_buffer(CL_MEM_USE_HOST_PTR, lent);
	cl_int status;

	count_up(values);
	CALL(clEnqueueWriteBuffer(queue, first, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
	run_on_buffer("multiply_add", first, 3, 1);
	CALL(clEnqueueCopyBuffer(queue, first, second, 0, 0, BYTES, 0, NULL, NULL));
	run_on_buffer("multiply_add", second, 2, 0);
	int *mapped = clEnqueueMapBuffer(queue, second, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL,
					 NULL, &status);

	CALL(status);
	check_line(mapped, 6, 2);
	CALL(clEnqueueUnmapMemObject(queue, second, mapped, 0, NULL, NULL));

	CALL(clEnqueueFillBuffer(queue, first, &pattern, sizeof(pattern), 0, BYTES, 0, NULL, NULL));
	CALL(clEnqueueReadBuffer(queue, first, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
	check_line(values, 0, pattern);
	CALL(clReleaseMemObject(first));
	CALL(clReleaseMemObject(second));
}

static void coarse_grained_svm(void)
{
	int *values = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
	cl_kernel kernel = make_kernel("multiply_add", 5, 2);

	CHECK(values);
	CALL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, values, BYTES, 0, NULL, NULL));
	count_up(values);
	CALL(clEnqueueSVMUnmap(queue, values, 0, NULL, NULL));
	CALL(clSetKernelArgSVMPointer(kernel, 0, values));
	run_and_release(kernel);
	CALL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, values, BYTES, 0, NULL, NULL));
	check_line(values, 5, 2);
	CALL(clEnqueueSVMUnmap(queue, values, 0, NULL, NULL));
	CALL(clFinish(queue));
	clSVMFree(context, values);
}

/* The kernel follows a pointer that the host has stored, with no map or unmap. */
static void fine_grained_svm(void)
{
	const cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
	int *values = clSVMAlloc(context, flags, BYTES, 0);
	cl_ulong *pointer = clSVMAlloc(context, flags, sizeof(*pointer), 0);
	cl_kernel kernel = make_kernel("follow_pointer", 7, 3);

	CHECK(values && pointer);
	count_up(values);
	*pointer = (cl_ulong)values;
	CALL(clSetKernelArgSVMPointer(kernel, 0, pointer));
	CALL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *),
				 (void *)&values));
	run_and_release(kernel);
	check_line(values, 7, 3);
	clSVMFree(context, pointer);
	clSVMFree(context, values);
}

static void print(void)
{
	cl_mem buffer = make_buffer(CL_MEM_READ_WRITE, NULL);

	run_on_buffer("print_items", buffer, 12, -34);
	CALL(clReleaseMemObject(buffer));
}

/* For a runtime without images. */
static void no_image(void)
{
	const cl_image_format format = { CL_RGBA, CL_UNSIGNED_INT8 };
	const cl_image_desc shapes[] = {
		{ .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4 },
		{ .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
		  .image_width = 4,
		  .buffer = make_buffer(CL_MEM_READ_WRITE, NULL) },
	};

	for (int i = 0; i < 2; i++) {
		cl_int status = CL_SUCCESS;

		CHECK(!clCreateImage(context, CL_MEM_READ_WRITE, &format, &shapes[i], NULL,
				     &status));
		CHECK(status != CL_SUCCESS);
	}
	CALL(clReleaseMemObject(shapes[1].buffer));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*function)(void);
	} cases[] = {
		{ "buffers", buffers },		  { "coarse-svm", coarse_grained_svm },
		{ "fine-svm", fine_grained_svm }, { "printf", print },
		{ "no-image", no_image },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) != 0)
			continue;
		open_gpu();
		cases[i].function();
		CALL(clReleaseProgram(program));
		CALL(clReleaseCommandQueue(queue));
		CALL(clReleaseContext(context));
		printf("%s works\n", cases[i].name);
		return 0;
	}
	fprintf(stderr, "%s: the one argument must be the name of a case\n", argv[0]);
	return 2;
}
