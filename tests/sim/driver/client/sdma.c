/* SDMA queues, with a ring of one page. The two pointers borrow the fields of an amd_queue_t. */
#include "client.h"

struct queue new_sdma_queue(struct gpu *gpu)
{
	struct queue queue = {
		.gpu = gpu,
		.args = { .gpu_id = gpu->id,
			  .queue_type = KFD_IOC_QUEUE_TYPE_SDMA,
			  .ring_size = PAGE,
			  .queue_percentage = 100 },
		.ring = new_buffer(gpu, PAGE, FINE),
		.result = new_buffer(gpu, PAGE, FINE).at,
	};

	queue.args.ring_base_address = (uintptr_t)queue.ring.at;
	use_fields(&queue, new_buffer(gpu, PAGE, FINE));
	create_queue(&queue);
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
