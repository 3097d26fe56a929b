"""rocminfo, which must report what it does on real machines."""

import re

from row import Row
from run import Run, Verdict


def test(run: Run) -> None:
    process = run.execute("rocminfo", ["rocminfo"])
    lines = {"dmabuf": "DMAbuf Support: +YES", "virtual-memory": "VMM Support: +YES",
             "gpu": f"Name: +{run.gpu}"}
    for case in filter(run.wants, lines):
        if process.status != 0:
            run.fail(case, process.ending())
        elif re.search(f"^ *{lines[case]} *$", process.out, re.M):
            run.verdicts[case] = Verdict.PASSED
        else:
            run.fail(case, f"rocminfo.out has no line '{lines[case]}'")


ROWS = [Row("rocminfo", "rocminfo", "experimental", ("gfx906", "gfx1100"), ["rocminfo"], "rocminfo",
            test)]
