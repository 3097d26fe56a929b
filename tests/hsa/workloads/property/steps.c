/* What a worker does to its buffers. Each step changes the model as it should change them. */
#include <string.h>

#include "hsa/workloads/property/model.h"

#define ALL_KINDS ((1U << KINDS) - 1)
#define POOL_KINDS (1U << VRAM | 1U << HOST_POOL)
#define MAPPED_KINDS (POOL_KINDS | 1U << LOCKED)

#define GUARD_BYTES 64
#define GROUP_SIZE 64
#define MOST_WORK_ITEMS 200

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Any buffer of these kinds whose bytes are not those of the other, or null. */
static struct buffer *pick(struct worker *worker, unsigned int kinds, const struct buffer *other)
{
	size_t first = roll(worker, SLOTS);

	for (size_t i = 0; i < SLOTS; i++) {
		struct buffer *buffer = &worker->buffers[(first + i) % SLOTS];

		if (buffer->base && kinds & 1U << buffer->kind &&
		    !(other && other->bytes == buffer->bytes))
			return buffer;
	}
	return NULL;
}

/* A place for so many bytes, often at either end. */
static size_t roll_offset(struct worker *worker, const struct buffer *buffer, size_t size)
{
	size_t last = buffer->length - size;
	const size_t offsets[] = { 0, last, roll(worker, last + 1) };

	return offsets[roll(worker, COUNT_OF(offsets))];
}

static size_t roll_length(struct worker *worker, size_t most)
{
	return roll(worker, 3) == 0 ? most : 1 + roll(worker, most);
}

static void compare_around(struct worker *worker, const struct buffer *buffer, size_t offset,
			   size_t size)
{
	size_t start = offset - smaller(offset, GUARD_BYTES);

	buffer_compare(worker, buffer, start,
		       smaller(offset + size + GUARD_BYTES, buffer->length) - start);
}

static void await_zero(struct worker *worker, hsa_signal_t signal)
{
	double deadline = seconds_now() + PATIENCE_SECONDS;

	while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0,
					 ticks_from_seconds(PATIENCE_SECONDS + 1),
					 HSA_WAIT_STATE_BLOCKED) != 0 &&
	       seconds_now() < deadline)
		;
	CHECK(worker, seconds_now() < deadline);
}

static bool may_reach(const struct worker *worker, unsigned int gpu, const struct buffer *buffer)
{
	return buffer->kind != VRAM || buffer->gpu == gpu || worker->machine->has_peers;
}

/* Allocation and access */

static bool replace_a_buffer(struct worker *worker)
{
	static const enum kind kinds[] = { VRAM,      VRAM,   VRAM,   VRAM,    HOST_POOL,
					   HOST_POOL, LOCKED, LOCKED, PAGEABLE };
	struct buffer *buffer = &worker->buffers[roll(worker, SLOTS)];

	if (buffer->base)
		buffer_destroy(worker, buffer);
	return buffer_create(worker, buffer, kinds[roll(worker, COUNT_OF(kinds))]);
}

