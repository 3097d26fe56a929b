/* Memory and signals that two processes, or two GPUs, share. */
#include "client/sharing.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#define KNOWN_FD 100
#define ROUNDS 20
#define EXIT_SKIPPED 77

static void add_to_the_word(int dmabuf)
{
	struct queue queue = new_queue(GPU0);
	struct buffer buffer = import_buffer(GPU0, dmabuf, PAGE);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(&queue, "add_atomically.kd", buffer.at, 2);

	run(&queue, &packet);
}

static void share_by(void (*receive)(int socket))
{
	int socket = start_peer(receive), dmabuf = new_dmabuf(GPU0, PAGE, VRAM | WRITABLE);
	uint32_t *word = map_dmabuf(dmabuf, PAGE);

	*word = 5;
	dup2(dmabuf, KNOWN_FD);
	send_message(socket, dmabuf);
	await_peer();
	expect(*word, 7, "the sum");
}

static void take_from_the_socket(int socket)
{
	add_to_the_word(receive_message(socket));
}

SCENARIO(shared_by_a_socket)
{
	share_by(take_from_the_socket);
}

SCENARIO(use_the_known_descriptor)
{
	add_to_the_word(KNOWN_FD);
}

static void pass_through_exec(int socket)
{
	dup2(receive_message(socket), KNOWN_FD);
	execl("/proc/self/exe", "raw-client", "use_the_known_descriptor", NULL);
	require(errno, "exec");
}

SCENARIO(shared_by_exec)
{
	share_by(pass_through_exec);
}

static void offer_the_known_descriptor(int socket)
{
	pid_t pid = getpid();

	dup2(new_dmabuf(GPU0, PAGE, FINE), KNOWN_FD);
	send(socket, &pid, sizeof(pid), 0);
	receive_message(socket);
	expect(*map_dmabuf(KNOWN_FD, PAGE), 2, "the sum");
}

/* The parent takes it, since Yama lets a process trace only its descendants. */
SCENARIO(shared_by_pidfd)
{
	int socket = start_peer(offer_the_known_descriptor), dmabuf;
	pid_t pid = 0;

	recv(socket, &pid, sizeof(pid), 0);
	dmabuf = (int)syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, pid, 0), KNOWN_FD, 0);
	if (dmabuf < 0) {
		printf("Skipped: pidfd_getfd is not allowed here: %s.\n", strerror(errno));
		exit(EXIT_SKIPPED);
	}
	add_to_the_word(dmabuf);
	send_message(socket, -1);
	await_peer();
}

/* Holds the buffer in one way after another, and lets the exporter look after each step. */
static void hold_in_every_way(int socket)
{
	int dmabuf = receive_message(socket);
	struct buffer imported = import_buffer(GPU0, dmabuf, PAGE), mapped;
	struct export_args again = { imported.handle, 0, 0 };
	uint32_t handle;

	close(dmabuf);
	send_message(socket, -1);
	receive_message(socket);

	require(try_call(EXPORT_DMABUF, &again), "EXPORT_DMABUF");
	handle = gem_import(GPU0->render, (int)again.fd);
	close((int)again.fd);
	unmap_from(imported, GPU0);
	free_buffer(imported);
	send_message(socket, -1);
	receive_message(socket);

	mapped = (struct buffer){ reserve(PAGE), PAGE, 0, gem_offset(GPU0->render, handle) };
	map_for_cpu(mapped, GPU0->render);
	gem_close(GPU0->render, handle);
	send_message(socket, -1);
	receive_message(socket);

	expect(*(uint32_t *)mapped.at, 7, "the exporter's word");
	munmap(mapped.at, PAGE);
	send_message(socket, -1);
	receive_message(socket);
}

SCENARIO(importer_keeps_the_memory)
{
	static const char *const holders[] = { "the VRAM that KFD's handle holds",
					       "the VRAM that a GEM handle holds",
					       "the VRAM that a mapping holds",
					       "the VRAM that nothing holds" };
	uint64_t before = free_vram();
	int socket = start_peer(hold_in_every_way);
	int dmabuf = new_dmabuf(GPU0, PAGE, VRAM | WRITABLE);
	uint32_t *word = map_dmabuf(dmabuf, PAGE);

	*word = 7;
	munmap(word, PAGE);
	send_message(socket, dmabuf);
	close(dmabuf);
	for (unsigned step = 0; step < 4; step++) {
		receive_message(socket);
		expect(before - free_vram(), step < 3 ? 2 * MIB : 0, holders[step]);
		send_message(socket, -1);
	}
	await_peer();
}

