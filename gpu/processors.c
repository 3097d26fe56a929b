/* The table of processors. Adding one is a row. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/family.h"

/* A row that leaves a column out must not build. */
#pragma GCC diagnostic error "-Wmissing-field-initializers"

/* As llvm-mc encodes them. */
#define SEND_INTERRUPT_BEFORE_GFX11 0xbf900001
#define SEND_INTERRUPT 0xbfb60001
#define RESTORE_M0_FROM_TTMP2 0xbefd006e

static const struct gpu_isa gcn = { 0, 64, SEND_INTERRUPT_BEFORE_GFX11, 0 };
static const struct gpu_isa cdna2 = { ISA_PACKED_IDS | ISA_ACCUMULATORS, 64,
				      SEND_INTERRUPT_BEFORE_GFX11, 0 };
static const struct gpu_isa cdna3 = { ISA_PACKED_IDS | ISA_ACCUMULATORS | ISA_OWN_SCRATCH_BASE, 64,
				      SEND_INTERRUPT_BEFORE_GFX11, 0 };
static const struct gpu_isa rdna1 = { ISA_RDNA, 32, SEND_INTERRUPT_BEFORE_GFX11, 0 };
static const struct gpu_isa rdna3 = { ISA_RDNA | ISA_PACKED_IDS | ISA_OWN_SCRATCH_BASE, 32,
				      SEND_INTERRUPT, RESTORE_M0_FROM_TTMP2 };
static const struct gpu_isa rdna4 = { ISA_RDNA | ISA_PACKED_IDS | ISA_OWN_SCRATCH_BASE |
					      ISA_IDS_IN_TTMP,
				      32, SEND_INTERRUPT, RESTORE_M0_FROM_TTMP2 };

#define NO_FAMILY NULL, 0, 0, false, 0

#define VEGA10 (HAS_MAD_MIX | KEEPS_OTHER_HALF)
#define VEGA12 (HAS_FMA_MIX | KEEPS_OTHER_HALF)
#define VEGA20 (HAS_FMA_MIX | HAS_DOT)
#define CDNA1 (VEGA20 | HAS_MFMA)
#define RDNA35 (TAKES_FEW_SGPRS | HAS_SCALAR_FLOAT)

/*
 * The columns: name, generic processor, machine, xnack, sramecc, ISA; then family, VGPR bytes per
 * CU, SDMA's smallest submission, whether traps are off, and traits. The first five are from LLVM:
 * BinaryFormat/ELF.h for the numbers, and AMDGPUUsage.rst, "Processors", for the rest.
 */
