"""Extensions, written as for the vendor's torch_mlu."""

import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest
import torch
from conftest import Script

import bangcc
from torch_mlu.utils.cpp_extension import load_inline

HOST: str = """
torch::Tensor twice(torch::Tensor x, int count);
void await(torch::Tensor flag);
"""
KERNELS: str = """#include <torch/extension.h>
#include <framework/core/MLUStream.h>
__mlu_entry__ void twiceKernel(float* out, const float* in, int count) {
  __nram__ float tile[128 * 1024];
  __memcpy(tile, in, count * sizeof(float), GDRAM2NRAM);
  __bang_mul_scalar(tile, tile, FACTOR, count);
  __memcpy(out, tile, count * sizeof(float), NRAM2GDRAM);
}
__mlu_entry__ void awaitKernel(volatile int* flag) { while (*flag == 0) {} }
torch::Tensor twice(torch::Tensor x, int count) {
  torch::Tensor y = torch::empty_like(x);
  twiceKernel<<<cnrtDim3_t{1, 1, 1}, cnrtFuncTypeBlock, torch_mlu::getCurMLUStream()>>>(
      y.data_ptr<float>(), x.const_data_ptr<float>(), count);
  return y;
}
void await(torch::Tensor flag) {
  cnrtQueue_t queue = torch_mlu::getCurQueue();
  awaitKernel<<<cnrtDim3_t{1, 1, 1}, cnrtFuncTypeBlock, queue>>>(flag.data_ptr<int>());
}
"""


