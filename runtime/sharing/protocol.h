/*
 * How an importer asks an exporter: one datagram each way, on an abstract Unix socket. With no
 * connections, a peer that stalls holds up no other. The kernel adds the sender's user to each.
 */
#ifndef HSALITE_RUNTIME_SHARING_PROTOCOL_H
#define HSALITE_RUNTIME_SHARING_PROTOCOL_H

#include <assert.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "runtime/sharing/exports.h"

/* A process's id alone would clash between containers that share a network. */
struct exporter {
	uint32_t process, salt;
};

/* The bytes of an IPC handle, and the request. */
struct ticket {
	struct exporter exporter;
	uint64_t address;
	uint64_t secret[2]; /* random */
};

static_assert(sizeof(struct ticket) == sizeof(hsa_amd_ipc_memory_t), "it is the handle");

struct reply {
	struct offer offer;
	int64_t error; /* 0 with a dmabuf; EPERM for another user, ENOENT for no such offer */
};

struct address {
	struct sockaddr_un name;
	socklen_t length;
};

struct address address_of(struct exporter exporter);

/* Returns -1, with errno set, or a socket. With no address, it gets any that is free. */
int socket_open(const struct address *address);

/* What a datagram carries besides its bytes. */
struct envelope {
	struct address peer; /* of length 0 for the one that the socket is connected to */
	bool is_from_our_user;
	int fd; /* or -1 */
};

/* These return false, with errno set. A datagram of another size is EPROTO. */
bool datagram_send(int socket, const void *bytes, size_t size, const struct envelope *envelope,
		   int flags);
bool datagram_receive(int socket, void *bytes, size_t size, struct envelope *envelope);

#endif
