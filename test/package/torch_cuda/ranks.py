"""Two processes train one model. Its arguments are a file for them to meet at, and the back end."""

import sys

import torch
from torch import distributed, nn


def train(rank):
    torch.cuda.set_device(rank)
    distributed.init_process_group(*sys.argv[2:], init_method=f"file://{sys.argv[1]}", rank=rank, world_size=2)
    torch.manual_seed(0)
    whole = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3))
    batch = torch.randn(8, 3)
    shared = nn.SyncBatchNorm.convert_sync_batchnorm(nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3))).cuda()
    shared.load_state_dict(whole.state_dict())

    whole(batch).sin().mean().backward()
    parallel = nn.parallel.DistributedDataParallel(shared)
    parallel(batch.chunk(2)[rank].cuda()).sin().mean().backward()
    got, want = ([*(each.grad for each in model.parameters()), *model.buffers()] for model in (shared, whole))
    torch.testing.assert_close(got, want, check_device=False)

    message = torch.full([2], rank, device="cuda")
    distributed.send(message, 0) if rank else distributed.recv(message, 1)
    assert message.tolist() == [1, 1]
    distributed.destroy_process_group()


if __name__ == "__main__":
    torch.multiprocessing.start_processes(train, nprocs=2, start_method="fork")
