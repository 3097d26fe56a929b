/* Prefetches and discards: work on SVM pages that waits for signals, and then runs on a worker. */
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/sharing/svm.h"
#include "runtime/sharing/virtual.h"
#include "runtime/signal/worker.h"

struct move {
	LIST_ENTRY(move) siblings;
	uint32_t location;
	bool discards;
	struct signal *completion; /* or NULL */
	struct signal **after;
	uint32_t after_count; /* those that have been 0 are dropped */
	uint32_t range_count;
	struct range ranges[];
};

static struct lock lock = LOCK_INIT(LOCK_PREFETCHES);
static LIST_HEAD(, move) moves; /* the newest first */

struct foresight prefetches_foresee(struct range pages)
{
	struct foresight foresight = { 0 };

	lock_acquire(&lock);
	for (const struct move *move = LIST_FIRST(&moves); move && !foresight.has_all;
	     move = LIST_NEXT(move, siblings)) {
		struct range moved = move->ranges[0];

		if (move->discards || moved.start >= pages.start + pages.size ||
		    pages.start >= moved.start + moved.size)
			continue;
		foresight.location = !foresight.has_some || foresight.location == move->location
					     ? move->location
					     : KFD_SVM_NO_LOCATION;
		foresight.has_some = true;
		foresight.has_all = moved.start <= pages.start &&
				    pages.start + pages.size <= moved.start + moved.size;
	}
	lock_release(&lock);
	return foresight;
}

static void move_destroy(void *argument)
{
	struct move *move = argument;

	lock_acquire(&lock);
	if (move->siblings.le_prev)
		LIST_REMOVE(move, siblings);
	lock_release(&lock);
	while (move->after_count)
		signal_release(move->after[--move->after_count]);
	signal_release(move->completion);
	free(move->after);
	free(move);
}

/* With virtual_lock held. */
static bool is_reserved_host_memory(const void *start, size_t size)
{
	const struct reservation *reservation = reservation_holding(start, size);

	return reservation && reservation->is_host_memory;
}

/* The program may have freed them while the discard waited, and they may be another's by now. */
static void discard_pages(struct range pages)
{
	lock_acquire(&virtual_lock);
	if (is_reserved_host_memory((void *)pages.start, pages.size))
		madvise((void *)pages.start, pages.size, MADV_FREE);
	lock_release(&virtual_lock);
}

/* The host can drop only pages that it has, so a discard brings them there first. */
static hsa_status_t move_pages(const struct move *move)
{
	for (uint32_t i = 0; i < move->range_count; i++) {
		struct range pages = move->ranges[i];
		struct kfd_svm_request request = { .args = { pages.start, pages.size, KFD_SVM_SET,
							     0 } };

		if (!pages.size)
			continue;
		kfd_svm_add(&request, KFD_SVM_PREFETCH_LOC, move->location);
		TRY(svm_submit(&request));
		if (move->discards)
			discard_pages(pages);
	}
	return HSA_STATUS_SUCCESS;
}

static bool advance_move(int64_t unused, void *argument);

static hsa_status_t queue_move(struct move *move)
{
	struct job job = { .run = advance_move, .argument = move, .discard = move_destroy };

	if (move->after_count)
		job.when = (struct condition){ move->after[move->after_count - 1],
					       HSA_SIGNAL_CONDITION_EQ, 0 };
	return worker_add(HOST_COPY_WORKER, &job);
}

/* Both are hints that change no result, so one that fails is told of, and completes all the same.
 */
static bool advance_move(int64_t unused, void *argument)
{
	struct move *move = argument;

	(void)unused;
	if (move->after_count)
		signal_release(move->after[--move->after_count]);

	bool must_wait = move->after_count;
	hsa_status_t status = must_wait ? queue_move(move) : move_pages(move);

	if (must_wait && status == HSA_STATUS_SUCCESS)
		return false;
	if (status != HSA_STATUS_SUCCESS && FIRST_TIME())
		log_failure(HSALITE_LEVEL_WARNING, last_failure());
	/* But if the wait has failed, those who depend on it must not go ahead. */
	if (move->completion && must_wait)
		signal_store(move->completion, -1);
	else if (move->completion)
		signal_decrement(move->completion);
	move_destroy(move);
	return false;
}

