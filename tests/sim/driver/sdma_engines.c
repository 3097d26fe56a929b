/* Which copy engine a queue gets, and which copies belong on it. */
#include "client/client.h"

#define ANY_HOST_ENGINE KFD_IOC_QUEUE_TYPE_SDMA
#define ANY_XGMI_ENGINE KFD_IOC_QUEUE_TYPE_SDMA_XGMI

static struct queue queue_on(uint32_t type, uint32_t engine)
{
	struct queue queue;

	require(try_sdma_queue(&queue, GPU0, type, engine), "CREATE_QUEUE");
	return queue;
}

/* The log tells which engine each got. */
SCENARIO(queues_of_every_type)
{
	struct queue first = queue_on(ANY_HOST_ENGINE, 0);

	queue_on(ANY_HOST_ENGINE, 0);
	queue_on(ANY_XGMI_ENGINE, 0);
	queue_on(SDMA_BY_ENGINE, 3);
	queue_on(ANY_XGMI_ENGINE, 0);
	destroy_queue(&first);
	queue_on(ANY_HOST_ENGINE, 0);
}

/* A gfx900 has two engines with two queues each. */
SCENARIO(engines_run_out)
{
	struct queue queue;

	expect(try_sdma_queue(&queue, GPU0, SDMA_BY_ENGINE, 2), EINVAL, "a third engine's error");
	expect(try_sdma_queue(&queue, GPU0, ANY_XGMI_ENGINE, 0), ENOMEM, "an xGMI queue's error");
	queue_on(SDMA_BY_ENGINE, 1);
	queue_on(SDMA_BY_ENGINE, 1);
	expect(try_sdma_queue(&queue, GPU0, SDMA_BY_ENGINE, 1), ENOMEM, "a full engine's error");
	queue_on(ANY_HOST_ENGINE, 0);
	queue_on(ANY_HOST_ENGINE, 0);
	expect(try_sdma_queue(&queue, GPU0, ANY_HOST_ENGINE, 0), ENOMEM, "a fifth queue's error");
}

static void copy_word(struct queue *queue, void *to, const void *from)
{
	SDMA_WRITE(queue, SDMA_COPY(to, from, 4));
	sdma_finish(queue);
}

SCENARIO(engines_by_order_of_creation)
{
	struct queue up = queue_on(wrong ? ANY_HOST_ENGINE : SDMA_BY_ENGINE, 0);
	struct queue down = queue_on(wrong ? ANY_HOST_ENGINE : SDMA_BY_ENGINE, 1);
	uint32_t *vram = new_buffer(GPU0, PAGE, VRAM | ANY_USE).at;

	*up.result = 7;
	copy_word(&up, vram, up.result);
	copy_word(&up, vram + 1, vram);
	copy_word(&down, down.result, vram + 1);
	expect(*down.result, 7, "the copy");
}

SCENARIO(peer_copy_on_a_host_engine)
{
	struct queue queue = queue_on(wrong ? ANY_HOST_ENGINE : ANY_XGMI_ENGINE, 0);
	uint32_t *own = new_buffer(GPU0, PAGE, VRAM | PUBLIC | ANY_USE).at;
	struct buffer peers = new_buffer(GPU1, PAGE, VRAM | PUBLIC | ANY_USE);

	map_on(peers, GPU0);
	*own = 7;
	copy_word(&queue, peers.at, own);
	expect(*(uint32_t *)peers.at, 7, "the copy");
}
