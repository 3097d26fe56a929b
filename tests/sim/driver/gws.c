/* Cooperative queues: ALLOC_QUEUE_GWS, and a barrier across a whole grid. */
#include "client/client.h"

#define ALL_LDS 65536 /* so that a compute unit holds one group */

static int try_gws(const struct queue *queue, uint32_t count)
{
	struct kfd_ioctl_alloc_queue_gws_args args = { queue->args.queue_id, count, 99, 0 };
	const int error = try_call(AMDKFD_IOC_ALLOC_QUEUE_GWS, &args);

	if (!error)
		expect(args.first_gws, 0, "the first resource");
	return error;
}

static struct queue cooperative_queue(void)
{
	struct queue queue = new_queue(GPU0);

	require(try_gws(&queue, 1), "ALLOC_QUEUE_GWS");
	return queue;
}

static void prepare_meeting(struct queue *queue, uint32_t groups)
{
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(queue, "prepare_meeting.kd", queue->result, groups);

	run(queue, &packet);
}

static void meet(struct queue *queue, uint32_t groups)
{
	hsa_kernel_dispatch_packet_t packet = dispatch_of(queue, "meet.kd", queue->result, groups);

	queue->result[0] = queue->result[2] = 0;
	packet.grid_size_x = groups;
	packet.group_segment_size = ALL_LDS;
	run(queue, &packet);
	expect(queue->result[2], groups, "the groups that met all the others");
}

SCENARIO(one_cooperative_queue_on_each_gpu)
{
	struct queue first = new_queue(GPU0), second = new_queue(GPU0), far = new_queue(GPU1);
	const struct queue missing = { .args.queue_id = 77 };

	expect(node_property(GPU0->node, "properties", "num_gws"), 64, "num_gws");
	expect(try_gws(&missing, 1), EINVAL, "GWS for no queue");
	expect(try_gws(&first, 0), EINVAL, "a release with none held");
	expect(try_gws(&first, 1000), 0, "any count");
	expect(try_gws(&first, 1), EBUSY, "the same queue again");
	expect(try_gws(&second, 1), EBUSY, "a second queue");
	expect(try_gws(&far, 1), 0, "a queue of another GPU");
	expect(try_gws(&first, 0), 0, "a release");
	expect(try_gws(&second, 1), 0, "a second queue after the release");
	destroy_queue(&second);
	expect(try_gws(&first, 1), 0, "a queue after the holder has gone");
}

SCENARIO(ask_for_gws)
{
	cooperative_queue();
}

SCENARIO(barrier_on_a_plain_queue)
{
	struct queue queue = wrong ? new_queue(GPU0) : cooperative_queue();

	prepare_meeting(&queue, 3);
	meet(&queue, 3);
}

/* Another process may have had the resources in between. */
SCENARIO(barrier_without_init)
{
	struct queue queue = cooperative_queue();

	prepare_meeting(&queue, 3);
	require(try_gws(&queue, 0), "a release");
	require(try_gws(&queue, 1), "ALLOC_QUEUE_GWS");
	if (!wrong)
		prepare_meeting(&queue, 3);
	meet(&queue, 3);
}

SCENARIO(grid_beyond_the_gpu)
{
	struct queue queue = cooperative_queue();

	prepare_meeting(&queue, GPU0->units + wrong);
	meet(&queue, GPU0->units + wrong);
}
