/* Keeps this process's offers, and hands their dmabufs to those who show the right ticket. */
#include <errno.h>
#include <linux/sockios.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <unistd.h>

#include "kfd/dmabuf.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/registry.h"
#include "runtime/base/thread.h"
#include "runtime/sharing/protocol.h"

#define MAX_UNREAD_BYTES (16 << 10) /* of some 200 KiB, by default */

/* It keeps no dmabuf open, since a program may offer more than it can have files. */
struct export
{
	struct range address;
	struct ticket ticket;
	struct offer offer;
	uint64_t driver_handle;
};

static struct lock lock = LOCK_INIT(LOCK_EXPORTS);
static struct registry exports = REGISTRY_INIT;
static struct {
	int socket; /* -1 until it starts */
	struct exporter name;
	pthread_t thread;
	atomic_bool must_stop;
} server = { .socket = -1 };

/* With no early exit, whose timing would tell how much of a guess was right. */
static bool has_secret_of(const struct ticket *shown, const struct ticket *ours)
{
	return !((shown->secret[0] ^ ours->secret[0]) | (shown->secret[1] ^ ours->secret[1]));
}

/* Returns a dmabuf, or a negative errno. */
static int redeem_ticket(const struct ticket *ticket, struct offer *offer)
{
	int fd = -ENOENT;

	lock_acquire(&lock);
	const struct export *export = registry_find(&exports, ticket->address);

	if (export && has_secret_of(ticket, &export->ticket)) {
		*offer = export->offer;
		fd = kfd_dmabuf_export(export->driver_handle);
	}
	lock_release(&lock);
	return fd;
}

/* Unread replies count against our socket, and another user's must not crowd out those of ours. */
static bool has_room_for_strangers(void)
{
	int unread;

	return ioctl(server.socket, SIOCOUTQ, &unread) == 0 && unread < MAX_UNREAD_BYTES;
}

static void *serve_importers(void *unused)
{
	while (!server.must_stop) {
		struct envelope envelope;
		struct ticket ticket;
		struct reply reply = { 0 };

		if (!datagram_receive(server.socket, &ticket, sizeof(ticket), &envelope)) {
			if (errno == EBADF || errno == ENOTSOCK)
				break; /* the program has closed it */
			continue;
		}
		if (envelope.fd >= 0)
			close(envelope.fd);
		envelope.fd =
			envelope.is_from_our_user ? redeem_ticket(&ticket, &reply.offer) : -EPERM;
		reply.error = envelope.fd < 0 ? -envelope.fd : 0;
		if (envelope.is_from_our_user || has_room_for_strangers())
			datagram_send(server.socket, &reply, sizeof(reply), &envelope,
				      MSG_DONTWAIT);
		if (envelope.fd >= 0)
			close(envelope.fd);
	}
	return unused;
}

static hsa_status_t fail_to_serve(const char *step)
{
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		    "cannot offer anything to other processes: %s failed (%s)\nCheck `ulimit -n`, "
		    "and that no sandbox forbids the call",
		    step, strerror(errno));
}

static hsa_status_t draw_random(void *bytes, size_t size)
{
	return getentropy(bytes, size) ? fail_to_serve("getentropy") : HSA_STATUS_SUCCESS;
}

static void close_socket(void)
{
	if (server.socket >= 0)
		close(server.socket);
	server.socket = -1;
}

static hsa_status_t server_start(void)
{
	server.name.process = (uint32_t)getpid();
	TRY(draw_random(&server.name.salt, sizeof(server.name.salt)));

	struct address address = address_of(server.name);

	server.must_stop = false;
	server.socket = socket_open(&address);
	if (server.socket < 0)
		return fail_to_serve("opening a Unix socket");

	hsa_status_t status = thread_start(&server.thread, "hsa-exports", serve_importers, NULL);

	if (status != HSA_STATUS_SUCCESS)
		close_socket();
	return status;
}

static hsa_status_t add_export(const void *address, uint64_t driver_handle,
			       const struct offer *offer, struct export **result)
{
	struct export model = { .offer = *offer, .driver_handle = driver_handle };

	if (server.socket < 0)
		TRY(server_start());
	model.ticket = (struct ticket){ .exporter = server.name, .address = (uintptr_t)address };
	TRY(draw_random(model.ticket.secret, sizeof(model.ticket.secret)));

	struct export *export = malloc(sizeof(*export));

	if (export)
		*export = model;
	if (!export || !registry_add(&exports, &export->address, address, 1)) {
		free(export);
		return fail_for_memory("make an IPC handle");
	}
	*result = export;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t export_offer(const void *address, uint64_t driver_handle, const struct offer *offer,
			  hsa_amd_ipc_memory_t *handle, bool *is_new)
{
	lock_acquire(&lock);
	struct export *export = registry_find(&exports, (uintptr_t)address);

	*is_new = !export;

	hsa_status_t status =
		export ? HSA_STATUS_SUCCESS : add_export(address, driver_handle, offer, &export);

	if (status == HSA_STATUS_SUCCESS)
		memcpy(handle, &export->ticket, sizeof(*handle));
	lock_release(&lock);
	return status;
}

void export_withdraw(const void *address)
{
	lock_acquire(&lock);
	struct export *export = registry_find(&exports, (uintptr_t)address);

	if (export)
		registry_remove(&exports, &export->address);
	lock_release(&lock);
	free(export);
}

static void server_stop(void)
{
	if (server.socket >= 0) {
		server.must_stop = true;
		shutdown(server.socket, SHUT_RDWR);
		pthread_join(server.thread, NULL);
	}
	close_socket();
	for (const struct export *export; (export = registry_any(&exports));)
		export_withdraw((void *)export->address.start);
}

/* A child that kept the socket would leave importers waiting once its parent has gone. */
SUBSCRIBE(.runtime_stopping = server_stop, .forked = close_socket)
