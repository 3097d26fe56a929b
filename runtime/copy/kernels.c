/*
 * The copy and fill kernels. This is GPU code: scripts/generate-arrays compiles it into
 * gpu/blit_code.c, which is what the library links.
 *
 * Both cut the destination into a head, a body of aligned 16-byte blocks, and a tail. Neighbouring
 * work-items take neighbouring blocks, so that a wave's accesses merge into whole cache lines. The
 * head and the tail are shorter than a group, and the first work-items take one element each.
 */
#include "runtime/copy/kernels.h"
#include "gpu/registers.h"

#define HW_REG_MODE 1
#define HW_REG_OFFSET_SHIFT 6

#define KERNEL __attribute__((amdgpu_kernel))
#define GLOBAL __attribute__((address_space(1)))

typedef uint32_t block __attribute__((vector_size(BLIT_STEP_BYTES)));

/*
 * The driver lets compute queues access memory at any alignment, so a source that is aligned
 * differently is still read in blocks. Linux, amdkfd/kfd_device_queue_manager_v9.c and _v11.c.
 */
typedef block unaligned_block __attribute__((aligned(1)));

/* In bytes from the start of the destination. */
struct body {
	uint64_t start;
	uint64_t end;
};

static struct body find_body(uint64_t destination, uint64_t size)
{
	uint64_t to_boundary = -destination % BLIT_STEP_BYTES;
	uint64_t start = to_boundary < size ? to_boundary : size;

	return (struct body){ start, size - (size - start) % BLIT_STEP_BYTES };
}

static uint64_t work_item(void)
{
	return __builtin_amdgcn_workgroup_id_x() * BLIT_GROUP_SIZE +
	       __builtin_amdgcn_workitem_id_x();
}

/*
 * A debugger reads memory with these kernels, so they must not stop at its watchpoints. The operand
 * names the one bit of MODE that enables them.
 */
static void ignore_watchpoints(void)
{
	__builtin_amdgcn_s_setreg(HW_REG_MODE | MODE_WATCH_ENABLE << HW_REG_OFFSET_SHIFT, 0);
}

KERNEL void copy(struct blit_copy_args args)
{
	GLOBAL uint8_t *to = (GLOBAL uint8_t *)args.destination;
	GLOBAL const uint8_t *from = (GLOBAL const uint8_t *)args.source;
	struct body body = find_body(args.destination, args.size);
	uint64_t stride = (uint64_t)args.grid_size * BLIT_STEP_BYTES;
	uint64_t item = work_item();

	ignore_watchpoints();
	if (item < body.start)
		to[item] = from[item];
	for (uint64_t at = body.start + item * BLIT_STEP_BYTES; at < body.end; at += stride)
		*(GLOBAL block *)(to + at) = *(GLOBAL const unaligned_block *)(from + at);
	if (body.end + item < args.size)
		to[body.end + item] = from[body.end + item];
}

KERNEL void fill(struct blit_fill_args args)
{
	GLOBAL uint8_t *to = (GLOBAL uint8_t *)args.destination;
	uint64_t size = args.count * sizeof(args.pattern);
	struct body body = find_body(args.destination, size);
	uint64_t stride = (uint64_t)args.grid_size * BLIT_STEP_BYTES;
	uint64_t item = work_item();
	uint64_t word = item * sizeof(args.pattern);
	block patterns = { args.pattern, args.pattern, args.pattern, args.pattern };

	ignore_watchpoints();
	if (word < body.start)
		*(GLOBAL uint32_t *)(to + word) = args.pattern;
	for (uint64_t at = body.start + item * BLIT_STEP_BYTES; at < body.end; at += stride)
		*(GLOBAL block *)(to + at) = patterns;
	if (body.end + word < size)
		*(GLOBAL uint32_t *)(to + body.end + word) = args.pattern;
}
