/* Starts partners, and talks to them over a socket that is their standard input. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hsa/sharing/sharing.h"

#define MOST_ROLES 32

static struct role {
	const char *name;
	void (*play)(struct gpu *gpu, struct partner test);
} roles[MOST_ROLES];
static size_t role_count;

void role_offer(const char *name, void (*play)(struct gpu *gpu, struct partner test))
{
	if (role_count == MOST_ROLES)
		abort();
	roles[role_count++] = (struct role){ name, play };
}

static void play_on_gpu(void **state)
{
	const struct role *role = *state;
	struct gpu *gpu = gpu_open(0);

	role->play(gpu, (struct partner){ STDIN_FILENO, getppid() });
	gpu_close(gpu);
}

int role_play(const char *name)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	for (size_t i = 0; i < role_count; i++) {
		const struct CMUnitTest tests[] = {
			{ .name = name, .test_func = play_on_gpu, .initial_state = &roles[i] },
		};

		if (strcmp(roles[i].name, name) != 0)
			continue;
		if (cmocka_run_group_tests_name("partner", tests, NULL, NULL) == 0)
			return EXIT_SUCCESS;
	}
	fflush(NULL);
	_exit(EXIT_FAILURE); /* work that is stuck would make an orderly end hang */
}

/* The first of two settings of a name is the one that counts. */
static char **environment_with(const char *setting)
{
	size_t count = 0;

	while (environ[count])
		count++;

	char **all = calloc(count + 2, sizeof(*all));

	if (!all)
		fail_test("out of memory");
	all[0] = (char *)setting;
	memcpy(all + (setting != NULL), environ, count * sizeof(*all));
	return all;
}

struct partner partner_start(const char *role, const char *setting)
{
	char *arguments[] = { (char *)"sharing", (char *)"--role", (char *)role, NULL };
	char **environment = environment_with(setting);
	posix_spawn_file_actions_t actions;
	pid_t process;
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
	assert_int_equal(
		posix_spawn(&process, "/proc/self/exe", &actions, NULL, arguments, environment), 0);
	posix_spawn_file_actions_destroy(&actions);
	free(environment);
	close(ends[1]);
	return (struct partner){ ends[0], process };
}

void partner_finish(struct partner partner)
{
	int status;

	close(partner.socket);
	assert_int_equal(TEMP_FAILURE_RETRY(waitpid(partner.process, &status, 0)), partner.process);
	assert_int_equal(status, 0);
}

void send_bytes(struct partner to, const void *bytes, size_t size)
{
	assert_int_equal(TEMP_FAILURE_RETRY(send(to.socket, bytes, size, MSG_NOSIGNAL)), size);
}

void receive_bytes(struct partner from, void *bytes, size_t size)
{
	assert_int_equal(TEMP_FAILURE_RETRY(recv(from.socket, bytes, size, 0)), size);
}

void meet(struct partner partner)
{
	char byte = 0;

	SEND(partner, byte);
	RECEIVE(partner, byte);
}

union parcel {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

void send_descriptor(struct partner to, int fd)
{
	union parcel parcel = { .bytes = { 0 } };
	struct msghdr message = { .msg_iov = &(struct iovec){ &fd, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &parcel,
				  .msg_controllen = sizeof(parcel) };

	parcel.header.cmsg_len = CMSG_LEN(sizeof(fd));
	parcel.header.cmsg_level = SOL_SOCKET;
	parcel.header.cmsg_type = SCM_RIGHTS;
	memcpy(parcel.bytes + CMSG_LEN(0), &fd, sizeof(fd));
	assert_int_equal(TEMP_FAILURE_RETRY(sendmsg(to.socket, &message, MSG_NOSIGNAL)), 1);
}

int receive_descriptor(struct partner from)
{
	union parcel parcel = { .bytes = { 0 } };
	int fd;
	struct msghdr message = { .msg_iov = &(struct iovec){ &fd, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &parcel,
				  .msg_controllen = sizeof(parcel) };

	assert_int_equal(TEMP_FAILURE_RETRY(recvmsg(from.socket, &message, MSG_CMSG_CLOEXEC)), 1);
	assert_int_equal(parcel.header.cmsg_type, SCM_RIGHTS);
	memcpy(&fd, parcel.bytes + CMSG_LEN(0), sizeof(fd));
	return fd;
}
