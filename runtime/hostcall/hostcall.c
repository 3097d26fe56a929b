/* Sets up a hostcall buffer, takes packets off its ready stack, and answers them. */
#include "runtime/hostcall/hostcall.h"

#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/hostcall/abi.h"
#include "runtime/hostcall/assertion.h"
#include "runtime/hostcall/printf.h"
#include "runtime/signal/worker.h"

struct hostcall {
	struct kfd_buffer buffer;
	struct signal *doorbell;
	struct signal *exceptions; /* of the queue whose waves use the buffer */
	struct assertion assertion;

	/* Our own copy of the control block as it was laid out, since a kernel may overwrite it. */
	struct hostcall_control layout;
	uint64_t packet_count;
	bool is_corrupt; /* hostcall_check() has found it overwritten */

	/* The worker's. */
	struct printer printer;
	struct hostcall *replaced; /* the buffer before this one, until the worker is out of it */
};

/* Waves change only the tops of the two stacks. */
static bool is_intact(const struct hostcall *hostcall)
{
	const struct hostcall_control *control = hostcall->buffer.address;
	const struct hostcall_control *layout = &hostcall->layout;

	return control->headers == layout->headers && control->payloads == layout->payloads &&
	       control->doorbell == layout->doorbell && control->index_mask == layout->index_mask;
}

static void stop_waves(struct hostcall *hostcall, uint64_t exception)
{
	hsa_signal_or_screlease(signal_handle(hostcall->exceptions), (int64_t)exception);
	kfd_event_set(wait_service_event());
}

/* Acts on what a packet's messages have shown. Returns the exception that ends its kernel, or 0. */
static uint64_t judge_messages(struct hostcall *hostcall)
{
	struct printer *printer = &hostcall->printer;
	uint64_t exception = 0;

	/* On the host, SIGPIPE would end a loop that prints for nobody. */
	if (printer->has_lost_reader)
		exception |= EXCEPTION_CLOSED_PIPE;
	if (printer->has_failed_assert && assertion_note(&hostcall->assertion))
		exception |= EXCEPTION_FAILED_ASSERT;
	printer->has_lost_reader = printer->has_failed_assert = false;
	return exception;
}

/* The next three return false if a kernel has broken the protocol. */

/* A call that merely fails is answered with zeros, and is reported when its kernel has ended. */
static bool serve_lane(struct hostcall *hostcall, uint32_t service, uint64_t *shared)
{
	hsalite_services *services = hostcall->printer.services;
	uint64_t request[HOSTCALL_WORDS], answer[2] = { 0 };

	memcpy(request, shared, sizeof(request));
	if (service != HOSTCALL_PRINTF)
		services_keep_failure(services, services_call(services, service, request, answer));
	else if (!printer_take_fragment(&hostcall->printer, request, &answer[0]))
		return false;
	memcpy(shared, answer, sizeof(answer));
	return true;
}

/* Moves the link on to the next packet. That must be read before the wave gets this one back. */
static bool serve_packet(struct hostcall *hostcall, uint64_t *link)
{
	const hsalite_services *services = hostcall->printer.services;
	uint64_t index = *link & hostcall->layout.index_mask;

	if (index >= hostcall->packet_count)
		return false;

	struct hostcall_header *header = (struct hostcall_header *)hostcall->layout.headers + index;
	struct hostcall_payload *payload =
		(struct hostcall_payload *)hostcall->layout.payloads + index;

	if (!(header->control & HOSTCALL_AWAITS_ANSWER))
		return false;
	*link = header->next;
	for (uint64_t lanes = header->active_lanes; lanes && !services->is_destroyed;
	     lanes &= lanes - 1)
		if (!serve_lane(hostcall, header->service, payload->lanes[__builtin_ctzll(lanes)]))
			return false;

	uint64_t exception = judge_messages(hostcall);

	/* With an answer the kernel might end first, and the next one would get the blame. */
	if (exception) {
		stop_waves(hostcall, exception);
		return true;
	}
	/* Pairs with the wave's acquire as it polls this word. */
	__atomic_store_n(&header->control, 0, __ATOMIC_RELEASE);
	return true;
}

static bool serve_ready_stack(struct hostcall *hostcall)
{
	struct hostcall_control *control = hostcall->buffer.address;

	/* Takes the whole stack at once. Pairs with the release of each wave's push. */
	uint64_t link = __atomic_exchange_n(&control->ready_stack, 0, __ATOMIC_SEQ_CST);

	if (!is_intact(hostcall))
		return false;
	/* A stack of more packets than there are has a cycle. */
	for (uint64_t served = 0; link; served++)
		if (served == hostcall->packet_count || !serve_packet(hostcall, &link))
			return false;
	return true;
}

