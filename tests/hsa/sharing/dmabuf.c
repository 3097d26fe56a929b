/* Allocations as dmabufs, and the buffers of a graphics driver as allocations. */
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "hsa/sharing/sharing.h"

struct mapped {
	char *start;
	size_t size, metadata_size;
	const void *metadata;
};

static struct mapped map_dmabuf(struct gpu *gpu, int fd)
{
	struct mapped mapped;
	void *start;

	assert_success(hsa_amd_interop_map_buffer(1, &gpu->agent, fd, 0, &mapped.size, &start,
						  &mapped.metadata_size, &mapped.metadata));
	mapped.start = start;
	return mapped;
}

static void skip_without_exports(void)
{
	if (in_profile("linux-6.1"))
		skip_because("Linux 6.1 exports no buffers.");
}

/* Gives the address of the same bytes in a new mapping, which nothing else keeps alive. */
static char *map_again(struct gpu *gpu, const void *bytes, size_t size, struct mapped *mapped)
{
	uint64_t offset;
	int fd;

	assert_success(hsa_amd_portable_export_dmabuf(bytes, size, &fd, &offset));
	assert_true(fcntl(fd, F_GETFD) & FD_CLOEXEC);
	*mapped = map_dmabuf(gpu, fd);
	assert_success(hsa_amd_portable_close_dmabuf(fd));
	assert_in_range(offset + size, size, mapped->size);
	return mapped->start + offset;
}

static void an_export_leads_to_the_bytes_asked_for(void **state)
{
	static const size_t sizes[] = { PAGE, PAGE, 3 * PAGE + 4, 3 * MIB };
	struct gpu *gpu = *state;
	struct mapped mapped;

	skip_without_exports();
	assert_true(system_has(HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED));
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		char *last = (char *)gpu_allocate(gpu, gpu->vram, sizes[i]) + sizes[i] - BYTES;

		put_pattern(last, BYTES, i + 1);
		step_in_place(gpu, map_again(gpu, last, BYTES, &mapped));
		assert_int_equal(info_of(mapped.start).type, HSA_EXT_POINTER_TYPE_GRAPHICS);
		/* After an unmap, ROCr 6.3 may crash in a later export. */
		if (!on_rocr())
			assert_success(hsa_amd_interop_unmap_buffer(mapped.start));
		assert_stepped_pattern(last, i + 1);
	}
}

static void two_mappings_of_one_dmabuf_end_separately(void **state)
{
	struct gpu *gpu = *state;
	struct mapped first, second;

	skip_without_exports();

	void *buffer = gpu_allocate(gpu, gpu->vram, 2 * MIB);

	put_pattern(map_again(gpu, buffer, BYTES, &first), BYTES, 5);

	const char *same = map_again(gpu, buffer, BYTES, &second);

	assert_success(hsa_amd_interop_unmap_buffer(first.start));
	assert_kernel_sees(gpu, same, 5);
	assert_success(hsa_amd_interop_unmap_buffer(second.start));
	assert_kernel_sees(gpu, buffer, 5);
}

static void exported_memory_serves_no_later_allocation(void **state)
{
	static const size_t sizes[] = { PAGE, 4 * MIB };
	struct gpu *gpu = *state;
	struct mapped mapped;

	skip_without_exports();
	skip_on_rocr("ROCr hands an exported piece of a block out again.");
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		const struct resource *mark = gpu->resources;

		gpu_allocate(gpu, gpu->vram, sizes[i]); /* which keeps a block in use */

		void *buffer = gpu_allocate(gpu, gpu->vram, sizes[i]);
		const char *kept = map_again(gpu, buffer, BYTES, &mapped);

		put_pattern(buffer, BYTES, 6);
		gpu_release(gpu, (uintptr_t)buffer);
		for (size_t later = 0; later < 8; later++)
			put_pattern(gpu_allocate(gpu, gpu->vram, sizes[i]), BYTES, 7);
		gpu_release_since(gpu, mark);
		assert_kernel_sees(gpu, kept, 6);
		assert_success(hsa_amd_interop_unmap_buffer(mapped.start));
	}
}

