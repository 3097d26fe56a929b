/* SVM's attributes, and faults that XNACK retries. */
#include "client/sharing.h"

#include <elf.h>

#define ATTRIBUTE(name) KFD_IOCTL_SVM_ATTR_##name
#define XNACK_OFF_FLAG 0x200 /* in e_flags, under the mask 0x300 (LLVM's AMDGPUUsage) */

static void set_xnack(bool on)
{
	CALL(SET_XNACK_MODE, &(struct kfd_ioctl_set_xnack_mode_args){ on });
}

static char *new_pages(size_t size, int protection)
{
	char *pages = reserve(size);

	require(mprotect(pages, size, protection) ? errno : 0, "mprotect");
	return pages;
}

static struct kfd_ioctl_svm_attribute svm_get(const void *address, size_t size, uint32_t type,
					      uint32_t value)
{
	uint64_t args[4] = { (uintptr_t)address, size, KFD_IOCTL_SVM_OP_GET_ATTR | 1ULL << 32,
			     type | (uint64_t)value << 32 };

	require(try_call(_IOWR('K', 0x20, args), args), "SVM");
	return (struct kfd_ioctl_svm_attribute){ (uint32_t)args[3], args[3] >> 32 };
}

static uint32_t access_to(const void *address, size_t size)
{
	return svm_get(address, size, ATTRIBUTE(ACCESS), GPU0->id).type;
}

static void lock_as_user_memory(void *page)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args args = { .va_addr = (uintptr_t)reserve(PAGE),
							   .size = PAGE,
							   .mmap_offset = (uintptr_t)page,
							   .gpu_id = GPU0->id,
							   .flags = USERPTR };

	CALL(ALLOC_MEMORY_OF_GPU, &args);
}

SCENARIO(read_only_pages_as_user_memory)
{
	char *page = new_pages(PAGE, PROT_READ);

	if (wrong)
		lock_as_user_memory(page);
	else
		svm_set(page, PAGE, ATTRIBUTE(ACCESS_IN_PLACE), GPU0->id);
}

