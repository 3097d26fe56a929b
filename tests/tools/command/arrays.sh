#!/usr/bin/env bash
# Typed buffers in hsalite run. NumPy writes and reads the files.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "$0")/common.sh"

arrays=$kernels/tools-arrays.co

# Runs the statements on standard input.
numpy() {
	"$repository/scripts/with-numpy" -c "import numpy as np"$'\n'"$(cat)"
}

test_what_numpy_saves_reaches_the_kernel_without_its_header() {
	local file size
	numpy <<-'END'
		a = np.arange(1, 7)
		arrays = [a.astype(t) for t in "? i1 u2 i4 u8 f2 f4 f8 c8 c16".split()]
		arrays += [a.reshape(1, 2, 3), np.float32(2.5), a[::2], np.asfortranarray(a.reshape(1, 6))]
		for i, array in enumerate(arrays):
		    with open(f"{i}.npy", "wb") as file:
		        np.lib.format.write_array(file, np.asarray(array), (i % 3 + 1, 0))
		    array.tofile(f"{i}.raw")
	END
	for file in {0..13}; do
		size=$(wc -c <"$file.raw")
		simulated run "$arrays" copy "in:$file.npy" "out:out:$size" "u32:$size"
		cmp out "$file.raw"
	done
	simulated run "$arrays" copy in:/dev/stdin out:out:24 u32:24 < <(cat 3.npy)
	cmp out 3.raw
}

test_numpy_loads_what_is_saved() {
	local type
	numpy <<-'END'
		np.save("a.npy", np.arange(6, dtype="f4").reshape(2, 3))
		np.save("b.npy", np.full((3, 2), 0.5, "f4"))
		np.save("empty.npy", np.zeros((0, 3), "i2"))
	END
	simulated run "$arrays" add --grid 6 --block 6 in:a.npy inout:b.npy
	simulated run "$arrays" add --grid 6 --block 6 in:a.npy out:a:b.npy:f32:1,3,2
	simulated run "$arrays" add --grid 6 --block 6 in:a.npy out:raw:f32:6
	simulated run "$arrays" copy null inout:empty.npy u32:0
	for type in i8 u16 i64 f64; do
		simulated run "$arrays" copy "in:$type=1,100" "out:$type.npy:$type:2" "u32:$((${type:1} / 4))"
	done
	numpy <<-'END'
		for name, dtype, expected in [
		        ("b", "f4", [[0.5, 1.5], [2.5, 3.5], [4.5, 5.5]]), ("a:b", "f4", [[[0, 1], [2, 3], [4, 5]]]),
		        ("i8", "i1", [1, 100]), ("u16", "u2", [1, 100]), ("i64", "i8", [1, 100]), ("f64", "f8", [1, 100])]:
		    array = np.load(name + ".npy")
		    assert array.dtype == dtype and array.tolist() == expected, (name, array)
		assert np.load("empty.npy").shape == (0, 3)
		assert np.fromfile("raw", "f4").tolist() == [0, 1, 2, 3, 4, 5]
	END
}

test_an_array_that_a_kernel_cannot_take_is_refused_with_the_remedy() {
	local pair
	numpy <<-'END'
		a = np.arange(6, dtype="f4")
		np.save("transposed.npy", a.reshape(2, 3).T)
		np.save("big.npy", a.astype(">f4"))
		np.save("objects.npy", a.astype(object))
		np.save("text.npy", a.astype(str))
		np.save("long.npy", a.astype(np.longdouble))
		np.save("records.npy", a.view([("x", "f4"), ("y", "f4")]))
		np.savez("several.npz", a=a)
		with open("twice.npy", "wb") as file:
		    np.save(file, a)
		    np.save(file, a)
		a.tofile("raw.npy")
	END
	head -c 150 twice.npy >short.npy
	head -c 152 twice.npy | LC_ALL=C sed 's/shape/shap /' >damaged.npy
	head -c 152 twice.npy | LC_ALL=C sed 's/(6,), } \{20\}/(4611686018427387910,), }  /' >huge.npy
	for pair in transposed.npy=ascontiguousarray 'big.npy=big endian' 'long.npy=long doubles' \
		{objects,text,records}.npy='not plain numbers' several.npz=archive 'twice.npy=more follows' \
		"raw.npy=not in NumPy's format" {short,huge}.npy='cut short' damaged.npy='is damaged'; do
		expect_refusal 1 simulated run "$arrays" copy "in:${pair%=*}" null u32:0
		expect_output "cannot use ${pair%=*} as an array" "${pair#*=}"
	done
}

