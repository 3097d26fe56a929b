/* The program's own pages on a GPU: as an SVM range, or as user memory. */
#include "client/client.h"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define IN_PLACE KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE
#define WORDS (PAGE / sizeof(uint32_t))
#define EXT_COHERENT 0x80

static uint32_t *new_pages(size_t count, int flags)
{
	void *pages =
		mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);

	require(pages == MAP_FAILED ? errno : 0, "mmap");
	return pages;
}

static void protect(void *page, int protection)
{
	require(mprotect(page, PAGE, protection) ? errno : 0, "mprotect");
}

static void store_on(struct gpu *gpu, uint32_t *word)
{
	struct queue queue = new_queue(gpu);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", word, 7);

	run(&queue, &packet);
	expect(*word, 7, "the stored word");
}

static uint32_t load_on(struct gpu *gpu, const uint32_t *word)
{
	struct queue queue = new_sdma_queue(gpu);

	SDMA_WRITE(&queue, SDMA_COPY(queue.result, word, 4));
	sdma_finish(&queue);
	return *queue.result;
}

/* Returns the type that the driver answers with, or the negated errno. */
static int query(const void *address, size_t size, uint32_t type, const struct gpu *gpu)
{
	uint64_t args[4] = { (uintptr_t)address, size, KFD_IOCTL_SVM_OP_GET_ATTR | 1ULL << 32,
			     type | (uint64_t)gpu->id << 32 };
	int error = try_call(_IOWR('K', 0x20, args), args);

	return error ? -error : (int)(uint32_t)args[3];
}

static int try_user_memory(void *address, size_t size)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args args = { .va_addr = (uintptr_t)reserve(size),
							   .size = size,
							   .mmap_offset = (uintptr_t)address,
							   .gpu_id = GPU0->id,
							   .flags = USERPTR };

	return try_call(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &args);
}

SCENARIO(read_only_page_in_a_range)
{
	uint32_t *pages = new_pages(3, MAP_PRIVATE);

	pages[WORDS] = 5;
	protect(pages + WORDS, PROT_READ);
	svm_set(pages, 3 * PAGE, IN_PLACE, GPU0->id);
	expect(load_on(GPU0, pages + WORDS), 5, "the read-only word");
	store_on(GPU0, pages + (wrong ? 1 : 2) * WORDS);
}

SCENARIO(protection_changed_later)
{
	uint32_t *page = new_pages(1, MAP_PRIVATE);

	svm_set(page, PAGE, IN_PLACE, GPU0->id);
	protect(page, PROT_NONE);
	if (!wrong)
		protect(page, PROT_READ | PROT_WRITE);
	store_on(GPU0, page);
}

SCENARIO(overlapping_ranges)
{
	uint32_t *pages = new_pages(3, MAP_PRIVATE);

	svm_set(pages, 2 * PAGE, IN_PLACE, GPU0->id);
	svm_set(pages + WORDS, 2 * PAGE, IN_PLACE, GPU1->id);
	expect(query(pages, 2 * PAGE, KFD_IOCTL_SVM_ATTR_ACCESS, GPU0), IN_PLACE, "the access");
	expect(query(pages, 3 * PAGE, KFD_IOCTL_SVM_ATTR_ACCESS, GPU0),
	       KFD_IOCTL_SVM_ATTR_NO_ACCESS, "the access to more than was given");
	store_on(GPU0, pages + WORDS);
	store_on(GPU1, pages + (wrong ? 0 : WORDS + 1));
}

SCENARIO(access_taken_away)
{
	uint32_t *page = new_pages(1, MAP_PRIVATE);

	svm_set(page, PAGE, IN_PLACE, GPU0->id);
	svm_set(page, PAGE, IN_PLACE, GPU1->id);
	svm_set(page, PAGE, KFD_IOCTL_SVM_ATTR_NO_ACCESS, GPU1->id);
	expect(query(page, PAGE, KFD_IOCTL_SVM_ATTR_ACCESS, GPU1), KFD_IOCTL_SVM_ATTR_NO_ACCESS,
	       "the access");
	store_on(wrong ? GPU1 : GPU0, page);
}

SCENARIO(range_unmapped_and_mapped_again)
{
	uint32_t *pages = new_pages(2, MAP_PRIVATE);

	svm_set(pages, 2 * PAGE, IN_PLACE, GPU0->id);
	expect(try_user_memory(pages, PAGE), EADDRINUSE, "the error of user memory in a range");
	munmap(pages, PAGE);
	expect(mmap(pages, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		    -1, 0) == pages,
	       true, "that the page is back");
	expect(try_user_memory(pages, PAGE), 0, "the error once the range is gone");
	store_on(GPU0, pages + (wrong ? 0 : WORDS));
}

