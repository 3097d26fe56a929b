/* A second process, and messages to and from it. Start it before the first call to HIP. */
#ifndef HSALITE_TESTS_APPS_PARTNER_H
#define HSALITE_TESTS_APPS_PARTNER_H

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/hsa/clients/programs/check.h"

static int partner_socket;

template <typename Message> static void tell_partner(const Message &message)
{
	CHECK_EQUAL(send(partner_socket, &message, sizeof(message), MSG_NOSIGNAL), sizeof(message));
}

template <typename Message> static Message hear_from_partner()
{
	Message message;

	CHECK_EQUAL(recv(partner_socket, &message, sizeof(message), MSG_WAITALL), sizeof(message));
	return message;
}

/* Returns in the first process alone, and only if both have done well. */
static inline void in_two_processes(void (*first)(), void (*second)())
{
	int sockets[2], status;

	CALL(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	pid_t child = fork();

	CHECK(child >= 0);
	partner_socket = sockets[child == 0];
	close(sockets[child != 0]);
	if (child == 0) {
		second();
		exit(0);
	}
	first();
	CHECK_EQUAL(waitpid(child, &status, 0), child);
	CHECK_EQUAL(status, 0);
}

#endif
