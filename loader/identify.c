/*
 * Decides from its first bytes whether a file is a code object that can be loaded. A compiler makes
 * many things that are easy to mistake for one, so each of those gets a message of its own.
 */
#include <inttypes.h>
#include <string.h>

#include "loader/internal.h"

/* From LLVM's BinaryFormat/ELF.h. */
enum {
	MACHINE_CUDA = 190,
	OS_ABI_AMDHSA = 64,
	VERSION_OF_ABI_0 = 2, /* e_ident[EI_ABIVERSION] counts from code object V2 */
};

enum {
	OLDEST_VERSION = 3,
	NEWEST_VERSION = 6,
	TEXT_SAMPLE_SIZE = 512,
};

#define BUILD_IT "Build a code object with `hsalite-cc --gpu TARGET SOURCE -o FILE`"
#define COMPILE_BITCODE "Compile it with `hsalite-cc --gpu TARGET FILE.bc -o OUT`"
#define UNBUNDLE                                                                        \
	"Extract the code object with `clang-offload-bundler --unbundle`, or build it " \
	"with --no-gpu-bundle-output"

/* The magic numbers are from LLVM's BinaryFormat/Magic.cpp and Frontend/Offloading. */
static const struct {
	const char *magic;
	const char *what;
	const char *remedy;
} other_formats[] = {
	{ "BC\xc0\xde", "LLVM bitcode", COMPILE_BITCODE },
	{ BUNDLE_MAGIC, "a clang offload bundle", UNBUNDLE },
	{ COMPRESSED_BUNDLE_MAGIC, "a compressed clang offload bundle", UNBUNDLE },
	{ "\x10\xff\x10\xad", "an LLVM offload package", "Unpack it with clang-offload-packager" },
	{ "!<arch>\n", "a static library", "Link it with `ld.lld -shared --whole-archive`" },
	{ "\x03\x02\x23\x07", "SPIR-V", BUILD_IT },
	{ "\x50\xed\x55\xba", "a fat binary for NVIDIA GPUs", BUILD_IT },
};

static bool looks_like_text(struct span file)
{
	for (size_t i = 0; i < file.size && i < TEXT_SAMPLE_SIZE; i++)
		if (file.bytes[i] < ' ' && (file.bytes[i] < '\t' || file.bytes[i] > '\r'))
			return false;
	return true;
}

static bool refuse_other_format(struct span file, struct loader_error *error)
{
	for (size_t i = 0; i < COUNT_OF(other_formats); i++)
		if (starts_with(file, other_formats[i].magic))
			return REFUSE(error, "it is %s, not an AMD GPU code object\n%s",
				      other_formats[i].what, other_formats[i].remedy);
	if (looks_like_text(file))
		return REFUSE(error, "it is text, such as source or assembly, not an AMD GPU code "
				     "object\n" BUILD_IT);
	return REFUSE(error, "it is not an ELF file: it begins with \"%s\"\n" BUILD_IT,
		      escape_bytes((const char *)file.bytes, file.size < 8 ? file.size : 8).text);
}

static bool check_machine(const Elf64_Ehdr *header, struct loader_error *error)
{
	if (header->e_machine == MACHINE_CUDA)
		return REFUSE(error, "it is code for an NVIDIA GPU\n" BUILD_IT);
	if (header->e_machine != MACHINE_AMDGPU)
		return REFUSE(
			error,
			"it is a host program, library or object (ELF machine %u), not an AMD "
			"GPU code object\n" BUILD_IT ", or run a program with `hsalite exec`",
			header->e_machine);
	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
	    header->e_ident[EI_OSABI] != OS_ABI_AMDHSA)
		return REFUSE(error,
			      "it is AMD GPU code for another runtime, such as Mesa or PAL (OS ABI "
			      "%u)\nRebuild it with --target=amdgcn-amd-amdhsa",
			      header->e_ident[EI_OSABI]);
	return true;
}

static bool check_version_and_type(const Elf64_Ehdr *header, unsigned version,
				   struct loader_error *error)
{
	if (version < OLDEST_VERSION || version > NEWEST_VERSION)
		return REFUSE(error,
			      "it is a code object V%u, and only V%d to V%d can be loaded\n"
			      "Rebuild it with -mcode-object-version=5",
			      version, OLDEST_VERSION, NEWEST_VERSION);
	if (header->e_type == ET_REL)
		return REFUSE(error, "it is a relocatable object, as `clang -c` makes\n"
				     "Link it with `hsalite-cc FILE.o -o OUT`");
	if (header->e_type != ET_DYN)
		return REFUSE(error,
			      "it is not a shared object (ELF type %u)\nLink it with -shared",
			      header->e_type);
	return true;
}

bool code_object_check_size(size_t size, struct loader_error *error)
{
	if (size <= CODE_OBJECT_MAX_FILE_SIZE)
		return true;
	return REFUSE(error,
		      "it has %zu bytes, over the limit of %" PRIu64 " GiB for a code object\n"
		      "Split it into several",
		      size, CODE_OBJECT_MAX_FILE_SIZE >> 30);
}

bool identify_code_object(struct span file, Elf64_Ehdr *header, unsigned *version,
			  struct loader_error *error)
{
	if (file.size == 0)
		return REFUSE(error, "it is empty\n" BUILD_IT);
	if (!code_object_check_size(file.size, error))
		return false;
	if (memcmp(file.bytes, ELFMAG, file.size < SELFMAG ? file.size : SELFMAG) != 0)
		return refuse_other_format(file, error);
	if (file.size < sizeof(*header))
		return TRUNCATED(error, file.size, "the ELF header");

	memcpy(header, file.bytes, sizeof(*header));
	*version = header->e_ident[EI_ABIVERSION] + VERSION_OF_ABI_0;
	return check_machine(header, error) && check_version_and_type(header, *version, error);
}
