/* IPC handles of memory, between this process and its partners. */
#include <stdio.h>
#include <unistd.h>

#include "hsa/sharing/sharing.h"

#define NOBODY 65534

/* The first two may share a block. */
static const size_t sizes[] = { PAGE, 2 * PAGE, 4 * MIB };

ROLE(lends_buffers)
{
	char *buffers[COUNT_OF(sizes)];

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		buffers[i] = gpu_allocate(gpu, gpu->vram, sizes[i]);
		put_pattern(buffers[i] + sizes[i] - BYTES, BYTES, i + 1);

		hsa_amd_ipc_memory_t handle = handle_of_memory(buffers[i], sizes[i]);

		SEND(test, handle);
	}
	meet(test);
	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		assert_stepped_pattern(buffers[i] + sizes[i] - BYTES, i + 1);
}

static void two_processes_work_on_the_same_bytes(void **state)
{
	struct gpu *gpu = *state;
	struct partner lender = partner_start("lends_buffers", NULL);
	hsa_amd_ipc_memory_t handle;

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		RECEIVE(lender, handle);

		char *buffer = attach_memory(gpu, handle, sizes[i]);

		assert_int_equal(info_of(buffer).type, on_rocr() ? HSA_EXT_POINTER_TYPE_GRAPHICS
								 : HSA_EXT_POINTER_TYPE_IPC);
		assert_int_equal(info_of(buffer).agentOwner.handle, gpu->agent.handle);
		assert_pattern(buffer + sizes[i] - BYTES, BYTES, i + 1);
		step_in_place(gpu, buffer + sizes[i] - BYTES);
		assert_success(hsa_amd_ipc_memory_detach(buffer));
	}
	meet(lender);
	partner_finish(lender);
}

/* Its two buffers may share a block. It frees the second, allocates more, and ends abruptly. */
ROLE(frees_and_goes)
{
	void *buffers[2];

	for (size_t i = 0; i < COUNT_OF(buffers); i++) {
		buffers[i] = gpu_allocate(gpu, gpu->vram, PAGE);
		put_pattern(buffers[i], PAGE, i + 1);

		hsa_amd_ipc_memory_t handle = handle_of_memory(buffers[i], PAGE);

		SEND(test, handle);
	}
	meet(test);
	gpu_release(gpu, (uintptr_t)buffers[1]);
	for (size_t i = 0; i < 8; i++) {
		void *later = gpu_allocate(gpu, gpu->vram, PAGE);

		put_pattern(later, PAGE, 3);
		handle_of_memory(later, PAGE);
	}
	meet(test);
	meet(test);
	fflush(NULL);
	_exit(EXIT_SUCCESS);
}

static void assert_not_attached(hsa_amd_ipc_memory_t handle, const char *words)
{
	void *buffer;

	assert_error(hsa_amd_ipc_memory_attach(&handle, PAGE, 0, NULL, &buffer), INVALID_ARGUMENT);
	assert_explained(words);
}

static void attached_memory_outlasts_its_exporter_but_a_handle_does_not(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_ipc_memory_t kept, freed;

	skip_on_rocr("ROCr attaches a freed piece of a block.");

	struct partner lender = partner_start("frees_and_goes", NULL);

	RECEIVE(lender, kept);
	RECEIVE(lender, freed);

	void *first = attach_memory(gpu, kept, PAGE), *second = attach_memory(gpu, freed, PAGE);

	meet(lender);
	meet(lender);
	assert_not_attached(freed, "has freed");
	assert_pattern(second, PAGE, 2);
	meet(lender);
	partner_finish(lender);
	assert_not_attached(kept, "has ended");
	assert_kernel_sees(gpu, first, 1);
	assert_success(hsa_amd_ipc_memory_detach(first));
	assert_kernel_sees(gpu, second, 2);
	assert_success(hsa_amd_ipc_memory_detach(second));
}

ROLE(lends_a_page)
{
	void *page = gpu_allocate(gpu, gpu->vram, PAGE);
	hsa_amd_ipc_memory_t handle = handle_of_memory(page, PAGE);

	put_pattern(page, PAGE, 4);
	SEND(test, handle);
	meet(test);
}

static void a_handle_attaches_twice_and_each_ends_separately(void **state)
{
	struct gpu *gpu = *state;
	struct partner lender = partner_start("lends_a_page", NULL);
	hsa_amd_ipc_memory_t handle;
	void *second;

	RECEIVE(lender, handle);

	void *first = attach_memory(gpu, handle, PAGE);

	assert_success(hsa_amd_ipc_memory_attach(&handle, PAGE, 0, NULL, &second));
	assert_success(hsa_amd_ipc_memory_detach(first));
	assert_kernel_sees(gpu, second, 4);
	assert_success(hsa_amd_ipc_memory_detach(second));
	meet(lender);
	partner_finish(lender);
}

