/* What dmabufs, GEM handles and sync objects do for a correct client in one process. */
#include "client/sharing.h"

#include <libdrm/amdgpu.h>
#include <linux/dma-buf.h>
#include <sys/stat.h>

#define GIVES(error, call) expect(call, error, "the errno of " #call)
#define ERRNO_IF(failed) ((failed) ? errno : 0)

/* The order of ROCr's virtual memory calls. */
SCENARIO(virtual_memory)
{
	const size_t size = 2 * MIB;
	uint64_t before = free_vram();
	int dmabuf = new_dmabuf(GPU0, size, VRAM | WRITABLE);
	uint32_t handle = gem_import(GPU0->render, dmabuf);
	struct buffer buffer = { reserve(size), size, 0, gem_offset(GPU0->render, handle) };
	struct drm_prime_handle prime = { handle, DRM_CLOEXEC | DRM_RDWR, -1 };
	uint32_t *words = buffer.at, peers;
	struct queue queue;

	close(dmabuf);
	map_for_cpu(buffer, GPU0->render);
	DRM(GPU0->render, PRIME_HANDLE_TO_FD, &prime);
	peers = gem_import(GPU1->render, prime.fd);
	close(prime.fd);
	require(try_gem_map(GPU1->render, peers, words, 0, size, READ_WRITE), "GEM_VA");
	queue = new_queue(GPU1);
	store_into(&queue, words + size / 4 - 1, 7);
	gem_close(GPU1->render, peers);
	gem_close(GPU0->render, handle);
	expect(before - free_vram(), size, "the VRAM that the CPU's mapping holds");
	expect(words[size / 4 - 1], 7, "the result");
	munmap(words, size);
	expect(free_vram(), before, "the free VRAM at the end");
}

SCENARIO(mapping_from_before_the_export)
{
	uint64_t before = free_vram();
	struct buffer buffer = new_buffer(GPU0, PAGE, VRAM | PUBLIC | WRITABLE);

	*(uint32_t *)buffer.at = 7;
	close(export_buffer(buffer));
	unmap_from(buffer, GPU0);
	free_buffer(buffer);
	expect(before - free_vram(), 2 * MIB, "the VRAM that the mapping holds");
	expect(*(uint32_t *)buffer.at, 7, "the word");
	munmap(buffer.at, PAGE);
	expect(free_vram(), before, "the free VRAM at the end");
}

SCENARIO(two_mappings_share_the_cache)
{
	int render = GPU0->render, dmabuf = new_dmabuf(GPU0, 40 * PAGE, VRAM | WRITABLE);
	uint32_t handle = gem_import(render, dmabuf);
	char *whole = gem_map(render, handle, 40 * PAGE, READ_WRITE), *part = reserve(2 * PAGE);
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", whole + 16 * PAGE, 7);

	require(try_gem_map(render, handle, part, 15 * PAGE, 2 * PAGE, READ_WRITE), "GEM_VA");
	packet.header &= ~SYSTEM_FENCES;
	run(&queue, &packet);
	packet = dispatch_of(&queue, "add_atomically.kd", part + PAGE, 2);
	run(&queue, &packet);
	expect(map_dmabuf(dmabuf, 40 * PAGE)[16 * PAGE / 4], 9, "the sum");
}

SCENARIO(peer_without_a_link)
{
	int dmabuf = new_dmabuf(GPU0, PAGE, VRAM | WRITABLE);
	struct buffer own = import_buffer(GPU0, dmabuf, PAGE);
	struct kfd_ioctl_map_memory_to_gpu_args map = { own.handle, (uintptr_t)&GPU1->id, 1, 0 };
	struct queue queue = new_queue(GPU1);

	GIVES(EINVAL, try_call(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &map));
	store_into(&queue,
		   gem_map(GPU1->render, gem_import(GPU1->render, dmabuf), PAGE, READ_WRITE), 7);
	expect(*map_dmabuf(dmabuf, PAGE), 7, "the word, now in system memory");
}

SCENARIO(mmap_through_the_importing_gpu)
{
	int render = (wrong ? GPU1 : GPU0)->render;
	uint32_t handle = gem_import(render, new_dmabuf(GPU0, PAGE, FINE));
	struct buffer buffer = { reserve(PAGE), PAGE, 0, gem_offset(render, handle) };

	map_for_cpu(buffer, render);
	expect(*(volatile uint32_t *)buffer.at, 0, "the first word");
}

