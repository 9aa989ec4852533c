#!/usr/bin/env python3
"""Writes the `copies` suite, to be recorded: the bulk copies, tensor copies and clusters that `hopper` lacks.

No case assumes where a copy puts its elements: it fills a tile, copies, and keeps both the tile and the tensor.
"""

from __future__ import annotations

import argparse
import itertools
import math
import random
import struct
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from suite import SuiteWriter

Map = dict[str, Any]
TILE = 4096
BYTES = {"u8": 1, "u16": 2, "f16": 2, "bf16": 2, "u32": 4, "s32": 4, "u64": 8, "s64": 8, "f64": 8}
BYTES |= {"f32": 4, "f32.ftz": 4, "tf32": 4, "tf32.ftz": 4}
EXPONENT_BITS = {"f16": 5, "bf16": 8, "f64": 11, "f32": 8, "f32.ftz": 8, "tf32": 8, "tf32.ftz": 8}
OPERATIONS = ("add", "min", "max", "inc", "dec", "and", "or", "xor")
DONE = "mbarrier::complete_tx::bytes"

# The copy is given time to end before its bytes are expected. So the phase ends exactly if their number is right.
COPY_KERNEL = """.version 8.3
.target sm_90
.address_size 64
.shared .align 1024 .b8 tile[{tile}];
.shared .align 8 .b64 bar;
.visible .entry k(.param .u64 p_a, .param .u64 p_t, .param .u64 p_done, .param .align 64 .b8 p_m[128])
{{
.reg .pred %p;
.reg .b32 %at, %s, %r<4>;
.reg .b64 %A, %T, %M, %D, %t;
ld.param.u64 %A, [p_a];
ld.param.u64 %T, [p_t];
cvta.param.u64 %M, p_m;
mov.u32 %at, 0;
FILL:
mad.wide.u32 %t, %at, 1, %T;
mov.u32 %s, tile;
add.u32 %s, %s, %at;
ld.global.v4.b32 {{%r0, %r1, %r2, %r3}}, [%t];
st.shared.v4.b32 [%s], {{%r0, %r1, %r2, %r3}};
add.u32 %at, %at, 16;
setp.lt.u32 %p, %at, {tile};
@%p bra FILL;
mbarrier.init.shared.b64 [bar], 1;
fence.proxy.async;
{copy}
cp.async.bulk.commit_group;
cp.async.bulk.wait_group 0;
nanosleep.u32 500000;
mbarrier.arrive.expect_tx.shared.b64 _, [bar], {count};
mbarrier.test_wait.parity.shared.b64 %p, [bar], 0;
selp.u32 %r0, 1, 0, %p;
ld.param.u64 %D, [p_done];
st.global.u32 [%D], %r0;
KEEP:
sub.u32 %at, %at, 16;
mad.wide.u32 %t, %at, 1, %T;
mov.u32 %s, tile;
add.u32 %s, %s, %at;
ld.shared.v4.b32 {{%r0, %r1, %r2, %r3}}, [%s];
st.global.v4.b32 [%t], {{%r0, %r1, %r2, %r3}};
setp.gt.u32 %p, %at, 0;
@%p bra KEEP;
ret;
}}
"""

