/* Device memory and events that two processes share. */
#include "lines.h"
#include "partner.h"

static int *export_line(int slope, int start)
{
	hipIpcMemHandle_t handle;
	int *values;

	CALL(hipMalloc(&values, BYTES));
	draw_line<<<BLOCKS, BLOCK>>>(values, slope, start);
	CALL(hipDeviceSynchronize());
	CALL(hipIpcGetMemHandle(&handle, values));
	tell_partner(handle);
	return values;
}

static int *import_line()
{
	int *values;

	CALL(hipIpcOpenMemHandle((void **)&values, hear_from_partner<hipIpcMemHandle_t>(),
				 hipIpcMemLazyEnablePeerAccess));
	return values;
}

/* The allocation is small, so a runtime may have put it into one block with its neighbour. */
static void lend_memory()
{
	int *neighbour;

	CALL(hipMalloc(&neighbour, BYTES));
	draw_line<<<BLOCKS, BLOCK>>>(neighbour, 7, 7);
	int *values = export_line(2, 1);

	hear_from_partner<bool>();
	check_device_line(values, 6, 8);
	check_device_line(neighbour, 7, 7);
	CALL(hipFree(values));
	CALL(hipFree(neighbour));
}

static void borrow_memory()
{
	int *values = import_line();

	check_device_line(values, 2, 1);
	multiply_add<<<BLOCKS, BLOCK>>>(values, 3, 5);
	CALL(hipDeviceSynchronize());
	CALL(hipIpcCloseMemHandle(values));
	tell_partner(true);
}

/* Long enough for a partner that did not wait for the event to get ahead. */
static void hold_up_stream(void *)
{
	usleep(500 * 1000);
}

static void record_event()
{
	int *values = export_line(1, 0);
	hipIpcEventHandle_t handle;
	hipStream_t stream;
	hipEvent_t doubled;

	CALL(hipStreamCreate(&stream));
	CALL(hipEventCreateWithFlags(&doubled, hipEventInterprocess | hipEventDisableTiming));
	CALL(hipIpcGetEventHandle(&handle, doubled));
	tell_partner(handle);
	hear_from_partner<bool>();

	CALL(hipLaunchHostFunc(stream, hold_up_stream, nullptr));
	multiply_add<<<BLOCKS, BLOCK, 0, stream>>>(values, 2, 0);
	CALL(hipEventRecord(doubled, stream));
#if HIP_VERSION_MAJOR < 7
	/* On any runtime, HIP 6.4 calls such an event complete at once (ROCm/hip, issue 3778). */
	if (hipEventQuery(doubled) == hipSuccess) {
		if (hipStreamQuery(stream) == hipErrorNotReady)
			printf("the event is complete before its stream\n");
		CALL(hipStreamSynchronize(stream));
	}
	(void)hipGetLastError();
#endif
	tell_partner(true);
	CALL(hipStreamSynchronize(stream));

	hear_from_partner<bool>();
	check_device_line(values, 2, 10);
	CALL(hipEventDestroy(doubled));
	CALL(hipStreamDestroy(stream));
	CALL(hipFree(values));
}

static void wait_for_event()
{
	int *values = import_line();
	hipStream_t stream;
	hipEvent_t doubled;

	CALL(hipStreamCreate(&stream));
	CALL(hipIpcOpenEventHandle(&doubled, hear_from_partner<hipIpcEventHandle_t>()));
	/* The first launch loads the code, which takes a while. */
	multiply_add<<<BLOCKS, BLOCK, 0, stream>>>(values, 1, 0);
	CALL(hipStreamSynchronize(stream));
	tell_partner(true);

	hear_from_partner<bool>();
	CALL(hipStreamWaitEvent(stream, doubled, 0));
	multiply_add<<<BLOCKS, BLOCK, 0, stream>>>(values, 1, 10);
	CALL(hipStreamSynchronize(stream));
	CALL(hipEventDestroy(doubled));
	CALL(hipStreamDestroy(stream));
	CALL(hipIpcCloseMemHandle(values));
	tell_partner(true);
}

static void shared_memory()
{
	in_two_processes(lend_memory, borrow_memory);
}

static void shared_event()
{
	in_two_processes(record_event, wait_for_event);
}

int main(int argc, char **argv)
{
	return run_case(argc, argv,
			{ { "ipc-memory", shared_memory }, { "ipc-event", shared_event } });
}
