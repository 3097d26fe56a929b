/* Collects the fragments of printf messages, and prints each message whole when it ends. */
#include "runtime/hostcall/printf.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/api.h"

/* Word 0 of a fragment (device-libs, ockl/src/services.cl). */
#define BEGINS_MESSAGE 1U
#define ENDS_MESSAGE 2U
#define WORD_COUNT(descriptor) ((descriptor) >> 5 & 7)
#define ID_SHIFT 8

/* Word 0 of a message. */
#define TO_STDERR 1

/* Unfinished messages may hold this much for each lane, beside one that is as long as can be. */
#define BYTES_PER_LANE 4096

struct message {
	struct text_buffer bytes;
	size_t sent; /* more than `bytes` has if the host has run out of memory */
	bool is_open;
	struct message *next_free;
};

/* Ids are reused, so most pages of the array are never touched. */
hsa_status_t printer_init(struct printer *printer, hsalite_services *services, size_t lane_count)
{
	*printer = (struct printer){ .services = services, .lane_count = lane_count };
	printer->messages = calloc(lane_count, sizeof(*printer->messages));
	return printer->messages ? HSA_STATUS_SUCCESS : fail_for_memory("make a hostcall buffer");
}

static struct message *open_message(struct printer *printer)
{
	struct message *message = printer->first_free;

	if (message)
		printer->first_free = message->next_free;
	else if (printer->ids_used < printer->lane_count)
		message = &printer->messages[printer->ids_used++];
	else
		return NULL;
	message->is_open = true;
	return message;
}

static struct message *find_message(struct printer *printer, uint64_t id)
{
	return id < printer->ids_used && printer->messages[id].is_open ? &printer->messages[id]
								       : NULL;
}

static void close_message(struct printer *printer, struct message *message)
{
	printer->bytes_held -= message->sent;
	free(message->bytes.data);
	*message = (struct message){ .next_free = printer->first_free };
	printer->first_free = message;
}

/*
 * The protocol has no mark for an assert, which is header code that prints to standard error like
 * any other. But its format arrives apart from its arguments, and is always the same.
 */
static bool is_format_of_assert(const char *format, size_t room)
{
	static const char *const formats[] = {
		/* HIP, amd_detail/hip_assert.h */
		"%s:%u: %s: Device-side assertion `%s' failed.\n",
		/* SYCL, libclc's __assert_fail for amdhsa */
		("%s:%u: %s: global id: [%u,%u,%u], local id: [%u,%u,%u] Assertion `%s` failed.\n"),
		/* tools/cc/include/assert.h */
		"%s: %s: assertion `%s' failed\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (strlen(formats[i]) < room && !strncmp(format, formats[i], room))
			return true;
	return false;
}

/* A mistake in a format is the kernel's to see, in printf's result, as it would be on the host. */
static int64_t print_message(struct printer *printer, const struct message *message)
{
	const struct text_buffer *bytes = &message->bytes;
	uint64_t stream;

	if (bytes->length < message->sent) {
		services_print(printer->services, STDERR_FILENO, &(struct text_buffer){ 0 },
			       fail_for_memory("hold its text"));
		return -1;
	}
	if (bytes->length < sizeof(stream))
		return -1;
	memcpy(&stream, bytes->data, sizeof(stream));
	if (stream > TO_STDERR)
		return -1;
	printer->has_failed_assert |=
		stream == TO_STDERR &&
		is_format_of_assert(bytes->data + sizeof(stream), bytes->length - sizeof(stream));

	hsa_status_t status = format_hip(&printer->text, NULL, bytes->data + sizeof(stream),
					 bytes->length - sizeof(stream));
	int error = services_print(printer->services,
				   stream == TO_STDERR ? STDERR_FILENO : STDOUT_FILENO,
				   &printer->text, status);

	printer->has_lost_reader |= error == EPIPE;
	return status == HSA_STATUS_SUCCESS && !error ? (int64_t)printer->text.length : -1;
}

bool printer_take_fragment(struct printer *printer, const uint64_t words[HOSTCALL_WORDS],
			   uint64_t *answer)
{
	uint64_t descriptor = words[0];
	size_t size = WORD_COUNT(descriptor) * sizeof(*words);
	struct message *message = descriptor & BEGINS_MESSAGE
					  ? open_message(printer)
					  : find_message(printer, descriptor >> ID_SHIFT);

	printer->bytes_held += size;
	if (!message || message->sent + size > MAX_TEXT_LENGTH ||
	    printer->bytes_held > MAX_TEXT_LENGTH + printer->lane_count * BYTES_PER_LANE)
		return false;
	message->sent += size;
	text_append(&message->bytes, words + 1, size);

	if (descriptor & ENDS_MESSAGE) {
		*answer = print_message(printer, message);
		close_message(printer, message);
	} else {
		/* The lane builds its next descriptor from this one. */
		*answer = (uint64_t)(message - printer->messages) << ID_SHIFT |
			  ((uint8_t)descriptor & ~BEGINS_MESSAGE);
	}
	return true;
}

void printer_free(struct printer *printer)
{
	for (size_t i = 0; i < printer->ids_used; i++)
		free(printer->messages[i].bytes.data);
	free(printer->messages);
	free(printer->text.data);
}
