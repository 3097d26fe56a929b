"""The Debian roots that hold the programs: what they lack, and how it gets there."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
# What hsalite's library and commands are linked with.
HSALITE_NEEDS = ("libelf1t64", "libdw1t64", "libdrm-amdgpu1", "libedit2")
# Acquire:: settings that describe the host's own apt and indexes, and not the way to the mirror.
HOST_ONLY = re.compile(r"Acquire::(IndexTargets|Changelogs|cdrom|CompressionTypes|Snapshots)")
UNPACK = 'cd /var/cache/apt/archives; apt-get download "$0/$1"; dpkg-deb --extract "$0"_*.deb /'


class Refusal(Exception):
    """Something that the user has to mend before any program can run."""


def output_of(command: Sequence[str | Path], remedy: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).splitlines()[-20:])
        raise Refusal(f"this failed: {' '.join(map(str, command))}\n{said}\n{remedy}")
    return done.stdout


def debian_mirror() -> str:
    remedy = "Run 'apt-get update' as root, or name a Debian mirror with --mirror."
    mirrors = output_of(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian",
                         "Label: Debian"], remedy).split()
    if not mirrors:
        raise Refusal(f"cannot make the roots: apt knows no mirror of Debian. {remedy}")
    return mirrors[0]


def acquire_settings() -> str:
    lines = output_of(["apt-config", "dump", "--no-empty", "Acquire"], "Install apt.").splitlines()
    return "".join(f"{line}\n" for line in lines if not HOST_ONLY.match(line))


@dataclass(frozen=True)
class Needs:
    installed: list[str]
    unpacked: list[str]

    @property
    def names(self) -> list[str]:
        return self.installed + self.unpacked


@dataclass(frozen=True)
class Root:
    suite: str
    folder: Path

    def command(self, *words: str | Path) -> list[str]:
        return [str(HERE / "in-root"), self.suite, *map(str, words)]

    def output(self, *words: str | Path) -> str:
        return output_of(self.command(*words),
                         f"If the root is damaged or out of date, remove {self.folder}.")

    def inside(self, path: str) -> Path:
        return self.folder / path.lstrip("/")

    @property
    def status_file(self) -> Path:
        return self.inside("/var/lib/dpkg/status")

    def versions(self) -> dict[str, str]:
        """The upstream version of each installed package."""
        if not self.status_file.exists():
            return {}
        records = (dict(re.findall(r"^(\w+): (.*)", record, re.M))
                   for record in self.status_file.read_text().split("\n\n"))
        return {record["Package"]: re.sub(r"^\d+:|[-+~].*", "", record["Version"])
                for record in records if record.get("Status") == "install ok installed"}

    def needs(self, installed: Iterable[str], unpacked: Iterable[str]) -> Needs:
        """Those of the packages that are not there yet."""
        return Needs(sorted({*HSALITE_NEEDS, *installed} - self.versions().keys()),
                     sorted({package for package in unpacked
                             if not self.inside(f"/usr/share/doc/{package}").exists()}))

    @property
    def base_suite(self) -> str:
        """experimental is no whole distribution, only an addition to sid."""
        return "sid" if self.suite == "experimental" else self.suite

    def sources(self, mirror: str) -> list[str]:
        return [f"deb {mirror} {suite} main"
                for suite in dict.fromkeys([self.base_suite, self.suite])]

    def install_options(self) -> list[str]:
        return ["-qq", "--no-install-recommends", "--target-release", self.suite]

    def download_size(self, needs: Needs, mirror: str) -> int:
        """Asks the host's apt, with the suite's indexes in a folder of their own."""
        remedy = "Check the mirror, and that debian-archive-keyring is up to date."
        with tempfile.TemporaryDirectory() as name:
            state = Path(name)
            for folder in "lists/partial", "cache", "none":
                (state / folder).mkdir(parents=True)
            (state / "sources.list").write_text("".join(
                line.replace("deb ", f"deb [signed-by={KEYRING}] ", 1) + "\n"
                for line in self.sources(mirror)))
            packages = needs.installed
            if self.status_file.exists():
                shutil.copy(self.status_file, state / "status")
            else:
                (state / "status").touch()
                packages = [*packages, "apt", "?essential"]
            paths = {"State": ".", "State::status": "status", "Cache": "cache",
                     "Etc::sourcelist": "sources.list", "Etc::sourceparts": "none",
                     "Etc::preferences": "none/file", "Etc::preferencesparts": "none"}
            apt = ["apt-get", *(f"-oDir::{key}={state / path}" for key, path in paths.items())]
            output_of([*apt, "update", "-qq", "--error-on=any"], remedy)
            files = output_of([*apt, "install", "--print-uris", *self.install_options(), *packages],
                              remedy)
            for package in needs.unpacked:
                files += output_of([*apt, "download", "--print-uris", f"{package}/{self.suite}"],
                                   remedy)
        return sum(int(line.split()[2]) for line in files.splitlines() if line.startswith("'"))

    def install(self, needs: Needs, mirror: str) -> None:
        as_root: list[str] = []
        if os.geteuid():
            if not shutil.which("sudo"):
                raise Refusal(f"cannot install into {self.folder}: that needs root, and there is "
                              "no sudo. Run this as root.")
            as_root = ["sudo"]
        if not self.folder.exists():
            self.bootstrap(mirror, as_root)
        inside = [*as_root, "env", f"HSALITE_ROOTS={self.folder.parent}",
                  "DEBIAN_FRONTEND=noninteractive", *self.command()]
        apt = [*inside, "apt-get"]
        remedy = (f"Try again, as {self.suite} changes daily. To start afresh, remove "
                  f"{self.folder}.")
        output_of([*apt, "update", "-qq"], remedy)
        output_of([*apt, "install", "-y", *self.install_options(), *needs.installed], remedy)
        for package in needs.unpacked:
            output_of([*inside, "sh", "-ec", UNPACK, package, self.suite], remedy)
        output_of([*apt, "clean"], remedy)
        if as_root:
            # in-root has to make mount points there, and runs as the user.
            output_of([*as_root, "chown", "-hR", f"{os.getuid()}:{os.getgid()}", self.folder],
                      remedy)

    def bootstrap(self, mirror: str, as_root: Sequence[str]) -> None:
        """The root gets its name only when it is whole."""
        remedy = "mmdebstrap needs the right to mount, which a container may withhold."
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w") as settings:
            settings.write(acquire_settings())
            settings.flush()
            unfinished = self.folder.with_suffix(".unfinished")
            output_of([*as_root, "rm", "-rf", "--one-file-system", unfinished], remedy)
            output_of([*as_root, "mmdebstrap", "--variant=apt", f"--aptopt={settings.name}",
                       "--dpkgopt=force-unsafe-io", self.base_suite, unfinished,
                       *self.sources(mirror)], remedy)
        unfinished.rename(self.folder)