static void export_and_exit(int socket)
{
	int dmabuf = new_dmabuf(GPU0, PAGE, VRAM | WRITABLE);

	*map_dmabuf(dmabuf, PAGE) = 5;
	send_message(socket, dmabuf);
}

SCENARIO(exporter_has_gone)
{
	int socket = start_peer(export_and_exit), dmabuf;

	await_peer();
	dmabuf = receive_message(socket);
	add_to_the_word(dmabuf);
	expect(*map_dmabuf(dmabuf, PAGE), 7, "the sum");
}

/* Waits for the first signal of the page on a barrier, and for the second on an SDMA poll. */
static void wait_on_both_engines(int socket)
{
	amd_signal_t *signals = import_buffer(GPU0, receive_message(socket), PAGE).at;
	struct queue queue = new_queue(GPU0), sdma = new_sdma_queue(GPU0);
	hsa_barrier_and_packet_t packet = barrier_of(&queue);
	amd_signal_t *done;

	packet.dep_signal[0].handle = (uintptr_t)&signals[0];
	done = submit(&queue, &packet);
	usleep(10000);
	expect(__atomic_load_n(&done->value, __ATOMIC_ACQUIRE), 1, "the barrier's signal");
	send_message(socket, -1);
	await(&queue, done);
	SDMA_WRITE(&sdma, SDMA_AWAIT_ZERO(&signals[1].value), SDMA_DECREMENT(&signals[2].value));
	send_message(socket, -1);
	sdma_finish(&sdma);
}

SCENARIO(signals_across_processes)
{
	int socket = start_peer(wait_on_both_engines);
	struct buffer page = new_buffer(GPU0, PAGE, FINE);
	struct queue queue = new_queue(GPU0);
	hsa_barrier_and_packet_t packet = barrier_of(&queue);
	amd_signal_t *signals = page.at;

	for (unsigned i = 0; i < 3; i++)
		signals[i] = (amd_signal_t){ .kind = AMD_SIGNAL_KIND_USER, .value = 1 };
	send_message(socket, export_buffer(page));
	receive_message(socket);
	packet.completion_signal.handle = (uintptr_t)&signals[0];
	run(&queue, &packet);
	receive_message(socket);
	usleep(10000);
	expect(__atomic_load_n(&signals[2].value, __ATOMIC_ACQUIRE), 1,
	       "the signal after the poll");
	__atomic_store_n(&signals[1].value, 0, __ATOMIC_RELEASE);
	await(&queue, &signals[2]);
	await_peer();
}

static amd_signal_t *take_turns(struct queue *queue, int dmabuf, uint32_t side)
{
	void *word = import_buffer(queue->gpu, dmabuf, PAGE).at;
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(queue, "take_turns.kd", word, 2 * ROUNDS + side);

	return submit(queue, &packet);
}

static void take_the_odd_turns(int socket)
{
	struct queue queue = new_queue(GPU0);

	await(&queue, take_turns(&queue, receive_message(socket), 1));
}

SCENARIO(kernels_of_two_processes_spin)
{
	int socket = start_peer(take_the_odd_turns), dmabuf = new_dmabuf(GPU0, PAGE, FINE);
	struct queue queue = new_queue(GPU0);
	amd_signal_t *signal = take_turns(&queue, dmabuf, 0);

	send_message(socket, dmabuf);
	await(&queue, signal);
	await_peer();
	expect(*map_dmabuf(dmabuf, PAGE), 2UL * ROUNDS, "the count of turns");
}

SCENARIO(kernels_of_two_gpus_spin)
{
	int dmabuf = new_dmabuf(GPU0, PAGE, FINE);
	struct queue first = new_queue(GPU0), second = new_queue(GPU1);
	amd_signal_t *signal = take_turns(&first, dmabuf, 0);

	await(&second, take_turns(&second, dmabuf, 1));
	await(&first, signal);
	expect(*map_dmabuf(dmabuf, PAGE), 2UL * ROUNDS, "the count of turns");
}
