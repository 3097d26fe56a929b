"""The counters against figures that were worked out by hand, on one target and wave size."""

import re
import unittest

from rig import SOURCE, TARGET, WAVE, Json, SimulatorTest, buffer, line_number

SEGMENT = 64 if TARGET in ("gfx906", "gfx90a") else 128
SHAPE = (WAVE, SEGMENT)
HALVES = WAVE // 32  # LDS serves 32 lanes at a time, if each moves a word

# The segments under a wave's floats, by (lanes, bytes in a segment) and then by stride.
SEGMENTS = {
    (32, 128): {1: 1, 2: 2, 32: 32, 33: 32},
    (64, 128): {1: 2, 2: 4, 32: 64, 33: 64},
    (64, 64): {1: 4, 2: 8, 32: 64, 33: 64},
}[SHAPE]
FEWEST = SEGMENTS[1]

# How many of 32 lanes meet in one of 32 banks, by stride.
WAYS = {1: 1, 2: 2, 32: 32, 33: 1}


def segments(counts: Json) -> tuple[float, float]:
    traffic = counts["global"]
    return (traffic["segments"] / traffic["accesses"],
            traffic["fewest_segments"] / traffic["accesses"])


def passes(counts: Json) -> tuple[float, float]:
    traffic = counts["shared"]
    return traffic["passes"] / traffic["accesses"], traffic["fewest_passes"] / traffic["accesses"]