/* The first two words say which process to ask. They stay, so that only the partner is asked. */
static void a_handle_with_a_wrong_word_gives_nothing(void **state)
{
	hsa_amd_ipc_memory_t handle;
	hsa_signal_t signal;
	void *buffer;

	skip_on_rocr("ROCr's handles have no secret.");

	struct partner lender = partner_start("lends_a_page", NULL);

	RECEIVE(lender, handle);
	for (size_t i = 2; i < COUNT_OF(handle.handle); i++) {
		hsa_amd_ipc_memory_t wrong = handle;

		wrong.handle[i] ^= 1;
		assert_not_attached(wrong, "never made this handle");
	}
	assert_error(hsa_amd_ipc_signal_attach(&handle, &signal), INVALID_ARGUMENT);
	assert_error(hsa_amd_ipc_memory_attach(&handle, 2 * PAGE, 0, NULL, &buffer),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_ipc_memory_attach(&handle, PAGE, 1, &NO_AGENT, &buffer),
		     INVALID_AGENT);
	buffer = attach_memory(*state, handle, PAGE);
	assert_pattern(buffer, PAGE, 4);
	assert_success(hsa_amd_ipc_memory_detach(buffer));
	meet(lender);
	partner_finish(lender);
}

ROLE(attaches_as_another_user)
{
	hsa_amd_ipc_memory_t handle;

	RECEIVE(test, handle);

	bool has_changed = setresuid(NOBODY, NOBODY, 0) == 0;

	SEND(test, has_changed);
	if (!has_changed)
		return;
	assert_not_attached(handle, "another user");
	assert_int_equal(setresuid(0, 0, 0), 0);
	assert_pattern(attach_memory(gpu, handle, PAGE), PAGE, 4);
}

static void a_handle_serves_no_other_user(void **state)
{
	hsa_amd_ipc_memory_t handle;
	bool has_changed;

	(void)state;
	skip_on_rocr("ROCr serves every user.");
	if (getuid() != 0)
		skip_because("Only root can start a process of another user.");

	struct partner lender = partner_start("lends_a_page", NULL);
	struct partner stranger = partner_start("attaches_as_another_user", NULL);

	RECEIVE(lender, handle);
	SEND(stranger, handle);
	RECEIVE(stranger, has_changed);
	partner_finish(stranger);
	meet(lender);
	partner_finish(lender);
	if (!has_changed)
		skip_because("This container lets root become no other user.");
}

static void only_a_whole_allocation_has_a_handle(void **state)
{
	struct gpu *gpu = *state;
	char *buffer = gpu_allocate(gpu, gpu->vram, 4 * MIB);
	hsa_amd_ipc_memory_t handle;

	assert_error(hsa_amd_ipc_memory_create(buffer, PAGE, &handle), INVALID_ARGUMENT);
	assert_error(hsa_amd_ipc_memory_create(buffer + PAGE, 4 * MIB - PAGE, &handle),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_ipc_memory_create(&handle, sizeof(handle), &handle), INVALID_ARGUMENT);
	assert_error(hsa_amd_ipc_memory_create(NULL, PAGE, &handle), INVALID_ARGUMENT);
	assert_error(hsa_amd_ipc_memory_create(buffer, 4 * MIB, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_ipc_memory_attach(&handle, PAGE, 0, NULL, NULL), INVALID_ARGUMENT);
	if (on_rocr())
		return; /* it would unmap the allocation */
	assert_error(hsa_amd_ipc_memory_detach(buffer), INVALID_ARGUMENT);
	assert_error(hsa_amd_ipc_memory_create(gpu_host_buffer(gpu, PAGE), PAGE, &handle),
		     INVALID_ARGUMENT);
}

static void attach_in_callback(void *buffer, void *handle)
{
	(void)buffer;
	assert_not_attached(*(hsa_amd_ipc_memory_t *)handle, "has freed");
	function_called();
}

/* A callback may never return, so the handle cannot wait for it. */
static void a_handle_is_void_before_any_deallocation_callback(void **state)
{
	struct gpu *gpu = *state;

	skip_on_rocr("ROCr promises no order.");

	void *buffer = gpu_allocate(gpu, gpu->vram, PAGE);
	hsa_amd_ipc_memory_t handle;

	assert_success(hsa_amd_register_deallocation_callback(buffer, attach_in_callback, &handle));
	handle = handle_of_memory(buffer, PAGE);
	assert_success(hsa_amd_register_deallocation_callback(buffer, attach_in_callback, &handle));
	expect_function_calls(attach_in_callback, 2);
	gpu_release(gpu, (uintptr_t)buffer);
}

int test_ipc_memory(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_processes_work_on_the_same_bytes),
		cmocka_unit_test(attached_memory_outlasts_its_exporter_but_a_handle_does_not),
		cmocka_unit_test(a_handle_attaches_twice_and_each_ends_separately),
		cmocka_unit_test(a_handle_with_a_wrong_word_gives_nothing),
		cmocka_unit_test(a_handle_serves_no_other_user),
		cmocka_unit_test(only_a_whole_allocation_has_a_handle),
		cmocka_unit_test(a_handle_is_void_before_any_deallocation_callback),
	};

	return cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
