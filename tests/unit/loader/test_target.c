/* Target ids as text and as ELF flags, and which code runs on which GPU. */
#include "files.h"

static struct target_id parse(const char *text)
{
	struct target_id target;

	assert_true(target_parse(text, &target, NULL));
	return target;
}

static struct target_id target_with_flags(const char *path, uint32_t flags)
{
	struct file file = read_file(path);

	header_of(file)->e_flags = flags;
	return open_file(file)->target;
}

static void every_processor_that_llvm_knows_is_named_with_its_features(void **state)
{
	char *list = strdup((char *)read_file("loader/processors.txt").bytes);
	char *rest = list;
	int count = 0;

	(void)state;
	for (char *name; (name = strtok_r(rest, " \n", &rest)); count++) {
		uint32_t flags = strtoul(rest, &rest, 16);
		struct target_id target = target_with_flags("gfx906/loader-arguments-v6.co", flags);

		assert_string_equal(target_name(&target).text, name);
		assert_ptr_equal(processor_find(name), target.processor);
		/* LLVM 21 has only begun this one, and does not yet give it xnack. */
		if (LLVM_VERSION == 21 && strcmp(name, "gfx1250") == 0)
			continue;
		assert_int_equal(target.processor->has_xnack, (flags & 0x300) != 0);
		assert_int_equal(target.processor->has_sramecc, (flags & 0xc00) != 0);
		assert_int_equal(target.generic_version, flags >> 24);
	}
	assert_true(count >= 45);
	free(list);
}

static void objects_report_the_version_and_processor_that_they_were_built_for(void **state)
{
	(void)state;
	for (size_t i = 0; i < BUILD_COUNT; i++) {
		const struct code_object *object = open_path(builds[i].shapes);

		assert_int_equal(object->version, builds[i].version);
		assert_string_equal(object->target.processor->name, builds[i].processor);
	}
}

static void feature_flags_are_read_as_each_version_defines_them(void **state)
{
	/* The flags are those that clang writes for each name. */
	static const struct {
		const char *path;
		uint32_t flags;
		const char *name;
	} cases[] = {
#if HAS_CLANG_15
		{ "gfx906/loader-shapes-v3.co", 0x32f, "gfx906:sramecc+:xnack+" },
		{ "gfx906/loader-shapes-v3.co", 0x22f, "gfx906:sramecc+:xnack-" },
		{ "gfx906/loader-shapes-v3.co", 0x02c, "gfx900:xnack-" },
		{ "gfx906/loader-shapes-v3.co", 0x047, "gfx1102" },
#endif
		{ "gfx906/loader-shapes-v4.co", 0x72f, "gfx906:xnack+" },
		{ "gfx906/loader-shapes-v4.co", 0x92f, "gfx906:sramecc-" },
		{ "gfx906/loader-shapes-v4.co", 0xe2f, "gfx906:sramecc+:xnack-" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct target_id target = target_with_flags(cases[i].path, cases[i].flags);

		assert_string_equal(target_name(&target).text, cases[i].name);
	}
}

static void an_unknown_machine_or_an_impossible_feature_is_refused(void **state)
{
	struct file file = read_file(PLAIN);
	struct loader_error error;

	(void)state;
	header_of(file)->e_flags = 0xfe;
	assert_refused(file, "unknown AMD GPU (machine 0xfe)");

	header_of(file)->e_flags = 0x347;
	assert_null(code_object_open(file.bytes, file.size, &error));
	assert_int_equal(error.reason, LOADER_INVALID_TARGET);
	assert_contains(error.message, "gfx1102 has no xnack");
}

static void names_are_read_in_any_order_and_printed_in_the_standard_one(void **state)
{
	struct target_id target = parse("amdgcn-amd-amdhsa--gfx90a:xnack+:sramecc-");

	(void)state;
	assert_string_equal(target_name(&target).text, "gfx90a:sramecc-:xnack+");
	assert_int_equal(parse("gfx900").xnack, FEATURE_ANY);
	assert_int_equal(parse("gfx900").sramecc, FEATURE_UNSUPPORTED);

	target = target_of_gpu(processor_find("gfx900"), true, false);
	assert_string_equal(target_name(&target).text, "gfx900:xnack-");
}

static void malformed_names_are_refused(void **state)
{
	static const char *const names[] = {
		"",
		"gfx90",
		"gfx9060",
		"sm_80",
		"gfx906:",
		"gfx906:xnack",
		"gfx906:xnack+x",
		"gfx906:xnack+:xnack-",
		"gfx906:tgsplit+",
		"gfx900:sramecc+",
		"gfx1100:xnack-",
		"amdgcn-amd-amdhsa--",
	};
	struct loader_error error;
	struct target_id target;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		assert_false(target_parse(names[i], &target, &error));
		assert_int_equal(error.reason, LOADER_INVALID_TARGET);
		assert_contains(error.message, names[i]);
	}
	assert_null(processor_find("gfx906:xnack-"));
}

