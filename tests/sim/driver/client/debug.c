/* Debug mode and saved waves, by the book. */
#include "debug.h"

#include <fcntl.h>
#include <poll.h>

#define PATIENCE_MS 20000

uint32_t answer[6];
int notifier[2];

int debug_call(enum operation operation, const uint32_t words[6])
{
	struct debug_call call = { .pid = getpid(), .operation = operation };
	int result;

	memcpy(call.words, words, sizeof(call.words));
	result = ioctl(self.kfd, DBG_TRAP, &call);
	memcpy(answer, call.words, sizeof(answer));
	return result < 0 ? -errno : result;
}

void expect_result(int found, int wanted, const char *call)
{
	if (found != wanted)
		give_up("%s gives %d, not %d", call, found, wanted);
}

uint32_t attach(uint64_t subscription)
{
	struct runtime_info info = { 0 };

	require(pipe2(notifier, O_NONBLOCK) ? errno : 0, "pipe");
	require(-DEBUG(ENABLE, HALVES(subscription), HALVES(&info), sizeof(info), notifier[1]),
		"DBG_TRAP ENABLE");
	/* The driver holds the file, not the descriptor. */
	close(notifier[1]);
	return info.state;
}

void expect_event(uint64_t exceptions, uint32_t gpu_id, uint32_t queue_id)
{
	char byte;

	GIVES(1, poll(&(struct pollfd){ notifier[0], POLLIN, 0 }, 1, PATIENCE_MS));
	GIVES(1, read(notifier[0], &byte, 1));
	GIVES(0, DEBUG(QUERY_EVENT, HALVES(exceptions)));
	expect(answer[0] | (uint64_t)answer[1] << 32, exceptions, "the event's exceptions");
	expect(answer[2], gpu_id, "the event's GPU");
	expect(answer[3], queue_id, "the event's queue");
}

struct queue debugged_queue(uint64_t subscription)
{
	struct queue queue;

	enable_runtime();
	queue = new_queue(GPU0);
	expect(attach(subscription), 1, "the runtime's state");
	return queue;
}

void suspend(const struct queue *queue)
{
	uint32_t id = queue->args.queue_id;

	GIVES(1, DEBUG(SUSPEND, 0, 0, HALVES(&id), 1));
}

void resume(const struct queue *queue)
{
	uint32_t id = queue->args.queue_id;

	GIVES(1, DEBUG(RESUME, HALVES(&id), 1));
}

int get_wave_state(const struct queue *queue)
{
	struct kfd_ioctl_get_queue_wave_state_args args = {
		.ctl_stack_address = queue->args.ctx_save_restore_address,
		.queue_id = queue->args.queue_id,
	};

	return try_call(AMDKFD_IOC_GET_QUEUE_WAVE_STATE, &args);
}

/* After two leading dwords: bit 30 marks an event, and bit 31 a state word, of two on RDNA. */
static unsigned count_waves(const struct gpu *gpu, const uint32_t *stack, size_t dwords)
{
	unsigned waves = 0;

	for (size_t i = 2; i < dwords; i++) {
		if (stack[i] >> 30 == 0)
			waves++;
		else if (stack[i] >> 30 == 2 && gpu->version >= 100000)
			i++;
	}
	return waves;
}

uint32_t *saved_wave(const struct queue *queue, size_t *dwords)
{
	uint32_t border = queue->args.ctl_stack_size, *data = NULL;

	for (size_t xcc = 0; xcc < queue->gpu->xccs; xcc++) {
		char *area = (char *)queue->save_area.at + xcc * queue->args.ctx_save_restore_size;
		const struct save_header *header = (struct save_header *)area;

		expect(header->stack_offset + header->stack_size, border, "the stack's end");
		expect(header->data_end - header->data_size, border, "the data's start");
		if (!header->data_size)
			continue;
		expect(count_waves(queue->gpu, (uint32_t *)(area + header->stack_offset),
				   header->stack_size / 4) +
			       (data != NULL),
		       1, "the number of saved waves");
		data = (uint32_t *)(area + border);
		*dwords = header->data_size / 4;
	}
	return data;
}
