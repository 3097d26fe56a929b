"""llama.cpp: a small model's answer against the CPU's, and a sample of test-backend-ops."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Sequence

from roots import Refusal
from row import PROGRAMS, Row, Workshop, pick
from run import Process, Run, Verdict

GPUS = ("gfx906", "gfx90a", "gfx1100")
# Debian has no code for gfx1151, which takes that for gfx1100, nor any that gfx1201 could take.
TOKEN_GPUS = (*GPUS, "gfx1030", "gfx1151")
OVERRIDES = {"gfx1151": ["HSA_OVERRIDE_GFX_VERSION=11.0.0"]}
MODEL_WRITER = PROGRAMS / "write_model.py"
TOKENS = 16
PRODUCTS = 15  # of matrices for each token: seven in each layer, and the output
QUANTISATIONS = ("F16", "Q8_0", "Q4_K_M")
# The CPU and the GPU quantise activations differently, which moves a logit of Q4_K_M by about 0.03.
# After this prompt the CPU's best token always leads by 0.05 there, so that noise decides nothing.
PROMPT = "hello10"
COMPLETION = ["llama-completion", "-p", PROMPT, "-n", str(TOKENS), "--temp", "0", "-no-cnv",
              "--no-warmup", "-c", "256", "-t", "1"]

OPERATIONS = "/usr/libexec/x86_64-linux-gnu/llama.cpp-tests/test-backend-ops"
CASES_OF_A_KIND = 2
LARGEST_CASE = 1 << 21
# With more columns or queries than this, products and attention take other kernels.
NARROW = 8


def write_models(shop: Workshop) -> None:
    """Each model, and what the CPU answers with it."""
    plain = shop.folder / "F32.gguf"
    shop.root.output("python3", MODEL_WRITER, plain)
    for kind in QUANTISATIONS:
        model = shop.folder / f"{kind}.gguf"
        shop.root.output("llama-quantize", plain, model, kind)
        answer = shop.root.output(*COMPLETION, "-m", model, "-ngl", "0", "-dev", "none")
        if len(re.findall(r" w\d+", answer)) != TOKENS:
            raise Refusal(f"on the CPU, {model} answers {answer!r}, which is not {TOKENS} words. "
                          f"Adapt {MODEL_WRITER} to this llama.cpp.")
        (shop.folder / f"{kind}.txt").write_text(answer)


def prepare(shop: Workshop) -> None:
    shop.make("F32.gguf", lambda: write_models(shop), MODEL_WRITER, *COMPLETION, *QUANTISATIONS)


def test_tokens(run: Run) -> None:
    # llama.cpp has kernels that need PCIe atomics, and never launches them.
    for case in filter(run.wants, (*QUANTISATIONS, "Q8_0-no-atomics")):
        kind, _, without_atomics = case.partition("-")
        dispatches = run.logs / f"{case}.json"
        process = run.execute(case, [*COMPLETION, "-m", run.files / f"{kind}.gguf", "-ngl", "99"],
                              environment=OVERRIDES.get(run.gpu, ()),
                              simulator=["--stats", str(dispatches),
                                         *(["--no-pcie-atomics"] if without_atomics else [])])
        run.judge(case, process, (run.files / f"{kind}.txt").read_text())
        # Without a GPU, llama.cpp would give the right answer from the CPU.
        if process.status == 0 and len(dispatches.read_text().splitlines()) < TOKENS * PRODUCTS:
            run.fail(case, f"the GPU ran too few kernels for the work ({dispatches.name})")


def size_of(case: str) -> int:
    """A rough measure of the work: the largest shape, times every plain number."""
    shapes = [math.prod(max(int(side), 1) for side in shape.split(","))
              for shape in re.findall(r"=\[([-\d,]+)\]", case)]
    numbers = [max(int(number), 1) for number in re.findall(r"=(\d+)[,)]", case)]
    return max(shapes, default=1) * math.prod(numbers)


def kind_of(case: str) -> tuple[str, str, bool]:
    first_type = re.search(r"type\w*=(\w+)", case)
    width = re.search(r"^(?:MUL_MAT|FLASH_ATTN).*,nb?=(\d+)", case)
    return (case.partition("(")[0], first_type[1] if first_type else "",
            bool(width and int(width[1]) > NARROW))


def sample(cases: Sequence[str]) -> list[str]:
    """A few small cases of each operation and type, or the smallest if none is small."""
    kinds = defaultdict(list)
    for case in cases:
        kinds[kind_of(case)].append(case)
    chosen = set()
    for alike in kinds.values():
        small = [case for case in alike if size_of(case) <= LARGEST_CASE]
        chosen.update(pick(small, CASES_OF_A_KIND) or [min(alike, key=size_of)])
    return [case for case in dict.fromkeys(cases) if case in chosen]


def read_verdicts(out: str) -> dict[str, Verdict]:
    verdicts: dict[str, Verdict] = {}
    for case, word in re.findall(r"(\w+\(\S*\)): .*?\b(OK|FAIL|not supported)",
                                 re.sub(r"\x1b\[[\d;]*m", "", out)):
        # Some cases are listed twice.
        if verdicts.get(case) != Verdict.FAILED:
            verdicts[case] = {"OK": Verdict.PASSED, "FAIL": Verdict.FAILED}.get(word,
                                                                                Verdict.SKIPPED)
    return verdicts


def test_operations(run: Run) -> None:
    def start(name: str, waiting: Sequence[str]) -> Process:
        # Unbuffered, so that the log shows in which case the simulator ended the process.
        return run.execute(name, ["stdbuf", "-oL", OPERATIONS, "-b", "ROCm0", "-o",
                                  ",".join(waiting)])

    listing = run.execute("support", [OPERATIONS, "support", "-b", "ROCm0", "--output", "csv"])
    supported = [f"{line['op_name']}({line['op_params']})"
                 for line in csv.DictReader(listing.out.splitlines())
                 if line.get("supported") == "1"]
    if listing.status != 0 or not supported:
        run.fail("listing the cases", f"{listing.ending()} (support.err)")
    run.batch("operations", sample(supported), start, read_verdicts)


ROWS = [
    Row("llama-tokens", "llama.cpp: the CPU's tokens", "forky", TOKEN_GPUS,
        ("llama.cpp-tools", "libggml0-backend-hip", "python3-gguf"), "llama.cpp-tools",
        test_tokens, prepare),
    Row("llama-ops", "llama.cpp: test-backend-ops", "forky", GPUS,
        ("llama.cpp-tests", "libggml0-backend-hip"), "llama.cpp-tests", test_operations, least=400),
]
