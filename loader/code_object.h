/*
 * An AMDHSA code object, V3 to V6: the ELF shared object that clang and lld make for an AMD GPU.
 *
 * Opening checks the file and needs no GPU. Relocating finds where its image, the bytes that the
 * GPU will see, differs from the file. Laying out then writes any part of the image into host
 * memory; getting it to the GPU is the caller's job.
 *
 * An object borrows the bytes that it was opened from: they must stay, unchanged, until it is
 * closed. They may have any alignment and are never written. An open object never changes, so any
 * number of threads may use it, or use others, without a lock.
 */
#ifndef HSALITE_LOADER_CODE_OBJECT_H
#define HSALITE_LOADER_CODE_OBJECT_H

#include "loader/descriptor.h"
#include "loader/error.h"
#include "loader/target.h"

#define CODE_OBJECT_MAX_FILE_SIZE (UINT64_C(4) << 30)
#define CODE_OBJECT_MAX_IMAGE_SIZE (UINT64_C(16) << 30) /* zero-filled variables count too */
#define CODE_OBJECT_MAX_ALIGNMENT (UINT64_C(2) << 20)
#define CODE_OBJECT_MAX_NAME_BYTES (UINT64_C(1) << 30) /* all exported names together */
#define CODE_OBJECT_MAX_SEGMENTS 64

#define KERNEL_SUFFIX ".kd"
#define KERNEL_SUFFIX_LENGTH (sizeof(KERNEL_SUFFIX) - 1)

/* A part of the file that goes into the image. Every "offset" here is within the image. */
struct code_segment {
	const uint8_t *bytes;
	uint64_t file_size;
	uint64_t offset;
	uint64_t size; /* zeros follow the first file_size bytes */
	bool is_executable;
};

enum code_symbol_kind {
	CODE_SYMBOL_VARIABLE,
	CODE_SYMBOL_KERNEL,
};

/* A kernel or variable that the object defines and exports. Functions and locals are not listed. */
struct code_symbol {
	const char *name; /* terminated, not escaped; a kernel's ends in ".kd" */
	uint64_t offset;  /* load address + offset is its address, or a packet's kernel_object */
	uint64_t size;	  /* that many bytes at the offset are within the image */
	uint32_t name_length;
	uint32_t alignment; /* that of its section */
	enum code_symbol_kind kind;
	bool is_const; /* its section is not writable */
	bool is_weak;  /* which HSA reports as module linkage, and the others as program linkage */

	/* From the descriptor; zero for a variable. */
	bool uses_dynamic_stack;
	bool spans_two_cus;    /* this and the granules are for RDNA */
	uint8_t vgpr_granules; /* of 256 words */
	uint8_t wavefront_size;
	uint32_t kernarg_size;
	uint32_t group_segment_size;
	uint32_t private_segment_size;
	uint64_t entry_offset; /* aligned, and inside an executable segment */
};

struct code_object {
	const uint8_t *bytes;
	size_t size;
	unsigned version; /* 3 to 6 */
	struct target_id target;

	uint64_t image_size;	  /* never 0 */
	uint64_t image_alignment; /* what the load address needs: a power of two, usually 4096 */
	uint64_t link_address;	  /* the ELF address of the image's first byte, usually 0 */

	/* By rising offset, without overlap. */
	struct code_segment segments[CODE_OBJECT_MAX_SEGMENTS];
	size_t segment_count;
	struct code_symbol *symbols; /* in the file's order; no two have the same name */
	size_t symbol_count;

	/*
	 * Hash tables of indices into symbols, plus 1; 0 is a free slot. They are one allocation.
	 */
	uint32_t *symbol_slots; /* by name */
	uint32_t *kernel_slots; /* by offset */
	size_t slot_count;	/* of each; a power of two */
};

/* For a caller that has yet to read the bytes: refuses a file that is over the limit. */
bool code_object_check_size(size_t size, struct loader_error *error);

/* Returns NULL on failure. Whether the object suits a GPU is a question for target_runs_on(). */
const struct code_object *code_object_open(const void *bytes, size_t size,
					   struct loader_error *error);

/* Takes NULL too. */
void code_object_close(const struct code_object *object);

/* Finds a symbol by its exact name in constant time. Returns NULL if there is none. */
const struct code_symbol *code_object_find(const struct code_object *object, const char *name);
/* The same for the first kernel whose descriptor is at an offset. */
const struct code_symbol *code_object_kernel_at(const struct code_object *object, uint64_t offset);

/* A copy of the whole descriptor of one of the object's kernels. */
struct kernel_descriptor code_object_descriptor(const struct code_object *object,
						const struct code_symbol *kernel);

/* False only if no instruction of the object makes a host call. It reads all of the code. */
bool code_object_may_call_host(const struct code_object *object);

/* Gives the GPU address of a symbol that the object uses and does not define, or returns false. */
typedef bool code_symbol_resolver(void *context, const char *name, uint64_t *address);

struct code_placement {
	uint64_t load_address;	       /* where the GPU will see the image; see image_alignment */
	code_symbol_resolver *resolve; /* may be NULL; called on the caller's thread */
	void (*report_null_symbol)(void *context, const char *name); /* the same; see below */
	void *context;
};

/* What one relocation writes: the low `size` bytes of the value. */
struct code_patch {
	uint64_t offset, value;
	size_t size;
};

struct code_patches {
	struct code_patch *items; /* by rising offset */
	size_t count;
};

/*
 * Works out the relocations for a load address. The caller frees the items, even on failure.
 *
 * Fails with LOADER_UNDEFINED_SYMBOL if a symbol is not resolved, unless it is weak (its address
 * is then 0, and it is reported), and with LOADER_INVALID_OBJECT if the load address is misaligned
 * or an address does not fit a 32-bit relocation.
 */
bool code_object_relocate(const struct code_object *object, const struct code_placement *placement,
			  struct code_patches *patches, struct loader_error *error);

/* Writes `size` bytes of the image over zeros. What the file has no bytes for stays untouched. */
void code_object_lay_out(const struct code_object *object, const struct code_patches *patches,
			 uint64_t offset, uint8_t *zeros, size_t size);

/*
 * How many bytes of the image from an offset on are just as in the file, and where they are there.
 */
size_t code_object_verbatim(const struct code_object *object, const struct code_patches *patches,
			    uint64_t offset, size_t *file_offset);

#endif