static hsa_status_t move_create(const char *caller, uint32_t range_count, uint32_t after_count,
				const hsa_signal_t *after, hsa_signal_t completion,
				struct move **result)
{
	REQUIRE_FOR(caller, after || after_count == 0, "dep_signals",
		    "not be NULL if there are any");
	for (uint32_t i = 0; i < after_count; i++)
		REQUIRE_HANDLE_FOR(caller, signal_from_handle(after[i]), SIGNAL, "dep_signals");
	REQUIRE_HANDLE_FOR(caller, !completion.handle || signal_from_handle(completion), SIGNAL,
			   "completion_signal");

	struct move *move = calloc(1, sizeof(*move) + range_count * sizeof(*move->ranges));
	struct signal **signals = calloc(max(after_count, 1), sizeof(struct signal *));

	if (!move || !signals) {
		free(move);
		free(signals);
		return fail_for_memory("move SVM pages");
	}
	*move = (struct move){ .completion = signal_from_handle(completion),
			       .after = signals,
			       .after_count = after_count,
			       .range_count = range_count };
	if (move->completion)
		signal_retain(move->completion);
	for (uint32_t i = 0; i < after_count; i++) {
		signals[i] = signal_from_handle(after[i]);
		signal_retain(signals[i]);
	}
	*result = move;
	return HSA_STATUS_SUCCESS;
}

/* Takes it over, also if it fails. */
static hsa_status_t move_start(struct move *move)
{
	lock_acquire(&lock);
	LIST_INSERT_HEAD(&moves, move, siblings);
	lock_release(&lock);

	hsa_status_t status = queue_move(move);

	if (status != HSA_STATUS_SUCCESS)
		move_destroy(move);
	return status;
}

hsa_status_t hsa_amd_svm_prefetch_async(void *ptr, size_t size, hsa_agent_t agent,
					uint32_t num_dep_signals, const hsa_signal_t *dep_signals,
					hsa_signal_t completion_signal)
{
	struct kfd_svm_request request;
	struct move *move;

	TRY(svm_begin(__func__, ptr, size, KFD_SVM_GET, &request));
	REQUIRE_HANDLE(agent_from_handle(agent), AGENT, "agent");
	TRY(move_create(__func__, 1, num_dep_signals, dep_signals, completion_signal, &move));
	move->location = svm_location_of(agent_from_handle(agent));
	move->ranges[0] = (struct range){ request.args.start_addr, request.args.size };
	return move_start(move);
}

/* A page that the range only touches holds other data too, and is left alone. */
static hsa_status_t find_pages_to_discard(const void *start, size_t size, struct range *pages)
{
	lock_acquire(&virtual_lock);
	bool is_ours = is_reserved_host_memory(start, size);

	lock_release(&virtual_lock);
	if (!is_ours || !size)
		return fail(
			HSA_STATUS_ERROR_INVALID_ARGUMENT,
			"cannot discard %zu bytes at %p: they are not some of a reservation with "
			"HSA_AMD_VMEM_ADDRESS_NO_REGISTER",
			size, start);

	uintptr_t first = round_up((uintptr_t)start, kfd_page_size());

	*pages = (struct range){ first,
				 max(((uintptr_t)start + size) & -kfd_page_size(), first) - first };
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_svm_discard_batch_async(void **ptrs, size_t *sizes, uint32_t count,
					     uint32_t num_dep_signals,
					     const hsa_signal_t *dep_signals,
					     hsa_signal_t completion_signal)
{
	struct move *move;

	REQUIRE_INIT();
	REQUIRE_POINTER(ptrs);
	REQUIRE_POINTER(sizes);
	REQUIRE(count > 0, "count", NOT_ZERO);
	if (!kfd_has_svm() || !is_xnack_on())
		return fail(HSA_STATUS_ERROR_XNACK_DISABLED,
			    "cannot discard SVM pages: without XNACK a GPU could not fault them in "
			    "again\nSet HSA_XNACK=1, on a GPU that has it");
	TRY(move_create(__func__, count, num_dep_signals, dep_signals, completion_signal, &move));
	move->discards = true;
	for (uint32_t i = 0; i < count; i++) {
		hsa_status_t status = find_pages_to_discard(ptrs[i], sizes[i], &move->ranges[i]);

		if (status != HSA_STATUS_SUCCESS) {
			move_destroy(move);
			return status;
		}
	}
	return move_start(move);
}