# Each thread has a cell that holds its index in the grid, and ends by storing %v.
CLUSTER_KERNEL = """.version {version}
.target sm_90
.address_size 64
.shared .align 8 .b64 cells[96];
.visible .entry k(.param .u64 p_d) {directives}
{{
.reg .pred %p;
.reg .b32 %t, %g, %s, %v, %rank, %r<4>;
.reg .b64 %D, %x, %y;
mov.u32 %t, %tid.x;
mov.u32 %rank, %cluster_ctarank;
mov.u32 %r0, %ctaid.x;
mov.u32 %r1, %ntid.x;
mad.lo.u32 %g, %r0, %r1, %t;
mov.u32 %v, 0;
mov.u32 %s, cells;
mad.lo.u32 %s, %t, 8, %s;
st.shared.u32 [%s], %g;
{sync}
{body}
{sync}
ld.param.u64 %D, [p_d];
mad.wide.u32 %D, %g, 4, %D;
st.global.u32 [%D], %v;
ret;
}}
"""
SYNC = "barrier.cluster.arrive;\nbarrier.cluster.wait;"
NEXT = "add.u32 %r0, %rank, 1; rem.u32 %r0, %r0, 4; mapa.shared::cluster.u32 %r1, %s, %r0;"
CLUSTER_BODIES = {
    "rank_is_in_the_address": "shr.u32 %v, %s, 24;",
    "flipped_address": "xor.b32 %r0, %s, 0x1000000; ld.shared::cluster.u32 %v, [%r0];",
    "flipped_pointer": "cvt.u64.u32 %x, %s; cvta.shared.u64 %x, %x; xor.b64 %x, %x, 0x1000000; ld.u32 %v, [%x];",
    "own_address_mapped": "mapa.shared::cluster.u32 %r0, %s, %rank; ld.shared::cta.u32 %v, [%r0];",
    "address_from_another_block": f"""{NEXT} st.shared::cluster.u32 [%r1+4], %s; {SYNC}
        ld.shared.u32 %r2, [%s+4]; ld.shared::cluster.u32 %v, [%r2];""",
    "a_block_for_each_lane": "rem.u32 %r0, %t, 4; mapa.shared::cluster.u32 %r1, %s, %r0; "
    "ld.shared::cluster.u32 %v, [%r1];",
    "subnormal_sum_by_pointer": f"""{NEXT} cvt.u64.u32 %x, %r1; cvta.shared::cluster.u64 %x, %x;
        red.add.f32 [%x], 0f00000100; {SYNC} ld.shared.u32 %v, [%s];""",
    "rounds_while_threads_exit": f"""{NEXT} mov.u32 %r2, 0;
        ROUND: ld.shared::cluster.u32 %r3, [%r1]; mad.lo.u32 %v, %v, 31, %r3; {SYNC}
        st.shared.u32 [%s], %v; add.u32 %r2, %r2, 1;
        mad.lo.u32 %r3, %r2, 20, %t; setp.ge.u32 %p, %r3, 140; @%p exit; {SYNC}
        setp.lt.u32 %p, %r2, 4; @%p bra ROUND;""",
    "wait_is_for_arrivals_alone": f"""{NEXT} barrier.cluster.arrive; setp.lt.u32 %p, %t, 32; @!%p bra LATE;
        barrier.cluster.wait; bar.arrive 1, 96; bra JOIN;
        LATE: bar.sync 1, 96; barrier.cluster.wait;
        JOIN: ld.shared::cluster.u32 %v, [%r1];""",
}


def braces(numbers: list[int]) -> str:
    return "{" + ", ".join(map(str, numbers)) + "}"


