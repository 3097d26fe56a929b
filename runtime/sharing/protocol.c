/* Sends and receives datagrams that carry a descriptor. */
#include "runtime/sharing/protocol.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "kfd/driver.h"

union control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
};

/* The number in the name is this protocol's version. */
struct address address_of(struct exporter exporter)
{
	struct address address = { .name.sun_family = AF_UNIX };
	int length = snprintf(address.name.sun_path + 1, sizeof(address.name.sun_path) - 1,
			      "hsalite-ipc-1-%u-%08x", exporter.process, exporter.salt);

	address.length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
	return address;
}

int socket_open(const struct address *address)
{
	static const struct address any = { { .sun_family = AF_UNIX }, sizeof(sa_family_t) };
	int fd = kfd_keep_descriptor(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));

	if (!address)
		address = &any;
	if (fd < 0 || (setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) == 0 &&
		       bind(fd, (const struct sockaddr *)&address->name, address->length) == 0))
		return fd;

	int error = errno;

	close(fd);
	errno = error;
	return -1;
}

bool datagram_send(int socket, const void *bytes, size_t size, const struct envelope *envelope,
		   int flags)
{
	union control control = { .bytes = { 0 } };
	struct msghdr message = {
		.msg_name = envelope->peer.length ? (void *)&envelope->peer.name : NULL,
		.msg_namelen = envelope->peer.length,
		.msg_iov = &(struct iovec){ (void *)bytes, size },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = envelope->fd < 0 ? 0 : CMSG_SPACE(sizeof(int)),
	};

	control.header.cmsg_len = CMSG_LEN(sizeof(int));
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	memcpy(control.bytes + CMSG_LEN(0), &envelope->fd, sizeof(int));
	return TEMP_FAILURE_RETRY(sendmsg(socket, &message, flags | MSG_NOSIGNAL)) >= 0;
}

/* Keeps the first. Padding leaves room for a second, which no peer of ours sends. */
static void take_descriptors(const struct cmsghdr *header, struct envelope *envelope)
{
	for (size_t i = 0; CMSG_LEN(i * sizeof(int)) < header->cmsg_len; i++) {
		int fd;

		memcpy(&fd, CMSG_DATA(header) + i * sizeof(fd), sizeof(fd));
		if (envelope->fd < 0)
			envelope->fd = fd;
		else
			close(fd);
	}
}

bool datagram_receive(int socket, void *bytes, size_t size, struct envelope *envelope)
{
	union control control;
	struct msghdr message = { .msg_name = &envelope->peer.name,
				  .msg_namelen = sizeof(envelope->peer.name),
				  .msg_iov = &(struct iovec){ bytes, size },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	*envelope = (struct envelope){ .fd = -1 };

	ssize_t received =
		TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_TRUNC));

	if (received < 0)
		return false;
	envelope->peer.length = message.msg_namelen;
	for (struct cmsghdr *header = CMSG_FIRSTHDR(&message); header;
	     header = CMSG_NXTHDR(&message, header)) {
		struct ucred sender;

		if (header->cmsg_type == SCM_RIGHTS)
			take_descriptors(header, envelope);
		if (header->cmsg_type != SCM_CREDENTIALS)
			continue;
		memcpy(&sender, CMSG_DATA(header), sizeof(sender));
		envelope->is_from_our_user = sender.uid == getuid();
	}
	if ((size_t)received == size)
		return true;
	if (envelope->fd >= 0)
		close(envelope->fd);
	errno = EPROTO;
	return false;
}
