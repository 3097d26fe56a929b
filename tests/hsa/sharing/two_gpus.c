/* Shared memory on a machine with two GPUs, which are peers unless their BARs are small. */
#include "hsa/sharing/sharing.h"

#define SIZE (2 * MIB)

static struct gpu *second;

static bool are_peers(const struct gpu *first)
{
	return pool_access(second->agent, first->vram) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

/* Where they are no peers, the driver moves the memory to the host. */
static void each_gpu_has_its_own_rights_to_virtual_memory(void **state)
{
	struct gpu *first = *state;
	char *start = reserve(2 * SIZE), *across = start + SIZE - BYTES / 2;
	struct place there = { across, second->agent }, host = noise_on_host(second, BYTES);

	map_new(start, SIZE, first->vram);
	map_new(start + SIZE, SIZE, second->vram);
	grant(start, 2 * SIZE, second->agent);
	assert_int_equal(access_of(start, first->agent), HSA_ACCESS_PERMISSION_NONE);
	wait_for(start_copy(second, there, host, BYTES, NO_SIGNAL), 0);
	assert_success(set_access(start, 2 * SIZE, first->agent, HSA_ACCESS_PERMISSION_RO));
	assert_int_equal(access_of(start, second->agent), HSA_ACCESS_PERMISSION_RW);
	assert_kernel_reads(first, across, host.bytes, WORDS);
	assert_success(set_access(start, 2 * SIZE, first->agent, HSA_ACCESS_PERMISSION_NONE));
	assert_kernel_reads(second, across, host.bytes, WORDS);
	unmap_pair_and_free(start, SIZE);
}

static void a_copy_or_fill_is_left_to_the_gpu_that_may_write(void **state)
{
	struct gpu *first = *state;
	uint32_t filled[WORDS];

	skip_on_rocr("ROCr always uses the owner.");

	char *start = reserve(SIZE);

	map_new(start, SIZE, first->vram);
	grant(start, SIZE, second->agent);
	put_pattern(start, BYTES, 1);
	assert_kernel_sees(second, start, 1);
	memset(filled, 0x33, BYTES);
	assert_success(hsa_amd_memory_fill(start, filled[0], WORDS));
	assert_holds(start, filled, BYTES);
	unmap_and_free(start, SIZE);
}

struct loan {
	hsa_amd_ipc_memory_t memory;
	hsa_amd_ipc_signal_t signal;
};

ROLE(lends_from_its_first_gpu)
{
	void *buffer = gpu_allocate(gpu, gpu->vram, SIZE);
	hsa_signal_t signal = new_ipc_signal(1);
	struct loan loan = { handle_of_memory(buffer, SIZE), handle_of_signal(signal) };

	put_pattern(buffer, BYTES, 2);
	SEND(test, loan);
	meet(test);
	wait_for(signal, 0);
	assert_stepped_pattern(buffer, 2);
}

static void work_on_loan(struct gpu *gpu, void *buffer, const struct loan *loan)
{
	hsa_signal_t signal = attach_signal(loan->signal);
	hsa_kernel_dispatch_packet_t packet =
		map_packet(gpu, load_step(gpu), buffer, buffer, WORDS);

	assert_pattern(buffer, BYTES, 2);
	packet.completion_signal = signal;
	submit(gpu->queue, &packet);
	wait_for(signal, 0);
	assert_success(hsa_amd_ipc_memory_detach(buffer));
}

static void an_exporter_may_hide_a_gpu(void **state)
{
	struct gpu *first = *state;
	struct loan loan;
	void *buffer;

	skip_on_rocr("ROCr 6.3 names the owner by a number that depends on what is hidden.");

	struct partner lender = partner_start("lends_from_its_first_gpu", "ROCR_VISIBLE_DEVICES=1");

	RECEIVE(lender, loan);
	assert_success(hsa_amd_ipc_memory_attach(&loan.memory, SIZE, 0, NULL, &buffer));
	assert_int_equal(info_of(buffer).agentOwner.handle, second->agent.handle);
	assert_int_equal(can_access(first->agent, buffer), are_peers(first));
	work_on_loan(are_peers(first) ? first : second, buffer, &loan);
	meet(lender);
	partner_finish(lender);
}

ROLE(borrows_from_a_hidden_gpu)
{
	bool is_peer;
	struct loan loan;
	void *buffer;

	RECEIVE(test, is_peer);
	RECEIVE(test, loan);
	if (is_peer) {
		work_on_loan(gpu, attach_memory(gpu, loan.memory, SIZE), &loan);
		return;
	}
	assert_error(hsa_amd_ipc_memory_attach(&loan.memory, SIZE, 0, NULL, &buffer),
		     OUT_OF_RESOURCES);
	assert_explained("reach");
}

/* As the ranks of a job do, of which each sees one GPU. */
static void an_importer_may_hide_the_exporters_gpu(void **state)
{
	bool is_peer = are_peers(*state);
	struct loan loan;

	skip_on_rocr("ROCr 6.3 names the owner by a number that depends on what is hidden.");

	struct partner lender = partner_start("lends_from_its_first_gpu", "ROCR_VISIBLE_DEVICES=0");
	struct partner borrower =
		partner_start("borrows_from_a_hidden_gpu", "ROCR_VISIBLE_DEVICES=1");

	RECEIVE(lender, loan);
	SEND(borrower, is_peer);
	SEND(borrower, loan);
	partner_finish(borrower);
	if (!is_peer)
		work_on_loan(*state, attach_memory(*state, loan.memory, SIZE), &loan);
	meet(lender);
	partner_finish(lender);
}

int test_two_gpus(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_gpu_has_its_own_rights_to_virtual_memory),
		cmocka_unit_test(a_copy_or_fill_is_left_to_the_gpu_that_may_write),
		cmocka_unit_test(an_exporter_may_hide_a_gpu),
		cmocka_unit_test(an_importer_may_hide_the_exporters_gpu),
	};

	second = gpu_open(1);

	int failures = cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);

	gpu_close(second);
	return failures;
}
