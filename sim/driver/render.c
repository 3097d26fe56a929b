/*
 * The entry to a render node: describes the GPU to libdrm_amdgpu, and passes the calls on buffers
 * and sync objects to their handlers as Linux's drm_ioctl does.
 */
#include "driver/files.h"
#include "driver/gem.h"
#include "driver/memory.h"

#include <stdio.h>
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
	const struct target *target = target_like(gpu->version, gpu->device_id);

	return (struct drm_amdgpu_info_device){
		.device_id = gpu->device_id,
		.pci_rev = gpu->revision,
		.family = target->drm_family,
		.num_shader_engines = gpu->engines / gpu->xccs,
		.num_shader_arrays_per_engine = gpu->arrays_per_engine,
		.gpu_counter_freq = target->clock_khz,
		.max_engine_clock = gpu->engine_mhz * 1000ULL,
		.max_memory_clock = gpu->memory_mhz * 1000ULL,
		.cu_active_number = gpu->compute_units,
		.ids_flags = gpu->is_apu ? AMDGPU_IDS_FLAGS_FUSION : 0,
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
		answer.sizes.vram_size = gpu->own_bytes;
		answer.sizes.vram_cpu_accessible_size = visible_bytes_of(gpu);
		answer.sizes.gtt_size = gpu->gtt_bytes;
		size = sizeof(answer.sizes);
		break;
	default:
		return refuse(EINVAL, NO_RULE, "AMDGPU_INFO 0x%x is not modelled", request->query);
	}
	return copy_to_user(request->return_pointer, &answer,
			    size < request->return_size ? size : request->return_size);
}

static int get_capability(struct drm_get_cap *args)
{
	switch (args->capability) {
	case DRM_CAP_PRIME:
		args->value = DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT;
		return 0;
	case DRM_CAP_TIMESTAMP_MONOTONIC:
	case DRM_CAP_SYNCOBJ:
	case DRM_CAP_SYNCOBJ_TIMELINE:
		args->value = 1;
		return 0;
	default:
		return refuse(EINVAL, NO_RULE, "the capabilities of a display are not modelled");
	}
}

/* The calls that work on the open file's state: the name, less DRM_IOCTL_, and the handler. */
#define CALLS(X)                                        \
	X(GEM_CLOSE, gem_close)                         \
	X(PRIME_HANDLE_TO_FD, prime_handle_to_fd)       \
	X(PRIME_FD_TO_HANDLE, prime_fd_to_handle)       \
	X(AMDGPU_GEM_CREATE, gem_create)                \
	X(AMDGPU_GEM_MMAP, gem_mmap)                    \
	X(AMDGPU_GEM_METADATA, gem_metadata)            \
	X(AMDGPU_GEM_WAIT_IDLE, gem_wait_idle)          \
	X(AMDGPU_GEM_VA, gem_va)                        \
	X(AMDGPU_GEM_OP, gem_op)                        \
	X(SYNCOBJ_CREATE, syncobj_create)               \
	X(SYNCOBJ_DESTROY, syncobj_destroy)             \
	X(SYNCOBJ_WAIT, syncobj_wait)                   \
	X(SYNCOBJ_RESET, syncobj_reset)                 \
	X(SYNCOBJ_SIGNAL, syncobj_signal)               \
	X(SYNCOBJ_TIMELINE_WAIT, syncobj_timeline_wait) \
	X(SYNCOBJ_QUERY, syncobj_query)                 \
	X(SYNCOBJ_TIMELINE_SIGNAL, syncobj_timeline_signal)

#define ADAPTER(name, handler)                                       \
	static int call_##handler(struct client *client, void *args) \
	{                                                            \
		return handler(client, args);                        \
	}
CALLS(ADAPTER)

#define ROW(name, handler) \
	[_IOC_NR(DRM_IOCTL_##name)] = { #name, DRM_IOCTL_##name, call_##handler },

static const struct call {
	const char *name;
	unsigned long request;
	int (*handler)(struct client *client, void *args); /* NULL if it only describes */
} calls[1 << _IOC_NRBITS] = { [_IOC_NR(DRM_IOCTL_VERSION)] = { "VERSION", DRM_IOCTL_VERSION, NULL },
			      [_IOC_NR(DRM_IOCTL_GET_CAP)] = { "GET_CAP", DRM_IOCTL_GET_CAP, NULL },
			      [_IOC_NR(DRM_IOCTL_AMDGPU_INFO)] = { "AMDGPU_INFO",
								   DRM_IOCTL_AMDGPU_INFO, NULL },
			      CALLS(ROW) };

union arguments {
	struct drm_version version;
	struct drm_get_cap capability;
	struct drm_amdgpu_info info;
	struct gem_va_args va;
	struct drm_amdgpu_gem_metadata longest;
	uint32_t words[3];
};

static int run(const struct call *call, const struct file *file, union arguments *args)
{
	int result;

	if (call->request == DRM_IOCTL_VERSION)
		return get_drm_version(&args->version);
	if (call->request == DRM_IOCTL_GET_CAP)
		return get_capability(&args->capability);
	if (call->request == DRM_IOCTL_AMDGPU_INFO)
		return get_info(file->gpu, &args->info);
	driver_lock();
	result = process_open();
	if (!result)
		result = call->handler(client_of(file), args);
	driver_unlock();
	return result;
}

static void log_call(const struct call *call, const struct file *file, const union arguments *args,
		     int result)
{
	const struct gem_va_args *va = &args->va;
	char text[256] = "";

	if (call->handler == call_gem_va)
		snprintf(text, sizeof(text),
			 " handle=%u operation=%u flags=0x%x address=" HEX " offset=" HEX
			 " size=%" PRIu64 " syncobj=%u point=%" PRIu64,
			 va->handle, va->operation, va->flags, va->address, va->offset, va->size,
			 va->syncobj, va->point);
	else if (call->handler == call_prime_handle_to_fd ||
		 call->handler == call_prime_fd_to_handle)
		snprintf(text, sizeof(text), " handle=%u fd=%d", args->words[0],
			 (int)args->words[2]);
	else if (call->handler == call_gem_close)
		snprintf(text, sizeof(text), " handle=%u", args->words[0]);
	LOG("ioctl %s of renderD%u%s%s%s", call->name, file->gpu->render_minor, text,
	    result ? " fails: " : "", result ? strerror(-result) : "");
}

int render_ioctl(const struct file *file, unsigned long request, void *argument)
{
	const struct call *call = &calls[_IOC_NR(request)];
	size_t size = smaller(_IOC_SIZE(request), sizeof(union arguments));
	union arguments args;
	int result;

	if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
		return -ENOTTY;
	if (!call->name)
		return refuse(EINVAL, NO_RULE, "DRM ioctl 0x%lx is not modelled", _IOC_NR(request));
	/* A block of another size is cut or filled up with zeros, in both directions. */
	memset(&args, 0, sizeof(args));
	if ((request & call->request & IOC_IN) && copy_from_user(&args, (uintptr_t)argument, size))
		return -EFAULT;
	result = run(call, file, &args);
	if (run_machine()->log)
		log_call(call, file, &args, result);
	if ((request & call->request & IOC_OUT) && copy_to_user((uintptr_t)argument, &args, size))
		return -EFAULT;
	return result;
}
