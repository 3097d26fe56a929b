/* The layouts of the inputs that capture.c writes, and that printf.c and saved_waves.c read. */
#ifndef HSALITE_TESTS_FUZZ_INPUTS_H
#define HSALITE_TESTS_FUZZ_INPUTS_H

#include "gpu/family.h"

/* The first byte of a printf stream. */
enum printf_input {
	INPUT_HOSTCALLS, /* then fragments, of HOSTCALL_WORDS each */
	INPUT_BUFFER,	 /* then terminated formats, an empty one, and the records */
	INPUT_KIND_COUNT
};

/* Saved waves begin with a byte that is an index into this: one GPU for each format. */
static const uint32_t saving_gpus[] = { 90006, 90008, 90010, 90402, 110002, 100300, 120001, 90500 };

static inline const struct save_format *save_format_of(uint32_t version)
{
	return supported_processor(version)->family->save_format;
}

/* Then comes a save area, which begins like this (Linux, include/uapi/linux/kfd_ioctl.h). */
struct save_area_header {
	uint32_t stack_offset, stack_size, data_end, data_size;
};

#endif
