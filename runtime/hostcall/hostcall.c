/* Sets up a hostcall buffer, takes packets off its ready stack, and answers them. */
#include "runtime/hostcall/hostcall.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/api.h"
#include "runtime/hostcall/abi.h"
#include "runtime/hostcall/printf.h"
#include "runtime/worker.h"

struct hostcall {
	struct kfd_buffer buffer;
	struct signal *doorbell;

	/* Our own copies of what the control block says, since a kernel may overwrite that. */
	struct hostcall_control *control;
	struct hostcall_header *headers;
	struct hostcall_payload *payloads;
	uint64_t packet_count, index_mask;

	struct printer printer; /* the worker's */

	pthread_mutex_t lock; /* guards the error */
	char error[MESSAGE_SIZE];
};

static void keep_error(struct hostcall *hostcall)
{
	pthread_mutex_lock(&hostcall->lock);
	if (!hostcall->error[0])
		snprintf(hostcall->error, sizeof(hostcall->error), "%s", hsalite_last_error());
	pthread_mutex_unlock(&hostcall->lock);
}

hsa_status_t hostcall_take_error(struct hostcall *hostcall)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;

	pthread_mutex_lock(&hostcall->lock);
	if (hostcall->error[0])
		status = fail(HSA_STATUS_ERROR, "%s", hostcall->error);
	hostcall->error[0] = '\0';
	pthread_mutex_unlock(&hostcall->lock);
	return status;
}

/* Even a call that fails is answered, with zeros, since its wave would otherwise wait for ever. */
static void serve_lane(struct hostcall *hostcall, uint32_t service, uint64_t *shared)
{
	uint64_t words[HOSTCALL_WORDS], answer = 0;
	hsa_status_t status;

	memcpy(words, shared, sizeof(words));
	if (service == HOSTCALL_PRINTF)
		status = printer_take_fragment(&hostcall->printer, words, &answer);
	else
		status = fail(
			HSA_STATUS_ERROR,
			"it called host service %u, and launch.h serves only printf and assert",
			service);
	if (status != HSA_STATUS_SUCCESS)
		keep_error(hostcall);
	shared[0] = answer;
	shared[1] = 0;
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
	printer_flush(&hostcall->printer);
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
			set_last_error("it overwrote its hostcall buffer. Look for a wild store");
			keep_error(hostcall);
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

hsa_status_t hostcall_create(struct agent *gpu, struct hostcall **result)
{
	struct hostcall *hostcall = calloc(1, sizeof(*hostcall));

	if (!hostcall)
		return fail_for_memory("make a hostcall buffer");
	pthread_mutex_init(&hostcall->lock, NULL);

	hsa_status_t status = start(hostcall, gpu);

	if (status == HSA_STATUS_SUCCESS)
		*result = hostcall;
	else
		hostcall_destroy(hostcall);
	return status;
}

void hostcall_destroy(struct hostcall *hostcall)
{
	if (!hostcall)
		return;
	worker_cancel(HOSTCALL_WORKER, hostcall);
	printer_free(&hostcall->printer);
	signal_release(hostcall->doorbell);
	kfd_buffer_destroy(&hostcall->buffer);
	free(hostcall);
}

uint64_t hostcall_address(const struct hostcall *hostcall)
{
	return (uintptr_t)hostcall->control;
}
