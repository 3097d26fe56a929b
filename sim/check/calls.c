/* Follows the host's side of a program: its allocations, its copies, and what it leaves at exit. */
#include "check/contents.h"
#include "check/findings.h"
#include "check/memory.h"
#include "report/report.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_PADDING 15
#define LARGEST_PADDED_STRUCT 256

struct copy {
	uint64_t from, size;
	struct host_call call;
	struct copy *next;
};

/* The copies from one buffer that may not have run yet. */
struct pending {
	uint64_t start;
	pid_t owner; /* a child of a fork does not answer for them */
	struct copy *copies;
	unsigned count;
};

#define MOST_PENDING_COPIES 16 /* for each buffer: a loop makes the same ones again and again */

static pthread_mutex_t pending_lock = PTHREAD_MUTEX_INITIALIZER;
static void *pendings;

static bool is_checking(void)
{
	return run_machine() && run_machine()->check;
}

static bool is_waived(enum isa_rule rule)
{
	return run_machine()->cores.waived_rules >> rule & 1;
}

static struct site site_of_call(const struct host_call *call)
{
	return (struct site){ .address = (uintptr_t)users_return_address(call) };
}

/* NULL unless the range lies in one live buffer whose contents are followed. Needs a hold. */
static const struct buffer_facts *followed_buffer(uint64_t start, uint64_t size)
{
	const struct buffer_facts *buffer = buffer_at(start);

	return buffer && buffer->written && !distance_from(buffer, start) &&
			       size <= buffer->start + buffer->size - start
		       ? buffer
		       : NULL;
}

/* The holes in an array of structs are short, and come again with every element. */
static bool are_padding(struct gaps gaps, uint64_t size)
{
	return gaps.bytes < size && gaps.longest_run <= LONGEST_PADDING &&
	       gaps.runs * LARGEST_PADDED_STRUCT >= size;
}

static void judge_copy(const struct copy *copy)
{
	const struct buffer_facts *source = followed_buffer(copy->from, copy->size);
	const struct gaps gaps =
		source ? contents_find_gaps(source, copy->from, copy->size) : (struct gaps){ 0 };

	if (!gaps.bytes || are_padding(gaps, copy->size))
		return;
	report_finding(&(struct finding){ .kind = FINDING_UNWRITTEN_RESULT,
					  .site = site_of_call(&copy->call),
					  .address = gaps.first },
		       "fetches %" PRIu64 " byte%s with %s, and nothing has written %" PRIu64
		       " of them",
		       copy->size, copy->size == 1 ? "" : "s", copy->call.function, gaps.bytes);
}

static int compare_pendings(const void *first, const void *second)
{
	const struct pending *a = first, *b = second;

	return (a->start > b->start) - (a->start < b->start);
}

static void postpone_copy(uint64_t start, const struct copy *copy)
{
	struct pending key = { .start = start, .owner = getpid() };

	pthread_mutex_lock(&pending_lock);

	struct pending **found = must(tsearch(&key, &pendings, compare_pendings));

	if (*found == &key)
		*found = memcpy(must(malloc(sizeof(key))), &key, sizeof(key));
	if ((*found)->count < MOST_PENDING_COPIES) {
		struct copy *kept = memcpy(must(malloc(sizeof(*copy))), copy, sizeof(*copy));

		kept->next = (*found)->copies;
		(*found)->copies = kept;
		(*found)->count++;
	}
	pthread_mutex_unlock(&pending_lock);
}

/* What is unwritten now was so at the time of the copy, too. Needs a hold. */
static void end_pending_copies(uint64_t start, bool judges)
{
	pthread_mutex_lock(&pending_lock);

	struct pending **found =
		tfind(&(struct pending){ .start = start }, &pendings, compare_pendings);
	struct pending *pending = found ? *found : NULL;

	if (pending)
		tdelete(pending, &pendings, compare_pendings);
	pthread_mutex_unlock(&pending_lock);
	for (struct copy *copy; pending && (copy = pending->copies); free(copy)) {
		pending->copies = copy->next;
		if (judges && pending->owner == getpid())
			judge_copy(copy);
	}
	free(pending);
}

bool hsalite_sim_has_pending_copies(uint64_t start)
{
	pthread_mutex_lock(&pending_lock);

	const bool has_any =
		tfind(&(struct pending){ .start = start }, &pendings, compare_pendings);

	pthread_mutex_unlock(&pending_lock);
	return has_any;
}

void hsalite_sim_copied(uint64_t to, uint64_t from, uint64_t size, bool is_complete,
			const struct host_call *call)
{
	const struct copy copy = { from, size, *call, NULL };

	if (!is_checking())
		return;
	buffers_hold();

	const struct buffer_facts *source = followed_buffer(from, size);
	const struct buffer_facts *target = followed_buffer(to, size);
	const struct buffer_facts *holder = buffer_at(to);
	const bool reaches_host = holder ? holder->is_on_host : !is_in_vram(to);

	/* Data that happens to equal the mark is data all the same. */
	if (!source && target)
		contents_set_written(target, to, size);
	if (source && !source->is_on_host && reaches_host && is_complete)
		judge_copy(&copy);
	else if (source && !source->is_on_host && reaches_host)
		postpone_copy(source->start, &copy);
	buffers_release();
}

void hsalite_sim_allocated(const struct new_buffer *buffer, const struct host_call *call)
{
	if (!is_checking() || !buffer->start || !buffer->size)
		return;
	const uint64_t page = host_page_of(run_machine()), end = buffer->start + buffer->size;

	end_pending_copies(buffer->start, false);
	if (!call) {
		buffers_forget(buffer->start, end);
		return;
	}
	const bool is_followed = !buffer->starts_defined && !run_machine()->skip_kernels &&
				 !is_waived(ISA_RULE_UNINITIALISED);

	buffer_add(&(struct buffer_facts){
		.start = buffer->start,
		.size = buffer->size,
		.own_start = buffer->padding ? buffer->start : buffer->start & -page,
		.own_end = buffer->padding ? end + buffer->padding : (end + page - 1) & -page,
		.allocation = *call,
		.is_on_host = !buffer->is_on_device && !is_in_vram(buffer->start),
		.written = is_followed ? contents_begin(buffer->start, buffer->size) : NULL,
	});
}

uint64_t hsalite_sim_freeing(uint64_t start)
{
	if (!is_checking())
		return 0;
	buffers_hold();
	end_pending_copies(start, true);
	buffers_release();
	return buffer_begin_release(start);
}

void hsalite_sim_freed(uint64_t start, uint64_t name, const struct host_call *call)
{
	if (name)
		buffer_end_release(start, name, call);
}

/* The program's own destructors and exit handlers have run by now. */
__attribute__((destructor)) static void report_leaks(void)
{
	if (!buffers_version)
		return;
	buffers_hold();
	for (const struct buffer_facts *buffer = live_buffer_from(0); buffer;
	     buffer = live_buffer_from(buffer->start + 1)) {
		end_pending_copies(buffer->start, !any_kernel_runs());
		if (is_waived(ISA_RULE_LEAK))
			continue;
		report_finding(&(struct finding){ .kind = FINDING_LEAK,
						  .site = site_of_call(&buffer->allocation) },
			       "allocates %" PRIu64 " byte%s with %s, and never frees the buffer",
			       buffer->size, buffer->size == 1 ? "" : "s",
			       buffer->allocation.function);
	}
	buffers_release();
}
