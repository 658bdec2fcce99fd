"""Tests the kernels against PyTorch, in two ways. Run it with pytest."""

from pathlib import Path
from types import ModuleType

import pytest
import torch
from torch.autograd.function import FunctionCtx

import bangcc
from torch_mlu.utils.cpp_extension import load

HERE: Path = Path(__file__).parent
SHAPES: list[tuple[int, int]] = [(1, 7), (5, 64), (33, 1000), (8, 16384)]
EPSILON: float = 1e-5


def random_inputs(rows: int, width: int) -> list[torch.Tensor]:
    torch.manual_seed(0)
    return [torch.randn(rows, width) + 3, torch.randn(width), torch.randn(width)]


@pytest.mark.parametrize(("rows", "width"), SHAPES)
def test_the_kernel_alone(rows: int, width: int) -> None:
    """bangcc.load needs no host code, and takes tensors on the CPU."""
    kernels = bangcc.load(HERE / "layer_norm.mlu", arch="mtp_372", flags=["-fsanitize=bang"])
    x, weight, bias = random_inputs(rows, width)
    y = torch.empty_like(x)
    kernels.forward[8](y, x, weight, bias, rows, width, EPSILON)
    expected = torch.layer_norm(x, [width], weight, bias, EPSILON)
    torch.testing.assert_close(y, expected, rtol=1e-4, atol=1e-4)


@pytest.fixture(scope="module")
def extension() -> ModuleType:
    return load("layer_norm", [HERE / "extension.cpp", HERE / "layer_norm.mlu"])


@pytest.mark.parametrize(("rows", "width"), SHAPES)
def test_the_extension_with_autograd(extension: ModuleType, rows: int, width: int) -> None:
    """An extension is built as for a card, and takes tensors on "mlu"."""

    class LayerNorm(torch.autograd.Function):
        @staticmethod
        def forward(ctx: FunctionCtx, *inputs: torch.Tensor) -> torch.Tensor:
            ctx.save_for_backward(*inputs[:2])
            return extension.forward(*inputs, EPSILON)

        @staticmethod
        def backward(ctx: FunctionCtx, dy: torch.Tensor) -> tuple[torch.Tensor, ...]:
            return tuple(extension.backward(dy, *ctx.saved_tensors, EPSILON))

    x, weight, bias = inputs = [each.requires_grad_() for each in random_inputs(rows, width)]
    dy = torch.randn(rows, width)
    y = LayerNorm.apply(*(each.to("mlu") for each in inputs)).cpu()
    expected = torch.layer_norm(x, [width], weight, bias, EPSILON)
    torch.testing.assert_close(y, expected, rtol=1e-4, atol=1e-4)
    torch.testing.assert_close(
        torch.autograd.grad(y, inputs, dy),
        torch.autograd.grad(expected, inputs, dy),
        rtol=1e-4,
        atol=1e-4,
    )
