/* Collects the snippets, builds them into their frame with hsalite-cc, and launches them. */
#include "rig.h"

#include <hsalite/launch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/environment.h"

#define MAX_SNIPPETS 2048
#define COMPARED_WAVES 30
#define MAX_TESTS 32
#define MAX_TEXT 1024
#define SHOWN_PER_SNIPPET 3
#define TIMEOUT_NS UINT64_C(120000000000)

static const struct frame {
	const char *file, *clang_language;
	const char *opening, *before_number, *after_number, *after_snippet, *closing;
} frames[] = {
	[ASSEMBLY] = { "assembly.S", "assembler-with-cpp", "", "begin_snippet ", "\n",
		       "\nend_snippet\n", "" },
	[COMPILED_C] = { "compiled.c", "c",
			 "static void run_snippet(uint32_t snippet, uint32_t *v, global_word *memory)\n"
			 "{ switch (snippet) {\n",
			 "case ", ": { ", " } break;\n", "} }\n" },
};

enum generation gpu;
enum language language;
unsigned lanes;
struct wave *waves;

static const char *target;
static hsalite_gpu *device;
static hsalite_kernel *kernel; /* null while the snippets are being collected */
static void *device_memory;

static char *snippets[MAX_SNIPPETS];
static uint32_t snippet_count, current_snippet;
static unsigned snippet_mismatches, test_mismatches;
static uint64_t seed, random_state, waves_run;

static void must(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS)
		fail_test("%s", hsalite_last_error());
}

