/*
 * Shared virtual memory: the driver mirrors host pages to GPUs at the host's own address, with the
 * rights of the host's mapping. A range has no handle, and ends only when its pages are unmapped.
 *
 * The caller serialises kfd_choose_svm(); any thread may call the rest. Ranges are whole pages.
 */
#ifndef HSALITE_KFD_SVM_H
#define HSALITE_KFD_SVM_H

#include "kfd/device.h"

/* After every GPU is acquired. SVM is on if it is wanted and they all have it. */
void kfd_choose_svm(bool is_wanted);
bool kfd_has_svm(void);

/* Enough for each device's access, and each other type once. */
#define KFD_SVM_MAX_ATTRIBUTES (KFD_MAX_DEVICES + 5)

struct kfd_svm_request {
	struct kfd_svm_args args;
	struct kfd_svm_attribute attributes[KFD_SVM_MAX_ATTRIBUTES];
};

/* Gives the attribute, in which KFD_SVM_GET leaves its answer. */
struct kfd_svm_attribute *kfd_svm_add(struct kfd_svm_request *request,
				      enum kfd_svm_attribute_type type, uint32_t value);
int kfd_svm_submit(struct kfd_svm_request *request);

/*
 * Adds to the devices that can reach the pages, which stay on the host. They get the coherence of a
 * buffer with these KFD_ALLOC_ flags.
 */
int kfd_svm_share(const void *pages, size_t size, kfd_device_set devices, uint32_t flags);

/*
 * Moves the pages into a GPU's VRAM, and keeps them mapped there, as a queue's save area must be.
 */
int kfd_svm_settle_on(const void *pages, size_t size, const struct kfd_device *device);

#endif
