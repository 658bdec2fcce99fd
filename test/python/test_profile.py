"""bangcc.profile"""

import json
from pathlib import Path

import numpy as np
import pytest

import bangcc

SOURCE: str = """
__mlu_entry__ void twice(float* data, int count) {
  __nram__ float tile[4096];
  __memcpy(tile, data, count * sizeof(float), GDRAM2NRAM);
  __bang_add(tile, tile, tile, count);
  __memcpy(data, tile, count * sizeof(float), NRAM2GDRAM);
}
"""


@pytest.fixture(scope="module")
def twice(tmp_path_factory: pytest.TempPathFactory) -> bangcc.Kernel:
    path = tmp_path_factory.mktemp("profile") / "twice.mlu"
    path.write_text(SOURCE)
    return bangcc.load(path, arch="mtp_372").twice


def launch(kernel: bangcc.Kernel, count: int) -> None:
    kernel[1](np.ones(count, np.float32), count)


def loaded(profile: bangcc.Profile) -> list[int]:
    return [kernel["bytes"]["GDRAM2NRAM"] for kernel in profile.kernels]


def test_a_block_has_only_its_own_launches(twice: bangcc.Kernel) -> None:
    launch(twice, 32)
    with bangcc.profile() as outer:
        launch(twice, 64)
        with bangcc.profile() as inner:
            launch(twice, 4096)
        launch(twice, 64)
    launch(twice, 128)
    assert loaded(outer) == [512, 16384]
    assert loaded(inner) == [16384]


def test_text_and_files(twice: bangcc.Kernel, tmp_path: Path) -> None:
    with bangcc.profile() as profile:
        launch(twice, 64)
        with pytest.raises(RuntimeError, match="only after"):
            str(profile)
    assert "Bound by latency" in str(profile)
    profile.save(tmp_path / "run.json")
    assert json.loads((tmp_path / "run.json").read_text())["kernels"] == profile.kernels
    profile.save(tmp_path / "run.html")
    assert "__bang_add(tile, tile, tile, count);" in (tmp_path / "run.html").read_text()


def test_an_error_ends_the_block(twice: bangcc.Kernel) -> None:
    with pytest.raises(bangcc.KernelError), bangcc.profile() as profile:
        launch(twice, 5000)
    launch(twice, 64)
    [kernel] = profile.kernels
    assert kernel["estimatedMicroseconds"] is None


def test_no_launch() -> None:
    with bangcc.profile() as profile:
        pass
    assert profile.kernels == []
    assert str(profile) == "No kernel ran.\n"