def build(folder: Path, factor: int = 2, kernels: str = KERNELS) -> ModuleType:
    flags = [f"-DFACTOR={factor}"]
    functions = {"twice": 'Has "quotes"', "await": ""}
    return load_inline(
        "ops", HOST, kernels, functions, extra_bang_cflags=flags, build_directory=folder
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("my $ops")


@pytest.fixture(scope="module")
def ops(folder: Path) -> ModuleType:
    return build(folder)


def test_operators_follow_kernels_without_a_sync(ops: ModuleType) -> None:
    x = torch.ones(1000, device="mlu")
    for _ in range(10):
        x = ops.twice(x, 1000) + 1
    assert x.unique().tolist() == [2047]
    assert 'Has "quotes"' in ops.twice.__doc__


def test_an_edit_takes_effect_in_the_same_process(ops: ModuleType, folder: Path) -> None:
    x = torch.ones(1, device="mlu")
    assert (build(folder, 3).twice(x, 1).item(), ops.twice(x, 1).item()) == (3, 2)
    with pytest.raises(bangcc.CompileError, match="bang.mlu:6:.*undeclared identifier 'typo'"):
        build(folder, 2, KERNELS.replace("FACTOR", "typo"))


def test_every_overrun_is_an_exception_that_names_the_tensor(ops: ModuleType) -> None:
    for shape in [(2, 3), (300, 301), (2, 3)]:
        x = torch.zeros(shape, device="mlu") + 1
        described = (
            rf"4 bytes past the end of a tensor \(float32, shape \[{shape[0]}, {shape[1]}\]\)"
        )
        with pytest.warns(bangcc.KernelWarning, match=f"reads {described}"):
            with pytest.raises(bangcc.KernelError, match=f"writes {described}") as caught:
                ops.twice(x, x.numel() + 1).cpu()
        assert (caught.value.check, caught.value.line) == ("bang-out-of-bounds", 7)
        assert ops.twice(x, x.numel()).min() == 2


def test_a_cpu_tensor_is_not_device_memory(ops: ModuleType) -> None:
    x = torch.ones(4)
    with pytest.raises(bangcc.KernelError, match="is in no device memory"):
        ops.twice(x, 4)
        torch.mlu.synchronize()


def test_streams_and_events(ops: ModuleType) -> None:
    flag = torch.zeros(1, dtype=torch.int32, device="mlu")
    first, second = torch.mlu.Stream(), torch.mlu.Stream()
    start, end = torch.mlu.Event(enable_timing=True), torch.mlu.Event(enable_timing=True)
    x = torch.ones(10**5, device="mlu")
    with torch.mlu.stream(first):
        assert torch.mlu.current_stream() == first != torch.mlu.default_stream()
        start.record()
        getattr(ops, "await")(flag)
        y = ops.twice(x, x.numel())
        end.record()
    second.wait_event(end)
    # None of this may wait for the first stream, nor take the memory that it will read.
    del x
    for _ in range(3):
        assert torch.full((10**5,), 5.0, device="mlu").max() == 5
    assert not (first.query() or second.query() or end.query())
    flag.fill_(1)
    with torch.mlu.stream(second):
        assert y.unique().tolist() == [2]
    assert start.elapsed_time(end) > 0


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096


def test_memory_does_not_grow(ops: ModuleType) -> None:
    x = torch.ones(256, device="mlu")
    sizes = []
    for rounds in (20_000, 100_000, 100_000):
        for _ in range(rounds):
            ops.twice(x, 256)
        torch.mlu.synchronize()
        sizes.append(resident_bytes())
    # A leak would take ten times this in each round. The first time that the queue fills up takes
    # 25 MiB, which may come in either.
    assert min(sizes[1] - sizes[0], sizes[2] - sizes[1]) < 20 * 2**20


def test_an_error_that_nothing_waits_for_fails_the_process(tmp_path: Path, script: Script) -> None:
    build(tmp_path)
    run = script("""
import torch, torch_mlu, ops
print(torch.mlu.get_device_name())
ops.twice(torch.ones(2, device="mlu"), 0)
""")
    assert (run.returncode, run.stdout) == (1, "MLU370\n")
    assert "bang.mlu:5: error:" in run.stderr


def test_setup_py_with_the_old_headers(tmp_path: Path, script: Script) -> None:
    (tmp_path / "setup.py").write_text("""
from setuptools import setup
from torch_mlu.utils.cpp_extension import BuildExtension, MLUExtension
arguments = {"cxx": ["-std=c++14"], "cncc": ["--bang-mlu-arch=mtp_592", "-fsanitize=bang"]}
extension = MLUExtension("old", ["put.cpp", "put.mlu"], extra_compile_args=arguments, verbose=True)
builder = BuildExtension.with_options(no_python_abi_suffix=True)
setup(name="old", ext_modules=[extension], cmdclass={"build_ext": builder})
""")
    (tmp_path / "put.mlu").write_text("""
__mlu_entry__ void kernel(int* data) { if (data[1] > 0) data[0] = __BANG_ARCH__; }
void launch(cnrtQueue* queue, void* data) {
  kernel<<<cnrtDim3_t{1, 1, 1}, cnrtFuncTypeBlock, queue>>>((int*)data);
}
""")
    (tmp_path / "put.cpp").write_text("""
#include <torch/extension.h>
#include "aten/cnnl/cnnl_util.h"
void launch(cnrtQueue* queue, void* data);
void put(const at::Tensor& x) {
  const torch_mlu::mlu::MLUGuard guard(x.device());
  launch(torch_mlu::getCurQueue(), torch_mlu::getMluTensorImpl(x)->cnnlMalloc());
}
TORCH_LIBRARY(old, library) { library.def("put(Tensor(a!) x) -> ()", put); }
""")
    subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "-i"], cwd=tmp_path, check=True)
    run = script("""
import bangcc, torch, torch_mlu
torch.ops.load_library("old.so")
for value in (1, None):
    x = torch.empty(2, dtype=torch.int32, device="mlu")
    if value:
        x[1] = value
    torch.ops.old.put(x)
    try:
        print(x[0].item())
    except bangcc.KernelError as error:
        print(error.check)
""")
    assert (run.stdout, run.stderr) == ("592\nbang-uninitialized\n", "")


def test_profile_waits_for_what_is_queued(ops: ModuleType) -> None:
    x = torch.ones(100_000).to("mlu")
    with bangcc.profile() as profile:
        for _ in range(20):
            x = ops.twice(x, x.numel())
    [kernel] = profile.kernels
    assert kernel["bytes"]["NRAM2GDRAM"] == 20 * 400_000
