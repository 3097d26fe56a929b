"""Stops, registers and memory, on kernels without debug information."""

import array
import os
import unittest
from itertools import product

import hsalite
from hsalite import EventKind, Register, Stop, f32
from support import WithSession, kernel_file


class Debugging(WithSession):
    def test_each_wave_stops_once_and_knows_its_work_items(self) -> None:
        point = self.session.break_at("where")
        self.module.kernel("where").launch(bytearray(48), grid=(3, 4), block=(3, 2))
        items, target = [], os.environ["HSALITE_TEST_TARGET"]
        for wave in self.session.stops(self.gpu):
            self.assertEqual((wave.reason, wave.point, str(wave.place), wave.processor),
                             (Stop.BREAKPOINT, point, "where+0x0", target))
            assert wave.dispatch
            self.assertEqual((wave.dispatch.grid, wave.dispatch.block), ((3, 4, 1), (3, 2, 1)))
            items += [wave.item(lane).in_grid for lane in wave.active_lanes]
        self.assertEqual(sorted(items), list(product(range(3), range(4), [0])))

    def test_a_changed_register_and_changed_memory_change_the_result(self) -> None:
        out, source = array.array("f", [0] * 4), self.gpu.upload(array.array("f", [1, 2, 3, 4]))
        self.session.break_at("add")
        self.module.kernel("add").launch(out, source, f32(10), grid=2, block=2)
        for wave in self.session.stops(self.gpu):
            self.assertEqual(wave.register(Register.VGPR, 0, 1), 1)
            wave.set_register(Register.VGPR, 0, 1, to=3)
            self.assertEqual(wave.read(source.address, 4), bytes(f32(1)))
            self.session.write(source.address, f32(5))
        self.assertEqual(out.tolist(), [15, 0, 0, 14])

    def test_steps_follow_the_instructions_to_the_end(self) -> None:
        self.session.break_at("count")
        self.module.kernel("count").launch()
        steps = 0
        for wave in self.session.stops(self.gpu):
            while after := wave.step(200):
                self.assertEqual(after.pc, wave.pc + len(self.session.instruction(wave.pc)))
                wave, steps = after, steps + 1
        self.assertGreater(steps, 2)
        self.assertEqual(self.module.variable("counters").read()[0], 10)

    def test_one_wave_advances_to_the_next_breakpoint(self) -> None:
        self.session.break_at("count")
        self.module.kernel("count").launch()
        wave = next(self.session.stops(self.gpu))
        second = wave.pc + len(self.session.instruction(wave.pc))
        third = second + len(self.session.instruction(second))
        point = self.session.break_at(third)
        after = wave.advance(200)
        assert after
        self.assertEqual((after.pc, after.point), (third, point))
        self.assertIsNone(after.advance(200))

    def test_a_watchpoint_sees_a_store_to_an_array(self) -> None:
        out = array.array("i", [0])
        point = self.session.watch(self.gpu.address_of(out), 4)
        self.module.kernel("store_and_linger").launch(out)
        stops = [(wave.reason, wave.point) for wave in self.session.stops(self.gpu)]
        self.assertEqual((stops, out[0]), ([(Stop.WATCHPOINT, point)], 7))

    def test_a_fatal_stop_is_given_and_then_raised(self) -> None:
        self.module.kernel("give_up").launch(grid=4)
        stops = []
        with self.assertRaises(hsalite.Error) as caught:
            for wave in self.session.stops(self.gpu):
                stops.append((wave.reason, wave.group))
        self.assertEqual(stops, [(Stop.ABORT, (2, 0, 0))])
        self.assertIs(caught.exception.cause, hsalite.Cause.WAVE)

    def test_a_loop_that_was_left_can_be_taken_up_again(self) -> None:
        self.session.break_at("spin")
        self.module.kernel("spin").launch(bytearray(4))
        next(self.session.stops(self.gpu))
        [wave] = self.session.waves()
        wave.kill()
        self.assertEqual(list(self.session.stops(self.gpu)), [])
        self.session.close()
        self.assertRaisesRegex(hsalite.Error, "closed", wave.register, Register.PC)

    def test_code_and_dispatches_have_events(self) -> None:
        self.session.follow_dispatches()
        self.module.kernel("count").launch(grid=3, block=3)
        events = [self.session.wait(200)]
        while events[-1].kind is not EventKind.DISPATCH_ENDED:
            events.append(self.session.wait(200))
        self.assertEqual([(each.kind, each.dispatch.grid) for each in events if each.dispatch],
                         [(EventKind.DISPATCH_STARTED, (3, 1, 1)),
                          (EventKind.DISPATCH_ENDED, (3, 1, 1))])
        [code] = self.session.code_objects()
        self.assertTrue(code.uri.endswith(kernel_file().name), code.uri)


if __name__ == "__main__":
    unittest.main()