static void exports_that_are_closed_and_freed_cost_no_vram(void **state)
{
	struct gpu *gpu = *state;
	size_t before = free_vram(gpu);
	uint64_t offset;
	int fd;

	skip_without_exports();
	for (size_t i = 0; i < 128; i++) {
		void *buffer = gpu_allocate(gpu, gpu->vram, 256 * KIB);

		assert_success(hsa_amd_portable_export_dmabuf(buffer, 1, &fd, &offset));
		gpu_release(gpu, (uintptr_t)buffer);
		assert_success(hsa_amd_portable_close_dmabuf(fd));
	}
	assert_true(free_vram(gpu) + 8 * MIB > before);
}

static void an_export_for_pcie_needs_a_large_bar(void **state)
{
	struct gpu *gpu = *state;
	uint64_t offset;
	int fd;

	skip_without_exports();
	skip_on_rocr("ROCr 6.3 lacks the call.");

	hsa_status_t status =
		hsa_amd_portable_export_dmabuf_v2(gpu_allocate(gpu, gpu->vram, PAGE), PAGE, &fd,
						  &offset, HSA_AMD_DMABUF_MAPPING_TYPE_PCIE);

	if (pool_access(gpu->cpu, gpu->vram) == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED) {
		assert_error(status, NOT_SUPPORTED);
		assert_explained("Resizable BAR");
	} else {
		assert_success(status);
		assert_success(hsa_amd_portable_close_dmabuf(fd));
	}
}

static int open_render_node(const struct gpu *gpu)
{
	unsigned long minor = 0;
	char text[128];
	uint32_t node;

	assert_success(hsa_agent_get_info(
		gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_DRIVER_NODE_ID, &node));
	snprintf(text, sizeof(text), "/sys/class/kfd/kfd/topology/nodes/%u/properties", node);

	FILE *properties = fopen(text, "r");

	if (!properties)
		fail_test("cannot open %s", text);
	while (!minor && fgets(text, sizeof(text), properties))
		if (strstr(text, "drm_render_minor "))
			minor = strtoul(strchr(text, ' '), NULL, 10);
	fclose(properties);
	snprintf(text, sizeof(text), "/dev/dri/renderD%lu", minor);
	return open(text, O_RDWR | O_CLOEXEC);
}

/* As Mesa makes one. */
static int make_graphics_buffer(const struct gpu *gpu, uint32_t domain, size_t size,
				const char *notes)
{
	union drm_amdgpu_gem_create buffer = { .in = { size, PAGE, domain, 0 } };
	int node = open_render_node(gpu);

	assert_int_equal(ioctl(node, DRM_IOCTL_AMDGPU_GEM_CREATE, &buffer), 0);

	struct drm_amdgpu_gem_metadata metadata = { buffer.out.handle,
						    AMDGPU_GEM_METADATA_OP_SET_METADATA,
						    { .data_size_bytes = strlen(notes) + 1 } };
	struct drm_prime_handle prime = { buffer.out.handle, DRM_CLOEXEC | DRM_RDWR, -1 };

	memcpy(metadata.data.data, notes, metadata.data.data_size_bytes);
	assert_int_equal(ioctl(node, DRM_IOCTL_AMDGPU_GEM_METADATA, &metadata), 0);
	assert_int_equal(ioctl(node, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime), 0);
	assert_int_equal(close(node), 0);
	return prime.fd;
}

