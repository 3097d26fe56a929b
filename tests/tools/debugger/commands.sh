#!/usr/bin/env bash
# The debugger's commands, its refusals, and its life inside a program.
# shellcheck disable=SC2016 # a $ begins a register's name
# shellcheck source=tests/tools/debugger/common.sh
source "$(dirname -- "$0")/common.sh"

launcher=(hsalite-sim --)

test_wrong_usage_and_a_missing_debug_interface_are_refused() {
	expect_refusal 2 hsalite debug
	expect_refusal 2 hsalite debug --
	expect_refusal 2 hsalite debug "${scale[@]}" --timeout 1
	expect_refusal 127 hsalite debug -- ./absent
	expect_refusal 1 simulated debug absent.co scale
	expect_refusal 1 simulated --linux 6.1 -- debug "${scale[@]}"
	expect_output KFD Linux
}

test_each_bad_command_is_refused_and_the_session_goes_on() {
	local early=(continue stepi 'print $v0' 'info registers' x 'break' 'wave 1' next bt 'info locals')
	local late=(frobnicate $'\e[2J' wa1 st start run 'continue 2' info 'info nothing' 'help me'
		'break absent' 'break scale+2' 'break scale+0x100000' 'break absent.hip:3' 'break :3'
		'break debugged.hip:0' 'break debugged.hip:9999' 'break *0' 'delete 9' 'delete x'
		'wave 99' 'lane 32' 'stepi 0' 'stepi -1' print 'print/q 1' 'print $v9999' 'print $v0[32]'
		'print $s[4:9]' 'print $bogus' 'print (1' 'print 1 2' 'print *0' 'print absent' 'print &1'
		'print 99999999999999999999' 'print offset = 1' "print $(printf '(%.0s' {1..5000})"
		'set $s4' 'set 1 = 2' 'set $s4 = 0x100000000' 'set $s4 = $v0' 'x/0x 0' 'x/4z 0' 'x 0'
		'x/i 0' 'x lds#99999' 'watch $s4' 'watch *0' 'watch *lds#0' 'watch offset, 9' 'list 9999'
		up down 'frame 9' finish 'bt 0' 'next 0' 'until 9999' 'break scale if' 'break scale if absent'
		'break scale thread 1,' 'break scale block 1 x' 'thread 4' 'thread 0 block 1' 'ignore 1'
		'ignore 9 1' 'enable 9' 'disable x' 'condition 1 1 +' 'display absent' 'undisplay 9' source)
	local command
	debug 0 "${scale[@]}" < <(printf '%s\n' "${early[@]}" 'b scale' r "${late[@]}" c)
	for command in "${early[@]}" "${late[@]}"; do
		[[ $command == $'\e'* ]] || expect_output "(hsalite) $command"$'\nhsalite: '
	done
	expect_output 'no command "\x1b[2J"' 'could be step or stepi' '`start` is not among the commands. Use'
	expect_no_output $'\e'
	expect_equal "$(numbers u4 out.bin)" "300 303 306 309 0 0 0 0 7 7 7 7 0 0 0 0"
}

test_the_end_of_the_input_quits_and_saves_nothing() {
	debug 0 "${scale[@]}" <<<$'break scale\nrun'
	expect_in_order "Breakpoint 1, wave 1" "ended where it stands"
	debug 1 "${scale[@]}" <<<$'nonsense\nquit\nrun'
	[[ ! -e out.bin ]] || failed "out.bin was written"
}

test_a_cu_mask_gives_way_to_the_debugger_on_gfx11() {
	HSA_CU_MASK=0:0-3 debug 0 "${scale[@]}" <<<$'break scale\nrun'
	expect_output "Breakpoint 1, wave 1"
	expect_count 1 "ignoring HSA_CU_MASK .*gfx11.* while it is debugged"
}

test_a_script_from_windows_with_comments_works() {
	printf '\xef\xbb\xbf# start\r\n  BREAK\t"scale" \r\n\r\nrun\r\np/x 0X10+2*-3' >commands.txt
	debug 0 "${scale[@]}" <commands.txt
	expect_in_order "Breakpoint 1, wave 1" "= 0xa"
}

test_values_have_formats_and_a_vector_is_set_in_its_active_lanes() {
	debug 0 "${scale[@]}" <<-END
		break $(at multiply)
		run
		set \$s20 = -2
		print \$s20
		print/u \$s20
		set \$s20 = 1.5
		print/x \$s20
		print/f \$s20
		set \$s20 = 2
		set \$v10[5] = 77
		set \$v10 = \$lane * 10 + 1
		print \$v10[5]
		info registers
		info registers v10
		continue
	END
	expect_in_order "= -2" "= 4294967294" "= 0x3fc00000" "= 1.5" '$v10[5] = 77' '$exec = 0xf' \
		'$s16 ' " 00000002 " "[ 0] 0x1 0xb 0x15 0x1f -"
	expect_equal "$(numbers u4 out.bin)" "2 22 42 62 0 0 0 0 7 7 7 7 0 0 0 0"
}

