/* Which GPUs a program gets, and how they copy, by machine and by environment variable. */
#include <string.h>

#include "support/command.h"
#include "support/environment.h"

#define THREE_GPUS "--gpu", "gfx906", "--gpu", "gfx1102", "--gpu", "gfx1100"
#define GFX906 "gfx906:sramecc+:xnack-"
#define ALL_THREE "1=" GFX906 " 2=gfx1102 3=gfx1100 ."

static const char *probe;

/* The arguments are the simulator's options, "--", "env", and the variables. */
#define PROBE(...) RUN_COMMAND(program_path("hsalite-sim").text, __VA_ARGS__, probe)

/* The first line lists the GPUs. Without a warning to expect, nothing may be printed. */
static void expect(struct command_result result, const char *gpus, const char *warning)
{
	assert_exit_status(&result, 0);
	if (warning)
		assert_contains(result.err, warning);
	else
		assert_string_equal(result.err, "");
	result.out[strcspn(result.out, "\n")] = '\0';
	assert_string_equal(result.out, gpus);
	command_result_free(&result);
}

static void expect_with(const char *variable, const char *gpus, const char *warning)
{
	expect(PROBE(THREE_GPUS, "--", "env", variable), gpus, warning);
}

static void a_mask_chooses_and_orders_until_its_first_wrong_entry(void **state)
{
	(void)state;
	expect_with("UNRELATED=1", ALL_THREE, NULL);
	expect_with("ROCR_VISIBLE_DEVICES=2,0", "3=gfx1100 1=" GFX906 " .", NULL);
	expect_with("ROCR_VISIBLE_DEVICES=\" 1 , 2\"\r", "2=gfx1102 3=gfx1100 .", NULL);
	expect_with("ROCR_VISIBLE_DEVICES=1,1,0", "2=gfx1102 .", NULL);
	expect_with("ROCR_VISIBLE_DEVICES=1,9,0", "2=gfx1102 .", NULL);
}

static void a_mask_that_hides_every_gpu_says_why(void **state)
{
	(void)state;
	expect_with("ROCR_VISIBLE_DEVICES=", ".", "ROCR_VISIBLE_DEVICES=\"\" hides every GPU");
	expect_with("ROCR_VISIBLE_DEVICES=-1", ".", "hides every GPU");
	expect_with("ROCR_VISIBLE_DEVICES=GPU-XX", ".", "hides every GPU");
	expect_with("ROCR_VISIBLE_DEVICES=\033[2J", ".", "\\x1b[2J");
}

static void an_override_relabels_only_its_own_generation(void **state)
{
	(void)state;
	expect_with("HSA_OVERRIDE_GFX_VERSION=11.0.2", "1=" GFX906 " 2=gfx1102 3=gfx1102 .",
		    "for the gfx906 of node 1");
	expect_with("HSA_OVERRIDE_GFX_VERSION_2=' 11.0.0 '", "1=" GFX906 " 2=gfx1100 3=gfx1100 .",
		    NULL);
	expect_with("HSA_OVERRIDE_GFX_VERSION=10.3.0", ALL_THREE, "gfx1030 code cannot run");
	expect_with("HSA_OVERRIDE_GFX_VERSION=", ALL_THREE, NULL);
	expect_with("HSA_OVERRIDE_GFX_VERSION=11.0", ALL_THREE,
		    "ignoring HSA_OVERRIDE_GFX_VERSION=11.0");
	expect_with("HSA_OVERRIDE_GFX_VERSION=gfx1100", ALL_THREE, "such as 11.0.0");
}

static void an_override_for_a_node_that_is_no_gpu_says_so(void **state)
{
	(void)state;
	expect_with("HSA_OVERRIDE_GFX_VERSION_0=11.0.0", ALL_THREE,
		    "ignoring HSA_OVERRIDE_GFX_VERSION_0, which names no GPU: that node is a CPU. "
		    "End the name with the node of a GPU (1, 2, 3)");
	expect_with("HSA_OVERRIDE_GFX_VERSION_4=11.0.0", ALL_THREE, "the driver has no such node");
	expect_with("HSA_OVERRIDE_GFX_VERSION_02=11.0.0", ALL_THREE, "the driver has no such node");
	expect_with("HSA_OVERRIDE_GFX_VERSION_\033=11.0.0", ALL_THREE, "VERSION_\\x1b, which");
	expect_with("HSA_OVERRIDE_GFX_VERSION_0=", ALL_THREE, NULL);
}

