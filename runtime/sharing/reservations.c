/* Reserves addresses for virtual memory. The driver hears nothing of them. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "kfd/host_limits.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/sharing/virtual.h"

/* GPUs share the lower half of a 48-bit address space with the host. */
#define END_OF_ADDRESSES ((uintptr_t)1 << 47)

struct lock virtual_lock = LOCK_INIT(LOCK_VIRTUAL);
static struct registry reservations = REGISTRY_INIT;

struct reservation *reservation_holding(const void *address, size_t size)
{
	struct reservation *found = registry_find(&reservations, (uintptr_t)address);

	return found && size <= found->range.start + found->range.size - (uintptr_t)address ? found
											    : NULL;
}

/* There is no guard page, since a program grows a reservation by asking for the addresses after it.
 */
static char *take_addresses(size_t size, uintptr_t hint, size_t alignment, int protection)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
	size_t slack = alignment - kfd_page_size();
	char *start =
		hint ? mmap((void *)hint, size, protection, flags | MAP_FIXED_NOREPLACE, -1, 0)
		     : MAP_FAILED;

	if (start != MAP_FAILED)
		return start;
	start = mmap(NULL, size + slack, protection, flags, -1, 0);
	if (start == MAP_FAILED)
		return NULL;

	size_t before = -(uintptr_t)start % alignment;

	if (before)
		munmap(start, before);
	if (before < slack)
		munmap(start + before + size, slack - before);
	return start + before;
}

static hsa_status_t reserve(const char *caller, void **va, size_t size, uintptr_t hint,
			    size_t alignment, uint64_t flags)
{
	REQUIRE_INIT_FOR(caller);
	REQUIRE_FOR(caller, va, "va", NOT_NULL);
	REQUIRE_FOR(caller, size > 0, "size", NOT_ZERO);

	bool is_host_memory = flags & HSA_AMD_VMEM_ADDRESS_NO_REGISTER;
	size_t whole_size = round_up(min(size, END_OF_ADDRESSES), kfd_page_size());

	alignment = max(min(alignment, END_OF_ADDRESSES), kfd_page_size());
	/* The driver keeps the lowest addresses to itself, though root can mmap them. */
	if (hint % alignment || hint < KFD_LARGE_PAGE_SIZE || hint > END_OF_ADDRESSES - whole_size)
		hint = 0;
	if (size >= KFD_LARGE_PAGE_SIZE)
		alignment = max(alignment, KFD_LARGE_PAGE_SIZE);

	char *start = take_addresses(whole_size, hint, alignment,
				     is_host_memory ? PROT_READ | PROT_WRITE : PROT_NONE);

	if (!start)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "cannot reserve %zu bytes of addresses: %s\n%s", size, strerror(errno),
			    remedy_for_memory(size, "Free some reservations, or ask for less"));
	if (is_host_memory && size >= KFD_LARGE_PAGE_SIZE)
		madvise(start, whole_size, MADV_HUGEPAGE);

	struct reservation *reservation = calloc(1, sizeof(*reservation));

	if (reservation)
		reservation->is_host_memory = is_host_memory;
	if (!reservation || !registry_add(&reservations, &reservation->range, start, size)) {
		munmap(start, whole_size);
		free(reservation);
		return fail_for_memory("reserve addresses");
	}
	log_step("reserved %zu bytes of addresses, at %p", size, (void *)start);
	*va = start;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_address_reserve(void **va, size_t size, uint64_t address, uint64_t flags)
{
	return reserve(__func__, va, size, address, 0, flags);
}

hsa_status_t hsa_amd_vmem_address_reserve_align(void **va, size_t size, uint64_t address,
						uint64_t alignment, uint64_t flags)
{
	REQUIRE_INIT();
	REQUIRE(alignment == 0 || is_power_of_two(alignment), "alignment",
		"be 0 or a power of two");
	return reserve(__func__, va, size, address, alignment, flags);
}

static void reservation_destroy(struct reservation *reservation)
{
	struct range range = reservation->range;

	registry_remove(&reservations, &reservation->range);
	munmap((void *)range.start, range.size);
	free(reservation);
}

static hsa_status_t free_reservation(void *start, size_t size)
{
	struct reservation *reservation = reservation_holding(start, 1);

	if (!reservation || reservation->range.start != (uintptr_t)start)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
			    "cannot free the addresses at %p: no reservation starts there", start);
	if (reservation->range.size != size)
		return fail(
			HSA_STATUS_ERROR_INVALID_ARGUMENT,
			"cannot free %zu bytes of addresses at %p: the reservation has %zu\nFree it whole",
			size, start, reservation->range.size);
	if (!LIST_EMPTY(&reservation->views))
		return fail(
			HSA_STATUS_ERROR_RESOURCE_FREE,
			"cannot free the addresses at %p: memory is mapped at %p\nUnmap it first",
			start, (void *)LIST_FIRST(&reservation->views)->allocation.range.start);
	log_step("freeing the addresses at %p", start);
	reservation_destroy(reservation);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_address_free(void *va, size_t size)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(va);
	REQUIRE(size > 0, "size", NOT_ZERO);
	lock_acquire(&virtual_lock);
	hsa_status_t status = free_reservation(va, size);

	lock_release(&virtual_lock);
	return status;
}

static void describe_reservation(const void *address, hsa_amd_pointer_info_t *info)
{
	lock_acquire(&virtual_lock);
	const struct reservation *reservation = reservation_holding(address, 1);

	if (reservation)
		*info = (hsa_amd_pointer_info_t){
			.type = HSA_EXT_POINTER_TYPE_RESERVED_ADDR,
			.hostBaseAddress = (void *)reservation->range.start,
			.sizeInBytes = reservation->range.size,
			.registered = !reservation->is_host_memory,
		};
	lock_release(&virtual_lock);
}

static void destroy_virtual_memory(void)
{
	lock_acquire(&virtual_lock);
	for (struct reservation *reservation; (reservation = registry_any(&reservations));) {
		for (struct view *view = LIST_FIRST(&reservation->views), *next; view;
		     view = next) {
			next = LIST_NEXT(view, siblings);
			if (view_destroy(view)) {
				view_drop_grants(view);
				view_forget(view);
			}
		}
		reservation_destroy(reservation);
	}
	backings_destroy_all();
	lock_release(&virtual_lock);
}

SUBSCRIBE(.pointer_unknown = describe_reservation, .memory_stopping = destroy_virtual_memory)
