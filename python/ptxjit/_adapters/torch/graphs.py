"""Lets a `torch.cuda.CUDAGraph` have host nodes in Python, among the nodes of the user's kernels."""

import functools
import gc
import os
import sys
from collections.abc import Callable
from typing import Any

import torch

from . import streams

Task = Callable[[], None]


class _Node:
    def __init__(self, begin: Callable[[], Task]) -> None:
        self.begin = begin
        self.task: Task | None = None
        self.error: BaseException | None = None
        self.function = streams.HostFunction(self._run)

    def _run(self, _: object) -> None:
        task, self.task = self.task, None
        if not task:
            # There is no caller to give an error to.
            print("ptx-jit: error: only CUDAGraph.replay() can launch a graph of PyTorch's operators", file=sys.stderr)
            os._exit(1)
        try:
            task()
        except BaseException as error:
            self.error = error


# Those of the graph that is being captured. PyTorch allows only one at a time.
_nodes: list[_Node] | None = None


def is_capturing() -> bool:
    return _nodes is not None


def add_node(begin: Callable[[], Task]) -> None:
    """Each replay first calls `begin`, which may call CUDA, and then its result in the order of the graph."""
    assert _nodes is not None
    _nodes.append(_Node(begin))
    streams.enqueue(_nodes[-1].function)


def _replay(nodes: list[_Node], launch: Task) -> None:
    for node in nodes:
        node.task, node.error = node.begin(), None
    # A host function may not call CUDA, as the destructors of other objects might.
    collects = gc.isenabled()
    gc.disable()
    try:
        launch()
        # The nodes need the GIL, which some of PyTorch's calls hold while they wait.
        streams.wait([torch.cuda.current_device()])
    finally:
        if collects:
            gc.enable()
    if error := next((node.error for node in nodes if node.error), None):
        raise error


def install() -> None:
    graph_class = torch.cuda.CUDAGraph
    begin, end, replay = graph_class.capture_begin, graph_class.capture_end, graph_class.replay

    @functools.wraps(begin)
    def begin_with_nodes(graph: Any, *args: Any, **kwargs: Any) -> None:
        global _nodes
        begin(graph, *args, **kwargs)
        _nodes = graph._host_nodes = []

    @functools.wraps(end)
    def end_with_nodes(graph: Any) -> None:
        global _nodes
        _nodes = None
        end(graph)

    @functools.wraps(replay)
    def replay_with_nodes(graph: Any) -> None:
        if nodes := getattr(graph, "_host_nodes", None):
            _replay(nodes, functools.partial(replay, graph))
        else:
            replay(graph)

    graph_class.capture_begin, graph_class.capture_end = begin_with_nodes, end_with_nodes
    graph_class.replay = replay_with_nodes
