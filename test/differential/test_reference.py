"""Checks that the interpreter refuses what has no one right result. usage: test_reference.py LIBRARY"""

from __future__ import annotations

import struct
import sys
import unittest
from pathlib import Path

from case import Launch
from expectation import Expectation, Invalid, Reference

# %p1 holds in thread 1 alone, %rd1 points at the buffer and %rd2 at the thread's word of it.
KERNEL = """.shared .align 16 .b8 tile[8];
.shared .align 8 .b8 mbarrier[8];
.visible .entry kernel(.param .u64 p)
{{
ld.param.u64 %rd1, [p]; mov.u32 %r1, %tid.x; setp.eq.u32 %p1, %r1, 1; mad.wide.u32 %rd2, %r1, 4, %rd1;
{}
}}
"""
PUBLISH = "@%p1 st.shared.u32 [tile], 7; {} ld.shared.u32 %r2, [tile]; st.global.u32 [%rd2], %r2;"


class ReferenceTest(unittest.TestCase):
    reference: Reference

    def evaluate(self, body: str, threads: int = 32, blocks: int = 1) -> Expectation:
        return self.reference.evaluate(KERNEL.format(body), Launch((blocks, 1, 1), (threads, 1, 1), {"p": "bits"}))

    def words(self, body: str, threads: int = 32) -> list[int]:
        data = self.evaluate(body, threads).buffers["bits"]
        return [word for (word,) in struct.iter_unpack("<I", data)]

    def refuses(self, reason: str, body: str, threads: int = 32, blocks: int = 1) -> None:
        with self.assertRaisesRegex(Invalid, reason):
            self.evaluate(body, threads, blocks)

    def test_a_barrier_orders_the_block(self) -> None:
        self.assertEqual(self.words(PUBLISH.format("bar.sync 0;"), 64), [7] * 64)
        self.refuses("undefined", PUBLISH.format(""))

    def test_a_warp_barrier_orders_only_its_warp(self) -> None:
        self.assertEqual(self.words(PUBLISH.format("bar.warp.sync -1;")), [7] * 32)
        self.refuses("undefined", PUBLISH.format("bar.warp.sync -1;"), 64)

    def test_a_lane_that_exits_has_arrived(self) -> None:
        self.assertEqual(self.words(PUBLISH.format("@%p1 ret; bar.warp.sync -1;"))[2:], [7] * 30)

    def test_a_counted_barrier_orders_those_that_it_counts(self) -> None:
        self.assertEqual(self.words(PUBLISH.format("bar.sync 1, 64;"), 64), [7] * 64)
        self.refuses("undefined", PUBLISH.format("shr.u32 %r3, %r1, 5; bar.sync %r3, 32;"), 64)

    def test_an_mbarrier_orders_what_precedes_the_arrival(self) -> None:
        start = "@%p1 mbarrier.init.shared.b64 [mbarrier], 1; bar.sync 0;"
        arrive = "@%p1 mbarrier.arrive.shared.b64 _, [mbarrier];"
        wait = "\n$L:\nmbarrier.try_wait.parity.shared.b64 %p2, [mbarrier], 0; @!%p2 bra $L;"
        self.assertEqual(self.words(start + PUBLISH.format(arrive + wait), 64), [7] * 64)
        self.refuses("undefined", start + arrive + PUBLISH.format(wait), 64)
        self.refuses("deadlock", start + wait)

    def test_another_blocks_memory_is_used_between_barriers_of_the_cluster(self) -> None:
        arrive, wait = "barrier.cluster.arrive;", "barrier.cluster.wait;"
        write = "@%p1 st.shared.u32 [tile], %cluster_ctarank;"
        read = "mapa.shared::cluster.u32 %r2, tile, 1; ld.shared::cluster.u32 %r3, [%r2]; st.global.u32 [%rd1], %r3;"

        def evaluate(*steps: str) -> bytes:
            launch = Launch((2, 1, 1), (32, 1, 1), {"p": "bits"}, (2, 1, 1))
            return self.reference.evaluate(KERNEL.format("".join(steps)), launch).buffers["bits"]

        self.assertEqual(evaluate(write, arrive, wait, read, arrive, wait), struct.pack("<I", 1))
        self.assertRaisesRegex(Invalid, "undefined", evaluate, arrive, write, wait, read, arrive, wait)
        self.assertRaisesRegex(Invalid, "may exit", evaluate, write, arrive, wait, read)
        self.assertRaisesRegex(Invalid, "started", evaluate, write, read, arrive, wait)

    def test_a_load_races_with_a_later_threads_store(self) -> None:
        self.refuses("undefined", "ld.global.u32 %r2, [%rd2+4]; st.global.u32 [%rd2], %r2;")

    def test_stores_race_unless_they_agree(self) -> None:
        self.assertEqual(self.words("st.global.u32 [%rd1], 5;"), [5])
        self.refuses("race", "st.global.u32 [%rd1], %r1;")
        self.refuses("race", "mov.u32 %r2, %ctaid.x; bar.sync 0; st.global.u32 [%rd2], %r2;", blocks=2)

    def test_a_copy_must_be_waited_for(self) -> None:
        body = "cp.async.ca.shared.global [tile], [%rd1], 4; ld.shared.u32 %r2, [tile]; cp.async.wait_all;"
        self.refuses("undefined", body + "st.shared.u32 [tile], %r2;", 1)

    def test_results_may_not_depend_on_the_order_or_on_addresses(self) -> None:
        self.refuses("depends", "atom.global.add.u32 %r2, [%rd1], 1; st.global.u32 [%rd2+4], %r2;")
        self.refuses("depends", "st.global.u64 [%rd1], %rd1;")

    def test_a_product_that_may_be_fused_must_be_exact(self) -> None:
        square = "mul.f32 %f1, {0}, {0}; st.global.f32 [%rd1], %f1;"
        self.assertEqual(self.words(square.format("0f40400000")), [0x41100000])
        self.refuses("undefined", square.format("0f3DCCCCCD"))

    def test_accesses_are_aligned_and_in_bounds(self) -> None:
        self.refuses("misaligned", "ld.global.u32 %r2, [%rd1+2];")
        self.refuses("bounds", "st.shared.u32 [tile+8], 0;")
        self.refuses("bounds", "ld.global.u32 %r2, [%rd1+-4];")

    def test_a_misaligned_store_must_fault_if_it_is_made(self) -> None:
        store = "@%p1 st.global.u32 [%rd1+2], 0;"
        self.assertEqual((self.evaluate(store, 1).error, self.evaluate(store, 2).error), (0, 716))

    def test_a_launch_must_end(self) -> None:
        self.refuses("too long", "$L:\nbra.uni $L;")
        self.refuses("deadlock", "@%p1 barrier.sync 0; bar.warp.sync -1;")


if __name__ == "__main__":
    ReferenceTest.reference = Reference(Path(sys.argv.pop(1)))
    unittest.main()
