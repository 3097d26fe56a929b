/* Asks another process for what an IPC handle stands for. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/locks.h"
#include "runtime/base/log.h"
#include "runtime/sharing/protocol.h"

#define PATIENCE_SECONDS 10 /* as in ROCr */

static bool ask_on(int socket, const struct ticket *ticket, struct reply *reply,
		   struct envelope *envelope)
{
	static const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	struct address exporter = address_of(ticket->exporter);

	return setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) == 0 &&
	       setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) == 0 &&
	       connect(socket, (const struct sockaddr *)&exporter.name, exporter.length) == 0 &&
	       datagram_send(socket, ticket, sizeof(*ticket), &(struct envelope){ .fd = -1 }, 0) &&
	       datagram_receive(socket, reply, sizeof(*reply), envelope);
}

/* Returns a dmabuf, or a negative errno. */
static int ask_exporter(const struct ticket *ticket, struct offer *offer)
{
	struct envelope envelope;
	struct reply reply;
	int socket = socket_open(NULL);

	if (socket < 0)
		return -errno;

	bool has_answered = ask_on(socket, ticket, &reply, &envelope);
	int error = errno;

	close(socket);
	if (!has_answered)
		return -error;
	error = envelope.is_from_our_user ? (int)reply.error : EPERM;
	if (error && envelope.fd >= 0)
		close(envelope.fd);
	*offer = reply.offer;
	/* The kernel drops a descriptor for which we have no room. */
	return error ? -abs(error) : envelope.fd < 0 ? -EMFILE : envelope.fd;
}

static const char *explain(int error)
{
	switch (error) {
	case ECONNREFUSED:
	case EPIPE:
		return "it has ended or shut its runtime down, or it is not on hsalite or not in this "
		       "network namespace\nKeep the exporter running until all have attached";
	case EAGAIN:
		return "it has not answered in time, so it may be stopped, or have just ended\nKeep the "
		       "exporter running until all have attached";
	case EPERM:
		return "it belongs to another user\nRun both processes as one user";
	case ENOENT:
		return "it has freed the object, or never made this handle\nKeep the object until all have attached";
	default:
		return strerror(error);
	}
}

hsa_status_t export_fetch(const hsa_amd_ipc_memory_t *handle, bool is_signal, struct offer *offer,
			  int *dmabuf)
{
	struct ticket ticket;

	memcpy(&ticket, handle, sizeof(ticket));
	cancellation_suspend();
	*dmabuf = ask_exporter(&ticket, offer);
	cancellation_resume();
	if (*dmabuf < 0) {
		failure_set(last_failure(), HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot attach an IPC handle of process %u: %s",
			    ticket.exporter.process, explain(-*dmabuf));
		/* HIP reduces all of these to "invalid argument". */
		log_failure(HSALITE_LEVEL_ERROR, last_failure());
		return HSA_STATUS_ERROR_INVALID_ARGUMENT;
	}
	if ((offer->is_signal != 0) == is_signal)
		return HSA_STATUS_SUCCESS;
	close(*dmabuf);
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "cannot attach that IPC handle: it is of %s",
		    is_signal ? "memory\nUse hsa_amd_ipc_memory_attach"
			      : "a signal\nUse hsa_amd_ipc_signal_attach");
}
