/*
 * Disassembles with whichever LLVM the machine has. It is opened at run time, so that the command
 * neither needs it nor pays for it otherwise. The functions are those of llvm-c/Disassembler.h.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/inspect/inspect.h"
#include "tools/report.h"

#define NEWEST_LLVM 30
#define OLDEST_LLVM 15 /* the first to know gfx11 */
#define WORD_SIZE 4
#define MAX_INSTRUCTION_WORDS 6

static struct {
	void *(*create)(const char *triple, const char *processor, const char *features, void *info,
			int tag_type, void *get_operand, void *look_up_symbol);
	size_t (*disassemble)(void *context, const uint8_t *bytes, uint64_t size, uint64_t address,
			      char *text, size_t text_size);
	void (*dispose)(void *context);
} llvm;

static void *open_library(const char *name)
{
	void *library = dlopen(name, RTLD_LAZY);

	if (library && !dlsym(library, "LLVMInitializeAMDGPUDisassembler")) {
		dlclose(library);
		return NULL;
	}
	return library;
}

static void *find_library(void)
{
	static const char *const spellings[][2] = {
		{ "libLLVM.so.", ".1" },
		{ "libLLVM-", ".so.1" },
		{ "libLLVM-", ".so" },
	};
	const char *chosen = getenv("HSALITE_LLVM");
	void *library = NULL;
	char name[32];

	if (chosen && *chosen)
		return open_library(chosen);
	for (int version = NEWEST_LLVM; !library && version >= OLDEST_LLVM; version--)
		for (size_t i = 0; !library && i < COUNT_OF(spellings); i++) {
			snprintf(name, sizeof(name), "%s%d%s", spellings[i][0], version,
				 spellings[i][1]);
			library = open_library(name);
		}
	return library;
}

/* LLVM would abort, for one on a processor that is newer than itself. */
static void on_fatal_error(const char *reason)
{
	quit(EXIT_FAILED,
	     "LLVM cannot disassemble this code: %s. Try a newer one with HSALITE_LLVM",
	     escape(reason).text);
}

bool disassembler_load(void)
{
	static const char *const initialisers[] = { "LLVMInitializeAMDGPUTargetInfo",
						    "LLVMInitializeAMDGPUTargetMC",
						    "LLVMInitializeAMDGPUDisassembler" };
	static bool has_looked, is_loaded;
	void *library = has_looked ? NULL : find_library();

	has_looked = true;
	if (!library)
		return is_loaded;

	void (*install_handler)(void (*)(const char *)) =
		dlsym(library, "LLVMInstallFatalErrorHandler");

	for (size_t i = 0; i < COUNT_OF(initialisers); i++) {
		void (*initialise)(void) = dlsym(library, initialisers[i]);

		if (!initialise)
			return false;
		initialise();
	}
	llvm.create = dlsym(library, "LLVMCreateDisasmCPUFeatures");
	llvm.disassemble = dlsym(library, "LLVMDisasmInstruction");
	llvm.dispose = dlsym(library, "LLVMDisasmDispose");
	is_loaded = install_handler && llvm.create && llvm.disassemble && llvm.dispose;
	if (is_loaded)
		install_handler(on_fatal_error);
	return is_loaded;
}

/* The wavefront size decides whether a lane mask is one register or two. */
static void *context_for(const char *processor, unsigned wavefront_size)
{
	static struct {
		void *context;
		const char *processor;
		unsigned wavefront_size;
	} last;

	if (last.processor == processor && last.wavefront_size == wavefront_size)
		return last.context;
	if (last.context)
		llvm.dispose(last.context);
	last.context =
		llvm.create("amdgcn-amd-amdhsa", processor,
			    wavefront_size == 64 ? "+wavefrontsize64" : "", NULL, 0, NULL, NULL);
	if (!last.context)
		on_fatal_error("it has no disassembler for it");
	last.processor = processor;
	last.wavefront_size = wavefront_size;
	return last.context;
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
	struct instruction instruction;
	char *text = instruction.text;
	uint32_t word;

	instruction.size =
		llvm.disassemble(context_for(object->target.processor->name, wavefront_size),
				 function->code + offset, function->size - offset,
				 function->address + offset, text, sizeof(instruction.text));
	if (!instruction.size) {
		memcpy(&word, function->code + offset, sizeof(word));
		snprintf(text, sizeof(instruction.text), ".long 0x%08x", word);
		instruction.size = WORD_SIZE;
	}

	const char *start = text + strspn(text, " \t");

	memmove(text, start, strlen(start) + 1);
	for (char *end = text + strlen(text); end > text && end[-1] == ' '; end--)
		end[-1] = '\0';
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
