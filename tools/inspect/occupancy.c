/*
 * How many of a kernel's waves a SIMD can hold at once. The rules are LLVM's (AMDGPUBaseInfo.cpp
 * and AMDGPUSubtarget.cpp), so the figure is the "Occupancy" in clang's assembly.
 */
#include <stdlib.h>

#include "gpu/family.h"
#include "tools/inspect/inspect.h"
#include "tools/report.h"

#define VGPR_GRANULES_PER_SIMD 64
#define BARRIERS_PER_CU 16 /* a group of several waves takes one */
#define LARGEST_BLOCK 1024

struct limit {
	const char *name;
	uint32_t waves;
};

static uint32_t divide_up(uint32_t number, uint32_t by)
{
	return number / by + (number % by != 0);
}

static uint32_t waves_by_vgprs(const struct processor *gpu, const struct code_symbol *kernel)
{
	uint32_t granules = kernel->vgpr_granules;

	/* Here the hardware's granule is larger than the descriptor's, which has 1 KiB. */
	if (gpu->isa->traits & ISA_RDNA)
		granules = divide_up(granules << 10,
				     gpu->vgpr_bytes_per_cu / 2 / VGPR_GRANULES_PER_SIMD);
	return VGPR_GRANULES_PER_SIMD / granules;
}

/* On RDNA each wave has all of them. */
static uint32_t waves_by_sgprs(const struct processor *gpu, uint32_t sgprs)
{
	if (gpu->isa->traits & ISA_RDNA || sgprs <= 80)
		return UINT32_MAX;
	return sgprs <= 88 ? 9 : sgprs <= 100 ? 8 : 7;
}

static struct limit tightest_limit(const struct processor *gpu, const struct code_symbol *kernel,
				   uint32_t sgprs, uint32_t block)
{
	bool is_rdna = gpu->isa->traits & ISA_RDNA;
	uint32_t cus = is_rdna && kernel->spans_two_cus ? 2 : 1, simds = is_rdna ? 2 * cus : 4;
	uint32_t slots = gpu->family->waves_per_simd, lds = kernel->group_segment_size;
	uint32_t waves = divide_up(block, kernel->wavefront_size);
	uint32_t groups = slots * simds / waves;
	uint32_t groups_by_lds = lds ? cus * gpu->family->lds_bytes_per_cu / lds : groups;

	if (waves > 1 && groups > cus * BARRIERS_PER_CU)
		groups = cus * BARRIERS_PER_CU;

	const struct limit limits[] = {
		{ "nothing", slots },
		{ "group size", divide_up(groups * waves, simds) },
		{ "VGPRs", waves_by_vgprs(gpu, kernel) },
		{ "SGPRs", waves_by_sgprs(gpu, sgprs) },
		{ "LDS", divide_up(groups_by_lds * waves, simds) },
	};
	struct limit tightest = limits[0];

	for (size_t i = 1; i < COUNT_OF(limits); i++)
		if (limits[i].waves < tightest.waves)
			tightest = limits[i];
	return tightest;
}

static uint32_t usual_block(const struct kernel_metadata *metadata)
{
	uint32_t most = metadata ? metadata->max_group_size : 0;

	return most && most < LARGEST_BLOCK ? most : LARGEST_BLOCK;
}

void report_occupancy(const struct processor *gpu, const struct code_symbol *kernel,
		      const struct kernel_metadata *metadata, uint32_t block)
{
	if (!gpu->family)
		return;
	if (!block || block > usual_block(metadata))
		block = usual_block(metadata);

	uint32_t slots = gpu->family->waves_per_simd;
	struct limit limit =
		tightest_limit(gpu, kernel, metadata ? metadata->sgpr_count : 0, block);
	char *text = new_text("%u of %u waves per SIMD in blocks of %u%s%s", limit.waves, slots,
			      block, limit.waves < slots ? ", limited by " : "",
			      limit.waves < slots ? limit.name : "");

	report_open_object("occupancy", NULL);
	report_text("summary", "occupancy", text);
	report_number("waves_per_simd", NULL, limit.waves);
	report_number("most_waves_per_simd", NULL, slots);
	report_number("block", NULL, block);
	report_text("limited_by", NULL, limit.name);
	report_close();
	free(text);
}
