"""bangcc.load"""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import Script

import bangcc

SOURCE: Path = Path(__file__).parent / "Inputs" / "kernels.mlu"
STORE_LINE: int = 1 + next(
    number for number, line in enumerate(SOURCE.read_text().split("\n")) if "the store" in line
)


@pytest.fixture(scope="module")
def kernels() -> bangcc.Kernels:
    return bangcc.load(SOURCE, arch="mtp_592")


def floats(count: int) -> np.ndarray:
    return np.arange(count, dtype=np.float32)


def test_any_strides_act_as_numpy_assignment(kernels: bangcc.Kernels) -> None:
    rng = random.Random(1)

    def view(base: np.ndarray) -> np.ndarray:
        steps = [rng.choice([1, 2, -1, -2]) for _ in range(2)]
        turned = base.T if rng.random() < 0.5 else base
        return turned[:: steps[0], :: steps[1]][:5, :6]

    for _ in range(50):
        source, actual = view(floats(144).reshape(12, 12)), -floats(144).reshape(12, 12)
        expected, state = actual.copy(), rng.getstate()
        view(expected)[...] = 3 * source
        rng.setstate(state)
        kernels.scale[2](view(actual), source, 3, source.size)
        np.testing.assert_array_equal(actual, expected)


def test_arguments_may_share_memory(kernels: bangcc.Kernels) -> None:
    x = floats(8)
    kernels.scale[1](x[::2], x[::2], 2, 4)
    kernels.scale[1](x[1::2], x[::2], 1, 1)
    kernels.scale[1](x[1:], x, 1, 7)
    assert x.tolist() == [0, 0, 0, 4, 3, 8, 5, 12]
    with pytest.raises(ValueError, match="'out' and 'in' overlap"):
        kernels.scale[1](x[::2], x, 1, 4)


def test_a_read_only_array_may_be_read_but_not_written(kernels: bangcc.Kernels) -> None:
    frozen, out = np.frombuffer(b"abcd", np.uint8), np.zeros(4, np.uint8)
    kernels.copyBytes[1](out, frozen, 4)
    assert out.tobytes() == b"abcd"
    for target in (frozen, torch.zeros(1, dtype=torch.uint8).expand(4)):
        with pytest.raises(ValueError, match="'out', which is read-only or broadcast"):
            kernels.copyBytes[1](target, out + 1, 4)
    assert frozen.tobytes() == b"abcd"


def test_the_shape_of_a_launch(kernels: bangcc.Kernels) -> None:
    out = np.zeros(4, np.int32)
    for shape, expected in [
        (3, [3, 1, 1, 0]),
        ((2, 3), [2, 3, 1, 0]),
        (((8, 1, 2), "UNION2"), [8, 1, 2, 2]),
    ]:
        kernels.shape[shape](out)
        assert out.tolist() == expected
    with pytest.raises(ValueError, match="union3"):
        kernels.shape[4, "union3"]
    with pytest.raises(ValueError, match="-1"):
        kernels.shape[-1]
    with pytest.raises(TypeError, match="1.5"):
        kernels.shape[1.5]
    with pytest.raises(TypeError, match=r"as in shape\["):
        kernels.shape(out)
    with pytest.raises(bangcc.KernelError, match="must be a multiple of 4"):
        kernels.shape[3, "union1"](out)


def test_scalars(kernels: bangcc.Kernels) -> None:
    out = np.zeros(8)
    kernels.scalars[1](out, True, np.int64(-3), 0.1, 0.1, 1.01171875, 2**63, torch.tensor(1), None)
    assert out.tolist() == [1, -3, float(np.float16(0.1)), 0.1, 1.015625, 2**63, 1, 1]
    with pytest.raises(OverflowError, match="'b' of scalars is signed char, which cannot hold 200"):
        kernels.scalars[1](out, True, 200, 0, 0, 0, 0, 0, None)


def test_structs(kernels: bangcc.Kernels) -> None:
    items = np.zeros(2, kernels.stamp.dtype("items"))
    kernels.stamp[2](items, (7, [1.5, 2], 2**40))
    assert (items[1]["tag"], items[1]["pair"].tolist(), items[1]["weight"]) == (7, [1.5, 2], 2**40)
    with pytest.raises(TypeError, match="an integer for 'weight'"):
        kernels.stamp[2](items, (7, [1.5, 2], 0.5))
    with pytest.raises(TypeError, match=r"float \*\*, which has no NumPy type"):
        kernels.chase[1](np.zeros(1, np.uint64))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((floats(1), np.zeros(1), 1, 1), "'in' of scale .* needs dtype float32, but got float64"),
        ((floats(1), floats(1).astype(">f4"), 1, 1), "but got >f4"),
        (([0.0], floats(1), 1, 1), "needs an array, a tensor or None, but got list"),
        ((floats(1), floats(1), 1, 1.0), "'count' of scale is int, so it needs an integer"),
        ((floats(1), floats(1), "1", 1), "needs a number, but got str"),
        ((floats(1), floats(1), floats(1), 1), "needs a number, but got ndarray"),
        ((floats(1), floats(1), 1), "takes 4 arguments, but got 3"),
    ],
)
def test_wrong_arguments(
    kernels: bangcc.Kernels, arguments: tuple[object, ...], message: str
) -> None:
    with pytest.raises(TypeError, match=message):
        kernels.scale[1](*arguments)


