/* Orders three dispatches on two queues, with a barrier bit, barrier packets and signals. */
#include <hsa/amd_hsa_signal.h>

#include "../lesson.h"

#define BARRIER_BIT (1 << HSA_PACKET_HEADER_BARRIER)

struct arguments {
	uint32_t *number;
	uint32_t digit;
};

static struct lesson lesson;
static uint32_t *number;

static hsa_queue_t *new_queue(void)
{
	hsa_queue_t *queue;

	check(hsa_queue_create(hsalite_gpu_agent(lesson.gpu), 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL,
			       UINT32_MAX, UINT32_MAX, &queue));
	return queue;
}

/* The GPU starts nothing more from this queue until the signal is 0. The host goes on. */
static void hold_until(hsa_queue_t *queue, hsa_signal_t signal)
{
	hsa_barrier_and_packet_t packet = { .header = header_for(HSA_PACKET_TYPE_BARRIER_AND),
					    .dep_signal = { signal } };

	submit(queue, &packet);
}

/* Each dispatch needs arguments of its own: the GPU reads them only when it gets there. */
static void append(hsa_queue_t *queue, uint32_t digit, uint16_t more_header, hsa_signal_t done)
{
	hsa_kernel_dispatch_packet_t packet = packet_for(find_kernel(lesson, "append"), 1);
	struct arguments *arguments = allocate(lesson, sizeof(*arguments));

	*arguments = (struct arguments){ number, digit };
	packet.header |= more_header;
	packet.kernarg_address = arguments;
	packet.completion_signal = done;
	submit(queue, &packet);
}

/* A handle is the address of the memory that the GPU reads and writes. */
static int64_t peek(hsa_signal_t signal)
{
	return __atomic_load_n(&((amd_signal_t *)signal.handle)->value, __ATOMIC_ACQUIRE);
}

static void show(const char *when, hsa_signal_t gate, hsa_signal_t a_done, hsa_signal_t b_done)
{
	printf("%-10s gate %" PRId64 ", a_done %" PRId64 ", b_done %" PRId64 ", number %u\n", when,
	       peek(gate), peek(a_done), peek(b_done), *number);
}

int main(int argc, char **argv)
{
	lesson = open_lesson(argc, argv);
	number = allocate(lesson, sizeof(*number));

	hsa_queue_t *a = new_queue(), *b = new_queue();
	hsa_signal_t gate = new_signal(1), a_done = new_signal(2), b_done = new_signal(1);

	/* What has to run last is submitted first. */
	hold_until(b, a_done);
	append(b, 3, 0, b_done);

	hold_until(a, gate);
	append(a, 1, 0, a_done);
	append(a, 2, BARRIER_BIT, a_done);
	show("submitted:", gate, a_done, b_done);

	hsa_signal_store_screlease(gate, 0);
	while (hsa_signal_wait_scacquire(b_done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED) != 0)
		continue; /* a wait may end early */
	show("finished:", gate, a_done, b_done);

	hsalite_gpu_close(lesson.gpu); /* takes the queues and signals with it */
	return 0;
}
