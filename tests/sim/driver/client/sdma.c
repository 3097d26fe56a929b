/* SDMA queues, with a ring of one page. The two pointers borrow the fields of an amd_queue_t. */
#include "client.h"

int try_sdma_queue(struct queue *queue, struct gpu *gpu, uint32_t type, uint32_t engine)
{
	struct long_queue_args args = { .older_fields = { 0 } };
	int error;

	*queue = (struct queue){
		.gpu = gpu,
		.args = { .gpu_id = gpu->id,
			  .queue_type = type,
			  .ring_size = PAGE,
			  .queue_percentage = 100 },
		.ring = new_buffer(gpu, PAGE, FINE),
		.result = new_buffer(gpu, PAGE, FINE).at,
	};
	queue->args.ring_base_address = (uintptr_t)queue->ring.at;
	use_fields(queue, new_buffer(gpu, PAGE, FINE));
	args.start = queue->args;
	args.sdma_engine_id = engine;
	error = try_call(LONG_CREATE_QUEUE, &args);
	queue->args = args.start;
	if (!error)
		find_doorbell(queue);
	return error;
}

struct queue new_sdma_queue(struct gpu *gpu)
{
	struct queue queue;

	require(try_sdma_queue(&queue, gpu, KFD_IOC_QUEUE_TYPE_SDMA, 0), "CREATE_QUEUE");
	return queue;
}

void sdma_write(struct queue *queue, const uint32_t *dwords, size_t size)
{
	for (size_t i = 0; i < size / 4; i++, queue->written += 4)
		((uint32_t *)queue->ring.at)[queue->written % PAGE / 4] = dwords[i];
}

void sdma_pad(struct queue *queue, size_t size)
{
	for (size_t i = 0; i < size / 4; i++)
		SDMA_WRITE(queue, 0);
}

void sdma_finish(struct queue *queue)
{
	amd_signal_t *signal = (amd_signal_t *)((char *)queue->result + PAGE) - 1;

	signal->value = 1;
	SDMA_WRITE(queue, SDMA_FENCE(&signal->value, 0));
	__atomic_store_n(&queue->fields->write_dispatch_id, queue->written, __ATOMIC_RELEASE);
	ring(queue, queue->written);
	await(queue, signal);
	await_read_index(queue);
}