SCENARIO(dmabuf_as_a_file)
{
	int dmabuf = new_dmabuf(GPU0, 3 * PAGE, FINE), read_only = new_dmabuf(GPU0, PAGE, GTT);
	uint32_t *last = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, dmabuf, 2 * PAGE);
	struct stat status = { 0 }, other = { 0 };

	expect(lseek(dmabuf, 0, SEEK_END), 3 * PAGE, "the end");
	expect(lseek(dmabuf, 0, SEEK_SET), 0, "the start");
	GIVES(EINVAL, ERRNO_IF(lseek(dmabuf, 1, SEEK_SET) < 0));
	GIVES(0, ERRNO_IF(fstat(dmabuf, &status) || fstat(read_only, &other)));
	expect(status.st_size, 3 * PAGE, "the size");
	expect(status.st_ino != other.st_ino, true, "that two dmabufs differ");
	expect(fcntl(dmabuf, F_GETFD), FD_CLOEXEC, "the descriptor's flags");
	map_dmabuf(dmabuf, 3 * PAGE)[2 * PAGE / 4] = 7;
	expect(*last, 7, "the word at an offset");
	GIVES(EINVAL, ERRNO_IF(mmap(NULL, 2 * PAGE, PROT_READ, MAP_SHARED, dmabuf, 2 * PAGE) ==
			       MAP_FAILED));
	GIVES(EACCES,
	      ERRNO_IF(mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, read_only, 0) == MAP_FAILED));
	GIVES(0, try_drm(dmabuf, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){ DMA_BUF_SYNC_RW }));
	GIVES(EINVAL, try_drm(dmabuf, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){ 0 }));
}

SCENARIO(dmabuf_info)
{
	int dmabuf = new_dmabuf(GPU1, 2 * PAGE, VRAM | PUBLIC | COHERENT | WRITABLE);
	struct drm_amdgpu_gem_metadata metadata = { gem_import(GPU1->render, dmabuf),
						    AMDGPU_GEM_METADATA_OP_SET_METADATA,
						    { .data_size_bytes = 8, .data = { 5, 6 } } };
	uint32_t words[2] = { 0 };
	struct kfd_ioctl_get_dmabuf_info_args info = { .metadata_ptr = (uintptr_t)words,
						       .metadata_size = 4,
						       .dmabuf_fd = dmabuf };

	DRM(GPU1->render, AMDGPU_GEM_METADATA, &metadata);
	GIVES(EINVAL, try_call(AMDKFD_IOC_GET_DMABUF_INFO, &info));
	expect(info.metadata_size, 8, "the room that is needed");
	CALL(GET_DMABUF_INFO, &info);
	expect(info.size, 2 * PAGE, "the size");
	expect(info.gpu_id, GPU1->id, "the owner");
	expect(info.flags, VRAM | PUBLIC, "the flags");
	expect(words[1], 6, "the metadata");

	metadata.handle = gem_import(GPU0->render, dmabuf);
	metadata.op = AMDGPU_GEM_METADATA_OP_GET_METADATA;
	DRM(GPU0->render, AMDGPU_GEM_METADATA, &metadata);
	expect(metadata.data.data_size_bytes, 0, "the metadata's size on another GPU");

	info.dmabuf_fd = memfd_create("plain", 0);
	GIVES(EINVAL, try_call(AMDKFD_IOC_GET_DMABUF_INFO, &info));
	close((int)info.dmabuf_fd);
	GIVES(EBADF, try_call(AMDKFD_IOC_GET_DMABUF_INFO, &info));
}

SCENARIO(gem_refusals)
{
	struct buffer taken = new_buffer(GPU0, PAGE, FINE);
	int render = GPU0->render;
	uint32_t handle = gem_import(render, new_dmabuf(GPU0, 2 * PAGE, FINE));
	char *at = reserve(3 * PAGE);
	struct drm_amdgpu_gem_va unmap = { .handle = handle,
					   .operation = AMDGPU_VA_OP_UNMAP,
					   .va_address = (uintptr_t)at + PAGE };
	off_t offset = (off_t)gem_offset(render, handle);

	GIVES(EINVAL, try_gem_map(render, handle, (void *)PAGE, 0, PAGE, READ_WRITE));
	GIVES(EINVAL, try_gem_map(render, handle, at + 8, 0, PAGE, READ_WRITE));
	GIVES(EINVAL, try_gem_map(render, handle, at, PAGE, 2 * PAGE, READ_WRITE));
	GIVES(EINVAL, try_gem_map(render, handle, at, -PAGE, 2 * PAGE, READ_WRITE));
	GIVES(EINVAL, try_gem_map(render, handle, at, 0, 0, READ_WRITE));
	GIVES(EINVAL, try_gem_map(render, handle, at, 0, PAGE, 1U << 20));
	GIVES(EINVAL, try_gem_map(render, handle, taken.at, 0, PAGE, READ_WRITE));
	GIVES(ENOENT, try_gem_map(render, 0, at, 0, PAGE, READ_WRITE));
	GIVES(0, try_gem_map(render, handle, at, 0, 2 * PAGE, READ_WRITE));
	GIVES(ENOENT, try_drm(render, DRM_IOCTL_AMDGPU_GEM_VA, &unmap));
	GIVES(EFAULT, try_drm(render, DRM_IOCTL_AMDGPU_GEM_VA, NULL));
	GIVES(EACCES, ERRNO_IF(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, open_render_node(GPU0),
				    offset) == MAP_FAILED));
	gem_close(render, handle);
	GIVES(EINVAL, try_drm(render, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){ handle, 0 }));
	GIVES(EINVAL, try_call(EXPORT_DMABUF, &(struct export_args){ taken.handle + 1, 0, 0 }));
}