const char *text(const char *format, ...)
{
	static char texts[8][MAX_TEXT];
	static unsigned next;
	char *result = texts[next++ % COUNT_OF(texts)];
	va_list arguments;

	va_start(arguments, format);
	assert_in_range(vsnprintf(result, MAX_TEXT, format, arguments), 0, MAX_TEXT - 1);
	va_end(arguments);
	return result;
}

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t random_bits(void)
{
	uint64_t bits = random_state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

uint32_t random_below(uint32_t limit)
{
	return (random_bits() >> 32) * limit >> 32;
}

void randomise_wave(struct wave *wave, unsigned number)
{
	uint64_t some = random_bits(), others = random_bits();
	uint64_t one = UINT64_C(1) << random_below(lanes);
	uint64_t masks[] = { UINT64_MAX, some,	  some & others, some | others, one,
			     ~one,	 one - 1, ~(one - 1),	 some << 32,	(uint32_t)some };

	wave->exec = masks[number % COUNT_OF(masks)] & low_bits(lanes);
	wave->vcc = random_bits();
	wave->mode = MODE_DEFAULT;
	for (unsigned lane = 0; lane < lanes; lane++)
		for (unsigned n = 0; n < WAVE_VGPRS; n += 2)
			write_pair(&wave->v[lane][n], random_bits());
}

void mismatch(const char *format, ...)
{
	va_list arguments;

	test_mismatches++;
	if (snippet_mismatches++ == 0)
		fprintf(stderr, "%s, wave%u, seed %" PRIu64 ": %s\n", target, lanes, seed,
			snippets[current_snippet]);
	if (snippet_mismatches > SHOWN_PER_SNIPPET)
		return;
	fputc('\t', stderr);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
}

void expect_wave(const struct wave *actual, const struct wave *expected)
{
	if (actual->exec != expected->exec || actual->vcc != expected->vcc)
		mismatch("EXEC %" PRIx64 " and VCC %" PRIx64 ", not %" PRIx64 " and %" PRIx64,
			 actual->exec, actual->vcc, expected->exec, expected->vcc);
	for (unsigned lane = 0; lane < lanes; lane++)
		for (unsigned n = 0; n < WAVE_VGPRS; n++)
			if (actual->v[lane][n] != expected->v[lane][n])
				mismatch("EXEC %" PRIx64 ": v%u of lane %u is %#x, not %#x",
					 expected->exec, n, lane, actual->v[lane][n],
					 expected->v[lane][n]);
}

bool load_snippet(const char *format, ...)
{
	char snippet[MAX_TEXT];
	va_list arguments;

	va_start(arguments, format);
	assert_in_range(vsnprintf(snippet, sizeof(snippet), format, arguments), 1, MAX_TEXT - 1);
	va_end(arguments);

	current_snippet = 0;
	while (current_snippet < snippet_count && strcmp(snippets[current_snippet], snippet) != 0)
		current_snippet++;
	if (current_snippet == snippet_count) {
		assert_true(!kernel && snippet_count < MAX_SNIPPETS);
		snippets[snippet_count] = strdup(snippet);
		assert_non_null(snippets[snippet_count++]);
	}
	snippet_mismatches = 0;
	random_state = seed;
	for (const char *letter = snippet; *letter; letter++)
		random_state = random_bits() + (unsigned char)*letter;
	return kernel;
}

void run_waves(unsigned count)
{
	hsalite_launch_options options = { .size = sizeof(options),
					   .grid = { count * lanes },
					   .block = { lanes } };
	hsalite_argument arguments[] = { { &waves, sizeof(void *) },
					 { &device_memory, sizeof(device_memory) },
					 { &current_snippet, sizeof(current_snippet) } };

	assert_in_range(count, 1, MAX_WAVES);
	must(hsalite_launch(kernel, &options, arguments, COUNT_OF(arguments)));
	must(hsalite_wait(device, TIMEOUT_NS));
	waves_run += count;
}

void compare_waves(lane_model *model, const void *data)
{
	static struct wave before[COMPARED_WAVES];

	for (unsigned i = 0; i < COMPARED_WAVES; i++) {
		randomise_wave(&before[i], i);
		waves[i] = before[i];
	}
	run_waves(COMPARED_WAVES);
	for (unsigned i = 0; i < COMPARED_WAVES; i++) {
		struct wave expected = before[i];

		for (unsigned lane = 0; lane < lanes; lane++)
			model(&expected, lane, &before[i], data);
		expect_wave(&waves[i], &expected);
	}
}

static void write_source(const char *path, const struct frame *frame)
{
	FILE *file = fopen(path, "w");

	if (!file)
		fail_test("cannot write %s", path);
	fprintf(file, "#include \"%s\"\n%s", frame->file, frame->opening);
	for (uint32_t i = 0; i < snippet_count; i++)
		fprintf(file, "%s%u%s%s%s", frame->before_number, i, frame->after_number,
			snippets[i], frame->after_snippet);
	fputs(frame->closing, file);
	assert_int_equal(fclose(file), 0);
}

static int build_snippets(void **state)
{
	const struct frame *frame = &frames[language == ASSEMBLY ? ASSEMBLY : COMPILED_C];
	char folder[] = P_tmpdir "/hsalite-checks.XXXXXX";
	hsalite_module *module;

	(void)state;
	assert_non_null(mkdtemp(folder));
	const char *source = text("%s/source", folder), *object = text("%s/object", folder);
	write_source(source, frame);
	struct command_result compiler = RUN_COMMAND(
		program_path("hsalite-cc").text, "--gpu", target, "-I", FRAME_FOLDER,
		lanes == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64",
		text("-DLANES=%u", lanes), "-Xclang",
		text("-fdenormal-fp-math-f32=%s",
		     language == FLUSHING_C ? "preserve-sign" : "ieee"),
		"-fno-strict-aliasing", "-mllvm", "-amdgpu-atomic-optimizer-strategy=DPP", "-x",
		frame->clang_language, source, "-o", object);
	hsa_status_t loaded = hsalite_module_load_file(device, object, &module);
	unlink(source);
	unlink(object);
	rmdir(folder);

	fputs(compiler.err, stderr);
	assert_int_equal(compiler.status, 0);
	command_result_free(&compiler);
	must(loaded);
	must(hsalite_module_find_kernel(module, "run", &kernel));
	return 0;
}

static void run_list(void **state)
{
	const struct check_list *list = *state;
	uint64_t waves_before = waves_run;

	test_mismatches = 0;
	list->run();
	if (test_mismatches)
		fail_test("%u results are wrong", test_mismatches);
	if (waves_run == waves_before)
		skip_because("this GPU has none of these instructions");
}

static int run_lists(const struct check_list *lists, size_t count)
{
	struct CMUnitTest tests[MAX_TESTS];

	assert_in_range(count, 1, MAX_TESTS);
	kernel = NULL;
	for (size_t i = 0; i < count; i++) {
		lists[i].run();
		tests[i] = (struct CMUnitTest){ .name = lists[i].name,
						.test_func = run_list,
						.initial_state = (void *)&lists[i] };
	}
	waves_run = 0;
	int failed = _cmocka_run_group_tests(lanes == 32 ? "wave32" : "wave64", tests, count,
					     build_snippets, NULL);
	printf("%s, wave%u: %u snippets on %" PRIu64 " waves\n", target, lanes, snippet_count,
	       waves_run);
	while (snippet_count)
		free(snippets[--snippet_count]);
	return failed;
}

static enum generation generation_of(const char *name)
{
	static const char *const prefixes[] = {
		[GFX906] = "gfx906", [GFX908] = "gfx908", [GFX90A] = "gfx90a",
		[GFX942] = "gfx942", [GFX950] = "gfx950", [GFX10] = "gfx10",
		[GFX11] = "gfx110",  [GFX115] = "gfx115", [GFX12] = "gfx12",
	};

	for (enum generation generation = GFX906; generation < COUNT_OF(prefixes); generation++)
		if (strncmp(name, prefixes[generation], strlen(prefixes[generation])) == 0)
			return generation;
	return GFX900;
}

int run_checks(enum language chosen, const struct check_list *lists, size_t count, int argc,
	       char **argv)
{
	const char *seed_text = getenv("HSALITE_TEST_SEED");
	int failed = 0;

	seed = seed_text ? strtoull(seed_text, NULL, 0) : 1;
	language = chosen;
	target = required_variable("HSALITE_TEST_TARGET");
	gpu = generation_of(target);
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);

	must(hsalite_gpu_open(0, &device));
	must(hsalite_allocate(device, HSALITE_MEMORY_HOST, MAX_WAVES * sizeof(*waves),
			      (void **)&waves));
	must(hsalite_allocate(device, HSALITE_MEMORY_DEVICE, MAX_WAVES * WAVE_MEMORY_BYTES,
			      &device_memory));
	for (lanes = gpu >= GFX10 ? 32 : 64; lanes <= 64; lanes *= 2)
		failed += run_lists(lists, count);
	hsalite_gpu_close(device);
	return failed != 0;
}
