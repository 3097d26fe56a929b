/*
 * The metadata notes of a code object: what a launcher must know of each kernel's arguments.
 * The HSA API needs none of it, so opening an object does not parse it.
 *
 * Parsed metadata points into its code object. Once that is closed, only the printf formats may be
 * read. It never changes, so any number of threads may read it. Its strings are terminated, and not
 * escaped.
 */
#ifndef HSALITE_LOADER_METADATA_H
#define HSALITE_LOADER_METADATA_H

#include "loader/code_object.h"

#define METADATA_MAX_DEPTH 32 /* of nested maps and arrays; clang's metadata has 5 levels */

/* The values of ".value_kind" (LLVM, AMDGPUUsage.rst, "Code Object V3 and Above Metadata"). */
enum argument_kind {
	/* What the caller of a kernel passes. */
	ARGUMENT_UNKNOWN, /* a kind that is newer than this list */
	ARGUMENT_BY_VALUE,
	ARGUMENT_GLOBAL_BUFFER,
	ARGUMENT_DYNAMIC_SHARED_POINTER,
	ARGUMENT_SAMPLER,
	ARGUMENT_IMAGE,
	ARGUMENT_PIPE,
	ARGUMENT_QUEUE,

	/* What the launcher adds. Each but the first two is checked to have the size given here. */
	ARGUMENT_HIDDEN_UNKNOWN,
	ARGUMENT_HIDDEN_NONE,
	ARGUMENT_HIDDEN_BLOCK_COUNT_X, /* 4 bytes */
	ARGUMENT_HIDDEN_BLOCK_COUNT_Y,
	ARGUMENT_HIDDEN_BLOCK_COUNT_Z,
	ARGUMENT_HIDDEN_DYNAMIC_LDS_SIZE,
	ARGUMENT_HIDDEN_PRIVATE_BASE,
	ARGUMENT_HIDDEN_SHARED_BASE,
	ARGUMENT_HIDDEN_GROUP_SIZE_X, /* 2 bytes */
	ARGUMENT_HIDDEN_GROUP_SIZE_Y,
	ARGUMENT_HIDDEN_GROUP_SIZE_Z,
	ARGUMENT_HIDDEN_REMAINDER_X,
	ARGUMENT_HIDDEN_REMAINDER_Y,
	ARGUMENT_HIDDEN_REMAINDER_Z,
	ARGUMENT_HIDDEN_GRID_DIMS,
	ARGUMENT_HIDDEN_GLOBAL_OFFSET_X, /* 8 bytes */
	ARGUMENT_HIDDEN_GLOBAL_OFFSET_Y,
	ARGUMENT_HIDDEN_GLOBAL_OFFSET_Z,
	ARGUMENT_HIDDEN_PRINTF_BUFFER,
	ARGUMENT_HIDDEN_HOSTCALL_BUFFER,
	ARGUMENT_HIDDEN_MULTIGRID_SYNC_ARG,
	ARGUMENT_HIDDEN_HEAP_V1,
	ARGUMENT_HIDDEN_DEFAULT_QUEUE,
	ARGUMENT_HIDDEN_COMPLETION_ACTION,
	ARGUMENT_HIDDEN_QUEUE_PTR,

	ARGUMENT_KIND_COUNT
};

static inline bool argument_is_hidden(enum argument_kind kind)
{
	return kind >= ARGUMENT_HIDDEN_UNKNOWN;
}

/* The kind as the metadata spells it, such as "hidden_heap_v1". */
const char *argument_kind_name(enum argument_kind kind);

struct kernel_argument {
	const char *name;      /* "" if the compiler gave none */
	const char *type_name; /* likewise; only OpenCL C gives one */
	enum argument_kind kind;
	uint32_t offset; /* offset + size is at most the kernel's kernarg_size */
	uint32_t size;
	uint32_t pointee_alignment; /* of a dynamic shared pointer: a power of two */
};

enum kernel_kind {
	KERNEL_NORMAL,
	KERNEL_INIT, /* runs the constructors: launch one work-item after loading */
	KERNEL_FINI, /* runs the destructors: likewise before unloading */
};

struct kernel_metadata {
	const char *name;		  /* without ".kd" */
	const struct code_symbol *symbol; /* NULL if the object does not export the kernel */
	enum kernel_kind kind;

	/* By rising offset and without overlap. The first explicit_count are the caller's. */
	const struct kernel_argument *arguments;
	size_t argument_count;
	size_t explicit_count;

	uint32_t kernarg_size;	    /* never less than the descriptor's */
	uint32_t kernarg_alignment; /* a power of two; HSA asks for at least 16 anyway */

	uint32_t required_group_size[3]; /* all 0 if any size will do */
	uint32_t max_group_size;	 /* in work-items; 0 if not stated */
	uint32_t sgpr_count;
	uint32_t vgpr_count;
	bool needs_uniform_groups; /* the grid must be a multiple of the group size */
	bool uses_dynamic_stack;
	bool lists_hostcall_buffer; /* the compiler could not prove that it makes no host call */
	/* Before V5 the printf buffer has the hostcall buffer's place, where an assert looks. */
	bool may_hide_host_calls;

	/* The GPU goes by the descriptor, so these are only for comparison. 0 if not stated. */
	uint32_t wavefront_size, group_segment_size, private_segment_size;
};

/* For a kernel whose object has a host call somewhere. */
static inline bool kernel_may_call_host(const struct kernel_metadata *kernel)
{
	return kernel->lists_hostcall_buffer || kernel->may_hide_host_calls;
}

struct metadata {
	const struct kernel_metadata *kernels;
	size_t kernel_count;
	/* For buffered printf, as "amdhsa.printf" has them: "ID:COUNT:SIZE:...:FORMAT". */
	const char *const *printf_formats;
	size_t printf_format_count;
};

/*
 * Reads all the notes, of which a linker leaves one per input file. An object with none, as from
 * hand-written assembly, gives metadata with no kernels. Returns NULL on failure.
 */
const struct metadata *metadata_parse(const struct code_object *object, struct loader_error *error);

/*
 * For showing a file, and never for a launch: the arguments are taken as they are, so that nothing
 * above holds for their offsets, sizes and order.
 */
const struct metadata *metadata_survey(const struct code_object *object,
				       struct loader_error *error);

/* Completes "the argument ...". Returns NULL if a launcher can fill it in without harm. */
const char *kernel_argument_problem(const struct kernel_metadata *kernel, size_t index);

/* Adds a reference to the one that metadata_parse() gave. */
const struct metadata *metadata_retain(const struct metadata *metadata);

/* The last reference frees it. Takes NULL too. */
void metadata_release(const struct metadata *metadata);

/* The entry for one of the object's symbols, in constant time. Returns NULL if there is none. */
const struct kernel_metadata *metadata_find(const struct metadata *metadata,
					    const struct code_symbol *symbol);

#endif