SCENARIO(timelines)
{
	const uint32_t patient = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT;
	int render = GPU0->render;
	uint32_t syncobj = new_syncobj(render);
	uint64_t point = 5;
	struct drm_syncobj_timeline_array array = { (uintptr_t)&syncobj, (uintptr_t)&point, 1, 0 };
	struct drm_syncobj_array plain = { (uintptr_t)&syncobj, 1, 0 };
	struct drm_syncobj_wait wait = { .handles = (uintptr_t)&syncobj, .count_handles = 1 };

	GIVES(EINVAL, try_timeline_wait(render, syncobj, 3, 0, INT64_MAX));
	DRM(render, SYNCOBJ_TIMELINE_SIGNAL, &array);
	GIVES(0, try_timeline_wait(render, syncobj, 3, 0, 0));
	GIVES(ETIME, try_timeline_wait(render, syncobj, 6, patient, 0));
	point = 0;
	DRM(render, SYNCOBJ_QUERY, &array);
	expect(point, 5, "the last point");
	DRM(render, SYNCOBJ_RESET, &plain);
	GIVES(EINVAL, try_drm(render, DRM_IOCTL_SYNCOBJ_WAIT, &wait));
	DRM(render, SYNCOBJ_SIGNAL, &plain);
	DRM(render, SYNCOBJ_WAIT, &wait);
	DRM(render, SYNCOBJ_DESTROY, (&(struct drm_syncobj_destroy){ syncobj, 0 }));
	GIVES(ENOENT, try_timeline_wait(render, syncobj, 3, 0, 0));
}

#define LIBDRM(call) require(-(call), #call)

/* Starts from GEM_CREATE, since Linux 6.1 exports nothing through KFD. */
SCENARIO(through_libdrm)
{
	struct amdgpu_bo_alloc_request request = { .alloc_size = 2 * PAGE,
						   .preferred_heap = AMDGPU_GEM_DOMAIN_VRAM };
	struct amdgpu_bo_metadata metadata = { .size_metadata = 4, .umd_metadata = { 9 } };
	struct queue queue = new_queue(GPU0);
	struct amdgpu_bo_import_result imported;
	uint32_t major, minor, dmabuf, *address = reserve(2 * PAGE);
	amdgpu_device_handle device;
	struct amdgpu_bo_info info;
	amdgpu_bo_handle bo;
	void *words;

	LIBDRM(amdgpu_device_initialize(GPU0->render, &major, &minor, &device));
	LIBDRM(amdgpu_bo_alloc(device, &request, &bo));
	LIBDRM(amdgpu_bo_set_metadata(bo, &metadata));
	LIBDRM(amdgpu_bo_export(bo, amdgpu_bo_handle_type_dma_buf_fd, &dmabuf));
	LIBDRM(amdgpu_bo_free(bo));
	LIBDRM(amdgpu_bo_import(device, amdgpu_bo_handle_type_dma_buf_fd, dmabuf, &imported));
	expect(imported.alloc_size, 2 * PAGE, "the size");
	bo = imported.buf_handle;
	LIBDRM(amdgpu_bo_query_info(bo, &info));
	expect(info.preferred_heap, AMDGPU_GEM_DOMAIN_VRAM, "the heap");
	expect(info.metadata.umd_metadata[0], 9, "the metadata");
	LIBDRM(amdgpu_bo_va_op(bo, 0, 2 * PAGE, (uintptr_t)address, 0, AMDGPU_VA_OP_MAP));
	LIBDRM(amdgpu_bo_cpu_map(bo, &words));
	store_into(&queue, address + 1, 7);
	store_into(&queue, import_buffer(GPU0, (int)dmabuf, 2 * PAGE).at, 8);
	expect(*(uint64_t *)words, 7ULL << 32 | 8, "the two words");
	LIBDRM(amdgpu_bo_free(bo));
}
