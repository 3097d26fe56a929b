"""What the tests of the package share."""

import os
import unittest
from pathlib import Path

import hsalite


def kernel_file(name: str = "python") -> Path:
    target = os.environ.get("HSALITE_TEST_TARGET", "gfx1102")
    return Path(os.environ["HSALITE_TEST_KERNELS"], target, f"{name}.co")


class WithGpu(unittest.TestCase):
    code = "python"

    def setUp(self) -> None:
        self.gpu = hsalite.Gpu()
        self.addCleanup(self.gpu.close)
        self.module = self.gpu.load(kernel_file(self.code))


class WithSession(WithGpu):
    def setUp(self) -> None:
        super().setUp()
        self.session = hsalite.Session()
        self.addCleanup(self.session.close)
