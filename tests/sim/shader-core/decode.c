/*
 * Holds the decoder against llvm-mc. Every opcode number of every format is tried with several
 * fillings of its other fields: whatever LLVM accepts must get the same name and length from us,
 * and every row of our tables must be among what LLVM accepts.
 */
#include "isa/decode/decode.h"
#include "isa/operations.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sim/shader-core/rig.h"
#include "support/command.h"

#define MAX_PROBES 65536
#define MARKER_TEXT "\ts_nop 0x7abc"

/*
 * What follows an instruction. It serves as a literal that no inline constant could replace, as
 * a DPP word and as an SDWA word; if it is not needed, it is an instruction of its own.
 */
#define SUFFIX 0x06060602U

/* The third word of this format holds addresses, and LLVM wants zeros for those not in use. */
#define GFX12_SAMPLE 0xe4000000U

/* Misplaced literals: in v_accvgpr_mov_b32, and for LLVM 22 in gfx9's VOP3 or as a barrier. */
static bool crashes_llvm(const char *target, const uint32_t *words)
{
	const bool is_long = !is_rdna(target) && words[0] >> 26 == 0x34;
	const bool has_literal = (words[1] & 0x1ff) == 0xff || (words[1] >> 18 & 0x1ff) == 0xff;
	const bool is_barrier = is_gfx12(target) && words[0] >= 0xbe804eff &&
				words[0] <= 0xbe8052ff && (words[0] & 0xff) == 0xff;

	return words[0] == 0x7e00a4ff ||
	       (llvm_version(target) > 19 && ((is_long && has_literal) || is_barrier));
}

/* The opcodes of AMD's RDNA3 and RDNA4 guides that LLVM 19 lacks. */
static bool is_newer_than_llvm(const char *target, const char *name)
{
	static const char *const on_gfx12[] = { "v_dual_dot2acc_f32_f16", "s_alloc_vgpr",
						"ds_bpermute_fi_b32",	  "ds_bvh_stack_push",
						"image_bvh_dual",	  "image_bvh8" };

	for (unsigned i = 0; is_gfx12(target) && i < COUNT_OF(on_gfx12); i++)
		if (strncmp(name, on_gfx12[i], strlen(on_gfx12[i])) == 0)
			return true;
	return strcmp(name, "v_dual_dot2acc_f32_bf16") == 0 || strcmp(name, "v_swap_b16") == 0;
}

/* What LLVM has since dropped, or put behind a feature, on one target or another. */
static bool is_older_than_llvm(const char *target, const char *name)
{
	static const char *const dropped[] = { "s_singleuse_vdst", "buffer_store_lds_dword",
					       "buffer_wbinvl1",   "buffer_load_lds_",
					       "s_wakeup_barrier", "v_mov_b16" };

	for (unsigned i = 0; llvm_version(target) > 19 && i < COUNT_OF(dropped); i++)
		if (strncmp(name, dropped[i], strlen(dropped[i])) == 0)
			return true;
	return false;
}

struct filling {
	uint32_t first;
	uint32_t second;
};

/* clang-format off */
#define SOURCES(a, b, c) ((a) | (b) << 9 | (c) << 18)
#define SCALAR_FILLINGS { { 0, SUFFIX }, { 0xff, SUFFIX }, { 0xff00, SUFFIX } }
#define SHORT_FILLINGS { { 0, SUFFIX }, { 0x102, SUFFIX }, { 0xff, SUFFIX }, { 0xf9, SUFFIX }, \
	{ 0xf9, 0x06060002 }, { 0xf9, 0x00060602 }, { 0xfa, 0xff00e402 }, { 0xe9, SUFFIX } }
#define LONG_FILLINGS(bits) { { bits, 0 }, { 0, SOURCES(0x102, 0, 0) }, { 0, SOURCES(0x102, 0x104, 0) }, \
	{ 0, SOURCES(0x102, 0x104, 0x108) }, { 0, SOURCES(0x102, 4, 8) }, { 0, SOURCES(0xff, 0x104, 0) }, \
	{ 0, SOURCES(0x102, 0x104, 0xff) }, { 0, SOURCES(0xfa, 0x104, 0x108) }, { 0, SOURCES(0xe9, 0x104, 0) }, \
	{ bits, 3 << 27 | SOURCES(0x102, 0x104, 0) }, { bits, 3 << 27 | SOURCES(0x102, 0, 0) }, \
	{ bits, 3 << 27 | SOURCES(0x100, 0x108, 0x110) }, { 0x7e, SOURCES(0x102, 0x104, 0) } }
