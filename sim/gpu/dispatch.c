/* Takes a kernel dispatch packet to the shader cores, and completes it when they are done. */
#include "gpu/aql.h"
#include "gpu/caches.h"
#include "gpu/code.h"
#include "gpu/cores.h"
#include "gpu/observers.h"

#include <string.h>

#define LONGEST_HOLD (2 * MILLISECOND)

static void land(struct aql *aql, struct flight *flight)
{
	flight->state = FLIGHT_NONE;
	aql->in_flight--;
}

static bool reject(struct queue *queue, struct flight *flight, enum isa_launch_status status)
{
	static const struct {
		enum exception exception;
		const char *reason;
	} rejections[] = {
		[ISA_BAD_DIMENSIONS] = { EXCEPTION_DIMENSIONS, "its dimensions are not valid" },
		[ISA_BAD_GROUP_SEGMENT] = { EXCEPTION_GROUP_SEGMENT, "it asks for too much LDS" },
		[ISA_GROUP_TOO_LARGE] = { EXCEPTION_GROUP_SIZE, "its work-group is too large" },
		[ISA_TOO_MANY_REGISTERS] = { EXCEPTION_REGISTERS,
					     "a group needs too many registers" },
	};

	land(queue->aql, flight);
	queue->aql->next = flight->launch.dispatch_id;
	if (status == ISA_TOO_LITTLE_SCRATCH)
		rule_broken(RULE_SCRATCH,
			    AT_PACKET "%u scratch slots are too few for one work-group",
			    PACKET_OF(queue), flight->launch.scratch.wave_count);
	if (status == ISA_OUT_OF_MEMORY)
		must(NULL);
	return aql_reject(queue, rejections[status].exception, rejections[status].reason);
}

static void explain_overlap(const struct queue *queue, uint64_t index)
{
	const struct flight *flights = queue->aql->flights;

	for (const struct flight *f = flights; f < flights + MOST_IN_FLIGHT; f++)
		if (f->state != FLIGHT_NONE && f->launch.dispatch_id < index)
			EXPLAIN_ONCE(RULE_BARRIER,
				     AT_PACKET "it starts before packet %" PRIu64 " has finished",
				     queue->id, index, f->launch.dispatch_id);
}

static bool launch(struct queue *queue, struct flight *flight)
{
	enum isa_launch_status status;

	if (flight->packet.acquire)
		cache_acquire(queue->device, flight->packet.acquire >= SCOPE_SYSTEM);
	explain_overlap(queue, flight->launch.dispatch_id);
	flight->state = FLIGHT_RUNNING;
	flight->start_ticks = device_ticks(queue->device);
	if (run_machine()->skip_kernels) {
		flight->finished = true;
		return true;
	}
	if (!queue->waves)
		cores_attach(queue, queue->aql->descriptor);
	flight->launch.is_cooperative = queue->gws_grant;
	flight->launch.gws_grant = gws_grant_of(queue->device);
	atomic_store_explicit(&queue->last_kernel, flight->packet.kernel, memory_order_relaxed);
	status = isa_dispatch(queue->waves, &flight->launch);
	if (status != ISA_LAUNCHED)
		return reject(queue, flight, status);
	if (!aql_keeps_slot(queue->aql, flight))
		EXPLAIN_ONCE(RULE_READ_INDEX,
			     AT_PACKET "its slot is free, and its waves have just started",
			     queue->id, flight->launch.dispatch_id);
	return true;
}

static bool read_kernel(struct queue *queue, const struct packet *packet,
			struct kernel_descriptor *kernel)
{
	if (!packet->kernel || packet->kernel % sizeof(*kernel))
		return aql_reject(queue, EXCEPTION_CODE,
				  "its kernel object is null or not aligned");
	if (!queue_read(queue, packet->kernel, ISA_READ, kernel, sizeof(*kernel)))
		return false;
	/* A runtime may upload code with a copy kernel, so without kernels none has arrived. */
	if (run_machine()->skip_kernels)
		*kernel = (struct kernel_descriptor){ 0 };
	else
		code_check(queue, queue->aql->next, packet->kernel,
			   packet->kernel + kernel->entry_offset);
	return true;
}

bool dispatch_start(struct queue *queue, const struct packet *packet, uint64_t address)
{
	struct aql *aql = queue->aql;
	struct flight *flight = aql->flights;
	struct kernel_descriptor kernel = { 0 };

	if (aql->in_flight == MOST_IN_FLIGHT || !read_kernel(queue, packet, &kernel))
		return false;
	while (flight->state != FLIGHT_NONE)
		flight++;
	*flight = (struct flight){
		.packet = *packet,
		.launch = { .packet_address = address,
			    .dispatch_id = aql->next,
			    .ring_slot = (address - queue->ring) / PACKET_BYTES,
			    .cookie = &flight->finished },
		.reads_its_slot = kernel.properties & KERNEL_USES_DISPATCH_POINTER,
	};
	if (!scratch_provide(queue, packet, &kernel, flight))
		return false;
	flight->launch.program_kernel = observed_kernel(packet->kernel, kernel.entry_offset);
	memcpy(flight->launch.packet, packet, sizeof(*packet));
	memcpy(flight->launch.descriptor, &kernel, sizeof(kernel));
	LOG(AT_PACKET "kernel " HEX ", arguments " HEX ", grid %ux%ux%u in groups of %ux%ux%u, "
		      "%u bytes of LDS, %u of scratch",
	    PACKET_OF(queue), packet->kernel, packet->arguments, packet->grid[0], packet->grid[1],
	    packet->grid[2], packet->group[0], packet->group[1], packet->group[2],
	    packet->group_bytes, packet->private_bytes);
	aql->in_flight++;
	if (!varies(VARY_REORDER) || random_below(2))
		return launch(queue, flight);
	/* Its waves are slow to start, so packets without the barrier bit overtake it. */
	flight->state = FLIGHT_HELD;
	flight->held_until = now() + random_below(LONGEST_HOLD);
	return true;
}

static void retire(struct queue *queue, struct flight *flight)
{
	land(queue->aql, flight);
	if (flight->returns_scratch)
		scratch_return(queue);
	aql_complete(queue, &flight->packet, flight->launch.dispatch_id, flight->start_ticks);
}

bool dispatch_advance(struct queue *queue)
{
	struct aql *aql = queue->aql;
	bool worked = false;

	for (struct flight *f = aql->flights; aql->in_flight && f < aql->flights + MOST_IN_FLIGHT;
	     f++) {
		if (f->state == FLIGHT_HELD && now() >= f->held_until && !queue->off_gpu) {
			launch(queue, f);
			worked = true;
		} else if (f->state == FLIGHT_RUNNING && f->finished) {
			retire(queue, f);
			worked = true;
		}
	}
	return worked;
}