test_numbers_of_another_type_than_the_pointers_are_refused() {
	numpy <<-'END'
		np.save("doubles.npy", np.ones(4))
		np.save("unsigned.npy", np.ones(1, "u4"))
	END
	expect_refusal 1 simulated run "$arrays" add in:doubles.npy show:f32:1
	expect_output 'its numbers are float64' "astype('float32')"
	expect_refusal 1 simulated run "$arrays" add in:f32=1 show:i32:1
	expect_output '"show:i32:1"' 'pointer to f32'
	expect_refusal 1 simulated run "$kernels/tools-arrays-g.co" narrow in:doubles.npy null
	expect_refusal 1 simulated run "$arrays" narrow in:f32=1,2,3,4 out:h.npy:f32:1
	expect_output 'pointer to f16'
	expect_refusal 1 simulated run "$kernels/tools-arrays-g.co" negate inout:doubles.npy
	expect_output "astype('int32')"
	expect_refusal 1 simulated run "$kernels/tools-typed.co" scale show:f64:4 lds:16 f32:2
	simulated run "$kernels/tools-arrays-g.co" negate in:unsigned.npy
}

test_lists_go_in_and_results_are_shown() {
	expect_equal "$(simulated run "$arrays" add --grid 2 --block 2 'in:f32=0.1, 1e10' show:f32:3)" \
		'0.1 1e+10 0'
	expect_equal "$(simulated run "$arrays" negate --grid 3 --block 3 show:i32=1,-0x10,2147483647)" \
		'-1 16 -2147483647'
	expect_equal "$(simulated run "$arrays" copy show:i8=1,2,3,-1,5,6 show:u8:2,3 u32:6)" \
		$'1 2 3 -1 5 6\n\n1 2 3\n255 5 6'
	expect_equal "$(simulated run "$arrays" narrow in:f32=0,0,0,0.1 show:f16:1)" 0.1
	expect_equal "$(simulated run "$arrays" copy show:f64=100,-0,nan,-inf,0.30000000000000004,5e-324 \
		show:i64=-9223372036854775808 u32:0)" \
		$'100 -0 nan -inf 0.30000000000000004 5e-324\n-9223372036854775808'
}

test_nothing_is_shown_or_saved_after_a_failure() {
	expect_refusal 1 simulated run "$arrays" negate --grid 3 --block 3 show:i32:2
	expect_status 1 hsalite-sim -- sh -c 'exec "$@" >/dev/full' - \
		hsalite run "$arrays" add show:f32:1 out:b.npy:f32:1
	[[ ! -e b.npy ]] || failed "a failed run made a file"
}

test_malformed_arrays_are_wrong_usage() {
	local word
	for word in in:f32= in:f32=1,,2 'in:f32=1,' in:u8=1,256 in:i32=1.5 inout:i32=1 show: show:16 \
		show:i32 show:i32:0 show:i32:4x4 'show:i32:4,' show:f8:1 show:u8:0x100000,0x100001 \
		out:b.npy:4000 out:b.npy:float:4 out:b.npy:f32: "show:u8:$(printf '1,%.0s' {1..64})1"; do
		expect_refusal 2 hsalite run "$arrays" negate "$word"
	done
	expect_refusal 2 hsalite run "$arrays" negate in:u8=1,256
	expect_output '"256", number 2' 'from 0 to 255'
}

test_a_value_of_8_bytes_takes_a_buffer_unless_it_is_a_float() {
	expect_equal "$(simulated run "$arrays" by_address show:f64:1 f64:2.5)" 2.5
	expect_refusal 1 simulated run "$arrays" by_address show:f64:1 show:f64:1
	expect_output 'argument 2' 'wants a value'
}

run_case "$@"
