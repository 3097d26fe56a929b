"""Our declarations of the standard API against the headers of the newest ROCr."""

from row import PROJECT, Row
from run import HSALITE, Run, run_in_own_group


def test(run: Run) -> None:
    # The host's compiler must not see the root's other headers.
    (run.logs / "hsa").symlink_to(run.root.inside("/usr/include/hsa"))
    check = ["bash", f"{PROJECT}/tests/hsa/headers/check.sh", "the_api_matches_rocr",
             f"{PROJECT}/include", str(run.logs)]
    run.judge("headers", run_in_own_group(check, run.logs / "headers", run.settings.timeout))


ROWS = [Row("headers", "ROCr's headers", "experimental", ["none"], ["libhsa-runtime-dev"],
            "libhsa-runtime-dev", test, runtimes=[HSALITE])]
