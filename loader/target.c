/* The table of AMDGPU processors, and target ids as text, as ELF flags and against each other. */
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
 * joined the family. All those below joined in the first.
 */
enum {
	FIRST_GENERIC_VERSION = 1
};

/* From LLVM: BinaryFormat/ELF.h for the numbers, AMDGPUUsage.rst, "Processors", for the rest. */
static const struct processor processors[] = {
	/* name, generic, machine, has_xnack, has_sramecc */
	{ "gfx600", NULL, 0x20, false, false },
	{ "gfx601", NULL, 0x21, false, false },
	{ "gfx602", NULL, 0x3a, false, false },
	{ "gfx700", NULL, 0x22, false, false },
	{ "gfx701", NULL, 0x23, false, false },
	{ "gfx702", NULL, 0x24, false, false },
	{ "gfx703", NULL, 0x25, false, false },
	{ "gfx704", NULL, 0x26, false, false },
	{ "gfx705", NULL, 0x3b, false, false },
	{ "gfx801", NULL, 0x28, true, false },
	{ "gfx802", NULL, 0x29, false, false },
	{ "gfx803", NULL, 0x2a, false, false },
	{ "gfx805", NULL, 0x3c, false, false },
	{ "gfx810", NULL, 0x2b, true, false },
	{ "gfx900", "gfx9-generic", 0x2c, true, false },
	{ "gfx902", "gfx9-generic", 0x2d, true, false },
	{ "gfx904", "gfx9-generic", 0x2e, true, false },
	{ "gfx906", "gfx9-generic", 0x2f, true, true },
	{ "gfx908", NULL, 0x30, true, true },
	{ "gfx909", "gfx9-generic", 0x31, true, false },
	{ "gfx90a", NULL, 0x3f, true, true },
	{ "gfx90c", "gfx9-generic", 0x32, true, false },
	{ "gfx940", NULL, 0x40, true, true },
	{ "gfx941", NULL, 0x4b, true, true },
	{ "gfx942", "gfx9-4-generic", 0x4c, true, true },
	{ "gfx950", "gfx9-4-generic", 0x4f, true, true },
	{ "gfx1010", "gfx10-1-generic", 0x33, true, false },
	{ "gfx1011", "gfx10-1-generic", 0x34, true, false },
	{ "gfx1012", "gfx10-1-generic", 0x35, true, false },
	{ "gfx1013", "gfx10-1-generic", 0x42, true, false },
	{ "gfx1030", "gfx10-3-generic", 0x36, false, false },
	{ "gfx1031", "gfx10-3-generic", 0x37, false, false },
	{ "gfx1032", "gfx10-3-generic", 0x38, false, false },
	{ "gfx1033", "gfx10-3-generic", 0x39, false, false },
	{ "gfx1034", "gfx10-3-generic", 0x3e, false, false },
	{ "gfx1035", "gfx10-3-generic", 0x3d, false, false },
	{ "gfx1036", "gfx10-3-generic", 0x45, false, false },
	{ "gfx1100", "gfx11-generic", 0x41, false, false },
	{ "gfx1101", "gfx11-generic", 0x46, false, false },
	{ "gfx1102", "gfx11-generic", 0x47, false, false },
	{ "gfx1103", "gfx11-generic", 0x44, false, false },
	{ "gfx1150", "gfx11-generic", 0x43, false, false },
	{ "gfx1151", "gfx11-generic", 0x4a, false, false },
	{ "gfx1152", "gfx11-generic", 0x55, false, false },
	{ "gfx1153", "gfx11-generic", 0x58, false, false },
	{ "gfx1200", "gfx12-generic", 0x48, false, false },
	{ "gfx1201", "gfx12-generic", 0x4e, false, false },
	{ "gfx1250", "gfx12-5-generic", 0x49, true, true },
	{ "gfx1251", "gfx12-5-generic", 0x5a, true, true },
	{ "gfx9-generic", NULL, 0x51, true, false },
	{ "gfx9-4-generic", NULL, 0x5f, true, true },
	{ "gfx10-1-generic", NULL, 0x52, true, false },
	{ "gfx10-3-generic", NULL, 0x53, false, false },
	{ "gfx11-generic", NULL, 0x54, false, false },
	{ "gfx12-generic", NULL, 0x59, false, false },
	{ "gfx12-5-generic", NULL, 0x5b, true, true },
};

static const struct processor *find_by_name(const char *name, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(processors); i++)
		if (strncmp(processors[i].name, name, length) == 0 && !processors[i].name[length])
			return &processors[i];
	return NULL;
}

static const struct processor *find_by_machine(unsigned machine)
{
	for (size_t i = 0; i < COUNT_OF(processors); i++)
		if (processors[i].machine == machine)
			return &processors[i];
	return NULL;
}

const struct processor *processor_find(const char *name)
{
	return find_by_name(name, strlen(name));
}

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
	return FAIL(error, LOADER_INVALID_TARGET, "%s is no target: %s has no %s. Leave that out",
		    target_name(target).text, target->processor->name, missing);
}

bool target_from_elf_flags(uint32_t flags, unsigned version, struct target_id *target,
			   struct loader_error *error)
{
	const struct processor *processor = find_by_machine(flags & FLAGS_MACHINE_MASK);

	if (!processor)
		return REFUSE(error,
			      "it is built for an unknown AMD GPU (machine 0x%02x). "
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

	*target = (struct target_id){ .processor = find_by_name(rest, length) };
	if (!target->processor)
		return FAIL(error, LOADER_INVALID_TARGET,
			    "\"%s\" names no AMD GPU. A target looks like gfx1102 or gfx906:xnack-",
			    escape(text).text);
	if (is_generic(target->processor))
		target->generic_version = FIRST_GENERIC_VERSION;

	for (rest += length; *rest;)
		if (!parse_feature(&rest, target))
			return FAIL(error, LOADER_INVALID_TARGET,
				    "\"%s\" is no target. Only :sramecc and :xnack may follow the "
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

bool target_runs_on(const struct target_id *code, const struct target_id *gpu,
		    struct loader_error *error)
{
	const char *mismatch = find_mismatch(code, gpu);

	if (!mismatch)
		return true;

	struct target_name wanted = target_name(gpu);

	return FAIL(error, LOADER_WRONG_GPU,
		    "it is built for %s: the code is for %s and the GPU is %s. "
		    "Rebuild it with `hsalite-cc --gpu %s`, or for HIP with --offload-arch=%s",
		    mismatch, target_name(code).text, wanted.text, wanted.text, wanted.text);
}