static void a_cu_mask_that_cannot_be_used_says_why(void **state)
{
	(void)state;
	expect_with("HSA_CU_MASK=\"0-7: 0-3\"\r", ALL_THREE, NULL);
	expect_with("HSA_CU_MASK=0:0-3;0xff", ALL_THREE,
		    "from the set \"0xff\" on: it needs one colon");
	expect_with("HSA_CU_MASK=0:0-3,1:0-3", ALL_THREE, "it needs one colon");
	expect_with("HSA_CU_MASK=0:", ALL_THREE, "other than numbers and ranges");
	expect_with("HSA_CU_MASK=0:1-2-3", ALL_THREE, "other than numbers and ranges");
	expect_with("HSA_CU_MASK=\033:,", ALL_THREE, "\"\\x1b:,\"");
	expect_with("HSA_CU_MASK=0:7-0", ALL_THREE, "runs backwards");
	expect_with("HSA_CU_MASK=0:0-3,3", ALL_THREE, "a number twice");
	expect_with("HSA_CU_MASK=0:0-3;0:4-7", ALL_THREE, "an earlier set");
	expect_with("HSA_CU_MASK=0:0x", ALL_THREE, "has no CU");
	expect_with("HSA_CU_MASK=0:0x-1", ALL_THREE, "hexadecimal digits");
	expect_with("HSA_CU_MASK=3:0-3", ALL_THREE, "names no GPU. Give an index below 3");
	expect_with("HSA_CU_MASK=1:32-99999999999999999999", ALL_THREE, "from 0 to 31");
	expect_with("HSA_CU_MASK=0-1:0-2", ALL_THREE,
		    "GPU 1 (gfx1102, 0000:06:00.0): its CUs work in pairs");
}

