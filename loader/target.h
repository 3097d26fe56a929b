/*
 * Target ids: the names of AMDGPU processors with their xnack and sramecc settings, such as
 * "gfx906:sramecc+:xnack-", and the rule for which code runs on which GPU.
 *
 * The functions keep no state, so any thread may call anything.
 */
#ifndef HSALITE_LOADER_TARGET_H
#define HSALITE_LOADER_TARGET_H

#include <stdint.h>

#include "gpu/processor.h"
#include "loader/error.h"

/* What the HSA API puts before a target id to make the name of an ISA. */
#define TARGET_ISA_PREFIX "amdgcn-amd-amdhsa--"

/* The values are those of the two-bit fields in e_flags from V4 on (LLVM, AMDGPUUsage.rst). */
enum target_feature {
	FEATURE_UNSUPPORTED, /* the processor lacks it */
	FEATURE_ANY,	     /* the code runs either way; never the state of a GPU */
	FEATURE_OFF,
	FEATURE_ON,
};

struct target_id {
	const struct processor *processor;
	enum target_feature sramecc;
	enum target_feature xnack;
	unsigned generic_version; /* 0 for a specific processor */
};

struct target_name {
	char text[48];
};

/* The target of a GPU in a given state. A feature that the processor lacks is ignored. */
struct target_id target_of_gpu(const struct processor *processor, bool sramecc, bool xnack);

/*
 * Reads a target id, with or without TARGET_ISA_PREFIX. A feature that is left out means "any",
 * and a generic processor gets version 1. Fails with LOADER_INVALID_TARGET.
 */
bool target_parse(const char *text, struct target_id *target, struct loader_error *error);

/* The id as clang's -mcpu takes it, without the prefix. Use it as target_name(&target).text. */
struct target_name target_name(const struct target_id *target);

struct override_hint {
	char text[96];
};

/* A sentence to end a remedy with, if a safe override lets the GPU take the code; or "". */
struct override_hint hint_at_override(const struct target_id *code, const struct target_id *gpu);

/* Whether code built for one target runs on a GPU. If not, fails with LOADER_WRONG_GPU. */
bool target_runs_on(const struct target_id *code, const struct target_id *gpu,
		    struct loader_error *error);

#endif
