/* Target ids as text, as ELF flags and against each other. */
#include <stdio.h>
#include <string.h>

#include "loader/internal.h"

/* The fields of e_flags (LLVM, AMDGPUUsage.rst, "ELF Code Object", "Header"). */
enum {
	FLAGS_MACHINE_MASK = 0xff,
	FLAGS_V3_XNACK = 0x100,
	FLAGS_V3_SRAMECC = 0x200,
	FLAGS_XNACK_SHIFT = 8,
	FLAGS_SRAMECC_SHIFT = 10,
	FLAGS_FEATURE_MASK = 3,
	FLAGS_GENERIC_VERSION_SHIFT = 24,
};

/*
 * Generic code runs on a processor if its version is at least the one in which that processor
 * joined the family. All that we know joined in the first.
 */
enum {
	FIRST_GENERIC_VERSION = 1
};

static bool is_generic(const struct processor *processor)
{
	return strstr(processor->name, "-generic") != NULL;
}

static bool is_on_or_off(enum target_feature feature)
{
	return feature == FEATURE_ON || feature == FEATURE_OFF;
}

static enum target_feature feature_state(bool is_supported, bool is_on)
{
	if (!is_supported)
		return FEATURE_UNSUPPORTED;
	return is_on ? FEATURE_ON : FEATURE_OFF;
}

struct target_id target_of_gpu(const struct processor *processor, bool sramecc, bool xnack)
{
	return (struct target_id){
		.processor = processor,
		.sramecc = feature_state(processor->has_sramecc, sramecc),
		.xnack = feature_state(processor->has_xnack, xnack),
	};
}

/* A feature that is not set becomes "any" or "unsupported". One that is set has to exist. */
static bool settle_feature(enum target_feature *feature, bool is_supported)
{
	if (is_on_or_off(*feature))
		return is_supported;
	*feature = is_supported ? FEATURE_ANY : FEATURE_UNSUPPORTED;
	return true;
}

static bool settle_features(struct target_id *target, struct loader_error *error)
{
	const char *missing;

	if (!settle_feature(&target->sramecc, target->processor->has_sramecc))
		missing = "sramecc";
	else if (!settle_feature(&target->xnack, target->processor->has_xnack))
		missing = "xnack";
	else
		return true;
	return FAIL(error, LOADER_INVALID_TARGET, "%s is no target: %s has no %s\nLeave that out",
		    target_name(target).text, target->processor->name, missing);
}

bool target_from_elf_flags(uint32_t flags, unsigned version, struct target_id *target,
			   struct loader_error *error)
{
	const struct processor *processor = processor_of_machine(flags & FLAGS_MACHINE_MASK);

	if (!processor)
		return REFUSE(error,
			      "it is built for an unknown AMD GPU (machine 0x%02x)\n"
			      "Rebuild it with -mcpu= and the name of your GPU",
			      flags & FLAGS_MACHINE_MASK);
	if (version == 3) {
		/* V3 has one bit per feature, so like a GPU it is never "any". */
		*target =
			target_of_gpu(processor, flags & FLAGS_V3_SRAMECC, flags & FLAGS_V3_XNACK);
		return true;
	}
	*target = (struct target_id){
		.processor = processor,
		.sramecc = (flags >> FLAGS_SRAMECC_SHIFT) & FLAGS_FEATURE_MASK,
		.xnack = (flags >> FLAGS_XNACK_SHIFT) & FLAGS_FEATURE_MASK,
	};
	if (version >= 6 && is_generic(processor))
		target->generic_version = flags >> FLAGS_GENERIC_VERSION_SHIFT;
	return settle_features(target, error);
}

static bool skip_prefix(const char **text, const char *prefix)
{
	if (strncmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

/* Reads one ":name+" or ":name-". A feature may be given only once. */
static bool parse_feature(const char **text, struct target_id *target)
{
	enum target_feature *feature;

	if (skip_prefix(text, ":sramecc"))
		feature = &target->sramecc;
	else if (skip_prefix(text, ":xnack"))
		feature = &target->xnack;
	else
		return false;

	if (is_on_or_off(*feature))
		return false;
	if (skip_prefix(text, "+"))
		*feature = FEATURE_ON;
	else if (skip_prefix(text, "-"))
		*feature = FEATURE_OFF;
	return is_on_or_off(*feature);
}

bool target_parse(const char *text, struct target_id *target, struct loader_error *error)
{
	const char *rest = text;

	skip_prefix(&rest, TARGET_ISA_PREFIX);
	size_t length = strcspn(rest, ":");
	char name[sizeof(target->processor->name)] = "";

	if (length < sizeof(name))
		memcpy(name, rest, length);
	*target = (struct target_id){ .processor = processor_find(name) };
	if (!target->processor)
		return FAIL(error, LOADER_INVALID_TARGET,
			    "\"%s\" names no AMD GPU\nA target looks like gfx1102 or gfx906:xnack-",
			    escape(text).text);
	if (is_generic(target->processor))
		target->generic_version = FIRST_GENERIC_VERSION;

	for (rest += length; *rest;)
		if (!parse_feature(&rest, target))
			return FAIL(error, LOADER_INVALID_TARGET,
				    "\"%s\" is no target\nOnly :sramecc and :xnack may follow the "
				    "processor, once each and with + or -",
				    escape(text).text);
	return settle_features(target, error);
}

struct target_name target_name(const struct target_id *target)
{
	static const char *const sramecc[] = { "", "", ":sramecc-", ":sramecc+" };
	static const char *const xnack[] = { "", "", ":xnack-", ":xnack+" };
	struct target_name name;

	snprintf(name.text, sizeof(name.text), "%s%s%s", target->processor->name,
		 sramecc[target->sramecc], xnack[target->xnack]);
	return name;
}

static bool feature_fits(enum target_feature code, enum target_feature gpu)
{
	return !is_on_or_off(code) || code == gpu;
}

/* Returns NULL if the code runs on the GPU. */
static const char *find_mismatch(const struct target_id *code, const struct target_id *gpu)
{
	if (code->processor != gpu->processor) {
		const char *family = gpu->processor->generic;

		if (!family || strcmp(family, code->processor->name) != 0)
			return "another processor";
		if (code->generic_version < FIRST_GENERIC_VERSION)
			return "a generic version from before this processor";
	}
	if (!feature_fits(code->sramecc, gpu->sramecc))
		return "another sramecc setting";
	if (!feature_fits(code->xnack, gpu->xnack))
		return "another xnack setting";
	return NULL;
}

struct override_hint hint_at_override(const struct target_id *code, const struct target_id *gpu)
{
	struct override_hint hint = { "" };
	struct target_id overridden = *gpu;

	overridden.processor = code->processor;
	if (!why_code_is_unsafe(code->processor, gpu->processor) &&
	    !find_mismatch(code, &overridden))
		snprintf(hint.text, sizeof(hint.text),
			 ". Or set HSA_OVERRIDE_GFX_VERSION=%s, which is safe on this GPU",
			 override_for(code->processor).text);
	return hint;
}

bool target_runs_on(const struct target_id *code, const struct target_id *gpu,
		    struct loader_error *error)
{
	const char *mismatch = find_mismatch(code, gpu);

	if (!mismatch)
		return true;

	struct target_name wanted = target_name(gpu);

	return FAIL(error, LOADER_WRONG_GPU,
		    "it is built for %s: the code is for %s and the GPU is %s\n"
		    "Rebuild it with `hsalite-cc --gpu %s`, or for HIP with --offload-arch=%s%s",
		    mismatch, target_name(code).text, wanted.text, wanted.text, wanted.text,
		    hint_at_override(code, gpu).text);
}
