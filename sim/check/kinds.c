/* The words for each kind of finding. */
#include "check/kinds.h"

const struct kind_text finding_kinds[FINDING_KINDS] = {
	[FINDING_OUT_OF_BOUNDS] = { .name = "out-of-bounds",
				    .title = "global memory out of bounds",
				    .advice =
					    "Check the index against the number of elements, and that the buffer's size is in bytes." },
	[FINDING_USE_AFTER_FREE] = { .name = "use-after-free",
				     .title = "use after free",
				     .advice =
					     "Free a buffer only after the last kernel that uses it." },
	[FINDING_HOST_POINTER] = { .name = "host-pointer",
				   .title = "host pointer used on the GPU",
				   .advice =
					   "Allocate the buffer for the GPU, as with hipMalloc, and copy the data there." },
	[FINDING_WILD_POINTER] = { .name = "wild-pointer",
				   .title = "null or wild pointer",
				   .advice =
					   "Check that the pointer was set, that its allocation succeeded, and the index." },
	[FINDING_LDS_OUT_OF_BOUNDS] = { .name = "lds-out-of-bounds",
					.title = "shared memory (LDS) out of bounds",
					.advice =
						"Check the index, and the bytes of dynamic shared memory that the launch asks for." },
	[FINDING_SCRATCH_OUT_OF_BOUNDS] = { .name = "scratch-out-of-bounds",
					    .title = "local memory (scratch) out of bounds",
					    .advice =
						    "Check the index into the local array, or the depth of the recursion." },
	[FINDING_UNINITIALISED] = { .name = "uninitialised",
				    .title = "uninitialised global memory",
				    .advice =
					    "New memory holds anything. Copy to it or clear it first, and check the size of that copy." },
	[FINDING_LDS_UNINITIALISED] = { .name = "lds-uninitialised",
					.title = "uninitialised shared memory (LDS)",
					.advice =
						"Shared memory holds anything when a block starts. Write it first, and then wait at a barrier." },
	[FINDING_UNWRITTEN_RESULT] = { .name = "unwritten-result",
				       .title = "copy of a result that was never written",
				       .advice =
					       "Check that the launch succeeded and that its grid covers every element, or copy less." },
	[FINDING_RACE] = { .name = "race", .title = "race in global memory" },
	[FINDING_LDS_RACE] = { .name = "lds-race", .title = "race in shared memory (LDS)" },
	[FINDING_RACES_UNCHECKED] = { .name = "races-unchecked",
				      .title = "races are not looked for to the end",
				      .advice = "Try a smaller input.",
				      .is_note = true },
	[FINDING_DIVERGENT_BARRIER] = { .name = "divergent-barrier",
					.title = "divergent barrier",
					.advice =
						"Move the barrier to where every thread of the block reaches it." },
	[FINDING_BROKEN_RULE] = { .name = "broken-rule", .title = "broken rule" },
	[FINDING_CANNOT_RUN] = { .name = "cannot-run", .title = "code that cannot run" },
	[FINDING_LEAK] = { .name = "leak", .title = "leak", .is_note = true },
};
