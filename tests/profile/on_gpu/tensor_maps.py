"""A CUDA graph of two Triton kernels that copy by TMA, and hand a tensor on. Needs Hopper."""

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

SIDE = 4096
TILE = 64


@triton.jit
def doubled(source, target, tile: tl.constexpr):
    corner = [tl.program_id(0) * tile, tl.program_id(1) * tile]
    target.store(corner, 2 * source.load(corner))


@triton.jit
def negated(source, target, tile: tl.constexpr):
    corner = [tl.program_id(0) * tile, tl.program_id(1) * tile]
    target.store(corner, -source.load(corner))


def main() -> None:
    tensors = [torch.ones(SIDE, SIDE, device="cuda") for _ in range(3)]
    first, middle, last = (TensorDescriptor.from_tensor(each, [TILE, TILE]) for each in tensors)
    grid = (SIDE // TILE, SIDE // TILE)

    def step() -> None:
        doubled[grid](first, middle, TILE)
        negated[grid](middle, last, TILE)

    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    for _ in range(20):
        graph.replay()
    if tensors[2].cpu().max() != -2:
        raise SystemExit("The result is wrong.")


if __name__ == "__main__":
    main()