SCENARIO(svm_range_as_user_memory)
{
	char *page = new_pages(PAGE, PROT_READ | PROT_WRITE);

	svm_set(page, PAGE, ATTRIBUTE(ACCESS_IN_PLACE), GPU0->id);
	svm_set(page, PAGE, ATTRIBUTE(NO_ACCESS), GPU0->id);
	/* Only the end of the mapping ends the range. */
	if (!wrong)
		page = mmap(page, PAGE, PROT_READ | PROT_WRITE,
			    MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	lock_as_user_memory(page);
}

SCENARIO(retry_without_xnack)
{
	uint32_t *on_the_heap = calloc(1, sizeof(*on_the_heap)), on_the_stack = 0;
	struct queue queue, sdma;

	set_xnack(!wrong);
	queue = new_queue(GPU0);
	store_into(&queue, on_the_heap, 7);
	sdma = new_sdma_queue(GPU0);
	SDMA_WRITE(&sdma, SDMA_COPY(&on_the_stack, on_the_heap, sizeof(on_the_stack)));
	sdma_finish(&sdma);
	expect(on_the_stack, 7, "the copy");
	free(on_the_heap);
}

SCENARIO(retry_in_code_for_xnack_off)
{
	char *page = new_pages(PAGE, PROT_READ | PROT_WRITE);
	struct queue queue;
	Elf64_Ehdr *header;

	set_xnack(true);
	queue = new_queue(GPU0);
	header = queue.code.buffer.at;
	header->e_flags = (header->e_flags & ~0x300U) | XNACK_OFF_FLAG;
	svm_set(page, PAGE, wrong ? ATTRIBUTE(ACCESS) : ATTRIBUTE(ACCESS_IN_PLACE), GPU0->id);
	store_into(&queue, page, 7);
}

static void store_with_xnack(void *(*target)(void))
{
	struct queue queue;

	set_xnack(true);
	queue = new_queue(GPU0);
	store_into(&queue, target(), 7);
}

static void *page_to_read(void)
{
	return new_pages(PAGE, wrong ? PROT_READ : PROT_READ | PROT_WRITE);
}

SCENARIO(retry_of_a_store_to_a_read_only_page)
{
	store_with_xnack(page_to_read);
}

static void *page_without_access(void)
{
	char *page = new_pages(PAGE, PROT_READ | PROT_WRITE);

	svm_set(page, PAGE, wrong ? ATTRIBUTE(NO_ACCESS) : ATTRIBUTE(ACCESS), GPU0->id);
	return page;
}

SCENARIO(retry_after_access_was_taken_away)
{
	store_with_xnack(page_without_access);
}

static void *page_of_a_buffer(void)
{
	struct buffer buffer = allocate_at(GPU0, reserve(2 * PAGE), 2 * PAGE, FINE);

	buffer.size = PAGE;
	map_for_cpu(buffer, GPU0->render);
	if (!wrong)
		map_on(buffer, GPU0);
	return buffer.at;
}

SCENARIO(retry_on_a_buffer_that_is_not_mapped)
{
	store_with_xnack(page_of_a_buffer);
}

SCENARIO(retry_takes_one_block)
{
	char *pages = new_pages(6 * MIB, PROT_READ | PROT_WRITE);
	char *block = pages + 2 * MIB - (uintptr_t)pages % (2 * MIB);
	struct kfd_ioctl_alloc_memory_of_gpu_args args = {
		.va_addr = (uintptr_t)block, .size = PAGE, .gpu_id = GPU0->id, .flags = GTT
	};
	struct queue queue;

	set_xnack(true);
	queue = new_queue(GPU0);
	store_into(&queue, block + MIB, 7);
	expect(try_call(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &args), EADDRINUSE,
	       "the errno in the block");
	lock_as_user_memory(block - PAGE);
	lock_as_user_memory(block + 2 * MIB);
}

SCENARIO(query_over_several_ranges)
{
	char *pages = new_pages(3 * PAGE, PROT_READ | PROT_WRITE);

	expect(access_to(pages, 3 * PAGE), ATTRIBUTE(NO_ACCESS), "the default without XNACK");
	svm_set(pages, PAGE, ATTRIBUTE(ACCESS), GPU0->id);
	svm_set(pages, PAGE, ATTRIBUTE(PREFETCH_LOC), GPU0->id);
	expect(access_to(pages, 3 * PAGE), ATTRIBUTE(ACCESS), "the access of a range and a gap");
	expect(svm_get(pages, 3 * PAGE, ATTRIBUTE(PREFETCH_LOC), 0).value, GPU0->id,
	       "the location of a range and a gap");
	svm_set(pages + PAGE, PAGE, ATTRIBUTE(ACCESS_IN_PLACE), GPU0->id);
	expect(access_to(pages, 2 * PAGE), ATTRIBUTE(NO_ACCESS), "the access of two kinds");
	expect(svm_get(pages, 2 * PAGE, ATTRIBUTE(PREFETCH_LOC), 0).value,
	       KFD_IOCTL_SVM_LOCATION_UNDEFINED, "the location of two ranges");
	set_xnack(true);
	expect(access_to(pages + 2 * PAGE, PAGE), ATTRIBUTE(ACCESS), "the default with XNACK");
}

SCENARIO(ranges_count_as_resident_without_xnack)
{
	const size_t size = node_property(0, "mem_banks/0/properties", "size_in_bytes") + PAGE;
	char *pages = reserve(size);

	expect(try_svm_set(pages, size, ATTRIBUTE(ACCESS), GPU0->id), ENOMEM, "the errno");
	set_xnack(true);
	svm_set(pages, size, ATTRIBUTE(ACCESS), GPU0->id);
	expect(try_call(AMDKFD_IOC_SET_XNACK_MODE, &(struct kfd_ioctl_set_xnack_mode_args){ 0 }),
	       ENOMEM, "the errno of turning XNACK off");
	munmap(pages, size);
	set_xnack(false);
}
