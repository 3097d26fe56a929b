/*
 * The vendor packet that runs a buffer of PM4 commands. Runtimes use it to flush the instruction
 * cache. The encodings are those of Linux's amdgpu/soc15d.h and nvd.h.
 */
#include "gpu/aql.h"
#include "gpu/caches.h"
#include "gpu/code.h"
#include "gpu/cores.h"

enum {
	PM4_NOP = 0x10,
	PM4_INDIRECT_BUFFER = 0x3f,
	PM4_ACQUIRE_MEM = 0x58
};

#define PM4_TYPE_3 3
#define BUFFER_VALID (1U << 23)
#define BUFFER_SIZE_BITS 0xfffff
#define DWORDS_AFTER_JUMP 10
#define LONGEST_ACQUIRE_MEM 8

static unsigned opcode_of(uint32_t header)
{
	return header >> 30 == PM4_TYPE_3 ? header >> 8 & 0xff : 0;
}

/* The count holds the length less 2, and wraps for a NOP of one dword. */
static unsigned dwords_of(uint32_t header)
{
	return ((header >> 16) + 2) & 0x3fff;
}

static bool acquire_mem(struct queue *queue, uint64_t address, unsigned dwords)
{
	const struct family *family = queue->device->target->family;
	uint32_t command[LONGEST_ACQUIRE_MEM];

	if (dwords != family->acquire_mem_dwords)
		rule_broken(RULE_CODE_CACHE,
			    AT_PACKET "its ACQUIRE_MEM has %u dwords, and %s takes %u",
			    PACKET_OF(queue), dwords, queue->device->target->name,
			    family->acquire_mem_dwords);
	if (!queue_read(queue, address, ISA_EXECUTE, command, dwords * sizeof(*command)))
		return false;
	cache_write_back(queue->device);
	cache_refresh(queue->device);
	if (command[family->acquire_mem_control] & family->acquire_mem_code) {
		LOG(AT_PACKET "ACQUIRE_MEM empties the instruction cache", PACKET_OF(queue));
		code_invalidate(queue->device);
		/* An upload ends here. It may have flushed by a read, which cannot be seen. */
		hdp_flush(queue->device);
		/* A running wave has the old code until its slice ends, and the packet outlasts
		 * that. */
		cores_forget_translations();
	}
	return true;
}

bool pm4_run(struct queue *queue, const struct packet *packet)
{
	uint64_t at = (packet->pm4.address_low & ~3U) |
		      (uint64_t)(packet->pm4.address_high & UINT16_MAX) << 32;
	uint64_t end = at + (packet->pm4.size & BUFFER_SIZE_BITS) * sizeof(uint32_t);

	if (opcode_of(packet->pm4.jump) != PM4_INDIRECT_BUFFER ||
	    dwords_of(packet->pm4.jump) != 4 || !(packet->pm4.size & BUFFER_VALID) ||
	    packet->pm4.dwords_left != DWORDS_AFTER_JUMP)
		return aql_reject(queue, EXCEPTION_VENDOR_PACKET, "it holds no valid PM4 jump");
	while (at < end) {
		uint32_t header;
		uint64_t next;

		if (!queue_read(queue, at, ISA_EXECUTE, &header, sizeof(header)))
			return false;
		next = at + dwords_of(header) * sizeof(header);
		if (!opcode_of(header) || next == at || next > end)
			return aql_reject(queue, EXCEPTION_VENDOR_PACKET,
					  "its PM4 buffer is malformed");
		if (opcode_of(header) != PM4_ACQUIRE_MEM && opcode_of(header) != PM4_NOP)
			rule_broken(NO_RULE, AT_PACKET "the PM4 command 0x%08x is not modelled",
				    PACKET_OF(queue), header);
		if (opcode_of(header) == PM4_ACQUIRE_MEM &&
		    !acquire_mem(queue, at, dwords_of(header)))
			return false;
		at = next;
	}
	return true;
}
