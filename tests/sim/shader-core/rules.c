/* What the core refuses, the rules that it enforces, and the options for teaching. One worker. */
#include "sim/shader-core/rig.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/environment.h"

#define LOAD_V1 "v_mov_b32 v9, 0\n global_load_dword v1, v9, s[0:1]\n"
#define LOAD_V2 "global_load_dword v2, v9, s[0:1]\n"
#define LOAD_LOW "v_mov_b32 v9, 0\n global_load_short_d16 v1, v9, s[0:1]\n"
#define LOAD_HIGH "v_mov_b32 v9, 0\n global_load_short_d16_hi v1, v9, s[0:1]\n"
#define FLAT_LOAD_HIGH "v_mov_b32 v8, s0\n v_mov_b32 v9, s1\n flat_load_short_d16_hi v1, v[8:9]\n"

struct verdict {
	const char *target;
	const char *text;
	const char *message; /* a part of it; NULL if the kernel must finish */
};

static void configure(struct isa_options options)
{
	options.threads = 1;
	isa_configure(&options);
}

static int reset_options(void **state)
{
	(void)state;
	configure((struct isa_options){ 0 });
	return 0;
}

static void check_verdicts(const struct verdict *verdicts, size_t count, uint16_t items)
{
	for (const struct verdict *verdict = verdicts; verdict < verdicts + count; verdict++) {
		struct rig *rig = rig_open(verdict->target);
		const struct rig_events events =
			rig_run_assembly(rig, verdict->text, items, rig_allocate(rig, 4096));

		if (verdict->message)
			assert_contains(events.message, verdict->message);
		else
			assert_string_equal(events.message, "");
		assert_int_equal(events.finished, !verdict->message);
		rig_close(rig);
	}
}

