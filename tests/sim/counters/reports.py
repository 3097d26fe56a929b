"""The table and the page: what they add up, what they leave out, and that text stays text."""

import os
import re
import shlex
import subprocess
import unittest
from html.parser import HTMLParser
from pathlib import Path

from rig import BIN, SOURCE, Run, SimulatorTest, buffer, launch, line_number

NAIVE = launch("naive", "64,64", "32,32", buffer("in"), buffer("out"), "u32:64")
TILED = launch("tiled<32u>", "64,64", "32,32", buffer("in"), buffer("out"), "u32:64")
STORE = f"kernels.hip:{line_number('naive-store')}"
TAGS = set("html head meta title style body h1 h2 h3 p b a br div dl dt dd table thead tbody tr th "
           "td figure figcaption svg rect line text".split())


def script(*commands: list[str], end: str = "true") -> list[str]:
    return ["sh", "-ec", "; ".join([*map(shlex.join, commands), end])]


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.elements: list[tuple[str, dict[str, str | None]]] = []
        self.rows: list[tuple[float, list[str]]] = []  # the heat, and the cells
        self.text = ""
        self.in_cell = False
        self.markup = path.read_text(encoding="utf-8")
        self.feed(self.markup)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.append((tag, dict(attrs)))
        if tag == "tr":
            heat = re.search(r"([\d.]+)\)", dict(attrs).get("style") or "")
            self.rows.append((float(heat[1]) if heat else 0, []))
        elif tag == "td":
            self.rows[-1][1].append("")
            self.in_cell = True

    def handle_endtag(self, tag: str) -> None:
        self.in_cell &= tag != "td"

    def handle_data(self, data: str) -> None:
        self.text += data
        if self.in_cell:
            self.rows[-1][1][-1] += data

    def source_row(self, number: int) -> tuple[float, list[str]]:
        return next(row for row in self.rows if row[1][:1] == [str(number)])

    def figure(self, caption: str) -> str:
        return next(part for part in self.markup.split("<figure>")[1:]
                    if caption in part).split("</figure>")[0]


class Table(SimulatorTest):
    def test_it_goes_to_standard_error_and_says_what_it_is_not(self) -> None:
        run = self.simulate(NAIVE, "--counters")
        self.assertEqual(run.output, "")
        self.assertIn("no timing model", run.errors)
        self.assertIn("naive: 1 launch on gfx1102, 128 waves of 32 lanes", run.errors)
        self.assertNotIn("compile with -g", run.errors)

    def test_statistics_alone_have_the_same_figures_and_print_nothing(self) -> None:
        alone, both = self.simulate(NAIVE), self.simulate(NAIVE, "--counters", "--chaos", "3")
        self.assertEqual(alone.errors, "")
        self.assertEqual(alone.kernel["global"]["segments"], 128 * (1 + 32))
        for key in "lines", "cost", "occupancy", "units":
            self.assertEqual(alone.kernel[key], both.kernel[key])

    def test_the_table_does_not_depend_on_how_the_waves_are_run(self) -> None:
        """Without --stats the interpreter takes a faster way, on which it skips hints."""
        for command in TILED, launch("branch", "4096", "256", "u32:1"):
            expected = self.simulate(command, "--counters")
            for unit, count in expected.kernel["units"].items():
                self.assertEqual(sum(line["units"][unit] for line in expected.kernel["lines"]),
                                 count)
            for options in ["--threads", "1"], ["--threads", "3", "--chaos", "5"], ["--check"]:
                with self.subTest(kernel=command[3], options=options):
                    done = subprocess.run(
                        [str(BIN / "hsalite-sim"), "--counters", *options, "--", *command],
                        cwd=self.folder, capture_output=True, text=True, timeout=250, check=True)
                    self.assertEqual(done.stderr, expected.errors)

    def test_processes_add_up_by_kernel_with_the_costliest_first(self) -> None:
        run = self.simulate(script(launch("nothing", "1", "1"), NAIVE, NAIVE), "--counters")
        self.assertEqual(re.findall(r"^(\w+): (\d+) launch", run.errors, re.MULTILINE),
                         [("naive", "2"), ("nothing", "1")])
        self.assertEqual((run.row(STORE)["memory"], run.row(STORE)["segments"]), ("256", "32/1"))

    def test_launches_add_up_and_outlive_a_process_that_is_killed(self) -> None:
        run = self.simulate([os.environ["HSALITE_TEST_CLIENT"], NAIVE[2]], "--counters", status=-9)
        self.assertIn("gather: 3 launches on gfx1102, 6 waves", run.errors)
        # Strides of 1, 2 and 3 take as many segments.
        self.assertEqual(run.row(f"kernels.hip:{line_number('gather-load')}")["segments"], "2/1")

    def test_the_runtimes_own_kernels_are_left_out(self) -> None:
        run = self.simulate([os.environ["HSALITE_TEST_CLIENT"], NAIVE[2]], "--counters", status=-9)
        self.assertGreater(len(run.dispatches), 3, "the client's fill should be a kernel")
        self.assertEqual([line["kernel"] for line in run.dispatches if "cost" in line],
                         ["gather"] * 3)
        self.assertEqual(run.errors.count("Try:"), 1)

    def test_without_a_kernel_it_says_so_and_keeps_the_status(self) -> None:
        run = self.simulate(["sh", "-c", "exit 7"], "--counters=page.html", status=7)
        self.assertIn("no kernel of the program ran", run.errors)
        self.assertIn("No kernel", Page(self.folder / "page.html").text)

    def test_without_debug_information_an_access_has_its_offset(self) -> None:
        self.compile(SOURCE, "-o", "plain.co")
        run = self.simulate([*NAIVE[:2], "plain.co", *NAIVE[3:]], "--counters=page.html")
        store = run.kernel["lines"][0]
        self.assertEqual((store["function"], store["global"]["segments"]), ("naive", 128 * 32))
        label = f"naive+{store['offset']:#x}"
        self.assertEqual(run.row(label)["segments"], "32/1")
        self.assertIn("compile with -g", run.errors)
        self.assertIn("32 segments", Page(self.folder / "page.html").figure(label))

    def test_a_damaged_file_of_counts_is_refused(self) -> None:
        cut = 'for file in "$HSALITE_SIM_ROOT"/profile-*; do truncate -s -9 "$file"; done'
        run = self.simulate(script(NAIVE, end=cut), "--counters", status=125)
        self.assertIn("cannot read the counters", run.errors)


