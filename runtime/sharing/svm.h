/* What the SVM calls share. Any thread may call anything. */
#ifndef HSALITE_RUNTIME_SHARING_SVM_H
#define HSALITE_RUNTIME_SHARING_SVM_H

#include "kfd/svm.h"
#include "runtime/agent/agent.h"
#include "runtime/base/registry.h"

/* Checks a call's range, and begins a request for the pages that hold it. */
hsa_status_t svm_begin(const char *caller, const void *ptr, size_t size,
		       enum kfd_svm_operation operation, struct kfd_svm_request *request);
hsa_status_t svm_submit(struct kfd_svm_request *request);

/* The driver's name for where an agent's memory is. It takes NULL too. */
static inline uint32_t svm_location_of(const struct agent *agent)
{
	return agent ? agent->node->gpu_id : KFD_SVM_NO_LOCATION;
}

/* Where the prefetches that are still waiting will take some of the pages, or all of them. */
struct foresight {
	bool has_some, has_all;
	uint32_t location; /* none, if they differ */
};

struct foresight prefetches_foresee(struct range pages);

#endif
