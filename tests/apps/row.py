"""What a row of the table is, and the place in which it prepares its files."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from roots import HERE, Root
from run import HSALITE, ROCR, Run

PROJECT = HERE.parent.parent
PROGRAMS = HERE / "programs"
# The programs of the ordinary HIP test, and their check.h.
CLIENTS = PROJECT / "tests/hsa/clients/programs"


@dataclass(frozen=True)
class Workshop:
    root: Root
    folder: Path

    def is_stale(self, name: str, *sources: str | Path) -> bool:
        """A new package in the root may have brought another compiler or other test data."""
        made = self.folder / name
        return not made.exists() or any(Path(source).stat().st_mtime > made.stat().st_mtime
                                        for source in (*sources, self.root.status_file))

    def compile(self, name: str, compiler: str, source: Path, *options: str) -> None:
        if self.is_stale(name, source, CLIENTS / "check.h", *PROGRAMS.glob("*.h")):
            self.root.output(compiler, "-O2", "-Wall", f"-I{PROJECT}", source, *options, "-o",
                             self.folder / name)


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    suite: str
    gpus: Sequence[str]
    packages: Sequence[str]
    version_of: str  # the package whose version the table shows
    test: Callable[[Run], None]
    prepare: Callable[[Workshop], None] | None = None
    least: int = 1  # so many cases must pass
    gpu_count: int = 1
    runtimes: Sequence[str] = (ROCR, HSALITE)
    unpacked: Sequence[str] = ()  # packages whose dependencies Debian cannot meet
    excuses_what_rocr_fails: bool = False


def pick(names: Iterable[str], count: int) -> list[str]:
    """Chooses by a hash of each name, so that a new case upstream moves few others."""
    return sorted(set(names), key=lambda name: hashlib.sha256(name.encode()).digest())[:count]
