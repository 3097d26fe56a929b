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

static void *need_function(void *library, const char *name)
{
	void *function = library ? dlsym(library, name) : NULL;

	if (!function)
		quit(EXIT_FAILED,
		     "cannot disassemble: no libLLVM with the AMDGPU target was found. Install "
		     "LLVM %d or newer (Debian: libllvm19), or set HSALITE_LLVM to the library's path",
		     OLDEST_LLVM);
	return function;
}

/* LLVM would abort, for one on a processor that is newer than itself. */
static void on_fatal_error(const char *reason)
{
	quit(EXIT_FAILED,
	     "LLVM cannot disassemble this code: %s. Try a newer one with HSALITE_LLVM",
	     escape(reason).text);
}

void disassembler_load(void)
{
	static const char *const initialisers[] = { "LLVMInitializeAMDGPUTargetInfo",
						    "LLVMInitializeAMDGPUTargetMC",
						    "LLVMInitializeAMDGPUDisassembler" };
	void *library = find_library();
	void (*install_handler)(void (*)(const char *)) =
		need_function(library, "LLVMInstallFatalErrorHandler");

	install_handler(on_fatal_error);
	for (size_t i = 0; i < COUNT_OF(initialisers); i++)
		((void (*)(void))need_function(library, initialisers[i]))();
	llvm.create = need_function(library, "LLVMCreateDisasmCPUFeatures");
	llvm.disassemble = need_function(library, "LLVMDisasmInstruction");
	llvm.dispose = need_function(library, "LLVMDisasmDispose");
}

/* Returns the instruction's size. A word that is none is shown as data. */
static size_t report_instruction(void *context, const struct function *function, size_t offset)
{
	const uint8_t *bytes = function->code + offset;
	uint64_t address = function->address + offset;
	char buffer[256], encoding[MAX_INSTRUCTION_WORDS * sizeof(" 12345678")] = "";
	size_t size = llvm.disassemble(context, bytes, function->size - offset, address, buffer,
				       sizeof(buffer));
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	if (!size) {
		snprintf(buffer, sizeof(buffer), ".long 0x%08x", word);
		size = WORD_SIZE;
	}
	for (size_t i = 0; i < size / WORD_SIZE && i < MAX_INSTRUCTION_WORDS; i++) {
		memcpy(&word, bytes + i * WORD_SIZE, sizeof(word));
		sprintf(encoding + strlen(encoding), "%s%08x", i ? " " : "", word);
	}

	char *text = buffer + strspn(buffer, " \t");

	for (char *end = text + strlen(text); end > text && end[-1] == ' '; end--)
		end[-1] = '\0';
	report_line("%6" PRIx64 ":  %-18s %s", address, encoding, escape(text).text);
	report_open_object(NULL, NULL);
	report_number("address", NULL, address);
	report_text("encoding", NULL, encoding);
	report_text("text", NULL, text);
	report_close();
	return size;
}

/* The wavefront size decides whether a lane mask is one register or two. */
static void report_function(const struct code_object *object, const struct function *function,
			    unsigned wavefront_size)
{
	void *context =
		llvm.create("amdgcn-amd-amdhsa", object->target.processor->name,
			    wavefront_size == 64 ? "+wavefrontsize64" : "", NULL, 0, NULL, NULL);

	if (!context)
		on_fatal_error("it has no disassembler for it");
	report_open_object(NULL, function->name);
	report_text("name", NULL, function->name);
	report_open_list("instructions", NULL);
	for (size_t offset = 0; offset + WORD_SIZE <= function->size;)
		offset += report_instruction(context, function, offset);
	report_close();
	report_close();
	llvm.dispose(context);
}

void report_disassembly(const struct code_object *object, const struct code_symbol *kernel)
{
	size_t count;
	struct function *functions = list_functions(object, &count);
	unsigned usual_size = 0; /* for a function that is no kernel: that of the kernels */

	for (size_t i = 0; i < count && !usual_size; i++)
		usual_size = functions[i].kernel ? functions[i].kernel->wavefront_size : 0;
	report_open_list("disassembly", "disassembly");
	for (struct function *function = functions; function < functions + count; function++) {
		if (!kernel || function->kernel == kernel)
			report_function(object, function,
					function->kernel ? function->kernel->wavefront_size
							 : usual_size);
		free(function->name);
	}
	report_close();
	free(functions);
}
