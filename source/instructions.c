/*
 * Disassembles with whichever LLVM the machine has. It is opened on first need, so that a program
 * neither needs it nor pays for it otherwise. The functions are those of llvm-c/Disassembler.h.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "gpu/family.h"
#include "source/code.h"
#include "source/failure.h"

#define NEWEST_LLVM 30
#define OLDEST_LLVM 15 /* the first to know gfx11 */
#define WORD_SIZE 4
#define TRIPLE "amdgcn-amd-amdhsa"

static struct {
	void *(*create)(const char *triple, const char *processor, const char *features, void *info,
			int tag_type, void *get_operand, void *look_up_symbol);
	size_t (*disassemble)(void *context, const uint8_t *bytes, uint64_t size, uint64_t address,
			      char *text, size_t text_size);
	void (*dispose)(void *context);
} llvm;

/* A context takes far longer to make than to use, so the last one is kept. */
static struct {
	pthread_mutex_t lock;
	void *context; /* NULL if LLVM does not know the processor */
	const struct processor *processor;
	bool is_wave64;
} last = { .lock = PTHREAD_MUTEX_INITIALIZER };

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
	const char *chosen = secure_getenv("HSALITE_LLVM");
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

static void load_llvm(void)
{
	static const char *const initialisers[] = { "LLVMInitializeAMDGPUTargetInfo",
						    "LLVMInitializeAMDGPUTargetMC",
						    "LLVMInitializeAMDGPUDisassembler" };
	void *library = find_library();

	for (size_t i = 0; i < COUNT_OF(initialisers); i++) {
		void (*initialise)(void) = library ? dlsym(library, initialisers[i]) : NULL;

		if (!initialise)
			return;
		initialise();
	}
	llvm.create = dlsym(library, "LLVMCreateDisasmCPUFeatures");
	llvm.disassemble = dlsym(library, "LLVMDisasmInstruction");
	llvm.dispose = dlsym(library, "LLVMDisasmDispose");
}

/*
 * LLVM ends the process over a processor that is too old or too new for it, unless it is told of an
 * encoding. Then it merely fails to decode, even s_endpgm.
 */
static bool is_known_to_llvm(const struct processor *processor)
{
	const uint32_t ends[] = { family_gfx9.s_endpgm, family_gfx11.s_endpgm };
	void *context = llvm.create(TRIPLE, processor->name, "+gcn3-encoding", NULL, 0, NULL, NULL);
	bool is_known = false;
	char text[64];

	if (!context)
		return false;
	for (size_t i = 0; i < COUNT_OF(ends); i++)
		is_known |= llvm.disassemble(context, (const uint8_t *)&ends[i], WORD_SIZE, 0, text,
					     sizeof(text)) != 0;
	llvm.dispose(context);
	return is_known;
}

/* The size of a wave decides whether a lane mask is one register or two. The lock is held. */
static void *context_for(const struct processor *processor, bool is_wave64)
{
	if (last.processor == processor && last.is_wave64 == is_wave64)
		return last.context;
	if (last.context)
		llvm.dispose(last.context);
	last.context =
		is_known_to_llvm(processor)
			? llvm.create(TRIPLE, processor->name, is_wave64 ? "+wavefrontsize64" : "",
				      NULL, 0, NULL, NULL)
			: NULL;
	last.processor = processor;
	last.is_wave64 = is_wave64;
	return last.context;
}

struct request {
	hsalite_source *source;
	const char *processor;
	uint32_t lanes;
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
	hsalite_instruction *instruction;
};

