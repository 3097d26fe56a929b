/* An address does not say which pointer it came from, so it is judged by what lies near it. */
#include "check/misses.h"
#include "check/buffers.h"
#include "check/contents.h"
#include "isa/schedule/objects.h"
#include "program/list.h"
#include "report/report.h"

#include <stdio.h>
#include <string.h>

#define KERNARG_SIZE_OFFSET 8	    /* in the kernel descriptor */
#define APERTURE_REACH (1ULL << 40) /* of a 32-bit index, with elements of up to 256 bytes */
#define MOST_ARGUMENT_WORDS 512

struct deed {
	char text[48];
};

static struct deed deed_of(const struct miss *miss)
{
	static const char *const verbs[] = { "reads", "writes", "makes an atomic update of" };
	struct deed deed;

	snprintf(deed.text, sizeof(deed.text), "%s %u byte%s", verbs[miss->access], miss->size,
		 miss->size == 1 ? "" : "s");
	return deed;
}

static bool host_can_read(uint64_t address)
{
	char byte;

	return peek(address, &byte, 1);
}

/*
 * Whether an argument of the kernel points into the same stretch of the host's memory. Hidden ones
 * point at the runtime's own buffers, which are mapped.
 */
static bool follows_host_argument(const struct core *core, uint64_t address)
{
	const struct dispatch *dispatch = group_of(core)->dispatch;
	uint64_t words[MOST_ARGUMENT_WORDS];
	uint32_t size;

	memcpy(&size, dispatch->launch.descriptor + KERNARG_SIZE_OFFSET, sizeof(size));

	const unsigned count = smaller_of(size / sizeof(*words), MOST_ARGUMENT_WORDS);

	if (!peek(dispatch->kernel.kernarg_address, words, count * sizeof(*words)))
		return false;
	for (unsigned i = 0; i < count; i++)
		if (words[i] <= address && !any_buffer_within(words[i], address + 1) &&
		    host_can_read(words[i]) && !is_mapped_for_a_gpu(words[i]))
			return true;
	return false;
}

/* Large arrays of the host come from mmap, as buffers do, and so lie among them. */
static enum finding_kind kind_of_stray(const struct core *core, uint64_t address,
				       const struct buffer_facts *nearest)
{
	if (nearest && (address - nearest->own_start < nearest->own_end - nearest->own_start ||
			!host_can_read(address)))
		return nearest->release.function ? FINDING_USE_AFTER_FREE : FINDING_OUT_OF_BOUNDS;
	if (!host_can_read(address))
		return FINDING_WILD_POINTER;
	if (nearest && !nearest->release.function &&
	    distance_from(nearest, address) <= nearest->size &&
	    !follows_host_argument(core, address))
		return FINDING_OUT_OF_BOUNDS;
	return FINDING_HOST_POINTER;
}

static void report_out_of_bounds(const struct finding *finding, const struct miss *miss,
				 const struct buffer_facts *buffer)
{
	const uint64_t end = buffer->start + buffer->size;

	if (miss->address < buffer->start)
		report_finding(finding, "%s before the start of a buffer", deed_of(miss).text);
	else if (miss->address >= end)
		report_finding(finding, "%s past the end of a buffer", deed_of(miss).text);
	else
		report_finding(finding, "%s, %" PRIu64 " of them past the end of a buffer",
			       deed_of(miss).text, miss->address + miss->size - end);
}

static void report_stray(const struct core *core, struct finding *finding, const struct miss *miss)
{
	const struct buffer_facts *nearest = buffer_nearest(miss->address);

	finding->kind = kind_of_stray(core, miss->address, nearest);
	if (finding->kind == FINDING_OUT_OF_BOUNDS || finding->kind == FINDING_USE_AFTER_FREE)
		finding->address = miss->address;
	if (nearest && finding->kind == FINDING_OUT_OF_BOUNDS)
		report_out_of_bounds(finding, miss, nearest);
	else if (finding->kind == FINDING_USE_AFTER_FREE)
		report_finding(finding, "%s of a buffer that has been freed", deed_of(miss).text);
	else
		report_finding(finding, "%s at " HEX ", %s", deed_of(miss).text, miss->address,
			       finding->kind == FINDING_HOST_POINTER
				       ? "which is the host's memory, and not mapped for this GPU"
				       : "where this GPU has no memory");
}

/* A flat pointer into LDS or scratch leaves its aperture when the index is negative. */
static enum space intended_space(const struct core *core, const struct miss *miss)
{
	const struct isa_gpu_config *gpu = &group_of(core)->dispatch->queue->gpu->config;

	if (miss->space != SPACE_GLOBAL)
		return miss->space;
	if (miss->address - gpu->lds_aperture + APERTURE_REACH < 2 * APERTURE_REACH)
		return SPACE_LDS;
	if (miss->address - gpu->scratch_aperture + APERTURE_REACH < 2 * APERTURE_REACH)
		return SPACE_SCRATCH;
	return SPACE_GLOBAL;
}

void report_miss(const struct core *core, const struct miss *miss)
{
	const enum space space = intended_space(core, miss);
	const struct kernel *kernel = &group_of(core)->dispatch->kernel;
	struct finding finding = {
		.site = miss->site, .count = miss->lanes, .core = core, .wave = core->wave
	};
	const int32_t offset = (int32_t)miss->address;

	if (space == SPACE_SCRATCH) {
		finding.kind = FINDING_SCRATCH_OUT_OF_BOUNDS;
		report_finding(&finding, "%s at offset %d of its local memory, which has %u bytes",
			       deed_of(miss).text, offset, kernel->private_bytes);
	} else if (space == SPACE_LDS && miss->is_unwritten) {
		finding.kind = FINDING_LDS_UNINITIALISED;
		report_finding(
			&finding,
			"%s at offset %d of shared memory, where no thread of the block has written",
			deed_of(miss).text, offset);
	} else if (space == SPACE_LDS) {
		finding.kind = FINDING_LDS_OUT_OF_BOUNDS;
		report_finding(&finding,
			       "%s at offset %d of shared memory, of which the block has %u bytes",
			       deed_of(miss).text, offset, kernel->asked_lds_bytes);
	} else if (miss->is_unwritten) {
		finding.kind = FINDING_UNINITIALISED;
		finding.address = miss->address;
		report_finding(&finding, "%s that nothing has written", deed_of(miss).text);
	} else {
		report_stray(core, &finding, miss);
	}
}
