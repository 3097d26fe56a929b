/* Collects the fragments of printf messages, and prints each message whole when it ends. */
#include "runtime/hostcall/printf.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/api.h"

/* Word 0 of a fragment (device-libs, ockl/src/services.cl). */
#define BEGINS_MESSAGE 1U
#define ENDS_MESSAGE 2U
#define WORD_COUNT(descriptor) ((descriptor) >> 5 & 7)
#define ID_SHIFT 8
#define NO_MESSAGE (UINT64_MAX << ID_SHIFT)

/* Word 0 of a message. */
enum {
	TO_STDOUT,
	TO_STDERR
};

#define MAX_MESSAGE_WORDS (FORMAT_MAX_OUTPUT / sizeof(uint64_t))

/* A slot keeps its memory for the next message. */
struct message {
	uint64_t *words;
	size_t count, capacity;
	bool is_open;
	size_t next_free;
};

static hsa_status_t begin_message(struct printer *printer, size_t *id)
{
	if (printer->first_free) {
		*id = printer->first_free - 1;
		printer->first_free = printer->messages[*id].next_free;
		return HSA_STATUS_SUCCESS;
	}
	if (printer->message_count == printer->max_messages)
		return fail(HSA_STATUS_ERROR,
			    "it began more printf calls than it has lanes, and ended none");
	if (printer->message_count == printer->capacity) {
		size_t capacity = 2 * printer->capacity + HOSTCALL_LANES;
		struct message *grown = reallocarray(printer->messages, capacity, sizeof(*grown));

		if (!grown)
			return fail_for_memory("serve its printf");
		printer->messages = grown;
		printer->capacity = capacity;
	}
	*id = printer->message_count++;
	printer->messages[*id] = (struct message){ 0 };
	return HSA_STATUS_SUCCESS;
}

static void close_message(struct printer *printer, size_t id)
{
	struct message *message = &printer->messages[id];

	message->is_open = false;
	message->count = 0;
	message->next_free = printer->first_free;
	printer->first_free = id + 1;
}

static hsa_status_t append(struct message *message, const uint64_t *words, size_t count)
{
	if (message->count + count > MAX_MESSAGE_WORDS)
		return fail(HSA_STATUS_ERROR,
			    "one printf sent more than %d bytes. Is a string unterminated?",
			    FORMAT_MAX_OUTPUT);
	if (message->count + count >= message->capacity) {
		size_t capacity = 2 * message->capacity + HOSTCALL_WORDS;
		uint64_t *grown = reallocarray(message->words, capacity, sizeof(*grown));

		if (!grown)
			return fail_for_memory("serve its printf");
		message->words = grown;
		message->capacity = capacity;
	}
	memcpy(message->words + message->count, words, count * sizeof(*words));
	message->count += count;
	return HSA_STATUS_SUCCESS;
}

/* A mistake in a format is the kernel's to see, in printf's result, as it would be on the host. */
static int print(struct printer *printer, const struct message *message)
{
	if (message->count == 0 || message->words[0] > TO_STDERR)
		return -1;
	printer->text.length = 0;

	int result =
		format_hostcall_message(&printer->text, message->words + 1, message->count - 1);

	services_print(printer->services,
		       message->words[0] == TO_STDERR ? STDERR_FILENO : STDOUT_FILENO,
		       &printer->text, result);
	return result < 0 ? -1 : result;
}

hsa_status_t printer_take_fragment(struct printer *printer, const uint64_t words[HOSTCALL_WORDS],
				   uint64_t *answer)
{
	uint64_t descriptor = words[0];
	size_t id = descriptor >> ID_SHIFT;

	/* The lane builds its next descriptor from our answer, so a failure must not name a
	 * message. */
	*answer = NO_MESSAGE;
	if (descriptor & BEGINS_MESSAGE) {
		TRY(begin_message(printer, &id));
		printer->messages[id].is_open = true;
	}
	if (id >= printer->message_count || !printer->messages[id].is_open)
		return fail(HSA_STATUS_ERROR,
			    "it continued a printf that it had not begun. Look for a wild store");

	hsa_status_t status = append(&printer->messages[id], words + 1, WORD_COUNT(descriptor));

	if (status == HSA_STATUS_SUCCESS && !(descriptor & ENDS_MESSAGE)) {
		*answer = (uint64_t)id << ID_SHIFT | ((uint8_t)descriptor & ~BEGINS_MESSAGE);
		return HSA_STATUS_SUCCESS;
	}
	if (status == HSA_STATUS_SUCCESS)
		*answer = (uint64_t)(int64_t)print(printer, &printer->messages[id]);
	close_message(printer, id);
	return status;
}

void printer_free(struct printer *printer)
{
	for (size_t i = 0; i < printer->message_count; i++)
		free(printer->messages[i].words);
	free(printer->messages);
	free(printer->text.data);
}