class Figures(SimulatorTest):
    def test_strides_in_global_memory(self) -> None:
        for stride, expected in SEGMENTS.items():
            with self.subTest(stride=stride):
                run = self.count("gather", "256", "64", buffer("in"), buffer("out"),
                                 f"u32:{stride}", "u32:0")
                self.assertEqual(run.kernel["segment_bytes"], SEGMENT)
                self.assertEqual(run.line("gather-load")["global"], {
                    "accesses": 256 // WAVE, "bytes_read": 1024, "bytes_written": 0,
                    "segments": 256 // WAVE * expected, "fewest_segments": 1024 // SEGMENT})
                self.assertEqual(segments(run.line("gather-store")), (FEWEST, FEWEST))
                self.assertEqual(segments(run.kernel), ((expected + FEWEST) / 2, FEWEST))
                self.assertEqual("neighbouring addresses" in run.advice, stride > 1, run.advice)

    def test_one_address_for_all_lanes_is_one_segment(self) -> None:
        run = self.count("gather", "64", "64", buffer("in"), buffer("out"), "u32:0", "u32:5")
        self.assertEqual(segments(run.line("gather-load")), (1, 1))

    def test_a_row_that_starts_inside_a_segment_takes_one_more(self) -> None:
        run = self.count("gather", "256", "64", buffer("in"), buffer("out"), "u32:1", "u32:1")
        self.assertEqual(segments(run.line("gather-load")), (FEWEST + 1, FEWEST))
        if FEWEST < 4:
            self.assertIn(f"at a multiple of {SEGMENT} bytes", run.advice)

    def test_strides_in_lds(self) -> None:
        for stride, ways in WAYS.items():
            with self.subTest(stride=stride):
                run = self.count("banks", "64", "64", buffer("out"), f"u32:{stride}")
                for tag in "banks-store", "banks-load":
                    self.assertEqual(passes(run.line(tag)), (ways * HALVES, HALVES))
                # Two accesses by two sets of 32 lanes.
                self.assertEqual(run.kernel["shared"]["bank_conflicts"], 4 * (ways - 1))
                self.assertEqual("Pad the rows" in run.advice, ways > 1, run.advice)

    def test_lanes_share_a_word_of_lds_unless_they_are_atomic(self) -> None:
        run = self.count("banks", "64", "64", buffer("out"), "u32:0")
        self.assertEqual(passes(run.kernel), (HALVES, HALVES))
        run = self.count("histogram", "64", "64", buffer("out"), "u32:2")
        self.assertEqual(passes(run.line("histogram")), (16 * HALVES, HALVES))
        self.assertIn("Spread the atomics", run.advice)

    def test_a_naive_transpose_scatters_its_stores(self) -> None:
        run = self.count("naive", "64,64", "32,32", buffer("in"), buffer("out"), "u32:64")
        self.assertEqual(segments(run.line("naive-load")), (FEWEST, FEWEST))
        # The two rows of a wave64 become neighbours in each of the 32 columns.
        self.assertEqual(segments(run.line("naive-store")), (32, FEWEST))
        where = f"kernels.hip:{line_number('naive-store')}"
        row = run.row(where)
        self.assertEqual((row["segments"], row["memory"], row["bytes"], row["lanes"]),
                         (f"32/{FEWEST}", str(64 * 64 // WAVE), "16.4k", "100%"))
        self.assertIn(f"{where} touches 32 segments where {FEWEST} would do", run.advice)
        self.assertIn("16.4k bytes read and 16.4k written", run.errors)

    def test_a_tiled_transpose_has_conflicts_until_it_is_padded(self) -> None:
        for pitch, ways in (32, 32), (33, 1):
            with self.subTest(pitch=pitch):
                run = self.count(f"tiled<{pitch}u>", "64,64", "32,32", buffer("in"),
                                 buffer("out"), "u32:64")
                self.assertEqual(run.kernel["kernel"],
                                 f"void tiled<{pitch}u>(float const*, float*, unsigned int)")
                self.assertEqual(segments(run.kernel), (FEWEST, FEWEST))
                self.assertEqual(passes(run.line("in")), (HALVES, HALVES))
                self.assertEqual(passes(run.line("column")), (ways * HALVES, HALVES))
                self.assertEqual(run.kernel["shared"]["bank_conflicts"], 128 * (ways - 1))
                self.assertEqual("Pad the rows" in run.advice, ways > 1, run.advice)

    def test_a_divergent_branch_runs_both_sides_with_some_lanes(self) -> None:
        waves = 256 // WAVE
        run = self.count("branch", "256", "256", "u32:1")
        for tag, length, threads in ("then", 100, 64), ("else", 60, 192):
            line = run.line(tag)
            self.assertEqual(line["units"]["vector_alu"], length * waves)
            self.assertEqual((line["active_lanes"], line["possible_lanes"]),
                             (length * threads, length * 256))
        self.assertIn(f"only 25% of the lanes work at kernels.hip:{line_number('then')}",
                      run.advice)

    def test_a_branch_between_whole_waves_wastes_no_lane(self) -> None:
        run = self.count("branch", "256", "256", "u32:64")
        self.assertEqual(run.line("then")["units"]["vector_alu"], 100 * 64 // WAVE)
        self.assertEqual(run.line("else")["units"]["vector_alu"], 60 * 192 // WAVE)
        for tag in "then", "else":
            self.assertEqual(run.line(tag)["active_lanes"], run.line(tag)["possible_lanes"])

    def test_a_block_that_leaves_lanes_empty_is_named(self) -> None:
        run = self.count("branch", "64", "16", "u32:0")
        self.assertEqual(run.line("then")["active_lanes"], 100 * 64)
        self.assertIn(f"Make the block a multiple of {WAVE} threads", run.advice)

    def test_saxpy_has_two_flops_for_twelve_bytes(self) -> None:
        kernel = self.count("saxpy", "128", "128", buffer("x"), buffer("y"), "f32:2").kernel
        self.assertEqual((kernel["global"]["bytes_read"], kernel["global"]["bytes_written"]),
                         (1024, 512))
        self.assertEqual((kernel["float_operations"], kernel["float_operations_per_byte"]),
                         (256, 0.167))
        # Each other vector instruction is one operation for each lane.
        self.assertEqual(kernel["operations"], kernel["units"]["vector_alu"] * WAVE + 128)
        for unit, count in kernel["units"].items():
            self.assertEqual(sum(line["units"][unit] for line in kernel["lines"]), count)

    def test_scratch_counts_apart_and_is_interleaved(self) -> None:
        run = self.count("spill", "64", "64", buffer("out"), "u32:3")
        self.assertEqual(run.line("spill")["scratch"], {
            "accesses": 64 // WAVE, "bytes_read": 0, "bytes_written": 256,
            "segments": 256 // SEGMENT, "fewest_segments": 256 // SEGMENT})
        self.assertEqual(run.kernel["global"]["accesses"], 64 // WAVE)
        self.assertIn("Keep variables in registers", run.advice)

    def test_registers_limit_the_occupancy_as_the_compiler_says(self) -> None:
        size = ["-mwavefrontsize64"] if WAVE == 64 else []
        assembly = self.compile(SOURCE, *size, "-S", "-o", "-").decode()
        waves = re.findall(r"; Occupancy: (\d+)", assembly.split("\nregisters:")[1])[0]
        run = self.count("registers", str(WAVE), str(WAVE))
        self.assertEqual(run.kernel["occupancy"]["waves_per_simd"], int(waves))
        self.assertEqual(run.kernel["occupancy"]["limited_by"], "vgprs")
        self.assertRegex(run.errors, rf"{waves} of \d+ waves per SIMD, limited by its 2\d\d VGPRs")

    def test_lds_and_the_size_of_a_block_limit_the_occupancy(self) -> None:
        slots = {"gfx906": 10, "gfx90a": 8, "gfx942": 8}.get(TARGET, 16)
        # Four SIMDs share 64 KiB on gfx9, and 128 KiB on RDNA.
        groups_of_40k = 3 if slots == 16 else 1
        # gfx906 has 16 barriers for its 40 slots. Elsewhere, groups of 15 or 30 waves leave a rest.
        block, waves = {10: (128, 8), 8: (960, 7.5), 16: (960, 15)}[slots]
        for arguments, expected in (
                (("256", "256"), (slots, "nothing")),
                (("256", "256", "--lds", "40K"), (groups_of_40k * 256 / WAVE / 4, "lds")),
                ((str(block), str(block)), (waves, "block_size"))):
            occupancy = self.count("nothing", *arguments).kernel["occupancy"]
            self.assertEqual((occupancy["waves_per_simd"], occupancy["limited_by"]), expected)
            self.assertEqual(occupancy["slots_per_simd"], slots)


if __name__ == "__main__":
    unittest.main()