/* LLVM assembles none of the words: v_mac_f32 and v_readfirstlane_b32, then v_mov_b32 thrice. */
static void undefined_sdwa_and_the_skipping_of_vector_instructions_are_refused(void **state)
{
	static const struct verdict verdicts[] = {
		{ "gfx906", ".long 0x2c0204f9, 0x06060602", "no SDWA form" },
		{ "gfx1030", ".long 0x7e1004f9, 0x00060602", "no SDWA form" },
		{ "gfx906", ".long 0x7e0202f9, 0x00070602", "reserved value" },
		{ "gfx906", ".long 0x7e0202f9, 0x00060702", "reserved value" },
		{ "gfx1030", ".long 0x7e0202f9, 0x00061c02", "reserved value" },
		{ "gfx906", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1", "VSKIP" },
	};

	(void)state;
	check_verdicts(verdicts, COUNT_OF(verdicts), 32);
}

static void a_register_is_out_of_bounds_until_its_load_is_waited_for(void **state)
{
	static const struct verdict verdicts[] = {
		{ "gfx906", LOAD_V1 "v_mov_b32 v3, v1", "it reads v1 before any s_waitcnt" },
		{ "gfx906", LOAD_V1 "v_mov_b32 v1, 0", "it writes v1 before any s_waitcnt" },
		{ "gfx906", LOAD_V1 "s_waitcnt lgkmcnt(0)\n v_mov_b32 v3, v1", "vmcnt(0)" },
		{ "gfx906", LOAD_V1 LOAD_V2 "s_waitcnt vmcnt(1)\n v_mov_b32 v3, v1", NULL },
		{ "gfx1102", LOAD_V1 LOAD_V2 "s_waitcnt vmcnt(1)\n v_mov_b32 v3, v2", "reads v2" },
		/* A store counts behind a load on gfx9 only. */
		{ "gfx906",
		  LOAD_V1
		  "global_store_dword v9, v0, s[0:1]\n s_waitcnt vmcnt(1)\n v_mov_b32 v3, v1",
		  NULL },
		{ "gfx1102",
		  LOAD_V1
		  "global_store_dword v9, v0, s[0:1]\n s_waitcnt vmcnt(1)\n v_mov_b32 v3, v1",
		  "reads v1" },
		{ "gfx1030",
		  LOAD_V1
		  "global_store_dword v9, v0, s[0:1]\n s_waitcnt vmcnt(1)\n v_mov_b32 v3, v1",
		  "reads v1" },
		/* gfx9 has no room for the top bits of these counts. */
		{ "gfx1030", "ds_read_b32 v1, v0\n s_waitcnt lgkmcnt(16)\n v_mov_b32 v3, v1",
		  "reads v1" },
		{ "gfx1030", LOAD_V1 "s_waitcnt vmcnt(16)\n v_mov_b32 v3, v1", "reads v1" },
		/* A read from beyond any LDS only clears its registers, unless one lane is inside.
		 */
		{ "gfx942", "v_mov_b32 v9, 0xf00000\n ds_read_b64 v[2:3], v9\n v_mov_b32 v4, v2",
		  NULL },
		{ "gfx942",
		  "v_mul_u32_u24 v9, 0xf000, v0\n v_sub_u32 v9, 0x1d1000, v9\n ds_read_b64 v[2:3], v9\n v_mov_b32 v4, v2",
		  "reads v2" },
		/* Scalar loads return in any order, and those from LDS in order. */
		{ "gfx906",
		  "s_load_dword s8, s[0:1], 0\n s_load_dword s9, s[0:1], 0\n s_waitcnt lgkmcnt(1)\n s_mov_b32 s3, s8",
		  "lgkmcnt(0)" },
		{ "gfx906",
		  "ds_read_b32 v1, v0\n ds_read_b32 v2, v0\n s_waitcnt lgkmcnt(1)\n v_mov_b32 v3, v1",
		  NULL },
		{ "gfx1102",
		  "s_sendmsg_rtn_b32 s8, sendmsg(MSG_RTN_GET_DOORBELL)\n s_mov_b32 m0, s8",
		  "reads s8" },
		/* gfx12 has a wait for each counter, and global_inv counts as a load. */
		{ "gfx1201", LOAD_V1 "s_wait_dscnt 0\n s_wait_kmcnt 0\n v_mov_b32 v3, v1",
		  "Put s_wait_loadcnt 0 before" },
		{ "gfx1201", LOAD_V1 LOAD_V2 "s_wait_loadcnt 1\n v_mov_b32 v3, v1", NULL },
		{ "gfx1201", LOAD_V1 "global_inv\n s_wait_loadcnt 1\n v_mov_b32 v3, v1", NULL },
		{ "gfx1201", LOAD_V1 "global_wb\n s_wait_loadcnt 1\n v_mov_b32 v3, v1",
		  "reads v1" },
		{ "gfx1201", LOAD_V1 "s_wait_storecnt_dscnt 0\n v_mov_b32 v3, v1", "reads v1" },
		{ "gfx1201",
		  LOAD_V1
		  "ds_load_b32 v2, v0\n s_wait_loadcnt_dscnt 0x0001\n v_mov_b32 v3, v1\n v_mov_b32 v3, v2",
		  "reads v2" },
		{ "gfx1201", "ds_load_b32 v2, v0\n s_wait_storecnt_dscnt 0x3f00\n v_mov_b32 v3, v2",
		  NULL },
		{ "gfx1201", "s_load_b32 s8, s[0:1], 0\n s_wait_dscnt 0\n s_mov_b32 s3, s8",
		  "Put s_wait_kmcnt 0 before" },
		{ "gfx1201", "s_load_b32 s8, s[0:1], 0\n s_wait_kmcnt 0\n s_mov_b32 s3, s8", NULL },
		{ "gfx1201", "ds_load_b32 v2, v0\n s_wait_kmcnt 0\n v_mov_b32 v3, v2",
		  "Put s_wait_dscnt 0 before" },
	};

	(void)state;
	check_verdicts(verdicts, COUNT_OF(verdicts), 32);
}

static void a_d16_load_leaves_the_other_half_free(void **state)
{
	static const struct verdict verdicts[] = {
		{ "gfx1100", LOAD_HIGH "v_add_f16 v3, v1, v1", NULL },
		{ "gfx1100", FLAT_LOAD_HIGH "v_add_f16 v1, v3, v3", "-Xclang -real-true16" },
		{ "gfx1100", FLAT_LOAD_HIGH "v_add_f16 v3, v1, v1", NULL },
		{ "gfx1100", LOAD_HIGH "v_add_f16 v1, v3, v3", NULL },
		{ "gfx900", FLAT_LOAD_HIGH "v_fma_f16 v1, v3, v3, v3", NULL },
		{ "gfx1100", LOAD_HIGH "v_fma_mix_f32 v3, v1, v3, v3 op_sel_hi:[1,0,0]", NULL },
		{ "gfx1100", LOAD_HIGH "v_pk_add_f16 v3, v1, v3 op_sel_hi:[0,1]", NULL },
		{ "gfx1100", LOAD_HIGH "ds_store_b16 v9, v1", NULL },
		{ "gfx1100", LOAD_LOW "global_store_d16_hi_b8 v9, v1, s[0:1]", NULL },
		{ "gfx1100", LOAD_LOW "v_add_nc_u16 v3, v1, v3 op_sel:[1,0,1]", NULL },
		{ "gfx1100", LOAD_LOW "v_add_f16 v3, v1, v1", "it reads v1" },
		{ "gfx1100", LOAD_LOW "v_add_f16 v1, v3, v3", "it writes v1" },
		{ "gfx1100", LOAD_LOW "ds_store_b16 v9, v1", "it reads v1" },
		{ "gfx1100", LOAD_HIGH "v_pk_add_f16 v3, v1, v3", "it reads v1" },
		{ "gfx1100", LOAD_HIGH "v_mov_b32 v3, v1", "it reads v1" },
		{ "gfx1100", LOAD_V1 "v_add_nc_u16 v3, v1, v3 op_sel:[1,0,0]", "it reads v1" },
		/* On gfx9 this result clears the high half, and with SRAM ECC the load clears the
		   low. */
		{ "gfx900", LOAD_HIGH "v_add_f16 v1, v3, v3", "it writes v1" },
		{ "gfx900", LOAD_HIGH "v_add_f16 v3, v1, v1", NULL },
		{ "gfx906", LOAD_HIGH "v_add_f16 v3, v1, v1", "it reads v1" },
	};

	(void)state;
	check_verdicts(verdicts, COUNT_OF(verdicts), 32);
}

static void a_rule_is_waived_by_the_name_in_its_report(void **state)
{
	static const struct verdict verdicts[] = {
		[ISA_RULE_WAITCNT] = { "gfx906", LOAD_V1 "v_mov_b32 v3, v1", "--waive waitcnt" },
		[ISA_RULE_D16_HAZARD] = { "gfx1100", FLAT_LOAD_HIGH "v_add_f16 v1, v3, v3",
					  "--waive d16-hazard" },
		[ISA_RULE_VGPR_COUNT] = { "gfx906", "v_mov_b32 v64, 0", "--waive vgpr-count" },
		[ISA_RULE_EVEN_TUPLES] = { "gfx90a", ".long 0x7e022100", "--waive even-tuples" },
	};

	(void)state;
	for (unsigned rule = 0; rule < COUNT_OF(verdicts); rule++) {
		const struct verdict *verdict = &verdicts[rule];

		if (!verdict->text)
			continue;
		configure((struct isa_options){ .waived_rules = ~(1U << rule) });
		check_verdicts(verdict, 1, 128);
		configure((struct isa_options){ .waived_rules = 1U << rule });
		check_verdicts(&(struct verdict){ verdict->target, verdict->text, NULL }, 1, 128);
	}
}

static void what_is_not_simulated_is_refused_by_name_and_encoding(void **state)
{
	static const struct verdict verdicts[] = {
		{ "gfx906", "image_load v0, v0, s[0:7] dmask:1",
		  "image_load [f0000100 00000000] at 0x" },
		{ "gfx1030", "image_bvh_intersect_ray v[0:3], v[4:14], s[4:7]",
		  "image_bvh_intersect_ray [" },
		{ "gfx1102", "exp mrt0 v0, v0, v0, v0", "exp [f800000f 00000000]" },
		{ "gfx900", "v_interp_p1_f32 v0, v1, attr0.x", "v_interp_p1_f32 [d4000001]" },
		{ "gfx1102", "ds_gws_barrier v0 gds", "ds_gws_barrier [" },
		{ "gfx1201", "export mrt0 v0, v0, v0, v0", "export [f800000f 00000000]" },
		{ "gfx1201", "s_barrier_join 1", "named barriers" },
		{ "gfx906", "ds_read_b32 v1, v0 gds", "global data share" },
	};

	(void)state;
	check_verdicts(verdicts, COUNT_OF(verdicts), 32);
}

static void mistakes_with_registers_are_caught(void **state)
{
	static const struct verdict verdicts[] = {
		{ "gfx906", "v_mov_b32 v63, 0", NULL },
		{ "gfx1100", "v_cmp_class_f32 vcc_lo, v0, v130", "it uses v130" },
		{ "gfx906", "v_mov_b32 v64, 0", "asks for only 64 VGPRs" },
		{ "gfx906", ".long 0x7e022100 ; v_cvt_f64_f32 v[1:2], v0", NULL },
		{ "gfx90a", ".long 0x7e022100", "start at an even one" },
		{ "gfx906", "s_mov_b32 m0, 1\n s_sendmsg sendmsg(MSG_INTERRUPT)", "s_nop" },
	};

	(void)state;
	check_verdicts(verdicts, COUNT_OF(verdicts), 32);
}

static void an_endless_kernel_is_ended_with_the_place_of_each_wave(void **state)
{
	static const char text[] =
		"v_readfirstlane_b32 s8, v0\n s_cmp_eq_u32 s8, 0\n s_cbranch_scc1 spin\n s_barrier\n spin: s_branch spin";
	const struct verdict verdicts[] = {
		{ "gfx906", text, "has not ended after 1000000 instructions" },
		{ "gfx906", text, "wave 0 of group (0, 0, 0): running, pc 0x" },
		{ "gfx906", text, "wave 1 of group (0, 0, 0): at a barrier" },
		{ "gfx906", text, "(entry+0x10), exec ffffffffffffffff" },
		{ "gfx906", "s_nop 0", NULL },
	};

	(void)state;
	configure((struct isa_options){ .max_instructions = 1000000 });
	check_verdicts(verdicts, COUNT_OF(verdicts), 128);
}

static void statistics_count_each_instruction_of_each_wave(void **state)
{
	const struct temporary path = write_temporary("");
	const struct verdict loop = {
		"gfx906",
		"s_mov_b32 s8, 9\n again: v_nop\n s_sub_u32 s8, s8, 1\n s_cbranch_scc0 again", NULL
	};

	(void)state;
	configure((struct isa_options){ .stats_path = path.path });
	check_verdicts(&loop, 1, 130);

	const struct file file = read_file(path.path);

	unlink(path.path);
	assert_contains(
		file.bytes,
		"\"grid\":[130,1,1],\"block\":[130,1,1],\"wave_size\":64,\"waves\":3,\"instructions\":96,");
	assert_contains(file.bytes, "\"s_endpgm\":3,\"s_cbranch_scc0\":30,\"v_nop\":30}");
	assert_contains(file.bytes,
			"\"scalar_alu\":33,\"control\":33,\"scalar_memory\":0,\"vector_alu\":30,");
	free(file.bytes);
}

static void statistics_that_cannot_be_written_fail_the_run(void **state)
{
	struct rig *rig = rig_open("gfx906");

	(void)state;
	configure((struct isa_options){ .stats_path = P_tmpdir });
	assert_contains(rig_run_assembly(rig, "", 1, NULL).message,
			"cannot write statistics to " P_tmpdir);
	rig_close(rig);
}

static void the_trace_shows_one_wave_with_exec_and_what_changed(void **state)
{
	const struct temporary path = write_temporary("");
	const struct verdict kernel = { "gfx1102", "s_mov_b32 exec_lo, 3\n v_add_nc_u32 v0, 1, v0",
					NULL };
	const int saved = dup(STDERR_FILENO);
	const int output = open(path.path, O_WRONLY);

	(void)state;
	if (saved < 0 || output < 0)
		fail_test("cannot redirect standard error");
	configure((struct isa_options){ .trace = true, .trace_wave = 1 });
	dup2(output, STDERR_FILENO);
	check_verdicts(&kernel, 1, 96);
	dup2(saved, STDERR_FILENO);
	close(saved);
	close(output);

	const struct file file = read_file(path.path);

	unlink(path.path);
	assert_contains(file.bytes,
			"exec=ffffffff s_mov_b32 [befe0083]\n    exec_lo  = 00000003\n");
	assert_contains(
		file.bytes,
		"exec=00000003 v_add_nc_u32 [4a000081]\n    v0       = 00000021 00000022 00000022 ");
	assert_non_null(strstr(file.bytes, "s_endpgm"));
	assert_null(strstr(strstr(file.bytes, "s_endpgm"), "trace"));
	free(file.bytes);
}

#define TICKET_WAVES 64

/* Each wave draws tickets, and keeps the last one with what it found in a register and in LDS. */
struct draw {
	uint32_t counter;
	uint32_t waves[TICKET_WAVES][3];
};

static struct draw draw_tickets(struct isa_options options)
{
	static const char text[] =
		"s_mov_b32 exec_lo, 1\n v_mov_b32 v1, 0\n v_mov_b32 v2, 1\n s_mov_b32 s8, 3000\n"
		"again: global_atomic_add_u32 v4, v1, v2, s[0:1] glc\n s_sub_u32 s8, s8, 1\n s_cbranch_scc0 again\n"
		"v_mov_b32 v5, v40\n ds_load_b32 v6, v1\n v_lshrrev_b32 v0, 5, v0\n"
		"v_lshl_add_u32 v0, s2, 2, v0\n v_mul_u32_u24 v0, 12, v0\n s_waitcnt 0\n"
		"global_store_b96 v0, v[4:6], s[0:1] offset:4";
	struct rig *rig = rig_open("gfx1102");
	struct draw *shared = rig_allocate(rig, sizeof(*shared));

	configure(options);
	rig_run(rig, (struct rig_launch){ .kernel = rig_assemble_kernel(rig, text, 32),
					  .grid = { 32 * TICKET_WAVES },
					  .block = { 128 },
					  .lds_bytes = 4,
					  .arguments = shared });

	const struct draw draw = *shared;

	rig_close(rig);
	assert_int_equal(draw.counter, 3001 * TICKET_WAVES);
	return draw;
}

static unsigned count_differences(const struct draw *a, const struct draw *b, unsigned column)
{
	unsigned count = 0;

	for (unsigned wave = 0; wave < TICKET_WAVES; wave++)
		count += a->waves[wave][column] != b->waves[wave][column];
	return count;
}

static void one_thread_repeats_the_order_of_waves(void **state)
{
	const struct draw first = draw_tickets((struct isa_options){ 0 });
	const struct draw second = draw_tickets((struct isa_options){ 0 });

	(void)state;
	assert_int_equal(count_differences(&first, &second, 0), 0);
}

static void the_seed_of_chaos_decides_order_and_junk(void **state)
{
	const struct draw first =
		draw_tickets((struct isa_options){ .chaos = true, .chaos_seed = 1 });
	const struct draw again =
		draw_tickets((struct isa_options){ .chaos = true, .chaos_seed = 1 });
	const struct draw other =
		draw_tickets((struct isa_options){ .chaos = true, .chaos_seed = 2 });

	(void)state;
	assert_memory_equal(&first, &again, sizeof(first));
	for (unsigned column = 0; column < 3; column++)
		assert_in_range(count_differences(&first, &other, column), TICKET_WAVES / 2,
				TICKET_WAVES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(
			undefined_sdwa_and_the_skipping_of_vector_instructions_are_refused,
			reset_options),
		cmocka_unit_test_setup(a_register_is_out_of_bounds_until_its_load_is_waited_for,
				       reset_options),
		cmocka_unit_test_setup(a_d16_load_leaves_the_other_half_free, reset_options),
		cmocka_unit_test(a_rule_is_waived_by_the_name_in_its_report),
		cmocka_unit_test_setup(what_is_not_simulated_is_refused_by_name_and_encoding,
				       reset_options),
		cmocka_unit_test_setup(mistakes_with_registers_are_caught, reset_options),
		cmocka_unit_test(an_endless_kernel_is_ended_with_the_place_of_each_wave),
		cmocka_unit_test(statistics_count_each_instruction_of_each_wave),
		cmocka_unit_test(statistics_that_cannot_be_written_fail_the_run),
		cmocka_unit_test(the_trace_shows_one_wave_with_exec_and_what_changed),
		cmocka_unit_test(one_thread_repeats_the_order_of_waves),
		cmocka_unit_test(the_seed_of_chaos_decides_order_and_junk),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