/* clang-format off */
static const struct processor processors[] = {
	{ "gfx600", NULL, 0x20, false, false, &gcn, NO_FAMILY },
	{ "gfx601", NULL, 0x21, false, false, &gcn, NO_FAMILY },
	{ "gfx602", NULL, 0x3a, false, false, &gcn, NO_FAMILY },
	{ "gfx700", NULL, 0x22, false, false, &gcn, NO_FAMILY },
	{ "gfx701", NULL, 0x23, false, false, &gcn, NO_FAMILY },
	{ "gfx702", NULL, 0x24, false, false, &gcn, NO_FAMILY },
	{ "gfx703", NULL, 0x25, false, false, &gcn, NO_FAMILY },
	{ "gfx704", NULL, 0x26, false, false, &gcn, NO_FAMILY },
	{ "gfx705", NULL, 0x3b, false, false, &gcn, NO_FAMILY },
	{ "gfx801", NULL, 0x28, true, false, &gcn, NO_FAMILY },
	{ "gfx802", NULL, 0x29, false, false, &gcn, NO_FAMILY },
	{ "gfx803", NULL, 0x2a, false, false, &gcn, NO_FAMILY },
	{ "gfx805", NULL, 0x3c, false, false, &gcn, NO_FAMILY },
	{ "gfx810", NULL, 0x2b, true, false, &gcn, NO_FAMILY },
	{ "gfx900", "gfx9-generic", 0x2c, true, false, &gcn,
	  &family_gfx9, 256 << 10, 256, false, VEGA10 },
	{ "gfx902", "gfx9-generic", 0x2d, true, false, &gcn,
	  &family_gfx9, 256 << 10, 256, false, VEGA10 },
	{ "gfx904", "gfx9-generic", 0x2e, true, false, &gcn,
	  &family_gfx9, 256 << 10, 256, false, VEGA12 },
	{ "gfx906", "gfx9-generic", 0x2f, true, true, &gcn,
	  &family_gfx9, 256 << 10, 0, false, VEGA20 },
	{ "gfx908", NULL, 0x30, true, true, &gcn,
	  &family_gfx908, 512 << 10, 0, false, CDNA1 },
	{ "gfx909", "gfx9-generic", 0x31, true, false, &gcn,
	  &family_gfx9, 256 << 10, 256, false, VEGA10 },
	{ "gfx90a", NULL, 0x3f, true, true, &cdna2,
	  &family_gfx90a, 512 << 10, 0, false, 0 },
	{ "gfx90c", "gfx9-generic", 0x32, true, false, &gcn,
	  &family_gfx9, 256 << 10, 256, false, VEGA10 },
	{ "gfx940", NULL, 0x40, true, true, &cdna3, NO_FAMILY },
	{ "gfx941", NULL, 0x4b, true, true, &cdna3, NO_FAMILY },
	{ "gfx942", "gfx9-4-generic", 0x4c, true, true, &cdna3,
	  &family_gfx94x, 512 << 10, 0, false, HAS_FNUZ_FLOATS },
	{ "gfx950", "gfx9-4-generic", 0x4f, true, true, &cdna3,
	  &family_gfx950, 512 << 10, 0, false, HAS_OCP_FLOATS },
	{ "gfx1010", "gfx10-1-generic", 0x33, true, false, &rdna1, NO_FAMILY },
	{ "gfx1011", "gfx10-1-generic", 0x34, true, false, &rdna1, NO_FAMILY },
	{ "gfx1012", "gfx10-1-generic", 0x35, true, false, &rdna1, NO_FAMILY },
	{ "gfx1013", "gfx10-1-generic", 0x42, true, false, &rdna1, NO_FAMILY },
	{ "gfx1030", "gfx10-3-generic", 0x36, false, false, &rdna1,
	  &family_gfx103, 256 << 10, 0, false, 0 },
	{ "gfx1031", "gfx10-3-generic", 0x37, false, false, &rdna1,
	  &family_gfx103, 256 << 10, 0, false, 0 },
	{ "gfx1032", "gfx10-3-generic", 0x38, false, false, &rdna1,
	  &family_gfx103, 256 << 10, 0, false, 0 },
	{ "gfx1033", "gfx10-3-generic", 0x39, false, false, &rdna1,
	  &family_gfx103, 256 << 10, 0, false, 0 },
	{ "gfx1034", "gfx10-3-generic", 0x3e, false, false, &rdna1,
	  &family_gfx103, 256 << 10, 0, false, 0 },
	{ "gfx1035", "gfx10-3-generic", 0x3d, false, false, &rdna1,
	  &family_gfx103, 256 << 10, 0, false, 0 },
	{ "gfx1036", "gfx10-3-generic", 0x45, false, false, &rdna1,
	  &family_gfx103, 256 << 10, 0, false, 0 },
	{ "gfx1100", "gfx11-generic", 0x41, false, false, &rdna3,
	  &family_gfx11, 384 << 10, 0, true, 0 },
	{ "gfx1101", "gfx11-generic", 0x46, false, false, &rdna3,
	  &family_gfx11, 384 << 10, 0, true, TAKES_FEW_SGPRS },
	{ "gfx1102", "gfx11-generic", 0x47, false, false, &rdna3,
	  &family_gfx11, 256 << 10, 0, true, 0 },
	{ "gfx1103", "gfx11-generic", 0x44, false, false, &rdna3,
	  &family_gfx11, 256 << 10, 0, true, TAKES_FEW_SGPRS },
	{ "gfx1150", "gfx11-generic", 0x43, false, false, &rdna3,
	  &family_gfx11, 256 << 10, 0, false, RDNA35 },
	{ "gfx1151", "gfx11-generic", 0x4a, false, false, &rdna3,
	  &family_gfx11, 384 << 10, 0, false, RDNA35 },
	{ "gfx1152", "gfx11-generic", 0x55, false, false, &rdna3,
	  &family_gfx11, 256 << 10, 0, false, RDNA35 },
	{ "gfx1153", "gfx11-generic", 0x58, false, false, &rdna3,
	  &family_gfx11, 256 << 10, 0, false, RDNA35 },
	{ "gfx1154", "gfx11-generic", 0x57, false, false, &rdna3,
	  &family_gfx11, 256 << 10, 0, false, RDNA35 },
	{ "gfx1200", "gfx12-generic", 0x48, false, false, &rdna4,
	  &family_gfx12, 384 << 10, 0, false, 0 },
	{ "gfx1201", "gfx12-generic", 0x4e, false, false, &rdna4,
	  &family_gfx12, 384 << 10, 0, false, 0 },
	{ "gfx1250", "gfx12-5-generic", 0x49, true, true, &rdna4, NO_FAMILY },
	{ "gfx1251", "gfx12-5-generic", 0x5a, true, true, &rdna4, NO_FAMILY },
	{ "gfx9-generic", NULL, 0x51, true, false, &gcn, NO_FAMILY },
	{ "gfx9-4-generic", NULL, 0x5f, true, true, &cdna3, NO_FAMILY },
	{ "gfx10-1-generic", NULL, 0x52, true, false, &rdna1, NO_FAMILY },
	{ "gfx10-3-generic", NULL, 0x53, false, false, &rdna1, NO_FAMILY },
	{ "gfx11-generic", NULL, 0x54, false, false, &rdna3, NO_FAMILY },
	{ "gfx12-generic", NULL, 0x59, false, false, &rdna4, NO_FAMILY },
	{ "gfx12-5-generic", NULL, 0x5b, true, true, &rdna4, NO_FAMILY },
};
/* clang-format on */

