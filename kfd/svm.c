/* Sets the attributes of SVM ranges. */
#include "kfd/svm.h"

#define MAX_ATTRIBUTES (KFD_MAX_DEVICES + 1)
#define WHOLE_RANGE 0xff /* as a granularity; the driver lowers it to its largest */

struct request {
	struct kfd_svm_args args;
	struct kfd_svm_attribute attributes[MAX_ATTRIBUTES];
};

static bool is_on;

void kfd_choose_svm(bool is_wanted)
{
	is_on = is_wanted && kfd_minor_version() >= KFD_MINOR_SVM_ALWAYS_MAPPED;
	for (kfd_device_set rest = kfd_all_devices(); rest; rest &= rest - 1) {
		const struct kfd_device *device = kfd_first_device(rest);

		if (device->processor && !(device->node->capability & KFD_HAS_SVM))
			is_on = false;
	}
}

bool kfd_has_svm(void)
{
	return is_on;
}

static void add_attribute(struct request *request, enum kfd_svm_attribute_type type, uint32_t value)
{
	request->attributes[request->args.nattr++] = (struct kfd_svm_attribute){ type, value };
}

static int set_attributes(struct request *request)
{
	return kfd_ioctl(KFD_SVM(request->args.nattr), "SVM", request);
}

int kfd_svm_share(const void *pages, size_t size, kfd_device_set devices, bool is_coherent)
{
	struct request request = { .args = { .start_addr = (uintptr_t)pages, .size = size } };

	add_attribute(&request, is_coherent ? KFD_SVM_SET_FLAGS : KFD_SVM_CLR_FLAGS,
		      KFD_SVM_FLAG_COHERENT);
	for (; devices; devices &= devices - 1)
		add_attribute(&request, KFD_SVM_ACCESS_IN_PLACE,
			      kfd_first_device(devices)->node->gpu_id);
	return set_attributes(&request);
}

/* The host is the preferred place, so that pages which a debugger has read need not move back. */
int kfd_svm_settle_on(const void *pages, size_t size, const struct kfd_device *device)
{
	struct request request = { .args = { .start_addr = (uintptr_t)pages, .size = size } };

	add_attribute(&request, KFD_SVM_PREFETCH_LOC, device->node->gpu_id);
	add_attribute(&request, KFD_SVM_PREFERRED_LOC, 0);
	add_attribute(&request, KFD_SVM_SET_FLAGS,
		      KFD_SVM_FLAG_GPU_EXEC | KFD_SVM_FLAG_GPU_ALWAYS_MAPPED);
	add_attribute(&request, KFD_SVM_ACCESS, device->node->gpu_id);
	add_attribute(&request, KFD_SVM_GRANULARITY, WHOLE_RANGE);
	return set_attributes(&request);
}
