/* The host's half of printf, written out: serves one wave, and shows each packet that it sends. */
#include "../lesson.h"

#define LANES 2
#define PACKETS 2 /* the least that works; a runtime needs one for each wave that fits the GPU */
#define MAX_WORDS 32

/* The hidden arguments of code object V5 and V6. LLVM, AMDGPUUsage.rst. */
#define HIDDEN_SIZE 256
#define HIDDEN_HOSTCALL_OFFSET 80

/* The rest is fixed by AMD's device library: ockl/src/hostcall_impl.cl and services.cl. */
struct header {
	uint64_t next, exec;
	uint32_t service, awaits_answer;
};

struct payload {
	uint64_t lanes[64][8];
};

struct buffer {
	struct header *headers;
	struct payload *payloads;
	hsa_signal_t doorbell;
	uint64_t free_top, ready_top, index_mask;

	/* The wave follows the pointers above, so these could be anywhere. */
	struct header header_array[PACKETS];
	struct payload payload_array[PACKETS];
};

#define SERVICE_PRINTF 2

/* A lane's first word describes the others. */
#define BEGINS_MESSAGE 1
#define ENDS_MESSAGE 2
#define WORD_COUNT(descriptor) ((descriptor) >> 5 & 7)

/* What a lane has sent so far: the stream, the format, and then the arguments. */
static struct message {
	uint64_t words[MAX_WORDS + 1]; /* the last stays 0, and so ends any string */
	size_t count;
} messages[LANES];

/* Knows %u and nothing else. Returns the length, as printf does. */
static int format(const struct message *message)
{
	const char *text = (const char *)&message->words[1];
	size_t next = 1 + strlen(text) / sizeof(uint64_t) + 1;
	int length = 0;

	printf("    complete: ");
	for (; *text; text++)
		if (text[0] == '%' && text[1] == 'u' && next < message->count) {
			length += printf("%u", (uint32_t)message->words[next++]);
			text++;
		} else {
			length += printf("%c", *text);
		}
	return length;
}

/* The answer goes into the first word. A runtime puts an id for the message into it too. */
static void serve_lane(unsigned lane, uint64_t *words)
{
	struct message *message = &messages[lane];
	uint64_t descriptor = words[0];

	if (descriptor & BEGINS_MESSAGE)
		*message = (struct message){ 0 };
	printf("  lane %u: %-5s", lane,
	       descriptor & BEGINS_MESSAGE ? "begin"
	       : descriptor & ENDS_MESSAGE ? "end"
					   : "more");
	for (unsigned i = 1; i <= WORD_COUNT(descriptor) && message->count < MAX_WORDS; i++) {
		printf(" %" PRIx64, words[i]);
		message->words[message->count++] = words[i];
	}
	putchar('\n');
	words[0] = descriptor & ENDS_MESSAGE ? (uint64_t)format(message)
					     : descriptor & ~BEGINS_MESSAGE;
}

static void serve_ready_stack(struct buffer *buffer)
{
	/* Takes the whole stack at once. Pairs with the release of each wave's push. */
	uint64_t link = __atomic_exchange_n(&buffer->ready_top, 0, __ATOMIC_ACQUIRE);

	while (link) {
		uint64_t index = link % PACKETS;
		struct header *header = &buffer->header_array[index];

		printf("packet %" PRIu64 ", tag %" PRIu64 ": service %u, EXEC %#x\n", index,
		       link / PACKETS, header->service, (uint32_t)header->exec);
		if (header->service != SERVICE_PRINTF)
			errx(1,
			     "this lesson serves printf alone. Use `hsalite run` for the others");
		for (unsigned lane = 0; lane < LANES; lane++)
			if (header->exec >> lane & 1)
				serve_lane(lane, buffer->payload_array[index].lanes[lane]);

		/* The wave spins on this word, and then reuses the packet, link and all. */
		link = header->next;
		__atomic_store_n(&header->awaits_answer, 0, __ATOMIC_RELEASE);
	}
}

/* All packets start on the free stack: 1, and then 0. That needs a tag, as a link of 0 ends it. */
static struct buffer *new_buffer(struct lesson lesson)
{
	struct buffer *buffer = allocate(lesson, sizeof(*buffer));

	buffer->headers = buffer->header_array;
	buffer->payloads = buffer->payload_array;
	buffer->doorbell = new_signal(0);
	buffer->index_mask = PACKETS - 1;
	buffer->free_top = 1;
	buffer->headers[1].next = PACKETS;
	return buffer;
}

static void serve_until(hsa_signal_t done, struct buffer *buffer, const hsa_queue_t *queue)
{
	hsa_signal_value_t rings = 0;
	uint64_t ticks_per_second;

	check(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &ticks_per_second));
	while (hsa_signal_load_scacquire(done) != 0) {
		/* A wave adds 1 after each push. The kernel's end does not, hence the timeout. */
		rings = hsa_signal_wait_scacquire(buffer->doorbell, HSA_SIGNAL_CONDITION_NE, rings,
						  ticks_per_second / 100, HSA_WAIT_STATE_BLOCKED);
		serve_ready_stack(buffer);
		if (hsalite_queue_error(queue))
			errx(1, "%s", hsalite_queue_error(queue));
	}
	printf("the doorbell rang %" PRId64 " times\n", hsa_signal_load_relaxed(buffer->doorbell));
}

int main(int argc, char **argv)
{
	struct lesson lesson = open_lesson(argc, argv);
	hsalite_kernel *kernel = find_kernel(lesson, "greet");
	hsa_kernel_dispatch_packet_t packet = packet_for(kernel, LANES);
	struct buffer **hidden = allocate(lesson, HIDDEN_SIZE); /* greet has no other arguments */
	struct buffer *buffer = new_buffer(lesson);
	hsa_queue_t *queue;

	packet.kernarg_address = hidden;
	packet.completion_signal = new_signal(1);

	/*
	 * The runtime fills in the hidden arguments, or refuses. Then we take its listener's place.
	 */
	check(hsalite_gpu_queue(lesson.gpu, &queue));
	check(hsalite_services_prepare(hsalite_gpu_services(lesson.gpu), symbol_of(kernel), queue,
				       &packet));
	hidden[HIDDEN_HOSTCALL_OFFSET / sizeof(void *)] = buffer;

	submit(queue, &packet);
	serve_until(packet.completion_signal, buffer, queue);
	hsalite_gpu_close(lesson.gpu);
	return 0;
}