static bool answer_doorbell(int64_t rings, void *argument)
{
	struct hostcall *hostcall = argument;
	hsalite_services *services = hostcall->printer.services;

	(void)rings;
	hostcall_destroy(hostcall->replaced);
	hostcall->replaced = NULL;
	/* Cleared first, so that a packet which arrives from now on brings us back. */
	hsa_signal_silent_store_screlease(signal_handle(hostcall->doorbell), 0);
	services->users++;

	bool is_sound = serve_ready_stack(hostcall);

	/* Its waves may now wait for ever, so the queue has to be stopped. */
	if (!is_sound)
		stop_waves(hostcall, EXCEPTION_CORRUPT_HOSTCALL);
	services_release(services);
	return is_sound;
}

static void lay_out_buffer(struct hostcall *hostcall, size_t payloads_offset)
{
	struct hostcall_control *control = hostcall->buffer.address;
	struct hostcall_header *headers = (struct hostcall_header *)(control + 1);

	*control = hostcall->layout = (struct hostcall_control){
		.headers = (uintptr_t)headers,
		.payloads = (uintptr_t)control + payloads_offset,
		.doorbell = signal_handle(hostcall->doorbell).handle,
		.free_stack = hostcall->packet_count - 1,
		.index_mask = UINT64_MAX >> __builtin_clzll(hostcall->packet_count - 1),
	};

	/* All packets start on the free stack. Without a tag, the link to packet 0 would end it. */
	for (uint64_t i = 1; i < hostcall->packet_count; i++)
		headers[i].next = i == 1 ? control->index_mask + 1 : i - 1;
}

static hsa_status_t hostcall_start(struct hostcall *hostcall, hsalite_services *services)
{
	struct agent *gpu = services->gpu;
	/* A wave never checks for an empty free stack, so each that fits the GPU needs a packet. */
	uint64_t count = max((uint64_t)gpu->node->cus * gpu->node->waves_per_cu, 2);
	size_t payloads_offset =
		round_up(sizeof(struct hostcall_control) + count * sizeof(struct hostcall_header),
			 sizeof(struct hostcall_payload));

	hostcall->packet_count = count;
	TRY(printer_init(&hostcall->printer, services, count * HOSTCALL_LANES));
	if (kfd_buffer_create_on(&hostcall->buffer, gpu->device,
				 payloads_offset + count * sizeof(struct hostcall_payload),
				 KFD_ALLOC_USERPTR | KFD_ALLOC_COHERENT))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "cannot make a hostcall buffer for %s: %s", gpu->label, kfd_error());
	/* Rung already, if the worker has an old buffer to destroy. */
	TRY(signal_create(hostcall->replaced != NULL, SIGNAL_FOR_SLEEPERS, &hostcall->doorbell));
	lay_out_buffer(hostcall, payloads_offset);

	struct job job = {
		{ hostcall->doorbell, HSA_SIGNAL_CONDITION_NE, 0 }, answer_doorbell, hostcall, NULL
	};

	return worker_add(HOSTCALL_WORKER, &job);
}

/*
 * A new queue gets a new buffer: waves that died with the old one still hold its packets. A call of
 * theirs may still be running, and may need our locks, so the worker destroys the old one.
 */
hsa_status_t hostcall_attach(hsalite_services *services, struct queue *queue)
{
	if (services->hostcall && services->hostcall->exceptions == queue->exceptions &&
	    !services->hostcall->is_corrupt)
		return HSA_STATUS_SUCCESS;

	struct hostcall *hostcall = calloc(1, sizeof(*hostcall));

	if (!hostcall)
		return fail_for_memory("make a hostcall buffer");
	hostcall->replaced = services->hostcall;
	hostcall->exceptions = queue->exceptions;
	signal_retain(hostcall->exceptions);
	assertion_init(&hostcall->assertion, queue);

	hsa_status_t status = hostcall_start(hostcall, services);

	if (status == HSA_STATUS_SUCCESS) {
		services->hostcall = hostcall;
	} else {
		hostcall->replaced = NULL;
		hostcall_destroy(hostcall);
	}
	return status;
}

hsa_status_t hostcall_check(struct hostcall *hostcall, bool have_all_ended)
{
	if (!hostcall)
		return HSA_STATUS_SUCCESS;
	if (hostcall->is_corrupt || is_intact(hostcall))
		return assertion_settle(&hostcall->assertion, have_all_ended);
	hostcall->is_corrupt = true;
	return fail(HSA_STATUS_ERROR, "it overwrote its hostcall buffer\nLook for a wild store");
}

void hostcall_stop(struct hostcall *hostcall)
{
	for (; hostcall; hostcall = hostcall->replaced)
		worker_cancel(HOSTCALL_WORKER, hostcall);
}

void hostcall_destroy(struct hostcall *hostcall)
{
	hostcall_stop(hostcall);
	for (struct hostcall *older; hostcall; hostcall = older) {
		older = hostcall->replaced;
		assertion_free(&hostcall->assertion);
		printer_free(&hostcall->printer);
		signal_release(hostcall->doorbell);
		signal_release(hostcall->exceptions);
		kfd_buffer_destroy(&hostcall->buffer);
		free(hostcall);
	}
}

uint64_t hostcall_address(const struct hostcall *hostcall)
{
	return hostcall ? (uintptr_t)hostcall->buffer.address : 0;
}
