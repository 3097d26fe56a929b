/* The input is what a kernel's printf sends: host calls, or a buffer of records. See inputs.h. */
#include "runtime/hostcall/printf.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inputs.h"
#include "runtime/hostcall/buffered.h"
#include "target.h"

#define MAX_FORMATS 32
#define LANES 16

static void check_output(void *data, int stream, const char *text, size_t length)
{
	(void)data;
	PROMISE(stream == STDOUT_FILENO || stream == STDERR_FILENO);
	PROMISE(text != NULL && length > 0 && length <= MAX_TEXT_LENGTH);
	/* Reads the last byte, for the sanitizer to see. */
	(void)*(const volatile char *)&text[length - 1];
}

static void check_warning(const char *message, void *data)
{
	(void)data;
	check_message(message);
}

/* Like the listener, this stops at the first fragment that makes no sense. */
static bool check_hostcalls(hsalite_services *services, const uint8_t *bytes, size_t size)
{
	uint64_t words[HOSTCALL_WORDS], answer;
	struct printer printer;
	bool is_accepted = true;

	PROMISE(printer_init(&printer, services, LANES) == HSA_STATUS_SUCCESS);
	for (size_t at = 0; is_accepted && at + sizeof(words) <= size; at += sizeof(words)) {
		memcpy(words, bytes + at, sizeof(words));
		is_accepted = printer_take_fragment(&printer, words, &answer);
		PROMISE(printer.ids_used <= LANES && printer.bytes_held <= at + sizeof(words));
	}
	printer_free(&printer);
	return is_accepted;
}

static bool check_records(hsalite_services *services, const struct metadata *formats,
			  const uint8_t *bytes, size_t size)
{
	if (buffered_print_records(services, formats, (const char *)bytes, size) ==
	    HSA_STATUS_SUCCESS)
		return true;
	check_message(hsalite_last_error());
	return false;
}

/* Each format is an allocation of its own, so that the sanitizer sees a read beyond it. */
static bool check_buffer(hsalite_services *services, const uint8_t *bytes, size_t size)
{
	char *texts[MAX_FORMATS];
	struct metadata formats = { .printf_formats = (const char *const *)texts };
	size_t at = 0, count = 0;

	for (; at < size && bytes[at] && count < MAX_FORMATS; at += strlen(texts[count++]) + 1) {
		texts[count] = strndup((const char *)bytes + at, size - at);
		PROMISE(texts[count] != NULL);
	}
	formats.printf_format_count = count;

	bool is_accepted = count > 0 && at < size &&
			   check_records(services, &formats, bytes + at + 1, size - at - 1);

	while (count > 0)
		free(texts[--count]);
	return is_accepted;
}

bool fuzz_target(const uint8_t *bytes, size_t size)
{
	hsalite_services services = { .settings_lock = LOCK_INIT(LOCK_SERVICES_SETTINGS),
				      .output = check_output };

	hsalite_set_message_sink(check_warning, NULL);
	if (size == 0)
		return false;
	if (bytes[0] % INPUT_KIND_COUNT == INPUT_HOSTCALLS)
		return check_hostcalls(&services, bytes + 1, size - 1);
	return check_buffer(&services, bytes + 1, size - 1);
}
