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
    versions: Sequence[str]  # of the row's packages

    def make(self, name: str, recipe: Callable[[], object], *inputs: str | Path) -> None:
        """Follows the recipe, unless it has been with the same words, files and packages."""
        digest = hashlib.sha256(repr(self.versions).encode())
        for each in inputs:
            digest.update(each.read_bytes() if isinstance(each, Path) else each.encode())
        stamp = self.folder / f".{name}.inputs"
        if (self.folder / name).exists() and stamp.exists():
            if stamp.read_text() == digest.hexdigest():
                return
            stamp.unlink()
        recipe()
        stamp.write_text(digest.hexdigest())

    def compile(self, name: str, compiler: str, source: Path, *options: str) -> None:
        command = [compiler, "-O2", "-Wall", f"-I{PROJECT}", str(source), *options, "-o",
                   str(self.folder / name)]
        self.make(name, lambda: self.root.output(*command), *command, source, CLIENTS / "check.h",
                  *sorted(PROGRAMS.glob("*.h")))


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