def test_templates_are_chosen_by_dtype_or_by_name(kernels: bangcc.Kernels) -> None:
    for dtype in (torch.float16, torch.bfloat16, torch.int32):
        data = torch.arange(6).to(dtype)
        kernels.twice[3](data[::2])
        assert data.tolist() == [0, 1, 4, 3, 8, 5]
    with pytest.raises(TypeError, match="twice<bfloat16_t>"):
        kernels.twice[1](floats(1))
    out = np.zeros(1, np.int32)
    with pytest.raises(TypeError, match=r"kernels\['tiles::fill<1>'\]"):
        kernels.fill[1](out)
    kernels["tiles::fill<2>"][1](out)
    assert out[0] == 2
    with pytest.raises(AttributeError, match="no kernel absent; the file has: scale, "):
        kernels.absent[1]()


def test_every_error_is_raised_and_the_next_launch_works(kernels: bangcc.Kernels) -> None:
    out = np.zeros(100, np.float32)
    for count in (101, 110, 101):
        with pytest.raises(bangcc.KernelError) as caught:
            kernels.scale[1](out, floats(count), 2, count)
        error = pickle.loads(pickle.dumps(caught.value))
        assert (error.check, error.file, error.line) == (
            "bang-out-of-bounds",
            str(SOURCE),
            STORE_LINE,
        )
        past = 4 * (count - 100)
        assert f"{past} bytes past the end of 'out' (float32, shape (100,))" in str(error)
        assert "// the store" in str(error)
        assert not out.any()
    kernels.scale[1](out, floats(100), 2, 100)
    assert out[99] == 198


def test_every_launch_warns(kernels: bangcc.Kernels) -> None:
    out = floats(4)
    for _ in range(2):
        with pytest.warns(bangcc.KernelWarning, match="reads 4 bytes past") as caught:
            kernels.scale[1](out, floats(3), 2, 4)
        assert [(each.message.check, each.filename) for each in caught] == [
            ("bang-out-of-bounds", __file__)
        ]
    assert out[2] == 4


def test_threads_run_at_once_and_get_their_own_errors(kernels: bangcc.Kernels) -> None:
    def work(count: int) -> int:
        failures = 0
        for _ in range(200):
            try:
                kernels.scale[2](floats(8), floats(count), 1, count)
            except bangcc.KernelError:
                failures += 1
        return failures

    with ThreadPoolExecutor(3) as pool:
        waiting = pool.submit(kernels.awaitFlag[1])
        assert list(pool.map(work, [8, 9])) == [0, 200]
        kernels.raiseFlag[1]()
        waiting.result()


def test_it_needs_no_pytorch_and_a_caught_error_is_no_failure(script: Script) -> None:
    run = script(f"""
import sys, bangcc, numpy
try:
    bangcc.load({str(SOURCE)!r}, arch="mtp_592").shape[1](None)
except bangcc.KernelError as error:
    print(error.check, "torch" in sys.modules)
""")
    assert (run.returncode, run.stdout, run.stderr) == (0, "bang-wrong-space False\n", "")


def value_of(source: Path, **options: object) -> int:
    out = np.zeros(1, np.int32)
    bangcc.load(source, **options).put[1](out)
    return out[0]


def test_the_cache_follows_contents_and_flags(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("BANGCC_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "my $x #1: 核"
    folder.mkdir()
    header, source = folder / "a b.h", folder / "put.mlu"
    source.write_text('#include "a b.h"\n__mlu_entry__ void put(int* out) { *out = VALUE + MORE; }')
    header.write_text("#define VALUE 1")
    assert value_of(source, defines={"MORE": 10}) == 11
    entries = set(tmp_path.glob("cache/python/*"))
    header.write_text("#define VALUE 1")
    assert value_of(source, defines={"MORE": 10}) == 11
    assert set(tmp_path.glob("cache/python/*")) == entries
    header.write_text("#define VALUE 2")
    assert value_of(source, defines={"MORE": 10}) == 12
    assert value_of(source, flags="-DMORE=20 -O2") == 22
    for entry in tmp_path.glob("cache/python/*.json"):
        entry.write_text("[")
    assert value_of(source, defines={"MORE": True}) == 3
    assert value_of(source, defines={"MORE": 10}) == 12


def test_what_the_compiler_says(tmp_path: Path) -> None:
    source = tmp_path / "put.mlu"
    source.write_text("__mlu_entry__ void put(int* out) { *out = VALUE; }\nint other();")
    with pytest.raises(
        bangcc.CompileError, match=r"put.mlu:1:43: error: .*'VALUE'\n.*\*out = VALUE"
    ):
        bangcc.load(source)
    with pytest.raises(bangcc.CompileError, match="undefined reference to .other"):
        bangcc.load(source, defines={"VALUE": "1; } int other(); void host() { other()"})
    for _ in range(2):
        with pytest.warns(bangcc.CompileWarning, match="changes value from 1.5 to 1"):
            assert value_of(source, defines={"VALUE": 1.5}) == 1
    with pytest.raises(FileNotFoundError):
        bangcc.load(tmp_path / "absent.mlu")
