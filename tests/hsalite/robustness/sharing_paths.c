/* The main paths of shared memory, of batches, and of the queues that HIP's larger features use. */
#include <string.h>
#include <unistd.h>

#include "hsalite/robustness/ledger.h"
#include "hsalite/robustness/paths.h"

#define PAGE ((size_t)4096)
#define WORD 0x600dcafe

static void check_word(const void *address)
{
	uint32_t word = 0;

	STEP(hsa_memory_copy(&word, address, sizeof(word)));
	CHECK(word == WORD);
}

/* The queue for copies is the subject of another path. */
static void *filled_page(const struct machine *machine)
{
	void *page;

	STEP(hsa_amd_memory_pool_allocate(machine->vram, PAGE, 0, &page));
	STEP(hsa_amd_memory_fill(page, WORD, 1));
	check_word(page);
	return page;
}

/* The program may be left before it closes the descriptor, so the library is not blamed for it. */
static int taken_over(int fd)
{
	CHECK(ledger_remove(DESCRIPTOR, (uint64_t)fd, 1));
	return fd;
}

void path_virtual_memory(void)
{
	const struct machine machine = start_machine();
	const hsa_amd_memory_access_desc_t access[] = { { HSA_ACCESS_PERMISSION_RW, machine.gpu },
							{ HSA_ACCESS_PERMISSION_RO, machine.cpu } };
	hsa_amd_vmem_alloc_handle_t handles[2];
	void *start;
	int fd;

	filled_page(&machine);
	failures_begin();
	STEP(hsa_amd_vmem_address_reserve(&start, 2 * PAGE, 0, 0));
	STEP(hsa_amd_vmem_handle_create(machine.vram, PAGE, MEMORY_TYPE_PINNED, 0, &handles[0]));
	STEP(hsa_amd_vmem_export_shareable_handle(&fd, handles[0], 0));
	taken_over(fd);
	STEP(hsa_amd_vmem_import_shareable_handle(fd, &handles[1]));
	close(fd);
	for (size_t i = 0; i < COUNT_OF(handles); i++) {
		STEP(hsa_amd_vmem_map((char *)start + i * PAGE, PAGE, 0, handles[i], 0));
		STEP(hsa_amd_vmem_handle_release(handles[i]));
	}
	STEP(hsa_amd_vmem_set_access(start, 2 * PAGE, access, COUNT_OF(access)));
	STEP(hsa_amd_memory_fill(start, WORD, 1));
	check_word((char *)start + PAGE);
	STEP(hsa_amd_vmem_unmap(start, PAGE));
	STEP(hsa_amd_vmem_unmap((char *)start + PAGE, PAGE));
	STEP(hsa_amd_vmem_address_free(start, 2 * PAGE));
}

static size_t count_descriptors(void)
{
	return ledger_holdings().of[DESCRIPTOR];
}

/* The exporter's thread closes its descriptor after it has answered. A leak ends as a hang. */
static void await_descriptors(size_t count)
{
	while (count_descriptors() > count)
		usleep(100);
}

static void count_call(void *address, void *calls)
{
	(void)address;
	++*(int *)calls;
}

void path_shared_memory(void)
{
	static int calls;
	struct machine machine = start_machine();
	void *page = filled_page(&machine), *other;
	hsa_amd_ipc_memory_t handle;
	uint64_t offset;
	size_t size;
	int fd;

	calls = 0;
	failures_begin();
	STEP(hsa_amd_register_deallocation_callback(page, count_call, &calls));
	STEP(hsa_amd_portable_export_dmabuf(page, PAGE, &fd, &offset));
	taken_over(fd);
	STEP(hsa_amd_interop_map_buffer(1, &machine.gpu, fd, 0, &size, &other, NULL, NULL));
	close(fd);
	check_word((char *)other + offset);
	STEP(hsa_amd_interop_unmap_buffer(other));
	STEP(hsa_amd_ipc_memory_create(page, PAGE, &handle));

	size_t descriptors = count_descriptors();

	STEP(hsa_amd_ipc_memory_attach(&handle, PAGE, 0, NULL, &other));
	await_descriptors(descriptors);
	STEP(hsa_amd_memory_pool_free(page));
	check_word(other);
	STEP(hsa_amd_ipc_memory_detach(other));
	CHECK(calls == 1);
}