#define FLAT_FILLINGS(glc, off) { { 0, 0 }, { glc, 0 }, { 0, (off) << 16 }, { glc, (off) << 16 } }
#define WIDE_FLAT_FILLINGS { { 0, 0 }, { 0, 1 << 20 }, { 0x7c, 0 }, { 0x7c, 1 << 20 } }
#define IMAGE_FILLINGS { { 0x100, 0 }, { 0xf00, 0 }, { 0x300, 0 }, { 0x1f80, 0 }, { 0x8f80, 0 }, { 0xf05, 0 } }

/* Written from "Microcode Formats" in AMD's guides. A row ends at its first empty filling but one. */
static const struct format_probe {
	const char *family;
	uint32_t prefix;
	unsigned opcode_position;
	unsigned opcodes;
	struct filling fillings[14];
} formats[] = {
	{ "gfx", 0x80000000, 23, 96, SCALAR_FILLINGS },
	{ "gfx", 0xb0000000, 23, 29, { { 1, SUFFIX } } },
	{ "gfx", 0xbe800000, 8, 256, { { 0, SUFFIX }, { 0xff, SUFFIX } } },
	{ "gfx", 0xbf000000, 16, 128, SCALAR_FILLINGS },
	{ "gfx", 0xbf800000, 16, 128, { { 0, SUFFIX } } },
	{ "gfx", 0x00000000, 25, 62, SHORT_FILLINGS },
	{ "gfx", 0x7e000000, 9, 256, SHORT_FILLINGS },
	{ "gfx", 0x7c000000, 17, 256, SHORT_FILLINGS },
	{ "gfx9", 0xc0000000, 18, 256, { { 0, 0 }, { 1 << 17, 0 } } },
	{ "gfx9", 0xc4000000, 0, 1, { { 0, 0 } } },
	{ "gfx9", 0xd0000000, 16, 1024, LONG_FILLINGS(0x4000) },
	{ "gfx9", 0xd4000000, 16, 4, { { 0, SUFFIX } } },
	{ "gfx9", 0xd8000000, 17, 256, { { 0, 0 }, { 1 << 16, 0 } } },
	{ "gfx9", 0xdc000000, 18, 128, FLAT_FILLINGS(1 << 16, 0x7f) },
	{ "gfx9", 0xdc004000, 18, 128, FLAT_FILLINGS(1 << 16, 0x7f) },
	{ "gfx9", 0xdc008000, 18, 128, FLAT_FILLINGS(1 << 16, 0x7f) },
	{ "gfx9", 0xe0000000, 18, 128, { { 0, 0 }, { 1 << 14, 0 }, { 1 << 16, 0 } } },
	{ "gfx9", 0xe8000000, 15, 16, { { 0, 0 } } },
	{ "gfx9", 0xf0000000, 18, 128, IMAGE_FILLINGS },
	{ "gfx950", 0xd0000000, 16, 1024, { { 0, SOURCES(0x110, 0x120, 0) }, { 0, SOURCES(0x110, 0x120, 0x130) } } },
	{ "gfx10", 0xc8000000, 16, 4, { { 0, SUFFIX } } },
	{ "gfx10", 0xcc000000, 16, 128, LONG_FILLINGS(0x4000) },
	{ "gfx10", 0xd4000000, 16, 1024, LONG_FILLINGS(0) },
	{ "gfx10", 0xd4000000, 16, 1024, { { 0, SOURCES(0, 0x104, 0) } } },
	{ "gfx10", 0xd8000000, 18, 256, { { 0, 0 }, { 1 << 17, 0 } } },
	{ "gfx10", 0xdc000000, 18, 128, FLAT_FILLINGS(1 << 16, 0x7d) },
	{ "gfx10", 0xdc004000, 18, 128, FLAT_FILLINGS(1 << 16, 0x7d) },
	{ "gfx10", 0xdc008000, 18, 128, FLAT_FILLINGS(1 << 16, 0x7d) },
	{ "gfx10", 0xe0000000, 18, 256, { { 0, 0 }, { 1 << 14, 0 }, { 1 << 16, 0 } } },
	{ "gfx10", 0xe8000000, 16, 8, { { 0, 0 }, { 0, 1 << 21 } } },
	{ "gfx10", 0xf0000000, 18, 128, { { 0x100, 0 }, { 0xf00, 0 }, { 0x300, 0 }, { 0x10a, 0 },
		{ 0x101, 0 }, { 0x131, 0 }, { 0x9f01, 0 } } },
	{ "gfx10", 0xf4000000, 18, 256, { { 0, 0 } } },
	{ "gfx10", 0xf8000000, 0, 1, { { 0, 0 } } },
	{ "gfx11", 0xc8000000, 17, 512, { { 0x100, 0x301 }, { 0x100, 0x101 }, { 0xff, 0x301 } } },
	{ "gfx11", 0xcc000000, 16, 128, LONG_FILLINGS(0x4000) },
	{ "gfx11", 0xcd000000, 16, 128, { { 0, SOURCES(0x102, 0x104, 0x108) } } },
	{ "gfx11", 0xce000000, 20, 4, { { 0, SUFFIX } } },
	{ "gfx11", 0xd4000000, 16, 1024, LONG_FILLINGS(0) },
	{ "gfx11", 0xd8000000, 18, 256, { { 0, 0 }, { 1 << 17, 0 } } },
	{ "gfx11", 0xdc000000, 18, 128, FLAT_FILLINGS(1 << 14, 0x7c) },
	{ "gfx11", 0xdc010000, 18, 128, FLAT_FILLINGS(1 << 14, 0x7c) },
	{ "gfx11", 0xdc020000, 18, 128, FLAT_FILLINGS(1 << 14, 0x7c) },
	{ "gfx11", 0xe0000000, 18, 256, { { 0, 0 }, { 1 << 14, 0 } } },
	{ "gfx11", 0xe8000000, 15, 16, { { 0, 0 } } },
	{ "gfx11", 0xf0000000, 18, 256, IMAGE_FILLINGS },
	{ "gfx11", 0xf4000000, 18, 256, { { 0, 0 } } },
	{ "gfx11", 0xf8000000, 0, 1, { { 0, 0 } } },
	{ "gfx12", 0xc4000000, 14, 256, { { 0x7c, 1 << 23 }, { 0x7c, 1 << 23 | 1 << 20 } } },
	{ "gfx12", 0xc8000000, 17, 512, { { 0x100, 0x301 }, { 0x100, 0x101 }, { 0xff, 0x301 } } },
	{ "gfx12", 0xcc000000, 16, 128, LONG_FILLINGS(0x4000) },
	{ "gfx12", 0xcd000000, 16, 128, { { 0, SOURCES(0x102, 0x104, 0x108) } } },
	{ "gfx12", 0xce000000, 20, 4, { { 0, SUFFIX } } },
	{ "gfx12", 0xd0000000, 14, 256, { { 1 << 22, 0 }, { 15 << 22, 0 }, { 3 << 22, 0 }, { 15 << 22 | 0x10, 0 } } },
	{ "gfx12", 0xd4000000, 16, 1024, LONG_FILLINGS(0) },
	{ "gfx12", 0xd4000000, 16, 1024, { { 0, SOURCES(2, 0, 0) }, { 0, SOURCES(0xff, 0, 0) } } },
	{ "gfx12", 0xd8000000, 18, 256, { { 0, 0 } } },
	{ "gfx12", GFX12_SAMPLE, 14, 256, { { 1 << 22, 0 }, { 15 << 22, 0 }, { 1 << 22 | 6, 0 } } },
	{ "gfx12", 0xec000000, 14, 256, WIDE_FLAT_FILLINGS },
	{ "gfx12", 0xed000000, 14, 256, WIDE_FLAT_FILLINGS },
	{ "gfx12", 0xee000000, 14, 256, WIDE_FLAT_FILLINGS },
	{ "gfx12", 0xf4000000, 13, 64, { { 0, 0 } } },
	{ "gfx12", 0xf8000000, 0, 1, { { 0, 0 } } },
};
/* clang-format on */

