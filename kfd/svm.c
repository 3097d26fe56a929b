/* Sets and reads the attributes of SVM ranges. */
#include "kfd/svm.h"

#define WHOLE_RANGE 0xff /* as a granularity; the driver lowers it to its largest */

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

struct kfd_svm_attribute *kfd_svm_add(struct kfd_svm_request *request,
				      enum kfd_svm_attribute_type type, uint32_t value)
{
	request->attributes[request->args.nattr] = (struct kfd_svm_attribute){ type, value };
	return &request->attributes[request->args.nattr++];
}

int kfd_svm_submit(struct kfd_svm_request *request)
{
	return kfd_ioctl(kfd_descriptor(), KFD_SVM(request->args.nattr), "SVM", request);
}

int kfd_svm_share(const void *pages, size_t size, kfd_device_set devices, uint32_t flags)
{
	struct kfd_svm_request request = { .args = { (uintptr_t)pages, size, KFD_SVM_SET, 0 } };

	if (flags & KFD_ALLOC_COHERENT)
		kfd_svm_add(
			&request, KFD_SVM_SET_FLAGS,
			KFD_SVM_FLAG_COHERENT |
				(flags & KFD_ALLOC_EXT_COHERENT ? KFD_SVM_FLAG_EXT_COHERENT : 0));
	else
		kfd_svm_add(&request, KFD_SVM_CLR_FLAGS,
			    KFD_SVM_FLAG_COHERENT | KFD_SVM_FLAG_EXT_COHERENT);
	for (; devices; devices &= devices - 1)
		kfd_svm_add(&request, KFD_SVM_ACCESS_IN_PLACE,
			    kfd_first_device(devices)->node->gpu_id);
	return kfd_svm_submit(&request);
}

/* The host is the preferred place, so that pages which a debugger has read need not move back. */
int kfd_svm_settle_on(const void *pages, size_t size, const struct kfd_device *device)
{
	struct kfd_svm_request request = { .args = { (uintptr_t)pages, size, KFD_SVM_SET, 0 } };

	kfd_svm_add(&request, KFD_SVM_PREFETCH_LOC, device->node->gpu_id);
	kfd_svm_add(&request, KFD_SVM_PREFERRED_LOC, 0);
	kfd_svm_add(&request, KFD_SVM_SET_FLAGS,
		    KFD_SVM_FLAG_GPU_EXEC | KFD_SVM_FLAG_GPU_ALWAYS_MAPPED);
	kfd_svm_add(&request, KFD_SVM_ACCESS, device->node->gpu_id);
	kfd_svm_add(&request, KFD_SVM_GRANULARITY, WHOLE_RANGE);
	return kfd_svm_submit(&request);
}
