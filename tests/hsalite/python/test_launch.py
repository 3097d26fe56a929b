"""Launches, arrays and buffers. The expected values are NumPy's."""

import array
import ctypes
import gc
import signal
import threading
import unittest
import weakref
from typing import Any

import hsalite
import numpy
from hsalite import f32, i32
from support import WithGpu, kernel_file


class Line(ctypes.Structure):
    _fields_ = [("slope", ctypes.c_double), ("start", ctypes.c_int8)]


def ramp() -> Any:
    return numpy.arange(100, dtype="float32")


class Arrays(WithGpu):
    def add(self, out: object, source: object, term: object, count: int = 100) -> None:
        self.module.kernel("add").launch(out, source, term, grid=count, block=64)

    def test_a_kernel_works_on_arrays_in_place_and_in_order(self) -> None:
        first, second = ramp(), numpy.zeros(100, "float32")
        self.add(first, first, f32(0.5))
        self.add(second, first, numpy.float32(2))
        self.gpu.wait()
        self.assertEqual(second.tolist(), (ramp() + 2.5).tolist())

    def test_a_slice_is_the_arrays_own_memory(self) -> None:
        values = ramp()
        self.add(values[:10], None, f32(-1), 10)
        self.add(values[5:], values[5:], f32(1000), 95)
        self.gpu.wait()
        self.assertEqual(values.tolist(), [-1] * 5 + [999] * 5 + list(range(1010, 1100)))

    def test_the_standard_librarys_arrays_serve_too(self) -> None:
        out = array.array("f", [0, 0])
        self.add(out, array.array("f", [3, 4]).tobytes(), f32(1), 2)
        self.gpu.wait()
        self.assertEqual(out.tolist(), [4, 5])

    def test_an_array_lives_until_the_wait_and_no_longer(self) -> None:
        out, source = ramp(), ramp()
        watcher = weakref.ref(source)
        self.add(out, source, f32(1))
        del source
        gc.collect()
        self.assertIsNotNone(watcher())
        self.gpu.wait()
        self.assertIsNone(watcher())
        self.assertEqual(out.tolist(), (ramp() + 1).tolist())

    def test_a_struct_goes_by_value(self) -> None:
        out = numpy.zeros(4)
        self.module.kernel("draw").launch(out, Line(0.25, -3), grid=4, block=4)
        self.gpu.wait()
        self.assertEqual(out.tolist(), [-3, -2.75, -2.5, -2.25])

    def test_a_grid_has_several_dimensions(self) -> None:
        out = numpy.zeros((4, 3), "int32")
        self.module.kernel("where").launch(out, grid=(3, 4), block=(3, 2))
        self.gpu.wait()
        self.assertEqual(out.tolist(), [[10 * y + x for x in range(3)] for y in range(4)])

    def test_buffers_and_variables_are_copied_after_the_launches(self) -> None:
        buffer = self.gpu.upload(ramp(), guarded=True)
        self.add(buffer, buffer.address, f32(3))
        self.assertEqual(buffer.read_into(numpy.zeros(2, "float32"), 8).tolist(), [5, 6])
        counters = self.module.variable("counters")
        counters.write(i32(9), 4)
        self.module.kernel("count").launch(grid=4, block=4)
        self.assertEqual(array.array("i", counters.read()).tolist(), [10, 90, 30, 40])


class Launches(WithGpu):
    def test_a_module_from_bytes_describes_its_kernels(self) -> None:
        kernels = {each.name: each for each in self.gpu.load(kernel_file().read_bytes()).kernels()}
        self.assertEqual([(each.kind.name, each.size) for each in kernels["draw"].parameters],
                         [("POINTER", 8), ("VALUE", ctypes.sizeof(Line))])

    def test_printf_reaches_a_callback(self) -> None:
        heard = []
        self.gpu.on_output(lambda stream, text: heard.append((stream, text)))
        self.module.kernel("greet").launch(i32(-5))
        self.gpu.wait()
        self.assertEqual(heard, [(1, "number -5\n")])

    def test_a_launch_can_be_timed(self) -> None:
        self.gpu.time_launches()
        self.module.kernel("count").launch()
        self.gpu.wait()
        self.assertTrue(0 < self.gpu.last_duration() < 300)

    def test_a_wait_ends_at_its_timeout_or_at_ctrl_c(self) -> None:
        self.module.kernel("spin").launch(ramp())
        with self.assertRaisesRegex(TimeoutError, "waited 0.01 seconds"):
            self.gpu.wait(0.01)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
            self.gpu.wait()


class Refusals(WithGpu):
    def test_arguments_that_would_be_misread(self) -> None:
        add, good = self.module.kernel("add"), ramp()
        for words, arguments in (("plain float", (good, good, 1.5)), ("plain int", (good, good, 1)),
                                 ("a list", ([1.0], good, f32(1))),
                                 ("no pointer", (good, good, good)),
                                 ("ascontiguousarray", (good[::2], good, f32(1))),
                                 ("big-endian", (good.astype(">f4"), good, f32(1))),
                                 ("Python objects", (good.astype(object), good, f32(1))),
                                 ("an address", (-1, good, f32(1)))):
            with self.subTest(words), self.assertRaisesRegex((TypeError, ValueError), words):
                add.launch(*arguments)

    def test_sizes_that_c_would_change(self) -> None:
        grids: list[int | tuple[int, ...]] = [0, -1, 2**32 + 1, (1, 1, 1, 1), ()]
        for grid in grids:
            with self.subTest(grid), self.assertRaisesRegex(ValueError, "grid"):
                self.module.kernel("count").launch(grid=grid)
        self.assertRaises(ValueError, hsalite.Gpu, 2**32)
        self.assertRaises(ValueError, self.module.kernel, "add\0more")
        self.assertRaises(ValueError, self.gpu.wait, float("nan"))
        self.assertRaises(ValueError, self.gpu.allocate(8).write, bytes(8), 1)

    def test_the_librarys_words_and_facts_are_in_the_exception(self) -> None:
        with self.assertRaisesRegex(hsalite.Error, "nowhere.co"):
            self.gpu.load("nowhere.co")
        with self.assertRaisesRegex(hsalite.Error, "was given 8"):
            self.module.kernel("add").launch(ramp(), None, numpy.float64(1))

    def test_what_has_gone_cannot_be_used(self) -> None:
        kernel, counters = self.module.kernel("add"), self.module.variable("counters")
        freed, kept = self.gpu.allocate(4), self.gpu.allocate(4)
        freed.free()
        self.assertRaisesRegex(hsalite.Error, "freed", kernel.launch, freed, None, f32(1))
        self.assertRaisesRegex(hsalite.Error, "variable", counters.free)
        self.module.unload()
        self.assertRaisesRegex(hsalite.Error, "unloaded", kernel.launch)
        self.assertRaisesRegex(hsalite.Error, "unloaded", counters.read)
        self.gpu.close()
        self.assertRaisesRegex(hsalite.Error, "closed", kept.read)


if __name__ == "__main__":
    unittest.main()
