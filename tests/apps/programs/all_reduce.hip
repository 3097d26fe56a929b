/* RCCL adds up the arrays of two GPUs, with its default settings. */
#include <rccl/rccl.h>

#include "lines.h"
#include "partner.h"

constexpr int RANKS = 2;

/* One GPU's part. Rank 0 brings the line i + 10, and rank 1 the line 2i + 20. */
struct rank {
	int gpu, *values, *sums;
	hipStream_t stream;

	explicit rank(int gpu) : gpu(gpu)
	{
		CALL(hipSetDevice(gpu));
		CALL(hipStreamCreate(&stream));
		CALL(hipMalloc(&values, BYTES));
		CALL(hipMalloc(&sums, BYTES));
		draw_line<<<BLOCKS, BLOCK, 0, stream>>>(values, gpu + 1, 10 * (gpu + 1));
		draw_line<<<BLOCKS, BLOCK, 0, stream>>>(sums, 0, -1);
	}
	void reduce(ncclComm_t communicator) const
	{
		CALL(ncclAllReduce(values, sums, COUNT, ncclInt32, ncclSum, communicator, stream));
	}
	void check() const
	{
		CALL(hipSetDevice(gpu));
		CALL(hipStreamSynchronize(stream));
		check_device_line(sums, 3, 30);
	}
};

static void one_process()
{
	const rank ranks[RANKS] = { rank(0), rank(1) };
	ncclComm_t communicators[RANKS];

	CALL(ncclCommInitAll(communicators, RANKS, nullptr));
	CALL(ncclGroupStart());
	for (const rank &each : ranks)
		each.reduce(communicators[each.gpu]);
	CALL(ncclGroupEnd());
	for (const rank &each : ranks)
		each.check();
	for (ncclComm_t communicator : communicators)
		CALL(ncclCommDestroy(communicator));
}

static void take_part(int gpu, ncclUniqueId id)
{
	const rank mine(gpu);
	ncclComm_t communicator;

	CALL(ncclCommInitRank(&communicator, RANKS, id, gpu));
	mine.reduce(communicator);
	mine.check();
	CALL(ncclCommDestroy(communicator));
}

static void lead()
{
	ncclUniqueId id;

	CALL(ncclGetUniqueId(&id));
	tell_partner(id);
	take_part(0, id);
}

static void follow()
{
	take_part(1, hear_from_partner<ncclUniqueId>());
}

static void two_processes()
{
	in_two_processes(lead, follow);
}

int main(int argc, char **argv)
{
	return run_case(argc, argv,
			{ { "one-process", one_process }, { "two-processes", two_processes } });
}