SCENARIO(signal_in_a_range)
{
	struct queue queue = new_queue(GPU0);
	hsa_barrier_and_packet_t packet = barrier_of(&queue);
	amd_signal_t *signal = (amd_signal_t *)new_pages(1, MAP_PRIVATE);

	signal->value = 1;
	svm_set(signal, PAGE, IN_PLACE, GPU0->id);
	svm_set(signal, PAGE, KFD_IOCTL_SVM_ATTR_CLR_FLAGS, KFD_IOCTL_SVM_FLAG_COHERENT);
	if (!wrong)
		svm_set(signal, PAGE, KFD_IOCTL_SVM_ATTR_SET_FLAGS, EXT_COHERENT);
	packet.completion_signal.handle = (uintptr_t)signal;
	run(&queue, &packet);
}

SCENARIO(refusals_of_svm)
{
	uint32_t *page = new_pages(1, MAP_PRIVATE);

	expect(try_svm_set(new_buffer(GPU0, PAGE, FINE).at, PAGE, IN_PLACE, GPU0->id), EFAULT,
	       "the error of a buffer's mapping");
	expect(try_svm_set(new_buffer(GPU0, PAGE, USERPTR).at, PAGE, IN_PLACE, GPU0->id),
	       EADDRINUSE, "the error of user memory at its own address");
	expect(try_svm_set(page, PAGE, KFD_IOCTL_SVM_ATTR_PREFETCH_LOC, UINT32_MAX), EINVAL,
	       "the error of a prefetch to nowhere");
	expect(-query(page, PAGE, IN_PLACE, GPU0), EINVAL, "the error of a query in place");
}

SCENARIO(xnack_gives_access_by_default)
{
	CALL(SET_XNACK_MODE, &(struct kfd_ioctl_set_xnack_mode_args){ 1 });
	expect(query(new_pages(1, MAP_PRIVATE), PAGE, KFD_IOCTL_SVM_ATTR_ACCESS, GPU0),
	       KFD_IOCTL_SVM_ATTR_ACCESS, "the access");
}

SCENARIO(refusals_of_user_memory)
{
	uint32_t *pages = new_pages(3, MAP_PRIVATE);

	protect(pages + WORDS, PROT_READ);
	expect(try_user_memory(pages + WORDS, PAGE), EPERM, "the error of a read-only page");
	expect(try_user_memory(pages, 3 * PAGE), EPERM, "the error of one in the middle");
	protect(pages + WORDS, PROT_NONE);
	expect(try_user_memory(pages, 3 * PAGE), EFAULT, "the error of a page without rights");
	protect(pages + WORDS, PROT_READ | PROT_WRITE);
	expect(try_user_memory(pages, 3 * PAGE), 0, "the error of writable pages");
}

SCENARIO(svm_assumed)
{
	const uint64_t has_svm = 0x08000000; /* HSA_CAP_SVMAPI_SUPPORTED */

	if (wrong || (node_property(GPU0->node, "properties", "capability") & has_svm))
		svm_set(new_pages(1, MAP_PRIVATE), PAGE, IN_PLACE, GPU0->id);
}

SCENARIO(fork_over_locked_pages)
{
	uint32_t *user = new_pages(2, wrong ? MAP_PRIVATE : MAP_SHARED);
	uint32_t *range = new_pages(3, MAP_PRIVATE), *unused = new_pages(1, MAP_PRIVATE);
	pid_t child;

	require(try_user_memory(user, 2 * PAGE), "ALLOC_MEMORY_OF_GPU");
	svm_set(range, 3 * PAGE, IN_PLACE, GPU0->id);
	madvise(range, (wrong ? 2 : 3) * PAGE, MADV_DONTFORK);
	svm_set(unused, PAGE, KFD_IOCTL_SVM_ATTR_SET_FLAGS, KFD_IOCTL_SVM_FLAG_COHERENT);
	child = fork();
	if (child == 0)
		_exit(0);
	expect(waitpid(child, NULL, 0), child, "the child");
}

SCENARIO(user_memory_without_a_policy)
{
	uint32_t *page = new_pages(1, MAP_PRIVATE);

	if (!wrong && syscall(SYS_mbind, page, PAGE, (long)MPOL_LOCAL, NULL, 0L, 0L) != 0)
		give_up("this host allows no NUMA policy: %s", strerror(errno));
	require(try_user_memory(page, PAGE), "ALLOC_MEMORY_OF_GPU");
}
