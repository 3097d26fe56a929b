/* Lists the instructions of a code object, as libhsalite-source has LLVM write them. */
#include <hsalite/source.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/inspect/inspect.h"
#include "tools/report.h"

#define WORD_SIZE 4
#define MAX_INSTRUCTION_WORDS 6

bool disassembler_load(void)
{
	static bool has_looked, is_loaded;
	hsalite_instruction any = { .size = sizeof(any) };

	if (!has_looked)
		is_loaded = hsalite_disassemble("gfx900", 0, &(uint32_t){ 0 }, WORD_SIZE, 0,
						&any) == HSA_STATUS_SUCCESS;
	has_looked = true;
	return is_loaded;
}

unsigned wavefront_size_of(const struct function *function, const struct function *all,
			   size_t count)
{
	for (size_t i = 0; i < count && !function->kernel; i++)
		function = &all[i];
	return function->kernel ? function->kernel->wavefront_size : 0;
}

struct instruction disassemble(const struct code_object *object, const struct function *function,
			       size_t offset, unsigned wavefront_size)
{
	hsalite_instruction found = { .size = sizeof(found) };
	struct instruction instruction;

	if (hsalite_disassemble(object->target.processor->name, wavefront_size,
				function->code + offset, function->size - offset,
				function->address + offset, &found) != HSA_STATUS_SUCCESS)
		quit(EXIT_FAILED, "%s", hsalite_source_error());
	instruction.size = found.length;
	memcpy(instruction.text, found.text, sizeof(instruction.text));
	return instruction;
}

static void report_instruction(const struct instruction *instruction, const uint8_t *bytes,
			       uint64_t address)
{
	char encoding[MAX_INSTRUCTION_WORDS * sizeof(" 12345678")] = "";
	uint32_t word;

	for (size_t i = 0; i < instruction->size / WORD_SIZE && i < MAX_INSTRUCTION_WORDS; i++) {
		memcpy(&word, bytes + i * WORD_SIZE, sizeof(word));
		sprintf(encoding + strlen(encoding), "%s%08x", i ? " " : "", word);
	}
	report_line("%6" PRIx64 ":  %-18s %s", address, encoding, escape(instruction->text).text);
	report_open_object(NULL, NULL);
	report_number("address", NULL, address);
	report_text("encoding", NULL, encoding);
	report_text("text", NULL, instruction->text);
	report_close();
}

static void report_function(const struct code_object *object, const struct function *function,
			    unsigned wavefront_size)
{
	report_open_object(NULL, function->name);
	report_text("name", NULL, function->name);
	report_open_list("instructions", NULL);
	for (size_t offset = 0; offset + WORD_SIZE <= function->size;) {
		struct instruction instruction =
			disassemble(object, function, offset, wavefront_size);

		report_instruction(&instruction, function->code + offset,
				   function->address + offset);
		offset += instruction.size;
	}
	report_close();
	report_close();
}

void report_disassembly(const struct code_object *object, const struct code_symbol *kernel)
{
	size_t count;
	struct function *functions = list_functions(object, &count);

	report_open_list("disassembly", "disassembly");
	for (struct function *function = functions; function < functions + count; function++) {
		if (!kernel || function->kernel == kernel)
			report_function(object, function,
					wavefront_size_of(function, functions, count));
		free(function->name);
	}
	report_close();
	free(functions);
}
