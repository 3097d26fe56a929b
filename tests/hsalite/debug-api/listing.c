/* Runs llvm-objdump, and keeps what it prints. */
#include "hsalite/debug-api/listing.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "support/command.h"
#include "support/environment.h"

static struct instruction instructions[4096];
static size_t count;

bool begins_with(const char *text, const char *beginning)
{
	return !strncmp(text, beginning, strlen(beginning));
}

/* A line is "ADDRESS <FUNCTION>:", or a tab and "TEXT // ADDRESS: WORDS". */
void read_listing(const char *path)
{
	char objdump[PATH_MAX];

	snprintf(objdump, sizeof(objdump), "%s/llvm-objdump",
		 required_variable("HSALITE_TEST_LLVM"));

	/* It needs no simulator, and could not start with one built for ThreadSanitizer. */
	struct command_result result =
		RUN_COMMAND("env", "-u", "LD_PRELOAD", objdump, "--disassemble", path);
	struct instruction next = { 0 };
	char *rest = result.out;

	assert_exit_status(&result, 0);
	for (char *line; (line = strsep(&rest, "\n"));) {
		char *comment = strstr(line, "//");

		if (line[0] != '\t' || !comment) {
			sscanf(line, "%*s <%31[^>]", next.function);
			continue;
		}
		snprintf(next.text, sizeof(next.text), "%.*s", (int)(comment - line - 1), line + 1);
		next.address = strtoull(comment + 2, &comment, 16);
		next.first_word = strtoul(comment + 1, NULL, 16);
		assert_true(count < COUNT_OF(instructions));
		instructions[count++] = next;
	}
	command_result_free(&result);
}

const struct instruction *find_instruction(const char *function, const char *beginning)
{
	for (size_t i = 0; i < count; i++) {
		if (!strcmp(instructions[i].function, function) &&
		    begins_with(instructions[i].text, beginning))
			return &instructions[i];
	}
	fail_test("%s has no instruction that begins with \"%s\"", function, beginning);
}

const struct instruction *last_instruction(const char *function)
{
	const struct instruction *end = find_instruction(function, "s_endpgm");

	return strstr(end[-1].text, "MSG_DEALLOC_VGPRS") ? end - 1 : end;
}

const struct instruction *instruction_at(uint64_t address)
{
	for (size_t i = 0; i < count; i++) {
		if (instructions[i].address == address)
			return &instructions[i];
	}
	fail_test("no instruction begins at %#llx", (unsigned long long)address);
}

bool is_gfx12(void)
{
	return begins_with(required_variable("HSALITE_TEST_TARGET"), "gfx12");
}
