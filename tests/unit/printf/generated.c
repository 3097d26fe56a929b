/* Random printf calls that the compiler has built, run on the GPU, against the host's printf. */
#include "unit/printf/generated.h"

#include <stdio.h>
#include <string.h>

#include "hsalite/launch/output.h"

struct comparison {
	const struct batch *batch;
	unsigned seen;
	int sizes[2000];
	char mismatch[4096]; /* the first */
};

/* One printf gives one callback, in the order of the calls. */
static void compare(void *data, int stream, const char *text, size_t length)
{
	struct comparison *comparison = data;
	const struct call *call = next_call(comparison->batch->language, comparison->seen);
	bool is_same = stream == 1 && length == (size_t)call->expected_size &&
		       !memcmp(text, call->expected, length);

	comparison->sizes[comparison->seen++ % COUNT_OF(comparison->sizes)] = call->expected_size;
	if (!is_same && !comparison->mismatch[0])
		snprintf(comparison->mismatch, sizeof(comparison->mismatch),
			 "printf(\"%s\"%.1000s) gave \"%.*s\", not \"%.1000s\"", call->format,
			 call->source, length < 1000 ? (int)length : 1000, text, call->expected);
}

static void check_batch(hsalite_gpu *gpu, const struct batch *batch)
{
	static struct comparison comparison;
	bool makes_host_calls = batch == &hostcall_batch;
	int *results = host_memory(gpu, batch->count * sizeof(*results));
	unsigned zero = 0;
	char name[32];

	snprintf(name, sizeof(name), "generated-%s", batch->name);
	hsalite_module *module = load_module(gpu, name);

	comparison = (struct comparison){ .batch = batch };
	seed_calls(batch->seed);
	memset(results, 0x55, batch->count * sizeof(*results));
	assert_ok(hsalite_services_set_output(hsalite_gpu_services(gpu), compare, &comparison));
	for (unsigned first = 0; first < batch->count; first += CALLS_PER_KERNEL) {
		snprintf(name, sizeof(name), "calls_%u", first);

		hsa_status_t status =
			LAUNCH(kernel_of(module, name), NULL, ARGUMENT(results), ARGUMENT(zero));

		if (makes_host_calls && !was_launched(gpu, status))
			return;
		assert_ok(hsalite_wait(gpu, PATIENCE_NS));
	}
	assert_string_equal(comparison.mismatch, "");
	assert_int_equal(comparison.seen, batch->count);
	/* A buffered printf cannot know its length, and returns 0. */
	for (unsigned i = 0; i < batch->count; i++)
		assert_int_equal(results[i], makes_host_calls ? comparison.sizes[i] : 0);
}

static void two_thousand_calls_agree_over_hostcall(void **state)
{
	check_batch(*state, &hostcall_batch);
}

static void three_hundred_calls_agree_over_hips_buffer(void **state)
{
	check_batch(*state, &buffered_batch);
}

static void three_hundred_calls_with_vectors_agree_over_opencls_buffer(void **state)
{
	check_batch(*state, &opencl_batch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		GPU_TEST(two_thousand_calls_agree_over_hostcall),
		GPU_TEST(three_hundred_calls_agree_over_hips_buffer),
		GPU_TEST(three_hundred_calls_with_vectors_agree_over_opencls_buffer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
