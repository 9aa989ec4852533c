#!/usr/bin/env python3
"""The Triton kernels. Running this file compiles them for sm_80 or sm_90, which needs `triton` but no GPU."""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from typing import Any

import triton  # type: ignore[import-not-found]
import triton.language as tl  # type: ignore[import-not-found]


@triton.jit
def matmul_f16(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    TILE: tl.constexpr,
    STEP: tl.constexpr,
) -> None:
    """C = A B, for row-major matrices of any size."""
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, STEP):
        inner = start + tl.arange(0, STEP)
        left = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), 0.0)
        right = tl.load(b + inner[:, None] * n + columns, (inner[:, None] < k) & (columns < n), 0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * n + columns, total.to(tl.float16), (rows < m) & (columns < n))


@triton.jit
def attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    length: tl.tensor,
    scale: tl.tensor,
    QUERIES: tl.constexpr,
    KEYS: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """softmax2(scale Q K^T) V for each head, with a running maximum and sum over blocks of keys."""
    head = tl.program_id(1) * length * WIDTH + tl.arange(0, WIDTH)[None, :]
    own = head + (tl.program_id(0) * QUERIES + tl.arange(0, QUERIES)[:, None]) * WIDTH
    queries = tl.load(q + own)
    peak = tl.full((QUERIES,), float("-inf"), tl.float32)
    mass = tl.zeros((QUERIES,), tl.float32)
    total = tl.zeros((QUERIES, WIDTH), tl.float32)
    for start in range(0, length, KEYS):
        block = head + (start + tl.arange(0, KEYS)[:, None]) * WIDTH
        scores = tl.dot(queries, tl.trans(tl.load(k + block))) * scale
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp2(scores - new_peak[:, None])
        decay = tl.exp2(peak - new_peak)
        mass = mass * decay + tl.sum(weights, 1)
        total = tl.dot(weights.to(tl.float16), tl.load(v + block), total * decay[:, None])
        peak = new_peak
    tl.store(out + own, (total / mass[:, None]).to(tl.float16))


@triton.jit
def matmul_tma(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    TILE: tl.constexpr,
    STEP: tl.constexpr,
    SPECIALISE: tl.constexpr,
) -> None:
    """`matmul_f16` through tensor descriptors, which see to the edges."""
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [TILE, STEP])
    right = tl.make_tensor_descriptor(b, [k, n], [n, 1], [STEP, TILE])
    result = tl.make_tensor_descriptor(c, [m, n], [n, 1], [TILE, TILE])
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in tl.range(0, k, STEP, warp_specialize=SPECIALISE):
        total = tl.dot(left.load([row, start]), right.load([start, column]), total)
    result.store([row, column], total.to(tl.float16))


@triton.jit
def attention_tma(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    length: tl.tensor,
    scale: tl.tensor,
    QUERIES: tl.constexpr,
    KEYS: tl.constexpr,
    WIDTH: tl.constexpr,
    SPECIALISE: tl.constexpr,
) -> None:
    """`attention` through tensor descriptors, which take all heads as one matrix."""
    rows = tl.num_programs(1) * length
    all_queries = tl.make_tensor_descriptor(q, [rows, WIDTH], [WIDTH, 1], [QUERIES, WIDTH])
    keys = tl.make_tensor_descriptor(k, [rows, WIDTH], [WIDTH, 1], [KEYS, WIDTH])
    values = tl.make_tensor_descriptor(v, [rows, WIDTH], [WIDTH, 1], [KEYS, WIDTH])
    result = tl.make_tensor_descriptor(out, [rows, WIDTH], [WIDTH, 1], [QUERIES, WIDTH])
    head = tl.program_id(1) * length
    own = head + tl.program_id(0) * QUERIES
    queries = all_queries.load([own, 0])
    peak = tl.full((QUERIES,), float("-inf"), tl.float32)
    mass = tl.zeros((QUERIES,), tl.float32)
    total = tl.zeros((QUERIES, WIDTH), tl.float32)
    for start in tl.range(head, head + length, KEYS, warp_specialize=SPECIALISE):
        scores = tl.dot(queries, tl.trans(keys.load([start, 0]))) * scale
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp2(scores - new_peak[:, None])
        decay = tl.exp2(peak - new_peak)
        mass = mass * decay + tl.sum(weights, 1)
        total = tl.dot(weights.to(tl.float16), values.load([start, 0]), total * decay[:, None])
        peak = new_peak
    result.store([own, 0], (total / mass[:, None]).to(tl.float16))


def write_ptx(name: str, target: int, kernel: Any, types: list[str], **constants: int) -> None:
    signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants)))
    # What Triton's launcher finds of aligned tensors and of sizes that 16 divides.
    facts = {(i,): [["tt.divisibility", 16]] for i, kind in enumerate(types) if kind != "fp32"}
    compiled = triton.compile(
        triton.compiler.ASTSource(kernel, signature, constants, facts),
        target=triton.backends.compiler.GPUTarget("cuda", target, 32),
        options={"num_warps": 4, "num_stages": 3},
    )
    (Path(__file__).parent / "workloads" / name / f"{name}.ptx").write_text(compiled.asm["ptx"])
    needs = compiled.metadata
    print(
        f"{name}: {needs.num_warps} warps, {needs.shared} bytes of shared memory, {needs.global_scratch_size} of scratch"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", type=int, choices=(80, 90))
    target = parser.parse_args().target
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
    matmul_types, attention_types = ["*fp16"] * 3 + ["i32"] * 3, ["*fp16"] * 4 + ["i32", "fp32"]
    blocks = {"QUERIES": 128, "KEYS": 64, "WIDTH": 64}
    if target == 80:
        write_ptx("matmul_f16", target, matmul_f16, matmul_types, TILE=128, STEP=32)
        write_ptx("attention", target, attention, attention_types, **blocks)
        return
    for suffix, specialise in (("tma", False), ("specialised", True)):
        write_ptx(f"matmul_{suffix}", target, matmul_tma, matmul_types, TILE=128, STEP=64, SPECIALISE=specialise)
        write_ptx(f"attention_{suffix}", target, attention_tma, attention_types, **blocks, SPECIALISE=specialise)


if __name__ == "__main__":
    main()