void path_shared_signals(void)
{
	hsa_signal_t signal, attached;
	hsa_amd_ipc_signal_t handle;

	start_machine();
	failures_begin();
	for (int round = 0; round < 2; round++) {
		STEP(hsa_amd_signal_create(WORD, 0, NULL, HSA_AMD_SIGNAL_IPC, &signal));
		STEP(hsa_amd_ipc_signal_create(signal, &handle));

		size_t descriptors = count_descriptors();

		STEP(hsa_amd_ipc_signal_attach(&handle, &attached));
		await_descriptors(descriptors);
		STEP(hsa_signal_destroy(signal));
		CHECK(hsa_signal_load_scacquire(attached) == WORD);
		STEP(hsa_signal_destroy(attached));
	}
}

/* A failure after the start leaves the signal negative. */
static hsa_status_t await_start(hsa_status_t status, hsa_signal_t go, hsa_signal_t done)
{
	hsa_signal_store_screlease(go, 0);
	if (status == HSA_STATUS_SUCCESS &&
	    hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
				      HSA_WAIT_STATE_BLOCKED))
		status = report_failure(NULL);
	return status;
}

static hsa_status_t prefetch(void *page, hsa_agent_t gpu, hsa_signal_t go, hsa_signal_t done)
{
	const hsa_signal_t after[] = { go, go };

	hsa_signal_store_screlease(go, 1);
	hsa_signal_store_screlease(done, 1);
	return await_start(hsa_amd_svm_prefetch_async(page, PAGE, gpu, 2, after, done), go, done);
}

void path_svm(void)
{
	const struct machine machine = start_machine();
	hsa_amd_svm_attribute_pair_t pair = { HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE,
					      machine.gpu.handle };
	hsa_signal_t go, done;
	void *page;

	STEP(hsa_signal_create(1, 0, NULL, &go));
	STEP(hsa_signal_create(1, 0, NULL, &done));
	failures_begin();
	STEP(hsa_amd_vmem_address_reserve(&page, PAGE, 0, HSA_AMD_VMEM_ADDRESS_NO_REGISTER));
	STEP(hsa_amd_svm_attributes_set(page, PAGE, &pair, 1));
	STEP(prefetch(page, machine.gpu, go, done));
	pair.attribute = HSA_AMD_SVM_ATTRIB_ACCESS_QUERY;
	STEP(hsa_amd_svm_attributes_get(page, PAGE, &pair, 1));
	CHECK(pair.attribute == HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE);
	STEP(hsa_amd_vmem_address_free(page, PAGE));
}

static hsa_status_t copy_batch(const hsa_amd_memory_copy_op_t *operation, hsa_signal_t go)
{
	hsa_signal_store_screlease(go, 1);
	hsa_signal_store_screlease(operation->completion_signal, 1);
	return await_start(hsa_amd_memory_async_batch_copy(operation, 1, 1, &go), go,
			   operation->completion_signal);
}

/* The targets are pageable, so each copy is handed to a thread once it may start. */
void path_batch(void)
{
	static uint32_t words[2];
	const struct machine machine = start_machine();
	void *targets[] = { &words[0], &words[1] };
	hsa_agent_t agents[] = { machine.cpu, machine.cpu };
	hsa_amd_memory_copy_op_t operation = { .version = HSA_AMD_MEMORY_COPY_OP_VERSION,
					       .type = HSA_AMD_MEMORY_COPY_OP_LINEAR_BROADCAST,
					       .num_entries = COUNT_OF(targets),
					       .src = filled_page(&machine),
					       .src_agent = machine.gpu,
					       .dst_agent_list = agents,
					       .dst_list = targets,
					       .size = sizeof(*words) };
	hsa_signal_t go;

	memset(words, 0, sizeof(words));
	STEP(hsa_signal_create(1, 0, NULL, &go));
	STEP(hsa_signal_create(1, 0, NULL, &operation.completion_signal));
	failures_begin();
	STEP(copy_batch(&operation, go));
	CHECK(words[0] == WORD && words[1] == WORD);
}

void path_cooperative_queue(void)
{
	const struct machine machine = start_machine();
	hsa_amd_queue_create_desc_t wanted = { .version = HSA_AMD_QUEUE_CREATE_DESC_VERSION,
					       .queue_size_bytes = PAGE,
					       .priority = HSA_AMD_QUEUE_PRIORITY_HIGH,
					       .engine.compute.type = HSA_QUEUE_TYPE_COOPERATIVE };
	hsa_queue_t *same;

	filled_page(&machine); /* what any first queue needs is the subject of path_queues() */
	failures_begin();
	STEP(hsa_amd_queue_create(machine.gpu, &wanted, 1));
	STEP(hsa_queue_create(machine.gpu, 1, HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL, 0, 0, &same));
	CHECK(same == wanted.queue);
	STEP(hsa_queue_destroy(same));
	STEP(hsa_queue_destroy(same));
}
