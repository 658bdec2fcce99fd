"""The edit loop and the cost of a call, from Python. Run it with test/bench/run.sh python."""

import itertools
import os
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

import bangcc
from bangcc._build import COMPILER
from torch_mlu import _toolchain
from torch_mlu.utils.cpp_extension import load_inline

KERNEL: str = """
__mlu_entry__ void scale(float* out, const float* in, float factor, int count) {
  __nram__ float tile[16384];
  for (int start = taskId * 16384; start < count; start += taskDim * 16384) {
    const int length = min(16384, count - start);
    __memcpy(tile, in + start, length * sizeof(float), GDRAM2NRAM);
    __bang_mul_scalar(tile, tile, factor, length);
    __memcpy(out + start, tile, length * sizeof(float), NRAM2GDRAM);
  }
}
"""
INCLUDES: str = "#include <torch/extension.h>\n#include <framework/core/MLUStream.h>\n"
LAUNCHER: str = """
torch::Tensor run(torch::Tensor x) {
  torch::Tensor y = torch::empty_like(x);
  const unsigned tasks = std::min<int64_t>(32, x.numel() / 16384 + 1);
  scale<<<cnrtDim3_t{tasks, 1, 1}, cnrtFuncTypeBlock, torch_mlu::getCurMLUStream()>>>(
      y.data_ptr<float>(), x.data_ptr<float>(), 2, x.numel());
  return y;
}
"""
OPERATORS: dict[str, Callable[[torch.Tensor], object]] = {
    "x + x": lambda x: x + x,
    "x.mul_(1)": lambda x: x.mul_(1),
    "relu": torch.relu,
    "abs": torch.abs,
    "exp": torch.exp,
    "sum": torch.sum,
    "softmax": lambda x: x.softmax(1),
    "layer_norm": lambda x: torch.layer_norm(x, x.shape[1:]),
    "x @ x": lambda x: x @ x,
    "clone": torch.clone,
    "half": torch.Tensor.half,
    "zeros_like": torch.zeros_like,
}


def best(call: Callable[[], object]) -> float:
    call()
    count = max(1, int(0.05 / timeit.timeit(call, number=1)))
    return min(timeit.repeat(call, number=count, repeat=7)) / count


def once(call: Callable[[], object]) -> float:
    return timeit.timeit(call, number=1)


def show(name: str, value: float, unit: str, most: float = float("inf")) -> None:
    print(f"{name:52} {value:9.3g} {unit}{'  SHORT' if value > most else ''}", flush=True)


def time_load(folder: Path) -> None:
    source = folder / "scale.mlu"
    source.write_text(KERNEL)
    load = partial(bangcc.load, source, arch="mtp_372")
    kernels = load()
    source.write_text(f"{KERNEL}// {time.time()}")
    show("bangcc.load, after an edit", once(load), "s")
    show("bangcc.load, cached", 1e3 * best(load), "ms", 50)
    for count, tasks, most in [(100, 1, 30), (3_000_000, 32, float("inf"))]:
        x = np.arange(count, dtype=np.float32)
        out = np.empty_like(x)
        seconds = best(lambda o=out, x=x, n=tasks: kernels.scale[n](o, x, 2.0, x.size))
        assert (out == 2 * x).all()
        show(f"a launch on two arrays of {count} floats", 1e6 * seconds, "us", most)


def time_extension(folder: Path) -> None:
    edits = itertools.count(time.time_ns())

    def build(host: str = "") -> object:
        text = f"{INCLUDES}{KERNEL}{LAUNCHER}// {next(edits)}"
        host += "\ntorch::Tensor run(torch::Tensor x);"
        return load_inline("scale", host, text, ["run"], build_directory=folder)

    extension = build()
    rebuild = min(once(build) for _ in range(3))
    show("load_inline, after an edit of the kernel", rebuild, "s", 10)
    show("the same, and of the C++ text", once(partial(build, f"// {next(edits)}")), "s", 10)

    flags = _toolchain.compile_flags(folder / "main.cpp", "scale", [])
    emitted = folder / "emitted.cpp"
    translate = ["--bang-mlu-arch=mtp_372", "--emit-cpp", folder / "bang.mlu", "-o", emitted]
    subprocess.run([COMPILER, *flags, *translate], check=True)
    command = ["clang++-22", "-O2", "-fPIC", "-w", *flags, "-c", emitted, "-o", folder / "plain.o"]
    plain = once(partial(subprocess.run, command, check=True))
    show("plain Clang on the kernel's file", plain, "s")
    show("the rebuild over that", rebuild / plain, "x", 0.25)

    for count in (100, 3_000_000):
        x = torch.randn(count, device="mlu")
        assert extension.run(x).equal(2 * x)
        seconds = best(lambda x=x: (extension.run(x), torch.mlu.synchronize()))
        show(f"an extension's call on {count} floats, and a sync", 1e6 * seconds, "us")


def time_operators() -> None:
    for side, most in [(1000, 1.5), (8, float("inf"))]:
        on_cpu = torch.randn(side, side)
        on_device = on_cpu.to("mlu")
        for name, operator in OPERATORS.items():
            cpu, mlu = (best(partial(operator, x)) for x in (on_cpu, on_device))
            show(
                f"{name} on {side}x{side}: {1e6 * mlu:.0f} us, over the CPU's", mlu / cpu, "x", most
            )


if __name__ == "__main__":
    print(f"PyTorch {torch.__version__}, {len(os.sched_getaffinity(0))} cores")
    with tempfile.TemporaryDirectory() as name:
        time_load(Path(name))
        time_extension(Path(name))
    time_operators()
