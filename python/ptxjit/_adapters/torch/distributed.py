"""NCCL's kernels have no PTX, so process groups use gloo, which takes CUDA tensors too."""

import functools
import re
from typing import Any

import torch
from torch.distributed import distributed_c10d


def _after_the_stream(transfer: Any) -> Any:
    @functools.wraps(transfer)
    def wait_and_transfer(group: Any, tensors: list[torch.Tensor], *args: Any, **kwargs: Any) -> Any:
        for tensor in tensors:
            if tensor.is_cuda:
                torch.cuda.current_stream(tensor.device).synchronize()
        return transfer(group, tensors, *args, **kwargs)

    return wait_and_transfer


def install() -> None:
    backend = distributed_c10d.Backend
    parse = backend.__new__

    def parse_as_gloo(cls: type, name: object) -> Any:
        # With no back end named, PyTorch would take NCCL.
        return parse(cls, re.sub(r"(?i)\bnccl[\w-]*|^undefined$", "gloo", name) if isinstance(name, str) else name)

    backend.__new__ = parse_as_gloo
    backend.default_device_backend_map["cuda"] = "gloo"

    # Unlike its collectives, these of gloo's take any tensor for the host's.
    group = distributed_c10d.ProcessGroup
    for name in ("recv", "recv_anysource", "send"):
        setattr(group, name, _after_the_stream(getattr(group, name)))