class Html(SimulatorTest):
    def page_of(self, command: list[str]) -> Page:
        self.last: Run = self.simulate(command, "--counters=page.html")
        page = Page(self.folder / "page.html")
        self.assertLessEqual({tag for tag, _ in page.elements}, TAGS)
        for _, attributes in page.elements:
            self.assertFalse([name for name in attributes if name.startswith(("on", "src"))])
            self.assertRegex(attributes.get("href") or "#", "^#")
        self.assertNotRegex(page.markup.split("</style>")[0], r"url\(|@import")
        return page

    def build(self, name: str, text: bytes) -> list[str]:
        (self.folder / name).write_bytes(text)
        self.compile(self.folder / name, "-g", "-o", "own.co")
        return launch("k", "32", "32", buffer("out"), code=Path("own.co"))

    def test_it_shows_the_source_and_the_costliest_line_is_the_hottest(self) -> None:
        page = self.page_of(NAIVE)
        number = line_number("naive-store")
        heat, cells = page.source_row(number)
        self.assertEqual(cells[1], SOURCE.read_text().splitlines()[number - 1])
        self.assertIn("32/1", cells)
        self.assertGreater(heat, page.source_row(line_number("naive-load"))[0])
        self.assertGreater(page.source_row(line_number("naive-load"))[0], 0)
        self.assertEqual(page.source_row(number - 1)[0], 0)
        self.assertIn("no timing model", page.text)
        self.assertIn(self.last.advice, page.text)

    def test_a_picture_has_each_lane_and_each_segment(self) -> None:
        page = self.page_of(NAIVE)
        for tag, segments in ("naive-load", 1), ("naive-store", 32):
            figure = page.figure(f"kernels.hip:{line_number(tag)}<")
            self.assertIn("wave 0 of block (0, 0, 0)", figure)
            self.assertEqual(figure.count('class="segment"'), segments)
            self.assertEqual(len(set(re.findall(r'x2="([\d.]+)"', figure))), 32)

    def test_a_picture_leads_conflicting_lanes_to_one_bank(self) -> None:
        figure = self.page_of(TILED).figure("32 passes where 1 would do")
        self.assertEqual(figure.count('class="conflict"'), 1)
        ends = re.findall(r'x2="([\d.]+)"', figure)
        self.assertEqual((len(ends), len(set(ends))), (32, 1))

    def test_source_and_names_stay_text(self) -> None:
        name = "<img src=x onerror=f()> &amp; \x1b[2J\"é.hip"
        line = "out[threadIdx.x * 32] = 1; // </td><script>f()</script> &lt; é"
        text = f'extern "C" __global__ void k(int *out) {{\n{line} \x1b'.encode() + b"\xff\n}\n"
        page = self.page_of(self.build(name, text))
        shown = name.replace("\x1b", "\\x1b")
        self.assertEqual(page.source_row(2)[1][1], line + " \\x1b\\xff")
        self.assertIn(f"{shown}:2", page.text)
        self.assertIn(f"{shown}:2", self.last.errors)
        self.assertNotIn("\x1b", self.last.errors)
        self.assertEqual(self.last.kernel["lines"][0]["file"], str(self.folder / name))

    def test_lines_are_counted_as_the_compiler_counts_them(self) -> None:
        lines = ['extern "C" __global__ void k(int *out)', "{", "\tout[threadIdx.x * 32] = 1;", "}"]
        for start, end in ("\ufeff", "\r\n"), ("", "\r"):
            page = self.page_of(self.build("k.hip", (start + end.join(lines)).encode()))
            self.assertEqual([page.source_row(i + 1)[1][1] for i in range(4)], lines)
            self.assertIn("32/1", page.source_row(3)[1])

    def test_a_source_that_cannot_be_read_keeps_its_figures(self) -> None:
        command = self.build("k.hip", b'extern "C" __global__ void k(int *out) {\n'
                                      b"out[threadIdx.x * 32] = 1;\n}\n")
        for change, reason in (("truncate -s 1G k.hip", "more than 16 MiB"),
                               ("rm k.hip", "No such file"),
                               ("mkfifo k.hip", "not a regular file")):
            page = self.page_of(script(command, end=change))
            self.assertIn(reason, page.text)
            self.assertIn("32/1", page.source_row(2)[1])

    def test_a_page_that_cannot_be_written_is_refused(self) -> None:
        (self.folder / "k.hip").write_text("mine")
        self.assertIn(".html", self.simulate(["true"], "--counters=k.hip", status=2).errors)
        self.assertEqual((self.folder / "k.hip").read_text(), "mine")
        self.assertIn("cannot write the report to no/page.html",
                      self.simulate(["true"], "--counters=no/page.html", status=2).errors)
        (self.folder / "gone").mkdir()
        run = self.simulate(["rm", "-r", "gone"], "--counters=gone/page.html", status=125)
        self.assertIn("cannot write the report", run.errors)


if __name__ == "__main__":
    unittest.main()