/* The runtime gives up all that it can before it refuses, while other workers are using it. */
static bool ask_for_too_much(struct worker *worker)
{
	const struct buffer *held = pick(worker, 1U << VRAM, NULL);
	void *buffer;

	if (!held || held->size < 16 * MIB)
		return false;
	CHECK(worker, hsa_amd_memory_pool_allocate(worker->machine->gpus[held->gpu]->vram,
						   worker->machine->vram_size - held->size / 2, 0,
						   &buffer) == HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	return true;
}

static bool change_access(struct worker *worker)
{
	struct buffer *buffer = pick(worker, POOL_KINDS, NULL);
	unsigned int access = 1 + roll(worker, (1U << GPUS) - 1);

	if (!buffer)
		return false;
	if (buffer->kind == VRAM && !worker->machine->has_peers)
		access = 1U << buffer->gpu;
	buffer_set_access(worker, buffer, access);
	return true;
}

/* A buffer that shares a block may be open to more GPUs than it asked for, but never to fewer. */
static bool ask_about_a_pointer(struct worker *worker)
{
	struct buffer *buffer = pick(worker, POOL_KINDS, NULL);
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	struct gpu *const *gpus = worker->machine->gpus;
	unsigned int listed = 0;
	hsa_agent_t *agents;
	uint32_t count;

	if (!buffer)
		return false;
	CHECK_CALL(worker, hsa_amd_pointer_info(buffer->base + roll(worker, buffer->size), &info,
						malloc, &count, &agents));
	for (uint32_t i = 0; i < count; i++)
		for (unsigned int gpu = 0; gpu < GPUS; gpu++)
			listed |= (agents[i].handle == gpus[gpu]->agent.handle) << gpu;
	free(agents);

	CHECK(worker, info.type == HSA_EXT_POINTER_TYPE_HSA);
	CHECK(worker, info.agentBaseAddress == buffer->base);
	CHECK(worker, info.sizeInBytes == buffer->size);
	CHECK(worker, info.agentOwner.handle == (buffer->kind == VRAM ? gpus[buffer->gpu]->agent
								      : gpus[buffer->gpu]->cpu)
							.handle);
	CHECK(worker, info.userData == buffer->user_data);
	CHECK(worker, (buffer->access & ~listed) == 0);

	buffer->user_data = (void *)(1 + roll(worker, UINT32_MAX));
	CHECK_CALL(worker, hsa_amd_pointer_info_set_userdata(buffer->base, buffer->user_data));
	return true;
}

static bool compare_a_buffer(struct worker *worker)
{
	const struct buffer *buffer = pick(worker, ALL_KINDS, NULL);

	if (buffer)
		buffer_compare(worker, buffer, 0, buffer->length);
	return buffer;
}

/* Copies and fills */

struct copy {
	struct buffer *to, *from;
	size_t to_offset, from_offset, size;
};

static struct copy roll_copy(struct worker *worker, struct buffer *to, struct buffer *from)
{
	struct copy copy = { .to = to, .from = from };

	copy.size = roll_length(worker, smaller(to->length, from->length));
	copy.to_offset = roll_offset(worker, to, copy.size);
	copy.from_offset = roll_offset(worker, from, copy.size);
	return copy;
}

static void copy_in_model(const struct copy *copy)
{
	memcpy(copy->to->shadow + copy->to_offset, copy->from->shadow + copy->from_offset,
	       copy->size);
}

/* A bit for each GPU whose VRAM is at an end of the copy. */
static unsigned int gpus_of(const struct copy *copy)
{
	return (copy->to->kind == VRAM) << copy->to->gpu | (copy->from->kind == VRAM)
								   << copy->from->gpu;
}

static bool copy_and_block(struct worker *worker)
{
	struct buffer *from = pick(worker, ALL_KINDS, NULL);
	struct buffer *to = pick(worker, ALL_KINDS, from);

	if (!from || !to)
		return false;
	struct copy copy = roll_copy(worker, to, from);

	/* ROCr takes it for granted that a GPU reaches a host pool's buffer, and faults if not. */
	if (on_rocr() && to->kind == HOST_POOL)
		buffer_open_to(worker, to, gpus_of(&copy));
	if (on_rocr() && from->kind == HOST_POOL)
		buffer_open_to(worker, from, gpus_of(&copy));
	CHECK_CALL(worker, hsa_memory_copy(to->bytes + copy.to_offset,
					   from->bytes + copy.from_offset, copy.size));
	copy_in_model(&copy);
	compare_around(worker, to, copy.to_offset, copy.size);
	return true;
}

static hsa_agent_t owner_of(const struct worker *worker, const struct buffer *buffer)
{
	const struct gpu *gpu = worker->machine->gpus[buffer->gpu];

	return buffer->kind == VRAM ? gpu->agent : gpu->cpu;
}

static void start_copy(struct worker *worker, const struct copy *copy, hsa_signal_t dependency,
		       hsa_signal_t completion)
{
	uint8_t *to = gpus_of(copy) ? copy->to->bytes_on_gpu : copy->to->bytes;
	uint8_t *from = gpus_of(copy) ? copy->from->bytes_on_gpu : copy->from->bytes;

	CHECK_CALL(worker,
		   hsa_amd_memory_async_copy(to + copy->to_offset, owner_of(worker, copy->to),
					     from + copy->from_offset, owner_of(worker, copy->from),
					     copy->size, 1, &dependency, completion));
}

/* Each copy reads the buffer that the one before it wrote. Gives their number. */
static size_t roll_chain(struct worker *worker, struct copy chain[LONGEST_CHAIN])
{
	size_t wanted = 1 + roll(worker, LONGEST_CHAIN), count = 0;
	struct buffer *from = pick(worker, MAPPED_KINDS, NULL);

	while (from && count < wanted) {
		struct buffer *to = pick(worker, MAPPED_KINDS, from);

		if (!to || (from->kind == VRAM && !may_reach(worker, from->gpu, to)))
			break;
		chain[count] = roll_copy(worker, to, from);
		buffer_open_to(worker, from, gpus_of(&chain[count]));
		buffer_open_to(worker, to, gpus_of(&chain[count]));
		from = to;
		count++;
	}
	return count;
}

static bool copy_along_a_chain(struct worker *worker)
{
	struct copy chain[LONGEST_CHAIN];
	size_t count = roll_chain(worker, chain);
	const hsa_signal_t *signals = worker->signals;
	/* ROCr's engines work in order, so there a copy cannot wait for a later one. */
	bool backwards = roll(worker, 2) && !on_rocr();

	if (count == 0)
		return false;
	for (size_t i = 0; i <= count; i++)
		hsa_signal_store_relaxed(signals[i], 1);
	for (size_t i = 0; i < count; i++) {
		size_t link = backwards ? count - 1 - i : i;

		start_copy(worker, &chain[link], signals[link], signals[link + 1]);
	}
	/* A first copy that has not waited for the host misses this byte. */
	if (chain->from->kind != VRAM)
		chain->from->bytes[chain->from_offset] = ++chain->from->shadow[chain->from_offset];
	hsa_signal_store_screlease(signals[0], 0);
	for (size_t i = 0; i < count; i++) {
		await_zero(worker, signals[i + 1]);
		copy_in_model(&chain[i]);
	}
	for (size_t i = 0; i < count; i++)
		compare_around(worker, chain[i].to, chain[i].to_offset, chain[i].size);
	return true;
}

static bool fill_words(struct worker *worker)
{
	struct buffer *buffer = pick(worker, POOL_KINDS, NULL);
	uint32_t word = roll(worker, UINT32_MAX);

	if (!buffer || buffer->length < sizeof(word))
		return false;
	size_t count = roll_length(worker, buffer->length / sizeof(word));
	size_t offset = roll_offset(worker, buffer, count * sizeof(word)) & -sizeof(word);

	/* ROCr fills host memory with memset, and so with the word's low byte. */
	if (on_rocr() && buffer->kind == HOST_POOL)
		word = (word & 0xff) * 0x01010101;
	CHECK_CALL(worker, hsa_amd_memory_fill(buffer->bytes + offset, word, count));
	for (size_t i = 0; i < count; i++)
		memcpy(buffer->shadow + offset + i * sizeof(word), &word, sizeof(word));
	compare_around(worker, buffer, offset, count * sizeof(word));
	return true;
}

/* Scratch */

static void dispatch(struct worker *worker, unsigned int gpu, struct kernel kernel, uint32_t count)
{
	hsa_kernel_dispatch_packet_t packet = {
		.header = packet_header(HSA_PACKET_TYPE_KERNEL_DISPATCH),
		.setup = 1 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
		.workgroup_size_x = smaller(count, GROUP_SIZE),
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = count,
		.grid_size_y = 1,
		.grid_size_z = 1,
		.private_segment_size = kernel.private_size,
		.kernel_object = kernel.object,
		.kernarg_address = worker->kernarg,
		.completion_signal = worker->signals[0],
	};

	hsa_signal_store_relaxed(packet.completion_signal, 1);
	submit(worker->queues[gpu], &packet);
	await_zero(worker, packet.completion_signal);
}

/* A packet may ask for more scratch than its kernel uses, as one with a dynamic stack does. */
static bool run_a_kernel(struct worker *worker)
{
	static const uint32_t extra_stacks[] = { 0, 0, 0, 256, 8 * KIB, 16 * KIB };
	const struct machine *machine = worker->machine;
	struct buffer *in = pick(worker, MAPPED_KINDS, NULL);
	struct buffer *out = pick(worker, MAPPED_KINDS, in);
	unsigned int gpu = roll(worker, GPUS);
	bool large = roll(worker, 3) == 0;
	struct kernel kernel = large ? machine->large_scratch[gpu] : machine->small_scratch[gpu];
	uint32_t words[LARGE_SCRATCH_WORDS], word;

	if (!in || !out || !may_reach(worker, gpu, in) || !may_reach(worker, gpu, out) ||
	    smaller(in->length, out->length) < sizeof(word))
		return false;
	size_t count = roll_length(
		worker, smaller(smaller(in->length, out->length) / sizeof(word), MOST_WORK_ITEMS));
	size_t from = roll_offset(worker, in, count * sizeof(word)) & -sizeof(word);
	size_t to = roll_offset(worker, out, count * sizeof(word)) & -sizeof(word);

	kernel.private_size += extra_stacks[roll(worker, COUNT_OF(extra_stacks))];
	buffer_open_to(worker, in, 1U << gpu);
	buffer_open_to(worker, out, 1U << gpu);
	worker->kernarg->in = (const uint32_t *)(in->bytes_on_gpu + from);
	worker->kernarg->out = (uint32_t *)(out->bytes_on_gpu + to);
	dispatch(worker, gpu, kernel, count);

	for (size_t i = 0; i < count; i++) {
		memcpy(&word, in->shadow + from + i * sizeof(word), sizeof(word));
		word = shuffle(words, large ? LARGE_SCRATCH_WORDS : SMALL_SCRATCH_WORDS, word);
		memcpy(out->shadow + to + i * sizeof(word), &word, sizeof(word));
	}
	compare_around(worker, out, to, count * sizeof(word));
	return true;
}

#define STEP(function, weight) { #function, function, weight }

const struct step steps[STEP_KINDS] = {
	STEP(replace_a_buffer, 8),    STEP(ask_for_too_much, 2), STEP(change_access, 3),
	STEP(ask_about_a_pointer, 3), STEP(compare_a_buffer, 1), STEP(copy_and_block, 4),
	STEP(copy_along_a_chain, 4),  STEP(fill_words, 2),	 STEP(run_a_kernel, 4),
};