/* Gives the length, which is 0 for bytes that are no instruction. */
static size_t ask_llvm(const struct request *request, char *text, size_t text_size)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const struct processor *processor = processor_find(request->processor);

	if (!processor)
		refuse_as(HSA_STATUS_ERROR_INVALID_ISA_NAME,
			  "there is no processor %s. Give a name such as gfx1102",
			  escape(request->processor).text);
	pthread_once(&once, load_llvm);
	if (!llvm.create || !llvm.disassemble || !llvm.dispose)
		refuse_as(
			HSALITE_STATUS_NO_DISASSEMBLER,
			"cannot disassemble: no libLLVM with the AMDGPU target was found. Install "
			"LLVM 15 or newer (Debian: libllvm19), or set HSALITE_LLVM to the "
			"library's path");
	pthread_mutex_lock(&last.lock);
	void *context = context_for(processor, request->lanes == 64);
	size_t length = context ? llvm.disassemble(context, request->bytes, request->size,
						   request->address, text, text_size)
				: 0;

	pthread_mutex_unlock(&last.lock);
	if (!context)
		refuse_as(HSALITE_STATUS_NO_DISASSEMBLER,
			  "LLVM cannot disassemble code for %s. Try a newer one with HSALITE_LLVM",
			  processor->name);
	return length;
}

static void disassemble_bytes(void *data)
{
	const struct request *request = data;
	hsalite_instruction found = { 0 };
	char text[sizeof(found.text)];
	uint32_t word;

	REQUIRE_POINTER(request->processor, "processor");
	REQUIRE_POINTER(request->bytes, "bytes");
	if (request->size < WORD_SIZE)
		refuse("cannot disassemble %zu bytes. Give at least 4", request->size);
	if (request->lanes != 0 && request->lanes != 32 && request->lanes != 64)
		refuse("a wave cannot have %u lanes. Give 32, 64 or 0", request->lanes);
	found.length = (uint32_t)ask_llvm(request, text, sizeof(text));
	if (!found.length) {
		memcpy(&word, request->bytes, sizeof(word));
		snprintf(text, sizeof(text), ".long 0x%08x", word);
		found.length = WORD_SIZE;
	}

	const char *start = text + strspn(text, " \t");
	size_t length = strlen(start);

	while (length && start[length - 1] == ' ')
		length--;
	memcpy(found.text, start, length);
	answer_sized(request->instruction, &found, sizeof(found), "instruction");
}

hsa_status_t hsalite_disassemble(const char *processor, uint32_t lanes, const void *bytes,
				 size_t size, uint64_t address, hsalite_instruction *instruction)
{
	return attempt(disassemble_bytes, &(struct request){ NULL, processor, lanes, bytes, size,
							     address, instruction });
}

/* A function that is called does not say, but all code of one object is compiled alike. */
static uint32_t lanes_at(const struct site *site)
{
	const struct code_object *object = site->code->object;

	if (site->function && site->function->kernel)
		return site->function->kernel->wavefront_size;
	for (size_t i = 0; i < object->symbol_count; i++)
		if (object->symbols[i].kind == CODE_SYMBOL_KERNEL)
			return object->symbols[i].wavefront_size;
	return 0;
}

static void disassemble_loaded(void *data)
{
	struct request *request = data;
	uint8_t bytes[32];
	uint32_t length;

	REQUIRE_POINTER(request->source, "source");

	hsalite_debug *session = request->source->session;

	require(hsalite_debug_instruction_length(session, request->address, &length));

	const struct site *site =
		site_at(request->source, &request->source->call, request->address);

	if (!site->code || !site->code->object)
		refuse("cannot read the code at %#" PRIx64 ". Try again with more free memory",
		       request->address);
	require(hsalite_debug_read_memory(session, HSALITE_SPACE_GLOBAL, 0, 0, request->address,
					  bytes, length));
	disassemble_bytes(&(struct request){ NULL, site->code->object->target.processor->name,
					     lanes_at(site), bytes, length, request->address,
					     request->instruction });
}

hsa_status_t hsalite_source_instruction(hsalite_source *source, uint64_t address,
					hsalite_instruction *instruction)
{
	return attempt(disassemble_loaded,
		       &(struct request){ source, .address = address, .instruction = instruction });
}