static size_t count_in(const char *text, const char *part)
{
	size_t count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static void a_cu_mask_holds_for_the_runtimes_own_queues_too(void **state)
{
	struct command_result result =
		PROBE("--", "env", "HSA_CU_MASK=0:0-3", "HSA_ENABLE_SDMA=0", "HSALITE_LOG=2");

	(void)state;
	assert_exit_status(&result, 0);
	assert_contains(result.err, "for copies and code");
	assert_int_equal(count_in(result.err, "SET_CU_MASK"),
			 count_in(result.err, "created queue"));
	command_result_free(&result);
}

static void variables_without_an_effect_are_named_in_one_warning(void **state)
{
	(void)state;
	expect(PROBE(THREE_GPUS, "--", "env", "HSA_TOOLS_LIB=x.so", "HSA_SCRATCH_MEM=0",
		     "HSA_DISABLE_CACHE=1", "HSA_DISABLE_IMAGE=0"),
	       ALL_THREE,
	       "ignoring HSA_DISABLE_IMAGE, HSA_SCRATCH_MEM, HSA_TOOLS_LIB, HSA_DISABLE_CACHE: only");
	expect(PROBE(THREE_GPUS, "--", "env", "HSA_TOOLS_LIB=", "HSA_DISABLE_CACHE=0",
		     "HSA_DISABLE_IMAGE=1", "HSA_PATH=/opt/rocm", "HIP_LAUNCH_BLOCKING=1"),
	       ALL_THREE, NULL);
}

static void a_size_is_a_number_of_bytes_with_or_without_a_unit(void **state)
{
	(void)state;
	expect_with("HSA_SCRATCH_SINGLE_LIMIT=0", ALL_THREE, NULL);
	expect_with("HSA_SCRATCH_SINGLE_LIMIT='4g'", ALL_THREE, NULL);
	expect_with("HSA_SCRATCH_SINGLE_LIMIT=-1", ALL_THREE, "give a number of bytes");
	expect_with("HSA_SCRATCH_SINGLE_LIMIT=M", ALL_THREE, "give a number of bytes");
	expect_with("HSA_SCRATCH_SINGLE_LIMIT=1,000", ALL_THREE, "give a number of bytes");
	expect_with("HSA_SCRATCH_SINGLE_LIMIT=99999999999999999999", ALL_THREE, "give a number");
	expect_with("HSALITE_PRINTF_BUFFER=0", ALL_THREE, "give 1 to 1073741824 bytes");
}

static void xnack_is_switched_where_the_driver_allows(void **state)
{
	(void)state;
	expect(PROBE("--gpu", "gfx90a", "--", "env", "HSA_XNACK=1"), "1=gfx90a:sramecc+:xnack+ .",
	       NULL);
	expect(PROBE("--gpu", "gfx90a", "--", "env", "HSA_XNACK=\"0\""),
	       "1=gfx90a:sramecc+:xnack- .", NULL);
	expect(PROBE("--gpu", "gfx906", "--", "env", "HSA_XNACK=1"), "1=" GFX906 " .",
	       "ignoring HSA_XNACK=1");
	expect_with("HSA_XNACK=maybe", ALL_THREE, "ignoring HSA_XNACK=maybe");
}

static bool log_shows(const char *variable, const char *part)
{
	struct command_result result = PROBE("--log", "--", "env", variable);
	bool is_there = strstr(result.err, part);

	assert_exit_status(&result, 0);
	command_result_free(&result);
	return is_there;
}

static void copies_work_without_sdma_and_without_interrupts(void **state)
{
	(void)state;
	assert_true(log_shows("HSA_ENABLE_SDMA=1", "SDMA copy"));
	assert_false(log_shows("HSA_ENABLE_SDMA= off ", "SDMA copy"));
	assert_true(log_shows("HSA_ENABLE_INTERRUPT=1", "SDMA trap"));
	assert_false(log_shows("HSA_ENABLE_INTERRUPT=0", "SDMA trap"));
}

static void copies_that_share_a_signal_are_all_counted_without_atomics(void **state)
{
	(void)state;
	expect(PROBE(THREE_GPUS, "--no-pcie-atomics", "--"), ALL_THREE, NULL);
	expect(PROBE(THREE_GPUS, "--no-pcie-atomics", "--linux", "6.1", "--small-bar", "--"),
	       ALL_THREE, NULL);
}

static void an_unsupported_gpu_is_named_and_its_neighbour_works(void **state)
{
	(void)state;
	expect(PROBE("--gpu", "gfx803", "--gpu", "gfx1102", "--"), "2=gfx1102 .", "node 1 (gfx803");
	expect(PROBE("--gpu", "gfx1102", "--gpu", "gfx1010", "--"), "1=gfx1102 .",
	       "node 2 (gfx1010");
}

static void a_container_gets_the_gpus_that_it_may_open(void **state)
{
	(void)state;
	expect(PROBE(THREE_GPUS, "--deny", "render0=ENOENT", "--deny", "gpu2", "--"), "2=gfx1102 .",
	       NULL);
	expect(PROBE(THREE_GPUS, "--deny", "render0=EPERM", "--deny", "render1=EACCES", "--"),
	       "3=gfx1100 .", "usermod");
}

static void without_any_gpu_init_fails_with_each_reason(void **state)
{
	struct command_result result =
		PROBE("--gpu", "gfx803", "--gpu", "gfx906", "--deny", "render1=EACCES", "--");

	(void)state;
	assert_exit_status(&result, 1);
	assert_contains(result.err, "gfx803");
	assert_contains(result.err, "/dev/dri/renderD129: Permission denied");
	command_result_free(&result);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mask_chooses_and_orders_until_its_first_wrong_entry),
		cmocka_unit_test(a_mask_that_hides_every_gpu_says_why),
		cmocka_unit_test(an_override_relabels_only_its_own_generation),
		cmocka_unit_test(an_override_for_a_node_that_is_no_gpu_says_so),
		cmocka_unit_test(a_cu_mask_that_cannot_be_used_says_why),
		cmocka_unit_test(a_cu_mask_holds_for_the_runtimes_own_queues_too),
		cmocka_unit_test(variables_without_an_effect_are_named_in_one_warning),
		cmocka_unit_test(a_size_is_a_number_of_bytes_with_or_without_a_unit),
		cmocka_unit_test(xnack_is_switched_where_the_driver_allows),
		cmocka_unit_test(copies_work_without_sdma_and_without_interrupts),
		cmocka_unit_test(copies_that_share_a_signal_are_all_counted_without_atomics),
		cmocka_unit_test(an_unsupported_gpu_is_named_and_its_neighbour_works),
		cmocka_unit_test(a_container_gets_the_gpus_that_it_may_open),
		cmocka_unit_test(without_any_gpu_init_fails_with_each_reason),
	};

	if (argc != 2)
		return 2;
	probe = argv[1];
	return cmocka_run_group_tests(tests, NULL, NULL);
}