class Generator:
    def __init__(self) -> None:
        self.suite = SuiteWriter()
        self.random = random.Random(1)

    def values(self, kind: str, size: int, edges: bool) -> bytes:
        """Random bytes or, with `edges`, values that often tie, cancel, overflow or are not normal."""
        if not edges:
            return self.random.randbytes(size)
        bits = 8 * BYTES[kind]
        fraction = bits - 1 - EXPONENT_BITS.get(kind, 0)
        top = (1 << bits - 1) - (1 << fraction)
        choices = [0, 1, 2, 3, (1 << fraction) - 1]
        if kind in EXPONENT_BITS:
            choices += [1 << fraction, 3 << fraction - 1, top - 1, top, top + 1, top + (1 << fraction) - 1]
            choices += [top // 2 & -(1 << fraction) | low % (1 << fraction) for low in (0, 0x1000, 0x3000, 0x1001)]
        numbers = [
            self.random.choice(choices) | self.random.getrandbits(1) << bits - 1 for _ in range(8 * size // bits)
        ]
        return b"".join(number.to_bytes(bits // 8, "little") for number in numbers)

    def add(self, name: str, spec: Map, copy: str, count: int = 0, edges: bool = False) -> None:
        size = max(spec["strides"][-1] * spec["dims"][-1] if spec["strides"] else 0, 1024)
        blob = self.suite.blob
        self.suite.cases.append(
            {
                "name": name,
                "may_fail": True,
                "ptx": blob(COPY_KERNEL.format(tile=TILE, copy=copy, count=count)),
                "buffers": {
                    "a": {"data": blob(self.values(spec["type"], size, edges))},
                    "t": {"data": blob(self.values(spec["type"], 1024, edges) * (TILE // 1024))},
                    "done": {"size": 4},
                },
                "tensor_maps": {"m": spec | {"buffer": "a"}},
                "launches": [
                    {
                        "kernel": "k",
                        "grid": [1],
                        "block": [1],
                        "args": [{"buffer": "a"}, {"buffer": "t"}, {"buffer": "done"}, {"tensor_map": "m"}],
                    }
                ],
            }
        )

    def load(self, name: str, spec: Map, at: list[int], offsets: list[int] | None = None, **options: Any) -> None:
        mode, tail = (".im2col", ", " + braces(offsets)) if offsets else ("", "")
        copy = f"cp.async.bulk.tensor.{len(at)}d.shared::cluster.global{mode}.{DONE} "
        tile = options.pop("tile", 0)
        self.add(name, spec, f"{copy}[tile+{tile}], [%M, {braces(at)}], [bar]{tail};", count_bytes(spec), **options)

    def store(self, name: str, spec: Map, at: list[int], operation: str = "", edges: bool = False) -> None:
        head, operation = ("cp.reduce", "." + operation) if operation else ("cp", "")
        mode = ".im2col_no_offs" if "im2col" in spec else ""
        copy = f"{head}.async.bulk.tensor.{len(at)}d.global.shared::cta{operation}{mode}.bulk_group"
        self.add(name, spec, f"{copy} [%M, {braces(at)}], [tile];", edges=edges)

    def im2col(self) -> None:
        pick = self.random.randint
        for index in range(36):
            axes, stores = index % 3 + 1, index >= 27
            kind, swizzle = self.random.choice(["u8", "f16", "u32"]), self.random.choice([0, 32, 64, 128])
            piece = 16 // BYTES[kind]
            dims = [piece * pick(1, 3), *(pick(3, 5) for _ in range(axes)), pick(1, 3)]
            lower = [pick(0 if stores else -2, 1) for _ in range(axes)]
            upper = [pick(-1, 0 if stores else 2) for _ in range(axes)]
            box = {"lower": lower, "upper": upper, "channels": piece * pick(1, 2), "pixels": pick(1, 32)}
            steps = [1, *(pick(1, 1 + index % 4) for _ in range(axes)), pick(1, 2)]
            spec = tensor(kind, dims, im2col=box, element_strides=steps, swizzle=swizzle)
            spec["nan_fill"] = kind == "f16" and index % 2 == 0
            at = [piece * pick(0, 1), *(pick(lower[i], dims[i + 1] - 1 + upper[i]) for i in range(axes)), 0]
            if stores:
                self.store(f"im2col/store/{index}", spec, at, "add" if kind == "u32" else "")
            else:
                self.load(f"im2col/load/{index}", spec, at, [pick(0, 3) for _ in range(axes)])

    def interleaved(self) -> None:
        pick = self.random.randint
        for index in range(32):
            unit, rank = 16 << index % 2, 3 + index % 3
            kind, stores = self.random.choice(["u8", "f16", "u32", "u64"]), index >= 24
            dims = [pick(4, 12), *(pick(2, 3) for _ in range(rank - 1))]
            box = [16 // BYTES[kind] * pick(1, 1 + index % 2), *(pick(1, 2) if index >= 4 else 1 for _ in dims[1:])]
            box[-1] = 2
            while math.prod(box) * unit > TILE:
                box[box.index(2)] = 1
            swizzle = self.random.choice([0, 32, 64, 128]) if unit == 16 else 32
            spec = tensor(kind, dims, box=box, interleave=unit, swizzle=swizzle)
            spec["element_strides"] = [pick(1, 3) if index % 4 == 3 else 1] + [1] * (rank - 1)
            at = [pick(0 if stores else -2, 3), *(pick(0, 1) for _ in dims[1:])]
            (self.store if stores else self.load)(f"interleave/{'store' if stores else 'load'}/{index}", spec, at)

    def interleaved_im2col(self) -> None:
        pick = self.random.randint
        for index in range(12):
            unit, axes, stores = 16 << index % 2, index % 3 + 1, index >= 9
            dims = [*(pick(3, 5) for _ in range(axes)), 2, 3]
            lower = [pick(0 if stores else -1, 1) for _ in range(axes)]
            upper = [pick(-1, 0 if stores else 1) for _ in range(axes)]
            box = {"lower": lower, "upper": upper, "channels": unit // 2 << index // 6 % 2, "pixels": pick(8, 24)}
            spec = tensor("f16", dims, im2col=box, interleave=unit, swizzle=32 * (index % 2))
            spec["element_strides"] = [pick(1, 1 + index % 4 // 2) for _ in dims]
            at = [*(pick(lower[i], dims[i] - 1 + upper[i]) for i in range(axes)), pick(0, 1), 0]
            if stores:
                self.store(f"im2col/interleaved/{index}", spec, at)
            else:
                self.load(f"im2col/interleaved/{index}", spec, at, [pick(0, 1) for _ in range(axes)])

    def types(self) -> None:
        for kind in BYTES:
            row = 128 // BYTES[kind]
            spec = tensor(kind, [row, 8], box=[row, 8], swizzle=128)
            if kind in EXPONENT_BITS:
                self.load(f"type/load/{kind}", spec | {"nan_fill": True}, [0, 1], edges=True)
                self.store(f"type/store/{kind}", spec, [0, 0], edges=True)
            for operation in OPERATIONS:
                self.store(f"reduce/tensor/{operation}.{kind}", spec, [0, 0], operation, edges=True)
        forms = [("add", kind) for kind in ("u32", "s32", "f32", "f64", "noftz.f16", "noftz.bf16")]
        forms += itertools.product(("min", "max"), ("u32", "s64", "f16", "bf16"))
        for operation, form in [*forms, ("inc", "u32"), ("dec", "u32")]:
            copy = f"cp.reduce.async.bulk.global.shared::cta.bulk_group.{operation}.{form} [%A], [tile], 1024;"
            spec = tensor(form.removeprefix("noftz."), [16], box=[16])
            self.add(f"reduce/bulk/{operation}.{form}", spec, copy, edges=True)

    def mistakes(self) -> None:
        tiled = tensor("u32", [16, 8, 4], box=[8, 2, 2])
        box = {"lower": [-1], "upper": [-1], "channels": 8, "pixels": 12}
        columns = tensor("u32", [16, 8, 4], im2col=box)
        self.load("mistake/lower_rank", tiled, [0, 1])
        self.load("mistake/higher_rank", tiled, [0, 1, 1, 0])
        self.load("mistake/im2col_of_a_tiled_map", tiled, [0, 0, 0], [0])
        self.load("mistake/tile_of_an_im2col_map", columns, [0, 0, 0])
        self.load("mistake/row_not_on_16_bytes", tiled, [1, 0, 0])
        self.load("mistake/tile_not_on_128_bytes", tiled, [0, 0, 0], tile=64)
        self.load("mistake/pixel_before_the_box", columns, [0, -2, 0], [0])
        self.load("mistake/pixel_behind_the_box", columns, [0, 7, 0], [0])
        self.load("mistake/image_before_the_tensor", columns, [0, 0, -1], [0])
        self.store("mistake/store_left_of_the_tensor", tiled, [-4, 0, 0])
        self.store("mistake/store_above_the_tensor", tiled, [0, -1, 0])
        self.store("mistake/store_row_not_on_16_bytes", tiled, [1, 0, 0])
        self.store("mistake/store_with_padding", columns, [0, 0, 0])
        self.store("mistake/store_past_the_image", columns | {"im2col": box | {"lower": [0], "upper": [1]}}, [0, 0, 0])
        load = f"cp.async.bulk.shared::cluster.global.{DONE}"
        self.add("mistake/bulk_source_not_on_16_bytes", tiled, f"{load} [tile], [%A+8], 32, [bar];", 32)
        self.add("mistake/bulk_target_not_on_16_bytes", tiled, f"{load} [tile+8], [%A], 32, [bar];", 32)
        self.add("mistake/bulk_from_null", tiled, f"sub.u64 %A, %A, %A; {load} [tile], [%A], 32, [bar];", 32)
        changes: dict[str, Map] = {
            "corner_out_of_range": {"upper": [32768]},
            "corner_at_its_limit": {"lower": [-32768], "upper": [32767]},
            "empty_box": {"lower": [4], "upper": [-4]},
            "box_of_one_pixel": {"lower": [0], "upper": [-7]},
            "no_pixels": {"pixels": 0},
            "too_many_pixels": {"pixels": 1025},
            "channels_not_on_16_bytes": {"channels": 6},
        }
        maps = {name: columns | {"im2col": box | change} for name, change in changes.items()}
        interleaved = tensor("u32", [16, 8, 4], box=[8, 1, 2], interleave=32, swizzle=32)
        maps["interleave_32_without_swizzle"] = interleaved | {"swizzle": 0}
        maps["interleave_32_with_swizzle_64"] = interleaved | {"swizzle": 64}
        maps["interleaved_row_not_on_16_bytes"] = interleaved | {"box": [3, 1, 2]}
        maps["interleaved_stride_not_on_32_bytes"] = interleaved | {"strides": [528, 4224]}
        maps["interleave_of_two_dimensions"] = tensor("u32", [16, 8], box=[8, 1], interleave=16)
        maps["im2col_of_two_dimensions"] = tensor("u32", [16, 8], im2col=box)
        maps["stride_of_zero"] = tiled | {"strides": [0, 512]}
        maps["box_larger_than_shared_memory"] = tiled | {"box": [256, 256, 2]}
        maps["box_of_228_kb"] = tiled | {"box": [256, 228, 1]}
        maps["box_of_229_kb"] = tiled | {"box": [256, 229, 1]}
        for name, spec in maps.items():
            self.add(f"encode/{name}", spec, "")

    def add_cluster(self, name: str, body: str, launch: dict[str, Any], directives: str = "") -> None:
        text = CLUSTER_KERNEL.format(
            version="9.0" if directives else "8.3", directives=directives, sync=SYNC, body=body
        )
        self.suite.cases.append(
            {
                "name": f"cluster/{name}",
                "may_fail": True,
                "ptx": self.suite.blob(text),
                "buffers": {"d": {"size": struct.calcsize("I") * 96 * 8}},
                "launches": [launch | {"kernel": "k", "args": [{"buffer": "d"}]}],
            }
        )

    def clusters(self) -> None:
        for name, body in CLUSTER_BODIES.items():
            self.add_cluster(name, body, {"grid": [8], "block": [96], "cluster": [4]})
        body = "mov.u32 %r0, %nctaid.x; mad.lo.u32 %v, %r0, 100, %rank;"
        directives = ".reqntid 96, 1, 1 .reqnctapercluster 4, 1, 1 .blocksareclusters"
        for threads in (1, 32, 96):
            self.add_cluster(f"grid_of_clusters:{threads}", body, {"grid": [2], "block": [threads]}, directives)


def tensor(kind: str, dims: list[int], **rest: Any) -> Map:
    """A map of a tensor without gaps."""
    unit = rest.get("interleave", BYTES[kind])
    strides = [unit * math.prod(dims[:axis]) for axis in range(1, len(dims))]
    return {"type": kind, "dims": dims, "strides": strides, **rest}


def count_bytes(spec: Map) -> int:
    unit: int = spec.get("interleave", BYTES[spec["type"]])
    if box := spec.get("im2col"):
        return int(unit * (1 if "interleave" in spec else box["channels"]) * box["pixels"])
    steps = spec.get("element_strides", [1] * len(spec["box"]))
    if "interleave" in spec:
        steps = [*steps[:-2], 256, steps[-1]]  # It takes one index of this dimension.
    return unit * math.prod(math.ceil(size / step) for size, step in zip(spec["box"], steps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    generator = Generator()
    generator.im2col()
    generator.interleaved()
    generator.types()
    generator.mistakes()
    generator.clusters()
    generator.interleaved_im2col()
    generator.suite.write(parser.parse_args().out)


if __name__ == "__main__":
    main()
