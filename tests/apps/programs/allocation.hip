/* The ways to get memory that HIP builds on the runtime's virtual memory and SVM calls. */
#include "lines.h"

static void stream_ordered_allocation()
{
	constexpr size_t LARGE = 200 << 20; /* more than one chunk of HIP's heap */
	int *small, *large, *again;
	hipStream_t stream;
	hipMemPool_t pool;
	uint64_t used;

	CHECK_EQUAL(device_attribute(hipDeviceAttributeMemoryPoolsSupported), 1);
	CALL(hipDeviceGetDefaultMemPool(&pool, 0));
	CALL(hipStreamCreate(&stream));
	CALL(hipMallocAsync(&small, BYTES, stream));
	CALL(hipMallocAsync(&large, LARGE, stream));
	int *large_end = large + LARGE / sizeof(int) - COUNT;

	draw_line<<<BLOCKS, BLOCK, 0, stream>>>(small, 2, 1);
	CALL(hipMemcpyAsync(large_end, small, BYTES, hipMemcpyDeviceToDevice, stream));
	CALL(hipFreeAsync(small, stream));
	CALL(hipMallocAsync(&again, BYTES, stream));
	draw_line<<<BLOCKS, BLOCK, 0, stream>>>(again, 7, 0);
	multiply_add<<<BLOCKS, BLOCK, 0, stream>>>(large_end, 3, 0);
	CALL(hipStreamSynchronize(stream));
	check_device_line(large_end, 6, 3);
	check_device_line(again, 7, 0);

	CALL(hipFreeAsync(large, stream));
	CALL(hipFreeAsync(again, stream));
	CALL(hipStreamSynchronize(stream));
	CALL(hipMemPoolTrimTo(pool, 0));
	CALL(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &used));
	CHECK_EQUAL(used, 0);

	/* The pool has given its memory back, and must get some anew. */
	CALL(hipMallocAsync(&again, BYTES, stream));
	draw_line<<<BLOCKS, BLOCK, 0, stream>>>(again, 9, 4);
	CALL(hipStreamSynchronize(stream));
	check_device_line(again, 9, 4);
	CALL(hipFreeAsync(again, stream));
	CALL(hipStreamSynchronize(stream));
	CALL(hipStreamDestroy(stream));
}

static int nodes_of_type(hipGraph_t graph, hipGraphNodeType wanted)
{
	hipGraphNode_t nodes[16];
	size_t count = 16;
	int found = 0;

	CALL(hipGraphGetNodes(graph, nodes, &count));
	for (size_t i = 0; i < count; i++) {
		hipGraphNodeType type;

		CALL(hipGraphNodeGetType(nodes[i], &type));
		found += type == wanted;
	}
	return found;
}