static void code_runs_where_the_processor_and_every_set_feature_agree(void **state)
{
	static const struct {
		const char *code, *gpu;
		bool runs;
	} cases[] = {
		{ "gfx1102", "gfx1102", true },
		{ "gfx1100", "gfx1102", false },
		{ "gfx900", "gfx906:sramecc+:xnack-", false },
		{ "gfx906", "gfx906:sramecc+:xnack-", true },
		{ "gfx906:xnack-", "gfx906:sramecc+:xnack-", true },
		{ "gfx906:xnack+", "gfx906:sramecc+:xnack-", false },
		{ "gfx906:sramecc+", "gfx906:sramecc+:xnack-", true },
		{ "gfx906:sramecc-", "gfx906:sramecc+:xnack-", false },
		{ "gfx9-generic:xnack-", "gfx906:sramecc+:xnack-", true },
		{ "gfx9-generic:xnack+", "gfx906:sramecc+:xnack-", false },
		{ "gfx9-4-generic", "gfx942:sramecc+:xnack-", true },
		{ "gfx9-4-generic", "gfx90a:sramecc+:xnack-", false },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct target_id code = parse(cases[i].code), gpu = parse(cases[i].gpu);

		assert_int_equal(target_runs_on(&code, &gpu, NULL), cases[i].runs);
	}
}

static void generic_objects_run_on_their_family_alone(void **state)
{
	/* LLVM, AMDGPUUsage.rst, "Generic Processors". */
	static const struct {
		const char *gpu;
		int family;
	} gpus[] = {
		{ "gfx900", 9 },   { "gfx902", 9 },   { "gfx904", 9 },	 { "gfx906", 9 },
		{ "gfx909", 9 },   { "gfx90c", 9 },   { "gfx908", 0 },	 { "gfx90a", 0 },
		{ "gfx942", 0 },   { "gfx1030", 0 },  { "gfx1100", 11 }, { "gfx1101", 11 },
		{ "gfx1102", 11 }, { "gfx1103", 11 }, { "gfx1150", 11 }, { "gfx1151", 11 },
		{ "gfx1152", 11 }, { "gfx1153", 11 }, { "gfx1200", 0 },
	};
	struct target_id gfx9 = open_path("gfx9-generic/loader-generic.co")->target;
	struct target_id gfx11 = open_path("gfx11-generic/loader-generic.co")->target;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(gpus); i++) {
		struct target_id gpu = target_of_gpu(processor_find(gpus[i].gpu), true, false);

		assert_int_equal(target_runs_on(&gfx9, &gpu, NULL), gpus[i].family == 9);
		assert_int_equal(target_runs_on(&gfx11, &gpu, NULL), gpus[i].family == 11);
	}
}

static void generic_version_0_runs_nowhere_and_later_ones_do(void **state)
{
	struct target_id gpu = parse("gfx1102");
	struct target_id none = target_with_flags("gfx11-generic/loader-generic.co", 0x00000054);
	struct target_id later = target_with_flags("gfx11-generic/loader-generic.co", 0x02000054);

	(void)state;
	assert_false(target_runs_on(&none, &gpu, NULL));
	assert_true(target_runs_on(&later, &gpu, NULL));
}

static void a_mismatch_names_both_targets_and_the_way_to_rebuild(void **state)
{
	struct target_id code = parse("gfx906:xnack+"), gpu = parse("gfx1102");
	struct loader_error error;

	(void)state;
	assert_false(target_runs_on(&code, &gpu, &error));
	assert_int_equal(error.reason, LOADER_WRONG_GPU);
	assert_contains(error.message, "gfx906:xnack+");
	assert_contains(error.message, "hsalite-cc --gpu gfx1102");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_processor_that_llvm_knows_is_named_with_its_features),
		cmocka_unit_test(objects_report_the_version_and_processor_that_they_were_built_for),
		cmocka_unit_test(feature_flags_are_read_as_each_version_defines_them),
		cmocka_unit_test(an_unknown_machine_or_an_impossible_feature_is_refused),
		cmocka_unit_test(names_are_read_in_any_order_and_printed_in_the_standard_one),
		cmocka_unit_test(malformed_names_are_refused),
		cmocka_unit_test(code_runs_where_the_processor_and_every_set_feature_agree),
		cmocka_unit_test(generic_objects_run_on_their_family_alone),
		cmocka_unit_test(generic_version_0_runs_nowhere_and_later_ones_do),
		cmocka_unit_test(a_mismatch_names_both_targets_and_the_way_to_rebuild),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