struct survey {
	const char *target;
	uint32_t probes[MAX_PROBES][MAX_INSTRUCTION_WORDS];
	unsigned probe_count;
	unsigned accepted;
	unsigned disagreements;
	bool confirmed[MAX_PROBES]; /* by row of our tables */
};

static void add_probes(struct survey *survey, const struct format_probe *format)
{
	for (unsigned opcode = 0; opcode < format->opcodes; opcode++) {
		for (const struct filling *filling = format->fillings;
		     filling == format->fillings || filling->first || filling->second; filling++) {
			uint32_t *words = survey->probes[survey->probe_count++];

			assert_in_range(survey->probe_count, 0, MAX_PROBES - 1);
			words[0] =
				format->prefix | opcode << format->opcode_position | filling->first;
			words[1] = filling->second;
			words[2] = format->prefix == GFX12_SAMPLE ? 0 : SUFFIX;
			words[3] = SUFFIX;
			if (crashes_llvm(survey->target, words))
				survey->probe_count--;
		}
	}
}

/* On gfx950, two words that name the scales may stand before an opcode of VOP3P. */
static void add_scaled_probes(struct survey *survey)
{
	for (uint32_t opcode = 0; opcode < 128; opcode++) {
		const uint32_t words[] = { 0xd3ac0000, SOURCES(0x101, 0x102, 0),
					   0xd3800800 | opcode << 16,
					   SOURCES(0x110, 0x118, 0x120) };

		memcpy(survey->probes[survey->probe_count++], words, sizeof(words));
	}
}

