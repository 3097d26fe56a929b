/* The ioctls of a render node, as far as libdrm_amdgpu needs them to open and describe a GPU. */
#include "driver/files.h"
#include "driver/memory.h"

#include <amdgpu_drm.h>
#include <string.h>

#define MIB (1ULL << 20)

static int copy_name(char *to, __kernel_size_t *capacity, const char *name)
{
	size_t length = strlen(name), fitting = length < *capacity ? length : *capacity;

	*capacity = length;
	return to ? copy_to_user((uintptr_t)to, name, fitting) : 0;
}

static int get_drm_version(struct drm_version *version)
{
	version->version_major = 3;
	version->version_minor = is_linux_6_1() ? 49 : is_linux_7_3() ? 64 : 61;
	version->version_patchlevel = 0;
	if (copy_name(version->name, &version->name_len, "amdgpu") ||
	    copy_name(version->date, &version->date_len, "20150101") ||
	    copy_name(version->desc, &version->desc_len, "AMD GPU"))
		return -EFAULT;
	return 0;
}

static struct drm_amdgpu_info_device describe(const struct gpu *gpu)
{
	/* By the major version (Linux, uapi amdgpu_drm.h). Older headers lack the last name. */
	static const uint32_t families[] = {
		[8] = AMDGPU_FAMILY_VI, AMDGPU_FAMILY_AI, AMDGPU_FAMILY_NV, 145
	};
	const struct target *target = target_like(gpu->version);

	return (struct drm_amdgpu_info_device){
		.device_id = gpu->device_id,
		.pci_rev = gpu->revision,
		.family = families[target->version / 10000],
		.num_shader_engines = gpu->engines / gpu->xccs,
		.num_shader_arrays_per_engine = target->family->arrays_per_engine,
		.gpu_counter_freq = target->clock_khz,
		.max_engine_clock = gpu->engine_mhz * 1000ULL,
		.max_memory_clock = gpu->memory_mhz * 1000ULL,
		.cu_active_number = gpu->compute_units,
		.virtual_address_offset = FIRST_GPU_ADDRESS,
		.virtual_address_max = GPU_ADDRESS_END,
		.virtual_address_alignment = host_page(),
		.pte_fragment_size = 2 * MIB,
		.gart_page_size = host_page(),
		.vram_bit_width = gpu->memory_bits,
		.high_va_offset = -GPU_ADDRESS_END,
		.high_va_max = -(2 * MIB),
		.wave_front_size = target->family->wave_size,
	};
}

static int get_info(const struct gpu *gpu, const struct drm_amdgpu_info *request)
{
	union {
		uint32_t registers[128];
		struct drm_amdgpu_info_device device;
		struct drm_amdgpu_info_vram_gtt sizes;
	} answer = { 0 };
	size_t size = sizeof(uint32_t);

	switch (request->query) {
	case AMDGPU_INFO_ACCEL_WORKING:
		answer.registers[0] = 1;
		break;
	case AMDGPU_INFO_READ_MMR_REG: /* asked for the tiling of images, which is not modelled */
		size = sizeof(answer.registers);
		break;
	case AMDGPU_INFO_DEV_INFO:
		answer.device = describe(gpu);
		size = sizeof(answer.device);
		break;
	case AMDGPU_INFO_VRAM_GTT:
		answer.sizes.vram_size = gpu->vram_bytes;
		answer.sizes.vram_cpu_accessible_size =
			gpu->large_bar ? gpu->vram_bytes : 256 * MIB;
		answer.sizes.gtt_size = run_machine()->system_bytes / 2;
		size = sizeof(answer.sizes);
		break;
	default:
		return refuse(EINVAL, NO_RULE, "AMDGPU_INFO 0x%x is not modelled", request->query);
	}
	return copy_to_user(request->return_pointer, &answer,
			    size < request->return_size ? size : request->return_size);
}

int render_ioctl(const struct file *file, unsigned long request, void *argument)
{
	bool is_version = _IOC_NR(request) == _IOC_NR(DRM_IOCTL_VERSION);
	struct drm_amdgpu_info info = { 0 };
	size_t size = _IOC_SIZE(request);

	LOG("ioctl 0x%lx of renderD%u", _IOC_NR(request), file->gpu->render_minor);
	if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
		return -ENOTTY;
	if (is_version)
		return host_allows((uintptr_t)argument, sizeof(struct drm_version), true)
			       ? get_drm_version(argument)
			       : -EFAULT;
	if (_IOC_NR(request) != _IOC_NR(DRM_IOCTL_AMDGPU_INFO))
		return refuse(EINVAL, NO_RULE, "that DRM ioctl is not modelled");
	if (copy_from_user(&info, (uintptr_t)argument, size < sizeof(info) ? size : sizeof(info)))
		return -EFAULT;
	return get_info(file->gpu, &info);
}
