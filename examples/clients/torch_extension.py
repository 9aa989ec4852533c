"""Builds a kernel with `torch.utils.cpp_extension`, and runs it between PyTorch's own operators."""

import tempfile

import torch
from torch.utils.cpp_extension import load_inline

SOURCE = """
#include <ATen/ops/zeros.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__global__ void addRows(const float *values, float *sums, int columns) {
  for (int column = threadIdx.x; column < columns; column += blockDim.x)
    atomicAdd(&sums[blockIdx.x], values[blockIdx.x * columns + column]);
}

static at::Tensor sumRows(const at::Tensor &values) {
  at::Tensor sums = at::zeros({values.size(0)}, values.options());
  addRows<<<values.size(0), 64, 0, c10::cuda::getCurrentCUDAStream()>>>(
      values.const_data_ptr<float>(), sums.data_ptr<float>(), values.size(1));
  return sums;
}

TORCH_LIBRARY(example, library) { library.def("sum_rows", sumRows); }
"""

with tempfile.TemporaryDirectory() as folder:
    load_inline("example", [], SOURCE, build_directory=folder, is_python_module=False, no_implicit_headers=True)

values = torch.randn(100, 300, device="cuda")
torch.testing.assert_close(torch.ops.example.sum_rows(values * 2) / 2, values.sum(1), rtol=1e-4, atol=1e-4)
print("correct")