test_list_and_disassemble_show_the_source_and_llvms_instructions() {
	local offset
	debug 0 "${scale[@]}" <<<$'list scale\nlist\ndisassemble scale'
	expect_in_order "void scale(" "// multiply" "__device__ unsigned offset" "scale:" "// multiply" \
		"v_mul_lo_u32 v11, v10, s20" s_endpgm
	offset=$(sed -n 's/.*<+\(0x[0-9a-f]*\)>: v_mul_lo_u32 v11.*/\1/p' <<<"$output")
	debug 0 "${scale[@]}" <<-END
		break scale+$((offset + 4))
		break scale+$offset
		break $(at multiply)
		delete 2
		run
		x/2i \$pc
		step
		stepi 1000
		continue
	END
	expect_in_order "middle of an instruction" "Breakpoint 1, wave 1, scale+$offset at $(at multiply)" \
		"=> 0x" v_mul_lo_u32 "In wave 1, scale+" "Wave 1 has ended" "exited with status 0"
}

test_steps_end_at_a_breakpoint_which_is_hit_once() {
	debug 0 "${scale[@]}" <<<"break $(at store)"$'\nbreak scale\nrun\nstepi 1000\ncontinue'
	expect_in_order "stepi 1000" "Breakpoint 1, wave 1" "$(at store)" "exited with status 0"
}

test_a_namespace_hides_neither_a_templates_instances_nor_a_calling_line() {
	debug 0 "${scale[@]}" <<<"break $(at instances)"$'\ndisassemble reverse'
	expect_output "(2 places)" "__syncthreads();"
}

test_code_without_lines_and_a_machine_without_llvm_can_be_debugged() {
	HSALITE_LLVM=absent.so debug 0 "$kernels/debugger-plain.co" "${scale[@]:1}" <<-END
		break $(at store)
		break scale
		run
		list
		disassemble
		stepi
		continue
	END
	expect_in_order "no source lines" -g "Breakpoint 1, wave 1, scale" "no source lines" \
		"no libLLVM" "In wave 1, scale+0x" "exited with status 0"
}

test_control_characters_in_a_source_and_its_name_are_escaped() {
	printf 'extern "C" __attribute__((global)) void k() { asm("s_nop 0"); } // \e[2J\n' >$'a\e.hip'
	hsalite-cc --gpu gfx1102 -g $'a\e.hip' -o k.co
	debug 0 k.co k <<<$'break k\nrun\nlist\ndisassemble\ninfo waves'
	expect_output 'k at a\x1b.hip:1' '// \x1b[2J'
	expect_no_output $'\e'
}

test_a_kernel_is_debugged_straight_out_of_a_compressed_program_or_library() {
	local case line
	line=$(grep -n 'out = 42' "$repository/tests/tools/command/kernels/program.hip" | cut -d: -f1)
	for case in gfx906=program gfx1102=compressed.so; do
		launcher=(hsalite-sim --gpu "${case%=*}" --)
		debug 0 "$bundles/${case#*=}" answer out:out:4 <<<"break program.hip:$line"$'\nrun\ncontinue'
		expect_in_order "wave 1, math::answer(int*)" "*out = 42;" "exited with status 0"
		expect_equal "$(numbers d4 out)" 42
		rm out
	done
}

test_a_breakpoint_waits_for_a_programs_code() {
	debug 0 -- hsalite run "${scale[@]}" <<<"break $(at store)"$'\nbreak absent\nrun\ni b\ncontinue'
	expect_in_order pending "Breakpoint 1, wave 1, scale+" "$(at store)" "absent, pending" \
		"exited with status 0"
}

test_children_are_not_debugged_and_the_status_is_the_programs() {
	debug 42 -- bash -c 'hsalite run "$@"; read -r rest; echo "got $rest"; exit 42' - "${scale[@]}" \
		<<<$'break scale\nrun\nthe rest'
	expect_no_output "wave 1"
	expect_in_order "got the rest" "exited with status 42"
	expect_equal "$(numbers u4 out.bin)" "300 303 306 309 0 0 0 0 7 7 7 7 0 0 0 0"
}

test_a_program_cannot_exit_under_the_prompt() {
	mkfifo commands leave leaving
	exec 3<>commands
	hsalite-sim -- hsalite debug -- "$build/tests/debugger-leaves-early" "$code" \
		<commands >log.txt 2>&1 &
	printf 'break spin\nrun\n' >&3
	await_text log.txt 1 "Breakpoint 1, wave"
	: >leave
	: <leaving
	printf 'stepi\ninfo waves\ncontinue\n' >&3
	wait $! || echo "status $?" >>log.txt
	output=$(<log.txt)
	expect_in_order "In wave 1, spin" Group/index "exited with status 3" "status 3"
}

test_the_module_exports_nothing() {
	expect_equal "$(nm -D --defined-only "$build/lib/hsalite/libhsalite-debugger.so")" ""
}

run_case "$@"