const struct processor *processor_at(size_t index)
{
	return index < sizeof(processors) / sizeof(processors[0]) ? &processors[index] : NULL;
}

const struct processor *processor_find(const char *name)
{
	for (size_t i = 0; processor_at(i); i++)
		if (strcmp(processors[i].name, name) == 0)
			return &processors[i];
	return NULL;
}

const struct processor *processor_of_machine(unsigned machine)
{
	for (size_t i = 0; processor_at(i); i++)
		if (processors[i].machine == machine)
			return &processors[i];
	return NULL;
}

const char *why_code_is_unsafe(const struct processor *code, const struct processor *gpu)
{
	static const char *const reasons[] = {
		"uses v_mad_mix_f32, whose encoding means a fused operation here",
		"uses v_fma_mix_f32, whose encoding means an unfused operation here",
		"expects a 16-bit load to keep the rest of its register, which ECC prevents here",
		"may use dot products, which this GPU lacks",
		"may use matrix cores, which this GPU lacks",
		"has other 8-bit floats under the same instructions, and may use XF32",
		"has other 8-bit floats under the same instructions, and may use newer MFMAs",
		"lacks the workaround that this GPU needs to start a wave of 32 lanes",
		"may use scalar floats, which this GPU lacks",
	};
	unsigned missing = code->traits & ~gpu->traits;

	if (!code->family || code->isa != gpu->isa)
		return "cannot run on it";
	return missing ? reasons[31 - __builtin_clz(missing)] : NULL;
}

/* A CU has two SIMDs, each of which deals out its registers in 64 granules. */
uint32_t most_vgprs(const struct processor *gpu, uint32_t items, uint32_t lanes, bool spans_two_cus)
{
	uint32_t simds = spans_two_cus ? 4 : 2, granules = 64;
	uint32_t granule = gpu->vgpr_bytes_per_cu / 2 / granules / (lanes * sizeof(uint32_t));
	uint32_t waves_per_simd = (items + lanes * simds - 1) / (lanes * simds);

	return granules / waves_per_simd * granule;
}

struct gpu_name override_for(const struct processor *processor)
{
	const char *number = processor->name + strlen("gfx");
	int major_digits = (int)strlen(number) - 2;
	struct gpu_name name;

	snprintf(name.text, sizeof(name.text), "%.*s.%c.%u", major_digits, number,
		 number[major_digits], (unsigned)strtoul(number + major_digits + 1, NULL, 16) % 16);
	return name;
}

struct gpu_name gpu_version_name(uint32_t version)
{
	struct gpu_name name;

	snprintf(name.text, sizeof(name.text), "gfx%u%u%x", version / 10000, version / 100 % 100,
		 version % 100);
	return name;
}

const struct processor *supported_processor(uint32_t version)
{
	/*
	 * The minor version and the stepping are one digit each, or 1.10.0 would pass for gfx1100.
	 */
	bool has_name = version / 100 % 100 < 10 && version % 100 < 16;
	const struct processor *processor =
		has_name ? processor_find(gpu_version_name(version).text) : NULL;

	return processor && processor->family ? processor : NULL;
}

/* Supported neighbours in the table whose names differ only in the stepping make one range. */
static size_t end_of_range(size_t first)
{
	const char *name = processors[first].name;
	size_t last = first;

	while (processor_at(last + 1) && processors[last + 1].family &&
	       strncmp(processors[last + 1].name, name, strlen(name) - 1) == 0)
		last++;
	return last;
}

static size_t next_supported(size_t index)
{
	while (processor_at(index) && !processors[index].family)
		index++;
	return index;
}

struct processor_list list_supported_processors(void)
{
	struct processor_list list = { "" };

	for (size_t first = next_supported(0), next; processor_at(first); first = next) {
		size_t last = end_of_range(first), length = strlen(list.text);

		next = next_supported(last + 1);

		const char *separator = processor_at(next) ? ", " : " and ";

		snprintf(list.text + length, sizeof(list.text) - length, "%s%s%s%s",
			 length ? separator : "", processors[first].name,
			 last > first ? " to " : "", last > first ? processors[last].name : "");
	}
	return list;
}