/* llvm-mc skips a bracketed block at its first error, so a marker after each keeps the count. */
static struct command_result disassemble(const struct survey *survey)
{
	char *text;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		fail_test("no memory for the probes");
	for (unsigned i = 0; i < survey->probe_count; i++) {
		fputc('[', stream);
		for (unsigned byte = 0; byte < sizeof(survey->probes[i]); byte++)
			fprintf(stream, "%u ", ((const uint8_t *)survey->probes[i])[byte]);
		fputs("]\n[0xbc 0x7a 0x80 0xbf]\n", stream);
	}
	fclose(stream);

	const struct temporary input = write_temporary(text);
	const struct command_result result =
		RUN_COMMAND(llvm_mc(survey->target), "--triple=amdgcn-amd-amdhsa", "--mcpu",
			    survey->target, "--disassemble", "--show-encoding", input.path);

	unlink(input.path);
	free(text);
	return result;
}

/* LLVM adds the encoding to a name. */
static bool starts_with_name(const char *text, const char *name)
{
	static const char *const endings[] = {
		" ", "_e32 ", "_e64 ", "_sdwa ", "_dpp ", "_e64_dpp "
	};

	if (!text || strncmp(text, name, strlen(name)) != 0)
		return false;
	for (unsigned i = 0; i < COUNT_OF(endings); i++)
		if (strncmp(text + strlen(name), endings[i], strlen(endings[i])) == 0)
			return true;
	return false;
}

static bool agrees(const struct instruction *in, const char *line)
{
	const char *second = strstr(line, ":: ");
	const char *encoding = strstr(line, "encoding: [");
	const size_t bytes = encoding ? strlen(strchr(encoding, '[')) / strlen("0x00,") : 0;

	if (!in->opcode || !starts_with_name(line + 1, in->opcode->name) || in->length != bytes)
		return false;
	return second ? in->second_opcode && starts_with_name(second + 3, in->second_opcode->name)
		      : !in->second_opcode;
}