static void a_graphics_buffer_maps_with_its_metadata(void **state)
{
	static const uint32_t domains[] = { AMDGPU_GEM_DOMAIN_VRAM, AMDGPU_GEM_DOMAIN_GTT };
	static const char notes[] = "how it is tiled";
	struct gpu *gpu = *state;
	uint32_t *words = noise_words(gpu, WORDS);

	for (size_t i = 0; i < COUNT_OF(domains); i++) {
		int fd = make_graphics_buffer(gpu, domains[i], 16 * PAGE, notes);
		struct mapped mapped = map_dmabuf(gpu, fd);
		struct place place = { mapped.start + mapped.size - BYTES, gpu->agent };

		assert_int_equal(close(fd), 0);
		assert_int_equal(mapped.size, 16 * PAGE);
		assert_int_equal(mapped.metadata_size, sizeof(notes));
		assert_string_equal(mapped.metadata, notes);
		wait_for(
			start_copy(gpu, place, (struct place){ words, gpu->cpu }, BYTES, NO_SIGNAL),
			0);
		assert_kernel_reads(gpu, place.bytes, words, WORDS);
		assert_success(hsa_amd_interop_unmap_buffer(mapped.start));
	}
}

static void bad_exports_are_refused(void **state)
{
	struct gpu *gpu = *state;
	const char *vram = gpu_allocate(gpu, gpu->vram, 2 * MIB);
	uint64_t offset;
	int fd;

	assert_error(hsa_amd_portable_export_dmabuf(vram, 0, &fd, &offset), INVALID_ARGUMENT);
	assert_error(hsa_amd_portable_export_dmabuf(vram, 1, NULL, &offset), INVALID_ARGUMENT);
	assert_error(hsa_amd_portable_export_dmabuf(vram, 1, &fd, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_portable_export_dmabuf(vram + 1, 2 * MIB, &fd, &offset),
		     INVALID_ALLOCATION);
	assert_error(hsa_amd_portable_export_dmabuf(&fd, 1, &fd, &offset), INVALID_ALLOCATION);
	assert_error(hsa_amd_portable_export_dmabuf(gpu_host_buffer(gpu, PAGE), 1, &fd, &offset),
		     INVALID_AGENT);
	assert_error(hsa_amd_portable_close_dmabuf(-1), RESOURCE_FREE);
}

static void bad_imports_are_refused(void **state)
{
	struct gpu *gpu = *state;
	hsa_agent_t nobody = NO_AGENT;
	size_t size;
	void *start;

	skip_on_rocr("ROCr does not check these.");

	int fd = make_graphics_buffer(gpu, AMDGPU_GEM_DOMAIN_VRAM, PAGE, "");

	assert_error(hsa_amd_interop_map_buffer(1, &gpu->agent, STDERR_FILENO, 0, &size, &start,
						NULL, NULL),
		     INVALID_ARGUMENT);
	assert_explained("dmabuf");
	assert_error(hsa_amd_interop_map_buffer(1, &nobody, fd, 0, &size, &start, NULL, NULL),
		     INVALID_AGENT);
	assert_error(hsa_amd_interop_map_buffer(0, NULL, fd, 0, &size, &start, NULL, NULL),
		     INVALID_ARGUMENT);
	assert_success(hsa_amd_interop_map_buffer_with_size(1, &gpu->agent, fd, 0, 1, &size, &start,
							    NULL, NULL));
	assert_int_equal(size, PAGE);
	assert_error(hsa_amd_memory_pool_free(start), INVALID_ALLOCATION);
	assert_error(hsa_amd_ipc_memory_detach(start), INVALID_ARGUMENT);
	assert_success(hsa_amd_interop_unmap_buffer(start));
	assert_error(hsa_amd_interop_unmap_buffer(start), INVALID_ALLOCATION);
	assert_error(hsa_amd_interop_unmap_buffer(gpu_allocate(gpu, gpu->vram, PAGE)),
		     INVALID_ALLOCATION);
	assert_int_equal(close(fd), 0);
}

int test_dmabuf(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_export_leads_to_the_bytes_asked_for),
		cmocka_unit_test(exported_memory_serves_no_later_allocation),
		cmocka_unit_test(exports_that_are_closed_and_freed_cost_no_vram),
		cmocka_unit_test(an_export_for_pcie_needs_a_large_bar),
		cmocka_unit_test(bad_exports_are_refused),
		cmocka_unit_test(two_mappings_of_one_dmabuf_end_separately),
		cmocka_unit_test(a_graphics_buffer_maps_with_its_metadata),
		cmocka_unit_test(bad_imports_are_refused),
	};

	return cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