static void graph_with_allocation_nodes()
{
	int *lasting, *temporary;
	hipGraphExec_t executable;
	hipStream_t stream;
	hipGraph_t graph;

	CALL(hipMalloc(&lasting, BYTES));
	CALL(hipStreamCreate(&stream));
	draw_line<<<BLOCKS, BLOCK, 0, stream>>>(lasting, 1, 0);

	CALL(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	CALL(hipMallocAsync(&temporary, BYTES, stream));
	CALL(hipMemcpyAsync(temporary, lasting, BYTES, hipMemcpyDeviceToDevice, stream));
	multiply_add<<<BLOCKS, BLOCK, 0, stream>>>(temporary, 2, 1);
	CALL(hipMemcpyAsync(lasting, temporary, BYTES, hipMemcpyDeviceToDevice, stream));
	CALL(hipFreeAsync(temporary, stream));
	CALL(hipStreamEndCapture(stream, &graph));
	CHECK_EQUAL(nodes_of_type(graph, hipGraphNodeTypeMemAlloc), 1);
	CHECK_EQUAL(nodes_of_type(graph, hipGraphNodeTypeMemFree), 1);

	CALL(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
	for (int slope = 2; slope <= 8; slope *= 2) {
		CALL(hipGraphLaunch(executable, stream));
		CALL(hipStreamSynchronize(stream));
		check_device_line(lasting, slope, slope - 1);
	}
	CALL(hipGraphExecDestroy(executable));
	CALL(hipGraphDestroy(graph));
	CALL(hipStreamDestroy(stream));
	CALL(hipFree(lasting));
}

constexpr hipMemLocation FIRST_GPU = { hipMemLocationTypeDevice, 0 };

static void map_for_first_gpu(char *address, size_t size, hipMemGenericAllocationHandle_t handle)
{
	const hipMemAccessDesc access = { FIRST_GPU, hipMemAccessFlagsProtReadWrite };

	CALL(hipMemMap(address, size, 0, handle, 0));
	CALL(hipMemSetAccess(address, size, &access, 1));
}

/* A line is drawn across the seam of two pieces, which then change places. */
static void memory_mapped_by_hand()
{
	constexpr int HALF = COUNT / 2;
	hipMemGenericAllocationHandle_t pieces[2];
	hipMemAllocationProp properties = {};
	int *joined;
	size_t size;
	char *range;

	CHECK_EQUAL(device_attribute(hipDeviceAttributeVirtualMemoryManagementSupported), 1);
	properties.type = hipMemAllocationTypePinned;
	properties.location = FIRST_GPU;
	CALL(hipMemGetAllocationGranularity(&size, &properties,
					    hipMemAllocationGranularityRecommended));
	CALL(hipMemAddressReserve((void **)&range, 2 * size, 0, nullptr, 0));
	for (int i = 0; i < 2; i++) {
		CALL(hipMemCreate(&pieces[i], size, &properties, 0));
		map_for_first_gpu(range + i * size, size, pieces[i]);
	}
	draw_line<<<BLOCKS, BLOCK>>>((int *)(range + size) - HALF, 3, 5);
	CALL(hipDeviceSynchronize());

	for (int i = 0; i < 2; i++)
		CALL(hipMemUnmap(range + i * size, size));
	for (int i = 0; i < 2; i++)
		map_for_first_gpu(range + i * size, size, pieces[1 - i]);
	CALL(hipMalloc(&joined, BYTES));
	CALL(hipMemcpy(joined, range + 2 * size - BYTES / 2, BYTES / 2, hipMemcpyDeviceToDevice));
	CALL(hipMemcpy(joined + HALF, range, BYTES / 2, hipMemcpyDeviceToDevice));
	check_device_line(joined, 3, 5);

	for (int i = 0; i < 2; i++) {
		CALL(hipMemUnmap(range + i * size, size));
		CALL(hipMemRelease(pieces[1 - i]));
	}
	CALL(hipMemAddressFree(range, 2 * size));
	CALL(hipFree(joined));
}

static int range_attribute(const int *values, hipMemRangeAttribute attribute)
{
	int value = -77;

	CALL(hipMemRangeGetAttribute(&value, sizeof(value), attribute, values, BYTES));
	return value;
}

static void managed_memory_with_advice_and_prefetch()
{
	int *values;

	CHECK_EQUAL(device_attribute(hipDeviceAttributeManagedMemory), 1);
	CALL(hipMallocManaged(&values, BYTES));
	for (int i = 0; i < COUNT; i++)
		values[i] = i;
	multiply_add<<<BLOCKS, BLOCK>>>(values, 2, 1);
	CALL(hipDeviceSynchronize());
	check_line(values, 2, 1);

	CHECK_EQUAL(range_attribute(values, hipMemRangeAttributeReadMostly), 0);
	CALL(hipMemAdvise(values, BYTES, hipMemAdviseSetReadMostly, 0));
	CHECK_EQUAL(range_attribute(values, hipMemRangeAttributeReadMostly), 1);
	CALL(hipMemAdvise(values, BYTES, hipMemAdviseUnsetReadMostly, 0));
	CHECK_EQUAL(range_attribute(values, hipMemRangeAttributeReadMostly), 0);
	CALL(hipMemAdvise(values, BYTES, hipMemAdviseSetAccessedBy, 0));

	for (int place : { 0, hipCpuDeviceId }) {
		CALL(hipMemAdvise(values, BYTES, hipMemAdviseSetPreferredLocation, place));
		CHECK_EQUAL(range_attribute(values, hipMemRangeAttributePreferredLocation), place);
		CALL(hipMemPrefetchAsync(values, BYTES, place, nullptr));
		multiply_add<<<BLOCKS, BLOCK>>>(values, 3, 0);
		CALL(hipDeviceSynchronize());
		CHECK_EQUAL(range_attribute(values, hipMemRangeAttributeLastPrefetchLocation),
			    place);
	}
	check_line(values, 18, 9);
	CALL(hipFree(values));
}

int main(int argc, char **argv)
{
	return run_case(argc, argv,
			{ { "stream-ordered", stream_ordered_allocation },
			  { "graph", graph_with_allocation_nodes },
			  { "map", memory_mapped_by_hand },
			  { "managed", managed_memory_with_advice_and_prefetch } });
}
