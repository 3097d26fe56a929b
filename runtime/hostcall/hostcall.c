/* Sets up a hostcall buffer, takes packets off its ready stack, and answers them. */
#include "runtime/hostcall/hostcall.h"

#include <stdlib.h>

#include "runtime/api.h"
#include "runtime/hostcall/abi.h"
#include "runtime/hostcall/printf.h"
#include "runtime/worker.h"

struct hostcall {
	struct kfd_buffer buffer;
	struct signal *doorbell;
	struct signal *exceptions; /* of the queue whose waves use the buffer */

	/* Our own copies of what the control block says, since a kernel may overwrite that. */
	struct hostcall_control *control;
	struct hostcall_header *headers;
	struct hostcall_payload *payloads;
	uint64_t packet_count, index_mask;

	struct printer printer; /* the worker's */
};

/* Even a call that fails is answered, with zeros, since its wave would otherwise wait for ever. */
static void serve_lane(struct hostcall *hostcall, uint32_t service, uint64_t *shared)
{
	hsalite_services *services = hostcall->printer.services;
	uint64_t request[HOSTCALL_WORDS], answer[2] = { 0 };

	memcpy(request, shared, sizeof(request));
	if (service == HOSTCALL_PRINTF)
		services_keep_failure(
			services, printer_take_fragment(&hostcall->printer, request, &answer[0]));
	else
		services_keep_failure(services, services_call(services, service, request, answer));
	memcpy(shared, answer, sizeof(answer));
}

/* Returns the link to the next packet, which must be read before the wave gets this one back. */
static uint64_t serve_packet(struct hostcall *hostcall, uint64_t index)
{
	struct hostcall_header *shared = &hostcall->headers[index];
	uint64_t next = shared->next;
	uint32_t service = shared->service;

	for (uint64_t lanes = shared->active_lanes; lanes; lanes &= lanes - 1)
		serve_lane(hostcall, service,
			   hostcall->payloads[index].lanes[__builtin_ctzll(lanes)]);

	/* Pairs with the wave's acquire as it polls this word. */
	__atomic_store_n(&shared->control, 0, __ATOMIC_RELEASE);
	return next;
}

static bool serve(int64_t rings, void *argument)
{
	struct hostcall *hostcall = argument;

	(void)rings;
	/* Cleared first, so that a packet which arrives from now on brings us back. */
	hsa_signal_silent_store_screlease(signal_handle(hostcall->doorbell), 0);

	/* Takes the whole stack at once. Pairs with the release of each wave's push. */
	uint64_t link = __atomic_exchange_n(&hostcall->control->ready_stack, 0, __ATOMIC_SEQ_CST);

	for (uint64_t served = 0; link; served++) {
		uint64_t index = link & hostcall->index_mask;

		if (index >= hostcall->packet_count || served == hostcall->packet_count) {
			/* Its waves may now wait for ever, so the queue has to be stopped. */
			hsa_signal_or_screlease(signal_handle(hostcall->exceptions),
						EXCEPTION_CORRUPT_HOSTCALL);
			kfd_event_set(wait_service_event());
			break;
		}
		link = serve_packet(hostcall, index);
	}
	return true;
}

static void lay_out(struct hostcall *hostcall, size_t payloads_offset)
{
	hostcall->control = hostcall->buffer.address;
	hostcall->headers = (struct hostcall_header *)(hostcall->control + 1);
	hostcall->payloads =
		(struct hostcall_payload *)((char *)hostcall->control + payloads_offset);
	hostcall->index_mask = UINT64_MAX >> __builtin_clzll(hostcall->packet_count - 1);

	/* All packets start on the free stack. A link to packet 0 needs a tag, or it would end it.
	 */
	for (uint64_t i = 1; i < hostcall->packet_count; i++)
		hostcall->headers[i].next = i == 1 ? hostcall->index_mask + 1 : i - 1;
	*hostcall->control = (struct hostcall_control){
		.headers = (uintptr_t)hostcall->headers,
		.payloads = (uintptr_t)hostcall->payloads,
		.doorbell = signal_handle(hostcall->doorbell).handle,
		.free_stack = hostcall->packet_count - 1,
		.index_mask = hostcall->index_mask,
	};
}

static hsa_status_t start(struct hostcall *hostcall, struct agent *gpu)
{
	/* A wave never checks for an empty free stack, so every wave that fits the GPU needs a
	 * packet. */
	uint64_t count = larger((uint64_t)gpu->node->cus * gpu->node->waves_per_cu, 2);
	size_t payloads_offset =
		round_up(sizeof(struct hostcall_control) + count * sizeof(struct hostcall_header),
			 sizeof(struct hostcall_payload));

	hostcall->packet_count = count;
	hostcall->printer.max_messages = count * HOSTCALL_LANES;
	if (kfd_buffer_create_on(&hostcall->buffer, gpu->device,
				 payloads_offset + count * sizeof(struct hostcall_payload),
				 KFD_ALLOC_USERPTR | KFD_ALLOC_COHERENT))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "cannot make a hostcall buffer for %s: %s", gpu->label, kfd_error());
	TRY(signal_create(0, SIGNAL_FOR_WORKER, &hostcall->doorbell));
	lay_out(hostcall, payloads_offset);

	struct job job = {
		{ hostcall->doorbell, HSA_SIGNAL_CONDITION_NE, 0 }, serve, hostcall, NULL
	};

	return worker_add(HOSTCALL_WORKER, &job);
}

/* A new queue gets a new buffer: waves that died with the old one still hold its packets. */
hsa_status_t hostcall_attach(hsalite_services *services, struct queue *queue)
{
	if (services->hostcall && services->hostcall->exceptions == queue->exceptions)
		return HSA_STATUS_SUCCESS;
	hostcall_destroy(services->hostcall);

	struct hostcall *hostcall = services->hostcall = calloc(1, sizeof(*hostcall));

	if (!hostcall)
		return fail_for_memory("make a hostcall buffer");
	hostcall->printer.services = services;
	hostcall->exceptions = queue->exceptions;
	signal_retain(hostcall->exceptions);

	hsa_status_t status = start(hostcall, services->gpu);

	if (status != HSA_STATUS_SUCCESS) {
		hostcall_destroy(hostcall);
		services->hostcall = NULL;
	}
	return status;
}

void hostcall_destroy(struct hostcall *hostcall)
{
	if (!hostcall)
		return;
	worker_cancel(HOSTCALL_WORKER, hostcall);
	printer_free(&hostcall->printer);
	signal_release(hostcall->doorbell);
	signal_release(hostcall->exceptions);
	kfd_buffer_destroy(&hostcall->buffer);
	free(hostcall);
}

uint64_t hostcall_address(const struct hostcall *hostcall)
{
	return hostcall ? (uintptr_t)hostcall->control : 0;
}
