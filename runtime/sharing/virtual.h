/*
 * Virtual memory. The three steps of an allocation are the program's to take: it makes reservations
 * and backings, and a view maps some of a backing into a reservation, with rights for each agent.
 *
 * Views are in the table of allocations. virtual_lock guards all three kinds, and is held for every
 * function here; what an allocation shows to others changes under memory_lock as well.
 */
#ifndef HSALITE_RUNTIME_SHARING_VIRTUAL_H
#define HSALITE_RUNTIME_SHARING_VIRTUAL_H

#include <sys/queue.h>

#include "runtime/memory/allocation.h"

struct reservation {
	struct range range;  /* of the size asked for */
	bool is_host_memory; /* for SVM: it can be read and written as it is */
	LIST_HEAD(, view) views;
};

struct backing {
	struct range handle;
	size_t size;
	const struct pool *pool;
	bool has_hidden_owner;
	hsa_amd_memory_type_t type;
	uint64_t driver_handle; /* 0 for an import */
	int dmabuf;		/* only an import keeps one, since a program may have thousands */
	size_t references;	/* the program's */
	size_t views;
};

struct view {
	struct allocation allocation; /* first, so that one which is found is its view */
	LIST_ENTRY(view) siblings;
	struct backing *backing;
	size_t offset;
	hsa_access_permission_t cpu_rights;
	struct grant {
		hsa_access_permission_t rights;
		struct gem_handle *handle; /* NULL without rights */
	} grants[];			   /* by the GPU's index */
};

extern struct lock virtual_lock;

/* These return NULL if there is none. The reservation holds all the bytes. */
struct reservation *reservation_holding(const void *address, size_t size);
struct backing *backing_from_handle(hsa_amd_vmem_alloc_handle_t handle);
struct view *view_at(const void *address);

/* Returns a new descriptor, or a negative errno with kfd_error(). */
int backing_open(const struct backing *backing);
void backing_destroy_if_unused(struct backing *backing);

/* Fails with kfd_error(), and may then leave the agent with no rights. */
int view_set_rights(struct view *view, const struct agent *agent, hsa_access_permission_t rights);

/* Checks that views cover these bytes with no gap, and that one begins with them. */
hsa_status_t views_check_run(const char *action, const char *start, size_t size,
			     bool must_end_with_one);

/* Stays, with kfd_error(), if a GPU will not let go of it. */
int view_destroy(struct view *view);

/*
 * For hsa_shut_down, which must not fail and destroys every view. A buffer's mappings on a GPU all
 * end when its last view lets go of it.
 */
void view_drop_grants(struct view *view);
void view_forget(struct view *view);

void backings_destroy_all(void);

static inline char *view_end(const struct view *view)
{
	return (char *)view->allocation.range.start + view->allocation.range.size;
}

#endif
