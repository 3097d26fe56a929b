/* Mistakes with dmabufs, GEM handles, their mappings, and signals that two processes share. */
#include "client/sharing.h"

SCENARIO(export_of_user_memory)
{
	export_buffer(new_buffer(GPU0, PAGE, (wrong ? USERPTR : GTT) | COHERENT | ANY_USE));
}

SCENARIO(import_on_another_gpu)
{
	union drm_amdgpu_gem_create create = { .in = { PAGE, 0, AMDGPU_GEM_DOMAIN_GTT, 0 } };
	struct drm_prime_handle prime = { .flags = DRM_RDWR };

	DRM(GPU0->render, AMDGPU_GEM_CREATE, &create);
	prime.handle = create.out.handle;
	DRM(GPU0->render, PRIME_HANDLE_TO_FD, &prime);
	import_buffer(wrong ? GPU1 : GPU0, prime.fd, PAGE);
}

SCENARIO(gem_va_on_a_second_file)
{
	int dmabuf = new_dmabuf(GPU0, PAGE, FINE);
	int render = wrong ? open_render_node(GPU0) : dup(GPU0->render);
	struct queue queue = new_queue(GPU0);

	store_into(&queue, gem_map(render, gem_import(render, dmabuf), PAGE, READ_WRITE), 7);
	expect(*map_dmabuf(dmabuf, PAGE), 7, "the result");
}

static void *map_at_point(uint32_t syncobj, uint64_t point)
{
	struct long_va_args args = { .handle =
					     gem_import(GPU0->render, new_dmabuf(GPU0, PAGE, FINE)),
				     .operation = AMDGPU_VA_OP_MAP,
				     .flags = READ_WRITE,
				     .address = (uintptr_t)reserve(PAGE),
				     .size = PAGE,
				     .point = point,
				     .syncobj = syncobj };

	require(try_drm(GPU0->render, LONG_GEM_VA, &args), "GEM_VA");
	return (void *)args.address;
}

SCENARIO(wait_for_an_earlier_point)
{
	uint32_t syncobj = new_syncobj(GPU0->render);
	struct queue queue = new_queue(GPU0);
	void *first = map_at_point(syncobj, 1), *second = map_at_point(syncobj, 3);

	/* Point 2 was skipped, so it stands for point 3. */
	require(try_timeline_wait(GPU0->render, syncobj, wrong ? 1 : 2, 0, INT64_MAX), "the wait");
	store_into(&queue, first, 7);
	store_into(&queue, second, 7);
}

SCENARIO(endless_wait_on_an_old_kernel)
{
	uint32_t syncobj = new_syncobj(GPU0->render);
	struct queue queue = new_queue(GPU0);
	void *word = map_at_point(syncobj, 1);

	expect(try_timeline_wait(GPU0->render, syncobj, 1, DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT,
				 wrong ? INT64_MAX : (int64_t)((seconds() + 0.01) * 1e9)),
	       ETIME, "the wait's errno");
	store_into(&queue, word, 7);
}

SCENARIO(one_close_for_two_imports)
{
	int render = GPU0->render, dmabuf = new_dmabuf(GPU0, PAGE, FINE);
	uint32_t first = gem_import(render, dmabuf), second = gem_import(render, dup(dmabuf));
	void *dropped = gem_map(render, first, PAGE, READ_WRITE);
	void *kept = gem_map(render, second, PAGE, READ_WRITE);
	struct queue queue = new_queue(GPU0);

	expect(second, first, "the handle of the second import");
	gem_unmap(render, first, dropped);
	if (wrong)
		gem_close(render, first);
	store_into(&queue, kept, 7);
}

SCENARIO(access_assumed_after_mmap)
{
	uint32_t handle = gem_import(GPU0->render, new_dmabuf(GPU0, PAGE, FINE));
	struct buffer buffer = { reserve(PAGE), PAGE, 0, gem_offset(GPU0->render, handle) };
	struct queue queue = new_queue(GPU0);

	map_for_cpu(buffer, GPU0->render);
	if (!wrong)
		require(try_gem_map(GPU0->render, handle, buffer.at, 0, PAGE, READ_WRITE),
			"GEM_VA");
	store_into(&queue, buffer.at, 7);
	expect(*(uint32_t *)buffer.at, 7, "the result");
}

SCENARIO(store_through_a_read_only_mapping)
{
	uint32_t handle = gem_import(GPU0->render, new_dmabuf(GPU0, PAGE, FINE));
	struct queue queue = new_queue(GPU0);

	store_into(&queue, gem_map(GPU0->render, handle, PAGE, wrong ? READ_ONLY : READ_WRITE), 7);
}

SCENARIO(hole_left_by_unmap)
{
	uint32_t handle = gem_import(GPU0->render, new_dmabuf(GPU0, PAGE, FINE));
	char *middle = (char *)reserve(3 * PAGE) + PAGE;

	require(try_gem_map(GPU0->render, handle, middle, 0, PAGE, READ_WRITE), "GEM_VA");
	gem_unmap(GPU0->render, handle, middle);
	if (wrong)
		munmap(middle, PAGE);
	require(try_gem_map(GPU0->render, handle, middle, 0, PAGE, READ_WRITE), "GEM_VA");
}

SCENARIO(reservation_given_up_in_use)
{
	uint32_t handle = gem_import(GPU0->render, new_dmabuf(GPU0, PAGE, FINE));
	struct queue queue = new_sdma_queue(GPU0);
	void *address = gem_map(GPU0->render, handle, PAGE, READ_WRITE);

	SDMA_WRITE(&queue, SDMA_COPY(address, queue.result, 4));
	sdma_finish(&queue);
	if (wrong)
		munmap(address, PAGE);
	SDMA_WRITE(&queue, SDMA_COPY(address, queue.result, 4));
	sdma_finish(&queue);
}

/* The mailbox has the same address here, so the interrupt goes to this process's event. */
static void complete_the_signal(int socket)
{
	int dmabuf = receive_message(socket);
	struct queue queue = new_queue(GPU0);
	hsa_barrier_and_packet_t packet = barrier_of(&queue);
	amd_signal_t *signal = (amd_signal_t *)map_dmabuf(dmabuf, PAGE);

	if (signal->event_mailbox_ptr)
		map_on(allocate_at(GPU0, (void *)(signal->event_mailbox_ptr & -PAGE), PAGE, FINE),
		       GPU0);
	packet.completion_signal.handle = (uintptr_t)import_buffer(GPU0, dmabuf, PAGE).at;
	submit(&queue, &packet);
	await(&queue, signal);
}

SCENARIO(sleep_on_a_shared_signal)
{
	int socket = start_peer(complete_the_signal);
	struct buffer page = new_buffer(GPU0, PAGE, FINE);
	amd_signal_t *signal = page.at;
	uint32_t event = new_event();

	*signal = (amd_signal_t){ .kind = AMD_SIGNAL_KIND_USER, .value = 1 };
	if (wrong) {
		signal->event_id = event;
		signal->event_mailbox_ptr = (uintptr_t)((uint64_t *)self.event_page.at + event);
	}
	send_message(socket, export_buffer(page));
	await_peer();
	if (wrong)
		expect(wait_event(event, NULL, 20), KFD_IOC_WAIT_RESULT_COMPLETE, "the wait");
	expect(signal->value, 0, "the signal");
}