/* Later versions print a lane mask in a VGPR, DPP without an operand, and one more for graphics. */
static bool is_only_in_later_llvm(const char *target, const struct instruction *in,
				  const char *line)
{
	if (llvm_version(target) == 19)
		return false;
	if (in->opcode)
		return starts_with_name(line + 1, "v_nop") && in->length == 4 &&
		       strchr(line, ':') < strchr(line, ';');
	return (strstr(line, "_e64") && strstr(line, "_co_")) || strstr(line, "v_cndmask_b") ||
	       starts_with_name(line + 1, "s_endpgm_ordered_ps_done");
}

static void compare(struct survey *survey, const uint32_t *words, const char *line)
{
	struct instruction in = { .words = { words[0], words[1], words[2], words[3] } };

	/* LLVM prints an operand that the instruction cannot have as a comment. */
	if (strstr(line, "/*"))
		return;
	/* AMD's guide has the scales only as the first half of an MFMA. */
	if (starts_with_name(line + 1, "v_mfma_ld_scale_b32"))
		return;
	decode(target_find(survey->target), is_rdna(survey->target) ? 32 : 64, &in);
	if (is_only_in_later_llvm(survey->target, &in, line))
		return;
	survey->accepted++;
	if (!agrees(&in, line)) {
		survey->disagreements++;
		print_error("%s: we say %s of %u bytes for%s\n", survey->target,
			    in.opcode ? in.opcode->name : "illegal", in.length, line);
		return;
	}
	survey->confirmed[in.opcode - opcodes] = true;
	if (in.second_opcode)
		survey->confirmed[in.second_opcode - opcodes] = true;
}

static void compare_all(struct survey *survey, char *listing)
{
	unsigned probe = 0;
	bool is_first = true;

	for (char *rest, *line = strtok_r(listing, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		if (strncmp(line, MARKER_TEXT, strlen(MARKER_TEXT)) == 0) {
			probe++;
			is_first = true;
		} else if (is_first && strcmp(line, "\t.text") != 0) {
			compare(survey, survey->probes[probe], line);
			is_first = false;
		}
	}
	if (probe != survey->probe_count)
		fail_test("llvm-mc gave up at %08x %08x on %s", survey->probes[probe][0],
			  survey->probes[probe][1], survey->target);
}

static void count_rows(struct survey *survey)
{
	const unsigned instruction_set = target_find(survey->target)->instruction_set;
	unsigned total = 0;
	unsigned refused = 0;

	for (unsigned row = 0; row < opcode_count; row++) {
		if (!(opcodes[row].instruction_sets & instruction_set))
			continue;
		total++;
		refused += opcodes[row].operation == &op_refused;
		if (!survey->confirmed[row] &&
		    !is_newer_than_llvm(survey->target, opcodes[row].name) &&
		    !is_older_than_llvm(survey->target, opcodes[row].name)) {
			survey->disagreements++;
			print_error("%s: LLVM does not know %s\n", survey->target,
				    opcodes[row].name);
		}
	}
	print_message("%-8s %u implemented, %u refused, %u in total (%u encodings compared)\n",
		      survey->target, total - refused, refused, total, survey->accepted);
}

static void names_and_lengths_agree_with_llvm(void **state)
{
	static struct survey survey;
	unsigned disagreements = 0;

	(void)state;
	if (LLVM_VERSION != 19)
		skip_because(
			"the opcode tables have LLVM 19's names, and the probes suit its llvm-mc");
	for (unsigned i = 0; i < COUNT_OF(all_targets); i++) {
		if (!llvm_knows(all_targets[i])) {
			print_message("%-8s is left out, as it needs LLVM 20\n", all_targets[i]);
			continue;
		}
		memset(&survey, 0, sizeof(survey));
		survey.target = all_targets[i];
		for (const struct format_probe *format = formats;
		     format < formats + COUNT_OF(formats); format++)
			if (strncmp(survey.target, format->family, strlen(format->family)) == 0)
				add_probes(&survey, format);
		if (strcmp(survey.target, "gfx950") == 0)
			add_scaled_probes(&survey);

		struct command_result result = disassemble(&survey);

		compare_all(&survey, result.out);
		count_rows(&survey);
		disagreements += survey.disagreements;
		command_result_free(&result);
	}
	assert_int_equal(disagreements, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(names_and_lengths_agree_with_llvm) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
