/* Asks libdrm_amdgpu about a GPU. Nothing else in hsalite calls libdrm. */
#include "kfd/product.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "kfd/device.h"

static int query(amdgpu_device_handle device, struct kfd_product *product)
{
	const char *name = amdgpu_get_marketing_name(device);
	struct amdgpu_gpu_info info;
	int error = amdgpu_query_gpu_info(device, &info);

	if (error)
		return error;
	snprintf(product->name, sizeof(product->name), "%s", name ? name : "");
	product->clock_hz = info.gpu_counter_freq * UINT64_C(1000);
	product->family_id = info.family_id;
	product->is_integrated = info.ids_flags & AMDGPU_IDS_FLAGS_FUSION;
	return 0;
}

/*
 * libdrm gets a file of its own. It shares one file per GPU among all its users, and each open
 * file is an address space, so lending it ours could put a graphics driver's buffers among ours.
 */
int kfd_read_gpu_product(const struct kfd_node *node, struct kfd_product *product)
{
	amdgpu_device_handle device;
	uint32_t major, minor;
	int fd = kfd_open_render_node(node);

	if (fd < 0)
		return fd;

	int error = amdgpu_device_initialize(fd, &major, &minor, &device);

	if (!error) {
		error = query(device, product);
		amdgpu_device_deinitialize(device);
	}
	close(fd);
	if (error)
		return kfd_fail(-error, "libdrm cannot query /dev/dri/renderD%u (%s)",
				node->render_minor, strerror(-error));
	return 0;
}
