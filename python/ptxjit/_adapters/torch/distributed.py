"""NCCL cannot run, so process groups use gloo, which takes CUDA tensors too, and `DataParallel` uses copies."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.distributed import distributed_c10d


def _after_the_stream(transfer: Any) -> Any:
    @functools.wraps(transfer)
    def wait_and_transfer(group: Any, tensors: list[Tensor], *args: Any, **kwargs: Any) -> Any:
        for tensor in tensors:
            if tensor.is_cuda:
                torch.cuda.current_stream(tensor.device).synchronize()
        return transfer(group, tensors, *args, **kwargs)

    return wait_and_transfer


def _broadcast_into(tensor: Tensor, outs: Sequence[Tensor]) -> list[Tensor]:
    return [out.copy_(tensor.detach()) for out in outs]


def _broadcast(tensor: Tensor, devices: Sequence[int]) -> list[Tensor]:
    return [tensor if device == tensor.get_device() else tensor.detach().to(device) for device in devices]


def _broadcast_each(tensors: Sequence[Tensor], devices: Sequence[int], _buffer_size: int) -> list[list[Tensor]]:
    copies = [_broadcast(tensor, devices) for tensor in tensors]
    return [[each[index] for each in copies] for index in range(len(devices))]


def install() -> None:
    torch.cuda.nccl.is_available = lambda tensors: False
    torch._C._broadcast, torch._C._broadcast_out = _broadcast, _broadcast_into
    torch._C._broadcast_coalesced = _broadcast_each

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
